//! Turns compiled rows back into their source, so that tables loaded at run time can build on the built-in ones.

use std::collections::BTreeSet;

use crate::driver::Driver;
use crate::extension::{configuration, has_umasks, join};
use crate::rows::*;
use crate::source::*;
use crate::{Catalog, Encoder, EventFlags, Fact, LayerModifiers, UmaskFlags, UnknownKeys, WithoutDevice, habits};

/// A variant that no PMU has, which keeps a hole a hole.
const NO_VARIANT: &str = "-";

impl Catalog {
    /// A PMU with its rules, which name tables and lists of this catalogue.
    pub fn pmu_source(&self, row: &PmuRow) -> Pmu {
        let rules = self.rules_of(row);
        let extension = rules.iter().find_map(|rule| self.tables.get(usize::from(rule.extension.get())));
        Pmu {
            ids: self.box_ids[row.ids.range()].iter().map(|id| id.get()).collect(),
            first_box: row.first_box.get(),
            order: Some(row.order.get()),
            arches: row.arches.get(),
            flags: row.flags(),
            table: self.table_name(row.table.get()).map(str::to_owned),
            variant: self.table_variant(row.table.get()).or_else(|| self.table_variant(rules.first()?.table.get())),
            modifiers: extension.map(|table| self.modifier_keys(table.modifiers)),
            layer: LayerModifiers::from_bits_retain(row.layer.get()),
            devices: self.name(row.devices).to_owned(),
            fixed_devices: self.name(row.fixed_devices).to_owned(),
            without_device: WithoutDevice::from_byte(row.without_device),
            plm: row.plm,
            counters: row.counters.get(),
            fixed_counters: row.fixed_counters.get(),
            max_codes: row.max_codes,
            offcore_bits: row.offcore_bits,
            rules: rules.iter().map(|rule| self.rule_source(rule)).collect(),
            ..Pmu::new(self.name(row.name), self.text(row.label).as_str(), row.pmu_type(), row.encoder())
        }
    }

    fn rule_source(&self, row: &RuleRow) -> Rule {
        let condition = |row: &ConditionRow| {
            let fact = Fact::from_byte(row.fact);
            if fact.is_text() {
                return Condition { fact, ranges: Vec::new(), pattern: self.name(row.accepted).to_owned() };
            }
            let ranges = self.ranges[row.accepted.range()].iter().map(|range| range.low.get()..=range.high.get());
            Condition { fact, ranges: ranges.collect(), pattern: String::new() }
        };
        Rule {
            origin: Origin::default(),
            is_part: row.is_part != 0,
            conditions: self.conditions[row.conditions.range()].iter().map(condition).collect(),
            table: self.table_name(row.table.get()).map(str::to_owned),
            variant: self.table_variant(row.table.get()),
            needs_device: row.needs_device != 0,
            no_filter: row.no_filter != 0,
            counters: row.counters,
            names: self.table_name(row.extension.get()).map(str::to_owned),
            devices: Some(self.name(row.devices).to_owned()),
        }
    }

    /// The name of a table, or of the list that an extension was made of.
    fn table_name(&self, table: u16) -> Option<&str> {
        self.tables.get(usize::from(table)).map(|table| self.name(table.name))
    }

    fn table_variant(&self, table: u16) -> Option<String> {
        let variant = self.name(self.tables.get(usize::from(table))?.variant);
        (!variant.is_empty()).then(|| variant.to_owned())
    }

    /// A table as the PMUs of one variant see it, with every description written out.
    pub fn table_named(&self, name: &str, variant: Option<&str>) -> Option<Table> {
        let is_it = |&table: &u16| {
            self.table_name(table) == Some(name)
                && self.name(self.tables[usize::from(table)].variant) == variant.unwrap_or("")
        };
        self.rules.iter().map(|rule| rule.table.get()).find(is_it).map(|table| self.table_source(table))
    }

    fn table_source(&self, table: u16) -> Table {
        let Some(row) = self.tables.get(usize::from(table)) else { return Table::default() };
        Table {
            origin: Origin::default(),
            name: self.name(row.name).to_owned(),
            modifiers: self.modifier_keys(row.modifiers),
            events: self.events_of(table).iter().map(|event| self.event_source(event)).collect(),
        }
    }

