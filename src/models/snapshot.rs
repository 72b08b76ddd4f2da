//! Spells a model out as the snapshot of its system.

use std::collections::BTreeMap;
use std::mem::take;
use std::ops::Range;

use libpfm_tables::parse_number;
use serde_json::{Value, json};

use super::sections::{Section, Sections, first_word};
use crate::error::Result;
use crate::host::{Host, arm_cpuinfo, cpu_list};
use crate::kernel::Kernel;
use crate::machine::Machine;
use crate::options::Options;
use crate::pmu::PmuSet;

const CPUS: &str = "/sys/devices/system/cpu";
const CPUINFO: &str = "/proc/cpuinfo";

/// The devices to which Linux gives a fixed type. The others get theirs as they register.
const FIXED_TYPES: [(&str, usize); 6] =
    [("software", 1), ("tracepoint", 2), ("cpu", 4), ("cpu_core", 4), ("cpum_sf", 4), ("breakpoint", 5)];
const FIRST_FREE_TYPE: usize = 8;

type Files = BTreeMap<String, String>;
/// The error names a mistake in `tables/hosts`.
type Built<T> = std::result::Result<T, String>;

struct Builder<'a> {
    sections: &'a Sections,
    model: &'a Section,
    files: Files,
    devices: BTreeMap<String, Files>,
    next_type: usize,
    /// The events of each device with `core_events_only`, which wait until its core is known.
    common_events: BTreeMap<String, Files>,
    /// How many there are so far.
    cpus: u64,
    has_smt: bool,
}

pub(super) fn host(sections: &Sections, model: &Section) -> Built<Host> {
    let mut builder = Builder {
        sections,
        model,
        files: Files::new(),
        devices: BTreeMap::new(),
        next_type: FIRST_FREE_TYPE,
        common_events: BTreeMap::new(),
        cpus: 0,
        has_smt: false,
    };
    if builder.is_linux() {
        builder.add_processors()?;
    }
    builder.add_other_rows()?;
    if !builder.common_events.is_empty() {
        detect(builder.host()?).and_then(|pmus| builder.add_common_events(&pmus)).map_err(|fault| fault.to_string())?;
    }
    builder.host()
}

/// By the built-in tables alone, so that a model is the same whatever the environment says.
pub(super) fn detect(host: Host) -> Result<PmuSet> {
    let options = Options::default();
    let machine = Machine::identify(&host, &options)?;
    let mut kernel = Kernel::new(host);
    kernel.list_devices()?;
    Ok(PmuSet::detect(kernel, machine, &options, Vec::new()))
}

