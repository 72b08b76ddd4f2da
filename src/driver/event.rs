//! Holds one attr against the rules of its device's driver.

use libpfm_tables::CounterSet;
use libpfm_tables::driver::{Action, AttrTest, Counters, Operand};
use libpfm_tables::layout::Words;

use super::check::{Check, Verdict};
use super::other_systems;
use super::placement::{Needs, Pool, Share};
use super::shared_device;
use super::unit::Unit;
use crate::attr::PerfAttr;
use crate::error::Result;

/// Adds what the rules say of `attr` to `check`. Gives each way to count the event, its own first.
pub(super) fn judge<'a>(unit: &Unit<'a>, attr: &PerfAttr, check: &mut Check) -> Result<Vec<Needs<'a>>> {
    shared_device::judge(&unit.sharers, attr.config, check);
    let (mut kept, mut substitutes) = (Words::default(), Vec::new());
    for action in unit.actions_for(attr) {
        match action {
            Action::Says(severity, text) => check.note(*severity, text),
            Action::Keeps(field) | Action::Shares { field, .. } => kept[field.word] |= field.bits,
            Action::Register { name, accepts } => {
                kept[1] = u64::MAX;
                if attr.config1 & !accepts != 0 {
                    let (register, bits) = (pool_of(name).replace('_', " "), attr.config1 & !accepts);
                    let reason = format!("the {register} register lacks the bits {bits:#x} of config1; clear them");
                    check.find(Verdict::Refused, reason);
                }
            }
            Action::Substitutes { configs, caveat } if configs.contains(&attr.config) => {
                let others = configs.iter().filter(|config| **config != attr.config);
                substitutes.extend(others.map(|config| (*config, caveat.as_deref())));
            }
            _ => {}
        }
    }
    let (names, system) = (["config", "config1", "config2", "config3"], other_systems::system_of(unit.name));
    for ((name, word), kept) in
        names.into_iter().zip(attr.words()).zip(kept).filter(|((_, word), kept)| word & !kept != 0)
    {
        let reason = match kept {
            0 => format!("{system} ignores {name} for this event, and counts without it; clear it"),
            _ => format!("{system} drops the bits {:#x} of {name}, and counts without them; clear them", word & !kept),
        };
        check.find(Verdict::Miscounts, reason);
    }
    let mut ways = Vec::new();
    match needs(unit, attr)? {
        Ok(own) => ways.push(own),
        Err(reason) => check.find(Verdict::Refused, reason),
    }
    for (config, caveat) in substitutes {
        ways.extend(needs(unit, &PerfAttr { config, ..*attr })?.map(|needs| Needs { caveat, ..needs }));
    }
    Ok(ways)
}

/// `offcore0` and `offcore1` are the two registers of the pool `offcore`.
fn pool_of(register: &str) -> &str {
    register.trim_end_matches(|c: char| c.is_ascii_digit())
}

/// The counters and shared registers that the event needs, or why it can have none.
fn needs<'a>(unit: &Unit<'a>, attr: &PerfAttr) -> Result<Result<Needs<'a>, String>> {
    let (mut first, mut allowed, mut needs) = (None, CounterSet::new(u64::MAX, u64::MAX), Needs::default());
    for action in unit.actions_for(attr) {
        match action {
            Action::Counters(counters) if first.is_none() => {
                first = match counters {
                    Counters::OneOf(set) => Some((*set, false)),
                    Counters::PairFrom(set) => Some((*set, true)),
                    Counters::Vendors => vendors_counters(unit, attr)?.map(|set| (set, false)),
                    Counters::Never(reason) => return Ok(Err(reason.clone())),
                }
            }
            Action::Halves => needs.most_general = unit.counters.map(|all| (all & CounterSet::GENERAL).len() / 2),
            Action::Narrows(set) => allowed = allowed & *set,
            Action::Register { name, .. } => needs.shares.push(register(unit, pool_of(name), attr.config1)),
            Action::Shares { name, field } => {
                let value = field.read(attr.words()[field.word]);
                needs.shares.push(Share { name, value, registers: CounterSet::new(1, 0) });
            }
            Action::Pool { name, size, is_least } => needs.pools.push(Pool { name, size: *size, is_least: *is_least }),
            Action::Provides(name) => needs.provides.push(name),
            Action::Requires { name, reason } => needs.requires.push((name, reason)),
            _ => {}
        }
    }
    let (wanted, is_paired) = first.unwrap_or((CounterSet::GENERAL, false));
    let at_hand = unit.counters.unwrap_or(wanted);
    let counters = wanted & allowed & at_hand;
    Ok(if wanted.is_empty() || !counters.is_empty() {
        Ok(Needs { counters, is_paired, ..needs })
    } else if (wanted & at_hand).is_empty() {
        Err(format!("it needs the counter {wanted}, and {} has only {at_hand}", unit.name))
    } else {
        let (own, allowed) = (wanted & at_hand, allowed & at_hand);
        Err(format!("the event needs a counter of {own}, but its modifiers one of {allowed}; leave them out"))
    })
}

/// Linux moves an event to any register of the pool that takes its value.
fn register<'a>(unit: &Unit<'a>, pool: &'a str, value: u64) -> Share<'a> {
    let mut registers = 0;
    for rule in unit.rules() {
        if let Action::Register { name, accepts } = &rule.action
            && pool_of(name) == pool
            && value & !accepts == 0
        {
            registers |= 1_u64.unbounded_shl(name[pool.len()..].parse().unwrap_or(0));
        }
    }
    Share { name: pool, value, registers: CounterSet::new(registers, 0) }
}

fn vendors_counters(unit: &Unit, attr: &PerfAttr) -> Result<Option<CounterSet>> {
    let owner = unit.device.map_or(Ok(None), |device| unit.pmus.owner(device))?;
    let owner = owner.or_else(|| other_systems::owner(unit.pmus, unit.name));
    Ok(owner.and_then(|pmu| pmu.vendors_counters(attr.config)))
}

/// For a generic event whose config we do not know: the rules that do not look at it.
pub(super) fn judge_without_config(unit: &Unit, attr: &PerfAttr, check: &mut Check) {
    let reads_words = |test: &AttrTest| match test {
        AttrTest::In(operand, _) | AttrTest::NotIn(operand, _) | AttrTest::Above(operand, _) => {
            matches!(operand, Operand::Bits(_))
        }
        AttrTest::Listed { .. } => true,
    };
    for rule in unit.rules().filter(|rule| !rule.on_attr.iter().any(reads_words) && unit.holds(rule, attr)) {
        if let Action::Says(severity, text) = &rule.action {
            check.note(*severity, text);
        }
    }
}
