use crate::support::hosts::host;

#[test]
fn a_sentence_names_the_part_the_cause_and_the_nearest_names() {
    let pfm = host("intel-skx");
    for (text, pieces) in [
        ("INST_RETIERD:ANY_P", &["`INST_RETIERD` in", "no such event", "did you mean INST_RETIRED?"][..]),
        ("INST_RETIRED:ANYP", &["`ANYP` in", "no such umask or modifier", "ANY_P"]),
        ("inst_retierd.any_p", &["INST_RETIRED.ANY_P"]),
        ("CYCLE_ACTIVITY", &["needs a umask", "CYCLES_L2_MISS"]),
        ("INST_RETIRED:ANY_P:c=256", &["`c=256`", "0 to 255"]),
        ("RETIRED_INSTRUCTIONS", &["another processor", "amd64_"]),
        ("skz::INST_RETIRED", &["no such PMU", "skx"]),
        ("spr::INST_RETIRED", &["another processor"]),
        ("cpu/event=1,umsk=1/", &["no such term", "umask"]),
        ("a\u{1b}b", &["`a\\u{1b}b`"]),
    ] {
        let sentence = pfm.explain(text, &pfm.encode(text).unwrap_err()).to_string();
        assert!(pieces.iter().all(|piece| sentence.contains(piece)), "{sentence}");
    }
}

#[test]
fn a_modifier_of_another_layer_is_named_as_such() {
    let pfm = host("intel-skx");
    let sentence = pfm.explain("cs:period=5", &pfm.find("cs:period=5").unwrap_err()).to_string();
    assert!(sentence.ends_with("it exists only in the extended perf_event layer"), "{sentence}");
}
