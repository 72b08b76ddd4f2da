//! A plan, as C sees it.

use std::ffi::{c_char, c_int};
use std::{ptr, slice};

use libpfm::{Plan, PlannedCounter, PlannedEvent, PlannedMetric, Run};

use super::check::{self, pfm_check_t};
use crate::caller_attr::{self, perf_event_attr};
use crate::linked_list::{Links, Packer};

/// Whether a plan leaves a counter to the NMI watchdog.
#[repr(C)]
pub enum pfm_watchdog_t {
    /// In a request: as the host tells. In a plan: the host does not tell, and none is left.
    PFM_WATCHDOG_DEFAULT = 0,
    PFM_WATCHDOG_OFF = 1,
    PFM_WATCHDOG_ON = 2,
}

/// One counter to open in a run.
#[repr(C)]
pub struct pfm_plan_counter_t {
    /// NULL in the run's last.
    pub next: *mut pfm_plan_counter_t,
    /// At least `PFM_PLAN_COUNTER_ABI0`.
    pub size: usize,
    /// For `perf_event_open`. The caller may change it.
    pub attr: *mut perf_event_attr,
    /// The first event that asked for it, as it was written, or the label that `name=` gave it.
    pub name: *const c_char,
    /// Its full name.
    pub fstr: *const c_char,
    /// The device in sysfs whose driver gets it. Never NULL.
    pub device: *const c_char,
    /// The `ncpus` CPUs on which it counts. None means any.
    pub cpus: *const c_int,
    /// What Linux does with it. It is never refused, but may miscount.
    pub check: *mut pfm_check_t,
    pub ncpus: c_int,
    /// 1 if it must be opened on each of `cpus`, and not for a task.
    pub is_system_wide: c_int,
    /// From 0, through all runs of the plan: an index for the caller's own descriptors and counts.
    pub number: c_int,
    /// The `number` of the counter that leads its group: its own, or an earlier one of this run.
    pub leader: c_int,
    /// A general counter on which it fits, as the vendor numbers them, or -1. Linux may choose another.
    pub general_counter: c_int,
    /// Likewise a fixed counter. Both are -1 if it needs no counter, or if no rule tells.
    pub fixed_counter: c_int,
}

/// What is counted at the same time.
#[repr(C)]
pub struct pfm_plan_run_t {
    /// NULL in the last.
    pub next: *mut pfm_plan_run_t,
    /// At least `PFM_PLAN_RUN_ABI0`.
    pub size: usize,
    /// The first of `ncounters`. They stand group by group, in the order in which they must be opened.
    pub counters: *mut pfm_plan_counter_t,
    pub ncounters: c_int,
    /// The highest `perf_event_paranoid` at which a user without `CAP_PERFMON` can count it for a task.
    pub highest_paranoid: c_int,
}

/// Where one event of the list is counted.
#[repr(C)]
pub struct pfm_plan_event_t {
    /// NULL in the last.
    pub next: *mut pfm_plan_event_t,
    /// At least `PFM_PLAN_EVENT_ABI0`.
    pub size: usize,
    /// As it was written, or the label that `name=` gave it.
    pub name: *const c_char,
    /// Why it is not counted, and what to do. NULL if it is counted.
    pub problem: *const c_char,
    /// The `number` of each of its `ncounters` counters, one on each box or kind of core. Others may share them.
    pub counters: *const c_int,
    /// One for each of `counters`. The event's value is the sum of each count times its scale.
    pub scales: *const f64,
    /// Of that value, or NULL.
    pub unit: *const c_char,
    /// 0 if it has a `problem`.
    pub ncounters: c_int,
    /// From 0, or -1 if it has a `problem`.
    pub run: c_int,
}