    fn event_source(&self, row: &EventRow) -> Event {
        let modifiers = self.modifier_keys(row.modifiers);
        let umask = |row: &UmaskRow| Umask {
            line: 0,
            name: self.vendor_spelling(row),
            code: row.code.get(),
            flags: row.flags(),
            group: row.group,
            detail: self.detail_source(self.detail(row.detail), &modifiers),
            text: self.written(row.text),
        };
        let mut detail = self.detail_source(self.detail(row.detail), &modifiers);
        detail.only.extend(row.flags().contains(EventFlags::HOLE).then(|| NO_VARIANT.to_owned()));
        Event {
            origin: Origin::default(),
            name: self.name(row.name).to_owned(),
            code: row.code.get(),
            flags: row.flags() - EventFlags::PRECISE,
            umasks: self.umasks[row.umasks.range()].iter().map(umask).collect(),
            modifiers: Some(modifiers),
            detail,
            text: self.written(row.text),
        }
    }

    fn written(&self, text: Span) -> Option<String> {
        (!text.is_empty()).then(|| self.text(text).as_str().to_owned())
    }

    fn detail_source(&self, row: &DetailRow, modifiers: &[String]) -> Detail {
        // A bit beyond the event's modifiers stands for one that it does not have.
        let name = |bit: usize| modifiers.get(bit).map_or("", |key| modifier_name(key)).to_owned();
        let names = |bits: u16| (0..16).filter(|bit| bits >> bit & 1 == 1).map(name).collect();
        Detail {
            alias: (!row.alias.is_empty()).then(|| self.name(row.alias).to_owned()),
            extra: row.extra.map(|word| word.get()),
            select: row.select().map(|select| select as u16),
            locks: names(row.locks.get()),
            requires: names(row.requires.get()),
            needs_group: row.needs_groups.checked_ilog2().map(|group| group as u8),
            number: row.number.get(),
            only: Vec::new(),
            unaliased: Vec::new(),
        }
    }

    /// The rows of a vendor's list, and the descriptions that it was compiled with.
    pub fn list_named(&self, name: &str) -> Option<(Vec<VendorName>, Descriptions)> {
        let mut rules = self.pmus.iter().flat_map(|pmu| self.rules_of(pmu).iter().map(move |rule| (pmu, rule)));
        let (pmu, rule) = rules.find(|(_, rule)| self.table_name(rule.extension.get()) == Some(name))?;
        let (base, extension) = (self.table_source(rule.table.get()), self.table_source(rule.extension.get()));
        let mut rows = Vec::new();
        let mut texts = Vec::new();
        let mut add = |name, (config, config1), flags| {
            let counters = self.vendors_counters(rule.extension.get(), pmu.encoder(), config).unwrap_or_default();
            rows.push(VendorName { name, config, config1, counters, flags, text: None });
        };
        let has_umasks = has_umasks(pmu.encoder());
        // An event with a dot in its name repeats a umask of another.
        for event in extension.events.iter().filter(|event| !(has_umasks && event.name.contains('.'))) {
            texts.extend(event.text.clone().map(|text| (event.name.clone(), text)));
            let flags = event.flags & (EventFlags::PEBS | EventFlags::SPECULATIVE);
            if let Some(twin) = event.detail.alias.as_ref().filter(|_| event.umasks.is_empty()) {
                if let Some((twin, umask)) = find(&base, twin)
                    && let Some(configuration) = configuration(pmu.encoder(), twin, umask)
                {
                    add(event.name.clone(), configuration, flags);
                }
            } else if event.umasks.is_empty() {
                add(event.name.clone(), (event.code, event.detail.extra[0]), flags);
            }
            for umask in &event.umasks {
                let name = format!("{}.{}", event.name, umask.name).trim_end_matches('.').to_owned();
                texts.extend(umask.text.clone().map(|text| (name.clone(), text)));
                // Habits are derived again from the rows that the vendor has.
                if umask.flags.contains(UmaskFlags::HABIT) {
                    continue;
                }
                let number = umask.detail.select.map_or(event.code, u64::from);
                let configuration = match pmu.encoder() {
                    Encoder::Intel => habits::configuration(event, umask),
                    encoder => (join(encoder, number, umask.code), umask.detail.extra[0]),
                };
                let mut flags = flags;
                flags.set(EventFlags::PEBS, umask.flags.contains(UmaskFlags::PEBS));
                add(name, configuration, flags);
            }
        }
        // Compiling moved the unlisted events to the end; the imported lists of x86 are sorted.
        if has_umasks {
            rows.sort_by(|a, b| a.name.cmp(&b.name));
        }
        Some((rows, Descriptions { rows: texts, ..Descriptions::default() }))
    }

