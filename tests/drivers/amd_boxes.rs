//! AMD's north bridge, L3, data fabric, memory controllers and IOMMU.

use libpfm::Verdict::{Miscounts, Refused, Unknown};
use serde_json::json;

use crate::support::hosts::{ZEN4, changed_host, host};
use crate::verdicts::*;

#[test]
fn a_box_neither_filters_nor_samples() {
    let pfm = host(ZEN4);
    for device in ["amd_l3", "amd_df", "amd_umc_0"] {
        assert_ok(&pfm, &format!("{device}/event=1/"));
        assert_verdict(&pfm, &format!("{device}/event=1/u"), Refused, "exclude bits");
        assert_verdict(&pfm, &format!("{device}/event=1,period=100/"), Refused, "only counts");
    }
}

#[test]
fn each_box_has_its_own_number_of_counters() {
    for (name, device, count) in [
        ("amd-fam16h-jaguar", "amd_nb", 4),
        ("amd-fam16h-jaguar", "amd_l2", 4),
        ("amd-zen2-rome", "amd_df", 4),
        (ZEN4, "amd_l3", 6),
    ] {
        let (pfm, event) = (host(name), format!("{device}/event=1/"));
        assert_ok(&pfm, &group_of(count, &event));
        assert_verdict(&pfm, &group_of(count + 1, &event), Refused, "counters");
    }
    assert_verdict(&host(ZEN4), &group_of(5, "amd_df/event=1/"), Unknown, "counters enough");
    assert_verdict(&host(ZEN4), &group_of(2, "amd_umc_0/event=1/"), Unknown, "counters enough");
}

#[test]
fn the_generation_decides_which_bits_are_kept() {
    let (zen2, zen4) = (host("amd-zen2-rome"), host(ZEN4));
    assert_ok(&zen4, "amd_df/config=0x3f0f00ffff/");
    assert_verdict(&zen2, "amd_df/config=0x3f0f00ffff/", Miscounts, "0x300f000000");
    assert_verdict(&zen4, "amd_umc_0/config=0x7ff/", Miscounts, "0x400");
    assert_ok(&zen2, "amd_l3/event=4,slicemask=1,threadmask=0x80/");
    assert_ok(&zen4, "amd_l3/event=4,coreid=1,threadmask=1/");
    assert_verdict(&zen4, "amd_l3/event=4,coreid=1/", Miscounts, "threadmask=3");
}

#[test]
fn the_iommu_takes_its_masks_from_config1() {
    let pfm = changed_host(ZEN4, |host| host["devices"]["amd_iommu_0"] = json!({"type": "99", "cpumask": "0"}));
    assert_ok(&pfm, "amd_iommu_0/config=0x10001,config1=0xffff/");
    assert_verdict(&pfm, "amd_iommu_0/config=1,config2=1/", Miscounts, "config2");
}
