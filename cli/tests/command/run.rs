//! What the tests share.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use serde_json::Value;

pub const PFM: &str = env!("CARGO_BIN_EXE_pfm");

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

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

pub fn host_file(name: &str) -> String {
    format!("{}/compat-tests/hosts/{name}.json", root().display())
}

/// `words` are split at spaces.
pub fn on(host: &str, words: &str) -> Outcome {
    Outcome::of(command(PFM).args(words.split(' ')).args(["--host", &host_file(host)]))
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
    let mut snapshot = serde_json::from_slice(&fs::read(host_file(host)).unwrap()).unwrap();
    edit(&mut snapshot);
    let path = scratch(name).join("host.json");
    fs::write(&path, snapshot.to_string()).unwrap();
    path.display().to_string()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    UserCode,
    Kernel,
    WholeCpu,
}

/// Asks the kernel itself, so that a fault in `pfm` cannot pass for a lack of permission.
pub fn may_count(reach: Reach) -> bool {
    const EXCLUDE_KERNEL: u8 = if cfg!(target_endian = "little") { 1 << 5 } else { 1 << 2 };
    // A `perf_event_attr` of the first version, for the software clock.
    let mut attr = [0; 64];
    attr[..4].copy_from_slice(&1_u32.to_ne_bytes());
    attr[40] = if reach == Reach::Kernel { 0 } else { EXCLUDE_KERNEL };
    let (pid, cpu) = if reach == Reach::WholeCpu { (-1, 0) } else { (0, -1) };
    // SAFETY: the kernel reads 64 bytes, and the descriptor is closed at once.
    unsafe {
        let descriptor = libc::syscall(libc::SYS_perf_event_open, attr.as_ptr(), pid, cpu, -1, 0_usize);
        descriptor >= 0 && libc::close(descriptor as i32) == 0
    }
}

/// Where this user may count nothing, checks that `pfm stat` says so, and tells whoever runs the tests.
pub fn counting_is_refused() -> bool {
    if may_count(Reach::UserCode) {
        return false;
    }
    pfm(&["stat", "true"]).fails(125, "pfm doctor");
    // Past the test harness, which would hide `eprintln!`.
    let note = b"note: perf_event_open is refused here, so only the refusal of pfm stat was tested\n";
    std::io::Write::write_all(&mut std::io::stderr(), note).unwrap();
    true
}
