//! A profile of the Windows Performance Recorder, which registers each event as a profile source.

use std::io;

use libpfm_tables::layout::{intel, x86};
use libpfm_tables::{Encoder, Fact, PmuFlags};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, Event};

use super::item::{Item, config_of};
use super::result::Export;
use crate::driver::{Checker, counters_of};
use crate::error::Error;
use crate::host::System;
use crate::pmu::{Pmu, PmuSet};
use crate::topology::kinds_of_core;

const PROFILE: &str = "pfm";

#[derive(PartialEq)]
struct Source {
    name: String,
    config: u64,
    /// 0 to count.
    period: u64,
}

struct Element {
    name: &'static str,
    attributes: Vec<(&'static str, String)>,
    children: Vec<Element>,
}

pub(super) fn export(pmus: &PmuSet, items: &[Item]) -> Result<Export, Error> {
    let (mut windows, mut sources) = (Checker::under(System::Windows, pmus), Vec::<Source>::new());
    let (mut export, kinds) = (Export::default(), kinds(pmus)?);
    for item in items {
        if !matches!(item.core.encoder(), Encoder::Intel | Encoder::Amd) {
            return Err(item.refuse("a profile is for Intel's and AMD's cores; for Arm's, use the format wperf"));
        }
        item.check(&mut windows, &item.attr)?;
        require_on_each(&kinds, item)?;
        let source =
            Source { name: source_name(&item.counter.name), config: item.attr.config, period: item.attr.sample_period };
        if (source.period == 0) != (items[0].attr.sample_period == 0) || source.period > i32::MAX as u64 {
            return Err(item.refuse("a profile counts or samples; give every event a period below 2^31, or none"));
        }
        export.events.push(item.spelled(source.name.clone()));
        match sources.iter().find(|other| other.name == source.name) {
            None => sources.push(source),
            Some(other) if *other == source => {}
            Some(_) => return Err(item.refuse(format_args!("another event has the source {}", source.name))),
        }
    }
    let core = items[0].core;
    let counters = counters_of(core)?.map_or(core.counters(), |set| set.general().count_ones()) as usize;
    if sources.len() > counters {
        export
            .notes
            .push(format!("the core has {counters} general counters, so Windows may refuse {} sources", sources.len()));
    }
    // Windows reports the counts in this order.
    sources.sort_by(|a, b| a.name.cmp(&b.name));
    export.text = document(&profile(core, &sources)).map_err(Error::file)?;
    Ok(export)
}

fn kinds(pmus: &PmuSet) -> Result<Vec<Pmu<'_>>, Error> {
    let is_kind = |pmu: &Pmu| pmu.is_core() && !pmu.flags().contains(PmuFlags::ARCHITECTURAL);
    Ok(if pmus.machine().is_hybrid { pmus.with_tables().filter(is_kind).collect() } else { kinds_of_core(pmus)? })
}

/// A source holds for every CPU, and another kind of core would count something else under the same code.
fn require_on_each(kinds: &[Pmu], item: &Item) -> Result<(), Error> {
    let pmu = item.counter.encoding.event().pmu();
    let is_everywhere = pmu.is_generic() && item.counter.encoding.is_from_table();
    if kinds.len() < 2 || is_everywhere || pmu.flags().contains(PmuFlags::ARCHITECTURAL) {
        return Ok(());
    }
    let mut others = kinds.iter().filter(|kind| kind.id() != item.core.id());
    match others.find(|kind| config_of(**kind, &item.counter.name) != Some(item.attr.config)) {
        Some(kind) => {
            Err(item
                .refuse(format_args!("a source holds for every core, and {} lacks this event or code", kind.name())))
        }
        None => Ok(()),
    }
}

/// In one letter case, since tools disagree on how the two sort.
fn source_name(written: &str) -> String {
    written.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_").trim_end_matches('_').to_ascii_uppercase()
}

