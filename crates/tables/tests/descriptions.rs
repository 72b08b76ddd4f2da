//! Checks the descriptions under `tables/text` against the events that they are meant for.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use libpfm_tables::rows::EventRow;
use libpfm_tables::{Catalog, Source, compile, glob};

/// The tables and name lists in which every event has a written description.
const FULLY_DESCRIBED: &str = "
    ix86arch rapl_* amd64_rapl
    icl spr gnr adl_glc adl_grt tmt intel/*-atom intel/*-lowpower intel/*rapids-core intel/*forest-core
    intel/[aeilmnprt]*lake*-core intel/grandridge-core intel/snowridgex-core
    amd64_fam19h_* amd64_fam1ah_* amd/zen[3-6]-*
    arm_architectural arm/apple-*
    riscv_* riscv/*";

/// Starts the text that stands in for a `describe` row's, so that it can be traced in the catalogue.
const MARK: char = '\u{1}';

struct Traced {
    source: Source,
    catalog: Catalog,
}

static TRACED: LazyLock<Traced> = LazyLock::new(|| {
    let mut source = Source::default();
    source.parse_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tables")).unwrap();
    for section in &mut source.descriptions {
        for (at, (name, text)) in section.rows.iter_mut().enumerate() {
            *text = format!("{MARK}{}:{}, name {at}: {name}", section.origin.file, section.origin.line);
        }
    }
    Traced { catalog: compile(&source).unwrap(), source }
});

fn tables_matching<'a>(catalog: &'a Catalog, pattern: &str) -> Vec<(&'a str, &'a [EventRow])> {
    let tables = catalog.tables.iter().map(|table| (catalog.name(table.name), &catalog.events[table.events.range()]));
    tables.filter(|(name, _)| glob::matches(pattern, name)).collect()
}

#[test]
fn every_event_of_a_current_processor_has_a_written_description() {
    let catalog = &TRACED.catalog;
    let mut spelled_out = BTreeSet::new();
    for pattern in FULLY_DESCRIBED.split_whitespace() {
        let tables = tables_matching(catalog, pattern);
        assert!(!tables.is_empty(), "no table matches {pattern}");
        for (table, events) in tables {
            // A name with a dot is a vendor's umask.
            let events = events.iter().filter(|event| !catalog.name(event.name).contains('.'));
            let lacking = events.filter(|event| !catalog.text(event.text).as_str().starts_with(MARK));
            spelled_out.extend(lacking.map(|event| format!("{table}::{}", catalog.name(event.name))));
        }
    }
    assert!(spelled_out.is_empty(), "these need a `describe` row: {spelled_out:#?}");
}

#[test]
fn every_description_is_used() {
    let Traced { source, catalog } = &*TRACED;
    let used: HashSet<_> = catalog.texts.split('\0').collect();
    let texts = source.descriptions.iter().flat_map(|section| &section.rows).map(|(_, text)| text.as_str());
    let unused: Vec<_> = texts.filter(|text| !used.contains(text)).map(|text| text.trim_start_matches(MARK)).collect();
    assert!(unused.is_empty(), "these match nothing, or are overridden wherever they match: {unused:#?}");
}

#[test]
fn every_pattern_matches_a_table() {
    let Traced { source, catalog } = &*TRACED;
    for section in source.descriptions.iter().chain(&source.scoped_glossaries) {
        for pattern in &section.patterns {
            assert!(!tables_matching(catalog, pattern).is_empty(), "{:?}: no table matches {pattern}", section.origin);
        }
    }
}

#[test]
fn no_section_gives_a_name_two_texts() {
    let source = &TRACED.source;
    let sections = source.descriptions.iter().chain(&source.scoped_glossaries).map(|section| &section.rows);
    for rows in sections.chain([&source.glossary]) {
        let mut seen = HashSet::new();
        for (name, _) in rows {
            assert!(seen.insert(name.to_ascii_uppercase()), "{name} is given twice");
        }
    }
}
