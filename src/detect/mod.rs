//! Decides which PMUs are present.

mod ids;
mod machine;

use std::sync::Arc;

use libpfm_tables::rows::{NONE, PmuRow, RuleRow};
use libpfm_tables::{Arch, Catalog, Encoder, PmuFlags, PmuType};

use crate::Options;
use crate::instance::Instance;
use crate::sysfs::{self, Device};
pub(crate) use ids::{FIRST_OWN_ID, ID_LIMIT, assign_ids};
pub(crate) use machine::{Machine, Processor, value_of};

pub(crate) struct Detector<'a> {
    pub machine: &'a Machine,
    pub devices: &'a [Device],
    pub options: &'a Options,
    pub has_perf_events: bool,
    /// The user's catalogue, if there is one, and then the built-in one.
    pub catalogs: &'a [Arc<Catalog>],
}

/// A PMU's row, or that of a family of boxes.
#[derive(Clone, Copy)]
struct Declaration<'a> {
    catalog: &'a Arc<Catalog>,
    at: usize,
    row: &'a PmuRow,
    devices: &'a [Device],
}

impl<'a> Declaration<'a> {
    fn name(self) -> &'a str {
        self.catalog.name(self.row.name)
    }

    fn rules(self) -> impl Iterator<Item = &'a RuleRow> {
        self.catalog.rules_of(self.row).iter().filter(|rule| rule.is_part == 0)
    }

    fn rule_for(self, processor: &Processor) -> Option<&'a RuleRow> {
        let exists = |name| {
            sysfs::position(self.devices, name).is_some()
                || self.devices.iter().any(|device| device.box_number(name).is_some())
        };
        let has_device =
            |rule: &RuleRow| rule.needs_device == 0 || self.catalog.name(rule.devices).split(',').any(exists);
        self.rules().find(|rule| processor.satisfies(self.catalog, rule) && has_device(rule))
    }

    fn is_generic(self) -> bool {
        matches!(self.row.encoder(), Encoder::Perf | Encoder::PerfRaw)
    }
}

