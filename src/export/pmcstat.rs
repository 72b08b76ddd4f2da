//! The vendors' names, which FreeBSD's libpmc looks up in its copy of Linux's tables.

use libpfm_tables::layout::x86;
use libpfm_tables::{Arch, Encoder};

use super::item::{Item, is_apples};
use super::result::Export;
use crate::attr::PerfAttr;
use crate::decode::{self, Spelling};
use crate::error::Error;
use crate::pmu::PmuSet;

/// Of Intel's events with a second register, libpmc passes on only the offcore responses.
const OFFCORE_EVENTS: [u64; 4] = [0x2a, 0x2b, 0xb7, 0xbb];

pub(super) fn export(pmus: &PmuSet, items: &[Item]) -> Result<Export, Error> {
    let mut export = Export::default();
    for item in items {
        let name = vendors_name(pmus, item)?;
        export.text += &format!("{name}\n");
        export.events.push(item.spelled(name));
    }
    Ok(export)
}

fn vendors_name(pmus: &PmuSet, item: &Item) -> Result<String, Error> {
    let attr = item.attr;
    let has_tables = matches!(pmus.machine().arch, Arch::X86_64 | Arch::I686 | Arch::Aarch64 | Arch::Power);
    if !has_tables || is_apples(pmus) {
        return Err(item.refuse("pmcstat has names only for x86, POWER and the cores with Arm's own PMU"));
    }
    if attr.exclude_user || attr.exclude_kernel || attr.exclude_host || attr.exclude_idle {
        return Err(item.refuse("a name cannot hold a filter; leave it out, and add pmcstat's own qualifier"));
    }
    if attr.sample_period != 0 || attr.precise_ip != 0 {
        return Err(item.refuse("a name cannot ask for samples; leave that out, and use pmcstat's own options"));
    }
    let is_offcore = item.core.encoder() == Encoder::Intel && OFFCORE_EVENTS.contains(&x86::EVENT.read(attr.config));
    if attr.config1 != 0 && !is_offcore {
        return Err(item.refuse("FreeBSD sets no second register but that of an offcore response"));
    }
    let decoded = decode::names_of_words(pmus, &PerfAttr { type_: item.core.perf_type()?, ..attr });
    let names = decoded.into_iter().filter(|it| it.spelling == Spelling::Vendor && !it.text.contains(':'));
    let written = item.counter.name.rsplit("::").next().unwrap_or_default().replace(':', ".");
    let name = names.map(|it| it.text).min_by_key(|name| !name.eq_ignore_ascii_case(&written));
    name.ok_or_else(|| item.refuse("the vendor's list has no name for it with these umasks and modifiers"))
}
