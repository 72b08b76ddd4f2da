//! The cores whose events may use the counters of Intel's lists.

use libpfm::Verdict::Refused;

use crate::support::hosts::host;
use crate::verdicts::*;

#[test]
fn lion_cove_and_coyote_cove_follow_intels_lists() {
    for (name, all, latency) in [("intel-lnl", "0-9", "2-9"), ("intel-nvl", "0-7", "2-7")] {
        let pfm = host(name);
        let of = |terms| counters(&pfm, &format!("cpu_core/{terms}/"));
        assert_eq!([of("event=0xb2,umask=2"), of("event=0xcd,umask=1")], [all, latency]);
        assert_eq!([of("event=0xa4,umask=4"), of("event=0xa4,umask=4,cmask=3,inv=1,edge=1")], ["0", "0"]);
        assert_ok(&pfm, &group_of(4, "cpu_core/event=0xd0,umask=0x81/"));
        assert_verdict(&pfm, &group_of(5, "cpu_core/event=0xd0,umask=0x81/"), Refused, "among 0-3");
    }
}

#[test]
fn a_small_core_limits_load_latency_only_when_it_is_precise() {
    let pfm = host("intel-srf");
    let latency = "cpu/event=0xd0,umask=5,ldlat=4,period=1000/";
    assert_eq!([counters(&pfm, latency), counters(&pfm, &format!("{latency}pp"))], ["0-7", "0-1"]);
}

#[test]
fn a_box_follows_intels_list_where_the_driver_is_not_known() {
    let pfm = host("intel-spr");
    assert_eq!(counters(&pfm, "uncore_cxlcm_0/event=0x41,umask=1/"), "4-7");
    assert_eq!(counters(&pfm, "uncore_cxlcm_0/event=0x1/"), "0-7");
}
