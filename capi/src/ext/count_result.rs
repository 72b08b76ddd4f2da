//! What was counted, as lists.

use std::ffi::{c_char, c_int};

use libpfm_count::{Count, Counts, MetricValue, Region, Totals};

use crate::abi::constants::PFM_ERR_NOTFOUND;
use crate::failure::Failure;
use crate::linked_list::{Links, Packer};

/// The result for one event or metric. Passing the first to `free` releases them all.
///
/// Reach the others through `next`, and never by index: the library's items may be longer than this header's.
#[repr(C)]
pub struct pfm_count_t {
    /// NULL in the last.
    pub next: *mut pfm_count_t,
    /// The size of this structure in the library, which may add fields at the end. At least `PFM_COUNT_ABI0`.
    pub size: usize,
    /// An event as it was written, or a metric's name.
    pub name: *const c_char,
    /// Of `value`. Empty for a number of events.
    pub unit: *const c_char,
    /// Summed over boxes, kinds of core, threads and CPUs, and scaled up for multiplexing. NaN if it was not counted.
    pub value: f64,
    /// The sum of what an event's counters read. 0 for a metric.
    pub raw: u64,
    /// The nanoseconds for which its counters could have run, all added up. A metric has those of its least exact event.
    pub time_enabled: u64,
    /// Those for which they did. If they are fewer, `value` is an estimate.
    pub time_running: u64,
    /// The time that was counted, by the wall clock.
    pub seconds: f64,
    /// Why `value` is NaN. Otherwise NULL.
    pub reason: *const c_char,
    pub is_metric: c_int,
    /// It counts every task, as an uncore event does.
    pub is_system_wide: c_int,
    /// The kernel's part was asked for too, but is not permitted.
    pub is_user_only: c_int,
    pub reserved: c_int,
}

/// The totals of one region: over all threads, or in one. Passing the first to `free` releases all that it leads to.
#[repr(C)]
pub struct pfm_region_t {
    /// The next region, or the next thread of the same. NULL in the last.
    pub next: *mut pfm_region_t,
    /// The size of this structure in the library, which may add fields at the end. At least `PFM_REGION_ABI0`.
    pub size: usize,
    pub name: *const c_char,
    /// The region in which it was first begun, or NULL.
    pub parent: *const c_char,
    /// The calls that have ended.
    pub calls: u64,
    /// Those that have not, and so are not counted.
    pub unfinished: u64,
    /// The time in it. Over all threads, that of the one that was in it longest.
    pub seconds: f64,
    /// Each event, and then each metric.
    pub counts: *mut pfm_count_t,
    /// The same region in each thread that began it. NULL in those items.
    pub threads: *mut pfm_region_t,
    /// The thread's id, as `gettid` gives it. 0 for the sum.
    pub thread: c_int,
    /// How many parents are above it.
    pub depth: c_int,
}

/// An event or a metric of some counts.
#[derive(Clone, Copy)]
pub(super) enum Item<'a> {
    Event(&'a Count),
    Metric(&'a MetricValue),
}

impl<'a> Item<'a> {
    pub fn all(counts: &'a Counts) -> Vec<Self> {
        counts.events.iter().map(Self::Event).chain(counts.metrics.iter().map(Self::Metric)).collect()
    }

    pub fn pack(self, counts: &Counts, links: Links<pfm_count_t>, packer: &mut Packer) -> pfm_count_t {
        let (name, unit, value, reason, events) = match self {
            Self::Event(it) => (&it.name, it.unit.as_deref(), it.value, &it.reason, std::slice::from_ref(it)),
            Self::Metric(it) => (&it.name, Some(it.unit.as_str()), it.value, &it.reason, &it.events[..]),
        };
        let timed = events.iter().filter(|count| count.time_enabled != 0);
        let least_exact = timed.min_by(|a, b| a.share().total_cmp(&b.share()));
        pfm_count_t {
            next: links.next(),
            size: size_of::<pfm_count_t>(),
            name: packer.string(name),
            unit: packer.string(unit.unwrap_or_default()),
            value: value.unwrap_or(f64::NAN),
            raw: if let Self::Event(count) = self { count.raw } else { 0 },
            time_enabled: least_exact.map_or(0, |count| count.time_enabled),
            time_running: least_exact.map_or(0, |count| count.time_running),
            seconds: counts.elapsed.as_secs_f64(),
            reason: packer.optional_string(reason.as_deref()),
            is_metric: matches!(self, Self::Metric(_)).into(),
            is_system_wide: events.iter().any(|count| count.is_system_wide).into(),
            is_user_only: events.iter().any(|count| count.is_user_only).into(),
            reserved: 0,
        }
    }
}

/// The value of the event or metric with this name.
pub(super) fn value_of(counts: &Counts, name: &str) -> Result<f64, Failure> {
    let (value, reason) = match (counts.event(name), counts.metric(name)) {
        (Some(count), _) => (count.value, &count.reason),
        (None, Some(metric)) => (metric.value, &metric.reason),
        (None, None) => {
            return Err(Failure::new(PFM_ERR_NOTFOUND, &format!("`{name}` is not among the names that were opened")));
        }
    };
    value.ok_or_else(|| Failure::invalid(&format!("{name}: {}", reason.as_deref().unwrap_or_default())))
}

pub(super) fn pack_region(region: &Region, links: Links<pfm_region_t>, packer: &mut Packer) -> pfm_region_t {
    let threads = packer.list(&region.threads, |(thread, totals), links, packer| pfm_region_t {
        thread: *thread as c_int,
        ..pack_totals(region, totals, links, packer)
    });
    pfm_region_t { threads, ..pack_totals(region, &region.total, links, packer) }
}

fn pack_totals(region: &Region, totals: &Totals, links: Links<pfm_region_t>, packer: &mut Packer) -> pfm_region_t {
    let counts = &totals.counts;
    pfm_region_t {
        next: links.next(),
        size: size_of::<pfm_region_t>(),
        name: packer.string(&region.name),
        parent: packer.optional_string(region.parent.as_deref()),
        calls: totals.calls,
        unfinished: totals.unfinished,
        seconds: counts.elapsed.as_secs_f64(),
        counts: packer.list(&Item::all(counts), |item, links, packer| item.pack(counts, links, packer)),
        threads: std::ptr::null_mut(),
        thread: 0,
        depth: region.depth as c_int,
    }
}
