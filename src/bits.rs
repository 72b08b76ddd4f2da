//! Small sets that are kept as the bits of a number.

/// The positions of the bits that are set, from the lowest.
#[inline]
pub(crate) fn set_bits(mut bits: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}

/// For each byte: the position of each of its set bits, and last their number.
static SET_BITS: [[u8; 9]; 256] = {
    let (mut table, mut step) = ([[0; 9]; 256], 0);
    while step < 256 * 8 {
        let (byte, bit) = (step / 8, step % 8);
        if byte >> bit & 1 == 1 {
            table[byte][table[byte][8] as usize] = bit as u8;
            table[byte][8] += 1;
        }
        step += 1;
    }
    table
};

/// The position of the set bit that `n` others come before. If there is none, fails with `n` less the set bits.
///
/// A listing asks this for each modifier, and a loop over the bits would be a fifth of its time.
#[inline]
pub(crate) fn nth_set_bit(bits: u16, mut n: usize) -> Result<usize, usize> {
    if bits == 0 {
        return Err(n);
    }
    for (offset, byte) in [0, 8].into_iter().zip(bits.to_le_bytes()) {
        let [positions @ .., count] = &SET_BITS[usize::from(byte)];
        match n.checked_sub((*count).into()) {
            Some(left) => n = left,
            None => return Ok(offset + usize::from(positions[n % 8])),
        }
    }
    Err(n)
}