/// Where one metric is counted.
#[repr(C)]
pub struct pfm_plan_metric_t {
    /// NULL in the last.
    pub next: *mut pfm_plan_metric_t,
    /// At least `PFM_PLAN_METRIC_ABI0`.
    pub size: usize,
    /// For `pfm_open_metric`.
    pub name: *const c_char,
    /// Why it is not counted. NULL if it is counted.
    pub problem: *const c_char,
    /// Why its events do not fit one run as a group, so that its value rests on different moments. NULL if they fit.
    pub split: *const c_char,
    /// The `number` of the counter of each of its events, in the order of `pfm_get_metric_info`. Pass their counts to
    /// `pfm_get_metric_value` with no scale.
    pub counters: *const c_int,
    /// 0 if it has a `problem`.
    pub ncounters: c_int,
    /// The first run that counts for it, from 0, or -1 if it has no counters.
    pub run: c_int,
}

/// The result of `pfm_get_plan`. Passing it to `free` releases everything that it points to.
///
/// Each `size` in it is that of the library's structure, which may gain fields at the end. So reach runs, counters,
/// events and metrics through `next`, and never by index. An empty list is NULL.
#[repr(C)]
pub struct pfm_plan_t {
    /// At least `PFM_PLAN_ABI0`.
    pub size: usize,
    /// The first of `nruns`.
    pub runs: *mut pfm_plan_run_t,
    /// Each event of the list, in order.
    pub events: *mut pfm_plan_event_t,
    /// Each metric that was named, once and in order. A group gives its members.
    pub metrics: *mut pfm_plan_metric_t,
    /// The `nnotes` things that the plan takes for granted, such as the counters of a PMU that has no rules.
    pub notes: *const *const c_char,
    pub nnotes: c_int,
    pub nruns: c_int,
    /// No plan has fewer runs, unless it splits a group or a metric. If it equals `nruns`, this plan is a shortest one.
    pub lower_bound: c_int,
    /// Of all runs together.
    pub ncounters: c_int,
    /// How many events and metrics have a `problem`.
    pub nunplanned: c_int,
    pub watchdog: pfm_watchdog_t,
}

impl pfm_watchdog_t {
    pub(super) fn of(is_on: Option<bool>) -> Self {
        match is_on {
            None => Self::PFM_WATCHDOG_DEFAULT,
            Some(false) => Self::PFM_WATCHDOG_OFF,
            Some(true) => Self::PFM_WATCHDOG_ON,
        }
    }
}

pub(super) struct ChosenMetric {
    pub name: String,
    /// Why the planner was not asked for it.
    pub problem: Option<String>,
}

pub(super) struct Answer<'a> {
    pub plan: Plan<'a>,
    /// Those without a problem are the plan's, in the same order.
    pub metrics: Vec<ChosenMetric>,
}

impl Answer<'_> {
    pub(super) fn pack(&self, packer: &mut Packer) -> pfm_plan_t {
        let Self { plan, metrics } = self;
        // The number of each run's first counter, and then the number of all.
        let mut firsts = vec![0];
        plan.runs.iter().for_each(|run| firsts.push(firsts[firsts.len() - 1] + run.counters.len()));
        let notes: Vec<_> = plan.notes.iter().map(|note| packer.string(note)).collect();
        let mut planned = plan.metrics.iter();
        pfm_plan_t {
            size: size_of::<pfm_plan_t>(),
            runs: packer.list(&plan.runs, |run, links, packer| pack_run(run, firsts[links.position()], links, packer)),
            events: packer.list(&plan.events, |event, links, packer| pack_event(event, &firsts, links, packer)),
            metrics: packer.list(metrics, |chosen, links, packer| {
                let planned = if chosen.problem.is_none() { planned.next() } else { None };
                pack_metric(chosen, planned, &firsts, links, packer)
            }),
            notes: packer.array(&notes),
            nnotes: notes.len() as c_int,
            nruns: plan.runs.len() as c_int,
            lower_bound: plan.lower_bound as c_int,
            ncounters: firsts[plan.runs.len()] as c_int,
            nunplanned: (plan.unplanned().count() + metrics.len() - plan.metrics.len()) as c_int,
            watchdog: pfm_watchdog_t::of(plan.watchdog),
        }
    }
}

