//! Compiles the PMUs of a source, and through [`TableWriter`] the tables that they use.

use rustc_hash::FxHashMap;

use crate::check::{check_aliases, check_pmus};
use crate::extension::extension;
use crate::pool::{Runs, span};
use crate::rows::*;
use crate::source::*;
use crate::table_writer::TableWriter;
use crate::{Catalog, Encoder, EventFlags, PmuFlags, PmuType, counter_lists, habits};

/// Places in the search order of PMUs that state none. `ix86arch`, `perf` and `perf_raw` stand at 9000.
const OWN_CORE: u16 = 8000;
const FALLBACK_CORE: u16 = 8500;
/// An unknown core beside a little one is taken to be the bigger.
const LITTLE_CORE: u16 = 8600;
const OWN_OTHER: u16 = 10000;
const LAST_PLACE: usize = 499;
/// The order of a core that is smaller than all that we know.
pub const LAST_CORE: u16 = FALLBACK_CORE - 1;

/// How many name lists may be `like` one another in a row.
const LONGEST_CHAIN: usize = 32;

/// Checks a source and compiles it. Tables and name lists that no PMU uses are left out.
pub fn compile(source: &Source) -> Result<Catalog, TableError> {
    check_pmus(&source.pmus)?;
    source.tables.iter().try_for_each(check_aliases)?;
    let mut compiler = Compiler {
        pmus: &source.pmus,
        tables: by_name(&source.tables, |table| (&table.name, &table.origin))?,
        name_lists: by_name(&source.name_lists, |list| (&list.name, &list.origin))?,
        habits: &source.habits,
        writer: TableWriter::new(source),
        compiled: FxHashMap::default(),
        catalog: Catalog::default(),
        conditions: Runs::default(),
        ranges: Runs::default(),
    };
    let mut pmus: Vec<_> = source.pmus.iter().collect();
    pmus.sort_by_key(|pmu| order(pmu));
    // Detection reads these strings, so they go first, onto the same few pages.
    for equals in pmus.chunk_by(|a, b| order(a) == order(b)) {
        // Each gets a place of its own, which it keeps when it is compiled again at run time.
        for (place, pmu) in (0..).zip(equals) {
            compiler.add_pmu(pmu, pmu.order.unwrap_or(order(pmu) + LAST_PLACE.min(place) as u16));
        }
    }
    // Every full name has some of these.
    source.modifiers.iter().for_each(|modifier| _ = compiler.writer.names.add(modifier.name()));
    for (at, pmu) in pmus.iter().enumerate() {
        compiler.add_tables(at, pmu)?;
    }
    let Compiler { mut catalog, writer, conditions, ranges, .. } = compiler;
    catalog.conditions = conditions.rows.into();
    catalog.ranges = ranges.rows.into();
    add_drivers(source, &mut catalog);
    catalog.habits = source.habits.iter().flat_map(|habits| habits.text.bytes()).collect();
    writer.finish(&mut catalog);
    catalog.build_indexes();
    Ok(catalog)
}

/// A catalogue with no PMU, whose table 0 is this one. Any call may come here, so it needs far less stack than
/// [`compile`].
pub fn compile_table(table: &Table) -> Result<Box<Catalog>, TableError> {
    let source = Source::default();
    let (mut writer, mut catalog) = (Box::new(TableWriter::new(&source)), Box::<Catalog>::default());
    writer.add(table, None)?;
    writer.finish(&mut catalog);
    catalog.build_indexes();
    Ok(catalog)
}

fn order(pmu: &Pmu) -> u16 {
    pmu.order.unwrap_or(match pmu.pmu_type {
        PmuType::Core if pmu.flags.contains(PmuFlags::FALLBACK) => FALLBACK_CORE,
        PmuType::Core if pmu.flags.contains(PmuFlags::LITTLE) => LITTLE_CORE,
        PmuType::Core => OWN_CORE,
        _ => OWN_OTHER,
    })
}

