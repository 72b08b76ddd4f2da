//! The PMUs of one host, and the ways to reach them.

use std::sync::Arc;

use libpfm_tables::rows::NONE;
use libpfm_tables::{Catalog, Encoder, NameHash, PmuFlags};
use once_cell::race::OnceBox;

use crate::detect::{Detector, FIRST_OWN_ID, ID_LIMIT, Machine, assign_ids};
use crate::error::Cause;
use crate::event::POSITION_BITS;
use crate::host::PARANOID;
use crate::instance::Instance;
use crate::kernel_events::KernelEvents;
use crate::resolve::KnownNames;
use crate::sysfs::pmus::SysfsPmus;
use crate::sysfs::{self, Device};
use crate::{Event, Host, Layer, Options, Pmu, Result, builtin, event_path};

/// The PMUs and events of one host.
///
/// It never changes what it has answered, takes no lock, and can be shared between threads. Making one costs a
/// few microseconds: the files of sysfs and tracefs are read when they are first needed.
#[derive(Debug)]
pub struct Pfm {
    pub(crate) host: Host,
    pub(crate) options: Options,
    pub(crate) machine: Machine,
    pub(crate) devices: Vec<Device>,
    pub(crate) builtin: Arc<Catalog>,
    /// The user's catalogue, if there is one, and then the built-in one.
    pub(crate) catalogs: Vec<Arc<Catalog>>,
    /// For each table of each catalogue, the rank of the first PMU that has it.
    pub(crate) first_users: Vec<Vec<u16>>,
    /// Whether PMUs that are searched earlier have earlier tables, so that a look-up can stop at its first hit.
    pub(crate) ranks_follow_tables: bool,
    /// In search order.
    pub(crate) present: Vec<Instance>,
    rank_by_id: Vec<u16>,
    /// The ranks of `perf` and `perf_raw`.
    generic: [Option<usize>; 2],
    pub(crate) lowest_box_id: u16,
    has_perf_events: bool,
    warnings: Vec<String>,
    /// Sorted by id.
    absent: OnceBox<Vec<Instance>>,
    sysfs_pmus: OnceBox<SysfsPmus>,
    pub(crate) kernel_events: KernelEvents,
    pub(crate) known_names: OnceBox<KnownNames>,
}

impl Pfm {
    /// What `libpfm.so.4` would see: the snapshot that `LIBPFM_HOST` names or else this machine, with the
    /// options of the environment.
    pub fn from_env() -> Result<Self> {
        let snapshot = std::env::var_os("LIBPFM_HOST").filter(|path| !path.is_empty());
        Ok(Self::with(snapshot.map_or_else(|| Ok(Host::live()), Host::from_snapshot_file)?, &Options::from_env()))
    }

    /// Detects the PMUs of `host`.
    pub fn with(host: Host, options: &Options) -> Self {
        let machine = Machine::identify(&host, options);
        let devices = sysfs::devices(&host);
        // A sandbox may hide /proc or /sys; the generic events need neither.
        let has_perf_events =
            !devices.is_empty() || host.exists(PARANOID) || !host.exists("/proc/sys/kernel/osrelease");
        let builtin = Arc::new(builtin::catalog());
        let mut warnings = Vec::new();
        let has_folders = !options.event_path.is_empty();
        let loaded =
            has_folders.then(|| event_path::load(&options.event_path, &machine, &builtin, &mut warnings)).flatten();
        let catalogs: Vec<_> = loaded.map(Arc::new).into_iter().chain([builtin.clone()]).collect();

        let mut present =
            Detector { machine: &machine, devices: &devices, options, has_perf_events, catalogs: &catalogs }.present();
        let lowest_box_id = assign_ids(&mut present);
        if let Some(name) = options
            .force_pmu
            .as_ref()
            .filter(|name| !"perf_raw".starts_with(*name) && present.iter().all(Instance::is_generic))
        {
            warnings.push(format!("LIBPFM_FORCE_PMU: no PMU that can be used here is named {name}"));
        }
        let mut rank_by_id = vec![NONE; usize::from(ID_LIMIT)];
        for (rank, instance) in (0..).zip(&present) {
            rank_by_id[usize::from(instance.id)] = rank;
        }
        let first_users: Vec<_> = catalogs.iter().map(|catalog| first_users(catalog, &present)).collect();
        Self {
            ranks_follow_tables: first_users[0].iter().filter(|rank| **rank != NONE).is_sorted(),
            first_users,
            generic: [Encoder::Perf, Encoder::PerfRaw]
                .map(|encoder| present.iter().position(|instance| instance.row.encoder() == encoder)),
            options: options.clone(),
            host,
            machine,
            devices,
            builtin,
            catalogs,
            present,
            rank_by_id,
            lowest_box_id,
            has_perf_events,
            warnings,
            absent: OnceBox::new(),
            sysfs_pmus: OnceBox::new(),
            kernel_events: KernelEvents::default(),
            known_names: OnceBox::new(),
        }
    }

    /// The host that it was made for.
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// What could not be done as the options asked, such as a table file that was refused.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether events can be encoded for this layer: the perf_event layers need a kernel that has them.
    #[inline]
    pub fn supports(&self, layer: Layer) -> bool {
        layer == Layer::Raw || self.has_perf_events
    }

