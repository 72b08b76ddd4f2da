use libpfm::{ErrorKind, Levels};

use crate::support::hosts::host;

#[test]
fn a_sentence_names_the_part_the_cause_and_the_nearest_names() {
    let pfm = host("intel-skx");
    for (text, pieces) in [
        ("INST_RETIERD:ANY_P", &["`INST_RETIERD` in", "no such event", "did you mean INST_RETIRED?"][..]),
        ("INST_RETIRED:ANYP", &["`ANYP` in", "no such umask or modifier", "ANY_P"]),
        ("inst_retierd.any_p", &["INST_RETIRED.ANY_P"]),
        ("CYCLE_ACTIVITY", &["needs a umask", "CYCLES_L2_MISS"]),
        ("INST_RETIRED:ANY_P:c=256", &["`c=256`", "0 to 255"]),
        ("RETIRED_INSTRUCTIONS", &["another processor", "amd64_"]),
        ("skz::INST_RETIRED", &["no such PMU", "skx"]),
        ("spr::INST_RETIRED", &["another processor"]),
        ("cpu/event=1,umsk=1/", &["no such term", "umask"]),
        ("a\u{1b}b", &["`a\\u{1b}b`"]),
    ] {
        let sentence = pfm.explain(text, &pfm.encode(text).unwrap_err()).to_string();
        assert!(pieces.iter().all(|piece| sentence.contains(piece)), "{sentence}");
    }
}

#[test]
fn a_modifier_of_another_layer_is_named_as_such() {
    let pfm = host("intel-skx");
    let sentence = pfm.explain("cs:period=5", &pfm.find("cs:period=5").unwrap_err()).to_string();
    assert!(sentence.ends_with("it exists only in the extended perf_event layer"), "{sentence}");
}

/// Checks each string's sentence, alone and in a list.
fn assert_explained(name: &str, cases: &[(&str, &str)]) {
    let pfm = host(name);
    for (text, piece) in cases {
        let list = format!("cs,{text}");
        let alone = pfm.explain(text, &pfm.encode(text).unwrap_err());
        let in_list = pfm.explain(&list, &pfm.event_list(&list, Levels::default()).unwrap_err());
        assert!([&alone, &in_list].iter().all(|it| it.to_string().contains(piece)), "{alone}\n{in_list}");
    }
}

#[test]
fn another_tools_string_is_named_for_what_it_is() {
    assert_explained(
        "intel-spr",
        &[
            ("uprobe:/bin/true+0x1000", "uprobes are not supported; make one with `perf probe -x"),
            ("uretprobe:/usr/bin/true:main", "uretprobes are not supported"),
            ("kprobe:do_sys_open", "kprobes are not supported"),
            ("kr:vfs_read", "kretprobes are not supported"),
            ("usdt:/lib/libc.so.6:libc:setjmp", "USDT probes are not supported"),
            ("%sdt_libc:setjmp", "SDT markers are not supported"),
            ("probe:vfs_read", "`perf probe` makes one"),
            ("./count.c", "BPF program"),
            ("count.bpf.o", "BPF program"),
            ("UOPS_ISUED.c", "did you mean"),
            ("tracepoint:sched:sched_switch", "`sched:sched_switch`"),
            ("hardware:cycles:1000", "write `cycles:period=1000`"),
            ("duration_time", "perf takes by itself"),
            ("tool/num_cpus/", "perf works out by itself"),
            ("hwmon_k10temp/temp1/", "/sys/class/hwmon"),
            ("drm_i915/drm-engine-render/", "fdinfo"),
            ("cycles/call-graph=dwarf/", "`perf record`"),
            ("PAPI_TOT_INS", "a preset of PAPI, not an event"),
            ("IPC", "a metric, not an event"),
            ("rapl:::DRAM_ENERGY:PACKAGE0", "write `RAPL_ENERGY_DRAM`"),
            ("perf_event:::cycles", "write `cycles`"),
            ("MEM_LOAD_RETIRED_L3_MISS:PMC0", "LIKWID, but here Linux chooses the counter; write `MEM_LOAD_RETIRED.L3"),
            ("CAS_COUNT_RD:MBOX0C0", "LIKWID"),
            ("INST_RETIRED.ANY_P:c1", "here it is `c=1`"),
            ("0x1c2", "write `r1c2`"),
        ],
    );
    assert_eq!(host("intel-spr").encode("uprobe:/bin/true+0x1000").unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn what_the_host_lacks_is_told_from_what_it_has_elsewhere() {
    assert_explained(
        "intel-spr",
        &[
            ("amd_df/event=1/", "no such device; it is that of another processor (amd64_"),
            ("mtl_rwc::INST_RETIRED", "another processor"),
            ("uncore_imc_99/event=1/", "it has uncore_imc_0 to uncore_imc_11"),
            ("uncore_cha/UNC_M_CAS_COUNT.RD/", "that device has no such event, though another"),
            ("cpu::cycles:u", "write `cpu/cycles/u`"),
            ("spr/INST_RETIRED/", "its device is cpu"),
            ("msr::aprf", "that PMU has no such event; did you mean aperf?"),
            ("sched:sched_switch", "tracefs is not mounted"),
        ],
    );
    assert_explained(
        "intel-adl",
        &[
            ("UNC_M_CAS_COUNT_RD", "this processor's adl_unc_imcN, but the kernel has no device"),
            ("adl_unc_imc0::UNC_M_CAS_COUNT_RD", "the kernel has no device"),
            ("cpu/event=0xc0/", "its cores count on cpu_core, cpu_atom"),
        ],
    );
    assert_explained("intel-adl-vm", &[("cpu/event=0xc0/", "the kernel has none for the cores")]);
}
