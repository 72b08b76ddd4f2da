use libpfm::{AttributeKind, ErrorKind, Layer, Levels, Pfm};
use serde_json::json;

use crate::support::answers::{core, encode, excluded, listed};
use crate::support::models::{host_with_cpuinfo, host_with_files};

/// `mvendorid`, `marchid` and `mimpid`.
type Ids = [u64; 3];

const U74: Ids = [0x489, 0x8000_0000_0000_0007, 0x0421_0427];
const P550: Ids = [0x489, 0x8000_0000_0000_0008, 0x0622_0425];
const C910: Ids = [0x5b7, 0, 0];
const AX45: Ids = [0x31e, 0x8000_0000_0000_8a45, 0x500];
const QEMU: Ids = [0, 0, 0];

const UNFILTERED: &str = "rv64imafdc_zicntr_zihpm";
const FILTERED: &str = "rv64imafdc_zicntr_zihpm_sscofpmf_sstc";

const FIRMWARE_EVENTS: usize = 22;

/// Each PMU with one core that has it, and the number of its hardware events, classes included.
const CORES: [(&str, Ids, usize); 13] = [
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
    let spacemit_x60 = [0x710, 0x8000_0000_5800_0001, 0x1000_0000_4977_2200];
    let sifive_p870 = [0x489, 0x8000_0000_0000_0109, 0x0b00_0000];
    let thead_c908 = [0x5b7, 0x8000_0000_0914_0d00, 0x5_0000];
    let bullet_of_another_release = [0x489, 0x8000_0000_0000_0107, 0x0900_0000];
    for ids in [spacemit_x60, sifive_p870, thead_c908, bullet_of_another_release] {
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
fn a_kernel_that_prints_no_ids_gets_the_generic_pmu() {
    let linux_5_15 = "processor\t: 0\nhart\t\t: 1\nisa\t\t: rv64imafdc\nmmu\t\t: sv39\nuarch\t\t: sifive,u74-mc\n\n";
    for cpuinfo in [linux_5_15, ""] {
        let pfm = host_with_cpuinfo("riscv64", cpuinfo);
        assert_eq!(core(&pfm).name(), "riscv_generic");
        assert_eq!(excluded(&pfm, "cycles:u"), "");
    }
}

#[test]
fn of_harts_that_differ_the_first_decides() {
    for (first, second, name) in [(P550, U74, "riscv_sifive_p550"), (QEMU, U74, "riscv_generic")] {
        let pfm = host_with_cpuinfo("riscv64", &(hart(first, FILTERED) + &hart(second, FILTERED)));
        assert_eq!(core(&pfm).name(), name);
        assert_eq!(pfm.pmus().filter(|pmu| pmu.is_core()).count(), 1);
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
