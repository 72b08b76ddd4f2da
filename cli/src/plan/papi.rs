//! `--format papi`: `PAPI_EVENTS`, which PAPI's high-level interface reads.

use std::collections::{BTreeSet, HashMap};

use libpfm::{Counter, Layer, PerfAttr, Pfm, PlannedCounter, PmuKind};

use super::job::Job;
use super::names::without_pmu;
use super::perf;
use super::script::{Script, quoted};

/// PAPI 7.0 keeps the names of no more PMUs for one component.
const MOST_PMUS: usize = 80;

pub fn write(job: &Job, script: &mut Script) {
    let boxes = job.pfm.pmus().filter(|pmu| pmu.kind() == PmuKind::Uncore);
    let forgotten: BTreeSet<_> = boxes.skip(MOST_PMUS).map(|pmu| pmu.name()).collect();
    // What was found for one box is tried first on its twins.
    let mut known = HashMap::<_, String>::new();
    for run in &job.plan.runs {
        let mut groups: Vec<_> = run.counters.chunk_by(|a, b| a.counter.leader == b.counter.leader).collect();
        // PAPI makes one group of a task's events, so the leader that the core needs comes first.
        let needs_counter = |planned: &PlannedCounter| planned.check.counters.is_none_or(|it| !it.is_empty());
        let is_on_core = |group: &[PlannedCounter]| !group[0].counter.is_system_wide && group.iter().any(needs_counter);
        groups.sort_by_key(|group| !is_on_core(group));
        let mut events = Vec::new();
        for (number, group) in groups.into_iter().enumerate() {
            for planned @ PlannedCounter { counter, .. } in group {
                let (name, twin) = (job.names.shared(counter), known.entry(job.names.likeness(planned)).or_default());
                let Some(text) = spelling(job, counter, twin) else {
                    let reason =
                        "no name that PAPI takes has this encoding; name the PMU's own event, or use --format pfm";
                    script.leave_out(name, reason);
                    continue;
                };
                if number > 0 && is_on_core(group) {
                    let text = "PAPI makes one group of a task's events, and the plan has this in a second; \
                                plan for one kind of core, and without pinned groups";
                    script.caveat(name.clone(), text);
                }
                if text.split_once("::").is_some_and(|(pmu, _)| forgotten.contains(pmu)) {
                    let text = format!("PAPI 7.0 knows only {MOST_PMUS} boxes; hide others with LIBPFM_DISABLED_PMUS");
                    script.caveat(name.clone(), text);
                }
                if twin.is_empty() && !counter.is_added && job.names.is_label(counter) {
                    script.caveat(name.clone(), format!("PAPI takes no label, and knows it as {}", without_pmu(&text)));
                }
                script.loses_scale(name, counter);
                events.extend(on_its_cpus(counter, &text));
                *twin = text;
            }
        }
        script.line(&if events.is_empty() {
            Vec::new()
        } else {
            [&b"PAPI_EVENTS="[..], &quoted([events.join(",")])].concat()
        });
    }
}

/// A box is counted on one CPU of each package.
fn on_its_cpus(counter: &Counter, text: &str) -> Vec<String> {
    if counter.is_system_wide || counter.encoding.cpu().is_some() {
        counter.cpus.iter().map(|cpu| format!("{text}:cpu={cpu}")).collect()
    } else {
        vec![text.to_owned()]
    }
}

/// The name as it was written if PAPI takes that, and else one from the tables.
fn spelling(job: &Job, counter: &Counter, twin: &str) -> Option<String> {
    let (pfm, attr, pmu) = (job.pfm, counter.encoding.attr(), counter.encoding.event().pmu().name());
    let with_levels = |name: String, attr: &PerfAttr| {
        let mut texts = [":u=1:k=1", ":u=1:k=1:h=1", ""].into_iter().map(|levels| format!("{name}{levels}"));
        texts.find(|text| on_its_cpus(counter, text).first().is_some_and(|whole| counts(pfm, whole, attr)))
    };
    let on = |pmu: &str, name: &str| format!("{pmu}::{}", without_pmu(name));
    let own = Some(on(pmu, &job.names.own(counter))).filter(|_| counter.encoding.cpu().is_none());
    let twin = (!twin.is_empty()).then(|| on(pmu, twin));
    let from_tables = || {
        // No name of PAPI's binds a generic event to a kind of core, so it gets that core's own event from sysfs.
        let of_core = perf::on_every_core(job, counter).zip(counter.device).and_then(|(generic, core)| {
            let (name, letters) = generic.split_once(':').unwrap_or((&generic, ""));
            pfm.encode(format!("{core}/{name}/{letters}")).ok()
        });
        let decoded = pfm.decode(of_core.as_ref().map_or(attr, |own| own.attr()));
        // A decoded name may lack an exclusion that means nothing to its PMU.
        decoded
            .iter()
            .find_map(|it| with_levels(on(it.event.pmu().name(), &it.text), pfm.encode(&it.text).ok()?.attr()))
    };
    twin.filter(|text| counts(pfm, text, attr)).or_else(|| with_levels(own?, attr)).or_else(from_tables)
}

/// Whether PAPI takes the name, and counts this attr for it.
fn counts(pfm: &Pfm, text: &str, attr: &PerfAttr) -> bool {
    let Some((pmu, rest)) = text.split_once("::") else { return false };
    let mut words = rest.split(':');
    let Ok(event) = pfm.find(format!("{pmu}::{}", words.next().unwrap_or_default())) else { return false };
    let named: Vec<_> = words.filter_map(|word| word.split('=').next()).collect();
    // Unlike the library, PAPI minds the case of an attribute, and takes no number for a umask.
    let is_listed = |name: &&str| event.attributes(Layer::PerfEventExt).any(|it| it.name() == *name);
    // Where no level is named, PAPI counts user code alone.
    let tells_levels = !is_listed(&"u") || named.iter().any(|name| ["u", "k", "h"].contains(name));
    // The variable's commas part the events.
    !text.contains(',')
        && tells_levels
        && named.iter().all(is_listed)
        && pfm.encode(text).is_ok_and(|encoding| encoding.attr() == attr)
}
