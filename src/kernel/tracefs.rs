//! The kernel's tracepoints, by subsystem.

use libpfm_tables::{Name, NameHash, parse_number};
use once_cell::race::OnceBox;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Fault, Result};
use crate::host::{Entries, Host};

#[derive(Debug, Default)]
pub(crate) struct Tracefs {
    /// Its `events` folder.
    root: String,
    subsystems: Vec<Subsystem>,
    /// The position of each subsystem, by the hash of its name.
    by_hash: FxHashMap<NameHash, usize>,
    /// Every tracepoint, sorted by id.
    by_id: OnceBox<Vec<Place>>,
}

/// Where a tracepoint is listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    id: u64,
    /// The position of its subsystem.
    pub subsystem: usize,
    /// Its position in that.
    pub tracepoint: usize,
}

#[derive(Debug)]
pub(crate) struct Subsystem {
    pub name: String,
    tracepoints: OnceBox<Vec<(String, u64)>>,
}

/// Whether a name from the kernel could be written in an event string.
pub(crate) fn is_nameable(name: &str) -> bool {
    name.len() < 256 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

impl Tracefs {
    /// The usual place, or else the first mount of tracefs or debugfs that can be listed. Without one there are no subsystems.
    pub fn find(host: &Host) -> Result<Self> {
        let usual = "/sys/kernel/tracing/events";
        let names = host.list(usual, Entries::Folders)?;
        if !names.is_empty() {
            return Ok(Self::with_subsystems(usual.to_owned(), names));
        }
        let mounts = host.read("/proc/mounts")?.unwrap_or_default();
        let (mut roots, mut in_debugfs) = (Vec::new(), Vec::new());
        for line in mounts.lines() {
            let mut fields = line.split(' ').skip(1);
            match fields.next().zip(fields.next()) {
                Some((folder, "tracefs")) => roots.push(folder.replace("\\040", " ") + "/events"),
                Some((folder, "debugfs")) => in_debugfs.push(folder.replace("\\040", " ") + "/tracing/events"),
                _ => {}
            }
        }
        roots.append(&mut in_debugfs);
        roots.push("/sys/kernel/debug/tracing/events".to_owned());
        for root in roots {
            let names = host.list(&root, Entries::Folders)?;
            if !names.is_empty() {
                return Ok(Self::with_subsystems(root, names));
            }
        }
        Ok(Self::default())
    }

    fn with_subsystems(root: String, mut names: Vec<String>) -> Self {
        names.retain(|name| is_nameable(name));
        let by_hash = names.iter().map(|name| NameHash::of(name.as_bytes())).zip(0..).collect();
        let subsystems = names.into_iter().map(|name| Subsystem { name, tracepoints: OnceBox::new() }).collect();
        Self { root, subsystems, by_hash, by_id: OnceBox::new() }
    }

    pub fn root(&self) -> &str {
        &self.root
    }

    pub fn subsystems(&self) -> &[Subsystem] {
        &self.subsystems
    }

    /// The position of the subsystem with this name, in any letter case.
    #[inline]
    pub fn position_of(&self, name: Name) -> Option<usize> {
        let position = *self.by_hash.get(&name.hash)?;
        self.subsystems[position].name.as_bytes().eq_ignore_ascii_case(name.bytes).then_some(position)
    }

    /// The name and id of each of a subsystem's tracepoints. This reads a file for each.
    pub fn tracepoints<'a>(&self, host: &Host, subsystem: &'a Subsystem) -> Result<&'a [(String, u64)]> {
        let tracepoints = subsystem.tracepoints.get_or_try_init(|| {
            let mut tracepoints = self.read_ids(host, subsystem)?.collect::<Result<Vec<_>>>()?;
            let mut seen = FxHashSet::default();
            tracepoints.retain(|(name, _)| seen.insert(name.to_ascii_lowercase()));
            Ok::<_, Fault>(Box::new(tracepoints))
        })?;
        Ok(tracepoints)
    }

    /// Whether a tracepoint that can be read has this id.
    pub fn has_id(&self, host: &Host, id: u64) -> Result<bool> {
        Ok(!self.places_of(host, id)?.is_empty())
    }

    /// The tracepoints with this id. The first call reads every subsystem.
    pub fn places_of(&self, host: &Host, id: u64) -> Result<&[Place]> {
        let places = self.by_id.get_or_try_init(|| {
            let mut places = Vec::new();
            for (subsystem, listed) in self.subsystems.iter().enumerate() {
                let tracepoints = self.tracepoints(host, listed)?.iter().enumerate();
                places.extend(tracepoints.map(|(tracepoint, &(_, id))| Place { id, subsystem, tracepoint }));
            }
            places.sort_unstable();
            Ok::<_, Fault>(Box::new(places))
        })?;
        Ok(&places[places.partition_point(|place| place.id < id)..places.partition_point(|place| place.id <= id)])
    }

    fn read_ids(&self, host: &Host, subsystem: &Subsystem) -> Result<impl Iterator<Item = Result<(String, u64)>>> {
        let folder = [&self.root, "/", &subsystem.name].concat();
        let names = host.list(&folder, Entries::Folders)?.into_iter().filter(|name| is_nameable(name));
        Ok(names.filter_map(move |name| {
            let id = host.read_value(&[&folder, "/", &name, "/id"].concat());
            id.map(|id| Some((name, parse_number(&id?)?))).transpose()
        }))
    }

    /// How many subsystems have a tracepoint whose id can be read.
    pub fn count_usable(&self, host: &Host) -> Result<usize> {
        let mut usable = 0;
        for (position, subsystem) in self.subsystems.iter().enumerate() {
            if self.read_ids(host, subsystem)?.next().transpose()?.is_some() {
                // Linux removes a subsystem with its last tracepoint, and protects all ids alike. So one that can be
                // read speaks for the rest, which spares every client's start several files for each.
                if host.is_live() {
                    return Ok(self.subsystems.len() - position);
                }
                usable += 1;
            }
        }
        Ok(usable)
    }

    /// Whether all that was read from it is still so in `fresh`.
    pub(super) fn is_unchanged(&self, fresh: &Self, host: &Host) -> Result<bool> {
        let mut is_same = self.root == fresh.root && self.by_hash == fresh.by_hash;
        for (old, new) in self.subsystems.iter().zip(&fresh.subsystems) {
            if let Some(tracepoints) = old.tracepoints.get().filter(|_| is_same) {
                is_same = tracepoints == fresh.tracepoints(host, new)?;
            }
        }
        Ok(is_same)
    }
}
