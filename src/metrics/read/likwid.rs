//! LIKWID's performance groups: an `EVENTSET` of counters and events, and `METRICS` over the counters.

use std::collections::BTreeSet;
use std::path::Path;

use libpfm_import::{entries, has_extension, read_likwid_list, read_text};

use super::likwid_counter;
use super::reader::{Reader, lines};
use crate::metrics::definition::{Alias, Definition, Source};
use crate::metrics::parse::{Term, parse};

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
        let Some((_, list)) = self.likwid_names().filter(|_| self.likwid_list.is_none()) else { return };
        let group = std::path::absolute(group).unwrap_or_else(|_| group.to_owned());
        let above = group.ancestors().skip(1).take(FOLDERS_TO_CHECKOUT);
        let checkouts = above.chain(self.named.iter().map(AsRef::as_ref));
        let name = format!("perfmon_{list}_events.txt");
        let mut places = checkouts.flat_map(|folder| [folder.join(EVENT_LISTS).join(&name), folder.join(&name)]);
        if let Some(file) = places.find(|file| file.exists()) {
            self.likwid_list = Some(read_likwid_list(&file, &mut self.problems));
        }
    }

    pub(super) fn likwid_group(&mut self, file: &Path, text: &str) -> Vec<Definition> {
        self.find_likwid_list(file);
        let group = file.file_stem().unwrap_or_default().to_string_lossy();
        let (mut section, mut counters, mut rows) = (String::new(), Vec::new(), Vec::new());
        for (number, line) in lines(text).filter(|(_, line)| !line.starts_with('#')) {
            let words: Vec<_> = line.split_whitespace().collect();
            let first = words[0].to_ascii_uppercase();
            match (section.as_str(), &words[..]) {
                // Free text follows.
                (_, [_]) if first == "LONG" => break,
                (_, [_]) if first == "EVENTSET" || first == "METRICS" => section = first,
                ("EVENTSET", [_, event]) => counters.push((first, event.to_ascii_uppercase())),
                ("EVENTSET", _) => self.report(file, format_args!("line {number}: expected a counter and an event")),
                ("METRICS", [_]) => self.report(file, format_args!("line {number}: expected a label and a formula")),
                ("METRICS", _) => rows.push(words),
                _ => {}
            }
        }
        if rows.is_empty() {
            self.report(file, "the group has no METRICS");
        }
        let mut taken = BTreeSet::new();
        let mut definitions = Vec::new();
        for (number, words) in (1..).zip(rows) {
            let (label, formula) = split_row(&words);
            let (title, unit) =
                label.strip_suffix(']').and_then(|label| label.rsplit_once('[')).unwrap_or((&label, ""));
            let mut name = format!("{group}.{}", identifier(title));
            if !taken.insert(name.clone()) {
                name = format!("{name}_{number}");
            }
            let mut definition = Definition::new(Source::Likwid, &name, &formula);
            definition.unit = unit.to_owned();
            definition.description = title.trim().to_owned();
            definition.groups = vec![group.to_string()];
            self.bind_counters(&mut definition, &counters);
            definitions.push(definition);
        }
        definitions
    }

    fn bind_counters(&self, definition: &mut Definition, counters: &[(String, String)]) {
        let mut aliases: Vec<Alias> = Vec::new();
        if let Ok(formula) = &definition.formula {
            formula.visit(&mut |term| match term {
                Term::Name(name) if aliases.iter().all(|alias| alias.name != *name) => {
                    aliases.extend(self.likwid_alias(name, counters));
                }
                _ => {}
            });
        }
        definition.aliases = aliases;
        definition.require_aliases();
    }

    fn likwid_alias(&self, name: &str, counters: &[(String, String)]) -> Option<Alias> {
        let variable = |formula: &str| (formula.to_owned(), parse(formula));
        let counted = |counter: &str, event: &str| {
            (event.to_owned(), likwid_counter::meaning(self.target, counter, event, self.likwid_list.as_deref()))
        };
        let upper = name.to_ascii_uppercase();
        // A formula may leave out a counter's options.
        let listed = counters.iter().find(|(counter, _)| counter.split(':').next() == upper.split(':').next());
        let (text, meaning) = match (upper.as_str(), listed) {
            ("TIME", _) => variable("duration_time"),
            ("INVERSECLOCK", _) => variable("1 / #system_tsc_freq"),
            ("NUM_SOCKETS", _) => variable("#num_packages"),
            ("NUM_NUMADOMAINS", _) => variable("#num_nodes"),
            (_, Some((counter, event))) => counted(counter, event),
            // The fixed counters run without being listed.
            (fixed, None) if fixed.starts_with("FIXC") => counted(fixed, fixed),
            _ => return None,
        };
        Some(Alias { name: name.to_owned(), text, meaning })
    }
}

/// Whether a line is one that only this format has.
pub(super) fn is_group_line(line: &str) -> bool {
    line.eq_ignore_ascii_case("EVENTSET")
}

/// A row's label and formula. The formula is the last word, and those that an operator or a bracket ties to it.
fn split_row(words: &[&str]) -> (String, String) {
    let mut start = words.len() - 1;
    let (mut opened, mut closed) = (0, 0);
    while start > 1 {
        let word = words[start];
        opened += word.matches('(').count();
        closed += word.matches(')').count();
        let continues = word == "-" || word.starts_with(['+', '*', '/']);
        if closed <= opened && !continues && !words[start - 1].ends_with(['+', '-', '*', '/']) {
            break;
        }
        start -= 1;
    }
    (words[..start].join(" "), words[start..].join(" "))
}

/// `Memory read bandwidth` as `memory_read_bandwidth`.
fn identifier(label: &str) -> String {
    let words = label.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}
