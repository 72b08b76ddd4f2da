use libpfm::{AttributeKind, ErrorKind, Host, Layer, Levels, Options, Pfm};
use serde_json::{Value, json};

use crate::support::answers::{core, encode, excluded, listed};
use crate::support::models::{host_with_cpuinfo, host_with_files};

/// `mvendorid`, `marchid` and `mimpid`.
pub type Ids = [u64; 3];

pub const U74: Ids = [0x489, 0x8000_0000_0000_0007, 0x0421_0427];
pub const P550: Ids = [0x489, 0x8000_0000_0000_0008, 0x0622_0425];
const C910: Ids = [0x5b7, 0, 0];
const AX45: Ids = [0x31e, 0x8000_0000_0000_8a45, 0x500];
const X60: Ids = [0x710, 0x8000_0000_5800_0001, 0x1000_0000_4977_2200];
pub const X100: Ids = [0x710, 0x8000_0000_5800_0002, 0x33d8_a600];
pub const A100: Ids = [0x710, 0x8000_0000_4100_0002, 0x1000_0000_d568_6200];
const C908: Ids = [0x5b7, 0x8000_0000_0914_0d00, 0x5_0000];
const U54: Ids = [0x1cf, 1, 0];
pub const QEMU: Ids = [0, 0, 0];

const UNFILTERED: &str = "rv64imafdc_zicntr_zihpm";
const FILTERED: &str = "rv64imafdc_zicntr_zihpm_sscofpmf_sstc";

const FIRMWARE_EVENTS: usize = 22;

/// Each PMU with one core that has it, and the number of its hardware events, classes included.
const CORES: [(&str, Ids, usize); 18] = [
    ("riscv_spacemit_x60", X60, 164),
    ("riscv_spacemit_x100", X100, 35),
    ("riscv_spacemit_a100", A100, 22),
    ("riscv_thead_c908", C908, 165),
    ("riscv_sifive_u54", U54, 34 + 3),
    ("riscv_sifive_bullet", U74, 35 + 3),
    ("riscv_sifive_bullet_07", [0x489, 0x8000_0000_0000_0107, 0x0722_0801], 46 + 4),
    ("riscv_sifive_bullet_07", [0x489, 0x8000_0000_0000_0e07, 0x0c00_0000], 46 + 4),
    ("riscv_sifive_bullet_0d", [0x489, 0x8000_0000_0000_0a07, 0x0d00_0000], 48 + 4),
    ("riscv_sifive_p550", P550, 38 + 3),
    ("riscv_sifive_p650", [0x489, 0x8000_0000_0000_0608, 0x0b00_0000], 51 + 4),
    ("riscv_thead_c900", C910, 42),
    ("riscv_thead_c900", [0x5b7, 0x8000_0000_090c_0d00, 0x0204_7000], 42),
    ("riscv_cva6", [0x602, 3, 0], 22),
    ("riscv_starfive_dubhe", [0x67e, 0x8000_0000_db00_0080, 1], 34),
    ("riscv_starfive_dubhe", [0x67e, 0x8000_0000_db00_0090, 0], 34),
    ("riscv_andes_ax45", AX45, 51),
    ("riscv_generic", QEMU, 0),
];

fn hart([vendor, architecture, implementation]: Ids, isa: &str) -> String {
    format!(
        "processor\t: 0\nisa\t\t: {isa}\nmvendorid\t: {vendor:#x}\nmarchid\t\t: {architecture:#x}\n\
         mimpid\t\t: {implementation:#x}\nhart isa\t: {isa}\n\n"
    )
}

fn board(ids: Ids, isa: &str) -> Pfm {
    host_with_cpuinfo("riscv64", &hart(ids, isa))
}

