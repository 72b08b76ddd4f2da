//! The conversion of vendors' files, on small ones written for the purpose.

use std::fs;
use std::path::{Path, PathBuf};

use libpfm_import::{regenerate, write_descriptions};
use serde_json::json;

/// A scratch folder, emptied at the start so that a failed test leaves its files to look at.
struct Folder(PathBuf);

impl Folder {
    fn new(name: &str) -> Self {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("convert").join(name);
        let _ = fs::remove_dir_all(&path);
        Self(path)
    }

    fn write(&self, path: &str, content: impl ToString) -> &Self {
        let path = self.0.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content.to_string()).unwrap();
        self
    }

    fn import(&self, checkouts: &[&str]) -> Result<(), String> {
        let checkouts: Vec<_> = checkouts.iter().map(|checkout| self.0.join(checkout)).collect();
        regenerate(&checkouts, &self.0.join("tables")).map(drop).map_err(|error| error.to_string())
    }

    /// A file's lines without comments and indentation.
    fn lines(&self, path: &str) -> Vec<String> {
        let text = fs::read_to_string(self.0.join(path)).unwrap();
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).map(Into::into).collect()
    }

    fn linux_x86(&self, pattern: &str, chip: &str, events: serde_json::Value) -> &Self {
        self.write(
            "linux/x86/mapfile.csv",
            format!("Family-model,Version,Filename,EventType\n{pattern},v1,{chip},core\n"),
        )
        .write(&format!("linux/x86/{chip}/events.json"), events)
    }
}

#[test]
fn intel_core_fields_land_on_their_bits() {
    let folder = Folder::new("intel-core");
    let events = json!([
        {"EventName": "A.STALLS", "EventCode": "0xA3", "UMask": "0x4", "CounterMask": "12", "Invert": "1", "EdgeDetect": "1"},
        {"EventName": "B.WIDE", "EventCode": "0xc4", "UMask": "0x101", "PEBS": "2", "Unit": "cpu_atom"},
        {"EventName": "OCR.X.Y", "EventCode": "0x2A,0x2B", "UMask": "0x1", "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x3F00000001"},
        {"EventName": "INST_RETIRED.ANY", "UMask": "0x1", "Counter": "Fixed counter 0"},
        {"EventName": "TOPDOWN.SLOTS", "UMask": "0x4", "Counter": "Fixed counter 3"},
        {"MetricName": "not_an_event", "MetricExpr": "1"},
    ]);
    folder.linux_x86("GenuineIntel-6-F[01]", "acmelake", events).import(&["linux"]).unwrap();
    let expected = [
        "names intel/acmelake-atom",
        "B.WIDE 0x100000001c4 pebs",
        "names intel/acmelake-core",
        "A.STALLS 0xc8404a3",
        "INST_RETIRED.ANY 0xc0",
        "OCR.X.Y 0x12a config1=0x3f00000001",
        "TOPDOWN.SLOTS 0x400",
    ];
    assert_eq!(folder.lines("tables/intel/names/acmelake.pfm"), expected);
    assert_eq!(folder.lines("tables/vendor-maps.tsv"), ["x86\tGenuineIntel-6-F[01]\tintel/acmelake"]);
}

#[test]
fn a_list_of_counters_is_kept_where_it_limits_the_event() {
    let folder = Folder::new("counters");
    let events = json!([
        {"EventName": "A", "EventCode": "0x1", "Counter": "0,1", "CounterHTOff": "0,1,2,3"},
        {"EventName": "B", "EventCode": "0x2", "Counter": "0,1", "CounterHTOff": "0,1"},
        {"EventName": "C", "EventCode": "0x3", "Counter": "0,2,3,32"},
        {"EventName": "D", "EventCode": "0x4", "Counter": "Fixed counter 1"},
        {"EventName": "E", "EventCode": "0x5", "Counter": "0", "Unit": "ARB"},
        {"EventName": "F", "EventCode": "0xff", "UMask": "0x20", "Counter": "1", "Unit": "iio_free_running"},
    ]);
    folder.linux_x86("GenuineIntel-6-F0", "acmelake", events).import(&["linux"]).unwrap();
    let mut rows = folder.lines("tables/intel/names/acmelake.pfm");
    rows.retain(|row| !row.starts_with("names"));
    assert_eq!(rows, ["E 0x5 counters=0", "A 0x1", "B 0x2 counters=0-1", "C 0x3 counters=0,2-3", "D 0x4", "F 0x20ff"]);
}

