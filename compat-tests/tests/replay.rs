//! The recorded answers, replayed through the shared library.

use compat_tests::replay;

fn replay_all(set: &str, questions: usize) {
    let asked = replay(set);
    match std::env::var("PFM_TEST_HOSTS") {
        Ok(hosts) => assert!(asked > 0, "{set}/ has no host that starts with one of {hosts}"),
        Err(_) => assert_eq!(asked, questions),
    }
}

#[test]
fn answers_are_those_of_libpfm4() {
    replay_all("answers", 321_024);
}

#[test]
fn vendors_names_encode_as_perf_encodes_them() {
    replay_all("names", 48_270);
}

#[test]
fn perfs_syntax_means_what_it_means_to_perf() {
    replay_all("syntax", 1_249);
}
