//! A compiled catalogue, and its form as bytes.

use std::borrow::Cow;
use std::ffi::c_char;
use std::fmt;
use std::ops::Range;

use zerocopy::little_endian::{U16, U32};
use zerocopy::{FromBytes, IntoBytes};

use crate::rows::*;

/// A string that is followed by a NUL, so that C can borrow it as it is.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    /// It is cut out only when it is read, so that handing C a description does not touch its page.
    pool: &'a str,
    start: u32,
    len: u32,
}

impl<'a> Text<'a> {
    /// The text before the closing NUL.
    ///
    /// # Panics
    /// Unless `text` ends in a NUL.
    #[inline]
    pub const fn from_terminated(text: &'a str) -> Self {
        assert!(matches!(text.as_bytes().last(), Some(0)));
        Self { pool: text, start: 0, len: (text.len() - 1) as u32 }
    }

    #[inline]
    fn in_pool(pool: &'a str, span: Span) -> Self {
        Self { pool, start: span.first.get(), len: span.count.get().into() }
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    /// The text, without its NUL.
    #[inline]
    pub fn as_str(self) -> &'a str {
        &self.pool[self.range()]
    }

    /// The same, as bytes.
    #[inline]
    pub fn as_bytes(self) -> &'a [u8] {
        &self.pool.as_bytes()[self.range()]
    }

    /// A C string, which is valid for as long as what it was borrowed from.
    #[inline]
    pub fn as_ptr(self) -> *const c_char {
        self.pool.as_ptr().wrapping_add(self.start as usize).cast()
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

const HEAD: usize = 0;
const BODY: usize = 1;

macro_rules! catalog {
    ($($(#[$doc:meta])* $section:ident: $row:ty = $part:ident,)+) => {
        /// Rows that refer to each other by position: borrowed from the library's image, or owned when compiled at run time.
        #[derive(Debug, Default, PartialEq, Eq)]
        pub struct Catalog {
            /// Names, each followed by a NUL.
            pub names: Cow<'static, str>,
            /// Descriptions, apart from the names so that encoding never touches their pages.
            pub texts: Cow<'static, str>,
            $($(#[$doc])* pub $section: Cow<'static, [$row]>,)+
        }

        impl Catalog {
            /// The rows as bytes, in two parts. The head has the length of each section, and the sections that every start reads.
            pub fn row_bytes(&self) -> [Vec<u8>; 2] {
                let mut parts = [Vec::new(), Vec::new()];
                $(parts[HEAD].extend_from_slice(U32::new(self.$section.len() as u32).as_bytes());)+
                $(parts[$part].extend_from_slice(self.$section.as_bytes());)+
                parts
            }

            /// Borrows what [`Self::row_bytes`] and the two pools of strings gave.
            pub fn from_parts(mut parts: [&'static [u8]; 2], names: &'static str, texts: &'static str) -> Option<Self> {
                let sections = [$(stringify!($section),)+].len();
                let (lengths, rest) = <[U32]>::ref_from_prefix_with_elems(parts[HEAD], sections).ok()?;
                let mut lengths = lengths.iter();
                parts[HEAD] = rest;
                $(
                    let ($section, rest) = <[$row]>::ref_from_prefix_with_elems(parts[$part], lengths.next()?.get() as usize).ok()?;
                    parts[$part] = rest;
                )+
                let is_whole = parts.iter().all(|rest| rest.is_empty());
                is_whole.then_some(Self { names: names.into(), texts: texts.into(), $($section: $section.into(),)+ })
            }
        }
    };
}

catalog! {
    /// In search order.
    pmus: PmuRow = HEAD,
    rules: RuleRow = HEAD,
    conditions: ConditionRow = HEAD,
    ranges: RangeRow = HEAD,
    box_ids: U16 = HEAD,
    ids: IdRow = HEAD,
    tables: TableRow = HEAD,
    modifiers: ModifierRow = HEAD,
    defaults: U16 = HEAD,
    /// Each table's [`Index`](crate::Index).
    indexes: u8 = BODY,
    details: DetailRow = BODY,
    events: EventRow = BODY,
    umasks: UmaskRow = BODY,
    glossary: GlossaryRow = BODY,
    /// By table, and then by selector.
    counter_lists: CounterListRow = BODY,
    drivers: DriverRow = BODY,
    /// What those refer to.
    driver_text: u8 = BODY,
    /// The text of the `habits` sections.
    habits: u8 = BODY,
}

impl Catalog {
    #[inline]
    pub fn name(&self, span: Span) -> &str {
        &self.names[span.range()]
    }

    #[inline]
    pub fn name_bytes(&self, span: Span) -> &[u8] {
        &self.names.as_bytes()[span.range()]
    }

    #[inline]
    pub fn c_name(&self, span: Span) -> Text<'_> {
        Text::in_pool(&self.names, span)
    }

    #[inline]
    pub fn text(&self, span: Span) -> Text<'_> {
        Text::in_pool(&self.texts, span)
    }

    #[inline]
    pub fn events_of(&self, table: u16) -> &[EventRow] {
        self.tables.get(usize::from(table)).map_or(&[], |table| &self.events[table.events.range()])
    }

    #[inline]
    pub fn detail(&self, index: U32) -> &DetailRow {
        &self.details[index.get() as usize]
    }

    pub fn rules_of(&self, pmu: &PmuRow) -> &[RuleRow] {
        &self.rules[pmu.rules.range()]
    }

    /// The glossary, for tables that are compiled at run time.
    pub fn glossary_for_source(&self) -> Vec<(String, String)> {
        let owned = |span| self.text(span).as_str().to_owned();
        self.glossary.iter().map(|row| (owned(row.word), owned(row.meaning))).collect()
    }

    /// A umask's name with the dots that its vendor writes.
    pub fn vendor_spelling(&self, umask: &UmaskRow) -> String {
        let mut dots = u32::from(umask.dots.get()) << 1;
        let restore = |c| {
            dots >>= u32::from(c == '_');
            if c == '_' && dots & 1 == 1 { '.' } else { c }
        };
        self.name(umask.name).chars().map(restore).collect()
    }
}
