//! The caller's `struct perf_event_attr`, which may be as short as its `size` says.

use std::ptr::NonNull;

use libpfm::PerfAttr;

use crate::argument;
use crate::failure::Outcome;

/// Only C knows this type's size.
#[repr(C)]
pub struct perf_event_attr {
    _opaque: [u8; 0],
}

/// The first fields of the structure. All that an event decides is here, apart from `config3`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Head {
    type_: u32,
    size: u32,
    config: u64,
    sample_period: u64,
    _sample_type: u64,
    _read_format: u64,
    flags: u64,
    _wakeup_events: u32,
    bp_type: u32,
    config1: u64,
    config2: u64,
}

/// What a `size` of 0 means.
const FIRST_SIZE: usize = 64;
const CONFIG3_OFFSET: usize = 128;

/// A bit-field in `Head::flags`, by its position in declaration order.
#[derive(Clone, Copy)]
struct Bits {
    position: u32,
    width: u32,
}

impl Bits {
    const fn flag(position: u32) -> Self {
        Self { position, width: 1 }
    }

    fn shift(self) -> u32 {
        if cfg!(target_endian = "big") { u64::BITS - self.position - self.width } else { self.position }
    }

    fn get(self, flags: u64) -> u8 {
        (flags >> self.shift()) as u8 & ((1 << self.width) - 1)
    }

    fn set(self, flags: &mut u64, value: u8) {
        *flags = *flags & !(((1 << self.width) - 1) << self.shift()) | u64::from(value) << self.shift();
    }
}

const PRECISE_IP: Bits = Bits { position: 15, width: 2 };

#[inline]
fn flags_of(attr: &mut PerfAttr) -> [(Bits, &mut bool); 9] {
    [
        (Bits::flag(2), &mut attr.pinned),
        (Bits::flag(3), &mut attr.exclusive),
        (Bits::flag(4), &mut attr.exclude_user),
        (Bits::flag(5), &mut attr.exclude_kernel),
        (Bits::flag(6), &mut attr.exclude_hv),
        (Bits::flag(7), &mut attr.exclude_idle),
        (Bits::flag(10), &mut attr.freq),
        (Bits::flag(19), &mut attr.exclude_host),
        (Bits::flag(20), &mut attr.exclude_guest),
    ]
}

/// A copy of the caller's structure, and where it came from.
pub struct CallerAttr {
    bytes: NonNull<u8>,
    size: usize,
    head: Head,
}

