//! One event of a group that is being checked.

use std::rc::Rc;

use super::check::Check;
use super::placement::Needs;
use super::unit::Unit;
use crate::attr::PerfAttr;

pub(super) struct Member<'a> {
    /// As its driver sees it: for a generic event, with the driver's own config.
    pub attr: PerfAttr,
    pub unit: Option<Rc<Unit<'a>>>,
    /// Empty if we cannot tell.
    pub ways: Vec<Needs<'a>>,
    pub check: Check,
}
