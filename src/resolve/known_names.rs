//! A filter that tells most unknown names from known ones without a look at any table.
//!
//! The perfect hash spans every processor's names, so a miss there usually waits for memory. This holds one
//! bit for each name of this host alone.

use libpfm_tables::NameHash;

use super::Parts;
use crate::Pfm;

const BITS: usize = 1 << 15;

#[derive(Debug)]
pub(crate) struct KnownNames([u8; BITS / 8]);

impl KnownNames {
    pub fn of(pfm: &Pfm) -> Self {
        let mut known = Self([0; _]);
        let mut add = |hash: NameHash| known.0[hash.below(BITS) / 8] |= 1 << (hash.below(BITS) % 8);
        for (catalog, first_users) in pfm.catalogs.iter().zip(&pfm.first_users) {
            let tables = (0..).zip(first_users).filter(|(_, rank)| usize::from(**rank) < pfm.present.len());
            tables
                .flat_map(|(table, _)| catalog.events_of(table))
                .for_each(|row| add(NameHash::of(catalog.name_bytes(row.name))));
        }
        pfm.sysfs_pmus().hashes().chain(pfm.kernel_events.subsystem_hashes(&pfm.host)).for_each(add);
        known
    }

    /// Whether the string is one word that no table, device or tracepoint has. An underscore rules out the
    /// names that follow a pattern, such as `r1a8` and `L1-dcache-loads`.
    #[inline(always)]
    pub fn rule_out(&self, parts: &Parts) -> bool {
        let bit = parts.hash.below(BITS);
        self.0[bit / 8] >> (bit % 8) & 1 == 0
            && parts.name.len() == parts.whole.len()
            && parts.has_underscore()
            && !parts.has_punctuation()
    }
}
