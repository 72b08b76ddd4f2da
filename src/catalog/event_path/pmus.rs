//! Finds the PMUs that loaded files may concern: the built-in ones of this machine, the files' own, and new
//! ones for the units in a vendor's files that have none.

use libpfm_import::Unit;
use libpfm_tables::rows::{PmuRow, RuleRow};
use libpfm_tables::source::{Condition, Pmu, Rule, TableError, VendorName};
use libpfm_tables::{Catalog, Encoder, EventFlags, Fact, LAST_CORE, PmuFlags, PmuType, Source, compile};

use super::folders::{Supply, VendorEvents};
use super::identity::x86_model;
use crate::catalog::rules::satisfies;
use crate::host::System;
use crate::machine::Machine;

/// Leaves room for a unit's name within the length of a PMU's.
const LONGEST_CHIP: usize = 24;
/// There are no more ids.
const MOST_PMUS: usize = 1023;

pub(super) struct Candidate {
    /// With only the rules that hold on this machine.
    pub pmu: Pmu,
    pub is_builtin: bool,
    /// The machine's processors that it serves.
    pub processors: Vec<usize>,
    /// Whose events it counts, in the vendors' terms.
    pub unit: Option<Unit>,
}

/// The built-in PMUs of this machine.
pub(super) fn built_in(machine: &Machine, builtin: &Catalog) -> Vec<Candidate> {
    let matching =
        builtin.pmus.iter().filter_map(|row| Candidate::of(builtin, row, || builtin.pmu_source(row), machine));
    matching.map(|candidate| Candidate { is_builtin: true, ..candidate }).collect()
}

/// Adds the supplies' PMUs to the built-in ones.
pub(super) fn candidates(
    mut all: Vec<Candidate>,
    supplies: &[Supply],
    machine: &Machine,
    builtin: &Catalog,
    warnings: &mut Vec<String>,
) -> Vec<Candidate> {
    let mut declared: Vec<Candidate> = Vec::new();
    for pmu in supplies.iter().filter_map(Supply::tables).flat_map(|source| &source.pmus) {
        if let Ok(Some(candidate)) =
            declared_by_user(pmu, machine, builtin).map_err(|error| warnings.push(error.to_string()))
        {
            let is_namesake =
                |earlier: &mut Candidate| earlier.is_named(&pmu.name) && earlier.pmu.first_box == pmu.first_box;
            for earlier in declared.extract_if(.., is_namesake).filter(|it| it.pmu.origin.file == pmu.origin.file) {
                let cause =
                    format!("`{}` is already on line {}, which this one replaces", pmu.name, earlier.pmu.origin.line);
                warnings.push(pmu.origin.error(cause).to_string());
            }
            if declared.len() == MOST_PMUS {
                let cause = format!("at most {MOST_PMUS} PMUs may match, so `{}` and the rest are left out", pmu.name);
                warnings.push(pmu.origin.error(cause).to_string());
                break;
            }
            declared.push(candidate);
        }
    }
    all.retain(|candidate| !declared.iter().any(|own| own.is_named(&candidate.pmu.name)));
    all.extend(declared);
    // The last CPUs are usually the biggest cores, and the last supply is the one that wins.
    let mut vendors: Vec<_> = supplies.iter().filter_map(Supply::vendor).collect();
    vendors.sort_by_key(|vendor| vendor.processor);
    for vendor in vendors.into_iter().rev() {
        add_missing(&mut all, vendor, machine, builtin, warnings);
    }
    all
}

impl Candidate {
    /// `None` unless the PMU of this row matches the machine. `source` is that PMU.
    fn of(catalog: &Catalog, row: &PmuRow, source: impl FnOnce() -> Pmu, machine: &Machine) -> Option<Self> {
        let rules = catalog.rules_of(row);
        let holds_on = |at: usize, rule: &RuleRow| satisfies(&machine.processors[at], catalog, rule);
        let is_served = |&at: &usize| rules.iter().any(|rule| rule.is_part == 0 && holds_on(at, rule));
        let processors: Vec<_> = (0..machine.processors.len()).filter(is_served).collect();
        if processors.is_empty() || is_closed(row.encoder()) || !row.runs_on(machine.arch) {
            return None;
        }
        let mut pmu = source();
        let mut holds = rules.iter().map(|rule| processors.iter().any(|&at| holds_on(at, rule)));
        pmu.rules.retain(|_| holds.next() == Some(true));
        Some(Self { unit: unit_of(&pmu), pmu, is_builtin: false, processors })
    }

