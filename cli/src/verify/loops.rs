//! The loops, what each turn of them must count, and the events that should count it.

use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::machine_code;

pub struct Loop {
    pub name: &'static str,
    /// Takes the number of turns, which is at least 1. None if there is no code for this architecture.
    pub run: Option<fn(u64)>,
    pub turns: u64,
    pub in_each_turn: u64,
    /// As a share of the expected count.
    pub tolerance: f64,
    pub is_hardware: bool,
    /// Generic events and presets, which are all tried. `{written}` and `{called}` stand for addresses.
    pub events: &'static [&'static str],
    /// The vendors' names. The first that the processor has is tried.
    pub native: &'static [&'static str],
}

const fn software(name: &'static str, run: fn(u64), events: &'static [&'static str]) -> Loop {
    Loop { name, run: Some(run), turns: 1000, in_each_turn: 1, tolerance: 0.0, is_hardware: false, events, native: &[] }
}

/// Interrupts and speculation add a little.
const fn hardware(
    name: &'static str,
    (run, in_each_turn): (Option<fn(u64)>, u64),
    events: &'static [&'static str],
    native: &'static [&'static str],
) -> Loop {
    Loop { name, run, turns: 1_000_000, in_each_turn, tolerance: 0.01, is_hardware: true, events, native }
}

pub static LOOPS: [Loop; 11] = [
    software("page-faults", touch_pages, &["page-faults:u", "minor-faults:u"]),
    // The scheduler may add a few of its own.
    Loop { turns: 100, tolerance: 0.05, ..software("sleeps", sleep, &["context-switches:u:k"]) },
    software("writes", write, &["mem:{written}/8:w:u"]),
    software("calls", call, &["mem:{called}:x:u"]),
    hardware(
        "instructions",
        (machine_code::INSTRUCTIONS, 3),
        &["instructions", "PAPI_TOT_INS"],
        &["INST_RETIRED.ANY_P", "ex_ret_instr", "INST_RETIRED"],
    ),
    hardware(
        "branches",
        (machine_code::BRANCHES, 5),
        &["PAPI_BR_INS", "PAPI_BR_CN"],
        &["BR_INST_RETIRED.ALL_BRANCHES", "ex_ret_brn", "BR_RETIRED", "CONDITIONAL_BRANCH_RETIRED"],
    ),
    hardware(
        "taken",
        (machine_code::BRANCHES, 3),
        &["PAPI_BR_TKN"],
        &["BR_INST_RETIRED.NEAR_TAKEN", "ex_ret_brn_tkn", "BR_TAKEN_RETIRED"],
    ),
    hardware(
        "not-taken",
        (machine_code::BRANCHES, 2),
        &["PAPI_BR_NTK"],
        &["BR_INST_RETIRED.COND_NTAKEN", "BR_INST_RETIRED.NOT_TAKEN", "BR_SKIP_RETIRED"],
    ),
    hardware(
        "loads",
        (machine_code::LOADS, 3),
        &["PAPI_LD_INS"],
        &[
            "MEM_INST_RETIRED.ALL_LOADS",
            "MEM_UOPS_RETIRED.ALL_LOADS",
            "ls_dispatch.ld_dispatch",
            "LD_SPEC",
            "INTEGER_LOAD_RETIRED",
        ],
    ),
    hardware(
        "stores",
        (machine_code::STORES, 3),
        &["PAPI_SR_INS"],
        &[
            "MEM_INST_RETIRED.ALL_STORES",
            "MEM_UOPS_RETIRED.ALL_STORES",
            "ls_dispatch.store_dispatch",
            "ST_SPEC",
            "INTEGER_STORE_RETIRED",
        ],
    ),
    hardware(
        "additions",
        (machine_code::ADDITIONS, 3),
        &["PAPI_DP_OPS", "PAPI_FP_OPS"],
        &["FP_ARITH_INST_RETIRED.SCALAR_DOUBLE", "fp_ret_sse_avx_ops.add_sub_flops", "VFP_SPEC", "FP_ADDSUB_RETIRED"],
    ),
];

static WRITTEN: AtomicU64 = AtomicU64::new(0);
static CALLED: fn() = || black_box(());

pub fn with_addresses(event: &str) -> String {
    let (written, called) = (format!("{:p}", WRITTEN.as_ptr()), format!("{CALLED:p}"));
    event.replace("{written}", &written).replace("{called}", &called)
}

fn touch_pages(pages: u64) {
    let (protection, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the kernel chooses the address, and only that mapping is written and removed.
    unsafe {
        let size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let length = pages as usize * size;
        let start = libc::mmap(std::ptr::null_mut(), length, protection, flags, -1, 0);
        if start != libc::MAP_FAILED {
            // A huge page would serve hundreds with one fault.
            libc::madvise(start, length, libc::MADV_NOHUGEPAGE);
            (0..length).step_by(size).for_each(|offset| start.cast::<u8>().add(offset).write_volatile(1));
            libc::munmap(start, length);
        }
    }
}

fn sleep(times: u64) {
    (0..times).for_each(|_| std::thread::sleep(Duration::from_micros(200)));
}

fn write(times: u64) {
    (0..times).for_each(|turn| black_box(&WRITTEN).store(turn, Ordering::Relaxed));
}

fn call(times: u64) {
    (0..times).for_each(|_| black_box(CALLED)());
}
