//! `list`, `show`, `encode`, `decode` and `pmus`.

use serde_json::json;

use crate::run::{column, json_on, on};
use crate::support::hosts;

#[test]
fn a_search_finds_names_aliases_and_descriptions() {
    let names = |words: &str| column(&json_on("amd-zen4-genoa", &format!("list {words}")), "name").join(" ");
    assert_eq!(names("EX_RET_INSTR"), "RETIRED_INSTRUCTIONS");
    assert_eq!(names("ex_ret_br?"), "RETIRED_BRANCH_INSTRUCTIONS");
    assert_eq!(names("ex_ret_instr completion"), "RETIRED_INSTRUCTIONS");
    on("amd-zen4-genoa", "list ex_ret_instr mispredicted").fails(1, "no event matches");
}

#[test]
fn a_list_shows_boxes_once_and_umasks_on_request() {
    let events = json_on("intel-spr", "list");
    let cas: Vec<_> = events.as_array().unwrap().iter().filter(|row| row["name"] == "UNC_M_CAS_COUNT").collect();
    assert_eq!((cas.len(), &cas[0]["pmu"], &cas[0]["boxes"]), (1, &json!("spr_unc_imc0"), &json!(12)));
    assert!(column(&events, "name").iter().all(|name| !name.contains(':')));
    assert!(column(&json_on("intel-spr", "list --all --pmu cpu"), "name").contains(&"INST_RETIRED:ANY_P"));
    assert_eq!(column(&json_on("intel-spr", "list spr_unc_imc3::cas_count.all"), "pmu"), ["spr_unc_imc3"]);
    assert_eq!(json_on("intel-spr", "list uncore_upi"), json_on("intel-spr", "list spr_unc_upi"));
    on("intel-spr", "list zzz").fails(1, "no event matches \"zzz\"");
    on("intel-spr", "list --pmu skl").fails(1, "no PMU is named \"skl\"");
}

#[test]
fn whatever_a_list_names_can_be_found() {
    for host in ["intel-adl", "amd-zen5-turin", "arm-neoverse-v2", "riscv-sifive-u74", "ibm-z16", "ibm-power10"] {
        let pfm = hosts::host(host);
        let rows = json_on(host, "list --all");
        for row in rows.as_array().unwrap().iter().filter(|row| row["pmu"] != "perf_raw") {
            for name in row["aliases"].as_array().unwrap().iter().chain([&row["name"]]) {
                let text = format!("{}::{}", row["pmu"].as_str().unwrap(), name.as_str().unwrap());
                assert!(pfm.find(&text).is_ok(), "{host}: {text}");
            }
        }
    }
}

#[test]
fn the_fields_of_a_picture_add_up_to_the_register() {
    for (host, event, field, value) in [
        ("intel-spr", "UOPS_RETIRED:SLOTS:c=5", "c", "0x5"),
        ("intel-spr", "UNC_M_CAS_COUNT.RD", "umask", "0xcf"),
        ("amd-zen4-genoa", "de_no_dispatch_per_slot.backend_stalls", "event", "0x1"),
        ("arm-neoverse-n1", "INST_RETIRED", "event", "0x8"),
        ("ibm-power10", "PM_RUN_CYC", "pmc", "0x2"),
    ] {
        let shown = json_on(host, &format!("show {event}"));
        let register = &shown["example"]["registers"][0];
        let fields = register["fields"].as_array().unwrap();
        let number = |text: &serde_json::Value| u64::from_str_radix(&text.as_str().unwrap()[2..], 16).unwrap();
        let sum: u64 = fields.iter().map(|field| number(&field["value"]) << field["low"].as_u64().unwrap()).sum();
        assert_eq!(sum, number(&register["value"]), "{event}");
        assert_eq!(fields.iter().filter(|one| one["name"] == field && one["value"] == value).count(), 1, "{event}");
    }
}

#[test]
fn show_takes_an_event_without_its_umask_or_with_any_modifier() {
    let shown = json_on("intel-spr", "show uops_retired");
    assert!(column(&shown["umasks"], "name").contains(&"SLOTS"));
    assert!(shown["example"]["event"].as_str().unwrap().starts_with("spr::UOPS_RETIRED"));
    assert_eq!(json_on("amd-zen4-genoa", "show ex_ret_instr:period=1000")["aliases"], json!(["ex_ret_instr"]));
    on("intel-spr", "show UOPS_RETIRD").fails(1, "did you mean UOPS_RETIRED");
}

