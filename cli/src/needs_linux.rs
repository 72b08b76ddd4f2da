//! `pfm stat` and `pfm verify` on the systems where nothing can be counted.

use std::ffi::OsString;

use crate::Failure;

/// Whatever Linux's subcommand would take, so that the answer is never a complaint about an option.
#[derive(clap::Args)]
struct Anything {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, hide = true)]
    words: Vec<OsString>,
}

fn refusal(subcommand: &str) -> Failure {
    Failure::new(format_args!("`pfm {subcommand}` needs Linux; `pfm export` writes events for this system's own tools"))
}

pub mod stat {
    /// Count events in a command. It needs Linux
    #[derive(clap::Args)]
    pub struct Args {
        #[command(flatten)]
        anything: super::Anything,
    }

    impl Args {
        pub fn run(self, _json: bool) -> crate::Result<()> {
            Err(super::refusal("stat").with_status(crate::OWN_FAILURE))
        }
    }
}

pub mod verify {
    /// Count small loops whose counts are known. It needs Linux
    #[derive(clap::Args)]
    pub struct Args {
        #[command(flatten)]
        anything: super::Anything,
    }

    impl Args {
        pub fn run(self, _json: bool) -> crate::Result<()> {
            Err(super::refusal("verify"))
        }
    }
}
