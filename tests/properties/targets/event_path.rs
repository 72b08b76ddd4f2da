//! Files that `LIBPFM_EVENT_PATH` loads: Linux's layout, Intel's, Arm's two, and our own format.

use libpfm::{Layer, Levels, Options};
use serde_json::json;

use super::Target;
use super::inputs::{Scratch, bundle, ours, pick, unbundle};
use super::invariants::{LAYERS, check_host, check_string};
use super::support::hosts::{detect_with, snapshot};

pub const VENDOR: Target = Target { name: "vendor", check: check_vendor, seeds: vendor_seeds };
pub const TABLES: Target = Target { name: "tables", check: check_tables, seeds: table_seeds };

/// A host, the files, and a map for it. The hosts' own tables are small, because they are compiled again each time.
const LAYOUTS: [(&str, &[&str], &str); 6] = [
    ("intel-future", LINUX_X86, "Family-model,Version,Filename,EventType\nGenuineIntel-[0-9]+-.*,v1,acme,core\n"),
    ("intel-knc", LINUX_X86, "GenuineIntel-(11|B)-[0-9A-F]{1,2},v1,acme,core\n"),
    ("amd-future", LINUX_X86, "AuthenticAMD-[[:digit:]]+-[[:xdigit:]]+,v1,acme,core\n"),
    (
        "intel-future",
        &["mapfile.csv", "ACM/events/acme_core.json"],
        "Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name\n\
        GenuineIntel-.*,V1,/ACM/events/acme_core.json,hybridcore,0x40,0x6,Core\n\
        GenuineIntel-.*,V1,/ACM/events/acme_core.json,uncore,,,\n",
    ),
    (
        "arm-cortex-a53",
        &["arm64/mapfile.csv", "arm64/acme/events.json", "arm64/standard.json"],
        "0x00000000410fd030,v1,acme,core\n",
    ),
    (
        "riscv-qemu-virt",
        &["riscv/mapfile.csv", "riscv/acme/events.json", "riscv/standard.json"],
        "0x[[:xdigit:]]+-.*,v1,acme,core\n",
    ),
];
/// Arm's files have no map. The hosts' cores are one that no table knows, and one of libpfm4's.
const ARM_LAYOUTS: [(&str, &str); 2] = [("arm-future", "dfe"), ("arm-cortex-a53", "d03")];
const ARM_FILES: &[&str] = &["pmu/acme.json", "data/pmu/cpu/acme/acme-r0p0.json"];
const LINUX_X86: &[&str] = &["x86/mapfile.csv", "x86/acme/events.json"];

fn check_vendor(input: &[u8]) -> bool {
    let [choice, contents @ ..] = input else { return false };
    let mapped = LAYOUTS.iter().map(|(host, paths, _)| (*host, *paths));
    let layouts = Vec::from_iter(mapped.chain(ARM_LAYOUTS.map(|(host, _)| (host, ARM_FILES))));
    let (host, paths) = pick(&layouts, *choice);
    Scratch::with("vendor", &unbundle(paths, contents)).is_some_and(|folder| check_folder(host, &folder))
}

