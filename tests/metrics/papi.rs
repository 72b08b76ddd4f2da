//! Tables in the format of PAPI's `papi_events.csv`.

use crate::loading::{load, sample};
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
