//! `pfm stat -x`: the columns of `perf stat -x`.

use super::metrics::Outcome;
use super::report::whole;
use crate::counting::{Count, Measurement};
use crate::output::Field::{self, Number, Text};

const EMPTY: Field = Text("");

/// Value, unit, event, spread if there are repeats, time running, percent running, metric's value, metric's name.
pub fn rows<'a>(measurement: &'a Measurement, outcomes: &'a [Outcome], is_repeated: bool) -> Vec<Vec<Field<'a>>> {
    let of_count = |count: &'a Count| {
        let (value, unit) = value_and_unit(count);
        let spread = count.spread.map_or(EMPTY, |spread| Number(format!("{:.2}%", spread * 100.0)));
        let times = [Number(count.time_running.to_string()), Number(format!("{:.2}", count.share * 100.0))];
        let mut row = vec![value, Text(unit), Text(&count.name)];
        row.extend(is_repeated.then_some(spread).into_iter().chain(times).chain([EMPTY, EMPTY]));
        row
    };
    let of_metric = |outcome: &'a Outcome| {
        let mut row = vec![EMPTY; 5 + usize::from(is_repeated)];
        row.extend([outcome.value().map_or(EMPTY, |value| Number(value.to_string())), Text(outcome.label())]);
        row
    };
    measurement.counts.iter().map(of_count).chain(outcomes.iter().map(of_metric)).collect()
}

fn value_and_unit(count: &Count) -> (Field<'_>, &str) {
    let unit = count.unit.as_deref().unwrap_or_default();
    match count.value {
        None => (Text(if count.is_refused { "<not supported>" } else { "<not counted>" }), unit),
        // The two software clocks. Scripts that were written for perf take them for milliseconds.
        Some(value) if unit == "ns" && count.devices.is_empty() => (Number(format!("{:.6}", value / 1e6)), "msec"),
        Some(value) => (Number(whole(count).map_or_else(|| value.to_string(), |whole| whole.to_string())), unit),
    }
}
