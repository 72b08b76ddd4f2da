//! What must hold for any input. `make test` tries seeded mutations of the seeds, and `make fuzz` gives the same
//! functions to libFuzzer.

mod event_path;
mod events;
mod hosts;
mod inputs;
mod invariants;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod libpfm4;
mod metrics;
#[path = "../../support/mod.rs"]
mod support;

pub struct Target {
    pub name: &'static str,
    /// Panics if the library misbehaves. Returns whether the input was accepted, which shows that seeds are alive.
    pub check: fn(&[u8]) -> bool,
    pub seeds: fn() -> Vec<Vec<u8>>,
}

const TARGETS: &[Target] = &[
    events::EVENTS,
    hosts::SYSFS,
    hosts::CPUINFO,
    hosts::SNAPSHOT,
    event_path::VENDOR,
    event_path::TABLES,
    metrics::METRICS,
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    libpfm4::LIBPFM4,
];

pub fn named(name: &str) -> &'static Target {
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| panic!("no target is named `{name}`"))
}

/// Numbers at the edges of the fields that hold them, which random bytes seldom spell.
pub const NUMBERS: &str = "0 1 -1 3 8 63 64 255 256 1023 1024 65535 65536 0x 0xff 0xffff 2147483647 2147483648 \
    4294967295 4294967296 0x8000000000000000 0xffffffffffffffff 18446744073709551616 1e999 0-65535 0-4294967295";

/// The words and the punctuation of a text.
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    text.chunk_by(move |a, b| is_letter(a) && is_letter(b))
}
