//! What every register layout shares: checking umasks, filling their groups, and writing modifiers' fields.

use libpfm_tables::layout::{Words, x86};
use libpfm_tables::rows::{ModifierRow, UmaskRow};
use libpfm_tables::{Encoder, EventFlags, ModifierFlags, UmaskFlags};
use smallvec::SmallVec;

use crate::attr::{Layer, Levels, TYPE_CACHE};
use crate::bits::set_bits;
use crate::error::{Cause, ErrorKind, Fault, Result, Span};
use crate::pmu::Event;
use crate::resolve::{AttributeId, AttributeValue, Named};

/// A PMU's registers while they are filled, and what the umasks and modifiers so far have asked for.
#[derive(Clone, Debug)]
pub(super) struct Registers {
    pub codes: Words,
    /// How many of the codes are in use.
    pub count: u8,
    /// The named umasks and then the defaults, by position.
    pub umasks: SmallVec<[u16; 8]>,
    /// Whether a number took the place of the umasks.
    pub has_raw_umask: bool,
    /// The OR of the umasks' codes, or the raw umask.
    pub umask_code: u64,
    /// The OR of the umasks' further registers.
    pub extra: [u64; 2],
    /// Of the named umasks alone. The flags are also those of a vendor's default.
    pub named_flags: UmaskFlags,
    pub named_groups: u8,
    /// The event number that a umask puts in the place of its event's.
    pub select: Option<u16>,
    /// The groups in which a named umask needs another.
    pub needed_groups: u8,
    /// Bit n of these is the event's nth modifier.
    pub locked: u16,
    pub required: u16,
    pub written: u16,
    /// The values of Intel's `ldlat` and `fe_thres`.
    pub latency: u32,
    pub threshold: u32,
}

impl Registers {
    #[inline]
    pub fn new(event: Event) -> Self {
        Self {
            codes: [event.code(), 0, 0, 0],
            count: 1,
            umasks: SmallVec::new(),
            has_raw_umask: false,
            umask_code: 0,
            extra: [0; 2],
            named_flags: UmaskFlags::empty(),
            named_groups: 0,
            select: None,
            needed_groups: 0,
            locked: 0,
            required: 0,
            written: 0,
            latency: 0,
            threshold: 0,
        }
    }

    /// Takes words as the codes, up to the last that is not 0.
    #[inline]
    pub fn set_codes(&mut self, words: Words) {
        self.codes = words;
        self.count = words.iter().rposition(|word| *word != 0).unwrap_or(0) as u8 + 1;
    }

    #[inline]
    pub fn takes_no_modifiers(&self) -> bool {
        self.named_flags.contains(UmaskFlags::NO_MODIFIERS)
    }

    /// Goes through the attributes from the left, so that the leftmost mistake is the one reported.
    #[inline]
    pub fn take_attributes(&mut self, named: &Named) -> Result<()> {
        let event = named.event;
        let (mut alone_groups, mut raw_umask) = (0, None);
        for attribute in &named.attributes {
            match attribute.id {
                AttributeId::Umask(position) => {
                    let umask = &event.umask_rows()[usize::from(position)];
                    let group = 1 << umask.group;
                    alone_groups |= if umask.flags().contains(UmaskFlags::ALONE) { group } else { 0 };
                    let other_groups = if event.flags().contains(EventFlags::ONE_GROUP) { !group } else { 0 };
                    if self.named_groups & (alone_groups & group | other_groups) != 0 {
                        return Err(clash(event, attribute.span));
                    }
                    if event.flags().contains(EventFlags::OCCUPANCY) {
                        self.umask_code = 0;
                    }
                    self.named_groups |= group;
                    self.named_flags |= umask.flags();
                    self.add_umask(event, umask, position, true);
                }
                AttributeId::RawUmask => {
                    let bits =
                        if event.flags().contains(EventFlags::OFFCORE) { event.pmu.row().offcore_bits } else { 8 };
                    if 64 - attribute.value.leading_zeros() > bits.into() {
                        return Err(Cause::BadRawUmask.at(attribute.span));
                    }
                    if !takes_raw_umask(event) {
                        self.select = Some(habitual_selector(event, attribute)?);
                    }
                    raw_umask = Some(attribute.value);
                }
                AttributeId::Modifier(position) => {
                    self.write_modifier(&event.modifier_rows()[usize::from(position)], position, attribute)?
                }
                AttributeId::Layer(_) => {}
            }
        }
        (self.umask_code, self.has_raw_umask) = (raw_umask.unwrap_or(self.umask_code), raw_umask.is_some());
        if named.layer == Layer::Raw && !named.perf_modifiers.is_empty() {
            self.write_perf_levels(named)?;
        }
        Ok(())
    }

