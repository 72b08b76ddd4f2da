//! The register layouts that take a few lines each.

use libpfm_tables::EventFlags;

use super::registers::Registers;
use crate::error::Cause;
use crate::layer::LayerModifier;
use crate::resolve::request::{Request, Which};
use crate::{Levels, PerfAttr, Result};

/// The event's code and its umasks are the configuration.
#[inline]
pub(super) fn plain(request: &Request, registers: &mut Registers, attr: &mut PerfAttr) -> Result<()> {
    let event = request.event;
    registers.fill_groups(event)?;
    registers.codes[0] |= registers.mask;
    attr.config = registers.codes[0];
    let [config1, config2, config3] = event.detail().extra.map(|word| word.get());
    if config1 | config2 | config3 != 0 {
        registers.set_codes([attr.config, config1, config2, config3]);
        attr.set_words(registers.codes);
    }
    Ok(())
}

pub(super) fn perf_raw(code: u64, registers: &mut Registers, attr: &mut PerfAttr) -> Result<()> {
    registers.codes[0] = code;
    (attr.config, attr.config1, attr.config2) = (code, 0, 0);
    Ok(())
}

pub(super) fn arm(request: &Request, levels: Levels, registers: &mut Registers, attr: &mut PerfAttr) -> Result<()> {
    registers.write_levels(request.event, levels);
    attr.config = request.event.code();
    Ok(())
}

/// The control register, and the mask of the counters that can count the event.
pub(super) fn mips(request: &Request, levels: Levels, registers: &mut Registers, attr: &mut PerfAttr) -> Result<()> {
    const LEVEL_BITS: u64 = 0xf;
    const ODD_COUNTERS: u64 = 0x80;
    let code = request.event.code();
    registers.write_levels(request.event, levels);
    let counters = match code {
        0 | 1 => 0xf,
        _ if code & ODD_COUNTERS != 0 => 0xa,
        _ => 0x5,
    };
    registers.set_codes([registers.codes[0] & LEVEL_BITS | (code & 0x7f) << 5, counters, 0, 0]);
    attr.config = code;
    Ok(())
}

pub(super) fn sparc(request: &Request, registers: &mut Registers, attr: &mut PerfAttr) -> Result<()> {
    let (code, counters) = (request.event.code() | registers.mask, request.event.detail().number.get().into());
    registers.set_codes([code, counters, 0, 0]);
    attr.config = code << 16 | counters;
    Ok(())
}

/// In libpfm4, the perf layers' `u` and `k` take the places of the Torrent hub's own settings.
pub(super) fn torrent(request: &Request, _: &mut Registers, attr: &mut PerfAttr) -> Result<()> {
    let event = request.event;
    let is_tunable = event.flags().contains(EventFlags::TUNABLE);
    attr.config = event.code();
    for item in &request.items {
        let bit = match (event.code() >> 20 & 0xf, item.which) {
            (2 | 3, Which::Layer(LayerModifier::User)) if is_tunable => 32,
            (3, Which::Layer(LayerModifier::Kernel)) if is_tunable => 34,
            (3, _) => continue,
            _ => return Err(Cause::UnknownAttribute.at(item.place)),
        };
        attr.config |= item.value << bit;
    }
    Ok(())
}
