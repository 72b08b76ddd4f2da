//! The loops for hardware events. They are in assembly, so that no compiler changes what a turn does.
//!
//! | Loop | Each turn |
//! |---|---|
//! | `INSTRUCTIONS` | Three instructions |
//! | `BRANCHES` | Five conditional branches, of which three are taken |
//! | `LOADS`, `STORES` | Three of them |
//! | `ADDITIONS` | Three additions in double precision |

/// Declares a loop: its body and `$end`, which counts `{turns}` down and jumps back to the label 2.
///
/// The body has 24 bytes at `{memory}`, and the registers `{spare}` and `{float}`, which start as 0.
#[allow(unused_macros)]
macro_rules! loops {
    ($floats:ident, $end:literal, $($name:ident = $body:literal;)+) => {$(
        #[allow(asm_sub_register)]
        pub const $name: Option<fn(u64)> = Some(|turns| {
            let mut memory = [0_u64; 3];
            // SAFETY: the code changes only its operands and `memory`, and ends after so many turns.
            unsafe {
                std::arch::asm!(
                    "/* {memory} {spare} {float} */ 2:", $body, $end,
                    turns = inout(reg) turns.max(1) => _,
                    memory = in(reg) &raw mut memory,
                    spare = inout(reg) 0_u64 => _,
                    float = inout($floats) 0_f64 => _,
                    options(nostack),
                );
            }
        });
    )+};
}

#[cfg(target_arch = "x86_64")]
loops! {
    xmm_reg, "sub {turns}, 1; jnz 2b",
    INSTRUCTIONS = "add {spare}, 1";
    BRANCHES = "test {spare}, {spare}; jnz 4f; nop; jnz 4f; nop; jz 3f; nop; 3: jz 4f; nop; 4:";
    LOADS = "mov {spare}, [{memory}]; mov {spare}, [{memory} + 8]; mov {spare}, [{memory} + 16]";
    STORES = "mov [{memory}], {spare}; mov [{memory} + 8], {spare}; mov [{memory} + 16], {spare}";
    ADDITIONS = "addsd {float}, {float}; addsd {float}, {float}; addsd {float}, {float}";
}

#[cfg(target_arch = "aarch64")]
loops! {
    vreg, "subs {turns}, {turns}, 1; b.ne 2b",
    INSTRUCTIONS = "add {spare}, {spare}, 1";
    BRANCHES = "cbnz {spare}, 4f; nop; cbnz {spare}, 4f; nop; cbz {spare}, 3f; nop; 3: cbz {spare}, 4f; nop; 4:";
    LOADS = "ldr {spare}, [{memory}]; ldr {spare}, [{memory}, 8]; ldr {spare}, [{memory}, 16]";
    STORES = "str {spare}, [{memory}]; str {spare}, [{memory}, 8]; str {spare}, [{memory}, 16]";
    ADDITIONS = "fadd {float:d}, {float:d}, {float:d}; fadd {float:d}, {float:d}, {float:d}; fadd {float:d}, {float:d}, {float:d}";
}

// SiFive's cores turn a branch over one instruction into no branch at all.
#[cfg(target_arch = "riscv64")]
loops! {
    freg, "addi {turns}, {turns}, -1; bnez {turns}, 2b",
    INSTRUCTIONS = "addi {spare}, {spare}, 1";
    BRANCHES = "bnez {spare}, 4f; nop; bnez {spare}, 4f; nop; beqz {spare}, 3f; nop; nop; 3: beqz {spare}, 4f; nop; nop; 4:";
    LOADS = "ld {spare}, 0({memory}); ld {spare}, 8({memory}); ld {spare}, 16({memory})";
    STORES = "sd {spare}, 0({memory}); sd {spare}, 8({memory}); sd {spare}, 16({memory})";
    ADDITIONS = "fadd.d {float}, {float}, {float}; fadd.d {float}, {float}, {float}; fadd.d {float}, {float}, {float}";
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")))]
pub use elsewhere::*;

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")))]
mod elsewhere {
    pub const INSTRUCTIONS: Option<fn(u64)> = None;
    pub use self::{
        INSTRUCTIONS as ADDITIONS, INSTRUCTIONS as BRANCHES, INSTRUCTIONS as LOADS, INSTRUCTIONS as STORES,
    };
}
