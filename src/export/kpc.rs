//! macOS's config words. A word's place chooses its counter.

use libpfm_tables::layout::{apple, x86};
use libpfm_tables::{CounterSet, Encoder};

use super::item::{Item, code_of_generic, is_apples};
use super::result::{Export, ExportedEvent};
use crate::attr::PerfAttr;
use crate::driver::{Checker, Verdict, counters_of};
use crate::error::Error;
use crate::host::System;
use crate::pmu::PmuSet;

/// Bit n stands for the general counter n.
type Counters = u64;

const APPLES_COUNTERS: Counters = 0x3fc;
/// For an Intel host that does not tell.
const FOUR_COUNTERS: Counters = 0xf;

/// The words so far, each with the counters that it may use.
struct Placement {
    words: Vec<(u64, Counters)>,
    /// The word on each counter, by its place in `words`.
    on_counter: [Option<usize>; Counters::BITS as usize],
}

pub(super) fn export(pmus: &PmuSet, items: &[Item]) -> Result<Export, Error> {
    let (mut macos, mut own_system) = (Checker::under(System::MacOs, pmus), Checker::new(pmus));
    let (mut placement, mut export) = (Placement { words: Vec::new(), on_counter: [None; _] }, Export::default());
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
        if !placement.add(word, usable) {
            let counters = CounterSet::new(usable, 0);
            let reason =
                format!("the events before it take all of its counters ({counters}); `pfm plan` splits them into runs");
            return Err(item.refuse(reason));
        }
        words.push(Ok(word));
    }
    export.words = numbers(all).map(|counter| placement.word_on(counter)).collect();
    export.text = export.words.iter().map(|word| format!("{word:#x}\n")).collect();
    for (item, word) in items.iter().zip(words) {
        let general =
            |word| numbers(all).find(|at| placement.word_on(*at) == word).map(|at| CounterSet::new(1 << at, 0));
        let (name, counter) = (item.counter.name.clone(), word.map_or_else(Some, general));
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

fn numbers(counters: Counters) -> impl Iterator<Item = usize> + Clone {
    (0..Counters::BITS as usize).filter(move |number| counters >> number & 1 == 1)
}

impl Placement {
    fn word_on(&self, counter: usize) -> u64 {
        self.on_counter[counter].map_or(0, |place| self.words[place].0)
    }

    /// Equal words share a counter. Returns false if there is none for it.
    fn add(&mut self, word: u64, usable: Counters) -> bool {
        if self.words.iter().any(|(other, _)| *other == word) {
            return true;
        }
        self.words.push((word, usable));
        self.seat(self.words.len() - 1, &mut 0)
    }

    /// Takes the lowest free counter, or else one whose word can move.
    fn seat(&mut self, place: usize, tried: &mut Counters) -> bool {
        let mut usable = numbers(self.words[place].1 & !*tried);
        *tried |= self.words[place].1;
        let free = usable.clone().find(|counter| self.on_counter[*counter].is_none());
        let counter =
            free.or_else(|| usable.find(|at| self.on_counter[*at].is_some_and(|other| self.seat(other, tried))));
        counter.inspect(|counter| self.on_counter[*counter] = Some(place)).is_some()
    }
}
