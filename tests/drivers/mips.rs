//! The MIPS 74K, and LoongArch.

use libpfm::Verdict::{Refused, Unknown};
use serde_json::json;

use crate::support::hosts::{detect, host};
use crate::verdicts::*;

#[test]
fn the_74k_fills_its_odd_and_even_counters_from_the_highest() {
    let pfm = host("mips-74k");
    assert_eq!(["r1", "r2", "r82"].map(|code| counters(&pfm, code)), ["0-3", "0,2", "1,3"]);
    assert_ok(&pfm, "{r82,r82,cycles,instructions}");
    assert_verdict(&pfm, "{cycles,r82,r82}", Refused, "fewest counters first");
    assert_verdict(&pfm, "{r2,r2,r2}", Refused, "among 0,2");
}

#[test]
fn loongarch_filters_and_has_an_unknown_number_of_counters() {
    let files = json!({"/proc/cpuinfo": "processor\t: 0\nisa\t: loongarch32 loongarch64\n"});
    let pfm = detect(&json!({"arch": "loongarch64", "files": files, "devices": {"cpu": {"type": "4"}}}));
    assert_ok(&pfm, "cycles:u,cache-misses,r3c");
    assert_verdict(&pfm, "r77", Unknown, "not this one");
    assert_verdict(&pfm, "{cycles,instructions}", Unknown, "counters enough");
}
