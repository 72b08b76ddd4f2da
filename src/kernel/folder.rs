//! A folder of small files, such as a device's `format/`, that is listed and read on demand.

use once_cell::race::OnceBox;

use crate::error::{Fault, Result};
use crate::host::{Entries, Host};

#[derive(Debug, Default)]
pub(super) struct Folder(OnceBox<Vec<File>>);

#[derive(Debug)]
pub(super) struct File {
    pub name: String,
    path: String,
    content: OnceBox<Option<String>>,
}

impl Folder {
    /// Its files, sorted by name.
    pub fn files(&self, host: &Host, path: impl FnOnce() -> String) -> Result<&[File]> {
        let files = self.0.get_or_try_init(|| {
            let path = path();
            let mut names = host.list(&path, Entries::All)?;
            names.sort_unstable();
            let file = |name: String| File { path: path.clone() + "/" + &name, name, content: OnceBox::new() };
            Ok::<_, Fault>(Box::new(names.into_iter().map(file).collect()))
        })?;
        Ok(files)
    }

    /// Whether all that was read from it is still so in the files that `fresh` lists.
    pub fn is_unchanged<'a>(&self, host: &Host, fresh: impl FnOnce() -> Result<&'a [File]>) -> Result<bool> {
        let Some(old) = self.0.get() else { return Ok(true) };
        let new = fresh()?;
        let mut is_same = old.iter().map(|file| &file.name).eq(new.iter().map(|file| &file.name));
        for (old, new) in old.iter().zip(new) {
            if let Some(content) = old.content.get() {
                is_same &= content.as_deref() == new.content(host)?;
            }
        }
        Ok(is_same)
    }
}

impl File {
    pub fn content(&self, host: &Host) -> Result<Option<&str>> {
        Ok(self.content.get_or_try_init(|| host.read_value(&self.path).map(Box::new))?.as_deref())
    }
}
