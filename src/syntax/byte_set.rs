//! Looks for any of several bytes.

/// One look into it is quicker than a comparison with each member.
pub(super) struct ByteSet([bool; 256]);

impl ByteSet {
    pub const fn of(mut members: &[u8]) -> Self {
        let mut set = [false; 256];
        while let [member, others @ ..] = members {
            (set[*member as usize], members) = (true, others);
        }
        Self(set)
    }

    /// The position of the first member in `text`, or its length.
    #[inline]
    pub fn find(&self, text: &[u8]) -> usize {
        let is_member = |byte: &u8| self.0[usize::from(*byte)];
        // The compiler does not unroll a search by itself, and this one is a sixth of an encoding.
        for (number, four) in text.as_chunks::<4>().0.iter().enumerate() {
            if let Some(at) = four.iter().position(is_member) {
                return 4 * number + at;
            }
        }
        let tail = text.len() / 4 * 4;
        text[tail..].iter().position(is_member).map_or(text.len(), |at| tail + at)
    }
}
