//! Strings for x86 cores that Linux would refuse or miscount as libpfm4 or the vendor's file encodes them.

use libpfm::{Layer, Levels, PerfAttr};

use crate::support::answers::{excluded, words};
use crate::support::hosts::{host, host_names};

#[track_caller]
fn assert_encodes(host_name: &str, cases: &[(&str, u64, u64)]) {
    let pfm = host(host_name);
    for &(text, config, config1) in cases {
        assert_eq!(words(&pfm, text).1, [config, config1, 0, 0], "{text} on {host_name}");
    }
}

#[test]
fn knights_writes_use_the_second_offcore_register() {
    let cases = [
        ("OFFCORE_RESPONSE_0:DMND_RFO:PARTIAL_WRITES:c=1", 0x10002b7, 0x10102),
        ("OFFCORE_RESPONSE_0:STREAMING_STORES", 0x2b7, 0x14800),
        ("OFFCORE_RESPONSE.PARTIAL_WRITES.MCDRAM", 0x2b7, 0x180600100),
        ("OFFCORE_RESPONSE_0:DMND_RFO", 0x1b7, 0x10002),
    ];
    assert_encodes("intel-knl", &cases);
    assert_encodes("intel-knm", &cases);
    // A raw caller writes the register that it named itself.
    let pfm = host("intel-knl");
    let raw = pfm.encode_raw("OFFCORE_RESPONSE_0:PARTIAL_WRITES", Levels::default()).unwrap();
    assert_eq!(raw.codes(), [0x5301b7, 0x10100]);
}

#[test]
fn no_small_core_is_given_a_pseudo_code_that_older_kernels_lack() {
    assert_encodes("intel-glm", &[("CPU_CLK_UNHALTED", 0x3c, 0), ("CPU_CLK_UNHALTED:REF_TSC", 0x300, 0)]);
    for name in ["intel-adl", "intel-rpl"] {
        let cases = [("adl_grt::CPU_CLK_UNHALTED:THREAD", 0x3c, 0), ("adl_grt::INST_RETIRED:ANY", 0xc0, 0)];
        assert_encodes(name, &cases);
    }
    for name in ["intel-arl", "intel-cwf", "intel-lnl", "intel-ptl"] {
        assert_encodes(name, &[("TOPDOWN_FE_BOUND.ALL", 0x19c, 0), ("TOPDOWN_RETIRING.ALL", 0x2c2, 0)]);
    }
}

#[test]
fn a_model_has_its_own_values_under_a_shared_pmu_name() {
    assert_encodes("intel-icl", &[("icl::OCR:DEMAND_RFO_DRAM", 0x1b7, 0x184000002)]);
    assert_encodes("intel-icelake-d", &[("icl::OCR:DEMAND_RFO_DRAM", 0x1b7, 0x73c000002)]);
    assert_encodes("intel-wsm-ep", &[("wsm_dp::MEM_UNCORE_RETIRED:REMOTE_DRAM", 0x100f, 0)]);
    assert_encodes("intel-wsm-ex", &[("wsm_dp::MEM_UNCORE_RETIRED:REMOTE_DRAM", 0x200f, 0)]);
}

#[test]
fn a_numeric_umask_of_exe_is_no_offcore_value() {
    assert_encodes("intel-spr", &[("spr::EXE:0x2", 0x2b7, 0)]);
    assert_encodes("intel-gnr", &[("gnr::EXE:0x2", 0x2b7, 0)]);
}

#[test]
fn a_vendors_dotted_name_wins_over_a_modifier() {
    let pfm = host("intel-spr");
    let config = |text: &str| words(&pfm, text).1[0];
    assert_eq!(config("UNC_CHA_LLC_LOOKUP.I"), 0x134);
    assert_eq!(config("spr_unc_cha1::unc_cha_llc_lookup.e"), 0x2034);
    assert_eq!(config("UNC_CHA_LLC_LOOKUP.E:i"), 0x802034);
    assert_eq!(pfm.encode_raw("UNC_CHA_LLC_LOOKUP.I", Levels::default()).unwrap().codes(), [0x134]);
    // With a colon, or where the vendor has no such name, it stays a modifier.
    assert_eq!(config("UNC_CHA_LLC_LOOKUP:I"), config("UNC_CHA_LLC_LOOKUP") | 1 << 23);
    assert_eq!(config("INST_RETIRED.ANY_P.I"), 0x8000c0);
}

#[test]
fn every_vendors_name_that_ends_like_a_modifier_is_a_umask() {
    let mut checked = 0;
    for pfm in host_names().iter().filter(|name| name.starts_with("intel-")).map(|name| host(name)) {
        for pmu in pfm.pmus().filter(|pmu| pmu.is_present()) {
            for (name, _) in pmu.vendor_names() {
                let Some((start, last)) = name.rsplit_once('.') else { continue };
                if !["E", "I", "ISOC", "LOC", "REM"].contains(&last) {
                    continue;
                }
                let text = format!("{}::{name}", pmu.name());
                let full_name = pfm.encode_raw(&text, Levels::default()).expect(&text).to_string();
                let as_modifier = pfm.encode_raw(format!("{}::{start}:{last}=1", pmu.name()), Levels::default());
                assert_ne!(as_modifier.map(|encoding| encoding.to_string()).ok(), Some(full_name), "{text}");
                checked += 1;
            }
        }
    }
    assert!(checked > 20, "{checked}");
}

#[test]
fn ibs_loses_only_the_exclusions_that_nobody_asked_for() {
    let pfm = host("amd-zen4-genoa");
    for (text, expected) in [
        ("cycles:p", ""),
        ("cpu/event=0xc1/pp", ""),
        ("r76:precise=2", ""),
        ("ls_not_halted_cyc:p", ""),
        ("cycles:up", "kernel hv"),
        ("cycles:pH", "guest"),
        ("perf::cycles:precise=1:mg=0", "guest"),
        ("perf::cycles:precise=1:u:k:h=0", "hv"),
        // Linux hands none of these on to IBS.
        ("cycles", "hv guest"),
        ("cycles:ppp", "hv guest"),
        ("instructions:p", "hv guest"),
    ] {
        assert_eq!(excluded(&pfm, text), expected, "{text}");
    }
    let by_default = pfm.encode_perf("cycles:p", Layer::PerfEventExt, Levels::USER, &PerfAttr::default()).unwrap();
    assert!(by_default.attr().exclude_kernel);
    for (without_ibs, expected) in [("amd-zen3-vm", "hv guest"), ("intel-spr", "guest")] {
        assert_eq!(excluded(&host(without_ibs), "cycles:p"), expected);
    }
}

#[test]
fn a_precise_attr_on_amd_decodes_with_or_without_exclusions() {
    let pfm = host("amd-zen4-genoa");
    for text in ["cycles:p", "cycles:pH", "cycles:ukp", "cycles:ukpH", "cycles:up"] {
        let attr = *pfm.encode(text).unwrap().attr();
        let decoded = pfm.decode(&attr);
        assert_eq!(pfm.encode(decoded.first().expect(text).text.as_str()).unwrap().attr(), &attr, "{text}");
    }
}
