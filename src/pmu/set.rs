//! The PMUs of one host, with the kernel that they count through.

use std::ops::Range;
use std::sync::Arc;

use libpfm_tables::rows::NONE;
use libpfm_tables::{Catalog, Encoder, Index, NameHash, PmuFlags};
use once_cell::race::OnceBox;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::absent::{Absent, AbsentFamilies};
use super::detect::Detector;
use super::ids::{FIRST_OWN_ID, ID_LIMIT, assign_ids};
use super::instance::{Instance, Vocabulary};
use super::owners::Owners;
use super::tableless;
use crate::catalog::{Catalogs, Drivers};
use crate::error::{Cause, Result};
use crate::kernel::{Device, Kernel};
use crate::machine::Machine;
use crate::memory::{Memory, require_room};
use crate::options::Options;

/// The positions of the devices that have an event in sysfs, by the hash of its name.
type DevicesByEvent = FxHashMap<NameHash, Vec<usize>>;

/// A table in which a name without a PMU is looked for.
#[derive(Debug)]
pub(super) struct Searched {
    pub rank: usize,
    pub table: u16,
    pub catalog: Arc<Catalog>,
    pub index: Index,
}

#[derive(Debug)]
pub(crate) struct PmuSet {
    kernel: Kernel,
    machine: Machine,
    options: Options,
    catalogs: Catalogs,
    warnings: Vec<String>,
    /// The PMUs that have tables, in search order. A position here is a PMU's rank.
    present: Vec<Instance>,
    rank_by_id: Box<[u16; ID_LIMIT as usize]>,
    /// Each of their tables once, with the rank of the first PMU that has it, in search order.
    own_tables: Vec<Searched>,
    vendors_tables: Vec<Searched>,
    /// The devices without a table take the highest of these.
    tableless_ids: Range<u16>,
    perf_rank: Option<usize>,
    perf_raw_rank: Option<usize>,
    absent: AbsentFamilies,
    owners: OnceBox<Owners>,
    tableless: OnceBox<Vec<Instance>>,
    devices_by_event: OnceBox<DevicesByEvent>,
    drivers: OnceBox<Drivers>,
    /// How often the allocator has found the system out of memory.
    pub memory_failures: fn() -> usize,
}

impl PmuSet {
    pub fn detect(kernel: Kernel, machine: Machine, options: &Options, mut warnings: Vec<String>) -> Self {
        let catalogs = Catalogs::load(&options.event_path, kernel.host(), &machine, &mut warnings);
        let mut present = Detector { machine: &machine, kernel: &kernel, options, catalogs: &catalogs }.present();
        let tableless_ids = assign_ids(&mut present, kernel.devices().len());
        if let Some(name) = &options.force_pmu
            && !"perf_raw".starts_with(name)
            && present.iter().all(Instance::is_generic)
        {
            warnings.push(format!("LIBPFM_FORCE_PMU: no PMU that can be used here is named {name}"));
        }
        let mut rank_by_id = Box::new([NONE; _]);
        for (rank, instance) in (0..).zip(&present) {
            rank_by_id[usize::from(instance.id)] = rank;
        }
        let rank_of = |encoder| present.iter().position(|instance| instance.row.encoder() == encoder);
        Self {
            own_tables: searched_tables(&present, Vocabulary::Own),
            vendors_tables: searched_tables(&present, Vocabulary::Vendor),
            perf_rank: rank_of(Encoder::Perf),
            perf_raw_rank: rank_of(Encoder::PerfRaw),
            options: options.clone(),
            kernel,
            machine,
            catalogs,
            warnings,
            present,
            rank_by_id,
            tableless_ids,
            absent: AbsentFamilies::default(),
            owners: OnceBox::new(),
            tableless: OnceBox::new(),
            devices_by_event: OnceBox::new(),
            drivers: OnceBox::new(),
            memory_failures: || 0,
        }
    }

