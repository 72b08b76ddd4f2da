//! What `<perfmon/pfmlib_ext.h>` declares. The comments on public items go into that header.

mod check;
mod count_result;
mod counting;
mod decoding;
mod event_list;
mod explanation;
mod lookup;
mod metric;
mod plan;
mod plan_result;
mod regions;