#[test]
fn encode_gives_every_spelling() {
    let encoded = &json_on("intel-spr", "encode ocr.demand_data_rd.l3_miss:u")[0];
    assert_eq!((&encoded["attr"]["config"], &encoded["attr"]["config1"]), (&json!("0x12a"), &json!("0x3fbfc00001")));
    assert_eq!(encoded["attr"]["exclude_kernel"], true);
    assert_eq!(encoded["codes"], json!(["0x51012a", "0x3fbfc00001"]));
    for key in ["name", "vendor", "perf"] {
        let again = json_on("intel-spr", &format!("encode {}", encoded[key].as_str().unwrap()));
        assert_eq!(again[0]["attr"], encoded["attr"], "{key}");
    }
}

#[test]
fn encode_takes_lists_and_goes_on_after_a_mistake() {
    let outcome = on("intel-spr", "encode --json nonsense {cycles,INST_RETIRED:ANY_P}:u").fails(1, "`nonsense`");
    let encoded = outcome.json();
    assert_eq!(column(&encoded, "event"), ["cycles", "INST_RETIRED:ANY_P"]);
    assert_eq!(encoded[1]["attr"]["exclude_kernel"], true);
    on("intel-spr", "encode ex_ret_instr").fails(1, "another processor");
    on("intel-spr", "encode cycles,instructons").fails(1, "  cycles,instructons\n         ^^^^^^^^^^^\n");
}

#[test]
fn registers_need_no_device() {
    on("amd-zen3-vm", "encode RAPL_ENERGY_PKG").fails(1, "--raw");
    let encoded = &json_on("amd-zen3-vm", "encode --raw RAPL_ENERGY_PKG")[0];
    assert_eq!((&encoded["codes"], &encoded["attr"]), (&json!(["0x2"]), &json!(null)));
}

#[test]
fn decode_takes_a_configuration_in_any_form() {
    for config in ["0x2c2", "r2c2", "706", "0x5302c2", "cpu/event=0xc2,umask=2/", "--type 4 0x2c2", "--pmu spr 0x2c2"] {
        let decoded = json_on("intel-spr", &format!("decode {config}"));
        assert!(column(&decoded, "event").contains(&"spr::UOPS_RETIRED:SLOTS"), "{config}: {decoded}");
    }
    let first = |host, words: &str| json_on(host, &format!("decode {words}"))[0]["event"].clone();
    assert_eq!(first("intel-spr", "0xcf05 --pmu uncore_imc_3"), "spr_unc_imc3::UNC_M_CAS_COUNT:RD");
    assert_eq!(first("intel-spr", "0x12a --config1 0x3fbfc00001"), "spr::OCR:DEMAND_DATA_RD_L3_MISS");
    assert!(column(&json_on("intel-adl", "decode 0xc4 --pmu cpu_atom"), "pmu").iter().all(|pmu| *pmu == "adl_grt"));
    on("intel-spr", "decode 0xfffe").fails(1, "no named event");
    on("intel-spr", "decode 1c2").fails(1, "such as 0x1c2");
    on("intel-spr", "decode 0x10000000000000000").fails(1, "at most 64 bits");
}

#[test]
fn pmus_folds_boxes_for_people_only() {
    let rows =
        |words| on("intel-spr", words).succeeds().stdout.lines().filter(|line| line.starts_with("spr_unc_cha")).count();
    assert_eq!((rows("pmus"), rows("pmus --all")), (1, 60));
    let pmus = json_on("intel-adl", "pmus");
    assert_eq!(column(&pmus, "device")[..2], ["cpu_core", "cpu_atom"]);
    assert_eq!(column(&pmus, "kind")[..2], ["core", "core"]);
}

#[test]
fn an_event_that_counts_nowhere_gets_a_warning() {
    assert!(
        on("amd-zen4-genoa", "encode ex_ret_instr:H").succeeds().stderr.contains("neither user code nor the kernel")
    );
    assert_eq!(on("amd-zen4-genoa", "encode ex_ret_instr:mh").succeeds().stderr, "");
}

#[test]
fn terms_are_shown_as_the_event_that_they_make() {
    assert!(on("amd-zen4-genoa", "show cpu/event=0xc0/").succeeds().stdout.contains("::RETIRED_INSTRUCTIONS"));
}

