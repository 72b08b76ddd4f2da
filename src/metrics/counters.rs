//! Finds the counters behind an event's name in a formula: one for each box or kind of core.

use super::definition::{Definition, Source};
use super::error::Cause;
use super::target::Target;
use crate::sysfs::Device;
use crate::{Levels, PerfAttr, Pfm};

/// Linux's names for the fields of Intel's `PERF_METRICS` register, in its order.
pub(super) const TOPDOWN_EVENTS: &str = "topdown-retiring topdown-bad-spec topdown-fe-bound topdown-be-bound \
    topdown-heavy-ops topdown-br-mispredict topdown-fetch-lat topdown-mem-bound";

#[derive(Clone)]
pub(super) struct Counter<'a> {
    /// A string that encodes to it.
    pub(super) text: String,
    /// What tells it from other counters, however they are spelled.
    pub(super) identity: (PerfAttr, Option<u32>),
    pub(super) device: Option<&'a Device>,
}

/// An event string taken apart: `device/event,terms/modifiers`, `event/terms/modifiers` or `event:modifiers`.
#[derive(Clone, Copy)]
struct Written<'t> {
    event: &'t str,
    terms: &'t str,
    modifiers: &'t str,
}

impl<'a> Counter<'a> {
    fn new(pfm: &'a Pfm, text: String, device: Option<&'a Device>) -> crate::Result<Self> {
        let encoding = pfm.encode(&text)?;
        let identity = (*encoding.attr(), encoding.cpu());
        let by_type = || pfm.devices.iter().find(|device| device.perf_type(&pfm.host) == Some(identity.0.type_));
        Ok(Self { device: device.or_else(by_type), text, identity })
    }

    /// The factor that sysfs gives for its counts, such as joules for each.
    pub(super) fn scale(&self, pfm: &Pfm) -> f64 {
        pfm.event_list(&self.text, Levels::default()).ok().and_then(|list| Some(list.first()?.scale)).unwrap_or(1.0)
    }

    /// The counter that must lead its group.
    pub(super) fn leader(&self, pfm: &'a Pfm) -> Option<Self> {
        self.text
            .split(['/', ',', ':'])
            .find(|word| TOPDOWN_EVENTS.split(' ').any(|topdown| word.eq_ignore_ascii_case(topdown)))?;
        let device = self.device.filter(|device| device.event(&pfm.host, "slots").is_some())?;
        Self::new(pfm, format!("{}/slots/", device.name), Some(device)).ok()
    }
}

/// The counters whose sum is the event `name` in the formula of `owner`.
pub(super) fn counters<'a>(target: &Target<'a>, owner: &Definition, name: &str) -> Result<Vec<Counter<'a>>, Cause> {
    if name.contains('?') {
        return Err(Cause::event(name, "its `?` stands for one value for each chip or core"));
    }
    let pfm = target.pfm;
    let on_own_core = |pmu| Counter::new(pfm, format!("{pmu}::{name}"), None).map(|counter| vec![counter]);
    let found = match (owner.source, owner.pmu.as_deref().filter(|_| !name.contains("::"))) {
        (Source::BuiltIn, Some(pmu)) => on_own_core(pmu),
        (Source::Papi, Some(pmu)) => on_own_core(pmu).or_else(|_| as_perf_would(target, Some(pmu), name)),
        (_, pmu) => as_perf_would(target, pmu, name),
    };
    let found = found.map_err(|error| Cause::event(name, error))?;
    if found.is_empty() {
        Err(Cause::event(name, "this host lacks the kind of core that it is for"))
    } else {
        Ok(found)
    }
}

fn as_perf_would<'a>(target: &Target<'a>, pmu: Option<&str>, name: &str) -> crate::Result<Vec<Counter<'a>>> {
    let pfm = target.pfm;
    let slashed = name.split_once('/').and_then(|(head, rest)| Some((head, rest.rsplit_once('/')?)));
    let written = match slashed {
        Some((head, (inner, modifiers))) if target.has_boxes(head) => {
            let (first, others) = inner.split_once(',').unwrap_or((inner, ""));
            let (event, terms) = if first.contains('=') { ("", inner) } else { (first, others) };
            return on_each(pfm, pfm.devices_matching(head), Written { event, terms, modifiers });
        }
        Some((event, (terms, modifiers))) => Written { event, terms, modifiers },
        None => {
            let is_levels = |(_, levels): &(&str, &str)| levels.bytes().all(|level| b"ukhGH".contains(&level));
            let (event, modifiers) = name.rsplit_once(':').filter(is_levels).unwrap_or((name, ""));
            Written { event, terms: "", modifiers }
        }
    };
    let plain = || Counter::new(pfm, name.to_owned(), None);
    let listed = pfm.event_list(written.event, Levels::default())?;
    let mut devices: Vec<_> = listed.iter().filter_map(|counter| pfm.device_named(counter.device?)).collect();
    let Some(first) = devices.first().filter(|_| !name.contains("::")) else { return Ok(vec![plain()?]) };
    if pfm.core_devices().any(|core| core.name == first.name) {
        let cores = target.cores.iter().filter(|core| pmu.is_none_or(|pmu| core.pmu == pmu));
        devices = cores.filter_map(|core| pfm.device_named(core.device.as_deref()?)).collect();
    }
    let found = on_each(pfm, devices.into_iter(), written)?;
    // The plain name reads better, unless it would stand for further counters in a list.
    Ok(match (&found[..], plain()) {
        ([only], Ok(plain)) if only.identity == plain.identity && listed.len() == 1 => vec![plain],
        _ => found,
    })
}

