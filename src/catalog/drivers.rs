//! The rules of Linux's drivers. Of the hundreds, a host needs a few, so each is parsed when it is first asked for.

use std::sync::Arc;

use libpfm_tables::Catalog;
use libpfm_tables::driver::Driver;
use libpfm_tables::rows::DriverRow;
use once_cell::race::OnceBox;

#[derive(Debug)]
pub(crate) struct Drivers {
    /// The users' comes first.
    catalogs: Vec<Arc<Catalog>>,
    /// One for each of their rows.
    parsed: Vec<OnceBox<Driver>>,
}

impl Drivers {
    pub fn new(catalogs: Vec<Arc<Catalog>>) -> Self {
        let parsed = catalogs.iter().flat_map(|catalog| catalog.drivers.iter()).map(|_| OnceBox::new()).collect();
        Self { catalogs, parsed }
    }

    /// Those that may serve the device of this name, in order.
    pub fn for_device<'a>(&'a self, device: &str) -> impl Iterator<Item = &'a Driver> {
        self.those(move |catalog, row| catalog.may_serve(row, device))
    }

    /// Of two with one name, the first counts.
    pub fn named(&self, name: &str) -> Option<&Driver> {
        self.those(|catalog, row| catalog.driver_name(row) == name).next()
    }

    fn those(&self, is_wanted: impl Fn(&Catalog, &DriverRow) -> bool) -> impl Iterator<Item = &Driver> {
        let rows = self.catalogs.iter().flat_map(|catalog| catalog.drivers.iter().map(move |row| (catalog, row)));
        let wanted = rows.zip(&self.parsed).filter(move |((catalog, row), _)| is_wanted(catalog, row));
        wanted.map(|((catalog, row), parsed)| parsed.get_or_init(|| Box::new(catalog.driver(row))))
    }
}
