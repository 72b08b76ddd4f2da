//! `pfm doctor`.

use std::fs;

use serde_json::json;

use crate::run::{Outcome, PFM, column, command, edited_host, json_on, pfm, scratch};
use crate::support::kernel::{Reach, may_count};

#[test]
fn each_obstacle_is_named() {
    for (host, wanted) in [
        ("intel-spr", &[][..]),
        ("intel-adl", &[]),
        ("arm-biglittle-rk3588", &[]),
        ("ibm-z16", &[]),
        ("riscv-qemu-virt", &["no_table"]),
        ("intel-adl-vm", &["no_pmu"]),
        ("ibm-z15-zvm", &["no_pmu"]),
        ("intel-future", &["no_table"]),
        ("riscv-sifive-u74", &["no_filter"]),
    ] {
        assert_eq!(column(&json_on(host, "doctor")["problems"], "id"), wanted, "{host}");
    }
}

#[test]
fn the_legacy_driver_is_named() {
    let host = edited_host("riscv-sifive-p550", "legacy", |host| host["devices"]["cpu"] = json!({"type": "4"}));
    let report = pfm(&["doctor", "--json", "--host", &host]).succeeds().json();
    assert_eq!(column(&report["problems"], "id"), ["legacy_driver", "no_filter"]);
}

#[test]
fn a_snapshots_settings_and_the_variables_are_judged() {
    let host = edited_host("intel-spr", "paranoid", |host| {
        host["files"] = json!({"/proc/sys/kernel/perf_event_paranoid": "3\n", "/proc/sys/kernel/nmi_watchdog": "1\n"});
    });
    let report = pfm(&["doctor", "--json", "--host", &host]).succeeds().json();
    assert_eq!(column(&report["problems"], "id"), ["paranoid", "watchdog"]);
    assert_eq!(report["processors"][0]["model"], "143");
    let report = Outcome::of(command(PFM).args(["doctor", "--json"]).env("LIBPFM_FORCE_PMU", "zzz")).json();
    assert_eq!(
        (&report["problems"][0]["id"], &report["variables"]["LIBPFM_FORCE_PMU"]),
        (&json!("options"), &json!("zzz"))
    );
}

#[test]
fn the_trials_agree_with_the_kernel() {
    let report = pfm(&["doctor", "--json"]).succeeds().json();
    let reaches = [Reach::UserCode, Reach::Kernel, Reach::WholeCpu];
    for (trial, reach) in reaches.into_iter().enumerate() {
        assert_eq!(report["trials"][trial]["opens"], may_count(reach), "{report:#}");
    }
    let is_refusal = |id: &&str| matches!(*id, "paranoid" | "sandbox" | "no_perf_events");
    assert_eq!(column(&report["problems"], "id").iter().any(is_refusal), !reaches.into_iter().all(may_count));
}

#[test]
fn the_loaders_choice_is_reported() {
    let folder = scratch("loader");
    let library = folder.join("libpfm.so.4");
    for (further, is_ours) in [("", false), ("void pfm_get_last_error(void) {}", true)] {
        fs::write(folder.join("pfm.c"), format!("void pfm_initialize(void) {{}} {further}")).unwrap();
        Outcome::of(command("cc").current_dir(&folder).args(["-shared", "-fPIC", "pfm.c", "-o"]).arg(&library))
            .succeeds();
        let report = Outcome::of(command(PFM).args(["doctor", "--json"]).env("LD_LIBRARY_PATH", &folder)).json();
        assert_eq!(report["library"], json!({"path": library, "ours": is_ours}));
    }
}
