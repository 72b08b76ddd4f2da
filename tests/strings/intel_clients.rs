//! The boxes of Intel's client processors, against the devices and formats that Linux gives them.

use libpfm::{ErrorKind, Layer, Pfm, Pmu};

use crate::support::answers::{refusal, words};
use crate::support::hosts::{host, snapshot};

const HOSTS: &str = "snb ivb hsw rkl bdw-uncore skl-uncore icl-uncore tgl-uncore adl-uncore adl-n-uncore rpl-uncore \
                     mtl-uncore arl-uncore arl-h-uncore lnl-uncore ptl-uncore nvl-uncore";

fn hosts() -> impl Iterator<Item = String> {
    HOSTS.split_whitespace().map(|name| format!("intel-{name}"))
}

fn boxes(pfm: &Pfm) -> Vec<Pmu<'_>> {
    let boxes: Vec<_> = pfm.pmus().filter(|pmu| pmu.name().contains("_unc_")).collect();
    assert!(!boxes.is_empty());
    boxes
}

#[test]
fn every_vendors_name_encodes_on_its_boxes_device() {
    for name in hosts() {
        let (pfm, devices) = (host(&name), snapshot(&name)["devices"].take());
        let device_of = |text: &str| {
            let wanted = words(&pfm, text).0.to_string();
            devices.as_object().unwrap().iter().find(|(_, device)| device["type"] == *wanted).unwrap().0.clone()
        };
        for pmu in boxes(&pfm) {
            for (event, _) in pmu.vendor_names() {
                let device = device_of(&format!("{}::{event}", pmu.name()));
                if event == "UNC_CLOCK.SOCKET" {
                    assert!(devices[&device]["events/clockticks"].is_string(), "{name}: {device}");
                } else {
                    assert_eq!(Some(&*device), pmu.device_name(), "{name}: {event}");
                }
            }
        }
    }
    assert_eq!(refusal(&host("intel-lnl-uncore"), "UNC_CLOCK.SOCKET"), ErrorKind::NotFound);
}

#[test]
fn modifiers_and_counters_are_the_drivers() {
    for name in hosts() {
        let (pfm, devices) = (host(&name), snapshot(&name)["devices"].take());
        // libpfm4's own boxes keep what it says of them.
        for pmu in boxes(&pfm).into_iter().filter(|pmu| pmu.id() > 700 && pmu.counters() > 0) {
            let device = &devices[pmu.device_name().unwrap()];
            let format = |names: &[&str]| names.iter().find_map(|name| device[format!("format/{name}")].as_str());
            let event = pmu.events().next().unwrap();
            let has = |name| event.attributes(Layer::Raw).any(|attribute| attribute.name() == name);
            let threshold = format(&["cmask", "threshold", "thresh"]);
            let offered = [format(&["edge"]), format(&["inv"]), threshold].map(|format| format.is_some());
            assert_eq!(["e", "i", "t"].map(has), offered, "{name}: {}", pmu.name());
            if let Some(bits) = threshold {
                let most = (1u64 << (bits.strip_prefix("config:24-").unwrap().parse::<u32>().unwrap() - 23)) - 1;
                let mut names = pmu.vendor_names().into_iter().map(|(name, _)| format!("{}::{name}", pmu.name()));
                // Neither the fixed counter nor a name with a threshold of its own takes one.
                let is_open = |config: u64| config != 0xff && config >> 24 == 0;
                let text = names.find(|text| is_open(words(&pfm, text).1[0])).unwrap();
                assert_eq!(words(&pfm, &format!("{text}:t={most}")).1[0] >> 24, most, "{text}");
                assert_eq!(refusal(&pfm, &format!("{text}:t={}", most + 1)), ErrorKind::AttributeValue, "{text}");
            }
            // Linux and Intel disagree on Skylake's C-box, so its driver's rule has no number.
            let expected = Some(pmu.counters()).filter(|_| !pmu.name().starts_with("skl_unc_cbo"));
            let general = pfm.counters_of(pmu).unwrap().map(|counters| counters.general().count_ones());
            assert_eq!(general, expected, "{name}: {}", pmu.name());
        }
    }
}
