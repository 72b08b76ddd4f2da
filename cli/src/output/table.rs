//! Aligned columns. On a terminal the last one is wrapped.

use anstyle::Style;

use super::{HEADING, NAME, PLAIN, Page, printable};

const GAP: usize = 2;
/// A longer cell sticks out instead of pushing every row to the right.
const WIDEST_COLUMN: usize = 44;
/// With less room than this, the last column starts on a line of its own.
const NARROWEST_TEXT: usize = 30;
const HANGING_INDENT: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Column {
    /// Something that can be typed as an event, in colour.
    Name,
    Text,
    /// Aligned to the right.
    Number,
}

pub struct Table<const N: usize> {
    columns: [Column; N],
    indent: usize,
    has_titles: bool,
    rows: Vec<[String; N]>,
}

impl<const N: usize> Table<N> {
    /// A column whose cells are all empty takes no room.
    pub fn new(columns: [Column; N]) -> Self {
        Self { columns, indent: 0, has_titles: false, rows: Vec::new() }
    }

    pub fn with_titles(columns: [(&str, Column); N]) -> Self {
        let mut table = Self { has_titles: true, ..Self::new(columns.map(|(_, column)| column)) };
        table.row(columns.map(|(title, _)| title));
        table
    }

    /// For a table under a heading.
    pub fn indented(self) -> Self {
        Self { indent: GAP, ..self }
    }

    pub fn row(&mut self, cells: [&str; N]) {
        self.rows.push(cells.map(|cell| printable(cell).into_owned()));
    }

    fn width(&self, column: usize) -> usize {
        let widths = self.rows.iter().map(|row| row[column].chars().count());
        let fitting = widths.clone().filter(|width| *width <= WIDEST_COLUMN).max().unwrap_or(0);
        if fitting == 0 { widths.max().unwrap_or(0).min(WIDEST_COLUMN) } else { fitting }
    }
}

impl Page {
    /// A table under a heading, or nothing if it has no rows.
    pub fn section<const N: usize>(&mut self, heading: &str, table: &Table<N>) {
        if !table.rows.is_empty() {
            self.heading(heading);
            self.table(table);
        }
    }

    pub fn table<const N: usize>(&mut self, table: &Table<N>) {
        let widths: [usize; N] = std::array::from_fn(|column| table.width(column));
        for (number, row) in table.rows.iter().enumerate() {
            let (mut start, mut written) = (table.indent, 0);
            for (at, cell) in row.iter().enumerate().filter(|(at, _)| widths[*at] != 0) {
                let (column, length) = (table.columns[at], cell.chars().count());
                let style = match column {
                    _ if table.has_titles && number == 0 => HEADING,
                    Column::Name => NAME,
                    _ => PLAIN,
                };
                let own_start = start + if column == Column::Number { widths[at].saturating_sub(length) } else { 0 };
                let own_start = if written == 0 { own_start } else { own_start.max(written + GAP) };
                start += widths[at] + GAP;
                match self.width {
                    _ if cell.is_empty() => continue,
                    Some(width) if at == N - 1 && column == Column::Text && own_start + length > width => {
                        self.wrap(style, cell, written, own_start, width);
                    }
                    _ => self.push_after(own_start - written, style, cell),
                }
                written = own_start + length;
            }
            self.text.push('\n');
        }
    }

    pub(super) fn push_after(&mut self, spaces: usize, style: Style, text: &str) {
        self.text.extend(std::iter::repeat_n(' ', spaces));
        self.push(style, text);
    }

    fn wrap(&mut self, style: Style, text: &str, written: usize, start: usize, width: usize) {
        let has_room = written == 0 || start + NARROWEST_TEXT <= width;
        let start = if has_room { start } else { HANGING_INDENT };
        // Names and paths stay whole, so that they can be copied.
        let options = textwrap::Options::new(width.saturating_sub(start))
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        for (number, line) in textwrap::wrap(text, options).iter().enumerate() {
            if number == 0 && has_room {
                self.push_after(start - written, style, line);
            } else {
                self.text.push('\n');
                self.push_after(start, style, line);
            }
        }
    }
}