#[test]
fn a_code_that_linux_refuses_or_miscounts_is_replaced() {
    let offcore = |name, value| json!({"EventName": name, "EventCode": "0xB7", "UMask": "0x1", "MSRValue": value});
    let events = json!([
        offcore("O.BOTH", "0x10001"),
        offcore("O.NEITHER", "0x10110"),
        offcore("O.SECOND", "0x10100"),
        {"EventName": "T.ALL", "UMask": "0x6", "Counter": "Fixed counter 5"},
    ]);
    for (model, second, top_down) in
        [("6-57", "0x2b7", "0x19c"), ("6-BD", "0x1b7", "0x19c"), ("18-1", "0x1b7", "0x600")]
    {
        let folder = Folder::new("replaced-codes");
        folder.linux_x86(&format!("GenuineIntel-{model}"), "acmelake", events.clone()).import(&["linux"]).unwrap();
        let expected = [
            "names intel/acmelake-core",
            "O.BOTH 0x1b7 config1=0x10001",
            "O.NEITHER 0x1b7 config1=0x10110",
            &format!("O.SECOND {second} config1=0x10100"),
            &format!("T.ALL {top_down}"),
        ];
        assert_eq!(folder.lines("tables/intel/names/acmelake.pfm"), expected);
    }
}

#[test]
fn the_generation_decides_where_uncore_fields_go() {
    let ports = json!([{"EventName": "E", "Unit": "IIO", "EventCode": "0x83", "PortMask": "0x1", "FCMask": "0x7"}]);
    let opcode = json!([{"EventName": "E", "Unit": "CBOX", "EventCode": "0x35", "Filter": "filter_opc=0x182"}]);
    let cha = json!([{"EventName": "E", "Unit": "CHA", "EventCode": "0x35", "Filter": "config1=0x40433"}]);
    let whole_cha = json!([{"EventName": "E", "Unit": "CHA", "EventCode": "0x35", "Filter": "config1=0x3b00000000"}]);
    let fabric = json!([{"EventName": "E", "Unit": "DFPMC", "EventCode": "0x10c7"}]);
    for (pattern, events, file, row) in [
        ("GenuineIntel-6-55-[01234]", &ports, "intel", "E 0x701000000083"),
        ("GenuineIntel-6-6A", &ports, "intel", "E 0x7001000000083"),
        ("GenuineIntel-6-2D", &opcode, "intel", "E 0x35 config1=0xc1000000"),
        ("GenuineIntel-6-3F", &opcode, "intel", "E 0x35 config1=0x1820000000000000"),
        ("GenuineIntel-6-55-[01234]", &cha, "intel", "E 0x35 config1=0x4043300000000"),
        ("GenuineIntel-6-55-[01234]", &whole_cha, "intel", "E 0x35 config1=0x3b00000000"),
        ("AuthenticAMD-23-31", &fabric, "amd", "E 0x8000000000000c7"),
        ("AuthenticAMD-25-11", &fabric, "amd", "E 0x10000000c7"),
    ] {
        let folder = Folder::new("generations");
        folder.linux_x86(pattern, "chip", events.clone()).import(&["linux"]).unwrap();
        assert_eq!(folder.lines(&format!("tables/{file}/names/chip.pfm"))[1], row, "{pattern}");
    }
}

