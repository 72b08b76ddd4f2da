//! Opens every counter of some event lists, and reads them back as one count for each event.

use std::collections::btree_map::{BTreeMap, Entry};
use std::io;

use libpfm::{Check, Counter, Host, Levels, PerfAttr, Pfm};

use super::refusal::{is_forbidden, paranoia, reason};
use super::tally::{Count, Tally};
use super::{Descriptor, Reading, Scope, verdicts};
use crate::{Failure, Result, output};

const TYPE_SOFTWARE: u32 = 1;
const TYPE_TRACEPOINT: u32 = 2;
const CLOCKS: [u64; 2] = [0, 1];
/// Context switches, migrations and cgroup switches.
const ONLY_IN_THE_KERNEL: [u64; 3] = [3, 4, 11];
const DUMMY: u64 = 9;

pub struct Session<'a> {
    /// The counters of each list.
    lists: Vec<Vec<Opened<'a>>>,
    /// For a CPU, a software event that tells how long the command ran there. The kernel's own "time enabled"
    /// includes the time on other kinds of core, and scaling by that would invent counts.
    stopwatches: BTreeMap<u32, Descriptor>,
}

struct Opened<'a> {
    counter: Counter<'a>,
    is_leader: bool,
    /// Or else why the kernel refused it.
    descriptors: std::result::Result<Vec<(Scope, Descriptor)>, String>,
    is_user_only: bool,
    /// Of the attr that the kernel was given last.
    check: Option<Check>,
}

impl<'a> Session<'a> {
    pub fn open(pfm: &'a Pfm, lists: &[impl AsRef<str>], all_cpus: bool) -> Result<Self> {
        let online = Host::live().online_cpus().unwrap_or_default();
        if all_cpus && online.is_empty() {
            return Err(Failure::new("cannot tell which CPUs are online: is /sys mounted?"));
        }
        let mut session = Self { lists: Vec::new(), stopwatches: BTreeMap::new() };
        for list in lists.iter().map(AsRef::as_ref) {
            let encode = |levels| pfm.event_list(list, levels).map_err(|error| Failure::in_event(pfm, list, &error));
            let mut opened = Vec::new();
            let (counters, at_user_level) = (encode(Levels::default())?, encode(Levels::USER)?);
            let checks = verdicts::checks(pfm, &counters).into_iter().zip(verdicts::checks(pfm, &at_user_level));
            for ((mut counter, at_user_level), checks) in counters.into_iter().zip(at_user_level).zip(checks) {
                output::warn_if_it_counts_nowhere(&counter.name, counter.encoding.attr());
                let scopes = scopes(&counter, all_cpus.then_some(&online));
                // Arm's devices list their CPUs even where all are alike. Each stopwatch makes `fork` dearer.
                if !online.is_empty() && online.iter().all(|cpu| counter.cpus.contains(cpu)) {
                    counter.cpus.clear();
                }
                let mut next = Opened::new(counter, at_user_level.encoding.attr(), checks, &scopes, &opened);
                // T-Head's cores take `exclude_kernel`, and count the kernel all the same.
                next.is_user_only = next.is_user_only
                    && (next.counter.encoding.attr().type_ == TYPE_SOFTWARE || pfm.detection().can_filter);
                session.add_stopwatches(&next)?;
                opened.push(next);
            }
            session.lists.push(opened);
        }
        if let Some(Opened { counter, descriptors: Err(reason), .. }) = session.all().next()
            && session.all().all(|opened| opened.descriptors.is_err())
        {
            return Err(Failure::new(format_args!("{}: {reason}", counter.name))
                .with_hint("nothing can be counted, so the command was not run. `pfm doctor` may say why"));
        }
        if session.all().any(|opened| opened.is_user_only) {
            output::warn(format_args!("{}, so only user code is counted; see `pfm doctor`", paranoia()));
        }
        verdicts::warn(
            session.all().filter_map(|it| Some((it.counter.name.as_str(), it.check.as_ref()?, it.descriptors.is_ok()))),
        );
        Ok(session)
    }

