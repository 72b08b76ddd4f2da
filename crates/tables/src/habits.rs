//! Carries libpfm4's ways of writing an Intel core's events over to a later core, which has only Intel's names.
//!
//! A name is taken to mean the same wherever the later core's list has it, and it gets that list's configuration.
//! Equal codes prove nothing, since Intel reuses them: any other name needs a row of a `habits` section.

use crate::budget::Budget;
use crate::layout::{intel, x86};
use crate::source::*;
use crate::vocabulary::*;

/// `config` and `config1`.
type Configuration = (u64, u64);

const SECOND_REGISTER: EventFlags = EventFlags::OFFCORE.union(EventFlags::FRONTEND);
/// What a `select` can hold.
const LARGEST_SELECTOR: u64 = 0xfff;
/// How many aliases and renames may follow one another, which also ends a circle.
const MOST_STEPS: u8 = 4;

/// Adds to `table`, the extension of `base`, what the `earlier` tables let users write. Its own names keep their
/// encodings and their places.
pub fn adopt(pmu: &Pmu, base: &Table, table: &mut Table, habits: &[&Habits], earlier: &[Table]) -> Result<(), String> {
    let is_wanted = |event: &&Event| {
        !event.flags.contains(EventFlags::HOLE)
            && !is_omitted(habits, &event.name)
            && event_named(&base.events, &event.name).is_none()
            // Without offcore registers of the old kind, the old codes would mean something else.
            && (pmu.offcore_bits > 8 || !event.flags.contains(EventFlags::OFFCORE))
    };
    let olds: Vec<_> = earlier.iter().flat_map(|table| &table.events).filter(is_wanted).collect();
    let mut core = Core { pmu, table, habits, olds: &olds };
    olds.iter().for_each(|old| core.use_second_register(old));
    for old in &olds {
        old.umasks.iter().for_each(|umask| core.add_umask(old, umask));
    }
    for old in &olds {
        core.set_default(old);
        core.add_modifiers(old);
        core.allow_numbers(old);
    }
    let copies = Budget::default();
    olds.iter().try_for_each(|old| core.add_event(old, &copies))
}

struct Core<'a> {
    pmu: &'a Pmu,
    table: &'a mut Table,
    habits: &'a [&'a Habits],
    /// The events of the earlier tables. Where these disagree, the first decides.
    olds: &'a [&'a Event],
}

impl<'a> Core<'a> {
    /// This core's event of that name. One without umasks has none to add to.
    fn own(&mut self, name: &str) -> Option<&mut Event> {
        self.table.events.iter_mut().find(|event| event.name.eq_ignore_ascii_case(name) && !event.umasks.is_empty())
    }

