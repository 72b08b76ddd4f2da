//! Reads vendors' event files: Linux's `pmu-events`, intel/perfmon, Arm's own files, LIKWID's lists and Apple's kpep databases.
//!
//! [`regenerate`] writes the name lists under `tables/`, and [`write_descriptions`] the vendors' own text for
//! them. [`Map`], [`read_row`] and [`ArmFile`] serve the library, which loads one processor's events at run time.
//! `docs/vendor-tables.md` explains the conversion.
#![forbid(unsafe_code)]

mod arm_cores;
mod arm_file;
mod checkouts;
mod chip;
mod chips;
mod counters;
mod event;
mod event_row;
mod files;
mod json;
mod kpep;
mod likwid;
mod map;
mod merge;
mod property_list;
mod reader;
mod record;
mod registers;
mod unreached;
mod writer;

pub use arm_file::{ArmCore, ArmFile};
pub use chips::chip_name;
pub use event::{Code, Event, Unit, drop_repeats};
pub use files::{
    ImportError, entries, files_below, has_extension, is_data_file, json_files, read_bytes, read_text, table_files,
};
pub use kpep::Kpep;
pub use likwid::{LikwidEvent, read_likwid_list};
pub use map::{Architecture, Map, MapRow, X86Model};
pub use merge::is_lossy_copy;
pub use property_list::parse_plist;
pub use reader::{read_row, standard_records};
pub use record::{Record, one_line};
pub use unreached::{report_unmapped, report_unreached};
pub use writer::{regenerate, write_descriptions};
