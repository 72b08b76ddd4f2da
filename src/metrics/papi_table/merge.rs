//! Chooses between PAPI's rows and ours. PAPI's row stays unless it has a flaw, so that no count changes its meaning.

use std::collections::{BTreeMap, BTreeSet};

use crate::attr::Layer;
use crate::encode::Encoding;
use crate::error::Error;
use crate::metrics::error::Cause;
use crate::metrics::papi_preset::PapiPreset;
use crate::metrics::preset_table::mistake_of_papi;
use crate::metrics::read::PapiFile;
use crate::pfm::Pfm;

/// PAPI has room for no more in one preset.
const MOST_EVENTS: usize = 8;

/// What is wrong with a row.
enum Flaw {
    /// PAPI does not offer the preset.
    Unusable(String),
    /// PAPI offers it, but it does not count what it should.
    Wrong(String),
}

/// The native events behind a row, or why PAPI cannot tell them.
type Natives = Result<Vec<String>, String>;

/// The presets that PAPI lacks, and then PAPI's rows in their order, since each may use those before it.
pub(super) fn merge(
    pfm: &Pfm,
    [biggest, default_pmu]: [&str; 2],
    ours: Vec<PapiPreset>,
    file: &PapiFile,
) -> Result<Vec<PapiPreset>, Cause> {
    let judge = Judge { pfm, biggest, default_pmu };
    let mut theirs = judge.rows_of(file)?;
    let last: BTreeMap<_, _> = theirs.iter().enumerate().map(|(at, row)| (row.name.clone(), at)).collect();
    let (rivals, mut merged): (Vec<_>, Vec<_>) = ours.into_iter().partition(|row| last.contains_key(&row.name));

    // A later row replaces its namesake, but not in the rows between them.
    let mut needed: BTreeSet<_> = last.values().copied().collect();
    let mut earlier: BTreeMap<String, (usize, Natives)> = BTreeMap::new();
    for (at, row) in theirs.iter_mut().enumerate() {
        let used = |event: &String| earlier.get(&event.to_ascii_uppercase());
        let mut natives = natives_of(row, |event| used(event).map(|(_, natives)| natives));
        if last[&row.name] == at
            && let Some(flaw) = judge.flaw(row, &natives)?
        {
            let (Flaw::Unusable(reason) | Flaw::Wrong(reason)) = &flaw;
            match rivals.iter().find(|rival| rival.name == row.name) {
                Some(rival) if judge.is_better(rival, &flaw)? => {
                    *row = PapiPreset { remark: Some(format!("Replaces PAPI's row: {reason}")), ..rival.clone() };
                    natives = Ok(row.events.clone());
                }
                _ => row.remark = Some(format!("PAPI's row stays, for want of a better one: {reason}")),
            }
        }
        needed.extend(row.events.iter().filter_map(used).map(|(place, _)| *place));
        earlier.insert(row.name.clone(), (at, natives));
    }
    merged.extend(theirs.into_iter().enumerate().filter(|(at, _)| needed.contains(at)).map(|(_, row)| row));
    Ok(merged)
}

/// A row's events, with those of the presets that it uses in their place.
fn natives_of<'a>(row: &PapiPreset, of_preset: impl Fn(&String) -> Option<&'a Natives>) -> Natives {
    let mut natives = Vec::new();
    for event in &row.events {
        match of_preset(event) {
            Some(used) => natives.extend_from_slice(used.as_ref().map_err(|_| format!("{event} cannot be used"))?),
            None => natives.push(event.clone()),
        }
        if natives.len() > MOST_EVENTS {
            return Err(format!("it has more than {MOST_EVENTS} events"));
        }
    }
    row.mistake.clone().map_or(Ok(natives), Err)
}

struct Judge<'a> {
    pfm: &'a Pfm,
    biggest: &'a str,
    default_pmu: &'a str,
}

