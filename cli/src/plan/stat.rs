//! `--format pfm`. Its lines name events and not counters, so that `pfm stat` still sums the boxes and kinds of core.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;

use libpfm::{Counter, Levels, PlannedEvent, PlannedMetric, Run};

use super::job::Job;
use super::names::gathered;
use super::perf;
use super::script::{Script, group, quoted};
use crate::metrics::sources::Sources;
use crate::output::printable;

/// What becomes one event of `-e`.
struct Entry<'j, 'a> {
    counters: Vec<&'j Counter<'a>>,
    /// In the run.
    places: Vec<usize>,
}

pub fn write(job: &Job, sources: &Sources, script: &mut Script) {
    let planned = job.plan.metrics.iter().filter(|metric| metric.problem.is_none());
    let (whole, split): (Vec<_>, Vec<_>) = planned.partition(|metric| metric.runs().len() <= 1);
    for (number, run) in job.plan.runs.iter().enumerate() {
        // A metric that needs no event goes with the first run.
        let is_here = |metric: &&PlannedMetric| metric.events.first().map_or(number == 0, |it| it.run == Ok(number));
        let metrics: Vec<_> = whole.iter().copied().filter(is_here).collect();
        let events = job.plan.events.iter().chain(split.iter().flat_map(|metric| &metric.events));
        let entries = entries(job, run, events.filter(|event| event.run == Ok(number)), &metrics);
        let mut words: Vec<OsString> = Vec::new();
        for entries in groups(run, entries) {
            let members: Vec<_> = entries.iter().flat_map(|entry| spellings(job, &entry.counters, script)).collect();
            words.extend((!members.is_empty()).then(|| ["-e".into(), group(&members).into()]).into_iter().flatten());
        }
        if !metrics.is_empty() {
            let names: Vec<_> = metrics.iter().map(|metric| metric.name.as_str()).collect();
            words.extend(["-M".into(), names.join(",").into()].into_iter().chain(sources.arguments()));
        }
        script.line(&if words.is_empty() { Vec::new() } else { [&b"pfm stat"[..], &quoted(words), b"--"].join(&b' ') });
    }
    for metric in split {
        script.caveat(metric.name.clone(), "the lines count its events, but only `pfm stat --exact` gives its value");
    }
}

/// The events, and then the counters that neither they nor the metrics would bring.
fn entries<'j, 'a>(
    job: &Job<'a>,
    run: &'j Run<'a>,
    events: impl Iterator<Item = &'j PlannedEvent<'a>>,
    metrics: &[&PlannedMetric],
) -> Vec<Entry<'j, 'a>> {
    let mut entries: Vec<_> =
        events.map(|event| Entry { counters: event.counters.iter().collect(), places: event.places.clone() }).collect();
    let of_metrics = metrics.iter().flat_map(|metric| &metric.events).flat_map(|event| &event.places);
    let brought: BTreeSet<_> = entries.iter().flat_map(|entry| &entry.places).chain(of_metrics).copied().collect();
    for (place, planned) in run.counters.iter().enumerate().filter(|(place, _)| !brought.contains(place)) {
        // `pfm stat` adds a leader again, but could not know how it is scheduled.
        let attr = planned.counter.encoding.attr();
        if !planned.counter.is_added || attr.pinned || attr.exclusive {
            entries.push(Entry { counters: vec![&planned.counter], places: vec![place] });
        }
    }
    // The boxes that a metric names one by one become one event again, and so does an event that is repeated.
    let key = |entry: &Entry| (job.names.shared(entry.counters[0]), job.names.likeness(&run.counters[entry.places[0]]));
    let joined = gathered(entries, key).into_iter().map(|alike| {
        let by_place = alike.iter().flat_map(|entry| entry.places.iter().copied().zip(entry.counters.iter().copied()));
        let (places, counters) = by_place.collect::<BTreeMap<_, _>>().into_iter().unzip();
        Entry { counters, places }
    });
    joined.collect()
}

/// The entries that share a group on any device, in the order of opening. A list parts such braces by device again.
fn groups<'j, 'a>(run: &Run, mut entries: Vec<Entry<'j, 'a>>) -> Vec<Vec<Entry<'j, 'a>>> {
    entries.sort_by_key(|entry| entry.places[0]);
    // For each counter, the first of the leaders that entries tie to its own.
    let mut firsts: Vec<_> = run.counters.iter().map(|planned| planned.counter.leader).collect();
    for entry in &entries {
        let tied: BTreeSet<_> = entry.places.iter().map(|&place| firsts[place]).collect();
        if let Some(&least) = tied.first().filter(|_| tied.len() > 1) {
            firsts.iter_mut().filter(|first| tied.contains(first)).for_each(|first| *first = least);
        }
    }
    gathered(entries, |entry| firsts[entry.places[0]])
}

/// The event's own name if that gives just these counters, and else perf's spelling with the name as its label.
fn spellings(job: &Job, counters: &[&Counter], script: &mut Script) -> Vec<String> {
    let first = counters[0];
    let (name, gives) = (job.names.shared(first), |text: &String| job.names.giving(text, counters).is_some());
    // The full name of an event with a label is the string that was written.
    let written = job.names.is_label(first).then(|| first.encoding.to_string()).filter(|text| printable(text) == *text);
    let written = written.filter(|text| text.contains("name="));
    if let Some(text) = written.into_iter().chain([name.clone(), job.names.own(first)]).find(gives) {
        return vec![text];
    }
    if let Some(text) = perf::on_every_box(job, counters).or_else(|| perf::on_every_core(job, first).filter(gives)) {
        script.loses_scale(name.clone(), first);
        return vec![labelled(job, text, &name, counters)];
    }
    if counters.iter().any(|counter| counter.name != first.name) {
        return counters.iter().flat_map(|counter| spellings(job, &[counter], script)).collect();
    }
    let texts = counters.iter().map(|counter| {
        let text = perf::spelling(job, counter)?;
        let given = job.pfm.event_list(&text, Levels::default()).ok()?;
        let given: Vec<_> = given.iter().filter(|it| !it.is_added).collect();
        (given.len() == 1).then(|| labelled(job, text, &job.names.own(counter), &given))
    });
    let texts: Option<Vec<_>> = texts.collect();
    match texts {
        Some(_) => script.loses_scale(name, first),
        None => {
            script.leave_out(name, "no string gives just its counters; use `pfm stat --exact` with the whole request")
        }
    }
    texts.unwrap_or_default()
}

/// With as much of the name as a label can hold. A control character is escaped, so that the line stays one.
fn labelled(job: &Job, text: String, name: &str, counters: &[&Counter]) -> String {
    let keeps = |label: &str| {
        let longer = perf::with_term(&text, &format!("name='{label}'"));
        // In braces, so that no quote in the label can swallow the next member.
        job.names.giving(&format!("{{{longer}}}"), counters).filter(|given| given[0].name == label).map(|_| longer)
    };
    keeps(&printable(name)).or_else(|| keeps(&perf::label(name))).unwrap_or(text)
}
