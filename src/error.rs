//! What was wrong, and where in the event string.

use std::num::NonZero;
use std::ops::Range;
use std::{fmt, io};

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

/// The classes of failure. Each is one of libpfm4's error codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(i8)]
pub enum ErrorKind {
    /// `PFM_ERR_NOTSUPP`: this host has no such PMU, device or layer, or the kernel's files cannot be read just now.
    NotSupported = -1,
    /// `PFM_ERR_INVAL`: an argument or a file cannot be used.
    Invalid = -2,
    /// `PFM_ERR_NOTFOUND`: no such event.
    NotFound = -4,
    /// `PFM_ERR_FEATCOMB`: umasks that cannot be combined.
    Combination = -5,
    /// `PFM_ERR_UMASK`: a umask is missing.
    Umask = -6,
    /// `PFM_ERR_NOMEM`: memory ran out.
    NoMemory = -7,
    /// `PFM_ERR_ATTR`: no such umask or modifier.
    Attribute = -8,
    /// `PFM_ERR_ATTR_VAL`: a value is malformed or out of range.
    AttributeValue = -9,
    /// `PFM_ERR_ATTR_SET`: a modifier already has another value.
    AttributeSet = -10,
    /// `PFM_ERR_TOOMANY`: more than 64 attributes.
    TooMany = -11,
}

impl ErrorKind {
    /// The value of the `PFM_ERR_*` constant.
    pub fn code(self) -> i32 {
        self as i32
    }

    #[inline]
    fn with_code(code: i32) -> Self {
        use ErrorKind::*;
        match code {
            -2 => Invalid,
            -4 => NotFound,
            -5 => Combination,
            -6 => Umask,
            -7 => NoMemory,
            -8 => Attribute,
            -9 => AttributeValue,
            -10 => AttributeSet,
            -11 => TooMany,
            _ => NotSupported,
        }
    }
}

