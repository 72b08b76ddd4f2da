//! Results in memory from `malloc`, which the caller frees.

use std::ffi::c_char;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use libpfm::Encoding;

use crate::failure::{Failure, Outcome};

/// An array that is freed again unless it reaches the caller.
pub struct Block<T>(NonNull<T>);

impl<T> Block<T> {
    /// Room for `count` items, uninitialised.
    #[inline]
    pub fn new(count: usize) -> Outcome<Self> {
        // SAFETY: `malloc` has no conditions, and aligns for any C type.
        let memory = size_of::<T>().checked_mul(count).map(|bytes| unsafe { libc::malloc(bytes.max(1)) });
        memory.and_then(NonNull::new).map(|memory| Self(memory.cast())).ok_or_else(Failure::out_of_memory)
    }

    pub fn hand_out(self) -> *mut T {
        ManuallyDrop::new(self).0.as_ptr()
    }
}

impl<T> Drop for Block<T> {
    fn drop(&mut self) {
        // SAFETY: it came from `malloc`, and nobody else has it.
        unsafe { libc::free(self.0.as_ptr().cast()) };
    }
}

#[inline]
pub fn string(text: impl AsRef<[u8]>) -> Outcome<Block<c_char>> {
    let text = text.as_ref();
    let block = Block::<c_char>::new(text.len() + 1)?;
    // SAFETY: the block has room for the text and a NUL.
    unsafe {
        block.0.as_ptr().copy_from_nonoverlapping(text.as_ptr().cast(), text.len());
        block.0.add(text.len()).write(0);
    }
    Ok(block)
}

/// Stores the encoding's full name in `*fstr`, unless `fstr` is null.
///
/// # Safety
/// `fstr` is null or writable.
#[inline]
pub unsafe fn store_full_name(encoding: &Encoding, fstr: *mut *mut c_char) -> Outcome<()> {
    if !fstr.is_null() {
        let name = full_name(encoding)?;
        // SAFETY: as required above.
        unsafe { fstr.write(name.hand_out()) };
    }
    Ok(())
}

/// Nearly every name fits into this many bytes, so it is written once, straight into what the caller gets.
const USUAL_NAME: usize = 256;

fn full_name(encoding: &Encoding) -> Outcome<Block<c_char>> {
    let (block, mut length) = (Block::<c_char>::new(USUAL_NAME)?, 0);
    encoding.write_full_name(&mut |piece| {
        if length + piece.len() < USUAL_NAME {
            // SAFETY: the piece ends inside the block.
            unsafe { block.0.as_ptr().add(length).copy_from_nonoverlapping(piece.as_ptr().cast(), piece.len()) };
        }
        length += piece.len();
    });
    if length >= USUAL_NAME {
        return string(encoding.to_string());
    }
    // SAFETY: that byte is inside the block.
    unsafe { block.0.add(length).write(0) };
    Ok(block)
}
