//! Writes presets in the format of PAPI's `papi_events.csv`.

mod built_in;
#[cfg(feature = "vendor-files")]
mod merge;
mod table;

pub use table::{PapiTable, papi_presets};
