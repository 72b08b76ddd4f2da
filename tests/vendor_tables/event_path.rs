//! `LIBPFM_EVENT_PATH`, with small files in each layout.

use std::fs;

use libpfm::{ErrorKind, Layer, Levels, Pfm};
use serde_json::{Value, json};

use crate::folders::{folder, linux, load, load_cleanly, options_for};
use crate::support::answers::{core, perf_type, pmu_and_config};
use crate::support::hosts::{detect_with, snapshot};
use crate::support::models::{AMD, FIRST_TYPE, INTEL, arm_core, host_with_devices, riscv, with_cpuinfo, x86};

fn umask_text<'a>(pfm: &'a Pfm, event: &str, umask: &str) -> &'a str {
    let mut attributes = pfm.find(format!("{event}:{umask}")).unwrap().attributes(Layer::Raw);
    attributes.find(|attribute| attribute.name() == umask).unwrap().description()
}

fn future_intel() -> Value {
    x86(INTEL, 21, 5, 0)
}

fn sapphire_rapids() -> Value {
    x86(INTEL, 6, 0x8f, 8)
}

#[test]
fn an_unknown_processor_gets_its_pmus_from_linuxs_layout() {
    let events = json!([
        {"EventName": "NEW.BIG", "EventCode": "0x11", "UMask": "0x2", "Unit": "cpu_core", "Counter": "0,1,2,9", "BriefDescription": "Big things"},
        {"EventName": "NEW.SMALL", "EventCode": "0x12", "UMask": "0x4", "Unit": "cpu_atom"},
        {"EventName": "UNC_CHA_NEW", "EventCode": "0x13", "UMask": "0x101", "Unit": "CHA"},
    ]);
    let folder = linux("new-intel", "x86", "GenuineIntel-21-[45]", events);
    for folder in [folder.join("x86"), folder] {
        let pfm = load_cleanly(future_intel(), &["cpu_core", "cpu_atom", "uncore_cha_0", "uncore_cha_1"], &[&folder]);
        assert_eq!(core(&pfm).name(), "acme");
        assert_eq!(pmu_and_config(&pfm, "new.big:c=1"), Ok(("acme", 0x100_0211)));
        assert_eq!(pmu_and_config(&pfm, "UNHALTED_CORE_CYCLES"), Ok(("acme", 0x3c)));
        assert_eq!(pmu_and_config(&pfm, "NEW.SMALL"), Ok(("acme_atom", 0x412)));
        assert_eq!(perf_type(&pfm, "NEW.SMALL"), FIRST_TYPE + 1);
        assert_eq!(pmu_and_config(&pfm, "acme_unc_cha1::UNC_CHA_NEW"), Ok(("acme_unc_cha1", 0x1_0000_0113)));
        assert_eq!(umask_text(&pfm, "NEW", "BIG"), "Big things");
        assert_eq!(pfm.find("NEW.BIG").unwrap().pmu().counters(), 10);
    }
}

#[test]
fn intels_layout_names_each_kind_of_core_and_only_this_hosts_files_are_read() {
    let list =
        |name: &str| json!({"Header": {}, "Events": [{"EventName": name, "EventCode": "0x11", "UMask": "0x01"}]});
    let map = "Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name\n\
        GenuineIntel-21-5,V1,/ACM/events/acmelake_small_core.json,hybridcore,0x20,0x6,Atom\n\
        GenuineIntel-21-5,V1,/ACM/events/acmelake_big_core.json,hybridcore,0x40,0x6,Core\n\
        GenuineIntel-21-5,V1,/ACM/metrics/missing.json,metrics,,,\n\
        GenuineIntel-21-6,V1,/OTHER/events/missing.json,core,,,\n";
    let files = [
        ("mapfile.csv", map.to_owned()),
        ("ACM/events/acmelake_small_core.json", list("SMALL").to_string()),
        ("ACM/events/acmelake_big_core.json", list("BIG").to_string()),
    ];
    let pfm = load_cleanly(future_intel(), &["cpu_core", "cpu_atom"], &[&folder("perfmon", &files)]);
    assert_eq!((core(&pfm).name(), pmu_and_config(&pfm, "BIG")), ("acmelake", Ok(("acmelake", 0x111))));
    assert_eq!(pmu_and_config(&pfm, "SMALL"), Ok(("acmelake_atom", 0x111)));
}

