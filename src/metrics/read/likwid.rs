//! LIKWID's performance groups: an `EVENTSET` of counters and events, and `METRICS` over the counters.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use libpfm_import::{entries, has_extension, read_likwid_list, read_text};

use super::likwid_counter;
use super::likwid_group::{CounterRow, Group, VARIABLES, register};
use super::reader::{Reader, at_line};
use crate::metrics::definition::{Alias, Definition, Source};
use crate::metrics::error::Cause;
use crate::metrics::parse::{Dialect, parse};

const EVENT_LISTS: &str = "src/includes";
/// How far above a group its checkout is: `groups/zen4/MEM.txt`.
const FOLDERS_TO_CHECKOUT: usize = 3;

/// For each core PMU, LIKWID's folder of groups and the name of its list of events.
const PROCESSORS: &str = "\
    amd64_fam17h_zen1 zen zen, amd64_fam17h_zen2 zen2 zen2, amd64_fam19h_zen3 zen3 zen3, amd64_fam19h_zen4 zen4 zen4, \
    amd64_fam1ah_zen5 zen5 zen5, snb sandybridge sandybridge, snb_ep sandybridgeEP sandybridgeEP, \
    ivb ivybridge ivybridge, ivb_ep ivybridgeEP ivybridgeEP, hsw haswell haswell, hsw_ep haswellEP haswellEP, \
    bdw broadwell broadwell, bdw_ep broadwellEP broadwellEP, skl skylake skylake, skx skylakeX skylakeX, \
    clx CLX cascadelakeX, icl ICL icelake, icx ICX icelakeX, spr SPR sapphirerapids, emr EMR emeraldrapids, \
    gnr GNR graniterapids, srf SRF sierraforrest, glm goldmont goldmont, slm silvermont silvermont, knl knl knl, \
    arm_ac57 arm8 a57, arm_ac72 arm8 a57, arm_n1 arm8_n1 neon1, arm_v2 nvidia_grace nvidiagrace, \
    arm_a64fx arm64fx a64fx, arm_thunderx2 arm8_tx2 cavtx2, apple_m1_firestorm apple_m1 applem1";

impl Reader<'_> {
    /// The groups for this processor in a checkout of LIKWID, or in a user's `~/.likwid`.
    pub(super) fn likwid_checkout(&mut self, folder: &Path) -> Vec<Definition> {
        let groups = self.likwid_names().map(|(groups, _)| folder.join("groups").join(groups));
        let files = groups.filter(|groups| groups.is_dir()).and_then(|groups| self.or_report(entries(&groups)));
        let mut definitions = Vec::new();
        for file in files.iter().flatten().filter(|file| has_extension(file, "txt")) {
            if let Some(text) = self.or_report(read_text(file)) {
                definitions.extend(self.likwid_group(file, &text));
            }
        }
        definitions
    }

    fn likwid_names(&self) -> Option<(&'static str, &'static str)> {
        let pmu = self.target.cores.first()?.pmu;
        PROCESSORS.split(", ").find_map(|row| row.strip_prefix(pmu)?.strip_prefix(' ')?.split_once(' '))
    }

    /// Reads this processor's list of events, from the checkout that holds `group` or from another that was named.
    fn find_likwid_list(&mut self, group: &Path) {
        if self.likwid_list.is_some() {
            return;
        }
        let group = std::path::absolute(group).unwrap_or_else(|_| group.to_owned());
        let above = group.ancestors().skip(1).take(FOLDERS_TO_CHECKOUT);
        let mut checkouts = above.chain(self.named.iter().map(AsRef::as_ref));
        if let Some(file) = checkouts.find_map(|folder| self.likwid_list_in(folder)) {
            self.likwid_list = Some(read_likwid_list(&file, &mut self.problems));
        }
    }

    pub(super) fn likwid_list_in(&self, folder: &Path) -> Option<PathBuf> {
        let name = format!("perfmon_{}_events.txt", self.likwid_names()?.1);
        [folder.join(EVENT_LISTS).join(&name), folder.join(&name)].into_iter().find(|file| file.exists())
    }

    pub(super) fn likwid_group(&mut self, file: &Path, text: &str) -> Vec<Definition> {
        self.find_likwid_list(file);
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let group = Group::new(text);
        group.problems.iter().for_each(|problem| self.report(file, problem));
        if group.metrics.is_empty() {
            self.report(file, "the group has no METRICS");
        }
        let titles = group.metrics.iter().map(|row| title_and_unit(&row.label).0);
        let mut definitions = Vec::new();
        for (row, name) in group.metrics.iter().zip(distinct_names(titles)) {
            let (title, unit) = title_and_unit(&row.label);
            let mut definition = Definition::new(Source::Likwid, &format!("{stem}.{name}"), &row.formula);
            definition.origin = at_line(file, row.line);
            definition.unit = unit.to_owned();
            definition.description = title.trim().to_owned();
            definition.groups = vec![stem.to_string()];
            if let Some(doubt) = row.doubt {
                definition.formula = Err(Cause::Syntax(format!("{doubt}; write the formula last, as one word")));
            }
            definition.bind_names(|name| self.likwid_alias(name, &group));
            definition.require_aliases();
            definitions.push(definition);
        }
        definitions
    }

    fn likwid_alias(&self, name: &str, group: &Group) -> Option<Alias> {
        let upper = name.to_ascii_uppercase();
        let alias = |text: &str, meaning| Some(Alias { name: name.to_owned(), text: text.to_owned(), meaning });
        if let Some((_, formula)) = VARIABLES.iter().find(|(variable, _)| *variable == upper) {
            return alias(formula, parse(formula, Dialect::Perf));
        }
        let counted =
            |counter, event| likwid_counter::meaning(self.target, counter, event, self.likwid_list.as_deref());
        let options = |counter: &'_ str| counter.split(':').skip(1).map(str::to_owned).collect::<BTreeSet<_>>();
        match group.counters.get(register(&upper)) {
            Some(CounterRow { event, contradicted_on: Some(line), .. }) => {
                alias(event, Err(Cause::File(format!("line {line} gives {name} a second event"))))
            }
            // A formula may leave out a counter's options, but cannot add any.
            Some(CounterRow { counter, event, .. })
                if !options(&upper).is_subset(&(&options(counter) | &options(event))) =>
            {
                alias(event, Err(Cause::Syntax(format!("`{name}` has other options than {counter} in the EVENTSET"))))
            }
            Some(CounterRow { counter, event, .. }) => alias(event, counted(counter, event)),
            // The fixed counters run without being listed.
            None if upper.starts_with("FIXC") => alias(&upper, counted(&upper, register(&upper))),
            None => None,
        }
    }
}

fn title_and_unit(label: &str) -> (&str, &str) {
    label.strip_suffix(']').and_then(|label| label.rsplit_once('[')).unwrap_or((label, ""))
}

/// A name for each title. One that an earlier title has gets the number of its row, until it is no other's.
fn distinct_names<'t>(titles: impl Iterator<Item = &'t str>) -> Vec<String> {
    let mut names: Vec<_> = titles.map(identifier).collect();
    let (mut taken, mut given) = (BTreeSet::from_iter(names.clone()), BTreeSet::new());
    for (number, name) in (1..).zip(&mut names) {
        if !given.insert(name.clone()) {
            while !taken.insert(name.clone()) {
                *name = format!("{name}_{number}");
            }
        }
    }
    names
}

/// `Memory read bandwidth` as `memory_read_bandwidth`.
fn identifier(label: &str) -> String {
    let words = label.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}
