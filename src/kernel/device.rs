//! One device under `/sys/bus/event_source/devices`: its type, its formats and its events.

use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering};

use libpfm_tables::layout::{Format, Words};
use libpfm_tables::parse_number;

use super::folder::{File, Folder};
use crate::attr::TYPE_RAW;
use crate::error::{Cause, Result, unless_refused};
use crate::host::{DEVICES, Host, cpu_list};
use crate::syntax::{Term, terms_of_file};

/// The kernel's types are below 2^31.
const UNREAD: u32 = u32::MAX;

/// What has been read of a device so far.
#[derive(Debug)]
pub(super) struct DeviceFiles {
    pub name: String,
    position: usize,
    perf_type: AtomicU32,
    formats: Folder,
    events: Folder,
}

impl DeviceFiles {
    pub fn new(name: String, position: usize) -> Self {
        Self { name, position, perf_type: UNREAD.into(), formats: Folder::default(), events: Folder::default() }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Device<'a> {
    host: &'a Host,
    files: &'a DeviceFiles,
}

/// A file of a device's `events/` folder.
#[derive(Clone, Copy)]
pub(crate) struct DeviceEvent<'a> {
    device: Device<'a>,
    file: &'a File,
}

/// The name of a [`DeviceEvent`], which holds on every box of a family. It is one word, to keep an encoding small.
#[derive(Clone, Copy)]
pub(crate) struct SysfsName<'a>(&'a File);

impl<'a> Device<'a> {
    #[inline]
    pub(super) fn new(host: &'a Host, files: &'a DeviceFiles) -> Self {
        Self { host, files }
    }

    pub fn name(self) -> &'a str {
        &self.files.name
    }

    /// Its name without a closing number.
    pub fn stem(self) -> &'a str {
        self.name().trim_end_matches(|c: char| c.is_ascii_digit())
    }

    /// Its place among the kernel's devices.
    pub fn position(self) -> usize {
        self.files.position
    }

    fn path(self, file: &str) -> String {
        self.folder() + "/" + file
    }

    fn folder(self) -> String {
        DEVICES.to_owned() + "/" + self.name()
    }

    /// One of its files, trimmed.
    pub fn read(self, file: &str) -> Result<Option<String>> {
        self.host.read_value(&self.path(file))
    }

    /// The CPUs that a file such as `cpus` or `cpumask` lists.
    pub fn cpu_list(self, file: &str) -> Result<Option<Vec<u32>>> {
        Ok(self.read(file)?.as_deref().and_then(cpu_list))
    }

    /// `perf_event_attr.type` for its events.
    #[inline]
    pub fn perf_type(self) -> Result<Option<u32>> {
        match self.files.perf_type.load(Ordering::Relaxed) {
            UNREAD => self.read_type(),
            known => Ok(Some(known)),
        }
    }

    #[cold]
    fn read_type(self) -> Result<Option<u32>> {
        let number = self.read("type")?.and_then(|text| u32::try_from(parse_number(&text)?).ok());
        Ok(number.inspect(|&number| self.files.perf_type.store(number, Ordering::Relaxed)))
    }

    /// Whether it counts in a core, and so can tell user code from the kernel.
    pub fn is_core(self) -> Result<bool> {
        Ok(self.perf_type()? == Some(TYPE_RAW) || self.read("cpus")?.is_some())
    }

    /// Whether it counts whatever happens in its part of the machine, and cannot follow a task.
    pub fn is_system_wide(self) -> Result<bool> {
        Ok(self.read("cpumask")?.is_some() && !self.follows_tasks())
    }

    /// Whether it can count for a task although it has a `cpumask`, which then lists the CPUs that support it.
    /// Nothing in sysfs but the name says so.
    pub fn follows_tasks(self) -> bool {
        self.stem() == "arm_spe_"
    }

    /// Whether it is one of the running kernel's generic PMUs, which have no `events` folder to look for.
    pub fn never_has_events(self) -> bool {
        self.host.is_live() && matches!(self.name(), "breakpoint" | "kprobe" | "software" | "tracepoint" | "uprobe")
    }

    /// Whether it is one of the running kernel's readers of x86's registers. They are no cores, and each of their events is
    /// one number in `config`, so they can be listed from the names alone. A snapshot may say anything.
    pub fn has_only_plain_events(self) -> bool {
        self.host.is_live()
            && matches!(self.name(), "cstate_core" | "cstate_module" | "cstate_pkg" | "msr" | "power" | "power_core")
    }

    /// The number of this box, if its name fits a pattern such as `uncore_cha_#`. Linux leaves the number off a lone box.
    pub fn box_number(self, pattern: &str) -> Option<u16> {
        // Each device is held against each pattern, and most differ within a few bytes.
        let same = pattern.bytes().zip(self.name().bytes()).take_while(|(a, b)| a == b).count();
        if !matches!(pattern.as_bytes()[same..], [b'#', ..] | [b'_', b'#']) {
            return None;
        }
        let (before, after) = pattern.split_once('#')?;
        if after.is_empty() && before.strip_suffix('_') == Some(self.name()) {
            return Some(0);
        }
        let digits = self.name().strip_prefix(before)?.strip_suffix(after)?;
        digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok()).flatten()
    }

    fn format_files(self) -> Result<&'a [File]> {
        self.files.formats.files(self.host, || self.path("format"))
    }

    fn event_files(self) -> Result<&'a [File]> {
        self.files.events.files(self.host, || self.folder() + "/events")
    }

    /// Its terms by name, without those whose files are garbled.
    pub fn formats(self) -> Result<Vec<(&'a str, Format)>> {
        let parsed = |file: &'a File| Ok(file.content(self.host)?.and_then(Format::parse).map(|it| (&*file.name, it)));
        self.format_files()?.iter().filter_map(|file| parsed(file).transpose()).collect()
    }

    /// The bits that a term fills. `config` and its like are terms of every device.
    pub fn format(self, term: &str) -> Result<Option<Format>> {
        if let Some(word) = Format::whole_word(term) {
            return Ok(Some(word));
        }
        let Some(file) = self.format_files()?.iter().find(|file| file.name == term) else { return Ok(None) };
        Ok(file.content(self.host)?.and_then(Format::parse))
    }

    /// The bits of `config4` that a term fills. No table has that word, so it is kept apart from the [`Words`], and
    /// the format's `word` means nothing.
    pub fn config4_format(self, term: &str) -> Result<Option<Format>> {
        let Some(file) = self.format_files()?.iter().find(|file| file.name == term) else { return Ok(None) };
        let ranges = file.content(self.host)?.and_then(|text| text.strip_prefix("config4:"));
        Ok(ranges.and_then(|ranges| Format::parse(&format!("config:{ranges}"))))
    }

    pub fn events(self) -> Result<impl Iterator<Item = DeviceEvent<'a>>> {
        let is_event =
            |file: &&File| ![".scale", ".unit", ".per-pkg", ".snapshot"].iter().any(|end| file.name.ends_with(end));
        Ok(self.event_files()?.iter().filter(is_event).map(move |file| DeviceEvent { device: self, file }))
    }

    /// Its event of that name, in any letter case.
    pub fn event(self, name: &[u8]) -> Result<Option<DeviceEvent<'a>>> {
        Ok(self.events()?.find(|event| event.name().as_bytes().eq_ignore_ascii_case(name)))
    }

    /// Its event of a name that was found on this box or on another.
    pub fn event_named(self, name: SysfsName) -> Result<Option<DeviceEvent<'a>>> {
        self.event(name.0.name.as_bytes())
    }

    /// Whether all that was read from this device is still so in `fresh`.
    pub(super) fn is_unchanged(self, fresh: Device) -> Result<bool> {
        let known_type = self.files.perf_type.load(Ordering::Relaxed);
        Ok(self.name() == fresh.name()
            && (known_type == UNREAD || fresh.perf_type()? == Some(known_type))
            && self.files.formats.is_unchanged(fresh.host, || fresh.format_files())?
            && self.files.events.is_unchanged(fresh.host, || fresh.event_files())?)
    }
}

