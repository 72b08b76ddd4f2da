//! `capi/start_up.ld` picks functions by their names, so it goes stale as they are renamed.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::process::Command;

use compat_tests::{Program, build_dir, scratch, succeed};

/// Other hosts and compilers run a few functions that the script does not know.
const MOST_PERCENT_MISSED: usize = 15;

#[test]
#[ignore = "needs valgrind and an optimised build: make test-start-up"]
fn the_functions_of_papis_start_lie_together() {
    let (folder, library) = (scratch("start-up"), build_dir().join("lib/libpfm.so.4"));
    let (questions, calls) = (folder.join("questions"), folder.join("calls"));
    let walk = String::from_iter((0..=1024).map(|id| format!("pmu {id}\n")));
    fs::write(&questions, format!("ext 9 perf::CYCLES:u\n{walk}ext 9 NO_SUCH_EVENT\n")).unwrap();
    let output = format!("--callgrind-out-file={}", calls.display());
    let callgrind = ["valgrind", "--tool=callgrind", "--demangle=no", "--compress-strings=no", &output];
    succeed(Program::build("probe").command(&callgrind).arg(&library).stdin(File::open(questions).unwrap()));

    let calls = fs::read_to_string(calls).unwrap();
    let called = BTreeSet::from_iter(calls.lines().filter_map(|line| line.strip_prefix("fn=")));
    let symbols = succeed(Command::new("objdump").arg("--syms").arg(library));
    let ours = symbols.lines().filter_map(|line| {
        let section = line.split_whitespace().find(|word| word.starts_with(".text"))?;
        Some((section, line.split_whitespace().last().filter(|name| called.contains(name))?))
    });
    let (together, missed): (Vec<_>, Vec<_>) = ours.partition(|(section, _)| *section == ".text.start_up");

    let all = together.len() + missed.len();
    println!("capi/start_up.ld finds {} of {all} functions", together.len());
    missed.iter().for_each(|(_, name)| println!("  it misses {name}"));
    assert!(missed.len() * 100 < all * MOST_PERCENT_MISSED, "capi/start_up.ld needs patterns for those that it misses");
}
