//! What Linux's drivers for Intel's boxes need of the registers. They drop what they do not know without an error,
//! so the perf layers must mend or refuse it. The raw layer is for those who write the registers themselves.

use libpfm_tables::layout::intel_uncore::{
    CHA_FILTER_ALL_OPCODES, CHA_FILTER_MEMORIES, CHA_FILTER_OPCODES, CHA_FILTER_SOCKETS, EVENT_EXTENSION, FILTER_NODE,
    FILTER_OPCODE, FILTER_REQUEST, FILTER1, MATCH_ALL, MATCH_NODE, MATCH_OPCODE, SANDY_BRIDGE_FILTER_OPCODE,
    TOR_EVENTS, UMASK_EXTENSION,
};
use libpfm_tables::layout::{Words, x86};
use libpfm_tables::{EventFlags, PmuFlags, UmaskFlags};

use super::registers::Registers;
use crate::bits::set_bits;
use crate::error::{Cause, Result};
use crate::pmu::Event;

/// Makes the control register and the filters in `codes` count what the string says.
pub(super) fn adapt(event: Event, registers: &Registers, codes: &mut Words) -> Result<()> {
    let flags = event.pmu.flags();
    let [control, filter0, filter1, _] = *codes;
    let filters = filter0 | FILTER1.place(filter1);
    if registers.named_flags.contains(UmaskFlags::UNDEFINED) {
        return Err(Cause::UndefinedUmask.into());
    }
    if flags.contains(PmuFlags::DROPS_EXTSEL) && control & EVENT_EXTENSION.bits != 0 {
        return Err(Cause::ExtSelDropped.into());
    }
    if flags.contains(PmuFlags::LOW_WORD_ONLY) && (control & UMASK_EXTENSION.bits != 0 || filters != 0) {
        return Err(Cause::FilterNeverWritten.into());
    }
    if flags.contains(PmuFlags::CBOX_PACKING) && filters & FILTER_NODE.bits != 0 && control & MATCH_NODE.bits == 0 {
        return Err(Cause::FilterDropped.into());
    }
    if !TOR_EVENTS.contains(&x86::EVENT.read(control)) {
        return Ok(());
    }
    if flags.contains(PmuFlags::CBOX_PACKING) && filters & FILTER_REQUEST.bits != 0 {
        codes[0] = matching_opcode(control, FILTER_OPCODE.read(filters))?;
    } else if flags.contains(PmuFlags::OPCODE_IN_FILTER0) && filters & SANDY_BRIDGE_FILTER_OPCODE.bits != 0 {
        codes[0] = matching_opcode(control, SANDY_BRIDGE_FILTER_OPCODE.read(filters))?;
    } else if flags.contains(PmuFlags::CHA_PACKING) && !event.flags().contains(EventFlags::EXACT) {
        codes[2] = cha_filter1(event, registers);
    }
    Ok(())
}

/// A C-box applies its opcode filter only with an `OPCODE` umask. Each umask for all requests has such a twin;
/// those for evictions and write-backs have none.
fn matching_opcode(control: u64, opcode: u64) -> Result<u64> {
    if control & MATCH_OPCODE.bits != 0 {
        Ok(control)
    } else if control & MATCH_ALL.bits != 0 && opcode != 0 {
        Ok(control & !MATCH_ALL.bits | MATCH_OPCODE.bits)
    } else {
        Err(Cause::FilterDropped.into())
    }
}

/// A CHA counts a request only if its socket, its kind of memory and its opcode are all selected. So where the string
/// selects none of one of these, it gets all that it has not turned off.
fn cha_filter1(event: Event, registers: &Registers) -> u64 {
    let mut written = [0; 4];
    for row in set_bits(registers.written).filter_map(|position| event.modifier_rows().get(position)) {
        row.field.write(&mut written, 1);
    }
    let written = FILTER1.place(written[2]);
    let mut filters = FILTER1.place(registers.codes[2] | registers.extra[1]);
    for pair in [CHA_FILTER_SOCKETS.bits, CHA_FILTER_MEMORIES.bits] {
        if filters & pair == 0 {
            // A full name from the raw layer has both at 0 if the string had neither.
            filters |= if written & pair == pair { pair } else { pair & !written };
        }
    }
    if filters & CHA_FILTER_OPCODES.bits == 0 {
        filters |= CHA_FILTER_ALL_OPCODES.bits;
    }
    FILTER1.read(filters)
}
