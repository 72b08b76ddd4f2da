//! Warnings from the check. What holds for a whole group, or for sixty boxes, is said once.

use libpfm::Check;

use crate::boxes::on_any_box;
use crate::output;

#[derive(Default)]
pub struct Findings<'a>(Vec<Finding<'a>>);

struct Finding<'a> {
    /// The same on every box.
    key: String,
    text: String,
    events: Vec<&'a str>,
}

impl<'a> Findings<'a> {
    /// `text` is taken from `check`.
    pub fn add(&mut self, event: &'a str, check: &Check, text: String) {
        let key = on_any_box(check, &text);
        match self.0.iter_mut().find(|finding| finding.key == key) {
            Some(Finding { events, .. }) => events.extend((!events.contains(&event)).then_some(event)),
            None => self.0.push(Finding { key, text, events: vec![event] }),
        }
    }

    pub fn warn(self) {
        for Finding { text, events, .. } in self.0 {
            output::warn(format_args!("`{}`: {text}", events.join("`, `")));
        }
    }
}
