//! The entry to the library: one host's PMUs, and what can be asked of them.

use libpfm_tables::CounterSet;

use crate::attr::{Layer, Levels, PerfAttr};
use crate::check::{self, CheckedEvent};
use crate::decode::{self, Decoded};
use crate::detection::Detection;
use crate::driver::{self, Check};
use crate::encode::{Encoding, Target};
use crate::error::Error;
use crate::expand::{self, Counter};
use crate::explain::{self, Explanation};
use crate::export::{self, Export, ExportFormat};
use crate::host::Host;
use crate::kernel::Kernel;
use crate::machine::Machine;
use crate::options::Options;
use crate::plan::{self, Plan, PlanRequest};
use crate::pmu::{Event, Pmu, PmuInfo, PmuSet};
use crate::syntax::EventSpec;
use crate::{by_code, core_size, read};

type Result<T> = std::result::Result<T, Error>;

/// The PMUs and events of one host.
///
/// It never changes what it has answered, takes no lock, and can be shared between threads. Making one costs a
/// few microseconds: the files of sysfs and tracefs are read when they are first needed. If that fails for a reason
/// that may pass, the call gives an [error that says so](Error::is_transient), and the next one tries again.
#[derive(Debug)]
pub struct Pfm {
    pub(crate) pmus: PmuSet,
}

impl Pfm {
    /// The [snapshot or model](Host::from_file_or_name) that `LIBPFM_HOST` names or else this machine, with the options
    /// of the environment. `libpfm.so.4` sees the same, but has no models.
    pub fn from_env() -> Result<Self> {
        let snapshot = std::env::var_os("LIBPFM_HOST").filter(|path| !path.is_empty());
        Self::try_with(snapshot.map_or_else(|| Ok(Host::live()), Host::from_file_or_name)?, &Options::from_env())
    }

    /// Detects the PMUs of `host`. It fails only if this machine's files cannot be read just now.
    pub fn try_with(host: Host, options: &Options) -> Result<Self> {
        let machine = Machine::identify(&host, options)?;
        let mut kernel = Kernel::new(host);
        kernel.list_devices()?;
        Ok(Self { pmus: PmuSet::detect(kernel, machine, options, Vec::new()) })
    }

    /// As [`Self::try_with`]. Where that fails, the result lacks what could not be read, and a
    /// [warning](Self::warnings) says why.
    pub fn with(host: Host, options: &Options) -> Self {
        // Only this machine can fail to be read, and it is cheap to copy.
        let live = host.is_live().then(|| host.clone());
        Self::try_with(host, options).unwrap_or_else(|error| {
            let host = live.unwrap_or_else(Host::live);
            let machine = Machine::identify(&host, options).unwrap_or_else(|_| Machine::unknown(&host));
            Self { pmus: PmuSet::detect(Kernel::new(host), machine, options, vec![error.to_string()]) }
        })
    }

    /// For a program whose allocator falls back on a reserve when the system has no memory, as `libpfm.so.4`'s does.
    ///
    /// `failures` tells how often that has happened. When it changes, work on a list stops with
    /// [`ErrorKind::NoMemory`](crate::ErrorKind::NoMemory), so that a small reserve is enough for any list.
    pub fn watching_memory(mut self, failures: fn() -> usize) -> Self {
        self.pmus.memory_failures = failures;
        self
    }

    /// The host that it was made for.
    pub fn host(&self) -> &Host {
        self.pmus.kernel().host()
    }

    /// What was found out about the host's processor.
    pub fn detection(&self) -> Detection {
        Detection::of(&self.pmus)
    }

    /// What could not be done as the options asked, such as a table file that was refused.
    pub fn warnings(&self) -> &[String] {
        self.pmus.warnings()
    }

    /// Whether `fresh`, made later, gives the same answers as this one has given so far. A program that detects again
    /// and again can then keep this one, and all that it has borrowed from it.
    pub fn is_unchanged(&self, fresh: &Self) -> bool {
        self.pmus.is_unchanged(&fresh.pmus).unwrap_or(false)
    }

    /// Whether events can be encoded for this layer: the perf_event layers need a Linux that has them, or a snapshot.
    #[inline]
    pub fn supports(&self, layer: Layer) -> bool {
        self.require(layer).is_ok()
    }

