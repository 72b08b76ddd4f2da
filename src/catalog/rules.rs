//! Whether a PMU's `match` row holds for a processor.

use libpfm_tables::rows::{ConditionRow, RuleRow};
use libpfm_tables::{Catalog, Fact, glob};

use crate::machine::Processor;

pub(crate) fn satisfies(processor: &Processor, catalog: &Catalog, rule: &RuleRow) -> bool {
    // Backwards, as the narrowest condition is written last.
    catalog.conditions[rule.conditions.range()].iter().rev().all(|condition| meets(processor, catalog, condition))
}

fn meets(processor: &Processor, catalog: &Catalog, condition: &ConditionRow) -> bool {
    let fact = Fact::from_byte(condition.fact);
    if fact.is_text() {
        let pattern = catalog.name(condition.accepted);
        return processor.texts.iter().any(|(known, text)| *known == fact && glob::matches(pattern, text));
    }
    let ranges = &catalog.ranges[condition.accepted.range()];
    processor
        .number(fact)
        .is_some_and(|value| ranges.iter().any(|range| (range.low.get()..=range.high.get()).contains(&value)))
}
