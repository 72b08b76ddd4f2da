//! LIKWID's groups and lists of events.

use serde_json::Value;

use crate::loading::{Loaded, load, sample, scratch, written};
use crate::support::hosts::{SPR, ZEN4, changed_host, host};

#[test]
fn events_come_from_the_list_for_their_counter() {
    let pfm = host(ZEN4);
    let loaded = load(&pfm, &[sample("likwid")]);
    let ratio = "MIXED.misses_per_instruction_l1";
    assert_eq!(loaded.value(ratio, &[(0x1_0000_188e, 5.0), (0xc0, 20.0)]), Some(0.25));
    assert_eq!(loaded.events("MIXED.shared_misses"), [(11, 0x104)]);
    // A threshold of 2 and the edge from the list, and the inversion from the group.
    assert_eq!(loaded.events("MIXED.bursts"), [(4, 0x1_0284_1f8e)]);
    assert_eq!(loaded.events("MIXED.loads"), [(4, 0x129)]);
}

#[test]
fn special_registers_become_linuxs_events() {
    let pfm = host(ZEN4);
    let mut loaded = load(&pfm, &[sample("likwid/groups/zen4/MIXED.txt")]);
    loaded.metrics.set_constant("system_tsc_freq", 2e9);
    // APERF and MPERF.
    assert_eq!(loaded.value("MIXED.clock", &[(0x1, 300.0), (0x2, 200.0)]), Some(3000.0));
    assert_eq!(loaded.value("MIXED.power", &[(0x2, 90.0 * 2f64.powi(32))]), Some(45.0));
    assert_eq!(loaded.metrics.select("mixed.power")[0].unit(), "W");

    let pfm = host(SPR);
    let loaded = load(&pfm, &[sample("likwid")]);
    assert_eq!(loaded.value("SHARES.front", &[(0x400, 50.0), (0x8200, 10.0)]), Some(20.0));
    assert_eq!(loaded.events("SHARES.reads_per_instruction"), [(71, 0xc8_17fe_0000_0135), (0, 1)]);
}

#[test]
fn a_box_is_counted_in_each_package_and_an_absent_one_is_zero() {
    let pfm = host(ZEN4);
    let loaded = load(&pfm, &[sample("likwid")]);
    assert_eq!(loaded.events("MIXED.written"), [(12, 0x20a), (23, 0x20a)]);
    assert_eq!(loaded.value("MIXED.written", &[(0x20a, 1e6)]), Some(64.0));

    let two_packages = changed_host(ZEN4, |host| {
        for number in 12..24 {
            let mut device = host["devices"]["amd_umc_0"].clone();
            (device["type"], device["cpumask"]) = (Value::from((100 + number).to_string()), "96".into());
            host["devices"][format!("amd_umc_{number}")] = device;
        }
    });
    let events = load(&two_packages, &[sample("likwid")]).events("MIXED.written");
    assert_eq!(events.iter().map(|(device, _)| *device).collect::<Vec<_>>(), [12, 112, 23, 123]);
}

#[test]
fn a_group_elsewhere_finds_the_list_in_another_path() {
    let group = scratch("likwid/MINE.txt", "EVENTSET\nPMC0 DONE\nMETRICS\nDone PMC0\n");
    let pfm = host(ZEN4);
    assert_eq!(load(&pfm, &[group.clone(), sample("likwid")]).events("MINE.done"), [(4, 0xc0)]);
    assert!(load(&pfm, &[group]).error("MINE.done").ends_with("list of events for this processor was not found"));
}

#[test]
fn what_cannot_be_counted_is_named() {
    let pfm = host(ZEN4);
    let loaded = load(&pfm, &[sample("likwid")]);
    assert!(
        loaded
            .error("MIXED.unknown")
            .ends_with("NO_SUCH_THING on PMC4: LIKWID's list has no such event for that counter")
    );
    assert!(loaded.error("MIXED.heat").contains("only LIKWID's direct access"));
    assert!(loaded.error("MIXED.typo").ends_with("`PMC5` is not one of the events that it lists"));
    assert!(load(&host(SPR), &[sample("likwid")]).error("SHARES.stacked").ends_with("no device uncore_hbm"));
}

