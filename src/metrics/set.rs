//! The definitions for one host, and the ways to find them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use libpfm_tables::glob;

use super::definition::{Definition, Scope, Source};
use super::error::{Cause, MetricError};
use super::presets::{self, Lack};
#[cfg(feature = "vendor-files")]
use super::read::read_files;
use super::target::Target;
use crate::pfm::Pfm;

/// The built-in definitions come first.
const BUILT_IN: usize = 0;

/// A definition's scope, and its place there.
type Place = (usize, usize);

/// The metrics that are defined for one host.
#[derive(Debug)]
pub struct Metrics<'a> {
    pub(super) target: Target<'a>,
    /// Given by the caller, under names in lower case.
    pub(super) constants: BTreeMap<String, f64>,
    scopes: Vec<Scope>,
    /// The definitions that no other replaces, in order.
    shown: Vec<Place>,
    /// Every definition, shown or not, under its name in lower case. Each list is in order.
    by_name: BTreeMap<String, Vec<Place>>,
    /// The shown members of each group, under its name in lower case.
    by_group: BTreeMap<String, Vec<Place>>,
    /// Whether some are for one kind of core, and some for another.
    has_kinds: bool,
    pub(super) lacks: Vec<Lack>,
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
        let built_in = Target::new(&pfm.pmus).map_err(Cause::host).and_then(|it| Ok((presets::built_in(&it)?, it)));
        let (mut scopes, lacks, problems, target): (Vec<Scope>, _, _, _) = match built_in {
            Ok((built_in, target)) => {
                let (from_files, problems) = read_files(&target, paths);
                ([built_in.definitions].into_iter().chain(from_files).collect(), built_in.lacks, problems, target)
            }
            Err(cause) => {
                let without_cores = Target { pmus: &pfm.pmus, cores: Vec::new() };
                (vec![Scope::new()], Vec::new(), vec![MetricError::new("this machine", cause)], without_cores)
            }
        };
        let shown = shown(&scopes);
        let (mut by_name, mut by_group) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for (scope, definitions) in scopes.iter_mut().enumerate() {
            for (at, definition) in definitions.iter_mut().enumerate() {
                (definition.scope, definition.place) = (scope, at);
                by_name.entry(definition.name.to_lowercase()).or_default().push((scope, at));
            }
        }
        for &(scope, at) in &shown {
            for group in &scopes[scope][at].groups {
                by_group.entry(group.to_lowercase()).or_default().push((scope, at));
            }
        }
        by_group.values_mut().for_each(Vec::dedup);
        let mut pmus = shown.iter().filter_map(|&(scope, at)| scopes[scope][at].pmu());
        let has_kinds = pmus.next().is_some_and(|first| pmus.any(|other| other != first));
        Self { target, constants: BTreeMap::new(), scopes, shown, by_name, by_group, has_kinds, lacks, problems }
    }

    /// The files, and the parts of files, that could not be read.
    pub fn problems(&self) -> &[MetricError] {
        &self.problems
    }

    /// Gives `#name` a value, in place of the host's.
    pub fn set_constant(&mut self, name: &str, value: f64) {
        self.constants.insert(name.trim_start_matches('#').to_ascii_lowercase(), value);
    }

    /// Tells the formulas that ask whether whole CPUs are counted, or only a task, as they take it by default.
    pub fn set_whole_cpus(&mut self, is_so: bool) {
        ["target_cpu", "core_wide"].into_iter().for_each(|name| self.set_constant(name, f64::from(u8::from(is_so))));
    }

    /// Every definition, whether or not it resolves.
    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.at(&self.shown)
    }

    /// The definition of that name, never a group's member: for the biggest kind of core that has it, unless `pmu::`
    /// says which.
    pub fn definition(&self, name: &str) -> Result<&Definition, MetricError> {
        let (pmu, bare) = self.split_prefix(name);
        let lack = || self.lacks.iter().find(|lack| lack.name.eq_ignore_ascii_case(bare) && lack.is_on(pmu.as_deref()));
        let not_found = || MetricError::new(name, Cause::NotFound).because(lack().map(Lack::reason));
        self.named(pmu.as_deref(), bare).first().copied().ok_or_else(not_found)
    }

    /// The name by which [`Self::definition`] finds this one: with `pmu::` where cores differ.
    pub fn label(&self, definition: &Definition) -> String {
        self.label_on(definition.pmu(), &definition.name)
    }

    pub(super) fn label_on(&self, pmu: Option<&str>, name: &str) -> String {
        pmu.filter(|_| self.has_kinds).map_or_else(|| name.to_owned(), |pmu| format!("{pmu}::{name}"))
    }

    /// The definitions of that name, or else those whose name or group fits it as a pattern with `*` and `?`.
    ///
    /// Letter case matters only to tell a name from a group, and `pmu::` before it chooses one kind of core.
    pub fn select(&self, pattern: &str) -> Vec<&Definition> {
        let (pmu, pattern) = self.split_prefix(pattern);
        let (named, folded) = (self.named(pmu.as_deref(), pattern), pattern.to_lowercase());
        let members = self.by_group.get(&folded).map_or(&[][..], Vec::as_slice);
        let is_exact = named.first().is_some_and(|definition| definition.name == pattern);
        let is_group = || self.at(members).any(|member| member.groups.iter().any(|group| group == pattern));
        if is_exact || !(named.is_empty() || is_group()) {
            return named;
        }
        let fits = |name: &String| name.to_lowercase() == folded || glob::matches(&folded, &name.to_lowercase());
        let is_chosen = |it: &&Definition| it.groups.iter().any(fits) || (named.is_empty() && fits(&it.name));
        let candidates = if glob::has_wildcards(pattern) { &self.shown } else { members };
        self.at(candidates).filter(|it| pmu.is_none() || it.pmu == pmu).filter(is_chosen).collect()
    }

    /// What to tell a user whose pattern [selects](Self::select) nothing.
    pub fn why_none(&self, pattern: &str) -> String {
        let lacks = self.lacks(pattern);
        if !lacks.is_empty() {
            return lacks.join("; ");
        }
        let unread =
            self.problems.first().map(|problem| format!(", unless it is in what could not be read ({problem})"));
        format!("no metric or group matches \"{pattern}\" here{}; `pfm metrics` lists them", unread.unwrap_or_default())
    }

    fn at<'s>(&'s self, places: &'s [Place]) -> impl DoubleEndedIterator<Item = &'s Definition> {
        places.iter().map(|&(scope, at)| &self.scopes[scope][at])
    }

    /// The places of the definitions of that name, in any letter case.
    fn namesakes(&self, name: &str) -> &[Place] {
        self.by_name.get(&name.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    pub(super) fn named(&self, pmu: Option<&str>, name: &str) -> Vec<&Definition> {
        let is_shown = |it: &&Definition| self.shown.binary_search(&(it.scope, it.place)).is_ok();
        let candidates = self.at(self.namesakes(name)).filter(is_shown);
        let mut found: Vec<_> = candidates.filter(|definition| pmu.is_none() || definition.pmu() == pmu).collect();
        if found.iter().any(|definition| definition.name == name) {
            found.retain(|definition| definition.name == name);
        }
        let rank = |pmu: &str| self.target.cores.iter().position(|core| core.pmu == pmu).unwrap_or(usize::MAX);
        found.sort_by_key(|definition| definition.pmu().map(rank));
        found
    }

    /// The core PMU that the `pmu::` of `text` names, and the rest of it.
    pub(super) fn split_prefix<'t>(&self, text: &'t str) -> (Option<String>, &'t str) {
        let (prefix, rest) = text.trim().split_once("::").map_or((None, text.trim()), |(pmu, rest)| (Some(pmu), rest));
        (prefix.map(|prefix| self.target.pmu_of_device(&prefix.to_ascii_lowercase())), rest)
    }

    /// The metrics in `scope` that `name` may mean in the formula of `owner`, in any letter case. The best is first.
    fn meanings<'s>(&'s self, scope: usize, owner: &Definition, name: &str) -> impl Iterator<Item = &'s Definition> {
        let places = self.namesakes(name);
        let before = |place: Place| places.partition_point(|other| *other < place);
        let (start, end) = (before((scope, 0)), before((scope + 1, 0)));
        // PAPI reads a name as it stood when the row was reached.
        let is_in_order = owner.source == Source::Papi && scope == owner.scope;
        let own = if is_in_order { before((scope, owner.place)) } else { end };
        let earlier_then_later = self.at(&places[start..own]).rev().chain(self.at(&places[own..end]).rev());
        earlier_then_later.filter(|other| other.shares_core(owner))
    }

    /// The metric of exactly that name in the files of `owner`.
    pub(super) fn beside(&self, owner: &Definition, name: &str) -> Option<&Definition> {
        self.meanings(owner.scope, owner, name).find(|other| other.name == name)
    }

    /// The metric of that name in any letter case: in the files of `owner`, or else built in.
    pub(super) fn within_reach(&self, owner: &Definition, name: &str) -> Option<&Definition> {
        let built_in = self.meanings(BUILT_IN, owner, name).filter(|other| !is_hidden(other));
        self.meanings(owner.scope, owner, name).chain(built_in).next()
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
fn shown(scopes: &[Scope]) -> Vec<Place> {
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
