//! One counter of a list, with what sysfs says about its CPUs and its unit.

use super::units::Placed;
use crate::attr::{PerfAttr, TYPE_SOFTWARE};
use crate::encode::Encoding;
use crate::error::Result;
use crate::kernel::Device;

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
    /// Whether it is no event of the list, and is there only because the kernel needs it as a leader. It has the
    /// position of the next counter and a scale of 0, so it adds nothing to that event.
    pub is_added: bool,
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

impl<'a> Counter<'a> {
    /// The counter at `own_place` in the result, as yet outside any group.
    pub(super) fn new(name: &str, position: usize, own_place: usize, placed: Placed<'a>) -> Result<Self> {
        let Placed { encoding, device } = placed;
        let cpu_list = |file| device.map_or(Ok(None), |device| device.cpu_list(file));
        let cpumask = cpu_list("cpumask")?;
        let is_system_wide = cpumask.is_some() && !device.is_some_and(Device::follows_tasks);
        let cpus = match encoding.cpu().map(|cpu| vec![cpu]).or(cpumask) {
            None => cpu_list("cpus")?.unwrap_or_default(),
            Some(cpus) => cpus,
        };
        let attr = encoding.attr();
        let is_clock = attr.type_ == TYPE_SOFTWARE && attr.config <= 1;
        let unit = if is_clock { Some("ns") } else { property(device, attr, "unit")? };
        Ok(Self {
            name: name.to_owned(),
            position,
            leader: own_place,
            is_added: false,
            device: device.map(Device::name),
            cpus,
            is_system_wide,
            unit: unit.map(str::to_owned),
            scale: scale_of(device, attr)?,
            encoding,
        })
    }
}

/// The factor that sysfs gives for an event's counts, such as joules for each.
pub(crate) fn scale_of(device: Option<Device>, attr: &PerfAttr) -> Result<f64> {
    let scale = property(device, attr, "scale")?.and_then(|scale| scale.parse().ok());
    Ok(scale.filter(|scale: &f64| scale.is_finite() && *scale > 0.0).unwrap_or(1.0))
}

/// Whatever name it was given, an event has the unit and scale of the one in sysfs with the same configuration.
fn property<'a>(device: Option<Device<'a>>, attr: &PerfAttr, suffix: &str) -> Result<Option<&'a str>> {
    let Some(device) = device else { return Ok(None) };
    if device.perf_type()? == Some(attr.type_) {
        for event in device.events()? {
            if let Some(property) = event.property(suffix)?
                && event.words()? == Some(attr.words())
            {
                return Ok(Some(property));
            }
        }
    }
    Ok(None)
}
