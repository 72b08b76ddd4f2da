//! Counts a loop by one event or metric.

use libpfm::metrics::Metrics;
use libpfm::{Levels, Pfm};
use libpfm_count::{Counters, Request, Target};

use super::cores::Kind;
use super::loops::{Loop, with_addresses};
use super::row::{Outcome, Row};
use crate::{Failure, Result};

/// Other programs disturb a count now and then, while a wrong event is wrong every time.
const TRIES: usize = 3;

type Counted = std::result::Result<u64, String>;

pub struct Bench<'a> {
    pub pfm: &'a Pfm,
    pub metrics: Metrics<'a>,
    pub kinds: Vec<Kind>,
}

impl Bench<'_> {
    /// A hardware loop runs on each kind of core.
    pub fn by_its_own_names(&self, work: &Loop) -> Vec<Row> {
        let (anywhere, mut rows) = ([Kind::default()], Vec::new());
        for kind in if work.is_hardware { &self.kinds[..] } else { &anywhere } {
            let mut native = work.native.iter().map(|name| format!("{}{name}", kind.prefix));
            let native = native.find(|name| self.pfm.encode(name).is_ok());
            // A generic event takes no prefix. It counts on the kind that the loop is kept on.
            let portable = work.events.iter().map(|name| match name.starts_with("PAPI_") {
                true => format!("{}{name}", kind.prefix),
                false => with_addresses(name),
            });
            for name in portable.chain(native) {
                let unavailable = |why| Row { counted: Err(why), ..blank(work, &name) };
                let mut row = self.obstacle(&name).map_or_else(|| self.count(work, &name, kind), unavailable);
                if !name.starts_with(&kind.prefix) {
                    row.event = format!("{name} on {}", kind.prefix.trim_end_matches(':'));
                }
                rows.push(row);
            }
        }
        rows
    }

    /// It is counted whatever the check says of it. Fails if it is neither a metric nor one event.
    pub fn by_a_users_name(&self, work: &Loop, name: &str) -> Result<Row> {
        if self.metrics.definition(name).is_err() {
            let counters =
                self.pfm.event_list(name, Levels::USER).map_err(|error| Failure::in_event(self.pfm, name, &error))?;
            if counters.iter().any(|counter| counter.position != 0) {
                return Err(Failure::new(format_args!("`{name}` is more than one event")));
            }
        }
        let named = self.kinds.iter().find(|kind| name.to_ascii_lowercase().starts_with(&kind.prefix));
        Ok(self.count(work, name, named.unwrap_or(&self.kinds[0])))
    }

    /// What is known to stand in the way, so that a wrong count would tell nothing new.
    fn obstacle(&self, name: &str) -> Option<String> {
        self.obstacle_at(name, self.levels(name))
    }

    /// User code alone, unless the core can only count it together with the kernel.
    fn levels(&self, name: &str) -> Levels {
        let mut usable =
            [Levels::USER, Levels::default()].into_iter().filter(|it| self.obstacle_at(name, *it).is_none());
        usable.next().unwrap_or(Levels::USER)
    }

    fn obstacle_at(&self, name: &str, levels: Levels) -> Option<String> {
        let list = match self.metrics.get(name) {
            Ok(metric) => Vec::from_iter(metric.events().iter().map(|event| event.name())).join(","),
            Err(_) if name.contains("PAPI_") => return Some("this processor has no such preset".to_owned()),
            Err(_) => name.to_owned(),
        };
        let checked = self.pfm.check(list, levels).ok()?;
        checked.into_iter().find(|event| event.check.verdict.is_bad()).map(|event| event.check.reason)
    }

    fn count(&self, work: &Loop, name: &str, kind: &Kind) -> Row {
        let mut row = blank(work, name);
        for _ in 0..TRIES {
            let counted = kind.run(|| self.count_once(work, name));
            row.counted = counted.unwrap_or_else(|error| Err(format!("cannot run on these cores: {error}")));
            if row.outcome() != Outcome::Failed {
                break;
            }
        }
        row
    }

    /// What a single turn counts is taken off, and with it all that the calls around the loop add.
    fn count_once(&self, work: &Loop, name: &str) -> Counted {
        let run = work.run.ok_or("there is no such loop for this architecture")?;
        let mut request = Request::new();
        match self.metrics.definition(name) {
            Ok(definition) => request.definition(&self.metrics, definition),
            Err(_) => request.events(name),
        };
        let mut counters =
            request.levels(self.levels(name)).open_with(self.pfm, &Target::Thread).map_err(|it| it.to_string())?;
        // The first pass brings the code into memory.
        let [_, one, all] = [1, 1, 1 + work.turns].map(|turns| value_after(&mut counters, || run(turns)));
        Ok((all? - one?).round() as u64)
    }
}

/// It reads while the counters run, as a region does, which is with `rdpmc` where that is allowed.
fn value_after(counters: &mut Counters, work: impl FnOnce()) -> std::result::Result<f64, String> {
    let counts = counters.start().and_then(|()| counters.reset()).and_then(|()| {
        work();
        counters.read()
    });
    let counts = counts.map_err(|error| error.to_string())?;
    let of_event = counts.events.into_iter().map(|count| (count.value, count.reason));
    let (value, reason) =
        of_event.chain(counts.metrics.into_iter().map(|it| (it.value, it.reason))).next().unwrap_or_default();
    value.ok_or_else(|| reason.unwrap_or_default())
}

fn blank(work: &Loop, event: &str) -> Row {
    let Loop { name, is_hardware, tolerance, turns, in_each_turn, .. } = *work;
    Row { work: name, event: event.to_owned(), is_hardware, expected: turns * in_each_turn, tolerance, counted: Ok(0) }
}
