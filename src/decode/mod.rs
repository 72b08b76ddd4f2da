//! From a `perf_event_attr` back to the strings that encode to it.
//!
//! Candidates are guessed from the tables and from sysfs, and each is encoded again before it is returned.
//! So a result is right by the same rules as any encoding.

mod named;
mod perf;

use libpfm_tables::{Encoder, LayerModifiers, PmuFlags};

use crate::{Event, Layer, Levels, PerfAttr, Pfm};

/// Whose way of writing an event a string follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Spelling {
    /// `pmu::EVENT:UMASK`.
    Libpfm4,
    /// The name in the vendor's tables, such as `EVENT.UMASK`.
    Vendor,
    /// What `perf stat -e` takes with no table, such as `cpu/event=0xc0/`.
    Perf,
}

/// A string that encodes to the attr that was decoded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decoded<'a> {
    /// The string.
    pub text: String,
    /// Whose spelling it is.
    pub spelling: Spelling,
    /// The event that it names.
    pub event: Event<'a>,
}

struct Decoder<'a> {
    pfm: &'a Pfm,
    target: PerfAttr,
    /// False for a bare configuration, which says nothing about privilege levels or sampling.
    has_settings: bool,
    found: Vec<Decoded<'a>>,
}

impl Pfm {
    /// The strings for which [`Self::encode`] gives `attr`, by spelling and then with the fewest modifiers first.
    ///
    /// An `exclude_` bit for a level that the event's PMU cannot filter is ignored.
    pub fn decode(&self, attr: &PerfAttr) -> Vec<Decoded<'_>> {
        Decoder { pfm: self, target: *attr, has_settings: true, found: Vec::new() }.run()
    }

    /// As [`Self::decode`], for a raw `config` on each kind of core. On x86 it may be the register's whole value.
    pub fn decode_config(&self, config: u64, config1: u64) -> Vec<Decoded<'_>> {
        /// The bits for user, kernel, interrupt and enable.
        const SET_BY_LINUX: u64 = 0x53_0000;
        let cores = || self.present.iter().map(|instance| self.view(instance)).filter(|pmu| pmu.is_core());
        let is_x86 = cores().any(|pmu| matches!(pmu.encoder(), Encoder::Intel | Encoder::Amd));
        let config = if is_x86 { config & !SET_BY_LINUX } else { config };
        let mut types: Vec<_> = cores().filter_map(|pmu| pmu.perf_type().ok()).collect();
        types.sort_unstable();
        types.dedup();
        let decode = |type_| {
            let target = PerfAttr { type_, config, config1, ..PerfAttr::default() };
            Decoder { pfm: self, target, has_settings: false, found: Vec::new() }.run()
        };
        types.into_iter().flat_map(decode).collect()
    }
}

impl<'a> Decoder<'a> {
    fn run(mut self) -> Vec<Decoded<'a>> {
        let pfm = self.pfm;
        for pmu in pfm.pmus().filter(|pmu| !pmu.flags().contains(PmuFlags::DEPRECATED)) {
            self.in_tables(pmu);
        }
        self.in_perfs_syntax();
        self.found.sort_by_key(|decoded| (decoded.spelling, decoded.text.matches('=').count()));
        self.found
    }

    /// Keeps `text`, with whatever modifiers it needs, if it encodes to the target.
    fn offer(&mut self, text: &str, spelling: Spelling) -> bool {
        let Ok(plain) = self.pfm.encode(text) else { return false };
        let (target, attr) = (&self.target, *plain.attr());
        if (attr.type_, attr.words()) != (target.type_, target.words()) {
            return false;
        }
        let event = plain.event();
        let mut target = *target;
        let filterable = Levels::from_bits_retain(event.pmu.instance.row.plm);
        let is_exact = |ending: &String, target: &PerfAttr| {
            self.pfm.encode(format!("{text}{ending}")).is_ok_and(|encoding| encoding.attr() == target)
        };
        let ending_for = |target: &PerfAttr| {
            endings(text, spelling, event, target, &attr).into_iter().find(|ending| is_exact(ending, target))
        };
        let ending = if self.has_settings { ending_for(&target) } else { Some(String::new()) };
        let ending = ending.or_else(|| {
            target.exclude_hv &= filterable.contains(Levels::HYPERVISOR);
            target.exclude_guest &= filterable.contains(Levels::USER);
            ending_for(&target)
        });
        let Some(text) = ending.map(|ending| format!("{text}{ending}")) else { return false };
        if self.found.iter().all(|earlier| earlier.text != text) {
            self.found.push(Decoded { text, spelling, event });
        }
        true
    }
}

