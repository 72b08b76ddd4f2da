//! Reconciles Linux's and Intel's files for one processor.

use rustc_hash::{FxHashMap, FxHashSet};

use libpfm_tables::layout::{intel, intel_uncore};

use crate::event::{Event, Unit};

/// Intel's register fields win, since perf loses some. Linux decides which device has a fixed counter, and adds
/// names and filters of its own.
pub fn merge(mut linux: Vec<Event>, intel: Vec<Event>) -> Vec<Event> {
    let positions: FxHashMap<_, _> = linux.iter().enumerate().map(|(at, event)| (event.key(), at)).collect();
    let names: FxHashSet<_> = positions.keys().map(|(_, name)| name).collect();
    for mut event in intel {
        let key = event.key();
        if event.has_own_counter && names.contains(&key.1) {
            continue;
        }
        let Some(&at) = positions.get(&key) else {
            linux.push(event);
            continue;
        };
        event.row.flags |= linux[at].row.flags;
        if event.row.config1 == 0 {
            event.row.config1 = linux[at].row.config1;
        }
        linux[at] = event;
    }
    linux
}

/// Whether `config`, from Linux's files for an Intel processor, is `known` without the fields that those files lose.
pub fn is_lossy_copy(unit: &Unit, config: u64, known: u64) -> bool {
    let extensions = match unit.is_core() {
        true => intel::UMASK_EXTENSION.bits,
        false => intel_uncore::UMASK_EXTENSION.bits | intel_uncore::EVENT_EXTENSION.bits,
    };
    config == known & !extensions
}
