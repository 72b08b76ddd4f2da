//! `driver` sections: what one of Linux's PMU drivers does with an attr. `docs/driver-rules.md` describes them.
//!
//! Few programs ask, so a catalogue keeps them as text, and each is parsed again when it is first needed.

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
    /// The lines that it came from, which is what a catalogue keeps.
    pub text: String,
}

impl Driver {
    /// The patterns of its heading and of its `match` rows. It serves no other device.
    pub fn device_patterns(&self) -> impl Iterator<Item = &String> {
        let of_rules = self.rules.iter().flat_map(|rule| match &rule.action {
            Action::Match { devices } => &devices[..],
            _ => &[],
        });
        self.devices.iter().chain(of_rules)
    }

    /// Its own rules, and then those of each driver that it is `like`, which `named` finds.
    pub fn all_rules<'a>(&'a self, named: &dyn Fn(&str) -> Option<&'a Self>) -> Result<Vec<&'a Rule>, TableError> {
        let mut rules = Vec::new();
        self.add_rules(named, 0, &mut rules, &mut 0).map(|()| rules)
    }

    fn add_rules<'a>(
        &'a self,
        named: &dyn Fn(&str) -> Option<&'a Self>,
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
            let base = named(name).ok_or_else(|| self.origin.error(format_args!("no driver is named `{name}`")))?;
            base.add_rules(named, depth + 1, rules, cost)?;
        }
        Ok(())
    }
}

/// The first mistake in what one of the first `checked` drivers is `like`. Of two with one name, the first counts.
pub fn check_bases(drivers: &[Driver], checked: usize) -> Result<(), TableError> {
    let named = |name: &str| drivers.iter().find(|driver| driver.name == name);
    drivers[..checked].iter().try_for_each(|driver| driver.all_rules(&named).map(drop))
}
