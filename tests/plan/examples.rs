//! One request for each rule that the planner knows.

use libpfm::metrics::Metrics;
use libpfm::{ErrorKind, Host, Options, Pfm, Plan, PlanRequest, Verdict};

use crate::sound::{grid, model, sound_plan};
use crate::support::hosts::{host, host_names};

#[track_caller]
fn plan<'a>(pfm: &'a Pfm, list: &str) -> Plan<'a> {
    sound_plan(pfm, PlanRequest::new().events(list))
}

#[track_caller]
fn runs(name: &str, has_watchdog: bool, list: &str) -> usize {
    let pfm = model(name, has_watchdog);
    let plan = plan(&pfm, list);
    assert_eq!((plan.unplanned().next(), plan.is_minimal()), (None, true));
    plan.runs.len()
}

#[test]
fn fixed_counters_and_masks_are_used() {
    let spr = model("spr", false);
    let full = plan(&spr, "r1c4,r2c4,r4c4,r8c4,r1d1,r2d1,r4d1,r8d1,cycles,instructions,cs");
    let [run] = &grid(&full, "cpu")[..] else { panic!("{} runs", full.runs.len()) };
    assert!(run.ends_with("cycles@fixed1 instructions@fixed0") && run.contains("r8c4@"), "{run}");
    assert_eq!(grid(&full, "software"), ["cs@none"]);
    assert_eq!(runs("spr", false, "r1d1,r2d1,r4d1,r8d1,r10d1"), 2);
}

#[test]
fn the_watchdog_takes_a_counter_if_the_host_or_the_request_says_so() {
    let six = "r1,r2,r4,r5,r6,r7";
    assert_eq!([runs("genoa", false, six), runs("genoa", true, six)], [1, 2]);
    let untold = Pfm::with(Host::named("genoa").unwrap(), &Options::default());
    let assumed = plan(&untold, six);
    assert!(assumed.runs.len() == 1 && assumed.watchdog.is_none() && assumed.notes[0].contains("NMI watchdog"));
    assert_eq!(plan(&untold, "r1,r2").notes, [""; 0]);
    assert_eq!(untold.plan(PlanRequest::new().events(six).watchdog(true)).unwrap().runs.len(), 2);
    let on = model("genoa", true);
    assert!(plan(&on, &format!("{{{six}}}")).unplanned().all(|(_, reason)| reason.contains("nmi_watchdog to 0")));
}

#[test]
fn shared_registers_pairs_and_errata_limit_a_run() {
    let offcore = |values: &[u32]| {
        values.iter().map(|it| format!("cpu/config=0x12a,config1={it}/")).collect::<Vec<_>>().join(",")
    };
    assert_eq!([runs("spr", false, &offcore(&[1, 2])), runs("spr", false, &offcore(&[1, 2, 4, 8, 16]))], [1, 3]);
    assert_eq!(runs("spr", false, "FRONTEND_RETIRED.L1I_MISS,FRONTEND_RETIRED.L2_MISS"), 2);
    assert_eq!([runs("genoa", false, "r103,r203,r403"), runs("genoa", false, "r103,r203,r403,r1")], [1, 2]);
    assert_eq!([runs("haswell", false, "r1d1,r1c4,r2c4"), runs("haswell", false, "r4c4,r1c4,r2c4")], [2, 1]);
}

/// The greedy packing pairs the events that halve a run, and so leaves those for counter 2 a run each.
#[test]
fn exchanges_mend_a_greedy_packing_that_is_too_large_to_search() {
    let with_periods =
        |event: &str, count| Vec::from_iter((1..=count).map(|period| format!("{event}/period={period}000/")));
    let haswell = model("haswell", false);
    let plan = plan(&haswell, &[with_periods("r1d1", 30), with_periods("r148", 26)].concat().join(","));
    assert_eq!((plan.runs.len(), plan.lower_bound), (28, 28));
}

