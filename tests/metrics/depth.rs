//! The deepest and longest formulas, on a small stack.

use crate::formulas::file;
use crate::loading::{load, scratch};
use crate::support::hosts::{ZEN4, host};

fn nested(before: &str, after: &str, depth: usize) -> String {
    format!("{}cs{}", before.repeat(depth), after.repeat(depth))
}

#[test]
fn no_formula_needs_a_large_stack() {
    let shapes = [
        ("brackets", nested("(", ")", 100), 3.0),
        ("sums", nested("cs + 1 * (", ")", 100), 303.0),
        ("calls", nested("max(1, 1 + ", ")", 100), 103.0),
        ("conditions", nested("(", " if cs else 0)", 100), 3.0),
        ("otherwise", nested("0 if cs < 1 else ", "", 5000), 3.0),
        ("signs", nested("-", "", 5000), 3.0),
        ("flat", nested("1 + ", " + 1", 10_000), 20_003.0),
    ];
    let mut metrics: Vec<_> = shapes.iter().map(|(name, formula, _)| (name.to_string(), formula.clone())).collect();
    metrics.push(("too_deep".to_owned(), nested("(", ")", 101)));
    metrics.push(("link1".to_owned(), "cs".to_owned()));
    let link = |at| (format!("link{at}"), nested("1 * (", ")", 100).replace("cs", &format!("link{} + 1", at - 1)));
    metrics.extend((2..=129).map(link));
    let [json] = file("depth.json", &metrics);
    let postfix = format!("PRESET,STACKED,DERIVED_POSTFIX,{}{},cs", "N0|".repeat(1000), "+|".repeat(999));
    let (pfm, paths) = (host(ZEN4), [json, scratch("depth.csv", postfix)]);
    let work = || {
        let loaded = load(&pfm, &paths);
        let values = shapes.iter().map(|(name, _, value)| (*name, *value));
        for (name, value) in values.chain([("link128", 130.0), ("STACKED", 3000.0)]) {
            let (definition, metric) = (loaded.metrics.definition(name).unwrap(), loaded.metrics.get(name).unwrap());
            assert_eq!(metric.value(&[3.0], 1.0), Some(value), "{name}");
            assert_eq!(metric.clone(), metric);
            assert!(format!("{definition:?} {metric:?}").contains(name));
        }
        for name in ["too_deep", "link129"] {
            assert_eq!(loaded.error(name), format!("{name}: the formula nests too deep"));
        }
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(64 << 10).spawn_scoped(scope, work).unwrap().join().unwrap();
    });
}
