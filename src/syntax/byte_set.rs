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

    #[inline]
    fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    /// The position of the first member in `text` from `at` on, or its length.
    #[inline]
    pub fn find(&self, text: &[u8], mut at: usize) -> usize {
        // The compiler does not unroll a search by itself, and this one is an eighth of an encoding.
        while let Some(four) = text.get(at..at + 4)
            && !four.iter().fold(false, |any, &byte| any | self.contains(byte))
        {
            at += 4;
        }
        while text.get(at).is_some_and(|&byte| !self.contains(byte)) {
            at += 1;
        }
        at
    }
}
