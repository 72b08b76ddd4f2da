use libpfm::ErrorKind;
use libpfm::{Host, Options, Pfm};
use serde_json::json;

use crate::support::answers::{core, encode, excluded};
use crate::support::models::{host_with_cpuinfo, host_with_files};

#[test]
fn cores_that_the_kernel_drives_as_an_older_one_get_its_pmu() {
    assert_eq!(core(&host_with_cpuinfo("sparc64", "pmu\t\t: niagara3\n")).name(), "niagara2");
    assert_eq!(core(&host_with_cpuinfo("mipsel", "cpu model\t\t: MIPS 1074Kc V2.4\n")).name(), "mips_74k");
}

#[test]
fn an_unknown_core_has_a_pmu_without_events() {
    let hosts = [
        ("sparc64", "pmu\t\t: niagara4\n", "sparc_generic"),
        ("mipsel", "cpu model\t\t: MIPS 24Kc V7.4\n", "mips_generic"),
        ("s390x", "vendor_id       : IBM/S390\n", "s390_generic"),
        ("alpha", "cpu model\t\t: EV67\n", "generic"),
    ];
    for (arch, cpuinfo, name) in hosts {
        let pfm = host_with_cpuinfo(arch, cpuinfo);
        assert_eq!((core(&pfm).name(), core(&pfm).event_count()), (name, 0));
        assert_eq!(encode(&pfm, &format!("{name}::CPU_CYCLES")), Err(ErrorKind::NotFound));
        assert_eq!(excluded(&pfm, "cycles:u"), "kernel hv guest", "{name}");
    }
}

/// Kernels differ in the case of their keys, and a snapshot may call the architecture `other`.
#[test]
fn loongarch_has_the_events_of_its_driver() {
    for (arch, cpuinfo) in [
        ("loongarch64", ""),
        ("other", "isa\t: loongarch32 loongarch64\n"),
        ("other", "Model Name\t: Loongson-3A5000\n"),
    ] {
        let pfm = host_with_cpuinfo(arch, cpuinfo);
        let copy = Pfm::with(Host::from_snapshot(pfm.host().to_snapshot().as_bytes()).unwrap(), &Options::default());
        assert_eq!([core(&pfm).name(), core(&copy).name()], ["loongarch"; 2]);
        let mut codes: Vec<_> = core(&pfm).events().map(|event| encode(&pfm, event.name()).unwrap()).collect();
        codes.sort_unstable();
        assert_eq!(codes, [0, 1, 2, 3, 4, 8, 9, 0x3b, 0x3c].map(|code| (4, code)));
        assert_eq!(encode(&pfm, "cache-misses"), Ok((0, 3)));
        assert_eq!(excluded(&pfm, "DTLB_MISSES:u"), "kernel hv guest");
    }
}

#[test]
fn a_sandbox_without_proc_still_has_a_core_pmu() {
    for arch in ["aarch64", "arm", "ppc64le", "s390x", "sparc64", "mipsel", "riscv64"] {
        assert!(core(&host_with_files(arch, json!({}), json!({}))).is_fallback(), "{arch}");
    }
}

#[test]
fn stray_lines_in_cpuinfo_mislead_neither_detection_nor_a_snapshot() {
    for (arch, cpuinfo, name) in [
        ("ppc64le", "revision\nrevision\t: 2.2 (pvr 004e 1202)\n", "power9"),
        ("riscv64", "board\n\nmvendorid\t: 0x489\nmarchid\t: 0x8000000000000008\n", "riscv_sifive_p550"),
    ] {
        let pfm = host_with_cpuinfo(arch, cpuinfo);
        let copy = Pfm::with(Host::from_snapshot(pfm.host().to_snapshot().as_bytes()).unwrap(), &Options::default());
        assert_eq!([core(&pfm).name(), core(&copy).name()], [name; 2]);
    }
}

/// Event 9 is the data cache's reads on the lower counter, and their misses on the upper.
#[test]
fn sparcs_counter_bits_are_the_drivers() {
    let pfm = host_with_cpuinfo("sparc64", "pmu\t\t: ultra3\n");
    for (event, config) in [("DC_rd", 0x9_0002), ("DC_rd_miss", 0x9_0001), ("Instr_cnt", 0x1_0003)] {
        assert_eq!(encode(&pfm, event), Ok((4, config)), "{event}");
    }
    assert_eq!(pfm.encode_raw("DC_rd", libpfm::Levels::default()).unwrap().codes(), [9, 1]);
}
