//! An absent PMU's facts come straight from the tables, and must be those that its handle gives.

use libpfm::{Options, Pfm, PmuInfo};

use crate::support::hosts::{SPR, detect_with, host, host_names, snapshot};

/// Returns the number of absent PMUs.
fn compare_every_id(pfm: &Pfm, host: &str) -> usize {
    let mut absent = 0;
    for id in 0..=1024 {
        let (info, pmu) = (pfm.pmu_info(id), pfm.pmu(id));
        assert_eq!(info.as_ref().err().map(|it| it.kind()), pmu.as_ref().err().map(|it| it.kind()), "{host}: {id}");
        let (Ok(info), Ok(pmu)) = (info, pmu) else { continue };
        let facts = |it: PmuInfo| {
            let texts = [it.texts.name, it.texts.description].map(|text| text.as_str().to_owned());
            let numbers = [it.id, it.max_codes, it.counters, it.fixed_counters];
            (texts, numbers, it.kind, [it.has_libpfm4_id, it.is_present, it.is_default], it.first_index, it.event_count)
        };
        assert_eq!(facts(info), facts(pmu.info()), "{host}: {id}");
        assert_eq!(info.first_index, pmu.events().next().map(|event| event.index()), "{host}: {id}");
        absent += usize::from(!info.is_present);
    }
    absent
}

#[test]
fn every_id_of_every_host_has_the_facts_of_its_handle() {
    let absent: usize = host_names().iter().map(|name| compare_every_id(&host(name), name)).sum();
    assert!(absent > 10_000, "{absent}");
}

#[test]
fn forcing_or_disabling_a_pmu_hides_the_same_ids_from_both() {
    let all = compare_every_id(&host(SPR), SPR);
    for (variable, value) in [("LIBPFM_FORCE_PMU", "hsw"), ("LIBPFM_DISABLED_PMUS", "unc_cha")] {
        let options = Options::from_variables(|name| (name == variable).then(|| value.into()));
        let absent = compare_every_id(&detect_with(&snapshot(SPR), &options), variable);
        assert!((1..all).contains(&absent), "{variable}: {absent} of {all}");
    }
}
