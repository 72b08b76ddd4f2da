//! `pfm show`.

mod counters;
mod facts;
mod picture;

use libpfm::search::{Form, Named, Search, VendorNames};
use libpfm::{Attribute, AttributeKind, Encoding, Event, Layer, Levels, Pfm};
use serde_json::{Value, json};

use crate::host::HostArg;
use crate::names::{topics, umasks, with_aliases};
use crate::output::Column::{Name, Number, Text};
use crate::output::{Page, Table, hex};
use crate::{Failure, Result};
use counters::Counters;

/// Explain an event: its topics, umasks, modifiers, aliases, counters and register
#[derive(clap::Args)]
pub struct Args {
    /// With umasks and modifiers, if the register is to show them
    event: String,
    #[command(flatten)]
    host: HostArg,
}

struct Shown<'a> {
    named: Named<'a>,
    topics: Vec<&'static str>,
    vendors: VendorNames<'a>,
    counters: Counters<'a>,
    /// A string that has a raw encoding, and that encoding.
    example: Option<(String, Encoding<'a>)>,
}

impl Args {
    pub fn run(self, json: bool) -> Result<()> {
        let (pfm, text) = (self.host.detect()?, &self.event);
        let search = Search::new(&pfm);
        let named = search.named(text).map_err(|error| Failure::in_event(&pfm, text, &error))?;
        let shown = Shown {
            topics: topics(&search, &named.entry),
            vendors: VendorNames::of(&pfm, named.row.pmu()),
            counters: Counters::of(&pfm, &named)?,
            example: example(&pfm, text, &named),
            named,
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

/// The user's string if it is complete, or else the event with its defaults or its first umask.
fn example<'a>(pfm: &'a Pfm, text: &str, named: &Named<'a>) -> Option<(String, Encoding<'a>)> {
    // Terms give only `config`. The table's name for them gives the whole register, with the string's levels.
    let first = named.counters.first().filter(|_| !named.same_as.is_empty());
    let by_name = first.and_then(|counter| pfm.decode(counter.encoding.attr()).into_iter().next());
    let own = named.event.into_iter().flat_map(|event| {
        let with_umasks = umasks(event).map(move |umask| format!("{}:{}", event.name(), umask.name()));
        let names = [event.name().to_owned()].into_iter().chain(with_umasks);
        names.map(move |name| format!("{}::{name}", event.pmu().name()))
    });
    // A generic event's number is no value of the device's register.
    let written = Some(text.to_owned()).filter(|_| named.form != Form::Generic || !text.contains('/'));
    let mut candidates = by_name.map(|decoded| decoded.text).into_iter().chain(written).chain(own);
    candidates.find_map(|text| pfm.encode_raw(&text, Levels::default()).ok().map(|encoding| (text, encoding)))
}

impl<'a> Shown<'a> {
    /// The other events of the PMU that stand for the table's event, and the vendor's names for it.
    fn aliases(&self) -> Vec<String> {
        let Some(event) = self.named.event else { return Vec::new() };
        let name = event.name();
        let stands_for_it = |other: &Event| other.alias_of().is_some_and(|target| target.eq_ignore_ascii_case(name));
        let mut aliases: Vec<_> =
            event.pmu().events().filter(stands_for_it).map(|other| other.name().to_owned()).collect();
        aliases.extend(self.vendors.aliases(name));
        aliases
    }

    fn umasks(&self) -> impl Iterator<Item = Attribute<'a>> {
        self.named.event.into_iter().flat_map(umasks)
    }

    /// The number of the table's event, or else the whole `config`.
    fn code(&self) -> Option<String> {
        let config = || self.named.counters.first().map(|counter| counter.encoding.attr().config);
        self.named.event.map(Event::code).or_else(config).map(hex)
    }

    fn aliases_of(&self, umask: Attribute) -> Vec<String> {
        self.vendors.aliases(&format!("{}:{}", self.named.row.name(), umask.name()))
    }

    /// Each with the only layer that has it, if the other does not.
    fn modifiers(&self) -> Vec<(Attribute<'a>, Option<&'static str>)> {
        let of = |layer| self.named.row.attributes(layer).filter(|attribute| attribute.kind() != AttributeKind::Umask);
        let has = |layer, modifier: Attribute| of(layer).any(|other| other.name() == modifier.name());
        let perfs = of(Layer::PerfEventExt).map(|modifier| (modifier, (!has(Layer::Raw, modifier)).then_some("perf")));
        let raw = of(Layer::Raw).filter(|modifier| !has(Layer::PerfEventExt, *modifier));
        perfs.chain(raw.map(|modifier| (modifier, Some("raw")))).collect()
    }

    fn print(&self, page: &mut Page) {
        let Named { entry, event, .. } = &self.named;
        page.heading(facts::title(&self.named));
        page.paragraph(&entry.description);
        page.gap();
        let mut table = Table::new([Text, Text]).indented();
        let traits =
            event.map(|it| words([(it.is_precise(), "precise"), (it.is_speculative() == Some(true), "speculative")]));
        let whole = event.filter(|it| it.name() != entry.name).map(|it| match it.description() {
            same if same == entry.description => it.name().to_owned(),
            description => format!("{}: {description}", it.name()),
        });
        let shared_counters = self.counters.of_event();
        let rows = [
            ("PMU", entry.pmu.description().to_owned()),
            ("event", whole.unwrap_or_default()),
            ("code", event.and(self.code()).unwrap_or_default()),
            ("counters", shared_counters.clone().unwrap_or_default()),
            ("aliases", self.aliases().join(", ")),
            ("traits", traits.unwrap_or_default()),
            ("topics", self.topics.join(", ")),
        ];
        let rows = rows.into_iter().chain(facts::rows(&self.named));
        rows.filter(|(_, text)| !text.is_empty()).for_each(|(title, text)| table.row([title, &text]));
        page.table(&table);

        let mut table = Table::new([Name, Number, Text, Text, Text]).indented();
        for umask in self.umasks() {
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
        let Named { entry, event, .. } = &self.named;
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
        let mut shown = json!({
            "pmu": entry.pmu.name(),
            "name": event.map_or(entry.name.as_str(), |event| event.name()),
            "description": event.map_or(entry.description.as_ref(), |event| event.description()),
            "code": self.code(),
            "precise": event.is_some_and(Event::is_precise),
            "speculative": event.and_then(Event::is_speculative),
            "aliases": self.aliases(),
            "counters": self.counters.of_event(),
            "topics": self.topics,
            "umasks": self.umasks().map(umask).collect::<Vec<_>>(),
            "modifiers": self.modifiers().into_iter().map(modifier).collect::<Vec<_>>(),
            "example": self.example.as_ref().map(|(text, encoding)| picture::to_json(text, encoding)),
        });
        facts::keys(&self.named).into_iter().for_each(|(key, value)| shown[key] = value);
        shown
    }
}

fn words<const N: usize>(words: [(bool, &str); N]) -> String {
    words.iter().filter(|(applies, _)| *applies).map(|(_, word)| *word).collect::<Vec<_>>().join(", ")
}
