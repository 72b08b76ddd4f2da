//! What the `LIBPFM_*` variables choose.

use std::ffi::OsString;
use std::path::PathBuf;

/// Changes to detection. The default changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// `LIBPFM_FORCE_PMU`: the one hardware PMU that is present, by its name or the start of it.
    pub force_pmu: Option<String>,
    /// `LIBPFM_DISABLED_PMUS`: a PMU whose name contains one of these does not exist.
    pub disabled_pmus: Vec<String>,
    /// `LIBPFM_ENCODE_INACTIVE`: `pmu::event` works for libpfm4's PMUs that were not detected.
    pub encode_inactive: bool,
    /// `LIBPFM_PROC_CPUINFO`: a file to read in place of `/proc/cpuinfo`, on Arm.
    pub cpuinfo: Option<PathBuf>,
    /// `LIBPFM_EVENT_PATH`: folders of further tables.
    pub event_path: Vec<PathBuf>,
}

impl Options {
    /// The options of this process's environment.
    pub fn from_env() -> Self {
        Self::from_variables(|name| std::env::var_os(name))
    }

    /// The options that `variable` gives for the names of the variables.
    pub fn from_variables(variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let text = |name| variable(name).map(|value| value.to_string_lossy().into_owned()).unwrap_or_default();
        let folders = |path| std::env::split_paths(&path).filter(|folder| !folder.as_os_str().is_empty()).collect();
        Self {
            force_pmu: text("LIBPFM_FORCE_PMU").split(',').next().filter(|name| !name.is_empty()).map(str::to_owned),
            disabled_pmus: text("LIBPFM_DISABLED_PMUS")
                .split(',')
                .filter(|word| !word.is_empty())
                .map(str::to_owned)
                .collect(),
            encode_inactive: matches!(text("LIBPFM_ENCODE_INACTIVE").as_bytes(), [b'1'..=b'9', ..]),
            cpuinfo: variable("LIBPFM_PROC_CPUINFO").map(PathBuf::from),
            event_path: variable("LIBPFM_EVENT_PATH").map_or_else(Vec::new, folders),
        }
    }

    pub(crate) fn disables(&self, pmu: &str) -> bool {
        self.disabled_pmus.iter().any(|word| pmu.contains(word.as_str()))
    }
}
