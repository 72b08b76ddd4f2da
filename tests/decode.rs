//! On every host, decoding what an event encodes to gives strings that encode to the same attr.

mod support;

use libpfm::{AttributeKind, Event, Layer, Pfm, Spelling};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::hosts::{host, host_names};

const EVENTS_PER_HOST: usize = 6;

/// The event with one of its umasks and up to three of its modifiers. They may not go together.
fn random_string(event: Event, random: &mut TestRng) -> String {
    let (umasks, modifiers): (Vec<_>, Vec<_>) =
        event.attributes(Layer::PerfEventExt).partition(|attribute| attribute.kind() == AttributeKind::Umask);
    let mut text = format!("{}::{}", event.pmu().name(), event.name());
    if !umasks.is_empty() {
        text += &format!(":{}", umasks[random.random_range(0..umasks.len())].name());
    }
    for _ in 0..random.random_range(0..=modifiers.len().min(3)) {
        let modifier = modifiers[random.random_range(0..modifiers.len())];
        let most = if modifier.kind() == AttributeKind::Integer { 5 } else { 1 };
        text += &format!(":{}={}", modifier.name(), random.random_range(0..=most));
    }
    text
}

/// What is wrong with the decodings of `text`. None if it does not encode.
fn problems(pfm: &Pfm, text: &str) -> Option<Vec<String>> {
    let attr = *pfm.encode(text).ok()?.attr();
    let decodings = pfm.decode(&attr);
    let wrong = decodings.iter().filter(|decoded| pfm.encode(&decoded.text).map(|again| *again.attr()) != Ok(attr));
    let mut problems: Vec<_> = wrong.map(|decoded| format!("{text} is not {}", decoded.text)).collect();
    if decodings.iter().all(|decoded| decoded.spelling != Spelling::Libpfm4) {
        problems.push(format!("{text} has none in libpfm4's spelling, of {}", decodings.len()));
    }
    Some(problems)
}

#[test]
fn awkward_strings_decode_in_libpfm4s_spelling() {
    for (name, text) in [
        ("intel-p4-prescott", "netburst_p::machine_clear:MOCLEAR:e:thr=3"),
        ("intel-snbep", "snbep_unc_cbo3::UNC_C_RING_AK_USED:DOWN_EVEN:tf=0"),
        ("intel-snbep", "snbep_unc_pcu::UNC_P_FREQ_BAND1_CYCLES:ff=20"),
        ("intel-hswep", "hswep_unc_cbo0::UNC_C_TOR_INSERTS:NID_ALL:nf=2"),
        ("intel-skx", "skx_unc_cha0::UNC_C_TOR_INSERTS:IA_MISS:loc"),
        ("ibm-z10", "perf::CYCLES:u=0"),
        ("amd-zen1-naples", "amd64_fam17h::SOFTWARE_PREFETCH_DATA_CACHE_FILLS:LS_MABRESP_LCL_DRAM:h"),
    ] {
        let pfm = host(name);
        assert_eq!(problems(&pfm, text), Some(vec![]), "{text}");
    }
}

#[test]
fn decoded_strings_encode_back_on_every_host() {
    let mut failures = Vec::new();
    for name in host_names() {
        let pfm = host(&name);
        // The name is the seed, so that a new host changes no other's sample.
        let seed: Vec<_> = name.bytes().rev().cycle().take(16).collect();
        let mut random = TestRng::from_seed(RngAlgorithm::XorShift, &seed);
        // The one event of `perf_raw` stands for a pattern.
        let all: Vec<_> = pfm.pmus().filter(|pmu| pmu.event_count() > 0 && pmu.name() != "perf_raw").collect();
        let cores: Vec<_> = all.iter().copied().filter(|pmu| pmu.is_core()).collect();
        let sample = (0..EVENTS_PER_HOST * 20).filter_map(|_| {
            let pmus = if cores.is_empty() || random.random() { &all } else { &cores };
            let pmu = pmus[random.random_range(0..pmus.len())];
            let event = pmu.events().nth(random.random_range(0..pmu.event_count())).unwrap();
            problems(&pfm, &random_string(event, &mut random))
        });
        let sample: Vec<_> = sample.take(EVENTS_PER_HOST).collect();
        assert_eq!(sample.len(), EVENTS_PER_HOST, "{name}: too few strings encode");
        failures.extend(sample.into_iter().flatten().map(|problem| format!("{name}: {problem}")));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
