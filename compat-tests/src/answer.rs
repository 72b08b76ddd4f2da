//! When an answer agrees with a recorded one.

use crate::probe::field;

const WORDS: &[&str] = &["type=", "config"];
const FLAGS: &[&str] =
    &["precise_ip", "bp_type", "pinned", "exclusive", "exclude_user", "exclude_kernel", "exclude_idle", "exclude_host"];

/// Whether `got` is what `wanted` records. The library may know more than libpfm4: further PMUs, and further
/// events at the end of a PMU.
///
/// `~A;B` lists the acceptable type and config words, `~~` adds the flags that perf's modifiers set, and
/// `~refused` stands for any error.
pub fn agrees(question: &str, wanted: &str, got: &str) -> bool {
    if wanted == got {
        true
    } else if wanted == "~refused" {
        got.starts_with('-')
    } else if let Some(choices) = wanted.strip_prefix("~~") {
        is_one_of(choices, got, &[WORDS, FLAGS].concat())
    } else if let Some(choices) = wanted.strip_prefix('~') {
        is_one_of(choices, got, WORDS)
    } else if question.starts_with("pmu ") {
        is_same_or_larger_pmu(wanted, got)
    } else if question.starts_with("event ") {
        field(got, "next").is_some_and(|next| wanted == got.replacen(&format!(" next={next}"), " next=-1", 1))
    } else {
        false
    }
}

fn is_one_of(choices: &str, got: &str, judged: &[&str]) -> bool {
    let Some((fields, full_name)) = got.rsplit_once(' ') else { return false };
    let fields: Vec<_> = fields.split(' ').filter(|word| judged.iter().any(|start| word.starts_with(start))).collect();
    full_name != "-" && choices.replace("config=0x0", "config=0").split(';').any(|choice| choice == fields.join(" "))
}

fn is_same_or_larger_pmu(wanted: &str, got: &str) -> bool {
    let split = |answer: &str| {
        let (facts, events) = answer.split_once(" events=")?;
        Some((facts.to_owned(), events.parse::<u32>().ok()?))
    };
    match (split(wanted), split(got)) {
        (Some((facts, events)), Some((got_facts, got_events))) => {
            got_events >= events && (got_facts == facts || got_facts == facts.replace("present=0", "present=1"))
        }
        (None, got) => got.is_some(),
        (Some(_), None) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::agrees;

    #[test]
    fn only_the_allowed_differences_agree() {
        let encoding = "idx=1 type=4 config=0xc0 exclude_kernel exclude_guest zen::X";
        assert!(agrees("ext 9 x", "~type=8 config=0x1;type=4 config=0xc0", encoding));
        assert!(!agrees("ext 9 x", "~type=4 config=0xc1", encoding));
        assert!(!agrees("ext 9 x", "~~type=4 config=0xc0", encoding));
        assert!(!agrees("ext 9 x", "~type=4 config=0xc0", "idx=1 type=4 config=0xc0 -"));
        assert!(!agrees("ext 9 x", "~refused", encoding));
        assert!(!agrees("ext 9 x", "-4", "-8"));

        assert!(agrees("pmu 7", "a present=0 events=5", "a present=1 events=6"));
        assert!(!agrees("pmu 7", "a present=1 events=5", "a present=0 events=5"));
        assert!(!agrees("pmu 7", "a present=1 events=5", "a present=1 events=4"));
        assert!(!agrees("pmu 7", "-1", "-2"));

        assert!(agrees("event 0 7", "A next=-1 | u", "A next=8 | u"));
        assert!(!agrees("event 0 7", "A next=8 | u", "A next=-1 | u"));
    }
}
