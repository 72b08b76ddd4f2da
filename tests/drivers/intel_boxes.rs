//! Intel's uncore boxes, and the PMUs that only read a register.

use libpfm::PerfAttr;
use libpfm::Verdict::{Miscounts, Refused, Unknown};
use serde_json::json;

use crate::support::hosts::{SPR, changed_host, host, host_names, snapshot};
use crate::verdicts::*;

#[test]
fn every_box_of_every_host_has_rules() {
    let mut boxes = 0;
    for name in host_names().iter().filter(|name| name.starts_with("intel") || name.starts_with("amd")) {
        let (pfm, snapshot) = (host(name), snapshot(name));
        let devices = snapshot["devices"].as_object().into_iter().flatten();
        let is_box = |device: &str| ["uncore", "amd_", "power", "msr"].iter().any(|start| device.starts_with(start));
        for (device, files) in devices.filter(|(device, _)| is_box(device)) {
            let mut attr = PerfAttr::default();
            (attr.type_, attr.exclude_guest) = (files["type"].as_str().unwrap().parse().unwrap(), true);
            let check = pfm.check_group(&[attr]).unwrap().remove(0);
            assert_eq!(check.verdict, Refused, "{name}, {device}: {check:?}");
            boxes += 1;
        }
    }
    assert!(boxes > 1000);
}

#[test]
fn a_box_neither_filters_nor_samples() {
    let pfm = host(SPR);
    for event in ["uncore_cha_0/event=1", "uncore_iio_free_running_0/config=0x10ff", "power/event=2", "msr/event=0"] {
        assert_ok(&pfm, &format!("{event}/"));
        assert_verdict(&pfm, &format!("{event}/u"), Refused, "exclude bits");
        assert_verdict(&pfm, &format!("{event},period=100/"), Refused, "only counts");
    }
}

#[test]
fn each_box_has_its_own_counters() {
    for (name, event, expected) in [
        ("intel-icl-uncore", "uncore_arb/event=0x81/", "0"),
        ("intel-tgl-uncore", "uncore_arb/event=0x81/", "0-1"),
        ("intel-tgl-uncore", "uncore_arb/event=0x80/", "0"),
        ("intel-adl-uncore", "uncore_imc_0/event=0x22/", "0-4"),
        ("intel-nhm", "uncore/event=0x20/", "0-7"),
        ("intel-snbep", "uncore_cbox_0/event=0x1b/", "2-3"),
        ("intel-hswep", "uncore_pcu/event=0x80/", "0-3"),
        ("intel-bdx", "uncore_pcu/event=0x80/", "1-3"),
        ("intel-skx", "uncore_irp_0/event=1/", "0-1"),
        ("intel-skx", "uncore_m3upi_0/event=1/", "0-2"),
        ("intel-icx", "uncore_iio_0/event=0xc0/", "2-3"),
        (SPR, "uncore_cha_0/event=0x36/", "0"),
        ("intel-gnr", "uncore_irp_0/event=1/", "0-3"),
        ("intel-ptl-uncore", "uncore_hbo_0/event=1/", "unknown"),
    ] {
        assert_eq!(counters(&host(name), event), expected, "{name}: {event}");
    }
    assert_verdict(&host(SPR), &group_of(2, "uncore_cha_0/event=0x36/"), Refused, "2 counters among 0");
}

#[test]
fn only_some_boxes_have_a_fixed_counter() {
    let (server, client) = (host("intel-skx"), host("intel-skl-uncore"));
    let (fixed, general) = ("uncore_imc_0/event=0xff/", ["uncore_imc_0/event=4/"; 4].join(","));
    assert_ok(&server, &format!("{{{fixed},{general}}}"));
    assert_verdict(&server, &group_of(2, fixed), Refused, "fixed0");
    assert_verdict(&server, "uncore_imc_0/event=0xff,edge=1/", Miscounts, "exactly 0xff");
    assert_verdict(&server, "uncore_cha_0/event=0xff/", Refused, "no fixed counter");
    assert_ok(&client, "uncore_cbox_0/event=0xff/");
    assert_verdict(&client, "uncore_cbox_1/event=0xff/", Refused, "first C-box");
    assert_verdict(&host("intel-gnr"), "uncore_ubox/event=0xff/", Unknown, "fixed counter");
}