#[test]
fn loaded_lists_of_counters_join_the_built_in_ones() {
    let event =
        |name, code, counters| json!({"EventName": name, "EventCode": code, "Counter": counters, "Unit": "cpu_core"});
    let events = json!([event("NEW", "0xf1", "1,2"), event("OTHER", "0xf2", "0,1,2,3")]);
    let intel = [
        ("mapfile.csv", "Family-model,Version,Filename,EventType\nGenuineIntel-6-BD,V1,/core.json,core\n".to_owned()),
        ("core.json", json!({"Events": events}).to_string()),
    ];
    let ours = [("new.pfm", "format 1\nnames intel/lunarlake-core\n  NEW 0xf1 counters=1-2\n")];
    let linux = linux("linux-counters", "x86", "GenuineIntel-6-BD", events);
    for folder in [linux, folder("intel-counters", &intel), folder("our-counters", &ours)] {
        let pfm = detect_with(&snapshot("intel-lnl"), &options_for(&[&folder]));
        assert!(pfm.warnings().is_empty(), "{:?}", pfm.warnings());
        let counters = |name| pfm.check(name, Levels::default()).unwrap()[0].check.counters.unwrap().to_string();
        assert_eq!(["NEW", "cpu_core/event=0xcd,umask=1/"].map(counters), ["1-2", "2-9"], "{folder:?}");
    }
}

#[test]
fn other_vendors_and_architectures_load_too() {
    let events = json!([{"EventName": "new_one", "EventCode": "0x123"}]);
    let power = with_cpuinfo("ppc64le", "revision\t: 1.0 (pvr 0090 0100)\n");
    for (architecture, pattern, snapshot, config, guaranteed) in [
        ("x86", "AuthenticAMD-28-[[:xdigit:]]+", x86(AMD, 28, 1, 0), 0x1_0000_0023, "ex_ret_instr"),
        ("arm64", "0x00000000410fdff0", with_cpuinfo("aarch64", arm_core(0, 0x41, 0xdff)), 0x123, "CPU_CYCLES"),
        ("powerpc", "0x0090[[:xdigit:]]{4}", power, 0x123, "new_one"),
        ("riscv", "0x999-0x1-0x[[:xdigit:]]+", riscv("0x999-0x1-0x20"), 0x123, "FW_SET_TIMER"),
    ] {
        let pfm = load_cleanly(snapshot, &["cpu"], &[&linux(architecture, architecture, pattern, events.clone())]);
        assert_eq!(
            (core(&pfm).name(), pmu_and_config(&pfm, "NEW_ONE")),
            ("acme", Ok(("acme", config))),
            "{architecture}"
        );
        assert_eq!(pmu_and_config(&pfm, guaranteed).unwrap().0, "acme");
    }
}

#[test]
fn a_new_riscv_core_has_only_its_own_harts() {
    let hart = |cpu, vendor| format!("processor: {cpu}\nmvendorid: {vendor}\nmarchid: 0x1\nmimpid: 0x20\n\n");
    let snapshot = with_cpuinfo("riscv64", hart(0, "0x999") + &hart(1, "0x998"));
    let events = json!([{"EventName": "new_one", "EventCode": "0x123"}]);
    let pfm = load_cleanly(snapshot, &["cpu"], &[&linux("harts", "riscv", "0x999-0x1-0x20", events)]);
    let kinds = [("acme", "0"), ("riscv_generic", "1")].map(|(pmu, cpus)| (pmu.to_owned(), cpus.to_owned()));
    assert_eq!(pfm.detection().differing_harts, kinds);
}

#[test]
fn a_new_arm_core_stands_beside_a_known_one() {
    let cpuinfo = arm_core(0, 0x41, 0xd46) + &arm_core(1, 0x41, 0xdff);
    let folder =
        linux("big-little", "arm64", "0x00000000410fdff0", json!([{"EventName": "NEW", "EventCode": "0x123"}]));
    let pfm = load_cleanly(with_cpuinfo("aarch64", cpuinfo), &["little", "big"], &[&folder]);
    assert_eq!((core(&pfm).name(), perf_type(&pfm, "NEW")), ("acme", FIRST_TYPE + 1));
    assert_eq!(pfm.pmus().filter(|pmu| pmu.is_core()).count(), 2);
}

