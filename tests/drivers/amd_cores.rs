//! AMD's cores, and instruction-based sampling.

use libpfm::Verdict::{Miscounts, Refused, Unknown};
use serde_json::json;

use crate::support::hosts::{ZEN4, changed_host, host};
use crate::verdicts::*;

#[test]
fn the_count_of_flops_takes_a_pair_of_counters() {
    let (pfm, flops) = (host(ZEN4), "fp_ret_sse_avx_ops.all");
    assert_eq!((counters(&pfm, "cycles"), counters(&pfm, flops)), ("0-5".to_owned(), "0,2,4".to_owned()));
    assert_ok(&pfm, &format!("{{cycles,{flops},instructions,{flops}}}"));
    assert_verdict(&pfm, &format!("{{cycles,{flops},instructions,{flops},branches}}"), Refused, "7 counters");
}

#[test]
fn family_15h_has_counters_for_each_part_of_the_core() {
    let pfm = host("amd-fam15h-interlagos");
    assert_eq!(
        ["r76", "rc0", "r103", "r100", "r1100"].map(|code| counters(&pfm, code)),
        ["0-2", "0-5", "3", "3-5", "3"]
    );
    assert_verdict(&pfm, "r7e0", Refused, "north bridge");
}

#[test]
fn a_core_ignores_config1_and_the_guest_bits() {
    assert_verdict(&host(ZEN4), "cpu/event=0x76,config1=1/", Miscounts, "config1");
    assert_verdict(&host(ZEN4), "r10000000076", Miscounts, "0x10000000000");
    assert_verdict(&host("amd-future"), "r29", Unknown, "all of AMD's cores");
}

#[test]
fn precise_cycles_go_to_ibs() {
    let pfm = host(ZEN4);
    let precise = "cycles:precise=2:period=4096";
    assert_ok(&pfm, precise);
    assert_eq!(checks(&pfm, precise)[0].device.as_deref(), Some("ibs_op"));
    assert_verdict(&pfm, "cycles:precise=2:period=4096:u", Refused, "cannot filter by level");
    assert_verdict(&pfm, "cycles:precise=2:period=100", Refused, "at least 144");
    assert_verdict(&pfm, "cycles:precise=3:period=4096", Refused, "no precise=3");
    assert_verdict(&pfm, "cpu/event=0xc0,period=4096/p", Refused, "only cycles");
    assert_verdict(&host("amd-zen3-vm"), precise, Refused, "needs IBS");
}

#[test]
fn ibs_filters_by_level_in_software() {
    let pfm = changed_host(ZEN4, |it| it["devices"]["ibs_op"]["format/swfilt"] = json!("config2:0"));
    assert_verdict(&pfm, "ibs_op/period=4096/u", Refused, "swfilt=1");
    assert_ok(&pfm, "ibs_op/period=4096,swfilt=1/u");
    assert_verdict(&pfm, "ibs_op/period=4096,config=0x20000/", Refused, "lacks these bits");
}

#[test]
fn an_older_ibs_takes_any_multiple_of_16() {
    let pfm = changed_host(ZEN4, |it| it["files"]["/proc/sys/kernel/osrelease"] = json!("6.1.0"));
    assert_verdict(&pfm, "ibs_op/period=1000/", Refused, "multiples of 16");
    assert_ok(&pfm, "ibs_op/period=128/");
    assert_verdict(&host(ZEN4), "ibs_op/config=1/", Refused, "at least 144");
}
