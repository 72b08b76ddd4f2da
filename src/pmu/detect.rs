//! Decides which of the tables' PMUs are present.

use std::sync::Arc;

use libpfm_tables::rows::{PmuRow, RuleRow};
use libpfm_tables::{Arch, Catalog, Encoder, PmuFlags, PmuType};

use super::instance::Instance;
use super::kernel_events::KernelEvents;
use super::one_core::settle_cores;
use crate::catalog::{Catalogs, satisfies};
use crate::kernel::{Device, Kernel};
use crate::machine::{Machine, Processor, is_firmware_event};
use crate::options::Options;

#[derive(Clone, Copy)]
pub(super) struct Detector<'a> {
    pub machine: &'a Machine,
    pub kernel: &'a Kernel,
    pub options: &'a Options,
    pub catalogs: &'a Catalogs,
}

/// A PMU's row, or that of a family of boxes.
#[derive(Clone, Copy)]
pub(super) struct Declaration<'a> {
    pub catalog: &'a Arc<Catalog>,
    pub row: &'a PmuRow,
}

impl<'a> Declaration<'a> {
    fn name(self) -> &'a str {
        self.catalog.name(self.row.name)
    }

    fn match_rules(self) -> impl Iterator<Item = &'a RuleRow> {
        self.catalog.rules_of(self.row).iter().filter(|rule| rule.is_part == 0)
    }

    fn has(self, flag: PmuFlags) -> bool {
        self.row.flags().contains(flag)
    }
}

impl<'a> Detector<'a> {
    /// The present PMUs in search order, those of ours still without ids.
    pub fn present(self) -> Vec<Instance> {
        let mut present = match &self.options.force_pmu {
            Some(name) => self.forced(name).into_iter().collect(),
            None => self.detected(),
        };
        if self.kernel.has_perf_events() {
            present.retain(|instance| !instance.is_generic());
            for Declaration { catalog, row } in self.declarations().filter(|it| it.row.encoder().is_generic()) {
                let mut instance = Instance::new(catalog, *row, 0);
                instance.add_table(row.table.get());
                present.push(instance);
            }
        }
        for perf in present.iter_mut().filter(|instance| instance.row.encoder() == Encoder::Perf) {
            perf.kernel_events = Some(Box::new(KernelEvents::of_perf()));
        }
        present.retain(|instance| !self.options.disables(instance.name().as_str()));
        present.sort_by_key(|instance| instance.row.order.get());
        settle_cores(&mut present, self.machine);
        present
    }

    /// The first `match` row that holds.
    pub fn rule_for(self, declaration: Declaration<'a>, processor: &Processor) -> Option<&'a RuleRow> {
        let catalog = declaration.catalog;
        let exists = |name| {
            self.kernel.device_named(name).is_some() || self.kernel.devices().any(|it| it.box_number(name).is_some())
        };
        let has_device = |rule: &RuleRow| {
            rule.needs_device == 0
                || self.is_hybrid_core(declaration)
                || catalog.name(rule.devices).split(',').any(exists)
        };
        declaration.match_rules().find(|rule| satisfies(processor, catalog, rule) && has_device(rule))
    }

    /// Only Linux has a device for each kind of core. Elsewhere, a hybrid processor is taken to have all kinds.
    fn is_hybrid_core(self, declaration: Declaration) -> bool {
        self.machine.is_hybrid && declaration.row.pmu_type() == PmuType::Core && !declaration.has(PmuFlags::FALLBACK)
    }

    /// Those for this architecture, without the built-in ones that a user's replaces.
    fn declarations(self) -> impl Iterator<Item = Declaration<'a>> {
        let Catalogs { users, builtin } = self.catalogs;
        let all_of = |catalog: &'a Arc<Catalog>| catalog.pmus.iter().map(move |row| Declaration { catalog, row });
        let is_replaced = move |it: &Declaration| {
            users.as_ref().is_some_and(|users| all_of(users).any(|own| own.name() == it.name()))
        };
        let all = users.iter().flat_map(all_of).chain(all_of(builtin).filter(move |it| !is_replaced(it)));
        all.filter(move |it| it.row.runs_on(self.machine.arch))
    }

    fn detected(self) -> Vec<Instance> {
        let processors = &self.machine.processors;
        let mut present = Vec::new();
        // The last CPUs are usually the biggest cores.
        let mut unknown: Vec<_> = processors.iter().rev().collect();
        for declaration in
            self.declarations().filter(|it| !it.has(PmuFlags::FALLBACK) && !it.row.encoder().is_generic())
        {
            let matching = processors.iter().find_map(|it| Some((it, self.rule_for(declaration, it)?)));
            let Some((processor, rule)) = matching else { continue };
            let (before, row) = (present.len(), declaration.row);
            self.instantiate(declaration, rule, processor, &mut present);
            // libpfm4 gives no type to the PPC970s, which are cores, nor to the Torrent hub, which is none.
            let is_core =
                matches!(row.pmu_type(), PmuType::Core | PmuType::Unknown) && row.encoder() != Encoder::Torrent;
            if present.len() > before && is_core && !declaration.has(PmuFlags::ARCHITECTURAL) {
                unknown.retain(|processor| self.rule_for(declaration, processor).is_none());
            }
        }
        // Without a device for each, a second fallback would only repeat the first.
        if self.machine.arch == Arch::Riscv {
            unknown.truncate(1);
        }
        for (number, processor) in unknown.into_iter().enumerate() {
            self.add_fallbacks(number, processor, &mut present);
        }
        present
    }

