//! Inputs that once broke a property, in their smallest form.

use libpfm::{Host, Levels, Options, Pfm};
use serde_json::{Value, json};

fn zen4(files: Value, devices: Value) -> Pfm {
    let cpuid = json!({"vendor": "AuthenticAMD", "family": 25, "model": 97});
    let snapshot = json!({"arch": "x86_64", "cpuid": cpuid, "files": files, "devices": devices});
    Pfm::with(Host::from_snapshot(snapshot.to_string().as_bytes()).unwrap(), &Options::default())
}

#[test]
fn an_error_in_a_list_points_into_the_list() {
    let pfm = zen4(json!({"/sys/kernel/tracing/events/sched/sched_switch/id": "300"}), json!({"cpu": {"type": "4"}}));
    let blamed = |list: &'static [u8]| list.get(pfm.event_list(list, Levels::default()).unwrap_err().span()?);
    assert_eq!(blamed(b"cs,\xff\xfe"), Some(&b"\xff\xfe"[..]));
    assert_eq!(blamed(b"cs,s*:*:odd"), Some(&b"s*:*:odd"[..]));
}
