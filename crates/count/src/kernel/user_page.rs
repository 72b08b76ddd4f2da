//! Reads a thread's own counter with x86's `rdpmc`, without a system call.
//!
//! The kernel keeps a page for each counter. It names the register, and has what must be added to it.

use std::arch::asm;
use std::os::fd::AsRawFd;
use std::ptr::{NonNull, null_mut};
use std::sync::atomic::{Ordering, compiler_fence};

use libpfm::PerfAttr;
use libpfm::perf_event_open_sys::bindings::perf_event_mmap_page;

use super::descriptor::Descriptor;

const PAGE_SIZE: usize = 4096;
/// `cap_user_rdpmc` and `cap_user_time`. Without the second, the times cannot be brought up to date.
const NEEDED: u64 = 0b1100;
/// Intel's top-down metrics are fractions in one register, which only the kernel turns into counts.
const METRICS_REGISTER: u32 = 1 << 29;

#[derive(Debug)]
pub struct UserPage {
    page: NonNull<perf_event_mmap_page>,
    /// A child of `fork` does not get the mapping, and may have another at its address.
    process: u32,
}

// SAFETY: the page is only read.
unsafe impl Send for UserPage {}
// SAFETY: as above.
unsafe impl Sync for UserPage {}

impl UserPage {
    /// None unless it is an event of the cores, and the kernel allows `rdpmc` for it.
    pub fn map(descriptor: &Descriptor, attr: &PerfAttr) -> Option<Self> {
        const OF_THE_CORES: [u32; 3] = [0, 3, 4];
        if !OF_THE_CORES.contains(&attr.type_) {
            return None;
        }
        // SAFETY: the kernel chooses the address, so nothing is mapped over.
        let address =
            unsafe { libc::mmap(null_mut(), PAGE_SIZE, libc::PROT_READ, libc::MAP_SHARED, descriptor.as_raw_fd(), 0) };
        let page = NonNull::new(address).filter(|_| address != libc::MAP_FAILED)?.cast();
        let mapped = Self { page, process: std::process::id() };
        // SAFETY: the page is mapped.
        (unsafe { Fields::of(page) }.capabilities & NEEDED == NEEDED).then_some(mapped)
    }

    /// The times enabled and running, and the count. None while it is on no register.
    ///
    /// Only the thread that it counts may call this: another would read the registers of its own CPU.
    pub fn read(&self) -> Option<[u64; 3]> {
        // SAFETY: the page is mapped, and says that the kernel allows both instructions for this register.
        unsafe { read(self.page, |register| rdpmc(register), || std::arch::x86_64::_rdtsc()) }
    }
}

impl Drop for UserPage {
    fn drop(&mut self) {
        if self.process == std::process::id() {
            // SAFETY: the mapping is this value's own.
            unsafe { libc::munmap(self.page.as_ptr().cast(), PAGE_SIZE) };
        }
    }
}

struct Fields {
    /// The register's number plus 1, or 0.
    index: u32,
    capabilities: u64,
    offset: i64,
    width: u16,
    times: [u64; 2],
    time_offset: u64,
    time_mult: u32,
    time_shift: u16,
}

impl Fields {
    /// # Safety
    /// The page is readable.
    unsafe fn of(page: NonNull<perf_event_mmap_page>) -> Self {
        let page = page.as_ptr();
        // SAFETY: as required above. The reads are volatile because the kernel writes the page.
        unsafe {
            Self {
                index: (&raw const (*page).index).read_volatile(),
                capabilities: (&raw const (*page).__bindgen_anon_1.capabilities).read_volatile(),
                offset: (&raw const (*page).offset).read_volatile(),
                width: (&raw const (*page).pmc_width).read_volatile(),
                times: [&raw const (*page).time_enabled, &raw const (*page).time_running].map(|it| it.read_volatile()),
                time_offset: (&raw const (*page).time_offset).read_volatile(),
                time_mult: (&raw const (*page).time_mult).read_volatile(),
                time_shift: (&raw const (*page).time_shift).read_volatile(),
            }
        }
    }

