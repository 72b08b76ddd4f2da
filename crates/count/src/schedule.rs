//! The events and metrics to count: as they were written, and where the plan puts them.

use std::ops::Range;
use std::sync::Arc;

use libpfm::{Check, Counter, ErrorKind, Host, Levels, PerfAttr, Pfm, PlanRequest, PlannedEvent};

use crate::count::Count;
use crate::error::{Error, Result, require_room};
use crate::kernel::{TYPE_SOFTWARE, TYPE_TRACEPOINT};
use crate::metric::{Formula, MetricValue};
use crate::request::Request;

/// Context switches, migrations and cgroup switches.
const ONLY_IN_THE_KERNEL: [u64; 3] = [3, 4, 11];

/// A request that is encoded and planned. It can be opened many times, as a whole or run by run.
#[derive(Debug)]
pub struct Schedule {
    /// The counters of each run of the plan.
    pub(crate) runs: Vec<Vec<Planned>>,
    /// The counters of every list, and then of every metric.
    pub(crate) written: Vec<Written>,
    /// In the same order.
    pub(crate) events: Vec<Event>,
    /// How many of them belong to the lists.
    pub(crate) listed: usize,
    /// Each with the places among `events` of its own.
    pub(crate) metrics: Arc<[(Formula, Range<usize>)]>,
    /// The runs that some event has, in order.
    pub(crate) used_runs: Vec<usize>,
    pub(crate) can_filter: bool,
    warnings: Vec<String>,
}

/// What is needed of a [`Counter`], without its borrows. The fields have the same meanings.
#[derive(Debug)]
pub(crate) struct Spec {
    pub name: String,
    pub attr: PerfAttr,
    pub cpu: Option<u32>,
    pub cpus: Vec<u32>,
    pub leader: usize,
    pub scale: f64,
    pub is_system_wide: bool,
    pub is_added: bool,
    pub is_weak: bool,
}

#[derive(Debug)]
pub(crate) struct Planned {
    /// Its `leader` is a place in its run.
    pub spec: Spec,
    pub tie: usize,
}

/// A counter as its list gives it.
#[derive(Debug)]
pub(crate) struct Written {
    /// Its `leader` is a place in [`Schedule::written`].
    pub spec: Spec,
    /// What may stand in for it if the kernel's part is not permitted.
    pub at_user_level: Option<PerfAttr>,
    pub check: Check,
    /// For a leader, its group with itself first.
    pub members: Vec<usize>,
    /// Its run and its place there. None if the plan leaves it out, or if it is an added leader.
    pub place: Option<(usize, usize)>,
}

#[derive(Debug)]
pub(crate) struct Event {
    /// Its name, unit and devices.
    pub blank: Count,
    /// Its places in [`Schedule::written`]: one for each box or kind of core.
    pub counters: Vec<usize>,
    /// The kernel is the last judge, so what the plan leaves out is tried too: beside the rest of its group, or else
    /// in a run after the plan's last.
    pub run: usize,
}

impl Schedule {
    /// Fails if a string does not encode, if no metric has a name, or if the request leaves nothing to count.
    pub fn new(pfm: &Pfm, request: &Request) -> Result<Self> {
        Self::for_target(pfm, request, false)
    }

    pub(crate) fn for_target(pfm: &Pfm, request: &Request, is_for_cpus: bool) -> Result<Self> {
        if !cfg!(target_os = "linux") {
            return Err(Error::new(ErrorKind::NotSupported, "counting needs Linux"));
        }
        let (formulas, lacks) = request.formulas(pfm, is_for_cpus)?;
        if request.lists.is_empty() && formulas.iter().all(|formula| formula.metric.is_err()) {
            let cause = formulas.first().and_then(|it| Some(format!("{}: {}", it.name, it.metric.as_ref().err()?)));
            let nothing = || Error::invalid("no event or metric is named");
            return Err(cause.map_or_else(nothing, |cause| Error::new(ErrorKind::NotSupported, cause)));
        }
        let mut lists = Lists { pfm, levels: request.levels, written: Vec::new(), events: Vec::new() };
        let plan = pfm.plan(&plan_request(request, &formulas))?;
        request.lists.iter().try_for_each(|list| lists.add(list))?;
        let (listed, mut metrics) = (lists.events.len(), Vec::new());
        for (formula, planned) in formulas.into_iter().zip(&plan.metrics) {
            let start = lists.events.len();
            in_short_lists(&formula.event_names()).iter().try_for_each(|list| lists.add(list))?;
            metrics.push((Formula { split: planned.split.clone(), ..formula }, start..lists.events.len()));
        }
        let Lists { mut written, mut events, .. } = lists;
        let planned = plan.events.iter().chain(plan.metrics.iter().flat_map(|metric| &metric.events));
        for (event, PlannedEvent { run, places, .. }) in events.iter().zip(planned) {
            for (&at, &place) in event.counters.iter().zip(places) {
                written[at].place = run.as_ref().ok().map(|&run| (run, place));
            }
        }
        let run_of_group = |leader: &Written| leader.members.iter().find_map(|&at| Some(written[at].place?.0));
        let runs: Vec<_> = written.iter().map(run_of_group).collect();
        for event in &mut events {
            event.run = event.counters.iter().find_map(|&at| runs[written[at].spec.leader]).unwrap_or(plan.runs.len());
        }
        let mut used_runs: Vec<_> = events.iter().map(|event| event.run).collect();
        used_runs.sort_unstable();
        used_runs.dedup();
        let own = |run: &libpfm::Run| {
            run.counters.iter().map(|it| Planned { spec: Spec::of(&it.counter), tie: it.tie }).collect()
        };
        let (runs, can_filter) = (plan.runs.iter().map(own).collect(), pfm.detection().can_filter);
        let warnings = [warnings(pfm, &written), lacks].concat();
        Ok(Self { runs, written, events, listed, metrics: metrics.into(), used_runs, can_filter, warnings })
    }

