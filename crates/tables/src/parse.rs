//! Reads the text of table files into a [`Source`].

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::driver::{self, Driver};
use crate::layout;
use crate::line::{Line, flag_named, number, range};
use crate::repeats::Repeats;
use crate::rows::Field;
use crate::source::*;
use crate::vocabulary::*;

/// The newest version of the format that this library reads.
pub const FORMAT_VERSION: u32 = 1;

/// What to do about a `key=value` that the format does not have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnknownKeys {
    Refuse,
    /// With a line in [`Source::warnings`].
    Ignore,
}

/// The section that indented rows belong to: always the last of its kind in the source.
enum Section {
    None,
    Modifiers,
    Pmu,
    /// With the place of each event, for `umasks=`.
    Table(FxHashMap<String, usize>),
    Names,
    Habits,
    Describe,
    Glossary,
    ScopedGlossary,
    Driver,
}

impl Source {
    /// Adds every `*.pfm` file in and below a folder, in the order of their paths.
    pub fn parse_folder(&mut self, folder: &Path) -> Result<(), TableError> {
        let failed = |path: &Path, error| Origin { file: path.to_string_lossy().into(), line: 0 }.error(error);
        let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let paths: BTreeSet<_> = paths.map_err(|error| failed(folder, error))?;
        for path in paths {
            if path.is_dir() {
                self.parse_folder(&path)?;
            } else if path.extension().is_some_and(|extension| extension == "pfm") {
                let text = fs::read_to_string(&path).map_err(|error| failed(&path, error))?;
                self.parse(&path.to_string_lossy(), &text, UnknownKeys::Refuse)?;
            }
        }
        Ok(())
    }

    /// Adds the sections of one file.
    pub fn parse(&mut self, file: &str, text: &str, unknown_keys: UnknownKeys) -> Result<(), TableError> {
        let mut origin = Origin { file: file.into(), line: 0 };
        let (mut section, copies) = (Section::None, Budget::default());
        let mut repeats = Repeats::default();
        for text in text.trim_start_matches('\u{feff}').lines() {
            origin.line += 1;
            self.parse_line(text, &origin, &mut section, &copies, unknown_keys)
                .map_err(|message| origin.error(message))?;
            if unknown_keys == UnknownKeys::Ignore {
                self.note_repeat(text, &origin, &section, &mut repeats);
            }
        }
        Ok(())
    }

    /// Warns if the line that was just read has the name of an earlier one. A table's rows are checked when it is compiled.
    fn note_repeat(&mut self, text: &str, origin: &Origin, section: &Section, repeats: &mut Repeats) {
        let mut words = text.split_ascii_whitespace().take_while(|word| !word.starts_with('#'));
        let Some(first) = words.next() else { return };
        let (name, earlier) = match (text.starts_with([' ', '\t']), section) {
            (true, Section::Names | Section::Modifiers | Section::Describe) => (first, repeats.row(first, origin.line)),
            (true, _) => return,
            (false, Section::Table(_) | Section::Driver) => {
                let name = words.next().unwrap_or_default();
                (name, repeats.section(first, name, origin.line))
            }
            // A later `describe` is meant to override.
            (false, Section::Describe) => return repeats.enter(origin.line.to_string()),
            (false, _) => return repeats.enter(format!("{first} {}", words.next().unwrap_or_default())),
        };
        let outcome = if matches!(section, Section::Driver) { "" } else { ", which this one replaces" };
        self.warnings
            .extend(earlier.map(|line| origin.error(format_args!("`{name}` is already on line {line}{outcome}"))));
    }

