//! Tables that users supply through `LIBPFM_EVENT_PATH`.

use std::path::PathBuf;

use libpfm_tables::Catalog;

use crate::detect::Machine;

/// The PMUs that the folders hold for this machine. They replace built-in PMUs of the same name.
pub(crate) fn load(
    folders: &[PathBuf],
    _: &Machine,
    _builtin: &Catalog,
    warnings: &mut Vec<String>,
) -> Option<Catalog> {
    warnings.extend(folders.iter().map(|folder| format!("{}: this build cannot load tables", folder.display())));
    None
}