#[test]
fn events_encode_with_the_filters_that_the_core_has() {
    let examples = [
        (U74, UNFILTERED, "INTEGER_LOAD_RETIRED:u", 0x200, ""),
        (U74, FILTERED, "INTEGER_LOAD_RETIRED:u", 0x200, "kernel guest"),
        (P550, FILTERED, "COMMIT_EVENTS:INTEGER_LOAD_RETIRED:CONDITIONAL_BRANCH_RETIRED", 0x4200, "guest"),
        (P550, FILTERED, "MEMORY_EVENTS:ICACHE_MISS:DCACHE_MISS", 0x302, "guest"),
        (C910, UNFILTERED, "L1_DCACHE_READ_MISS", 0xd, ""),
        (AX45, "rv64imafdc_xandespmu", "dcache_miss:k", 0x51, "user guest"),
        (X60, FILTERED, "L2_STORE_STALL:u", 0xbd, "kernel guest"),
        (X100, FILTERED, "stall_backend", 0x3, "guest"),
        (A100, FILTERED, "stall_backend", 0x4, "guest"),
        (C908, UNFILTERED, "VIDU_VEC1_CYCLE:u", 0xb4, ""),
        (U54, UNFILTERED, "MEMORY_EVENTS:ITLB_MISS:DTLB_MISS", 0x1802, ""),
        (QEMU, FILTERED, "FW_ILLEGAL_INSN", 0x8000_0000_0000_0004, "guest"),
    ];
    for (ids, isa, event, config, bits) in examples {
        let pfm = board(ids, isa);
        assert_eq!(encode(&pfm, event), Ok((4, config)), "{event}");
        assert_eq!(excluded(&pfm, event), bits, "{event}");
        let unmodified = event.trim_end_matches(":u").trim_end_matches(":k");
        assert_eq!(pfm.encode_raw(unmodified, Levels::default()).unwrap().codes(), [config], "{event}");
    }
}

#[test]
fn each_core_lists_its_events_and_then_the_firmwares() {
    for (name, ids, hardware_events) in CORES {
        let pfm = board(ids, FILTERED);
        let pmu = core(&pfm);
        assert_eq!((pmu.name(), pmu.fixed_counters(), pmu.max_codes()), (name, 2, 1));
        let events = listed(pmu);
        assert_eq!(events.len(), hardware_events + FIRMWARE_EVENTS, "{name}");
        for (number, event) in (0..).zip(&events[hardware_events..]) {
            assert_eq!(encode(&pfm, event), Ok((4, 1 << 63 | number)), "{name}::{event}");
        }
        assert!(pmu.validate().is_empty(), "{name}");
    }
}

#[test]
fn a_core_outside_the_map_gets_no_neighbours_events() {
    let (rocket, veyron) = ([0, 1, 0x2018_1004], [0x61f, 0x8000_0000_0001_0000, 0x111]);
    let sifive_p870 = [0x489, 0x8000_0000_0000_0109, 0x0b00_0000];
    let thead_c925 = [0x5b7, 0x8000_0000_091c_1600, 0];
    let bullet_of_another_release = [0x489, 0x8000_0000_0000_0107, 0x0900_0000];
    for ids in [rocket, veyron, sifive_p870, thead_c925, bullet_of_another_release] {
        let pfm = board(ids, FILTERED);
        assert_eq!(core(&pfm).name(), "riscv_generic", "{ids:x?}");
        assert_eq!(encode(&pfm, "INTEGER_LOAD_RETIRED"), Err(ErrorKind::NotFound));
    }
}

#[test]
fn a_sifive_class_has_exactly_the_events_that_share_its_selector() {
    for (name, ids, _) in CORES.into_iter().filter(|core| core.0.contains("sifive")) {
        let pfm = board(ids, FILTERED);
        let classes = core(&pfm).events().filter(|event| event.name().ends_with("_EVENTS"));
        for class in classes {
            let is_member =
                |event: &libpfm::Event| event.code() > 0xff && event.code() & (1 << 63 | 0xff) == class.code();
            let mut members: Vec<_> = core(&pfm).events().filter(is_member).map(|event| event.name()).collect();
            let umasks = class.attributes(Layer::Raw).filter(|attribute| attribute.kind() == AttributeKind::Umask);
            let mut umasks: Vec<_> = umasks.map(|umask| umask.name()).collect();
            members.sort_unstable();
            umasks.sort_unstable();
            assert_eq!(umasks, members, "{name}::{}", class.name());
            for umask in umasks {
                assert_eq!(encode(&pfm, &format!("{}:{umask}", class.name())), encode(&pfm, umask));
            }
        }
    }
}

#[test]
fn a_class_needs_a_umask_of_its_own() {
    let pfm = board(P550, FILTERED);
    assert_eq!(encode(&pfm, "COMMIT_EVENTS"), Err(ErrorKind::Umask));
    assert_eq!(encode(&pfm, "COMMIT_EVENTS:INTEGER_LOAD_RETIRED:DCACHE_MISS"), Err(ErrorKind::Attribute));
    assert_eq!(encode(&pfm, "WATCHPOINT_EVENTS:WATCHPOINT_0"), Err(ErrorKind::NotFound));
}