/// A group whose `METRICS` start on line 5.
fn group<'a>(pfm: &'a libpfm::Pfm, name: &str, metrics: &str) -> Loaded<'a> {
    written(pfm, &format!("{name}/G.txt"), &format!("EVENTSET\nPMC0 DONE # all\nPMC1 FETCH_MISS\nMETRICS\n{metrics}\n"))
}

const COUNTS: [(u64, f64); 2] = [(0xc0, 4.0), (0x1_0000_188e, 2.0)];

#[test]
fn a_row_is_read_as_meant() {
    let cases = [
        ("Cube PMC0^3", "cube", 64.0),
        ("Cube PMC0 ^ 3", "cube", 64.0),
        ("Root 3*PMC0^0.5", "root", 6.0),
        ("Tower PMC1^3^2", "tower", 512.0),
        ("Signs -PMC0^2*PMC1^-1", "signs", -8.0),
        ("Fraction 5.5%PMC1", "fraction", 1.5),
        ("Share PMC0/PMC1 # of 500", "share", 2.0),
        ("Share PMC0 / PMC1 #per unit of time", "share", 2.0),
        ("Answer 42 # of 500", "answer", 42.0),
        ("Total # of loads PMC0", "total_of_loads", 4.0),
        ("Level 2 # of loads PMC0", "level_2_of_loads", 4.0),
        ("Rest PMC0 -PMC1", "rest", 2.0),
        ("Rest PMC0- PMC1", "rest", 2.0),
        ("Rest 2*PMC0 -PMC1 -1", "rest", 5.0),
        ("Negated count -PMC1", "negated_count", -2.0),
        ("Share in % 100*PMC1/PMC0", "share_in", 50.0),
        ("Count of PMC0 PMC0", "count_of_pmc0", 4.0),
        ("Long waits PMC1", "long_waits", 2.0),
        ("Short run [s] time", "short_run", 2.0),
    ];
    let pfm = host(ZEN4);
    for (row, name, value) in cases {
        let loaded = group(&pfm, "meant", row);
        assert_eq!((loaded.value(&format!("G.{name}"), &COUNTS), loaded.problems()), (Some(value), vec![]), "{row}");
    }
}

#[test]
fn a_row_that_may_mean_two_things_is_refused_with_its_line() {
    let cases = [
        ("Rest 1 -PMC1/PMC0", "`-` may subtract or be a sign"),
        ("Loads - PMC0", "`-` may end the label"),
        ("Rest PMC0 % PMC1", "`%` may end the label"),
        ("Share PMC0/PMC1 # was PMC1", "both sides of `#`"),
        ("Share PMC0/PMC1 // of 500", "the label names a counter"),
        ("Bytes PMC0 64", "the label names a counter"),
        ("Edges PMC0:EDGEDETECT", "has other options than PMC0"),
    ];
    let pfm = host(ZEN4);
    for (row, cause) in cases {
        let loaded = group(&pfm, "doubt", row);
        let error = loaded.metrics.get(loaded.names("G")[0]).unwrap_err().to_string();
        assert!(error.contains("doubt/G.txt: line 5: G.") && error.contains(cause), "{error}");
    }
}

#[test]
fn prose_is_no_metric() {
    let pfm = host(ZEN4);
    for end in
        ["LONG Written in 2019\nUses PMC0", "\nLONG Uses PMC0", "Long:\nUses PMC0", "SHORT Version 2", "LUA\nx = 1"]
    {
        let loaded = group(&pfm, "prose", &format!("Done PMC0\n{end}"));
        assert_eq!((loaded.names("G"), loaded.problems()), (vec!["G.done"], vec![]), "{end}");
    }
    let loaded = group(&pfm, "prose", "Done PMC0\n\nMisses PMC1\nWritten in 2019\nThis takes some time");
    assert_eq!(loaded.names("G"), ["G.done", "G.misses"]);
    let starts: Vec<_> = loaded.problems().iter().map(|problem| problem[..16].to_owned()).collect();
    assert_eq!(starts, ["line 7: read as ", "line 8: left out", "line 9: left out"]);

    let early = written(&pfm, "EARLY.txt", "LONG\nProse first\nEVENTSET\nPMC0 DONE\nMETRICS\nDone PMC0\n");
    assert_eq!(early.value("EARLY.done", &COUNTS), Some(4.0));
}

