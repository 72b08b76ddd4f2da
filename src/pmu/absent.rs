//! libpfm4's PMUs that the host lacks. They keep their ids, and their events can be listed.
//!
//! PAPI, perf and PCP ask for each of these several hundred ids as they start. So the boxes of a family share one
//! [`Instance`], and a box's name comes straight from the built-in rows.

use libpfm_tables::PmuFlags;
use libpfm_tables::rows::NONE;
use once_cell::race::OnceBox;

use super::detect::{Declaration, Detector};
use super::instance::Instance;

/// By the position of the family's row in the built-in catalogue.
#[derive(Debug, Default)]
pub(super) struct AbsentPmus(OnceBox<Vec<OnceBox<Instance>>>);

impl AbsentPmus {
    /// The family of an id that no present PMU has, if libpfm4 would serve that id on this host.
    pub fn family(&self, id: u16, detector: Detector, present: &[Instance]) -> Option<&Instance> {
        let Detector { machine, options, catalogs, .. } = detector;
        let catalog = &catalogs.builtin;
        let known = catalog.ids.get(usize::from(id)).filter(|known| known.pmu != NONE)?;
        let position = usize::from(known.pmu.get());
        let row = &catalog.pmus[position];
        // As in libpfm4, the search for a forced PMU never reaches those after it.
        let forced = options.force_pmu.as_ref().and(present.first()).filter(|forced| !forced.is_generic());
        let is_after =
            |forced: &Instance| (row.order.get(), known.box_number.get()) > (forced.row.order.get(), forced.box_number);
        if !row.runs_on(machine.arch) || options.disables(catalog.name(known.name)) || forced.is_some_and(is_after) {
            return None;
        }
        let families = self.0.get_or_init(|| Box::new(catalog.pmus.iter().map(|_| OnceBox::new()).collect()));
        Some(families[position].get_or_init(|| {
            let mut family = Instance::new(catalog, *row, row.first_box.get());
            family.is_present = false;
            if !row.flags().contains(PmuFlags::ARCHITECTURAL) {
                let rule = detector.rule_for(Declaration { catalog, row }, &machine.processors[0]);
                family.add_table(rule.map_or(row.table, |rule| rule.table).get());
            }
            Box::new(family)
        }))
    }
}
