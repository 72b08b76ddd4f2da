use libpfm::{ErrorKind, Levels, PerfAttr, Spelling};

use crate::support::hosts::host;

#[test]
fn several_events_may_share_a_code() {
    let pfm = host("amd-zen4-genoa");
    let names: Vec<_> = pfm.events_with_code(3).map(|event| format!("{event:?}")).collect();
    assert_eq!(names[0], "amd64_fam19h_zen4::RETIRED_SSE_AVX_FLOPS");
    assert!(names.contains(&"perf::CS".to_owned()), "{names:?}");
}

#[test]
fn names_and_numbers_give_the_same_umasks() {
    let pfm = host("amd-zen4-genoa");
    let umasks =
        |ending: &str| pfm.find_with_umasks(format!("RETIRED_SSE_AVX_FLOPS:{ending}")).map(|(_, umasks)| umasks);
    for ending in ["ADD_SUB_FLOPS:DIV_FLOPS", "div_flops:0x1", "0x4:0x1:u", "0x5", "5"] {
        assert_eq!(umasks(ending), Ok(vec![0, 2]), "{ending}");
    }
    assert_eq!(umasks("0x81").unwrap_err().kind(), ErrorKind::Attribute);
    let event = pfm.find("RETIRED_SSE_AVX_FLOPS").unwrap();
    assert_eq!(["MULT_FLOPS", "0x2", "0x3", "u"].map(|text| event.find_umask(text)), [Some(1), Some(1), None, None]);
}

#[test]
fn a_config_decodes_in_all_three_spellings() {
    let pfm = host("amd-zen4-genoa");
    let decoded: Vec<_> =
        pfm.decode_config(0x2530103, 0).into_iter().map(|decoded| (decoded.spelling, decoded.text)).collect();
    let expected = [
        (Spelling::Libpfm4, "amd64_fam19h_zen4::RETIRED_SSE_AVX_FLOPS:ADD_SUB_FLOPS:c=2"),
        (Spelling::Vendor, "fp_ret_sse_avx_ops.add_sub_flops:c=2"),
        (Spelling::Perf, "cpu/event=0x3,umask=0x1,cmask=0x2/"),
    ];
    assert_eq!(decoded, expected.map(|(spelling, text)| (spelling, text.to_owned())));
}

#[test]
fn perfs_spelling_is_one_that_perf_takes() {
    let pfm = host("intel-skx");
    for (text, expected) in [
        ("instructions:period=1000:u", "instructions/period=1000/u"),
        ("INST_RETIRED:ANY_P:freq=99:k:pinned", "cpu/event=0xc0,freq=99/kD"),
        ("LLC-load-misses", "LLC-load-misses"),
        ("mem:4096:w", "mem:0x1000/4:w"),
    ] {
        let encoding =
            pfm.encode_perf(text, libpfm::Layer::PerfEventExt, Levels::default(), &PerfAttr::default()).unwrap();
        assert_eq!(pfm.decode(encoding.attr()).pop().unwrap().text, expected);
    }
}
