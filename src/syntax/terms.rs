//! The terms between the slashes of `device/terms/modifiers`, and those in a device's `events/` files.

use std::fmt;

use libpfm_tables::parse_number;

use super::word::Word;
use crate::error::{Cause, Result, Span};

/// `name` or `name=value`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term<'t> {
    pub name: &'t str,
    pub value: Option<TermValue<'t>>,
    pub span: Span,
    /// With its white space. `None` for a term that was made, not written.
    written: Option<&'t str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TermValue<'t> {
    Text(&'t str),
    Number(u64),
}

/// What follows the first slash of `device/terms/modifiers`.
#[derive(Clone, Debug, Default)]
pub(crate) struct TermList<'t> {
    pub terms: Vec<Term<'t>>,
    pub modifiers: Word<'t>,
}

impl<'t> Term<'t> {
    pub fn new(name: &'t str, value: Option<u64>) -> Self {
        Self { name, value: value.map(TermValue::Number), span: Span::default(), written: None }
    }

    /// `None` if it is not UTF-8.
    pub fn parse(word: Word<'t>) -> Option<Self> {
        let written = word.as_str()?;
        let (name, value) = written.split_once('=').map_or((written, None), |(name, value)| (name, Some(value)));
        let value = value.map(|value| TermValue::Text(value.trim()));
        Some(Self { name: name.trim(), value, span: word.trim().span(), written: Some(written) })
    }

    /// 1 for a bare flag. Several values may be joined by `|`.
    pub fn number(&self) -> Option<u64> {
        match self.value {
            None => Some(1),
            Some(TermValue::Number(number)) => Some(number),
            Some(TermValue::Text(values)) => {
                values.split('|').try_fold(0, |all, value| Some(all | parse_number(value.trim())?))
            }
        }
    }

    /// The whole term as it was written.
    pub fn written(&self) -> Option<&'t str> {
        self.written.map(str::trim)
    }

    /// Its value as it was written.
    pub fn text(&self) -> Option<&'t str> {
        if let Some(TermValue::Text(text)) = self.value { Some(text) } else { None }
    }
}

/// `None` if they are not UTF-8.
fn split_terms(text: Word<'_>) -> Option<Vec<Term<'_>>> {
    let mut rest = Some(text).filter(|text| !text.as_str().is_some_and(|text| text.trim().is_empty()));
    let mut terms = Vec::new();
    while let Some(text) = rest {
        let (term, after) = text.split_before_unquoted(b',');
        terms.push(Term::parse(term)?);
        rest = after.after_delimiter();
    }
    Some(terms)
}

/// The terms of a file such as `event=0x3c,umask=0x01`.
pub(crate) fn terms_of_file(content: &str) -> Vec<Term<'_>> {
    split_terms(Word::new(content.as_bytes())).unwrap_or_default()
}

impl<'t> TermList<'t> {
    /// Reads `terms/modifiers`.
    pub fn parse(text: Word<'t>) -> Result<Self> {
        let (terms, rest) = text.split_before_unquoted(b'/');
        let parsed = || Some(Self { modifiers: rest.after_delimiter()?, terms: split_terms(terms)? });
        parsed().ok_or_else(|| Cause::Malformed.at(text.span()))
    }

    /// The label that `name=` gives the event.
    pub fn label(&self) -> Option<&'t str> {
        self.terms.iter().find(|term| term.name == "name")?.text().map(|label| label.trim_matches('\''))
    }
}

impl fmt::Display for Term<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.written, self.value) {
            (Some(written), _) => f.write_str(written),
            (_, Some(TermValue::Number(cpu))) if self.name == "cpu" => write!(f, "cpu={cpu}"),
            (_, Some(TermValue::Number(bits))) => write!(f, "{}={bits:#x}", self.name),
            _ => f.write_str(self.name),
        }
    }
}

/// Prints as `/terms/modifiers`, to follow a device or an event.
impl fmt::Display for TermList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let terms: Vec<_> = self.terms.iter().map(Term::to_string).collect();
        write!(f, "/{}/{}", terms.join(","), String::from_utf8_lossy(self.modifiers.bytes))
    }
}
