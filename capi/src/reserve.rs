//! Memory for when `malloc` has none.
//!
//! Rust aborts the process when an allocation fails, and stable Rust has no way to change that. So an
//! allocation that `malloc` refuses is served from a static reserve, and the call runs to its end. The reserve
//! is untouched address space until then. It takes no lock, so a `fork` cannot leave it locked.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::UnsafeCell;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};

/// The reserve is a row of shelves of this size, each cut into equal blocks.
const SHELF_BYTES: usize = 1 << 20;
const SHELVES: usize = 8;
const SMALLEST_BLOCK: usize = 64;
const WORD_BITS: usize = u32::BITS as usize;
const WORDS_PER_SHELF: usize = SHELF_BYTES / SMALLEST_BLOCK / WORD_BITS;

/// From 64 bytes to a whole shelf.
const fn block_size(shelf: usize) -> usize {
    SMALLEST_BLOCK << (2 * shelf)
}

#[repr(align(64))]
struct Shelves(UnsafeCell<[[u8; SHELF_BYTES]; SHELVES]>);

// SAFETY: a block is used only by whoever set its bit in `TAKEN`.
unsafe impl Sync for Shelves {}

static MEMORY: Shelves = Shelves(UnsafeCell::new([[0; SHELF_BYTES]; SHELVES]));
/// One bit for each block.
static TAKEN: [[AtomicU32; WORDS_PER_SHELF]; SHELVES] =
    [const { [const { AtomicU32::new(0) }; WORDS_PER_SHELF] }; SHELVES];
static MALLOC_FAILURES: AtomicUsize = AtomicUsize::new(0);

/// How often `malloc` has failed in this library, in any thread.
pub fn malloc_failures() -> usize {
    MALLOC_FAILURES.load(Relaxed)
}

#[cold]
fn take(layout: Layout) -> *mut u8 {
    MALLOC_FAILURES.fetch_add(1, Relaxed);
    if layout.align() > align_of::<Shelves>() {
        return ptr::null_mut();
    }
    (0..SHELVES)
        .filter(|&shelf| block_size(shelf) >= layout.size())
        .find_map(|shelf| Some(shelf * SHELF_BYTES + take_block(shelf)? * block_size(shelf)))
        .map_or(ptr::null_mut(), |offset| MEMORY.0.get().cast::<u8>().wrapping_add(offset))
}

fn take_block(shelf: usize) -> Option<usize> {
    let blocks = SHELF_BYTES / block_size(shelf);
    let first_free = |bits: u32| Some(bits.trailing_ones() as usize).filter(|&bit| bit < blocks.min(WORD_BITS));
    TAKEN[shelf][..blocks.div_ceil(WORD_BITS)].iter().enumerate().find_map(|(index, word)| {
        let before = word.fetch_update(Acquire, Relaxed, |bits| Some(bits | 1 << first_free(bits)?)).ok()?;
        Some(index * WORD_BITS + first_free(before)?)
    })
}

/// The shelf and the block that `pointer` is at, if it is in the reserve.
fn locate(pointer: *mut u8) -> Option<(usize, usize)> {
    let offset = pointer.addr().wrapping_sub(MEMORY.0.get().addr());
    let shelf = offset / SHELF_BYTES;
    (shelf < SHELVES).then(|| (shelf, offset % SHELF_BYTES / block_size(shelf)))
}

/// `malloc`, and the reserve when that fails.
pub struct Allocator;

// SAFETY: each block is `System`'s, or is a part of the reserve that is large enough, aligned and not in use.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's conditions are those of `System`.
        let block = unsafe { System.alloc(layout) };
        if block.is_null() { take(layout) } else { block }
    }

    /// Thousands of places free something. A copy in each would add a tenth to the code.
    #[inline(never)]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        match locate(pointer) {
            Some((shelf, block)) => _ = TAKEN[shelf][block / WORD_BITS].fetch_and(!(1 << (block % WORD_BITS)), Release),
            // SAFETY: what is not the reserve's came from `System`.
            None => unsafe { System.dealloc(pointer, layout) },
        }
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for `old`, `layout` and `new_size`. A failed `realloc` leaves `old` as it was.
        unsafe {
            let new_layout = Layout::from_size_align_unchecked(new_size, layout.align());
            let new = match locate(old) {
                Some((shelf, _)) if new_size <= block_size(shelf) => return old,
                Some(_) => self.alloc(new_layout),
                None => match System.realloc(old, layout, new_size) {
                    resized if !resized.is_null() => return resized,
                    _ => take(new_layout),
                },
            };
            if !new.is_null() {
                new.copy_from_nonoverlapping(old, layout.size().min(new_size));
                self.dealloc(old, layout);
            }
            new
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_do_not_overlap_and_can_be_taken_again() {
        let layout = Layout::from_size_align(3000, 8).unwrap();
        let take_all = || Vec::from_iter(std::iter::from_fn(|| Some(take(layout)).filter(|block| !block.is_null())));
        let blocks = take_all();
        assert_eq!(blocks.len(), 256 + 64 + 16 + 4 + 1);
        assert!(blocks.windows(2).all(|pair| pair[0].addr() + layout.size() <= pair[1].addr()));
        for &block in &blocks {
            // SAFETY: the block was just taken, with this layout.
            unsafe { Allocator.dealloc(block, layout) };
        }
        assert_eq!(take_all(), blocks);
    }
}
