//! The open groups of counters, which are read into one row of words.
//!
//! Each group has there what `read` gives: a spare word, its times enabled and running, and each count.
//! They only grow, so the difference of two rows is what was counted between them.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use libpfm::PerfAttr;

use super::descriptor::Descriptor;
use super::user_page::UserPage;
use crate::target::{Scope, Task};

const HEAD: usize = 3;

/// What the kernel says of one descriptor. Times are in nanoseconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    pub count: u64,
    pub enabled: u64,
    pub running: u64,
}

/// Where one descriptor is in the row.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    start: usize,
    member: usize,
}

impl Place {
    pub fn reading(self, row: &[u64]) -> Reading {
        let words = &row[self.start..];
        Reading { enabled: words[1], running: words[2], count: words[HEAD + self.member] }
    }
}

#[derive(Debug)]
struct Group {
    scope: Scope,
    /// The leader's is first.
    attrs: Vec<PerfAttr>,
    /// Threads share those that count for whole CPUs.
    descriptors: Arc<[Descriptor]>,
    /// One for each member, or none.
    pages: Vec<UserPage>,
    words: Range<usize>,
}

impl Group {
    fn read_pages(&self, words: &mut [u64]) -> Option<()> {
        let (leader, members) = self.pages.split_first()?;
        words[1..=HEAD].copy_from_slice(&leader.read()?);
        for (page, count) in members.iter().zip(&mut words[HEAD + 1..]) {
            [_, _, *count] = page.read()?;
        }
        Some(())
    }

    /// Whether the pages give counts between those of a system call before and one after. Times may be a little off.
    fn pages_agree(&self) -> io::Result<bool> {
        const CLOCKS_DIFFER_BY: u64 = 100_000;
        let [mut before, mut ours, mut after] = [(); 3].map(|()| vec![0; self.words.len()]);
        self.descriptors[0].read(&mut before)?;
        let is_read = self.read_pages(&mut ours).is_some();
        self.descriptors[0].read(&mut after)?;
        let slack = |at| if at < HEAD { CLOCKS_DIFFER_BY } else { 0 };
        let is_between = |at: usize| (before[at].saturating_sub(slack(at))..=after[at] + slack(at)).contains(&ours[at]);
        Ok(is_read && (1..ours.len()).all(is_between))
    }
}

#[derive(Debug, Default)]
pub struct Groups(Vec<Group>);

impl Groups {
    /// Returns the place of each member.
    pub fn add(&mut self, scope: Scope, members: Vec<(PerfAttr, Descriptor)>) -> impl Iterator<Item = Place> + use<> {
        let (start, size) = (self.row_length(), members.len());
        let (attrs, descriptors): (_, Vec<_>) = members.into_iter().unzip();
        let words = start..start + HEAD + size;
        self.0.push(Group { scope, attrs, descriptors: descriptors.into(), pages: Vec::new(), words });
        (0..size).map(move |member| Place { start, member })
    }

    pub fn row_length(&self) -> usize {
        self.0.last().map_or(0, |group| group.words.end)
    }

    /// The parts of the row that count for whole CPUs.
    pub fn system_wide_words(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().filter(|group| group.scope.whole_cpu().is_some()).map(|group| group.words.clone())
    }

    /// What waits for an `exec` is left to that.
    pub fn start(&self) -> io::Result<()> {
        let mut groups = self.0.iter().filter(|group| !matches!(group.scope, Scope::Task(Task::FromExec(_), _)));
        groups.try_for_each(|group| group.descriptors[0].switch(true))
    }

    pub fn stop(&self) -> io::Result<()> {
        self.0.iter().rev().try_for_each(|group| group.descriptors[0].switch(false))
    }

    /// It allocates nothing. `is_opener` says whether this is the thread that opened them.
    #[inline]
    pub fn read(&self, row: &mut [u64], is_opener: bool) -> io::Result<()> {
        for group in &self.0 {
            let words = &mut row[group.words.clone()];
            if !is_opener || group.pages.is_empty() || group.read_pages(words).is_none() {
                group.descriptors[0].read(words)?;
            }
        }
        Ok(())
    }

    /// Lets the calling thread read its own counters without a system call, where it can. They must be running.
    ///
    /// It is not for cores that differ: a thread that has just moved to another kind may ask for a register that is not
    /// there, which is a fault.
    pub fn map_pages(&mut self) -> io::Result<()> {
        let differ = self.0.iter().any(|group| matches!(group.scope, Scope::Task(_, Some(_))));
        for group in self.0.iter_mut().filter(|group| !differ && group.scope == Scope::Task(Task::Own, None)) {
            let pages = group.descriptors.iter().zip(&group.attrs).map(|(it, attr)| UserPage::map(it, attr));
            group.pages = pages.collect::<Option<_>>().unwrap_or_default();
            if !group.pages.is_empty() && !group.pages_agree()? {
                group.pages.clear();
            }
        }
        Ok(())
    }

    /// Closes what counts for the calling thread. The result serves only for [`Self::for_this_thread`].
    pub fn into_pattern(mut self) -> Self {
        for group in self.0.iter_mut().filter(|group| group.scope.whole_cpu().is_none()) {
            (group.descriptors, group.pages) = (Arc::new([]), Vec::new());
        }
        self
    }

    /// The same groups, with the same row, for the calling thread.
    pub fn for_this_thread(&self) -> io::Result<Self> {
        let copy = |group: &Group| {
            let mut opened = Vec::new();
            for attr in group.attrs.iter().filter(|_| group.descriptors.is_empty()) {
                opened.push(Descriptor::open(attr, group.scope, opened.first(), group.attrs.len() > 1)?);
            }
            let descriptors = if opened.is_empty() { group.descriptors.clone() } else { opened.into() };
            let (attrs, words) = (group.attrs.clone(), group.words.clone());
            Ok(Group { scope: group.scope, attrs, descriptors, pages: Vec::new(), words })
        };
        self.0.iter().map(copy).collect::<io::Result<_>>().map(Self)
    }
}