/// Declares each cause with the kind that it usually has. No variant owns memory, so failing is cheap.
macro_rules! causes {
    ($($cause:ident, $kind:ident, $message:literal;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
        pub(crate) enum Cause { $(#[error($message)] $cause,)+ }

        impl Cause {
            const ALL: &[Self] = &[$(Self::$cause,)+];

            #[inline]
            fn kind(self) -> ErrorKind {
                match self { $(Self::$cause => ErrorKind::$kind,)+ }
            }
        }
    };
}

causes! {
    TooLong, Invalid, "an event string may have at most 4096 bytes";
    TooLongList, Invalid, "an event list may have at most 65535 bytes";
    TooManyCounters, TooMany, "an event list may expand to at most 131072 counters";
    TooManyToPlan, TooMany, "a plan may have at most 10000 events, groups and metrics that need counters";
    SeveralEvents, Invalid, "expected one event, with no comma or white space";
    BadIndex, Invalid, "no event has this index";
    BadId, Invalid, "a PMU's id must be below 1024";
    BadList, Invalid, "expected events separated by commas, perhaps in {{groups}} that do not nest";
    File, Invalid, "a file cannot be used";
    Io, NotSupported, "the kernel's files cannot be read just now";
    UnservedId, NotSupported, "no PMU has this id on this host";
    NoPerfEvents, NotSupported, "this kernel has no perf_event support";
    NotLinux, NotSupported, "the perf_event layers need Linux";
    Inexpressible, NotSupported, "the format cannot express the event";
    NoDevice, NotSupported, "the kernel has no device for this PMU";
    ExtSelDropped, NotSupported, "Linux drops bit 21 of the event's code on this box, and would count another event";
    FilterNeverWritten, NotSupported, "Linux never writes this box's filter bits, and would count without the filter";
    FilterDropped, NotSupported, "Linux drops this filter with this umask, and would count without it";
    UndefinedUmask, NotSupported, "the hardware has no such umask, and would count something else";
    UnknownPmu, NotFound, "no such PMU on this host";
    UnknownEvent, NotFound, "no such event on this host";
    UnknownDevice, NotFound, "no such device or event on this host";
    UmasksClash, Combination, "this umask cannot be combined with the others";
    UmaskNeedsAnother, Combination, "this umask needs another one beside it";
    MissingUmask, Umask, "the event needs a umask";
    UnknownAttribute, Attribute, "the event has no such umask or modifier";
    UmaskWithValue, Attribute, "a umask takes no value";
    BadRawUmask, Attribute, "a numeric umask must be the only umask, fit its field, and be on a PMU that allows it";
    StaleRawUmask, Attribute, "Intel's list for this core has no such umask bits; name a umask, or use perf's syntax";
    ModifierNeedsUmask, Attribute, "this modifier needs a umask that uses it";
    MissingModifier, Attribute, "the event or its umask needs a filter modifier";
    EdgeNeedsCmask, Attribute, "edge detection needs a counter mask, such as c=1";
    UnknownTerm, Attribute, "the device has no such term";
    BadPerfModifiers, Attribute, "expected perf's modifiers: u, k, h, G, H, D, I, e, P, or up to three p";
    NeedsPerfLayer, Attribute, "this modifier exists only in the perf_event layers";
    Malformed, Attribute, "expected device/terms/modifiers";
    BadBoolean, AttributeValue, "expected 0, 1, y, n, t or f";
    BadInteger, AttributeValue, "expected a number of at most 64 bits";
    OutOfRange, AttributeValue, "the value is out of range";
    PeriodAndFrequency, AttributeValue, "an event has a period or a frequency, not both, and it cannot be 0";
    TakesNoModifiers, AttributeValue, "this umask takes no modifiers";
    MissingParameter, AttributeValue, "the event has a parameter that needs a value";
    BadBreakpoint, AttributeValue, "expected mem:ADDRESS[/LENGTH][:rwx]";
    Contradiction, AttributeSet, "the attribute already has another value";
    Locked, AttributeSet, "the event or its umask fixes this modifier at another value";
    TooManyAttributes, TooMany, "an event may have at most 64 attributes";
}

/// Where a word stands in an event string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u16,
    pub len: u16,
}

/// Why an event string or an index was refused.
///
/// Clients probe for names, so failing must be cheap: this owns nothing, and is returned in registers. Its fields
/// are whole words. Smaller ones would make the compiler take every `Result`'s value apart byte by byte.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Fault {
    /// From the lowest bits up: the cause, the kind, and the span's start and length, in 16 bits each.
    /// No kind is 0, which keeps a `Result` of nothing in two registers too.
    packed: NonZero<u64>,
    /// The index of the event that the string named, or 0 if it got not that far. For [`Cause::Io`], `errno`.
    number: i64,
}

/// No word starts there, for no string is longer.
const NO_SPAN: Span = Span { start: u16::MAX, len: u16::MAX };

impl Fault {
    #[inline]
    fn new(cause: Cause, kind: ErrorKind, span: Span, number: i64) -> Self {
        let fields = [span.len, span.start, kind.code().unsigned_abs() as u16, cause as u16];
        let packed = fields.into_iter().fold(0, |packed, field| packed << 16 | u64::from(field));
        Self { packed: NonZero::new(packed).unwrap_or(NonZero::<u64>::MAX), number }
    }

    #[cfg_attr(any(windows, target_os = "macos"), allow(dead_code, reason = "only Linux's files fail so"))]
    pub fn io(errno: i32) -> Self {
        let is_memory = io::Error::from_raw_os_error(errno).kind() == io::ErrorKind::OutOfMemory;
        Self::new(
            Cause::Io,
            if is_memory { ErrorKind::NoMemory } else { ErrorKind::NotSupported },
            NO_SPAN,
            errno.into(),
        )
    }

    /// It may pass, as a failure to read a file may.
    pub fn out_of_memory() -> Self {
        Self::new(Cause::Io, ErrorKind::NoMemory, NO_SPAN, 0)
    }

    #[inline]
    pub fn cause(self) -> Cause {
        Cause::ALL[usize::from(self.packed.get() as u16)]
    }

    #[inline]
    pub fn kind(self) -> ErrorKind {
        ErrorKind::with_code(-i32::from((self.packed.get() >> 16) as u16))
    }

    #[inline]
    fn span_or_none(self) -> Span {
        Span { start: (self.packed.get() >> 32) as u16, len: (self.packed.get() >> 48) as u16 }
    }

    pub fn span(self) -> Option<Span> {
        Some(self.span_or_none()).filter(|span| *span != NO_SPAN)
    }

    /// See [`Error::is_transient`].
    #[inline]
    pub fn is_transient(self) -> bool {
        self.packed.get() as u16 == Cause::Io as u16
    }

    /// Whether the string names an event, which the kernel would count wrongly. No other reading can say more.
    pub fn is_miscount(self) -> bool {
        use Cause::*;
        matches!(self.cause(), ExtSelDropped | FilterNeverWritten | FilterDropped | UndefinedUmask)
    }

    /// Reports the cause under the code that libpfm4 gives it here.
    pub fn with_kind(self, kind: ErrorKind) -> Self {
        Self::new(self.cause(), kind, self.span_or_none(), self.number)
    }

    #[inline]
    pub fn event_index(self) -> Option<i32> {
        (self.number != 0 && !self.is_transient()).then_some(self.number as i32)
    }

    #[inline]
    pub fn in_event(self, index: i32) -> Self {
        if self.is_transient() { self } else { Self { number: index.into(), ..self } }
    }

    /// Points at `span` instead, for an error that arose in another string or a part of this one.
    pub fn moved_to(self, span: Span) -> Self {
        Self::new(self.cause(), self.kind(), span, self.number)
    }

    /// For an error in one event of a list, which has this span of it.
    pub fn within(self, event: Span) -> Self {
        self.moved_to(self.span().map_or(event, |span| Span { start: event.start + span.start, len: span.len }))
    }
}

impl Cause {
    /// Cold, so that the compiler keeps every refusal out of the way of a string that encodes.
    #[cold]
    #[inline(always)]
    pub fn at(self, span: Span) -> Fault {
        Fault::new(self, self.kind(), span, 0)
    }
}

impl From<Cause> for Fault {
    #[inline]
    fn from(cause: Cause) -> Self {
        cause.at(NO_SPAN)
    }
}

impl fmt::Debug for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} ({:?}) at {:?}", self.cause(), self.kind(), self.span())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.kind() == ErrorKind::NoMemory {
            return f.write_str("out of memory");
        }
        write!(f, "{}", self.cause())?;
        if self.is_transient() { write!(f, ": {}", io::Error::from_raw_os_error(self.number as i32)) } else { Ok(()) }
    }
}

