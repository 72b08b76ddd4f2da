//! Signals reach the command of `pfm stat` once, and the counts are still printed.

use std::ffi::c_int;
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdout, Stdio};

use libc::{SIGCONT, SIGKILL, SIGSTOP, SIGTERM};
use serde_json::json;

use crate::run::{PFM, command, counting_is_refused, pfm};

const REAL_TIME: c_int = 40;
/// The highest that a script traps, so that `pfm` and the shell come to it after all others.
const MARK: c_int = 50;
const SLEEPER: &str = "ulimit -c 0; echo ready; exec sleep 60";
/// It spins, since a shell may miss a signal just before it blocks. The limit ends a test that would hang.
const REPORTER: &str = "ulimit -t 20; trap 'echo got' TERM 40; trap 'echo mark' 50; echo ready; while :; do :; done";

/// `pfm stat` as the leader of a group of its own, with a command that has said `ready`.
struct Stat {
    process: Child,
    lines: BufReader<ChildStdout>,
}

impl Stat {
    fn start(wrapper: &[&str], script: &str) -> Self {
        let mut stat = command(PFM);
        stat.args(["stat", "-e", "task-clock:u"]).args(wrapper).args(["sh", "-c", script]);
        // The tests may have been started with signals ignored, also those that the C library will not touch.
        // SAFETY: zeros are the kernel's `sigaction` for the default, and the call may be made before `exec`.
        unsafe {
            stat.pre_exec(|| {
                let (default, set_size) = ([0_u64; 8], (libc::SIGRTMAX() as usize).div_ceil(8));
                for signal in 1..=libc::SIGRTMAX() {
                    libc::syscall(libc::SYS_rt_sigaction, signal, default.as_ptr(), 0_usize, set_size);
                }
                Ok(())
            })
        };
        let mut process = stat.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stat = Self { lines: BufReader::new(process.stdout.take().unwrap()), process };
        stat.says("ready");
        stat
    }

    #[track_caller]
    fn says(&mut self, wanted: &str) {
        let mut line = String::new();
        self.lines.read_line(&mut line).unwrap();
        assert_eq!(line.trim_end(), wanted);
    }

    fn signal(&self, signal: c_int) {
        // SAFETY: the process is this test's child, and has not been waited for.
        assert_eq!(unsafe { libc::kill(self.process.id() as i32, signal) }, 0);
    }

    fn signal_group(&self, signal: c_int) {
        // SAFETY: the group is that of this test's child, which has not been waited for.
        assert_eq!(unsafe { libc::killpg(self.process.id() as i32, signal) }, 0);
    }

    fn await_stop(&self) {
        let mut status = 0;
        // SAFETY: the call writes one integer.
        unsafe { libc::waitpid(self.process.id() as i32, &raw mut status, libc::WUNTRACED) };
        assert!(libc::WIFSTOPPED(status));
    }

    /// Once the mark is through, so is every signal that `pfm` had before it.
    #[track_caller]
    fn says_no_more(&mut self) {
        self.signal(MARK);
        self.says("mark");
    }

    #[track_caller]
    fn ends_with_counts(mut self, signal: c_int) {
        let mut counts = String::new();
        self.process.stderr.take().unwrap().read_to_string(&mut counts).unwrap();
        assert_eq!(self.process.wait().unwrap().signal(), Some(signal));
        assert!(counts.contains("task-clock"), "signal {signal}: {counts}");
    }
}

impl Drop for Stat {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[test]
fn every_signal_that_would_end_pfm_ends_the_command_instead() {
    use libc::{SIGCHLD, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH};
    if counting_is_refused() {
        return;
    }
    let others = [SIGKILL, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGCHLD, SIGURG, SIGWINCH];
    for signal in (1..=libc::SIGRTMAX()).filter(|signal| !others.contains(signal)) {
        let stat = Stat::start(&[], SLEEPER);
        stat.signal(signal);
        stat.ends_with_counts(signal);
    }
    let killed = pfm(&["stat", "--json", "sh", "-c", "kill -KILL $$"]);
    assert_eq!((killed.status.signal(), &killed.json()["signal"]), (Some(SIGKILL), &json!(SIGKILL)));
    Stat::start(&[], "echo ready; kill -ALRM $PPID; exec sleep 60").ends_with_counts(libc::SIGALRM);
}

#[test]
fn a_signal_for_the_group_arrives_once_and_so_does_one_for_pfm() {
    if counting_is_refused() {
        return;
    }
    let mut stat = Stat::start(&[], REPORTER);
    for signal in [SIGTERM, REAL_TIME, SIGTERM] {
        // While `pfm` is stopped, a second copy cannot merge with the first.
        stat.signal(SIGSTOP);
        stat.await_stop();
        stat.signal_group(signal);
        stat.says("got");
        stat.signal(SIGCONT);
        stat.says_no_more();
        stat.signal(signal);
        stat.says("got");
        stat.says_no_more();
    }
    stat.signal_group(libc::SIGINT);
    stat.ends_with_counts(libc::SIGINT);
}

#[test]
fn a_command_that_has_left_the_group_still_gets_its_signals() {
    if counting_is_refused() {
        return;
    }
    let mut stat = Stat::start(&["setsid"], REPORTER);
    stat.signal_group(SIGSTOP);
    stat.await_stop();
    stat.signal(SIGCONT);
    stat.signal_group(SIGTERM);
    stat.says("got");
    stat.says_no_more();
}

#[test]
fn nothing_outlives_a_pfm_that_is_killed() {
    if counting_is_refused() {
        return;
    }
    let mut stat = Stat::start(&[], "ulimit -St 20; trap 'echo alive; exit' XCPU; echo ready; while :; do :; done");
    stat.signal(SIGKILL);
    // The pipe ends only when the command and the witness have gone.
    stat.says("");
}

#[test]
fn only_one_process_answers_to_the_name_pfm() {
    if counting_is_refused() {
        return;
    }
    let stat = Stat::start(&[], SLEEPER);
    let group = stat.process.id().to_string();
    let names = fs::read_dir("/proc").unwrap().filter_map(|entry| {
        let read = |file| fs::read_to_string(entry.as_ref().ok()?.path().join(file)).ok();
        let is_member = read("stat")?.rsplit_once(") ")?.1.split(' ').nth(2)? == group;
        is_member.then_some(read("comm")? + &read("cmdline")?)
    });
    let (ours, others): (Vec<_>, Vec<_>) = names.partition(|name| name.contains("pfm"));
    assert!(ours.len() == 1 && others.iter().any(|name| name.contains("signal-witness")), "{ours:?} {others:?}");
}
