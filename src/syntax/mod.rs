//! Event strings and lists, in libpfm4's form and in perf's, cut into words. Nothing here knows a host or a table.

mod breakpoint;
mod byte_set;
mod list;
mod number;
mod perf_modifiers;
mod spec;
mod symbols;
mod terms;
mod word;

pub(crate) use breakpoint::Breakpoint;
pub(crate) use list::{short_lists, split_list};
pub(crate) use number::{modifier_value, raw_code, unsigned};
pub(crate) use perf_modifiers::PerfModifiers;
pub(crate) use spec::{EventSpec, Slashed, split_off_numbers};
pub(crate) use symbols::{generic_event, generic_name};
pub(crate) use terms::{Term, TermList, TermValue, terms_of_file};
pub(crate) use word::Word;
