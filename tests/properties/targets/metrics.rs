//! Files of metrics and their formulas: Linux's, Intel's, LIKWID's and PAPI's.

use std::sync::LazyLock;

use libpfm::Pfm;
use libpfm::metrics::{Metrics, Source};

use super::Target;
use super::inputs::{Scratch, bundle, ours, pick, unbundle};
use super::support::hosts::{detect, snapshot};

pub const METRICS: Target = Target { name: "metrics", check, seeds };

const HOSTS: [&str; 3] = ["amd-zen4-7940hx", "intel-spr", "intel-adl"];
static MACHINES: LazyLock<[Pfm; 3]> = LazyLock::new(|| HOSTS.map(|name| detect(&snapshot(name))));

/// One of the hosts, a folder of `tests/metrics/files`, and files in it.
const LAYOUTS: [(usize, &str, &[&str]); 7] = [
    (0, "", &["software.json"]),
    (0, "linux", &["x86/mapfile.csv", "x86/zen/memory.json", "x86/zen/pipeline.json"]),
    (2, "linux", &["x86/mapfile.csv", "x86/hybrid/metrics.json"]),
    (1, "intel", &["mapfile.csv", "SPR/metrics.json", "SPR/latency.json"]),
    (0, "likwid", &["groups/zen4/MIXED.txt", "src/includes/perfmon_zen4_events.txt"]),
    (1, "likwid", &["groups/SPR/SHARES.txt", "src/includes/perfmon_sapphirerapids_events.txt"]),
    (0, "papi", &["events.csv"]),
];

/// Rows that are easy to misread, each with its layout.
const AWKWARD: [(usize, &[&str]); 4] = [
    (
        0,
        &[r#"[{"MetricName": "a", "MetricExpr": "max(-(cs[0]), (1 if cs[1] else (2 if b else 3)))", "ScaleUnit": 100},
            {"MetricName": "b", "MetricExpr": 7, "ScaleUnit": "1/1024KB", "MetricGroup": ["A"]},
            {"MetricName": "b", "MetricExpr": "61 * power@energy\-pkg@", "MetricGroup": "A"}, {"ArchStdEvent": "c"}]"#],
    ),
    (
        3,
        &[
            "GenuineIntel-6-8F,V1,/SPR/metrics.json,metrics,,,",
            r#"{"Metrics": [{"MetricName": "m", "Formula": "a * b * n", "Constants": [{"Name": 20, "Alias": "n"}],
                "Events": [{"Name": "cpu/event=0xc0/:c1:SUP:USER", "Alias": "a"}, {"Name": "msr/tsc/", "Alias": "b"}]}]}"#,
        ],
    ),
    (
        5,
        &["LONG Early prose\nEVENTSET\nFIXC1:ANYTHREAD CPU_CLK_UNHALTED_CORE\nFIXC0:KERNEL INSTR_RETIRED_ANY # all\n\
           MBOX0FIX DRAM_CLOCKTICKS\nMETRICS\nCube [a] -FIXC0^3%2.5\nCUBE [b] FIXC0/FIXC1 # of 500\n\
           Rest FIXC0 -FIXC1\nRest 1 -MBOX0FIX\n\nLong run [s] time\nWritten in 2019\nLUA\nx = 1"],
    ),
    (
        6,
        &["Title\nCPU,amd64_fam19h_zen4 # ours\nEVENT,A,NOT_DERIVED,cs,NOTE,\"Two\nlines\"\nEVENT,A,DERIVED_ADD,A,A\n\
           EVENT,B,DERIVED_INFIX,(N0^2)*#,A\nCPU skx\nPRESET,,NOT_DERIVED,cs\ncuda,GH100\nPRESET,C,NOT_DERIVED,cs"],
    ),
];

fn check(input: &[u8]) -> bool {
    let [choice, contents @ ..] = input else { return false };
    let (host, _, paths) = pick(&LAYOUTS, *choice);
    let Some(folder) = Scratch::with("metrics", &unbundle(paths, contents)) else { return false };
    let pfm = &MACHINES[*host];
    let metrics = Metrics::with_files(pfm, std::slice::from_ref(&folder.0));
    assert!(metrics.problems().iter().all(|problem| !problem.subject().is_empty()));
    let mut has_resolved = false;
    for definition in metrics.definitions().filter(|definition| definition.source() != Source::BuiltIn) {
        let formula = definition.formula();
        assert!(definition.origin().is_some(), "{formula}");
        _ = metrics.select(definition.name());
        let Ok(metric) = metrics.resolve(definition).map_err(|error| error.to_string()) else { continue };
        has_resolved = true;
        for (place, event) in metric.events().iter().enumerate() {
            assert!(pfm.encode(event.name()).is_ok(), "{formula}: {} does not encode", event.name());
            assert!(event.leader().is_none_or(|leader| leader < place), "{formula}");
        }
        for count in [0.0, 3.0, f64::MAX, f64::NAN] {
            let value = metric.value(&vec![count; metric.events().len()], 2.0);
            assert!(value.is_none_or(f64::is_finite), "{formula} is {value:?}");
        }
    }
    has_resolved
}

fn seeds() -> Vec<Vec<u8>> {
    let seed = |(choice, (_, folder, paths)): (usize, (_, _, &[&str]))| {
        let files: Vec<_> = paths.iter().map(|path| ours(&format!("tests/metrics/files/{folder}/{path}"))).collect();
        bundle(choice, &files)
    };
    let deep = format!(r#"[{{"MetricName": "a", "MetricExpr": "{}cs{}"}}]"#, "1 + (".repeat(100), ")".repeat(100));
    let awkward = AWKWARD.map(|(choice, files)| bundle(choice, files));
    LAYOUTS.into_iter().enumerate().map(seed).chain(awkward).chain([bundle(0, &[deep])]).collect()
}