impl<'a> Judge<'a> {
    /// The rows that PAPI reads on this host. Where those are a smaller core's, the biggest's follow and replace them.
    fn rows_of(&self, file: &PapiFile) -> Result<Vec<PapiPreset>, Cause> {
        let rows_for = |name| self.pfm.pmus().filter(move |pmu| pmu.name() == name).flat_map(|it| file.rows_for(it));
        if self.biggest == self.default_pmu {
            return Ok(rows_for(self.biggest).collect());
        }
        let mut rows = Vec::new();
        for row in rows_for(self.default_pmu) {
            let moved = self.on_biggest(&row)?;
            // The architecture fixes what a code means, so the row holds if the biggest core has the same events.
            let config = |event: &String| Ok::<_, Cause>(self.encode(event)?.ok().map(|it| it.attr().config));
            let configs = |row: &PapiPreset| row.events.iter().map(config).collect::<Result<Vec<_>, _>>();
            rows.push(match moved {
                Some(moved) if configs(&moved)? == configs(&row)? => moved,
                _ => row,
            });
        }
        for row in rows_for(self.biggest) {
            rows.extend(self.on_biggest(&row)?);
        }
        Ok(rows)
    }

    /// The row with the biggest core's prefix on its native events, if they encode there.
    fn on_biggest(&self, row: &PapiPreset) -> Result<Option<PapiPreset>, Cause> {
        let (mut moved, smaller) = (row.clone(), format!("{}::", self.default_pmu));
        for event in moved.events.iter_mut().filter(|event| !event.to_ascii_uppercase().starts_with("PAPI_")) {
            let bare = event.trim_start_matches(&smaller);
            if !bare.contains("::") {
                *event = format!("{}::{bare}", self.biggest);
            }
            if self.encode(event)?.is_err() {
                return Ok(None);
            }
        }
        Ok(Some(moved))
    }

    fn is_better(&self, ours: &PapiPreset, their_flaw: &Flaw) -> Result<bool, Cause> {
        Ok(match self.flaw(ours, &Ok(ours.events.clone()))? {
            None => true,
            Some(Flaw::Wrong(_)) => matches!(their_flaw, Flaw::Unusable(_)),
            Some(Flaw::Unusable(_)) => false,
        })
    }

    fn flaw(&self, row: &PapiPreset, natives: &Natives) -> Result<Option<Flaw>, Cause> {
        let natives = match natives {
            Ok(natives) => natives,
            Err(reason) => return Ok(Some(Flaw::Unusable(reason.clone()))),
        };
        let (mut group, mut smaller_core) = (Vec::new(), None);
        for event in natives {
            let encoding = match self.encode(event)? {
                Ok(encoding) => encoding,
                Err(reason) => return Ok(Some(Flaw::Unusable(format!("{event}: {reason}")))),
            };
            let pmu = encoding.event().pmu().name();
            smaller_core = smaller_core.or((pmu == self.default_pmu && pmu != self.biggest).then_some(pmu));
            // PAPI opens an event once, however often a preset names it.
            if !group.contains(encoding.attr()) {
                group.push(*encoding.attr());
            }
        }
        let checks = self.pfm.check_group(&group).map_err(passing)?;
        let by_linux = checks.into_iter().find(|check| check.verdict.is_bad()).map(|check| check.reason);
        let reason = (smaller_core.map(|pmu| format!("it counts on {pmu}, which is not the biggest core")))
            .or_else(|| mistake_of_papi(self.biggest, &row.name, &row.events).map(str::to_owned))
            .or(by_linux);
        Ok(reason.map(Flaw::Wrong))
    }

    /// What PAPI would count for a native event, or why it would not take the name.
    fn encode(&self, event: &str) -> Result<Result<Encoding<'a>, String>, Cause> {
        let (prefix, rest) = event.split_once("::").unwrap_or(("", event));
        let mut words = rest.split(':');
        let base = &event[..event.len() - rest.len() + words.next().map_or(0, str::len)];
        let (found, encoding) = match self.pfm.find(base).and_then(|found| Ok((found, self.pfm.encode(event)?))) {
            Ok(both) => both,
            Err(error) if error.is_transient() => return Err(passing(error)),
            Err(error) => return Ok(Err(error.to_string())),
        };
        // Unlike the library, PAPI minds the case of a prefix and of an attribute, and takes no number for a umask.
        let is_listed = |name: &&str| found.attributes(Layer::PerfEventExt).any(|it| it.name() == *name);
        let stranger = words.filter_map(|word| word.split('=').next()).find(|name| !is_listed(name));
        let stranger = stranger.or((!prefix.is_empty() && prefix != found.pmu().name()).then_some(prefix));
        Ok(stranger.map_or(Ok(encoding), |word| Err(format!("PAPI does not take the spelling {word}"))))
    }
}

fn passing(error: Error) -> Cause {
    Cause::Host(error.to_string())
}
