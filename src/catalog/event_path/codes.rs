//! Settles the vendors' rows that give no code, by what the built-in lists know.

use libpfm_import::{Code, Event};
use libpfm_tables::layout::x86;
use libpfm_tables::source::VendorName;
use libpfm_tables::{Arch, Catalog, Source, UnknownKeys};
use rustc_hash::FxHashMap;

use super::folders::VendorEvents;
use super::pmus::Candidate;

/// The events that an architecture defines. They are text, because the catalogue has only lists that a PMU names.
fn architectural(arch: Arch) -> Vec<VendorName> {
    let text = match arch {
        Arch::Aarch64 | Arch::Arm => include_str!("../../../tables/arm/names/common.pfm"),
        Arch::Riscv => include_str!("../../../tables/riscv/names/firmware.pfm"),
        _ => "",
    };
    let mut source = Source::default();
    // The build has parsed the same text.
    _ = source.parse("", text, UnknownKeys::Refuse);
    source.name_lists.into_iter().flat_map(|list| list.rows).collect()
}

/// Gives each such row its code, or leaves it out and says why. `own` are the machine's built-in PMUs.
pub(super) fn settle(
    vendor: &mut VendorEvents,
    own: &[Candidate],
    arch: Arch,
    builtin: &Catalog,
    warnings: &mut Vec<String>,
) {
    let mut open: Vec<_> = vendor.events.iter().filter(|event| event.code != Code::Given).collect();
    open.sort_by_key(|event| &event.unit);
    let mut known = FxHashMap::default();
    for events in open.chunk_by(|a, b| a.unit == b.unit) {
        let unit = &events[0].unit;
        let has_standard = unit.is_core() && events.iter().any(|event| event.code == Code::Standard);
        let pmus = own.iter().filter(|candidate| candidate.serves(vendor, unit));
        let lists = pmus.filter_map(|candidate| candidate.pmu.rules.iter().find_map(|rule| rule.names.as_deref()));
        let rows = lists.filter_map(|name| builtin.list_named(name)).flat_map(|(rows, _)| rows);
        for row in if has_standard { architectural(arch) } else { Vec::new() }.into_iter().chain(rows) {
            known.insert((unit.clone(), row.name.to_ascii_uppercase()), row.config);
        }
    }
    vendor.events.retain_mut(|event| {
        let known = (event.code != Code::Given).then(|| known.get(&event.key()).copied()).flatten();
        let is_settled = settle_event(event, known);
        if !is_settled {
            let kept = known.map(|config| format!("; the built-in event stays {config:#x}")).unwrap_or_default();
            warnings.push(format!("{}{kept}", event.lack_of_code()));
        }
        is_settled
    });
}

fn settle_event(event: &mut Event, known: Option<u64>) -> bool {
    let config = event.row.config;
    match (event.code, known) {
        (Code::Given, _) | (Code::Zero, None) => true,
        (Code::Zero, Some(known)) => x86::EVENT.read(known) == x86::EVENT.read(config),
        (Code::Missing, Some(known)) => config == known,
        (Code::Standard, Some(known)) => {
            event.row.config |= known;
            true
        }
        (Code::Missing | Code::Standard, None) => false,
    }
}
