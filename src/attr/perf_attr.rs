//! The fields of `perf_event_attr` that an event string can decide.

use libpfm_tables::layout::Words;

pub(crate) const TYPE_HARDWARE: u32 = 0;
pub(crate) const TYPE_SOFTWARE: u32 = 1;
pub(crate) const TYPE_TRACEPOINT: u32 = 2;
pub(crate) const TYPE_CACHE: u32 = 3;
pub(crate) const TYPE_RAW: u32 = 4;
pub(crate) const TYPE_BREAKPOINT: u32 = 5;

/// The fields of the kernel's `perf_event_attr` that an event string can decide, under the same names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PerfAttr {
    /// The kind of event, or the number of its device.
    pub type_: u32,
    /// Which event.
    pub config: u64,
    /// A further register, or a breakpoint's address.
    pub config1: u64,
    /// A further register, or a breakpoint's length.
    pub config2: u64,
    /// A further register.
    pub config3: u64,
    /// A further register, which only perf's syntax sets.
    pub config4: u64,
    /// Events between samples; with `freq`, samples a second.
    pub sample_period: u64,
    /// `sample_period` is a frequency.
    pub freq: bool,
    /// How exactly a sample must name the instruction, from 0 to 3.
    pub precise_ip: u8,
    /// The accesses that a breakpoint watches: 1 read, 2 write, 4 execute.
    pub bp_type: u32,
    /// Always on a counter.
    pub pinned: bool,
    /// The only group on its PMU.
    pub exclusive: bool,
    /// Not in user code.
    pub exclude_user: bool,
    /// Not in the kernel.
    pub exclude_kernel: bool,
    /// Not in the hypervisor.
    pub exclude_hv: bool,
    /// Not in the idle task.
    pub exclude_idle: bool,
    /// Not in the host.
    pub exclude_host: bool,
    /// Not in guests.
    pub exclude_guest: bool,
}

impl PerfAttr {
    /// What to say after the event's name if it excludes both levels. On AMD, perf's `:H` reads as libpfm4's `:h`, which
    /// does that.
    pub fn level_mistake(&self) -> Option<&'static str> {
        let text = "counts in neither user code nor the kernel; for the host or guests, write :mh or :mg";
        (self.exclude_user && self.exclude_kernel).then_some(text)
    }

    #[inline]
    pub(crate) fn words(&self) -> Words {
        [self.config, self.config1, self.config2, self.config3]
    }

    #[inline]
    pub(crate) fn set_words(&mut self, words: Words) {
        [self.config, self.config1, self.config2, self.config3] = words;
    }
}
