//! The public face of a model.

use super::sections::{Section, Sections};
use super::snapshot;
use crate::error::Error;
use crate::host::Host;

/// A typical system with one processor or board: its cores, boxes, formats and topology.
///
/// It is put together from Linux's drivers and the vendor's data, and is no copy of a running machine. Its encodings
/// are the processor's, but the `type` of a box, the number of boxes and the numbers of the CPUs differ from machine
/// to machine, and it has no tracepoints. [`Host::named`] finds one by any of its names.
#[derive(Clone, Debug)]
pub struct Model(pub(super) Section);

impl Model {
    /// Every built-in model, by maker.
    pub fn all() -> Vec<Self> {
        Sections::read().hosts().cloned().map(Self).collect()
    }

    /// Such as `sapphire-rapids`.
    pub fn name(&self) -> &'static str {
        self.0.name
    }

    /// Its other names, such as `spr`.
    pub fn aliases(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.0.aliases.split_whitespace()
    }

    /// The system that it stands for.
    pub fn description(&self) -> &'static str {
        self.0.value("about").unwrap_or_default()
    }

    /// The architecture, as `uname -m` prints it.
    pub fn arch(&self) -> &'static str {
        self.0.value("arch").unwrap_or_default()
    }

    /// The system as a host to encode for.
    pub fn host(&self) -> Result<Host, Error> {
        snapshot::host(&Sections::read(), &self.0)
            .map_err(|cause| Error::file(format_args!("the model {}: {cause}", self.name())))
    }
}
