//! `pfm verify`.

mod cores;
mod loops;
mod machine_code;
mod row;
mod trial;
mod verdicts;

use libpfm::metrics::Metrics;

use crate::host::HostArg;
use crate::output::Column::{Name, Number, Text};
use crate::output::{self, Page, Table};
use crate::stat::with_commas;
use crate::{Failure, Result};
use cores::Kind;
use loops::{LOOPS, Loop};
use row::{Outcome, Row};
use trial::Bench;

/// Names the trials of `pfm check` among the loops.
const VERDICTS: &str = "verdicts";

/// Count small loops whose counts are known, to prove the events on this machine
///
/// The status is 1 if a count is wrong. What this machine cannot count is unavailable, which is no failure.
#[derive(clap::Args)]
pub struct Args {
    /// Only these loops, perhaps each with an event or a metric of your choice
    #[arg(value_name = "LOOP[=EVENT]", value_parser = Choice::parse, long_help = Choice::help())]
    choices: Vec<Choice>,
}

#[derive(Clone)]
enum Choice {
    Loop(&'static Loop, Option<String>),
    Verdicts,
}

impl Choice {
    fn parse(text: &str) -> std::result::Result<Self, String> {
        let (name, event) = text.split_once('=').map_or((text, None), |(name, event)| (name, Some(event.to_owned())));
        match LOOPS.iter().find(|it| it.name.eq_ignore_ascii_case(name)) {
            Some(found) => Ok(Self::Loop(found, event)),
            None if text.eq_ignore_ascii_case(VERDICTS) => Ok(Self::Verdicts),
            None => Err(format!("expected {}", Self::names())),
        }
    }

    fn names() -> String {
        format!("{} or {VERDICTS}", Vec::from_iter(LOOPS.iter().map(|it| it.name)).join(", "))
    }

    fn help() -> String {
        format!("Only these loops, perhaps each with an event or a metric of your choice: {}", Self::names())
    }
}

impl Args {
    pub fn run(mut self, json: bool) -> Result<()> {
        let pfm = HostArg::default().detect()?;
        if !pfm.host().is_live() {
            output::warn("LIBPFM_HOST is set: the events are encoded for that machine, but counted on this one");
        }
        if self.choices.is_empty() {
            self.choices.extend(LOOPS.iter().map(|it| Choice::Loop(it, None)).chain([Choice::Verdicts]));
        }
        let (bench, mut rows) = (Bench { pfm: &pfm, metrics: Metrics::new(&pfm), kinds: Kind::all(&pfm)? }, Vec::new());
        for choice in &self.choices {
            match choice {
                Choice::Loop(work, None) => rows.extend(bench.by_its_own_names(work)),
                Choice::Loop(work, Some(event)) => rows.push(bench.by_a_users_name(work, event)?),
                Choice::Verdicts => rows.extend(verdicts::all(&pfm)),
            }
        }
        let mut page = Page::for_stdout();
        if json {
            page.json(&rows.iter().map(Row::to_json).collect());
        } else {
            print(&mut page, &rows);
        }
        page.print()?;
        if rows.iter().any(|row| row.outcome() == Outcome::Failed) { Err(Failure::silent(1)) } else { Ok(()) }
    }
}

fn print(page: &mut Page, rows: &[Row]) {
    let titles = [("RESULT", Text), ("LOOP", Text), ("EVENT", Name), ("EXPECTED", Number), ("COUNTED", Number)];
    let [a, b, c, d, e] = titles;
    let mut table = Table::with_titles([a, b, c, d, e, ("", Text)]);
    for row in rows {
        let number = |number: u64| match (row.work, number) {
            (VERDICTS, 0) => "refused".to_owned(),
            (VERDICTS, _) => "runs".to_owned(),
            _ => with_commas(&number.to_string()),
        };
        let counted = row.counted.as_ref().map_or_else(|_| String::new(), |counted| number(*counted));
        let (result, reason) = (row.outcome().as_str(), row.reason().unwrap_or_default());
        table.row([result, row.work, &row.event, &number(row.expected), &counted, &reason]);
    }
    page.table(&table);
    page.gap();
    let total =
        |outcome: Outcome| format!("{} {}", rows.iter().filter(|it| it.outcome() == outcome).count(), outcome.as_str());
    page.line([Outcome::Passed, Outcome::Failed, Outcome::Unavailable].map(total).join(", "));
}