    fn parse_line(
        &mut self,
        text: &str,
        origin: &Origin,
        section: &mut Section,
        copies: &Budget,
        unknown_keys: UnknownKeys,
    ) -> Result<(), String> {
        let mut line = Line::split(text)?;
        if line.is_blank() {
            return Ok(());
        }
        if text.starts_with([' ', '\t']) {
            self.parse_row(&mut line, origin, section, copies)?;
        } else {
            *section = self.parse_header(&mut line, origin)?;
        }
        match section {
            Section::Driver => self.drivers.last_mut().expect("the header added it").text.extend([text, "\n"]),
            Section::Habits => self.habits.last_mut().expect("the header added it").text.extend([text, "\n"]),
            _ => {}
        }
        for word in line.rest() {
            if unknown_keys == UnknownKeys::Refuse || !word.contains('=') {
                return Err(format!("unexpected `{word}`"));
            }
            self.warnings.push(origin.error(format_args!("`{word}` is ignored: the key is unknown here, or repeated")));
        }
        Ok(())
    }

    fn parse_header(&mut self, line: &mut Line, origin: &Origin) -> Result<Section, String> {
        let origin = origin.clone();
        Ok(match line.word("a section")? {
            "format" => {
                let version: u32 = number(line.word("a version")?)?;
                if version > FORMAT_VERSION {
                    return Err(format!("format {version} is newer than this library's, {FORMAT_VERSION}"));
                }
                Section::None
            }
            "modifiers" => {
                let (name, start) = (set_name(line.word("the name of the set")?)?.to_owned(), self.modifiers.len());
                self.modifier_sets.push(ModifierSet { origin, name, rows: start..start });
                Section::Modifiers
            }
            "pmu" => {
                self.pmus.push(pmu(line, origin)?);
                Section::Pmu
            }
            "table" => {
                let name = line.word("the table's name")?.to_owned();
                let modifiers = modifier_keys(line)?.unwrap_or_default();
                self.tables.push(Table { origin, name, modifiers, events: Vec::new() });
                Section::Table(FxHashMap::default())
            }
            "names" => {
                let name = line.word("the list's name")?.to_owned();
                self.name_lists.push(NameList { origin, name, like: line.string("like"), ..NameList::default() });
                Section::Names
            }
            "habits" => {
                let (pmus, tables): (Vec<_>, _) = (line.words().map(str::to_owned).collect(), line.list("from"));
                if pmus.is_empty() || tables.is_empty() {
                    return Err("expected `habits PMU... from=TABLE,TABLE`".to_owned());
                }
                self.habits.push(Habits { origin, pmus, tables, ..Habits::default() });
                Section::Habits
            }
            "driver" => {
                let name = line.word("the driver's name")?.to_owned();
                let (like, devices) = (line.list("like"), line.list("device"));
                self.drivers.push(Driver { origin, name, like, devices, ..Driver::default() });
                Section::Driver
            }
            "describe" => {
                let patterns = line.rest().into_iter().map(str::to_owned).collect();
                self.descriptions.push(Descriptions { origin, patterns, rows: Vec::new() });
                Section::Describe
            }
            "glossary" => match line.rest() {
                patterns if patterns.is_empty() => Section::Glossary,
                patterns => {
                    let patterns = patterns.into_iter().map(str::to_owned).collect();
                    self.scoped_glossaries.push(Descriptions { origin, patterns, rows: Vec::new() });
                    Section::ScopedGlossary
                }
            },
            other => return Err(format!("unknown section `{other}`; rows must be indented")),
        })
    }

