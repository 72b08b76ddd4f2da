//! What must hold of every plan.

use std::collections::{HashMap, HashSet};

use libpfm::{CounterSet, Host, Options, Pfm, Plan, PlanRequest, PlannedEvent, Verdict};

/// A model, with the NMI watchdog on or off.
pub fn model(name: &str, has_watchdog: bool) -> Pfm {
    let mut snapshot: serde_json::Value = serde_json::from_str(&Host::named(name).unwrap().to_snapshot()).unwrap();
    snapshot["files"]["/proc/sys/kernel/nmi_watchdog"] = u8::from(has_watchdog).into();
    Pfm::with(Host::from_snapshot(snapshot.to_string().as_bytes()).unwrap(), &Options::default())
}

/// The plan, once the check has found no fault in it.
#[track_caller]
pub fn sound_plan<'a>(pfm: &'a Pfm, request: &PlanRequest) -> Plan<'a> {
    let plan = pfm.plan(request).unwrap();
    assert!(plan.lower_bound <= plan.runs.len(), "{request:?}");
    for run in &plan.runs {
        assert!(!run.counters.is_empty(), "{request:?}");
        let counters: Vec<_> = run.counters.iter().map(|planned| planned.counter.clone()).collect();
        let (mut taken, mut attrs, mut leaders) = (HashSet::new(), HashSet::new(), HashMap::new());
        for (planned, check) in run.counters.iter().zip(pfm.check_counters(&counters).unwrap()) {
            let (name, attr) = (&planned.counter.name, planned.counter.encoding.attr());
            assert_ne!(check.verdict, Verdict::Refused, "{name}: {}; {request:?}", check.reason);
            assert!(!check.warnings.iter().any(|it| it.contains("while the NMI")), "{name}: {request:?}");
            assert_eq!(check.device.as_deref(), Some(planned.device));
            if let Some(counter) = planned.hardware {
                assert!(counter.len() == 1 && taken.insert((planned.device, counter)), "{name}: {request:?}");
                assert_ne!(check.counters.unwrap_or(counter) & counter, CounterSet::NONE, "{name}: {request:?}");
                assert!(attrs.insert(*attr), "{name} is counted twice: {request:?}");
                // The check saw all of the device's events together only if they are one group.
                let leader = counters[planned.counter.leader].encoding.attr();
                if !leader.pinned && planned.device != "breakpoint" {
                    assert_eq!(
                        *leaders.entry(planned.device).or_insert(planned.counter.leader),
                        planned.counter.leader
                    );
                }
            }
        }
    }
    plan.events.iter().for_each(|event| is_counted_as_it_says(&plan, event, true));
    for metric in &plan.metrics {
        metric.events.iter().for_each(|event| is_counted_as_it_says(&plan, event, false));
        assert!(metric.split.is_some() || metric.runs().len() <= 1, "{}: {request:?}", metric.name);
    }
    plan
}

fn is_counted_as_it_says(plan: &Plan, event: &PlannedEvent, has_own_attr: bool) {
    let Ok(run) = event.run else { return assert!(event.places.is_empty() && event.run != Err(String::new())) };
    assert!(!event.places.is_empty() && event.places.len() == event.counters.len());
    for (counter, &place) in event.counters.iter().zip(&event.places) {
        let planned = &plan.runs[run].counters[place];
        assert!(planned.counter.name == counter.name || planned.also.contains(&counter.name));
        assert!(!has_own_attr || planned.counter.encoding.attr() == counter.encoding.attr(), "{}", event.name);
    }
}

/// The names in each run, with their counters, as `cycles@fixed1`.
pub fn grid(plan: &Plan, device: &str) -> Vec<String> {
    let cell = |it: &libpfm::PlannedCounter| format!("{}@{}", it.counter.name, it.hardware.unwrap_or_default());
    let row = |run: &libpfm::Run| run.counters.iter().filter(|it| it.device == device).map(cell).collect::<Vec<_>>();
    plan.runs.iter().map(|run| row(run).join(" ")).collect()
}
