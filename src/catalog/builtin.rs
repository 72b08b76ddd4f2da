//! The catalogue that the build script compiled from `tables/`.

use libpfm_tables::Catalog;

/// In one static, they are linked in this order. So what every start reads lies together: the small constants before
/// them, the head, and the first names.
static PARTS: (&[u8], &str, &str, &[u8]) = (
    include_bytes!(concat!(env!("OUT_DIR"), "/head")),
    include_str!(concat!(env!("OUT_DIR"), "/names")),
    include_str!(concat!(env!("OUT_DIR"), "/texts")),
    include_bytes!(concat!(env!("OUT_DIR"), "/body")),
);

pub(crate) fn builtin() -> Catalog {
    let (head, names, texts, body) = PARTS;
    Catalog::from_parts([head, body], names, texts).expect("the build script wrote these rows")
}
