//! What holds for every string on every host, however odd either is.

use libpfm::{Error, Layer, Levels, PerfAttr, Pfm, PmuKind};

pub const LAYERS: [Layer; 3] = [Layer::Raw, Layer::PerfEvent, Layer::PerfEventExt];

/// Returns whether the string encodes, alone or as a list.
pub fn check_string(pfm: &Pfm, text: &[u8], levels: Levels) -> bool {
    let shown = text.escape_ascii();
    match pfm.find(text) {
        Ok(event) => {
            assert_eq!(pfm.event(event.index()).map(|same| same.name()), Ok(event.name()), "{shown}");
            assert!(!event.description().is_empty(), "{shown}");
        }
        Err(error) => check_span(text, &error),
    }
    if let Ok((event, umasks)) = pfm.find_with_umasks(text) {
        assert!(umasks.iter().all(|umask| event.attribute(Layer::Raw, *umask).is_some()), "{shown}");
    }
    for layer in LAYERS {
        match pfm.encode_perf(text, layer, levels, &PerfAttr::default()) {
            Ok(encoding) => assert!(!encoding.to_string().is_empty(), "{shown} in {layer:?}"),
            Err(error) => check_span(text, &error),
        }
    }
    let encoding = pfm.encode(text);
    match &encoding {
        _ if !gets_slow_checks(text) => {}
        Ok(encoding) => check_decoding(pfm, encoding.attr()),
        Err(error) => {
            let sentence = pfm.explain(text, error).to_string();
            assert!(!sentence.is_empty() && !sentence.contains('\0'), "{shown}: {sentence:?}");
        }
    }
    check_list(pfm, text, levels) || encoding.is_ok()
}

/// Decoding and explaining search the tables, at the cost of hundreds of encodings. One string in eight gets them.
fn gets_slow_checks(text: &[u8]) -> bool {
    text.iter().fold(0, |sum: u8, byte| sum.wrapping_add(*byte)) % 8 == 0
}

fn check_span(text: &[u8], error: &Error) {
    assert!(error.span().is_none_or(|span| text.get(span).is_some()), "{}: {error:?}", text.escape_ascii());
}

fn check_decoding(pfm: &Pfm, attr: &PerfAttr) {
    // Decoding ignores these two where a PMU cannot filter them.
    let essence = |mut attr: PerfAttr| {
        (attr.exclude_hv, attr.exclude_guest) = (false, false);
        attr
    };
    for decoded in pfm.decode(attr) {
        let again = pfm.encode(&decoded.text).map(|encoding| essence(*encoding.attr()));
        assert_eq!(again, Ok(essence(*attr)), "{}", decoded.text);
    }
}

fn check_list(pfm: &Pfm, text: &[u8], levels: Levels) -> bool {
    let shown = text.escape_ascii();
    let counters = match pfm.event_list(text, levels) {
        Ok(counters) => counters,
        Err(error) => {
            check_span(text, &error);
            assert!(!gets_slow_checks(text) || !pfm.explain(text, &error).message.is_empty(), "{shown}");
            return false;
        }
    };
    let mut positions = Vec::from_iter(counters.iter().map(|counter| counter.position));
    positions.sort_unstable();
    assert_eq!(positions.first(), Some(&0), "{shown}");
    for pair in positions.windows(2) {
        assert!(matches!(pair[1] - pair[0], 0 | 1), "{shown} loses an event");
    }
    for (place, counter) in counters.iter().enumerate() {
        assert!(counter.leader <= place && counters[counter.leader].leader == counter.leader, "{shown}");
        assert!(counter.scale.is_finite() && (counter.scale > 0.0) != counter.is_added, "{shown}");
    }
    true
}

/// Checks what clients rely on when they list, and tries the last event of the first and the last PMU.
pub fn check_host(pfm: &Pfm) {
    let pmus: Vec<_> = pfm.pmus().collect();
    for pmu in &pmus {
        assert_eq!(pfm.pmu(pmu.id()).map(|same| same.name()), Ok(pmu.name()));
        assert!(!pmu.name().is_empty() && !pmu.description().is_empty(), "{pmu:?}");
    }
    for pmu in pmus.first().into_iter().chain(pmus.last()) {
        assert_eq!(pmu.events().count(), pmu.event_count(), "{pmu:?}");
        if let Some(event) = pmu.events().last() {
            assert_eq!(pfm.event(event.index()).map(|same| same.name()), Ok(event.name()));
            _ = pfm.encode(format!("{}::{}", pmu.name(), event.name())).map(|encoding| encoding.to_string());
        }
    }
}

/// PAPI disables itself unless exactly one PMU has type core. The two PPC970s have libpfm4's type, unknown.
pub fn check_one_core(pfm: &Pfm) {
    let is_counted = |name: &&str| !["ix86arch", "amd64_fam17h"].contains(name);
    let cores = pfm.pmus().filter(|pmu| pmu.kind() == PmuKind::Core || pmu.name().starts_with("ppc970"));
    let cores: Vec<_> = cores.map(|pmu| pmu.name()).filter(is_counted).collect();
    assert_eq!(cores.len(), 1, "{cores:?}");
}
