//! PAPI's `papi_events.csv`, read to be merged with the built-in presets.

use std::path::Path;

use libpfm_import::read_text;

use super::papi::definition_of;
use super::papi_rows::{Rows, Section};
use crate::metrics::error::{Cause, MetricError};
use crate::metrics::papi_preset::PapiPreset;
use crate::pmu::Pmu;

pub(crate) struct PapiFile {
    sections: Vec<Section>,
    pub problems: Vec<MetricError>,
}

/// It fails if the file cannot be read, or has no preset for any processor.
pub(crate) fn read_papi_table(file: &Path) -> Result<PapiFile, MetricError> {
    let fault = |cause: String| MetricError::new(&file.display().to_string(), Cause::File(cause));
    let text = read_text(file).map_err(|error| fault(error.cause))?;
    let Rows { sections, problems } = Rows::of(&text);
    if text.is_empty() {
        return Err(fault("it is empty, as a file is once the shell has opened it with `>`".to_owned()));
    }
    if sections.iter().all(|section| section.presets.is_empty()) {
        return Err(fault("it has no PRESET rows, so it is not PAPI's table".to_owned()));
    }
    Ok(PapiFile { sections, problems: problems.into_iter().map(fault).collect() })
}

impl PapiFile {
    /// The rows for this PMU in order, with their names in capitals, as PAPI ignores their case.
    pub fn rows_for(&self, pmu: Pmu) -> Vec<PapiPreset> {
        let sections = self.sections.iter().filter(|section| section.is_for(pmu.name(), pmu.id()));
        let judged = |(_, row): &(usize, PapiPreset)| PapiPreset {
            name: row.name.to_ascii_uppercase(),
            mistake: definition_of(row).formula.err().map(|cause| cause.to_string()),
            ..row.clone()
        };
        sections.flat_map(|section| &section.presets).map(judged).collect()
    }

    /// The sections for GPUs, line by line.
    pub fn rows_of_other_components(&self) -> Vec<String> {
        let mut rows = Vec::new();
        for section in self.sections.iter().filter(|section| !section.other_components.is_empty()) {
            rows.extend_from_slice(&section.other_components);
            rows.extend(section.presets.iter().map(|(_, row)| row.to_string()));
        }
        rows
    }
}
