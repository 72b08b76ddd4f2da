//! Tables in the format of PAPI's `papi_events.csv`.

use crate::loading::{load, sample, written};
use crate::support::hosts::{ZEN4, host};

#[test]
fn every_derived_form_has_papis_meaning() {
    let pfm = host(ZEN4);
    let mut loaded = load(&pfm, &[sample("papi/events.csv")]);
    loaded.metrics.set_constant("max_cpu_freq", 1000.0);
    let expected = [
        ("ONE", 900.0),
        ("SUM", 1200.0),
        ("REST", 600.0),
        ("FIRST", 900.0),
        ("RATE", 4500.0),
        ("RATES", 5000.0),
        ("STACKED", 3500.0),
        ("WRITTEN", 3.5),
    ];
    for (name, value) in expected {
        assert_eq!(loaded.value(name, &[(0xc0, 900.0), (0xc2, 100.0), (0x76, 200.0)]), Some(value), "{name}");
    }
    assert_eq!(loaded.events("FIRST"), [(4, 0xc0), (4, 0xc2)]);
    assert_eq!(loaded.metrics.select("ONE")[0].description(), "Replaces the first, as in PAPI");
}

#[test]
fn mistakes_are_named() {
    let pfm = host(ZEN4);
    let loaded = load(&pfm, &[sample("papi/events.csv")]);
    assert!(loaded.error("SHORT_STACK").ends_with("`+` lacks an operand"));
    assert!(loaded.error("NO_SUCH_OPERAND").ends_with("`N1` is not one of the events that it lists"));
    assert!(loaded.error("NO_SUCH_FORM").ends_with("unknown form `DERIVED_MUL`"));
}

#[test]
fn presets_after_an_unreadable_cpu_row_go_to_no_processor() {
    let pfm = host(ZEN4);
    for row in ["CPU", "CPU,", "CPU skx", "CUP,skx", "CPU:skx", "skx"] {
        let table = format!(
            "CPU,amd64_fam19h_zen4\nPRESET,A,NOT_DERIVED,cs\n{row}\nPRESET,A,NOT_DERIVED,cycles\nPRESET,B,NOT_DERIVED,cs\n\
             CPU,amd64_fam19h_zen4 # ours\nCUP,skx\nPRESTE,C,NOT_DERIVED,cs\nPRESET,D,NOT_DERIVED,cs"
        );
        let loaded = written(&pfm, "cpu.csv", &table);
        assert_eq!((loaded.names("?"), loaded.events("A")), (vec!["A", "D"], vec![(1, 3)]), "{row}");
        let lines: Vec<_> = loaded.problems().iter().map(|problem| problem[..6].to_owned()).collect();
        assert_eq!(lines, ["line 3", "line 7", "line 8"], "{row}");
    }
    let titled = written(&pfm, "title.csv", "Our presets\nPRESET,A,NOT_DERIVED,cs");
    assert_eq!((titled.names("?"), titled.problems().len()), (vec!["A"], 1));
    let broken = written(&pfm, "note.csv", "PRESET,A,NOT_DERIVED,cs,NOTE,\"Two\nlines\"\nPRESET,B,NOT_DERIVED,cs");
    assert_eq!((broken.names("?"), broken.problems().len()), (vec!["A", "B"], 1));
    assert_eq!(written(&pfm, "first.csv", "CUP,skx\nPRESET,A,NOT_DERIVED,cs").names("?"), [""; 0]);
}

#[test]
fn a_name_means_what_it_did_when_the_row_was_reached() {
    let pfm = host(ZEN4);
    let table = "EVENT,A,NOT_DERIVED,cs\nEVENT,B,NOT_DERIVED,A\nEVENT,A,DERIVED_ADD,A,RETIRED_INSTRUCTIONS";
    let loaded = written(&pfm, "order.csv", table);
    assert_eq!(["B", "A"].map(|name| loaded.value(name, &[(3, 1.0), (0xc0, 10.0)])), [Some(1.0), Some(11.0)]);
}

#[test]
fn what_papi_would_not_work_out_is_refused_with_its_line() {
    let pfm = host(ZEN4);
    let loaded = written(&pfm, "odd.csv", "EVENT,A,DERIVED_INFIX,N0^2,cs\nEVENT,B,DERIVED_PS,cycles,cs,faults");
    assert!(loaded.error("A").ends_with("expected an operator at character 3, found `^2`"));
    let error = loaded.metrics.get("B").unwrap_err().to_string();
    assert!(error.ends_with("odd.csv: line 2: B: the formula does not parse: DERIVED_PS takes two events"), "{error}");
}

#[test]
fn a_broken_cpu_row_is_no_title_and_no_end_of_a_note() {
    let pfm = host(ZEN4);
    for (name, start) in [("title", "CUP icx"), ("note", "CPU,amd64_fam19h_zen4\nPRESET,A,NOT_DERIVED,cs\nCUP,\"icx")] {
        let loaded = written(&pfm, &format!("broken-{name}.csv"), &format!("{start}\nPRESET,OTHER,NOT_DERIVED,cs\n"));
        assert!(loaded.names("OTHER").is_empty() && loaded.problems()[0].contains("another processor"), "{name}");
    }
}
