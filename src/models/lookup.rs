//! Finds a model by a name as people type it.

use std::ffi::OsStr;
use std::path::{Path, is_separator};

use super::model::Model;
use super::snapshot::detect;
use crate::catalog::builtin;
use crate::error::Error;
use crate::host::{Host, arch_named};

const MOST_SUGGESTIONS: usize = 5;
/// Longer than any name with its maker's.
const LONGEST_NAME: usize = 200;

impl Host {
    /// The [model](Model) of a processor or board, such as `genoa`, `Sapphire Rapids` or `visionfive2`.
    ///
    /// Letter case and separators do not matter, and the maker's name may come first. A core PMU's name, such as
    /// `amd64_fam19h_zen4`, stands for the first model that has it. The error for a near miss suggests names.
    ///
    /// ```
    /// use libpfm::{Host, Options, Pfm};
    ///
    /// let pfm = Pfm::with(Host::named("AMD Genoa")?, &Options::default());
    /// assert_eq!(pfm.encode("ex_ret_instr")?.attr().config, 0xc0);
    /// assert_eq!(pfm.host().model_name(), Some("genoa"));
    /// # Ok::<(), libpfm::Error>(())
    /// ```
    pub fn named(name: &str) -> Result<Self, Error> {
        named(name, "no processor or board has this name")
    }

    /// What `pfm --host` takes: the [snapshot](Self::from_snapshot_file) in this file, or if there is no such file, the
    /// [model](Self::named) of this name.
    pub fn from_file_or_name(text: impl AsRef<OsStr>) -> Result<Self, Error> {
        let path = Path::new(&text);
        let is_file = path.symlink_metadata().is_ok() && !path.is_dir();
        let has_extension = |wanted| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
        let is_path = |text: &&str| text.contains(is_separator) || has_extension("json") || has_extension("plist");
        match path.to_str().filter(|text| !is_file && !is_path(text)) {
            Some(name) => named(name, "no file, processor or board has this name"),
            None => Self::from_snapshot_file(path),
        }
    }
}

impl Model {
    /// The models whose names, description or architecture hold each of these words.
    pub fn search(words: &str) -> Vec<Self> {
        let mut models = Self::all();
        models.retain(|model| {
            let texts: Vec<_> =
                model.names().chain([model.description(), model.family(), model.arch()]).map(fold).collect();
            words.split_whitespace().all(|word| texts.iter().any(|text| text.contains(&fold(word))))
        });
        models
    }

    fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        [self.name()].into_iter().chain(self.aliases())
    }

    /// What people call its architecture.
    fn family(&self) -> &'static str {
        match self.arch() {
            "aarch64" => "arm",
            "riscv64" => "riscv",
            other => other,
        }
    }

    /// Whether `name`, which is folded, is one of its names after words that describe it, as `amd-zen4-genoa` is.
    fn is_described_by(&self, name: &str) -> bool {
        let words =
            self.description().split([' ', '/']).chain(self.names()).chain([self.family(), self.arch()]).map(fold);
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        // Which starts of the name are made of such words.
        let mut is_start = vec![false; name.len() + 1];
        is_start[0] = true;
        for end in (1..=name.len()).filter(|end| name.is_char_boundary(*end)) {
            is_start[end] = words.iter().any(|word| name[..end].ends_with(word) && is_start[end - word.len()]);
        }
        self.names().any(|own| name.strip_suffix(&fold(own)).is_some_and(|start| is_start[start.len()]))
    }
}

fn named(typed: &str, unknown: &str) -> Result<Host, Error> {
    if typed.len() > LONGEST_NAME {
        return Err(Error::file(format_args!("{unknown}, which is longer than {LONGEST_NAME} bytes")));
    }
    let (name, models) = (fold(typed), Model::all());
    let exact = models.iter().find(|model| model.names().any(|own| fold(own) == name));
    if let Some(model) = exact.or_else(|| models.iter().find(|model| model.is_described_by(&name))) {
        return model.host();
    }
    if let Some(host) = with_core_pmu(&models, &name)? {
        return Ok(host);
    }
    let hint = match &suggestions(&models, typed)[..] {
        [] => String::new(),
        [only] => format!("did you mean {only}? "),
        [others @ .., last] => format!("did you mean {} or {last}? ", others.join(", ")),
    };
    Err(Error::file(format_args!("{typed}: {unknown}; {hint}`pfm hosts` lists the names")))
}

/// The first model that has the core PMU of this folded name.
fn with_core_pmu(models: &[Model], name: &str) -> Result<Option<Host>, Error> {
    let catalog = builtin();
    let Some(row) = catalog.pmus.iter().find(|row| fold(catalog.name(row.name)) == name) else { return Ok(None) };
    for model in models.iter().filter(|model| arch_named(model.arch()).is_some_and(|arch| row.runs_on(arch))) {
        let host = model.host()?;
        if detect(host.clone())?.with_tables().any(|pmu| pmu.is_core() && fold(pmu.name()) == name) {
            return Ok(Some(host));
        }
    }
    Ok(None)
}

/// The models that hold the words, or else the names that are the fewest slips away.
fn suggestions(models: &[Model], typed: &str) -> Vec<&'static str> {
    let name = fold(typed);
    if name.is_empty() {
        return Vec::new();
    }
    let nearest =
        |model: &Model| model.names().map(|own| (strsim::osa_distance(&name, &fold(own)), own)).min_by_key(|it| it.0);
    let near: Vec<_> =
        models.iter().filter_map(nearest).filter(|(slips, _)| *slips <= (name.len() / 3).min(3)).collect();
    let fewest = near.iter().map(|(slips, _)| *slips).min();
    let mut names: Vec<_> = Model::search(typed).iter().map(Model::name).collect();
    if names.is_empty() {
        names.extend(near.iter().filter(|(slips, _)| Some(*slips) == fewest).map(|(_, own)| own));
    }
    if names.is_empty() {
        // Such as `genoa-x`, or `AMD Turin Dense`.
        let is_within = |model: &&Model| model.names().map(fold).any(|own| own.len() > 3 && name.contains(&own));
        names.extend(models.iter().filter(is_within).map(Model::name));
    }
    names.truncate(MOST_SUGGESTIONS);
    names
}

/// Without letter case and separators. A plus tells processors apart, so it stays as a word.
fn fold(name: &str) -> String {
    name.replace('+', "plus").chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
