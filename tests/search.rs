//! Finding events by name and by purpose, and telling what a string names. The wanted results are model-labelled.

#[path = "support/mod.rs"]
mod support;

use libpfm::metrics::Metrics;
use libpfm::search::{Form, Hit, Query, Relevance, Search, folded};
use libpfm::{ErrorKind, Pfm};
use serde_json::json;
use support::hosts::{SPR, ZEN4, changed_host, host};

fn hits<'a>(pfm: &'a Pfm, query: &str) -> Vec<Hit<'a>> {
    Search::new(pfm).events(&Query::new(query)).unwrap()
}

fn names(pfm: &Pfm, query: &str) -> Vec<String> {
    hits(pfm, query).into_iter().map(|hit| hit.entry.name).collect()
}

/// Under each host, a query and the events that must be among its first six results.
const ANSWERS: &str = "
intel-gnr
  memory bandwidth: UNC_M_CAS_COUNT_SCH0:RD UNC_M_CAS_COUNT_SCH1:WR
  DRAM writes: UNC_M_CAS_COUNT_SCH0:WR cas_count_write_sch1
  remote memory: MEM_LOAD_L3_MISS_RETIRED:REMOTE_DRAM
  floating-point: FP_ARITH_INST_RETIRED:SCALAR_DOUBLE
  last level cache misses: LONGEST_LAT_CACHE:MISS MEM_LOAD_RETIRED:L3_MISS
  page walks: DTLB_LOAD_MISSES:WALK_COMPLETED
  stalls: CYCLE_ACTIVITY:STALLS_TOTAL
  watts: RAPL_ENERGY_PKG
  upi bandwidth: UNC_UPI_TxL_FLITS:ALL_DATA
  pcie: UNC_IIO_DATA_REQ_OF_CPU:MEM_READ_ALL_PARTS
intel-bdx
  bandwidth: UNC_M_CAS_COUNT:RD
  links: UNC_Q_TXL_FLITS_G0:DATA
intel-adl-uncore
  memory-bandwidth: UNC_M_CAS_COUNT_RD
  branch mispredictions: BR_MISP_RETIRED:ALL_BRANCHES
amd-zen2-rome
  memory bandwidth: dram_channel_data_controller_0
amd-zen4-genoa
  memory bandwidth: umc_cas_cmd:rd umc_cas_cmd:wr
  numa: DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:DRAM_IO_FAR
  gflops: RETIRED_SSE_AVX_FLOPS:ANY
  l3-misses: l3_lookup_state:l3_miss
  xgmi: local_socket_outbound_data_beats_link0
arm-neoverse-v2
  flops: FP_SCALE_OPS_SPEC FP_FIXED_OPS_SPEC
  l2 cache miss rate: L2D_CACHE_REFILL
  tlb misses: DTLB_WALK
  backend stalls: STALL_BACKEND
arm-a64fx
  dram energy: EA_MEMORY
  memory bandwidth: BUS_READ_TOTAL_MEM
arm-kunpeng920
  memory bandwidth: flux_rd flux_wr
ibm-power10
  numa: PM_DATA_FROM_RMEM PM_DATA_FROM_LMEM
  flops: PM_FLOP_CMPL
ibm-z16
  l1d misses: L1D_DIR_WRITES
  tlb: DTLB2_MISSES
riscv-sifive-u74
  data cache misses: DCACHE_MISS
  mispredicts: BRANCH_DIRECTION_MISPREDICTION
riscv-thead-c910
  frontend stalls: IFU_STALLED_CYCLE
";

#[test]
fn the_events_that_answer_a_question_come_first() {
    let mut pfm = host(SPR);
    for line in ANSWERS.trim().lines() {
        let Some((query, wanted)) = line.split_once(": ") else {
            pfm = host(line);
            continue;
        };
        let found = hits(&pfm, query);
        let first: Vec<_> = found.iter().take(6).map(|hit| &hit.entry).collect();
        let first: Vec<_> = first.iter().flat_map(|it| it.aliases.iter().chain([&it.name])).collect();
        assert!(wanted.split(' ').all(|name| first.iter().any(|it| *it == name)), "{line}: {first:?}");
        assert!(found.is_sorted_by_key(|hit| hit.relevance), "{line}");
    }
}

