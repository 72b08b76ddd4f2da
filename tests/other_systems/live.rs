//! The running system. `make test-windows` runs this under Wine.

use libpfm::{Host, Options, Pfm};

#[test]
fn the_host_knows_its_system() {
    assert_eq!(Host::live().system().as_str(), std::env::consts::OS);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_raw_layer_encodes_everywhere_and_the_perf_layers_need_linux() {
    use libpfm::{ErrorKind, Layer, Levels, System};

    let options = Options::from_variables(|name| (name == "LIBPFM_FORCE_PMU").then(|| "amd64_fam19h_zen4".into()));
    let pfm = Pfm::with(Host::live(), &options);
    assert_eq!(pfm.encode_raw("RETIRED_INSTRUCTIONS:u", Levels::default()).unwrap().codes(), [0x5100c0]);
    if pfm.host().system() != System::Linux {
        assert!(!pfm.supports(Layer::PerfEvent) && !pfm.supports(Layer::PerfEventExt));
        assert_eq!(pfm.encode("RETIRED_INSTRUCTIONS:u").unwrap_err().kind(), ErrorKind::NotSupported);
    }
}

#[test]
fn its_snapshot_is_the_same_machine() {
    let describe = |host| {
        let pfm = Pfm::with(host, &Options::default());
        let cores = Vec::from_iter(pfm.pmus().filter(|pmu| pmu.is_core()).map(|pmu| pmu.name().to_owned()));
        (pfm.host().system(), pfm.detection().processors, cores)
    };
    assert_eq!(describe(Host::from_snapshot(Host::live().to_snapshot().as_bytes()).unwrap()), describe(Host::live()));
}

/// The running kernel's usual devices are listed from their names alone, and a snapshot's from their files.
#[test]
fn its_snapshot_has_the_same_pmus_with_the_same_events() {
    let describe = |host| {
        let pfm = Pfm::with(host, &Options::default());
        // Tracepoints are slow to list, and have tests of their own.
        let pmus = pfm.pmus().filter(|pmu| pmu.name() != "perf");
        Vec::from_iter(pmus.map(|pmu| {
            let info = pmu.info();
            let events = Vec::from_iter(pmu.events().map(|event| (event.name().to_owned(), event.code())));
            assert_eq!(events.len(), info.event_count, "{pmu:?}");
            (pmu.name().to_owned(), info.id, info.kind, info.max_codes, events)
        }))
    };
    assert_eq!(describe(Host::from_snapshot(Host::live().to_snapshot().as_bytes()).unwrap()), describe(Host::live()));
}
