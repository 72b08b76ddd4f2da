//! Processors that libpfm4 misses or takes for another, and devices that it looks for under the wrong name.

use compat_tests::Probe;
use serde_json::Value;

fn with_cpuid(host: &str, family: u32, model: u32) -> Probe {
    Probe::on_edited(host, |host| {
        host["cpuid"]["family"] = family.into();
        host["cpuid"]["model"] = model.into();
    })
}

/// The host with `from` replaced by `to` in all its names and files.
fn with_text(host: &str, replacements: &[(&str, &str)]) -> Probe {
    Probe::on_edited(host, |host| {
        let text = replacements.iter().fold(host.to_string(), |text, (from, to)| {
            assert!(text.contains(from), "{from}");
            text.replace(from, to)
        });
        *host = serde_json::from_str::<Value>(&text).unwrap();
    })
}

fn has(probe: &mut Probe, prefix: &str) -> bool {
    probe.present_pmus().iter().any(|name| name.starts_with(prefix))
}

#[test]
fn amd_generations_follow_the_kernel() {
    for (family, model, pmu) in [
        (16, 10, "amd64_fam10h_istanbul"),
        (23, 0x50, "amd64_fam17h_zen1"),
        (23, 0x60, "amd64_fam17h_zen2"),
        (25, 0x30, "amd64_fam19h_zen3"),
        (25, 0x61, "amd64_fam19h_zen4"),
        (26, 0xd0, "amd64_fam1ah_zen5"),
        (26, 0xd8, "amd64_fam1ah_zen6"),
    ] {
        assert!(has(&mut with_cpuid("amd-zen3-vm", family, model), pmu), "family {family} model {model:#x}");
    }
}

#[test]
fn zen_4_in_a_laptop() {
    Probe::on("amd-zen4-7940hx").expect(&[
        ("ext 9 RETIRED_INSTRUCTIONS", "~~type=4 config=0xc0"),
        ("ext 9 RETIRED_INSTRUCTIONS:u", "~~type=4 config=0xc0 exclude_kernel"),
        ("ext 9 RETIRED_SSE_AVX_FLOPS:ADD_SUB_FLOPS", "~~type=4 config=0x103"),
    ]);
}

#[test]
fn intel_models_that_share_a_table() {
    for (host, model, pmu) in [("intel-slm", 0x4a, "slm"), ("intel-slm", 0x5a, "slm"), ("intel-tmt", 0x9c, "tmt")] {
        assert!(has(&mut with_cpuid(host, 6, model), pmu), "model {model:#x}");
    }
    assert!(has(&mut Probe::on("intel-icelake-d"), "icl"));
}

#[test]
fn energy_counters_wherever_the_kernel_has_them() {
    for host in ["intel-tgl", "intel-adl", "intel-mtl", "intel-emr", "intel-knl"] {
        assert!(has(&mut Probe::on(host), "rapl"), "{host}");
    }
    assert!(has(&mut Probe::on("amd-zen5-turin"), "amd64_rapl"));
}

#[test]
fn intel_boxes_follow_the_family_and_the_devices() {
    assert!(!has(&mut with_cpuid("intel-spr", 19, 143), "spr_unc_"));
    assert!(has(&mut Probe::on("intel-clx"), "skx_unc_irp"));
    assert!(has(&mut with_text("intel-knl", &[("uncore_mc_uclk", "other")]), "knl_unc_imc_uclk1"));
    assert!(!has(&mut with_text("intel-snbep", &[("uncore_", "other_")]), "snbep_unc_"));
    assert!(has(&mut with_cpuid("intel-icx", 6, 108), "icx_unc_imc0"));
    assert!(has(&mut Probe::on("intel-wsm"), "wsm_unc"));
}

#[test]
fn an_arm_pmu_takes_the_device_that_holds_its_cores() {
    for name in ["armv8_pmuv3_0", "armv8_brcm_vulcan"] {
        with_text("arm-thunderx2", &[("armv8_cavium_thunder", name)])
            .expect(&[("ext 9 CPU_CYCLES", "~type=8 config=0x11")]);
    }
    with_text("arm-cortex-x4", &[("armv8_pmuv3", "armv9_cortex_x4")])
        .expect(&[("ext 9 CPU_CYCLES", "~type=8 config=0x11")]);
    with_text("arm-biglittle-rk3588", &[("armv8_cortex_a55", "armv8_pmuv3_0"), ("armv8_cortex_a76", "armv8_pmuv3_1")])
        .expect(&[
            ("ext 9 arm_ac55::CPU_CYCLES", "~type=8 config=0x11"),
            ("ext 9 arm_ac76::CPU_CYCLES", "~type=9 config=0x11"),
        ]);
    with_text("arm-kunpeng920", &[("hisi_sccl3_ddrc0", "hisi_sccl3_ddrc0_0")])
        .expect(&[("ext 9 hisi_sccl3_ddrc0::flux_rd", "~type=13 config=0x1")]);
}

#[test]
fn other_architectures_processors() {
    assert!(has(&mut with_text("arm-krait", &[("0x040", "0x06f")]), "qcom_krait"));
    assert!(has(&mut with_text("arm-neoverse-v3", &[("d84", "d83")]), "arm_v3"));
    assert!(has(&mut Probe::on("ibm-power11"), "power10"));
    assert!(has(&mut with_text("ibm-power11", &[("0082", "0066")]), "power8"));
    assert!(has(&mut with_text("mips-74k", &[("MIPS 74Kc", "MIPS 1074Kc")]), "mips_74k"));
    assert!(has(&mut with_text("sparc-niagara2", &[("niagara2", "niagara3")]), "niagara2"));
}
