//! The `exclude_` bits, where Linux's drivers and libpfm4 disagree about them.

use libpfm::Levels;

use crate::support::answers::{excluded, excluded_in_list};
use crate::support::hosts::host;
use crate::support::models::{arm_core, host_with_cpuinfo};

#[test]
fn lists_and_perfs_syntax_filter_where_libpfm4_does_not() {
    for (name, classic, perfs, bits) in [
        ("ibm-z15", "instructions:u", "cpum_cf/event=1/u", "kernel guest"),
        ("ibm-z15", "CPU_CYCLES:u", "cycles/name=c/u", "kernel guest"),
        ("ibm-power7", "PM_CYC:u", "cpu/event=0x1e/u", "kernel hv guest"),
        ("ibm-power4", "PM_CYC:u", "4:7:u", "kernel hv guest"),
        ("arm-cortex-a9", "page-faults:u", "software/config=2/u", "kernel guest"),
    ] {
        let pfm = host(name);
        assert!(!excluded(&pfm, classic).contains("kernel"), "{classic}");
        assert_eq!([excluded_in_list(&pfm, classic), excluded(&pfm, perfs)], [bits; 2], "{classic}");
    }
}

#[test]
fn a_raw_code_in_a_list_gets_no_bit_that_the_cores_driver_refuses() {
    assert_eq!(excluded_in_list(&host("ibm-z15"), "r80"), "guest");
    assert_eq!(excluded_in_list(&host("arm-cortex-a9"), "r11"), "");
    assert_eq!(excluded_in_list(&host("intel-skx"), "r11"), "hv guest");
}

#[test]
fn the_kernels_own_events_filter_on_a_core_that_cannot() {
    let pfm = host("riscv-sifive-u74");
    for event in ["page-faults:u", "faults:u", "software/config=2/u", "mem:0x1000:u"] {
        assert_eq!([excluded(&pfm, event), excluded_in_list(&pfm, event)], ["kernel guest"; 2], "{event}");
    }
    assert_eq!(excluded_in_list(&pfm, "cycles:u"), "");
}

#[test]
fn old_arm_cores_get_no_bit_that_their_driver_refuses() {
    let (cortex_a5, scorpion, cortex_a17) = ((0x41, 0xc05), (0x51, 0x2d), (0x41, 0xc0e));
    for (core, bits) in [(cortex_a5, ""), (scorpion, ""), (cortex_a17, "hv guest")] {
        let pfm = host_with_cpuinfo("arm", &arm_core(0, core.0, core.1));
        for event in ["INST_RETIRED", "cycles", "r8", "cpu/config=8/"] {
            assert_eq!([excluded(&pfm, event), excluded_in_list(&pfm, event)], [bits; 2], "{event} on {core:x?}");
        }
        assert!(excluded(&pfm, "page-faults:u").contains("kernel"));
        assert_eq!(pfm.detection().can_filter, !bits.is_empty());
    }
}

#[test]
fn a_list_takes_the_levels_that_libpfm4_refuses_only_where_linux_filters() {
    let power7 = host("ibm-power7");
    assert!(power7.encode("cycles:u").is_err());
    for list in ["cycles:u", "{cycles:u}:u"] {
        assert_eq!(excluded_in_list(&power7, list), "kernel hv guest");
    }
    assert_eq!(excluded_in_list(&power7, "cycles:k"), "user hv guest");
    assert!(host("arm-cortex-a9").event_list("cycles:u", Levels::default()).is_err());
}
