//! An export, as its caller sees it.

use libpfm_tables::CounterSet;

/// What events are exported for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ExportFormat {
    /// macOS's config words, for Apple's and Intel's cores.
    Kpc,
    /// A profile of the Windows Performance Recorder, for Intel's and AMD's cores.
    Wprp,
    /// The list that WindowsPerf's `wperf stat -e` takes, for Arm's cores.
    Wperf,
    /// The names that FreeBSD's `pmcstat` takes, one on each line.
    Pmcstat,
}

/// Events in another tool's terms.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Export {
    /// What `pfm export` prints. It ends in a line feed.
    pub text: String,
    /// For `kpc`: the word of each configurable counter, in their order. 0 leaves one idle.
    pub words: Vec<u64>,
    /// Each event of the list, in order.
    pub events: Vec<ExportedEvent>,
    /// What the user should know before counting.
    pub notes: Vec<String>,
}

/// What became of one event.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExportedEvent {
    /// As it was written, or the label that its `name=` gave.
    pub name: String,
    /// Its word in hexadecimal, its profile source, or its name in the tool. None on a fixed counter of `kpc`.
    pub spelling: Option<String>,
    /// For `kpc`: the counter that counts it.
    pub counter: Option<CounterSet>,
}
