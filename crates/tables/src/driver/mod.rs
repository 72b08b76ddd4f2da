//! `driver` sections: what one of Linux's PMU drivers does with an attr. `docs/driver-rules.md` describes them.
//!
//! Few programs ask, so a catalogue keeps them as text, and they are parsed again when they are first needed.

mod condition;
mod rule;

pub use condition::{AttrField, AttrTest, HostFact, HostTest, List, Operand};
pub use rule::{Action, Counters, Order, Rule, Severity, StandsFor};

use crate::source::{Origin, TableError};

/// How many drivers may be `like` one another in a row.
const LONGEST_CHAIN: usize = 16;
/// Each base of a driver is copied into it, so a few lines could otherwise ask for very many rules.
const MOST_RULES: usize = 1 << 16;

#[derive(Clone, Debug, Default)]
pub struct Driver {
    pub origin: Origin,
    pub name: String,
    /// The drivers whose rules follow its own.
    pub like: Vec<String>,
    /// Patterns for the names of its devices, where a `match` row has none.
    pub devices: Vec<String>,
    pub rules: Vec<Rule>,
}

impl Driver {
    /// Its own rules, and then those of each driver that it is `like`. Of two with one name, the first counts.
    pub fn all_rules<'a>(&'a self, drivers: &'a [Self]) -> Result<Vec<&'a Rule>, TableError> {
        let mut rules = Vec::new();
        self.add_rules(drivers, 0, &mut rules, &mut 0).map(|()| rules)
    }

    fn add_rules<'a>(
        &'a self,
        drivers: &'a [Self],
        depth: usize,
        rules: &mut Vec<&'a Rule>,
        cost: &mut usize,
    ) -> Result<(), TableError> {
        *cost += 1 + self.rules.len();
        if depth > LONGEST_CHAIN || *cost > MOST_RULES {
            return Err(self.origin.error(format_args!("`{}` is like itself, or like too many", self.name)));
        }
        rules.extend(&self.rules);
        for name in &self.like {
            let base = drivers.iter().find(|other| other.name == *name);
            let base = base.ok_or_else(|| self.origin.error(format_args!("no driver is named `{name}`")))?;
            base.add_rules(drivers, depth + 1, rules, cost)?;
        }
        Ok(())
    }
}
