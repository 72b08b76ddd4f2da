//! The grammar and its arithmetic, and formulas that cannot be used.

use libpfm::metrics::Metrics;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::loading::{load, sample, scratch};
use crate::support::hosts::{ZEN4, changed_host, host};

pub fn file(name: &str, metrics: &[(impl AsRef<str>, impl AsRef<str>)]) -> [std::path::PathBuf; 1] {
    let records = metrics.iter().map(|(name, text)| json!({"MetricName": name.as_ref(), "MetricExpr": text.as_ref()}));
    [scratch(name, records.collect::<Value>().to_string())]
}

#[test]
fn operators_bind_as_in_perf() {
    // `a` is 12 and `b` is 5.
    let cases = [
        ("a - b - 2", Some(5.0)),
        ("a / 2 / 3 * b", Some(10.0)),
        ("a + b * 2 - -1", Some(23.0)),
        ("-(a - b) * 2", Some(-14.0)),
        ("a % b + 7.9 % 2", Some(3.0)),
        ("1.E-01 * a + .5 + 0x10 + 2e1", Some(37.7)),
        ("min(a, b) + 10 * MAX(b, 1, a)", Some(125.0)),
        ("(a > b) + 2 * (a < b) + 4 * (b >= 5) + 8 * (a <= b)", Some(5.0)),
        ("a > b + 7", Some(0.0)),
        ("1 | 1 ^ 1", Some(1.0)),
        ("1 ^ 1 & 0", Some(1.0)),
        ("a & b", Some(1.0)),
        ("a / -b * -(-5)", Some(-12.0)),
        ("max(1 if a else 2, (3 if b < 1 else 4) if a else 5) + sum(a)", Some(16.0)),
        ("a + 1 if b > a else b + 1", Some(6.0)),
        ("1 if b > a else 2 if b else 3", Some(2.0)),
        ("d_ratio(a, b - 1) / duration_time", Some(1.5)),
        ("a if has_event(ex_ret_ops) else no_such_event", Some(12.0)),
        ("no_such_event if has_event(no_such_event) else b", Some(5.0)),
        ("a / (b - 5)", None),
        ("d_ratio(a, b - 5)", None),
        ("a % (b - 5)", None),
        ("max(a / (b - 5), 0)", None),
        ("0 * (1 / 0)", None),
        ("1 / (a / (b - 5))", None),
        ("a / (b - 5) if b > 5 else 7", Some(7.0)),
    ];
    let mut metrics = vec![("a", "ex_ret_instr"), ("b", "ex_ret_brn")];
    metrics.extend(cases.map(|(formula, _)| (formula, formula)));
    let pfm = host(ZEN4);
    let loaded = load(&pfm, &file("operators.json", &metrics));
    for (formula, expected) in cases {
        assert_eq!(loaded.value(formula, &[(0xc0, 12.0), (0xc2, 5.0)]), expected, "{formula}");
    }
}

#[test]
fn missing_counts_give_no_value() {
    let ipc = Metrics::new(&host(ZEN4)).get("ipc").unwrap();
    assert_eq!(ipc.value(&[0.0, 4.0], 1.0), Some(0.0));
    for counts in [&[f64::NAN, 4.0][..], &[4.0, f64::INFINITY], &[4.0], &[4.0; 3]] {
        assert_eq!(ipc.value(counts, 1.0), None);
    }
}

#[test]
fn a_bad_formula_is_named_and_spares_the_others() {
    let brackets = format!("{}1{}", "(".repeat(100_000), ")".repeat(100_000));
    let cases = [
        ("open", "(1 + 2", "the formula does not parse: expected `)` at the end"),
        ("gap", "1 + * 2", "the formula does not parse: expected a name or a number at character 5, found `* 2`"),
        ("pair", "1 2", "the formula does not parse: expected an operator at character 3, found `2`"),
        ("half", "1 if 2", "the formula does not parse: expected `else` at the end"),
        ("twice", "1 if 2 if 3", "the formula does not parse: expected `else` at character 8, found `if 3`"),
        ("ratio", "d_ratio(1, 2, 3)", "the formula does not parse: expected `)` at character 13, found `, 3)`"),
        ("terms", "cpu@event", "the formula does not parse: expected a closing `@` at the end"),
        ("call", "sqrt(4)", "the formula does not parse: there is no function `sqrt`"),
        ("deep", &brackets, "the formula nests too deep"),
        ("own", "own + 1", "the formula refers to itself: own -> own"),
        ("ping", "pong", "the formula refers to itself: ping -> pong -> ping"),
        ("pong", "2 * ping", "the formula refers to itself: pong -> ping -> pong"),
        ("foreign", "L1D.REPLACEMENT", "needs the event L1D.REPLACEMENT: no such event on this host"),
        ("indirect", "foreign", "uses foreign: needs the event L1D.REPLACEMENT: no such event on this host"),
    ];
    let mut metrics = vec![("fine", "2 * PAPI_TOT_INS")];
    metrics.extend(cases.map(|(name, formula, _)| (name, formula)));
    let pfm = host(ZEN4);
    let loaded = load(&pfm, &file("bad.json", &metrics));
    for (name, _, cause) in cases {
        assert_eq!(loaded.error(name), format!("{name}: {cause}"));
    }
    assert_eq!(loaded.error("absent"), "absent: no such metric on this host");
    assert_eq!(loaded.value("fine", &[(0xc0, 4.0)]), Some(8.0));
}

