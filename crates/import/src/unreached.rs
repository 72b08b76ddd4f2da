//! Finds the files of events that no map leads to, and that would else be passed over in silence.

use std::path::{Component, Path, PathBuf};

use crate::files::{ImportError, files_below, read_text};
use crate::map::Map;

/// Linux's system PMUs, which have no row, and what intel/perfmon has besides events.
const OTHER_FOLDERS: [&str; 3] = ["sys", "metrics", "scripts"];

/// Reports the files of events below a map that none of its rows names, for whichever processor.
///
/// With `has_standard_files`, those beside the map are for `ArchStdEvent` to refer to.
pub fn report_unreached(file: &Path, map: &Map, has_standard_files: bool, problems: &mut Vec<ImportError>) {
    let root = file.parent().unwrap_or(file);
    for path in files_below(root, "json", &mut Vec::new()) {
        let inner = path.strip_prefix(root).unwrap_or(&path);
        let is_other = |part: Component| OTHER_FOLDERS.iter().any(|name| part.as_os_str() == *name);
        let is_accounted_for = map.names(&path)
            || path.parent().is_some_and(|folder| map.names(folder) || (has_standard_files && folder == root))
            || inner.components().any(is_other);
        if !is_accounted_for && holds_events(&path) {
            problems.push(ImportError::new(&path, format_args!("no row of {} leads to its events", file.display())));
        }
    }
}

/// Reports those of some files, for which there is no map, that hold events.
pub fn report_unmapped(files: &[PathBuf], problems: &mut Vec<ImportError>) {
    let cause = "its events are not read, because no mapfile.csv says which processor has them";
    problems.extend(files.iter().filter(|file| holds_events(file)).map(|file| ImportError::new(file, cause)));
}

/// Judged by its keys alone, so that a file that is cut short counts too. Metrics also have `ArchStdEvent`.
fn holds_events(file: &Path) -> bool {
    let Ok(mut text) = read_text(file) else { return false };
    text.make_ascii_lowercase();
    let has_metrics = text.contains("\"metric") || file.file_stem().is_some_and(|name| name == "metrics");
    text.contains("\"eventname\"") || (text.contains("\"archstdevent\"") && !has_metrics)
}
