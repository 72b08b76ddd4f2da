//! Rows of fields with a separator of the user's choice, which may be longer than CSV's one character.

use super::{Page, printable};

#[derive(Clone)]
pub struct Separator(String);

impl Separator {
    /// `\t` stands for a tab, as with `perf stat -x`.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        if text.is_empty() || text.contains(['"', '\n', '\r']) {
            return Err("a separator cannot be empty, or hold a double quote or a line break");
        }
        Ok(Self(if text == "\\t" { "\t" } else { text }.to_owned()))
    }

    fn quote(&self, field: &Field) -> String {
        let text = match field {
            Field::Number(number) => number.clone(),
            // A spreadsheet would run it as a formula.
            Field::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{}", printable(text)),
            Field::Text(text) => printable(text).into_owned(),
        };
        // Any one of its characters counts: at the field's edge, it could join the next separator.
        let needs_quotes = text.contains(|c| c == '"' || self.0.contains(c));
        if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
    }
}

#[derive(Clone)]
pub enum Field<'a> {
    Number(String),
    Text(&'a str),
}

impl Page {
    pub fn fields(&mut self, fields: &[Field], separator: &Separator) {
        self.text += &Vec::from_iter(fields.iter().map(|field| separator.quote(field))).join(&separator.0);
        self.text.push('\n');
    }
}
