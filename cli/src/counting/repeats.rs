//! Repeats the series of runs, and takes the means.

use std::collections::HashSet;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use super::child::End;
use super::{Count, Measurement, Notice, Run, Schedule, Surroundings, Target, series};
use crate::Result;

/// The command is not run unless at least one event can be opened.
///
/// A repeat that is cut short ends them. It did less work than the others, so it counts only if it is the first.
pub fn measure(
    mut surroundings: Surroundings,
    schedule: &Schedule,
    target: &Target,
    mut tell: impl FnMut(Notice),
) -> Result<Measurement> {
    let mut told = HashSet::new();
    let mut tell_once = |notice: Notice| {
        if told.insert(notice.clone()) {
            tell(notice);
        }
    };
    if target.repeat == 1 {
        return series::measure(&mut surroundings, schedule, target, tell_once);
    }
    let (mut repeats, mut status, mut failure) = (Vec::new(), ExitStatus::default(), None);
    for number in 1..=target.repeat {
        tell_once(Notice::Repeat(number));
        let mut repeat = match series::measure(&mut surroundings, schedule, target, &mut tell_once) {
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
    let counts = |of: &dyn Fn(&Measurement) -> &[Count]| {
        let across = |at| Vec::from_iter(repeats.iter().map(|repeat| &of(repeat)[at]));
        (0..of(first).len()).map(|at| mean_count(&across(at))).collect()
    };
    let across_runs = |at| Vec::from_iter(repeats.iter().filter_map(|repeat| repeat.runs.get(at)));
    Measurement {
        counts: counts(&|repeat| &repeat.counts),
        metrics: (0..first.metrics.len()).map(|at| counts(&|repeat| &repeat.metrics[at])).collect(),
        runs: (0..first.runs.len()).map(|at| mean_run(&across_runs(at))).collect(),
        repeats: repeats.len(),
        failure: None,
        ..*first
    }
}

/// A repeat that spent no time on its kind of core counts as 0. One that has no value for another reason leaves none.
fn mean_count(counts: &[&Count]) -> Count {
    let missing = counts.iter().find(|count| count.value.is_none() && !count.had_no_time);
    let counted = Vec::from_iter(counts.iter().copied().filter(|count| count.value.is_some()));
    let (None, Some(&first)) = (missing, counted.first()) else {
        return Count::clone(missing.unwrap_or(&counts[0]));
    };
    let each = |figure: fn(&Count) -> f64| Vec::from_iter(counts.iter().map(|count| figure(count)));
    let values = each(|count| count.value.unwrap_or(0.0));
    Count {
        value: Some(mean(&values)),
        spread: spread(&values),
        estimate: Some(mean(&each(|count| count.estimate.unwrap_or(0.0)))),
        raw: mean(&each(|count| count.raw as f64)).round() as u64,
        time_running: mean(&each(|count| count.time_running as f64)).round() as u64,
        share: mean(&Vec::from_iter(counted.iter().map(|count| count.share))),
        is_multiplexed: counts.iter().any(|count| count.is_multiplexed),
        ..first.clone()
    }
}

fn mean_run(runs: &[&Run]) -> Run {
    let mean_of = |time: fn(&Run) -> Duration| runs.iter().map(|run| time(run)).sum::<Duration>() / runs.len() as u32;
    let status = runs.iter().find(|run| !run.end.is_success()).unwrap_or(&runs[0]).end.status;
    Run {
        elapsed: mean_of(|run| run.elapsed),
        spread: spread(&Vec::from_iter(runs.iter().map(|run| run.elapsed.as_secs_f64()))),
        user: mean_of(|run| run.user),
        system: mean_of(|run| run.system),
        end: End { status, is_timed_out: runs.iter().any(|run| run.end.is_timed_out) },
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

    fn counted(value: f64) -> Count {
        Count { value: Some(value), estimate: Some(value), raw: value as u64, share: 1.0, ..Count::default() }
    }

    #[test]
    fn the_spread_is_the_standard_error_of_the_mean() {
        let count = mean_count(&[&counted(90.0), &counted(110.0)]);
        assert_eq!((count.value, count.raw, count.spread), (Some(100.0), 100, Some(0.1)));
        assert_eq!([spread(&[5.0]), spread(&[0.0, 0.0])], [None, Some(0.0)]);
    }

    #[test]
    fn a_repeat_without_a_count_is_a_zero_only_if_it_ran_on_other_cores() {
        let elsewhere = Count { had_no_time: true, ..Count::default() };
        let starved = Count { reason: Some("it never ran".to_owned()), ..Count::default() };
        let count = mean_count(&[&elsewhere, &counted(8.0)]);
        assert_eq!((count.value, count.share, count.had_no_time), (Some(4.0), 1.0, false));
        assert_eq!(mean_count(&[&counted(8.0), &elsewhere, &starved]), starved);
        assert_eq!(mean_count(&[&elsewhere, &elsewhere]), elsewhere);
    }
}
