//! Finds the rules of a device's driver that hold on this host.

use std::cell::RefCell;
use std::collections::BTreeMap;

use libpfm_tables::driver::{Action, HostFact, HostTest, Rule};
use libpfm_tables::glob;

use crate::error::Result;
use crate::kernel::Device;
use crate::machine::{Processor, fields, has_smt};
use crate::pmu::PmuSet;

/// What the conditions on the host are held against.
struct Setting<'a> {
    pmus: &'a PmuSet,
    device: Option<Device<'a>>,
    processor: &'a Processor,
    /// The files of `/proc` read so far. On a big machine, `cpuinfo` is slow to read.
    proc_files: RefCell<BTreeMap<String, String>>,
}

/// The rules of the first driver that serves the device called `name`, in their order. None if no driver does.
pub(super) fn rules_for<'a>(pmus: &'a PmuSet, name: &str, device: Option<Device<'a>>) -> Result<Option<Vec<&'a Rule>>> {
    let setting = Setting { pmus, device, processor: processor_of(pmus, device)?, proc_files: RefCell::default() };
    let drivers = pmus.drivers()?;
    for driver in drivers.for_device(name) {
        for rule in &driver.rules {
            let Action::Match { devices } = &rule.action else { continue };
            let patterns = if devices.is_empty() { &driver.devices } else { devices };
            if patterns.iter().any(|pattern| glob::matches(pattern, name)) && setting.meets(rule)? {
                let mut rules = Vec::new();
                // The bases were checked when the tables were loaded.
                for rule in driver.all_rules(&|base| drivers.named(base)).unwrap_or_default() {
                    if !matches!(rule.action, Action::Match { .. }) && setting.meets(rule)? {
                        rules.push(rule);
                    }
                }
                return Ok(Some(rules));
            }
        }
    }
    Ok(None)
}

/// The kind of core that the device counts in, or else the host's first.
fn processor_of<'a>(pmus: &'a PmuSet, device: Option<Device>) -> Result<&'a Processor> {
    let machine = pmus.machine();
    let cpus = device.map_or(Ok(None), |device| device.cpu_list("cpus"))?;
    let kind = cpus.and_then(|cpus| machine.kind_of(*cpus.first()?));
    Ok(machine.processors.iter().find(|processor| Some(processor.cpu) == kind).unwrap_or(&machine.processors[0]))
}

impl Setting<'_> {
    fn meets(&self, rule: &Rule) -> Result<bool> {
        for HostTest { fact, is_negated } in &rule.on_host {
            if self.is_so(fact)? == *is_negated {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn is_so(&self, fact: &HostFact) -> Result<bool> {
        let kernel = self.pmus.kernel();
        Ok(match fact {
            HostFact::Processor(condition) => self.processor.meets(condition),
            HostFact::File { path, pattern } => {
                let content = self.device.map_or(Ok(None), |device| device.read(path))?;
                content.is_some_and(|content| glob::matches(pattern, &content))
            }
            HostFact::Line { file, key, pattern } => {
                let mut files = self.proc_files.borrow_mut();
                if !files.contains_key(file) {
                    files.insert(file.clone(), kernel.host().read(&format!("/proc/{file}"))?.unwrap_or_default());
                }
                fields(&files[file]).any(|(other, value)| other == key && glob::matches(pattern, value))
            }
            HostFact::Beside(name) => kernel.device_named(name).is_some(),
            HostFact::Before(major, minor) => kernel.release()?.is_some_and(|release| release < (*major, *minor)),
            HostFact::Smt(is_on) => has_smt(kernel.host())? == Some(*is_on),
        })
    }
}
