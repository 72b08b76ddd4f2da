//! Whether a device's events, in sysfs or in our tables, include a code.

use libpfm_tables::driver::List;
use libpfm_tables::layout::Format;

use crate::error::Result;
use crate::kernel::Device;
use crate::pmu::{Event, Pmu, PmuSet};
use crate::topology::further_devices;

#[derive(Default)]
pub(super) struct Lists<'a> {
    in_sysfs: Vec<u64>,
    /// Several where kinds of hart share the device.
    with_tables: Vec<Pmu<'a>>,
}

impl<'a> Lists<'a> {
    pub fn without_sysfs(owner: Option<Pmu<'a>>) -> Self {
        Self { in_sysfs: Vec::new(), with_tables: owner.into_iter().collect() }
    }

    pub fn read(pmus: &'a PmuSet, device: Device<'a>) -> Result<Self> {
        let mut lists = Self::default();
        for event in device.events()? {
            lists.in_sysfs.extend(event.words()?.map(|[config, ..]| config));
        }
        let owner = pmus.owner(device)?.map(Pmu::id);
        for pmu in pmus.with_tables() {
            if Some(pmu.id()) == owner || further_devices(pmu)?.contains(&device) {
                lists.with_tables.push(pmu);
                break;
            }
        }
        if lists.with_tables.iter().any(|pmu| pmu.is_core()) {
            lists.with_tables.extend(pmus.differing_harts().iter().filter_map(|kind| kind.pmu));
        }
        Ok(lists)
    }

    /// Whether an event of the list agrees with `config` in this field.
    pub fn has(&self, list: List, field: Format, config: u64) -> bool {
        let agrees = |code: u64| (code ^ config) & field.bits == 0;
        let is_it = |event: Event| {
            let (code, umasks) = (event.code(), event.umask_rows());
            let rest = config & field.bits & !code;
            (umasks.is_empty() && agrees(code))
                || umasks.iter().any(|umask| agrees(code | umask.code.get()))
                || (agrees(code | rest) && event.umasks_adding_up_to(rest).is_some())
        };
        let is_in = |pmu: &Pmu| pmu.is_fallback() == (list == List::Fallback) && pmu.table_events().any(is_it);
        match list {
            List::Sysfs => self.in_sysfs.iter().copied().any(agrees),
            List::Tables | List::Fallback => self.with_tables.iter().any(is_in),
        }
    }
}
