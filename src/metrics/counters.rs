//! Finds the counters behind an event's name in a formula: one for each box or kind of core.

use libpfm_tables::layout::Words;
use libpfm_tables::layout::intel_uncore::FIXED_COUNTER;

use super::definition::{Definition, Source};
use super::error::Cause;
use super::target::Target;
use crate::attr::{Layer, Levels, PerfAttr};
use crate::encode::{self, Encoding};
use crate::error::{Result, unless_refused};
use crate::kernel::Device;
use crate::pmu::PmuSet;
use crate::syntax::{EventSpec, PerfModifiers, Slashed, Term, TermList, Word};
use crate::{driver, expand, read, topology};

/// Linux's names for the fields of Intel's `PERF_METRICS` register, in its order.
pub(super) const TOPDOWN_EVENTS: &str = "topdown-retiring topdown-bad-spec topdown-fe-bound topdown-be-bound \
    topdown-heavy-ops topdown-br-mispredict topdown-fetch-lat topdown-mem-bound";

#[derive(Clone)]
pub(super) struct Counter<'a> {
    /// A string that encodes to it, for the caller.
    pub(super) text: String,
    /// What tells it from other counters, however they are spelled.
    pub(super) identity: (PerfAttr, Option<u32>),
    pub(super) device: Option<Device<'a>>,
    /// The joules in one count, if it counts energy.
    pub(super) joules: Option<f64>,
}

/// A formula's event without its device: `device/event,terms/modifiers`, `event/terms/modifiers` or `event:modifiers`.
#[derive(Clone)]
struct Written<'t> {
    event: Option<Term<'t>>,
    rest: TermList<'t>,
    /// The whole string, if it has no slashes.
    plain: Option<EventSpec<'t>>,
}

impl<'a> Counter<'a> {
    fn new(pmus: &'a PmuSet, text: String, encoding: &Encoding, device: Option<Device<'a>>) -> Result<Self> {
        let device = device.map_or_else(|| pmus.kernel().device_of_type(encoding.attr().type_), |it| Ok(Some(it)))?;
        let (scale, unit) = expand::scale_of(encoding, device)?;
        let joules = (unit == Some(expand::JOULES)).then_some(scale);
        Ok(Self { text, identity: (*encoding.attr(), encoding.cpu()), device, joules })
    }

    fn named(pmus: &'a PmuSet, spec: &EventSpec, device: Option<Device<'a>>) -> Result<Self> {
        Self::new(pmus, spec.to_string(), &read::encode_plainly(pmus, spec)?, device)
    }

    fn of_terms(pmus: &'a PmuSet, device: Device<'a>, terms: Vec<Term>, modifiers: Word) -> Result<Self> {
        let start = PerfAttr::default();
        let target = encode::Target::new(Layer::PerfEventExt, Levels::default(), &start);
        let encoding = read::encode_on_device(pmus, device, &TermList { terms, modifiers }, &target)?;
        Self::new(pmus, encoding.to_string(), &encoding, Some(device))
    }

    /// What turns its count into joules if it counts energy, and else 1.
    pub(super) fn energy_scale(&self) -> Result<f64, Cause> {
        let is_energy = self.device.is_some_and(|device| matches!(device.name(), "power" | "power_core"));
        let scale = self.joules.or((!is_energy).then_some(1.0));
        scale.ok_or_else(|| Cause::event(&self.text, "sysfs does not tell its scale in joules"))
    }

    /// The counter that must lead its group.
    pub(super) fn leader(&self, pmus: &'a PmuSet) -> Result<Option<Self>> {
        let is_topdown = |word: &str| TOPDOWN_EVENTS.split(' ').any(|topdown| word.eq_ignore_ascii_case(topdown));
        let Some(device) = self.device.filter(|_| self.text.split(['/', ',', ':']).any(is_topdown)) else {
            return Ok(None);
        };
        let Some(slots) = device.event(b"slots")? else { return Ok(None) };
        unless_refused(Self::of_terms(pmus, device, vec![Term::new(slots.name(), None)], Word::default()))
    }
}

/// The counters whose sum is the event `name` in the formula of `owner`.
pub(super) fn counters<'a>(target: &Target<'a>, owner: &Definition, name: &str) -> Result<Vec<Counter<'a>>, Cause> {
    let found = those_that_encode(target, owner, name)?;
    // PAPI would count such a preset without a word. Whoever forces a PMU has chosen the harts.
    if owner.source == Source::BuiltIn
        && target.pmus.options().force_pmu.is_none()
        && let Some(reason) = found.iter().find_map(|it| driver::need_for_pinning(target.pmus, &it.identity.0, None))
    {
        let pmu = owner.pmu().unwrap_or_default();
        return Err(Cause::event(name, format!("{reason}; for such a task, set LIBPFM_FORCE_PMU={pmu}")));
    }
    match missing_box(target.pmus, name, &found).map_err(Cause::host)? {
        Some(device) => Err(Cause::event(name, format!("{} is present and cannot count it", device.name()))),
        None => Ok(found),
    }
}

