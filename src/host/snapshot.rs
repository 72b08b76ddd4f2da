//! Reads a host snapshot into the files and CPUID leaves that it stands for.

use std::collections::BTreeMap;

use libpfm_tables::Arch;
use serde_json::{Map, Value};

use super::files::{DEVICES, Entries, LARGEST_FILE, PARANOID};

/// The newest version of the format that this library reads.
pub(crate) const VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Snapshot {
    pub arch: Arch,
    pub leaves: Leaves,
    /// By absolute path. A folder that may be empty is kept as its path and a slash.
    pub files: BTreeMap<String, String>,
}

/// The registers that CPUID gives, by leaf and subleaf.
type Leaves = BTreeMap<(u32, u32), [u32; 4]>;
type Parsed<T> = Result<T, String>;

/// Accepts the names of `uname -m`, of Debian and of Rust.
pub(super) fn arch_named(name: &str) -> Option<Arch> {
    Some(match name {
        "x86_64" => Arch::X86_64,
        "i686" | "i386" | "x86" => Arch::I686,
        "aarch64" => Arch::Aarch64,
        "arm" | "armv7l" => Arch::Arm,
        "ppc64le" | "ppc64" | "ppc" | "powerpc64" | "powerpc" => Arch::Power,
        "s390x" => Arch::S390x,
        "sparc64" | "sparc" => Arch::Sparc,
        "mipsel" | "mips" | "mips64" | "mips64el" => Arch::Mips,
        "riscv64" | "riscv32" => Arch::Riscv,
        "loongarch64" | "other" => Arch::Other,
        _ => return None,
    })
}

impl Snapshot {
    pub fn parse(json: &[u8]) -> Parsed<Self> {
        if json.len() > LARGEST_FILE {
            return Err(format!("larger than {LARGEST_FILE} bytes"));
        }
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let root: Value = serde_json::from_slice(json).map_err(|error| format!("not JSON in UTF-8: {error}"))?;
        let root = object(&root, "the snapshot")?;
        if root.get("version").is_some_and(|version| version.as_u64().is_none_or(|version| version > VERSION)) {
            return Err(format!(
                "`version` is {}, but this library reads the whole numbers up to {VERSION}",
                root["version"]
            ));
        }
        let arch = string(root.get("arch").ok_or("`arch` is missing")?, "arch")?;
        let arch = arch_named(arch).ok_or_else(|| format!("unknown `arch` \"{arch}\""))?;
        let leaves = match root.get("cpuid") {
            Some(cpuid) => leaves(object(cpuid, "`cpuid`")?)?,
            None if matches!(arch, Arch::X86_64 | Arch::I686) => return Err("`cpuid` is missing".to_owned()),
            None => BTreeMap::new(),
        };
        let mut files = BTreeMap::from([(PARANOID.to_owned(), String::new())]);
        for (path, content) in entries(root, "files")? {
            files.insert(path.clone(), string(content, path)?.to_owned());
        }
        for (device, contents) in entries(root, "devices")? {
            files.insert(format!("{DEVICES}/{device}/"), String::new());
            for (path, content) in object(contents, device)? {
                files.insert(format!("{DEVICES}/{device}/{path}"), string(content, path)?.to_owned());
            }
        }
        Ok(Self { arch, leaves, files })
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

fn object<'a>(value: &'a Value, what: &str) -> Parsed<&'a Map<String, Value>> {
    value.as_object().ok_or_else(|| format!("{what} must be an object"))
}

fn string<'a>(value: &'a Value, key: &str) -> Parsed<&'a str> {
    value.as_str().ok_or_else(|| format!("`{key}` must be a string"))
}

/// The members of an object that may be absent.
fn entries<'a>(parent: &'a Map<String, Value>, key: &str) -> Parsed<impl Iterator<Item = (&'a String, &'a Value)>> {
    Ok(parent.get(key).map(|value| object(value, &format!("`{key}`"))).transpose()?.into_iter().flatten())
}

fn hexadecimal(text: &str) -> Parsed<u32> {
    let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")).unwrap_or(text);
    u32::from_str_radix(digits, 16).map_err(|_| format!("\"{text}\" in `leaves` is not a 32-bit hexadecimal number"))
}

fn leaves(cpuid: &Map<String, Value>) -> Parsed<Leaves> {
    let mut leaves = BTreeMap::new();
    for (key, registers) in entries(cpuid, "leaves")? {
        let (leaf, subleaf) = key.split_once('.').unwrap_or((key, "0"));
        let registers = registers.as_array().into_iter().flatten().map(|register| hexadecimal(string(register, key)?));
        let registers = registers.collect::<Parsed<Vec<_>>>()?.try_into();
        let registers = registers.map_err(|_| format!("leaf \"{key}\" must list four registers"))?;
        leaves.insert((hexadecimal(leaf)?, hexadecimal(subleaf)?), registers);
    }
    let number = |key: &str, default: Option<u32>, most: u32| {
        let value = cpuid.get(key).map_or(default, |value| value.as_u64().and_then(|value| value.try_into().ok()));
        value
            .filter(|value| *value <= most)
            .ok_or_else(|| format!("`{key}` in `cpuid` must be a number from 0 to {most}"))
    };
    let vendor = string(cpuid.get("vendor").ok_or("`vendor` in `cpuid` is missing")?, "vendor")?;
    let (&[ebx, edx, ecx], []) = vendor.as_bytes().as_chunks() else {
        return Err("`vendor` in `cpuid` must have 12 characters".to_owned());
    };
    let [ebx, ecx, edx] = [ebx, ecx, edx].map(u32::from_le_bytes);
    leaves.insert((0, 0), [number("max_leaf", Some(13), u32::MAX)?, ebx, ecx, edx]);
    let (family, model) = (number("family", None, 270)?, number("model", None, 255)?);
    let signature = family.saturating_sub(15) << 20 | (model >> 4) << 16 | family.min(15) << 8 | (model & 15) << 4;
    leaves.entry((1, 0)).or_default()[0] = signature | number("stepping", Some(0), 15)?;
    Ok(leaves)
}
