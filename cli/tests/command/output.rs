//! What holds for the output of every subcommand.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::fd::FromRawFd;
use std::os::unix::ffi::OsStrExt;
use std::ptr::{null, null_mut};

use serde_json::json;

use crate::run::{Outcome, PFM, column, command, edited_host, on, pfm, shell};
use crate::support::hosts::host_file;

const EACH: [&str; 8] =
    ["list", "show cycles", "encode cycles", "check cycles", "decode 0xc0", "pmus", "doctor", "snapshot"];
const HOSTILE: &str = "a\"b\\c\n\u{1b}[31m\u{9b}$(x)é";

#[test]
fn a_closed_pipe_is_no_failure_but_a_full_disk_is() {
    for words in EACH.into_iter().chain(["--json list"]) {
        let run = || {
            let mut command = command(PFM);
            command.args(words.split(' ')).env("LIBPFM_HOST", host_file("intel-skl"));
            command
        };
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(Outcome::of(run().stdout(writer)).succeeds().stderr, "", "{words}");
        Outcome::of(run().stdout(File::create("/dev/full").unwrap())).fails(1, "cannot write");
    }
}

#[test]
fn output_that_is_closed_or_only_readable_is_a_failure() {
    for words in EACH.into_iter().chain(["--json list", "--help", "--version"]) {
        for redirection in [">&-", "1</dev/null", "<&- >&-"] {
            shell(&format!("LIBPFM_HOST=compat-tests/hosts/intel-skl.json pfm {words} {redirection}"))
                .fails(1, "cannot write");
        }
    }
    assert!(shell("pfm pmus <&- 2>&-").succeeds().stdout.contains("PMU"));
}

#[test]
fn hostile_text_stays_text() {
    let host = edited_host("riscv-sifive-u74", "hostile", |host| {
        host["files"]["/proc/cpuinfo"] = json!(format!("mvendorid: {}\n", HOSTILE.replace('\n', "")));
        host["devices"][HOSTILE] = json!({"type": "77", "events/x": "config=1", "format/event": "config:0-7"});
        host["devices"]["cpu"][format!("format/{HOSTILE}")] = json!("config:50");
    });
    for words in EACH.into_iter().filter(|words| !words.starts_with("decode")).chain(["decode --type 77 1"]) {
        let run = |json: &[&str]| Outcome::of(command(PFM).args(words.split(' ')).args(json).args(["--host", &host]));
        assert!(!run(&["--json"]).json().is_null());
        let text = run(&[]);
        let is_raw = |c: char| c.is_control() && c != '\n';
        assert!(!text.stdout.contains(is_raw) && !text.stderr.contains(is_raw), "{words}: {text:?}");
    }
    let labelled = "software/config=2,name='a\"b\\c'/";
    assert_eq!(column(&pfm(&["encode", "--json", labelled, "--host", &host]).succeeds().json(), "event"), [labelled]);
    for subcommand in ["encode", "show", "decode", "list"] {
        let outcome = pfm(&[subcommand, HOSTILE]).fails(1, "error: ");
        assert!(!outcome.stderr.contains('\u{1b}'), "{outcome:?}");
    }
}

#[test]
fn bad_input_gets_a_short_message_on_standard_error() {
    let long = "é".repeat(3000);
    for text in ["", " ", "::", "{", ",", "cpu//,/", "cycles:", "é:é", &long, &format!("cycles:{}", &long[..3000])] {
        for subcommand in ["encode", "show", "decode"] {
            let outcome =
                pfm(&[subcommand, text, "--host", host_file("intel-skl").to_str().unwrap()]).fails(1, "error: ");
            assert!(outcome.stdout.is_empty() && outcome.stderr.len() < 1500, "{outcome:?}");
        }
    }
    Outcome::of(command(PFM).arg("encode").arg(OsStr::from_bytes(b"\xff"))).fails(2, "UTF-8");
    pfm(&["pmus", "--host", "missing.json"]).fails(1, "missing.json: ");
    pfm(&["pmus", "--host", "Cargo.toml"]).fails(1, "Cargo.toml: not JSON");
    Outcome::of(command(PFM).arg("pmus").env("LIBPFM_HOST", "missing.json")).fails(1, "missing.json: ");
    pfm(&["lsit"]).fails(2, "'list'");
    pfm(&[]).fails(2, "Usage");
}

/// What `pfm list` writes to a terminal of 72 columns.
fn on_terminal(no_colour: &str) -> String {
    let (mut master, mut slave) = (0, 0);
    let size = libc::winsize { ws_row: 24, ws_col: 72, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: `openpty` fills in two new descriptors, which the files then own.
    let [mut master, slave] = unsafe {
        assert_eq!(libc::openpty(&raw mut master, &raw mut slave, null_mut(), null(), &size), 0);
        [master, slave].map(|descriptor| {
            libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            File::from_raw_fd(descriptor)
        })
    };
    let mut list = command(PFM);
    list.args(["list", "retired_branch", "--host"]).arg(host_file("amd-zen4-genoa"));
    assert!(list.env("NO_COLOR", no_colour).env("TERM", "xterm").stdout(slave).status().unwrap().success());
    drop(list);
    let mut bytes = Vec::new();
    // A terminal ends with an error, not with an end of file.
    master.read_to_end(&mut bytes).unwrap_err();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn only_a_terminal_gets_colour_and_wrapped_lines() {
    let widest = |text: &str| text.lines().map(str::len).max().unwrap();
    let (piped, plain) = (on("amd-zen4-genoa", "list retired_branch").stdout, on_terminal("1"));
    assert!(on_terminal("").contains("\u{1b}[36mRETIRED_BRANCH_INSTRUCTIONS\u{1b}[0m"));
    assert!(!piped.contains('\u{1b}') && !plain.contains('\u{1b}'));
    assert!(widest(&piped) > 72 && widest(&plain) <= 72, "{plain}");
    assert!(piped.split_whitespace().eq(plain.split_whitespace()));
}
