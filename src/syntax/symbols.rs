//! perf's names for the kernel's generic events, and its many spellings of cache events.

use crate::attr::{TYPE_CACHE, TYPE_HARDWARE, TYPE_SOFTWARE};

/// The longest spelling of a cache event has 42 bytes.
const LONGEST_NAME: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Keyword {
    Hardware(u8),
    Software(u8),
    Cache(u8),
    Operation(u8),
    Outcome(u8),
}
use Keyword::*;

const READ: u8 = 0;
const WRITE: u8 = 1;

/// A table of these would be pointers, which the loader must patch in every process.
fn keyword(word: &str) -> Option<Keyword> {
    Some(match word {
        "cycles" | "cpu-cycles" => Hardware(0),
        "instructions" => Hardware(1),
        "cache-references" => Hardware(2),
        "cache-misses" => Hardware(3),
        "branches" | "branch-instructions" => Hardware(4),
        "branch-misses" => Hardware(5),
        "bus-cycles" => Hardware(6),
        "stalled-cycles-frontend" | "idle-cycles-frontend" => Hardware(7),
        "stalled-cycles-backend" | "idle-cycles-backend" => Hardware(8),
        "ref-cycles" => Hardware(9),
        "cpu-clock" => Software(0),
        "task-clock" => Software(1),
        "page-faults" | "faults" => Software(2),
        "context-switches" | "cs" => Software(3),
        "cpu-migrations" | "migrations" => Software(4),
        "minor-faults" => Software(5),
        "major-faults" => Software(6),
        "alignment-faults" => Software(7),
        "emulation-faults" => Software(8),
        "dummy" => Software(9),
        "bpf-output" => Software(10),
        "cgroup-switches" => Software(11),
        "l1-dcache" | "l1-d" | "l1d" | "l1-data" => Cache(0),
        "l1-icache" | "l1-i" | "l1i" | "l1-instruction" => Cache(1),
        "llc" | "l2" => Cache(2),
        "dtlb" | "d-tlb" | "data-tlb" => Cache(3),
        "itlb" | "i-tlb" | "instruction-tlb" => Cache(4),
        "branch" | "bpu" | "btb" | "bpc" => Cache(5),
        "node" => Cache(6),
        "load" | "loads" | "read" => Operation(READ),
        "store" | "stores" | "write" => Operation(WRITE),
        "prefetch" | "prefetches" | "speculative-read" | "speculative-load" => Operation(2),
        "refs" | "reference" | "ops" | "access" => Outcome(0),
        "misses" | "miss" => Outcome(1),
        _ => return None,
    })
}

/// The type and the config of a generic event, in any letter case.
#[inline]
pub(crate) fn generic_event(name: &[u8]) -> Option<(u32, u64)> {
    let mut lower = arrayvec::ArrayString::<LONGEST_NAME>::from(str::from_utf8(name).ok()?).ok()?;
    lower.make_ascii_lowercase();
    match leading_keyword(&lower)? {
        (Hardware(config), None) => Some((TYPE_HARDWARE, config.into())),
        (Software(config), None) => Some((TYPE_SOFTWARE, config.into())),
        (Cache(cache), rest) => cache_event(cache, rest).map(|config| (TYPE_CACHE, config)),
        _ => None,
    }
}

/// perf's name for a generic event.
pub(crate) fn generic_name(perf_type: u32, config: u64) -> Option<String> {
    const HARDWARE: &str = "cpu-cycles instructions cache-references cache-misses branch-instructions branch-misses \
        bus-cycles stalled-cycles-frontend stalled-cycles-backend ref-cycles";
    const SOFTWARE: &str = "cpu-clock task-clock page-faults context-switches cpu-migrations minor-faults major-faults \
        alignment-faults emulation-faults dummy bpf-output cgroup-switches";
    let word = |words: &'static str, at: u64| words.split(' ').nth(at.try_into().ok()?);
    match perf_type {
        TYPE_HARDWARE => word(HARDWARE, config).map(str::to_owned),
        TYPE_SOFTWARE => word(SOFTWARE, config).map(str::to_owned),
        TYPE_CACHE => {
            let cache = word("L1-dcache L1-icache LLC dTLB iTLB branch node", config & 0xff)?;
            let access =
                if config >> 16 == 0 { "loads stores prefetches" } else { "load-misses store-misses prefetch-misses" };
            Some(format!("{cache}-{}", word(access, config >> 8 & 0xff)?))
        }
        _ => None,
    }
}

/// The longest keyword that ends at a hyphen or at the end, and what follows that hyphen.
fn leading_keyword(text: &str) -> Option<(Keyword, Option<&str>)> {
    let mut ends = std::iter::once(text.len()).chain(text.rmatch_indices('-').map(|(at, _)| at));
    ends.find_map(|end| Some((keyword(&text[..end])?, text.get(end + 1..))))
}

/// An operation and a result may follow in either order. Left out, they are read and access.
fn cache_event(cache: u8, mut rest: Option<&str>) -> Option<u64> {
    let (mut operation, mut outcome) = (None, None);
    while let Some(text) = rest {
        let keyword;
        (keyword, rest) = leading_keyword(text)?;
        match keyword {
            Operation(value) if operation.is_none() => operation = Some(value),
            Outcome(value) if outcome.is_none() => outcome = Some(value),
            _ => return None,
        }
    }
    let operation = operation.unwrap_or(READ);
    let exists = match cache {
        1 => operation != WRITE,
        4 | 5 => operation == READ,
        _ => true,
    };
    exists.then(|| u64::from(cache) | u64::from(operation) << 8 | u64::from(outcome.unwrap_or(0)) << 16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_generic_event_has_a_name_that_leads_back_to_it() {
        for (perf_type, count) in [(TYPE_HARDWARE, 10), (TYPE_SOFTWARE, 12)] {
            for config in 0..count {
                let name = generic_name(perf_type, config).unwrap();
                assert_eq!(generic_event(name.as_bytes()), Some((perf_type, config)), "{name}");
            }
            assert_eq!(generic_name(perf_type, count), None);
            assert_eq!(generic_name(perf_type, 1 << 32), None);
        }
    }
}