fn by_name<T>(items: &[T], identify: impl Fn(&T) -> (&String, &Origin)) -> Result<FxHashMap<&str, &T>, TableError> {
    let mut map = FxHashMap::default();
    for item in items {
        let (name, origin) = identify(item);
        if map.insert(name.as_str(), item).is_some() {
            return Err(origin.error(format_args!("`{name}` is defined twice")));
        }
    }
    Ok(map)
}

/// A table, its PMU's and its row's variant, and for an extension the name list and its [`Compiler::first_alike`].
type TableKey<'a> = (Option<&'a str>, [Option<&'a str>; 2], Option<(&'a str, &'a str)>);

struct Compiler<'a> {
    pmus: &'a [Pmu],
    tables: FxHashMap<&'a str, &'a Table>,
    name_lists: FxHashMap<&'a str, &'a NameList>,
    habits: &'a [Habits],
    writer: TableWriter<'a>,
    compiled: FxHashMap<TableKey<'a>, u16>,
    catalog: Catalog,
    conditions: Runs<ConditionRow>,
    ranges: Runs<RangeRow>,
}

impl<'a> Compiler<'a> {
    fn add_pmu(&mut self, pmu: &Pmu, order: u16) {
        let at = self.catalog.pmus.len() as u16;
        let row = PmuRow {
            name: self.writer.names.add(&pmu.name),
            label: self.writer.texts.add(&pmu.label),
            devices: self.writer.names.add(&pmu.devices),
            fixed_devices: self.writer.names.add(&pmu.fixed_devices),
            ids: span(self.catalog.box_ids.len(), pmu.ids.len()),
            rules: span(self.catalog.rules.len(), pmu.rules.len()),
            first_box: pmu.first_box.into(),
            order: order.into(),
            arches: pmu.arches.into(),
            table: NONE.into(),
            flags: pmu.flags.bits().into(),
            layer: pmu.layer.bits().into(),
            counters: pmu.counters.into(),
            fixed_counters: pmu.fixed_counters.into(),
            pmu_type: pmu.pmu_type as u8,
            encoder: pmu.encoder as u8,
            without_device: pmu.without_device as u8,
            plm: pmu.plm,
            max_codes: pmu.max_codes,
            offcore_bits: pmu.offcore_bits,
            has_variants: 0,
        };
        self.catalog.pmus.to_mut().push(row);
        for (number, &id) in (u32::from(pmu.first_box)..).zip(&pmu.ids) {
            let numbered = |text: &str| text.replace('#', &number.to_string());
            let (name, label) =
                (self.writer.names.add(&numbered(&pmu.name)), self.writer.texts.add(&numbered(&pmu.label)));
            let ids = self.catalog.ids.to_mut();
            ids.resize(ids.len().max(usize::from(id) + 1), IdRow { pmu: NONE.into(), ..IdRow::default() });
            ids[usize::from(id)] = IdRow { name, label, pmu: at.into(), box_number: (number as u16).into() };
            self.catalog.box_ids.to_mut().push(id.into());
        }
        for rule in &pmu.rules {
            let conditions = rule.conditions.iter().map(|condition| self.condition(condition)).collect();
            let row = RuleRow {
                conditions: self.conditions.add(conditions),
                devices: self.writer.names.add(rule.devices.as_deref().unwrap_or(&pmu.devices)),
                table: NONE.into(),
                extension: NONE.into(),
                is_part: rule.is_part.into(),
                needs_device: rule.needs_device.into(),
                no_filter: rule.no_filter.into(),
                counters: rule.counters,
            };
            self.catalog.rules.to_mut().push(row);
        }
    }

    fn condition(&mut self, condition: &Condition) -> ConditionRow {
        let accepted = if condition.fact.is_text() {
            self.writer.names.add(&condition.pattern)
        } else {
            let rows = condition
                .ranges
                .iter()
                .map(|range| RangeRow { low: (*range.start()).into(), high: (*range.end()).into() });
            self.ranges.add(rows.collect())
        };
        ConditionRow { accepted, fact: condition.fact as u8 }
    }

