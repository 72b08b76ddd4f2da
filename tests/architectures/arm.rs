use libpfm::metrics::Metrics;
use libpfm::{ErrorKind, Pfm};
use serde_json::json;

use crate::support::answers::{core, encode, excluded, listed};
use crate::support::models::host_with_files;

const ARM: u16 = 0x41;
const APPLE: u16 = 0x61;
const FIRST_TYPE: u32 = 8;
const ARCHITECTURAL: [(&str, u64); 7] = [
    ("SW_INCR", 0x0),
    ("L1D_CACHE_REFILL", 0x3),
    ("L1D_CACHE", 0x4),
    ("INST_RETIRED", 0x8),
    ("BR_MIS_PRED", 0x10),
    ("CPU_CYCLES", 0x11),
    ("BR_PRED", 0x12),
];

/// Two CPUs for each implementer, part and device. The devices' types count up from [`FIRST_TYPE`].
fn clusters(arch: &str, kinds: &[(u16, u16, &str)]) -> Pfm {
    let (mut cpuinfo, mut devices) = (String::new(), json!({}));
    for (at, (implementer, part, device)) in (0..).zip(kinds) {
        for cpu in [2 * at, 2 * at + 1] {
            cpuinfo += &format!(
                "processor\t: {cpu}\nCPU implementer\t: {implementer:#04x}\nCPU architecture: 8\n\
                 CPU variant\t: 0x0\nCPU part\t: {part:#05x}\nCPU revision\t: 0\n\n"
            );
        }
        devices[device] = json!({
            "type": (FIRST_TYPE + at).to_string(),
            "cpus": format!("{}-{}", 2 * at, 2 * at + 1),
            "format/event": "config:0-15",
            "events/stall_backend": "event=0x0024",
        });
    }
    host_with_files(arch, json!({"/proc/cpuinfo": cpuinfo}), devices)
}

fn server(implementer: u16, part: u16) -> Pfm {
    clusters("aarch64", &[(implementer, part, "armv8_pmuv3_0")])
}

#[test]
fn cores_that_libpfm4_lacks_answer_to_the_architectural_names() {
    let cores = [
        (ARM, 0xd02, "arm_ac34"),
        (ARM, 0xd04, "arm_ac35"),
        (ARM, 0xd06, "arm_ac65"),
        (ARM, 0xd09, "arm_ac73"),
        (ARM, 0xd0a, "arm_ac75"),
        (ARM, 0xd0d, "arm_ac77"),
        (ARM, 0xd41, "arm_ac78"),
        (ARM, 0xd44, "arm_x1"),
        (ARM, 0xd46, "arm_ac510"),
        (ARM, 0xd47, "arm_ac710"),
        (ARM, 0xd48, "arm_x2"),
        (ARM, 0xd4a, "arm_e1"),
        (ARM, 0xd4b, "arm_ac78"),
        (ARM, 0xd4c, "arm_x1"),
        (ARM, 0xd4d, "arm_ac715"),
        (ARM, 0xd4e, "arm_x3"),
        (ARM, 0xd80, "arm_ac520"),
        (ARM, 0xd81, "arm_ac720"),
        (ARM, 0xd85, "arm_x925"),
        (ARM, 0xd87, "arm_ac725"),
        (0xc0, 0xac3, "arm_ampereone"),
        (0xc0, 0xac4, "arm_ampereonex"),
        (ARM, 0xd01, "arm_ac32"),
        (ARM, 0xd15, "arm_r82"),
        (ARM, 0xd42, "arm_ac78ae"),
        (ARM, 0xd43, "arm_ac65"),
        (ARM, 0xd88, "arm_ac520ae"),
        (ARM, 0xd89, "arm_ac720ae"),
        (ARM, 0xd8a, "arm_c1_nano"),
        (ARM, 0xd8b, "arm_c1_pro"),
        (ARM, 0xd8c, "arm_c1_ultra"),
        (ARM, 0xd90, "arm_c1_premium"),
        (0x3f, 0x412, "arm_rainier"),
        (ARM, 0xdfe, "arm_generic"),
    ];
    for (implementer, part, name) in cores {
        let pfm = server(implementer, part);
        assert_eq!(core(&pfm).name(), name);
        let events = listed(core(&pfm));
        for (event, code) in ARCHITECTURAL {
            assert_eq!(encode(&pfm, event), Ok((FIRST_TYPE, code)), "{name}::{event}");
            assert_eq!(events.iter().filter(|listed| **listed == event).count(), 1, "{name}::{event}");
        }
        assert_eq!(excluded(&pfm, "CPU_CYCLES:u"), "kernel hv guest");
        assert!(core(&pfm).validate().is_empty(), "{name}");
    }
}

