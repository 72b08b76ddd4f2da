//! `--format perf`, and perf's spelling of counters.

use libpfm::{Counter, PerfAttr, PlannedCounter, Spelling};

use super::job::Job;
use super::names::gathered;
use super::script::{Script, group, quoted};
use crate::boxes::kind_of;
use crate::perf_types::{TYPE_BREAKPOINT, TYPE_CACHE, TYPE_HARDWARE, TYPE_TRACEPOINT};

pub fn write(job: &Job, script: &mut Script) {
    for run in &job.plan.runs {
        let groups = run.counters.chunk_by(|a, b| a.counter.leader == b.counter.leader);
        let (mut for_machine, mut for_task) = (Vec::new(), Vec::new());
        for alike in gathered(groups, |group| group.iter().map(|it| job.names.likeness(it)).collect::<Vec<_>>()) {
            let words = if alike[0][0].counter.is_system_wide { &mut for_machine } else { &mut for_task };
            let groups = groups_of(job, &alike, script).into_iter().filter(|members| !members.is_empty());
            words.extend(groups.flat_map(|members| ["-e".to_owned(), group(&members)]));
        }
        // Boxes need -a, which would make the other events count every task. So those get a perf of their own.
        let calls = [("perf stat -a", for_machine), ("perf stat", for_task)].into_iter().filter(|it| !it.1.is_empty());
        let calls = calls.map(|(start, words)| [start.as_bytes(), &quoted(words), b"--"].join(&b' '));
        script.line(&calls.collect::<Vec<_>>().join(&b' '));
    }
}

/// One group for all these boxes if they are all of their kind, and else one for each.
fn groups_of(job: &Job, alike: &[&[PlannedCounter]], script: &mut Script) -> Vec<Vec<String>> {
    let twins = |at: usize| alike.iter().map(|group| &group[at].counter).collect::<Vec<_>>();
    if let Some(texts) = (0..alike[0].len()).map(|at| on_every_box(job, &twins(at))).collect::<Option<Vec<_>>>() {
        let members = texts.iter().zip(alike[0]);
        return vec![
            members.map(|(text, it)| member(job, text, job.names.short(&it.counter), &it.counter, script)).collect(),
        ];
    }
    let mut alone = |PlannedCounter { counter, .. }: &PlannedCounter| {
        let (name, text) = (job.names.own(counter), spelling(job, counter).filter(|text| is_perfs_own(text)));
        if text.is_none() {
            script.leave_out(name.clone(), "perf has no spelling for its modifiers; use --format pfm");
        }
        Some(member(job, &text?, name, counter, script))
    };
    alike.iter().map(|group| group.iter().filter_map(&mut alone).collect()).collect()
}

/// Where perf has no letter for a setting, the spelling ends in one of libpfm4's, such as `:u=0`.
fn is_perfs_own(text: &str) -> bool {
    !text.rsplit('/').next().is_some_and(|end| end.contains('='))
}

/// `text`, with a label by which perf's output can be recognised.
fn member(job: &Job, text: &str, name: String, counter: &Counter, script: &mut Script) -> String {
    script.loses_scale(name.clone(), counter);
    if counter.encoding.cpu().is_some() {
        script.caveat(name.clone(), "this needs a perf that knows the term cpu=, which 6.1 does not");
    }
    if name == text {
        return name;
    }
    let attr = counter.encoding.attr();
    if matches!(attr.type_, TYPE_TRACEPOINT | TYPE_BREAKPOINT) || is_bound(attr) {
        if job.names.is_label(counter) {
            script.caveat(name, format!("perf 6.1 takes no label here, and knows it as {text}"));
        }
        return text.to_owned();
    }
    with_term(text, &format!("name='{}'", label(&name)))
}

/// perf takes only these characters, even between quotes.
pub fn label(name: &str) -> String {
    let kept = |c: char| if c.is_ascii_alphanumeric() || "-,.:=".contains(c) { c } else { '_' };
    let label: String = name.trim_end_matches('/').chars().map(kept).collect();
    if label.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') { label } else { format!("_{label}") }
}

/// What `pfm encode` shows as `perf`, with the kind of core and the CPU where the counter has them.
pub fn spelling(job: &Job, counter: &Counter) -> Option<String> {
    let text = on_its_core(job, counter).or_else(|| decoded(job, counter.encoding.attr()))?;
    Some(counter.encoding.cpu().map_or_else(|| text.clone(), |cpu| with_term(&text, &format!("cpu={cpu}"))))
}

fn decoded(job: &Job, attr: &PerfAttr) -> Option<String> {
    job.pfm.decode(attr).into_iter().find(|it| it.spelling == Spelling::Perf).map(|it| it.text)
}

/// The upper half of a generic event's config may name a kind of core.
fn is_bound(attr: &PerfAttr) -> bool {
    matches!(attr.type_, TYPE_HARDWARE | TYPE_CACHE) && attr.config >> 32 != 0
}

/// For a generic event on one kind of core, its spelling for all kinds.
pub fn on_every_core(job: &Job, counter: &Counter) -> Option<String> {
    let mut attr = Some(*counter.encoding.attr()).filter(is_bound)?;
    attr.config &= u64::from(u32::MAX);
    decoded(job, &attr)
}

/// As `cpu_atom/cycles/`, because perf 6.1 counts `0:0xa00000000` on every kind of core. Where sysfs has an event of that
/// name, as with `instructions`, this is the kernel's own code for it.
pub fn on_its_core(job: &Job, counter: &Counter) -> Option<String> {
    let (generic, core) = (on_every_core(job, counter)?, counter.device?);
    let (name, terms, letters) = parts(&generic);
    let with = |name| format!("{core}/{name}{}{terms}/{letters}", if terms.is_empty() { "" } else { "," });
    let as_written = with(parts(&counter.name).0);
    let is_generic = !counter.name.contains(['=', '/']) && job.names.giving(&as_written, &[counter]).is_some();
    Some(if is_generic { as_written } else { with(name) })
}

/// One spelling for these counters, if they are the same event on every box of a kind.
pub fn on_every_box(job: &Job, counters: &[&Counter]) -> Option<String> {
    let device = counters[0].device.filter(|_| counters.len() > 1)?;
    let text = format!("{}{}", kind_of(device), spelling(job, counters[0])?.strip_prefix(device)?);
    job.names.giving(&text, counters).map(|_| text)
}

pub fn with_term(text: &str, term: &str) -> String {
    let (head, terms, letters) = parts(text);
    format!("{head}/{terms}{}{term}/{letters}", if terms.is_empty() { "" } else { "," })
}

/// What stands before, between and after the slashes, of which the text may have none.
fn parts(text: &str) -> (&str, &str, &str) {
    let slashed = text.rsplit_once('/').and_then(|(open, letters)| Some((open.rsplit_once('/')?, letters)));
    let is_letters = |end: &str| end.chars().all(|c| "ukhGHpDeI".contains(c));
    match (slashed, text.rsplit_once(':')) {
        (Some(((head, terms), letters)), _) => (head, terms, letters),
        (None, Some((head, letters))) if is_letters(letters) => (head, "", letters),
        _ => (text, "", ""),
    }
}