    /// The PMUs that are present, in the order in which they are searched.
    pub fn pmus(&self) -> impl Iterator<Item = Pmu<'_>> {
        self.present.iter().chain(&self.sysfs_pmus().instances).map(|instance| self.view(instance))
    }

    /// The PMU with this id. libpfm4's PMUs of the host's architecture are there even when they are not present.
    #[inline(always)]
    pub fn pmu(&self, id: u32) -> Result<Pmu<'_>> {
        let rank = *self.rank_by_id.get(id as usize).ok_or(Cause::BadId)?;
        let instance = self.present.get(usize::from(rank)).or_else(|| self.seldom_used(id as u16));
        Ok(self.view(instance.ok_or(Cause::UnservedId)?))
    }

    #[cold]
    fn seldom_used(&self, id: u16) -> Option<&Instance> {
        let instances = match id {
            FIRST_OWN_ID.. => &self.sysfs_pmus().instances,
            _ => self.absent(),
        };
        instances.binary_search_by_key(&id, |instance| instance.id).ok().map(|at| &instances[at])
    }

    /// The event with this index.
    #[inline(always)]
    pub fn event(&self, index: i32) -> Result<Event<'_>> {
        let index = index as u32;
        let event =
            self.pmu(index >> POSITION_BITS).ok().and_then(|pmu| pmu.event_at((index % (1 << POSITION_BITS)) as usize));
        event.ok_or_else(|| Cause::BadIndex.into())
    }

    /// Whether `fresh`, made later, would give the same answers as this one has given.
    #[doc(hidden)]
    pub fn is_unchanged(&self, fresh: &Self) -> bool {
        fn loaded(pfm: &Pfm) -> &[Arc<Catalog>] {
            &pfm.catalogs[..pfm.catalogs.len() - 1]
        }
        (&self.host, &self.options, &self.machine, &self.warnings)
            == (&fresh.host, &fresh.options, &fresh.machine, &fresh.warnings)
            && (self.has_perf_events, self.devices.len(), loaded(self))
                == (fresh.has_perf_events, fresh.devices.len(), loaded(fresh))
            && self.devices.iter().zip(&fresh.devices).all(|(old, new)| old.is_unchanged(new, &fresh.host))
            && self.kernel_events.is_unchanged(fresh)
    }

    #[inline]
    pub(crate) fn view<'a>(&'a self, instance: &'a Instance) -> Pmu<'a> {
        Pmu { pfm: self, instance }
    }

    #[inline]
    pub(crate) fn perf(&self) -> Option<Pmu<'_>> {
        self.generic[0].map(|rank| self.view(&self.present[rank]))
    }

    #[inline]
    pub(crate) fn perf_raw(&self) -> Option<Pmu<'_>> {
        self.generic[1].map(|rank| self.view(&self.present[rank]))
    }

    /// The PMU with a table that `name::` reaches.
    #[inline(always)]
    pub(crate) fn named(&self, name: &[u8]) -> Option<Pmu<'_>> {
        let hash = NameHash::of(name);
        let is_it = |instance: &&Instance| instance.is_named(name, hash);
        let inactive = || self.options.encode_inactive.then(|| self.absent().iter().find(is_it)).flatten();
        self.present.iter().find(is_it).or_else(inactive).map(|instance| self.view(instance))
    }

    pub(crate) fn absent(&self) -> &[Instance] {
        self.absent.get_or_init(|| {
            let Self { machine, devices, options, catalogs, .. } = self;
            Box::new(
                Detector { machine, devices, options, has_perf_events: self.has_perf_events, catalogs }
                    .absent(&self.present),
            )
        })
    }

    #[inline]
    pub(crate) fn sysfs_pmus(&self) -> &SysfsPmus {
        self.sysfs_pmus.get_or_init(|| Box::new(SysfsPmus::read(self)))
    }

    pub(crate) fn device_named(&self, name: &str) -> Option<&Device> {
        sysfs::position(&self.devices, name).map(|at| &self.devices[at])
    }

    /// The rank of the PMU whose table serves a device. For a box without an id, that is another of its family.
    pub(crate) fn owner_rank(&self, device: &Device) -> Option<usize> {
        let is_own = |instance: &Instance| {
            !instance.row.flags().contains(PmuFlags::DEPRECATED)
                && self.view(instance).device().is_some_and(|own| std::ptr::eq(own, device))
        };
        let is_sibling =
            |instance: &Instance| instance.device_patterns().any(|pattern| device.box_number(pattern).is_some());
        self.present.iter().position(is_own).or_else(|| self.present.iter().position(is_sibling))
    }

    /// The PMU that a device's events belong to.
    pub(crate) fn owner(&self, device: &Device) -> Option<Pmu<'_>> {
        let without_table =
            || self.sysfs_pmus().instances.iter().find(|instance| instance.name().as_str() == device.name);
        self.owner_rank(device)
            .map(|rank| &self.present[rank])
            .or_else(without_table)
            .map(|instance| self.view(instance))
    }
}

fn first_users(catalog: &Arc<Catalog>, present: &[Instance]) -> Vec<u16> {
    let mut ranks = vec![NONE; catalog.tables.len()];
    for (rank, instance) in present.iter().enumerate().rev() {
        // `perf_raw` matches a pattern, not the name of its one event.
        let is_searched =
            !instance.row.flags().contains(PmuFlags::DEPRECATED) && instance.row.encoder() != Encoder::PerfRaw;
        if is_searched && Arc::ptr_eq(catalog, &instance.catalog) {
            instance.parts.iter().for_each(|part| ranks[usize::from(part.table)] = rank as u16);
        }
    }
    ranks
}
