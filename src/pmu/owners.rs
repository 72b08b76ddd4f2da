//! Which PMU's table serves each device of sysfs.

use libpfm_tables::PmuFlags;

use super::instance::Instance;
use crate::error::Result;
use crate::kernel::{Device, Kernel};

/// For each device, the rank of its PMU in the search order.
#[derive(Debug)]
pub(super) struct Owners(Vec<Option<u16>>);

impl Owners {
    pub fn find(present: &[Instance], kernel: &Kernel) -> Result<Self> {
        let mut ranks = vec![None; kernel.devices().len()];
        for (rank, instance) in (0..).zip(present).filter(|(_, it)| !it.row.flags().contains(PmuFlags::DEPRECATED)) {
            if let Some(device) = instance.device(kernel)? {
                ranks[device.position()].get_or_insert(rank);
            }
        }
        // A box for which no id was left belongs to the first of its family.
        let mut families: Vec<_> = (0..).zip(present).collect();
        families.dedup_by_key(|(_, instance)| instance.device_patterns().collect::<Vec<_>>());
        for (device, rank) in kernel.devices().zip(&mut ranks).filter(|(_, rank)| rank.is_none()) {
            let fits = |family: &Instance| family.device_patterns().any(|pattern| device.box_number(pattern).is_some());
            *rank = families.iter().find(|(_, family)| fits(family)).map(|(rank, _)| *rank);
        }
        Ok(Self(ranks))
    }

    pub fn rank_of(&self, device: Device) -> Option<usize> {
        self.0[device.position()].map(usize::from)
    }
}
