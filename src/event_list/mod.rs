//! Lists such as `{cycles,instructions}:u,UNC_M_CAS_COUNT.RD`, with each event on every unit that it applies to.

mod split;

use libpfm_tables::{Encoder, glob};

use crate::encode::Encode;
use crate::error::{Cause, Place};
use crate::perf_attr::{TYPE_CACHE, TYPE_HARDWARE, TYPE_RAW, TYPE_SOFTWARE, TYPE_TRACEPOINT};
use crate::perf_syntax::{name_term, sysfs_event_words};
use crate::resolve::Parts;
use crate::sysfs::Device;
use crate::{Encoding, Layer, Levels, PerfAttr, Pfm, Result};

/// Places in errors are 16 bits wide.
const LONGEST_LIST: usize = u16::MAX as usize;
/// Patterns multiply: `*:*` alone may be thousands of counters.
const MOST_COUNTERS: usize = 1 << 17;

/// One event of a list on one box or kind of core: what one call of `perf_event_open` opens on each CPU.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counter<'a> {
    /// The event as it was written, or the label that its `name=` gave.
    pub name: String,
    /// Which event of the list it is, from 0. Counters with the same number add up to that event's count.
    pub position: usize,
    /// The counter that leads its group, by its place in the result. A counter outside a group leads itself.
    /// A group that spans several devices becomes one group on each.
    pub leader: usize,
    /// What to open.
    pub encoding: Encoding<'a>,
    /// Its device in sysfs. None for the kernel's own events, and for generic ones where all cores are alike.
    pub device: Option<&'a str>,
    /// The CPUs on which it counts. Empty means any.
    pub cpus: Vec<u32>,
    /// Whether it counts for the whole machine, so that it must be opened on `cpus` and not for a task.
    pub is_system_wide: bool,
    /// What a count, multiplied by `scale`, is measured in.
    pub unit: Option<String>,
    /// 1 unless sysfs says otherwise.
    pub scale: f64,
}

/// An encoding, and the device that it is for.
type Target<'a> = (Encoding<'a>, Option<&'a Device>);