#[test]
fn a_free_running_counter_must_exist_and_needs_no_place() {
    let pfm = host("intel-icx");
    assert_ok(&pfm, &group_of(10, "uncore_iio_free_running_0/config=0x27ff/"));
    assert_verdict(&pfm, "uncore_iio_free_running_0/config=0x28ff/", Refused, "no such free-running");
    assert_verdict(&pfm, "uncore_iio_free_running_0/config=0x1001/", Refused, "only free-running");
    assert_verdict(&pfm, "uncore_iio_0/config=0x10ff/", Refused, "no free-running");
    assert_verdict(&host("intel-skl-uncore"), "uncore_imc/event=6/", Refused, "1 to 5");
}

#[test]
fn each_box_drops_other_bits() {
    for (name, event, words) in [
        ("intel-ivbep", "uncore_ha_0/config=0x1800001/", "invert"),
        ("intel-hswep", "uncore_pcu/config=0x101/", "0x100"),
        ("intel-snb", "uncore_cbox_0/config=0x20000034/", "0x20000000"),
        ("intel-icx", "uncore_m2m_0/config=0x100000437/", "low word"),
        (SPR, "uncore_imc_0/config=0x100000005/", "low word"),
        (SPR, "uncore_pcu/config=0x100000001/", "0x100000000"),
        ("intel-skx", "uncore_pcu/event=0xc,config1=0x1400/", "band 0"),
    ] {
        assert_verdict(&host(name), event, Miscounts, words);
    }
    assert_ok(&host(SPR), "uncore_upi_0/config=0x100000e05/");
    assert_ok(&host("intel-hswep"), "uncore_qpi_0/config=0x200038,config1=1,config2=1/");
}

#[test]
fn a_filter_is_kept_only_for_its_codes_and_is_shared() {
    let pfm = host("intel-hswep");
    let inserts = |umask, opcode| format!("uncore_cbox_0/event=0x35,umask={umask},filter_opc={opcode}/");
    let lookups = "uncore_cbox_0/event=0x34,umask=3,filter_state=1/";
    assert_verdict(&pfm, &inserts(8, 0x182), Miscounts, "config1");
    assert_ok(&pfm, &format!("{{{},{},{lookups}}}", inserts(1, 0x182), inserts(3, 0x182)));
    assert_verdict(&pfm, &format!("{{{},{}}}", inserts(1, 0x182), inserts(3, 0x180)), Refused, "opcode filter");
    assert_verdict(&host(SPR), "uncore_cha_0/event=1,filter_tid=1/", Miscounts, "config1");
    assert_ok(&host(SPR), "uncore_cha_0/event=1,tid_en=1,filter_tid=1/");
}

#[test]
fn a_discovered_box_has_an_unknown_number_of_counters() {
    let pfm = changed_host(SPR, |host| host["devices"]["uncore_type_5"] = json!({"type": "999", "cpumask": "0"}));
    assert_ok(&pfm, "uncore_type_5/config=0x842/");
    assert_verdict(&pfm, "uncore_type_5/config=0xff/", Refused, "no fixed counter");
    assert_verdict(&pfm, &group_of(2, "uncore_type_5/config=0x842/"), Unknown, "counters enough");
}

#[test]
fn a_register_that_sysfs_does_not_list_is_refused() {
    let states = json!({"type": "999", "cpumask": "0", "events/c6-residency": "event=0x02"});
    let pfm = changed_host(SPR, |host| host["devices"]["cstate_core"] = states);
    assert_ok(&pfm, "power/config=3/,msr/config=1/,cstate_core/config=2/");
    for event in ["power/config=1/", "msr/config=5/", "cstate_core/config=1/"] {
        assert_verdict(&pfm, event, Refused, "found no such");
    }
}

