//! The built-in presets, merged with a table of PAPI's.

use libpfm::Pfm;
use libpfm::metrics::{PapiTable, Source};

use crate::core_sizes::{A53, A72, board};
use crate::loading::scratch;
use crate::support::hosts::{ZEN4, host};

fn merged(pfm: &Pfm, name: &str, content: impl AsRef<[u8]>) -> PapiTable {
    let table = PapiTable::merged(pfm, &scratch(&format!("merge-{name}.csv"), content)).unwrap();
    assert_eq!(table.problems(), []);
    table
}

/// Each row of this preset, without its name.
fn rows(table: &PapiTable, name: &str) -> Vec<String> {
    let named = table.rows().iter().filter(|row| row.name == name);
    named.map(|row| row.to_string().replace(&format!("PRESET,{name},"), "")).collect()
}

fn remark<'a>(table: &'a PapiTable, name: &str) -> &'a str {
    table.rows().iter().rfind(|row| row.name == name).unwrap().remark.as_deref().unwrap_or_default()
}

#[test]
fn working_rows_stay_and_ours_fill_the_gaps() {
    let pfm = host("intel-bdx");
    let theirs = "CPU,bdw_ep\nPRESET,PAPI_TOT_INS,NOT_DERIVED,INST_RETIRED:ANY_P,NOTE,\"Stays, as it is\"\n\
                  PRESET,PAPI_FUL_CCY,NOT_DERIVED,UOPS_RETIRED:ALL:c=4\n";
    let table = merged(&pfm, "gaps", theirs);
    assert!(table.to_string().ends_with(&theirs["CPU,bdw_ep".len()..]), "{table}");
    assert_eq!(rows(&table, "PAPI_TOT_INS").len(), 1);
    assert_eq!(table.rows().iter().find(|row| row.name == "PAPI_TOT_CYC").unwrap().source, Source::BuiltIn);
    assert_eq!(table.beyond(&PapiTable::new(&pfm)), ["PAPI_FUL_CCY"]);
}

#[test]
fn a_flawed_row_gives_way_to_ours() {
    let pfm = host("intel-skx");
    let five = "L2_RQSTS:ALL_RFO,L2_RQSTS:RFO_HIT,L2_RQSTS:RFO_MISS,L2_RQSTS:MISS,L2_RQSTS:REFERENCES";
    let too_many = format!("DERIVED_ADD,{five},L2_RQSTS:CODE_RD_HIT,L2_RQSTS:CODE_RD_MISS,L2_RQSTS:ALL_PF");
    let flaws = [
        ("PAPI_BR_INS", "NOT_DERIVED,NO_SUCH_EVENT", "NO_SUCH_EVENT: "),
        ("PAPI_BR_CN", "NOT_DERIVED,BR_INST_RETIRED:conditional", "does not take the spelling conditional"),
        ("PAPI_BR_MSP", "DERIVED_POSTFIX,N0|+|,INST_RETIRED:ANY_P", "lacks an operand"),
        ("PAPI_BR_NTK", "NOT_DERIVED,PAPI_FDV_INS", "GONE: "),
        ("PAPI_L2_DCA", "NOT_DERIVED,L2_RQSTS:ALL_DEMAND_REFERENCES", "requests for code too"),
        ("PAPI_L2_DCW", &too_many, "counters"),
    ];
    let lines: String = flaws.iter().map(|(name, row, _)| format!("PRESET,{name},{row}\n")).collect();
    let table = merged(&pfm, "flaws", format!("CPU,skx\nPRESET,PAPI_FDV_INS,NOT_DERIVED,GONE\n{lines}"));
    for (name, _, reason) in flaws {
        assert_eq!(rows(&table, name), rows(&PapiTable::new(&pfm), name));
        let remark = remark(&table, name);
        assert!(remark.starts_with("Replaces PAPI's row: ") && remark.contains(reason), "{name}: {remark}");
    }
    assert_eq!(rows(&table, "PAPI_FDV_INS"), ["NOT_DERIVED,GONE"]);
    assert!(remark(&table, "PAPI_FDV_INS").starts_with("PAPI's row stays"));
}

#[test]
fn sections_are_chosen_as_papi_chooses_them() {
    let pfm = host("intel-skl");
    let preset = |name| format!("PRESET,{name},NOT_DERIVED,INST_RETIRED:ANY_P");
    let [a, b, c, d, e] = ["A", "B", "C", "D", "E"].map(preset);
    let theirs =
        format!("CPU,SKL\n# Both.\nCPU,skx\n{a}\nCPU,skx\n{b}\nCPU,skl,200\n{c}\nCPU,skl,201\n{d}\nCPU,ix86arch\n{e}");
    assert_eq!(merged(&pfm, "sections", theirs).beyond(&PapiTable::new(&pfm)), ["A", "C"]);
}

