//! Why a subcommand stopped, and how that is told.

use std::fmt::Display;
use std::ops::Range;
use std::path::Path;
use std::process::ExitCode;

use crate::output::{ERROR, Page, printable};

/// Of a longer string, only the part around the mistake is quoted.
const MOST_CONTEXT: usize = 60;

/// The status for a failure of `pfm` itself beside a command, as `env` and `timeout` have it.
pub const OWN_FAILURE: u8 = 125;

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    /// Empty if all has been said already.
    message: String,
    /// The user's string, and a line that marks the mistake in it.
    quote: Option<[String; 2]>,
    status: u8,
}

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), quote: None, status: 1 }
    }

    /// Ends the program with this status and no further word.
    pub fn silent(status: u8) -> Self {
        Self::new("").with_status(status)
    }

    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::new(format_args!("{}: {cause}", path.display()))
    }

    /// A mistake in an event string.
    pub fn in_event(pfm: &libpfm::Pfm, text: &str, error: &libpfm::Error) -> Self {
        Self { message: pfm.explain(text, error).to_string(), ..Self::in_list(text, error) }
    }

    /// An error that already says which event of the list it is about.
    pub fn in_list(list: &str, error: &libpfm::Error) -> Self {
        Self { quote: error.span().filter(|_| !list.is_empty()).and_then(|span| quote(list, span)), ..Self::new(error) }
    }

    /// The counting library's error, with the mistake in a list marked.
    pub fn in_counting(error: &libpfm_count::Error) -> Self {
        let mistake = error.mistake().filter(|(list, _)| !list.is_empty());
        Self { quote: mistake.and_then(|(list, span)| quote(list, span)), ..Self::new(error) }
    }

    pub fn with_hint(self, hint: &str) -> Self {
        Self { message: format!("{}; {hint}", self.message), ..self }
    }

    pub fn with_status(self, status: u8) -> Self {
        Self { status, ..self }
    }

    /// Prints it on standard error.
    pub fn report(self) -> ExitCode {
        if !self.message.is_empty() {
            let mut page = Page::for_stderr();
            page.labelled("error", ERROR, &self.message);
            self.quote.iter().flatten().for_each(|line| page.line(format!("  {line}")));
            page.print_or_drop();
        }
        self.status.into()
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

fn quote(text: &str, span: Range<usize>) -> Option<[String; 2]> {
    let [before, mistake, after] =
        [text.get(..span.start)?, text.get(span.clone())?, text.get(span.end..)?].map(printable);
    let reversed = |text: &str| text.chars().rev().collect::<String>();
    let (before, mistake) = (reversed(&start_of(&reversed(&before))), start_of(&mistake));
    let marks = " ".repeat(before.chars().count()) + &"^".repeat(mistake.chars().count().max(1));
    Some([before + &mistake + &start_of(&after), marks])
}

fn start_of(text: &str) -> String {
    text.char_indices().nth(MOST_CONTEXT).map_or_else(|| text.to_owned(), |(end, _)| format!("{}...", &text[..end]))
}
