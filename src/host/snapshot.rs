//! Reads a host snapshot into the files and CPUID leaves that it stands for.

use std::collections::BTreeMap;

use libpfm_tables::{Arch, cpuid_vendor, memory, parse_number};
use serde_json::{Map, Value};

use super::files::{DEVICES, Entries, LARGEST_FILE, PARANOID};
use super::system::System;

/// The newest version of the format that this library reads.
pub(crate) const VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Snapshot {
    pub system: System,
    pub arch: Arch,
    /// The name of the built-in model that it was made from.
    pub model: Option<String>,
    pub leaves: Leaves,
    /// By absolute path. A folder that may be empty is kept as its path and a slash.
    pub files: BTreeMap<String, String>,
    /// A Mac's database of events.
    pub kpep: Option<Value>,
}

/// The registers that CPUID gives, by leaf and subleaf.
type Leaves = BTreeMap<(u32, u32), [u32; 4]>;
type Parsed<T> = Result<T, String>;

/// Accepts the names of `uname -m`, of Debian, of Go and of Rust, in lower case.
pub(crate) const fn arch_named(name: &str) -> Option<Arch> {
    Some(match name.as_bytes() {
        b"x86_64" | b"x86-64" | b"amd64" | b"x64" | b"x32" => Arch::X86_64,
        b"i686" | b"i586" | b"i486" | b"i386" | b"386" | b"x86" => Arch::I686,
        b"aarch64" | b"aarch64_be" | b"arm64" => Arch::Aarch64,
        b"arm" | b"armel" | b"armhf" | b"armv5tel" | b"armv6" | b"armv6l" | b"armv7" | b"armv7l" | b"armv7hl"
        | b"armv8l" => Arch::Arm,
        b"ppc64le" | b"ppc64el" | b"ppc64" | b"ppc" | b"powerpc64le" | b"powerpc64" | b"powerpc" | b"power" => {
            Arch::Power
        }
        b"s390x" | b"s390" => Arch::S390x,
        b"sparc64" | b"sparcv9" | b"sparc" => Arch::Sparc,
        b"mipsel" | b"mipsle" | b"mips" | b"mips64" | b"mips64el" | b"mips64le" | b"mips32r6" | b"mips64r6" => {
            Arch::Mips
        }
        b"riscv64" | b"riscv64gc" | b"riscv32" | b"riscv" => Arch::Riscv,
        b"loongarch64" | b"loong64" | b"loongarch32" | b"loongarch" => Arch::Loongarch,
        b"alpha" | b"hppa" | b"parisc" | b"ia64" | b"m68k" | b"sh4" | b"other" => Arch::Other,
        _ => return None,
    })
}

impl Snapshot {
    pub fn parse(json: &[u8]) -> Parsed<Self> {
        if json.len() > LARGEST_FILE {
            return Err(format!("larger than {LARGEST_FILE} bytes"));
        }
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        // The values, and the files that are copied from them.
        ensure(memory::cost(json, memory::json_byte).saturating_mul(2))?;
        Self::from_value(&serde_json::from_slice(json).map_err(|error| format!("not JSON in UTF-8: {error}"))?)
    }

    pub fn from_value(root: &Value) -> Parsed<Self> {
        let root = object(root, "the snapshot")?;
        if let Some(version) = member(root, "version").filter(|value| integer(value).is_none_or(|it| it > VERSION)) {
            return Err(format!("`version` is {version}, but this library reads the whole numbers up to {VERSION}"));
        }
        let arch = member(root, "arch").ok_or("`arch` is missing")?;
        let arch = arch_named(&content(arch, "arch")?.trim().to_ascii_lowercase())
            .ok_or_else(|| format!("unknown `arch` {arch}; give what `uname -m` prints, or \"other\""))?;
        let leaves = match member(root, "cpuid") {
            Some(cpuid) => leaves(object(cpuid, "`cpuid`")?)?,
            None if matches!(arch, Arch::X86_64 | Arch::I686) => return Err("`cpuid` is missing".to_owned()),
            None => BTreeMap::new(),
        };
        let mut files = BTreeMap::from([(PARANOID.to_owned(), String::new())]);
        for (path, value) in entries(root, "files")? {
            files.insert(path.clone(), content(value, path)?);
        }
        for (device, contents) in entries(root, "devices")? {
            let contents = object(contents, device)?;
            // Each path repeats the device's name, which on a real machine is short.
            if device.len() > 64 {
                ensure(device.len().saturating_mul(2 * contents.len()))?;
            }
            files.insert(format!("{DEVICES}/{device}/"), String::new());
            for (path, value) in contents {
                files.insert(format!("{DEVICES}/{device}/{path}"), content(value, path)?);
            }
        }
        let model = member(root, "made_from_model").and_then(Value::as_str).map(str::to_owned);
        let system = member(root, "system").map_or(Ok(System::Linux), |name| {
            let unknown = || format!("unknown `system` {name}; give linux, macos or windows");
            name.as_str().and_then(System::named).ok_or_else(unknown)
        })?;
        Ok(Self { system, arch, model, leaves, files, kpep: member(root, "kpep").cloned() })
    }

