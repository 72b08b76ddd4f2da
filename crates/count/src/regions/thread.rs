//! One thread's open regions and totals.

use std::time::{Duration, Instant};

use libpfm::ErrorKind;
use rustc_hash::FxHashMap;

use crate::counts::difference;
use crate::error::{Error, Result};
use crate::kernel::{Groups, ThreadId};

const LONGEST_NAME: usize = 4096;
/// A loop that never ends its region must not fill the memory, and nor must one that makes up names.
const DEEPEST: usize = 1000;
const MOST_NAMES: usize = 1 << 16;

/// What outlives a thread.
#[derive(Clone, Debug)]
pub(super) struct Record {
    pub thread: u32,
    /// When it began its first region.
    pub since: Instant,
    /// In the order in which they were first begun.
    pub totals: Vec<Total>,
}

#[derive(Clone, Debug)]
pub(super) struct Total {
    pub name: String,
    /// The place of the region in which it was first begun.
    pub parent: Option<usize>,
    pub calls: u64,
    /// The calls that have begun and not ended.
    pub open: u32,
    pub elapsed: Duration,
    pub row: Vec<u64>,
}

#[derive(Debug)]
pub(super) struct ThreadRegions {
    pub record: Record,
    groups: Groups,
    places: FxHashMap<String, usize>,
    /// The place of each open region, and when it began. The innermost is last.
    stack: Vec<(usize, Instant)>,
    /// The row of each, at that time.
    starts: Vec<u64>,
    latest: Vec<u64>,
}

impl ThreadRegions {
    pub fn open(pattern: &Groups) -> Result<Self> {
        let open = || {
            let mut groups = pattern.for_this_thread()?;
            groups.start()?;
            groups.map_pages().map(|()| groups)
        };
        let groups = open().map_err(|error| Error::in_call("open the counters for this thread", &error))?;
        let record = Record { thread: ThreadId::own().number(), since: Instant::now(), totals: Vec::new() };
        let latest = vec![0; groups.row_length()];
        Ok(Self { record, groups, places: FxHashMap::default(), stack: Vec::new(), starts: Vec::new(), latest })
    }

    /// The counters are read last, so that the rest is not counted.
    pub fn begin(&mut self, name: &str) -> Result<()> {
        if self.stack.len() == DEEPEST {
            return Err(Error::new(ErrorKind::TooMany, "regions may nest 1000 deep; is one never ended?"));
        }
        let place = self.places.get(name).copied().map_or_else(|| self.add(name), Ok)?;
        let start = self.starts.len();
        self.stack.try_reserve(1)?;
        self.starts.try_reserve(self.latest.len())?;
        self.starts.extend_from_slice(&self.latest);
        self.record.totals[place].open += 1;
        self.stack.push((place, Instant::now()));
        self.groups.read(&mut self.starts[start..], true).map_err(|error| {
            self.pop();
            Error::in_call("read the counters", &error)
        })
    }

    pub fn end(&mut self, name: &str) -> Result<()> {
        self.groups.read(&mut self.latest, true).map_err(|error| Error::in_call("read the counters", &error))?;
        let &(place, began) = self.stack.last().ok_or_else(|| unmatched(name, None))?;
        let total = &mut self.record.totals[place];
        if total.name != name {
            return Err(unmatched(name, Some(&total.name)));
        }
        total.calls += 1;
        // The outermost call of a recursion holds the others.
        if total.open == 1 {
            total.elapsed += began.elapsed();
            let counted = difference(&self.latest, &self.starts[self.starts.len() - self.latest.len()..]);
            total.row.iter_mut().zip(counted).for_each(|(sum, more)| *sum = sum.saturating_add(more));
        }
        self.pop();
        Ok(())
    }

    /// Drops all regions, and keeps their memory.
    pub fn forget(&mut self) {
        self.record.totals.clear();
        self.places.clear();
        self.stack.clear();
        self.starts.clear();
    }

    fn pop(&mut self) {
        if let Some((place, _)) = self.stack.pop() {
            self.record.totals[place].open -= 1;
            self.starts.truncate(self.starts.len() - self.latest.len());
        }
    }

    #[cold]
    fn add(&mut self, name: &str) -> Result<usize> {
        let (place, mut row) = (self.record.totals.len(), Vec::new());
        if name.is_empty() || name.len() > LONGEST_NAME {
            return Err(Error::invalid("a region's name must have 1 to 4096 bytes"));
        }
        if place == MOST_NAMES {
            return Err(Error::new(ErrorKind::TooMany, "a thread may have 65536 regions of different names"));
        }
        row.try_reserve_exact(self.latest.len())?;
        row.resize(self.latest.len(), 0);
        self.record.totals.try_reserve(1)?;
        self.places.try_reserve(1)?;
        let parent = self.stack.last().map(|(place, _)| *place);
        self.record.totals.push(Total {
            name: name.to_owned(),
            parent,
            calls: 0,
            open: 0,
            elapsed: Duration::ZERO,
            row,
        });
        self.places.insert(name.to_owned(), place);
        Ok(place)
    }
}

#[cold]
pub(super) fn unmatched(name: &str, innermost: Option<&str>) -> Error {
    Error::invalid(match innermost {
        Some(innermost) => format!("cannot end the region {name:?}: this thread's innermost one is {innermost:?}"),
        None => format!("cannot end the region {name:?}: this thread is in none"),
    })
}
