//! The C test programs of `c/`. Each one's opening comment says what it covers.

#[path = "../../tests/support/kernel.rs"]
#[allow(dead_code)]
mod kernel;

use compat_tests::{Program, build_dir, compiler, scratch, succeed};
use kernel::{Reach, must_skip};

macro_rules! programs {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            succeed(&mut Program::build(stringify!($name)).command(&[]));
        }
    )*};
}

programs!(
    bad_input,
    calls,
    checks,
    environment,
    every_host,
    extensions,
    layout,
    memory,
    metrics,
    no_memory_after_dlopen,
    plan,
    small_stacks,
    system,
    threads,
    unload
);

#[test]
fn counting() {
    if !must_skip(Reach::UserCode) {
        succeed(&mut Program::build("counting").command(&[]));
    }
}

#[test]
fn the_counting_examples_count_page_faults_exactly() {
    let [count, regions] = ["count", "regions"].map(|name| Program::build(&format!("../../examples/{name}")));
    if must_skip(Reach::UserCode) {
        assert!([count, regions].iter().all(|example| example.command(&[]).output().unwrap().status.code() == Some(1)));
        return;
    }
    assert_eq!(succeed(&mut count.command(&[])), "Touching 1000 pages: 1000 page-faults:u\n");
    let table = succeed(regions.command(&[]).env("LIBPFM_REGION_EVENTS", "page-faults:u"));
    let step = Vec::from_iter(table.lines().nth(2).unwrap().split_whitespace());
    assert_eq!([step[0], step[2], step[4]], ["step", "10", "1000"], "{table}");
}

#[test]
fn guest() {
    let plugin = scratch("plugin").join("plugin.so");
    let mut cc = compiler();
    cc.args(["-O1", "-D_GNU_SOURCE", "-I../../include", "-shared", "-fPIC", "plugin.c", "-o"]).arg(&plugin);
    succeed(cc.arg(build_dir().join("lib/libpfm.a")));
    succeed(Program::build("guest").command(&[]).env("PFM_TEST_PLUGIN", plugin));
}

#[test]
fn programs_built_on_the_headers_of_release_0_1_0() {
    for name in ["release_0_1_0", "calls", "layout"] {
        succeed(&mut Program::build_on("compat-tests/headers-0.1.0", name).command(&[]));
    }
}

#[test]
fn the_listing_example() {
    let example = Program::build("../../examples/list");
    let output =
        |arguments: &[&str]| succeed(example.command(&[]).env("LIBPFM_HOST", "hosts/intel-skl.json").args(arguments));
    assert!(output(&[]).contains("\nskl "));
    assert!(output(&["skl"]).contains("\n    :ANY_P  "));
}

#[test]
#[ignore = "needs root: make test-live"]
fn live() {
    print!("{}", succeed(&mut Program::build("live").command(&[])));
}

#[test]
#[ignore = "needs valgrind: make test-valgrind"]
fn valgrind() {
    // A hash map points into the middle of its block, so valgrind calls the one that a session keeps "possibly lost".
    let valgrind = [
        "valgrind",
        "--quiet",
        "--error-exitcode=9",
        "--leak-check=full",
        "--show-leak-kinds=definite,indirect",
        "--errors-for-leak-kinds=definite,indirect",
        "--fair-sched=yes",
    ];
    let runs: &[(_, &[_])] = &[
        ("unload", &[]),
        ("calls", &[]),
        ("checks", &[]),
        ("extensions", &[]),
        (
            "plan",
            &["the_grid_and_its_groups", "a_shared_counter_has_a_scale_for_each_event", "a_users_group_of_metrics"],
        ),
        ("bad_input", &["null_pointers", "smallest_structures_at_a_page_end", "too_few_codes_with_a_full_name"]),
        ("threads", &["cancellation_waits_for_the_call_to_end", "threads_are_cancelled_at_any_moment"]),
    ];
    for &(name, cases) in runs {
        print!("{}", succeed(Program::build(name).command(&valgrind).args(cases).env("PFM_TEST_UNCAPPED", "1")));
    }
}
