//! Why the host lacks a PMU or a device that the tables know.

use libpfm_tables::Name;
use libpfm_tables::rows::{NONE, PmuRow, RuleRow};

use super::wording::{quoted, some_of};
use crate::catalog::satisfies;
use crate::pmu::{Pmu, PmuSet};
use crate::syntax::{PerfModifiers, Word};
use crate::topology::{core_devices, without_digits};

/// Built-in PMUs, with `N` for a box's number.
#[derive(Default)]
pub(super) struct Owners {
    /// Those of this processor that the kernel has no device for.
    pub without_device: Vec<String>,
    /// Those of other processors, this architecture's first.
    pub others: Vec<String>,
}

/// The built-in PMUs that have a rule of which `is_wanted` holds.
fn owners(pmus: &PmuSet, is_wanted: impl Fn(&PmuRow, &RuleRow) -> bool) -> Owners {
    let (catalog, machine, mut owners) = (pmus.builtin(), pmus.machine(), Owners::default());
    let (near, far): (Vec<_>, Vec<_>) = catalog.pmus.iter().partition(|pmu| pmu.runs_on(machine.arch));
    for pmu in near.into_iter().chain(far) {
        let rules: Vec<_> = catalog.rules_of(pmu).iter().filter(|rule| is_wanted(pmu, rule)).collect();
        // A rule without a condition holds on any processor, and so says nothing of this one.
        let holds = |rule: &&RuleRow| {
            !rule.conditions.is_empty() && machine.processors.iter().any(|it| satisfies(it, catalog, rule))
        };
        let lacks_device = |rule: &RuleRow| {
            let patterns = catalog.name(rule.devices).split(',');
            let mut devices = pmus.kernel().devices();
            !rule.devices.is_empty() && !devices.any(|it| patterns.clone().any(|name| is_box(it.name(), name)))
        };
        let name = catalog.name(pmu.name).replace('#', "N");
        if pmu.runs_on(machine.arch) && rules.iter().copied().filter(holds).any(lacks_device) {
            owners.without_device.push(name);
        } else if !rules.is_empty() {
            owners.others.push(name);
        }
    }
    owners
}

/// Whether `name` is that of a box of the family `pattern`, such as `uncore_cha_#`, or of the whole family.
fn is_box(name: &str, pattern: &str) -> bool {
    let stem = |name: &str| without_digits(name).replace('#', "").trim_end_matches('_').to_ascii_lowercase();
    name.eq_ignore_ascii_case(pattern) || (pattern.contains('#') && stem(name) == stem(pattern))
}

/// The PMUs that have an event of this name.
pub(super) fn pmus_with(pmus: &PmuSet, name: &[u8]) -> Owners {
    let (catalog, name) = (pmus.builtin(), Name::new(name));
    let has_it = |table: u16| table != NONE && catalog.find(catalog.table_index(table), name).is_some();
    owners(pmus, |_, rule| has_it(rule.table.get()) || has_it(rule.extension.get()))
}

pub(super) fn lacks_device(pmu: &str) -> String {
    format!(
        "it belongs to this processor's {pmu}, but the kernel has no device for that, as in a virtual machine or without its driver"
    )
}

/// What `name` in `name::event` is, if the host has no such PMU. `text` is the whole string.
pub(super) fn pmu(pmus: &PmuSet, name: &str, text: &str) -> Option<String> {
    if pmus.options().disables(name) {
        return Some("LIBPFM_DISABLED_PMUS disables it".to_owned());
    } else if pmus.options().force_pmu.is_some() {
        return Some("LIBPFM_FORCE_PMU leaves only one".to_owned());
    }
    if let Some(device) = pmus.kernel().devices_matching(name).ok()?.first() {
        let (_, event) = text.split_once("::")?;
        let (event, modifiers) = event.rsplit_once(':').filter(|(_, last)| is_modifiers(last)).unwrap_or((event, ""));
        let as_terms = quoted(format!("{name}/{}/{modifiers}", event.replace(':', ".")).as_bytes());
        return Some(match pmus.owner(*device).ok()?.map(Pmu::name) {
            Some(pmu) => format!("that is a device's name: write {as_terms}, or name its PMU, {pmu}"),
            None => format!("that is a device's name: write {as_terms}"),
        });
    }
    let catalog = pmus.builtin();
    let is_named = |pmu: &PmuRow| is_box(name, catalog.name(pmu.name));
    let mut siblings = catalog.pmus.iter().filter(|pmu| is_named(pmu)).map(|pmu| catalog.name(pmu.name));
    if siblings.any(|family| pmus.all().any(|present| is_box(present.name(), family))) {
        return None;
    }
    let Owners { without_device, others } = owners(pmus, |pmu, _| is_named(pmu));
    let is_others = !others.is_empty() || pmus.absent_id_named(name.as_bytes()).is_some();
    let of_this = without_device.first().map(|pmu| lacks_device(pmu));
    of_this.or_else(|| is_others.then(|| "it is that of another processor".to_owned()))
}

/// What `name` in `name/terms/` is, if the host has no such device. `text` is the whole string.
pub(super) fn device(pmus: &PmuSet, name: &str, text: &str) -> Option<String> {
    text.strip_prefix(name)?.strip_prefix('/')?;
    if let Some(pmu) = pmus.all().find(|pmu| pmu.name().eq_ignore_ascii_case(name)) {
        let device = pmu.device_name().map(|device| format!(", and its device is {device}")).unwrap_or_default();
        return Some(format!("that is a PMU's name, which goes before `::`{device}"));
    }
    if ["cpu", "cpu_core", "cpu_atom", "cpu_lowpower"].contains(&name) {
        let cores: Vec<_> = core_devices(pmus).ok()?.iter().map(|device| device.name()).collect();
        return Some(match cores[..] {
            [] => "the kernel has none for the cores, as in most virtual machines".to_owned(),
            _ => format!("its cores count on {}", some_of(&cores)),
        });
    }
    let is_named = |pattern: &str| is_box(name, pattern) || is_box(&format!("uncore_{name}"), pattern);
    let siblings: Vec<_> = pmus.kernel().devices().filter(|it| is_named(&format!("{}#", it.stem()))).collect();
    if let [first, .., last] | [first @ last] = siblings[..] {
        let range =
            if first == last { first.name().to_owned() } else { format!("{} to {}", first.name(), last.name()) };
        return Some(format!("it has {range}"));
    }
    let catalog = pmus.builtin();
    let Owners { without_device, others } = owners(pmus, |_, rule| catalog.name(rule.devices).split(',').any(is_named));
    let of_others = (!others.is_empty()).then(|| format!("it is that of another processor ({})", some_of(&others)));
    without_device.first().map(|pmu| lacks_device(pmu)).or(of_others)
}

/// If `text` has the looks of a tracepoint, the subsystems that tracefs shows.
pub(super) fn tracepoint(pmus: &PmuSet, text: &str) -> Option<Vec<String>> {
    let mut words = text.strip_prefix("perf::").unwrap_or(text).split(':');
    let is_name = |word: &str| {
        !word.is_empty()
            && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-' | b'*' | b'?'))
    };
    let (subsystem, name) = (words.next()?, words.next()?);
    let looks_so = is_name(subsystem) && is_name(name) && !is_modifiers(name);
    let tracefs = looks_so.then(|| pmus.kernel().tracefs().ok())??;
    Some(tracefs.subsystems().iter().map(|subsystem| subsystem.name.clone()).collect())
}

fn is_modifiers(word: &str) -> bool {
    PerfModifiers::default().with(Word::new(word.as_bytes())).is_ok()
}
