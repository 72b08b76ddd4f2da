//! A regular file that gets all of its new content, or keeps its old.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Linux follows no more.
const MOST_LINKS: usize = 40;

/// It holds a name and no descriptor, because a command may remove the file or its folder meanwhile.
pub struct ResultFile {
    path: PathBuf,
    absolute: Option<PathBuf>,
}

impl ResultFile {
    pub(super) fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), absolute: std::path::absolute(path).ok() }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Fails if it can be neither opened nor made. It leaves no trace.
    pub(super) fn check(&self) -> io::Result<()> {
        if open_old(&self.path)?.is_some() {
            return Ok(());
        }
        let target = target_of(&self.path);
        File::create_new(&target).and_then(|_| fs::remove_file(&target))
    }

    pub(super) fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        // The working folder may have been removed and made again.
        let path = self.absolute.as_ref().filter(|_| std::env::current_dir().is_err()).unwrap_or(&self.path);
        let (old, target) = (open_old(path)?, target_of(path));
        if let Ok(mut new) = successor(&target, old.as_ref().map(File::metadata).transpose()?.as_ref()) {
            new.as_file_mut().write_all(bytes)?;
            new.as_file().sync_data()?;
            if new.persist(&target).is_ok() {
                return Ok(());
            }
        }
        // A file may be writable and yet not replaceable: in a read-only folder, or mounted by itself.
        match old {
            Some(old) => overwrite(&old, &target, bytes),
            None => {
                overwrite(&File::create_new(&target)?, &target, bytes).inspect_err(|_| _ = fs::remove_file(&target))
            }
        }
    }
}

/// The path, and then each that its symbolic links lead to.
pub(super) fn links_from(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(1 + MOST_LINKS)
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn target_of(path: &Path) -> PathBuf {
    links_from(path).last().unwrap_or_default()
}

/// Opening lets the kernel judge whether this user may follow the links and write the file.
fn open_old(path: &Path) -> io::Result<Option<File>> {
    // A FIFO that has taken its place must not make us wait.
    match File::options().write(true).custom_flags(libc::O_NONBLOCK).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(file) if !file.metadata()?.is_file() => Err(io::Error::other("it is no longer a regular file")),
        result => result.map(Some),
    }
}

/// An empty file beside `target` that can take its place, with the same owner and mode.
fn successor(target: &Path, old: Option<&Metadata>) -> io::Result<NamedTempFile> {
    if old.is_some_and(|old| old.nlink() > 1) {
        return Err(io::Error::other("its other names would keep the old content"));
    }
    let mode = Permissions::from_mode(if old.is_some() { 0o600 } else { 0o666 });
    let new = tempfile::Builder::new().prefix(".pfm").permissions(mode).tempfile_in(folder_of(target))?;
    if let Some(old) = old {
        fchown(&new, Some(old.uid()), Some(old.gid()))?;
        new.as_file().set_permissions(old.permissions())?;
    }
    Ok(new)
}

/// Writes over the old content, and puts that back after a failure.
fn overwrite(file: &File, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (old_length, new_length, mut covered) = (file.metadata()?.len(), bytes.len() as u64, Vec::new());
    // The user may be allowed to write it and not to read it.
    _ = File::open(path).and_then(|old| old.take(new_length).read_to_end(&mut covered));
    // The end goes first: it is what a full disk or a limit on the size refuses.
    let (start, end) = bytes.split_at(old_length.min(new_length.saturating_sub(1)) as usize);
    let written = file.write_all_at(end, start.len() as u64).and_then(|()| file.write_all_at(start, 0));
    written.and_then(|()| file.sync_data()).and_then(|()| file.set_len(new_length)).inspect_err(|_| {
        _ = file.set_len(old_length);
        _ = file.write_all_at(&covered, 0);
    })
}
