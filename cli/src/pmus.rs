//! `pfm pmus`.

use libpfm::{Pfm, Pmu, PmuKind};
use serde_json::{Value, json};

use crate::Result;
use crate::boxes::{Family, families};
use crate::host::HostArg;
use crate::output::Column::{Name, Number, Text};
use crate::output::{Page, Table, print_json};

/// List the PMUs that are present, in the order in which they are searched
#[derive(clap::Args)]
pub struct Args {
    /// Give each box of the uncore a row of its own
    #[arg(short, long)]
    all: bool,
    #[command(flatten)]
    host: HostArg,
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        let pfm = self.host.detect()?;
        if json {
            return print_json(&pfm.pmus().map(|pmu| to_json(&pfm, pmu)).collect::<Result<_>>()?);
        }
        let mut table = Table::with_titles([
            ("PMU", Name),
            ("KIND", Text),
            ("EVENTS", Number),
            ("COUNTERS", Number),
            ("DEVICE", Text),
            ("DESCRIPTION", Text),
        ]);
        let rows = if self.all { pfm.pmus().map(|pmu| Family(vec![pmu])).collect() } else { families(pfm.pmus()) };
        for family in rows {
            let pmu = family.first();
            let counters = match counters(&pfm, pmu)? {
                (0, 0) => "-".to_owned(),
                (general, 0) => general.to_string(),
                (general, fixed) => format!("{general}+{fixed}"),
            };
            table.row([
                &family.range(Pmu::name),
                kind(pmu),
                &pmu.event_count().to_string(),
                &counters,
                &family.range(|pmu| pmu.device_name().unwrap_or("-")),
                &family.description(),
            ]);
        }
        let mut page = Page::for_stdout();
        page.table(&table);
        page.print()
    }
}

fn kind(pmu: Pmu) -> &'static str {
    match pmu.kind() {
        _ if pmu.is_core() => "core",
        PmuKind::Uncore => "uncore",
        PmuKind::OsGeneric => "kernel",
        _ => "unknown",
    }
}

/// How many general and fixed counters Linux has for it, or without a rule for that, what its table says.
fn counters(pfm: &Pfm, pmu: Pmu) -> Result<(u32, u32)> {
    let in_linux = pfm.counters_of(pmu)?.map(|set| (set.general().count_ones(), set.fixed().count_ones()));
    Ok(in_linux.unwrap_or((pmu.counters(), pmu.fixed_counters())))
}

pub fn to_json(pfm: &Pfm, pmu: Pmu) -> Result<Value> {
    let (general, fixed) = counters(pfm, pmu)?;
    Ok(json!({
        "name": pmu.name(),
        "id": pmu.id(),
        "kind": kind(pmu),
        "events": pmu.event_count(),
        "counters": general,
        "fixed_counters": fixed,
        "device": pmu.device_name(),
        "description": pmu.description(),
    }))
}

/// The present PMU that a `--pmu` option names, by its own name or its device's.
pub fn named<'a>(pfm: &'a Pfm, name: &str) -> Result<Pmu<'a>> {
    let by_name = pfm.pmus().find(|pmu| pmu.name().eq_ignore_ascii_case(name));
    by_name
        .or_else(|| pfm.pmus().find(|pmu| pmu.device_name() == Some(name)))
        .ok_or_else(|| crate::Failure::new(format_args!("no PMU is named \"{name}\" here; `pfm pmus` lists them")))
}