#[test]
fn a_topic_leaves_out_what_only_sounds_like_it() {
    let (spr, zen4) = (host(SPR), host(ZEN4));
    for (pfm, query, unwanted) in [
        (&spr, "memory bandwidth", "UNC_M_CLOCKTICKS"),
        (&spr, "memory bandwidth", "RAPL_ENERGY_DRAM"),
        (&spr, "upi bandwidth", "UNC_M_CAS_COUNT:RD"),
        (&spr, "remote memory", "OFFCORE_RESPONSE_0:READS_TO_CORE_LOCAL_DRAM"),
        (&spr, "DTLB_LOAD_MISSES", "MEM_INST_RETIRED:STLB_MISS_LOADS"),
        (&zen4, "numa", "RETIRED_FAR_CONTROL_TRANSFERS"),
        (&zen4, "l2 hit rate", "L1_ITLB_MISS_L2_ITLB_HIT"),
    ] {
        let found = names(pfm, query);
        assert!(pfm.find(unwanted).is_ok() && !found.is_empty(), "{query}");
        assert!(!found.iter().any(|name| name == unwanted), "{query}");
    }
}

#[test]
fn every_topic_has_key_events_under_its_own_name_and_is_in_the_manual() {
    let pfm = host(SPR);
    let search = Search::new(&pfm);
    assert!(search.topics().count() >= 9);
    for topic in search.topics() {
        let found = search.events(&Query::new(topic.name())).unwrap();
        let keys: Vec<_> = found.iter().filter(|hit| hit.relevance == Relevance::Key).collect();
        assert!((1..=30).contains(&keys.len()), "{}: {}", topic.name(), keys.len());
        for Hit { entry, .. } in keys {
            assert!(search.topics_of(entry).iter().any(|own| own.name() == topic.name()), "{}", entry.name);
            assert!(pfm.encode(format!("{}::{}", entry.pmu.name(), entry.name)).is_ok(), "{}", entry.name);
        }
        assert!(include_str!("../docs/search.md").contains(&format!("\n| `{}` |", topic.name())), "{}", topic.name());
    }
}

#[test]
fn whatever_has_the_words_is_found() {
    let pfm = host(ZEN4);
    let all = Search::new(&pfm).events(&Query::new("").with_all_names(true)).unwrap();
    for query in ["cache", "memory", "l2 miss", "io", "far", "branch-misses", "cache of the", "floating-point", "ls_d"]
    {
        let has_words = |Hit { entry, .. }: &&Hit| {
            let text = folded(&format!("{} {} {}", entry.name, entry.aliases.join(" "), entry.description));
            query.split(' ').all(|word| text.contains(&folded(word)))
        };
        let (wanted, found) = (Vec::from_iter(all.iter().filter(has_words)), names(&pfm, query));
        assert!(!wanted.is_empty() && wanted.iter().all(|hit| found.contains(&hit.entry.name)), "{query}");
    }
}

