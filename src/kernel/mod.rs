//! What the host's kernel offers: the devices of sysfs and the tracepoints of tracefs.
//!
//! Each file is read when it is first needed, and its content is published by one atomic store, so no reader takes a
//! lock. Only names that a folder's listing gave are ever opened, so no event string can lead elsewhere.

mod arm_generic;
mod device;
mod folder;
mod tracefs;

use libpfm_tables::glob;
use once_cell::race::OnceBox;

use crate::error::Result;
use crate::host::{DEVICES, Entries, Host, PARANOID, System};
use device::DeviceFiles;
pub(crate) use device::{Device, DeviceEvent, SysfsName};
pub(crate) use tracefs::{Tracefs, is_nameable};

pub(crate) const RELEASE: &str = "/proc/sys/kernel/osrelease";

#[derive(Debug)]
pub(crate) struct Kernel {
    host: Host,
    /// Sorted by [`natural_order`].
    devices: Vec<DeviceFiles>,
    has_perf_events: bool,
    tracefs: OnceBox<Tracefs>,
}

/// A key that puts `uncore_cha_2` before `uncore_cha_10`.
fn natural_order(name: &str) -> (&str, usize, &str) {
    (name.trim_end_matches(|c: char| c.is_ascii_digit()), name.len(), name)
}

/// perf's rule: the rest of a box's name is a number, perhaps an address, with at most one underscore.
fn is_stem_of(stem: &str, name: &str) -> bool {
    let Some(rest) = name.strip_prefix(stem).filter(|_| !stem.is_empty()) else { return false };
    // `cha_1` is one box, and not the stem of `cha_10`.
    let cuts_a_number = stem.ends_with(|c: char| c.is_ascii_digit()) && !rest.starts_with('_');
    let digits = rest.replacen('_', "", 1);
    // A letter or two are more likely a word, as in `amd_df`.
    let is_digit = if digits.len() < 3 { u8::is_ascii_digit } else { u8::is_ascii_hexdigit };
    !cuts_a_number && !digits.is_empty() && !rest.ends_with('_') && digits.as_bytes().iter().all(is_digit)
}

impl Kernel {
    /// Until [`Self::list_devices`], it has none.
    pub fn new(host: Host) -> Self {
        Self { host, devices: Vec::new(), has_perf_events: true, tracefs: OnceBox::new() }
    }

    pub fn list_devices(&mut self) -> Result<()> {
        let host = &self.host;
        let mut names = host.list(DEVICES, Entries::Folders)?;
        names.sort_unstable_by(|a, b| natural_order(a).cmp(&natural_order(b)));
        // A sandbox may hide /proc or /sys; the generic events need neither. A snapshot may leave out anything.
        self.has_perf_events = host.system() == System::Linux
            && (!names.is_empty() || !host.is_live() || host.exists(PARANOID)? || !host.exists(RELEASE)?);
        self.devices = names.into_iter().enumerate().map(|(position, name)| DeviceFiles::new(name, position)).collect();
        Ok(())
    }

    #[inline]
    pub fn host(&self) -> &Host {
        &self.host
    }

    #[inline]
    pub fn has_perf_events(&self) -> bool {
        self.has_perf_events
    }

    /// The first two numbers of its release, if the host tells them.
    pub fn release(&self) -> Result<Option<(u32, u32)>> {
        let text = self.host.read_value(RELEASE)?.unwrap_or_default();
        let mut numbers = text.split(|c: char| !c.is_ascii_digit()).map(|number| number.parse().ok());
        Ok(numbers.next().flatten().zip(numbers.next().flatten()))
    }

    pub fn devices(&self) -> impl ExactSizeIterator<Item = Device<'_>> {
        self.devices.iter().map(|files| Device::new(&self.host, files))
    }

    /// The device with this [`Device::position`].
    #[inline]
    pub fn device_at(&self, position: usize) -> Device<'_> {
        Device::new(&self.host, &self.devices[position])
    }

    pub fn device_named(&self, name: &str) -> Option<Device<'_>> {
        let wanted = natural_order(name);
        let position = self.devices.binary_search_by(|device| natural_order(&device.name).cmp(&wanted)).ok()?;
        Some(self.device_at(position))
    }

    /// The device of the cores, where they are all of one kind and the driver gives it the usual name.
    pub fn cpu_device(&self) -> Option<Device<'_>> {
        self.devices().find(|device| device.name() == "cpu")
    }

    /// The first device for which `is_it` holds.
    pub fn find_device<'a>(&'a self, is_it: impl Fn(Device<'a>) -> Result<bool>) -> Result<Option<Device<'a>>> {
        self.devices().find_map(|device| is_it(device).map(|is_it| is_it.then_some(device)).transpose()).transpose()
    }

    /// The device whose `cpus` holds this CPU.
    pub fn device_of_cpu(&self, cpu: u32) -> Result<Option<Device<'_>>> {
        self.find_device(|device| Ok(device.cpu_list("cpus")?.is_some_and(|cpus| cpus.contains(&cpu))))
    }

    pub fn device_of_type(&self, perf_type: u32) -> Result<Option<Device<'_>>> {
        self.find_device(|device| Ok(device.perf_type()? == Some(perf_type)))
    }

    /// The device of that name. Otherwise, as in perf, all that it fits as a pattern, or without `uncore_` and their
    /// numbers.
    pub fn devices_matching(&self, name: &str) -> Result<Vec<Device<'_>>> {
        if let Some(device) = self.device_named(name) {
            return Ok(vec![device]);
        }
        let fits = |own: &str| glob::matches(name, own) || is_stem_of(name, own);
        let mut matching = Vec::new();
        for device in self.devices() {
            let is_named = fits(device.name()) || device.name().strip_prefix("uncore_").is_some_and(fits);
            if is_named && device.perf_type()?.is_some() {
                matching.push(device);
            }
        }
        Ok(matching)
    }

    #[inline]
    pub fn tracefs(&self) -> Result<&Tracefs> {
        self.tracefs.get_or_try_init(|| Tracefs::find(&self.host).map(Box::new))
    }

    /// Whether all that was read from this kernel is still so in `fresh`.
    pub fn is_unchanged(&self, fresh: &Self) -> Result<bool> {
        if (&self.host, self.has_perf_events, self.devices.len())
            != (&fresh.host, fresh.has_perf_events, fresh.devices.len())
        {
            return Ok(false);
        }
        for (old, new) in self.devices().zip(fresh.devices()) {
            if !old.is_unchanged(new)? {
                return Ok(false);
            }
        }
        self.tracefs.get().map_or(Ok(true), |old| old.is_unchanged(fresh.tracefs()?, &fresh.host))
    }
}
