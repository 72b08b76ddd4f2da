//! What the tests ask of a host, in forms that are short to compare.

use libpfm::{ErrorKind, Levels, PerfAttr, Pfm, Pmu, PmuKind};

/// The PMU of type core. PAPI needs exactly one beside the two that it ignores, with an id that old clients reach.
#[track_caller]
pub fn core(pfm: &Pfm) -> Pmu<'_> {
    let is_ignored = |pmu: &Pmu| ["ix86arch", "amd64_fam17h"].contains(&pmu.name());
    let cores: Vec<_> = pfm.pmus().filter(|pmu| pmu.kind() == PmuKind::Core && !is_ignored(pmu)).collect();
    assert!(cores.len() == 1 && cores[0].id() < 700, "{cores:?}");
    cores[0]
}

/// `attr.type` and `attr.config`.
pub fn encode(pfm: &Pfm, event: &str) -> Result<(u32, u64), ErrorKind> {
    pfm.encode(event).map(|encoding| (encoding.attr().type_, encoding.attr().config)).map_err(|error| error.kind())
}

/// The `exclude_` bits that an event gets, by name.
#[track_caller]
pub fn excluded(pfm: &Pfm, event: &str) -> String {
    exclude_bits(pfm.encode(event).unwrap().attr())
}

/// The same for an event that stands in a list.
#[track_caller]
pub fn excluded_in_list(pfm: &Pfm, event: &str) -> String {
    exclude_bits(pfm.event_list(event, Levels::default()).unwrap()[0].encoding.attr())
}

/// The position, leader, device, type and config of each counter of a list.
#[track_caller]
pub fn summary<'a>(pfm: &'a Pfm, list: &str) -> Vec<(usize, usize, &'a str, u32, u64)> {
    let counters = pfm.event_list(list, Levels::default()).unwrap();
    let row = |counter: libpfm::Counter<'a>| {
        let attr = counter.encoding.attr();
        (counter.position, counter.leader, counter.device.unwrap_or("-"), attr.type_, attr.config)
    };
    counters.into_iter().map(row).collect()
}

fn exclude_bits(attr: &PerfAttr) -> String {
    let bits = [
        (attr.exclude_user, "user"),
        (attr.exclude_kernel, "kernel"),
        (attr.exclude_hv, "hv"),
        (attr.exclude_idle, "idle"),
        (attr.exclude_host, "host"),
        (attr.exclude_guest, "guest"),
    ];
    Vec::from_iter(bits.iter().filter(|bit| bit.0).map(|bit| bit.1)).join(" ")
}

pub fn listed(pmu: Pmu<'_>) -> Vec<&str> {
    pmu.events().map(|event| event.name()).collect()
}

/// The PMU that counts an event, and its `config`.
pub fn pmu_and_config<'a>(pfm: &'a Pfm, event: &str) -> Result<(&'a str, u64), ErrorKind> {
    let encoding = pfm.encode(event).map_err(|error| error.kind())?;
    Ok((encoding.event().pmu().name(), encoding.attr().config))
}

#[track_caller]
pub fn perf_type(pfm: &Pfm, event: &str) -> u32 {
    pfm.encode(event).unwrap().attr().type_
}

/// The type, and `config` to `config3`.
#[track_caller]
pub fn words(pfm: &Pfm, text: &str) -> (u32, [u64; 4]) {
    let attr = *pfm.encode(text).unwrap().attr();
    (attr.type_, [attr.config, attr.config1, attr.config2, attr.config3])
}

#[track_caller]
pub fn refusal(pfm: &Pfm, text: &str) -> ErrorKind {
    pfm.encode(text).expect_err(text).kind()
}