impl Builder<'_> {
    fn is_linux(&self) -> bool {
        self.model.value("system").is_none()
    }

    fn packages(&self) -> Built<u64> {
        self.model.value("packages").map_or(Ok(1), number)
    }

    fn add_processors(&mut self) -> Built<()> {
        for package in 0..self.packages()? {
            for (_, row) in self.model.rows.iter().filter(|row| row.0 == "cores") {
                self.add_cores(package, row)?;
            }
        }
        let all = span(0..self.cpus);
        self.files.extend([
            (format!("{CPUS}/online"), all.clone()),
            (format!("{CPUS}/present"), all),
            (format!("{CPUS}/smt/active"), u8::from(self.has_smt).to_string()),
            ("/sys/devices/system/node/online".to_owned(), span(0..self.packages()?)),
        ]);
        if let Some(mhz) = self.model.value("mhz") {
            // On x86, bogomips is twice the frequency of the time-stamp counter.
            self.add_line(CPUINFO, &format!("cpu MHz: {mhz}\nbogomips: {}", 2 * number(mhz)?));
        }
        Ok(())
    }

    fn add_cores(&mut self, package: u64, row: &str) -> Built<()> {
        let (count, options) = first_word(row);
        let mut options: BTreeMap<_, _> = options.split_whitespace().filter_map(|it| it.split_once('=')).collect();
        let threads = options.remove("threads").map_or(Ok(1), number)?;
        let cpus = self.cpus..self.cpus + number(count)? * threads;
        (self.cpus, self.has_smt) = (cpus.end, self.has_smt || threads > 1);
        if let Some((name, kind)) = options.remove("device").and_then(|device| device.split_once(':')) {
            let device = self.add_device(kind, name)?;
            // Kinds of core or packages that share a device are numbered one after the other.
            let first = device.get("cpus").and_then(|list| cpu_list(list)?.first().copied());
            device.insert("cpus".to_owned(), span(first.map_or(cpus.start, u64::from)..cpus.end));
            let own = options.iter().filter(|(key, _)| key.contains('/'));
            device.extend(own.map(|(path, content)| ((*path).to_owned(), (*content).to_owned())));
        }
        let midr = options.remove("midr").map(number).transpose()?;
        let lines =
            options.iter().filter(|(key, _)| !key.contains('/')).map(|(key, value)| format!("{key}: {value}\n"));
        let lines: String = lines.chain(midr.map(arm_cpuinfo)).collect();
        for cpu in cpus.clone() {
            let core = cpu - (cpu - cpus.start) % threads;
            self.add_line(CPUINFO, &format!("processor: {cpu}\n{lines}"));
            let mut set = |file, content| self.files.insert(format!("{CPUS}/cpu{cpu}/{file}"), content);
            set("topology/physical_package_id", package.to_string());
            set("topology/thread_siblings_list", span(core..core + threads));
            if let Some(midr) = midr {
                set("regs/identification/midr_el1", format!("{midr:#018x}"));
            }
        }
        Ok(())
    }

    fn add_other_rows(&mut self) -> Built<()> {
        if self.is_linux() {
            for name in ["software", "tracepoint", "breakpoint"] {
                self.add_device("bare", name)?;
            }
        }
        for &(word, rest) in &self.model.rows {
            let (first, rest) = first_word(rest);
            match word {
                "about" | "system" | "arch" | "cpuid" | "leaf" | "packages" | "mhz" | "cores" => {}
                "line" => self.add_line(first, rest),
                "device" | "boxes" => {
                    let (options, patterns): (Vec<_>, Vec<_>) = rest.split(' ').partition(|it| it.contains('='));
                    let cpumask = (word == "boxes").then(|| self.cpumask(options.first().copied())).transpose()?;
                    for name in patterns.into_iter().flat_map(numbered) {
                        self.add_device(first, &name)?.extend(cpumask.clone().map(|it| ("cpumask".to_owned(), it)));
                    }
                }
                _ => return Err(format!("unknown row `{word} {first}`")),
            }
        }
        Ok(())
    }

    fn cpumask(&self, option: Option<&str>) -> Built<String> {
        let step = match option.and_then(|option| option.split_once('=')) {
            None => self.cpus / self.packages()?,
            Some(("every", step)) => number(step)?,
            Some(("cpumask", "all")) => return Ok(span(0..self.cpus)),
            Some(("cpumask", list)) => return Ok(list.to_owned()),
            Some((key, _)) => return Err(format!("unknown option `{key}`")),
        };
        Ok((0..self.cpus).filter(|cpu| cpu % step == 0).map(|cpu| cpu.to_string()).collect::<Vec<_>>().join(","))
    }

    fn add_line(&mut self, path: &str, line: &str) {
        self.files.entry(path.to_owned()).or_default().extend([line, "\n"]);
    }

    /// Returns its files, also if it was there already.
    fn add_device(&mut self, kind: &str, name: &str) -> Built<&mut Files> {
        let kind = self.sections.device(kind).ok_or_else(|| format!("no device is of the kind `{kind}`"))?;
        let files = self.devices.entry(name.to_owned()).or_default();
        if !files.is_empty() {
            return Ok(files);
        }
        let fixed = FIXED_TYPES.iter().find(|(other, _)| *other == name).map(|(_, number)| *number);
        files.insert("type".to_owned(), fixed.unwrap_or(self.next_type).to_string());
        self.next_type += usize::from(fixed.is_none());
        for &(path, content) in &kind.rows {
            match path {
                "core_events_only" => {}
                "like" => return Err(format!("no earlier device is of the kind `{content}`")),
                _ if path.starts_with("events/") => {
                    let paths = ["", ".scale", ".unit"].map(|suffix| format!("{path}{suffix}"));
                    files.extend(paths.into_iter().zip(content.split(' ').map(str::to_owned)));
                }
                _ => _ = files.insert(path.to_owned(), content.to_owned()),
            }
        }
        if kind.value("core_events_only").is_some() {
            let (events, others) = take(files).into_iter().partition(|(path, _)| path.starts_with("events/"));
            *files = others;
            self.common_events.insert(name.to_owned(), events);
        }
        Ok(files)
    }

    /// Linux lists those of Arm's common events that the core reports. The core's table stands in for that report.
    fn add_common_events(&mut self, pmus: &PmuSet) -> Result<()> {
        for (name, events) in &self.common_events {
            let owner = pmus.kernel().device_named(name).map(|device| pmus.owner(device)).transpose()?.flatten();
            let codes: Vec<_> = owner.iter().flat_map(|pmu| pmu.events()).map(|event| event.code()).collect();
            let is_known =
                |terms: &str| parse_number(terms.trim_start_matches("event=")).is_some_and(|it| codes.contains(&it));
            let known = events.iter().filter(|(_, terms)| is_known(terms));
            self.devices
                .entry(name.clone())
                .or_default()
                .extend(known.map(|(path, terms)| (path.clone(), terms.clone())));
        }
        Ok(())
    }

    fn host(&self) -> Built<Host> {
        let (name, arch) = (self.model.name, self.model.value("arch"));
        let mut snapshot = json!({"made_from_model": name, "arch": arch, "files": self.files, "devices": self.devices});
        snapshot["system"] = self.model.value("system").into();
        if let Some(row) = self.model.value("cpuid") {
            let keys = ["vendor", "family", "model", "stepping"];
            snapshot["cpuid"] = keys.into_iter().zip(row.split(' ')).collect();
            let leaves = self.model.rows.iter().filter(|row| row.0 == "leaf").map(|row| first_word(row.1));
            snapshot["cpuid"]["leaves"] =
                leaves.map(|(leaf, registers)| (leaf, registers.split(' ').collect::<Value>())).collect();
        }
        Host::from_snapshot(snapshot.to_string().as_bytes()).map_err(|error| error.to_string())
    }
}

fn number(text: &str) -> Built<u64> {
    parse_number(text).filter(|number| *number > 0).ok_or_else(|| format!("`{text}` is not a number above 0"))
}

/// As Linux writes a list of CPUs.
fn span(cpus: Range<u64>) -> String {
    if cpus.end > cpus.start + 1 { format!("{}-{}", cpus.start, cpus.end - 1) } else { cpus.start.to_string() }
}

/// The names that `uncore_cha_{0-59}` stands for.
fn numbered(pattern: &str) -> Vec<String> {
    match pattern.strip_suffix('}').and_then(|it| it.split_once('{')).and_then(|(stem, it)| Some((stem, cpu_list(it)?)))
    {
        Some((stem, numbers)) => numbers.iter().map(|number| format!("{stem}{number}")).collect(),
        None => vec![pattern.to_owned()],
    }
}
