//! Spells the fields of an attr beside its configuration: levels, sampling and scheduling.

use libpfm_tables::LayerModifiers;

use super::decoded::Spelling;
use crate::attr::{Layer, PerfAttr};
use crate::pmu::Event;

/// `text`, which encodes to `plain`, with modifiers that may take it to `target`; the most natural first.
pub(super) fn with_settings(
    text: &str,
    spelling: Spelling,
    event: Event,
    target: &PerfAttr,
    plain: &PerfAttr,
) -> Vec<String> {
    let lists = |modifier| event.layer_modifiers(Layer::PerfEventExt).contains(modifier);
    let mut settings = Vec::new();
    let levels = |attr: &PerfAttr| [("u", attr.exclude_user), ("k", attr.exclude_kernel), ("h", attr.exclude_hv)];
    if levels(target) != levels(plain) {
        // A level that the PMU cannot filter is counted without being named.
        let filters_if_asked = event.pmu.driver_levels(plain.type_).is_empty();
        let takes_h =
            lists(LayerModifiers::H) || (spelling == Spelling::Perf && (plain.exclude_hv || filters_if_asked));
        let takes_k = lists(LayerModifiers::K) || spelling == Spelling::Perf;
        let is_taken = |name| (name != "h" || takes_h) && (name != "k" || takes_k);
        let named = levels(target).into_iter().filter(|(name, is_excluded)| !is_excluded && is_taken(*name));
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
    let libpfm4s = |on: &str| settings.iter().fold(text.to_owned(), |text, setting| text + &setting.libpfm4s(on));
    if spelling == Spelling::Perf {
        vec![perfs(text, &settings), libpfm4s("")]
    } else {
        vec![libpfm4s(""), libpfm4s("=1"), perfs(text, &settings)]
    }
}

/// A period goes between slashes, and the switches together. perf has no way to say the rest.
fn perfs(text: &str, settings: &[Setting]) -> String {
    let (mut text, mut switches, mut rest) = (text.to_owned(), String::new(), String::new());
    for setting in settings {
        match setting {
            Setting::Switch(_, letters) => switches += letters,
            Setting::Value(name @ ("period" | "freq"), value) => {
                let before = text
                    .strip_suffix('/')
                    .map_or(format!("{text}/"), |open| format!("{open}{}", if open.ends_with('/') { "" } else { "," }));
                text = format!("{before}{name}={value}/");
            }
            Setting::Value(..) => rest += &setting.libpfm4s(""),
        }
    }
    format!("{text}{}{switches}{rest}", if text.ends_with('/') || switches.is_empty() { "" } else { ":" })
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