#[test]
fn a_known_processor_keeps_its_pmus_and_gains_names_and_descriptions() {
    let events = json!([
        {"EventName": "NEW.THING", "EventCode": "0x11", "UMask": "0x2"},
        {"EventName": "OCR.DEMAND_DATA_RD.L3_MISS", "EventCode": "0x2A,0x2B", "UMask": "0x1", "MSRValue": "0x77"},
        {"EventName": "L2_RQSTS.RFO_MISS", "EventCode": "0x99", "UMask": "0x3f", "PublicDescription": "As the vendor says"},
        {"EventName": "UNC_M2M_CMS_CLOCKTICKS", "EventCode": "0xc0", "Unit": "M2M"},
    ]);
    let devices = ["cpu", "uncore_m2m_0"];
    let before = host_with_devices(sapphire_rapids(), &devices);
    let pfm = load_cleanly(sapphire_rapids(), &devices, &[&linux("known", "x86", "GenuineIntel-6-8F", events)]);
    assert_eq!(pmu_and_config(&pfm, "NEW.THING"), Ok(("spr", 0x211)));
    assert_eq!(pfm.encode("OCR.DEMAND_DATA_RD.L3_MISS").unwrap().attr().config1, 0x77);
    assert_eq!(umask_text(&pfm, "L2_RQSTS", "RFO_MISS"), "As the vendor says");
    // libpfm4's encoding stands, and so does a field of Intel's that Linux's files lose.
    for event in ["L2_RQSTS.RFO_MISS", "OCR.DEMAND_RFO.L3_MISS", "UNC_M2M_CMS_CLOCKTICKS"] {
        assert_eq!(pmu_and_config(&pfm, event), pmu_and_config(&before, event));
    }
    assert_eq!(pfm.find("L2_RQSTS.RFO_MISS").unwrap().index(), before.find("L2_RQSTS.RFO_MISS").unwrap().index());
}

#[test]
fn names_for_the_small_core_leave_the_big_one_first() {
    let folder = folder("small-core", &[("a.pfm", "names intel/meteorlake-atom\n  NEW 0x11\n")]);
    let pfm = load_cleanly(x86(INTEL, 6, 0xaa, 0), &["cpu_core", "cpu_atom"], &[&folder]);
    assert_eq!((core(&pfm).name(), pmu_and_config(&pfm, "NEW")), ("mtl_rwc", Ok(("mtl_cmt", 0x11))));
}

/// Everything that listings and encodings show.
fn everything(pfm: &Pfm) -> Vec<String> {
    let mut lines = Vec::new();
    for pmu in pfm.pmus() {
        lines.push(format!("{:?}", (pmu, pmu.id(), pmu.kind(), pmu.description(), pmu.counters(), pmu.device_name())));
        for event in pmu.events() {
            lines.push(format!("{:?}", (event.name(), event.index(), event.description(), event.is_precise())));
            for umask in event.attributes(Layer::PerfEventExt) {
                let text = format!("{}::{}:{}", pmu.name(), event.name(), umask.name());
                let encoding = pfm.encode(&text);
                let encoding = encoding.map(|encoding| *encoding.attr()).map_err(|error| error.kind());
                lines.push(format!("{text} {:?}", (umask.description(), umask.is_precise(), encoding)));
            }
        }
    }
    lines
}

#[test]
fn a_pmu_that_is_compiled_again_answers_as_before() {
    let folder = folder("again", &[("touch.pfm", "describe *\n  NO_SUCH_EVENT \"Makes every PMU a loaded one\"\n")]);
    for (snapshot, devices) in [
        (x86(INTEL, 6, 0x3f, 0), &["cpu", "uncore_cbox_0", "uncore_pcu", "power"][..]),
        (x86(INTEL, 6, 0xbd, 0), &["cpu_core", "cpu_atom"]),
        (x86(AMD, 0x10, 0x8, 0), &["cpu"]),
        (x86(AMD, 0x19, 0x11, 0), &["cpu", "amd_l3", "amd_df"]),
        (with_cpuinfo("aarch64", arm_core(0, 0x41, 0xd4f)), &["armv8_pmuv3_0"]),
        (riscv("0x489-0x8000000000000008-0x1"), &["cpu"]),
    ] {
        let before = everything(&host_with_devices(snapshot.clone(), devices));
        let after = everything(&load_cleanly(snapshot, devices, &[&folder]));
        assert_eq!(before.iter().zip(&after).find(|(before, after)| before != after), None);
        assert_eq!(before.len(), after.len());
    }
}