#[test]
fn long_sums_and_shared_parts_stay_cheap() {
    // Written out, m30 would have a billion terms.
    let mut metrics: Vec<_> = (1..=2000).map(|at| (format!("m{at}"), format!("m{0} + m{0}", at - 1))).collect();
    metrics.push(("m0".to_owned(), "ex_ret_instr".to_owned()));
    metrics.push(("sum".to_owned(), vec!["m0"; 20_000].join(" + ")));
    let pfm = host(ZEN4);
    let loaded = load(&pfm, &file("long.json", &metrics));
    assert_eq!(loaded.value("m30", &[(0xc0, 1.0)]), Some(f64::from(1 << 30)));
    assert_eq!(loaded.value("sum", &[(0xc0, 1.0)]), Some(20_000.0));
    assert_eq!(loaded.error("m2000"), "m2000: the formula nests too deep");
}

#[test]
fn constants_come_from_the_host_or_the_caller() {
    let names = "smt_on num_cpus num_cpus_online num_packages num_dies num_cores system_tsc_freq has_pmem";
    let metrics: Vec<_> = names.split(' ').map(|name| (name, format!("#{}", name.to_uppercase()))).collect();
    let paths = file("constants.json", &metrics);
    let pfm = changed_host(ZEN4, |snapshot| {
        let mut put =
            |path: &str, content: &str| snapshot["files"][format!("/sys/devices/system/cpu/{path}")] = content.into();
        [("smt/active", "1"), ("present", "0-7"), ("online", "0-3,6")].into_iter().for_each(|(a, b)| put(a, b));
        for (cpu, package, die, siblings) in
            [(0, 0, 0, "0-1"), (1, 0, 0, "0-1"), (2, 0, 1, "2"), (3, 1, 0, "3"), (6, 1, 0, "6")]
        {
            put(&format!("cpu{cpu}/topology/physical_package_id"), &package.to_string());
            put(&format!("cpu{cpu}/topology/die_id"), &die.to_string());
            put(&format!("cpu{cpu}/topology/thread_siblings_list"), siblings);
        }
        snapshot["files"]["/proc/cpuinfo"] = "bogomips\t: 4800.00\n".into();
    });
    let loaded = load(&pfm, &paths);
    let values: Vec<_> = names.split(' ').map(|name| loaded.value(name, &[]).unwrap()).collect();
    assert_eq!(values, [1.0, 8.0, 5.0, 2.0, 3.0, 4.0, 2.4e9, 0.0]);

    let silent = host(ZEN4);
    let mut loaded = load(&silent, &paths);
    assert_eq!(loaded.metrics.get("num_cores").unwrap().unknown_constants(), ["num_cores"]);
    assert_eq!(loaded.value("num_cores", &[]), None);
    loaded.metrics.set_constant("#Num_Cores", 96.0);
    assert_eq!(loaded.value("num_cores", &[]), Some(96.0));
}

#[test]
fn the_first_file_wins_and_built_in_metrics_keep_their_own_presets() {
    let [first] = file("first.json", &[("PAPI_TOT_INS", "1")]);
    let [second] = file("second.json", &[("PAPI_TOT_INS", "2"), ("twice", "2 * PAPI_TOT_INS")]);
    let pfm = host(ZEN4);
    let loaded = load(&pfm, &[first, second]);
    assert_eq!(loaded.names("papi_tot_ins"), ["PAPI_TOT_INS"]);
    assert_eq!((loaded.value("PAPI_TOT_INS", &[]), loaded.value("twice", &[])), (Some(1.0), Some(4.0)));
    assert_eq!(loaded.events("ipc"), [(4, 0xc0), (4, 0x76)]);
}

#[test]
fn letter_case_tells_a_group_from_a_metric() {
    let pfm = host(ZEN4);
    let loaded = load(&pfm, &[sample("software.json")]);
    assert_eq!(loaded.names("Faults"), ["faults", "minor_share"]);
    assert_eq!((loaded.names("faults"), loaded.names("FAULTS")), (vec!["faults"], vec!["faults"]));
    assert_eq!(loaded.names("PAG?S"), ["pages"]);
    assert_eq!(loaded.metrics.definition("Faults").unwrap().name(), "faults");
}

proptest! {
    #![proptest_config(Config { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_gives_a_finite_value_or_a_named_error(
        formulas in prop::collection::vec(r"(m1|cycles|cpu@|[-+*/%(),@\\#\[\]:=.é ]|0x|1e|9| if | else |min\(){1,8}", 200),
    ) {
        let metrics: Vec<_> = formulas.iter().enumerate().map(|(at, formula)| (format!("m{at}"), formula)).collect();
        let pfm = host(ZEN4);
        let loaded = load(&pfm, &file("random.json", &metrics));
        for (name, _) in &metrics {
            match loaded.metrics.get(name) {
                Ok(metric) => prop_assert!(metric.value(&vec![1.0; metric.events().len()], 1.0).is_none_or(f64::is_finite)),
                Err(error) => prop_assert_eq!(error.subject(), name),
            }
        }
    }
}
