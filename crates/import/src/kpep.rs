//! Reads the events of a kpep database, in which macOS describes one processor.

use std::path::Path;

use libpfm_tables::layout::{apple, x86};
use libpfm_tables::source::VendorName;
use libpfm_tables::{CounterSet, EventFlags};
use serde_json::{Map, Value};

use crate::event::{Code, Event, Place, Unit, drop_repeats};
use crate::files::ImportError;
use crate::record::one_line;

/// The bits of an Intel word that say where to count.
const LEVELS: u64 = x86::USER.bits | x86::KERNEL.bits;

pub struct Kpep<'a> {
    /// Such as `a16` or `haswell`.
    pub name: &'a str,
    /// Otherwise it is for an Intel core.
    pub is_arm: bool,
    /// These masks, and the events', number the fixed counters first.
    pub fixed_counters: u64,
    pub general_counters: u64,
    events: &'a Map<String, Value>,
    aliases: Option<&'a Map<String, Value>>,
}

/// A member that may be absent, and is otherwise a number up to `most`.
fn number(parent: &Value, key: &str, most: u64) -> Result<Option<u64>, String> {
    let checked = |value: &Value| {
        let number = value.as_u64().filter(|number| *number <= most);
        number.ok_or_else(|| format!("`{key}` must be an integer from 0 to {most:#x}, but is {value}"))
    };
    parent.get(key).map(checked).transpose()
}

impl<'a> Kpep<'a> {
    pub fn new(database: &'a Value) -> Result<Self, String> {
        let cpu = &database["system"]["cpu"];
        let events = cpu["events"].as_object().ok_or("it is no kpep database: `system` has no `cpu` with `events`")?;
        let is_arm = match cpu["architecture"].as_str() {
            Some("arm64") => true,
            Some("x86_64") => false,
            _ => return Err(format!("`architecture` must be arm64 or x86_64, but is {}", cpu["architecture"])),
        };
        let mask = |key| number(cpu, key, u32::MAX.into())?.ok_or_else(|| format!("`{key}` is missing"));
        let (fixed_counters, general_counters) = (mask("fixed_counters")?, mask("config_counters")?);
        let all = fixed_counters + general_counters;
        let is_a_row = (fixed_counters + 1).is_power_of_two() && (all + 1).is_power_of_two() && general_counters != 0;
        if !is_a_row || (is_arm && fixed_counters != 3) {
            return Err(format!("we know no core with the counters {fixed_counters:#x} and {general_counters:#x}"));
        }
        let name = database["name"].as_str().unwrap_or("kpep");
        Ok(Self { name, is_arm, fixed_counters, general_counters, events, aliases: cpu["aliases"].as_object() })
    }

    /// Each event, and then each alias as a further name. What cannot be read is left out, and added to `problems`.
    pub fn events(&self, file: &Path, problems: &mut Vec<ImportError>) -> Vec<Event> {
        let place = Place { file: file.into(), kind: "event", number: 0 };
        let own = self.events.iter().map(|(name, event)| (name, Ok(event)));
        let aliases = self.aliases.into_iter().flatten().map(|(alias, target)| (alias, self.event_named(target)));
        let mut events = Vec::new();
        for (name, event) in own.chain(aliases) {
            match event.and_then(|event| self.row(name, event)) {
                Ok(row) => events.push(Event {
                    unit: Unit::new("core"),
                    row,
                    has_own_counter: false,
                    counters: self.general_counters.count_ones() as u16,
                    code: Code::Given,
                    inherits: false,
                    place: place.clone(),
                }),
                Err(cause) => problems.push(place.error(format_args!("{name}: {cause}"))),
            }
        }
        drop_repeats(&mut events, problems);
        events
    }

    fn event_named(&self, name: &Value) -> Result<&Value, String> {
        name.as_str().and_then(|name| self.events.get(name)).ok_or_else(|| format!("there is no event {name}"))
    }

    fn row(&self, name: &str, event: &Value) -> Result<VendorName, String> {
        if name
            .split('.')
            .any(|word| word.is_empty() || word.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
        {
            return Err("a name is letters, digits and underscores, perhaps joined by dots".to_owned());
        }
        let (config, counters) =
            match number(event, "fixed_counter", self.fixed_counters.checked_ilog2().unwrap_or(0).into())? {
                None => (self.config(event)?, self.counters(event)?),
                Some(counter) if self.is_arm => (apple::FIXED_COUNTER.bits | counter, CounterSet::NONE),
                // As in our other lists for Intel: the equal event of the general counters, or else event 0 with a umask.
                Some(counter) => match event.get("fallback") {
                    Some(fallback) => (self.config(self.event_named(fallback)?)?, CounterSet::NONE),
                    None => (x86::UMASK.place(counter + 1), CounterSet::NONE),
                },
            };
        let text = event["description"].as_str().and_then(one_line);
        Ok(VendorName { name: name.to_owned(), config, config1: 0, counters, flags: EventFlags::empty(), text })
    }

    fn config(&self, event: &Value) -> Result<u64, String> {
        let widest = if self.is_arm { apple::SELECTOR } else { x86::EVENT };
        let selector = number(event, "number", widest.bits)?.ok_or("it has neither `number` nor `fixed_counter`")?;
        if self.is_arm {
            return Ok(selector);
        }
        let umask = number(event, "umask", 0xff)?.unwrap_or(0);
        let word = selector | x86::UMASK.place(umask) | number(event, "other", 0xffff)?.unwrap_or(0) << 16;
        // A level's bit stays only where the event is defined by that level.
        Ok(word & !x86::RUNNING & if word & LEVELS == LEVELS { !LEVELS } else { u64::MAX })
    }

    /// Apple numbers its general counters on from the fixed ones, and Intel from 0.
    fn counters(&self, event: &Value) -> Result<CounterSet, String> {
        let mask = number(event, "counters_mask", u32::MAX.into())?;
        let usable = mask.unwrap_or(u64::MAX) & self.general_counters;
        match mask {
            _ if usable == 0 => Err("its `counters_mask` has none of the `config_counters`".to_owned()),
            _ if self.is_arm => Ok(CounterSet::new(usable, 0)),
            None => Ok(CounterSet::NONE),
            Some(_) => Ok(CounterSet::new(usable >> self.fixed_counters.count_ones(), 0)),
        }
    }
}
