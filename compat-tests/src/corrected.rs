//! The recorded answers that were wrong, each with the exact answer that takes its place.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use crate::root;

fn folder() -> PathBuf {
    root().join("compat-tests/corrected")
}

/// The new answers by question, for one recording such as `answers/intel-skx`.
pub fn answers_for(recording: &str) -> BTreeMap<String, String> {
    let mut answers = BTreeMap::new();
    for file in fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path()) {
        let text = fs::read_to_string(&file).unwrap();
        for row in text.lines().filter(|row| !row.starts_with('#')) {
            let [of, question, answer] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{file:?}: {row}") };
            let is_new = of != recording || answers.insert(question.to_owned(), answer.to_owned()).is_none();
            assert!(is_new, "{file:?}: `{question}` on {of} is corrected twice");
        }
    }
    answers
}

/// Adds rows to the file of one kind of correction.
pub fn append(kind: &str, recording: &str, answers: &BTreeMap<&str, &str>) {
    let rows =
        String::from_iter(answers.iter().map(|(question, answer)| format!("{recording}\t{question}\t{answer}\n")));
    let file = OpenOptions::new().create(true).append(true).open(folder().join(format!("{kind}.tsv")));
    file.unwrap().write_all(rows.as_bytes()).unwrap();
}
