//! The one error type: what was wrong, and where in the event string.

use std::fmt;
use std::ops::Range;

/// The classes of failure. Each is one of libpfm4's error codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(i8)]
pub enum ErrorKind {
    /// `PFM_ERR_NOTSUPP`: this host has no such PMU, device or layer.
    NotSupported = -1,
    /// `PFM_ERR_INVAL`: an argument or a file cannot be used.
    Invalid = -2,
    /// `PFM_ERR_NOTFOUND`: no such event.
    NotFound = -4,
    /// `PFM_ERR_FEATCOMB`: umasks that cannot be combined.
    Combination = -5,
    /// `PFM_ERR_UMASK`: a umask is missing.
    Umask = -6,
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
}

/// Declares each cause with the kind that it usually has. No variant owns memory, so failing is cheap.
macro_rules! causes {
    ($($cause:ident, $kind:ident, $message:literal;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
        pub(crate) enum Cause { $(#[error($message)] $cause,)+ }

        impl Cause {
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
    SeveralEvents, Invalid, "expected one event, with no comma or white space";
    BadIndex, Invalid, "no event has this index";
    BadId, Invalid, "a PMU's id must be below 1024";
    BadList, Invalid, "expected events separated by commas, perhaps in {{groups}} that do not nest";
    File, Invalid, "a file cannot be used";
    UnservedId, NotSupported, "no PMU has this id on this host";
    NoPerfEvents, NotSupported, "this kernel has no perf_event support";
    NoDevice, NotSupported, "the kernel has no device for this PMU";
    UnknownPmu, NotFound, "no such PMU on this host";
    UnknownEvent, NotFound, "no such event on this host";
    UnknownDevice, NotFound, "no such device or event on this host";
    UmasksClash, Combination, "this umask cannot be combined with the others";
    UmaskNeedsAnother, Combination, "this umask needs another one beside it";
    MissingUmask, Umask, "the event needs a umask";
    UnknownAttribute, Attribute, "the event has no such umask or modifier";
    UmaskWithValue, Attribute, "a umask takes no value";
    BadRawUmask, Attribute, "a numeric umask must be the only umask, fit its field, and be on a PMU that allows it";
    ModifierNeedsUmask, Attribute, "this modifier needs a umask that uses it";
    MissingModifier, Attribute, "the event or its umask needs a filter modifier";
    EdgeNeedsCmask, Attribute, "edge detection needs a counter mask, such as c=1";
    UnknownTerm, Attribute, "the device has no such term";
    BadModifierRun, Attribute, "expected perf's modifiers: u, k, h, G, H, D, I, e, P, or up to three p";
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

/// Bytes of an event string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place {
    start: u16,
    len: u16,
}

impl Place {
    /// Where `part`, a slice of `whole`, lies in it.
    #[inline]
    pub fn of(part: &[u8], whole: &[u8]) -> Self {
        Self { start: part.as_ptr().addr().wrapping_sub(whole.as_ptr().addr()) as u16, len: part.len() as u16 }
    }
}

/// Why something failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    pub(crate) cause: Cause,
    place: Option<Place>,
    /// The index of the event that the string named, if it got that far.
    pub(crate) event: Option<u32>,
    /// Doubly boxed to keep the error small.
    message: Option<Box<Box<str>>>,
}

impl Error {
    /// The class of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The bytes of the event string that are at fault, if any are.
    pub fn span(&self) -> Option<Range<usize>> {
        self.place.map(|place| usize::from(place.start)..usize::from(place.start) + usize::from(place.len))
    }

    pub(crate) fn file(message: impl fmt::Display) -> Self {
        Self { message: Some(Box::new(message.to_string().into())), ..Cause::File.into() }
    }

    /// Reports the cause under the code that libpfm4 gives it here.
    #[inline]
    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    #[inline]
    pub(crate) fn in_event(self, event: crate::Event) -> Self {
        Self { event: Some(event.index() as u32), ..self }
    }

    /// Points at `place` instead, for an error that arose in another string or a part of this one.
    pub(crate) fn moved_to(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    /// For an error in one event of a list, which has these bytes of it.
    pub(crate) fn within(self, event: Range<usize>) -> Self {
        let Range { start, end } = self.span().unwrap_or(0..event.len());
        self.moved_to(Place { start: (event.start + start) as u16, len: (end - start) as u16 })
    }
}

impl Cause {
    #[inline]
    pub fn at(self, place: Place) -> Error {
        Error { place: Some(place), ..self.into() }
    }
}

impl From<Cause> for Error {
    #[inline]
    fn from(cause: Cause) -> Self {
        Self { kind: cause.kind(), cause, place: None, event: None, message: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.message {
            Some(message) => f.write_str(message),
            None => self.cause.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
