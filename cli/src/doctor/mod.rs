//! `pfm doctor`.

mod loader;
mod problems;
mod trials;

use libpfm::{Pfm, Pmu, System};
use serde_json::{Map, Value, json};

use crate::Result;
use crate::host::{HostArg, is_live_linux};
use crate::output::Column::Text;
use crate::output::{Page, Table};
use loader::Library;
use problems::Problem;
use trials::Trial;

/// Say what was detected, and why events may not open here
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    host: HostArg,
}

/// Of a snapshot, nothing can be tried and no library looked for.
struct Report<'a> {
    pfm: &'a Pfm,
    variables: Vec<(String, String)>,
    trials: Vec<Trial>,
    library: Option<Library>,
    problems: Vec<Problem>,
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        let pfm = self.host.detect_quietly()?;
        let is_live = is_live_linux(&pfm);
        let trials = if is_live { trials::run(&pfm) } else { Vec::new() };
        let report = Report {
            pfm: &pfm,
            variables: variables(),
            library: is_live.then(loader::find).flatten(),
            problems: problems::find(&pfm, &trials),
            trials,
        };
        let mut page = Page::for_stdout();
        if json {
            page.json(&report.to_json()?);
        } else {
            report.print(&mut page);
        }
        page.print()
    }
}

fn variables() -> Vec<(String, String)> {
    let all = std::env::vars_os().map(|(name, value)| (name.display().to_string(), value.display().to_string()));
    let mut ours: Vec<_> = all.filter(|(name, _)| name.starts_with("LIBPFM_")).collect();
    ours.sort();
    ours
}

impl Report<'_> {
    fn cores(&self) -> impl Iterator<Item = Pmu<'_>> {
        self.pfm.pmus().filter(|pmu| pmu.is_core())
    }

    fn print(&self, page: &mut Page) {
        let (pfm, detection) = (self.pfm, self.pfm.detection());
        let mut table = Table::new([Text, Text]).indented();
        let machine = match pfm.host().model_name() {
            Some(name) => &format!("the model {name}"),
            None if pfm.host().is_live() => "this machine",
            None => "a snapshot",
        };
        let guest = if detection.is_guest { ", a virtual machine" } else { "" };
        let system = Some(pfm.host().system()).filter(|system| *system != System::Linux);
        let system = system.map(|system| format!(", {system}")).unwrap_or_default();
        table.row(["host", &format!("{machine}: {}{system}{guest}", detection.arch)]);
        for facts in &detection.processors {
            let facts: Vec<_> = facts.iter().map(|(name, value)| format!("{name} {value}")).collect();
            let facts = if facts.is_empty() { "nothing known".to_owned() } else { facts.join(", ") };
            table.row(["processor", &format!("{facts} (from {})", detection.source)]);
        }
        for core in self.cores() {
            let device = core.device_name().map(|device| format!(", on the device {device}")).unwrap_or_default();
            table.row(["core PMU", &format!("{}: {}{device}", core.name(), core.description())]);
        }
        table.row(["other PMUs", &format!("{}; `pfm pmus` lists them", pfm.pmus().count() - self.cores().count())]);
        pfm.host()
            .perf_event_paranoid()
            .inspect(|level| table.row(["kernel", &format!("perf_event_paranoid is {level}")]));
        self.variables.iter().for_each(|(name, value)| table.row(["variable", &format!("{name}={value}")]));
        if is_live_linux(pfm) {
            let library = self.library.as_ref().map(Library::to_string);
            table.row(["libpfm.so.4", library.as_deref().unwrap_or("the loader finds none")]);
        }
        page.section("Detected", &table);

        let mut table = Table::new([Text, Text]).indented();
        self.trials.iter().for_each(|trial| table.row([trial.what, trial.refusal.as_deref().unwrap_or("opens")]));
        page.section("Tried", &table);

        for Problem { summary, remedy, .. } in &self.problems {
            page.heading(summary);
            page.paragraph(remedy);
        }
        if self.problems.is_empty() {
            page.heading("No problem found");
        }
    }

    fn to_json(&self) -> Result<Value> {
        let (pfm, detection) = (self.pfm, self.pfm.detection());
        let object = |pairs: &[(&str, String)]| -> Map<_, _> {
            pairs.iter().map(|(name, value)| ((*name).to_owned(), json!(value))).collect()
        };
        let variables: Map<_, _> = self.variables.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
        let trial =
            |trial: &Trial| json!({"what": trial.what, "opens": trial.refusal.is_none(), "reason": trial.refusal});
        let problem =
            |problem: &Problem| json!({"id": problem.id, "summary": problem.summary, "remedy": problem.remedy});
        Ok(json!({
            "live": pfm.host().is_live(),
            "model": pfm.host().model_name(),
            "system": pfm.host().system().as_str(),
            "arch": detection.arch,
            "guest": detection.is_guest,
            "source": detection.source,
            "processors": detection.processors.iter().map(|facts| object(facts)).collect::<Vec<_>>(),
            "core_pmus": self.cores().map(|pmu| crate::pmus::to_json(pfm, pmu)).collect::<Result<Vec<_>>>()?,
            "perf_event_paranoid": pfm.host().perf_event_paranoid(),
            "variables": variables,
            "library": self.library.as_ref().map(|library| json!({"path": library.path, "ours": library.is_ours})),
            "trials": self.trials.iter().map(trial).collect::<Vec<_>>(),
            "problems": self.problems.iter().map(problem).collect::<Vec<_>>(),
        }))
    }
}