#[test]
fn msr_may_join_the_group_of_a_core() {
    let pfm = host(SPR);
    let attr = |name| *pfm.encode(name).unwrap().attr();
    let verdict = |other| pfm.check_group(&[attr("cycles"), attr(other)]).unwrap()[1].verdict;
    assert_eq!([verdict("msr/tsc/"), verdict("power/energy-pkg/")], [libpfm::Verdict::Ok, Refused]);
}

#[test]
fn what_the_sources_leave_open_gets_a_warning() {
    for (name, event, words) in [
        ("intel-snbep", "uncore_ubox/config=0x200046/", "ExtSel"),
        ("intel-snbep", "snbep_unc_cbo0::UNC_C_LLC_LOOKUP:ANY", "another event"),
        ("intel-ivbep", "UNC_P_FREQ_MIN_PERF_P_CYCLES", "LIKWID"),
        ("intel-ivbep", "UNC_M_CAS_COUNT.RD_WMM", "LIKWID"),
        ("intel-tgl", "TOPDOWN:BR_MISPREDICT_SLOTS", "withdrawn"),
        ("intel-skx", "uncore_cha_0/event=0x35,umask=0x21/", "may count nothing"),
    ] {
        let pfm = host(name);
        assert_ok(&pfm, event);
        assert!(warns(&pfm, event, words), "{name}: {event}");
    }
}

#[test]
fn strings_that_keep_libpfm4s_attr_are_said_to_miscount() {
    assert_verdict(&host("intel-bdx"), "bdx_unc_cbo1::UNC_C_LLC_VICTIMS:F_STATE:NID:nf=2", Miscounts, "config2");
    assert_verdict(&host("intel-bdx"), "bdx_unc_cbo1::UNC_C_LLC_LOOKUP:DATA_READ:WRITE", Miscounts, "state filter");
    assert_verdict(&host("intel-snbep"), "snbep_unc_cbo1::UNC_C_TOR_INSERTS:EVICTION:OPC_DRD", Miscounts, "config1");
}

/// One attr of libpfm4 or perf for each kind of correction that a driver's rule can see.
#[test]
fn the_attrs_that_the_corrections_replace_are_found_out() {
    for (name, device, words, verdict, reason) in [
        ("intel-clx", "uncore_cha_0", [0x2135, 0x4004_0e33, 0], Miscounts, "0x40040e33 of config1"),
        ("intel-clx", "uncore_cha_0", [0x135, 0x4_0200_0000_0000, 0], Miscounts, "neither socket"),
        ("intel-clx", "uncore_upi_0", [0x805, 0x80, 0], Miscounts, "config1"),
        ("intel-ivbep", "uncore_cbox_0", [0x4835, 0, 1], Miscounts, "config2"),
        ("intel-bdx", "uncore_cbox_0", [0x835, 0x1810_0000_0000_0000, 0], Miscounts, "config1"),
        ("intel-ivbep", "uncore_pcu", [0x20_0017, 0, 0], Miscounts, "0x200000"),
        ("intel-hswep", "uncore_imc_0", [0x1_20b0, 0, 0], Miscounts, "0x10000"),
        ("intel-ivb", "uncore_arb", [0xff, 0, 0], Refused, "no fixed counter"),
    ] {
        let mut attr = PerfAttr::default();
        attr.type_ = snapshot(name)["devices"][device]["type"].as_str().unwrap().parse().unwrap();
        [attr.config, attr.config1, attr.config2] = words;
        let check = host(name).check_group(&[attr]).unwrap().remove(0);
        assert!(check.verdict == verdict && check.reason.contains(reason), "{name}, {words:x?}: {check:?}");
    }
}
