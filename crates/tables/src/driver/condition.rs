//! The conditions under which a driver's rule holds: some on the host, and some on the attr.

use std::ops::RangeInclusive;

use crate::layout::{Format, x86};
use crate::line::{number, range};
use crate::source::Condition;
use crate::vocabulary::{Fact, keywords};

keywords! {
    /// A field of the attr beside its words. A flag is 0 or 1.
    AttrField {
        Type = "type",
        Config4 = "config4",
        Precise = "precise",
        /// It has a period or a frequency.
        Sampling = "sampling",
        Freq = "freq",
        /// 0 with a frequency.
        Period = "period",
        PeriodMod16 = "period_mod_16",
        BpType = "bp_type",
        /// It has any of the six `exclude_` bits.
        Exclude = "exclude",
        ExcludeUser = "exclude_user",
        ExcludeKernel = "exclude_kernel",
        ExcludeHv = "exclude_hv",
        ExcludeIdle = "exclude_idle",
        ExcludeHost = "exclude_host",
        ExcludeGuest = "exclude_guest",
    }
}

keywords! {
    /// A list of a device's events.
    List {
        /// Its `events` folder.
        Sysfs = "sysfs",
        /// Our tables for this very PMU.
        Tables = "tables",
        /// Our tables for the PMUs of its architecture that no other table knows.
        Fallback = "fallback",
    }
}

/// What a condition on the attr reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Bits(Format),
    Field(AttrField),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AttrTest {
    In(Operand, Vec<RangeInclusive<u64>>),
    NotIn(Operand, Vec<RangeInclusive<u64>>),
    /// It is greater than the number in this file of the device. Without the file, it is not.
    Above(Operand, String),
    /// An event in one of these lists has the same bits in this field of `config`.
    Listed {
        field: Format,
        lists: Vec<List>,
        is_negated: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostFact {
    Processor(Condition),
    /// The device has this file, and its content fits the pattern.
    File {
        path: String,
        pattern: String,
    },
    /// This file of `/proc` has a line `KEY: VALUE` whose value fits the pattern.
    Line {
        file: String,
        key: String,
        pattern: String,
    },
    /// The kernel has a device of this name.
    Beside(String),
    /// The kernel's release is below this one. A host that does not tell is taken to be recent.
    Before(u32, u32),
    /// The host tells that its cores run several threads each, or that they do not.
    Smt(bool),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostTest {
    pub fact: HostFact,
    pub is_negated: bool,
}

/// `config1`, `config:8-15`, `config&0xff00`, or x86's `event`, `umask` and `code`.
pub(super) fn bits(text: &str) -> Result<Format, String> {
    let masked = |(word, mask)| Some(Format { bits: number(mask).ok()?, ..Format::whole_word(word)? });
    let format = match text {
        "event" => Some(x86::EVENT),
        "umask" => Some(x86::UMASK),
        "code" => Some(x86::SELECTOR),
        _ => text.split_once('&').map_or_else(|| Format::parse(text).or_else(|| Format::whole_word(text)), masked),
    };
    format.ok_or_else(|| format!("`{text}` is no field of an attr"))
}

fn operand(text: &str) -> Result<Operand, String> {
    AttrField::from_word(text).map_or_else(|| bits(text).map(Operand::Bits), |field| Ok(Operand::Field(field)))
}

/// Adds one condition to the list that it belongs in.
pub(super) fn add(word: &str, on_host: &mut Vec<HostTest>, on_attr: &mut Vec<AttrTest>) -> Result<(), String> {
    if let Some((left, path)) = word.split_once('>') {
        on_attr.push(AttrTest::Above(operand(left)?, file_of_device(path)?));
        return Ok(());
    }
    let (key, value) = word.split_once('=').ok_or_else(|| format!("unknown condition `{word}`"))?;
    let (key, is_negated) = key.strip_suffix('!').map_or((key, false), |key| (key, true));
    let (fact, is_opposite) = match key {
        "before" | "since" => {
            let (major, minor) = value.split_once('.').ok_or_else(|| format!("`{value}` is no release, as 6.12 is"))?;
            (HostFact::Before(number(major)?, number(minor)?), key == "since")
        }
        "beside" => (HostFact::Beside(value.to_owned()), false),
        "smt" => (HostFact::Smt(number::<u8>(value)? != 0), false),
        _ if key.starts_with("cpuinfo:") || key.starts_with("service_levels:") => {
            let (file, key) = key.split_once(':').unwrap_or_default();
            (HostFact::Line { file: file.to_owned(), key: key.to_owned(), pattern: value.to_owned() }, false)
        }
        _ if key.contains('/') => (HostFact::File { path: file_of_device(key)?, pattern: value.to_owned() }, false),
        _ => {
            let Some(fact) = Fact::from_word(key) else {
                on_attr.push(attr_test(operand(key)?, value, is_negated)?);
                return Ok(());
            };
            (HostFact::Processor(Condition::parse(fact, value)?), false)
        }
    };
    on_host.push(HostTest { fact, is_negated: is_negated != is_opposite });
    Ok(())
}

fn attr_test(operand: Operand, values: &str, is_negated: bool) -> Result<AttrTest, String> {
    match (values.split(',').map(List::from_word).collect(), operand) {
        (Some(lists), Operand::Bits(field)) if field.word == 0 => Ok(AttrTest::Listed { field, lists, is_negated }),
        (Some(_), _) => Err(format!("only a field of `config` can be looked up in `{values}`")),
        (None, _) => {
            let test = if is_negated { AttrTest::NotIn } else { AttrTest::In };
            Ok(test(operand, values.split(',').map(range).collect::<Result<_, _>>()?))
        }
    }
}

/// No rule may lead out of its device's folder.
fn file_of_device(path: &str) -> Result<String, String> {
    match path.split_once('/') {
        Some(("caps" | "format" | "events", name)) if !name.contains('/') => Ok(path.to_owned()),
        _ => Err(format!("`{path}` is no file of `caps`, `format` or `events`")),
    }
}
