//! `--host NAME` and `pfm hosts`.

use std::fs;

use crate::run::{Outcome, PFM, column, command, pfm, scratch};
use crate::support::hosts::{SPR, host_file};

#[test]
fn a_name_works_before_and_after_the_subcommand_away_from_the_checkout() {
    let folder = scratch("named-host");
    let run = |words: &[&str], variable: &str| {
        Outcome::of(command(PFM).args(words).env("LIBPFM_HOST", variable).current_dir(&folder)).succeeds()
    };
    for outcome in [
        run(&["--host", "Genoa", "--json", "encode", "ex_ret_instr"], ""),
        run(&["encode", "--json", "ex_ret_instr", "--host=zen 4"], "spr"),
        run(&["encode", "--json", "ex_ret_instr"], "AMD_GENOA"),
    ] {
        assert_eq!(outcome.json()[0]["attr"]["config"], "0xc0");
        assert!(outcome.stderr.starts_with("note: genoa is a model of a typical system: AMD Zen 4"), "{outcome:?}");
    }
    assert_eq!(run(&["--host", "p550", "--json", "doctor"], "").json()["model"], "p550");
}

#[test]
fn a_file_wins_over_a_name_but_a_folder_does_not() {
    let folder = scratch("file-or-name");
    fs::copy(host_file(SPR), folder.join("genoa")).unwrap();
    fs::write(folder.join("milan"), "notes").unwrap();
    fs::create_dir(folder.join("turin")).unwrap();
    let pmus = |host| Outcome::of(command(PFM).args(["--json", "pmus", "--host", host]).current_dir(&folder));
    let from_file = pmus("genoa").succeeds();
    assert_eq!((column(&from_file.json(), "name")[0], &*from_file.stderr), ("spr", ""));
    assert_eq!(column(&pmus("turin").json(), "name")[0], "amd64_fam1ah_zen5");
    pmus("milan").fails(1, "milan: not JSON");
    pmus("./rome").fails(1, "./rome: No such file");
    pmus("rome.json").fails(1, "rome.json: No such file");
    pmus("genao").fails(1, "did you mean genoa?");
}

#[test]
fn hosts_lists_and_searches_the_models() {
    let riscv = pfm(&["--json", "hosts", "RISC-V", "SiFive"]).succeeds().json();
    assert!(column(&riscv, "arch").iter().all(|arch| *arch == "riscv64"));
    assert_eq!((&riscv[0]["name"], &riscv[0]["core_pmus"][0]), (&"visionfive2".into(), &"riscv_sifive_bullet".into()));
    assert!(pfm(&["hosts"]).succeeds().stdout.lines().count() > 200);
    pfm(&["hosts", "vax"]).fails(1, "no model matches");
}

#[test]
fn what_runs_here_refuses_another_host() {
    pfm(&["--host", "genoa", "stat", "true"]).fails(125, "takes no --host");
    pfm(&["stat", "--host", "genoa", "true"]).fails(125, "takes no --host");
    pfm(&["--host", "genoa", "stat", "--no-such-option"]).fails(125, "--no-such-option");
    pfm(&["--host", "genoa", "import", "."]).fails(2, "takes no --host");
}
