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