    #[inline]
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    #[inline]
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    pub fn memory(&self) -> Memory {
        Memory::watching(self.memory_failures)
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn builtin(&self) -> &Catalog {
        &self.catalogs.builtin
    }

    /// The rules of every driver that the tables know, whether the host has it or not.
    pub fn drivers(&self) -> Result<&Drivers> {
        let catalogs = || self.catalogs.users.iter().chain([&self.catalogs.builtin]).cloned().collect();
        self.drivers.get_or_try_init(|| require_room(0).map(|()| Box::new(Drivers::new(catalogs()))))
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether `fresh`, made later, would give the same answers as this one has given.
    pub fn is_unchanged(&self, fresh: &Self) -> Result<bool> {
        Ok((&self.options, &self.machine, &self.warnings) == (&fresh.options, &fresh.machine, &fresh.warnings)
            && self.catalogs.users == fresh.catalogs.users
            && self.kernel.is_unchanged(&fresh.kernel)?)
    }

    pub(super) fn detector(&self) -> Detector<'_> {
        Detector { machine: &self.machine, kernel: &self.kernel, options: &self.options, catalogs: &self.catalogs }
    }

    #[inline]
    pub(super) fn present(&self) -> &[Instance] {
        &self.present
    }

    /// `perf` or `perf_raw`, by its encoder.
    #[inline]
    pub(super) fn generic(&self, encoder: Encoder) -> Option<&Instance> {
        self.present.get(if encoder == Encoder::Perf { self.perf_rank } else { self.perf_raw_rank }?)
    }

    #[inline]
    pub(super) fn own_tables(&self) -> &[Searched] {
        &self.own_tables
    }

    #[inline]
    pub(super) fn vendors_tables(&self) -> &[Searched] {
        &self.vendors_tables
    }

    #[inline]
    pub(super) fn present_with_id(&self, id: u32) -> Option<&Instance> {
        self.present.get(usize::from(*self.rank_by_id.get(id as usize)?))
    }

    #[inline]
    pub(super) fn absent_with_id(&self, id: u32) -> Option<Absent<'_>> {
        self.present_with_id(id).is_none().then(|| Absent::with_id(id, self.detector(), &self.present))?
    }

    /// The PMU with this id, or for an absent box its family.
    #[inline]
    pub(super) fn instance(&self, id: u32) -> Result<&Instance> {
        self.present_with_id(id).map_or_else(|| self.instance_without_rank(id), Ok)
    }

    #[cold]
    fn instance_without_rank(&self, id: u32) -> Result<&Instance> {
        let id = u16::try_from(id).ok().filter(|id| *id < ID_LIMIT).ok_or(Cause::BadId)?;
        let instance = if id < FIRST_OWN_ID {
            self.absent_with_id(id.into()).map(|absent| self.absent.instance(absent, self.detector()))
        } else {
            let tableless = self.tableless()?;
            let is_taken = usize::from(id) + tableless.len() >= self.tableless_ids.end.into();
            if is_taken { tableless.iter().find(|instance| instance.id == id) } else { None }
        };
        instance.ok_or_else(|| Cause::UnservedId.into())
    }

    pub(super) fn owners(&self) -> Result<&Owners> {
        self.owners.get_or_try_init(|| Owners::find(&self.present, &self.kernel).map(Box::new))
    }

