//! Notices a name that one file gives twice.

use rustc_hash::FxHashMap;

/// The line on which each name was last seen, within each scope.
#[derive(Default)]
pub struct Repeats {
    scopes: FxHashMap<String, usize>,
    lines: FxHashMap<(usize, String), u32>,
    scope: usize,
}

impl Repeats {
    /// The rows that follow belong to this section. Sections of the same kind and name are one.
    pub fn enter(&mut self, section: String) {
        let next = self.scopes.len() + 1;
        self.scope = *self.scopes.entry(section).or_insert(next);
    }

    /// The line of an earlier row of this name, in any letter case.
    pub fn row(&mut self, name: &str, line: u32) -> Option<u32> {
        self.lines.insert((self.scope, name.to_ascii_uppercase()), line)
    }

    /// The line of an earlier section of this kind and name.
    pub fn section(&mut self, kind: &str, name: &str, line: u32) -> Option<u32> {
        self.lines.insert((0, format!("{kind} {name}")), line)
    }
}
