//! The C library's short way for plain names must give what the general way gives.

use libpfm::{AttributeKind, Encoding, Layer, Levels, PerfAttr, Pfm};

use crate::hosts::{host, host_names};

fn compare(pfm: &Pfm, text: &str, layer: Layer, levels: Levels, start: &PerfAttr) {
    let summary =
        |encoding: &Encoding| (encoding.event().index(), *encoding.attr(), encoding.cpu(), encoding.to_string());
    let short = pfm.encode_to(text.as_bytes(), layer, levels, start, summary);
    let general = pfm.encode_perf(text, layer, levels, start).map(|encoding| summary(&encoding));
    assert_eq!(short, general, "{text}");
}

#[test]
fn every_listed_name_encodes_the_same_both_ways() {
    let mut used = PerfAttr::default();
    (used.config1, used.sample_period, used.pinned, used.exclude_user) = (0x11, 5, true, true);
    let settings =
        [(Layer::PerfEventExt, Levels::default(), PerfAttr::default()), (Layer::PerfEvent, Levels::USER, used)];
    let mut seen = std::collections::HashSet::new();
    let mut compared = 0;
    for pfm in host_names().iter().map(|name| host(name)) {
        // Boxes of one family, and the PMUs that many hosts have, share their tables.
        let identity =
            |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit() && name.contains("unc_")).to_owned();
        for event in
            pfm.pmus().filter(|pmu| seen.insert((identity(pmu.name()), pmu.event_count()))).flat_map(|pmu| pmu.events())
        {
            let umasks = event.attributes(Layer::Raw).filter(|attribute| attribute.kind() == AttributeKind::Umask);
            for ending in umasks.map(|umask| format!(":{}", umask.name())).chain([String::new(), "_X".to_owned()]) {
                compared += 1;
                let prefix = if compared % 3 == 0 { String::new() } else { format!("{}::", event.pmu().name()) };
                let (layer, levels, start) = &settings[compared % 2];
                compare(&pfm, &format!("{prefix}{}{ending}", event.name()), *layer, *levels, start);
            }
        }
    }
    assert!(compared > 80_000, "{compared}");
}

#[test]
fn what_only_the_second_reading_knows_is_not_taken_for_unknown() {
    let pfm = crate::tracepoints::traced();
    for text in [
        "a_first_miss",
        "raw_syscalls",
        "cas_count_read",
        "uncore_imc_0//",
        "a_b c",
        "a_b,c",
        "no_such",
        "ex_ret_instr",
        "",
    ] {
        compare(&pfm, text, Layer::PerfEventExt, Levels::default(), &PerfAttr::default());
    }
}
