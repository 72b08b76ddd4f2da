//! The x86 processors that libpfm4 misses or mistakes, and what its users reported.

use libpfm::{ErrorKind, Layer, Pfm};
use serde_json::json;

use crate::support::answers::{core, perf_type, pmu_and_config};
use crate::support::models::{AMD, FIRST_TYPE, INTEL, arm_core, host_with_devices, with_cpuinfo, x86};

const HYBRID: [&str; 3] = ["cpu_core", "cpu_atom", "cpu_lowpower"];

fn has(pfm: &Pfm, name: &str) -> bool {
    pfm.pmus().any(|pmu| pmu.name() == name)
}

#[test]
fn the_names_that_users_reported_work() {
    let ampere_one = with_cpuinfo("aarch64", arm_core(0, 0xc0, 0xac3));
    for (snapshot, event, device, config) in [
        (x86(INTEL, 6, 0x55, 4), "cpu_clk_unhalted.thread", "cpu", 0x3c),
        (x86(AMD, 0x17, 0x31, 0), "l3_misses", "amd_l3", 0x104),
        (x86(INTEL, 6, 0xad, 1), "UNC_UPI_CLOCKTICKS", "uncore_upi_0", 0x1),
        (x86(INTEL, 6, 0xba, 2), "RAPL_ENERGY_PKG", "power", 0x2),
        (ampere_one, "CPU_CYCLES", "armv8_pmuv3_0", 0x11),
    ] {
        let pfm = host_with_devices(snapshot, &[device]);
        let encoding = pfm.encode(event).unwrap();
        let perf_type = if device == "cpu" { 4 } else { FIRST_TYPE };
        assert_eq!(encoding.event().pmu().device_name(), Some(device), "{event}");
        assert_eq!((encoding.attr().type_, encoding.attr().config), (perf_type, config), "{event}");
    }
}

#[test]
fn every_x86_host_has_exactly_one_core_pmu() {
    for (vendor, families) in [
        (INTEL, &[5, 6, 15, 18, 19][..]),
        (AMD, &[5, 0x10, 0x13, 0x17, 0x19, 0x1a, 0x1b]),
        ("HygonGenuine", &[0x18]),
        ("CentaurHauls", &[7]),
    ] {
        for &family in families {
            let models = if vendor == AMD && family < 15 || family == 5 { 16 } else { 256 };
            for model in 0..models {
                for devices in [&[][..], &HYBRID] {
                    core(&host_with_devices(x86(vendor, family, model, 0), devices));
                }
            }
        }
    }
}

#[test]
fn each_kind_of_core_has_its_own_pmu_and_device() {
    let pfm = host_with_devices(x86(INTEL, 6, 0xc5, 0), &HYBRID);
    assert_eq!(core(&pfm).name(), "arl_lnc");
    for (perf, name) in (FIRST_TYPE..).zip(["arl_lnc", "arl_skt", "arl_cmt"]) {
        assert_eq!(perf_type(&pfm, &format!("{name}::INST_RETIRED.ANY_P")), perf);
        assert_eq!(pmu_and_config(&pfm, &format!("{name}::UNHALTED_CORE_CYCLES")), Ok((name, 0x3c)));
        let label = pfm.pmus().find(|pmu| pmu.name() == name).unwrap().description();
        assert_eq!(label.contains("E-Core"), name != "arl_lnc", "{label}");
    }
}

#[test]
fn a_hybrid_chip_in_a_guest_has_only_its_big_core() {
    let pfm = host_with_devices(x86(INTEL, 6, 0xaa, 0), &["cpu"]);
    assert_eq!((core(&pfm).name(), has(&pfm, "mtl_cmt")), ("mtl_rwc", false));
    assert_eq!(perf_type(&pfm, "INST_RETIRED.ANY_P"), 4);
}

#[test]
fn a_new_core_has_its_second_register_modifiers_and_precise_events() {
    let pfm = host_with_devices(x86(INTEL, 6, 0xaa, 0), &HYBRID[..2]);
    let attr = |event| *pfm.encode(event).unwrap().attr();
    for spelling in ["OCR.DEMAND_DATA_RD.L3_MISS", "mtl_rwc::ocr:demand_data_rd_l3_miss"] {
        assert_eq!((attr(spelling).config, attr(spelling).config1), (0x12a, 0x3f_bfc0_0001));
    }
    assert_eq!(attr("FRONTEND_RETIRED.DSB_MISS").config1, 0x11);
    assert_eq!(attr("UOPS_ISSUED.ANY:c=2:i").config, 0x280_01ae);
    assert_eq!(attr("MEM_LOAD_RETIRED.L3_MISS:precise=2").precise_ip, 2);
    let event = pfm.find("MEM_LOAD_RETIRED.L3_MISS").unwrap();
    assert!(event.attributes(Layer::Raw).any(|umask| umask.name() == "L3_MISS" && umask.is_precise()));
}