#[test]
fn top_down_gets_one_leader() {
    let spr = model("spr", true);
    let plan = sound_plan(&spr, PlanRequest::new().events("cycles,topdown-retiring").events("{r1c4,topdown-fe-bound}"));
    assert_eq!(grid(&plan, "cpu"), ["slots@fixed3 cycles@0 topdown-retiring@none r1c4@1 topdown-fe-bound@none"]);
    assert!(plan.runs[0].counters[0].counter.is_added);
    assert_eq!(runs("spr", false, "topdown-retiring:u,topdown-retiring:k"), 2);
}

#[test]
fn events_are_put_in_the_order_that_the_driver_needs() {
    let m1 = model("m1-linux", false);
    let ordered = grid(&plan(&m1, "{r4,r5,r7,r8,r8d,r8e,r1}"), "apple_firestorm_pmu");
    assert!(ordered.len() == 1 && ordered[0].contains("r1@7"), "{ordered:?}");
    assert_eq!(runs("mips-74k", false, "cycles,instructions,r2,r4"), 1);
    // An event of POWER9's L2 counts only behind one of its set on counter 4.
    let power9 = model("power9", false);
    assert_eq!(grid(&plan(&power9, "r16080,r46080"), "cpu"), ["r46080@4 r16080@1"]);
    assert!(plan(&power9, "r16080").unplanned().next().unwrap().1.contains("names counter 4"));
}

#[test]
fn the_kernels_substitutes_are_used() {
    assert_eq!(runs("power10", false, "r1e,r2,r100f8,r200f2,r300f6,r400f6"), 1);
    let power9 = model("power9", false);
    let plan = plan(&power9, "r1e,r100f8,r200f2,r300f6,r400f6");
    assert_eq!(grid(&plan, "cpu"), ["r1e@6 r100f8@1 r200f2@2 r300f6@3 r400f6@4"]);
    assert!(plan.notes[0].starts_with("in run 1, the group fits only if it counts for a task"));
}

#[test]
fn boxes_and_kinds_of_core_go_side_by_side() {
    let spr = model("spr", false);
    let plan = plan(&spr, "r1d1,r2d1,r4d1,r8d1,r10d1,cas_count_read,UNC_M_CAS_COUNT.RD,UNC_CHA_CLOCKTICKS");
    assert_eq!((plan.runs.len(), plan.runs[0].counters.len()), (2, 4 + 8 + 60));
    assert_eq!(plan.runs.iter().map(|run| run.highest_paranoid()).collect::<Vec<_>>(), [0, 1]);
    let [in_mebibytes, in_lines] = [&plan.events[5], &plan.events[6]];
    assert_eq!(in_mebibytes.places, in_lines.places);
    assert_eq!([in_mebibytes.counters[0].scale, in_lines.counters[0].scale], [1.0 / 16384.0, 1.0]);
    assert_eq!(plan.runs[0].counters[in_lines.places[0]].also, ["UNC_M_CAS_COUNT.RD"]);
    assert_eq!(runs("adl", false, "r1c4,r2c4,r4c4,r8c4,r10c4,r20c4,cpu_core/r40c4/,cpu_core/r80c4/"), 1);
}

#[test]
fn a_metric_stays_in_one_run_and_may_repeat_an_event() {
    let u74 = model("u74", false);
    let mut request = PlanRequest::new();
    request.metric("a", ["r200", "r400"]).metric("b", ["r200", "r800"]).metric("c", ["r200", "r400", "r1000"]);
    let plan = sound_plan(&u74, request.metric("d", ["r2000", "bogus"]));
    assert_eq!(grid(&plan, "cpu"), ["r200@3 r400@4", "r200@3 r800@4", "r1000@3"]);
    assert_eq!(
        plan.metrics.iter().map(|metric| metric.split.is_some()).collect::<Vec<_>>(),
        [false, false, true, false]
    );
    assert!(matches!(plan.unplanned().collect::<Vec<_>>()[..], [("d", reason)] if reason.starts_with("bogus: ")));
}

#[test]
fn ties_tell_which_counters_of_a_group_are_needed_together() {
    let (spr, mut request) = (model("spr", false), PlanRequest::new());
    let plan = sound_plan(
        &spr,
        request.events("r1c4,{r2c4,r4c4},r8c4").metric("a", ["r8c4", "r10c4"]).metric("b", ["r10c4", "r20c4"]),
    );
    assert_eq!(Vec::from_iter(plan.runs[0].counters.iter().map(|it| it.tie)), [0, 1, 1, 3, 3, 3]);
}