/// The event on those of the devices that have it.
fn on_each<'a>(
    pfm: &'a Pfm,
    devices: impl Iterator<Item = &'a Device>,
    written: Written,
) -> crate::Result<Vec<Counter<'a>>> {
    let (mut found, mut failure) = (Vec::new(), None);
    for device in devices {
        for terms in for_each_cpu(pfm, written.terms) {
            match on_device(pfm, device, Written { terms: &terms, ..written }) {
                Ok(counter) => found.push(counter),
                Err(error) => _ = failure.get_or_insert(error),
            }
        }
    }
    failure.filter(|_| found.is_empty()).map_or(Ok(found), Err)
}

/// `cpu=cpu_atom` stands for each CPU of that device in turn.
fn for_each_cpu(pfm: &Pfm, terms: &str) -> Vec<String> {
    let cpus = terms.split(',').find_map(|term| {
        Some((term, pfm.device_named(term.trim().strip_prefix("cpu=")?)?.cpu_list(&pfm.host, "cpus")?))
    });
    match cpus {
        Some((term, cpus)) => cpus.iter().map(|cpu| terms.replace(term, &format!("cpu={cpu}"))).collect(),
        None => vec![terms.to_owned()],
    }
}

fn on_device<'a>(pfm: &'a Pfm, device: &'a Device, written: Written) -> crate::Result<Counter<'a>> {
    let Written { event, terms, modifiers } = written;
    let spelled = |event: &str, terms: &str| {
        let comma = if event.is_empty() || terms.is_empty() { "" } else { "," };
        Counter::new(pfm, format!("{}/{event}{comma}{terms}/{modifiers}", device.name), Some(device))
    };
    if terms.is_empty() {
        // libpfm4's umasks and modifiers cannot stand between slashes.
        return spelled(event, "").or_else(|error| {
            let owner = pfm.owner(device).filter(|owner| owner.device_name() == Some(&device.name));
            let levels = if modifiers.is_empty() { String::new() } else { format!(":{modifiers}") };
            let text = owner.map(|owner| format!("{}::{event}{levels}", owner.name()));
            text.and_then(|text| Counter::new(pfm, text, Some(device)).ok()).ok_or(error)
        });
    }
    // perf's syntax adds a term's bits to the event's, but `EVENT,umask=0x80` in a formula means another umask.
    if let Some(bare) = Some(event).filter(|event| !event.is_empty()).and_then(|event| spelled(event, "").ok()) {
        let mut words = bare.identity.0.words();
        let names = terms.split(',').filter_map(|term| term.split('=').next());
        for format in names.filter_map(|name| device.format(&pfm.host, name.trim())) {
            words[format.word] &= !format.bits;
        }
        if words != bare.identity.0.words() {
            let kept =
                ["config", "config1", "config2", "config3"].into_iter().zip(words).filter(|(_, bits)| *bits != 0);
            return spelled(&kept.map(|(word, bits)| format!("{word}={bits:#x}")).collect::<Vec<_>>().join(","), terms);
        }
    }
    spelled(event, terms)
}

/// The box with this number in each package. Linux numbers AMD's memory controllers on through the packages.
pub(super) fn nth_boxes<'a>(pfm: &Pfm, boxes: Vec<Counter<'a>>, number: usize) -> Vec<Counter<'a>> {
    let mut packages = Vec::new();
    let is_nth = |counter: &Counter| {
        let package = counter.device.and_then(|device| device.read(&pfm.host, "cpumask"));
        let earlier = packages.iter().filter(|other| **other == package).count();
        packages.push(package);
        earlier == number
    };
    boxes.into_iter().filter(is_nth).collect()
}