    fn is_named(&self, name: &str) -> bool {
        self.pmu.name.eq_ignore_ascii_case(name)
    }

    /// A vendor's events for this PMU.
    pub fn rows_in<'a>(&self, vendor: &'a VendorEvents) -> impl Iterator<Item = &'a VendorName> {
        vendor.events.iter().filter(|event| self.counts(vendor, &event.unit)).map(|event| &event.row)
    }

    fn is_fallback(&self) -> bool {
        self.pmu.flags.contains(PmuFlags::FALLBACK)
    }

    /// Whether a vendor's events of this unit are this PMU's. A fallback only stands in for one that has some.
    fn counts(&self, vendor: &VendorEvents, unit: &Unit) -> bool {
        !self.is_fallback() && self.serves(vendor, unit)
    }

    pub fn serves(&self, vendor: &VendorEvents, unit: &Unit) -> bool {
        self.processors.contains(&vendor.processor) && self.unit.as_ref().is_some_and(|own| own.counts(unit))
    }
}

/// These encoders rely on the very rows and modifiers of their built-in tables, which therefore stay as they are.
pub(super) fn is_closed(encoder: Encoder) -> bool {
    matches!(encoder, Encoder::Perf | Encoder::PerfRaw | Encoder::Netburst | Encoder::Sparc | Encoder::Torrent)
}

fn unit_of(pmu: &Pmu) -> Option<Unit> {
    let rule = pmu.rules.iter().find(|rule| !rule.is_part)?;
    let device = rule.devices.as_deref().unwrap_or(&pmu.devices).split(',').next().unwrap_or_default();
    if pmu.pmu_type != PmuType::Uncore {
        // These count beside the core's own PMU.
        let is_architectural = pmu.flags.contains(PmuFlags::ARCHITECTURAL) && !pmu.flags.contains(PmuFlags::FALLBACK);
        let unit = Some(Unit::new(device)).filter(Unit::is_core).unwrap_or_else(|| Unit::new("core"));
        return (!is_architectural && device != "cpum_sf").then_some(unit);
    }
    let in_list = rule.names.as_deref().and_then(|list| list.rsplit_once('-')).map(|(_, unit)| unit);
    let in_device = device.trim_start_matches("uncore_").trim_start_matches("amd_").trim_end_matches(['#', '_']);
    Some(Unit::new(in_list.unwrap_or(in_device))).filter(|unit| !unit.is_core())
}

/// Ids are libpfm4's to give, so a PMU has those of the built-in one that it replaces, or none.
fn declared_by_user(pmu: &Pmu, machine: &Machine, builtin: &Catalog) -> Result<Option<Candidate>, TableError> {
    let mut pmu = Pmu { ids: Vec::new(), ..pmu.clone() };
    let is_namesake =
        |row: &&PmuRow| builtin.name(row.name).eq_ignore_ascii_case(&pmu.name) && row.first_box == pmu.first_box;
    if let Some(row) = builtin.pmus.iter().find(is_namesake) {
        if is_closed(row.encoder()) {
            return Err(pmu.origin.error(format_args!("the built-in PMU `{}` cannot be changed", pmu.name)));
        }
        let Pmu { name, ids, order, .. } = builtin.pmu_source(row);
        pmu = Pmu { name, ids, order: pmu.order.or(order), ..pmu };
    }
    if is_closed(pmu.encoder) {
        return Err(pmu.origin.error(format_args!("the encoder `{}` is for built-in tables only", pmu.encoder.word())));
    }
    let rules = pmu.rules.iter().map(|rule| Rule { table: None, names: None, ..rule.clone() }).collect();
    let without_events =
        compile(&Source { pmus: vec![Pmu { table: None, rules, ..pmu.clone() }], ..Source::default() })?;
    Ok(Candidate::of(&without_events, &without_events.pmus[0], || pmu, machine))
}

