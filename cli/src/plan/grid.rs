//! Counters by runs, for each device.

use std::collections::BTreeMap;

use libpfm::{CounterSet, PlannedCounter};

use super::job::Job;
use super::names::gathered;
use crate::boxes::{kind_of, ranges};
use crate::output::{Grid, Page};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Counter {
    General(u32),
    Fixed(u32),
    Unknown,
    None,
}

/// The names on each counter, in each run that uses a device.
type Cells = BTreeMap<usize, BTreeMap<Counter, Vec<String>>>;

pub fn print(page: &mut Page, job: &Job) {
    let all = job.plan.runs.iter().enumerate().flat_map(|(at, run)| run.counters.iter().map(move |it| (at, it)));
    let devices = gathered(all, |(_, planned)| planned.device).into_iter().map(|own| {
        let first = own[0].1;
        (
            first.device,
            if first.counter.is_system_wide { kind_of(first.device) } else { first.device },
            cells(job, &own),
        )
    });
    for alike in gathered(devices, |(_, kind, cells)| (*kind, cells.clone())) {
        page.heading(ranges(&alike.iter().map(|(device, ..)| *device).collect::<Vec<_>>()));
        page.grid(&grid(&alike[0].2));
    }
}

fn cells(job: &Job, counters: &[(usize, &PlannedCounter)]) -> Cells {
    let mut cells = Cells::new();
    for (run, planned) in counters {
        let counter = match planned.hardware {
            Some(one) if one.general() != 0 => Counter::General(one.general().trailing_zeros()),
            Some(one) => Counter::Fixed(one.fixed().trailing_zeros()),
            None if planned.check.counters.is_some_and(CounterSet::is_empty) => Counter::None,
            None => Counter::Unknown,
        };
        let name = job.names.short(&planned.counter) + if planned.counter.is_added { " (added)" } else { "" };
        cells.entry(*run).or_default().entry(counter).or_default().push(name);
    }
    cells
}

fn grid(cells: &Cells) -> Grid {
    let of_runs = cells.values().flatten().flat_map(|(counter, names)| (0..names.len()).map(|nth| (*counter, nth)));
    let mut rows: Vec<_> = of_runs.collect();
    rows.sort_unstable();
    rows.dedup();
    let labels = rows.iter().map(|(counter, _)| match counter {
        Counter::General(number) => number.to_string(),
        Counter::Fixed(number) => format!("fixed{number}"),
        Counter::Unknown => "unknown".to_owned(),
        Counter::None => "none".to_owned(),
    });
    let column = |(run, names): (&usize, &BTreeMap<_, Vec<String>>)| {
        let cell = |(counter, nth): &(Counter, usize)| names.get(counter)?.get(*nth).cloned();
        [format!("RUN {}", run + 1)].into_iter().chain(rows.iter().map(|row| cell(row).unwrap_or_default())).collect()
    };
    Grid {
        labels: ["COUNTER".to_owned()].into_iter().chain(labels).collect(),
        columns: cells.iter().map(column).collect(),
    }
}
