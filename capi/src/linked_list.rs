//! Results that are lists: the items and all that they point to in one block, which one `free` releases.
//!
//! Items are linked and not indexed, so that they can gain fields.

use std::ffi::{c_char, c_int};
use std::ptr::{self, NonNull};

use crate::failure::Outcome;
use crate::handed_out::Block;

/// Lays values out in a block. Without a block it only measures them.
pub struct Packer {
    block: Option<NonNull<u8>>,
    used: usize,
}

impl Packer {
    fn reserve<T>(&mut self, count: usize) -> *mut T {
        let start = self.used.next_multiple_of(align_of::<T>());
        self.used = start + count * size_of::<T>();
        self.block.map_or(ptr::null_mut(), |block| block.as_ptr().wrapping_add(start).cast())
    }

    pub fn array<T: Copy>(&mut self, values: &[T]) -> *mut T {
        let place = self.reserve::<T>(values.len());
        if !place.is_null() {
            // SAFETY: the block was measured with the same values.
            unsafe { place.copy_from_nonoverlapping(values.as_ptr(), values.len()) };
        }
        place
    }

    pub fn string(&mut self, text: &str) -> *const c_char {
        let start = self.array(text.as_bytes());
        self.array(b"\0");
        start.cast()
    }

    /// Null for `None`.
    pub fn optional_string(&mut self, text: Option<&str>) -> *const c_char {
        text.map_or(ptr::null(), |text| self.string(text))
    }

    /// The first of a list with an item for each of `sources`. Null if there are none.
    pub fn list<S, T>(&mut self, sources: &[S], mut item: impl FnMut(&S, Links<T>, &mut Self) -> T) -> *mut T {
        let first = self.reserve::<T>(sources.len());
        for (position, source) in sources.iter().enumerate() {
            let value = item(source, Links { first, count: sources.len(), own_position: position }, self);
            if !first.is_null() {
                // SAFETY: the block was measured with room for every item.
                unsafe { first.add(position).write(value) };
            }
        }
        if sources.is_empty() { ptr::null_mut() } else { first }
    }
}

/// The addresses of the items that one item may point to.
pub struct Links<T> {
    first: *mut T,
    count: usize,
    own_position: usize,
}

impl<T> Links<T> {
    /// Null past the end of the list.
    pub fn item(&self, position: usize) -> *mut T {
        if position < self.count { self.first.wrapping_add(position) } else { ptr::null_mut() }
    }

    pub fn position(&self) -> usize {
        self.own_position
    }

    pub fn next(&self) -> *mut T {
        self.item(self.own_position + 1)
    }
}

/// Stores a list with an item for each of `sources` in `*first`, and returns their number.
///
/// # Safety
/// `first` is writable, and `item` packs the same values each time that it is given a source.
pub unsafe fn hand_out<S, T>(
    sources: &[S],
    first: NonNull<*mut T>,
    item: impl Fn(&S, Links<T>, &mut Packer) -> T,
) -> Outcome<c_int> {
    let pack = |block| {
        let mut packer = Packer { block, used: 0 };
        packer.list(sources, &item);
        packer.used
    };
    let block = if sources.is_empty() { ptr::null_mut() } else { Block::<u8>::new(pack(None))?.hand_out() };
    pack(NonNull::new(block));
    // SAFETY: as required above.
    unsafe { first.write(block.cast()) };
    Ok(sources.len() as c_int)
}
