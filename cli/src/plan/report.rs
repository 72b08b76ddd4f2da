//! A plan for people.

use std::collections::BTreeSet;

use libpfm::{Plan, PlannedMetric, System};

use super::grid;
use super::job::Job;
use super::names::gathered;
use super::remarks::Remarks;
use crate::output::Column::{Name, Text};
use crate::output::{ERROR, HEADING, Page, Table, WARNING};

pub fn print(page: &mut Page, job: &Job, remarks: &Remarks) {
    let plan = &job.plan;
    page.wrapped(&summary(job));
    grid::print(page, job);
    page.section("Counted once", &counted_once(job));
    page.section("Metrics", &metrics(plan));
    let sections = [
        ("Privileges", privileges(job)),
        ("Warnings", remarks.warnings.clone()),
        ("Notes", plan.notes.clone()),
        ("Miscounts", remarks.miscounts.clone()),
        ("Not planned", remarks.unplanned.iter().cloned().chain(remarks.hint.map(str::to_owned)).collect()),
    ];
    for (heading, sentences) in sections.iter().filter(|(_, sentences)| !sentences.is_empty()) {
        page.heading(heading);
        sentences.iter().for_each(|sentence| page.paragraph(sentence));
    }
}

/// What the lines of a script do not tell.
pub fn print_beside_script(page: &mut Page, job: &Job, remarks: &Remarks) {
    let plan = &job.plan;
    let notes = [summary(job)].into_iter().chain(privileges(job)).chain(plan.notes.iter().cloned());
    notes.for_each(|note| page.labelled("note", HEADING, note));
    for metric in plan.metrics.iter().filter(|metric| metric.split.is_some()) {
        page.labelled("warning", WARNING, format_args!("`{}`: {}", metric.name, whereabouts(metric)));
    }
    remarks.warnings.iter().for_each(|text| page.labelled("warning", WARNING, text));
    remarks.miscounts.iter().for_each(|text| page.labelled("miscounts", WARNING, text));
    remarks.unplanned.iter().for_each(|text| page.labelled("not planned", ERROR, text));
    remarks.hint.iter().for_each(|hint| page.labelled("note", HEADING, hint));
}

fn summary(job: &Job) -> String {
    let plan = &job.plan;
    let runs = match plan.runs.len() {
        0 => return "Nothing to count".to_owned(),
        1 => "1 run".to_owned(),
        runs if plan.is_minimal() => format!("{runs} runs, which is the minimum"),
        runs => {
            format!("{runs} runs, a good plan that may not be the shortest; the lower bound is {}", plan.lower_bound)
        }
    };
    let watchdog = if plan.watchdog == Some(true) { ", with the NMI watchdog on" } else { "" };
    let missing = match job.unplanned().count() {
        0 => String::new(),
        count => format!("; {count} not planned"),
    };
    runs + watchdog + &missing
}

fn counted_once(job: &Job) -> Table<2> {
    let (mut table, mut seen) = (Table::new([Name, Text]).indented(), BTreeSet::new());
    for planned in job.plan.runs.iter().flat_map(|run| &run.counters) {
        let (name, mut other) = (job.names.short(&planned.counter), planned.counter.clone());
        for also in &planned.also {
            other.name.clone_from(also);
            let also = job.names.short(&other);
            if also != name && seen.insert((name.clone(), also.clone())) {
                table.row([&name, &format!("is also {also}")]);
            }
        }
    }
    table
}

fn metrics(plan: &Plan) -> Table<2> {
    let mut table = Table::new([Name, Text]).indented();
    for metric in plan.metrics.iter().filter(|metric| metric.problem.is_none()) {
        table.row([&metric.name, &whereabouts(metric)]);
    }
    table
}

fn whereabouts(metric: &PlannedMetric) -> String {
    match (&metric.split, metric.runs()) {
        (_, runs) if runs.is_empty() => "needs no event".to_owned(),
        (Some(reason), runs) => format!("split over {}: {reason}", numbers(&runs)),
        (None, runs) => numbers(&runs),
    }
}

fn privileges(job: &Job) -> Vec<String> {
    if job.pfm.host().system() != System::Linux {
        return Vec::new();
    }
    let levels: Vec<_> = job.plan.runs.iter().map(|run| run.highest_paranoid()).collect();
    let sentence = |runs: Vec<usize>| {
        let level = levels[runs[0]];
        let counted = match level {
            ..=0 => "the whole machine",
            1 => "the kernel",
            _ => "user code",
        };
        format!("{}: kernel.perf_event_paranoid at most {level}, or CAP_PERFMON, to count {counted}", numbers(&runs))
    };
    gathered(0..levels.len(), |&run| levels[run]).into_iter().map(sentence).collect()
}

/// As in `runs 1-3, 5`, for places from 0.
fn numbers(runs: &[usize]) -> String {
    let rows = runs.chunk_by(|a, b| a + 1 == *b).map(|row| match row {
        [first, .., last] => format!("{}-{}", first + 1, last + 1),
        _ => (row[0] + 1).to_string(),
    });
    format!("{} {}", if runs.len() == 1 { "run" } else { "runs" }, rows.collect::<Vec<_>>().join(", "))
}
