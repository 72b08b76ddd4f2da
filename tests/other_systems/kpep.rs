//! A Mac's database of events, as a host and in `LIBPFM_EVENT_PATH`.

use std::fs;
use std::path::{Path, PathBuf};

use libpfm::{ExportFormat, Host, Levels, Options, Pfm, System};
use serde_json::{Value, json};

use crate::support::answers::core;
use crate::support::kpep::{apple, intel, xml};
use crate::{assert_refused, words};

fn binary(database: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    plist::Value::from_reader_xml(xml(database).as_bytes()).unwrap().to_writer_binary(&mut bytes).unwrap();
    bytes
}

fn as_host(bytes: impl AsRef<[u8]>) -> Pfm {
    Pfm::with(Host::from_snapshot(bytes.as_ref()).unwrap(), &Options::default())
}

fn saved(folder: &str, name: &str, database: &Value) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("kpep").join(folder);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(name), binary(database)).unwrap();
    folder.join(name)
}

fn with_path(model: &str, path: &Path) -> Pfm {
    let options = Options::from_variables(|name| (name == "LIBPFM_EVENT_PATH").then(|| path.into()));
    Pfm::with(Host::named(model).unwrap(), &options)
}

#[test]
fn every_way_to_save_it_gives_the_same_mac() {
    let text = xml(&apple());
    let edited = format!("\u{feff}\r\n{}", text.replace('\n', "\r\n").replace(">1443<", ">0x5a3<"));
    for bytes in [binary(&apple()), text.into_bytes(), edited.into_bytes()] {
        let pfm = as_host(bytes);
        assert_eq!((pfm.host().system(), pfm.warnings()), (System::MacOs, &[][..]));
        assert_eq!(words(&pfm, "INST_BRANCH:u,one,Cycles"), [0x5a3, 0, 0, 0, 0x20077, 0, 0, 0]);
        assert_eq!(pfm.find("ONE").unwrap().description(), "Things of one kind");
        assert_eq!(core(&pfm).event_count(), 4);
    }
}

#[test]
fn an_intel_database_gives_whole_words() {
    let pfm = as_host(binary(&intel()));
    assert_eq!(words(&pfm, "TWO.B,TWO.USER,ONE:k"), [0x51025c, 0x5200c0, 0x2d70148, 0]);
    assert_eq!(pfm.encode_raw("TWO.BOTH_THREADS", Levels::default()).unwrap().codes()[0], 0x73013c);
    assert_refused(&pfm, ExportFormat::Kpc, "TWO.BOTH_THREADS", "any-thread");
    assert_refused(&pfm, ExportFormat::Kpc, "REFERENCE", "only a fixed counter");
}

#[test]
fn the_database_outranks_the_built_in_list() {
    let pfm = with_path("m1", &saved("own", "a14.plist", &apple()));
    assert_eq!((core(&pfm).name(), pfm.warnings()), ("apple_m1", &[][..]));
    assert_eq!(words(&pfm, "INST_BRANCH"), [0, 0, 0, 0, 0x77, 0, 0, 0]);
    assert!(pfm.find("INST_LDST").is_err(), "macOS refuses what it does not list");
}

#[test]
fn in_a_folder_the_sysctls_choose_the_file() {
    let mut other = apple();
    other["system"]["cpu"]["events"]["ONE"]["number"] = 9.into();
    saved("folder", "a14.plist", &other);
    let own = saved("folder", "cpu_100000c_2_1b588bb3.plist", &apple());
    assert_eq!(words(&with_path("m1", own.parent().unwrap()), "ONE")[0], 0x5a3);
}

#[test]
fn another_chips_database_changes_nothing() {
    let path = saved("other", "a14.plist", &apple());
    for (model, event, code) in [("m4", "INST_BRANCH", 0x21), ("grace", "BR_RETIRED", 0x21)] {
        let pfm = with_path(model, &path);
        assert!(pfm.warnings()[0].contains("is for a14, and not for this processor"), "{:?}", pfm.warnings());
        assert!(pfm.find("ONE").is_err());
        assert_eq!(pfm.encode(event).unwrap().attr().config, code);
    }
}

#[test]
fn a_snapshot_keeps_the_events_and_not_apples_text() {
    let snapshot = as_host(xml(&apple())).host().to_snapshot();
    assert!(!snapshot.contains("Things"), "{snapshot}");
    assert_eq!(words(&as_host(snapshot), "ONE")[0], 0x5a3);
}

#[test]
fn a_bad_event_is_named_and_the_rest_stays() {
    for (event, cause) in [
        (json!({"number": 0x10000}), "`number` must be an integer from 0 to 0xffff"),
        (json!({"number": "12"}), "`number` must be an integer"),
        (json!({"description": "Things"}), "neither `number` nor `fixed_counter`"),
        (json!({"number": 1, "counters_mask": 0x400}), "none of the `config_counters`"),
    ] {
        let mut database = apple();
        database["system"]["cpu"]["events"]["BAD"] = event;
        let pfm = as_host(xml(&database));
        assert!(pfm.warnings()[0].contains("BAD: ") && pfm.warnings()[0].contains(cause), "{:?}", pfm.warnings());
        assert!(pfm.find("BAD").is_err() && pfm.find("ONE").is_ok());
    }
}

#[test]
fn a_bad_file_is_refused_with_the_cause() {
    let (text, bytes) = (xml(&apple()), binary(&apple()));
    let deep = format!("<plist>{}", "<array>".repeat(100_000));
    for (file, cause) in [
        (&bytes[..bytes.len() / 2], "not a property list"),
        (&text.as_bytes()[..text.len() / 2], "property list"),
        (deep.as_bytes(), "nests more than"),
        (xml(&json!({"name": "settings"})).as_bytes(), "no kpep database"),
        (text.replace("arm64", "ppc").as_bytes(), "must be arm64 or x86_64"),
        (text.replace(">INST_BRANCH<", ">ONE<").as_bytes(), "stands twice"),
    ] {
        let error = Host::from_snapshot(file).unwrap_err().to_string();
        assert!(error.contains(cause), "{cause}: {error}");
    }
}
