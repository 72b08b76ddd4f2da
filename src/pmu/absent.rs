//! libpfm4's PMUs that the host lacks. They keep their ids, and their events can be listed.
//!
//! PAPI, perf and PCP ask for each of these several hundred ids as they start, which the built-in rows answer. An
//! [`Instance`] is made only for one whose events are asked for, and the boxes of a family share it.

use libpfm_tables::PmuFlags;
use libpfm_tables::rows::{IdRow, NONE, PmuRow};
use once_cell::race::OnceBox;

use super::detect::{Declaration, Detector};
use super::instance::Instance;

/// The built-in rows of one absent PMU.
#[derive(Clone, Copy)]
pub(super) struct Absent<'a> {
    pub own: &'a IdRow,
    pub family: &'a PmuRow,
}

impl<'a> Absent<'a> {
    /// For an id that no present PMU has, if libpfm4 would serve it on this host.
    #[inline]
    pub fn with_id(id: u32, detector: Detector<'a>, present: &[Instance]) -> Option<Self> {
        let Detector { machine, options, catalogs, .. } = detector;
        let catalog = &catalogs.builtin;
        let own = catalog.ids.get(id as usize).filter(|own| own.pmu != NONE)?;
        let family = &catalog.pmus[usize::from(own.pmu.get())];
        // As in libpfm4, the search for a forced PMU never reaches those after it.
        let forced = options.force_pmu.as_ref().and(present.first()).filter(|forced| !forced.is_generic());
        let is_after = |forced: &Instance| {
            (family.order.get(), own.box_number.get()) > (forced.row.order.get(), forced.box_number)
        };
        // Reading every id's name would touch pages that the walk does not otherwise need.
        let is_disabled = || !options.disabled_pmus.is_empty() && options.disables(catalog.name(own.name));
        (family.runs_on(machine.arch) && !is_disabled() && !forced.is_some_and(is_after))
            .then_some(Self { own, family })
    }

    /// The table of its events, or [`NONE`]. Those of an architectural PMU follow from CPUID.
    #[inline]
    pub fn table(self, detector: Detector) -> u16 {
        let (catalog, row) = (&detector.catalogs.builtin, self.family);
        if row.flags().contains(PmuFlags::ARCHITECTURAL) {
            return NONE;
        }
        // Most have one table whatever the processor, which spares trying their rules.
        let rule = || detector.rule_for(Declaration { catalog, row }, &detector.machine.processors[0]);
        (row.has_variants != 0).then(rule).flatten().map_or(row.table, |rule| rule.table).get()
    }
}

/// By the position of the family's row in the built-in catalogue.
#[derive(Debug, Default)]
pub(super) struct AbsentFamilies(OnceBox<Vec<OnceBox<Instance>>>);

impl AbsentFamilies {
    pub fn instance(&self, absent: Absent, detector: Detector) -> &Instance {
        let catalog = &detector.catalogs.builtin;
        let families = self.0.get_or_init(|| Box::new(catalog.pmus.iter().map(|_| OnceBox::new()).collect()));
        families[usize::from(absent.own.pmu.get())].get_or_init(|| {
            let mut family = Instance::new(catalog, *absent.family, absent.family.first_box.get());
            family.is_present = false;
            family.add_table(absent.table(detector));
            Box::new(family)
        })
    }
}