fn vendor_seeds() -> Vec<Vec<u8>> {
    let core = json!([
        {"EventName": "NEW.ONE", "EventCode": "0x11", "UMask": "0x2", "Counter": "0,1,9", "PEBS": "1", "BriefDescription": "Things"},
        {"EventName": "NEW.TWO.B", "EventCode": "0x2A,0x2B", "UMask": "1", "MSRIndex": "0x1a6", "MSRValue": "0x77", "Speculative": "1"},
        {"EventName": "EDGY", "EventCode": "0x12", "CounterMask": "1", "Invert": "1", "EdgeDetect": "1", "AnyThread": "0", "Equal": "0"},
    ]);
    let plain = json!([
        {"EventName": "EDGY", "EventCode": "0x12", "BriefDescription": "Things"},
        {"EventName": "WIDE", "ConfigCode": "0x8000000000000005"},
        {"ArchStdEvent": "STANDARD", "PublicDescription": "More things"},
    ]);
    let amd = json!([
        {"EventName": "EDGY", "EventCode": "0x112", "UMask": "0x2", "EdgeDetect": "1"},
        {"EventName": "l3_new.all", "EventCode": "0x4", "Unit": "L3PMC", "SliceId": "3", "ThreadMask": "3", "EnAllCores": "1"},
    ]);
    let boxes = json!({"Header": {}, "Events": [
        {"EventName": "UNC_CHA_NEW.A", "EventCode": "0x13", "UMask": "0x1", "UMaskExt": "0xc8", "Unit": "CHA", "Filter": "config1=0x4"},
        {"EventName": "UNC_IIO_NEW", "EventCode": "0x83", "PortMask": "0x1", "FCMask": "0x7", "ExtSel": "1", "Unit": "IIO"},
        {"EventName": "FIXED", "ConfigCode": "0x8000000000000005", "Counter": "Fixed counter 1", "Unit": "cpu_atom"},
    ]});
    let doubtful = json!([
        {"EventName": "EDGY", "EventCode": 18, "Counter": "0-3", "CounterHTOff": "0,1", "PEBS": true},
        {"EventName": "edgy", "EventCode": "0x13", "UMaks": "1"},
        {"EventName": "EDGY", "EventCode": "0x14"},
        {"EventName": "NO_CODE", "UMask": "0x4", "Counter": "Fixed counter 3"},
        {"EventName": "UNC_CHA_TICKS", "Unit": "CHA", "PerPkg": "1", "Filter": "filter_nc"},
        {"ArchStdEvent": "CPU_CYCLES"},
        {"EventCode": "0x1"},
        7,
    ]);
    let standard = json!([{"EventName": "STANDARD", "EventCode": "0x8"}]).to_string();
    let for_layout = |(choice, (host, _, map)): (usize, (&str, _, &str))| {
        let sound = match host.split('-').next() {
            Some("intel") => [&core, &boxes],
            Some("amd") => [&amd, &amd],
            _ => [&plain, &plain],
        };
        [sound[0], sound[1], &doubtful].map(|events| bundle(choice, &[map, &events.to_string(), &standard]))
    };
    LAYOUTS.into_iter().enumerate().flat_map(for_layout).chain(arm_seeds()).collect()
}

fn arm_seeds() -> impl Iterator<Item = Vec<u8>> {
    (LAYOUTS.len()..).zip(ARM_LAYOUTS).flat_map(|(choice, (_, part))| {
        let sound = (
            json!([{"name": "EDGY", "code": 274, "description": "Things"}, {"code": 192}, {"name": "CPU_CYCLES", "code": 17}]),
            json!({"EDGY": {"code": "0x0112", "accesses": ["PMU"]}, "NEW": {"code": "0x8123", "title": "More things"}}),
        );
        let doubtful = (
            json!([{"name": "EDGY", "code": 18}, {"name": "edgy", "code": 19}, {"name": "A.B", "cdoe": 1}, 7]),
            json!({"EDGY": {"code": "0x0112"}, "WIDE": {"code": "0x10000"}, "PRIVATE": {"code": null}, "A B": []}),
        );
        [sound, doubtful].map(|(list, keyed)| {
            let data = json!({"cpuid": format!("0x41{part}"), "cpu": "Acme", "counters": 6, "events": list});
            let product = json!({"product_name": "Acme", "implementer": "0x41", "part_num": format!("0x{part}")});
            bundle(choice, &[data.to_string(), json!({"product_configuration": product, "events": keyed}).to_string()])
        })
    })
}

const TABLE_HOST: &str = "intel-future";

fn check_tables(input: &[u8]) -> bool {
    Scratch::with("tables", &[("a.pfm", input)]).is_some_and(|folder| check_folder(TABLE_HOST, &folder))
}

