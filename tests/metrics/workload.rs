//! One made-up workload runs on every named host, and the built-in metrics must give it back.
//!
//! The counts come from what each event encodes to, by the kernel's own names in sysfs where it has them, so that no
//! name or weight is shared with `tables/presets`.

use std::collections::{BTreeMap, BTreeSet};

use libpfm::metrics::{Definition, Metrics};
use libpfm::{Host, Model, Options, PerfAttr, Pfm};
use serde_json::Value;

const SECONDS: f64 = 2.0;
const READ: f64 = 48e9;
const WRITTEN: f64 = 16e9;
const SINGLE: f64 = 96e9;
const DOUBLE: f64 = 32e9;
const PACKAGE_JOULES: f64 = 500.0;
const MEMORY_JOULES: f64 = 60.0;

const EXPECTED: [(&str, f64); 11] = [
    ("memory_bandwidth", 32_000.0),
    ("memory_read_bandwidth", 24_000.0),
    ("memory_write_bandwidth", 8_000.0),
    ("flops", 64_000.0),
    ("flops_sp", 48_000.0),
    ("flops_dp", 16_000.0),
    ("operational_intensity", 2.0),
    ("package_power", 250.0),
    ("dram_power", 30.0),
    ("package_energy", 500.0),
    ("dram_energy", 60.0),
];

/// The start of a device's name, its events, and how much of the amount one count is.
type Meter = (&'static str, &'static str, f64);

const READS: [Meter; 4] = [
    ("uncore_imc", "cas_count_read cas_count_read_sch0 cas_count_read_sch1 data_reads data_read", 64.0),
    ("uncore_hbm", "event=0x5,umask=0xcf", 64.0),
    ("amd_umc", "event=0xa,rdwrmask=1", 64.0),
    ("nvidia_scf", "cmem_rd_data", 32.0),
];
const WRITES: [Meter; 4] = [
    ("uncore_imc", "cas_count_write cas_count_write_sch0 cas_count_write_sch1 data_writes data_write", 64.0),
    ("uncore_hbm", "event=0x5,umask=0xf0", 64.0),
    ("amd_umc", "event=0xa,rdwrmask=2", 64.0),
    ("nvidia_scf", "cmem_wr_total_bytes", 1.0),
];
const ZEN_CHANNELS: &str = "event=0x7,umask=0x38 event=0x47,umask=0x38 event=0x87,umask=0x38 event=0xc7,umask=0x38 \
    event=0x107,umask=0x38 event=0x147,umask=0x38 event=0x187,umask=0x38 event=0x1c7,umask=0x38";
const JOULES_IN_A_COUNT: f64 = 1.0 / (1_u64 << 32) as f64;

/// What each box counts, under its type and config. An amount is spread evenly over all that can count it.
fn counts_of_boxes(pfm: &Pfm) -> BTreeMap<(u32, u64), f64> {
    let snapshot: Value = serde_json::from_str(&pfm.host().to_snapshot()).unwrap();
    let devices: Vec<_> = snapshot["devices"].as_object().into_iter().flat_map(|devices| devices.keys()).collect();
    let amounts: [(&[Meter], f64); 5] = [
        (&READS, READ),
        (&WRITES, WRITTEN),
        (&[("amd_df", ZEN_CHANNELS, 64.0)], READ + WRITTEN),
        (&[("power", "energy-pkg", JOULES_IN_A_COUNT)], PACKAGE_JOULES),
        (&[("power", "energy-ram", JOULES_IN_A_COUNT)], MEMORY_JOULES),
    ];
    let mut counts = BTreeMap::new();
    for (meters, amount) in amounts {
        let mut counters = Vec::new();
        for (family, events, step) in meters {
            for device in devices.iter().filter(|device| device.starts_with(family)) {
                let encoded = events.split(' ').filter_map(|event| pfm.encode(format!("{device}/{event}/")).ok());
                counters.extend(encoded.map(|it| ((it.attr().type_, it.attr().config), step)));
            }
        }
        counts.extend(counters.iter().map(|(counter, step)| (*counter, amount / counters.len() as f64 / *step)));
    }
    counts
}