    fn add_tables(&mut self, at: usize, pmu: &'a Pmu) -> Result<(), TableError> {
        self.catalog.pmus.to_mut()[at].table = self.table(pmu, pmu.table.as_deref(), None, None, &pmu.origin)?.into();
        for (at, rule) in self.catalog.pmus[at].rules.range().zip(&pmu.rules) {
            let base = rule.table.as_deref().or(pmu.table.as_deref());
            let refinement = rule.variant.as_deref().filter(|_| rule.variant != pmu.variant);
            self.catalog.rules.to_mut()[at].table = self.table(pmu, base, refinement, None, &rule.origin)?.into();
            if let Some(names) = &rule.names {
                self.catalog.rules.to_mut()[at].extension =
                    self.table(pmu, base, refinement, Some(names), &rule.origin)?.into();
            }
        }
        let row = self.catalog.pmus[at];
        let has_variants = self.catalog.rules_of(&row).iter().any(|rule| rule.table != row.table);
        self.catalog.pmus.to_mut()[at].has_variants = has_variants.into();
        Ok(())
    }

    /// Compiles the table `base`, or its extension by `names`, unless that is already done.
    fn table(
        &mut self,
        pmu: &'a Pmu,
        base: Option<&'a str>,
        refinement: Option<&'a str>,
        names: Option<&'a str>,
        origin: &Origin,
    ) -> Result<u16, TableError> {
        if base.is_none() && names.is_none() {
            return Ok(NONE);
        }
        let variant = pmu.variant.as_deref();
        let key = (base, [variant, refinement], names.map(|names| (names, self.first_alike(pmu))));
        if let Some(&table) = self.compiled.get(&key) {
            return Ok(table);
        }
        let mut table = match base {
            Some(name) => variant_of(self.written(name, origin)?, variant, refinement),
            None => Table::default(),
        };
        let mut rows = Vec::new();
        if let Some(name) = names {
            let list;
            (list, rows) = self.vendor_names(name, origin, 0)?;
            let base = table;
            table = extension(pmu, &base, list, &rows);
            self.adopt_habits(pmu, &base, &mut table)?;
            self.unlist_events_of_parts(pmu, &mut table);
        }
        let compiled = self.writer.add(&table, refinement.or(variant))?;
        self.catalog.counter_lists.to_mut().extend(counter_lists::compile(compiled, pmu.encoder, &rows));
        self.compiled.insert(key, compiled);
        Ok(compiled)
    }

