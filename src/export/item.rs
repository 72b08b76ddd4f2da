//! Each event of a list as one configuration of the cores, which is all that the formats can hold.

use std::fmt::Display;

use libpfm_tables::Encoder;

use super::result::ExportedEvent;
use crate::attr::{Levels, PerfAttr, TYPE_CACHE, TYPE_HARDWARE, TYPE_RAW};
use crate::driver::{Check, Checker};
use crate::error::{Cause, Error};
use crate::expand::{self, Counter};
use crate::explain::explain;
use crate::pmu::{Pmu, PmuSet};
use crate::read;
use crate::syntax::EventSpec;

/// perf's generic events that mean one thing on every core of a maker: the number, Intel's, AMD's and Arm's code, and
/// Apple's name.
const GENERICS: [(u32, [u64; 3], &str); 4] = [
    (0, [0x3c, 0x76, 0x11], "CORE_ACTIVE_CYCLE"),
    (1, [0xc0, 0xc0, 0x08], "INST_ALL"),
    (4, [0xc4, 0xc2, 0x21], "INST_BRANCH"),
    (5, [0xc5, 0xc3, 0x10], "BRANCH_MISPRED_NONSPEC"),
];

pub(super) struct Item<'a> {
    /// On the first kind of core that has it.
    pub counter: Counter<'a>,
    pub core: Pmu<'a>,
    /// With the type of a raw event, the core's own code, and every level that the string left out.
    pub attr: PerfAttr,
}

pub(super) fn items<'a>(pmus: &'a PmuSet, list: &[u8]) -> Result<Vec<Item<'a>>, Error> {
    let counters = expand::event_list(pmus, list, Levels::default())
        .map_err(|fault| Error::saying(fault, explain(pmus, list, &fault.into())))?;
    counters.chunk_by(|a, b| a.position == b.position).map(|alike| Item::new(pmus, alike)).collect()
}

pub(super) fn refusal(name: &str, reason: impl Display) -> Error {
    Error::saying(Cause::Inexpressible.into(), format_args!("`{name}`: {reason}"))
}

pub(super) fn is_apples(pmus: &PmuSet) -> bool {
    pmus.machine().processors[0].is_apples()
}

/// The config of one of perf's generic events on this core.
pub(super) fn code_of_generic(core: Pmu, generic: u32) -> Option<u64> {
    let (_, [intel, amd, arm], apple) = GENERICS.into_iter().find(|known| known.0 == generic)?;
    match core.encoder() {
        _ if is_apples(core.set()) => config_of(core, apple),
        Encoder::Intel if core.set().machine().perfmon_leaf[0] & 0xff != 0 => Some(intel),
        Encoder::Amd => Some(amd),
        Encoder::Arm => Some(arm),
        _ => None,
    }
}

/// The config that a string has on this core.
pub(super) fn config_of(core: Pmu, text: &str) -> Option<u64> {
    let spec = EventSpec::parse(text.as_bytes()).ok()?.on_pmu(core.name());
    Some(read::encode_plainly(core.set(), &spec).ok()?.attr().config)
}

impl<'a> Item<'a> {
    /// `alike` is the event on each box or kind of core.
    fn new(pmus: &'a PmuSet, alike: &[Counter<'a>]) -> Result<Self, Error> {
        let (counter, encoding) = (&alike[0], &alike[0].encoding);
        let (mut attr, pmu) = (*encoding.attr(), encoding.event().pmu());
        let refused = |reason| Err(refusal(&counter.name, reason));
        let is_generic = matches!(attr.type_, TYPE_HARDWARE | TYPE_CACHE);
        let may_be_it = |core: &Pmu| is_generic || attr.type_ == TYPE_RAW || core.perf_type() == Ok(attr.type_);
        let mut cores = pmus.with_tables().filter(|core| core.is_core() && pmu.is_generic()).filter(may_be_it);
        let Some(core) = Some(pmu).filter(|pmu| pmu.is_core()).or_else(|| cores.next()) else {
            return refused("only the cores' own events can be exported, and no box's or Linux's");
        };
        if is_generic {
            match code_of_generic(core, attr.config as u32).filter(|_| attr.type_ == TYPE_HARDWARE) {
                Some(code) => attr.config = code,
                None => return refused("what this generic event counts is Linux's choice; name one of the core's own"),
            }
        } else if alike.iter().any(|other| other.encoding.attr().words() != attr.words()) {
            return refused("the kinds of core have different codes for it; name one kind's PMU");
        }
        if encoding.cpu().is_some() || counter.scale != 1.0 {
            return refused("the format has no place for an event's CPU or scale");
        }
        attr.type_ = TYPE_RAW;
        attr.exclude_user |= encoding.unwanted_levels.contains(Levels::USER);
        attr.exclude_kernel |= encoding.unwanted_levels.contains(Levels::KERNEL);
        Ok(Self { counter: counter.clone(), core, attr })
    }

    pub fn refuse(&self, reason: impl Display) -> Error {
        refusal(&self.counter.name, reason)
    }

    /// Fails if the checker's system would refuse or miscount `attr`.
    pub fn check(&self, checker: &mut Checker, attr: &PerfAttr) -> Result<Check, Error> {
        let check = checker.check(&[*attr])?.remove(0);
        if check.verdict.is_bad() { Err(self.refuse(check.reason)) } else { Ok(check) }
    }

    pub fn spelled(&self, spelling: String) -> ExportedEvent {
        ExportedEvent { name: self.counter.name.clone(), spelling: Some(spelling), counter: None }
    }
}
