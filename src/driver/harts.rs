//! Whether a code means the same on every hart. RISC-V's one device writes it to whichever hart the task runs on.

use super::check::{Check, Verdict};
use crate::attr::{PerfAttr, TYPE_RAW};
use crate::encode::Encoding;
use crate::machine::is_firmware_event;
use crate::pmu::{Event, Harts, Pmu, PmuSet, cpu_ranges};

/// What a code counts on one kind of hart, if a table tells.
type Meaning = Option<String>;

/// `encoding` is the one that gave `attr`, if there is one. It tells which event was meant, and on which CPU.
pub(crate) fn check_harts(pmus: &PmuSet, attr: &PerfAttr, encoding: Option<&Encoding>, check: &mut Check) {
    if let Some(reason) = need_for_pinning(pmus, attr, encoding) {
        check.find(Verdict::Miscounts, reason);
    }
}

/// Why the event is right only on some CPUs, with the remedy. None if it is right wherever it may count.
pub(crate) fn need_for_pinning(pmus: &PmuSet, attr: &PerfAttr, encoding: Option<&Encoding>) -> Option<String> {
    if attr.type_ != TYPE_RAW || is_firmware_event(attr.config) {
        return None;
    }
    let kinds = pmus.differing_harts();
    let meanings: Vec<_> = kinds.iter().map(|kind| meaning(kind.pmu?, attr.config)).collect();
    let cpu = encoding.and_then(Encoding::cpu);
    let named = encoding.map(Encoding::event).filter(|event| event.pmu().is_core() && !event.is_nameless());
    let wanted = match named {
        Some(event) => meaning(event.pmu(), attr.config)?,
        // A bare code on one CPU is what it is there.
        None if cpu.is_some() => return None,
        None => meanings.iter().flatten().next()?.clone(),
    };
    let is_right =
        |(_, meaning): &(&Harts, &Meaning)| meaning.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(&wanted));
    let (right, mut wrong): (Vec<_>, Vec<_>) = kinds.iter().zip(&meanings).partition(is_right);
    wrong.retain(|(kind, _)| cpu.is_none_or(|cpu| kind.cpus.contains(&cpu)));
    if right.is_empty() || wrong.is_empty() {
        return None;
    }
    let right = cpu_ranges(&right.iter().flat_map(|(kind, _)| kind.cpus.iter().copied()).collect::<Vec<_>>());
    let elsewhere = |(kind, meaning): &(&Harts, &Meaning)| {
        format!("{} on CPUs {}", meaning.as_deref().unwrap_or("no known event"), cpu_ranges(&kind.cpus))
    };
    let elsewhere = wrong.iter().map(elsewhere).collect::<Vec<_>>().join(" and ");
    let remedy = match cpu {
        Some(_) => format!("give cpu= one of {right}"),
        None => format!("it is right only for a task pinned to CPUs {right}, as by `taskset -c {right}`"),
    };
    Some(format!("the harts differ, and {:#x} is {wanted} on CPUs {right} but {elsewhere}; {remedy}", attr.config))
}

/// The name of the event with this code, or those of the umasks that add up to it.
fn meaning(pmu: Pmu, config: u64) -> Meaning {
    let of_umasks = |event: Event| {
        let rest = (config & event.code() == event.code()).then_some(config & !event.code())?;
        let umasks = event.umasks_adding_up_to(rest)?.into_iter();
        let mut names: Vec<_> = umasks.map(|at| event.catalog.name(event.umask_rows()[at].name)).collect();
        names.sort_unstable();
        Some(names.join(":"))
    };
    let flat = pmu.table_events().find(|event| event.umask_rows().is_empty() && event.code() == config);
    flat.map(|event| event.name().to_owned()).or_else(|| pmu.table_events().find_map(of_umasks))
}