    fn all(&self) -> impl Iterator<Item = &Opened<'a>> {
        self.lists.iter().flatten()
    }

    fn add_stopwatches(&mut self, opened: &Opened) -> Result<()> {
        let mut dummy = PerfAttr::default();
        (dummy.type_, dummy.config, dummy.exclude_kernel) = (TYPE_SOFTWARE, DUMMY, true);
        let follows_command = opened.descriptors().any(|(scope, _)| matches!(scope, Scope::Command(_)));
        for &cpu in opened.counter.cpus.iter().filter(|_| follows_command) {
            if let Entry::Vacant(place) = self.stopwatches.entry(cpu) {
                let failed = |error| Failure::new(format_args!("cannot time the command on CPU {cpu}: {error}"));
                place.insert(Descriptor::open(&dummy, Scope::Command(Some(cpu)), None).map_err(failed)?);
            }
        }
        Ok(())
    }

    fn leaders(&self) -> impl Iterator<Item = &(Scope, Descriptor)> {
        self.all().filter(|opened| opened.is_leader).flat_map(Opened::descriptors)
    }

    /// Starts what counts for whole CPUs. The rest starts with the command.
    pub fn start(&self) -> Result<()> {
        let mut on_cpus = self.leaders().filter(|(scope, _)| matches!(scope, Scope::Cpu(_)));
        Ok(on_cpus.try_for_each(|(_, descriptor)| descriptor.switch(true))?)
    }

    pub fn finish(self) -> Result<Vec<Count>> {
        // All stop before any is read: the machine, or something that the command left behind, is still running.
        let mut running = self.stopwatches.values().chain(self.leaders().map(|(_, descriptor)| descriptor));
        running.try_for_each(|descriptor| descriptor.switch(false))?;
        let mut counts = Vec::new();
        for list in &self.lists {
            let mut written: Vec<_> = list.iter().filter(|opened| !opened.counter.is_added).collect();
            // A leader may have been moved to the head of its group.
            written.sort_by_key(|opened| opened.counter.position);
            for event in written.chunk_by(|a, b| a.counter.position == b.counter.position) {
                counts.push(self.count(event)?);
            }
        }
        Ok(counts)
    }

    fn count(&self, event: &[&Opened]) -> io::Result<Count> {
        let mut tally = Tally::default();
        for opened in event {
            if let Err(reason) = &opened.descriptors {
                tally.add_refusal(reason);
            }
            for (scope, descriptor) in opened.descriptors() {
                let mut reading = descriptor.read()?;
                if matches!(scope, Scope::Command(_)) && !opened.counter.cpus.is_empty() {
                    reading = Reading { enabled: self.time_on(&opened.counter.cpus)?, ..reading };
                }
                tally.add(reading, opened.counter.scale);
            }
        }
        let first = &event[0].counter;
        Ok(Count {
            name: first.name.clone(),
            unit: first.unit.clone(),
            devices: event.iter().filter_map(|opened| opened.counter.device).map(str::to_owned).collect(),
            is_system_wide: event
                .iter()
                .copied()
                .flat_map(Opened::descriptors)
                .any(|(scope, _)| matches!(scope, Scope::Cpu(_))),
            is_user_only: event.iter().any(|opened| opened.is_user_only),
            ..tally.total()
        })
    }

    fn time_on(&self, cpus: &[u32]) -> io::Result<u64> {
        cpus.iter().map(|cpu| Ok(self.stopwatches[cpu].read()?.running)).sum()
    }
}

/// `all_cpus` are the online CPUs, if the whole machine is to be counted.
fn scopes(counter: &Counter, all_cpus: Option<&[u32]>) -> Vec<Scope> {
    match all_cpus {
        Some(online) if counter.cpus.is_empty() => online.iter().copied().map(Scope::Cpu).collect(),
        Some(online) if !counter.is_system_wide => {
            counter.cpus.iter().copied().filter(|cpu| online.contains(cpu)).map(Scope::Cpu).collect()
        }
        None if !counter.is_system_wide => vec![Scope::Command(counter.encoding.cpu())],
        _ => counter.cpus.iter().copied().map(Scope::Cpu).collect(),
    }
}

impl<'a> Opened<'a> {
    /// `at_user_level` is what the event encodes to when user code is the default. There is a check for each of the two.
    fn new(
        counter: Counter<'a>,
        at_user_level: &PerfAttr,
        (mut check, users_check): (Option<Check>, Option<Check>),
        scopes: &[Scope],
        earlier: &[Self],
    ) -> Self {
        let leader = earlier.get(counter.leader);
        let attr = counter.encoding.attr();
        let is_software = |configs: &[u64]| attr.type_ == TYPE_SOFTWARE && configs.contains(&attr.config);
        // What happens only in the kernel would then read as 0.
        let can_fall_back = at_user_level.exclude_kernel
            && !attr.exclude_kernel
            && attr.type_ != TYPE_TRACEPOINT
            && !is_software(&ONLY_IN_THE_KERNEL);
        let mut has_fallen_back = false;
        let open = |&scope: &Scope| {
            let group = leader.map(|leader| leader.descriptor_for(scope)).transpose()?;
            let opened = Descriptor::open(attr, scope, group).or_else(|error| {
                if !(can_fall_back && is_forbidden(&error)) {
                    return Err(error);
                }
                check.clone_from(&users_check);
                Descriptor::open(at_user_level, scope, group).inspect(|_| has_fallen_back = true)
            });
            opened.map(|descriptor| (scope, descriptor)).map_err(|error| {
                verdicts::reason(&error, check.as_ref()).unwrap_or_else(|| reason(&error, scope, group.is_some()))
            })
        };
        let descriptors = scopes.iter().map(open).collect();
        // The clocks run on in the kernel, whatever is excluded.
        let is_user_only = has_fallen_back && !is_software(&CLOCKS);
        Self { is_leader: leader.is_none(), counter, descriptors, is_user_only, check }
    }

    fn descriptors(&self) -> impl Iterator<Item = &(Scope, Descriptor)> {
        self.descriptors.iter().flatten()
    }

    fn descriptor_for(&self, wanted: Scope) -> std::result::Result<&Descriptor, String> {
        let found = self.descriptors().find(|(scope, _)| *scope == wanted).map(|(_, descriptor)| descriptor);
        found.ok_or_else(|| match self.descriptors {
            Ok(_) => format!("its group's leader, {}, counts on other CPUs", self.counter.name),
            Err(_) => format!("its group's leader, {}, could not be opened", self.counter.name),
        })
    }
}