    fn parse_row(
        &mut self,
        line: &mut Line,
        origin: &Origin,
        section: &mut Section,
        copies: &Budget,
    ) -> Result<(), String> {
        fn last<T>(sections: &mut [T]) -> &mut T {
            sections.last_mut().expect("the header added it")
        }
        let name = line.word("a name")?;
        match section {
            Section::None => return Err("a row outside any section".to_owned()),
            Section::Modifiers => {
                let set = last(&mut self.modifier_sets);
                self.modifiers.push(modifier(format!("{}:{name}", set.name), line)?);
                set.rows.end = self.modifiers.len();
            }
            Section::Pmu => last(&mut self.pmus).rules.push(rule(name, line, origin)?),
            Section::Table(places) => table_row(last(&mut self.tables), places, name, line, origin, copies)?,
            Section::Names => match name.strip_prefix('-') {
                Some(removed) => last(&mut self.name_lists).removed.push(removed.to_owned()),
                None => last(&mut self.name_lists).rows.push(vendor_name(name, line)?),
            },
            Section::Habits => habit(last(&mut self.habits), name, line)?,
            Section::Driver => last(&mut self.drivers).rules.push(driver::Rule::parse(name, line)?),
            Section::Describe => last(&mut self.descriptions).rows.extend(texts(name, line, copies)?),
            Section::Glossary => self.glossary.extend(texts(name, line, copies)?),
            Section::ScopedGlossary => last(&mut self.scoped_glossaries).rows.extend(texts(name, line, copies)?),
        }
        Ok(())
    }
}

/// `NAME... "TEXT"`, as one row for each name.
fn texts(first: &str, line: &mut Line, copies: &Budget) -> Result<Vec<(String, String)>, String> {
    let text = line.required_text()?;
    let mut rows = vec![(first.to_owned(), text.clone())];
    for name in line.words() {
        copies.spend(text.len())?;
        rows.push((name.to_owned(), text.clone()));
    }
    Ok(rows)
}

/// The name is copied into the key of each modifier, so it must be short.
fn set_name(name: &str) -> Result<&str, String> {
    if name.len() > 255 { Err("the name of the set is longer than 255 bytes".to_owned()) } else { Ok(name) }
}

/// `modifiers=set:a,b,c`, or `modifiers=none`.
fn modifier_keys(line: &mut Line) -> Result<Option<Vec<String>>, String> {
    match line.option("modifiers") {
        None => Ok(None),
        Some("none") => Ok(Some(Vec::new())),
        Some(list) => {
            let (set, names) = list.split_once(':').ok_or("expected modifiers=SET:NAME,NAME")?;
            let set = set_name(set)?;
            Ok(Some(names.split(',').map(|name| format!("{set}:{name}")).collect()))
        }
    }
}

/// A name such as `edge`, or `24-31` in the first register, or `filter0:1-3` and `filter1:31` in the others.
fn field(line: &mut Line, key: &str) -> Result<Option<Field>, String> {
    let Some(text) = line.option(key) else { return Ok(None) };
    if let Some(format) = layout::named(text) {
        let (shift, width) = (format.bits.trailing_zeros() as u8, format.bits.count_ones() as u8);
        return Ok(Some(Field { word: format.word as u8, shift, width }));
    }
    let (word, bits) = match text.split_once(':') {
        None => (0, text),
        Some(("filter0", bits)) => (1, bits),
        Some(("filter1", bits)) => (2, bits),
        Some((other, _)) => return Err(format!("unknown register `{other}`")),
    };
    let (low, high) = range::<u8>(bits)?.into_inner();
    if high > 63 || high - low > 31 {
        return Err(format!("the field `{text}` is too wide"));
    }
    Ok(Some(Field { word, shift: low, width: high - low + 1 }))
}

fn modifier(key: String, line: &mut Line) -> Result<Modifier, String> {
    let code = number(line.word("the attribute code")?)?;
    let own_field = field(line, "field")?.unwrap_or_default();
    let (min, max) = line.option("range").map_or(Ok(0..=1), range)?.into_inner();
    let level = line.keyword("level", Level::from_word)?;
    Ok(Modifier {
        key,
        code,
        flags: line.flags(),
        level: level.map_or(0, Level::bit),
        field: own_field,
        sets: field(line, "sets")?.unwrap_or_default(),
        shown: field(line, "shown")?.unwrap_or(own_field),
        min,
        max,
        text: line.required_text()?,
    })
}