#[test]
fn show_gives_the_counters_once_unless_the_umasks_differ() {
    let shown = json_on("intel-spr", "show MEM_LOAD_RETIRED");
    assert!(shown["counters"] == "0-3" && column(&shown["umasks"], "counters").iter().all(|set| *set == "0-3"));
    let text = on("intel-spr", "show MEM_LOAD_RETIRED").stdout;
    assert!(text.contains("\n  counters  0-3\n") && text.matches("0-3").count() == 1, "{text}");

    let (shown, text) = (json_on("intel-icx", "show CYCLE_ACTIVITY"), on("intel-icx", "show CYCLE_ACTIVITY").stdout);
    assert!(shown["counters"].is_null());
    for (name, wanted) in [("STALLS_TOTAL", "0-7"), ("STALLS_L1D_MISS", "0-3")] {
        let umask = shown["umasks"].as_array().unwrap().iter().find(|umask| umask["name"] == name).unwrap();
        let row = text.lines().find(|line| line.trim_start().starts_with(name)).unwrap();
        assert!(umask["counters"] == wanted && row.contains(&format!("counters {wanted}")), "{row}");
    }
    assert_eq!(json_on("intel-spr", "show topdown-retiring")["counters"], "none");
    assert_eq!(json_on("intel-adl", "show adl_grt::BR_INST_RETIRED")["counters"], "0-5");
    // The kinds of core differ, and a virtual machine has none.
    assert!(json_on("intel-adl", "show branches")["counters"].is_null());
    assert!(json_on("intel-adl-vm", "show BR_INST_RETIRED")["counters"].is_null());
}

#[test]
fn pmus_gives_the_counters_that_linux_has() {
    let of_core = |host| {
        let core = json_on(host, "pmus")[0].take();
        (core["counters"].as_u64().unwrap(), core["fixed_counters"].as_u64().unwrap())
    };
    let in_table = |host| {
        let pfm = hosts::host(host);
        let core = pfm.pmus().next().unwrap();
        (u64::from(core.counters()), u64::from(core.fixed_counters()))
    };
    assert_eq!((of_core("intel-spr"), in_table("intel-spr").0), ((8, 4), 16));
    assert!(on("intel-spr", "pmus").stdout.lines().any(|line| line.starts_with("spr ") && line.contains(" 8+4 ")));
    assert_eq!(json_on("intel-spr", "doctor")["core_pmus"][0]["counters"], 8);
    assert_eq!(of_core("intel-adl-vm"), in_table("intel-adl-vm"));
}

#[test]
fn encode_warns_of_a_refusal_or_a_miscount_and_succeeds() {
    let outcome = on("intel-spr", "encode --json cpu/event=0xc4,pc=1/ cycles,stalled-cycles-frontend").succeeds();
    let (encoded, lines) = (outcome.json(), Vec::from_iter(outcome.stderr.lines()));
    assert_eq!(column(&encoded, "verdict"), ["miscounts", "ok", "refused"]);
    assert_eq!(lines.len(), 2, "{lines:?}");
    assert_eq!(lines[0], format!("warning: `cpu/event=0xc4,pc=1/`: miscounts: {}", column(&encoded, "reason")[0]));
    assert!(lines[1].contains("refused: the driver lacks") && encoded[1]["warnings"] == json!([]));
    assert!(!on("intel-spr", "encode cpu/event=0xc4,pc=1/").succeeds().stdout.contains("miscounts"));
    assert_eq!(on("intel-future", "encode cycles r1d1").succeeds().stderr, "");
    assert!(json_on("intel-spr", "encode --raw INST_RETIRED")[0]["verdict"].is_null());
}

#[test]
fn encode_judges_an_event_in_its_group() {
    let verdicts = |list: &str| column(&json_on("intel-spr", &format!("encode {list}")), "verdict").join(" ");
    assert_eq!([verdicts("{slots,topdown-retiring}"), verdicts("topdown-retiring")], ["ok ok", "refused"]);
    let loads = ["MEM_LOAD_RETIRED.L3_MISS"; 5].join(",");
    assert_eq!(verdicts(&loads), ["ok"; 5].join(" "));
    let outcome = on("intel-spr", &format!("encode --json {{{loads}}}")).succeeds();
    assert_eq!(column(&outcome.json(), "verdict"), ["refused"; 5]);
    assert_eq!(outcome.stderr.lines().count(), 1, "{outcome:?}");
}