    /// A default of libpfm4's gives its code and filters, but nothing else.
    #[inline]
    fn add_umask(&mut self, event: Event, umask: &UmaskRow, position: u16, with_properties: bool) {
        self.umasks.push(position);
        self.umask_code |= umask.code.get();
        if umask.detail != 0 {
            let detail = event.catalog.detail(umask.detail);
            self.extra = [self.extra[0] | detail.extra[0].get(), self.extra[1] | detail.extra[1].get()];
            if with_properties {
                self.select = detail.select().map(|select| select as u16).or(self.select);
                self.locked |= detail.locks.get();
                self.required |= detail.requires.get();
                self.needed_groups |= detail.needs_groups;
            }
        }
    }

    fn write_modifier(&mut self, row: &ModifierRow, position: u8, attribute: &AttributeValue) -> Result<()> {
        if !(u64::from(row.min.get())..=row.max.get().into()).contains(&attribute.value) {
            let is_invalid = row.flags().contains(ModifierFlags::RANGE_IS_INVALID);
            return Err(Cause::OutOfRange.at(attribute.span).with_kind(if is_invalid {
                ErrorKind::Invalid
            } else {
                ErrorKind::AttributeValue
            }));
        }
        self.written |= 1 << position;
        row.field.write(&mut self.codes, attribute.value ^ u64::from(row.flags().contains(ModifierFlags::INVERTED)));
        row.sets.write(&mut self.codes, 1);
        if row.flags().contains(ModifierFlags::LATENCY) {
            self.latency = attribute.value as u32;
        } else if row.flags().contains(ModifierFlags::THRESHOLD) {
            self.threshold = attribute.value as u32;
        }
        Ok(())
    }

    /// perf's `:uk` can be encoded raw as far as the PMU has bits for it.
    #[cold]
    fn write_perf_levels(&mut self, named: &Named) -> Result<()> {
        let mut left = named.perf_modifiers.only_levels().ok_or(Cause::NeedsPerfLayer)?;
        for (position, row) in named.event.own_modifiers(Layer::Raw) {
            let level = Levels::from_bits_retain(row.level);
            if left.intersects(level) {
                left -= level;
                self.write_modifier(
                    row,
                    position as u8,
                    &AttributeValue { id: AttributeId::Modifier(position as u8), value: 1, span: Span::default() },
                )?;
            }
        }
        if left.is_empty() { Ok(()) } else { Err(Cause::NeedsPerfLayer.into()) }
    }

    /// Gives each group in which nothing is named its defaults, lowest group first.
    #[inline]
    pub fn fill_groups(&mut self, event: Event) -> Result<()> {
        if event.row.groups & !self.named_groups == 0 || self.has_raw_umask { Ok(()) } else { self.add_defaults(event) }
    }

    fn add_defaults(&mut self, event: Event) -> Result<()> {
        let umasks = event.umask_rows();
        let is_last = |umask: &UmaskRow| umask.flags().intersects(UmaskFlags::LAST_GROUP | UmaskFlags::ENDS_GROUPS);
        let mut last_group =
            self.named_umasks(event).filter(|umask| is_last(umask)).map(|umask| umask.group).min().unwrap_or(u8::MAX);
        let mut wanted = event.row.groups & !self.named_groups;
        if event.flags().contains(EventFlags::ONE_GROUP) {
            wanted &= u8::from(self.named_groups == 0);
        } else if self.named_flags.contains(UmaskFlags::ONLY_WITH_GROUP_0) {
            wanted &= 1;
        }
        for group in set_bits(wanted.into()).map(|group| group as u8) {
            if group > last_group {
                break;
            }
            let before = self.umasks.len();
            for position in event.default_umasks().iter().map(|position| position.get()) {
                let umask = &umasks[usize::from(position)];
                if umask.group == group {
                    let is_exact = event.flags().contains(EventFlags::EXACT);
                    self.add_umask(event, umask, position, is_exact);
                    if is_exact {
                        self.named_flags |= umask.flags();
                    }
                    last_group = if is_last(umask) { group } else { last_group };
                }
            }
            if self.umasks.len() == before && !may_be_empty(event, group) {
                return Err(Cause::MissingUmask.into());
            }
        }
        Ok(())
    }