    fn written(&self, name: &str, origin: &Origin) -> Result<&'a Table, TableError> {
        self.tables.get(name).copied().ok_or_else(|| origin.error(format_args!("no table is named `{name}`")))
    }

    fn adopt_habits(&self, pmu: &Pmu, base: &Table, extension: &mut Table) -> Result<(), TableError> {
        let sections: Vec<_> = self.habits.iter().filter(|habits| habits.applies_to(pmu)).collect();
        let (mut names, mut earlier) = (rustc_hash::FxHashSet::default(), Vec::new());
        for section in &sections {
            for name in section.tables.iter().filter(|name| names.insert(*name)) {
                earlier.push(variant_of(self.written(name, &section.origin)?, None, None));
            }
        }
        habits::adopt(pmu, base, extension, &sections, &earlier).map_err(|message| extension.origin.error(message))
    }

    /// The first PMU for which a list gives the same extension as for this one, so that they can share it.
    fn first_alike(&self, pmu: &'a Pmu) -> &'a str {
        let is_plain = |it: &Pmu| {
            it.encoder == Encoder::Arm
                && it.ids.is_empty()
                && it.rules.iter().all(|rule| !rule.is_part)
                && self.habits.iter().all(|habits| !habits.applies_to(it))
        };
        let is_alike = |other: &&Pmu| is_plain(other) && other.modifiers == pmu.modifiers;
        &is_plain(pmu).then(|| self.pmus.iter().find(is_alike)).flatten().unwrap_or(pmu).name
    }

    /// Which parts a PMU has depends on the host, so a vendor's name that any of them lists is not listed again.
    fn unlist_events_of_parts(&self, pmu: &Pmu, extension: &mut Table) {
        let parts = pmu.rules.iter().filter(|rule| rule.is_part).filter_map(|rule| rule.table.as_deref());
        for listed in parts.filter_map(|name| self.tables.get(name)).flat_map(|part| &part.events) {
            let twins = extension.events.iter_mut().filter(|event| event.name.eq_ignore_ascii_case(&listed.name));
            twins.for_each(|event| event.flags |= EventFlags::UNLISTED);
        }
    }

    /// A list's rows, with those that it takes from the list that it is `like`.
    fn vendor_names(
        &self,
        name: &str,
        origin: &Origin,
        depth: usize,
    ) -> Result<(&'a NameList, Vec<&'a VendorName>), TableError> {
        let list =
            *self.name_lists.get(name).ok_or_else(|| origin.error(format_args!("no name list is named `{name}`")))?;
        if depth > LONGEST_CHAIN {
            return Err(list
                .origin
                .error(format_args!("`{name}` is like itself, or in a chain of more than {LONGEST_CHAIN}")));
        }
        let mut rows: Vec<_> = list.rows.iter().collect();
        if let Some(like) = &list.like {
            let own = list.rows.iter().map(|row| &row.name).chain(&list.removed);
            let own: rustc_hash::FxHashSet<_> = own.map(|name| name.to_ascii_uppercase()).collect();
            let (_, inherited) = self.vendor_names(like, &list.origin, depth + 1)?;
            // A list that is sorted by name stays so. Any other keeps its order, and with that its events' indexes.
            let is_by_name = inherited.is_sorted_by_key(|row| &row.name);
            rows.splice(..0, inherited.into_iter().filter(|row| !own.contains(&row.name.to_ascii_uppercase())));
            if is_by_name {
                rows.sort_by_key(|row| &row.name);
            }
        }
        Ok((list, rows))
    }
}

/// The table as one PMU sees it. An event of another variant leaves a hole, and a umask vanishes.
/// The `refinement` is a `match` row's variant: its umasks replace those of the same name.
fn variant_of(table: &Table, variant: Option<&str>, refinement: Option<&str>) -> Table {
    let has = |variants: &[String], wanted| variants.iter().any(|other| Some(other.as_str()) == wanted);
    let is_among = |variants: &[String]| has(variants, variant) || has(variants, refinement);
    let applies = |detail: &Detail| detail.only.is_empty() || is_among(&detail.only);
    let mut table = table.clone();
    for event in &mut table.events {
        let had_umasks = !event.umasks.is_empty();
        let is_refined = |umask: &Umask| has(&umask.detail.only, refinement);
        let replaced = Vec::from_iter(event.umasks.iter().filter(|it| is_refined(it)).map(|it| it.name.clone()));
        event.umasks.retain(|umask| is_refined(umask) || (applies(&umask.detail) && !replaced.contains(&umask.name)));
        if had_umasks && event.umasks.is_empty() {
            event.flags |= EventFlags::LOST_UMASKS;
        }
        if is_among(&std::mem::take(&mut event.detail.unaliased)) {
            event.detail.alias = None;
        }
        event.flags.set(EventFlags::HOLE, !applies(&event.detail));
    }
    table
}

fn add_drivers(source: &Source, catalog: &mut Catalog) {
    let (rows, all) = (catalog.drivers.to_mut(), catalog.driver_text.to_mut());
    for driver in &source.drivers {
        let devices = String::from_iter(driver.device_patterns().flat_map(|pattern| [pattern, "\n"]));
        let [name, devices, text, end] = [&driver.name, &devices, &driver.text, ""].map(|part| {
            all.extend_from_slice(part.as_bytes());
            U32::new((all.len() - part.len()) as u32)
        });
        rows.push(DriverRow { name, devices, text, end });
    }
}