#[test]
fn an_unknown_core_has_further_events_only_if_its_device_lists_them() {
    let pfm = server(ARM, 0xdfe);
    assert_eq!(encode(&pfm, "STALL_BACKEND"), Ok((FIRST_TYPE, 0x24)));
    assert_eq!(pfm.find("STALL_BACKEND").unwrap().pmu().name(), "arm_generic");
    assert_eq!(encode(&pfm, "STALL_FRONTEND"), Err(ErrorKind::NotFound));
}

#[test]
fn derived_cores_get_the_pmu_of_their_original() {
    for (implementer, part, name) in
        [(ARM, 0xd83, "arm_v3"), (ARM, 0xd0e, "arm_ac76"), (0x42, 0x100, "arm_ac53"), (0x6d, 0xd49, "arm_n2")]
    {
        let pfm = server(implementer, part);
        assert_eq!(core(&pfm).name(), name);
        assert_eq!(encode(&pfm, "INST_RETIRED").map(|(_, config)| config), Ok(0x8));
    }
    assert_eq!(encode(&clusters("arm", &[(ARM, 0xb36, "armv6_1136")]), "arm_1176::INSTR_EXEC"), Ok((FIRST_TYPE, 0x7)));
    for part in [0x04d, 0x06f] {
        assert_eq!(core(&clusters("arm", &[(0x51, part, "armv7_krait")])).name(), "qcom_krait");
    }
}

#[test]
fn a_core_finds_its_device_under_any_name() {
    let machines = [
        (0x43, 0x0af, "armv8_pmuv3_0"),
        (0x42, 0x516, "armv8_brcm_vulcan"),
        (ARM, 0xd03, "armv8_pmuv3"),
        (ARM, 0xd03, "armv7_cortex_a7"),
        (ARM, 0xd05, "armv8_pmuv3_0"),
        (ARM, 0xd08, "armv8_pmuv3"),
        (ARM, 0xd0b, "armv8_pmuv3"),
        (ARM, 0xd82, "armv9_cortex_x4"),
    ];
    for machine in machines {
        assert_eq!(encode(&clusters("aarch64", &[machine]), "CPU_CYCLES"), Ok((FIRST_TYPE, 0x11)), "{machine:x?}");
    }
}

#[test]
fn each_kind_of_core_has_its_own_pmu_and_device() {
    // Little cores first, as boards number them; then the one of type core. libpfm4's PMUs keep their precedence.
    let machines: [(_, &[_], _); 8] = [
        ("aarch64", &[(0xd8a, "arm_c1_nano"), (0xd8b, "arm_c1_pro"), (0xd8c, "arm_c1_ultra")], "arm_c1_ultra"),
        ("aarch64", &[(0xd46, "arm_ac510"), (0xd47, "arm_ac710"), (0xd48, "arm_x2")], "arm_x2"),
        ("aarch64", &[(0xd46, "arm_ac510"), (0xd47, "arm_ac710"), (0xd4d, "arm_ac715"), (0xd4e, "arm_x3")], "arm_x3"),
        ("aarch64", &[(0xd80, "arm_ac520"), (0xd81, "arm_ac720"), (0xd82, "arm_x4")], "arm_x4"),
        ("aarch64", &[(0xd03, "arm_ac53"), (0xd07, "arm_ac57")], "arm_ac57"),
        ("aarch64", &[(0xd05, "arm_ac55"), (0xd41, "arm_ac78")], "arm_ac55"),
        ("aarch64", &[(0xdfd, "arm_generic1"), (0xdfe, "arm_generic")], "arm_generic"),
        ("arm", &[(0xc07, "arm_ac7"), (0xc0f, "arm_ac15")], "arm_ac7"),
    ];
    let devices = ["armv8_pmuv3_0", "armv8_pmuv3_1", "armv8_pmuv3_2", "armv8_pmuv3_3"];
    for (arch, kinds, first) in machines {
        let pfm =
            clusters(arch, &Vec::from_iter(kinds.iter().zip(devices).map(|(kind, device)| (ARM, kind.0, device))));
        assert_eq!(core(&pfm).name(), first);
        for (perf_type, (_, name)) in (FIRST_TYPE..).zip(kinds) {
            assert_eq!(encode(&pfm, &format!("{name}::L1D_CACHE_REFILL")), Ok((perf_type, 0x3)), "{name}");
        }
    }
}

#[test]
fn the_kernels_names_join_libpfm4s_and_lose_to_them() {
    let a57 = server(ARM, 0xd07);
    assert_eq!(a57.find("BR_MIS_PRED").unwrap().index(), a57.find("BRANCH_MISPRED").unwrap().index());
    assert_eq!(encode(&a57, "CRYPTO_SPEC"), Ok((FIRST_TYPE, 0x77)));
    assert_eq!(encode(&server(ARM, 0xd05), "INT_SPEC"), Ok((FIRST_TYPE, 0x1b)));
}

