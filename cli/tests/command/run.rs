//! Running the command, and judging how it ended.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use serde_json::Value;

use crate::support::hosts::{host_file, root, snapshot};
use crate::support::kernel::{Reach, must_skip};

pub const PFM: &str = env!("CARGO_BIN_EXE_pfm");

/// A program that starts in the repository's root, with `pfm` on its path and none of the library's variables.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("LIBPFM_")) {
        command.env_remove(name);
    }
    let folder = Path::new(PFM).parent().unwrap().display();
    command.current_dir(root()).env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()));
    command
}

#[derive(Debug)]
pub struct Outcome {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status, stdout, stderr }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert!(self.status.success(), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn fails(self, status: i32, message: &str) -> Self {
        assert!(self.status.code() == Some(status) && self.stderr.contains(message), "{self:#?}");
        self
    }
}

pub fn pfm(arguments: &[&str]) -> Outcome {
    Outcome::of(command(PFM).args(arguments))
}

pub fn shell(script: &str) -> Outcome {
    Outcome::of(command("sh").args(["-c", script]))
}

/// `words` are split at spaces.
pub fn on(host: &str, words: &str) -> Outcome {
    Outcome::of(command(PFM).args(words.split(' ')).arg("--host").arg(host_file(host)))
}

#[track_caller]
pub fn json_on(host: &str, words: &str) -> Value {
    on(host, &format!("--json {words}")).succeeds().json()
}

/// The member `key` of each object in an array, as text.
pub fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap_or_default()).collect()
}

/// An empty folder.
pub fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("command").join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Writes a changed copy of a simulated host into the scratch folder `name`.
pub fn edited_host(host: &str, name: &str, edit: impl FnOnce(&mut Value)) -> String {
    let mut snapshot = snapshot(host);
    edit(&mut snapshot);
    let path = scratch(name).join("host.json");
    fs::write(&path, snapshot.to_string()).unwrap();
    path.display().to_string()
}

/// Whether a test that counts user code has to be skipped. If so, this checks that `pfm stat` reports the refusal.
#[track_caller]
pub fn counting_is_refused() -> bool {
    let is_refused = must_skip(Reach::UserCode);
    if is_refused {
        pfm(&["stat", "true"]).fails(125, "pfm doctor");
    }
    is_refused
}
