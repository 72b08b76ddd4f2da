//! Building and running C programs against the library under test.

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

/// The top of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// `make`, free of the settings of any `make` that started this test.
pub fn make() -> Command {
    let mut make = Command::new("make");
    make.current_dir(root()).env_remove("MAKEFLAGS").env_remove("MFLAGS").env_remove("MAKELEVEL");
    make
}

/// The folder that holds `lib/libpfm.so.4`. A plain `cargo test` builds one, unoptimised.
pub fn build_dir() -> &'static Path {
    static DIR: OnceLock<PathBuf> = OnceLock::new();
    DIR.get_or_init(|| match env::var_os("PFM_TEST_BUILD") {
        Some(dir) => root().join(dir),
        None => {
            // Test runners start several processes at once, so each gets a folder of its own.
            let dir = scratch("build");
            succeed(make().arg("PROFILE=dev").arg(format!("BUILD={}", dir.display())));
            dir
        }
    })
}

/// The library under test, if it was built for Windows.
pub fn windows_library() -> Option<PathBuf> {
    Some(build_dir().join("bin/pfm.dll")).filter(|library| library.exists())
}

/// A new, empty folder beside the test's executable. Those of test runs that have ended are removed.
pub fn scratch(name: &str) -> PathBuf {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    static PARENT: OnceLock<PathBuf> = OnceLock::new();
    let parent = PARENT.get_or_init(|| {
        let runs = env::current_exe().unwrap().with_file_name("compat-scratch");
        let own = process::id().to_string();
        for run in fs::read_dir(&runs).into_iter().flatten().flatten() {
            if run.file_name() == *own || !Path::new("/proc").join(run.file_name()).exists() {
                _ = fs::remove_dir_all(run.path());
            }
        }
        runs.join(own)
    });
    let dir = parent.join(format!("{name}-{}", COUNT.fetch_add(1, Ordering::Relaxed)));
    fs::create_dir_all(&dir).unwrap();
    dir
}

/// Runs a command that must succeed, and returns its standard output.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{command:?}: {}\n{stdout}{stderr}", output.status);
    stdout.into_owned()
}

fn words(variable: &str) -> Vec<String> {
    env::var(variable).unwrap_or_default().split_whitespace().map(String::from).collect()
}

/// The C compiler for the library's architecture, with warnings as errors, started in `compat-tests/c`.
pub fn compiler() -> Command {
    let words = words("PFM_TEST_CC");
    let mut cc = Command::new(words.first().map_or("cc", String::as_str));
    cc.args(words.iter().skip(1)).args(["-g", "-Wall", "-Wextra", "-Werror", "-Wfatal-errors"]);
    cc.current_dir(root().join("compat-tests/c"));
    cc
}

/// An executable for the library's architecture.
pub struct Program(pub PathBuf);

impl Program {
    /// Compiles `c/NAME.c` against our headers. It is linked to the library if it calls it.
    pub fn build(name: &str) -> Program {
        Program::build_on("include", name)
    }

    /// The same, against the headers in another folder of the repository.
    pub fn build_on(headers: &str, name: &str) -> Program {
        let executable = scratch("program").join(if windows_library().is_some() { "program.exe" } else { "program" });
        let mut cc = compiler();
        cc.args(["-O1", "-D_GNU_SOURCE", "-I"]).arg(root().join(headers));
        cc.arg("-o").arg(&executable).arg(format!("{name}.c"));
        if windows_library().is_some() {
            cc.arg("-Iwindows");
        } else {
            // The loader ignores `LD_LIBRARY_PATH` in a set-user-ID program.
            cc.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(build_dir().join("lib"));
            cc.arg("-Wl,--as-needed").arg(build_dir().join("lib/libpfm.so.4")).args(["-pthread", "-ldl"]);
        }
        succeed(&mut cc);
        Program(executable)
    }

    /// The command that runs it on the library under test, behind `wrapper`, with no `LIBPFM_*` variable.
    pub fn command(&self, wrapper: &[&str]) -> Command {
        let runner = words("PFM_TEST_RUNNER");
        let mut words = wrapper.iter().copied().chain(runner.iter().map(String::as_str)).chain(self.0.to_str());
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(root().join("compat-tests"));
        command.env("LD_LIBRARY_PATH", build_dir().join("lib"));
        command.envs(env::var_os("PFM_TEST_BUILD").is_none().then_some(("PFM_TEST_UNOPTIMISED", "1")));
        for (name, _) in env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"LIBPFM_")) {
            command.env_remove(name);
        }
        command
    }
}