#[test]
fn intel_wins_on_fields_and_linux_on_fixed_counters() {
    let folder = Folder::new("merge");
    let linux = json!([
        {"EventName": "UNC_CHA_X.HIT", "Unit": "CHA", "EventCode": "0x35"},
        {"EventName": "UNC_CLOCK.SOCKET", "Unit": "CNCU", "EventCode": "0xff"},
        {"EventName": "UNC_IIO_FREERUN", "Unit": "iio_free_running", "EventCode": "0xff", "UMask": "0x20"},
    ]);
    let intel = json!({"Header": {}, "Events": [
        {"EventName": "UNC_CHA_X.HIT", "Unit": "CHA", "EventCode": "0x35", "UMask": "0x00", "UMaskExt": "0x01"},
        {"EventName": "UNC_CLOCK.SOCKET", "Unit": "NCU", "EventCode": "0x0", "UMask": "0x1", "Counter": "FIXED"},
        {"EventName": "UNC_IIO_FREERUN", "Unit": "IIO", "EventCode": "0x0", "CounterType": "FREERUN"},
        {"EventName": "UNC_Q_FLITS", "Unit": "QPI LL", "EventCode": "0x2", "UMask": "0x8", "ExtSel": "1", "Filter": "na"},
        {"EventName": "UNC_H_MATCH", "Unit": "HA", "EventCode": "0x20", "Filter": "HA_OpcodeMatch[5:0]"},
    ]});
    folder
        .linux_x86("GenuineIntel-6-F0", "acmelake", linux)
        .write("intel/mapfile.csv", "GenuineIntel-6-F0,V1,/ACL/events/acme_uncore.json,uncore,,,\n")
        .write("intel/ACL/events/acme_uncore.json", intel);
    let expected = [
        "names intel/acmelake-cha",
        "UNC_CHA_X.HIT 0x100000035",
        "names intel/acmelake-cncu",
        "UNC_CLOCK.SOCKET 0xff",
        "names intel/acmelake-iio_free_running",
        "UNC_IIO_FREERUN 0x20ff",
        "names intel/acmelake-qpi",
        "UNC_Q_FLITS 0x200802",
    ];
    for order in [["linux", "intel"], ["intel", "linux"]] {
        folder.import(&order).unwrap();
        assert_eq!(folder.lines("tables/intel/names/acmelake.pfm"), expected);
    }
}

#[test]
fn riscv_names_are_upper_case_with_the_firmware_last() {
    let folder = Folder::new("riscv");
    folder
        .write(
            "linux/tools/perf/pmu-events/arch/riscv/mapfile.csv",
            "# comment\n0x1-0x2-0x[[:xdigit:]]+,v1,acme/one,core\n",
        )
        .write(
            "linux/tools/perf/pmu-events/arch/riscv/riscv-sbi-firmware.json",
            json!([{"EventName": "FW_SET_TIMER", "ConfigCode": "0x8000000000000005"}]),
        )
        .write("linux/tools/perf/pmu-events/arch/riscv/acme/one/a.json", json!([{"ArchStdEvent": "fw_set_timer"}]))
        .write(
            "linux/tools/perf/pmu-events/arch/riscv/acme/one/b.json",
            json!([{"EventName": "load", "EventCode": "0x200"}]),
        )
        .import(&["linux"])
        .unwrap();
    let expected = ["names riscv/acme-one", "LOAD 0x200", "FW_SET_TIMER 0x8000000000000005"];
    assert_eq!(folder.lines("tables/riscv/names/acme-one.pfm"), expected);
    assert_eq!(folder.lines("tables/riscv/names/firmware.pfm"), ["names riscv/firmware", expected[2]]);
}

#[test]
fn likwid_gives_the_named_events_of_the_apple_m1() {
    let folder = Folder::new("likwid");
    let list =
        "# comment\nEVENT_UNKNOWN_01 0x01 PMC\nUMASK_UNKNOWN_01 0x00\n\nEVENT_TICKS 0x8C PMC0|PMC1\nUMASK_TICKS 0x00\n";
    folder.write("likwid/src/includes/perfmon_applem1_events.txt", list).import(&["likwid"]).unwrap();
    assert_eq!(folder.lines("tables/arm/names/apple-likwid.pfm"), ["names arm/apple-likwid", "TICKS 0x8c"]);
}

#[test]
fn a_similar_list_states_only_its_differences() {
    let folder = Folder::new("like");
    let event = |number: u32| json!({"EventName": format!("E{number}"), "EventCode": number});
    let list = |numbers: std::ops::Range<u32>| serde_json::Value::from_iter(numbers.map(event));
    folder
        .write("linux/x86/mapfile.csv", "GenuineIntel-6-F0,v1,first,core\nGenuineIntel-6-F1,v1,second,core\n")
        .write("linux/x86/first/events.json", list(10..40))
        .write("linux/x86/second/events.json", list(11..41))
        .import(&["linux"])
        .unwrap();
    let expected = ["names intel/second-core like=intel/first-core", "-E10", "E40 0x28"];
    assert_eq!(folder.lines("tables/intel/names/second.pfm"), expected);
}

