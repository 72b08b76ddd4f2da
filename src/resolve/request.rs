//! What every reading is given.

use libpfm_tables::Name;
use libpfm_tables::layout::Words;

use super::candidate::NamedCandidate;
use crate::attr::Layer;
use crate::error::Result;
use crate::kernel::SysfsName;
use crate::pmu::{Event, Pmu, PmuSet};
use crate::syntax::EventSpec;

/// A string to read on one host, for one layer.
pub(crate) struct Request<'r, 't, 'a> {
    pub(super) pmus: &'a PmuSet,
    pub(super) spec: &'r EventSpec<'t>,
    /// The spec's name, which most readings look up.
    pub(super) name: Name<'t>,
    pub layer: Layer,
    /// The PMU with a table that `pmu::` names.
    pub(super) pmu: Option<Pmu<'a>>,
    pub(super) encoder: &'r dyn Encode<'a>,
}

impl<'r, 't, 'a> Request<'r, 't, 'a> {
    #[inline]
    pub fn new(pmus: &'a PmuSet, spec: &'r EventSpec<'t>, layer: Layer, encoder: &'r dyn Encode<'a>) -> Self {
        let (name, pmu) = (Name::new(spec.name().bytes), spec.pmu.and_then(|name| pmus.named(name.bytes)));
        Self { pmus, spec, name, layer, pmu, encoder }
    }

    /// The first `length` bytes of the body, as a name.
    #[inline]
    pub(super) fn name_of_length(&self, length: usize) -> Name<'t> {
        if length == self.name.bytes.len() { self.name } else { Name::new(&self.spec.body.bytes[..length]) }
    }

    /// Whether `pmu::` names no PMU with a table. It may still name a device.
    #[inline]
    pub(super) fn has_unknown_pmu(&self) -> bool {
        self.spec.pmu.is_some() && self.pmu.is_none()
    }
}

/// The encoder, which comes later among the modules. perf's syntax needs it: in `INST_RETIRED.ANY/cmask=1/` and
/// `cpu/INST_RETIRED.ANY,cmask=1/`, the terms add to the bits of an event that must be encoded first.
pub(crate) trait Encode<'a> {
    /// Reads a string in every way.
    fn encode_spec(&self, spec: &EventSpec) -> Result<Configuration<'a>>;
    fn encode_candidate(&self, candidate: &NamedCandidate<'_, 'a>) -> Result<Configuration<'a>>;
}

/// What terms can add to.
pub(crate) struct Configuration<'a> {
    pub event: Event<'a>,
    pub sysfs_name: Option<SysfsName<'a>>,
    pub perf_type: u32,
    pub words: Words,
    /// Whether the string also said something that the words do not hold, such as a privilege level.
    pub has_settings: bool,
}
