//! RISC-V machines whose harts differ, and share one device.

use libpfm::metrics::{Metrics, papi_presets};
use libpfm::{Check, Host, Levels, Options, PerfAttr, Pfm, Verdict};
use serde_json::json;

use crate::riscv::{A100, Ids, P550, QEMU, U74, X100};
use crate::support::answers::{core, encode, summary};

fn machine_with(harts: &[Ids], options: &Options) -> Pfm {
    let block = |(cpu, [vendor, core, release]): (usize, &Ids)| {
        format!(
            "processor\t: {cpu}\nisa\t: rv64gc_sscofpmf\nmvendorid\t: {vendor:#x}\nmarchid\t: {core:#x}\n\
             mimpid\t: {release:#x}\n\n"
        )
    };
    let files = json!({"/proc/cpuinfo": harts.iter().enumerate().map(block).collect::<String>()});
    let devices = json!({"software": {"type": "1"}, "cpu": {"type": "4", "format/event": "config:0-47"}});
    let snapshot = json!({"arch": "riscv64", "files": files, "devices": devices}).to_string();
    Pfm::with(Host::from_snapshot(snapshot.as_bytes()).unwrap(), options)
}

fn machine(harts: &[Ids]) -> Pfm {
    machine_with(harts, &Options::default())
}

const K3: [Ids; 4] = [X100, X100, A100, A100];

#[track_caller]
fn check(pfm: &Pfm, event: &str) -> Check {
    let mut checked = pfm.check(event, Levels::default()).unwrap();
    assert_eq!(checked.len(), 1, "{event}");
    checked.remove(0).check
}

#[track_caller]
fn assert_miscounts(check: Check, words: &str) {
    assert!(check.verdict == Verdict::Miscounts && check.reason.contains(words), "{check:?}");
}

#[test]
fn each_kind_has_a_pmu_and_the_biggest_is_the_core() {
    let other_unknown = [0, 1, 0];
    for (harts, names) in [
        (&K3[..], ["riscv_spacemit_x100", "riscv_spacemit_a100"]),
        (&[A100, X100], ["riscv_spacemit_x100", "riscv_spacemit_a100"]),
        (&[U74, P550], ["riscv_sifive_p550", "riscv_sifive_bullet"]),
        (&[QEMU, U74, other_unknown], ["riscv_sifive_bullet", "riscv_generic"]),
    ] {
        let pfm = machine(harts);
        assert_eq!(core(&pfm).name(), names[0]);
        assert_eq!(pfm.pmus().filter(|pmu| pmu.is_core()).map(|pmu| pmu.name()).collect::<Vec<_>>(), names);
    }
    let kinds = machine(&[X100, A100, X100, X100]).detection().differing_harts;
    assert_eq!(kinds.iter().map(|(_, cpus)| cpus).collect::<Vec<_>>(), ["0,2-3", "1"]);
}

#[test]
fn a_list_opens_the_device_once() {
    assert_eq!(
        summary(&machine(&K3), "{br_inst,stall_backend,load_inst},cycles,r3"),
        [(0, 0, "cpu", 4, 1), (1, 0, "cpu", 4, 3), (2, 0, "cpu", 4, 0x2d), (3, 3, "-", 0, 0), (4, 4, "-", 4, 3)]
    );
}

#[test]
fn an_event_that_every_hart_has_needs_no_pinning() {
    let pfm = machine(&K3);
    for event in ["br_inst", "riscv_spacemit_a100::cycles", "r22", "instructions", "FW_SET_TIMER", "page-faults"] {
        assert_eq!(check(&pfm, event).verdict, Verdict::Ok, "{event}");
    }
    assert_eq!(check(&machine(&[X100, X100]), "stall_backend").verdict, Verdict::Ok);
    assert_eq!(check(&machine(&[U74, P550]), "COMMIT_EVENTS:FP_ADD_RETIRED:FP_MUL_RETIRED").verdict, Verdict::Ok);
}

#[test]
fn any_other_is_right_only_for_a_pinned_task() {
    let pfm = machine(&K3);
    assert_eq!(encode(&pfm, "riscv_spacemit_a100::stall_backend"), Ok((4, 4)));
    for (event, words) in [
        ("stall_backend", "but stall_frontend on CPUs 2-3"),
        ("cpu/stall_backend/", "`taskset -c 0-1`"),
        ("riscv_spacemit_a100::stall_backend", "`taskset -c 2-3`"),
        ("l2_miss", "no known event on CPUs 2-3"),
        ("fp_vector_uop", "no known event on CPUs 0-1"),
        ("r29", "store_inst on CPUs 0-1 but csr_inst"),
    ] {
        assert_miscounts(check(&pfm, event), words);
        assert_miscounts(pfm.check_encoding(&pfm.encode(event).unwrap()).unwrap(), words);
    }
    let mut attr = PerfAttr::default();
    (attr.type_, attr.config) = (4, 3);
    assert_miscounts(pfm.check_group(&[attr]).unwrap().remove(0), "pinned");
    assert_miscounts(check(&machine(&[U74, P550]), "MEMORY_EVENTS:DTLB_MISS:UTLB_HIT"), "`taskset -c 1`");
    assert_miscounts(check(&machine(&[QEMU, U74]), "DTLB_MISS"), "no known event on CPUs 0");
}

#[test]
fn an_event_on_one_cpu_is_judged_there() {
    let pfm = machine(&K3);
    for event in ["stall_backend:cpu=1", "fp_vector_uop:cpu=2", "r3:cpu=3", "cpu/event=3,cpu=3/"] {
        assert_eq!(check(&pfm, event).verdict, Verdict::Ok, "{event}");
    }
    assert_miscounts(check(&pfm, "stall_backend:cpu=2"), "give cpu= one of 0-1");
}

#[test]
fn presets_are_those_that_are_right_on_every_hart() {
    let pfm = machine(&K3);
    let metrics = Metrics::new(&pfm);
    assert_eq!(metrics.select("ipc").len(), 1);
    assert_eq!(metrics.get("PAPI_L1_DCM").unwrap().value(&[3.0, 4.0], 1.0), Some(7.0));
    assert!(metrics.get("PAPI_SR_INS").unwrap_err().to_string().contains("LIBPFM_FORCE_PMU=riscv_spacemit_x100"));
    assert!(!papi_presets(&pfm).contains("PAPI_SR_INS"));
    assert!(papi_presets(&machine(&[X100])).contains("PAPI_SR_INS"));
}

#[test]
fn a_forced_pmu_has_all_its_presets() {
    let mut options = Options::default();
    options.force_pmu = Some("riscv_spacemit_a100".to_owned());
    let pfm = machine_with(&K3, &options);
    assert!(Metrics::new(&pfm).get("PAPI_LD_INS").is_ok());
    assert_miscounts(check(&pfm, "load_inst"), "`taskset -c 2-3`");
}