    /// The umasks that the string named.
    #[inline]
    pub fn named_umasks<'a>(&self, event: Event<'a>) -> impl Iterator<Item = &'a UmaskRow> {
        let all = self.umasks.iter().map(move |&position| &event.umask_rows()[usize::from(position)]);
        all.filter(|umask| self.named_groups >> umask.group & 1 == 1)
    }

    /// Refuses a modifier that contradicts a umask which locks it, or any bits of a vendor's configuration.
    #[inline]
    pub fn check_locks(&self, named: &Named) -> Result<()> {
        if self.written == 0 { Ok(()) } else { self.check_written_modifiers(named) }
    }

    /// Apart from [`Self::check_locks`], so that a string without modifiers makes no call.
    fn check_written_modifiers(&self, named: &Named) -> Result<()> {
        let event = named.event;
        let is_exact = event.flags().contains(EventFlags::EXACT);
        if self.locked & self.written == 0 && !is_exact {
            return Ok(());
        }
        let own_bits = if is_exact && event.pmu.encoder() != Encoder::Amd { event.code() } else { 0 };
        let is_elsewhere = is_exact && event.flags().intersects(EventFlags::OFFCORE | EventFlags::FRONTEND);
        let preset = [own_bits | if is_elsewhere { 0 } else { x86::UMASK_CODE.place(self.umask_code) }, 0, 0, 0];
        for attribute in &named.attributes {
            let AttributeId::Modifier(position) = attribute.id else { continue };
            let field = event.modifier_rows()[usize::from(position)].field;
            let is_locked = self.locked >> position & 1 == 1 || (is_exact && field.read(&preset) != 0);
            if is_locked && field.width != 0 && field.read(&preset) != attribute.value {
                return Err(Cause::Locked.at(attribute.span));
            }
        }
        Ok(())
    }

    /// Whether the string set any privilege level, even to 0. Then the default levels play no part.
    #[inline]
    pub fn names_levels(&self, event: Event) -> bool {
        self.written != 0
            && event
                .modifier_rows()
                .iter()
                .enumerate()
                .any(|(position, row)| row.level != 0 && self.written >> position & 1 == 1)
    }

    /// Writes the bit of each privilege level that the string did not set.
    pub fn write_levels(&mut self, event: Event, default: Levels) {
        let levels = if self.names_levels(event) { 0 } else { default.bits() };
        for (position, row) in event.modifier_rows().iter().enumerate() {
            if row.level != 0 && self.written >> position & 1 == 0 {
                let is_on = levels & row.level != 0;
                row.field.write(&mut self.codes, u64::from(is_on != row.flags().contains(ModifierFlags::INVERTED)));
            }
        }
    }

    /// The event's code with the selector that a umask put in its place.
    #[inline]
    pub fn selected(&self) -> u64 {
        self.select.map_or(self.codes[0], |select| self.codes[0] & !x86::SELECTOR.bits | u64::from(select))
    }
}

/// A number can stand for a vendor's umasks only if they are all that differs between them.
fn takes_raw_umask(event: Event) -> bool {
    let is_vendors = |umask: &&UmaskRow| !umask.flags().contains(UmaskFlags::HABIT);
    let has_no_umask_bits = event.pmu.encoder() == Encoder::Amd || x86::UMASK_CODE.read(event.code()) == 0;
    let all = event.umask_rows();
    let is_plain = || all.iter().filter(is_vendors).all(|umask| umask.detail == 0);
    // The vendor's umasks come first, if the event has any of them.
    !event.flags().contains(EventFlags::EXACT)
        || (has_no_umask_bits && all.first().is_none_or(|umask| is_vendors(&umask)) && is_plain())
}

/// Otherwise, the selector that the number had on an earlier core, unless Intel has given up some of its bits since.
#[cold]
fn habitual_selector(event: Event, &AttributeValue { value, span, .. }: &AttributeValue) -> Result<u16> {
    let selector = event.detail().select().ok_or_else(|| Cause::BadRawUmask.at(span))?;
    let given_up = event.detail().extra[1].get();
    // 0 has no bits to judge it by, so a umask must have it.
    let is_zero = |umask: &UmaskRow| {
        umask.code == 0 && event.catalog.detail(umask.detail).select().unwrap_or(event.code()) == selector
    };
    let is_current = value & given_up == 0 && (value != 0 || event.umask_rows().iter().any(is_zero));
    if is_current { Ok(selector as u16) } else { Err(Cause::StaleRawUmask.at(span)) }
}

fn may_be_empty(event: Event, group: u8) -> bool {
    let members = || event.umask_rows().iter().filter(|umask| umask.group == group);
    let optional = members().filter(|umask| umask.flags().contains(UmaskFlags::OPTIONAL_GROUP)).count();
    optional > 0 && (event.pmu.encoder() != Encoder::Amd || optional == members().count())
}

#[cold]
fn clash(event: Event, span: Span) -> Fault {
    let is_cache_event = event.pmu.encoder() == Encoder::Perf && event.detail().number == TYPE_CACHE;
    Cause::UmasksClash.at(span).with_kind(if is_cache_event { ErrorKind::Umask } else { ErrorKind::Combination })
}
