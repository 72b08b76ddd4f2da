//! Finds the calling thread's regions, with no thread-local state and no lock that threads share.
//!
//! Seats are only ever added to their lists. A seat is locked by its thread, and for a moment by a report. In a child of
//! `fork` the parent's seats may be locked for good, so they are never waited for.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use once_cell::race::OnceBox;

use super::thread::{Record, ThreadRegions};
use crate::error::{Result, require_room};
use crate::kernel::ThreadId;

const LISTS: usize = 32;

#[derive(Debug, Default)]
pub(super) struct Seats([OnceBox<Seat>; LISTS]);

/// Aligned so that no two threads write to one cache line.
#[derive(Debug)]
#[repr(align(64))]
pub(super) struct Seat {
    process: u32,
    /// A [`ThreadId`]. It changes only under the lock.
    owner: AtomicI32,
    state: Mutex<State>,
    next: OnceBox<Seat>,
}

#[derive(Debug, Default)]
pub(super) struct State {
    pub current: Option<ThreadRegions>,
    /// Of the threads that sat here before.
    past: Vec<Record>,
}

impl Seats {
    pub fn own(&self) -> Option<&Seat> {
        let own = ThreadId::own();
        seats_from(self.list_for(own)).find(|seat| seat.owner() == own)
    }

    /// Seats the calling thread. The descriptors of threads that have ended are closed before `open` needs any.
    pub fn take(&self, open: impl FnOnce() -> Result<ThreadRegions>) -> Result<()> {
        let (own, process) = (ThreadId::own(), std::process::id());
        self.all().for_each(|seat| seat.clear_if_left(process));
        let (regions, mut link) = (open()?, self.list_for(own));
        loop {
            let seat = link.get_or_init(|| Box::new(Seat::new(process)));
            if seat.process == process && seat.owner() == ThreadId::NONE {
                let mut state = seat.lock();
                if seat.owner() == ThreadId::NONE {
                    seat.owner.store(own.0, Relaxed);
                    state.current = Some(regions);
                    return Ok(());
                }
            }
            link = &seat.next;
        }
    }

    /// Those of this process's threads, living or not. It fails unless there is room for so many items for each total.
    pub fn records(&self, items: usize) -> Result<Vec<Record>> {
        let (process, mut records, mut totals) = (std::process::id(), Vec::new(), 0);
        for seat in self.all().inspect(|seat| seat.clear_if_left(process)).filter(|seat| seat.process == process) {
            let state = seat.lock();
            let own = || state.past.iter().chain(state.current.iter().map(|it| &it.record));
            totals += own().map(|record| record.totals.len()).sum::<usize>();
            require_room(totals.saturating_mul(items))?;
            records.extend(own().cloned());
        }
        Ok(records)
    }

    fn list_for(&self, thread: ThreadId) -> &OnceBox<Seat> {
        &self.0[thread.number() as usize % LISTS]
    }

    fn all(&self) -> impl Iterator<Item = &Seat> {
        self.0.iter().flat_map(seats_from)
    }
}

fn seats_from(first: &OnceBox<Seat>) -> impl Iterator<Item = &Seat> {
    std::iter::successors(first.get(), |seat| seat.next.get())
}

impl Seat {
    fn new(process: u32) -> Self {
        Self { process, owner: ThreadId::NONE.0.into(), state: Mutex::default(), next: OnceBox::new() }
    }

    fn owner(&self) -> ThreadId {
        ThreadId(self.owner.load(Relaxed))
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Closes the counters of a thread that has ended, or that is the parent process's.
    fn clear_if_left(&self, process: u32) {
        let owner = self.owner();
        if owner == ThreadId::NONE {
            return;
        }
        if self.process != process {
            self.owner.store(ThreadId::NONE.0, Relaxed);
            self.state.try_lock().into_iter().for_each(|mut state| *state = State::default());
        } else if owner.has_ended() {
            let mut state = self.lock();
            if self.owner() == owner {
                let State { current, past } = &mut *state;
                past.extend(current.take().map(|it| it.record));
                self.owner.store(ThreadId::NONE.0, Relaxed);
            }
        }
    }
}
