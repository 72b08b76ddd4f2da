//! `pfm show`.

mod counters;
mod picture;

use libpfm::{Attribute, AttributeKind, Encoding, Event, Layer, Levels, Pfm};
use serde_json::{Value, json};

use crate::host::HostArg;
use crate::names::{VendorNames, umasks, with_aliases};
use crate::output::Column::{Name, Number, Text};
use crate::output::{Page, Table, hex};
use crate::{Failure, Result};
use counters::Counters;

/// Explain an event: its umasks, modifiers, aliases, counters and register
#[derive(clap::Args)]
pub struct Args {
    /// With umasks and modifiers, if the register is to show them
    event: String,
    #[command(flatten)]
    host: HostArg,
}

struct Shown<'a> {
    event: Event<'a>,
    vendors: VendorNames<'a>,
    counters: Counters<'a>,
    /// A string that has a raw encoding, and that encoding.
    example: Option<(String, Encoding<'a>)>,
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        let pfm = self.host.detect()?;
        let text = &by_name(&pfm, &self.event).unwrap_or_else(|| self.event.clone());
        // Only encoding knows the perf layers' modifiers, and only finding takes an event that lacks a umask.
        let event = pfm
            .find(text)
            .or_else(|error| pfm.encode(text).map(|encoding| encoding.event()).map_err(|_| error))
            .map_err(|error| Failure::in_event(&pfm, text, &error))?;
        let shown = Shown {
            event,
            vendors: VendorNames::of(&pfm, event.pmu()),
            counters: Counters::of(&pfm, event)?,
            example: example(&pfm, text, event),
        };
        let mut page = Page::for_stdout();
        if json {
            page.json(&shown.to_json());
        } else {
            shown.print(&mut page);
        }
        page.print()
    }
}

/// The name of an event that was given by its terms, if it has one.
fn by_name(pfm: &Pfm, text: &str) -> Option<String> {
    let encoding = pfm.encode(text).ok().filter(|_| text.contains('/'))?;
    pfm.decode(encoding.attr()).into_iter().next().map(|decoded| decoded.text)
}

/// The user's string if it is complete, or else the event with its defaults or its first umask.
fn example<'a>(pfm: &'a Pfm, text: &str, event: Event<'a>) -> Option<(String, Encoding<'a>)> {
    let with_umasks = umasks(event).map(|umask| format!("{}:{}", event.name(), umask.name()));
    let own =
        [event.name().to_owned()].into_iter().chain(with_umasks).map(|name| format!("{}::{name}", event.pmu().name()));
    let mut candidates = [text.to_owned()].into_iter().chain(own);
    candidates.find_map(|text| pfm.encode_raw(&text, Levels::default()).ok().map(|encoding| (text, encoding)))
}

impl<'a> Shown<'a> {
    /// The other events of the PMU that stand for this one, and the vendor's names for it.
    fn aliases(&self) -> Vec<String> {
        let name = self.event.name();
        let stands_for_it = |other: &Event| other.alias_of().is_some_and(|target| target.eq_ignore_ascii_case(name));
        let mut aliases: Vec<_> =
            self.event.pmu().events().filter(stands_for_it).map(|other| other.name().to_owned()).collect();
        aliases.extend(self.vendors.aliases(name));
        aliases
    }

    fn aliases_of(&self, umask: Attribute) -> Vec<String> {
        self.vendors.aliases(&format!("{}:{}", self.event.name(), umask.name()))
    }

    /// Each with the only layer that has it, if the other does not.
    fn modifiers(&self) -> Vec<(Attribute<'a>, Option<&'static str>)> {
        let of = |layer| self.event.attributes(layer).filter(|attribute| attribute.kind() != AttributeKind::Umask);
        let has = |layer, modifier: Attribute| of(layer).any(|other| other.name() == modifier.name());
        let perfs = of(Layer::PerfEventExt).map(|modifier| (modifier, (!has(Layer::Raw, modifier)).then_some("perf")));
        let raw = of(Layer::Raw).filter(|modifier| !has(Layer::PerfEventExt, *modifier));
        perfs.chain(raw.map(|modifier| (modifier, Some("raw")))).collect()
    }

    fn print(&self, page: &mut Page) {
        let (event, pmu) = (self.event, self.event.pmu());
        page.heading(format_args!("{}::{}", pmu.name(), event.name()));
        page.paragraph(event.description());
        page.gap();
        let mut facts = Table::new([Text, Text]).indented();
        let traits = words([(event.is_precise(), "precise"), (event.is_speculative() == Some(true), "speculative")]);
        let shared_counters = self.counters.of_event();
        let rows = [
            ["PMU", pmu.description()],
            ["code", &hex(event.code())],
            ["counters", shared_counters.as_deref().unwrap_or_default()],
            ["aliases", &self.aliases().join(", ")],
            ["traits", &traits],
        ];
        rows.into_iter().filter(|[_, text]| !text.is_empty()).for_each(|row| facts.row(row));
        page.table(&facts);

        let mut table = Table::new([Name, Number, Text, Text, Text]).indented();
        for umask in umasks(event) {
            let traits = words([(umask.is_default(), "default"), (umask.is_precise(), "precise")]);
            let text = umask
                .alias_of()
                .map_or_else(|| umask.description().to_owned(), |target| format!("Stands for {target}"));
            let counters = self.counters.of_umask(umask).filter(|_| shared_counters.is_none());
            let counters = counters.map(|counters| format!("counters {counters}")).unwrap_or_default();
            table.row([
                umask.name(),
                &hex(umask.code()),
                &counters,
                &traits,
                &with_aliases(&text, &self.aliases_of(umask)),
            ]);
        }
        page.section("Umasks", &table);

        let mut table = Table::new([Name, Text, Text]).indented();
        for (modifier, layer) in self.modifiers() {
            let value = if modifier.kind() == AttributeKind::Integer { "=N" } else { "" };
            let layer = layer.map(|layer| format!("{layer} only")).unwrap_or_default();
            table.row([&format!("{}{value}", modifier.name()), &layer, modifier.description()]);
        }
        page.section("Modifiers", &table);

        if let Some((text, encoding)) = &self.example {
            picture::draw(page, text, encoding);
        }
    }

    fn to_json(&self) -> Value {
        let event = self.event;
        let umask = |umask: Attribute| {
            json!({
                "name": umask.name(),
                "code": hex(umask.code()),
                "description": umask.description(),
                "default": umask.is_default(),
                "precise": umask.is_precise(),
                "alias_of": umask.alias_of(),
                "aliases": self.aliases_of(umask),
                "counters": self.counters.of_umask(umask),
            })
        };
        let modifier = |(modifier, layer): (Attribute, Option<&str>)| {
            json!({
                "name": modifier.name(),
                "description": modifier.description(),
                "integer": modifier.kind() == AttributeKind::Integer,
                "only_in": layer,
            })
        };
        json!({
            "pmu": event.pmu().name(),
            "name": event.name(),
            "description": event.description(),
            "code": hex(event.code()),
            "precise": event.is_precise(),
            "speculative": event.is_speculative(),
            "aliases": self.aliases(),
            "counters": self.counters.of_event(),
            "umasks": umasks(event).map(umask).collect::<Vec<_>>(),
            "modifiers": self.modifiers().into_iter().map(modifier).collect::<Vec<_>>(),
            "example": self.example.as_ref().map(|(text, encoding)| picture::to_json(text, encoding)),
        })
    }
}

fn words<const N: usize>(words: [(bool, &str); N]) -> String {
    words.iter().filter(|(applies, _)| *applies).map(|(_, word)| *word).collect::<Vec<_>>().join(", ")
}
