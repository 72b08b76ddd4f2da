//! Every listed name and every vendor's name, on every host.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use libpfm::{AttributeKind, ErrorKind, Layer, Levels, Pfm, Pmu};
use libpfm_tables::glob;

use crate::support::hosts::{host, host_names, root};

/// A row of a file in `exceptions/`: patterns for hosts and names, and the start of `VERDICT: REASON`.
struct Exception {
    hosts: String,
    names: String,
    finding: String,
}

fn exceptions() -> Vec<Exception> {
    let files = fs::read_dir(root().join("tests/drivers/exceptions")).unwrap();
    let text: String = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let row = |line: &str| {
        let [hosts, names, finding] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        Exception { hosts: hosts.to_owned(), names: names.to_owned(), finding: finding.to_owned() }
    };
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(row).collect()
}

/// A name that needs a node or a frequency gets one. Others that are incomplete by themselves are left out.
fn names_of(pfm: &Pfm, pmu: Pmu) -> Vec<String> {
    let mut names: Vec<_> = pmu.vendor_names().into_iter().map(|(name, _)| name).collect();
    for event in pmu.events() {
        let umasks = event.attributes(Layer::Raw).filter(|attribute| attribute.kind() == AttributeKind::Umask);
        names.extend(umasks.map(|umask| format!("{}:{}", event.name(), umask.name())));
        names.push(event.name().to_owned());
    }
    let is_incomplete = |name: &String| pfm.encode(name).is_err_and(|error| error.kind() != ErrorKind::NotSupported);
    let spellings = |name: String| ["", ":nf=1", ":ff=32"].map(|filter| format!("{}::{name}{filter}", pmu.name()));
    names.into_iter().filter_map(|name| spellings(name).into_iter().find(|name| !is_incomplete(name))).collect()
}

/// `PFM_TEST_HOSTS` may list the starts of the hosts' names.
#[test]
fn no_name_is_refused_or_miscounts_without_a_stated_reason() {
    let starts = std::env::var("PFM_TEST_HOSTS").unwrap_or_default();
    let (exceptions, mut used) = (exceptions(), BTreeSet::new());
    let (mut verdicts, mut unexpected) = (BTreeMap::<_, usize>::new(), BTreeMap::<_, Vec<_>>::new());
    for name in host_names().iter().filter(|name| starts.split(',').any(|start| name.starts_with(start))) {
        let (pfm, mut families) = (host(name), BTreeSet::new());
        // The boxes of a family have the same table and the same driver. The generic events are no host's own.
        let family = |pmu: &Pmu| pmu.name().trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
        let is_wanted = |pmu: &Pmu| !pmu.name().starts_with("perf") && (pmu.is_core() || families.insert(family(pmu)));
        let names: Vec<_> = pfm.pmus().filter(is_wanted).flat_map(|pmu| names_of(&pfm, pmu)).collect();
        for event in names.chunks(300).flat_map(|names| pfm.check(names.join(","), Levels::default()).unwrap()) {
            *verdicts.entry(event.check.verdict).or_default() += 1;
            if event.check.verdict.is_bad() {
                let reason = event.check.reason.rsplit("`: ").next().unwrap();
                let finding = format!("{}: {reason}", event.check.verdict);
                let fits = |patterns: &str, text| patterns.split(' ').any(|pattern| glob::matches(pattern, text));
                let covers = |it: &Exception| {
                    finding.starts_with(&it.finding) && fits(&it.hosts, name) && fits(&it.names, &event.name)
                };
                match exceptions.iter().position(covers) {
                    Some(row) => drop(used.insert(row)),
                    None => unexpected.entry((name.clone(), finding)).or_default().push(event.name),
                }
            }
        }
    }
    println!("{verdicts:?}");
    for ((host, finding), names) in &unexpected {
        println!("{host}: {finding}: {} names, as {:?}", names.len(), &names[..names.len().min(4)]);
    }
    assert!(!verdicts.is_empty() && unexpected.is_empty());
    let unused = exceptions.iter().enumerate().find(|(row, _)| starts.is_empty() && !used.contains(row));
    assert_eq!(unused.map(|(_, exception)| &exception.names), None, "an exception covers no name");
}