#[test]
fn the_example_in_the_manual_works() {
    let page = include_str!("../../docs/adding-a-processor.md");
    let example = page.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    let pfm = load_cleanly(future_intel(), &["cpu"], &[&folder("manual", &[("acme.pfm", example)])]);
    assert_eq!((core(&pfm).name(), pmu_and_config(&pfm, "L2_RQSTS.NEW_KIND:u")), ("acme", Ok(("acme", 0x8024))));
    assert_eq!(umask_text(&pfm, "L2_RQSTS", "NEW_KIND"), "Requests of the new kind");
    assert_eq!(pmu_and_config(&pfm, "UOPS_ISSUED.ANY"), Ok(("acme", 0x1ae)));
    assert!(pfm.encode("UOPS_RETIRED.MS").is_err());
}

#[test]
fn a_pmu_replaces_its_namesake_and_may_use_a_built_in_variant() {
    let text = "pmu spr type=core encoder=intel table=skl variant=skx plm=9 \"Mine\"\n  match family=6\n";
    let pfm = load_cleanly(sapphire_rapids(), &["cpu"], &[&folder("replace", &[("deep/er/spr.pfm", text)])]);
    let pmu = pfm.find("UOPS_ISSUED:ANY").unwrap().pmu();
    assert_eq!((core(&pfm).name(), pmu.id(), pmu.description()), ("spr", 512, "Mine"));
    assert_eq!(pmu_and_config(&pfm, "UOPS_ISSUED:ANY"), Ok(("spr", 0x10e)));
}

#[test]
fn the_first_folder_wins() {
    let list = |name, code| {
        let events = json!([{"EventName": "BOTH", "EventCode": code}, {"EventName": name, "EventCode": code}]);
        linux(name, "x86", "GenuineIntel-21-5", events)
    };
    let pfm = load_cleanly(future_intel(), &["cpu"], &[&list("FIRST", "0x1"), &list("SECOND", "0x2")]);
    assert_eq!([pmu_and_config(&pfm, "BOTH"), pmu_and_config(&pfm, "SECOND")], [Ok(("acme", 0x1)), Ok(("acme", 0x2))]);
}

#[test]
fn files_as_people_save_them_load_the_same() {
    let map = "\u{feff}Family-model;Version;Filename;EventType\r\n\r\n\"GenuineIntel-21-5\"; v1; acme; core\r\n";
    let events = "\u{feff}[\r\n{\"EventName\": \"A.B\", \"EventCode\": \"0XaB\", \"UMask\": 205, \"Novel\": [1]}\r\n]";
    let utf16: Vec<_> = events.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let table = "\u{feff}pmu acme type=core encoder=intel \"Acme\"\r\n\tmatch names=n\r\nnames n\r\n\tA.B 0XCDab\r\n";
    for files in [
        &[("mapfile.csv", map.as_bytes()), ("acme/e.json", events.as_bytes()), ("acme/._e.json", b"\0")][..],
        &[("mapfile.csv", map.as_bytes()), ("acme/E.JSON", &utf16)],
        &[("acme.pfm", table.as_bytes())],
        &[("acme.pfm", table.replace('\n', "").as_bytes())],
    ] {
        let pfm = load_cleanly(future_intel(), &["cpu"], &[&folder("saved", files)]);
        assert_eq!(pmu_and_config(&pfm, "A.B"), Ok(("acme", 0xcdab)));
    }
}

