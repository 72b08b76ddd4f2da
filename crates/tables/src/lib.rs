//! The event tables of libpfm-rs: their text format, its compiler, and the compiled form.
//!
//! Text is parsed into a [`Source`], which [`compile`] turns into a [`Catalog`]: rows of offsets that need
//! no relocation. The build script embeds one catalogue; the library compiles small ones at run time for
//! what it finds in sysfs and in users' files. `docs/table-format.md` describes the text.
#![forbid(unsafe_code)]

mod budget;
mod catalog;
mod check;
mod compile;
mod counter_lists;
mod counter_set;
mod decompile;
mod describe;
pub mod driver;
mod extension;
pub mod glob;
mod habits;
mod index;
pub mod layout;
mod line;
pub mod memory;
mod parse;
mod pool;
mod repeats;
pub mod rows;
pub mod source;
mod table_writer;
mod vocabulary;

pub use budget::Budget;
pub use catalog::{Catalog, Text};
pub use compile::{LAST_CORE, compile, compile_table};
pub use counter_set::CounterSet;
pub use describe::Glossary;
pub use index::{Index, Name, NameHash, same_name, tag};
pub use line::parse_number;
pub use parse::{FORMAT_VERSION, UnknownKeys};
pub use source::{Source, TableError};
pub use vocabulary::*;
