//! The Torrent hub of POWER7. In libpfm4, the perf layers' `u` and `k` take the places of the hub's own settings.

use libpfm_tables::EventFlags;

use crate::attr::{LayerModifier, PerfAttr};
use crate::error::{Cause, Result};
use crate::resolve::{AttributeId, Named};

pub(super) fn encode(named: &Named, attr: &mut PerfAttr) -> Result<()> {
    let event = named.event;
    let (unit, is_tunable) = (event.code() >> 20 & 0xf, event.flags().contains(EventFlags::TUNABLE));
    attr.config = event.code();
    for attribute in &named.attributes {
        let bit = match (unit, attribute.id) {
            (2 | 3, AttributeId::Layer(LayerModifier::User)) if is_tunable => 32,
            (3, AttributeId::Layer(LayerModifier::Kernel)) if is_tunable => 34,
            (3, _) => continue,
            _ => return Err(Cause::UnknownAttribute.at(attribute.span)),
        };
        attr.config |= attribute.value << bit;
    }
    Ok(())
}
