//! What this kernel lets the tests count, and the one way to skip a test that it refuses.

use std::io::{self, Write};
use std::{env, thread};

/// Each needs more permission than the one before.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Reach {
    UserCode,
    Kernel,
    WholeCpu,
}

/// What `PFM_TEST_MUST_COUNT` says that the kernel has to allow.
fn demanded() -> Option<Reach> {
    match env::var("PFM_TEST_MUST_COUNT").unwrap_or_default().as_str() {
        "" => None,
        "user" => Some(Reach::UserCode),
        "all" => Some(Reach::WholeCpu),
        other => panic!("PFM_TEST_MUST_COUNT must be `user` or `all`, not `{other}`"),
    }
}

/// Asks the kernel itself, so that a fault of ours cannot pass for a lack of permission.
pub fn may_count(reach: Reach) -> bool {
    const EXCLUDE_KERNEL: u8 = if cfg!(target_endian = "little") { 1 << 5 } else { 1 << 2 };
    // A `perf_event_attr` of the first version, for the software clock.
    let mut attr = [0; 64];
    attr[..4].copy_from_slice(&1_u32.to_ne_bytes());
    attr[40] = if reach == Reach::Kernel { 0 } else { EXCLUDE_KERNEL };
    let (pid, cpu) = if reach == Reach::WholeCpu { (-1, 0) } else { (0, -1) };
    // SAFETY: the kernel reads 64 bytes, and the descriptor is closed at once.
    unsafe {
        let descriptor = libc::syscall(libc::SYS_perf_event_open, attr.as_ptr(), pid, cpu, -1, 0_usize);
        descriptor >= 0 && libc::close(descriptor as i32) == 0
    }
}

/// Whether the test has to leave out its counting, as the kernel refuses `reach`. See [`skip_counting`].
#[track_caller]
pub fn must_skip(reach: Reach) -> bool {
    let is_refused = !may_count(reach);
    if is_refused {
        skip_counting(reach, "the kernel refuses perf_event_open");
    }
    is_refused
}

/// Says that the test leaves out counting at `reach`, or fails it if `PFM_TEST_MUST_COUNT` demands that much.
#[track_caller]
pub fn skip_counting(reach: Reach, reason: &str) {
    assert!(demanded() < Some(reach), "PFM_TEST_MUST_COUNT forbids skipping the counting of {reach:?}: {reason}");
    let line =
        format!("SKIPPED in {}: counting of {reach:?}: {reason}\n", thread::current().name().unwrap_or("a test"));
    // The test harness would hide `eprintln!`.
    io::stderr().write_all(line.as_bytes()).unwrap();
}
