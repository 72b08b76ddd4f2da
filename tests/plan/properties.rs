//! Seeded random requests, from events that compete for counters and registers.

use libpfm::{Levels, Pfm, PlanRequest, Verdict};
use proptest::prelude::*;
use proptest::sample::subsequence;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::sound::{model, sound_plan};

/// A model, events with different attrs that need only counters, and others that share a register or need a leader.
const HOSTS: [(&str, &str, &str); 12] = [
    (
        "spr",
        "cycles instructions ref-cycles r3c rc0 r1d1 r2d1 r4d1 r8d1 r148 r4a4 r8a4 r2cd r1c4 r2c4 r100 r1ce cs",
        "cpu/config=0x12a,config1=1/ cpu/config=0x12a,config1=2/ cpu/config=0x12b,config1=2/ cpu/config=0x12a,config1=4/ \
         cpu/config=0x1c6,config1=0x11/ cpu/config=0x1c6,config1=0x12/ topdown-retiring topdown-fe-bound",
    ),
    (
        "haswell",
        "cycles instructions r3c r1d1 r2d1 r4d1 r81d0 r82d0 r148 r2a3 r1c0 r1c4 r2c4 r4c4 r300",
        "cpu/config=0x1b7,config1=1/ cpu/config=0x1b7,config1=2/ cpu/config=0x1b7,config1=4/",
    ),
    (
        "adl",
        "cycles instructions r1d1 r2d1 r4d1 r8d1 r10d1 r4a4 r8a4 r1c4 r2c4 cpu_atom/r4c4/ cpu_atom/r8c4/ cpu_core/r1ce/",
        "topdown-retiring topdown-be-bound",
    ),
    (
        "arl-h",
        "cycles instructions r1c4 r2c4 r4c4 r8c4 r4a4 r8a4 cpu_atom/r10c4/ cpu_lowpower/r20c4/ cpu_lowpower/r40c4/ cpu_core/r148/",
        "",
    ),
    ("genoa", "cycles instructions r103 r203 r403 r803 rf03 rc2 rc3 rc4 rc8 r1 page-faults amd_l3/event=4/", ""),
    ("interlagos", "cycles instructions r3 rb r2e r23 r43 r8f r10 r11 r60 r61 rd0", ""),
    (
        "skx",
        "uncore_cha/event=0x11/ uncore_cha/event=0x11,umask=1/ uncore_cha/event=1/ uncore_cha/event=2/ uncore_cha/event=3/ \
         uncore_cha/event=4/ uncore_cha_0/event=5/ uncore_cha_1/event=6/ uncore_imc/event=4/ uncore_imc/event=1/ cycles",
        "uncore_cha/event=0x35,umask=0x21,config1=0x4043300000000/ uncore_cha/event=0x35,umask=0x21,config1=0x4003300000000/ \
         uncore_cha/event=0x36,umask=0x21,config1=0x4043300000000/",
    ),
    (
        "power9",
        "cycles instructions r600f4 r500fa r200f4 r400fa r200f2 r300f2 r100f8 r100f6 r400f6 r4080 r5088",
        "r101e0 r10101e4 r20201e2",
    ),
    ("power10", "cycles instructions r1e r2 r100f8 r100f6 r200f2 r400f6 r400f0 r300f6 r4080", "r2100fc r14240 r14040"),
    ("m1-linux", "r1 r2 r8c r8d r8e r8f r90 r96 r4 r5 r7 r8 rf5 rf6 rf8", ""),
    ("mips-74k", "cycles instructions r2 r3 r4 r5 r82 r83 r85 r86", ""),
    ("visionfive2", "cycles instructions r200 r400 r800 r1000 r4000 FW_ILLEGAL_INSN FW_SET_TIMER", ""),
];

type Sets = Vec<Vec<&'static str>>;

