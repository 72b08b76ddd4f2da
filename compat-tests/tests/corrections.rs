//! Where the library answers otherwise than libpfm4, on purpose. The recorded answers leave these cases out.
//! Corrections that the probe cannot ask about are in `c/`.

use compat_tests::{Probe, agrees, field};

const ZEN4: &str = "amd-zen4-genoa";

fn full_name(answer: &str) -> &str {
    answer.rsplit(' ').next().unwrap()
}

#[test]
fn a_string_has_at_most_64_attributes() {
    let misses = |count| format!("ext 9 PERF_COUNT_HW_CACHE_L1D{}", ":MISS".repeat(count));
    let users = |count| format!("ext 9 cs{}", ":u".repeat(count));
    Probe::on(ZEN4).expect(&[
        (&misses(64), "~type=3 config=0x10000"),
        (&misses(65), "-11"),
        (&users(64), "~type=1 config=0x3"),
        (&users(65), "-11"),
    ]);
    let expanding_aliases = format!("raw 9 snb::OFFCORE_RESPONSE_0{}", ":ANY_REQUEST".repeat(5));
    Probe::on("intel-snb").expect(&[(&expanding_aliases, "-11")]);
    let umasks = format!("raw 9 icx_unc_cha0::UNC_CHA_TOR_INSERTS{}", ":IA:IO:ALL:HIT:MISS".repeat(13));
    Probe::on("intel-icx").expect(&[(&umasks, "-11")]);
}

#[test]
fn a_full_name_of_any_length_is_whole() {
    let strings = Vec::from_iter((1..600).map(|length| format!("cpu/event=0xc0,name={}/", "x".repeat(length))));
    let answers = Probe::on(ZEN4).ask_all(&Vec::from_iter(strings.iter().map(|string| format!("ext 9 {string}"))));
    for (string, answer) in strings.iter().zip(&answers) {
        assert_eq!(full_name(answer), string);
    }
}

#[test]
fn numbers_at_the_edge_of_64_bits() {
    Probe::on(ZEN4).expect(&[
        ("ext 9 rffffffffffffffff", "~type=4 config=0xffffffffffffffff"),
        ("ext 9 cs:period=18446744073709551615", "~type=1 config=0x3"),
        ("ext 9 cs:period=99999999999999999999", "-9"),
        ("ext 9 r11112222333344445", "-4"),
        ("ext 9 r1234", "~type=4 config=0x1234"),
    ]);
}

#[test]
fn an_attribute_given_three_times() {
    Probe::on(ZEN4).expect(&[
        ("ext 9 cs:u:u:u=0", "-10"),
        ("ext 9 cs:period=1:period=1:period=2", "-10"),
        ("ext 9 PERF_COUNT_HW_CACHE_LL:MISS:MISS:MISS", "~type=3 config=0x10002"),
        ("ext 9 LLC-loads:READ:READ", "~type=3 config=0x2"),
    ]);
}

#[test]
fn host_and_guest_values_mean_what_they_say() {
    for (modifiers, host, guest) in [
        ("", true, false),
        (":mg=0", true, false),
        (":mg=1", false, true),
        (":mh=0", false, true),
        (":mh=1", true, false),
        (":mg=0:mh=1", true, false),
        (":mg=1:mh=0", false, true),
        (":mg=1:mh=1", true, true),
        (":mg=0:mh=0", false, false),
    ] {
        let answer = Probe::on(ZEN4).ask(&format!("ext 9 cs{modifiers}"));
        assert_eq!((!answer.contains("exclude_host"), !answer.contains("exclude_guest")), (host, guest), "{modifiers}");
        assert!(answer.ends_with(&format!(":mg={}:mh={}", u8::from(guest), u8::from(host))), "{answer}");
    }
}

#[test]
fn the_full_name_is_always_written() {
    let answer = Probe::on("intel-spr").ask("ext 9 spr::TOPDOWN_M:RETIRING");
    assert_eq!(full_name(&answer), "spr::TOPDOWN_M:RETIRING");
}

#[test]
fn the_full_name_is_never_cut_short() {
    let answer = Probe::on("intel-snb").ask("ext 9 snb::OFFCORE_RESPONSE_0:ANY_REQUEST:NO_SUPP:SNP_ANY");
    assert!(full_name(&answer).len() > "snb::".len() + 255 && answer.ends_with(":excl=0:mg=0:mh=1"), "{answer}");
}

#[test]
fn forcing_prefers_an_exact_name_and_keeps_the_generic_pmus() {
    let forced = |host, name| Probe::on(host).env("LIBPFM_FORCE_PMU", name);
    assert_eq!(forced(ZEN4, "skl").present_pmus(), ["perf", "perf_raw", "skl"]);
    assert_eq!(forced(ZEN4, "SK,icl").present_pmus(), ["perf", "perf_raw", "skl"]);
    assert_eq!(forced("intel-coreduo", "core").present_pmus(), ["core", "perf", "perf_raw"]);
    assert_eq!(forced(ZEN4, "").present_pmus(), Probe::on(ZEN4).present_pmus());
    forced(ZEN4, "skl").expect(&[("ext 9 cs", "~type=1 config=0x3"), ("ext 9 r12", "~type=4 config=0x12")]);
}

