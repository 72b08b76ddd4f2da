//! The events of the `perf` PMU that depend on the running kernel: top-down events and tracepoints.
//! They follow the PMU's table, and nothing is read until one is asked for.

use rustc_hash::FxHashSet;

use libpfm_tables::source::{self, Detail, Rule, Table, Umask};
use libpfm_tables::{Catalog, Encoder, NameHash, PmuType, Source, UmaskFlags, compile, parse_number};
use once_cell::race::{OnceBool, OnceBox};

use crate::Pfm;
use crate::host::{Entries, Host};
use crate::perf_attr::{TYPE_RAW, TYPE_TRACEPOINT};
use crate::perf_syntax::sysfs_event_words;

/// Names and descriptions, in one string each so that they need no relocation.
const TOP_DOWN: &str = "\
slots Issue slots that the core had, the whole of which the top-down events are shares
topdown-retiring Issue slots that went to operations which retired
topdown-bad-spec Issue slots that were lost to wrong speculation
topdown-fe-bound Issue slots for which the front end had no operation ready
topdown-be-bound Issue slots that the back end could not accept";

#[derive(Debug, Default)]
pub(crate) struct KernelEvents {
    top_down: OnceBox<Catalog>,
    tracing: OnceBox<Tracing>,
}

#[derive(Debug)]
struct Tracing {
    /// The `events` folder of tracefs.
    root: String,
    /// Sorted by hash, with the position of each subsystem.
    hashes: Vec<(NameHash, usize)>,
    subsystems: Vec<Subsystem>,
}

#[derive(Debug)]
struct Subsystem {
    name: String,
    has_tracepoints: OnceBool,
    /// One event, whose umasks are the tracepoints.
    catalog: OnceBox<Catalog>,
}

impl KernelEvents {
    fn top_down(&self, pfm: &Pfm) -> &Catalog {
        self.top_down.get_or_init(|| Box::new(read_top_down(pfm).unwrap_or_default()))
    }

    fn tracing(&self, host: &Host) -> &Tracing {
        self.tracing.get_or_init(|| Box::new(Tracing::find(host)))
    }

    /// How many positions there are. One whose subsystem has no tracepoint is a hole.
    pub fn positions(&self, pfm: &Pfm) -> usize {
        self.top_down(pfm).events.len() + self.tracing(&pfm.host).subsystems.len()
    }

    /// Much cheaper than [`Self::at`], which reads every id of a subsystem.
    pub fn exists(&self, pfm: &Pfm, position: usize) -> bool {
        let Some(at) = position.checked_sub(self.top_down(pfm).events.len()) else { return true };
        let tracing = self.tracing(&pfm.host);
        let probe = |subsystem: &Subsystem| tracing.tracepoints(&pfm.host, subsystem).next().is_some();
        tracing.subsystems.get(at).is_some_and(|subsystem| subsystem.has_tracepoints.get_or_init(|| probe(subsystem)))
    }

    /// The catalogue that holds the event, and the event's row in it.
    pub fn at(&self, pfm: &Pfm, position: usize) -> Option<(&Catalog, usize)> {
        let Some(at) = position.checked_sub(self.top_down(pfm).events.len()) else {
            return Some((self.top_down(pfm), position));
        };
        let tracing = self.tracing(&pfm.host);
        let catalog = tracing.catalog(&pfm.host, tracing.subsystems.get(at)?);
        (!catalog.events.is_empty()).then_some((catalog, 0))
    }

    #[inline]
    pub fn top_down_position(&self, pfm: &Pfm, name: &[u8], hash: NameHash) -> Option<usize> {
        let could_be = name.len() == "slots".len()
            || name.get(.."topdown-".len()).is_some_and(|start| start.eq_ignore_ascii_case(b"topdown-"));
        could_be.then(|| self.top_down(pfm).position_in(0, name, hash)).flatten()
    }

    #[inline]
    pub fn subsystem_position(&self, pfm: &Pfm, name: &[u8], hash: NameHash) -> Option<usize> {
        let tracing = self.tracing(&pfm.host);
        let (_, at) = tracing.hashes[tracing.hashes.binary_search_by_key(&hash, |(hash, _)| *hash).ok()?];
        tracing.subsystems[at].name.as_bytes().eq_ignore_ascii_case(name).then(|| self.top_down(pfm).events.len() + at)
    }

    pub fn subsystem_hashes(&self, host: &Host) -> impl Iterator<Item = NameHash> {
        self.tracing(host).hashes.iter().map(|(hash, _)| *hash)
    }

    /// Whether all that was read is still so in `fresh`.
    pub fn is_unchanged(&self, fresh: &Pfm) -> bool {
        let same_tracing = |old: &Tracing| {
            let new = fresh.kernel_events.tracing(&fresh.host);
            let same = |(old, other): (&Subsystem, _)| {
                old.catalog.get().is_none_or(|catalog| catalog == new.catalog(&fresh.host, other))
            };
            old.root == new.root && old.hashes == new.hashes && old.subsystems.iter().zip(&new.subsystems).all(same)
        };
        self.tracing.get().is_none_or(same_tracing)
    }
}

