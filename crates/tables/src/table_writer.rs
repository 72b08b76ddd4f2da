//! Writes the rows of tables, with a description for each event and umask.

use rustc_hash::FxHashSet;

use crate::check::check_table;
use crate::describe::{Glossary, Written};
use crate::pool::{Runs, Strings};
use crate::rows::*;
use crate::source::*;
use crate::{Catalog, EventFlags, ModifierFlags, UmaskFlags, tag};

/// Stands for a required modifier that the event does not have, so that it is never given.
const UNKNOWN_MODIFIER: u16 = 1 << 15;

pub struct TableWriter<'a> {
    source: &'a Source,
    glossary: Glossary<'a>,
    pub names: Strings,
    pub texts: Strings,
    tables: Vec<TableRow>,
    events: Runs<EventRow>,
    umasks: Runs<UmaskRow>,
    defaults: Runs<U16>,
    details: Runs<DetailRow>,
    modifiers: Runs<ModifierRow>,
}

impl<'a> TableWriter<'a> {
    pub fn new(source: &'a Source) -> Self {
        let mut details = Runs::default();
        details.add(vec![DetailRow::default()]);
        Self {
            source,
            glossary: Glossary::new(&source.glossary),
            names: Strings::new(),
            texts: Strings::new(),
            tables: Vec::new(),
            events: Runs::default(),
            umasks: Runs::default(),
            defaults: Runs::default(),
            details,
            modifiers: Runs::default(),
        }
    }

    /// Returns the table's number.
    pub fn add(&mut self, table: &Table, variant: Option<&str>) -> Result<u16, TableError> {
        check_table(table)?;
        self.glossary.enter(&self.source.scoped_glossaries, &table.name);
        let written = Written::for_table(&self.source.descriptions, &table.name);
        let modifiers = self.modifier_run(&table.modifiers, &table.origin)?;
        let events = table.events.iter().map(|event| self.event(table, event, modifiers, &written));
        let events = events.collect::<Result<Vec<_>, _>>()?;
        let listed = events.iter().filter(|event| event.is_listed()).count() as u16;
        let first_listed = events.iter().position(|event| event.is_listed()).unwrap_or(0) as u16;
        let row = TableRow {
            name: self.names.add(&table.name),
            variant: variant.map_or_else(Span::default, |variant| self.names.add(variant)),
            events: self.events.add(events),
            modifiers,
            listed: listed.into(),
            first_listed: first_listed.into(),
            ..TableRow::default()
        };
        self.tables.push(row);
        u16::try_from(self.tables.len())
            .map(|count| count - 1)
            .map_err(|_| table.origin.error("there are too many tables"))
    }

    pub fn finish(mut self, catalog: &mut Catalog) {
        // Tables that are compiled at run time take their modifiers and their glossary from this catalogue.
        for modifier in &self.source.modifiers {
            let row = self.modifier(modifier);
            self.modifiers.add(vec![row]);
        }
        let entries = self.source.glossary.iter();
        catalog.glossary = entries
            .map(|(word, meaning)| GlossaryRow { word: self.texts.add(word), meaning: self.texts.add(meaning) })
            .collect();
        catalog.names = self.names.pool.into();
        catalog.texts = self.texts.pool.into();
        catalog.tables = self.tables.into();
        catalog.events = self.events.rows.into();
        catalog.umasks = self.umasks.rows.into();
        catalog.defaults = self.defaults.rows.into();
        catalog.details = self.details.rows.into();
        catalog.modifiers = self.modifiers.rows.into();
    }

    fn event(
        &mut self,
        table: &Table,
        event: &Event,
        usual_modifiers: Span,
        written: &Written,
    ) -> Result<EventRow, TableError> {
        let keys = event.modifiers.as_deref().unwrap_or(&table.modifiers);
        let modifiers = match &event.modifiers {
            Some(keys) => self.modifier_run(keys, &event.origin)?,
            None => usual_modifiers,
        };
        let spellings: FxHashSet<&str> = event.umasks.iter().map(|umask| umask.name.as_str()).collect();
        let umasks = event.umasks.iter().map(|umask| self.umask(event, umask, keys, &spellings, written)).collect();
        let mut flags = event.flags;
        let has_pebs_umask = event.umasks.iter().any(|umask| umask.flags.contains(UmaskFlags::PEBS));
        if flags.contains(EventFlags::PEBS) || has_pebs_umask {
            flags |= EventFlags::PRECISE;
        }
        let of_target = || written.get(event.detail.alias.as_deref()?);
        let written = written.get(&event.name).or(event.text.as_deref()).or_else(of_target);
        let text = written.map_or_else(|| self.spelled_out(&event.name), str::to_owned);
        let rows = self.modifiers.rows[modifiers.range()].iter().enumerate();
        let is_raw_only = |row: &ModifierRow| row.level != 0 || row.flags().contains(ModifierFlags::RAW_ONLY);
        let in_perf_layers = rows.fold(0, |bits, (position, row)| bits | u16::from(!is_raw_only(row)) << position);
        let is_default = |(_, umask): &(u16, &Umask)| umask.flags.intersects(UmaskFlags::DEFAULT | UmaskFlags::IMPLIED);
        let defaults = (0..).zip(&event.umasks).filter(is_default).map(|(position, _)| position.into()).collect();
        Ok(EventRow {
            defaults: self.defaults.add(defaults),
            listed_modifiers: [(1 << modifiers.len()) - 1, in_perf_layers].map(Into::into),
            name: self.names.add(&event.name),
            text: self.texts.add(&text),
            umasks: self.umasks.add(umasks),
            modifiers,
            code: event.code.into(),
            detail: self.detail(&event.detail, keys),
            flags: flags.bits().into(),
            named_umasks: (event.umasks.iter().filter(|umask| !umask.name.is_empty()).count() as u16).into(),
            groups: event
                .umasks
                .iter()
                .fold(flags.contains(EventFlags::LOST_UMASKS).into(), |groups, umask| groups | 1 << umask.group),
        })
    }