/// Why something failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub(crate) fault: Fault,
    /// For a file or an export. Doubly boxed to keep the error small.
    message: Option<Box<Box<str>>>,
}

impl Error {
    /// The class of the failure.
    #[inline]
    pub fn kind(&self) -> ErrorKind {
        self.fault.kind()
    }

    /// The bytes of the event string that are at fault, if any are.
    pub fn span(&self) -> Option<Range<usize>> {
        self.fault.span().map(|span| usize::from(span.start)..usize::from(span.start) + usize::from(span.len))
    }

    /// Whether memory ran out, or a file of the kernel could not be read for a reason that may pass, such as a lack of
    /// file descriptors. Nothing of it is remembered, so the same call may succeed later.
    pub fn is_transient(&self) -> bool {
        self.fault.is_transient()
    }

    pub(crate) fn file(message: impl fmt::Display) -> Self {
        Self::saying(Cause::File.into(), message)
    }

    pub(crate) fn saying(fault: Fault, message: impl fmt::Display) -> Self {
        Self { fault, message: Some(Box::new(message.to_string().into())) }
    }
}

impl From<Fault> for Error {
    #[inline]
    fn from(fault: Fault) -> Self {
        Self { fault, message: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.message {
            Some(message) => f.write_str(message),
            None => write!(f, "{}", self.fault),
        }
    }
}

impl std::error::Error for Error {}

/// For something that is only tried: a refusal is `None`, but a transient failure is no answer and stays an error.
pub(crate) fn unless_refused<T>(result: Result<T>) -> Result<Option<T>> {
    result.map(Some).or_else(|error| if error.is_transient() { Err(error) } else { Ok(None) })
}

/// For a name that is looked up: as [`unless_refused`], but an event that the kernel would miscount stays an error.
pub(crate) fn unless_unknown<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_miscount() => Err(error),
        other => unless_refused(other),
    }
}
