//! The fuzz targets, on their seeds and on a fixed series of mutations of them.

mod targets;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Replaces up to three runs of a seed's words with a word of any seed, an awkward number, or random bytes.
fn mutations(seeds: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let words: Vec<_> = seeds.iter().flat_map(|seed| targets::words(seed)).map(<[u8]>::to_vec).collect();
    let numbers: Vec<_> = targets::NUMBERS.split(' ').map(Vec::from).collect();
    let edit = (any::<Index>(), 0..3usize, prop_oneof![select(words), select(numbers), vec(any::<u8>(), 0..3)]);
    (select(seeds), vec(edit, 0..=3)).prop_map(|(seed, edits)| {
        let mut words: Vec<_> = targets::words(&seed).collect();
        for (place, length, replacement) in &edits {
            let start = place.index(words.len());
            words.splice(start..words.len().min(start + length), [&replacement[..]]);
        }
        words.concat()
    })
}

fn run(name: &str, cases: u32) {
    let target = targets::named(name);
    let config = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let accepted = std::cell::Cell::new(0);
    let outcome = TestRunner::new(config).run(&mutations((target.seeds)()), |input| {
        accepted.set(accepted.get() + u32::from((target.check)(&input)));
        Ok(())
    });
    outcome.unwrap();
    assert!(
        accepted.get() > cases / 10,
        "only {} of {cases} inputs were accepted: the seeds are stale",
        accepted.get()
    );
}

#[test]
fn event_strings() {
    run("events", 1000);
}

#[test]
fn sysfs_files() {
    run("sysfs", 150);
}

#[test]
fn cpuinfo() {
    run("cpuinfo", 150);
}

#[test]
fn snapshots() {
    run("snapshot", 150);
}

#[test]
fn vendors_files() {
    run("vendor", 40);
}

#[test]
fn table_files() {
    run("tables", 40);
}

#[test]
fn metric_files() {
    run("metrics", 60);
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[ignore = "needs Debian's libpfm4: make test-libpfm4"]
fn libpfm4_agrees() {
    run("libpfm4", 20_000);
}