fn pmu(line: &mut Line, origin: Origin) -> Result<Pmu, String> {
    let name = line.word("the PMU's name")?;
    let pmu_type = line.keyword("type", PmuType::from_word)?.ok_or("expected type=")?;
    let encoder = line.keyword("encoder", Encoder::from_word)?.ok_or("expected encoder=")?;
    let mut pmu = Pmu::new(name, &line.required_text()?, pmu_type, encoder);
    pmu.origin = origin;
    for ids in line.list("id") {
        pmu.ids.extend(range::<u16>(&ids)?);
        if pmu.ids.len() >= 1024 {
            return Err("there are only 1023 ids".to_owned());
        }
    }
    if let Some(words) = line.option("arch") {
        let bit = |word| Arch::from_word(word).map(Arch::bit).ok_or_else(|| format!("unknown arch `{word}`"));
        pmu.arches = words.split(',').try_fold(0, |bits, word| bit(word).map(|bit| bits | bit))?;
    }
    pmu.plm = line.option("plm").map_or(Ok(0), levels)?;
    if pmu.plm != 0 {
        pmu.layer = LayerModifiers::all() - LayerModifiers::PRECISE - LayerModifiers::HW_SMPL;
        pmu.layer.set(LayerModifiers::H, pmu.plm & Level::Hypervisor.bit() != 0);
    }
    if let Some(words) = line.option("layer") {
        let flag = |word| flag_named(word).ok_or_else(|| format!("the perf layers have no modifier `{word}`"));
        pmu.layer = words.split(',').filter(|word| *word != "none").map(flag).collect::<Result<_, _>>()?;
    }
    pmu.first_box = line.number("first_box")?.unwrap_or(0);
    pmu.order = line.number("order")?;
    pmu.table = line.string("table");
    pmu.variant = line.string("variant");
    pmu.modifiers = modifier_keys(line)?;
    pmu.devices = line.string("device").unwrap_or_default();
    pmu.fixed_devices = line.string("fixed_device").unwrap_or_default();
    pmu.without_device = line.keyword("without_device", WithoutDevice::from_word)?.unwrap_or(pmu.without_device);
    pmu.counters = line.number("counters")?.unwrap_or(0);
    pmu.fixed_counters = line.number("fixed")?.unwrap_or(0);
    pmu.max_codes = line.number("codes")?.unwrap_or(1);
    pmu.offcore_bits = line.number("offcore_bits")?.unwrap_or(pmu.offcore_bits).min(64);
    pmu.flags = line.flags();
    Ok(pmu)
}

/// `user,kernel`, or the number that is libpfm4's mask for them.
fn levels(text: &str) -> Result<u8, String> {
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return number(text);
    }
    let bit = |word| Level::from_word(word).map(Level::bit).ok_or_else(|| format!("unknown level `{word}`"));
    text.split(',').try_fold(0, |bits, word| bit(word).map(|bit| bits | bit))
}

fn rule(kind: &str, line: &mut Line, origin: &Origin) -> Result<Rule, String> {
    if kind != "match" && kind != "part" {
        return Err(format!("expected `match` or `part`, not `{kind}`"));
    }
    let mut rule = Rule {
        origin: origin.clone(),
        is_part: kind == "part",
        needs_device: line.flag("needs_device"),
        no_filter: line.flag("no_filter"),
        counters: line.number("counters")?.unwrap_or(0),
        conditions: Vec::new(),
        table: line.string("table"),
        variant: line.string("variant"),
        names: line.string("names"),
        devices: line.string("device"),
    };
    // Never ignored: a condition that is dropped would make the rule match other processors.
    for word in line.rest() {
        let known = word.split_once('=').and_then(|(key, value)| Some((Fact::from_word(key)?, value)));
        let (fact, value) = known.ok_or_else(|| format!("unknown condition `{word}`"))?;
        rule.conditions.push(Condition::parse(fact, value)?);
    }
    Ok(rule)
}