fn read_top_down(pfm: &Pfm) -> Option<Catalog> {
    let device = pfm.device_named("cpu").or_else(|| pfm.device_named("cpu_core"))?;
    let event = |line: &str| {
        let (name, text) = line.split_once(' ')?;
        let [code, ..] = sysfs_event_words(&pfm.host, device, device.event(&pfm.host, name)?)?;
        let detail = Detail { number: TYPE_RAW, ..Detail::default() };
        Some(source::Event { name: name.to_owned(), code, detail, text: Some(text.to_owned()), ..Default::default() })
    };
    compile_generic(TOP_DOWN.lines().filter_map(event).collect())
}

/// The subsystems of tracepoints, and the `events` folder of tracefs that holds them.
pub(crate) fn find_subsystems(host: &Host) -> (Vec<String>, String) {
    let mounts = host.read("/proc/mounts").unwrap_or_default();
    let mounted = |kind: &'static str| {
        mounts.lines().filter_map(move |line| {
            let mut fields = line.split(' ').skip(1);
            let folder = fields.next()?;
            (fields.next()? == kind).then(|| folder.replace("\\040", " "))
        })
    };
    let tracefs = mounted("tracefs").chain(["/sys/kernel/tracing".to_owned()]);
    let debugfs = mounted("debugfs").chain(["/sys/kernel/debug".to_owned()]).map(|folder| folder + "/tracing");
    let listed =
        tracefs.chain(debugfs).map(|folder| folder + "/events").map(|root| (host.list(&root, Entries::Folders), root));
    listed.into_iter().find(|(names, _)| !names.is_empty()).unwrap_or_default()
}

impl Tracing {
    fn find(host: &Host) -> Self {
        let (names, root) = find_subsystems(host);
        let subsystem = |name| Subsystem { name, has_tracepoints: OnceBool::new(), catalog: OnceBox::new() };
        let subsystems: Vec<_> = names.into_iter().filter(|name| is_listable(name)).map(subsystem).collect();
        let mut hashes: Vec<_> = subsystems
            .iter()
            .enumerate()
            .map(|(at, subsystem)| (NameHash::of(subsystem.name.as_bytes()), at))
            .collect();
        hashes.sort_unstable();
        Self { root, hashes, subsystems }
    }

    /// The name and id of each tracepoint.
    fn tracepoints(&self, host: &Host, subsystem: &Subsystem) -> impl Iterator<Item = (String, u64)> {
        let folder = format!("{}/{}", self.root, subsystem.name);
        host.list(&folder, Entries::Folders).into_iter().filter(|name| is_listable(name)).filter_map(move |name| {
            let id = parse_number(&host.read_value(&format!("{folder}/{name}/id"))?)?;
            Some((name, id))
        })
    }

    fn catalog<'a>(&self, host: &Host, subsystem: &'a Subsystem) -> &'a Catalog {
        subsystem.catalog.get_or_init(|| {
            let name = &subsystem.name;
            let mut seen = FxHashSet::default();
            let umask = |(tracepoint, code): (String, u64)| {
                let text = Some(format!("Times that the kernel passed the tracepoint {name}:{tracepoint}"));
                Umask { name: tracepoint, code, flags: UmaskFlags::ALONE, text, ..Umask::default() }
            };
            let tracepoints =
                self.tracepoints(host, subsystem).filter(|(name, _)| seen.insert(name.to_ascii_lowercase()));
            let event = source::Event {
                name: name.clone(),
                umasks: tracepoints.map(umask).collect(),
                detail: Detail { number: TYPE_TRACEPOINT, ..Detail::default() },
                text: Some(format!("The kernel's tracepoints of the subsystem {name}")),
                ..Default::default()
            };
            Box::new((!event.umasks.is_empty()).then(|| compile_generic(vec![event])).flatten().unwrap_or_default())
        })
    }
}

/// Whether a name from the kernel could be written in an event string.
pub(crate) fn is_listable(name: &str) -> bool {
    name.len() < 256 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

fn compile_generic(events: Vec<source::Event>) -> Option<Catalog> {
    compile_events(&mut Source::default(), source::Pmu::new("perf", "", PmuType::OsGeneric, Encoder::Perf), events)
}

/// A catalogue whose PMU 0 has these events as table 0. Those that could not be named are left out.
pub(crate) fn compile_events(
    source: &mut Source,
    mut pmu: source::Pmu,
    mut events: Vec<source::Event>,
) -> Option<Catalog> {
    let mut seen = FxHashSet::default();
    events.retain(|event| is_listable(&event.name) && seen.insert(event.name.to_ascii_lowercase()));
    pmu.table = Some(pmu.name.clone());
    pmu.rules.push(Rule::default());
    source.tables = vec![Table { name: pmu.name.clone(), events, ..Table::default() }];
    source.pmus = vec![pmu];
    compile(source).ok().filter(|catalog| !catalog.events.is_empty())
}