    fn olds_named(&self, name: &str) -> impl Iterator<Item = &'a Event> {
        self.olds.iter().copied().filter(move |old| old.name == name)
    }

    fn renamed(&self, name: &str) -> Option<&'a str> {
        let mut renames = self.habits.iter().flat_map(|habits| &habits.renames);
        renames.find(|(old, _)| old.eq_ignore_ascii_case(name)).map(|(_, new)| new.as_str())
    }

    fn is_kept(&self, name: &str) -> bool {
        self.habits.iter().flat_map(|habits| &habits.kept).any(|kept| kept.eq_ignore_ascii_case(name))
    }

    /// The other name of an event: by a rename, or as libpfm4's alias.
    fn other_name(&self, event: &str) -> Option<&'a str> {
        self.renamed(event).or_else(|| self.olds_named(event).find_map(|old| old.detail.alias.as_deref()))
    }

    /// This core's event and umask that an old `EVENT:UMASK` stands for.
    fn find(&self, event: &str, umask: &str, steps: u8) -> Option<(&Event, &Umask)> {
        let own = event_named(&self.table.events, event).and_then(|own| Some((own, umask_named(own, umask)?)));
        let further = |(event, umask): (&str, &str)| self.find(event, umask, steps.checked_sub(1)?);
        let alias = || self.olds_named(event).find_map(|old| umask_named(old, umask)?.detail.alias.as_deref());
        own.or_else(|| further(self.renamed(&format!("{event}:{umask}"))?.split_once(':')?))
            .or_else(|| further((event, alias()?)))
            .or_else(|| further((self.other_name(event)?, umask)))
    }

    /// Gives an offcore or front-end event libpfm4's form, in which a umask's code is the second register.
    fn use_second_register(&mut self, old: &Event) {
        let kind = old.flags & SECOND_REGISTER;
        let Some(own) = self.own(&old.name).filter(|own| !kind.is_empty() && !own.flags.intersects(kind)) else {
            return;
        };
        let all: Vec<_> = own.umasks.iter().map(|umask| configuration(own, umask)).collect();
        if all.iter().any(|&(config, config1)| config > LARGEST_SELECTOR || config1 == 0) {
            return;
        }
        // A few front-end events have another selector than the rest.
        own.code = all.iter().map(|(config, _)| *config).max().unwrap_or(own.code);
        own.flags |= kind;
        let umasks = std::mem::take(&mut own.umasks).into_iter().zip(all);
        own.umasks = umasks.map(|(umask, configuration)| configured(own, umask, configuration)).collect();
    }

    fn add_umask(&mut self, old: &Event, umask: &Umask) {
        let own = event_named(&self.table.events, &old.name);
        let is_done = own.is_some_and(|own| own.umasks.is_empty() || umask_named(own, &umask.name).is_some());
        // An event that has another name as a whole is added as a whole.
        let is_whole = self.is_kept(&old.name) || (own.is_none() && self.other_name(&old.name).is_some());
        let full_name = format!("{}:{}", old.name, umask.name);
        let is_kept = self.is_kept(&full_name);
        if is_done || (is_whole && !is_kept) || is_omitted(self.habits, &full_name) {
            return;
        }
        let as_before = configuration(old, umask);
        // Intel lists the load latency event only with some thresholds.
        let has_thresholds = |own: &Event| {
            let mut all = own.umasks.iter().map(|umask| configuration(own, umask));
            all.any(|(config, config1)| config == as_before.0 && config1 != 0)
        };
        let is_latency = umask.flags.contains(UmaskFlags::LATENCY) && umask.detail.alias.is_none();
        let (model, source, configuration) = match self.find(&old.name, &umask.name, MOST_STEPS) {
            Some((event, twin)) => (twin, event, configuration(event, twin)),
            None if is_kept || (is_latency && own.is_some_and(has_thresholds)) => (umask, old, as_before),
            None => return,
        };
        let is_alias = own.is_some_and(|own| std::ptr::eq(own, source));
        let alias = is_alias.then(|| model.name.replace('.', "_"));
        let flags = model.flags & (UmaskFlags::PEBS | UmaskFlags::LATENCY) | UmaskFlags::ALONE | UmaskFlags::HABIT;
        let new = Umask { name: umask.name.clone(), flags, ..Umask::default() };
        if own.is_none() {
            let inherited = source.flags & (EventFlags::PEBS | EventFlags::SPECULATIVE) | old.flags & SECOND_REGISTER;
            let flags = inherited | EventFlags::EXACT;
            let (origin, name) = (self.table.origin.clone(), old.name.clone());
            self.table.events.push(Event { origin, name, code: old.code, flags, ..Event::default() });
        }
        let events = &mut self.table.events;
        let Some(own) = events.iter_mut().find(|event| event.name.eq_ignore_ascii_case(&old.name)) else { return };
        let mut new = configured(own, new, configuration);
        new.detail.alias = alias;
        // The umask of a bare name stays last.
        own.umasks.insert(own.umasks.partition_point(|umask| !umask.name.is_empty()), new);
    }

    fn set_default(&mut self, old: &Event) {
        let is_default = |umask: &&Umask| umask.flags.contains(UmaskFlags::DEFAULT);
        let Some(own) = self.own(&old.name).filter(|own| !own.umasks.iter().any(|umask| is_default(&umask))) else {
            return;
        };
        let Some(umask) = old.umasks.iter().find(is_default).and_then(|old| umask_named(own, &old.name)) else {
            return;
        };
        let name = umask.detail.alias.as_ref().unwrap_or(&umask.name).clone();
        own.umasks.iter_mut().filter(|umask| is_named(umask, &name)).for_each(|it| it.flags |= UmaskFlags::DEFAULT);
    }

    /// `ldlat` and `fe_thres`, which only one event has.
    fn add_modifiers(&mut self, old: &Event) {
        let usual = self.table.modifiers.clone();
        let Some(own) = self.own(&old.name) else { return };
        let has_latency = own.umasks.iter().any(|umask| umask.flags.contains(UmaskFlags::LATENCY));
        let is_front_end = own.flags.contains(EventFlags::FRONTEND);
        for umask in own.umasks.iter_mut().filter(|it| is_front_end && intel::BUBBLE_LENGTH.read(it.code) != 0) {
            umask.flags |= UmaskFlags::THRESHOLD;
        }
        let applies = |key: &&String| match modifier_name(key) {
            "ldlat" => has_latency,
            "fe_thres" => is_front_end,
            _ => false,
        };
        if let Some(key) = old.modifiers.iter().flatten().find(applies).filter(|key| !usual.contains(key)) {
            own.modifiers = Some(usual.into_iter().chain([key.clone()]).collect());
        }
    }

    /// Lets a number stand for the umasks, under the selector that it had, but for the bits that Intel has given up.
    fn allow_numbers(&mut self, old: &Event) {
        let kind = old.flags & SECOND_REGISTER;
        let Some(own) = self.own(&old.name).filter(|own| own.detail.select.is_none()) else { return };
        if own.flags & SECOND_REGISTER != kind {
            return;
        }
        let (before, now) = if kind.is_empty() { [x86::EVENT.read(old.code); 2].into() } else { (old.code, own.code) };
        // Intel's list does not vouch for an event that was put together here, so only unchanged umasks do.
        let is_intels = own.umasks.iter().any(|umask| !umask.flags.contains(UmaskFlags::HABIT));
        let is_evidence = |umask: &Umask| {
            is_intels
                || umask_named(old, &umask.name).is_some_and(|it| configuration(old, it) == configuration(own, umask))
        };
        let Some(in_use) = bits_under(own, now, is_evidence) else { return };
        // The selector 0 is no event: each of its numbers is a fixed counter.
        let once_in_use = if now == 0 { u64::MAX } else { bits_under(old, before, |_| true).unwrap_or(0) };
        (own.detail.select, own.detail.extra[1]) = (Some(now as u16), once_in_use & !in_use);
    }

    /// Adds an event that this core lacks, if it is kept or has another name.
    fn add_event(&mut self, old: &Event, copies: &Budget) -> Result<(), String> {
        if event_named(&self.table.events, &old.name).is_some() {
            return Ok(());
        }
        let target = self.other_name(&old.name).and_then(|name| event_named(&self.table.events, name));
        let mut event = match target.filter(|target| target.detail.alias.is_none()) {
            _ if self.is_kept(&old.name) => self.kept(old),
            Some(target) if target.flags & SECOND_REGISTER != old.flags & SECOND_REGISTER => return Ok(()),
            Some(target) if old.flags.contains(EventFlags::OFFCORE) && old.detail.alias.is_none() => {
                self.on_register_of(old, target)
            }
            Some(target) => {
                Event { detail: Detail { alias: Some(target.name.clone()), ..Detail::default() }, ..target.clone() }
            }
            None => return Ok(()),
        };
        (event.origin, event.name, event.text) = (self.table.origin.clone(), old.name.clone(), None);
        event.flags -= EventFlags::UNLISTED;
        event.umasks.iter_mut().for_each(|umask| umask.flags |= UmaskFlags::HABIT);
        copies.spend_on_event(&event)?;
        // Only its umasks tell it from an event of the vendor's.
        self.table.events.extend((!event.umasks.is_empty()).then_some(event));
        Ok(())
    }

    /// The old event as it is, with the modifiers that this core has.
    fn kept(&self, old: &Event) -> Event {
        let mut event = old.clone();
        event.modifiers.iter_mut().for_each(|keys| keys.retain(|key| self.table.modifiers.contains(key)));
        event
    }

    /// This core's offcore event, with the code by which the old one chose between the two registers.
    fn on_register_of(&self, old: &Event, offcore: &Event) -> Event {
        let mut event = Event { code: old.code, ..offcore.clone() };
        event.detail.select = offcore.detail.select.map(|_| old.code as u16);
        // Only the first register has the highest bit.
        event.umasks.retain(|umask| 64 - umask.code.leading_zeros() <= self.pmu.offcore_bits.into());
        event
    }
}

