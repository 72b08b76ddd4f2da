//! Gives libFuzzer the target that `FUZZ_TARGET` names. Its seeds and dictionary are first written to `FUZZ_WORK`.
#![no_main]

#[path = "../../tests/properties/targets/mod.rs"]
mod targets;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use targets::Target;

/// libFuzzer refuses a dictionary with a longer word.
const LONGEST_WORD: usize = 64;

static TARGET: LazyLock<&Target> = LazyLock::new(|| targets::named(&env::var("FUZZ_TARGET").unwrap_or_default()));

fn write_seeds(work: &Path) -> std::io::Result<()> {
    let seeds = (TARGET.seeds)();
    fs::create_dir_all(work.join("corpus"))?;
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(work.join(format!("corpus/seed-{number}")), seed)?;
    }
    let words =
        seeds.iter().flat_map(|seed| targets::words(seed)).chain(targets::NUMBERS.split(' ').map(str::as_bytes));
    let words: BTreeSet<_> = words.filter(|word| (2..=LONGEST_WORD).contains(&word.len())).collect();
    let lines: String = words.iter().map(|word| format!("\"{}\"\n", word.escape_ascii())).collect();
    fs::write(work.join("dictionary"), lines)
}

libfuzzer_sys::fuzz_target!(
    init: if let Some(work) = env::var_os("FUZZ_WORK") {
        write_seeds(work.as_ref()).unwrap();
    },
    |input: &[u8]| {
        (TARGET.check)(input);
    }
);
