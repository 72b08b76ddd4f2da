//! Counts what it takes to touch a thousand new pages: a thousand page faults.

use std::error::Error;

use libpfm_count::Counters;
use memmap2::{Advice, MmapMut};

const PAGES: usize = 1000;
/// No page is larger, so each step reaches a new one.
const STEP: usize = 1 << 16;

fn main() -> Result<(), Box<dyn Error>> {
    println!("Touching {PAGES} pages: {} page faults", count_page_faults()?.ok_or("they were not counted")?);
    Ok(())
}

fn count_page_faults() -> Result<Option<f64>, Box<dyn Error>> {
    let mut memory = MmapMut::map_anon((PAGES + 1) * STEP)?;
    // One fault may bring in a huge page, which holds hundreds.
    _ = memory.advise(Advice::NoHugePage);
    // The first call faults its own code in.
    let (first, pages) = memory.split_at_mut(STEP);
    touch(first);

    let mut counters = Counters::open("page-faults:u")?;
    counters.start()?;
    touch(pages);
    counters.stop()?;
    Ok(counters.read()?.value("page-faults:u"))
}

#[inline(never)]
fn touch(memory: &mut [u8]) {
    std::hint::black_box(memory).iter_mut().step_by(STEP).for_each(|byte| *byte = 1);
}

#[cfg(test)]
#[path = "../../../tests/support/kernel.rs"]
#[allow(dead_code)]
mod kernel;

#[test]
fn each_page_is_one_fault() {
    if !kernel::must_skip(kernel::Reach::UserCode) {
        assert_eq!(count_page_faults().unwrap(), Some(PAGES as f64));
    }
}
