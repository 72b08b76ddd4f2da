//! Reading files as people save them, and saying which one was wrong.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

const LARGEST_FILE: u64 = 64 << 20;
/// Ends the walk through a folder that links to itself.
const DEEPEST_FOLDER: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", file.display())]
pub struct ImportError {
    pub file: PathBuf,
    pub cause: String,
}

impl ImportError {
    pub fn new(file: &Path, cause: impl Display) -> Self {
        Self { file: file.to_owned(), cause: cause.to_string() }
    }
}

/// A file's text with Unix line ends and no byte-order mark. Bytes that are not UTF-8 can only be prose, and are replaced.
pub fn read_text(path: &Path) -> Result<String, ImportError> {
    let failed = |error: std::io::Error| ImportError::new(path, error);
    // Opening a pipe would block.
    let metadata = fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() {
        return Err(ImportError::new(path, "not a regular file"));
    }
    let mut bytes = Vec::new();
    if metadata.len() <= LARGEST_FILE {
        File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)).map_err(failed)?;
    }
    if metadata.len().max(bytes.len() as u64) > LARGEST_FILE {
        return Err(ImportError::new(path, "larger than 64 MiB"));
    }
    let text = match &bytes[..] {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    };
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
}

/// A folder's entries in order, without the hidden ones that editors and archivers leave.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>, ImportError> {
    let listing = fs::read_dir(folder).and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
    let mut entries = listing.map_err(|error| ImportError::new(folder, error))?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<_> = entries.iter().map(fs::DirEntry::path).collect();
    paths.sort();
    Ok(paths)
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub fn json_files(folder: &Path) -> Result<Vec<PathBuf>, ImportError> {
    Ok(entries(folder)?.into_iter().filter(|path| has_extension(path, "json")).collect())
}

/// The files in our own format in a folder and below it. A folder below it that cannot be listed has none.
pub fn table_files(folder: &Path) -> Result<Vec<PathBuf>, ImportError> {
    fn walk(paths: Vec<PathBuf>, depth: usize, found: &mut Vec<PathBuf>) {
        for path in paths {
            if has_extension(&path, "pfm") {
                found.push(path);
            } else if depth < DEEPEST_FOLDER && path.is_dir() {
                walk(entries(&path).unwrap_or_default(), depth + 1, found);
            }
        }
    }
    let mut found = Vec::new();
    walk(entries(folder)?, 0, &mut found);
    Ok(found)
}

pub fn write(path: &Path, text: &str) -> Result<(), ImportError> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).and_then(|()| fs::write(path, text)).map_err(|error| ImportError::new(path, error))
}