impl PartialEq for Device<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.position() == other.position()
    }
}

impl fmt::Debug for Device<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for SysfsName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.name)
    }
}

impl<'a> DeviceEvent<'a> {
    pub fn name(self) -> &'a str {
        &self.file.name
    }

    pub fn sysfs_name(self) -> SysfsName<'a> {
        SysfsName(self.file)
    }

    /// The text of its file, such as `event=0x3c,umask=0x01`.
    pub fn terms(self) -> Result<Option<&'a str>> {
        self.file.content(self.device.host)
    }

    /// Its configuration, unless its file is garbled or leaves a parameter open.
    pub fn words(self) -> Result<Option<Words>> {
        unless_refused(self.words_beside(&[]))
    }

    /// Its configuration, but for the open parameters (`core=?`), which must be among the user's `terms`.
    pub fn words_beside(self, terms: &[Term]) -> Result<Words> {
        let mut words = Words::default();
        for term in terms_of_file(self.terms()?.ok_or(Cause::UnknownDevice)?) {
            if term.text() == Some("?") {
                terms.iter().find(|given| given.name == term.name).ok_or(Cause::MissingParameter)?;
                continue;
            }
            match self.device.format(term.name)? {
                Some(format) => {
                    let bits = term.number().and_then(|value| format.place_whole(value));
                    words[format.word] |= bits.ok_or(Cause::UnknownDevice)?;
                }
                // A suggested sampling period is no part of the event.
                None if term.name == "period" => {}
                None => return Err(Cause::UnknownDevice.into()),
            }
        }
        Ok(words)
    }

    /// The file beside it that has this suffix, such as `unit`.
    pub fn property(self, suffix: &str) -> Result<Option<&'a str>> {
        let is_it = |file: &&File| file.name.rsplit_once('.') == Some((self.name(), suffix));
        self.device.event_files()?.iter().find(is_it).map_or(Ok(None), |file| file.content(self.device.host))
    }
}