#[test]
fn descriptions_go_only_where_they_are_asked_for() {
    let folder = Folder::new("descriptions");
    let events = json!([{"EventName": "A.B", "EventCode": "0x1", "BriefDescription": "Says \"hi\"\n to C:\\"}]);
    let declaration = "pmu old type=core encoder=intel table=old \"Old\"\n  match names=intel/chip-core\n";
    folder.linux_x86("GenuineIntel-6-F0", "chip", events).write("tables/pmus.pfm", declaration);
    folder.import(&["linux"]).unwrap();
    assert_eq!(folder.lines("tables/intel/names/chip.pfm"), ["names intel/chip-core", "A.B 0x1"]);
    write_descriptions(&[folder.0.join("linux")], &folder.0.join("tables"), &folder.0.join("text")).unwrap();
    assert_eq!(folder.lines("text/intel-chip.pfm"), ["describe intel/chip-core old", r#"A.B "Says \"hi\" to C:\\""#]);
}

#[test]
fn a_mistake_names_its_file_and_nothing_is_written() {
    for (event, cause) in [
        (
            json!({"EventName": "A", "EventCode": "0x1", "CounterMask": "256"}),
            "row 1: A: CounterMask is 0x100, which does not fit",
        ),
        (json!({"EventName": "A", "EventCode": "C0"}), "row 1: A: EventCode is \"C0\", which is not a number"),
        (json!({"EventName": "A", "Unit": "CHA", "Filter": "filter_new=1"}), "row 1: A: unknown filter `filter_new`"),
        (json!({"EventName": "A B", "EventCode": "0x1"}), "row 1: `A B` is not a valid name"),
        (json!({"ArchStdEvent": "A"}), "row 1: the architecture has no event `A`"),
        (json!("A"), "row 1: expected an object"),
    ] {
        let folder = Folder::new("mistakes");
        let error = folder.linux_x86("GenuineIntel-6-F0", "chip", json!([event])).import(&["linux"]).unwrap_err();
        assert!(error.contains(&format!("chip{}events.json: {cause}", std::path::MAIN_SEPARATOR)), "{error}");
        assert!(!folder.0.join("tables").exists());
    }
    assert!(Folder::new("nothing").import(&["missing"]).unwrap_err().contains("missing: not a checkout"));
}

/// One of Arm's lists, for a core of this name and part.
fn arm_list(name: &str, part: &str, events: &[(&str, u64)]) -> serde_json::Value {
    let events = Vec::from_iter(events.iter().map(|(name, code)| json!({"name": name, "code": code})));
    json!({"cpu": name, "cpuid": format!("0x41{part}"), "events": events})
}

#[test]
fn arms_names_follow_linuxs_and_part_the_cores_that_differ() {
    let folder = Folder::new("arm-cores");
    let rows = ["d01", "d02", "d03"].map(|part| format!("0x00000000410f{part}0,v1,arm/one,core\n"));
    let product = json!({"product_name": "New Core", "implementer": "0x41", "part_num": "0xd04"});
    folder
        .write("linux/arm64/mapfile.csv", rows.concat())
        .write("linux/arm64/arm/one/events.json", json!([{"EventName": "B", "EventCode": "0x2"}]))
        .write("data/pmu/twin.json", arm_list("Twin", "d01", &[("A", 1), ("B", 2)]))
        .write("data/pmu/one.json", arm_list("One", "d03", &[("A", 1), ("B", 2)]))
        .write("data/pmu/other.json", arm_list("Other", "d02", &[("C", 3)]))
        .write("data/pmu/new.json", arm_list("New Core", "d04", &[("E", 5)]))
        .write("telemetry/new.json", json!({"product_configuration": product, "events": {"D": {"code": "0x0004"}}}));
    for checkouts in [["linux", "data", "telemetry"], ["telemetry", "data", "linux"]] {
        folder.import(&checkouts).unwrap();
        assert_eq!(folder.lines("tables/arm/names/one.pfm"), ["names arm/one", "B 0x2", "A 0x1"]);
        assert_eq!(folder.lines("tables/arm/names/other.pfm"), ["names arm/other", "B 0x2", "C 0x3"]);
        assert_eq!(folder.lines("tables/arm/names/new-core.pfm"), ["names arm/new-core", "D 0x4", "E 0x5"]);
        let rows = [("d01", "one"), ("d02", "other"), ("d03", "one"), ("d04", "new-core")];
        let rows = rows.map(|(part, chip)| format!("arm64\t0x00000000410f{part}0\tarm/{chip}"));
        assert_eq!(folder.lines("tables/vendor-maps.tsv"), rows);
    }
    folder.write("data/pmu/namesake.json", arm_list("New Core", "d05", &[("F", 6)]));
    assert!(folder.import(&["data"]).unwrap_err().contains("namesake.json: another core is named `new-core`"));
}
