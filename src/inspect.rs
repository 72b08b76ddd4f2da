//! What the `pfm` command shows beyond the public API. None of it is promised.

use crate::Pmu;

impl<'a> Pmu<'a> {
    /// The names in its vendor's list, as the vendor writes them, each with its description.
    #[doc(hidden)]
    pub fn vendor_names(self) -> Vec<(String, &'a str)> {
        let mut names = Vec::new();
        for event in self.table_events().filter(|event| event.is_vendors()) {
            if event.umask_rows().last().is_none_or(|umask| umask.name.is_empty()) {
                names.push((event.name().to_owned(), event.description()));
            }
            for umask in event.named_umask_rows() {
                let name = format!("{}.{}", event.name(), event.catalog.vendor_spelling(umask));
                names.push((name, event.catalog.text(umask.text).as_str()));
            }
        }
        names
    }
}
