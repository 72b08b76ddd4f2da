//! `pfm check`.

use libpfm::{Check, CheckedEvent, Levels};
use serde_json::{Value, json};

use crate::boxes::range;
use crate::host::HostArg;
use crate::output::Column::{Name, Text};
use crate::output::{Page, Table, WARNING};
use crate::{Failure, Result};

/// Say whether Linux would open events, and count what was asked for
///
/// Nothing is opened: the verdicts come from the rules of Linux's drivers.
/// The status is 0 only if nothing is refused or miscounts.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    /// Events separated by commas, perhaps in {groups}. User code and the kernel count unless they say otherwise
    #[arg(value_name = "EVENTS", required = true)]
    lists: Vec<String>,
    #[command(flatten)]
    host: HostArg,
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        let pfm = self.host.detect()?;
        let lists = self.lists.iter().map(|list| pfm.check(list, Levels::default()));
        let lists = lists.collect::<libpfm::Result<Vec<_>>>()?;
        let mut page = Page::for_stdout();
        if json {
            page.json(&lists.iter().flatten().map(to_json).collect());
        } else {
            print(&mut page, &lists);
        }
        page.print()?;
        if lists.iter().flatten().any(|event| event.check.verdict.is_bad()) { Err(Failure::silent(1)) } else { Ok(()) }
    }
}

/// Many events have the same warning, so each is written once, and the rows give its number.
fn print(page: &mut Page, lists: &[Vec<CheckedEvent>]) {
    let mut table = Table::with_titles([
        ("EVENT", Name),
        ("DEVICE", Text),
        ("VERDICT", Text),
        ("COUNTERS", Text),
        ("REASON", Text),
    ]);
    let mut warnings = Vec::new();
    for boxes in lists.iter().flat_map(|list| list.chunk_by(share_a_row)) {
        let (event, check) = (&boxes[0], &boxes[0].check);
        let mut verdict = check.verdict.to_string();
        for warning in &check.warnings {
            let place = warnings.iter().position(|known| *known == warning).unwrap_or(warnings.len());
            warnings.extend((place == warnings.len()).then_some(warning));
            verdict += &format!(" [{}]", place + 1);
        }
        let [first, last] = [check, &boxes[boxes.len() - 1].check].map(|check| check.device.as_deref().unwrap_or("-"));
        table.row([
            &if is_added(event) { format!("{} (added)", event.name) } else { event.name.clone() },
            &range(first, last),
            &verdict,
            &check.counters.map_or_else(|| "-".to_owned(), |counters| counters.to_string()),
            &check.reason,
        ]);
    }
    page.table(&table);
    if !warnings.is_empty() {
        page.gap();
    }
    for (place, warning) in warnings.iter().enumerate() {
        page.labelled(&format!("[{}] warning", place + 1), WARNING, warning);
    }
}

/// Whether they are one event on two boxes, with the same answer.
fn share_a_row(one: &CheckedEvent, other: &CheckedEvent) -> bool {
    let position = |event: &CheckedEvent| event.counter.as_ref().filter(|it| it.is_system_wide).map(|it| it.position);
    let answer = |check: &Check| {
        let texts = check.warnings.iter().chain([&check.reason]).map(|text| check.on_any_box(text));
        (check.verdict, check.counters, texts.collect::<Vec<_>>())
    };
    position(one).is_some() && position(one) == position(other) && answer(&one.check) == answer(&other.check)
}

fn is_added(event: &CheckedEvent) -> bool {
    event.counter.as_ref().is_some_and(|counter| counter.is_added)
}

fn to_json(event: &CheckedEvent) -> Value {
    let check = &event.check;
    json!({
        "event": event.name,
        "added": is_added(event),
        "verdict": check.verdict.as_str(),
        "reason": check.reason,
        "warnings": check.warnings,
        "device": check.device,
        "counters": check.counters.map(|counters| counters.to_string()),
    })
}
