//! Reading files as people save them, and saying which one was wrong.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use libpfm_tables::memory;
use rustc_hash::FxHashSet;

const LARGEST_FILE: u64 = 64 << 20;
/// For what is done with any file, however small.
const SLACK: usize = 256 << 10;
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

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, ImportError> {
    let failed = |error: std::io::Error| ImportError::new(path, error);
    // Opening a pipe would block.
    let metadata = fs::metadata(path).map_err(failed)?;
    if !metadata.is_file() {
        return Err(ImportError::new(path, "not a regular file"));
    }
    let mut bytes = Vec::new();
    if metadata.len() <= LARGEST_FILE {
        // `read_to_end` would double the buffer on its way there.
        bytes
            .try_reserve_exact(metadata.len() as usize + 1)
            .map_err(|_| ImportError::new(path, memory::OutOfMemory))?;
        File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)).map_err(failed)?;
    }
    if metadata.len().max(bytes.len() as u64) > LARGEST_FILE {
        return Err(ImportError::new(path, "larger than 64 MiB"));
    }
    Ok(bytes)
}

/// A file's text with Unix line ends and no byte-order mark. Bytes that are not UTF-8 can only be prose, and are replaced.
///
/// It fails unless there is also the memory to parse the text.
pub fn read_text(path: &Path) -> Result<String, ImportError> {
    let bytes = read_bytes(path)?;
    memory::ensure(memory_for(path, &bytes).saturating_add(SLACK)).map_err(|error| ImportError::new(path, error))?;
    let text = match &bytes[..] {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    };
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// What decoding and parsing a file take at most. Rows cost far more than their text, so they are counted: a bound from
/// the size alone would be a hundred times what a real file needs.
fn memory_for(path: &Path, bytes: &[u8]) -> usize {
    // Any row may give a message, which has the path in it.
    let message = 300 + 2 * path.as_os_str().len();
    // A byte that is not UTF-8 becomes three.
    let text = |byte: u8| if byte.is_ascii() { 6 } else { 18 };
    if has_extension(path, "json") {
        let row = |byte| if byte == b'{' { 500 + message } else { 0 };
        return memory::cost(bytes, |byte| text(byte) + memory::json_byte(byte) + row(byte));
    }
    let is_ours = has_extension(path, "pfm");
    let line = |line: &[u8]| {
        // A description is not cut into words.
        let head = line.split(|&byte| is_ours && byte == b'"').next().unwrap_or(line);
        let words = memory::cost(head, |byte| match byte {
            b' ' | b'\t' | b',' | b';' | b'|' => 300,
            b'=' => message,
            _ => 0,
        });
        words.saturating_add(600 + message)
    };
    let lines = bytes.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty());
    lines.map(line).fold(memory::cost(bytes, text), usize::saturating_add)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
}

/// A folder's entries in order, without the hidden ones that editors and archivers leave.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>, ImportError> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| ImportError::new(folder, error))? {
        let entry = entry.map_err(|error| ImportError::new(folder, error))?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.push(entry.path());
            // Room for as many again, and for the callers' lists of them.
            if paths.len() >= 256 && paths.len().is_power_of_two() {
                let each = 1000 + 4 * folder.as_os_str().len();
                memory::ensure(paths.len().saturating_mul(each)).map_err(|error| ImportError::new(folder, error))?;
            }
        }
    }
    paths.sort();
    Ok(paths)
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Whether its extension is one that files of metrics have.
pub fn is_data_file(path: &Path) -> bool {
    ["json", "csv", "txt"].iter().any(|extension| has_extension(path, extension))
}

pub fn json_files(folder: &Path) -> Result<Vec<PathBuf>, ImportError> {
    Ok(entries(folder)?.into_iter().filter(|path| has_extension(path, "json")).collect())
}

/// The files in our own format in a folder and below it.
pub fn table_files(folder: &Path) -> Result<Vec<PathBuf>, ImportError> {
    let mut problems = Vec::new();
    let files = files_below(folder, "pfm", &mut problems);
    problems.into_iter().next().map_or(Ok(files), Err)
}

/// The files with an extension, up to four folders deep. A folder that cannot be listed is added to `problems`.
pub fn files_below(folder: &Path, extension: &str, problems: &mut Vec<ImportError>) -> Vec<PathBuf> {
    let (mut found, mut visited) = (Vec::new(), FxHashSet::default());
    let mut pending = vec![(folder.to_owned(), 0)];
    while let Some((path, depth)) = pending.pop() {
        if depth > 0 && has_extension(&path, extension) {
            found.push(path);
        } else if (depth == 0 || (depth <= DEEPEST_FOLDER && path.is_dir()))
            // Links may lead to a folder more than once.
            && visited.insert(fs::canonicalize(&path).unwrap_or_else(|_| path.clone()))
        {
            let inside = entries(&path).map_err(|error| problems.push(error)).unwrap_or_default();
            pending.extend(inside.into_iter().rev().map(|path| (path, depth + 1)));
        }
    }
    found
}

pub fn write(path: &Path, text: &str) -> Result<(), ImportError> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).and_then(|()| fs::write(path, text)).map_err(|error| ImportError::new(path, error))
}