    fn register(&self) -> Option<u32> {
        let is_readable = self.capabilities & NEEDED == NEEDED && (1..=64).contains(&self.width);
        self.index.checked_sub(1).filter(|register| is_readable && register & METRICS_REGISTER == 0)
    }

    fn reading(&self, register: u64, ticks: u64) -> [u64; 3] {
        // The register counts up from a negative number.
        let unused = 64 - self.width;
        let count = self.offset.wrapping_add((register << unused) as i64 >> unused) as u64;
        let now = (u128::from(ticks) * u128::from(self.time_mult)).wrapping_shr(self.time_shift.into()) as u64;
        let [enabled, running] = self.times.map(|time| time.wrapping_add(self.time_offset).wrapping_add(now));
        [enabled, running, count]
    }
}

/// # Safety
/// The page is readable.
unsafe fn read(
    page: NonNull<perf_event_mmap_page>,
    mut read_register: impl FnMut(u32) -> u64,
    read_clock: impl Fn() -> u64,
) -> Option<[u64; 3]> {
    // The kernel changes `lock` whenever it rewrites the page, which it does only while it has interrupted this thread.
    // SAFETY: as required above.
    let version = || unsafe { (&raw const (*page.as_ptr()).lock).read_volatile() };
    loop {
        let before = version();
        compiler_fence(Ordering::SeqCst);
        // SAFETY: as required above.
        let fields = unsafe { Fields::of(page) };
        let reading = fields.reading(read_register(fields.register()?), read_clock());
        compiler_fence(Ordering::SeqCst);
        if version() == before {
            return Some(reading);
        }
    }
}

/// # Safety
/// The kernel allows this thread to read the register.
unsafe fn rdpmc(register: u32) -> u64 {
    let (low, high): (u32, u32);
    // SAFETY: as required above. The instruction writes these two registers alone.
    unsafe { asm!("rdpmc", in("ecx") register, out("eax") low, out("edx") high, options(nostack, preserves_flags)) };
    u64::from(high) << 32 | u64::from(low)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A page whose counter is on register 2, 48 bits wide, with a clock of two ticks to the nanosecond.
    fn page() -> perf_event_mmap_page {
        let mut page = perf_event_mmap_page { index: 3, pmc_width: 48, offset: 1000, ..Default::default() };
        (page.time_enabled, page.time_running, page.time_mult, page.time_shift) = (900, 400, 1 << 9, 10);
        (page.time_offset, page.__bindgen_anon_1.capabilities) = (5000_u64.wrapping_neg(), NEEDED);
        page
    }

    fn reading(mut page: perf_event_mmap_page, register: u64) -> Option<[u64; 3]> {
        // SAFETY: the page is a local one.
        unsafe { read(NonNull::from(&mut page), |number| if number == 2 { register } else { 0 }, || 10_200) }
    }

    #[test]
    fn the_register_is_signed_and_the_times_run_on() {
        assert_eq!(reading(page(), 7), Some([1000, 500, 1007]));
        assert_eq!(reading(page(), (1 << 48) - 300), Some([1000, 500, 700]));
    }

    #[test]
    fn what_only_the_kernel_can_read_is_left_to_it() {
        let mut without_clock = page();
        without_clock.__bindgen_anon_1.capabilities = 0b0100;
        let on = |index| perf_event_mmap_page { index, ..page() };
        assert_eq!([on(0), on(METRICS_REGISTER + 1), without_clock].map(|page| reading(page, 7)), [None; 3]);
    }

    #[test]
    fn a_read_that_the_kernel_interrupts_is_made_again() {
        let (mut page, mut values) = (page(), [999, 7].into_iter());
        let page = NonNull::from(&mut page);
        // SAFETY: the page is a local one, and is used through this pointer alone.
        let reading = unsafe {
            let interrupted = |_| {
                ((*page.as_ptr()).lock, (*page.as_ptr()).offset) = (2, 2000);
                values.next().unwrap()
            };
            read(page, interrupted, || 10_200)
        };
        assert_eq!(reading, Some([1000, 500, 2007]));
    }
}
