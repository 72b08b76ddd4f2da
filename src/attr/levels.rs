//! Privilege levels.

use bitflags::bitflags;

bitflags! {
    /// The privilege levels to count at when the event string names none: libpfm4's `plm`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Levels: u8 {
        /// The kernel.
        const KERNEL = 1;
        /// Supervisor mode, on MIPS.
        const SUPERVISOR = 1 << 1;
        /// Exception handlers, on MIPS.
        const EXCEPTION = 1 << 2;
        /// User code.
        const USER = 1 << 3;
        /// The hypervisor.
        const HYPERVISOR = 1 << 4;
    }
}

impl Default for Levels {
    /// User code and the kernel.
    fn default() -> Self {
        Self::USER | Self::KERNEL
    }
}
