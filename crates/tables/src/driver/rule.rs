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

keywords! {
    /// Which free counter an event takes, where the driver never moves one.
    Order {
        Upward = "upward",
        Downward = "downward",
        /// Upward, but a fixed counter before a general one.
        FixedFirst = "fixed_first",
    }
}

/// What the driver makes of a generic event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StandsFor {
    Config(u64),
    /// It passes the generic event's own number on.
    Itself,
    Nothing,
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
    /// Each event takes the first counter that is free, and stays there.
    InOrder {
        order: Order,
        /// The firmware may keep to another order.
        is_uncertain: bool,
    },
    /// The NMI watchdog counts cycles on this PMU.
    Watchdog,
    /// Linux treats its events as software events, which a group of any PMU may have.
    JoinsAnyGroup,
    /// What a generic event stands for. Without a name, every one.
    Generic {
        name: Option<String>,
        stands_for: StandsFor,
    },
    /// The driver refuses a generic event that names its device.
    NoExtendedType,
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
    Substitutes {
        configs: Vec<u64>,
        /// A warning for the groups that fit only so.
        caveat: Option<String>,
    },
    /// The event takes one of `size` things that are not the PMU's counters. There may be more if `is_least`.
    Pool {
        name: String,
        size: usize,
        is_least: bool,
    },
    Provides(String),
    /// The event itself, or one before it in its group, must provide this.
    Requires {
        name: String,
        reason: String,
    },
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
        let is_about_the_pmu = matches!(
            kind,
            "match" | "has" | "in_order" | "watchdog" | "joins_any_group" | "generic" | "no_extended_type"
        );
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
        "in_order" => {
            let order = [Order::Upward, Order::Downward, Order::FixedFirst].into_iter().find(|it| line.flag(it.word()));
            Action::InOrder { order: order.unwrap_or(Order::Upward), is_uncertain: line.flag("perhaps") }
        }
        "no_extended_type" => Action::NoExtendedType,
        "watchdog" => Action::Watchdog,
        "joins_any_group" => Action::JoinsAnyGroup,
        "generic" => {
            let name = Some(line.word("a generic event")?).filter(|word| *word != "*").map(str::to_owned);
            let stands_for = match line.word("a config")? {
                "none" => StandsFor::Nothing,
                "itself" => StandsFor::Itself,
                config => StandsFor::Config(number(config)?),
            };
            Action::Generic { name, stands_for }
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
        "substitutes" => {
            let configs = line.word("configs")?.split(',').map(number).collect::<Result<_, _>>()?;
            Action::Substitutes { configs, caveat: line.required_text().ok() }
        }
        "pool" => {
            let (name, size) = (line.word("a name")?.to_owned(), number(line.word("a size")?)?);
            Action::Pool { name, size, is_least: line.flag("or_more") }
        }
        "provides" => Action::Provides(line.word("a name")?.to_owned()),
        "requires" => Action::Requires { name: line.word("a name")?.to_owned(), reason: line.required_text()? },
        "leader" => Action::Leader { code: number(line.word("a code")?)?, reason: line.required_text()? },
        _ => {
            let severity = Severity::from_word(kind).ok_or_else(|| format!("a driver has no rule `{kind}`"))?;
            Action::Says(severity, line.required_text()?)
        }
    })
}
