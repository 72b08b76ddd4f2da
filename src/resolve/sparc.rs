//! libpfm4 takes SPARC's three levels, which have no effect, for one attribute. It also overlooks the level that
//! follows a repeated one, so `:k:k:u=0` passes where `:k:u=0` is a contradiction.

use super::selection::{AttributeId, AttributeValue};

#[derive(Default)]
pub(super) struct SparcLevels {
    follows_repeat: bool,
}

impl SparcLevels {
    /// What libpfm4 sees of an attribute that follows `earlier`.
    pub fn as_seen(&mut self, attribute: AttributeValue, earlier: &[AttributeValue]) -> Option<AttributeValue> {
        let is_overlooked = std::mem::take(&mut self.follows_repeat);
        let AttributeId::Modifier(_) = attribute.id else { return Some(attribute) };
        if is_overlooked {
            return None;
        }
        let level = AttributeValue { id: AttributeId::Modifier(0), ..attribute };
        self.follows_repeat = earlier.iter().any(|other| (other.id, other.value) == (level.id, level.value));
        Some(level)
    }
}
