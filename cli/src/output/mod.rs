//! Text for people and JSON for programs. Nothing else in the command writes to a stream.

#[cfg_attr(not(target_os = "linux"), path = "destination_elsewhere.rs")]
mod destination;
mod grid;
#[cfg(target_os = "linux")]
mod result_file;
#[cfg(target_os = "linux")]
mod separated;
#[cfg(target_os = "linux")]
mod stream;
mod table;

use std::borrow::Cow;
use std::fmt::{Display, Write as _};
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use serde_json::Value;

use crate::Result;
pub use destination::Destination;
pub use grid::Grid;
#[cfg(target_os = "linux")]
pub use separated::{Field, Separator};
pub use table::{Column, Table};

pub const PLAIN: Style = Style::new();
pub const HEADING: Style = Style::new().bold();
pub const NAME: Style = AnsiColor::Cyan.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();

/// Output that is put together first and then written at once.
pub struct Page {
    destination: Destination,
    text: String,
    has_colour: bool,
    /// A terminal's columns. Elsewhere a row stays on one line, for `grep`.
    width: Option<usize>,
}

impl Page {
    pub fn for_stdout() -> Self {
        Self::new(Destination::Stdout)
    }

    pub fn for_stderr() -> Self {
        Self::new(Destination::Stderr)
    }

    pub fn new(destination: Destination) -> Self {
        let variable = |name| std::env::var_os(name).unwrap_or_default();
        let has_colour = destination.shows_colour() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb";
        Self { width: destination.width(), destination, text: String::new(), has_colour }
    }

    pub fn line(&mut self, text: impl Display) {
        self.push(PLAIN, &text.to_string());
        self.text.push('\n');
    }

    /// Starts a section, set off from what came before.
    pub fn heading(&mut self, text: impl Display) {
        self.gap();
        self.push(HEADING, &text.to_string());
        self.text.push('\n');
    }

    /// An empty line, unless the page is still empty.
    pub fn gap(&mut self) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
    }

    /// Text that is wrapped on a terminal.
    pub fn wrapped(&mut self, text: &str) {
        let mut table = Table::new([Column::Text]);
        table.row([text]);
        self.table(&table);
    }

    /// The same, indented.
    pub fn paragraph(&mut self, text: &str) {
        let mut table = Table::new([Column::Text]).indented();
        table.row([text]);
        self.table(&table);
    }

    /// A line such as `error: ...`.
    pub fn labelled(&mut self, label: &str, style: Style, text: impl Display) {
        self.push(style, &format!("{label}:"));
        self.line(format_args!(" {text}"));
    }

    pub fn json(&mut self, value: &Value) {
        self.json_text(&format!("{value:#}\n"));
    }

    /// JSON allows the control characters above 0x7e as they are, but terminals obey them.
    pub fn json_text(&mut self, json: &str) {
        for c in json.chars() {
            if c > '~' && c.is_control() {
                _ = write!(self.text, "\\u{:04x}", u32::from(c));
            } else {
                self.text.push(c);
            }
        }
    }

    pub fn print(self) -> Result<()> {
        self.destination.write(self.text.as_bytes())
    }

    /// Writes what it has so far, and stays open for more. If that fails, it keeps the text.
    pub fn flush(&mut self) -> Result<()> {
        self.destination.write(self.text.as_bytes())?;
        self.text.clear();
        Ok(())
    }

    /// Lets later writes add to a file that the first has replaced.
    #[cfg(target_os = "linux")]
    pub fn go_on(&mut self) -> Result<()> {
        if let Destination::File(file) = &self.destination {
            self.destination = Destination::appended(file.path())?;
        }
        Ok(())
    }

    /// Sends its text, and all that follows, to standard error. Returns false if it goes there already.
    pub fn divert(&mut self) -> bool {
        !matches!(std::mem::replace(&mut self.destination, Destination::Stderr), Destination::Stderr)
    }

    /// For messages, whose own failure could be told to nobody.
    pub fn print_or_drop(self) {
        _ = self.print();
    }

    fn push(&mut self, style: Style, text: &str) {
        let style = if self.has_colour { style } else { PLAIN };
        _ = write!(self.text, "{style}{}{style:#}", printable(text));
    }
}

pub fn print_json(value: &Value) -> Result<()> {
    let mut page = Page::for_stdout();
    page.json(value);
    page.print()
}

/// Lines for a shell. Escapes would change their words, so the bytes stay as they are.
pub fn print_script(bytes: &[u8]) -> Result<()> {
    Destination::Stdout.write(bytes)
}

/// The files that a subcommand wrote.
pub fn print_paths(paths: &[PathBuf], json: bool) -> Result<()> {
    if json {
        return print_json(&paths.iter().map(|path| path.to_string_lossy()).collect());
    }
    let mut page = Page::for_stdout();
    paths.iter().for_each(|path| page.line(path.display()));
    page.print()
}

pub fn warn(message: impl Display) {
    let mut page = Page::for_stderr();
    page.labelled("warning", WARNING, message);
    page.print_or_drop();
}

pub fn note(message: impl Display) {
    let mut page = Page::for_stderr();
    page.labelled("note", HEADING, message);
    page.print_or_drop();
}

/// Escapes control characters, so that no name from a file or an argument can steer the terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).collect()
}

/// Registers are strings in JSON, because many readers round a number beyond 53 bits.
pub fn hex(value: u64) -> String {
    format!("{value:#x}")
}