    /// How many runs it takes to count everything without multiplexing.
    pub fn runs(&self) -> usize {
        self.used_runs.len()
    }

    /// What may spoil the counts, wherever they are opened.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Works out the metric with this number from other counts of its events, such as the means of several runs.
    ///
    /// # Panics
    /// If there are not so many metrics.
    pub fn evaluate(&self, metric: usize, events: Vec<Count>, seconds: f64) -> MetricValue {
        self.metrics[metric].0.evaluate(events, seconds)
    }
}

fn plan_request(request: &Request, formulas: &[Formula]) -> PlanRequest {
    let mut wanted = PlanRequest::new();
    wanted.levels(request.levels);
    request.lists.iter().for_each(|list| _ = wanted.events(list));
    formulas.iter().for_each(|formula| _ = wanted.metric(&formula.name, formula.event_names()));
    // The counters are this machine's, whichever host the events are encoded for.
    if let Some(is_on) = Host::live().has_nmi_watchdog() {
        wanted.watchdog(is_on);
    }
    wanted
}

fn warnings(pfm: &Pfm, written: &[Written]) -> Vec<String> {
    const FOREIGN: &str = "LIBPFM_HOST is set: the events are encoded for that machine, but counted on this one";
    let nowhere = written.iter().filter_map(|it| Some(format!("`{}` {}", it.spec.name, it.spec.attr.level_mistake()?)));
    (!pfm.host().is_live()).then(|| FOREIGN.to_owned()).into_iter().chain(nowhere).collect()
}

impl Spec {
    fn of(counter: &Counter) -> Self {
        let Counter { leader, scale, is_system_wide, is_added, is_weak, .. } = *counter;
        let (name, cpus, encoding) = (counter.name.clone(), counter.cpus.clone(), &counter.encoding);
        Self {
            name,
            attr: *encoding.attr(),
            cpu: encoding.cpu(),
            cpus,
            leader,
            scale,
            is_system_wide,
            is_added,
            is_weak,
        }
    }
}

/// The lists so far.
struct Lists<'a> {
    pfm: &'a Pfm,
    levels: Levels,
    written: Vec<Written>,
    events: Vec<Event>,
}

impl Lists<'_> {
    fn add(&mut self, list: &str) -> Result<()> {
        let Self { pfm, written, .. } = self;
        let encode = |levels| pfm.event_list(list, levels).map_err(|error| Error::in_list(pfm, list, &error));
        let fallback = if self.levels.contains(Levels::USER) { Levels::USER } else { self.levels };
        let (counters, at_user_level, start) = (encode(self.levels)?, encode(fallback)?, written.len());
        let checks = pfm.check_counters(&counters)?;
        require_room(start + counters.len())?;
        for ((counter, at_user_level), check) in counters.iter().zip(at_user_level).zip(checks) {
            let (place, spec) = (written.len(), Spec { leader: start + counter.leader, ..Spec::of(counter) });
            let at_user_level = Some(*at_user_level.encoding.attr()).filter(|it| can_fall_back(&spec.attr, it));
            written.push(Written { spec, at_user_level, check, members: Vec::new(), place: None });
            written[start + counter.leader].members.push(place);
        }
        let mut places: Vec<_> = (0..counters.len()).filter(|&at| !counters[at].is_added).collect();
        // A leader may have been moved to the head of its group.
        places.sort_unstable_by_key(|&at| (counters[at].position, at));
        for own in places.chunk_by(|&a, &b| counters[a].position == counters[b].position) {
            let devices = own.iter().filter_map(|&at| counters[at].device).map(str::to_owned).collect();
            let Counter { name, unit, .. } = &counters[own[0]];
            let blank = Count { name: name.clone(), unit: unit.clone(), devices, ..Count::default() };
            self.events.push(Event { blank, counters: own.iter().map(|at| start + at).collect(), run: 0 });
        }
        Ok(())
    }
}

/// A list has at most 65,535 bytes, and a metric over a hundred boxes may have more.
fn in_short_lists(names: &[&str]) -> Vec<String> {
    let mut lists = Vec::<String>::new();
    for name in names {
        match lists.last_mut().filter(|list| list.len() + name.len() < usize::from(u16::MAX)) {
            Some(list) => list.extend([",", name]),
            None => lists.push((*name).to_owned()),
        }
    }
    lists
}

/// `at_user_level` is what the event encodes to when user code is the default.
fn can_fall_back(attr: &PerfAttr, at_user_level: &PerfAttr) -> bool {
    let would_read_as_zero =
        attr.type_ == TYPE_TRACEPOINT || (attr.type_ == TYPE_SOFTWARE && ONLY_IN_THE_KERNEL.contains(&attr.config));
    at_user_level.exclude_kernel && !attr.exclude_kernel && !would_read_as_zero
}
