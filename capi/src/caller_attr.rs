//! The caller's `struct perf_event_attr`, which may be as short as its `size` says.

use std::marker::PhantomData;
use std::ptr::NonNull;

use libpfm::PerfAttr;

use crate::argument;
use crate::failure::Outcome;

/// Only C knows this type's size.
#[repr(C)]
pub struct perf_event_attr {
    _opaque: [u8; 0],
}

/// A field of type `T`, by its offset.
#[derive(Clone, Copy)]
struct Field<T>(usize, PhantomData<T>);

const TYPE: Field<u32> = Field(0, PhantomData);
const SIZE: Field<u32> = Field(4, PhantomData);
const CONFIG: Field<u64> = Field(8, PhantomData);
const SAMPLE_PERIOD: Field<u64> = Field(16, PhantomData);
const FLAGS: Field<u64> = Field(40, PhantomData);
const BP_TYPE: Field<u32> = Field(52, PhantomData);
const CONFIG1: Field<u64> = Field(56, PhantomData);
const CONFIG2: Field<u64> = Field(64, PhantomData);
const CONFIG3: Field<u64> = Field(128, PhantomData);
const CONFIG4: Field<u64> = Field(136, PhantomData);

/// What a `size` of 0 means.
const FIRST_SIZE: usize = 64;

/// A bit-field in [`FLAGS`], by its position in declaration order.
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

    fn place(self, value: u8) -> u64 {
        u64::from(value & ((1 << self.width) - 1)) << self.shift()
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

/// The caller's structure. Fields beyond its size read as 0, and are not written.
#[derive(Clone, Copy)]
pub struct CallerAttr {
    bytes: NonNull<u8>,
    size: usize,
}

impl CallerAttr {
    /// # Safety
    /// `attr` is null, or has the bytes that its `size` says and keeps them while the result exists.
    #[inline]
    pub unsafe fn new(attr: *const perf_event_attr) -> Outcome<Self> {
        let shortest = Self { bytes: argument::required(attr)?.cast(), size: FIRST_SIZE };
        Ok(match shortest.read(SIZE) {
            0 => shortest,
            size => Self { size: size as usize, ..shortest },
        })
    }

    #[inline]
    pub fn size(self) -> usize {
        self.size
    }

    /// Whether it is shorter than any that Linux takes.
    pub fn is_too_short(self) -> bool {
        self.size < FIRST_SIZE
    }

    #[inline]
    fn place<T>(self, Field(offset, _): Field<T>) -> Option<NonNull<T>> {
        // SAFETY: the structure is that long.
        (offset + size_of::<T>() <= self.size).then(|| unsafe { self.bytes.add(offset).cast() })
    }

    #[inline]
    fn read<T: Default>(self, field: Field<T>) -> T {
        // SAFETY: it is inside the structure, and every field is an integer.
        self.place(field).map_or_else(T::default, |place| unsafe { place.read_unaligned() })
    }

    #[inline]
    unsafe fn write<T>(self, field: Field<T>, value: T) {
        if let Some(place) = self.place(field) {
            // SAFETY: it is inside the structure, which the caller knows to be writable.
            unsafe { place.write_unaligned(value) };
        }
    }

    /// Without `config4`: libpfm4 never goes past `config3`, so its callers may have less room than `size` says.
    #[inline]
    pub fn get(self) -> PerfAttr {
        let (mut attr, flags) = (PerfAttr::default(), self.read(FLAGS));
        (attr.type_, attr.bp_type, attr.sample_period) =
            (self.read(TYPE), self.read(BP_TYPE), self.read(SAMPLE_PERIOD));
        (attr.config, attr.config1) = (self.read(CONFIG), self.read(CONFIG1));
        (attr.config2, attr.config3) = (self.read(CONFIG2), self.read(CONFIG3));
        // Most callers pass a zeroed structure.
        if flags != 0 {
            attr.precise_ip = PRECISE_IP.get(flags);
            for (bits, flag) in flags_of(&mut attr) {
                *flag = bits.get(flags) != 0;
            }
        }
        attr
    }

    pub fn get_with_config4(self) -> PerfAttr {
        let mut attr = self.get();
        attr.config4 = self.read(CONFIG4);
        attr
    }

    /// Writes `config4` only if it is not 0, for the reason that [`Self::get`] gives.
    ///
    /// # Safety
    /// The structure is writable.
    #[inline]
    pub unsafe fn set(self, mut attr: PerfAttr) {
        let (mut ours, mut values) = (PRECISE_IP.place(u8::MAX), PRECISE_IP.place(attr.precise_ip));
        for (bits, flag) in flags_of(&mut attr) {
            (ours, values) = (ours | bits.place(1), values | bits.place(u8::from(*flag)));
        }
        let flags = self.read(FLAGS) & !ours | values;
        // SAFETY: as required above.
        unsafe {
            self.write(TYPE, attr.type_);
            self.write(CONFIG, attr.config);
            self.write(SAMPLE_PERIOD, attr.sample_period);
            self.write(FLAGS, flags);
            self.write(BP_TYPE, attr.bp_type);
            self.write(CONFIG1, attr.config1);
            self.write(CONFIG2, attr.config2);
            self.write(CONFIG3, attr.config3);
            if attr.config4 != 0 {
                self.write(CONFIG4, attr.config4);
            }
        }
    }
}

/// A whole structure for `attr`. Programs may copy it by any header's size, so it has room to spare, and its
/// `size` is one that older headers have too unless it needs `config3` or `config4`.
pub fn new_structure(attr: &PerfAttr) -> [u64; 32] {
    let size = match (attr.config3, attr.config4) {
        (0, 0) => CONFIG3.0,
        (_, 0) => CONFIG4.0,
        _ => CONFIG4.0 + size_of::<u64>(),
    };
    let mut words = [0; 32];
    let structure = CallerAttr { bytes: NonNull::from(&mut words).cast(), size };
    // SAFETY: `words` is writable, and longer than `size`.
    unsafe {
        structure.write(SIZE, size as u32);
        structure.set(*attr);
    }
    words
}

#[cfg(all(test, perf_event_open_sys))]
mod tests {
    use libpfm::perf_event_open_sys::bindings;

    use super::*;

    /// Each field alone must land where the bindings to the kernel's header have it, and read back.
    #[test]
    fn fields_are_where_the_kernel_has_them() {
        type Case = (fn(&mut PerfAttr), fn(&bindings::perf_event_attr) -> u64, u64);
        let cases: [Case; 18] = [
            (|ours| ours.type_ = 7, |kernel| kernel.type_.into(), 7),
            (|ours| ours.config = 7, |kernel| kernel.config, 7),
            (|ours| ours.config1 = 7, |kernel| kernel.config1, 7),
            (|ours| ours.config2 = 7, |kernel| kernel.config2, 7),
            (|ours| ours.config3 = 7, |kernel| kernel.config3, 7),
            (|ours| ours.config4 = 7, |kernel| kernel.config4, 7),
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
                CallerAttr::new(pointer).unwrap().get_with_config4()
            };
            assert_eq!((read(&kernel), read_back), (value, ours), "case {number}");
        }
    }
}
