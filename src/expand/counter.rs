//! One counter of a list, with what sysfs says about its CPUs and its unit.

use super::units::Placed;
use crate::attr::TYPE_SOFTWARE;
use crate::encode::Encoding;
use crate::error::Result;
use crate::kernel::{Device, DeviceEvent};

/// The unit that Linux gives to energy.
pub(crate) const JOULES: &str = "Joules";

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
    /// Whether its group has perf's `:W`, which asks to break the group up if the kernel refuses it.
    pub is_weak: bool,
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
    /// 1 unless sysfs has a scale for the name that was written. Another spelling of the same bits counts events.
    pub scale: f64,
    /// The number of the `{group}` that it was written in.
    pub(crate) group: Option<usize>,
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
        let (scale, unit) = scale_of(&encoding, device)?;
        let unit = if is_clock { Some("ns") } else { unit };
        Ok(Self {
            name: name.to_owned(),
            position,
            leader: own_place,
            is_added: false,
            is_weak: false,
            device: device.map(Device::name),
            cpus,
            is_system_wide,
            unit: unit.map(str::to_owned),
            scale,
            group: None,
            encoding,
        })
    }
}

/// The factor for an event's counts on `device`, and the unit that it turns them into.
pub(crate) fn scale_of<'a>(encoding: &Encoding, device: Option<Device<'a>>) -> Result<(f64, Option<&'a str>)> {
    let Some(event) = device.map_or(Ok(None), |device| named_in_sysfs(encoding, device))? else {
        return Ok((1.0, None));
    };
    Ok(match event.property("scale")?.map_or(Ok(1.0), str::parse::<f64>) {
        Ok(scale) if scale.is_finite() && scale > 0.0 => (scale, event.property("unit")?),
        // Without its factor, the count is not in that unit.
        _ => (1.0, None),
    })
}

/// The device's event that the string named. Equal bits are not enough: `topdown-total-slots` is twice
/// `CPU_CLK_UNHALTED.THREAD_ANY`, and `cas_count_read` is `UNC_M_CAS_COUNT.RD` in mebibytes.
fn named_in_sysfs<'a>(encoding: &Encoding, device: Device<'a>) -> Result<Option<DeviceEvent<'a>>> {
    if let Some(name) = encoding.sysfs_name() {
        return device.event_named(name);
    }
    let (event, attr) = (encoding.event(), encoding.attr());
    if device.perf_type()? != Some(attr.type_) {
        return Ok(None);
    }
    // A device without a table lists sysfs's own names.
    let mut listed = device.event(event.name().as_bytes())?;
    // A table's name for energy, such as `RAPL_ENERGY_PKG`, stands for Linux's: its raw count means nothing.
    if listed.is_none() && event.code() == attr.config {
        for other in device.events()? {
            if other.property("unit")? == Some(JOULES) && other.words()? == Some(attr.words()) {
                listed = Some(other);
            }
        }
    }
    let words = listed.map_or(Ok(None), DeviceEvent::words)?;
    Ok(listed.filter(|_| words == Some(attr.words())))
}
