//! macOS's config words. A word's place chooses its counter.

use libpfm_tables::layout::{apple, x86};
use libpfm_tables::{CounterSet, Encoder};

use super::item::{Item, code_of_generic, is_apples};
use super::result::{Export, ExportedEvent};
use crate::attr::PerfAttr;
use crate::driver::{Checker, Verdict, counters_of, matching};
use crate::error::Error;
use crate::host::System;
use crate::pmu::PmuSet;

/// Bit n stands for the general counter n.
type Counters = u64;

const APPLES_COUNTERS: Counters = 0x3fc;
/// For an Intel host that does not tell.
const FOUR_COUNTERS: Counters = 0xf;

/// The words so far, each with the counters that it may use and the one that it has.
#[derive(Default)]
struct Placement {
    words: Vec<u64>,
    usable: Vec<CounterSet>,
    counters: Vec<CounterSet>,
}

pub(super) fn export(pmus: &PmuSet, items: &[Item]) -> Result<Export, Error> {
    let (mut macos, mut own_system) = (Checker::under(System::MacOs, pmus), Checker::new(pmus));
    let (mut placement, mut export) = (Placement::default(), Export::default());
    let (mut all, mut words) = (APPLES_COUNTERS, Vec::new());
    for item in items {
        let attr = if is_apples(pmus) {
            apples_attr(item)?
        } else if item.core.encoder() == Encoder::Intel {
            all = counters_of(item.core)?.map_or(FOUR_COUNTERS, CounterSet::general);
            item.attr
        } else {
            return Err(item.refuse("kpc's words are for Apple's and Intel's cores; choose one with --host"));
        };
        let check = item.check(&mut macos, &attr)?;
        let doubt = (check.verdict == Verdict::Unknown).then(|| format!("`{}`: {}", item.counter.name, check.reason));
        for note in check.warnings.into_iter().chain(doubt) {
            export.notes.extend((!export.notes.contains(&note)).then_some(note));
        }
        if is_apples(pmus) && attr.config & apple::FIXED_COUNTER.bits != 0 {
            words.push(Err(CounterSet::new(0, 1 << (attr.config & 1))));
            continue;
        }
        // Linux's rules know limits of the hardware that its lists of names lack.
        let on_host =
            own_system.check(&[*item.counter.encoding.attr()])?.remove(0).counters.filter(|_| attr == item.attr);
        let usable = [check.counters, on_host].into_iter().flatten().fold(all, |usable, set| usable & set.general());
        if usable == 0 {
            return Err(item.refuse(
                "only a fixed counter has this event, and that takes no word; use a general one, such as its _P form",
            ));
        }
        let word = if is_apples(pmus) { apples_word(&attr) } else { intels_word(&attr) };
        if word == 0 {
            return Err(item.refuse("a word of 0 leaves its counter idle"));
        }
        let counters = CounterSet::new(usable, 0);
        if !placement.add(word, counters) {
            let reason =
                format!("the events before it take all of its counters ({counters}); `pfm plan` splits them into runs");
            return Err(item.refuse(reason));
        }
        words.push(Ok(word));
    }
    export.words = CounterSet::new(all, 0).iter().map(|counter| placement.word_on(counter)).collect();
    export.text = export.words.iter().map(|word| format!("{word:#x}\n")).collect();
    for (item, word) in items.iter().zip(words) {
        let (name, counter) = (item.counter.name.clone(), word.map_or_else(Some, |word| placement.counter_of(word)));
        export
            .notes
            .extend(word.err().map(|fixed| format!("`{name}` takes no word: the counter {fixed} always counts it")));
        export.events.push(ExportedEvent { name, spelling: word.ok().map(|word| format!("{word:#x}")), counter });
    }
    Ok(export)
}

/// A fixed counter cannot filter, so for a level the general counters' equal event takes its place.
fn apples_attr(item: &Item) -> Result<PerfAttr, Error> {
    let attr = item.attr;
    if !attr.exclude_kernel && !item.counter.encoding.unwanted_levels.is_empty() {
        return Err(item.refuse("macOS does not let Apple's cores count the kernel, and drops that bit; use :u"));
    }
    if attr.config & !1 != apple::FIXED_COUNTER.bits || !attr.exclude_kernel {
        return Ok(attr);
    }
    // The fixed counters are in the order of perf's generic events.
    let config = code_of_generic(item.core, attr.config as u32 & 1);
    Ok(PerfAttr { config: config.ok_or_else(|| item.refuse("a fixed counter cannot filter; leave out :u"))?, ..attr })
}

/// Without a mode's bit, it counts in every mode that macOS permits.
fn apples_word(attr: &PerfAttr) -> u64 {
    attr.config | apple::USER.place(attr.exclude_kernel.into())
}

fn intels_word(attr: &PerfAttr) -> u64 {
    let levels = x86::USER.place((!attr.exclude_user).into()) | x86::KERNEL.place((!attr.exclude_kernel).into());
    attr.config & !(x86::USER.bits | x86::KERNEL.bits) | levels | x86::RUNNING
}

impl Placement {
    fn word_on(&self, counter: CounterSet) -> u64 {
        self.counters.iter().position(|taken| *taken == counter).map_or(0, |at| self.words[at])
    }

    fn counter_of(&self, word: u64) -> Option<CounterSet> {
        self.words.iter().position(|other| *other == word).map(|at| self.counters[at])
    }

    /// Equal words share a counter. Returns false if there is none for it.
    fn add(&mut self, word: u64, usable: CounterSet) -> bool {
        if self.words.contains(&word) {
            return true;
        }
        self.words.push(word);
        self.usable.push(usable);
        matching(&self.usable).map(|counters| self.counters = counters).is_ok()
    }
}