impl Pfm {
    /// Encodes events separated by commas, perhaps in `{groups}` with perf's modifiers.
    ///
    /// A name without a PMU, a device pattern such as `uncore_imc/…/`, and a generic event where cores
    /// differ, give a counter for each box or kind of core. A tracepoint's name may hold `*` and `?`.
    pub fn event_list(&self, list: impl AsRef<[u8]>, levels: Levels) -> Result<Vec<Counter<'_>>> {
        let list = list.as_ref();
        if list.len() > LONGEST_LIST {
            return Err(Cause::TooLongList.into());
        }
        let start = PerfAttr::default();
        let (mut counters, mut groups) = (Vec::new(), Vec::new());
        let mut position = 0;
        for member in split::split(list)? {
            let goal = Encode { layer: Layer::PerfEventExt, levels, start: &start, group: member.modifiers };
            let written = &list[member.range.clone()];
            let tracepoints = str::from_utf8(written).ok().and_then(|pattern| self.tracepoints_matching(pattern));
            for text in
                tracepoints.map_or_else(|| vec![written.to_vec()], |names| names.into_iter().map(Vec::from).collect())
            {
                let first = self.resolve(&text, goal).map_err(|error| {
                    // A place in a name that a pattern matched is no place in the list.
                    let error = if text == written { error } else { error.moved_to(Place::of(written, written)) };
                    error.within(member.range.clone())
                })?;
                let text = String::from_utf8_lossy(&text);
                for target in self.targets(&text, first, goal) {
                    counters.push(self.counter(name_term(&text).unwrap_or(&text), position, counters.len(), target));
                    groups.push(member.is_grouped.then_some(member.group));
                }
                if counters.len() > MOST_COUNTERS {
                    return Err(Cause::TooManyCounters.into());
                }
                position += 1;
            }
        }
        choose_leaders(&mut counters, &groups);
        Ok(counters)
    }

    fn tracepoints_matching(&self, text: &str) -> Option<Vec<String>> {
        let (subsystems, rest) = text.split_once(':').filter(|_| text.contains(['*', '?']) && !text.contains('/'))?;
        let (tracepoints, modifiers) = rest.split_at(rest.find(':').unwrap_or(rest.len()));
        let events = self
            .perf()?
            .events()
            .filter(|event| event.detail().number == TYPE_TRACEPOINT && glob::matches(subsystems, event.name()));
        let names = events.flat_map(|event| {
            let wanted = event.umasks().filter(|umask| glob::matches(tracepoints, umask.name()));
            wanted.map(move |umask| format!("{}:{}{modifiers}", event.name(), umask.name()))
        });
        Some(names.collect::<Vec<_>>()).filter(|names| !names.is_empty())
    }

    fn targets<'a>(&'a self, text: &str, first: Encoding<'a>, goal: Encode) -> Vec<Target<'a>> {
        let encode = |text: String| self.resolve(text.as_bytes(), goal).ok();
        if let Some((head, rest)) =
            text.split_once('/').filter(|(head, _)| self.devices_matching(head).next().is_some())
        {
            let on_device = |device: &'a Device| {
                let encoding = encode(format!("{}/{rest}", device.name))?;
                let is_kernels_own = matches!(encoding.attr().type_, TYPE_SOFTWARE | TYPE_TRACEPOINT);
                Some((encoding, Some(device).filter(|_| !is_kernels_own)))
            };
            return self.devices_matching(head).filter_map(on_device).collect();
        }
        let pmu = first.event().pmu;
        if pmu.instance.is_generic() {
            return self.on_each_kind_of_core(first);
        }
        let mut targets = vec![(first.clone(), pmu.device())];
        if Parts::of(text.as_bytes()).prefix.is_some() || text.starts_with(|c: char| c.is_ascii_digit()) {
            return targets;
        }
        let mut add = |encoding: Encoding<'a>, device| {
            if targets.iter().all(|(earlier, _)| earlier.attr().type_ != encoding.attr().type_) {
                targets.push((encoding, device));
            }
        };
        let family = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
        for other in self
            .pmus()
            .filter(|other| if pmu.is_core() { other.is_core() } else { family(other.name()) == family(pmu.name()) })
        {
            if let (Some(device), Some(encoding)) = (other.device(), encode(format!("{}::{text}", other.name()))) {
                add(encoding, Some(device));
            }
        }
        // Boxes for which no id was left.
        for device in self
            .devices
            .iter()
            .filter(|device| pmu.instance.device_patterns().any(|pattern| device.box_number(pattern).is_some()))
        {
            if let Some(perf_type) = device.perf_type(&self.host) {
                add(first.retargeted(perf_type, first.attr().config), Some(device));
            }
        }
        targets
    }

    fn on_each_kind_of_core<'a>(&'a self, first: Encoding<'a>) -> Vec<Target<'a>> {
        let PerfAttr { type_, config, .. } = *first.attr();
        let mut cores: Vec<_> =
            self.core_devices().filter_map(|device| Some((device, device.perf_type(&self.host)?))).collect();
        let is_generic = matches!(type_, TYPE_HARDWARE | TYPE_CACHE) && config >> 32 == 0;
        if cores.len() < 2 || !(is_generic || type_ == TYPE_RAW) {
            return vec![(first, None)];
        }
        // The top-down events are those of the big cores.
        if type_ == TYPE_RAW && first.event().pmu.encoder() == Encoder::Perf {
            cores.truncate(1);
        }
        let on_core = |(device, own_type): (&'a Device, u32)| {
            let encoding = if is_generic {
                first.retargeted(type_, config | u64::from(own_type) << 32)
            } else {
                first.retargeted(own_type, config)
            };
            (encoding, Some(device))
        };
        cores.into_iter().map(on_core).collect()
    }

    fn counter<'a>(
        &'a self,
        name: &str,
        position: usize,
        own_place: usize,
        (encoding, device): Target<'a>,
    ) -> Counter<'a> {
        let (host, attr) = (&self.host, encoding.attr());
        let cpumask = device.and_then(|device| device.cpu_list(host, "cpumask"));
        let is_system_wide = cpumask.is_some();
        let cpus = encoding.cpu().map(|cpu| vec![cpu]).or(cpumask).or_else(|| device?.cpu_list(host, "cpus"));
        // Whatever name it was given, an event has the unit of the one in sysfs with the same configuration.
        let beside = |suffix: &str| {
            let device = device.filter(|device| device.perf_type(host) == Some(attr.type_))?;
            let same =
                device.events(host).iter().filter(|event| sysfs_event_words(host, device, event) == Some(attr.words()));
            same.into_iter().find_map(|event| device.read(host, &format!("events/{}.{suffix}", event.name)))
        };
        let is_clock = attr.type_ == TYPE_SOFTWARE && attr.config <= 1;
        Counter {
            name: name.to_owned(),
            position,
            leader: own_place,
            device: device.map(|device| device.name.as_str()),
            cpus: cpus.unwrap_or_default(),
            is_system_wide,
            unit: if is_clock { Some("ns".to_owned()) } else { beside("unit") },
            scale: beside("scale")
                .and_then(|scale| scale.parse().ok())
                .filter(|scale: &f64| scale.is_finite() && *scale > 0.0)
                .unwrap_or(1.0),
            encoding,
        }
    }
}

/// The kernel takes one hardware PMU to a group. Its own events can join that, if it counts for a task on every CPU.
fn choose_leaders(counters: &mut [Counter], groups: &[Option<usize>]) {
    let mut start = 0;
    for group in groups.chunk_by(|a, b| a.is_some() && a == b) {
        let members = &mut counters[start..start + group.len()];
        let devices: Vec<_> = members.iter().map(|member| member.device.filter(|_| !member.cpus.is_empty())).collect();
        for (member, device) in members.iter_mut().zip(&devices) {
            member.leader = start + devices.iter().position(|other| other == device).unwrap_or_default();
        }
        start += group.len();
    }
}
