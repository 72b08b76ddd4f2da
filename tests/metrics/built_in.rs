//! The built-in metrics beyond PAPI's presets: that they can be counted, their values, and what a host lacks.

use libpfm::metrics::{Cause, Metrics};
use libpfm::{Host, Model, Options, Pfm, PlanRequest, Verdict};

use crate::loading::load;
use crate::support::hosts::{SPR, ZEN4, changed_host, host};

fn named(name: &str) -> Pfm {
    Pfm::with(Host::named(name).unwrap(), &Options::default())
}

fn plan_for(metrics: &Metrics, patterns: &[&str]) -> PlanRequest {
    let mut request = PlanRequest::new();
    for definition in patterns.iter().flat_map(|pattern| metrics.select(pattern)) {
        match metrics.resolve(definition) {
            Ok(metric) => _ = request.metric(metrics.label(definition), metric.events()),
            // A K3 offers some presets only to a pinned task.
            Err(error) => assert!(error.to_string().contains("the harts differ"), "{error}"),
        }
    }
    request
}

#[test]
fn every_metric_passes_the_check_and_is_planned() {
    for model in Model::all() {
        let pfm = named(model.name());
        // Linux refuses every event of a core for which it has no driver.
        if !pfm.detection().has_core_device {
            continue;
        }
        let plan = pfm.plan(&plan_for(&Metrics::new(&pfm), &["*"])).unwrap();
        assert_eq!(Vec::from_iter(plan.unplanned()), [], "{}", model.name());
        for counter in plan.runs.iter().flat_map(|run| &run.counters) {
            let is_wrong = matches!(counter.check.verdict, Verdict::Refused | Verdict::Miscounts);
            assert!(!is_wrong, "{}: {}: {}", model.name(), counter.counter.name, counter.check.reason);
        }
    }
}

#[test]
fn a_roofline_with_top_down_takes_the_fewest_runs() {
    // Zen 4 and Grace need eight general counters and have six.
    for (name, runs) in [("ice-lake-sp", 1), ("sapphire-rapids", 1), ("granite-rapids", 1), ("genoa", 2), ("grace", 2)]
    {
        let pfm = named(name);
        let plan = pfm.plan(&plan_for(&Metrics::new(&pfm), &["roofline", "topdown"])).unwrap();
        assert_eq!((plan.runs.len(), plan.metrics.iter().any(|it| it.split.is_some())), (runs, false), "{name}");
    }
    let pfm = named("sapphire-rapids");
    let plan = pfm
        .plan(&plan_for(&Metrics::new(&pfm), &["roofline", "topdown", "topdown2", "power", "ipc", "frequency"]))
        .unwrap();
    assert_eq!(plan.runs.len(), 1);
}

#[test]
fn the_second_level_divides_the_first() {
    // The fields add up to 500 where the slots are 1,000, so each counts double. 10 slots were dropped.
    let fields = [200.0, 45.0, 105.0, 150.0, 50.0, 35.0, 65.0, 100.0];
    let mut spr: Vec<_> = (0x80..).map(|umask| umask << 8).zip(fields).collect();
    spr.extend([(0x400, 1000.0), (0x10ad, 10.0)]);
    let zen4 = [
        (0x76, 100.0),
        (0xc1, 240.0),
        (0x7aa, 300.0),
        (0x1_0000_01a0, 120.0),
        (0x1_0000_1ea0, 150.0),
        (0x1_0000_00c2, 60.0),
        (0xc3, 9.0),
        (0x96, 1.0),
        (0x1_0600_01a0, 15.0),
        (0xa2d6, 40.0),
        (0x02d6, 50.0),
    ];
    // In order: light, heavy, mispredicts, clears, latency, bandwidth, memory and core.
    let cases: [(_, &[_], _); 2] = [
        (SPR, &spr, [30.0, 10.0, 7.0, 3.0, 12.0, 8.0, 20.0, 10.0]),
        (ZEN4, &zen4, [30.0, 10.0, 9.0, 1.0, 15.0, 5.0, 20.0, 5.0]),
    ];
    for (name, counts, expected) in cases {
        let pfm = host(name);
        let loaded = load(&pfm, &[]);
        let children = loaded.metrics.select("topdown2");
        assert_eq!(Vec::from_iter(children.iter().map(|it| loaded.value(it.name(), counts).unwrap())), expected);
        for (pair, shares) in children.chunks(2).zip(expected.chunks(2)) {
            assert_eq!(pair[0].parent(), pair[1].parent());
            assert_eq!(loaded.value(pair[0].parent().unwrap(), counts), Some(shares[0] + shares[1]), "{name}");
        }
    }
}

#[test]
fn without_the_topdown_events_general_counters_serve() {
    let pfm = changed_host(SPR, |host| {
        let files = host["devices"]["cpu"].as_object_mut().unwrap();
        files.retain(|file, _| !file.starts_with("events/topdown") && file != "events/slots");
    });
    let loaded = load(&pfm, &[]);
    let counts = [(0x1a4, 1000.0), (0x2c2, 400.0), (0x19c, 210.0), (0x10ad, 10.0), (0x2a4, 300.0), (0x10a4, 200.0)];
    let names = ["retiring", "bad_speculation", "frontend_bound", "backend_bound", "memory_bound", "core_bound"];
    let shares = names.map(|name| loaded.value(&format!("topdown_{name}"), &counts).unwrap());
    assert_eq!(shares, [40.0, 10.0, 20.0, 30.0, 20.0, 10.0]);
}