    pub fn list(&self, folder: &str, wanted: Entries) -> Vec<String> {
        let prefix = format!("{folder}/");
        let inside = self.files.range(prefix.clone()..).map_while(|(path, _)| path.strip_prefix(&prefix));
        let names = inside.filter_map(|path| match path.split_once('/') {
            Some((folder, _)) => Some(folder),
            None => (wanted == Entries::All).then_some(path),
        });
        let mut names: Vec<_> = names.filter(|name| !matches!(*name, "" | "." | "..")).collect();
        names.dedup();
        names.into_iter().map(str::to_owned).collect()
    }
}

fn ensure(bytes: usize) -> Parsed<()> {
    memory::ensure(bytes).map_err(|error| error.to_string())
}

fn object<'a>(value: &'a Value, what: &str) -> Parsed<&'a Map<String, Value>> {
    value.as_object().ok_or_else(|| format!("{what} must be an object"))
}

fn string<'a>(value: &'a Value, key: &str) -> Parsed<&'a str> {
    value.as_str().ok_or_else(|| format!("`{key}` must be a string"))
}

/// A file's content. One that is a whole number may be written as one.
fn content(value: &Value, key: &str) -> Parsed<String> {
    if value.is_i64() || value.is_u64() { Ok(value.to_string()) } else { string(value, key).map(str::to_owned) }
}

/// A whole number, also as a string in decimal or after `0x` in hexadecimal.
fn integer(value: &Value) -> Option<u64> {
    match value {
        Value::String(text) => parse_number(text.trim()),
        _ => value.as_u64().or_else(|| Some(value.as_f64().filter(|it| *it >= 0.0 && it.fract() == 0.0)? as u64)),
    }
}

/// A member that is not null, whatever the letter case of its key.
fn member<'a>(parent: &'a Map<String, Value>, key: &str) -> Option<&'a Value> {
    let in_other_case =
        || parent.iter().find(|(name, _)| name.trim().eq_ignore_ascii_case(key)).map(|(_, value)| value);
    parent.get(key).or_else(in_other_case).filter(|value| !value.is_null())
}

/// The members of an object that may be absent.
fn entries<'a>(parent: &'a Map<String, Value>, key: &str) -> Parsed<impl Iterator<Item = (&'a String, &'a Value)>> {
    Ok(member(parent, key).map(|value| object(value, &format!("`{key}`"))).transpose()?.into_iter().flatten())
}

fn hexadecimal(text: &str) -> Parsed<u32> {
    let text = text.trim();
    let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")).unwrap_or(text);
    u32::from_str_radix(digits, 16).map_err(|_| format!("\"{text}\" in `leaves` is not a 32-bit hexadecimal number"))
}

/// A string is hexadecimal, with or without `0x`.
fn register(value: &Value, leaf: &str) -> Parsed<u32> {
    match value.as_u64().and_then(|number| number.try_into().ok()) {
        Some(number) => Ok(number),
        None => {
            hexadecimal(value.as_str().ok_or_else(|| format!("{value} in leaf \"{leaf}\" is not a 32-bit number"))?)
        }
    }
}

fn leaves(cpuid: &Map<String, Value>) -> Parsed<Leaves> {
    let mut leaves = BTreeMap::new();
    for (key, registers) in entries(cpuid, "leaves")? {
        let (leaf, subleaf) = key.split_once('.').unwrap_or((key, "0"));
        let registers = registers.as_array().into_iter().flatten().map(|value| register(value, key));
        let registers = registers.collect::<Parsed<Vec<_>>>()?.try_into();
        let registers = registers.map_err(|_| format!("leaf \"{key}\" must list four registers"))?;
        leaves.insert((hexadecimal(leaf)?, hexadecimal(subleaf)?), registers);
    }
    let number = |key: &str, default: Option<u32>, most: u32| {
        let Some(value) = member(cpuid, key) else {
            return default
                .ok_or_else(|| format!("`{key}` in `cpuid` must be a number from 0 to {most}, but is missing"));
        };
        integer(value).and_then(|number| u32::try_from(number).ok()).filter(|number| *number <= most).ok_or_else(|| {
            format!("`{key}` in `cpuid` must be a number from 0 to {most}, in decimal or after 0x, but is {value}")
        })
    };
    let written = string(member(cpuid, "vendor").ok_or("`vendor` in `cpuid` is missing")?, "vendor")?;
    let vendor = cpuid_vendor(written).unwrap_or(if written.len() == 12 { written } else { written.trim() });
    let (&[ebx, edx, ecx], []) = vendor.as_bytes().as_chunks() else {
        return Err(format!("`vendor` in `cpuid` must have 12 characters, as GenuineIntel does, but is {written:?}"));
    };
    let [ebx, ecx, edx] = [ebx, ecx, edx].map(u32::from_le_bytes);
    leaves.insert((0, 0), [number("max_leaf", Some(13), u32::MAX)?, ebx, ecx, edx]);
    let (family, model) = (number("family", None, 270)?, number("model", None, 255)?);
    let signature = family.saturating_sub(15) << 20 | (model >> 4) << 16 | family.min(15) << 8 | (model & 15) << 4;
    leaves.entry((1, 0)).or_default()[0] = signature | number("stepping", Some(0), 15)?;
    Ok(leaves)
}
