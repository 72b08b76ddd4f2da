//! The catalogue that the build script compiled from `tables/`.

use libpfm_tables::Catalog;

static ROWS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rows"));
static NAMES: &str = include_str!(concat!(env!("OUT_DIR"), "/names"));
static TEXTS: &str = include_str!(concat!(env!("OUT_DIR"), "/texts"));

pub(crate) fn builtin() -> Catalog {
    Catalog::from_parts(ROWS, NAMES, TEXTS).expect("the build script wrote these rows")
}