fn add_missing(
    all: &mut Vec<Candidate>,
    vendor: &VendorEvents,
    machine: &Machine,
    builtin: &Catalog,
    warnings: &mut Vec<String>,
) {
    let mut units: Vec<_> = vendor.events.iter().map(|event| &event.unit).collect();
    units.sort();
    units.dedup();
    for unit in units {
        if all.iter().any(|candidate| candidate.counts(vendor, unit)) {
            continue;
        }
        // The name is the start of a file's, which may be empty.
        let chip = if vendor.chip.is_empty() { "unnamed" } else { &vendor.chip };
        let mut chip = chip.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        chip.truncate(LONGEST_CHIP);
        let mut pmu = if unit.is_core() {
            let Some(fallback) = all.iter().find(|candidate| candidate.serves(vendor, unit)) else {
                let lost = vendor.events.iter().filter(|event| event.unit == *unit);
                warnings.extend(lost.map(|event| {
                    let cause =
                        format!("{}: no PMU of this processor takes the unit `{}`", event.row.name, unit.name());
                    event.place.error(cause).to_string()
                }));
                continue;
            };
            new_core(&chip, unit, &fallback.pmu, machine)
        } else {
            new_box(&chip, unit, vendor, machine)
        };
        while all.iter().any(|other| other.is_named(&pmu.name))
            || builtin.pmus.iter().any(|row| builtin.name(row.name) == pmu.name)
        {
            pmu.name.push('_');
        }
        let events = || vendor.events.iter().filter(|event| event.unit == *unit);
        pmu.counters = events().map(|event| event.counters).max().filter(|&most| most > 0).unwrap_or(pmu.counters);
        pmu.flags
            .set(PmuFlags::SPECULATION_INFO, events().any(|event| event.row.flags.contains(EventFlags::SPECULATIVE)));
        pmu.origin = vendor.origin.clone();
        let exactly = |&(fact, value)| Condition { fact, ranges: vec![value..=value], pattern: String::new() };
        pmu.rules.truncate(1);
        let processor = &machine.processors[vendor.processor];
        let ids = processor.texts.iter().filter(|(fact, _)| matches!(fact, Fact::Mvendorid | Fact::Marchid));
        let ids = ids.map(|(fact, id)| Condition { fact: *fact, ranges: Vec::new(), pattern: id.clone() });
        pmu.rules[0].conditions = processor.numbers.iter().map(exactly).chain(ids).collect();
        all.push(Candidate { pmu, is_builtin: false, processors: vec![vendor.processor], unit: Some(unit.clone()) });
    }
}

/// The architecture's generic core PMU, under the chip's name.
fn new_core(chip: &str, unit: &Unit, fallback: &Pmu, machine: &Machine) -> Pmu {
    let mut pmu = Pmu { ids: Vec::new(), order: None, ..fallback.clone() };
    let source = if machine.system == System::MacOs { "its kpep database" } else { "LIBPFM_EVENT_PATH" };
    (pmu.name, pmu.label) = (chip.to_owned(), format!("{chip} core, from {source}"));
    if unit.name() != "core" {
        pmu.name += &format!("_{}", unit.name());
        pmu.label += " (E-Core)";
        pmu.order = Some(LAST_CORE);
    }
    if pmu.flags.contains(PmuFlags::ARCHITECTURAL) {
        let [eax, _, _, edx] = machine.perfmon_leaf;
        (pmu.counters, pmu.fixed_counters, pmu.max_codes) = ((eax >> 8 & 0xff) as u16, (edx & 0x1f) as u16, 2);
        pmu.table = Some("intel_architectural".to_owned());
        pmu.rules.iter_mut().for_each(|rule| rule.table = None);
    }
    pmu.flags -= PmuFlags::FALLBACK | PmuFlags::ARCHITECTURAL;
    pmu
}

fn new_box(chip: &str, unit: &Unit, vendor: &VendorEvents, machine: &Machine) -> Pmu {
    let unit = unit.name();
    let (encoder, infix, prefix) = match x86_model(&machine.processors[vendor.processor]) {
        Some(model) if model.is_intel() => (Encoder::IntelUncore, "unc_", "uncore_"),
        Some(_) => (Encoder::Amd, "", "amd_"),
        None => (Encoder::Plain, "", ""),
    };
    // `l3` and `imc_free_running_0` are whole names of devices.
    let is_family = encoder != Encoder::Plain && unit != "df" && !unit.ends_with(|c: char| c.is_ascii_digit());
    let (number, device_number) = if is_family { ("#", "_#") } else { ("", "") };
    let label = format!("{chip} {unit}{number} uncore, from LIBPFM_EVENT_PATH");
    let mut pmu = Pmu::new(&format!("{chip}_{infix}{unit}{number}"), &label, PmuType::Uncore, encoder);
    pmu.devices = format!("{prefix}{unit}{device_number}");
    pmu.flags = PmuFlags::NEEDS_DEVICE;
    pmu.rules = vec![Rule::default()];
    if encoder == Encoder::IntelUncore && !unit.contains("free_running") {
        // The narrowest threshold that any box has.
        pmu.modifiers = Some(["uncore:e", "uncore:i", "uncore:t/5"].map(str::to_owned).into());
    }
    pmu
}