fn table_seeds() -> Vec<Vec<u8>> {
    let pmu = |options: &str| {
        format!("format 1\npmu acme{options} plm=9 counters=8 \"Acme\"\n  match vendor=Genuine* family=1-99")
    };
    let whole = pmu(" type=core encoder=intel arch=x86_64 table=acme modifiers=intel:k,u,e,i,c")
        + " names=acme/new\n  part table=ix86arch model=0-255\n\
        modifiers acme\n  u 0 field=16 level=8 \"User\"\n  n 1 integer range=0-7 field=filter0:1-3 sets=20 on_demand \"N\"\n\
        table acme modifiers=acme:u,n\n  A 0x11 pebs\n    :X 1 default group=0\n    :Y 2 group=1 requires=n needs_group=0\n\
        \x20   :Z 3 alias=X:u\n  B 0xb7 offcore umasks=A\n  C 0x11 alias=A:X\n\
        names acme/old\n  A.W 0x411 config1=0x3 pebs speculative \"W\"\n  GONE 0x1\n\
        names acme/new like=acme/old\n  -GONE\n  D.E.F 0x3f24\n\
        describe acme*\n  A:X A.W \"Ex\"\nglossary acme\n  D_E \", dee\"\n";
    let tables = [
        ("intel", "intel/ix86arch"),
        ("intel_uncore", "intel-uncore/hswep_unc_pcu"),
        ("amd", "amd/amd64_k7"),
        ("arm", "arm/arm_1176"),
        ("netburst", "intel/netburst"),
        ("sparc", "sparc/niagara2"),
        ("mips", "mips/mips_74k"),
        ("torrent", "power/power_torrent"),
        ("plain", "s390/cpum_sf"),
    ];
    let with_table = tables.map(|(encoder, file)| {
        let table = String::from_utf8(ours(&format!("tables/{file}.pfm"))).unwrap();
        let rows: Vec<_> = table.lines().filter(|line| !line.starts_with('#')).take(16).collect();
        let name = rows.iter().find_map(|row| row.strip_prefix("table ")?.split(' ').next()).unwrap();
        format!("{}\n{}\n", pmu(&format!(" type=core encoder={encoder} table={name}")), rows.join("\n"))
    });
    let boxes = pmu("_unc# type=uncore encoder=intel_uncore device=uncore_imc_# table=snb_unc_cbo first_box=0") + "\n";
    let driver = pmu(" type=core encoder=intel device=cpu table=ix86arch modifiers=intel:k,u,e,i,c")
        + " names=acme\nnames acme\n  A.B 0x1c4 counters=0-1\n  C 0x3 pebs\n\
        driver acme device=cpu like=x86_core\n  match vendor=GenuineIntel family=1-99\n  has 0-3\n  keeps config:32-35\n\
        \x20 counters 0,2 paired config:0-7=0x3\n  counters vendors\n  refuses event=0xc4 umask!=0,1 \"Not here\"\n\
        \x20 warns period!=0 before=6.15 \"Too old\"\n";
    let in_vain = pmu(" type=core encoder=intel colour=red")
        + " names=acme\nnames acme\n  A 1\n  a 2\n  -B\nnames acne\n  C 3\ntable sprr\n  D 4\n\
        describe acme\n  E \"E\"\nmodifiers intel\n  c 4 integer range=0-3 field=counter_mask \"C\"\nmodifiers m\n  x 1 \"X\"\n";
    with_table.into_iter().chain([whole, boxes, driver, in_vain]).map(String::into_bytes).collect()
}

/// Returns whether the files gave a PMU, or names for one, without a warning.
fn check_folder(name: &str, folder: &Scratch) -> bool {
    let mut snapshot = snapshot(name);
    for (number, device) in ["uncore_cha_0", "uncore_iio_0", "uncore_imc_0", "amd_l3"].iter().enumerate() {
        snapshot["devices"][device] = json!({"type": (70 + number).to_string(), "cpumask": "0"});
    }
    let mut options = Options::default();
    options.event_path = vec![folder.0.clone()];
    let pfm = detect_with(&snapshot, &options);
    check_host(&pfm);
    assert!(pfm.warnings().iter().all(|warning| !warning.is_empty()));

    let mut strings = Vec::new();
    for pmu in pfm.pmus().filter(|pmu| !["perf", "perf_raw", "ix86arch"].contains(&pmu.name())) {
        // New events are listed last.
        for event in pmu.events().skip(pmu.event_count().saturating_sub(6)) {
            let bare = format!("{}::{}", pmu.name(), event.name());
            for attribute in event.attributes(Layer::Raw).take(12) {
                assert!(!attribute.description().is_empty(), "{bare}:{}", attribute.name());
                strings.extend(["", "=1"].map(|value| format!("{bare}:{}{value}", attribute.name())));
            }
            strings.push(bare);
        }
        strings.extend(pmu.vendor_names().into_iter().take(6).map(|(name, _)| name));
    }
    for (text, layer) in strings.iter().zip(LAYERS.into_iter().cycle()) {
        _ = pfm.encode_perf(text, layer, Levels::default(), &Default::default()).map(|encoding| encoding.to_string());
    }
    if let Some(text) = strings.first() {
        check_string(&pfm, text.as_bytes(), Levels::default());
    }
    // Alone and as a group, by the rules of the driver that was loaded.
    let events: Vec<_> = strings.iter().filter(|text| pfm.encode(text).is_ok()).rev().take(4).cloned().collect();
    for list in [events.join(","), format!("{{{}}}", events.join(",")), "cycles,branches,r1c4".to_owned()] {
        for checked in pfm.check(&list, Levels::default()).unwrap_or_default() {
            assert!(!checked.check.reason.is_empty(), "{list}");
        }
    }
    let unknown = "NO_SUCH_EVENT.AT_ALL";
    if let Err(error) = pfm.encode(unknown) {
        assert!(pfm.explain(unknown, &error).message.contains("NO_SUCH_EVENT"));
    }
    pfm.warnings().is_empty() && pfm.pmus().any(|pmu| pmu.name().starts_with("acme") || pfm.find("EDGY").is_ok())
}
