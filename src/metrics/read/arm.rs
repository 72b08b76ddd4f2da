//! Reads the metrics of Arm's Telemetry Solution, with their groups and their top-down tree.

use std::collections::BTreeMap;
use std::path::PathBuf;

use libpfm_import::ArmFile;
use serde_json::Value;

use super::json_row::text;
use super::reader::Reader;
use crate::catalog::arm_core;
use crate::metrics::definition::{Definition, Scope, Source};
use crate::metrics::error::Cause;

impl Reader<'_> {
    /// The metrics for each of the host's kinds of core, from the file for its revision.
    pub(super) fn arm(&mut self, files: &[PathBuf]) -> Scope {
        let (target, machine) = (self.target, self.target.pmus.machine());
        let cores: Vec<_> = machine.processors.iter().filter_map(|it| Some((arm_core(it)?, it.cpu))).collect();
        let files = ArmFile::read_all(files, |core| cores.iter().any(|(own, _)| *own == core), &mut self.problems);
        let mut scope = Scope::new();
        for (core, cpu) in &cores {
            let own = files.iter().filter(|file| file.core == *core && file.get("metrics").is_some()).collect();
            let Some(file) = self.for_revision(own, *cpu) else { continue };
            let pmu = target.cores.iter().find(|core| core.cpu == *cpu && cores.len() > 1);
            let mut definitions = self.arm_metrics(file);
            self.add_groups(file, &mut definitions);
            add_parents(file, &mut definitions);
            definitions.iter_mut().for_each(|definition| definition.pmu = pmu.map(|core| core.pmu.to_owned()));
            scope.extend(definitions);
        }
        scope
    }

    /// The latest file that is not for a later revision than the CPU's, or else the earliest.
    fn for_revision<'f>(&mut self, mut files: Vec<&'f ArmFile>, cpu: u32) -> Option<&'f ArmFile> {
        files.sort_by_key(|file| file.revision());
        let (earliest, latest) = (*files.first()?, *files.last()?);
        let Some(midr) = self.target.midr(cpu) else {
            if earliest.revision() != latest.revision() {
                self.report(&latest.path, "this host does not tell its revision, so this file for the latest is used");
            }
            return Some(latest);
        };
        let revision = Some((midr >> 20 & 0xf, midr & 0xf));
        files.into_iter().rfind(|file| file.revision() <= revision).or(Some(earliest))
    }

    fn arm_metrics(&mut self, file: &ArmFile) -> Vec<Definition> {
        let Some(rows) = file.get("metrics").and_then(Value::as_object) else {
            self.report(&file.path, "`metrics` is not an object with a metric under each name");
            return Vec::new();
        };
        let mut definitions = Vec::new();
        for (name, row) in rows {
            let (name, field) = (name.trim(), |key| text(key, field(row, key)));
            let formula = field("formula").and_then(|it| it.ok_or_else(|| "it has no formula".to_owned()));
            let mut definition = Definition::new(Source::Arm, name, formula.as_deref().unwrap_or(""));
            definition.origin = Some(format!("{}: metric {name}", file.path.display()));
            definition.description = field("description").ok().flatten().unwrap_or_default();
            definition.unit = field("units").ok().flatten().unwrap_or_default();
            // It stays in the list, so that no other metric of that name passes for it.
            if let Err(cause) = formula {
                self.report(&file.path, format_args!("metric {name}: {cause}"));
                definition.formula = Err(Cause::File(cause));
            }
            definitions.push(definition);
        }
        definitions
    }

    fn add_groups(&mut self, file: &ArmFile, definitions: &mut [Definition]) {
        let groups = file.get("groups").and_then(|groups| field(groups, "metrics")?.as_object());
        let places = BTreeMap::<_, usize>::from_iter(definitions.iter().map(|it| it.name.to_lowercase()).zip(0..));
        for (group, row) in groups.into_iter().flatten() {
            for member in names(row, "metrics") {
                match places.get(&member.to_lowercase()) {
                    Some(&at) => definitions[at].groups.push(group.trim().to_owned()),
                    None => self.report(&file.path, format_args!("group {group}: there is no metric {member}")),
                }
            }
        }
    }
}

/// A node of the tree lists metrics and groups to look at next. A metric goes below the first node that names it, or
/// else below the first that names one of its groups.
fn add_parents(file: &ArmFile, definitions: &mut [Definition]) {
    let tree = file.get("methodologies").and_then(|it| field(field(it, "topdown_methodology")?, "decision_tree"));
    let Some(tree) = tree else { return };
    let nodes = field(tree, "metrics").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let mut above = BTreeMap::from_iter(names(tree, "root_nodes").map(|root| (root.to_lowercase(), None)));
    for node in nodes {
        let name = field(node, "name").and_then(Value::as_str).map(str::trim);
        names(node, "next_items").for_each(|item| _ = above.entry(item.to_lowercase()).or_insert(name));
    }
    for definition in definitions {
        let mut items = [&definition.name].into_iter().chain(&definition.groups);
        let parent = items.find_map(|item| above.get(&item.to_lowercase()).copied()).flatten();
        definition.parent = parent.filter(|parent| *parent != definition.name).map(str::to_owned);
    }
}

/// The value under a key in any letter case.
fn field<'v>(object: &'v Value, key: &str) -> Option<&'v Value> {
    object.as_object()?.iter().find(|(own, _)| own.trim().eq_ignore_ascii_case(key)).map(|(_, value)| value)
}

fn names<'v>(object: &'v Value, key: &str) -> impl Iterator<Item = &'v str> + use<'v> {
    field(object, key).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).map(str::trim)
}