/// Linux refuses an event with any exclude bit there, and PAPI adds one unless the name has `k=`.
#[test]
fn a_core_that_cannot_filter_takes_u_and_k_and_excludes_nothing() {
    let pfm = board(U74, UNFILTERED);
    for event in ["INTEGER_LOAD_RETIRED", "FW_SET_TIMER", "instructions", "L1-dcache-load-misses", "r200"] {
        for modifiers in ["", ":u", ":k", ":u=1:k=1", ":mg", ":mh"] {
            let text = format!("{event}{modifiers}");
            assert_eq!(excluded(&pfm, &text), "", "{text}");
            assert!(pfm.encode(&text).unwrap().to_string().contains(":u=1:k=1"), "{text}");
        }
    }
}

#[test]
fn there_is_no_hypervisor_level_and_no_precise_sampling() {
    let pfm = board(P550, FILTERED);
    for modifier in ["h=1", "precise=1", "hw_smpl=1"] {
        assert_eq!(encode(&pfm, &format!("DCACHE_MISS:{modifier}")), Err(ErrorKind::Attribute), "{modifier}");
    }
    assert_eq!(excluded(&pfm, "instructions:u"), "kernel guest");
    assert_eq!(excluded(&pfm, "r200:u"), "kernel guest");
}

#[test]
fn a_generic_name_keeps_its_meaning_beside_the_cores_own() {
    for (ids, pmu) in [(X100, "riscv_spacemit_x100"), (A100, "riscv_spacemit_a100")] {
        let pfm = board(ids, FILTERED);
        for (name, generic, own) in [("cycles", 0, 0x1e), ("INSTRUCTIONS", 1, 0x1f)] {
            for text in [name.to_owned(), format!("{name}:upp"), format!("cpu/{}/", name.to_lowercase())] {
                assert_eq!(encode(&pfm, &text), Ok((0, generic)), "{text}");
            }
            assert_eq!(encode(&pfm, &format!("{pmu}::{name}:u")), Ok((4, own)), "{name}");
        }
    }
}

#[test]
fn the_published_numbers_of_counters_are_reported() {
    let dubhe = |model: u64| [0x67e, 0x8000_0000_db00_0000 | model, 0];
    for (ids, counters) in [(AX45, 4), (dubhe(0x90), 12), (dubhe(0x80), 2), (X60, 16), (X100, 14), (C910, 16)] {
        assert_eq!(core(&board(ids, FILTERED)).counters(), counters, "{ids:x?}");
    }
    let c906 = format!("uarch\t: thead,c906\n{}", hart(C910, UNFILTERED));
    assert_eq!(core(&host_with_cpuinfo("riscv64", &c906)).counters(), 12);
    let jh8100 = hart(dubhe(0x80), FILTERED) + &hart(dubhe(0x90), FILTERED);
    assert_eq!(core(&host_with_cpuinfo("riscv64", &jh8100)).counters(), 12);
}

/// The core PMU of a host with these files, which must be the same in its snapshot, and that snapshot.
#[track_caller]
fn core_by_files(files: Value) -> (String, String) {
    let pfm = host_with_files("riscv64", files, json!({"cpu": {"type": "4", "format/event": "config:0-47"}}));
    let snapshot = pfm.host().to_snapshot();
    let copy = Pfm::with(Host::from_snapshot(snapshot.as_bytes()).unwrap(), &Options::default());
    assert_eq!(core(&pfm).name(), core(&copy).name());
    (core(&pfm).name().to_owned(), snapshot)
}

const WITHOUT_IDS: &str = "processor\t: 0\nhart\t\t: 1\nisa\t\t: rv64imafdc\nmmu\t\t: sv39\n";

#[test]
fn without_ids_uarch_names_the_core() {
    for (uarch, name) in [
        ("sifive,u74-mc", "riscv_sifive_bullet"),
        ("sifive,u54-mc", "riscv_sifive_u54"),
        ("thead,c906", "riscv_thead_c900"),
        ("thead,c908", "riscv_thead_c908"),
        ("spacemit,x60", "riscv_spacemit_x60"),
        ("thead,c925", "riscv_generic"),
        ("sifive,rocket0", "riscv_generic"),
    ] {
        assert_eq!(core_by_files(json!({"/proc/cpuinfo": format!("{WITHOUT_IDS}uarch\t\t: {uarch}\n\n")})).0, name);
    }
    for cpuinfo in [WITHOUT_IDS, ""] {
        let pfm = host_with_cpuinfo("riscv64", cpuinfo);
        assert_eq!(core(&pfm).name(), "riscv_generic");
        assert_eq!(excluded(&pfm, "cycles:u"), "");
    }
}

