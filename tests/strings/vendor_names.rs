use libpfm::{ErrorKind, Layer, Levels};

use crate::support::answers::{refusal, words};
use crate::support::hosts::{changed_host, host, host_names};

#[test]
fn both_vocabularies_name_one_event() {
    let pfm = host("amd-zen4-genoa");
    for (vendors, libpfm4s) in [
        ("ex_ret_instr", "RETIRED_INSTRUCTIONS"),
        ("amd64_fam19h_zen4::EX_RET_INSTR:u:c=2", "RETIRED_INSTRUCTIONS:u:c=2"),
        ("fp_ret_sse_avx_ops.add_sub_flops", "RETIRED_SSE_AVX_FLOPS:ADD_SUB_FLOPS"),
    ] {
        let [vendors, libpfm4s] = [vendors, libpfm4s].map(|text| pfm.encode(text).unwrap());
        assert_eq!(vendors.event().index(), libpfm4s.event().index());
        assert_eq!((vendors.attr(), vendors.to_string()), (libpfm4s.attr(), libpfm4s.to_string()));
    }
    assert!(pfm.pmus().flat_map(|pmu| pmu.events()).all(|event| event.name() != "ex_ret_instr"));
}

#[test]
fn a_name_with_two_dots_works_in_every_layer() {
    let pfm = host("intel-spr");
    let name = "OCR.DEMAND_DATA_RD.L3_MISS";
    assert_eq!(pfm.find(name).unwrap().pmu().name(), "spr");
    assert_eq!(pfm.encode_raw(format!("{name}:u"), Levels::default()).unwrap().codes(), [0x51012a, 0x3fbfc00001]);
    assert_eq!(words(&pfm, &name.to_lowercase()), (4, [0x12a, 0x3fbfc00001, 0, 0]));
}

#[test]
fn a_field_that_the_vendor_fixes_cannot_be_changed() {
    let pfm = host("intel-mtl");
    assert_eq!(words(&pfm, "CYCLE_ACTIVITY.STALLS_TOTAL:c=4"), (4, [0x40004a3, 0, 0, 0]));
    assert_eq!(refusal(&pfm, "CYCLE_ACTIVITY.STALLS_TOTAL:c=1"), ErrorKind::AttributeSet);
    assert_eq!(refusal(&pfm, "L2_RQSTS:MISS:REFERENCES"), ErrorKind::Combination);
}

#[test]
fn the_first_error_stands_when_the_second_reading_fails_too() {
    let pfm = host("amd-zen4-genoa");
    assert_eq!(refusal(&pfm, "ex_ret_instr:nonsense"), ErrorKind::NotFound);
    assert_eq!(refusal(&pfm, "RETIRED_INSTRUCTIONS:pppp"), ErrorKind::Attribute);
    assert_eq!(refusal(&pfm, "ex_ret_instr,cs"), ErrorKind::Invalid);
}

/// PAPI finds an event by its listed name. Some of libpfm4's SPARC tables have a name twice.
#[test]
fn listed_events_are_found_again_and_their_full_names_encode_the_same() {
    for pfm in host_names().iter().filter(|name| !name.starts_with("sparc")).map(|name| host(name)) {
        for pmu in pfm.pmus().filter(|pmu| pmu.is_core() || pmu.name().ends_with("cha0")) {
            assert_eq!(pmu.events().count(), pmu.event_count());
            for event in pmu.events().filter(|event| event.alias_of().is_none()) {
                let text = format!("{}::{}", pmu.name(), event.name());
                assert_eq!(pfm.find(&text).unwrap().index(), event.index(), "{text}");
                assert!(event.attribute_count(Layer::PerfEventExt) > 0);
                // libpfm4's own full names may show ldlat=0, which it then refuses.
                if let Some(encoding) = pfm.encode(&text).ok().filter(|_| text.contains('.')) {
                    assert_eq!(pfm.encode(encoding.to_string()).unwrap().attr(), encoding.attr(), "{text}");
                }
            }
        }
    }
}

#[test]
fn a_small_cores_names_are_not_counted_on_the_big_ones() {
    let without_device =
        changed_host("intel-adl", |snapshot| _ = snapshot["devices"].as_object_mut().unwrap().remove("cpu_atom"));
    assert_eq!(refusal(&without_device, "ld_head.any"), ErrorKind::Attribute);
    let without_type = changed_host("intel-adl", |snapshot| snapshot["devices"]["cpu_atom"]["type"] = "".into());
    assert_eq!(refusal(&without_type, "adl_grt::INST_RETIRED:ANY_P"), ErrorKind::NotSupported);

    let pfm = host("intel-mtl");
    assert_eq!(pfm.find("L2_LINES_IN.E").unwrap().pmu().name(), "mtl_cmt");
}

#[test]
fn a_number_stands_only_for_umasks_that_differ_in_nothing_else() {
    let pfm = host("intel-mtl");
    assert_eq!(words(&pfm, "L2_RQSTS:0x21"), (4, [0x2124, 0, 0, 0]));
    // libpfm4 has no such event on an earlier core, which would say where the number goes.
    assert_eq!(words(&host("intel-glp"), "OFFCORE_RESPONSE.DEMAND_DATA_RD.ANY_RESPONSE").1[1], 0x10001);
    assert_eq!(refusal(&host("intel-glp"), "OFFCORE_RESPONSE:0x1"), ErrorKind::Attribute);
}

#[test]
fn the_full_name_of_a_vendors_box_event_turns_no_filter_on() {
    let pfm = host("intel-bdx");
    assert_eq!(
        words(&pfm, &pfm.encode("UNC_C_LLC_VICTIMS.NID").unwrap().to_string()),
        words(&pfm, "UNC_C_LLC_VICTIMS.NID")
    );
}
