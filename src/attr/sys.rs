//! From [`PerfAttr`] to the structure that `perf_event_open_sys` passes to the kernel.

use perf_event_open_sys::bindings::perf_event_attr;

use super::perf_attr::PerfAttr;

/// Sets `size` too. Every other field is 0, so the counter starts as soon as it is opened.
///
/// ```
/// use libpfm::perf_event_open_sys::bindings::{PERF_TYPE_SOFTWARE, perf_event_attr};
///
/// let pfm = libpfm::Pfm::from_env()?;
/// let attr = perf_event_attr::from(pfm.encode("page-faults:u")?.attr());
/// assert_eq!((attr.type_, attr.exclude_kernel()), (PERF_TYPE_SOFTWARE, 1));
/// # Ok::<(), libpfm::Error>(())
/// ```
impl From<&PerfAttr> for perf_event_attr {
    #[inline]
    fn from(ours: &PerfAttr) -> Self {
        let PerfAttr { type_, config, config3, bp_type, .. } = *ours;
        let mut attr = Self { type_, size: size_of::<Self>() as u32, config, config3, bp_type, ..Self::default() };
        attr.config1 = ours.config1;
        attr.config2 = ours.config2;
        attr.config4 = ours.config4;
        attr.sample_period = ours.sample_period;
        attr.set_freq(ours.freq.into());
        attr.set_precise_ip(ours.precise_ip.into());
        attr.set_pinned(ours.pinned.into());
        attr.set_exclusive(ours.exclusive.into());
        attr.set_exclude_user(ours.exclude_user.into());
        attr.set_exclude_kernel(ours.exclude_kernel.into());
        attr.set_exclude_hv(ours.exclude_hv.into());
        attr.set_exclude_idle(ours.exclude_idle.into());
        attr.set_exclude_host(ours.exclude_host.into());
        attr.set_exclude_guest(ours.exclude_guest.into());
        attr
    }
}

impl From<PerfAttr> for perf_event_attr {
    #[inline]
    fn from(ours: PerfAttr) -> Self {
        Self::from(&ours)
    }
}