#[test]
fn labels_that_fold_to_one_name_all_stay() {
    let pfm = host(ZEN4);
    let loaded = group(&pfm, "fold", "Rate 3 [a] 1\nRate [a] 2\nRATE [b] 3\nrate! 4\nRate 4 [a] 5");
    let names = ["G.rate_3", "G.rate", "G.rate_3_3", "G.rate_4_4", "G.rate_4"];
    assert_eq!(loaded.names("G"), names);
    assert_eq!(names.map(|name| loaded.value(name, &[]).unwrap()), [1.0, 2.0, 3.0, 4.0, 5.0]);
}

#[test]
fn a_fixed_counter_minds_its_event_and_options() {
    let pfm = host("intel-skx");
    let one = |row: &str, formula: &str| written(&pfm, "FIXED.txt", &format!("EVENTSET\n{row}\nMETRICS\nM {formula}"));
    let counted = [
        ("FIXC1:ANYTHREAD CPU_CLK_UNHALTED_CORE", "FIXC1", (4, 0x20_003c)),
        ("FIXC0 INSTR_RETIRED_ANY:ANYTHREAD", "FIXC0", (4, 0x20_00c0)),
        ("FIXC0 INSTR_RETIRED_ANY", "FIXC2:ANYTHREAD", (4, 0x20_0300)),
        ("FIXC1:KERNEL CPU_CLK_UNHALTED_CORE", "FIXC1", (0, 0)),
    ];
    for (row, formula, event) in counted {
        assert_eq!(one(row, formula).events("FIXED.m"), [event], "{row}");
    }
    let refused = [
        ("FIXC1 INSTR_RETIRED_ANY", "FIXC1", "counts only CPU_CLK_UNHALTED_CORE"),
        ("TMA0 BACKEND_BOUND", "TMA0", "counts only RETIRING"),
        ("FIXC1:INVERT CPU_CLK_UNHALTED_CORE", "FIXC1", "has no option INVERT"),
        ("PWR0:ANYTHREAD PWR_PKG_ENERGY", "PWR0", "has no option ANYTHREAD"),
        ("FIXC0 INSTR_RETIRED_ANY\nFIXC0:ANYTHREAD INSTR_RETIRED_ANY", "FIXC0", "line 3 gives FIXC0 a second event"),
    ];
    for (row, formula, cause) in refused {
        let error = one(row, formula).error("FIXED.m");
        assert!(error.ends_with(cause), "{error}");
    }
    let pfm = host(SPR);
    let loaded = written(&pfm, "BOX.txt", "EVENTSET\nCBOX0FIX QUEUE_READS\nMETRICS\nM CBOX0FIX");
    assert!(loaded.error("BOX.m").ends_with("no such event for that counter"));
}

#[test]
fn a_groups_option_replaces_the_lists() {
    let pfm = host(ZEN4);
    let loaded = written(&pfm, "OPTION.txt", "EVENTSET\nPMC0:THRESHOLD=0x4 FETCH_BURSTS\nMETRICS\nM PMC0");
    assert_eq!(loaded.events("OPTION.m"), [(4, 0x1_0404_1f8e)]);
}

#[test]
fn no_row_is_lost_or_cut_in_silence() {
    let pfm = host(ZEN4);
    let labels = group(&pfm, "labels", "Long latency share 5\nQ PMC1\nShort run time time\nR PMC0");
    assert_eq!(labels.names("G.*"), ["G.long_latency_share", "G.q", "G.short_run_time", "G.r"]);
    let outside = group(&pfm, "outside", "P PMC0\n\nSHORT text\nQ PMC1");
    assert_eq!(outside.problems(), ["line 8: left out: it reads as a metric, but is outside METRICS"]);
    let prose = group(&pfm, "sentence", "P PMC0\n\nAll is counted on PMC0");
    assert_eq!((prose.names("G.*"), prose.problems().len()), (vec!["G.p"], 1));
    let cut = group(&pfm, "cut", "E PMC0\n + PMC1\nD PMC0 \u{2212} PMC1");
    assert!(cut.error("G.e").contains("next line") && cut.error("G.d_pmc0").contains("as an operator"));
}
