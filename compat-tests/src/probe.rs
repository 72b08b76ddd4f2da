//! Asking the library questions through `c/probe.c`, whose opening comment gives their form.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;

use crate::program::{Program, build_dir, root, scratch, windows_library};

/// The value of `name=` in an answer.
pub fn field<'a>(answer: &'a str, name: &str) -> Option<&'a str> {
    answer.split(' ').find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
}

/// The library, on a simulated host.
pub struct Probe(Command);

impl Probe {
    /// On one of `hosts/`, with the variables that its `env` asks for.
    pub fn on(host: &str) -> Probe {
        Probe::on_edited(host, |_| ())
    }

    /// On a variant of one of `hosts/`.
    pub fn on_edited(host: &str, edit: impl FnOnce(&mut serde_json::Value)) -> Probe {
        let mut path = root().join(format!("compat-tests/hosts/{host}.json"));
        let original: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        let mut snapshot = original.clone();
        edit(&mut snapshot);
        if snapshot != original {
            path = scratch(host).join("host.json");
            fs::write(&path, snapshot.to_string()).unwrap();
        }
        let variables = snapshot["env"].as_object().into_iter().flatten();
        variables.fold(Probe::on_file(&path), |probe, (name, value)| probe.env(name, value.as_str().unwrap()))
    }

    fn on_file(snapshot: &Path) -> Probe {
        static PROGRAM: OnceLock<Program> = OnceLock::new();
        let mut command = PROGRAM.get_or_init(|| Program::build("probe")).command(&[]);
        let library = windows_library().unwrap_or_else(|| build_dir().join("lib/libpfm.so.4"));
        command.arg(library).env("LIBPFM_HOST", snapshot);
        Probe(command)
    }

    pub fn env(mut self, name: &str, value: &str) -> Probe {
        self.0.env(name, value);
        self
    }

    /// One answer for each question, from one process.
    pub fn ask_all(&mut self, questions: &[impl AsRef<str>]) -> Vec<String> {
        let input = scratch("questions").join("input");
        fs::write(&input, String::from_iter(questions.iter().flat_map(|question| [question.as_ref(), "\n"]))).unwrap();
        let output = self.0.stdin(File::open(&input).unwrap()).output().unwrap();
        fs::remove_file(input).unwrap();

        let answers: Vec<_> = String::from_utf8_lossy(&output.stdout).lines().map(String::from).collect();
        assert!(
            output.status.success() && output.stderr.is_empty() && answers.len() == questions.len(),
            "{} at question {:?}\n{}\nfrom {:?}",
            output.status,
            questions.get(answers.len()).map(AsRef::as_ref),
            String::from_utf8_lossy(&output.stderr),
            self.0
        );
        answers
    }

    pub fn ask(&mut self, question: &str) -> String {
        self.ask_all(&[question]).remove(0)
    }

    /// The names of the present PMUs, in the order of their ids.
    pub fn present_pmus(&mut self) -> Vec<String> {
        let answers = self.ask_all(&Vec::from_iter((0..1024).map(|id| format!("pmu {id}"))));
        let present = answers.iter().filter(|answer| field(answer, "present") == Some("1"));
        present.map(|answer| answer.split(' ').next().unwrap().to_owned()).collect()
    }

    /// Checks pairs of a question and its answer, which is written as in the recordings.
    #[track_caller]
    pub fn expect(&mut self, rows: &[(&str, &str)]) {
        let answers = self.ask_all(&Vec::from_iter(rows.iter().map(|row| row.0)));
        for ((question, wanted), answer) in rows.iter().zip(answers) {
            assert!(crate::agrees(question, wanted, &answer), "{question}\n  want {wanted}\n  got  {answer}");
        }
    }
}