#[test]
fn a_row_keeps_the_meaning_of_the_presets_that_it_uses() {
    let theirs = "CPU,amd64_fam19h_zen4\n\
        PRESET,PAPI_BR_INS,NOT_DERIVED,CYCLES_NOT_IN_HALT\n\
        PRESET,PAPI_BR_INS,NOT_DERIVED,RETIRED_INSTRUCTIONS\n\
        PRESET,PAPI_BR_CN,NOT_DERIVED,papi_br_ins\n\
        PRESET,PAPI_BR_INS,NOT_DERIVED,GONE\n\
        PRESET,PAPI_BR_UCN,DERIVED_SUB,PAPI_BR_INS,PAPI_BR_CN\n";
    let table = merged(&host(ZEN4), "uses", theirs);
    let last: Vec<_> = table.rows()[table.rows().len() - 4..].iter().map(|row| row.events.join(",")).collect();
    assert_eq!(last, ["RETIRED_INSTRUCTIONS", "papi_br_ins", "RETIRED_BRANCH_INSTRUCTIONS", "PAPI_BR_INS,PAPI_BR_CN"]);
    assert_eq!(rows(&table, "PAPI_BR_INS").len(), 2);
}

#[test]
fn rows_move_to_the_biggest_core_where_they_can() {
    let theirs = "CPU,arm_ac53\n\
        PRESET,PAPI_TOT_IIS,NOT_DERIVED,INST_RETIRED\n\
        PRESET,PAPI_L2_DCH,NOT_DERIVED,L2D_CACHE_ACCESS\n\
        PRESET,PAPI_PRF_DM,NOT_DERIVED,PREFETCH_LINEFILL\n\
        PRESET,PAPI_TOT_CYC,NOT_DERIVED,PREFETCH_LINEFILL\n\
        CPU,arm_ac72\n\
        PRESET,PAPI_TOT_IIS,NOT_DERIVED,INST_SPEC_EXEC\n\
        PRESET,PAPI_L2_DCH,NOT_DERIVED,GONE\n";
    let table = merged(&board(&[A53, A72], &[]), "cores", theirs);
    assert!(table.to_string().contains("\nCPU,arm_ac72\nCPU,arm_ac53\n") && table.pmu() == Some("arm_ac72"));
    assert_eq!(rows(&table, "PAPI_TOT_IIS"), ["NOT_DERIVED,arm_ac72::INST_SPEC_EXEC"]);
    assert_eq!(rows(&table, "PAPI_L2_DCH"), ["NOT_DERIVED,arm_ac72::L2D_CACHE_ACCESS"]);
    assert_eq!(rows(&table, "PAPI_TOT_CYC"), ["NOT_DERIVED,arm_ac72::CPU_CYCLES"]);
    assert_eq!(rows(&table, "PAPI_PRF_DM"), ["NOT_DERIVED,PREFETCH_LINEFILL"]);
    assert!(remark(&table, "PAPI_PRF_DM").ends_with("it counts on arm_ac53, which is not the biggest core"));
}

#[test]
fn the_presets_of_gpus_stay() {
    let gpu = "cuda,G1\ncuda,G2\nPRESET,PAPI_CUDA_X,NOT_DERIVED,cuda:::x:stat=sum\n";
    let table = merged(&host(ZEN4), "gpu", format!("CPU,amd64_fam19h_zen4\nPRESET,A,NOT_DERIVED,cs\n{gpu}"));
    assert!(table.to_string().contains(&format!("\n{gpu}CPU,amd64_fam19h_zen4\n")), "{table}");
    assert!(rows(&table, "PAPI_CUDA_X").is_empty());
}

#[test]
fn a_table_from_a_spreadsheet_gives_the_same_rows() {
    let pfm = host(ZEN4);
    let clean = "CPU,amd64_fam19h_zen4\nPRESET,PAPI_TOT_CYC,DERIVED_ADD,cs,faults,NOTE,\"a, b\"\n";
    let saved = "\u{feff}cpu;AMD64_FAM19H_ZEN4;;\r\n\r\n\"preset\";papi_tot_cyc; derived_add;cs;faults;NOTE;a, b;\r\n";
    assert_eq!(merged(&pfm, "saved", saved).rows(), merged(&pfm, "clean", clean).rows());
}

#[test]
fn what_is_no_table_is_refused_and_a_bad_row_is_named() {
    let pfm = host(ZEN4);
    let merge = |content| PapiTable::merged(&pfm, &scratch("merge-bad.csv", content));
    assert!(merge("").unwrap_err().to_string().contains("merge-bad.csv: it is empty"));
    assert!(merge("name,value\na,1\n").unwrap_err().to_string().contains("it has no PRESET rows"));
    let problems = merge("CPU,skx\nPRESET,A,NOT_DERIVED,cs\nPRESET\n").unwrap().problems().to_vec();
    assert!(problems.len() == 1 && problems[0].to_string().contains("merge-bad.csv: line 3: "), "{problems:?}");
}

#[test]
fn a_preset_of_ours_that_fits_no_group_is_left_out_but_papis_own_stays() {
    let pfm = host("intel-skx");
    let ours = PapiTable::new(&pfm);
    assert_eq!(ours.left_out().map(|(name, _)| name).collect::<Vec<_>>(), ["PAPI_FP_OPS"]);
    assert!(rows(&ours, "PAPI_FP_OPS").is_empty() && !rows(&ours, "PAPI_DP_OPS").is_empty());
    assert!(ours.to_string().contains("\n# PAPI_FP_OPS is left out: the group needs 5 counters"), "{ours}");

    let table = merged(&pfm, "unfit", "CPU,skx\nPRESET,PAPI_FP_OPS,DERIVED_ADD,r1,r2,r3,r4,r5,r6,r7,r8\n");
    assert_eq!(rows(&table, "PAPI_FP_OPS"), ["DERIVED_ADD,r1,r2,r3,r4,r5,r6,r7,r8"]);
    assert_eq!(table.left_out().count(), 0);
}
