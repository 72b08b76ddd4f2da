//! The tables: those that are built in, and those that users supply.

mod builtin;
mod drivers;
#[cfg(feature = "vendor-files")]
mod event_path;
mod rules;

use std::path::PathBuf;
use std::sync::Arc;

use libpfm_tables::Catalog;

use crate::host::{Host, System};
use crate::machine::Machine;
pub(crate) use builtin::builtin;
pub(crate) use drivers::Drivers;
#[cfg(feature = "vendor-files")]
pub(crate) use event_path::{arm_core, map_id};
pub(crate) use rules::satisfies;

#[derive(Debug)]
pub(crate) struct Catalogs {
    /// The PMUs that `LIBPFM_EVENT_PATH` or a Mac's own database adds or changes. They replace the built-in ones of the same name.
    pub users: Option<Arc<Catalog>>,
    pub builtin: Arc<Catalog>,
}

impl Catalogs {
    pub fn load(folders: &[PathBuf], host: &Host, machine: &Machine, warnings: &mut Vec<String>) -> Self {
        let builtin = Arc::new(builtin());
        let has_files = !folders.is_empty() || (cfg!(feature = "vendor-files") && machine.system == System::MacOs);
        let users = if has_files { load_users(folders, host, machine, &builtin, warnings) } else { None };
        Self { users: users.map(Arc::new), builtin }
    }
}

#[cfg(feature = "vendor-files")]
use event_path::load as load_users;

#[cfg(not(feature = "vendor-files"))]
fn load_users(_: &[PathBuf], _: &Host, _: &Machine, _: &Catalog, warnings: &mut Vec<String>) -> Option<Catalog> {
    warnings.push("LIBPFM_EVENT_PATH: this program was built without the feature `vendor-files`".to_owned());
    None
}