#[test]
fn topdown_events_follow_sysfs() {
    Probe::on("intel-tmt").expect(&[
        ("ext 9 perf::topdown-retiring", "~type=4 config=0xc2"),
        ("ext 9 perf::topdown-bad-spec", "~type=4 config=0x673"),
        ("ext 9 perf::slots", "-4"),
    ]);
    Probe::on("intel-adl-n").expect(&[("ext 9 perf::topdown-be-bound", "~type=4 config=0x74")]);
    Probe::on("intel-adl").expect(&[
        ("ext 9 perf::slots", "~type=4 config=0x400"),
        ("ext 9 perf::topdown-retiring", "~type=4 config=0x8000"),
    ]);
}

#[test]
fn encoding_needs_no_sysfs() {
    Probe::on("amd-zen4-sandbox").expect(&[
        ("perf 9 task-clock", "~type=1 config=0x1"),
        ("ext 9 cycles", "~type=0 config=0"),
        ("ext 9 RETIRED_INSTRUCTIONS", "~type=4 config=0xc0"),
    ]);
}

#[test]
fn a_device_without_a_type_costs_only_its_own_events() {
    Probe::on_edited("intel-skx", |host| _ = host["devices"]["uncore_imc_0"].as_object_mut().unwrap().remove("type"))
        .expect(&[
            ("ext 9 skx_unc_imc0::UNC_M_CAS_COUNT:RD", "~refused"),
            ("ext 9 skx_unc_imc1::UNC_M_CAS_COUNT:RD", "~type=61 config=0x304"),
        ]);
}

#[test]
fn a_sysfs_file_has_at_most_4096_bytes() {
    let with_size = |size: usize| {
        let content = format!("event=0x{:0>width$}", "c2", width = size - "event=0x".len());
        Probe::on_edited("intel-tmt", |host| host["devices"]["cpu"]["events/topdown-retiring"] = content.into())
    };
    with_size(4095).expect(&[("ext 9 perf::topdown-retiring", "~type=4 config=0xc2")]);
    with_size(4097)
        .expect(&[("ext 9 perf::topdown-retiring", "-4"), ("ext 9 perf::topdown-fe-bound", "~type=4 config=0x71")]);
}

#[test]
fn tracepoints_encode_and_a_subsystem_alone_does_not() {
    let id = "/sys/kernel/tracing/events/sched/sched_switch/id";
    Probe::on_edited(ZEN4, |host| host["files"][id] = "316".into()).expect(&[
        ("ext 9 sched:sched_switch", "~type=2 config=0x13c"),
        ("ext 9 perf::sched.sched_switch", "~type=2 config=0x13c"),
        ("ext 9 sched", "-6"),
        ("ext 9 sched:sched_wakeup", "-8"),
    ]);
}

#[test]
fn names_that_only_release_4_13_has_still_encode() {
    let mut spr = Probe::on("intel-spr");
    spr.expect(&[
        ("ext 9 spr::AMX_OPS_RETIRED:INT8", "~type=4 config=0x1ce"),
        ("ext 9 spr::AMX_OPS_RETIRED:BF16", "~type=4 config=0x2ce"),
        ("ext 9 spr::ICACHE_TAG", "~type=4 config=0x483"),
        ("ext 9 spr::ICACHE_DATA", "~type=4 config=0x480"),
    ]);
    let events = spr.ask_all(&Vec::from_iter((0..1000).map(|position| format!("event 0 {}", (512 << 21) + position))));
    let unlisted = spr.ask("find spr::AMX_OPS_RETIRED");
    assert!(events.iter().all(|event| field(event, "next") != Some(&unlisted)));
}

/// Each row of `errata.tsv`, on each PMU that it names.
#[test]
fn errata() {
    let mut rows = 0;
    for line in include_str!("../errata.tsv").lines().skip(1) {
        let [pmus, event, _, _, config, config1] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let mut probe = Probe::on(&format!("intel-{}", pmus.split('_').next().unwrap()));
        let names = match pmus.strip_suffix('*') {
            Some(stem) => (0..12).map(|unit| format!("{stem}{unit}")).collect(),
            None => vec![pmus.to_owned()],
        };
        for answer in probe.ask_all(&Vec::from_iter(names.iter().map(|pmu| format!("ext 9 {pmu}::{event}")))) {
            let words = (field(&answer, "config"), field(&answer, "config1").unwrap_or("0x0"));
            assert_eq!(words, (Some(config), config1), "{pmus}::{event}: {answer}");
        }
        rows += 1;
    }
    assert_eq!(rows, 62);
}

/// Each row of `corrections.tsv`: a string whose attr Linux refused or miscounted, and the right one.
#[test]
fn the_attr_is_the_one_that_linux_counts() {
    let rows = include_str!("../corrections.tsv").lines().skip(1).map(|line| Vec::from_iter(line.split('\t')));
    let rows = Vec::from_iter(rows);
    for on_host in rows.chunk_by(|a, b| a[0] == b[0]) {
        let questions = Vec::from_iter(on_host.iter().map(|row| format!("ext 9 {}", row[1])));
        for (row, answer) in on_host.iter().zip(Probe::on(on_host[0][0]).ask_all(&questions)) {
            let is_right = match (row[2], row[2].strip_suffix(" no-exclude")) {
                ("refused", _) => answer == "-1",
                (_, Some(words)) => agrees("", &format!("~{words}"), &answer) && !answer.contains("exclude_"),
                (words, None) => agrees("", &format!("~{words}"), &answer),
            };
            assert!(is_right, "{row:?}: {answer}");
        }
    }
    assert_eq!(rows.len(), 1000);
}
