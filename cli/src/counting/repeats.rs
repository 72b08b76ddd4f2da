//! Repeats the series of runs, and takes the means.

use std::collections::HashSet;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use libpfm_count::Absence;

use super::figure::Figure;
use super::run::{Job, Notice, Run};
use super::series::{self, Measurement};
use super::surroundings::Surroundings;
use crate::Result;

/// The command is not run unless at least one event can be opened.
///
/// A repeat that is cut short ends them. It did less work than the others, so it counts only if it is the first.
pub fn measure(surroundings: &mut Surroundings, job: &Job, mut tell: impl FnMut(Notice)) -> Result<Measurement> {
    let (mut warnings, mut has_told_runs) = (HashSet::new(), false);
    let mut tell_once = |notice: Notice| match &notice {
        Notice::Warning(text) if !warnings.insert(text.clone()) => {}
        Notice::Runs(_) if std::mem::replace(&mut has_told_runs, true) => {}
        _ => tell(notice),
    };
    job.schedule.warnings().iter().cloned().map(Notice::Warning).for_each(&mut tell_once);
    if job.options.repeat == 1 {
        return series::measure(surroundings, job, &mut tell_once);
    }
    let (mut repeats, mut status, mut failure) = (Vec::new(), ExitStatus::default(), None);
    for number in 1..=job.options.repeat {
        tell_once(Notice::Repeat(number));
        let mut repeat = match series::measure(surroundings, job, &mut tell_once) {
            Ok(repeat) => repeat,
            Err(cause) if repeats.is_empty() => return Err(cause),
            Err(cause) => {
                failure = Some(cause);
                break;
            }
        };
        let signal = repeat.status.signal().or(surroundings.interruption());
        // A later success must not hide a failure.
        status = signal.map_or(if status.success() { repeat.status } else { status }, ExitStatus::from_raw);
        failure = repeat.failure.take();
        let is_whole = signal.is_none() && failure.is_none() && repeat.runs.len() == repeat.planned_runs;
        if is_whole || repeats.is_empty() {
            repeats.push(repeat);
        }
        if !is_whole {
            break;
        }
    }
    Ok(Measurement { status, failure, ..mean_measurement(&repeats) })
}

fn mean_measurement(repeats: &[Measurement]) -> Measurement {
    let first = &repeats[0];
    let of_place = |place: usize| {
        let across = |at| Vec::from_iter(repeats.iter().map(|repeat| &repeat.figures[place][at]));
        (0..first.figures[place].len()).map(|at| mean_figure(&across(at))).collect()
    };
    let across_runs = |at| Vec::from_iter(repeats.iter().filter_map(|repeat| repeat.runs.get(at)));
    Measurement {
        figures: (0..first.figures.len()).map(of_place).collect(),
        runs: (0..first.runs.len()).map(|at| mean_run(&across_runs(at))).collect(),
        repeats: repeats.len(),
        failure: None,
        ..*first
    }
}

/// A repeat that spent no time on its kind of core counts as 0. One that has no value for another reason leaves none.
fn mean_figure(figures: &[&Figure]) -> Figure {
    let missing = figures.iter().find(|it| it.absence.is_some_and(|absence| absence != Absence::NoTime));
    let (None, Some(&first)) = (missing, figures.iter().find(|it| it.value.is_some())) else {
        return Figure::clone(missing.unwrap_or(&figures[0]));
    };
    let each = |number: fn(&Figure) -> f64| Vec::from_iter(figures.iter().map(|figure| number(figure)));
    let whole_mean = |number| mean(&each(number)).round() as u64;
    let (values, mut count) = (each(|it| it.value.unwrap_or(0.0)), first.count.clone());
    (count.value, count.estimate) = (Some(mean(&values)), Some(mean(&each(|it| it.estimate.unwrap_or(0.0)))));
    count.raw = whole_mean(|it| it.raw as f64);
    count.time_enabled = whole_mean(|it| it.time_enabled as f64);
    count.time_running = whole_mean(|it| it.time_running as f64);
    Figure { count, run: first.run, spread: spread(&values) }
}

fn mean_run(runs: &[&Run]) -> Run {
    let mean_of =
        |time: &dyn Fn(&Run) -> Duration| runs.iter().map(|run| time(run)).sum::<Duration>() / runs.len() as u32;
    let processor_time = |at: usize| mean_of(&|run| run.processor.unwrap_or_default()[at]);
    Run {
        elapsed: mean_of(&|run| run.elapsed),
        spread: spread(&Vec::from_iter(runs.iter().map(|run| run.elapsed.as_secs_f64()))),
        processor: runs[0].processor.map(|_| [0, 1].map(processor_time)),
        lifetime: mean_of(&|run| run.lifetime),
        status: runs.iter().find(|run| !run.is_success()).unwrap_or(&runs[0]).status,
        is_timed_out: runs.iter().any(|run| run.is_timed_out),
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The standard error of the mean as a share of it, which is what `perf stat -r` prints. One value has none.
fn spread(values: &[f64]) -> Option<f64> {
    let (mean, count) = (mean(values), values.len() as f64);
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    (values.len() > 1).then(|| if mean == 0.0 { 0.0 } else { (variance / count).sqrt() / mean })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counted(value: f64) -> Figure {
        let mut figure = Figure::default();
        let count = &mut figure.count;
        (count.value, count.estimate, count.raw) = (Some(value), Some(value), value as u64);
        (count.time_enabled, count.time_running) = (1000, 1000);
        figure
    }

    fn absent(absence: Absence) -> Figure {
        Figure { count: Figure::default().absent(absence, "it never ran"), ..Figure::default() }
    }

    #[test]
    fn the_spread_is_the_standard_error_of_the_mean() {
        let figure = mean_figure(&[&counted(90.0), &counted(110.0)]);
        assert_eq!((figure.value, figure.raw, figure.spread), (Some(100.0), 100, Some(0.1)));
        assert_eq!([spread(&[5.0]), spread(&[0.0, 0.0])], [None, Some(0.0)]);
    }

    #[test]
    fn a_repeat_without_a_count_is_a_zero_only_if_it_ran_on_other_cores() {
        let (elsewhere, starved) = (absent(Absence::NoTime), absent(Absence::NoCounter));
        let figure = mean_figure(&[&elsewhere, &counted(8.0)]);
        assert_eq!((figure.value, figure.share(), figure.absence), (Some(4.0), 1.0, None));
        assert_eq!(mean_figure(&[&counted(8.0), &elsewhere, &starved]), starved);
        assert_eq!(mean_figure(&[&elsewhere, &elsewhere]), elsewhere);
    }
}