    /// As [`Self::supports`], with the reason as an error.
    #[inline]
    pub fn require(&self, layer: Layer) -> Result<()> {
        if layer == Layer::Raw { Ok(()) } else { Ok(read::require_perf_events(&self.pmus)?) }
    }

    /// The PMUs that are present, in the order in which they are searched.
    ///
    /// Those of devices without a table come last, and are missing while sysfs cannot be read.
    pub fn pmus(&self) -> impl Iterator<Item = Pmu<'_>> {
        self.pmus.all()
    }

    /// One PMU for each kind of core, the biggest first. The search order may have a little core first.
    pub fn cores(&self) -> Result<Vec<Pmu<'_>>> {
        Ok(core_size::biggest_first(&self.pmus)?)
    }

    /// The PMU with this id. libpfm4's PMUs of the host's architecture are there even when they are not present.
    #[inline]
    pub fn pmu(&self, id: u32) -> Result<Pmu<'_>> {
        Ok(self.pmus.pmu(id)?)
    }

    /// As [`Pmu::info`] of [`Self::pmu`], but cheaper for an absent PMU. It suits a walk over every id.
    #[inline]
    pub fn pmu_info(&self, id: u32) -> Result<PmuInfo<'_>> {
        Ok(self.pmus.pmu_info(id)?)
    }

    /// The event with this index.
    #[inline(always)]
    pub fn event(&self, index: i32) -> Result<Event<'_>> {
        Ok(self.pmus.event(index)?)
    }

    /// The event that a string names; for an alias, the one that it stands for. The attributes must be the
    /// event's, but need not be complete or go together.
    pub fn find(&self, text: impl AsRef<[u8]>) -> Result<Event<'_>> {
        Ok(read::find(&self.pmus, &EventSpec::parse(text.as_ref())?)?)
    }

    /// The event that a string names, and the positions of its umasks in [`Event::attributes`], in order.
    ///
    /// A number stands for the umask with that code, or else for those that add up to it. So `A:M1:M2`,
    /// `A:M1:0x40`, `A:0x1:0x40` and `A:0x41` give the same. Defaults are not filled in.
    pub fn find_with_umasks(&self, text: impl AsRef<[u8]>) -> Result<(Event<'_>, Vec<usize>)> {
        Ok(by_code::find_with_umasks(&self.pmus, &EventSpec::parse(text.as_ref())?)?)
    }

    /// The listed events of the present PMUs whose [`Event::code`] is `code`, in search order.
    pub fn events_with_code(&self, code: u64) -> impl Iterator<Item = Event<'_>> {
        by_code::events_with_code(&self.pmus, code)
    }

    /// Encodes for `perf_event_open`, counting user code and the kernel unless the string says otherwise.
    pub fn encode(&self, text: impl AsRef<[u8]>) -> Result<Encoding<'_>> {
        self.encode_perf(text, Layer::PerfEventExt, Levels::default(), &PerfAttr::default())
    }

    /// Encodes for the PMU's own registers; see [`Encoding::codes`].
    pub fn encode_raw(&self, text: impl AsRef<[u8]>, levels: Levels) -> Result<Encoding<'_>> {
        self.encode_perf(text, Layer::Raw, levels, &PerfAttr::default())
    }

    /// Encodes for a layer. Of `start`, the fields that the event does not decide are kept.
    #[inline]
    pub fn encode_perf(
        &self,
        text: impl AsRef<[u8]>,
        layer: Layer,
        levels: Levels,
        start: &PerfAttr,
    ) -> Result<Encoding<'_>> {
        self.require(layer)?;
        read::encode_as(&self.pmus, &EventSpec::parse(text.as_ref())?, &Target::new(layer, levels, start))
    }

    /// Encodes events separated by commas, perhaps in `{groups}` with perf's modifiers.
    ///
    /// A name without a PMU, a device pattern such as `uncore_imc/…/`, and a generic event where cores
    /// differ, give a counter for each box or kind of core. A tracepoint's name may hold `*` and `?`.
    /// Intel's top-down metrics are led by `slots`, which is moved before them or [added](Counter::is_added).
    pub fn event_list(&self, list: impl AsRef<[u8]>, levels: Levels) -> Result<Vec<Counter<'_>>> {
        Ok(expand::lead_by_slots(&self.pmus, expand::event_list(&self.pmus, list.as_ref(), levels)?)?)
    }

    /// Whether Linux would open each counter of a [list](Self::event_list), and count what was asked for.
    ///
    /// Nothing is opened: the answer comes from the drivers' rules, so it needs only a snapshot of the host. An event
    /// that does not encode is refused, and the others are still checked. It fails only if the kernel's files cannot
    /// be read just now.
    pub fn check(&self, list: impl AsRef<[u8]>, levels: Levels) -> Result<Vec<CheckedEvent<'_>>> {
        Ok(check::list(&self.pmus, list.as_ref(), levels)?)
    }

    /// As [`Self::check`], for each of these counters. Those with the same `leader` are a group.
    pub fn check_counters(&self, counters: &[Counter]) -> Result<Vec<Check>> {
        Ok(check::counters(&self.pmus, counters)?)
    }

    /// As [`Self::check`], for what [`Self::encode`] gave. Unlike its attr, it knows the levels that the string named.
    pub fn check_encoding(&self, encoding: &Encoding) -> Result<Check> {
        Ok(check::encoding(&self.pmus, encoding)?)
    }

    /// As [`Self::check`], for each attr of one group, wherever they come from. The first is its leader.
    pub fn check_group(&self, group: &[PerfAttr]) -> Result<Vec<Check>> {
        Ok(check::group(&self.pmus, group)?)
    }

    /// The fewest runs that count these events and metrics with no multiplexing, by the rules of [`Self::check`].
    ///
    /// What cannot be counted is [named](Plan::unplanned), and the rest is still planned. It fails only if the request
    /// is too large, or if the kernel's files cannot be read just now.
    ///
    /// ```
    /// use libpfm::{Host, Options, Pfm, PlanRequest};
    ///
    /// let pfm = Pfm::with(Host::named("genoa")?, &Options::default());
    /// let plan = pfm.plan(PlanRequest::new().events("{cycles,instructions},r1,r2,r4,r5,r6"))?;
    /// assert_eq!((plan.runs.len(), plan.is_minimal()), (2, true));
    /// # Ok::<(), libpfm::Error>(())
    /// ```
    pub fn plan(&self, request: &PlanRequest) -> Result<Plan<'_>> {
        Ok(plan::plan(&self.pmus, request)?)
    }

    /// Writes a [list](Self::event_list) of the cores' events for a tool of macOS, Windows or FreeBSD.
    ///
    /// If the format cannot express one of them, the error names it and says why, and nothing is written.
    ///
    /// ```
    /// use libpfm::{ExportFormat, Host, Options, Pfm};
    ///
    /// let pfm = Pfm::with(Host::named("apple-m1")?, &Options::default());
    /// assert_eq!(pfm.export(ExportFormat::Kpc, "INST_BRANCH:u")?.words, [0, 0, 0, 0x2008d, 0, 0, 0, 0]);
    /// # Ok::<(), libpfm::Error>(())
    /// ```
    pub fn export(&self, format: ExportFormat, list: impl AsRef<[u8]>) -> Result<Export> {
        export::export(&self.pmus, format, list.as_ref())
    }

    /// The counters that Linux has for a PMU's events, if we know. [`Pmu::counters`] is what libpfm4 says.
    pub fn counters_of(&self, pmu: Pmu) -> Result<Option<CounterSet>> {
        Ok(driver::counters_of(pmu)?)
    }

    /// The strings for which [`Self::encode`] gives `attr`, by spelling and then with the fewest modifiers first.
    ///
    /// An `exclude_` bit for a level that the event's PMU cannot filter is ignored.
    pub fn decode(&self, attr: &PerfAttr) -> Vec<Decoded<'_>> {
        decode::decode(&self.pmus, attr)
    }

    /// As [`Self::decode`], for a raw `config` on each kind of core. On x86 it may be the register's whole value.
    pub fn decode_config(&self, config: u64, config1: u64) -> Vec<Decoded<'_>> {
        decode::decode_config(&self.pmus, config, config1)
    }

    /// Explains the `error` that finding or encoding `text` gave.
    pub fn explain(&self, text: impl AsRef<[u8]>, error: &Error) -> Explanation {
        explain::explain(&self.pmus, text.as_ref(), error)
    }
}
