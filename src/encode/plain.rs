//! PMUs whose configuration is just the event's code with those of its umasks.

use super::registers::Registers;
use crate::attr::PerfAttr;
use crate::error::Result;
use crate::resolve::Named;

#[inline]
pub(super) fn encode(named: &Named, registers: &mut Registers, attr: &mut PerfAttr) -> Result<()> {
    let event = named.event;
    registers.fill_groups(event)?;
    registers.codes[0] |= registers.umask_code;
    attr.config = registers.codes[0];
    let [config1, config2, config3] = event.detail().extra.map(|word| word.get());
    if config1 | config2 | config3 != 0 {
        registers.set_codes([attr.config, config1, config2, config3]);
        attr.set_words(registers.codes);
    }
    Ok(())
}

/// For a name such as `r1a8`.
pub(super) fn encode_raw_code(named: &Named, registers: &mut Registers, attr: &mut PerfAttr) -> Result<()> {
    registers.codes[0] = named.raw_code;
    (attr.config, attr.config1, attr.config2) = (named.raw_code, 0, 0);
    Ok(())
}
