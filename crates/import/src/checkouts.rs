//! Tells the vendors' checkouts apart by what they hold.

use std::path::{Path, PathBuf};

use crate::arm_file::ArmFile;
use crate::files::{ImportError, files_below};
use crate::map::{Architecture, Map, MapRow};
use crate::unreached::report_unreached;

const APPLE_M1: &str = "src/includes/perfmon_applem1_events.txt";

#[derive(Default)]
pub struct Checkouts {
    pub linux: Vec<(Architecture, Map)>,
    pub intel: Option<Map>,
    pub arm: Vec<ArmFile>,
    /// LIKWID's list for the Apple M1.
    pub apple_m1: Option<PathBuf>,
}

impl Checkouts {
    pub fn open(folders: &[impl AsRef<Path>], problems: &mut Vec<ImportError>) -> Self {
        let mut checkouts = Self::default();
        for folder in folders.iter().map(AsRef::as_ref) {
            if !checkouts.add(folder, problems) {
                let cause = "not a checkout of Linux (or its tools/perf/pmu-events), intel/perfmon or LIKWID, \
                    nor a folder of Arm's files";
                problems.push(ImportError::new(folder, cause));
            }
        }
        checkouts
    }

    fn add(&mut self, folder: &Path, problems: &mut Vec<ImportError>) -> bool {
        let mut is_known = false;
        if folder.join(APPLE_M1).exists() {
            self.apple_m1 = Some(folder.join(APPLE_M1));
            is_known = true;
        }
        for architecture in Architecture::ALL {
            let Some(file) = Map::locate(folder, architecture) else { continue };
            if file.parent().is_some_and(|parent| parent.ends_with(architecture.folder())) {
                self.linux.retain(|(earlier, _)| *earlier != architecture);
                let map = Map::read(&file, architecture, problems);
                report_unreached(&file, &map, true, problems);
                self.linux.push((architecture, map));
                is_known = true;
            } else if architecture == Architecture::X86 {
                let map = Map::read(&file, architecture, problems);
                if map.rows.iter().any(MapRow::names_file) {
                    report_unreached(&file, &map, false, problems);
                    self.intel = Some(map);
                    is_known = true;
                }
            }
        }
        is_known || self.add_arm(folder, problems)
    }

    fn add_arm(&mut self, folder: &Path, problems: &mut Vec<ImportError>) -> bool {
        let mut files = files_below(folder, "json", &mut Vec::new());
        files.retain(|file| ArmFile::is_one(file));
        let cores = ArmFile::read_all(&files, |_| true, problems);
        let has_cores = !cores.is_empty();
        self.arm.extend(cores);
        has_cores
    }
}