/// Hart 0 of SiFive's chips is a small core on which Linux does not run.
#[test]
fn without_uarch_the_harts_node_names_the_core() {
    let files = json!({
        "/proc/cpuinfo": WITHOUT_IDS,
        "/proc/device-tree/cpus/cpu@0/compatible": "sifive,s7\0riscv\0",
        "/proc/device-tree/cpus/cpu@1/compatible": "sifive,u74-mc\0riscv\0",
    });
    assert_eq!(core_by_files(files).0, "riscv_sifive_bullet");
}

#[test]
fn failing_that_the_board_does_and_a_snapshot_keeps_only_its_chip() {
    for root in ["/proc/device-tree", "/sys/firmware/devicetree/base"] {
        let (name, snapshot) = core_by_files(json!({
            "/proc/cpuinfo": WITHOUT_IDS,
            format!("{root}/cpus/cpu@1/compatible"): "riscv\0",
            format!("{root}/compatible"): "acme,secret-prototype\0thead,th1520\0",
            format!("{root}/serial-number"): "secret\0",
        }));
        assert_eq!(name, "riscv_thead_c900");
        assert!(!snapshot.contains("secret"), "{snapshot}");
    }
}

#[test]
fn ids_win_over_names() {
    for (ids, name) in [(P550, "riscv_sifive_p550"), (QEMU, "riscv_generic")] {
        let cpuinfo = format!("uarch\t: sifive,u74-mc\n{}", hart(ids, FILTERED));
        let files = json!({"/proc/cpuinfo": cpuinfo, "/proc/device-tree/compatible": "thead,th1520\0"});
        assert_eq!(core_by_files(files).0, name);
    }
}

#[test]
fn filtering_needs_the_extension_on_every_hart() {
    let only_this_hart =
        hart(U74, UNFILTERED).replace(&format!("hart isa\t: {UNFILTERED}"), &format!("hart isa\t: {FILTERED}"));
    assert!(!core(&host_with_cpuinfo("riscv64", &only_this_hart)).can_filter());
    assert!(!core(&board(U74, "rv64imafdc_xsscofpmf2")).can_filter());
    assert!(core(&board(U74, "rv64imafdc_sscofpmf")).can_filter());
}

#[test]
fn a_thead_core_gets_the_exclude_bits_that_were_asked_for_and_no_others() {
    let pfm = board(C910, UNFILTERED);
    for event in ["cycles", "L1_DCACHE_READ_MISS", "rd", "4:0xd"] {
        assert_eq!([excluded(&pfm, event), excluded(&pfm, &format!("{event}:u"))], ["", "kernel"], "{event}");
    }
    assert!(!pfm.detection().can_filter);
}

#[test]
fn the_legacy_driver_gets_no_exclude_bit_whatever_the_core() {
    for cpuinfo in [hart(QEMU, FILTERED), hart(C910, UNFILTERED)] {
        let pfm = host_with_files("riscv64", json!({"/proc/cpuinfo": cpuinfo}), json!({"cpu": {"type": "4"}}));
        for event in ["cycles", "instructions:u", "cpu/cycles/u"] {
            assert_eq!(excluded(&pfm, event), "", "{event}");
        }
        assert_eq!(excluded(&pfm, "page-faults:u"), "kernel guest");
        assert!(!pfm.detection().can_filter && !core(&pfm).can_filter());
    }
}

#[test]
fn the_legacy_driver_has_no_firmware_events() {
    for (ids, hardware_events) in [(QEMU, 0), (U74, 35 + 3), (X100, 35)] {
        let pfm =
            host_with_files("riscv64", json!({"/proc/cpuinfo": hart(ids, FILTERED)}), json!({"cpu": {"type": "4"}}));
        let pmu = core(&pfm);
        assert_eq!((pmu.event_count(), listed(pmu).len()), (hardware_events, hardware_events));
        assert!(pmu.validate().is_empty());
        for event in ["FW_SET_TIMER", &format!("{}::FW_SET_TIMER", pmu.name()), "cpu/FW_SET_TIMER/"] {
            assert_eq!(encode(&pfm, event), Err(ErrorKind::NotFound), "{event}");
        }
        assert!(pfm.check("fw_set_timer", Levels::default()).unwrap()[0].check.reason.contains("legacy driver"));
    }
}