    fn spelled_out(&self, name: &str) -> String {
        match name.split_once('.') {
            Some((event, umask)) => self.glossary.umask(event, umask),
            None => self.glossary.event(name),
        }
    }

    fn umask(
        &mut self,
        event: &Event,
        umask: &Umask,
        keys: &[String],
        spellings: &FxHashSet<&str>,
        written: &Written,
    ) -> UmaskRow {
        let (name, dots) = without_dots(&umask.name, spellings);
        let of_umask = |name: &str| written.get(&format!("{}:{name}", event.name));
        let text = match of_umask(&name).or(umask.text.as_deref()).or_else(|| of_umask(umask.detail.alias.as_deref()?))
        {
            _ if name.is_empty() => String::new(),
            Some(text) => text.to_owned(),
            None => self.glossary.umask(&event.name, &umask.name),
        };
        UmaskRow {
            tag: tag(name.as_bytes()).into(),
            name: self.names.add(&name),
            text: self.texts.add(&text),
            code: umask.code.into(),
            detail: self.detail(&umask.detail, keys),
            flags: umask.flags.bits().into(),
            dots: dots.into(),
            group: umask.group,
        }
    }

    fn detail(&mut self, detail: &Detail, keys: &[String]) -> U32 {
        let bit = |name: &String| {
            keys.iter().position(|key| modifier_name(key) == name).map_or(UNKNOWN_MODIFIER, |at| 1 << at)
        };
        let bits = |names: &[String]| names.iter().fold(0, |bits, name| bits | bit(name));
        let row = DetailRow {
            alias: detail.alias.as_deref().map_or_else(Span::default, |alias| self.names.add(alias)),
            extra: detail.extra.map(Into::into),
            number: detail.number.into(),
            locks: bits(&detail.locks).into(),
            requires: bits(&detail.requires).into(),
            select: detail.select.map_or(0, |select| select.wrapping_add(1)).into(),
            needs_groups: detail.needs_group.map_or(0, |group| 1 << (group & 7)),
        };
        if row == DetailRow::default() { U32::ZERO } else { self.details.add(vec![row]).first }
    }

    fn modifier_run(&mut self, keys: &[String], origin: &Origin) -> Result<Span, TableError> {
        let mut rows = Vec::new();
        for key in keys {
            let modifier = self.source.modifiers.iter().rfind(|modifier| modifier.key == *key);
            rows.push(
                self.modifier(modifier.ok_or_else(|| origin.error(format_args!("no modifier is named `{key}`")))?),
            );
        }
        Ok(self.modifiers.add(rows))
    }

    fn modifier(&mut self, modifier: &Modifier) -> ModifierRow {
        ModifierRow {
            tag: tag(modifier.name().as_bytes()).into(),
            name: self.names.add(modifier.name()),
            key: self.names.add(&modifier.key),
            text: self.texts.add(&modifier.text),
            field: modifier.field,
            sets: modifier.sets,
            shown: modifier.shown,
            min: modifier.min.into(),
            max: modifier.max.into(),
            code: modifier.code,
            flags: modifier.flags.bits(),
            level: modifier.level,
        }
    }
}

/// libpfm4 spells a vendor's further dots as underscores. A name keeps its dots where that would lose something.
fn without_dots(name: &str, siblings: &FxHashSet<&str>) -> (String, u16) {
    let plain = name.replace('.', "_");
    let separators = name.chars().filter(|c| matches!(c, '.' | '_'));
    let dots = separators
        .enumerate()
        .filter(|(_, c)| *c == '.')
        .try_fold(0, |dots, (at, _)| Some(dots | 1u16.checked_shl(at as u32)?));
    match dots {
        Some(dots) if !siblings.contains(plain.as_str()) => (plain, dots),
        _ => (name.to_owned(), 0),
    }
}
