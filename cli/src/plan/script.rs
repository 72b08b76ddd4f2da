//! Lines for a POSIX shell, and what a tool's line cannot say.

use std::ffi::{OsStr, OsString};

use libpfm::Counter;

use super::names::gathered;
use super::remarks::{sentence, some_of};
use crate::Result;
use crate::output::{ERROR, Page, WARNING, print_script};

pub struct Script {
    command: Vec<u8>,
    text: Vec<u8>,
    /// Events that are in no line, each with the reason.
    left_out: Vec<(String, String)>,
    /// Events that the tool treats otherwise than the plan does.
    caveats: Vec<(String, String)>,
}

/// Words as a shell must be given them.
pub fn quoted(words: impl IntoIterator<Item: AsRef<OsStr>>) -> Vec<u8> {
    // Only a NUL cannot be quoted, and no argument or name holds one.
    let quoter = shlex::bytes::Quoter::new().allow_nul(true);
    let words: Vec<_> = words.into_iter().collect();
    quoter.join(words.iter().map(|word| word.as_ref().as_encoded_bytes())).unwrap_or_default()
}

/// The members as one entry of a list of events.
pub fn group(members: &[String]) -> String {
    if let [only] = members { only.clone() } else { format!("{{{}}}", members.join(",")) }
}

impl Script {
    pub fn new(command: &[OsString]) -> Self {
        let command = if command.is_empty() { br#""$@""#.to_vec() } else { quoted(command) };
        Self { command, text: Vec::new(), left_out: Vec::new(), caveats: Vec::new() }
    }

    /// Adds a run's line. `start` is quoted already, and the command follows it.
    pub fn line(&mut self, start: &[u8]) {
        if start.is_empty() {
            self.text.extend(b"# The tool can count nothing of this run.\n");
        } else {
            self.text.extend([start, b" ", &self.command, b"\n"].concat());
        }
    }

    pub fn leave_out(&mut self, name: String, reason: impl Into<String>) {
        self.left_out.push((name, reason.into()));
    }

    pub fn caveat(&mut self, name: String, text: impl Into<String>) {
        self.caveats.push((name, text.into()));
    }

    /// For a spelling that lacks the scale which the event's own name has.
    pub fn loses_scale(&mut self, name: String, counter: &Counter) {
        if counter.scale != 1.0 && !counter.is_added {
            let unit = counter.unit.as_ref().map(|unit| format!(" for {unit}")).unwrap_or_default();
            self.caveat(name, format!("the line gives the raw count; multiply it by {:e}{unit}", counter.scale));
        }
    }

    pub fn is_complete(&self) -> bool {
        self.left_out.is_empty()
    }

    pub fn print(self) -> Result<()> {
        print_script(&self.text)?;
        let mut page = Page::for_stderr();
        for (names, text) in by_text(&self.caveats) {
            page.labelled("warning", WARNING, format_args!("{}: {text}", some_of(&names)));
        }
        by_text(&self.left_out).for_each(|(names, text)| page.labelled("left out", ERROR, sentence(&names, text)));
        page.print_or_drop();
        Ok(())
    }
}

fn by_text(remarks: &[(String, String)]) -> impl Iterator<Item = (Vec<&str>, &str)> {
    let distinct = gathered(remarks, |remark| *remark).into_iter().map(|same| same[0]);
    let alike = gathered(distinct, |remark| remark.1.as_str()).into_iter();
    alike.map(|alike| (alike.iter().map(|(name, _)| name.as_str()).collect(), alike[0].1.as_str()))
}
