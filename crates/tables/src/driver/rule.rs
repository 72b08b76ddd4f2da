//! One row of a `driver` section.

use super::condition::{self, AttrTest, HostTest, bits};
use crate::counter_set::CounterSet;
use crate::layout::Format;
use crate::line::{Line, number};
use crate::vocabulary::keywords;

keywords! {
    /// What a rule says of the attrs that it holds for.
    Severity {
        Warns = "warns",
        Unknown = "unknown",
        Miscounts = "miscounts",
        Refuses = "refuses",
    }
}

/// The counters that an event may use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Counters {
    OneOf(CounterSet),
    /// One of these, and the one after it.
    PairFrom(CounterSet),
    /// Those of the vendor's list. The rule is passed over if that lacks the event.
    Vendors,
    /// None will take it, for this reason.
    Never(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// The driver serves the devices that fit these patterns, or else those of its header.
    Match {
        devices: Vec<String>,
    },
    /// The PMU's counters; without a set, those that CPUID lists. It may have more if `is_least`.
    Has {
        counters: Option<CounterSet>,
        is_least: bool,
    },
    /// Each event takes the first counter that is free, from the lowest or the highest, and stays there.
    InOrder {
        is_downward: bool,
    },
    /// The NMI watchdog counts cycles on this PMU.
    Watchdog,
    /// Linux treats its events as software events, which a group of any PMU may have.
    JoinsAnyGroup,
    /// The config that a generic event stands for. None if the driver lacks it.
    Generic {
        name: String,
        config: Option<u64>,
    },
    /// Another device counts it, with this config.
    Forwards {
        device: String,
        config: u64,
    },
    Keeps(Format),
    /// `config1` goes to this register, and may have only these bits.
    Register {
        name: String,
        accepts: u64,
    },
    /// The events of a group that this holds for must agree on the field.
    Shares {
        name: String,
        field: Format,
    },
    Counters(Counters),
    /// Of the counters that the event may use, only these remain.
    Narrows(CounterSet),
    /// While the event counts, its PMU may use only half of its general counters.
    Halves,
    /// The driver takes any of these configs for another, if that makes a group fit.
    Substitutes(Vec<u64>),
    /// The event counts only once in a group, whose leader has this code and does not sample.
    Leader {
        code: u64,
        reason: String,
    },
    Says(Severity, String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub action: Action,
    pub on_host: Vec<HostTest>,
    pub on_attr: Vec<AttrTest>,
}

impl Rule {
    pub(crate) fn parse(kind: &str, line: &mut Line) -> Result<Self, String> {
        let mut rule = Self { action: action(kind, line)?, on_host: Vec::new(), on_attr: Vec::new() };
        // Never ignored: without one of its conditions, a rule would hold for other events.
        for word in line.rest() {
            condition::add(word, &mut rule.on_host, &mut rule.on_attr)?;
        }
        let is_about_the_pmu =
            matches!(kind, "match" | "has" | "in_order" | "watchdog" | "joins_any_group" | "generic");
        if is_about_the_pmu && !rule.on_attr.is_empty() {
            return Err(format!("`{kind}` takes only conditions on the host"));
        }
        Ok(rule)
    }
}

fn action(kind: &str, line: &mut Line) -> Result<Action, String> {
    Ok(match kind {
        "match" => Action::Match { devices: line.list("device") },
        "has" => {
            let counters = Some(line.word("counters")?).filter(|word| *word != "cpuid");
            Action::Has { counters: counters.map(str::parse).transpose()?, is_least: line.flag("or_more") }
        }
        "in_order" => Action::InOrder { is_downward: line.flag("downward") },
        "watchdog" => Action::Watchdog,
        "joins_any_group" => Action::JoinsAnyGroup,
        "generic" => {
            let name = line.word("a generic event")?.to_owned();
            let config = Some(line.word("a config")?).filter(|word| *word != "none");
            Action::Generic { name, config: config.map(number).transpose()? }
        }
        "forwards" => {
            Action::Forwards { device: line.word("a device")?.to_owned(), config: number(line.word("a config")?)? }
        }
        "keeps" => Action::Keeps(bits(line.word("a field")?)?),
        "register" => {
            let name = line.word("the register's name")?.to_owned();
            Action::Register { name, accepts: line.number("accepts")?.unwrap_or(u64::MAX) }
        }
        "shares" => Action::Shares { name: line.word("a name")?.to_owned(), field: bits(line.word("a field")?)? },
        "counters" => Action::Counters(match line.word("counters")? {
            "vendors" => Counters::Vendors,
            "never" => Counters::Never(line.required_text()?),
            list if line.flag("paired") => Counters::PairFrom(list.parse()?),
            list => Counters::OneOf(list.parse()?),
        }),
        "narrows" => Action::Narrows(line.word("counters")?.parse()?),
        "halves" => Action::Halves,
        "substitutes" => Action::Substitutes(line.word("configs")?.split(',').map(number).collect::<Result<_, _>>()?),
        "leader" => Action::Leader { code: number(line.word("a code")?)?, reason: line.required_text()? },
        _ => {
            let severity = Severity::from_word(kind).ok_or_else(|| format!("a driver has no rule `{kind}`"))?;
            Action::Says(severity, line.required_text()?)
        }
    })
}
