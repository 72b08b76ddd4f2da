//! `pfm plan --format`: a real shell reads the lines, and their events are encoded again.

use std::collections::{BTreeMap, BTreeSet};

use libpfm::{Levels, Pfm};
use serde_json::Value;

use crate::run::{Outcome, PFM, command, counting_is_refused, pfm, shell};
use crate::support::hosts::{host, host_file};

/// The type, the configuration and the settings of a counter.
type Attr = String;

const REQUESTS: [(&str, &str); 5] = [
    ("intel-spr", "{cycles,instructions}:u,topdown-retiring,cas_count_read,UNC_M_CAS_COUNT.WR,cs,{branches,r1c4}:D"),
    ("intel-spr", "OCR.DEMAND_DATA_RD.L3_MISS,uncore_imc_3/event=1/,{r1a8/name=mine/,r2c2}:k,{topdown-fe-bound,r3c}:D"),
    ("intel-adl", "{cycles,branches}:u,topdown-retiring,L1-dcache-loads,BR_MISP_RETIRED.ALL_BRANCHES,faults"),
    ("amd-zen4-genoa", "{r1,r2,r4,r5}:u,ex_ret_brn,ex_ret_instr:k,fp_ret_sse_avx_ops.all,{cs,faults}"),
    ("arm-neoverse-n1", "{INST_RETIRED,cs}:u,BR_PRED,L1D_CACHE,L2D_CACHE,MEM_ACCESS,BUS_ACCESS,INST_SPEC,cycles"),
];

fn plan(host: &str, words: &[&str]) -> Outcome {
    Outcome::of(command(PFM).args(["plan", "--host"]).arg(host_file(host)).args(words)).succeeds()
}

/// What the program of each line is given. PAPI's variable comes first.
fn words_of(script: &str) -> Vec<Vec<String>> {
    let show =
        r#"show() { printf '%s\0' $PAPI_EVENTS "$@"; printf '\1'; }; perf() { show "$@"; }; pfm() { show "$@"; }"#;
    let printed = shell(&format!("unset PAPI_EVENTS; set -f show; {show}\n{script}")).succeeds().stdout;
    printed.split_terminator('\u{1}').map(|line| line.split_terminator('\0').map(str::to_owned).collect()).collect()
}

fn values<'w>(words: &'w [String], option: &str) -> Vec<&'w str> {
    words.windows(2).filter(|pair| pair[0] == option).map(|pair| pair[1].as_str()).collect()
}

fn attr(attr: &libpfm::PerfAttr) -> Attr {
    let (type_, config, config1) = (attr.type_, attr.config, attr.config1);
    format!("{type_} {config:#x} {config1:#x} {} {} {}", attr.exclude_user, attr.exclude_kernel, attr.pinned)
}

/// The groups of each run.
fn planned(host: &str, words: &[&str]) -> Vec<BTreeSet<Vec<Attr>>> {
    let of_run = |run: &Value| {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for counter in run["counters"].as_array().unwrap() {
            let fields = ["type", "config", "config1", "exclude_user", "exclude_kernel", "pinned"];
            let text = fields.map(|key| counter["attr"][key].to_string().replace('"', "")).join(" ");
            groups.entry(counter["group"].as_u64()).or_default().push(text);
        }
        groups.into_values().collect()
    };
    plan(host, &[words, &["--json"]].concat()).json()["runs"].as_array().unwrap().iter().map(of_run).collect()
}

fn groups_of(pfm: &Pfm, lists: &[&str]) -> BTreeSet<Vec<Attr>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (number, list) in lists.iter().enumerate() {
        for check in pfm.check(list, Levels::default()).unwrap() {
            let counter = check.counter.unwrap_or_else(|| panic!("{list}: {}", check.check.reason));
            groups.entry((number, counter.leader)).or_default().push(attr(counter.encoding.attr()));
        }
    }
    groups.into_values().collect()
}

#[test]
fn the_lines_of_perf_and_pfm_have_the_groups_of_the_plan() {
    for (name, events) in REQUESTS {
        let (pfm, wanted) = (host(name), planned(name, &[events]));
        for tool in ["perf", "pfm"] {
            let script = plan(name, &[events, "--format", tool]).stdout;
            let given: Vec<_> = words_of(&script).iter().map(|words| groups_of(&pfm, &values(words, "-e"))).collect();
            assert_eq!(given, wanted, "{name}: {script}");
            assert!(!script.contains("uncore_imc_11"), "{script}");
        }
    }
}