fn table_row(
    table: &mut Table,
    places: &mut FxHashMap<String, usize>,
    name: &str,
    line: &mut Line,
    origin: &Origin,
    copies: &Budget,
) -> Result<(), String> {
    let code = number(line.word("a code")?)?;
    let detail = detail(line)?;
    let text = line.text.take();
    if let Some(name) = name.strip_prefix(':') {
        let event = table.events.last_mut().ok_or("a umask before any event")?;
        let group = line.number("group")?.unwrap_or(0);
        let name = checked_name(name, "")?;
        event.umasks.push(Umask { line: origin.line, name, code, flags: line.flags(), group, detail, text });
        return Ok(());
    }
    let umasks = match line.option("umasks") {
        None => Vec::new(),
        Some(other) => {
            let earlier = places.get(other).map(|&at| &table.events[at]);
            let earlier = earlier.ok_or_else(|| format!("no earlier event is named `{other}`"))?;
            copies.spend_on_event(earlier)?;
            earlier.umasks.clone()
        }
    };
    let (name, modifiers) = (checked_name(name, "")?, modifier_keys(line)?);
    places.entry(name.clone()).or_insert(table.events.len());
    table.events.push(Event {
        origin: origin.clone(),
        name,
        code,
        flags: line.flags(),
        modifiers,
        umasks,
        detail,
        text,
    });
    Ok(())
}

fn detail(line: &mut Line) -> Result<Detail, String> {
    let mut first_of = |keys: &[&str]| keys.iter().find_map(|key| line.option(key)).map_or(Ok(0), number::<u64>);
    let extra = [first_of(&["filter0", "config1"])?, first_of(&["filter1", "config2"])?, first_of(&["config3"])?];
    let small = first_of(&["perf_code", "counters", "type"])?;
    Ok(Detail {
        alias: line.string("alias"),
        extra,
        select: line.number("select")?,
        locks: line.list("locks"),
        requires: line.list("requires"),
        needs_group: line.number("needs_group")?,
        number: small.try_into().map_err(|_| format!("`{small}` is too large"))?,
        only: line.list("only"),
        unaliased: line.list("unaliased"),
    })
}

fn vendor_name(name: &str, line: &mut Line) -> Result<VendorName, String> {
    let row = VendorName {
        name: checked_name(name, ".")?,
        config: number(line.word("a configuration")?)?,
        config1: line.number("config1")?.unwrap_or(0),
        counters: line.option("counters").map(str::parse).transpose()?.unwrap_or_default(),
        flags: line.flags(),
        text: line.text.take(),
    };
    if row.counters.fixed() != 0 {
        return Err("a vendor's name lists only general counters".to_owned());
    }
    if !(EventFlags::PEBS | EventFlags::SPECULATIVE).contains(row.flags) {
        return Err("a vendor's name takes no flags but `pebs` and `speculative`".to_owned());
    }
    Ok(row)
}

fn habit(habits: &mut Habits, kind: &str, line: &mut Line) -> Result<(), String> {
    match kind {
        "keep" => habits.kept.push(line.word("the name to keep")?.to_owned()),
        "omit" => habits.omitted.push(line.word("the name to omit")?.to_owned()),
        "rename" => {
            let (old, new) = (line.word("the old name")?, line.word("the new name")?);
            if old.contains(':') != new.contains(':') {
                return Err("expected two events, or EVENT:UMASK twice".to_owned());
            }
            habits.renames.push((old.to_owned(), new.to_owned()));
        }
        _ => return Err(format!("expected `rename`, `keep` or `omit`, not `{kind}`")),
    }
    Ok(())
}

fn checked_name(name: &str, also_allowed: &str) -> Result<String, String> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c) || also_allowed.contains(c);
    if name.len() > 255
        || name.is_empty()
        || name.split_terminator('.').any(str::is_empty)
        || !name.chars().all(is_allowed)
    {
        return Err(format!("`{name}` is not a valid name"));
    }
    Ok(name.to_owned())
}
