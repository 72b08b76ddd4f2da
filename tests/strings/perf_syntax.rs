//! What the recorded answers of perf do not show: errors, the other layers, and our additions.

use libpfm::{ErrorKind, Levels};

use crate::support::answers::{refusal, words};
use crate::support::hosts::host;

#[test]
fn errors_with_a_slash_say_which_part_is_wrong() {
    let pfm = host("intel-skx");
    for (text, kind, part) in [
        ("nodevice/event=1/", ErrorKind::NotFound, "nodevice"),
        ("cpu/noevent/", ErrorKind::NotFound, "noevent"),
        ("cpu/event=1,noterm=1/", ErrorKind::Attribute, "noterm=1"),
        ("cpu/event=1/uz", ErrorKind::Attribute, "uz"),
        ("cpu/event=1", ErrorKind::Attribute, "event=1"),
        ("cpu/event=0x100/", ErrorKind::AttributeValue, "event=0x100"),
        ("cpu/event=1,umask=zz/", ErrorKind::AttributeValue, "umask=zz"),
        ("mem:0x1000/8:ww", ErrorKind::AttributeValue, "0x1000/8:ww"),
    ] {
        let error = pfm.encode(text).unwrap_err();
        assert_eq!((error.kind(), &text[error.span().unwrap()]), (kind, part), "{text}");
    }
    assert_eq!(refusal(&pfm, "cpu/event=1,period=5,freq=5/"), ErrorKind::AttributeValue);
}

#[test]
fn terms_in_all_their_forms() {
    let pfm = host("intel-skx");
    for (text, expected) in [
        ("cpu/event=0xc0,umask=0x1|0x2,edge/", [0x403c0, 0, 0, 0]),
        ("cpu/config=1,config1=2,config2=3,config3=4/", [1, 2, 3, 4]),
        ("cpu/ event = 0xc0 , name='a/b,c' /", [0xc0, 0, 0, 0]),
        ("cpu/event=instructions/", [0xc0, 0, 0, 0]),
        ("INST_RETIRED:ANY_P/cmask=2/", [0x20000c0, 0, 0, 0]),
        ("r1b7/offcore_rsp=0x10001/", [0x1b7, 0x10001, 0, 0]),
    ] {
        assert_eq!(words(&pfm, text), (4, expected), "{text}");
    }
}

/// PAPI asks for the index of the name's base, and then for the PMU of that index.
#[test]
fn the_index_belongs_to_the_pmu_that_counts() {
    let pfm = host("intel-adl");
    for (text, pmu) in
        [("cpu_atom/event=0xc0/", "adl_grt"), ("power/energy-pkg/", "rapl"), ("dummy", "perf"), ("mem:0x10", "perf")]
    {
        let index = pfm.find(text).unwrap().index();
        assert_eq!(pfm.event(index).unwrap().pmu().name(), pmu);
        assert_eq!(pfm.encode(text).unwrap().event().index(), index);
    }
}

#[test]
fn a_letter_that_libpfm4_knows_keeps_its_meaning() {
    let pfm = host("amd-zen4-genoa");
    let attr = |text| *pfm.encode(text).unwrap().attr();
    assert_eq!(attr("RETIRED_INSTRUCTIONS:H"), attr("RETIRED_INSTRUCTIONS:h"));
    assert_eq!(attr("RETIRED_INSTRUCTIONS:I").config, 0x8000c0);
    assert!(attr("RETIRED_INSTRUCTIONS:uI").exclude_idle && attr("RETIRED_INSTRUCTIONS:uG").exclude_host);
    assert_eq!(attr("cpu/event=0xc0/:u=1:period=7"), attr("RETIRED_INSTRUCTIONS:u:period=7"));
}

#[test]
fn a_device_that_is_not_a_core_gets_exclude_bits_only_when_asked() {
    let pfm = host("amd-zen4-genoa");
    let excluded = |text| {
        let attr =
            *pfm.encode_perf(text, libpfm::Layer::PerfEventExt, Levels::USER, &Default::default()).unwrap().attr();
        [attr.exclude_user, attr.exclude_kernel, attr.exclude_hv, attr.exclude_host, attr.exclude_guest]
    };
    assert_eq!(excluded("ibs_op//"), [false; 5]);
    assert_eq!(excluded("ibs_op//k"), [true, false, true, false, false]);
    assert_eq!(excluded("ibs_op//H"), [false, false, false, false, true]);
    assert_eq!(excluded("cpu/event=0xc0/"), [false, true, true, false, true]);
}

#[test]
fn the_raw_layer_refuses_what_it_cannot_express() {
    let pfm = host("intel-skx");
    let codes = |text| {
        pfm.encode_raw(text, Levels::KERNEL).map(|encoding| encoding.codes().to_vec()).map_err(|error| error.kind())
    };
    assert_eq!(codes("INST_RETIRED.ANY_P:uk"), Ok(vec![0x5300c0]));
    assert_eq!(codes("cpu/event=0xb7,umask=1,offcore_rsp=5/"), Ok(vec![0x1b7, 5]));
    assert_eq!(codes("INST_RETIRED.ANY_P:upp"), Err(ErrorKind::Attribute));
    assert_eq!(codes("cpu/event=0xc0/u"), Err(ErrorKind::Attribute));
}

#[test]
fn a_number_may_follow_the_white_space_that_c_skips() {
    let pfm = host("intel-skl");
    assert_eq!(pfm.encode("cs:period=\x0b\x0c\r+010").unwrap().attr().sample_period, 8);
    assert!(pfm.encode("cs:period=8\r").is_err() && pfm.encode("cs:period= 8").is_err());
}

#[test]
fn a_whole_word_is_assigned_and_a_generic_id_takes_no_fields() {
    let pfm = host("intel-spr");
    assert_eq!(words(&pfm, "instructions/config=2/"), (0, [2, 0, 0, 0]));
    assert_eq!(words(&pfm, "cpu/umask=2,config=4,config=1/"), (4, [0x201, 0, 0, 0]));
    assert_eq!(words(&pfm, "cpu/cycles,cmask=1/"), (4, [0x100003c, 0, 0, 0]));
    assert_eq!(refusal(&pfm, "cpu/L1-dcache-loads,umask=1/"), ErrorKind::Attribute);
}

#[test]
fn no_modifier_is_accepted_and_then_dropped() {
    let pfm = host("intel-spr");
    for text in
        ["cpu/INST_RETIRED:ANY_P:u/", "cycles:D/period=5/", "cycles:uk:u=0", "cycles:G:mg=0", "cycles:ppp:precise=1"]
    {
        assert!(pfm.encode(text).is_err(), "{text}");
    }
    assert_eq!(refusal(&pfm, "cpu/event=0xc0/u:u=0"), ErrorKind::AttributeSet);
}
