//! `pfm decode`.

use libpfm::{Decoded, Pfm, Spelling};
use libpfm_tables::parse_number;
use serde_json::json;

use crate::host::HostArg;
use crate::output::Column::{Name, Text};
use crate::output::{Page, Table};
use crate::{Failure, Result, pmus};

/// Find the names of a raw configuration
#[derive(clap::Args)]
pub struct Args {
    /// A core's config or register, as 0x1c2, r1c2 or in decimal; or an event such as cpu/event=0xc2,umask=1/
    config: String,
    /// The second word of the configuration
    #[arg(long, value_name = "NUMBER", value_parser = number)]
    config1: Option<u64>,
    /// The PMU that it is for, instead of the cores
    #[arg(short, long, conflicts_with = "perf_type")]
    pmu: Option<String>,
    /// The same, by perf_event_attr's type
    #[arg(short = 't', long = "type", value_name = "NUMBER")]
    perf_type: Option<u32>,
    #[command(flatten)]
    host: HostArg,
}

fn number(text: &str) -> std::result::Result<u64, &'static str> {
    let in_perfs_spelling = || u64::from_str_radix(text.strip_prefix('r')?.trim_start_matches("0x"), 16).ok();
    parse_number(text).or_else(in_perfs_spelling).ok_or("expected a number of at most 64 bits, such as 0x1c2")
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        let pfm = self.host.detect()?;
        let found = self.decode(&pfm)?;
        let mut page = Page::for_stdout();
        if json {
            let row =
                |one: &Decoded| json!({"event": one.text, "spelling": spelling(one), "pmu": one.event.pmu().name()});
            page.json(&found.iter().map(row).collect());
        } else {
            let mut table = Table::new([Text, Name]);
            found.iter().for_each(|one| table.row([spelling(one), &one.text]));
            page.table(&table);
        }
        page.print()?;
        if found.iter().all(|one| one.spelling == Spelling::Perf) {
            return Err(Failure::new(format_args!("no named event encodes to {} on this host", self.config)));
        }
        Ok(())
    }

    fn decode<'a>(&self, pfm: &'a Pfm) -> Result<Vec<Decoded<'a>>> {
        let by_event = |text: &str| match pfm.encode(text) {
            Ok(encoding) => Ok(pfm.decode(encoding.attr())),
            Err(error) => Err(Failure::in_event(pfm, text, &error)),
        };
        let config = match number(&self.config) {
            Ok(config) => config,
            Err(expected) => {
                let has_options = self.config1.is_some() || self.pmu.is_some() || self.perf_type.is_some();
                let is_meant_as_number = self.config.trim_start_matches("0x").chars().all(|c| c.is_ascii_hexdigit());
                if has_options || is_meant_as_number {
                    return Err(Failure::new(format_args!("\"{}\": {expected}", self.config)));
                }
                return by_event(&self.config);
            }
        };
        let config1 = self.config1.unwrap_or(0);
        match (self.pmu.as_deref().map(|name| pmus::named(pfm, name)).transpose()?, self.perf_type) {
            (None, None) => Ok(pfm.decode_config(config, config1)),
            (None, Some(perf_type)) => by_event(&format!("{perf_type}:{config:#x}/config1={config1:#x}/")),
            (Some(pmu), _) if pmu.is_core() => {
                let mut found = pfm.decode_config(config, config1);
                found.retain(|one| pmu.device_name().is_none() || one.event.pmu().device_name() == pmu.device_name());
                Ok(found)
            }
            (Some(pmu), _) => {
                let none = || Failure::new(format_args!("{} has no device of its own here; give --type", pmu.name()));
                by_event(&format!("{}/config={config:#x},config1={config1:#x}/", pmu.device_name().ok_or_else(none)?))
            }
        }
    }
}

fn spelling(decoded: &Decoded) -> &'static str {
    match decoded.spelling {
        Spelling::Vendor => "vendor",
        Spelling::Perf => "perf",
        _ => "libpfm4",
    }
}