impl Detector<'_> {
    /// The present PMUs in search order, those of ours still without ids.
    pub fn present(&self) -> Vec<Instance> {
        let mut present = match &self.options.force_pmu {
            Some(name) => self.forced(name).into_iter().collect(),
            None => self.detected(),
        };
        if self.has_perf_events {
            present.retain(|instance| !instance.is_generic());
            for generic in self.declarations().filter(|declaration| declaration.is_generic()) {
                present.push(Instance::new(generic.catalog.clone(), generic.at, None));
            }
        }
        present.retain(|instance| !self.options.disables(instance.name().as_str()));
        present.sort_by_key(|instance| instance.row.order.get());
        self.settle_cores(&mut present);
        present
    }

    /// libpfm4's PMUs of this architecture that are not present, but can be listed.
    pub fn absent(&self, present: &[Instance]) -> Vec<Instance> {
        let builtin = self.catalogs.last().expect("the built-in catalogue is always there");
        // As in libpfm4, the search for a forced PMU never reaches those after it.
        let forced = self.options.force_pmu.as_ref().and(present.first()).filter(|forced| !forced.is_generic());
        let mut absent = Vec::new();
        for (id, known) in (0..).zip(builtin.ids.iter()).filter(|(_, known)| known.pmu != NONE) {
            let at = usize::from(known.pmu.get());
            let declaration = Declaration { catalog: builtin, at, row: &builtin.pmus[at], devices: self.devices };
            let is_after = |forced: &Instance| {
                (declaration.row.order.get(), known.box_number.get()) > (forced.row.order.get(), forced.box_number)
            };
            if !declaration.row.runs_on(self.machine.arch)
                || present.iter().any(|instance| instance.id == id)
                || self.options.disables(builtin.name(known.name))
                || forced.is_some_and(is_after)
            {
                continue;
            }
            let mut instance = Instance::new(builtin.clone(), at, Some(known.box_number.get()));
            if declaration.row.flags().contains(PmuFlags::ARCHITECTURAL) {
                instance.set_table(NONE);
            } else if let Some(rule) = declaration.rule_for(&self.machine.processors[0]) {
                instance.set_table(rule.table.get());
            }
            instance.device = self.device_of(&instance);
            instance.is_present = false;
            absent.push(instance);
        }
        absent
    }

    fn declarations(&self) -> impl Iterator<Item = Declaration<'_>> {
        self.catalogs.iter().enumerate().flat_map(move |(rank, catalog)| {
            let is_replaced = move |name| {
                self.catalogs[..rank].iter().any(|user| user.pmus.iter().any(|pmu| user.name(pmu.name) == name))
            };
            let all = catalog.pmus.iter().enumerate().map(move |(at, row)| Declaration {
                catalog,
                at,
                row,
                devices: self.devices,
            });
            all.filter(move |declaration| {
                declaration.row.runs_on(self.machine.arch) && (rank == 0 || !is_replaced(declaration.name()))
            })
        })
    }

    fn detected(&self) -> Vec<Instance> {
        let is_fallback = |declaration: &Declaration| declaration.row.flags().contains(PmuFlags::FALLBACK);
        let mut present = Vec::new();
        // The last CPUs are usually the biggest cores.
        let mut unknown: Vec<_> = self.machine.processors.iter().rev().collect();
        for declaration in
            self.declarations().filter(|declaration| !is_fallback(declaration) && !declaration.is_generic())
        {
            let before = present.len();
            let mut matches = self
                .machine
                .processors
                .iter()
                .filter_map(|processor| Some((processor, declaration.rule_for(processor)?)));
            let Some((processor, rule)) = matches.next() else { continue };
            self.instantiate(declaration, rule, processor, &mut present);
            let row = declaration.row;
            // libpfm4 gives no type to the PPC970s, which are cores, nor to the Torrent hub, which is none.
            let is_core =
                matches!(row.pmu_type(), PmuType::Core | PmuType::Unknown) && row.encoder() != Encoder::Torrent;
            if present.len() > before && is_core && !row.flags().contains(PmuFlags::ARCHITECTURAL) {
                unknown.retain(|processor| declaration.rule_for(processor).is_none());
            }
        }
        for (number, processor) in unknown.into_iter().enumerate() {
            let before = present.len();
            for declaration in self.declarations().filter(is_fallback) {
                // Fallbacks that need a device are further kinds of core. Of the others, the first is the best.
                let is_wanted = present.len() == before || declaration.row.flags().contains(PmuFlags::NEEDS_DEVICE);
                if let Some(rule) = declaration.rule_for(processor).filter(|_| is_wanted) {
                    self.instantiate(declaration, rule, processor, &mut present);
                }
            }
            for instance in present[before..].iter_mut().filter(|_| number > 0) {
                let (name, label) =
                    (format!("{}{number}", instance.name().as_str()), instance.label().as_str().to_owned());
                instance.rename(&name, &label);
            }
        }
        present
    }

    /// An exact name wins over the first that merely starts so.
    fn forced(&self, wanted: &str) -> Option<Instance> {
        let wanted = wanted.to_ascii_lowercase();
        let processor = &self.machine.processors[0];
        let mut candidates = Vec::new();
        for declaration in self.declarations() {
            let stem = declaration.name().split('#').next().unwrap_or_default().to_ascii_lowercase();
            if stem.starts_with(&wanted) || wanted.starts_with(&stem) {
                let has_own_table = |rule: &&RuleRow| rule.table == declaration.row.table;
                let rule = declaration
                    .rule_for(processor)
                    .filter(has_own_table)
                    .or_else(|| declaration.rules().find(has_own_table));
                if let Some(rule) = rule.or_else(|| declaration.rules().next()) {
                    self.instantiate(declaration, rule, processor, &mut candidates);
                }
            }
        }
        let name_of = |instance: &Instance| instance.name().as_str().to_ascii_lowercase();
        candidates.retain(|instance| {
            name_of(instance).starts_with(&wanted) && !self.options.disables(instance.name().as_str())
        });
        let best = candidates.iter().position(|instance| name_of(instance) == wanted).unwrap_or(0);
        candidates.into_iter().nth(best)
    }

    /// Adds the PMU, or each box of the family, as far as the devices that it needs exist.
    fn instantiate(
        &self,
        declaration: Declaration,
        rule: &RuleRow,
        processor: &Processor,
        present: &mut Vec<Instance>,
    ) {
        let Declaration { catalog, at, row, .. } = declaration;
        let needs_device = row.flags().contains(PmuFlags::NEEDS_DEVICE) || rule.needs_device != 0;
        // libpfm4 takes a box for granted where there is no kernel support to ask.
        let is_waived = !self.has_perf_events && !row.ids.is_empty() && self.machine.arch != Arch::S390x;
        let first = row.first_box.get();
        let mut numbers: Vec<_> = (first..).take(row.ids.len()).collect();
        if !declaration.name().contains('#') {
            numbers = vec![first];
        } else if needs_device || row.ids.is_empty() {
            for pattern in catalog.name(rule.devices).split(',') {
                numbers.extend(
                    self.devices
                        .iter()
                        .filter_map(|device| device.box_number(pattern))
                        .filter(|number| *number >= first),
                );
            }
            numbers.sort_unstable();
            numbers.dedup();
        }
        for number in numbers {
            let mut instance = Instance::new(catalog.clone(), at, Some(number));
            instance.row.devices = rule.devices;
            instance.device = self.device_of(&instance);
            if instance.device.is_none() && needs_device && !is_waived {
                continue;
            }
            // A family of ours may go on from a box that libpfm4 has under a name without a number.
            let is_served = |earlier: &Instance| earlier.device.is_some() && earlier.device == instance.device;
            if number == first
                && row.ids.is_empty()
                && declaration.name().contains('#')
                && present.iter().any(is_served)
            {
                continue;
            }
            instance.cpu = processor.cpu;
            instance.set_table(rule.table.get());
            let parts =
                catalog.rules_of(row).iter().filter(|part| part.is_part != 0 && processor.satisfies(catalog, part));
            parts.for_each(|part| instance.append_part(part.table.get()));
            if row.flags().contains(PmuFlags::ARCHITECTURAL) {
                instance.follow_cpuid(Some(self.machine.perfmon_leaf).filter(|_| self.options.force_pmu.is_none()));
            }
            instance.extend(rule.extension.get());
            present.push(instance);
        }
    }

    /// The first of the PMU's device names that exists.
    fn device_of(&self, instance: &Instance) -> Option<usize> {
        instance.device_patterns().find_map(|pattern| {
            let Some((before, after)) = pattern.split_once('#') else { return sysfs::position(self.devices, pattern) };
            let lone = before.strip_suffix('_').filter(|_| instance.box_number == 0 && after.is_empty());
            sysfs::position(self.devices, &format!("{before}{}{after}", instance.box_number))
                .or_else(|| sysfs::position(self.devices, lone?))
        })
    }

    /// PAPI needs exactly one PMU of type core. The generic PMUs can filter what that one can.
    fn settle_cores(&self, present: &mut [Instance]) {
        let is_riscv = self.machine.arch == Arch::Riscv;
        let mut core_plm = None;
        let mut has_core = false;
        for instance in present.iter_mut().filter(|instance| instance.row.pmu_type() == PmuType::Core) {
            if !self.machine.can_filter {
                instance.row.plm = 0;
            }
            core_plm.get_or_insert(instance.row.plm);
            let flags = instance.row.flags();
            if flags.contains(PmuFlags::FALLBACK) || !flags.intersects(PmuFlags::ARCHITECTURAL | PmuFlags::DEPRECATED) {
                instance.is_further_core = std::mem::replace(&mut has_core, true);
            }
        }
        for instance in present {
            if instance.row.flags().contains(PmuFlags::PLM_FROM_CORE) || (is_riscv && instance.is_generic()) {
                instance.row.plm = core_plm.unwrap_or(instance.row.plm);
            }
        }
    }
}
