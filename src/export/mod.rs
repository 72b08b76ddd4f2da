//! Writes the cores' events for the tools of other systems. An event is written whole or refused.

mod item;
mod kpc;
mod pmcstat;
mod result;
mod wperf;
mod wprp;

use crate::error::Error;
use crate::kernel::Kernel;
use crate::pmu::PmuSet;
pub use result::{Export, ExportFormat, ExportedEvent};

pub(crate) fn export(pmus: &PmuSet, format: ExportFormat, list: &[u8]) -> Result<Export, Error> {
    // A host without perf_event lacks perf's names, such as `cycles`, which people expect here too.
    let with_perfs_names = pmus.perf().is_none().then(|| {
        let kernel = Kernel::new(pmus.kernel().host().clone());
        PmuSet::detect(kernel, pmus.machine().clone(), pmus.options(), Vec::new())
    });
    let pmus = with_perfs_names.as_ref().unwrap_or(pmus);
    let items = item::items(pmus, list)?;
    match format {
        ExportFormat::Kpc => kpc::export(pmus, &items),
        ExportFormat::Wprp => wprp::export(pmus, &items),
        ExportFormat::Wperf => wperf::export(pmus, &items),
        ExportFormat::Pmcstat => pmcstat::export(pmus, &items),
    }
}