/// What a core counts. The operations are spread evenly over its widths or kinds.
fn count_of_core(pmu: &str, config: u64) -> Option<f64> {
    let (code, umask) = (config & 0xff, config >> 8 & 0xff);
    let sum_of_bits = |count: &dyn Fn(u64) -> f64| (0..8).filter(|bit| umask >> bit & 1 == 1).map(count).sum::<f64>();
    if pmu.starts_with("arm_") {
        return count_of_arm(pmu, config);
    }
    Some(match (pmu, code) {
        ("amd64_fam17h_zen1", 0x03) => sum_of_bits(&|bit| if bit < 4 { SINGLE } else { DOUBLE } / 4.0),
        (_, 0x03) if pmu.starts_with("amd") => {
            let of_precision = [SINGLE + DOUBLE, 0.0, SINGLE / 2.0, SINGLE / 2.0, DOUBLE / 2.0, DOUBLE / 2.0];
            sum_of_bits(&|bit| if bit < 4 { of_precision[umask as usize >> 5] / 4.0 } else { 0.0 })
        }
        // SiFive's bits 21 to 24 count additions, multiplications, fused multiply-adds and divisions.
        (_, 0) if pmu.starts_with("riscv_sifive") => {
            let instructions = |bit| (SINGLE + DOUBLE) / if bit == 23 { 8.0 } else { 4.0 };
            (21..=24).filter(|bit| config >> bit & 1 == 1).map(instructions).sum()
        }
        // Intel's big cores have a bit for scalar doubles, one for scalar singles, and so on for each width.
        (_, 0xc7) => {
            let widths =
                if ["skx", "clx", "icl", "icx", "spr", "emr", "gnr", "nvl_cyc"].contains(&pmu) { 4 } else { 3 };
            let elements = [1.0, 1.0, 2.0, 4.0, 4.0, 8.0, 8.0, 16.0];
            let operations = |bit| if bit / 2 < widths { [DOUBLE, SINGLE][bit as usize % 2] } else { 0.0 };
            sum_of_bits(&|bit| operations(bit) / widths as f64 / elements[bit as usize])
        }
        (_, 0xc8) => sum_of_bits(&|bit| [DOUBLE, SINGLE][bit as usize]),
        _ => return None,
    })
}

/// Half of the operations are SVE's, whose events count as if a vector had 128 bits.
fn count_of_arm(pmu: &str, config: u64) -> Option<f64> {
    let bits = [("arm_a64fx", 512.0), ("arm_v1", 256.0)].iter().find(|it| it.0 == pmu).map_or(128.0, |it| it.1);
    let operations = |all: f64| if config & 1 == 0 { all / 2.0 * 128.0 / bits } else { all / 2.0 };
    Some(match config {
        0x80c0 | 0x80c1 => operations(SINGLE + DOUBLE),
        0x80c4 | 0x80c5 => operations(SINGLE),
        0x80c6 | 0x80c7 => operations(DOUBLE),
        // A64FX's refills, of which 3,000 were for a line that was already on its way, and its write-backs.
        0x17 => READ / 256.0 + 3000.0,
        0x325 => 1000.0,
        0x326 => 2000.0,
        0x18 => WRITTEN / 256.0,
        _ => return None,
    })
}

fn measure(pfm: &Pfm, metrics: &Metrics, definition: &Definition, boxes: &BTreeMap<(u32, u64), f64>) -> f64 {
    let metric = metrics.resolve(definition).unwrap();
    let count = |name: &str| {
        let encoding = pfm.encode(name).unwrap();
        let (&PerfAttr { type_, config, .. }, pmu) = (encoding.attr(), encoding.event().pmu().name());
        let count = boxes.get(&(type_, config)).copied().or_else(|| count_of_core(pmu, config));
        count.unwrap_or_else(|| panic!("the workload does not know {name}, which is {config:#x}"))
    };
    metric.value(&Vec::from_iter(metric.events().iter().map(|event| count(event.name()))), SECONDS).unwrap()
}

#[test]
fn every_processor_gives_the_workload_back() {
    let mut measured = BTreeSet::new();
    for model in Model::all() {
        let pfm = Pfm::with(Host::named(model.name()).unwrap(), &Options::default());
        let (metrics, boxes) = (Metrics::new(&pfm), counts_of_boxes(&pfm));
        for (name, expected) in EXPECTED {
            for definition in metrics.select(name) {
                let value = measure(&pfm, &metrics, definition, &boxes);
                assert!(
                    (value / expected - 1.0).abs() < 1e-9,
                    "{}: {} is {value}",
                    model.name(),
                    metrics.label(definition)
                );
                measured.insert((model.name().to_owned(), name));
            }
        }
    }
    let with_roofline = "skylake-sp cascade-lake ice-lake-sp sapphire-rapids sapphire-rapids-hbm emerald-rapids \
        granite-rapids sierra-forest clearwater-forest skylake ice-lake tiger-lake alder-lake meteor-lake lunar-lake \
        arrow-lake panther-lake nova-lake rome milan genoa turin venice grace a64fx";
    for host in with_roofline.split(' ') {
        let has = |name| measured.contains(&(host.to_owned(), name));
        assert!(["flops", "memory_bandwidth", "operational_intensity"].map(has) == [true; 3], "{host}");
        assert_eq!(has("package_power"), !["grace", "a64fx"].contains(&host), "{host}");
    }
}
