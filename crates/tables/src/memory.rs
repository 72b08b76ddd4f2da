//! Asks for memory ahead of work on a user's file, because Rust aborts when an ordinary allocation fails.

use std::hint::black_box;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("out of memory")]
pub struct OutOfMemory;

/// Whether this many bytes can be had just now. They are given back at once, and never touched.
pub fn ensure(bytes: usize) -> Result<(), OutOfMemory> {
    let mut room = Vec::<u8>::new();
    room.try_reserve_exact(bytes).map_err(|_| OutOfMemory)?;
    // The optimiser would take an allocation that nobody uses for granted.
    black_box(&mut room);
    Ok(())
}

/// Whether there is room to read one more file of many, and for the list of `messages` so far to grow.
///
/// Without it, the rest are given up: a message for each would itself use up the memory.
pub fn ensure_for_next_file(messages: usize) -> Result<(), OutOfMemory> {
    ensure(messages.saturating_mul(400).saturating_add(1 << 20))
}

/// The sum of a cost for each byte of a text.
pub fn cost(text: &[u8], of_byte: impl Fn(u8) -> usize) -> usize {
    text.iter().fold(0, |sum, &byte| sum.saturating_add(of_byte(byte)))
}

/// What a byte of JSON takes at most as a tree of values. The smallest object fills a whole node of a B-tree.
pub fn json_byte(byte: u8) -> usize {
    match byte {
        b'{' => 700,
        b'[' | b',' | b':' => 150,
        _ => 3,
    }
}