#[test]
fn an_unknown_intel_has_the_architectural_events_of_each_core() {
    let pfm = host_with_devices(x86(INTEL, 21, 5, 0), &HYBRID[..2]);
    assert_eq!((core(&pfm).name(), has(&pfm, "intel_generic_lowpower")), ("intel_generic", false));
    assert_eq!(pmu_and_config(&pfm, "LLC_MISSES"), Ok(("intel_generic", 0x412e)));
    assert_eq!(perf_type(&pfm, "intel_generic_atom::LLC_MISSES"), FIRST_TYPE + 1);
    assert_eq!(pmu_and_config(&pfm, "L2_RQSTS.MISS"), Err(ErrorKind::NotFound));

    let mut without_counters = x86(INTEL, 21, 5, 0);
    without_counters["cpuid"]["leaves"] = json!({});
    let pfm = host_with_devices(without_counters, &[]);
    assert_eq!((core(&pfm).name(), pmu_and_config(&pfm, "LLC_MISSES")), ("intel_generic", Err(ErrorKind::NotFound)));
}

#[test]
fn the_kernels_map_decides_the_generation_of_a_zen() {
    for (vendor, family, model, core) in [
        (AMD, 0x10, 0xa, "amd64_fam10h_istanbul"),
        (AMD, 0x17, 0x50, "amd64_fam17h_zen1"),
        (AMD, 0x19, 0x30, "amd64_fam19h_zen3"),
        (AMD, 0x1a, 0xd7, "amd64_fam1ah_zen5"),
        (AMD, 0x1a, 0xd8, "amd64_fam1ah_zen6"),
        (AMD, 0x1a, 0x30, "amd64_generic"),
        (AMD, 0x1b, 0x0, "amd64_generic"),
        ("HygonGenuine", 0x18, 0x1, "amd64_generic"),
    ] {
        let pfm = host_with_devices(x86(vendor, family, model, 0), &["cpu"]);
        assert_eq!(pmu_and_config(&pfm, "RETIRED_INSTRUCTIONS"), Ok((core, 0xc0)));
        if family >= 0x17 {
            assert_eq!(pfm.find("ex_ret_instr").unwrap().index(), pfm.find("RETIRED_INSTRUCTIONS").unwrap().index());
        }
    }
}

#[test]
fn energy_counters_follow_the_power_device() {
    for (vendor, family, model, pmu) in [
        (AMD, 0x17, 0x1, "amd64_rapl"),
        (AMD, 0x1a, 0x2, "amd64_rapl"),
        ("HygonGenuine", 0x18, 0x0, "amd64_rapl"),
        (INTEL, 6, 0x57, "rapl"),
        (INTEL, 6, 0xcf, "rapl"),
        (INTEL, 21, 0x5, "rapl"),
    ] {
        assert_eq!(
            pmu_and_config(&host_with_devices(x86(vendor, family, model, 0), &["power"]), "RAPL_ENERGY_PKG"),
            Ok((pmu, 0x2))
        );
        assert!(!has(&host_with_devices(x86(vendor, family, model, 0), &["cpu"]), pmu));
    }
    assert_eq!(
        pmu_and_config(&host_with_devices(x86(INTEL, 6, 0x3c, 0), &["power"]), "RAPL_ENERGY_DRAM"),
        Ok(("rapl", 0x3))
    );
}

#[test]
fn boxes_are_found_under_the_names_that_linux_gives_them() {
    for (model, devices, pmus) in [
        (0x25, &["uncore"][..], &["wsm_unc"][..]),
        (0x55, &["uncore_irp_0", "uncore_irp_1"], &["skx_unc_irp", "skx_unc_irp1"]),
        (0x57, &["uncore_imc_uclk_0"], &["knl_unc_imc_uclk0"]),
        (0x6c, &["uncore_cha_0", "uncore_m2m_3"], &["icx_unc_cha0", "icx_unc_m2m3"]),
        (0xcf, &["uncore_cha_63", "uncore_iio_free_running_1"], &["spr_unc_cha63", "spr_unc_iio_free_running1"]),
        (0xad, &["uncore_mdf_sbo_2", "uncore_pcu_4"], &["gnr_unc_mdf2", "gnr_unc_pcu4"]),
    ] {
        let pfm = host_with_devices(x86(INTEL, 6, model, 0), devices);
        let mut found: Vec<_> = pfm.pmus().map(|pmu| pmu.name()).filter(|name| name.contains("_unc")).collect();
        found.sort_unstable();
        assert_eq!(found, pmus);
    }
}