#[test]
fn an_automotive_core_without_a_list_has_its_originals() {
    for (automotive, original) in [(0xd42, 0xd41), (0xd88, 0xd80), (0xd89, 0xd81)] {
        let (automotive, original) = (server(ARM, automotive), server(ARM, original));
        assert_eq!(listed(core(&automotive)), listed(core(&original)));
        assert_eq!(encode(&automotive, "L2D_CACHE_LMISS_RD"), Ok((FIRST_TYPE, 0x4009)));
    }
}

#[test]
fn names_follow_the_core_where_two_share_a_pmu() {
    for (has, lacks, name) in [(0xd84, 0xd83, "IMP_NEAR_CAS"), (0xd44, 0xd4c, "SAMPLE_POP")] {
        assert!(encode(&server(ARM, has), name).is_ok(), "{name}");
        assert_eq!(encode(&server(ARM, lacks), name), Err(ErrorKind::NotFound), "{name}");
    }
}

#[test]
fn a_kunpeng_home_agent_has_the_kernels_further_events() {
    let cpuinfo = "processor\t: 0\nCPU implementer\t: 0x48\nCPU part\t: 0xd01\n";
    let pfm =
        host_with_files("aarch64", json!({"/proc/cpuinfo": cpuinfo}), json!({"hisi_sccl3_hha1_0": {"type": "21"}}));
    assert_eq!(encode(&pfm, "hisi_sccl3_hha1::rx_outer"), Ok((21, 0x1)));
    assert_eq!(encode(&pfm, "hisi_sccl3_hha1::sdir-hit"), Ok((21, 0x42)));
}

#[test]
fn apple_m1_has_its_own_numbers() {
    for little in [0x22, 0x24, 0x28] {
        let pfm =
            clusters("aarch64", &[(APPLE, little, "apple_icestorm_pmu"), (APPLE, little + 1, "apple_firestorm_pmu")]);
        assert_eq!(core(&pfm).name(), "apple_m1_firestorm");
        assert_eq!(encode(&pfm, "CPU_CYCLES"), Ok((FIRST_TYPE + 1, 0x2)));
        assert_eq!(encode(&pfm, "apple_m1_icestorm::INST_RETIRED"), Ok((FIRST_TYPE, 0x8c)));
        assert_eq!(encode(&pfm, "IC_MISS_DEM"), Ok((FIRST_TYPE + 1, 0xdb)));
        assert_eq!(excluded(&pfm, "INST_RETIRED:u"), "kernel guest");
        assert_eq!(encode(&pfm, "L1D_CACHE_MISS_LD"), Ok((FIRST_TYPE + 1, 0xa3)));
        assert_eq!(encode(&pfm, "INST_SIMD_ALU_VEC"), Err(ErrorKind::NotFound));
        // The driver's names come after LIKWID's, which keep their indexes.
        assert_eq!(listed(core(&pfm))[10..12], ["IC_MISS_DEM", "RETIRE_UOP"]);
    }
}

#[test]
fn apple_m2_has_the_names_of_the_m1_and_one_more() {
    for little in [0x32, 0x34, 0x38] {
        let pfm =
            clusters("aarch64", &[(APPLE, little, "apple_blizzard_pmu"), (APPLE, little + 1, "apple_avalanche_pmu")]);
        assert_eq!(core(&pfm).name(), "apple_m2_avalanche");
        assert_eq!(encode(&pfm, "CORE_ACTIVE_CYCLE"), Ok((FIRST_TYPE + 1, 0x2)));
        assert_eq!(encode(&pfm, "apple_m2_blizzard::INST_RETIRED"), Ok((FIRST_TYPE, 0x8c)));
        assert_eq!(encode(&pfm, "INST_SIMD_ALU_VEC"), Ok((FIRST_TYPE + 1, 0x9f)));
        assert!(
            Metrics::new(&pfm).definition("PAPI_LD_INS").is_ok()
                && Metrics::new(&pfm).definition("PAPI_L1_DCM").is_err()
        );
    }
}

#[test]
fn a_core_with_another_kind_of_pmu_is_refused_the_architectural_names() {
    let apple_m3 = clusters("aarch64", &[(APPLE, 0x42, "apple_sawtooth_pmu"), (APPLE, 0x43, "apple_everest_pmu")]);
    let guest_on_m1 = server(APPLE, 0x23);
    let arm11_mpcore = clusters("arm", &[(ARM, 0xb02, "armv6_11mpcore")]);
    for pfm in [apple_m3, guest_on_m1, arm11_mpcore] {
        assert_eq!(core(&pfm).name(), "arm_generic");
        assert_eq!(encode(&pfm, "L1D_CACHE_REFILL"), Err(ErrorKind::NotFound));
    }
}
