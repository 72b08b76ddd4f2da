//! Sections under construction, in which equal strings and equal runs of rows are stored once.

use rustc_hash::FxHashMap;
use std::hash::Hash;

use crate::rows::Span;

pub fn span(first: usize, count: usize) -> Span {
    Span { first: (first as u32).into(), count: (count as u16).into() }
}

pub struct Strings {
    pub pool: String,
    spans: FxHashMap<String, Span>,
}

impl Strings {
    /// The empty span is the empty string.
    pub fn new() -> Self {
        Self { pool: "\0".to_owned(), spans: FxHashMap::from_iter([(String::new(), Span::default())]) }
    }

    pub fn add(&mut self, text: &str) -> Span {
        if let Some(span) = self.spans.get(text) {
            return *span;
        }
        let first = self.pool.len();
        let fitting = text.char_indices().take_while(|(at, _)| *at < usize::from(u16::MAX) - 4);
        self.pool.extend(fitting.map(|(_, c)| if c == '\0' { ' ' } else { c }));
        let span = span(first, self.pool.len() - first);
        self.pool.push('\0');
        self.spans.insert(text.to_owned(), span);
        span
    }
}

#[derive(Default)]
pub struct Runs<Row> {
    pub rows: Vec<Row>,
    spans: FxHashMap<Vec<Row>, Span>,
}

impl<Row: Copy + Eq + Hash> Runs<Row> {
    pub fn add(&mut self, run: Vec<Row>) -> Span {
        *self.spans.entry(run).or_insert_with_key(|run| {
            self.rows.extend_from_slice(run);
            span(self.rows.len() - run.len(), run.len())
        })
    }
}