fn those_that_encode<'a>(target: &Target<'a>, owner: &Definition, name: &str) -> Result<Vec<Counter<'a>>, Cause> {
    if name.contains('?') {
        return Err(Cause::event(name, "its `?` stands for one value for each chip or core"));
    }
    let found = EventSpec::parse(name.as_bytes()).and_then(|spec| {
        let on_own_core = |pmu| Counter::named(target.pmus, &spec.on_pmu(pmu), None).map(|counter| vec![counter]);
        match (owner.source, owner.pmu.as_deref().filter(|_| spec.pmu.is_none())) {
            (Source::BuiltIn, Some(pmu)) => on_own_core(pmu),
            (Source::Papi, Some(pmu)) => {
                unless_refused(on_own_core(pmu))?.map_or_else(|| as_perf_would(target, Some(pmu), &spec), Ok)
            }
            (_, pmu) => as_perf_would(target, pmu, &spec),
        }
    });
    match found {
        Ok(found) if found.is_empty() => Err(Cause::event(name, "this host lacks the kind of core that it is for")),
        Ok(found) => Ok(found),
        Err(error) if error.is_transient() => Err(Cause::host(error)),
        Err(error) => Err(Cause::event(name, error)),
    }
}

/// A box that `name` stands for and that has no counter in `found`. A sum without it would pass for the whole.
fn missing_box<'a>(pmus: &'a PmuSet, name: &str, found: &[Counter<'a>]) -> Result<Option<Device<'a>>> {
    let spec = EventSpec::parse(name.as_bytes())?;
    let Some(first) = found.first().and_then(|counter| counter.device) else { return Ok(None) };
    // Kinds of core differ in their events, and `pmu::` names one box.
    if spec.pmu.is_some() || first.is_core()? {
        return Ok(None);
    }
    // A desktop's uncore has one clock, which Linux puts in the first C-box.
    if first.name() == "uncore_cbox_0" && found[0].identity.0.config == FIXED_COUNTER {
        return Ok(None);
    }
    let head = spec.slashed().and_then(|slashed| slashed.head.as_device());
    let named = head.map_or(Ok(Vec::new()), |name| pmus.kernel().devices_matching(name))?;
    let family = |device: Device| topology::without_digits(device.name());
    // `uncore_imc` also stands for a box whose type cannot be read, which no pattern matches.
    let is_stem = head.is_some_and(|head| first.stem().strip_suffix('_').is_some_and(|stem| stem.ends_with(head)));
    let is_meant = |device: Device| {
        (is_stem && device.stem() == first.stem())
            || ((named.is_empty() || named.contains(&device)) && family(device) == family(first))
    };
    let is_found = |device: Device| found.iter().any(|counter| counter.device == Some(device));
    Ok(pmus.kernel().devices().find(|&device| is_meant(device) && !is_found(device)))
}

/// Whether the host can count the event `name` in the formula of `owner`.
pub(super) fn has_event(target: &Target, owner: &Definition, name: &str) -> Result<bool, Cause> {
    // One box is enough, so that a broken box is an error and does not choose a formula's other branch.
    match those_that_encode(target, owner, name) {
        Err(cause @ Cause::Host(_)) => Err(cause),
        found => Ok(found.is_ok()),
    }
}

fn as_perf_would<'a>(target: &Target<'a>, pmu: Option<&str>, spec: &EventSpec) -> Result<Vec<Counter<'a>>> {
    let (pmus, kernel) = (target.pmus, target.pmus.kernel());
    let (event, written) = match spec.slashed() {
        Some(Slashed { head, rest: Ok(mut rest) }) => {
            let boxes = head.as_device().map_or(Ok(Vec::new()), |name| kernel.devices_matching(name))?;
            if !boxes.is_empty() {
                let names_event = rest.terms.first().is_some_and(|first| first.value.is_none());
                let event = names_event.then(|| rest.terms.remove(0));
                return on_each(pmus, boxes, &Written { event, rest, plain: None });
            }
            (head.text(), Written { event: Term::parse(head.text()), rest, plain: None })
        }
        _ => {
            let (event, modifiers) = spec.split_off_levels();
            let rest = TermList { terms: Vec::new(), modifiers };
            (event, Written { event: Term::parse(event), rest, plain: Some(*spec) })
        }
    };
    let plain = || Counter::named(pmus, spec, None);
    let listed = expand::event_list(pmus, event.bytes, Levels::default())?;
    let mut devices: Vec<_> = listed.iter().filter_map(|counter| kernel.device_named(counter.device?)).collect();
    let Some(first) = devices.first().filter(|_| spec.pmu.is_none()) else { return Ok(vec![plain()?]) };
    if topology::core_devices(pmus)?.contains(first) {
        let cores = target.cores.iter().filter(|core| pmu.is_none_or(|pmu| core.pmu == pmu));
        devices = cores.filter_map(|core| core.device).collect();
    }
    let found = on_each(pmus, devices, &written)?;
    // The plain name reads better, unless it would stand for further counters in a list.
    Ok(match (&found[..], plain()) {
        ([only], Ok(plain)) if only.identity == plain.identity && listed.len() == 1 => vec![plain],
        _ => found,
    })
}

