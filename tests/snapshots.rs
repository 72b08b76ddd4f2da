//! Snapshots as people write them.

use libpfm::Host;
use serde_json::{Value, json};

fn read(snapshot: Value) -> Result<Host, String> {
    Host::from_snapshot(snapshot.to_string().as_bytes()).map_err(|error| error.to_string())
}

fn usual() -> Value {
    json!({
        "arch": "x86_64",
        "cpuid": {"vendor": "GenuineIntel", "family": 6, "model": 143, "stepping": 8, "leaves": {"0xa": ["0x10", "0", "0", "0"]}},
        "devices": {"cpu": {"type": "4"}},
    })
}

fn with(pointer: &str, value: Value) -> Value {
    let mut snapshot = usual();
    *snapshot.pointer_mut(pointer).unwrap() = value;
    snapshot
}

#[test]
fn architectures_go_by_their_usual_names() {
    for names in [
        "x86_64 amd64 AMD64 x86-64 X86_64",
        "i686 i386 386",
        "aarch64 arm64 ARM64",
        "arm armhf armv7l",
        "ppc64le ppc64el powerpc64le",
        "mipsel mipsle mips64le",
        "riscv64 riscv64gc",
        "loongarch64 loong64",
        "other alpha",
    ] {
        let hosts: Vec<_> = names.split(' ').map(|name| read(with("/arch", json!(name))).unwrap()).collect();
        assert!(hosts.iter().all(|host| *host == hosts[0]), "{names}");
    }
}

#[test]
fn other_spellings_give_the_same_host() {
    let in_capitals =
        serde_json::from_str(&usual().to_string().replace("stepping", "Stepping").replace("devices", "DEVICES"));
    for snapshot in [
        with("/cpuid/vendor", json!("genuineintel")),
        with("/cpuid/vendor", json!(" GENUINEINTEL\n")),
        with("/cpuid/model", json!("143")),
        with("/cpuid/model", json!("0x8F")),
        with("/cpuid/model", json!(143.0)),
        with("/cpuid/leaves/0xa/0", json!(16)),
        with("/devices/cpu/type", json!(4)),
        in_capitals.unwrap(),
    ] {
        assert_eq!(read(snapshot.clone()), read(usual()), "{snapshot}");
    }
    // These blanks are a part of the name.
    let vendor = |name| read(with("/cpuid/vendor", json!(name))).unwrap();
    assert_eq!(vendor("shanghai"), vendor("  Shanghai  "));
}

#[test]
fn what_is_ambiguous_is_refused_with_its_value() {
    for (snapshot, message) in [
        (
            with("/cpuid/model", json!("8F")),
            "`model` in `cpuid` must be a number from 0 to 255, in decimal or after 0x, but is \"8F\"",
        ),
        (with("/cpuid/model", json!(143.5)), "but is 143.5"),
        (with("/cpuid/vendor", json!("Intel")), "must have 12 characters, as GenuineIntel does, but is \"Intel\""),
        (with("/arch", json!("amd65")), "unknown `arch` \"amd65\"; give what `uname -m` prints"),
    ] {
        let error = read(snapshot).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}
