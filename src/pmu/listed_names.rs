//! The events of a core that has no published list: those of its architecture's list that its device has in sysfs.

use std::sync::Arc;

use libpfm_tables::rows::EventRow;
use libpfm_tables::{Catalog, Name};
use once_cell::race::OnceBox;

use crate::error::Result;
use crate::kernel::Kernel;

#[derive(Debug)]
pub(super) struct ListedNames {
    catalog: Arc<Catalog>,
    /// The architecture's list, as compiled.
    pub table: u16,
    /// One of the core's CPUs, to find its device by.
    cpu: u32,
    in_table: OnceBox<Vec<usize>>,
}

impl ListedNames {
    pub fn new(catalog: &Arc<Catalog>, table: u16, cpu: u32) -> Self {
        Self { catalog: catalog.clone(), table, cpu, in_table: OnceBox::new() }
    }

    /// The positions in the table of the events that the device has, in order.
    pub fn in_table(&self, kernel: &Kernel) -> Result<&[usize]> {
        Ok(self.in_table.get_or_try_init(|| self.read(kernel).map(Box::new))?)
    }

    pub fn row(&self, kernel: &Kernel, position: usize) -> Result<Option<(&Catalog, &EventRow)>> {
        let in_table = self.in_table(kernel)?.get(position);
        Ok(in_table.map(|&at| (&*self.catalog, &self.catalog.events_of(self.table)[at])))
    }

    fn read(&self, kernel: &Kernel) -> Result<Vec<usize>> {
        let (catalog, mut found) = (&self.catalog, Vec::new());
        let Some(device) = kernel.device_of_cpu(self.cpu)? else { return Ok(found) };
        let index = catalog.table_index(self.table);
        for event in device.events()? {
            // The rows that are not listed repeat those that every core has.
            if let Some((row, at)) = catalog.find(index, Name::new(event.name().as_bytes()))
                && row.is_listed()
                && event.words()? == Some([row.code.get(), 0, 0, 0])
            {
                found.push(at);
            }
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }
}