#[test]
fn a_metric_takes_the_generic_events_that_were_asked_for() {
    for (name, native) in [("genoa", "RETIRED_INSTRUCTIONS"), ("spr", "INST_RETIRED.ANY_P"), ("grace", "INST_RETIRED")]
    {
        let pfm = model(name, false);
        let plan = sound_plan(&pfm, PlanRequest::new().events("instructions").metric("it", [native]));
        assert_eq!(plan.runs[0].counters.len(), 1, "{name}");
    }
    // On RISC-V, the generic event 1 is not the selector 1.
    let c910 = model("c910", false);
    assert_eq!(
        sound_plan(&c910, PlanRequest::new().events("instructions").metric("it", ["r1"])).runs[0].counters.len(),
        2
    );
}

#[test]
fn what_cannot_be_counted_is_named_and_the_rest_is_planned() {
    let spr = model("spr", false);
    let mut request = PlanRequest::new();
    request.events("bogus,{cycles,r1c4:pp},{r1d1,r2d1,r4d1,r8d1,r10d1},cpu/event=0xc4,pc=1/").events("{cycles");
    let plan = sound_plan(&spr, request.events("{r2c4,r4c4:D}"));
    let names: Vec<_> = plan.unplanned().map(|(name, _)| name).collect();
    assert_eq!(names, ["bogus", "r1c4:pp", "r1d1", "r2d1", "r4d1", "r8d1", "r10d1", "{cycles", "r2c4", "r4c4:D"]);
    assert_eq!(grid(&plan, "cpu"), ["cycles@fixed1 cpu/event=0xc4,pc=1/@0"]);
    assert_eq!(plan.runs[0].counters[1].check.verdict, Verdict::Miscounts);
    let nothing = sound_plan(&spr, &PlanRequest::new());
    assert!(nothing.runs.is_empty() && nothing.is_minimal());
}

#[test]
fn pinned_and_exclusive_groups_keep_their_leaders() {
    let spr = model("spr", false);
    let plan = plan(&spr, "r1c4,{r2c4,cs}:D,r4c4:D,{r8c4,r10c4}:e,{cs,page-faults}");
    let leaders = |run: usize| plan.runs[run].counters.iter().map(|it| it.counter.leader).collect::<Vec<_>>();
    assert_eq!((leaders(0), leaders(1)), (vec![0, 1, 1, 3, 4, 4], vec![0, 0]));
}

#[test]
fn a_pmu_without_rules_is_said_to_have_none() {
    let power7 = model("power7", false);
    let plan = plan(&power7, "r1,r2,r3,r4,r5");
    assert_eq!(plan.notes, ["we have no rules for cpu; the plan assumes 4 general counters"]);
    assert!(plan.runs.len() == 2 && plan.runs[0].counters.iter().all(|it| it.hardware.is_none()));
}

#[test]
fn the_built_in_metrics_of_every_host_are_planned() {
    let mut planned = 0;
    for pfm in host_names().iter().map(|name| host(name)) {
        let (metrics, mut request) = (Metrics::new(&pfm), PlanRequest::new());
        for definition in metrics.definitions().filter(|it| !it.name().starts_with("PAPI_")) {
            request.metric(definition.name(), metrics.resolve(definition).unwrap().events());
        }
        planned += sound_plan(&pfm, &request).metrics.iter().filter(|metric| metric.problem.is_none()).count();
    }
    assert!(planned > 500, "{planned}");
}

#[test]
fn a_request_past_the_limit_is_refused() {
    let (genoa, mut request) = (model("genoa", false), PlanRequest::new());
    (1..=10_001).for_each(|period| _ = request.events(format!("rc0/period={period}/")));
    assert_eq!(genoa.plan(&request).unwrap_err().kind(), ErrorKind::TooMany);

    // Each counts on 96 boxes.
    let gnr = host("intel-gnr");
    let error = gnr.plan(PlanRequest::new().events(["UNC_CHA_CLOCKTICKS"; 1400].join(","))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooMany);
}