#[test]
fn a_broken_file_is_reported_and_the_rest_works() {
    let own = |rest: &str| format!("pmu mine type=uncore encoder=plain {rest}\n");
    for (file, content, cause) in [
        ("acme/bad.json", "[{\"EventName\": ".to_owned(), "bad.json: EOF while parsing"),
        (
            "acme/bad.json",
            json!([{"EventName": "BAD", "EventCode": "zz"}]).to_string(),
            "bad.json: row 1: BAD: EventCode is",
        ),
        ("bad.pfm", "format 2\n".to_owned(), "bad.pfm:1: format 2 is newer"),
        ("bad.pfm", "names n\n  BAD zz\n".to_owned(), "bad.pfm:2: `zz` is not a number"),
        ("bad.pfm", own("\"Mine\""), "bad.pfm:1: the PMU `mine` has no match row"),
        ("bad.pfm", own("table=t \"Mine\"\n  match"), "bad.pfm:2: there is no table `t`"),
        ("bad.pfm", own("\"Mine\"\n  match names=n\nnames n like=n"), "bad.pfm:3: `n` is like itself"),
        ("bad.pfm", own("table=t \"Mine\"\n  match\ntable t modifiers=a:b"), "bad.pfm:3: no modifier is named `a:b`"),
    ] {
        let good = json!([{"EventName": "GOOD", "EventCode": "0x11"}]).to_string();
        let files =
            [("mapfile.csv", "GenuineIntel-6-8F,v1,acme,core".to_owned()), ("acme/good.json", good), (file, content)];
        let pfm = load(sapphire_rapids(), &["cpu"], &[&folder("broken", &files)]);
        assert!(matches!(pfm.warnings(), [warning] if warning.contains(cause)), "{:?}", pfm.warnings());
        assert_eq!(
            [pmu_and_config(&pfm, "GOOD"), pmu_and_config(&pfm, "L2_RQSTS.MISS")],
            [Ok(("spr", 0x11)), Ok(("spr", 0x3f24))]
        );
        assert_eq!(pmu_and_config(&pfm, "BAD"), Err(ErrorKind::NotFound));
    }
}

#[test]
fn a_folder_that_cannot_be_used_is_reported() {
    let huge = folder("huge", &[("huge.pfm", "")]);
    fs::File::create(huge.join("huge.pfm")).unwrap().set_len((64 << 20) + 1).unwrap();
    // In the system's own words.
    let absent = |path: &str| format!("{path}: {}", fs::read_dir(huge.join(path)).unwrap_err());
    for (folder, cause) in [
        (huge.join("missing"), &*absent("missing")),
        (folder("empty", &[("README", "")]), "empty: holds neither"),
        (folder("bad-map", &[("mapfile.csv", "Genuine(Intel,v1,acme,core")]), "mapfile.csv: line 1: `Genuine(Intel`"),
        (folder("no-files", &[("mapfile.csv", "GenuineIntel-6-8F,v1,acme,core")]), &absent("acme")),
        (
            folder("other-columns", &[("mapfile.csv", "core,acme,v1,GenuineIntel-6-8F")]),
            "mapfile.csv: no row has the form",
        ),
        (huge.clone(), "huge.pfm: larger than 64 MiB"),
    ] {
        let pfm = load(sapphire_rapids(), &["cpu"], &[&folder]);
        assert!(matches!(pfm.warnings(), [warning] if warning.contains(cause)), "{:?}", pfm.warnings());
        assert_eq!(pmu_and_config(&pfm, "L2_RQSTS.MISS"), Ok(("spr", 0x3f24)));
    }
    fs::remove_dir_all(huge).unwrap();
}

/// Words of the format, to be thrown together.
const OPTIONS: [&str; 40] = [
    "table=t",
    "table=netburst variant=netburst",
    "table=perf",
    "table=spr",
    "names=n",
    "fallback",
    "architectural",
    "needs_device",
    "raw_umask",
    "first_box=65535",
    "order=65535",
    "id=1",
    "device=a_#",
    "device=cpu",
    "plm=255",
    "codes=0",
    "offcore_bits=0",
    "offcore_bits=64",
    "modifiers=m:x,y",
    "modifiers=uncore:nf,tf",
    "offcore",
    "frontend",
    "replay",
    "tunable",
    "occupancy",
    "hole",
    "exact",
    "alias=A",
    "alias=A:B",
    "alias=B",
    "default",
    "group=7",
    "needs_group=3",
    "select=0xfff",
    "requires=x",
    "locks=q",
    "latency",
    "threshold",
    "config3=1",
    "cha_packing",
];
const ENCODERS: [&str; 11] =
    ["plain", "intel", "intel_uncore", "netburst", "amd", "arm", "mips", "sparc", "torrent", "perf", "perf_raw"];

