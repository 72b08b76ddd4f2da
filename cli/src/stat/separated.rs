//! `pfm stat -x`: the columns of `perf stat -x`.

use libpfm_count::{Absence, Count};

use super::rows::{Outcome, Rows};
use crate::counting::{Figure, Place, times};
use crate::output::Field::{self, Number, Text};

const EMPTY: Field = Text("");

/// The time and the place if there are such. Then value, unit, event, spread if there are repeats, time running, percent
/// running, metric's value, metric's name.
pub fn lines<'a>(rows: &'a Rows, is_repeated: bool) -> Vec<Vec<Field<'a>>> {
    let start = |place: &'a Place| {
        let time = rows.time.map(|time| Number(format!("{:.9}", time.as_secs_f64())));
        let size = place.size.map(|size| Number(size.to_string()));
        Vec::from_iter([time, place.label.as_deref().map(Text), size].into_iter().flatten())
    };
    let of_figure = |&(place, figure): &(&'a Place, &'a Figure)| {
        let ((value, unit), mut line) = (value_and_unit(figure), start(place));
        let spread = figure.spread.map_or(EMPTY, |spread| Number(format!("{:.2}%", spread * 100.0)));
        let percent = if figure.is_multiplexed() { figure.share() * 100.0 } else { 100.0 };
        let times = [Number(figure.time_running.to_string()), Number(format!("{percent:.2}"))];
        line.extend([value, Text(unit), Text(&figure.name)]);
        line.extend(is_repeated.then_some(spread).into_iter().chain(times).chain([EMPTY, EMPTY]));
        line
    };
    let of_metric = |(place, Outcome { metric, .. }): &'a (&'a Place, Outcome)| {
        let mut line = start(place);
        line.extend(vec![EMPTY; 5 + usize::from(is_repeated)]);
        line.extend([metric.value.map_or(EMPTY, |value| Number(value.to_string())), Text(&metric.name)]);
        line
    };
    rows.events.iter().map(of_figure).chain(rows.metrics.iter().map(of_metric)).collect()
}

fn value_and_unit(count: &Count) -> (Field<'_>, &str) {
    let unit = count.unit.as_deref().unwrap_or_default();
    // The two software clocks. Scripts that were written for perf take them for milliseconds.
    let is_clock = unit == "ns" && count.devices.is_empty() && !times::is_time(&count.name);
    let value = match count.value {
        None if matches!(count.absence, Some(Absence::Refused(_))) => Text("<not supported>"),
        None => Text("<not counted>"),
        Some(value) if is_clock => Number(format!("{:.6}", value / 1e6)),
        Some(value) => Number(count.whole().map_or_else(|| value.to_string(), |whole| whole.to_string())),
    };
    (value, if is_clock { "msec" } else { unit })
}