    fn searched_devices(&self) -> impl Iterator<Item = Device<'_>> {
        self.kernel.devices().filter(|device| !device.never_has_events() && self.is_searched(*device))
    }

    /// Whether a device's events can be named. With a forced PMU, none can.
    pub fn is_searched(&self, device: Device) -> bool {
        self.options.force_pmu.is_none() && !self.options.disables(device.name())
    }

    /// The PMUs of the devices that no table serves.
    pub(super) fn tableless(&self) -> Result<&[Instance]> {
        let tableless = self.tableless.get_or_try_init(|| {
            let owners = self.owners()?;
            let is_taken = |name: &[u8]| self.present_named(name).is_some() || self.inactive_id_named(name).is_some();
            let devices =
                self.searched_devices().filter(|it| owners.rank_of(*it).is_none() && !is_taken(it.name().as_bytes()));
            tableless::pmus_of(devices, self.detector(), self.tableless_ids.clone()).map(Box::new)
        })?;
        Ok(tableless)
    }

    #[inline]
    pub(super) fn present_named(&self, name: &[u8]) -> Option<&Instance> {
        let hash = NameHash::of(name);
        self.present.iter().find(|instance| instance.is_named(name, hash))
    }

    /// The id of the absent PMU that `name::` reaches with `LIBPFM_ENCODE_INACTIVE`.
    pub(super) fn inactive_id_named(&self, name: &[u8]) -> Option<u16> {
        self.options.encode_inactive.then(|| self.absent_id_named(name))?
    }

    /// The id of one of libpfm4's PMUs that the host lacks.
    pub fn absent_id_named(&self, name: &[u8]) -> Option<u16> {
        let builtin = self.builtin();
        let named =
            (0..).zip(builtin.ids.iter()).filter(|(_, it)| builtin.name_bytes(it.name).eq_ignore_ascii_case(name));
        named.map(|(id, _)| id).find(|&id: &u16| self.absent_with_id(id.into()).is_some())
    }

    /// The positions of the devices that may have an event with this hash, in the order in which they are searched.
    /// The boxes of a family have the same events, so only the first is among them.
    #[inline]
    pub fn devices_with_event(&self, hash: NameHash) -> Result<&[usize]> {
        let index = self.devices_by_event.get_or_try_init(|| self.index_sysfs_events().map(Box::new))?;
        Ok(index.get(&hash).map_or(&[], Vec::as_slice))
    }

    #[cold]
    fn index_sysfs_events(&self) -> Result<DevicesByEvent> {
        let owners = self.owners()?;
        let family = |device| Some(self.present[owners.rank_of(device)?].row.devices).filter(|it| !it.is_empty());
        let mut devices: Vec<_> = self.searched_devices().collect();
        devices.dedup_by(|next, first| {
            next.stem() == first.stem() && family(*first).is_some_and(|it| family(*next) == Some(it))
        });
        // A stable sort would take 4 kB of the caller's stack.
        devices.sort_unstable_by_key(|device| (owners.rank_of(*device).unwrap_or(usize::MAX), device.position()));
        // Growing the map would run code that no other part of a client's start needs.
        let events = devices.iter().map(|device| Ok(device.events()?.count())).sum::<Result<usize>>()?;
        let mut index = DevicesByEvent::with_capacity_and_hasher(events, FxBuildHasher);
        for device in devices {
            for event in device.events()? {
                index.entry(NameHash::of(event.name().as_bytes())).or_default().push(device.position());
            }
        }
        Ok(index)
    }
}

fn searched_tables(present: &[Instance], vocabulary: Vocabulary) -> Vec<Searched> {
    let mut searched: Vec<Searched> = Vec::new();
    // `perf_raw` matches a pattern, not the name of its one event.
    let is_searched =
        |it: &Instance| !it.row.flags().contains(PmuFlags::DEPRECATED) && it.row.encoder() != Encoder::PerfRaw;
    for (rank, instance) in present.iter().enumerate().filter(|(_, instance)| is_searched(instance)) {
        let entry = |table: u16| {
            let index = instance.catalog.table_index(table);
            Searched { rank, table, catalog: instance.catalog.clone(), index }
        };
        for segment in instance.segments.iter().filter(|segment| instance.is_in(vocabulary, segment)) {
            let is_same = |it: &Searched| it.table == segment.table && Arc::ptr_eq(&it.catalog, &instance.catalog);
            if !searched.iter().rev().any(is_same) {
                searched.push(entry(segment.table));
            }
        }
        // Each core may have other events of this table.
        if let (Vocabulary::Own, Some(names)) = (vocabulary, instance.listed_names()) {
            searched.push(entry(names.table));
        }
    }
    searched
}
