//! A user's file gives the right result, or a message with the file, the row and the cause.

use std::path::Path;

use libpfm::{ErrorKind, Pfm};
use serde_json::{Value, json};

use crate::folders::{folder, linux, load, load_cleanly};
use crate::support::answers::pmu_and_config;
use crate::support::models::{AMD, INTEL, arm_core, with_cpuinfo, x86};

const SPR: &str = "GenuineIntel-6-8F";
const MAP: (&str, &str) = ("mapfile.csv", "GenuineIntel-6-8F,v1,acme,core\n");
const GOOD: (&str, &str) = ("acme/good.json", r#"[{"EventName": "GOOD", "EventCode": "0x11"}]"#);

fn on_spr(folder: &Path) -> Pfm {
    load(x86(INTEL, 6, 0x8f, 8), &["cpu", "uncore_cha_0"], &[folder])
}

fn config(pfm: &Pfm, name: &str) -> Result<u64, ErrorKind> {
    pmu_and_config(pfm, name).map(|(_, config)| config)
}

fn explanation(pfm: &Pfm, name: &str) -> String {
    pfm.explain(name, &pfm.encode(name).unwrap_err()).to_string()
}

#[track_caller]
fn assert_warns(pfm: &Pfm, message: &str) {
    assert!(matches!(pfm.warnings(), [warning] if warning.contains(message)), "{message}: {:?}", pfm.warnings());
}

#[test]
fn a_row_without_a_code_leaves_the_built_in_event_alone() {
    let events = json!([{"EventName": "ex_ret_brn_tkn", "BriefDescription": "Taken"}]);
    let pfm = load(x86(AMD, 25, 0x11, 0), &["cpu"], &[&linux("no-code", "x86", "AuthenticAMD-25-11", events)]);
    assert_warns(&pfm, "events.json: row 1: ex_ret_brn_tkn: it has no EventCode; the built-in event stays 0xc4");
    assert_eq!(config(&pfm, "ex_ret_brn_tkn"), Ok(0xc4));

    let events = json!([{"EventName": "UNC_CHA_TOR_INSERTS.IA", "UMask": "1", "Unit": "CHA", "Counter": "0,1"}]);
    assert_warns(&on_spr(&linux("no-box-code", "x86", SPR, events)), "the built-in event stays 0xc001ff00000135");
}

#[test]
fn a_code_may_be_left_out_where_linux_leaves_it_out() {
    let events = json!([
        {"EventName": "INST_RETIRED.ANY", "UMask": "0x1"},
        {"EventName": "TOPDOWN.SLOTS", "UMask": "0x4", "BriefDescription": "Known to have the code 0"},
        {"EventName": "NEW_FIXED", "UMask": "0x9", "Counter": "Fixed counter 8"},
        {"EventName": "UNC_CHA_NEW_TICKS", "Unit": "CHA", "Counter": "0,1,2,3", "PerPkg": "1"},
    ]);
    let pfm = on_spr(&linux("code-0", "x86", SPR, events));
    assert_eq!(pfm.warnings(), [""; 0]);
    assert_eq!(
        ["TOPDOWN.SLOTS", "NEW_FIXED", "UNC_CHA_NEW_TICKS"].map(|name| config(&pfm, name)),
        [0x400, 0x900, 0].map(Ok)
    );
}

#[test]
fn a_standard_event_comes_from_its_file_or_from_the_architectures_list() {
    let events = json!([{"ArchStdEvent": "SVE_INST_RETIRED"}, {"ArchStdEvent": "own"}, {"ArchStdEvent": "NOWHERE"}]);
    let standard = json!([{"EventName": "OWN", "EventCode": "0x123"}, {"MetricName": "own", "MetricExpr": "1"}]);
    let files = [
        ("mapfile.csv", "0x00000000410fdff0,v1,acme,core".to_owned()),
        ("acme/events.json", events.to_string()),
        ("standard.json", standard.to_string()),
    ];
    let pfm = load(with_cpuinfo("aarch64", arm_core(0, 0x41, 0xdff)), &["cpu"], &[&folder("standard", &files)]);
    assert_eq!([config(&pfm, "SVE_INST_RETIRED"), config(&pfm, "OWN")], [Ok(0x8002), Ok(0x123)]);
    assert_warns(&pfm, "events.json: row 3: the architecture has no event `NOWHERE`");
}

#[test]
fn a_row_that_cannot_be_read_is_named_and_explains_the_failure() {
    let with = |key: &str, value: Value| {
        let mut row = json!({"EventName": "BAD.ROW", "EventCode": "0x12"});
        row[key] = value;
        row
    };
    for (row, cause) in [
        (with("EventCode", json!("")), "it has no EventCode"),
        (with("EventCode", json!(true)), "EventCode is true, which is not a number"),
        (with("EventCode", json!("0x12,zz")), "EventCode is \"0x12,zz\", which is not a number"),
        (with("MSRValue", json!("1,024")), "MSRValue is \"1,024\", which is not a number"),
        (with("UMask", json!("tbd")), "UMask is \"tbd\", which is not a number"),
        (with("UMaks", json!("1")), "unknown key `UMaks`; did you mean UMask?"),
        (with("eventcode", json!("1")), "EventCode is there twice"),
        (with("PEBS", json!("maybe")), "PEBS is \"maybe\", which is not a number"),
        (with("Counter", json!("0;1")), "Counter is \"0;1\", which is not a list of counters"),
        (with("Unit", json!(5)), "Unit is 5, which is not a string"),
        (with("Unit", json!("cpu_cor")), "unknown Unit `cpu_cor`"),
        (with("RdWrMask", json!("1")), "RdWrMask is 0x1, but this unit has no such field"),
    ] {
        let pfm = on_spr(&linux("bad-row", "x86", SPR, json!([{"EventName": "GOOD", "EventCode": "0x11"}, row])));
        let message = format!("events.json: row 2: BAD.ROW: {cause}");
        assert_warns(&pfm, &message);
        assert_eq!([config(&pfm, "GOOD"), config(&pfm, "BAD.ROW")], [Ok(0x11), Err(ErrorKind::NotFound)]);
        assert!(explanation(&pfm, "spr::bad:row:u").contains(&format!("; see {}", pfm.warnings()[0])));
    }
}

#[test]
fn a_kind_of_core_that_the_processor_cannot_have_is_reported() {
    let events = json!([{"EventName": "A", "EventCode": "0x12", "Unit": "cpu_atom"}]);
    let pfm = load(x86(AMD, 25, 0x11, 0), &["cpu"], &[&linux("no-atom", "x86", "AuthenticAMD-25-11", events)]);
    assert_warns(&pfm, "events.json: row 1: A: no PMU of this processor takes the unit `atom`");
}

#[test]
fn a_second_row_of_a_name_is_reported_unless_it_says_the_same() {
    let row = |name, code| json!({"EventName": name, "EventCode": code});
    let pfm = on_spr(&linux("twice", "x86", SPR, json!([row("A", 1), row("a", 2), row("A", 1)])));
    assert_warns(&pfm, "events.json: row 2: a: row 1 has the same name, and is kept");
    assert_eq!(config(&pfm, "A"), Ok(1));

    let files = [
        ("mapfile.csv", format!("{SPR},v1,/a.json,core\n{SPR},v1,/b.json,core\n")),
        ("a.json", json!([row("A", 1)]).to_string()),
        ("b.json", json!([row("A", 2)]).to_string()),
    ];
    let pfm = on_spr(&folder("twice-intel", &files));
    assert_warns(&pfm, "b.json: row 1: A: row 1 of ");
    assert_eq!(config(&pfm, "A"), Ok(1));
}

#[test]
fn events_that_are_not_read_are_reported() {
    let lost = r#"[{"EventName": "LOST", "EventCode": "0x12"}]"#;
    for (files, message) in [
        (&[("lost.json", lost)][..], "lost.json: its events are not read, because no mapfile.csv"),
        (&[("x86/acme/lost.json", r#"[{"ArchStdEvent": "LOST"}]"#)], "lost.json: its events are not read"),
        (&[MAP, GOOD, ("lost.json", lost)], "lost.json: no row of "),
        (&[MAP, GOOD, ("acne/lost.json", lost)], "lost.json: no row of "),
        (&[MAP, GOOD, ("acme/more/lost.json", lost)], "lost.json: no row of "),
        (&[MAP, ("acme/lost.jsn", lost)], "acme: the map leads here, but there is no *.json file"),
        (&[MAP, ("acme/lost.json", lost.trim_matches(['[', ']']))], "lost.json: expected a list of events"),
        (&[MAP, ("acme/lost.json", r#"{"Event": []}"#)], "lost.json: expected a list of events"),
        (&[MAP, ("acme/lost.json", r#"[{}, {"Name": "LOST"}]"#)], "lost.json: row 2: it has no EventName"),
        (&[MAP, ("acme/lost.json", r#"["LOST"]"#)], "lost.json: row 1: expected an object"),
        (&[("mapfile.csv", "GenuineIntel-6-8F,v1,acme,cor"), GOOD], "line 1: unknown type `cor`"),
        (&[("mapfile.csv", "GenuineIntel-6-143,v1,acme,core"), GOOD], "line 1: `GenuineIntel-6-143` matches no"),
    ] {
        let pfm = on_spr(&folder("lost", files));
        assert_warns(&pfm, message);
        assert!(explanation(&pfm, "LOST").contains(message));
    }
}

#[test]
fn a_map_for_other_processors_gives_no_warning_but_explains_a_failure() {
    let pfm = on_spr(&folder("elsewhere", &[("mapfile.csv", "GenuineIntel-6-8E,v1,acme,core"), GOOD]));
    assert_eq!(pfm.warnings(), [""; 0]);
    assert!(explanation(&pfm, "GOOD").contains("has no events for this processor (GenuineIntel-6-8F-8)"));
    assert!(!explanation(&on_spr(&folder("here", &[MAP, GOOD])), "BAD").contains("LIBPFM_EVENT_PATH"));
}

#[test]
fn a_comma_in_a_pattern_ends_no_cell() {
    for map in ["GenuineIntel-6-[0-9A-F]{1,2},v1,acme,core", "\"genuineintel-6-8f\";\"1,5\";acme;CORE"] {
        let pfm = load_cleanly(x86(INTEL, 6, 0x8f, 8), &["cpu"], &[&folder("cells", &[("mapfile.csv", map), GOOD])]);
        assert_eq!(config(&pfm, "GOOD"), Ok(0x11));
    }
}

#[test]
fn what_a_table_file_says_in_vain_is_reported_and_the_rest_holds() {
    for (text, message) in [
        (
            "names intel/saphirerapids-core\n  NEW 1",
            "a.pfm:3: no PMU uses the list `intel/saphirerapids-core`, so the section has no effect; \
             did you mean `intel/sapphirerapids-core`?",
        ),
        ("table sprr\n  NEW 1", "a.pfm:3: no PMU that can be changed uses the table `sprr`"),
        ("table perf\n  NEW 1", "a.pfm:3: no PMU that can be changed uses the table `perf`"),
        ("describe sprr\n  GOOD \"Good\"", "a.pfm:3: no table or list that can be changed matches `sprr`"),
        ("glossary acme*\n  GOOD \"good\"", "a.pfm:3: no table or list that can be changed matches `acme*`"),
        ("describe spr\n  GOD \"Good\"", "a.pfm:3: there is no event `GOD` to describe"),
        ("modifiers intl\n  x 1 \"X\"", "a.pfm:3: no table or PMU uses the modifiers `intl`"),
        ("  -GONE", "a.pfm:1: `intel/sapphirerapids-core` has no `GONE` to remove"),
        ("  OTHER 1 umask=2", "a.pfm:3: `umask=2` is ignored"),
        ("  OTHER 1\n  other 2", "a.pfm:4: `other` is already on line 3, which this one replaces"),
        ("pmu perf type=core encoder=plain \"Mine\"\n  match", "a.pfm:3: the built-in PMU `perf` cannot be changed"),
    ] {
        let text = format!("names intel/sapphirerapids-core\n  GOOD 0x11\n{text}\n");
        let pfm = on_spr(&folder("in-vain", &[("a.pfm", text)]));
        assert_warns(&pfm, message);
        assert_eq!(config(&pfm, "GOOD"), Ok(0x11));
        assert!(explanation(&pfm, "NEW").contains(message));
    }
}

#[test]
fn sections_for_other_processors_give_no_warning() {
    let text = "names amd/zen4-core\n  NEW 1\ndescribe amd/zen4-core\n  NEW \"New\"\n\
        pmu mine type=uncore encoder=plain \"Mine\"\n  match vendor=genuineintel names=n\nnames n\n  GOOD 0x11\n";
    let pfm = load_cleanly(x86(INTEL, 6, 0x8f, 8), &["cpu"], &[&folder("others", &[("a.pfm", text)])]);
    assert_eq!(pmu_and_config(&pfm, "GOOD"), Ok(("mine", 0x11)));
}

#[test]
fn a_built_in_modifier_can_be_redefined() {
    let text = "modifiers intel\n  c 4 integer range=0-3 field=counter_mask \"Narrow\"\n";
    let pfm = load_cleanly(x86(INTEL, 6, 0x8f, 8), &["cpu"], &[&folder("modifier", &[("a.pfm", text)])]);
    assert_eq!(config(&pfm, "L2_RQSTS.MISS:c=3"), Ok(0x300_3f24));
    assert!(config(&pfm, "L2_RQSTS:MISS:c=4").is_err());
}

#[test]
fn an_import_stops_at_a_row_that_it_would_lose() {
    const M1: &str = "src/includes/perfmon_applem1_events.txt";
    for (files, message) in [
        (
            &[("x86/mapfile.csv", MAP.1), ("x86/acme/a.json", r#"[{"EventName": "A"}]"#)][..],
            "row 1: A: it has no EventCode",
        ),
        (
            &[("x86/mapfile.csv", MAP.1), ("x86/acme/a.json", r#"[{"ArchStdEvent": "A"}]"#)],
            "row 1: the architecture has no",
        ),
        (&[("x86/mapfile.csv", MAP.1), ("x86/acme/a.json", GOOD.1), ("x86/acne/b.json", GOOD.1)], "b.json: no row of"),
        (&[(M1, "EVENT_A 0x1 PMC\nUMSK_A 0x0\n")], "line 2: expected EVENT_, UMASK_"),
        (&[(M1, "EVENT_A 0x1 PMC\nEVENT_B 0x2 PMC\nUMASK_B 0x0\n")], "line 1: an event needs a line `UMASK_NAME CODE`"),
        (
            &[(M1, "EVENT_A 0x1 PMC\nUMASK_A 0x0\nEVENT_A 0x2 PMC\nUMASK_A 0x0\n")],
            "line 4: A: line 2 has the same name",
        ),
    ] {
        let checkout = folder("import", files);
        let error = libpfm_import::regenerate(&[&checkout], &checkout.join("out")).unwrap_err().to_string();
        assert!(error.contains(message) && !checkout.join("out").exists(), "{error}");
    }
}

#[test]
fn two_rows_that_ran_together_are_not_mixed() {
    let rows = r#"[{"EventName": "B", "EventCode": "0x1", "UMask": "0x8", "EventName": "C", "EventCode": "0x2"}]"#;
    let map = "GenuineIntel-6-8F,v1,acme,core\n";
    let pfm = on_spr(&folder("joined", &[("mapfile.csv", map), ("acme/joined.json", rows), GOOD]));
    assert_warns(&pfm, "is there twice");
    assert_eq!([config(&pfm, "B"), config(&pfm, "C")], [Err(ErrorKind::NotFound); 2]);
}