/// All bits of the numbers that could be written for an event's umasks with this selector, if it has any.
fn bits_under(event: &Event, selector: u64, is_wanted: impl Fn(&Umask) -> bool) -> Option<u64> {
    let split = |umask| match configuration(event, umask) {
        whole if event.flags.intersects(SECOND_REGISTER) => whole,
        (config, _) => (x86::EVENT.read(config), x86::UMASK.read(config)),
    };
    let umasks = event.umasks.iter().filter(|umask| umask.detail.alias.is_none() && is_wanted(umask));
    umasks.map(split).filter(|(own, _)| *own == selector).map(|(_, number)| number).reduce(|all, number| all | number)
}

fn is_omitted(habits: &[&Habits], name: &str) -> bool {
    habits.iter().flat_map(|habits| &habits.omitted).any(|omitted| omitted.eq_ignore_ascii_case(name))
}

fn event_named<'a>(events: &'a [Event], name: &str) -> Option<&'a Event> {
    events.iter().find(|event| event.name.eq_ignore_ascii_case(name))
}

fn umask_named<'a>(event: &'a Event, name: &str) -> Option<&'a Umask> {
    event.umasks.iter().find(|umask| is_named(umask, name))
}

/// libpfm4 writes a vendor's dots as underscores.
fn is_named(umask: &Umask, name: &str) -> bool {
    let plain = |byte: u8| if byte == b'.' { b'_' } else { byte.to_ascii_uppercase() };
    umask.name.len() == name.len() && umask.name.bytes().map(plain).eq(name.bytes().map(plain))
}

/// What a umask of an Intel core encodes to by itself.
pub fn configuration(event: &Event, umask: &Umask) -> Configuration {
    let selector = umask.detail.select.map_or(event.code, u64::from);
    if event.flags.intersects(SECOND_REGISTER) {
        (selector, umask.code)
    } else {
        (selector | x86::UMASK_CODE.place(umask.code), umask.detail.extra[0])
    }
}

/// The reverse of [`configuration`]: the umask with the code and details that give this one.
fn configured(event: &Event, umask: Umask, (config, config1): Configuration) -> Umask {
    let (selector, code, extra) = if event.flags.intersects(SECOND_REGISTER) {
        (config, config1, 0)
    } else {
        (x86::EVENT.read(config), x86::UMASK_CODE.read(config), config1)
    };
    let select = (selector != event.code).then_some(selector as u16);
    Umask { code, detail: Detail { select, extra: [extra, 0, 0], ..Detail::default() }, ..umask }
}
