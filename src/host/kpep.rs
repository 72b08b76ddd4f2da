//! A Mac's database of events, as a host of its own or as the running Mac's.

use serde_json::Value;

/// Whether a file that is given as a host is a property list, and no snapshot.
pub(super) fn is_plist(bytes: &[u8]) -> bool {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    bytes.starts_with(b"bplist") || bytes.starts_with(b"<")
}

#[cfg(feature = "vendor-files")]
pub(super) use libpfm_import::parse_plist;

#[cfg(not(feature = "vendor-files"))]
pub(super) fn parse_plist(_: &[u8]) -> Result<Value, String> {
    Err("this program was built without the feature `vendor-files`".to_owned())
}

/// The snapshot of a Mac that has this database. No model is named, so the database alone gives the events.
#[cfg(feature = "vendor-files")]
pub(super) fn snapshot_with(plist: &[u8]) -> Result<Value, String> {
    use serde_json::json;
    let database = parse_plist(plist)?;
    let libpfm_import::Kpep { is_arm, general_counters, fixed_counters, .. } = libpfm_import::Kpep::new(&database)?;
    let mut snapshot = json!({"system": "macos", "arch": if is_arm { "aarch64" } else { "x86_64" }});
    if !is_arm {
        let perfmon = [3 | general_counters.count_ones() << 8, 0, 0, fixed_counters.count_ones()];
        snapshot["cpuid"] = json!({"vendor": "GenuineIntel", "family": 6, "model": 0, "leaves": {"0xa": perfmon}});
    }
    snapshot["kpep"] = database;
    Ok(snapshot)
}

/// Without the reader, this fails for the same reason.
#[cfg(not(feature = "vendor-files"))]
pub(super) use parse_plist as snapshot_with;

/// Apple's text is not ours to pass on, and no answer but a description depends on it.
pub(crate) fn without_descriptions(mut database: Value) -> Value {
    let events = database.pointer_mut("/system/cpu/events").and_then(Value::as_object_mut);
    for event in events.into_iter().flat_map(|events| events.values_mut()).filter_map(Value::as_object_mut) {
        event.remove("description");
    }
    database
}