    /// For a kind of core that no table knows. From the second such kind on, names end in its `number`.
    fn add_fallbacks(self, number: usize, processor: &Processor, present: &mut Vec<Instance>) {
        let before = present.len();
        for declaration in self.declarations().filter(|it| it.has(PmuFlags::FALLBACK)) {
            // Fallbacks that need a device are further kinds of core. Of the others, the first is the best.
            let is_wanted = present.len() == before || declaration.has(PmuFlags::NEEDS_DEVICE);
            if let Some(rule) = self.rule_for(declaration, processor).filter(|_| is_wanted) {
                self.instantiate(declaration, rule, processor, present);
            }
        }
        for instance in present[before..].iter_mut().filter(|_| number > 0) {
            instance.rename(format!("{}{number}", instance.name().as_str()), instance.label().as_str().to_owned());
        }
    }

    /// An exact name wins over the first that merely starts so.
    #[inline(never)]
    fn forced(self, wanted: &str) -> Option<Instance> {
        let wanted = wanted.to_ascii_lowercase();
        let processor = &self.machine.processors[0];
        let mut candidates = Vec::new();
        for declaration in self.declarations() {
            let stem = declaration.name().split('#').next().unwrap_or_default().to_ascii_lowercase();
            if stem.starts_with(&wanted) || wanted.starts_with(&stem) {
                let has_own_table = |rule: &&RuleRow| rule.table == declaration.row.table;
                let rule = (self.rule_for(declaration, processor).filter(has_own_table))
                    .or_else(|| declaration.match_rules().find(has_own_table))
                    .or_else(|| declaration.match_rules().next());
                if let Some(rule) = rule {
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
    fn instantiate(self, declaration: Declaration, rule: &RuleRow, processor: &Processor, present: &mut Vec<Instance>) {
        let Declaration { catalog, row } = declaration;
        let needs_device = declaration.has(PmuFlags::NEEDS_DEVICE) || rule.needs_device != 0;
        // libpfm4 takes a box for granted where there is no kernel support to ask.
        let is_waived = !self.kernel.has_perf_events() && !row.ids.is_empty() && self.machine.arch != Arch::S390x;
        let is_our_family = row.ids.is_empty() && declaration.name().contains('#');
        let flags = if rule.no_filter == 0 { row.flags } else { (row.flags() | PmuFlags::NO_FILTER).bits().into() };
        let counters = if rule.counters == 0 { row.counters } else { u16::from(rule.counters).into() };
        for number in self.box_numbers(declaration, rule, needs_device) {
            let mut instance =
                Instance::new(catalog, PmuRow { devices: rule.devices, flags, counters, ..*row }, number);
            let device = instance.find_device(self.kernel, number).map(Device::position);
            if device.is_none() && needs_device && !is_waived && !self.is_hybrid_core(declaration) {
                continue;
            }
            // A family of ours may go on from a box that libpfm4 has under a name without a number.
            let is_served = || device.is_some() && present.iter().any(|earlier| earlier.named_device == device);
            if is_our_family && number == row.first_box.get() && is_served() {
                continue;
            }
            (instance.named_device, instance.cpu) = (device, processor.cpu);
            instance.add_table(rule.table.get());
            let parts = catalog.rules_of(row).iter().filter(|it| it.is_part != 0 && satisfies(processor, catalog, it));
            parts.for_each(|part| instance.add_part(part.table.get()));
            if declaration.has(PmuFlags::ARCHITECTURAL) {
                instance.follow_cpuid(Some(self.machine.perfmon_leaf).filter(|_| self.options.force_pmu.is_none()));
            }
            instance.add_vendors_table(rule.extension.get());
            if self.machine.arch == Arch::Riscv && row.pmu_type() == PmuType::Core {
                self.fit_to_harts(declaration, &mut instance);
            }
            present.push(instance);
        }
    }

    /// A RISC-V core's PMU has the counters of the biggest core that it serves, and the firmware's events only if
    /// the driver asks the firmware.
    #[cold]
    fn fit_to_harts(self, declaration: Declaration, instance: &mut Instance) {
        let rules = self.machine.processors.iter().filter_map(|processor| self.rule_for(declaration, processor));
        let counters = rules.map(|rule| rule.counters.into()).fold(instance.row.counters.get(), u16::max);
        instance.row.counters = counters.into();
        if self.machine.has_legacy_driver {
            instance.retain_events(|event| !is_firmware_event(event.code.get()));
        }
    }

    /// The boxes that libpfm4 has ids for, and those that the kernel has devices for.
    fn box_numbers(self, declaration: Declaration, rule: &RuleRow, needs_device: bool) -> Vec<u16> {
        let (row, first) = (declaration.row, declaration.row.first_box.get());
        if !declaration.name().contains('#') {
            return vec![first];
        }
        let mut numbers: Vec<_> = (first..).take(row.ids.len()).collect();
        if needs_device || row.ids.is_empty() {
            for pattern in declaration.catalog.name(rule.devices).split(',') {
                let in_sysfs = self.kernel.devices().filter_map(|device| device.box_number(pattern));
                numbers.extend(in_sysfs.filter(|number| *number >= first));
            }
            numbers.sort_unstable();
            numbers.dedup();
        }
        numbers
    }
}