/// The event on those of the devices that have it.
fn on_each<'a>(pmus: &'a PmuSet, devices: Vec<Device<'a>>, written: &Written) -> Result<Vec<Counter<'a>>> {
    let (mut found, mut failure) = (Vec::new(), None);
    let variants = for_each_cpu(pmus, written)?;
    for device in devices {
        for written in &variants {
            match on_device(pmus, device, written) {
                Ok(counter) => found.push(counter),
                Err(error) if error.is_transient() => return Err(error),
                Err(error) => _ = failure.get_or_insert(error),
            }
        }
    }
    failure.filter(|_| found.is_empty()).map_or(Ok(found), Err)
}

/// `cpu=cpu_atom` stands for each CPU of that device in turn.
fn for_each_cpu<'t>(pmus: &PmuSet, written: &Written<'t>) -> Result<Vec<Written<'t>>> {
    for (at, term) in written.rest.terms.iter().enumerate().filter(|(_, term)| term.name == "cpu") {
        let device = term.text().and_then(|name| pmus.kernel().device_named(name));
        if let Some(cpus) = device.map_or(Ok(None), |device| device.cpu_list("cpus"))? {
            let on_cpu = |cpu: u32| {
                let mut variant = written.clone();
                variant.rest.terms[at] = Term::new("cpu", Some(cpu.into()));
                variant
            };
            return Ok(cpus.into_iter().map(on_cpu).collect());
        }
    }
    Ok(vec![written.clone()])
}

fn on_device<'a>(pmus: &'a PmuSet, device: Device<'a>, written: &Written) -> Result<Counter<'a>> {
    let TermList { terms, modifiers } = &written.rest;
    let bare = Counter::of_terms(pmus, device, Vec::from_iter(written.event), *modifiers);
    if terms.is_empty() {
        // libpfm4's umasks and modifiers cannot stand between slashes.
        return bare.or_else(|error| unless_refused(on_owner(pmus, device, written))?.flatten().ok_or(error));
    }
    let mut start = Vec::from_iter(written.event);
    // perf's syntax adds a term's bits to the event's, but `EVENT,umask=0x80` in a formula means another umask.
    if let Some(bare) = unless_refused(bare)?.filter(|_| written.event.is_some()) {
        let kept = without_fields(bare.identity.0.words(), device, terms)?;
        if kept != bare.identity.0.words() {
            let words =
                ["config", "config1", "config2", "config3"].into_iter().zip(kept).filter(|(_, bits)| *bits != 0);
            start = words.map(|(word, bits)| Term::new(word, Some(bits))).collect();
        }
    }
    Counter::of_terms(pmus, device, [&start[..], terms].concat(), *modifiers)
}

fn without_fields(mut words: Words, device: Device, terms: &[Term]) -> Result<Words> {
    for (_, format) in device.formats()?.into_iter().filter(|(name, _)| terms.iter().any(|term| term.name == *name)) {
        words[format.word] &= !format.bits;
    }
    Ok(words)
}

/// The event in libpfm4's spelling, on the PMU of this very device.
fn on_owner<'a>(pmus: &'a PmuSet, device: Device<'a>, written: &Written) -> Result<Option<Counter<'a>>> {
    let Some(owner) = pmus.owner(device)?.filter(|owner| owner.device_name() == Some(device.name())) else {
        return Ok(None);
    };
    let (spec, letters) =
        match (written.plain, written.event.and_then(|event| EventSpec::parse(event.written()?.as_bytes()).ok())) {
            (Some(plain), _) => (plain, Word::default()),
            (None, Some(event)) => (event, written.rest.modifiers),
            (None, None) => return Ok(None),
        };
    if spec.pmu.is_some() {
        return Ok(None);
    }
    let spec = spec.on_pmu(owner.name());
    if letters.is_empty() {
        return Counter::named(pmus, &spec, Some(device)).map(Some);
    }
    // Written after a colon, some letters would be libpfm4's own modifiers. The full name leaves no doubt.
    let (start, group) = (PerfAttr::default(), PerfModifiers::default().with(letters)?);
    let target = encode::Target { group, ..encode::Target::new(Layer::PerfEventExt, Levels::default(), &start) };
    let encoding = read::encode(pmus, &spec, &target)?;
    Counter::new(pmus, encoding.to_string(), &encoding, Some(device)).map(Some)
}

/// The box with this number in each package.
pub(super) fn nth_boxes(boxes: Vec<Counter<'_>>, number: usize) -> Result<Vec<Counter<'_>>> {
    let numbers = topology::numbers_in_package(boxes.iter().map(|counter| counter.device))?;
    Ok(boxes.into_iter().zip(numbers).filter(|(_, own)| *own == number).map(|(counter, _)| counter).collect())
}