#[test]
fn an_exact_name_leads_and_cores_precede_boxes() {
    let pfm = host(SPR);
    let found = hits(&pfm, "cache misses");
    assert_eq!((found[0].entry.name.as_str(), found[0].relevance), ("CACHE-MISSES", Relevance::Exact));
    let by_name: Vec<_> = hits(&pfm, "miss").into_iter().filter(|hit| hit.relevance == Relevance::Name).collect();
    assert!(by_name.is_sorted_by_key(|hit| !hit.entry.pmu.is_core()));
    assert!(by_name[0].entry.pmu.is_core() && by_name.last().unwrap().boxes.len() > 1);
    assert_eq!(Search::new(&pfm).events(&Query::new("skl::inst")).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn devices_known_only_from_sysfs_have_topics() {
    let devices = [
        ("nvidia_scf_pmu_0", "cmem_rd_data", "memory bandwidth"),
        ("imx8_ddr0", "write-cycles", "dram writes"),
        ("arm_dmc620_10008c000", "clkdiv2_rdwr", "bandwidth"),
        ("arm_cmn_0", "hnf_cache_miss", "llc misses"),
        ("nvidia_nvlink_c2c0_pmu_0", "rd_bytes_loc", "links"),
        ("nvidia_pcie_pmu_0", "wr_bytes_rem", "pcie traffic"),
    ];
    let pfm = changed_host("arm-neoverse-v2", |snapshot| {
        for (perf_type, (device, event, _)) in (50..).zip(devices) {
            snapshot["devices"][device] = json!({"type": perf_type.to_string(), "cpumask": "0"});
            snapshot["devices"][device][format!("events/{event}")] = json!("config=0x1");
        }
    });
    for (_, event, query) in devices {
        let is_key = |hit: &Hit| hit.entry.name == event && hit.relevance == Relevance::Key;
        assert!(hits(&pfm, query).iter().any(is_key), "{query}");
    }
}

#[test]
fn metrics_are_found_by_topic_group_and_unit() {
    let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("search-metrics.json");
    let rows = json!([
        {"MetricName": "umc_read_bw", "MetricExpr": "umc_cas_cmd.rd * 64 / duration_time"},
        {"MetricName": "lines", "MetricExpr": "umc_cas_cmd.all", "MetricGroup": "MemoryBW"},
        {"MetricName": "draw", "MetricExpr": "RAPL_ENERGY_PKG / duration_time", "ScaleUnit": "1W"},
    ]);
    std::fs::write(&file, rows.to_string()).unwrap();
    let pfm = host(ZEN4);
    let (search, metrics) = (Search::new(&pfm), Metrics::with_files(&pfm, &[file]));
    let found = |query| Vec::from_iter(search.metrics(&metrics, &Query::new(query)).iter().map(|it| it.name()));
    assert!(["umc_read_bw", "lines"].iter().all(|name| found("memory bandwidth").contains(name)));
    assert!(found("energy").contains(&"draw") && !found("energy").contains(&"lines"));
    assert!(found("flops").contains(&"PAPI_FP_OPS") && found("mispredictions").contains(&"branch_miss_ratio"));
}

#[test]
fn suggestions_find_something() {
    let pfm = host(ZEN4);
    let suggestions = |query| Search::new(&pfm).suggestions(&Query::new(query)).unwrap();
    assert_eq!(suggestions("memroy bandwith")[0], "memory bandwidth");
    assert_eq!(suggestions("ex_ret_instr mispredicted"), ["ex_ret_instr", "mispredicted"]);
    assert_eq!(suggestions("zzzz"), [""; 0]);
}

#[test]
fn a_string_of_any_form_names_its_own_event() {
    let pfm = changed_host(SPR, |snapshot| {
        snapshot["files"]["/sys/kernel/tracing/events/sched/sched_switch/id"] = json!("316");
        snapshot["files"]["/sys/kernel/tracing/events/sched/sched_wakeup/id"] = json!("318");
    });
    let search = Search::new(&pfm);
    for (text, form, name, description) in [
        ("cas_count_write", Form::Sysfs, "cas_count_write", "UNC_M_CAS_COUNT:WR"),
        ("uncore_imc_1/cas_count_read/", Form::Sysfs, "cas_count_read", "UNC_M_CAS_COUNT:RD"),
        ("mem-loads:pp", Form::Sysfs, "mem-loads", "LOAD_LATENCY"),
        ("energy-pkg", Form::Sysfs, "energy-pkg", "package"),
        ("msr/tsc/", Form::Sysfs, "tsc", "TSC"),
        ("msr/event=1/", Form::Sysfs, "aperf", ""),
        ("r1a8", Form::Table, "LSD:UOPS", "Loop"),
        ("4:0x1a8", Form::Table, "LSD:UOPS", "Loop"),
        ("cpu/inst_retired.any_p,cmask=2/u", Form::Table, "INST_RETIRED:ANY_P", "instructions"),
        ("ocr.demand_data_rd.l3_miss:u", Form::Table, "OCR:DEMAND_DATA_RD_L3_MISS", "L3"),
        ("L2_RQSTS:RFO_HIT:RFO_MISS", Form::Table, "L2_RQSTS", ""),
        ("UOPS_RETIRED", Form::Table, "UOPS_RETIRED", "Micro-ops"),
        ("l1d-read-miss", Form::Generic, "L1-DCACHE-LOAD-MISSES", "miss"),
        ("cycles:u", Form::Generic, "CYCLES", "Cycles"),
        ("dummy", Form::Generic, "dummy", "Counts nothing"),
        ("sched:sched_wakeup:k", Form::Tracepoint, "sched:sched_wakeup", "sched:sched_wakeup"),
        ("2:316", Form::Tracepoint, "sched:sched_switch", "sched:sched_switch"),
        ("mem:0x1000/8:w", Form::Breakpoint, "mem:0x1000/8:w", "writes of the 8 bytes at 0x1000"),
        ("rfffe", Form::Raw, "rfffe", "no table"),
        ("uncore_imc/event=0x99/", Form::Raw, "uncore_imc/event=0x99/", "no table"),
    ] {
        let named = search.named(text).unwrap();
        assert_eq!((named.form, named.entry.name.as_str()), (form, name), "{text}");
        assert!(named.entry.description.contains(description), "{text}: {}", named.entry.description);
    }
    let zen4 = host(ZEN4);
    let named = Search::new(&zen4).named("EX_RET_INSTR:u").unwrap();
    assert_eq!((named.entry.name.as_str(), named.event.unwrap().name()), ("ex_ret_instr", "RETIRED_INSTRUCTIONS"));
}
