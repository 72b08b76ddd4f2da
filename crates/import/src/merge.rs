//! Reconciles Linux's and Intel's files for one processor.

use std::collections::{HashMap, HashSet};

use crate::event::Event;

/// Intel's register fields win, since perf loses some. Linux decides which device has a fixed counter, and adds
/// names and filters of its own.
pub fn merge(mut linux: Vec<Event>, intel: Vec<Event>) -> Vec<Event> {
    let positions: HashMap<_, _> = linux.iter().enumerate().map(|(at, event)| (event.key(), at)).collect();
    let names: HashSet<_> = positions.keys().map(|(_, name)| name).collect();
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
