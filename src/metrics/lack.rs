//! Tells a user which of the built-in metrics that they asked for this host does not have.

use super::presets::Lack;
use super::set::Metrics;

impl Metrics<'_> {
    /// What this host lacks of the built-in metric or group of that name, in one sentence for each cause.
    ///
    /// [`Self::select`] gives the rest, so a user who asks for `roofline` in a virtual machine should be told this.
    pub fn lacks(&self, name: &str) -> Vec<String> {
        let (selected, (pmu, name)) = (self.select(name), self.split_prefix(name));
        // No processor has every preset or basic ratio, nor every share of top-down.
        let is_expected = |lack: &Lack| lack.reason.is_some() && !matches!(lack.groups[..], ["presets" | "basic"]);
        let is_member = |lack: &Lack| lack.groups.iter().any(|group| group.eq_ignore_ascii_case(name));
        let is_asked = |lack: &&Lack| match lack.name.eq_ignore_ascii_case(name) {
            true => selected.is_empty() || lack.reason.is_some(),
            false => is_member(lack) && (selected.is_empty() || is_expected(lack)),
        };
        let mut causes = Vec::<(&str, Vec<String>)>::new();
        for lack in self.lacks.iter().filter(|lack| lack.is_on(pmu.as_deref())).filter(is_asked) {
            // A file may define it.
            if self.named(None, lack.name).iter().any(|it| it.pmu().is_none() || lack.is_on(it.pmu())) {
                continue;
            }
            let (reason, label) = (lack.reason(), self.label_on(lack.pmu.as_deref(), lack.name));
            match causes.iter_mut().find(|(known, _)| *known == reason) {
                Some((_, labels)) => labels.push(label),
                None => causes.push((reason, vec![label])),
            }
        }
        causes.iter().map(|(reason, labels)| format!("this host has no {}: {reason}", labels.join(", "))).collect()
    }
}