fn profile(core: Pmu, sources: &[Source]) -> Element {
    let with_value = |name, value: &str| Element::new(name).with("Value", value);
    let is_sampled = sources[0].period != 0;
    let keywords = ["ProcessThread", "Loader", if is_sampled { "PmcProfile" } else { "CSwitch" }];
    let counters = if is_sampled {
        let sampled = |source: &Source| with_value("SampledCounter", &source.name).with("Interval", source.period);
        vec![Element::new("SampledCounters").holding(sources.iter().map(sampled))]
    } else {
        let counters =
            Element::new("Counters").holding(sources.iter().map(|source| with_value("Counter", &source.name)));
        vec![counters, Element::new("Events").holding([with_value("Event", "CSwitch")])]
    };
    let collector = with_value("SystemCollectorId", "Collector")
        .holding([with_value("SystemProviderId", "Provider"), with_value("HardwareCounterId", "Counters")]);
    let profiles = Element::new("Profiles").holding([
        Element::new("SystemCollector").with("Id", "Collector").with("Name", "NT Kernel Logger"),
        Element::new("SystemProvider")
            .with("Id", "Provider")
            .holding([Element::new("Keywords").holding(keywords.map(|word| with_value("Keyword", word)))]),
        Element::new("MicroArchitecturalConfig").with("Id", "Sources").holding([profile_sources(core, sources)]),
        Element::new("HardwareCounter")
            .with("Id", "Counters")
            .with("Strict", true)
            .holding([with_value("MicroArchitecturalConfigId", "Sources")].into_iter().chain(counters)),
        Element::new("Profile")
            .with("Id", format!("{PROFILE}.Verbose.File"))
            .with("Name", PROFILE)
            .with("Description", "Hardware events")
            .with("LoggingMode", "File")
            .with("DetailLevel", "Verbose")
            .holding([Element::new("Collectors").holding([collector])]),
    ]);
    Element::new("WindowsPerformanceRecorder").with("Version", "1.0").holding([profiles])
}

/// The family and model keep Windows from using these codes on another processor.
fn profile_sources(core: Pmu, sources: &[Source]) -> Element {
    let (processor, is_intel) = (&core.set().machine().processors[0], core.encoder() == Encoder::Intel);
    let mut all = Element::new("ProfileSources").with("Architecture", if is_intel { "INTEL" } else { "AMD" });
    if let (Some(family), Some(model)) = (processor.number(Fact::Family), processor.number(Fact::Model))
        // The host that a kpep database stands for has no model.
        && (family, model) != (6, 0)
    {
        all = all.with("Family", family).with("Model", model);
    }
    all.with("Description", core.description()).holding(sources.iter().map(|Source { name, config, .. }| {
        let [event, unit] = [x86::EVENT, x86::UMASK].map(|field| format!("{:#04x}", field.read(*config)));
        let source = Element::new("ProfileSource").with("Name", name).with("Event", event).with("Unit", unit);
        let extended = [x86::COUNTER_MASK, x86::INVERT, intel::ANY_THREAD, x86::EDGE].map(|field| field.read(*config));
        match extended {
            [0, 0, 0, 0] => source,
            _ => source.with("ExtendedBits", extended.map(|field| format!("{field:02}")).concat()),
        }
    }))
}

fn document(root: &Element) -> io::Result<String> {
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("utf-8"), None)))?;
    root.write(&mut writer)?;
    Ok(String::from_utf8_lossy(writer.get_ref()).into_owned() + "\n")
}

impl Element {
    fn new(name: &'static str) -> Self {
        Self { name, attributes: Vec::new(), children: Vec::new() }
    }

    fn with(mut self, key: &'static str, value: impl ToString) -> Self {
        self.attributes.push((key, value.to_string()));
        self
    }

    fn holding(self, children: impl IntoIterator<Item = Self>) -> Self {
        Self { children: children.into_iter().collect(), ..self }
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let element = writer
            .create_element(self.name)
            .with_attributes(self.attributes.iter().map(|(key, value)| (*key, &**value)));
        match &self.children[..] {
            [] => element.write_empty().map(drop),
            children => {
                element.write_inner_content(|writer| children.iter().try_for_each(|it| it.write(writer))).map(drop)
            }
        }
    }
}
