//! Puts one PMU's source together from the built-in rows and the loaded ones.

use rustc_hash::{FxHashMap, FxHashSet};

use libpfm_import::is_lossy_copy;
use libpfm_tables::source::{Descriptions, NameList, Origin, Table, TableError, VendorName};
use libpfm_tables::{Budget, Catalog, EventFlags, PmuFlags, Source, glob};

use super::folders::{Supply, VendorEvents};
use super::pmus::Candidate;

/// How many `like=` one list may lead through, which also ends a circle.
const MOST_LIKES: usize = 32;

type Texts = Vec<(String, String)>;

pub(super) struct Assembler<'a> {
    builtin: &'a Catalog,
    /// The later overrides the earlier.
    supplies: &'a [Supply],
    copies: Budget,
    /// Whether a file redefines a built-in modifier, which any PMU may have.
    changes_modifiers: bool,
}

impl<'a> Assembler<'a> {
    pub fn new(builtin: &'a Catalog, supplies: &'a [Supply]) -> Self {
        let keys: FxHashSet<_> = builtin.modifiers.iter().map(|row| builtin.name(row.key)).collect();
        let mut modifiers = supplies.iter().filter_map(Supply::tables).flat_map(|file| &file.modifiers);
        let changes_modifiers = modifiers.any(|modifier| keys.contains(modifier.key.as_str()));
        Self { builtin, supplies, copies: Budget::default(), changes_modifiers }
    }

    /// The PMU with a copy of each of its tables and lists, named `NAME@number` so that PMUs cannot clash.
    /// `None` for a built-in PMU that stays as it is.
    pub fn assemble(
        &self,
        number: usize,
        candidate: Candidate,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Source>, TableError> {
        if candidate.is_builtin && !self.changes(&candidate) {
            return Ok(None);
        }
        let mut source = Source::default();
        let mut pmu = candidate.pmu.clone();
        // The core's own list replaces the one that stood in for it.
        if pmu.flags.contains(PmuFlags::NAMES_FROM_DEVICE) && self.vendors_of(&candidate).next().is_some() {
            pmu.flags -= PmuFlags::NAMES_FROM_DEVICE;
            pmu.rules.iter_mut().for_each(|rule| rule.names = None);
        }
        for (at, rule) in pmu.rules.iter_mut().enumerate() {
            let origin = if rule.origin.file.is_empty() { &candidate.pmu.origin } else { &rule.origin };
            let too_much = |message| origin.error(message);
            // Once the budget is spent, nothing more is copied to find that out.
            self.copies.spend(0).map_err(too_much)?;
            let own = |name: &str| format!("{name}@{number}.{at}");
            let table = rule.table.take().or_else(|| candidate.pmu.table.clone());
            if let Some(name) = &table {
                let variant = rule.variant.as_deref().or(candidate.pmu.variant.as_deref());
                let table = self.table(name, variant, origin)?;
                self.copies.spend_on_table(&table).map_err(too_much)?;
                source.tables.push(Table { name: own(name), ..table });
                self.describe(&mut source, name, own(name), self.vendor_texts(&candidate));
                rule.table = Some(own(name));
            }
            if !rule.is_part && (rule.names.is_some() || self.vendors_of(&candidate).next().is_some()) {
                let mut likes_left = MOST_LIKES;
                let list = self.list(rule.names.as_deref(), Some(&candidate), origin, &mut likes_left, warnings)?;
                let name = rule.names.take().unwrap_or_else(|| candidate.pmu.name.clone());
                self.describe(&mut source, &name, own(&name), list.texts);
                let list = NameList {
                    origin: list.origin,
                    name: own(&name),
                    rows: list.rows.into_iter().flatten().collect(),
                    ..NameList::default()
                };
                self.copies.spend_on_list(&list).map_err(too_much)?;
                source.name_lists.push(list);
                rule.names = Some(own(&name));
            }
        }
        pmu.table = pmu.rules.iter().find(|rule| !rule.is_part).and_then(|rule| rule.table.clone());
        source.pmus.push(pmu);
        Ok(Some(source))
    }

    fn files(&self) -> impl DoubleEndedIterator<Item = &Source> {
        self.supplies.iter().filter_map(Supply::tables)
    }

    fn vendors_of(&self, candidate: &Candidate) -> impl Iterator<Item = &VendorEvents> {
        self.supplies.iter().filter_map(Supply::vendor).filter(|vendor| candidate.rows_in(vendor).next().is_some())
    }

    fn changes(&self, candidate: &Candidate) -> bool {
        let is_changed = |name: &String| {
            self.files().any(|file| {
                file.tables.iter().any(|table| table.name == *name)
                    || file.name_lists.iter().any(|list| list.name == *name)
                    || file.descriptions.iter().any(|section| applies(section, name))
            })
        };
        let mut names = candidate.pmu.rules.iter().flat_map(|rule| rule.table.iter().chain(&rule.names));
        self.changes_modifiers || names.any(is_changed) || self.vendors_of(candidate).next().is_some()
    }

    fn table(&self, name: &str, variant: Option<&str>, origin: &Origin) -> Result<Table, TableError> {
        let loaded = self.files().flat_map(|file| &file.tables).rfind(|table| table.name == name).cloned();
        loaded.or_else(|| self.builtin.table_named(name, variant)).ok_or_else(|| {
            let variant =
                variant.map_or_else(|| "without a variant".to_owned(), |name| format!("with the variant `{name}`"));
            origin.error(format_args!("there is no table `{name}` {variant}"))
        })
    }

    /// A list as the supplies leave it. With a candidate, the vendors' events for it are added.
    fn list(
        &self,
        name: Option<&str>,
        candidate: Option<&Candidate>,
        origin: &Origin,
        likes_left: &mut usize,
        warnings: &mut Vec<String>,
    ) -> Result<List, TableError> {
        let builtin = name.and_then(|name| self.builtin.list_named(name));
        let mut exists = name.is_none() || builtin.is_some();
        let (rows, descriptions) = builtin.unwrap_or_default();
        let mut list = List { origin: origin.clone(), texts: descriptions.rows, ..List::default() };
        list.set_rows(rows);
        for supply in self.supplies {
            if let (Some(vendor), Some(candidate)) = (supply.vendor(), candidate) {
                list.add_vendors(vendor, candidate);
            }
            let sections = supply.tables().into_iter().flat_map(|file| &file.name_lists);
            for section in sections.filter(|section| Some(section.name.as_str()) == name) {
                let mut is_by_name = false;
                if let Some(like) = &section.like {
                    let too_long = || section.origin.error(format_args!("`{}` is like itself", section.name));
                    *likes_left = likes_left.checked_sub(1).ok_or_else(too_long)?;
                    let other = self.list(Some(like), None, &section.origin, likes_left, warnings)?;
                    is_by_name = other.rows.iter().flatten().is_sorted_by_key(|row| &row.name);
                    list.texts.splice(..0, other.texts);
                    list.add(other.rows.into_iter().flatten().collect());
                }
                for name in &section.removed {
                    match list.positions.remove(&name.to_ascii_uppercase()) {
                        Some(at) => list.rows[at] = None,
                        None => warnings.push(
                            section
                                .origin
                                .error(format_args!("`{}` has no `{name}` to remove", section.name))
                                .to_string(),
                        ),
                    }
                }
                list.add(section.rows.clone());
                if is_by_name {
                    let mut rows: Vec<_> = list.rows.drain(..).flatten().collect();
                    rows.sort_by(|a, b| a.name.cmp(&b.name));
                    list.set_rows(rows);
                }
                list.origin = section.origin.clone();
                exists = true;
            }
        }
        if exists {
            Ok(list)
        } else {
            Err(origin.error(format_args!("no name list is named `{}`", name.unwrap_or(""))))
        }
    }

    /// The vendors' descriptions, for the events of libpfm4's that have the same names.
    fn vendor_texts(&self, candidate: &Candidate) -> Texts {
        let rows = self.vendors_of(candidate).flat_map(|vendor| candidate.rows_in(vendor));
        rows.filter_map(text_of).collect()
    }

    /// Gives the copy `own` of a table or list these texts, and over them what the files say of `name`.
    fn describe(&self, source: &mut Source, name: &str, own: String, texts: Texts) {
        let section = |rows| Descriptions { patterns: vec![own.clone()], rows, ..Descriptions::default() };
        let rows_for = |sections: fn(&Source) -> &Vec<Descriptions>| -> Texts {
            let applying = self.files().flat_map(sections).filter(|section| applies(section, name));
            applying.flat_map(|section| section.rows.clone()).collect()
        };
        source.descriptions.extend([section(texts), section(rows_for(|file| &file.descriptions))]);
        source.scoped_glossaries.push(section(rows_for(|file| &file.scoped_glossaries)));
    }
}

fn applies(section: &Descriptions, name: &str) -> bool {
    section.patterns.iter().any(|pattern| glob::matches(pattern, name))
}

fn text_of(row: &VendorName) -> Option<(String, String)> {
    Some((row.name.clone(), row.text.clone()?))
}

#[derive(Default)]
struct List {
    origin: Origin,
    /// A removed row leaves a gap.
    rows: Vec<Option<VendorName>>,
    /// By upper-case name.
    positions: FxHashMap<String, usize>,
    texts: Texts,
}

impl List {
    fn set_rows(&mut self, rows: Vec<VendorName>) {
        self.positions = rows.iter().map(|row| row.name.to_ascii_uppercase()).zip(0..).collect();
        self.rows = rows.into_iter().map(Some).collect();
    }