impl CallerAttr {
    /// # Safety
    /// `attr` is null, or has the bytes that its `size` says and keeps them while the result exists.
    #[inline]
    pub unsafe fn new(attr: *const perf_event_attr) -> Outcome<Self> {
        let bytes = argument::required(attr)?.cast::<u8>();
        let mut head = Head::default();
        // SAFETY: no more than `size` bytes are read, and `Head` is plain integers.
        let size = unsafe {
            let size = match bytes.cast::<u32>().add(1).read_unaligned() {
                0 => FIRST_SIZE,
                size => size as usize,
            };
            copy_head(bytes.as_ptr(), (&raw mut head).cast(), size);
            size
        };
        Ok(Self { bytes, size, head })
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    #[inline]
    fn config3(&self) -> Option<NonNull<u64>> {
        // SAFETY: the structure is that long.
        (self.size >= CONFIG3_OFFSET + size_of::<u64>()).then(|| unsafe { self.bytes.add(CONFIG3_OFFSET).cast() })
    }

    #[inline]
    pub fn get(&self) -> PerfAttr {
        let (mut attr, head) = (PerfAttr::default(), &self.head);
        (attr.type_, attr.config, attr.config1, attr.config2) = (head.type_, head.config, head.config1, head.config2);
        (attr.sample_period, attr.bp_type, attr.precise_ip) =
            (head.sample_period, head.bp_type, PRECISE_IP.get(head.flags));
        // SAFETY: it is inside the structure.
        attr.config3 = self.config3().map_or(0, |config3| unsafe { config3.read_unaligned() });
        for (bits, flag) in flags_of(&mut attr) {
            *flag = bits.get(head.flags) != 0;
        }
        attr
    }

    /// Writes the fields that fit.
    ///
    /// # Safety
    /// The structure is writable.
    #[inline]
    pub unsafe fn set(&self, mut attr: PerfAttr) {
        let PerfAttr { type_, config, config1, config2, sample_period, bp_type, .. } = attr;
        let mut head = Head { type_, config, config1, config2, sample_period, bp_type, ..self.head };
        PRECISE_IP.set(&mut head.flags, attr.precise_ip);
        for (bits, flag) in flags_of(&mut attr) {
            bits.set(&mut head.flags, u8::from(*flag));
        }
        // SAFETY: no more than `size` bytes are written.
        unsafe {
            copy_head((&raw const head).cast(), self.bytes.as_ptr(), self.size);
            if let Some(config3) = self.config3() {
                config3.write_unaligned(attr.config3);
            }
        }
    }
}

/// A whole structure for `attr`. Programs may copy it by any header's size, so it has room to spare, and its
/// `size` is one that older headers have too unless it needs `config3`.
pub fn new_structure(attr: &PerfAttr) -> [u64; 32] {
    let size = CONFIG3_OFFSET + if attr.config3 == 0 { 0 } else { size_of::<u64>() };
    let mut words = [0; 32];
    let head = Head { size: size as u32, ..Head::default() };
    // SAFETY: `words` is writable, and longer than `size`.
    unsafe { CallerAttr { bytes: NonNull::from(&mut words).cast(), size, head }.set(*attr) };
    words
}

/// Copies a `Head`, or its first `size` bytes. The usual case needs no call to `memcpy`.
#[inline]
unsafe fn copy_head(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: both ends have `size` bytes or a whole `Head`.
    unsafe {
        if size >= size_of::<Head>() {
            to.cast::<Head>().write_unaligned(from.cast::<Head>().read_unaligned());
        } else {
            to.copy_from_nonoverlapping(from, size);
        }
    }
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")))]
mod tests {
    use perf_event_open_sys::bindings;

    use super::*;

    /// Each field alone must land where the bindings to the kernel's header have it, and read back.
    #[test]
    fn fields_are_where_the_kernel_has_them() {
        type Case = (fn(&mut PerfAttr), fn(&bindings::perf_event_attr) -> u64, u64);
        let cases: [Case; 17] = [
            (|ours| ours.type_ = 7, |kernel| kernel.type_.into(), 7),
            (|ours| ours.config = 7, |kernel| kernel.config, 7),
            (|ours| ours.config1 = 7, |kernel| kernel.config1, 7),
            (|ours| ours.config2 = 7, |kernel| kernel.config2, 7),
            (|ours| ours.config3 = 7, |kernel| kernel.config3, 7),
            (|ours| ours.sample_period = 7, |kernel| kernel.sample_period, 7),
            (|ours| ours.bp_type = 7, |kernel| kernel.bp_type.into(), 7),
            (|ours| ours.precise_ip = 2, |kernel| kernel.precise_ip(), 2),
            (|ours| ours.pinned = true, |kernel| kernel.pinned(), 1),
            (|ours| ours.exclusive = true, |kernel| kernel.exclusive(), 1),
            (|ours| ours.exclude_user = true, |kernel| kernel.exclude_user(), 1),
            (|ours| ours.exclude_kernel = true, |kernel| kernel.exclude_kernel(), 1),
            (|ours| ours.exclude_hv = true, |kernel| kernel.exclude_hv(), 1),
            (|ours| ours.exclude_idle = true, |kernel| kernel.exclude_idle(), 1),
            (|ours| ours.freq = true, |kernel| kernel.freq(), 1),
            (|ours| ours.exclude_host = true, |kernel| kernel.exclude_host(), 1),
            (|ours| ours.exclude_guest = true, |kernel| kernel.exclude_guest(), 1),
        ];
        for (number, (change, read, value)) in cases.into_iter().enumerate() {
            let (mut ours, mut kernel) = (PerfAttr::default(), bindings::perf_event_attr::default());
            change(&mut ours);
            kernel.size = size_of_val(&kernel) as u32;
            let pointer = (&raw mut kernel).cast::<perf_event_attr>();
            // SAFETY: `kernel` is writable and has `size` bytes.
            let read_back = unsafe {
                CallerAttr::new(pointer).unwrap().set(ours);
                CallerAttr::new(pointer).unwrap().get()
            };
            assert_eq!((read(&kernel), read_back), (value, ours), "case {number}");
        }
    }
}
