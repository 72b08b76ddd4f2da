//! One event outside any group, as the planner sees it.

use std::rc::Rc;

use super::check::{Check, Verdict};
use super::member::Member;
use super::route::is_generic;
use super::scheduler::{Demand, Scheduler};
use super::unit::Unit;
use crate::attr::PerfAttr;
use crate::error::Result;

pub(crate) struct Judged<'a> {
    member: Member<'a>,
    unit: Rc<Unit<'a>>,
}

impl<'a> Judged<'a> {
    /// The error is why the event is refused, whatever its group.
    pub(super) fn new(member: Member<'a>) -> Result<Self, String> {
        match member.unit.clone().filter(|_| member.check.verdict != Verdict::Refused) {
            Some(unit) => Ok(Self { member, unit }),
            None => Err(member.check.reason),
        }
    }

    pub fn into_check(self) -> Check {
        self.member.check
    }

    pub fn device(&self) -> &'a str {
        self.unit.name
    }

    /// What its device is given, whether the event is generic or the device's own. None for a generic event that the
    /// driver passes on as it is.
    pub fn programmed(&self, asked: &PerfAttr) -> Option<PerfAttr> {
        let attr = self.member.attr;
        let is_translated = !self.member.ways.is_empty() && attr.config != asked.config & u64::from(u32::MAX);
        (!is_generic(asked) || is_translated).then_some(PerfAttr { type_: 0, ..attr })
    }

    /// A new one for its device.
    pub fn scheduler(&self) -> Result<Scheduler<'a>> {
        Scheduler::new(&self.unit, &self.member)
    }

    pub fn demand(&self, scheduler: &mut Scheduler<'a>) -> Demand<'a> {
        scheduler.demand(&self.unit, &self.member)
    }
}