fn runner(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 50, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

/// So many sets of events, each of up to `largest`.
fn sets(events: &'static str, more: &'static str, count: usize, largest: usize) -> impl Strategy<Value = Sets> {
    let all: Vec<_> = events.split_whitespace().chain(more.split_whitespace()).collect();
    prop::collection::vec(subsequence(all, 1..=largest).prop_shuffle(), count.div_ceil(2)..=count)
}

fn braced(events: &[&str]) -> String {
    format!("{{{}}}", events.join(","))
}

/// The fewest runs for these groups, by the check alone: it judges every subset, and the best partition is taken.
/// None if a group fits no run.
fn fewest_runs(pfm: &Pfm, groups: &[Vec<&str>]) -> Option<usize> {
    let subsets = 1 << groups.len();
    let label = |subset: usize| {
        let members = groups.iter().enumerate().filter(|(at, _)| subset >> at & 1 == 1).flat_map(|(_, group)| group);
        let mut events: Vec<_> = members.copied().collect();
        events.sort_unstable();
        events.dedup();
        braced(&events)
    };
    let fits = |subset: usize| {
        pfm.check(label(subset), Levels::default()).unwrap().iter().all(|event| {
            let check = &event.check;
            // The check tells where another order would do. That the plan's order does is checked elsewhere.
            let is_order = check.reason.contains("never moves an event");
            (check.verdict != Verdict::Refused || is_order)
                && !check.warnings.iter().any(|it| it.contains("NMI watchdog"))
        })
    };
    let (mut does_fit, mut fewest) = (vec![true; subsets], vec![Some(0); subsets]);
    for subset in 1..subsets {
        let mut smaller = (0..groups.len()).map(|at| subset & !(1 << at)).filter(|smaller| *smaller != subset);
        does_fit[subset] = smaller.all(|smaller| does_fit[smaller]) && fits(subset);
        let runs = (1..=subset).filter(|run| run & !subset == 0 && does_fit[*run]);
        fewest[subset] = runs.filter_map(|run| Some(fewest[subset & !run]? + 1)).min();
    }
    fewest[subsets - 1]
}

#[test]
fn every_plan_passes_the_check_and_keeps_groups_and_metrics_whole() {
    for (name, events, more) in HOSTS {
        for has_watchdog in [false, true] {
            let pfm = model(name, has_watchdog);
            let test = |(loose, groups, metrics): (Sets, Sets, Sets)| {
                let mut request = PlanRequest::new();
                groups.iter().for_each(|group| _ = request.events(braced(group)));
                request.events(loose.concat().join(","));
                metrics.iter().for_each(|events| _ = request.metric(events.join("+"), events));
                let plan = sound_plan(&pfm, &request);
                let mut planned = plan.events.iter();
                for group in &groups {
                    let runs: Vec<_> =
                        planned.by_ref().take(group.len()).map(|event| event.run.as_ref().ok()).collect();
                    prop_assert!(runs.iter().all(|run| *run == runs[0]), "{group:?} on {name}");
                }
                prop_assert!(planned.all(|event| event.run.is_ok()), "{:?} on {name}", plan.unplanned().last());
                Ok(())
            };
            runner(12)
                .run(&(sets(events, more, 20, 1), sets(events, more, 4, 3), sets(events, more, 4, 6)), test)
                .unwrap();
        }
    }
}

#[test]
fn a_small_plan_has_as_few_runs_as_a_search_of_every_plan_finds() {
    let several_runs = std::cell::Cell::new(0);
    for (number, (name, events, more)) in HOSTS.into_iter().enumerate() {
        for (largest, count) in [(1, 8), (3, 6)] {
            let pfm = model(name, (number + largest / 3) % 2 == 0);
            let test = |groups: Sets| {
                let mut request = PlanRequest::new();
                groups.iter().for_each(|group| _ = request.events(braced(group)));
                let plan = sound_plan(&pfm, &request);
                let fewest = fewest_runs(&pfm, &groups);
                prop_assert_eq!(fewest, plan.unplanned().next().is_none().then_some(plan.runs.len()), "on {}", name);
                prop_assert!(plan.is_minimal(), "on {name}");
                several_runs.set(several_runs.get() + usize::from(fewest > Some(1)));
                Ok(())
            };
            runner(6).run(&sets(events, more, count, largest), test).unwrap();
        }
    }
    assert!(several_runs.get() > 50, "only {} cases needed several runs", several_runs.get());
}

/// Too many for a search, so the proof is the plan's own: it meets its lower bound.
#[test]
fn many_events_without_groups_or_shared_registers_meet_the_lower_bound() {
    for (name, events, _) in HOSTS {
        for has_watchdog in [false, true] {
            let pfm = model(name, has_watchdog);
            // A period makes another attr of the same event.
            let variant = |(event, period): (&str, u32)| match event.strip_suffix('/') {
                Some(terms) if event.starts_with("cpu") => format!("{terms},period={period}000/"),
                None if !event.starts_with("FW_") => format!("{event}/period={period}000/"),
                _ => event.to_owned(),
            };
            let all: Vec<_> = events.split_whitespace().collect();
            let strategy = prop::collection::vec((prop::sample::select(all), 1..20_u32).prop_map(variant), 60..90);
            let test = |events: Vec<String>| {
                let plan = sound_plan(&pfm, PlanRequest::new().events(events.join(",")));
                prop_assert!(
                    plan.is_minimal(),
                    "{} runs for a bound of {} on {name}",
                    plan.runs.len(),
                    plan.lower_bound
                );
                prop_assert!(plan.runs.len() > 1 || name == "visionfive2", "{:?} on {name}", plan.unplanned().next());
                Ok(())
            };
            runner(3).run(&strategy, test).unwrap();
        }
    }
}
