//! The definitions for one host, and the ways to find them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use libpfm_tables::glob;

use super::definition::{Definition, Scope, Source};
use super::error::{Cause, MetricError};
use super::presets;
#[cfg(feature = "vendor-files")]
use super::read::read_files;
use super::target::Target;
use crate::pfm::Pfm;

/// The built-in definitions come first.
const BUILT_IN: usize = 0;

/// The metrics that are defined for one host.
#[derive(Debug)]
pub struct Metrics<'a> {
    pub(super) target: Target<'a>,
    /// Given by the caller, under names in lower case.
    pub(super) constants: BTreeMap<String, f64>,
    scopes: Vec<Scope>,
    /// The scope and the place of each definition that is shown.
    shown: Vec<(usize, usize)>,
    problems: Vec<MetricError>,
}

impl<'a> Metrics<'a> {
    /// The built-in presets and metrics, and those in the folders of [`Options::event_path`](crate::Options::event_path).
    pub fn new(pfm: &'a Pfm) -> Self {
        Self::with_files(pfm, &[])
    }

    /// As [`Self::new`], and with the metrics of further files and folders.
    ///
    /// Where several define a name, the earliest of `paths` wins, then the event path, and then the built-in table.
    /// What cannot be read is left out and reported in [`Self::problems`].
    pub fn with_files(pfm: &'a Pfm, paths: &[PathBuf]) -> Self {
        Self::load(pfm, &[paths, &pfm.pmus.options().event_path].concat())
    }

    /// The built-in definitions and those of `paths` alone.
    pub(super) fn load(pfm: &'a Pfm, paths: &[PathBuf]) -> Self {
        let built_in = Target::new(&pfm.pmus).map_err(Cause::host).and_then(|it| Ok((presets::definitions(&it)?, it)));
        let (scopes, problems, target) = match built_in {
            Ok((built_in, target)) => {
                let (from_files, problems) = read_files(&target, paths);
                ([built_in].into_iter().chain(from_files).collect(), problems, target)
            }
            Err(cause) => {
                let without_cores = Target { pmus: &pfm.pmus, cores: Vec::new() };
                (vec![Scope::new()], vec![MetricError::new("this machine", cause)], without_cores)
            }
        };
        let mut set = Self { target, constants: BTreeMap::new(), scopes, shown: Vec::new(), problems };
        for (number, scope) in set.scopes.iter_mut().enumerate() {
            scope.iter_mut().for_each(|definition| definition.scope = number);
        }
        set.shown = shown(&set.scopes);
        set
    }

    /// The files, and the parts of files, that could not be read.
    pub fn problems(&self) -> &[MetricError] {
        &self.problems
    }

    /// Gives `#name` a value, in place of the host's.
    pub fn set_constant(&mut self, name: &str, value: f64) {
        self.constants.insert(name.trim_start_matches('#').to_ascii_lowercase(), value);
    }

    /// Every definition, whether or not it resolves.
    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.shown.iter().map(|&(scope, at)| &self.scopes[scope][at])
    }

    /// The definitions of that name, or else those whose name or group fits it as a pattern with `*` and `?`.
    ///
    /// Letter case matters only to tell a name from a group, and `pmu::` before it chooses one kind of core.
    pub fn select(&self, pattern: &str) -> Vec<&Definition> {
        let named = self.named(pattern);
        let (candidates, pattern) = self.for_prefix(pattern);
        let is_exact = named.first().is_some_and(|definition| definition.name == pattern);
        let is_group = || self.definitions().any(|definition| definition.groups.iter().any(|group| group == pattern));
        if is_exact || !(named.is_empty() || is_group()) {
            return named;
        }
        let pattern = pattern.to_lowercase();
        let fits = |name: &String| name.to_lowercase() == pattern || glob::matches(&pattern, &name.to_lowercase());
        let is_chosen = |it: &&Definition| it.groups.iter().any(fits) || (named.is_empty() && fits(&it.name));
        candidates.filter(is_chosen).collect()
    }

    pub(super) fn named(&self, name: &str) -> Vec<&Definition> {
        let (candidates, name) = self.for_prefix(name);
        let mut found: Vec<_> = candidates.filter(|definition| definition.name.eq_ignore_ascii_case(name)).collect();
        if found.iter().any(|definition| definition.name == name) {
            found.retain(|definition| definition.name == name);
        }
        let rank = |pmu: &str| self.target.cores.iter().position(|core| core.pmu == pmu).unwrap_or(usize::MAX);
        found.sort_by_key(|definition| definition.pmu().map(rank));
        found
    }

    /// The definitions that the `pmu::` of `text` allows, and the rest of it.
    fn for_prefix<'t>(&self, text: &'t str) -> (impl Iterator<Item = &Definition>, &'t str) {
        let (prefix, rest) = text.trim().split_once("::").map_or((None, text.trim()), |(pmu, rest)| (Some(pmu), rest));
        let pmu = prefix.map(|prefix| self.target.pmu_of_device(&prefix.to_ascii_lowercase()));
        (self.definitions().filter(move |definition| pmu.is_none() || definition.pmu == pmu), rest)
    }

    /// The metric of exactly that name in the files of `owner`.
    pub(super) fn beside(&self, owner: &Definition, name: &str) -> Option<&Definition> {
        self.scopes.get(owner.scope)?.iter().rfind(|other| other.name == name && other.shares_core(owner))
    }

    /// The metric of that name in any letter case: in the files of `owner`, or else built in.
    pub(super) fn within_reach(&self, owner: &Definition, name: &str) -> Option<&Definition> {
        let is_it = |other: &&Definition| other.name.eq_ignore_ascii_case(name) && other.shares_core(owner);
        let built_in = || self.scopes[BUILT_IN].iter().filter(|other| !is_hidden(other)).find(is_it);
        self.scopes.get(owner.scope)?.iter().rfind(is_it).or_else(built_in)
    }
}

#[cfg(not(feature = "vendor-files"))]
fn read_files(_: &Target, paths: &[PathBuf]) -> (Vec<Scope>, Vec<MetricError>) {
    let cause = Cause::File("this program was built without the feature `vendor-files`".to_owned());
    (Vec::new(), paths.iter().map(|path| MetricError::new(&path.display().to_string(), cause.clone())).collect())
}

fn is_hidden(definition: &Definition) -> bool {
    definition.source == Source::BuiltIn && definition.name.starts_with('_')
}

/// The definitions that no other replaces: an earlier file's, or a later one in the same files.
fn shown(scopes: &[Scope]) -> Vec<(usize, usize)> {
    let mut winners: BTreeMap<&str, Vec<&Definition>> = BTreeMap::new();
    let mut shown = Vec::new();
    for scope in (BUILT_IN + 1..scopes.len()).chain([BUILT_IN]) {
        for (at, definition) in scopes[scope].iter().enumerate().rev() {
            let namesakes = winners.entry(&definition.name).or_default();
            if !is_hidden(definition) && !namesakes.iter().any(|winner| winner.shares_core(definition)) {
                namesakes.push(definition);
                shown.push((scope, at));
            }
        }
    }
    shown.sort_unstable();
    shown
}
