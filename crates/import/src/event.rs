//! A vendor's event, whichever file it came from, and the unit that counts it.

use libpfm_tables::source::VendorName;
use rustc_hash::FxHashSet;

#[derive(Clone, Debug)]
pub struct Event {
    pub unit: Unit,
    pub row: VendorName,
    /// Whether an uncore's fixed or free-running counter counts it.
    pub has_own_counter: bool,
    /// How many general counters its unit has at least.
    pub counters: u16,
}

/// A kind of core or a box, named after its device in sysfs: `core`, `atom`, `lowpower`, `cha`, `l3`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unit(String);

impl Unit {
    /// From any of the vendors' spellings.
    pub fn new(written: &str) -> Self {
        let lower = written.to_ascii_lowercase();
        let name = match lower.as_str() {
            "cpu" | "cpu_core" | "cpu-m-cf" => "core",
            "cpu_atom" => "atom",
            "cpu_lowpower" => "lowpower",
            "cbo" => "cbox",
            "sbo" => "sbox",
            "qpi ll" => "qpi",
            "upi ll" => "upi",
            "imc_dclk" => "imc",
            "ncu" => "clock",
            "l3pmc" => "l3",
            "dfpmc" => "df",
            "umcpmc" => "umc",
            // HiSilicon's are `hisi_sccl,l3c`.
            other => other.rsplit(',').next().unwrap_or(other),
        };
        Self(name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    /// Whether it counts the events of `other`. The first box of a kind may have further events: `cbox_0`.
    pub fn counts(&self, other: &Self) -> bool {
        self == other || self.0.strip_suffix("_0") == Some(&other.0)
    }

    pub fn is_core(&self) -> bool {
        matches!(self.name(), "core" | "atom" | "lowpower")
    }
}

impl Event {
    /// What makes two events the same one.
    pub fn key(&self) -> (Unit, String) {
        (self.unit.clone(), self.row.name.to_ascii_uppercase())
    }
}

/// Of events with one name, keeps the first.
pub fn drop_repeats(events: &mut Vec<Event>) {
    let mut seen = FxHashSet::default();
    events.retain(|event| seen.insert(event.key()));
}
