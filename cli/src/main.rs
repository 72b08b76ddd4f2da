//! The `pfm` command. Each subcommand has a file of its own, with its arguments and a `run`.
#![warn(clippy::undocumented_unsafe_blocks)]
// What only `stat` and `verify` call.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

mod boxes;
mod check;
#[cfg(target_os = "linux")]
mod counting;
mod decode;
mod doctor;
mod encode;
mod export;
mod failure;
mod generate;
mod host;
mod hosts;
mod import;
#[cfg(target_os = "linux")]
mod inherited;
mod list;
mod metrics;
mod names;
#[cfg(not(target_os = "linux"))]
mod needs_linux;
mod output;
mod papi_presets;
mod perf_types;
mod plan;
mod pmus;
mod show;
mod snapshot;
#[cfg(target_os = "linux")]
mod stat;
#[cfg(target_os = "linux")]
mod verify;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use failure::{Failure, OWN_FAILURE, Result};
use host::HostArg;
#[cfg(not(target_os = "linux"))]
use needs_linux::{stat, verify};
use output::Page;

// The unwinder is linked in, since libgcc_s would add a tenth to the time of `pfm stat true`.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

const WRONG_USAGE: u8 = 2;

const EXAMPLES: &str = "\
Examples:
  pfm list branch mispredicted
  pfm encode instructions:u
  pfm check '{cycles,instructions}:u'
  pfm --host genoa list flops
  pfm --host genoa plan -M topdown,ipc
  pfm stat -e cycles,instructions -- make

The LIBPFM_* variables apply as they do in the library. LIBPFM_HOST stands in for --host.";

/// List, explain, encode and count hardware events
#[derive(Parser)]
#[command(name = "pfm", version, arg_required_else_help = true, after_help = EXAMPLES)]
struct Cli {
    /// Print JSON instead of text
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    // The subcommands that take it have it too, and get its value from here.
    #[command(flatten)]
    host: HostArg,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    List(list::Args),
    Show(show::Args),
    Encode(encode::Args),
    Decode(decode::Args),
    Check(check::Args),
    Plan(plan::Args),
    Export(export::Args),
    Stat(stat::Args),
    Verify(verify::Args),
    Pmus(pmus::Args),
    Hosts(hosts::Args),
    Metrics(metrics::Args),
    PapiPresets(papi_presets::Args),
    Doctor(doctor::Args),
    Snapshot(snapshot::Args),
    Import(import::Args),
    #[command(hide = true)]
    Generate(generate::Args),
}

/// `pfm stat` by itself. Describing every subcommand would add a tenth to the time of `pfm stat true`.
#[derive(Parser)]
struct StatAlone {
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    args: stat::Args,
}

fn main() -> ExitCode {
    let words = Vec::from_iter(std::env::args_os().skip(1));
    let stat = words.first().filter(|word| *word == "stat").and_then(|_| StatAlone::try_parse_from(&words).ok());
    let result = stat.map_or_else(parse_and_run, |StatAlone { json, args }| args.run(json));
    result.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn parse_and_run() -> Result<()> {
    let command = ["stat", "verify", "hosts", "import"]
        .iter()
        .fold(Cli::command(), |all, name| all.mut_subcommand(name, HostArg::hide));
    let cli = command.try_get_matches().and_then(|matches| Cli::from_arg_matches(&matches));
    cli.map_or_else(|error| print_usage(&error), run)
}

/// Prints help, the version or a mistake in the arguments. clap's own way would hide a failed write.
fn print_usage(error: &clap::Error) -> Result<()> {
    let mut page = if error.use_stderr() { Page::for_stderr() } else { Page::for_stdout() };
    error.render().to_string().lines().for_each(|line| page.line(line));
    let result = if error.use_stderr() {
        page.print_or_drop();
        Err(Failure::silent(WRONG_USAGE))
    } else {
        page.print()
    };
    // Of the options before the subcommand, only --host takes a value.
    let words: Vec<_> = std::env::args_os().collect();
    let is_subcommand = |pair: &&[OsString]| pair[0] != "--host" && !pair[1].as_encoded_bytes().starts_with(b"-");
    let subcommand = words.windows(2).find(is_subcommand).map(|pair| &pair[1]);
    // `stat` leaves the low statuses to its command.
    let is_stat = subcommand.is_some_and(|name| name == "stat");
    result.map_err(|failure| if is_stat { failure.with_status(OWN_FAILURE) } else { failure })
}

fn run(Cli { json, host, command }: Cli) -> Result<()> {
    match command {
        Command::Stat(_) if host.is_given() => {
            Err(Failure::new("`pfm stat` counts on this machine, and takes no --host").with_status(OWN_FAILURE))
        }
        Command::Verify(_) | Command::Hosts(_) | Command::Import(_) | Command::Generate(_) if host.is_given() => {
            Err(Failure::new("this subcommand takes no --host").with_status(WRONG_USAGE))
        }
        Command::List(args) => args.run(json),
        Command::Show(args) => args.run(json),
        Command::Encode(args) => args.run(json),
        Command::Decode(args) => args.run(json),
        Command::Check(args) => args.run(json),
        Command::Plan(args) => args.run(json),
        Command::Export(args) => args.run(json),
        Command::Stat(args) => args.run(json),
        Command::Verify(args) => args.run(json),
        Command::Pmus(args) => args.run(json),
        Command::Hosts(args) => args.run(json),
        Command::Metrics(args) => args.run(json),
        Command::PapiPresets(args) => args.run(json),
        Command::Doctor(args) => args.run(json),
        Command::Snapshot(args) => args.run(),
        Command::Import(args) => args.run(json),
        Command::Generate(args) => args.run(json),
    }
}