#[test]
fn the_lines_of_pfm_name_whole_metrics_and_the_events_of_split_ones() {
    let sources = ["--metric-file", "tests/metrics/files/software.json", "--constant", "page_size=4096"];
    let request = [&["-e", "cycles,r1c4", "-M", "topdown_retiring,ipc,pages,PAPI_FP_OPS"], &sources[..]].concat();
    let lines = words_of(&plan("intel-skx", &[&request[..], &["--format", "pfm"]].concat()).stdout);
    let metrics: BTreeSet<_> = lines.iter().flat_map(|line| values(line, "-M")).flat_map(|it| it.split(',')).collect();
    assert!(metrics.len() == 3 && !metrics.contains("PAPI_FP_OPS"), "{lines:?}");
    let members = |run: &BTreeSet<Vec<Attr>>| run.iter().flatten().cloned().collect::<BTreeSet<_>>();
    let wanted = planned("intel-skx", &request);
    assert_eq!(lines.len(), wanted.len());
    for (line, run) in lines.iter().zip(&wanted) {
        let options: Vec<_> = line[1..].iter().map(String::as_str).take_while(|word| *word != "--").collect();
        let again = planned("intel-skx", &options);
        assert_eq!((again.len(), members(&again[0]).len()), (1, members(run).len()), "{line:?}");
    }
}

#[test]
fn papis_names_have_levels_and_cpus_and_the_attrs_of_the_plan() {
    for (name, events) in REQUESTS.into_iter().filter(|(name, _)| *name != "intel-adl") {
        let (pfm, events) = (host(name), events.replace(":D", ""));
        let lines = words_of(&plan(name, &[&events, "--format", "papi"]).stdout);
        let of_name = |text: &str| {
            assert!([":u", ":k", ":cpu="].iter().any(|it| text.contains(it)), "{text}");
            attr(pfm.encode(text).unwrap().attr())
        };
        let given: Vec<BTreeSet<_>> = lines.iter().map(|line| line[0].split(',').map(of_name).collect()).collect();
        let wanted: Vec<BTreeSet<_>> =
            planned(name, &[&events]).into_iter().map(|run| run.into_iter().flatten().collect()).collect();
        assert_eq!(given, wanted, "{name}: {lines:?}");
    }
}

#[test]
fn what_papi_cannot_express_is_said() {
    let line = plan("intel-adl", &["cycles:u", "--format", "papi"]);
    assert!(line.stdout.contains("adl_glc::") && line.stdout.contains("adl_grt::"), "{line:?}");
    assert!(line.stderr.contains("PAPI makes one group"), "{line:?}");
    let outcome = pfm(&["plan", "cs,mem:0x1000:w", "--format", "papi"]).fails(1, "left out: `mem:0x1000:w`");
    assert!(outcome.stdout.starts_with("PAPI_EVENTS='perf::cs:u=1:k=1'"), "{outcome:?}");
}

#[test]
fn users_text_stays_text() {
    let words = ["show", "it's", "$(echo no) `echo no` \"!\"", "two\nlines", "", "*"];
    let event = "{cs/name='a\"; echo $HOME\n`b`'/,faults/name='$(c) d'/}:u";
    for tool in ["perf", "pfm", "papi"] {
        let script = plan("intel-spr", &[&[event, "--format", tool, "--"], &words[..]].concat()).stdout;
        let lines = words_of(&script);
        assert!(lines.len() == 1 && lines[0].ends_with(&words.map(str::to_owned)[1..]), "{script}");
        assert_eq!(script.lines().count(), 2, "only the command has a line break: {script}");
        assert!(tool != "pfm" || values(&lines[0], "-e")[0].contains("$(c) d"), "{script}");
    }
}

#[test]
fn a_line_of_pfm_counts() {
    if counting_is_refused() {
        return;
    }
    let counted = shell("pfm plan '{faults/name=mine/,task-clock}:u' --format pfm 2>/dev/null -- true | sh").succeeds();
    assert!(counted.stderr.contains("  mine") && !counted.stderr.contains("not counted"), "{counted:?}");
}
