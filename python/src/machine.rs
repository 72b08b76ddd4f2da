//! One host's PMUs, and all that can be asked of them without counting.

use std::collections::BTreeMap;
use std::path::PathBuf;

use libpfm::search::{Query, Search};
use libpfm::{ErrorKind, Host, Layer, Levels, Model, Options, PerfAttr, Pfm, PlanRequest};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::failure::{Failure, Result};
use crate::metrics::{Formula, Selection, Sources, described};
use crate::{events, planning};

#[pyclass(frozen, module = "libpfm._native")]
pub struct Machine {
    pub pfm: Pfm,
    pub sources: Sources,
}

/// The named hosts that fit some words.
#[pyfunction]
pub fn models(python: Python, words: &str) -> String {
    let model = |it: Model| {
        let aliases = Vec::from_iter(it.aliases());
        json!({"name": it.name(), "description": it.description(), "arch": it.arch(), "aliases": aliases})
    };
    python.detach(|| list(if words.is_empty() { Model::all() } else { Model::search(words) }, model))
}

fn list<T>(items: impl IntoIterator<Item = T>, to_json: impl FnMut(T) -> Value) -> String {
    items.into_iter().map(to_json).collect::<Value>().to_string()
}

fn layer_of(number: usize) -> Result<Layer> {
    let layer = [Layer::Raw, Layer::PerfEvent, Layer::PerfEventExt].get(number).copied();
    layer.ok_or_else(|| Failure::new(ErrorKind::Invalid, "a layer is 0, 1 or 2"))
}

#[pymethods]
impl Machine {
    #[new]
    fn new(
        python: Python,
        host: Option<PathBuf>,
        files: Vec<PathBuf>,
        constants: BTreeMap<String, f64>,
    ) -> Result<Self> {
        // Read here, since another Python thread may change the environment once the GIL is released.
        let host = host.or_else(|| std::env::var_os("LIBPFM_HOST").filter(|it| !it.is_empty()).map(PathBuf::from));
        let options = Options::from_env();
        python.detach(|| {
            let host = host.map_or_else(|| Ok(Host::live()), Host::from_file_or_name)?;
            Ok(Self { pfm: Pfm::try_with(host, &options)?, sources: Sources { files, constants } })
        })
    }

    /// What could not be read of the tables and of the metrics' files.
    fn warnings(&self, python: Python) -> Vec<String> {
        python.detach(|| {
            let metrics = (!self.sources.files.is_empty()).then(|| self.sources.load(&self.pfm));
            let problems = metrics.iter().flat_map(|metrics| metrics.problems()).map(ToString::to_string);
            self.pfm.warnings().iter().cloned().chain(problems).collect()
        })
    }

    fn encode(&self, python: Python, text: &str, levels: u8, layer: usize) -> Result<String> {
        let (layer, levels) = (layer_of(layer)?, Levels::from_bits_truncate(levels));
        python.detach(|| {
            let encoding = self.pfm.encode_perf(text, layer, levels, &PerfAttr::default());
            let encoding = encoding.map_err(|error| Failure::in_text(&self.pfm, text, &error))?;
            Ok(events::encoding(text, &encoding).to_string())
        })
    }

    fn decode(&self, python: Python, attr: &str) -> Result<String> {
        let fields = serde_json::from_str(attr).map_err(|error| Failure::new(ErrorKind::Invalid, error))?;
        Ok(python.detach(|| list(&self.pfm.decode(&events::attr_of(&fields)), events::decoded)))
    }

    fn decode_config(&self, python: Python, config: u64, config1: u64) -> String {
        python.detach(|| list(&self.pfm.decode_config(config, config1), events::decoded))
    }

    fn search(&self, python: Python, words: &str, pmu: Option<&str>, all_names: bool) -> Result<String> {
        python.detach(|| {
            let query = pmu.into_iter().fold(Query::new(words).with_all_names(all_names), Query::on_pmu);
            if let Some(name) = query.pmu().filter(|name| !self.has_pmu(name)) {
                return Err(Failure::new(ErrorKind::NotFound, format!("this host has no PMU \"{name}\"")));
            }
            let search = Search::new(&self.pfm);
            Ok(list(&search.events(&query)?, |hit| events::hit(&search, hit)))
        })
    }

    fn pmus(&self, python: Python) -> String {
        python.detach(|| list(self.pfm.pmus(), events::pmu))
    }

    fn pmu(&self, id: u32) -> Result<String> {
        Ok(events::pmu(self.pfm.pmu(id)?).to_string())
    }

    fn find(&self, python: Python, text: &str) -> Result<i32> {
        python.detach(|| Ok(self.pfm.find(text).map_err(|error| Failure::in_text(&self.pfm, text, &error))?.index()))
    }

    fn event(&self, index: i32, layer: usize) -> Result<String> {
        Ok(events::event(self.pfm.event(index)?, layer_of(layer)?).to_string())
    }

    fn check(&self, python: Python, events: &str, levels: u8) -> Result<String> {
        python.detach(|| {
            let checks = self.pfm.check(events, Levels::from_bits_truncate(levels));
            Ok(list(&checks.map_err(|error| Failure::in_text(&self.pfm, events, &error))?, planning::checked))
        })
    }

    fn plan(
        &self,
        python: Python,
        events: Vec<String>,
        metrics: &str,
        levels: u8,
        watchdog: Option<bool>,
    ) -> Result<String> {
        let mut request = PlanRequest::new();
        events.iter().for_each(|list| _ = request.events(list));
        request.levels(Levels::from_bits_truncate(levels));
        watchdog.into_iter().for_each(|is_on| _ = request.watchdog(is_on));
        python.detach(|| Ok(planning::plan(&self.pfm, request, &self.sources.load(&self.pfm), metrics)?.to_string()))
    }

    /// Those that `patterns` select, and what the host lacks of them.
    fn metrics(&self, python: Python, patterns: &str) -> Result<(Vec<Described>, Vec<String>)> {
        python.detach(|| {
            let metrics = self.sources.load(&self.pfm);
            let Selection { found, lacks, .. } = Selection::new(&metrics, patterns).whole(&metrics)?;
            Ok((found.iter().map(|definition| described(&metrics, definition)).collect(), lacks))
        })
    }

    fn metric(&self, python: Python, name: &str) -> Result<Described> {
        python.detach(|| {
            let metrics = self.sources.load(&self.pfm);
            let definition = metrics.definition(name).map_err(|error| match metrics.select(name).is_empty() {
                true => Failure::no_metric(&metrics, name),
                false => Failure::new(ErrorKind::NotFound, format!("{error}; for a group or a pattern, use metrics()")),
            })?;
            metrics.resolve(definition)?;
            Ok(described(&metrics, definition))
        })
    }
}

type Described = (String, Option<Formula>);

impl Machine {
    fn has_pmu(&self, name: &str) -> bool {
        self.pfm.pmus().any(|pmu| pmu.name().eq_ignore_ascii_case(name) || pmu.device_name() == Some(name))
    }
}
