//! An Arm device that covers several kinds of core. It writes an event's code to whichever the task runs on.

use libpfm_tables::layout::arm;
use libpfm_tables::{Encoder, PmuFlags};

use super::check::{Check, Verdict};
use crate::error::Result;
use crate::kernel::Device;
use crate::pmu::{Pmu, PmuSet, cpu_ranges};

/// One of the kinds of core that a device covers.
pub(super) struct Sharer<'a> {
    pmu: Pmu<'a>,
    /// As `taskset -c` takes them.
    cpus: String,
}

/// The kinds of core that this device counts in, if they are several.
pub(super) fn sharers<'a>(pmus: &'a PmuSet, device: Option<Device>) -> Result<Vec<Sharer<'a>>> {
    let mut found = Vec::new();
    for pmu in pmus.with_tables().filter(|pmu| pmu.encoder() == Encoder::Arm && pmu.is_core()) {
        if let Some(own) = pmu.device()?.filter(|own| Some(*own) == device) {
            let mut cpus = own.cpu_list("cpus")?.unwrap_or_default();
            cpus.retain(|cpu| pmus.machine().kind_of(*cpu) == Some(pmu.cpu()));
            found.extend((!cpus.is_empty()).then(|| Sharer { pmu, cpus: cpu_ranges(&cpus) }));
        }
    }
    Ok(if found.len() > 1 { found } else { Vec::new() })
}

/// Finds fault with a code that does not count the same on all of them.
pub(super) fn judge(sharers: &[Sharer], config: u64, check: &mut Check) {
    let code = arm::EVENT.read(config);
    let kinds = Vec::from_iter(sharers.iter().map(|sharer| (sharer, names_of(sharer.pmu, code))));
    let Some((first, names)) = kinds.iter().find(|(_, names)| !names.is_empty()) else { return };
    for (other, others) in &kinds {
        let has_no_list = other.pmu.flags().contains(PmuFlags::NAMES_FROM_DEVICE);
        let (verdict, there) = match others.first() {
            Some(_) if is_architectural(code) || others.iter().any(|name| names.contains(name)) => continue,
            Some(name) => (Verdict::Miscounts, format!("is {name}")),
            None if has_no_list => (Verdict::Unknown, "may be missing".to_owned()),
            None => (Verdict::Miscounts, "is missing".to_owned()),
        };
        let [here, elsewhere] = [first, other].map(|it| format!("{} (CPUs {})", it.pmu.name(), it.cpus));
        let reason = format!(
            "one device covers several kinds of core, and {code:#x} is {} on {here} but {there} on {elsewhere}; \
             pin the task to one kind, as by `taskset -c`",
            names[0]
        );
        check.find(verdict, reason);
    }
}

fn names_of(pmu: Pmu<'_>, code: u64) -> Vec<&str> {
    pmu.table_events().filter(|event| event.code() == code).map(|event| event.name()).collect()
}

/// Whether the architecture gives the code its meaning, or recommends one.
fn is_architectural(code: u64) -> bool {
    matches!(code, 0..=0xbf | 0x4000..=0x403f | 0x8000..=0xbfff)
}
