//! The functions of `<perfmon/pfmlib.h>`. The comments on public items go into that header.

mod encoding;
mod library;
mod listing;
