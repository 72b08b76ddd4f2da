//! The same files as editors, Windows and spreadsheets save them.

use std::fs;

use libpfm::metrics::Metrics;

use crate::loading::{load, sample, scratch};
use crate::support::hosts::{SPR, ZEN4, host};

/// Each metric of a file with its events and its value, whatever the letter case.
fn meaning(host_name: &str, paths: &[std::path::PathBuf]) -> Vec<String> {
    let pfm = host(host_name);
    let loaded = load(&pfm, paths);
    let describe = |definition: &libpfm::metrics::Definition| {
        let result = loaded.metrics.resolve(definition).ok().map(|metric| {
            let counts: Vec<_> = (0..metric.events().len()).map(|at| 1000.0 + at as f64).collect();
            (loaded.events(definition.name()), metric.value(&counts, 2.0))
        });
        format!("{} {result:?}", definition.name().to_lowercase())
    };
    loaded.metrics.definitions().map(describe).collect()
}

#[test]
fn habits_of_saving_change_nothing() {
    let samples = [
        (ZEN4, "linux/x86/zen/pipeline.json"),
        (SPR, "intel/SPR/metrics.json"),
        (ZEN4, "likwid/groups/zen4/MIXED.txt"),
        (ZEN4, "papi/events.csv"),
    ];
    let list = [sample("likwid/src/includes")];
    for (host, path) in samples {
        let text = fs::read_to_string(sample(path)).unwrap();
        let expected = meaning(host, &[&[sample(path)], &list[..]].concat());
        let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        let mut variants = vec![
            ("mark", format!("\u{feff}{text}").into_bytes()),
            ("utf16", utf16),
            ("crlf", text.replace('\n', "\r\n").into_bytes()),
            ("cr", text.replace('\n', "\r").into_bytes()),
            ("blank", format!("\n \n{}", text.replace('\n', "\n\n\t\n")).into_bytes()),
            ("spaces", text.replace('\n', " \t\n  ").replace("\": \"", "\": \" ").into_bytes()),
            ("lower", text.to_lowercase().into_bytes()),
        ];
        if path.ends_with(".csv") {
            let padded = text.replace('\n', ",,,\n,,,\n");
            variants.extend([("cells", text.replace(',', " , ").into_bytes()), ("padded", padded.into_bytes())]);
            variants.extend([
                ("semicolons", text.replace(',', ";").into_bytes()),
                ("tabs", text.replace(',', "\t").replace("first\t", "first,").into_bytes()),
            ]);
        }
        for (habit, content) in variants {
            let file = scratch(&format!("{habit}/{path}"), content);
            assert_eq!(meaning(host, &[&[file], &list[..]].concat()), expected, "{habit} {path}");
        }
    }
}

#[test]
fn an_unreadable_file_is_named_and_the_rest_works() {
    let cases = [
        ("cut.json", r#"[{"MetricName": "a", "#, "line 1 column"),
        ("nameless.json", r#"[{"MetricExpr": "1"}]"#, "\"1\" has no MetricName"),
        ("bodiless.json", r#"[{"MetricName": "a"}]"#, "a has no MetricExpr"),
        ("unwrapped.json", r#"{"MetricName": "a", "MetricExpr": "1"}"#, "holds no metrics"),
        ("prose.txt", "Dear reader", "neither JSON metrics"),
        ("empty.csv", "", "neither JSON metrics"),
        (
            "row.csv",
            "PRESET,A,NOT_DERIVED,cycles\nPRESTE,B,NOT_DERIVED,cycles\n",
            "line 2: expected CPU, PRESET or EVENT",
        ),
        ("GROUP.txt", "EVENTSET\nPMC0\nMETRICS\nTime time\n", "line 2: expected a counter and an event"),
        ("BARE.txt", "EVENTSET\nPMC0 cycles\n", "the group has no METRICS"),
    ];
    let pfm = host(ZEN4);
    for (name, content, cause) in cases {
        let metrics = Metrics::with_files(&pfm, &[scratch(name, content), sample("papi")]);
        let [problem] = metrics.problems() else { panic!("{name}: {:?}", metrics.problems()) };
        assert!(problem.subject().ends_with(name) && problem.cause().to_string().contains(cause), "{problem}");
        assert!(metrics.get("SUM").is_ok() && metrics.get("ipc").is_ok());
    }
}

#[test]
fn a_decimal_comma_is_refused() {
    let file = scratch("comma.json", r#"[{"MetricName": "half", "MetricExpr": "1", "ScaleUnit": "0,5MB"}]"#);
    assert!(load(&host(ZEN4), &[file]).error("half").ends_with("ScaleUnit `0,5MB` is not a number and a unit"));
}
