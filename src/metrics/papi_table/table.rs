//! A whole file for `PAPI_CSV_EVENT_FILE`.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use super::built_in;
use crate::metrics::error::MetricError;
use crate::metrics::papi_preset::PapiPreset;
use crate::metrics::set::Metrics;
use crate::pfm::Pfm;
use crate::topology::kinds_of_core;

/// The built-in presets alone, as a file for `PAPI_CSV_EVENT_FILE`. See [`PapiTable`].
///
/// ```
/// # use libpfm::{Host, Options, Pfm};
/// # let zen4 = br#"{"arch": "x86_64", "cpuid": {"vendor": "AuthenticAMD", "family": 25, "model": 97, "stepping": 2}}"#;
/// # let pfm = Pfm::with(Host::from_snapshot(zen4)?, &Options::default());
/// let table = libpfm::metrics::papi_presets(&pfm);
/// assert!(table.contains("\nCPU,amd64_fam19h_zen4\nPRESET,PAPI_TOT_INS,NOT_DERIVED,RETIRED_INSTRUCTIONS\n"));
/// # Ok::<(), libpfm::Error>(())
/// ```
pub fn papi_presets(pfm: &Pfm) -> String {
    PapiTable::new(pfm).to_string()
}

/// The presets of a host's biggest kind of core. It prints as a file for `PAPI_CSV_EVENT_FILE`.
///
/// Such a file replaces PAPI's whole table, so PAPI loses presets unless its own table is merged in.
#[derive(Clone, Debug, Default)]
pub struct PapiTable {
    /// The biggest core's PMU, and PAPI's default PMU, by whose name it looks for presets. They may be the same.
    pmus: Option<[String; 2]>,
    rows: Vec<PapiPreset>,
    left_out: Vec<(String, String)>,
    merged_with: Option<PathBuf>,
    /// The rows that PAPI's table has for GPUs.
    other_components: Vec<String>,
    problems: Vec<MetricError>,
}

impl PapiTable {
    /// The first line of the file, by which it can be told from PAPI's own.
    pub const HEADING: &'static str = "# Presets for PAPI_CSV_EVENT_FILE, written by libpfm-rs.";

    /// The built-in presets alone.
    pub fn new(pfm: &Pfm) -> Self {
        let metrics = Metrics::load(pfm, &[]);
        let mut table = Self { problems: metrics.problems().to_vec(), ..Self::default() };
        let default_pmu = kinds_of_core(&pfm.pmus).ok().and_then(|cores| cores.first().map(|pmu| pmu.name()));
        if let Some((biggest, default_pmu)) = metrics.target.cores.first().zip(default_pmu) {
            for (row, obstacle) in built_in::presets(pfm, &metrics, biggest.pmu, default_pmu) {
                match obstacle {
                    Some(reason) => table.left_out.push((row.name, reason)),
                    None => table.rows.push(row),
                }
            }
            table.pmus = Some([biggest.pmu, default_pmu].map(str::to_owned));
        }
        table
    }

    /// The rows that PAPI's table in `file` has for this host, with the built-in presets that it lacks.
    ///
    /// A built-in preset replaces a row only if PAPI cannot use the row, if Linux would refuse or miscount its events,
    /// or if it is known to count something else. It fails if the file cannot be read or holds no presets.
    #[cfg(feature = "vendor-files")]
    pub fn merged(pfm: &Pfm, file: &std::path::Path) -> Result<Self, MetricError> {
        let (mut table, theirs) = (Self::new(pfm), crate::metrics::read::read_papi_table(file)?);
        if let Some([biggest, default_pmu]) = &table.pmus {
            let rows = super::merge::merge(pfm, [biggest, default_pmu], table.rows, &theirs);
            table.rows = rows.map_err(|cause| MetricError::new("this machine", cause))?;
        }
        table.left_out.retain(|(name, _)| table.rows.iter().all(|row| row.name != *name));
        table.other_components = theirs.rows_of_other_components();
        table.problems.extend(theirs.problems);
        Ok(Self { merged_with: Some(file.to_owned()), ..table })
    }

    /// The PMU that the presets count on, unless the host has no core PMU.
    pub fn pmu(&self) -> Option<&str> {
        self.pmus.as_ref().map(|[biggest, _]| biggest.as_str())
    }

    /// The processor's rows, in order. A name comes twice only if a row between the two uses the first.
    pub fn rows(&self) -> &[PapiPreset] {
        &self.rows
    }

    /// The built-in presets that have no row because their events cannot be scheduled as one group, each with the reason.
    /// A counter is left to the NMI watchdog only if the host says that it is on.
    pub fn left_out(&self) -> impl Iterator<Item = (&str, &str)> {
        self.left_out.iter().map(|(name, reason)| (name.as_str(), reason.as_str()))
    }

    /// The names of the presets that it has and `other` lacks.
    pub fn beyond(&self, other: &Self) -> Vec<&str> {
        let mut seen: BTreeSet<_> = other.rows.iter().map(|row| row.name.as_str()).collect();
        self.rows.iter().map(|row| row.name.as_str()).filter(|name| seen.insert(name)).collect()
    }

    /// What could not be read, of the host or of PAPI's table.
    pub fn problems(&self) -> &[MetricError] {
        &self.problems
    }
}

impl fmt::Display for PapiTable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", Self::HEADING)?;
        // Quoted, so that no path can end the comment.
        self.merged_with.iter().try_for_each(|file| writeln!(f, "# Merged with {file:?}."))?;
        // Above the CPU rows, a PAPI without these components passes over them.
        self.other_components.iter().try_for_each(|row| writeln!(f, "{row}"))?;
        let Some([biggest, default_pmu]) = &self.pmus else { return Ok(()) };
        writeln!(f, "CPU,{biggest}")?;
        if default_pmu != biggest {
            writeln!(f, "CPU,{default_pmu}")?;
        }
        self.left_out().try_for_each(|(name, reason)| writeln!(f, "# {name} is left out: {reason}"))?;
        for row in &self.rows {
            row.remark.iter().try_for_each(|remark| writeln!(f, "# {remark}"))?;
            writeln!(f, "{row}")?;
        }
        Ok(())
    }
}
