//! The devices under `/sys/bus/event_source/devices`. Each file is read when it is first needed.
//!
//! Only names that a folder's listing gave are ever opened, so no event string can lead elsewhere.

mod format;
pub(crate) mod pmus;

use std::sync::atomic::{AtomicU32, Ordering};

use libpfm_tables::parse_number;
use once_cell::race::OnceBox;

use crate::host::{DEVICES, Entries, Host};
pub(crate) use format::{Format, Words};

/// The kernel's types are below 2^31.
const UNREAD: u32 = u32::MAX;

#[derive(Debug)]
pub(crate) struct Device {
    pub name: String,
    perf_type: AtomicU32,
    formats: OnceBox<Vec<(String, Format)>>,
    events: OnceBox<Vec<DeviceEvent>>,
}

#[derive(Debug)]
pub(crate) struct DeviceEvent {
    pub name: String,
    terms: OnceBox<Option<String>>,
}

/// Every device, in the order of people: `uncore_cha_2` before `uncore_cha_10`.
pub(crate) fn devices(host: &Host) -> Vec<Device> {
    let mut names = host.list(DEVICES, Entries::Folders);
    names.sort_unstable_by(|a, b| numbered(a).cmp(&numbered(b)));
    let device = |name| Device { name, perf_type: UNREAD.into(), formats: OnceBox::new(), events: OnceBox::new() };
    names.into_iter().map(device).collect()
}

/// A key that sorts a closing number by its value.
fn numbered(name: &str) -> (&str, usize, &str) {
    (name.trim_end_matches(|c: char| c.is_ascii_digit()), name.len(), name)
}

pub(crate) fn position(devices: &[Device], name: &str) -> Option<usize> {
    devices.binary_search_by(|device| numbered(&device.name).cmp(&numbered(name))).ok()
}

/// Reads a list such as `0-3,8`.
pub(crate) fn cpu_list(text: &str) -> Option<Vec<u32>> {
    /// Far above any kernel's limit; it keeps a garbled range from filling the memory.
    const MOST_CPUS: usize = 1 << 16;
    let mut cpus = Vec::new();
    for range in text.split(',') {
        let (low, high) = range.split_once('-').unwrap_or((range, range));
        cpus.extend((low.parse::<u32>().ok()?..=high.parse().ok()?).take(MOST_CPUS - cpus.len()));
    }
    Some(cpus)
}

impl Device {
    pub fn read(&self, host: &Host, file: &str) -> Option<String> {
        host.read_value(&format!("{DEVICES}/{}/{file}", self.name))
    }

    fn list(&self, host: &Host, folder: &str) -> Vec<String> {
        let mut names = host.list(&format!("{DEVICES}/{}/{folder}", self.name), Entries::All);
        names.sort_unstable();
        names
    }

    /// A failure is not remembered: it may be for want of a file descriptor.
    #[inline]
    pub fn perf_type(&self, host: &Host) -> Option<u32> {
        match self.perf_type.load(Ordering::Relaxed) {
            UNREAD => self.read_type(host),
            known => Some(known),
        }
    }

    #[cold]
    fn read_type(&self, host: &Host) -> Option<u32> {
        let number = u32::try_from(parse_number(&self.read(host, "type")?)?).ok()?;
        self.perf_type.store(number, Ordering::Relaxed);
        Some(number)
    }

    /// Whether it counts in a core, and so can tell user code from the kernel.
    pub fn is_core(&self, host: &Host) -> bool {
        self.perf_type(host) == Some(crate::perf_attr::TYPE_RAW) || self.read(host, "cpus").is_some()
    }

    pub fn formats(&self, host: &Host) -> &[(String, Format)] {
        self.formats.get_or_init(|| {
            let parsed =
                |name: String| Format::parse(&self.read(host, &format!("format/{name}"))?).map(|format| (name, format));
            Box::new(self.list(host, "format").into_iter().filter_map(parsed).collect())
        })
    }

    pub fn format(&self, host: &Host, term: &str) -> Option<&Format> {
        self.formats(host).iter().find(|(name, _)| name == term).map(|(_, format)| format)
    }

    pub fn events(&self, host: &Host) -> &[DeviceEvent] {
        self.events.get_or_init(|| {
            let is_event =
                |name: &String| ![".scale", ".unit", ".per-pkg", ".snapshot"].iter().any(|end| name.ends_with(end));
            let names = self.list(host, "events").into_iter().filter(is_event);
            Box::new(names.map(|name| DeviceEvent { name, terms: OnceBox::new() }).collect())
        })
    }

    pub fn event(&self, host: &Host, name: &str) -> Option<&DeviceEvent> {
        self.events(host).iter().find(|event| event.name.eq_ignore_ascii_case(name))
    }

    /// The content of an event's file, such as `event=0x3c,umask=0x01`.
    pub fn terms<'a>(&self, host: &Host, event: &'a DeviceEvent) -> Option<&'a str> {
        event.terms.get_or_init(|| Box::new(self.read(host, &format!("events/{}", event.name)))).as_deref()
    }

    /// The CPUs that a file such as `cpus` or `cpumask` lists.
    pub fn cpu_list(&self, host: &Host, file: &str) -> Option<Vec<u32>> {
        cpu_list(&self.read(host, file)?)
    }

    /// The number of this box, if its name fits a pattern such as `uncore_cha_#`. Linux leaves the number off a lone box.
    pub fn box_number(&self, pattern: &str) -> Option<u16> {
        let (before, after) = pattern.split_once('#')?;
        if after.is_empty() && before.strip_suffix('_') == Some(&self.name) {
            return Some(0);
        }
        let digits = self.name.strip_prefix(before)?.strip_suffix(after)?;
        digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok()).flatten()
    }

    /// Whether all that was read from this device is still so in `fresh`.
    pub fn is_unchanged(&self, fresh: &Self, host: &Host) -> bool {
        let same_event = |(old, new): (&DeviceEvent, &DeviceEvent)| {
            old.name == new.name && old.terms.get().is_none_or(|terms| terms.as_deref() == fresh.terms(host, new))
        };
        let same_events = |old: &Vec<DeviceEvent>| {
            old.len() == fresh.events(host).len() && old.iter().zip(fresh.events(host)).all(same_event)
        };
        let known_type = self.perf_type.load(Ordering::Relaxed);
        self.name == fresh.name
            && (known_type == UNREAD || fresh.perf_type(host) == Some(known_type))
            && self.formats.get().is_none_or(|formats| formats == fresh.formats(host))
            && self.events.get().is_none_or(same_events)
    }
}