/// Modifiers that may take `plain`, which `text` encodes to, to `target`; the most natural first.
fn endings(text: &str, spelling: Spelling, event: Event, target: &PerfAttr, plain: &PerfAttr) -> Vec<String> {
    let lists = |modifier| event.layer_modifiers(Layer::PerfEventExt).contains(modifier);
    let mut settings = Vec::new();
    let levels = |attr: &PerfAttr| [("u", attr.exclude_user), ("k", attr.exclude_kernel), ("h", attr.exclude_hv)];
    if levels(target) != levels(plain) {
        // A level that the PMU cannot filter is counted without being named.
        let takes_h =
            lists(LayerModifiers::H) || (spelling == Spelling::Perf && (plain.exclude_hv || !event.pmu.can_filter()));
        let named = levels(target).into_iter().filter(|(name, is_excluded)| !is_excluded && (*name != "h" || takes_h));
        settings.extend(named.map(|(name, _)| Setting::Switch(name, name)));
        if settings.is_empty() {
            settings.push(Setting::Value("u", 0));
        }
    }
    match (target.exclude_guest, target.exclude_host) {
        sides if sides == (plain.exclude_guest, plain.exclude_host) => {}
        (true, true) => settings.extend([Setting::Value("mg", 0), Setting::Value("mh", 0)]),
        (no_guest, no_host) => {
            settings.extend((!no_guest).then_some(Setting::Switch("mg", "G")));
            settings.extend((!no_host).then_some(Setting::Switch("mh", "H")));
        }
    }
    if target.sample_period != 0 {
        settings.push(Setting::Value(if target.freq { "freq" } else { "period" }, target.sample_period));
    }
    let precise = &"ppp"[..usize::from(target.precise_ip.min(3))];
    if spelling != Spelling::Perf && lists(LayerModifiers::PRECISE) && !precise.is_empty() {
        settings.push(Setting::Value("precise", target.precise_ip.into()));
    } else if !precise.is_empty() {
        settings.push(Setting::Switch(precise, precise));
    }
    settings.extend(target.exclusive.then_some(Setting::Switch("excl", "e")));
    settings.extend(target.pinned.then_some(Setting::Switch("pinned", "D")));
    settings.extend(target.exclude_idle.then_some(Setting::Switch("I", "I")));

    // A umask may hide a bare `u`, but not `u=1`.
    let libpfm4s = |on: &str| settings.iter().map(|setting| setting.libpfm4s(on)).collect::<String>();
    let perfs = || {
        let letters: String = settings
            .iter()
            .filter_map(|setting| if let Setting::Switch(_, letters) = setting { Some(*letters) } else { None })
            .collect();
        let values: String = settings
            .iter()
            .filter(|setting| matches!(setting, Setting::Value(..)))
            .map(|value| value.libpfm4s(""))
            .collect();
        format!("{}{letters}{values}", if text.ends_with('/') || letters.is_empty() { "" } else { ":" })
    };
    if spelling == Spelling::Perf { vec![perfs(), libpfm4s("")] } else { vec![libpfm4s(""), libpfm4s("=1"), perfs()] }
}

enum Setting {
    /// libpfm4's name for it, and perf's letters.
    Switch(&'static str, &'static str),
    Value(&'static str, u64),
}

impl Setting {
    fn libpfm4s(&self, on: &str) -> String {
        match self {
            Self::Switch(name @ ("u" | "k" | "h"), _) => format!(":{name}{on}"),
            Self::Switch(name, _) => format!(":{name}"),
            Self::Value(name, value) => format!(":{name}={value}"),
        }
    }
}