#[test]
fn misses_are_per_thousand_instructions() {
    let spr = [(0xc0, 4000.0), (0x151, 80.0), (0x2724, 40.0), (0x412e, 20.0), (0xc5, 8.0), (0xe12, 3.0), (0xe13, 1.0)];
    let genoa = [(0xc0, 4000.0), (0xe060, 80.0), (0x964, 40.0), (0x104, 20.0), (0xc3, 8.0), (0xf045, 4.0)];
    let grace = [(0x8, 4000.0), (0x3, 80.0), (0x17, 40.0), (0x37, 20.0), (0x22, 8.0), (0x34, 4.0)];
    for (name, counts) in [("sapphire-rapids", &spr[..]), ("genoa", &genoa), ("grace", &grace)] {
        let pfm = named(name);
        let loaded = load(&pfm, &[]);
        let values = Vec::from_iter(loaded.names("mpki").iter().map(|name| loaded.value(name, counts).unwrap()));
        assert_eq!(values, [20.0, 10.0, 5.0, 2.0, 1.0], "{name}");
    }
}

#[test]
fn the_frequency_comes_from_a_constant_clock_or_the_tasks_time() {
    let pfm = named("sapphire-rapids");
    let mut loaded = load(&pfm, &[]);
    loaded.metrics.set_constant("system_tsc_freq", 2e9);
    assert_eq!(loaded.value("frequency", &[(0x3c, 300.0), (0x300, 200.0)]), Some(3.0));
    // The task's clock is software event 1, in nanoseconds.
    assert_eq!(load(&named("grace"), &[]).value("frequency", &[(0x11, 6e9), (1, 2e9)]), Some(3.0));
    assert!(Metrics::new(&named("rk3588")).select("frequency").is_empty());
}

#[test]
fn what_a_host_lacks_is_named_with_the_cause() {
    let pfm = changed_host(SPR, |host| {
        host["devices"].as_object_mut().unwrap().retain(|device, _| !device.starts_with("uncore"));
    });
    let (metrics, cause) = (Metrics::new(&pfm), "Linux shows no memory controller whose events we know");
    assert_eq!(Vec::from_iter(metrics.select("roofline").iter().map(|it| it.name())), ["flops"]);
    let [lack] = &metrics.lacks("Roofline")[..] else { panic!() };
    assert!(lack.starts_with(&format!("this host has no operational_intensity, memory_bandwidth: {cause}")), "{lack}");
    assert!(metrics.why_none("memory").contains(cause));
    let error = metrics.get("memory_bandwidth").unwrap_err();
    assert!(*error.cause() == Cause::NotFound && error.to_string().contains(cause), "{error}");
    assert_eq!([metrics.lacks("presets"), metrics.lacks("topdown"), metrics.lacks("nonsense")], [[""; 0]; 3]);

    // Work on a small core must not go uncounted in silence.
    let pfm = named("alder-lake");
    let metrics = Metrics::new(&pfm);
    assert!(metrics.lacks("flops")[0].starts_with("this host has no adl_grt::flops: "));
    assert_eq!(metrics.lacks("adl_glc::flops"), [""; 0]);
}

#[test]
fn a_metric_that_joins_cores_and_boxes_says_so() {
    let has_caveat = |host, name| Metrics::new(&named(host)).get(name).unwrap().caveat().is_some();
    assert!(has_caveat("sapphire-rapids", "operational_intensity") && has_caveat("genoa", "l3_mpki"));
    assert!(!has_caveat("sapphire-rapids", "memory_bandwidth") && !has_caveat("sapphire-rapids", "l3_mpki"));
    // Its cores count the traffic themselves.
    assert!(!has_caveat("a64fx", "operational_intensity"));
}

#[test]
fn a_remark_goes_to_what_is_built_on_it_and_one_on_papi_does_not() {
    let pfm = named("sapphire-rapids");
    let metrics = Metrics::new(&pfm);
    let says = |name, words| metrics.definition(name).unwrap().description().contains(words);
    assert!(says("flops", "Half precision") && !says("flops_dp", "Half precision"));
    assert!(says("PAPI_L2_TCM", "PAPI's counts prefetches") && !says("l2_mpki", "PAPI's"));
}

#[test]
fn the_errata_of_arm_servers_are_avoided() {
    let refills = [(0x16, 100.0), (0x17, 40.0), (0x325, 6.0), (0x326, 4.0)];
    let pfm = named("a64fx");
    let loaded = load(&pfm, &[]);
    assert_eq!(["PAPI_L2_TCM", "PAPI_L2_TCH"].map(|name| loaded.value(name, &refills)), [Some(30.0), Some(70.0)]);

    let pfm = named("ampereone");
    let metrics = Metrics::new(&pfm);
    for name in ["PAPI_STL_ICY", "PAPI_LD_INS"] {
        assert!(metrics.why_none(name).contains("AC03_CPU_"), "{name}");
    }
    let ampere = [(0x11, 100.0), (0x3a, 160.0), (0x3b, 200.0), (0x3d, 120.0)];
    let olympus = [(0x1e1, 1000.0), (0x3f, 500.0), (0x3a, 80.0), (0x3b, 100.0), (0x3d, 300.0), (0x1e2, 200.0)];
    let with_slots = changed_host("arm-ampereone", |host| {
        let devices = host["devices"].as_object_mut().unwrap();
        devices.iter_mut().filter(|it| it.0.starts_with("armv8")).for_each(|it| it.1["caps/slots"] = "0x4".into());
    });
    for (pfm, counts) in [(with_slots, &ampere[..]), (host("arm-olympus"), &olympus)] {
        let loaded = load(&pfm, &[]);
        let shares = Vec::from_iter(loaded.names("topdown").iter().map(|name| loaded.value(name, counts).unwrap()));
        assert_eq!(shares, [40.0, 10.0, 20.0, 30.0]);
    }
}
