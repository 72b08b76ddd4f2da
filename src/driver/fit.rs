//! The verdict on whether a group's events fit one device together.

use std::rc::Rc;

use libpfm_tables::driver::Action;

use super::check::{Check, Verdict};
use super::event;
use super::member::Member;
use super::obstacle::Obstacle;
use super::placement::{Misfit, Needs, Search, place};
use super::unit::{Generic, Unit};
use crate::attr::{PerfAttr, TYPE_HARDWARE};
use crate::error::Result;

/// No PMU has so many counters, so the first events of a longer group tell whether it fits.
const MOST_PLACED: usize = 256;

/// Adds the finding to every member, since a group runs as a whole or not at all.
pub(super) fn check<'a>(unit: &Rc<Unit<'a>>, members: &mut [Member<'a>], has_watchdog: Option<bool>) -> Result<()> {
    let on_unit = |member: &&Member| member.unit.as_ref().is_some_and(|own| Rc::ptr_eq(own, unit));
    let own = members.iter().filter(on_unit).filter(|it| it.check.verdict != Verdict::Refused);
    let own: Vec<_> = own.take(MOST_PLACED).collect();
    let mut events: Vec<_> = own.iter().map(|member| &member.ways[..]).filter(|ways| !ways.is_empty()).collect();
    let on_counters = events.iter().filter(|ways| !ways[0].counters.is_empty()).count();
    let (search, is_order_uncertain) = search(unit);
    let unknown = || (Verdict::Unknown, format!("we cannot tell whether {} has counters enough", unit.name));
    let (mut finding, mut warnings) = (None, Vec::new());
    match place(&events, search) {
        Err(Misfit::Counters { among, .. }) if !unit.knows_counters_for(among) => finding = Some(unknown()),
        Err(Misfit::Order) if unit.may_have_more_counters => finding = Some(unknown()),
        Err(Misfit::Order) if is_order_uncertain => {
            let reason =
                "whether it fits in this order depends on the firmware; put those with the fewest counters first";
            finding = Some((Verdict::Unknown, reason.to_owned()));
        }
        Err(Misfit::Exhausted { pool, needed }) if pool.is_least => {
            let reason = format!("we cannot tell whether {} has {needed} {}", unit.name, pool.name.replace('_', " "));
            finding = Some((Verdict::Unknown, reason));
        }
        Err(misfit) => finding = Some((Verdict::Refused, Obstacle::of(misfit, unit.name).to_string())),
        Ok(_) if own.len() > 1 && events.len() < own.len() => finding = Some(unknown()),
        Ok(_) if on_counters > 1 && unit.counters.is_none() => finding = Some(unknown()),
        Ok(_) => {
            warnings.extend(caveat(&events, search).map(str::to_owned));
            let watchdog = if has_watchdog == Some(false) { Vec::new() } else { watchdog(unit)? };
            events.insert(0, &watchdog);
            if !watchdog.is_empty() && place(&events, search).is_err() {
                warnings.push(Obstacle::watchdog(has_watchdog.is_some()).to_string());
            }
        }
    }
    let memory = unit.pmus.memory();
    for member in members {
        memory.check()?;
        finding.iter().for_each(|(verdict, reason)| member.check.find(*verdict, reason));
        warnings.iter().for_each(|warning| member.check.warn(warning));
    }
    Ok(())
}

/// How the driver looks for counters, and whether the firmware may keep to another order.
pub(super) fn search(unit: &Unit) -> (Search, bool) {
    let in_order = unit.rules().find_map(|rule| match rule.action {
        Action::InOrder { order, is_uncertain } => Some((Search::InOrder(order), is_uncertain)),
        _ => None,
    });
    in_order.unwrap_or((Search::Full, false))
}

/// The caveat of a substitute, if the events fit only with such substitutes.
pub(super) fn caveat<'a>(events: &[&[Needs<'a>]], search: Search) -> Option<&'a str> {
    let caveat = events.iter().copied().flatten().find_map(|needs| needs.caveat)?;
    let sure = |ways: &&[Needs<'a>]| ways.iter().filter(|needs| needs.caveat.is_none()).cloned().collect();
    let sure: Vec<Vec<_>> = events.iter().map(sure).collect();
    place(&sure.iter().map(Vec::as_slice).collect::<Vec<_>>(), search).is_err().then_some(caveat)
}

/// The ways in which the NMI watchdog counts its cycles on this unit, if it may.
pub(super) fn watchdog<'a>(unit: &Unit<'a>) -> Result<Vec<Needs<'a>>> {
    match unit.generic(TYPE_HARDWARE, 0)? {
        Generic::Config(config) if unit.rules().any(|rule| rule.action == Action::Watchdog) => {
            event::judge(unit, &PerfAttr { config, ..PerfAttr::default() }, &mut Check::new(Verdict::Ok, ""))
        }
        _ => Ok(Vec::new()),
    }
}