    /// Each row takes the place of the one with its name, or goes to the end.
    fn add(&mut self, rows: Vec<VendorName>) {
        self.merge(rows, |old, new| *old = new);
    }

    fn add_vendors(&mut self, vendor: &VendorEvents, candidate: &Candidate) {
        let rows: Vec<_> = candidate.rows_in(vendor).cloned().collect();
        let Some(unit) = candidate.unit.as_ref().filter(|_| !rows.is_empty()) else { return };
        if vendor.is_whole {
            self.set_rows(Vec::new());
        }
        self.merge(rows, |old, new| {
            if !(vendor.is_lossy && is_lossy_copy(unit, new.config, old.config)) {
                old.config = new.config;
            }
            if !vendor.lacks_config1 {
                old.config1 = new.config1;
            }
            // Linux's files lack the lists for a core without SMT.
            if !(vendor.is_lossy && new.counters.is_empty()) {
                old.counters = new.counters;
            }
            // Linux's files do not say which events are speculative, nor always which are precise.
            old.flags = new.flags | if vendor.is_lossy { old.flags } else { old.flags & EventFlags::PEBS };
        });
        self.origin = vendor.origin.clone();
    }

    fn merge(&mut self, rows: Vec<VendorName>, replace: impl Fn(&mut VendorName, VendorName)) {
        for row in rows {
            self.texts.extend(text_of(&row));
            let at = *self.positions.entry(row.name.to_ascii_uppercase()).or_insert(self.rows.len());
            match self.rows.get_mut(at) {
                Some(Some(old)) => replace(old, row),
                _ => self.rows.push(Some(row)),
            }
        }
    }
}