    /// Every modifier and the glossary, to which tables may refer.
    pub fn vocabulary_source(&self) -> Source {
        let modifier = |row: &ModifierRow| Modifier {
            key: self.name(row.key).to_owned(),
            code: row.code,
            flags: row.flags(),
            level: row.level,
            field: row.field,
            sets: row.sets,
            shown: row.shown,
            min: row.min.get(),
            max: row.max.get(),
            text: self.text(row.text).as_str().to_owned(),
        };
        let mut modifiers: Vec<_> = self.modifiers.iter().map(modifier).collect();
        modifiers.sort_by(|a, b| a.key.cmp(&b.key));
        modifiers.dedup_by(|a, b| a.key == b.key);
        Source { modifiers, glossary: self.glossary_for_source(), ..Source::default() }
    }

    /// Gives a source the habits of these PMUs, those of the `files` before its own, and the tables that they name.
    pub fn lend_habits(&self, pmus: &[&Pmu], files: &[&Source], source: &mut Source) {
        let mut own = Source::default();
        // The text was parsed once before.
        _ = own.parse("habits", &String::from_utf8_lossy(&self.habits), UnknownKeys::Refuse);
        let sections = files.iter().rev().flat_map(|file| &file.habits).chain(&own.habits);
        source.habits.extend(sections.filter(|habits| pmus.iter().any(|pmu| habits.applies_to(pmu))).cloned());
        for name in BTreeSet::from_iter(source.habits.iter().flat_map(|habits| &habits.tables)) {
            source.tables.extend(self.table_named(name, None));
        }
    }

    /// A `driver` section, which is parsed anew at each call.
    pub fn driver(&self, row: &DriverRow) -> Driver {
        let mut source = Source::default();
        // The text was parsed once before. It may have keys that a user's file is allowed to have.
        let parsed = source.parse("drivers", self.driver_part(row.text, row.end), UnknownKeys::Ignore);
        parsed.ok().and_then(|()| source.drivers.pop()).unwrap_or_default()
    }

    pub fn driver_name(&self, row: &DriverRow) -> &str {
        self.driver_part(row.name, row.devices)
    }

    /// Whether a driver may serve the device of this name. Its `match` rows have the last word.
    pub fn may_serve(&self, row: &DriverRow, device: &str) -> bool {
        self.driver_part(row.devices, row.text).lines().any(|pattern| crate::glob::matches(pattern, device))
    }

    fn driver_part(&self, start: U32, end: U32) -> &str {
        str::from_utf8(&self.driver_text[start.get() as usize..end.get() as usize]).unwrap_or_default()
    }

    fn modifier_keys(&self, modifiers: Span) -> Vec<String> {
        self.modifiers[modifiers.range()].iter().map(|row| self.name(row.key).to_owned()).collect()
    }
}

/// What `EVENT` or `EVENT:UMASK` names.
fn find<'a>(table: &'a Table, spelling: &str) -> Option<(&'a Event, Option<&'a Umask>)> {
    let (event, umask) = spelling.split_once(':').unwrap_or((spelling, ""));
    let event = table.events.iter().find(|other| other.name == event && !other.flags.contains(EventFlags::HOLE))?;
    Some((event, event.umasks.iter().find(|other| other.name == umask)))
}