fn pack_run(run: &Run, first: usize, links: Links<pfm_plan_run_t>, packer: &mut Packer) -> pfm_plan_run_t {
    pfm_plan_run_t {
        next: links.next(),
        size: size_of::<pfm_plan_run_t>(),
        counters: packer.list(&run.counters, |counter, links, packer| pack_counter(counter, first, links, packer)),
        ncounters: run.counters.len() as c_int,
        highest_paranoid: run.highest_paranoid(),
    }
}

fn pack_counter(
    planned: &PlannedCounter,
    first: usize,
    links: Links<pfm_plan_counter_t>,
    packer: &mut Packer,
) -> pfm_plan_counter_t {
    let (counter, hardware) = (&planned.counter, planned.hardware.unwrap_or_default());
    let number_of = |mask: u64| mask.checked_ilog2().map_or(-1, |number| number as c_int);
    pfm_plan_counter_t {
        next: links.next(),
        size: size_of::<pfm_plan_counter_t>(),
        attr: packer.array(&caller_attr::new_structure(counter.encoding.attr())).cast(),
        name: packer.string(&counter.name),
        fstr: packer.string(&counter.encoding.to_string()),
        device: packer.string(planned.device),
        cpus: packer.array(&counter.cpus).cast(),
        check: packer.list(slice::from_ref(&planned.check), check::pack),
        ncpus: counter.cpus.len() as c_int,
        is_system_wide: counter.is_system_wide.into(),
        number: (first + links.position()) as c_int,
        leader: (first + counter.leader) as c_int,
        general_counter: number_of(hardware.general()),
        fixed_counter: number_of(hardware.fixed()),
    }
}

/// The numbers of an event's counters. It has none without a run.
fn numbers<'e>(event: &'e PlannedEvent, firsts: &'e [usize]) -> impl Iterator<Item = c_int> {
    event.run.iter().flat_map(move |&run| event.places.iter().map(move |place| (firsts[run] + place) as c_int))
}

fn pack_event(
    event: &PlannedEvent,
    firsts: &[usize],
    links: Links<pfm_plan_event_t>,
    packer: &mut Packer,
) -> pfm_plan_event_t {
    let counters: Vec<_> = numbers(event, firsts).collect();
    let scales: Vec<_> = event.counters.iter().map(|counter| counter.scale).take(counters.len()).collect();
    pfm_plan_event_t {
        next: links.next(),
        size: size_of::<pfm_plan_event_t>(),
        name: packer.string(&event.name),
        problem: packer.optional_string(event.run.as_ref().err().map(String::as_str)),
        counters: packer.array(&counters),
        scales: packer.array(&scales),
        unit: event.counters.first().map_or(ptr::null(), |counter| packer.optional_string(counter.unit.as_deref())),
        ncounters: counters.len() as c_int,
        run: event.run.as_ref().map_or(-1, |&run| run as c_int),
    }
}

fn pack_metric(
    chosen: &ChosenMetric,
    planned: Option<&PlannedMetric>,
    firsts: &[usize],
    links: Links<pfm_plan_metric_t>,
    packer: &mut Packer,
) -> pfm_plan_metric_t {
    let events = planned.map_or(&[][..], |metric| &metric.events);
    let counters: Vec<_> = events.iter().flat_map(|event| numbers(event, firsts)).collect();
    pfm_plan_metric_t {
        next: links.next(),
        size: size_of::<pfm_plan_metric_t>(),
        name: packer.string(&chosen.name),
        problem: packer.optional_string(planned.map_or(&chosen.problem, |metric| &metric.problem).as_deref()),
        split: packer.optional_string(planned.and_then(|metric| metric.split.as_deref())),
        counters: packer.array(&counters),
        ncounters: counters.len() as c_int,
        run: events.iter().filter_map(|event| event.run.as_ref().ok()).min().map_or(-1, |&run| run as c_int),
    }
}
