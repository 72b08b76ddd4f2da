//! The operating systems that a host may run.

use std::fmt;

/// A host's operating system. Only Linux has `perf_event_open`; the others get names, checks and exports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum System {
    /// Linux.
    Linux,
    /// macOS, which counts through `kpc`.
    MacOs,
    /// Windows.
    Windows,
}

impl System {
    pub(super) const OWN: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };

    /// `linux`, `macos` or `windows`, as in a snapshot.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::MacOs => "macos",
            Self::Windows => "windows",
        }
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        [Self::Linux, Self::MacOs, Self::Windows].into_iter().find(|it| it.as_str().eq_ignore_ascii_case(name.trim()))
    }
}

impl fmt::Display for System {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Linux => "Linux",
            Self::MacOs => "macOS",
            Self::Windows => "Windows",
        })
    }
}