#[test]
fn no_table_of_a_user_causes_a_panic() {
    let mut state = 1u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % limit
    };
    let mut loaded = 0;
    for _ in 0..300 {
        let mut pick = |from: std::ops::Range<usize>| OPTIONS[from.start + below(from.len())];
        let [pmu, more, event, umask, other] = [pick(0..20), pick(5..20), pick(20..30), pick(27..39), pick(27..39)];
        let (encoder, kind) = (ENCODERS[below(ENCODERS.len())], ["core", "uncore"][below(2)]);
        let (name, code) = (["mine", "mine#"][usize::from(below(8) == 0)], [0, 1, 0x1ff, u64::MAX][below(4)]);
        let text = format!(
            "pmu {name} type={kind} encoder={encoder} {pmu} {more} table=t \"Mine\"\n  match names=n\n\
             modifiers m\n  x 255 integer field=32-63 range=0-4294967295 \"X\"\n  y 40 field=filter1:63 latency \"Y\"\n\
             table t modifiers=m:x,y\n  A {code} {event}\n    :B {code} {umask}\n    :C 1 {other}\n  B 2\n\
             names n\n  A.D {code} config1={code}\n  E {code}\n"
        );
        let pfm = load(future_intel(), &["cpu", "a_0", "a_65535"], &[&folder("random", &[("random.pfm", &text)])]);
        for pmu in pfm.pmus().filter(|pmu| pmu.name().starts_with("mine")) {
            loaded += 1;
            pmu.events()
                .take(4)
                .for_each(|event| _ = event.attributes(Layer::PerfEventExt).map(|umask| umask.code()).max());
            for event in ["A", "A:B:x=7", "A:B:C:y", "A.D", "A:0xff", "B", "E:u"] {
                _ = pfm.encode(format!("{}::{event}", pmu.name())).map(|encoding| encoding.to_string());
            }
        }
    }
    assert!(loaded > 100, "only {loaded} of the tables loaded");
}

#[test]
fn a_short_file_cannot_take_endless_time_or_memory() {
    let rows = |count, row: &dyn Fn(usize) -> String| (0..count).map(row).collect::<String>();
    let pmu = "pmu acme type=core encoder=intel table=t \"Acme\"\n  match\n";
    let long = format!("table t\n  A 1\n    :U 1 \"{}\"\n", "long ".repeat(200_000));
    for (text, complaint) in [
        (format!("{pmu}table t\n  A 1\n    :U 1 alias=:\n"), "an alias of nothing"),
        (pmu.replace("table=t", "id=1-65535,1-65535"), "only 1023 ids"),
        (long.clone() + &rows(999, &|n| format!("  B{n} 1 umasks=A\n")), "128 MiB"),
        (format!("{pmu}{}{long}", "  part table=t\n".repeat(999)), "128 MiB"),
        (format!("glossary\n  {}\"{}\"", "A ".repeat(999), "long ".repeat(200_000)), "128 MiB"),
    ] {
        let pfm = load(future_intel(), &["cpu"], &[&folder("endless", &[("a.pfm", text)])]);
        assert!(pfm.warnings().iter().any(|warning| warning.contains(complaint)), "{:?}", pfm.warnings());
        assert_eq!(core(&pfm).name(), "intel_generic");
    }
}

#[test]
fn a_match_rows_variant_outlasts_loaded_events() {
    let events = json!([{"EventName": "NEW.EVENT", "EventCode": "0x12", "UMask": "0x3"}]);
    let folder = linux("row-variant", "x86", "GenuineIntel-6-2F", events);
    let pfm = load_cleanly(x86(INTEL, 6, 0x2f, 0), &["cpu"], &[&folder]);
    assert_eq!(pmu_and_config(&pfm, "NEW.EVENT"), Ok(("wsm_dp", 0x312)));
    assert_eq!(pmu_and_config(&pfm, "MEM_UNCORE_RETIRED:REMOTE_DRAM"), Ok(("wsm_dp", 0x200f)));
    assert_eq!(pmu_and_config(&pfm, "MEM_UNCORE_RETIRED:REMOTE_HITM"), Ok(("wsm_dp", 0x40f)));
}

#[test]
fn a_file_whose_name_gives_no_chip_still_gives_its_pmu_a_name() {
    let map = "Family-model,Version,Filename,EventType\nGenuineIntel-.*,V1,/ACM/events/_core.json,core\n";
    let events = r#"[{"EventCode": "0x14", "EventName": "EA"}]"#;
    let files = folder("no-chip", &[("mapfile.csv", map), ("ACM/events/_core.json", events)]);
    let pfm = load(future_intel(), &["cpu"], &[&files]);
    let encoding = pfm.encode("unnamed::EA").unwrap();
    assert_eq!((encoding.event().pmu().name(), encoding.attr().config), ("unnamed", 0x14));
}
