//! Keeps the table of metrics by processor in `docs/metrics.md` in step with `tables/presets`. `make docs` rewrites it.

use std::path::Path;
use std::{env, fs};

use libpfm::metrics::Metrics;
use libpfm::{Host, Options, Pfm};

const START: &str = "<!-- Generated from tables/presets by `make docs`; do not edit. -->\n\n";
const HOSTS: &str = "broadwell-ep skylake-sp cascade-lake ice-lake-sp sapphire-rapids emerald-rapids granite-rapids \
    sierra-forest clearwater-forest skylake ice-lake tiger-lake alder-lake meteor-lake lunar-lake arrow-lake panther-lake \
    nova-lake naples rome milan genoa turin venice neoverse-n1 neoverse-n2 neoverse-n3 neoverse-v1 neoverse-v2 neoverse-v3 \
    grace vera ampereone a64fx monaka apple-m2-linux apple-m4 power10 visionfive2 p550 k1";

/// Each column's title, and for each of its metrics the word that stands for it.
const COLUMNS: [(&str, &str); 7] = [
    ("`flops`", "all=flops sp=flops_sp dp=flops_dp"),
    ("`memory_bandwidth`", "all=memory_bandwidth read=memory_read_bandwidth write=memory_write_bandwidth"),
    ("`power`", "package=package_power dram=dram_power"),
    ("`frequency`", "yes=frequency"),
    ("`mpki`", "l1d=l1d_mpki l2=l2_mpki l3=l3_mpki branch=branch_mpki dtlb=dtlb_mpki"),
    ("`topdown`", "yes=topdown_retiring"),
    (
        "`topdown2`",
        "heavy=topdown_heavy_operations branch=topdown_branch_mispredicts fetch=topdown_fetch_latency \
         memory=topdown_memory_bound",
    ),
];

fn row(host: &str) -> String {
    let pfm = Pfm::with(Host::named(host).unwrap(), &Options::default());
    let metrics = Metrics::new(&pfm);
    let cell = |members: &str| {
        let present =
            members.split(' ').filter_map(|it| it.split_once('=')).filter(|(_, name)| metrics.get(name).is_ok());
        let marked = |(word, name)| format!("{word}{}", if metrics.lacks(name).is_empty() { "" } else { "†" });
        Vec::from_iter(present.map(marked)).join(", ")
    };
    let presets = metrics.select(&format!("{}::presets", pfm.cores().unwrap()[0].name())).len();
    format!("| `{host}` | {} | {presets} |\n", COLUMNS.map(|(_, members)| cell(members)).join(" | "))
}

#[test]
fn the_table_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/metrics.md");
    let page = fs::read_to_string(&path).unwrap();
    let (before, rest) = page.split_once(START).unwrap();
    let after = &rest[rest.find("\n\n").unwrap() + 1..];
    let titles = COLUMNS.map(|(title, _)| title).join(" | ");
    let rows: String = HOSTS.split(' ').map(row).collect();
    let current =
        format!("{before}{START}| Host | {titles} | Presets |\n|{}\n{rows}{after}", "---|".repeat(COLUMNS.len() + 2));
    if env::var_os("PFM_UPDATE_DOCS").is_some() {
        fs::write(&path, &current).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == current, "docs/metrics.md is stale: run `make docs`");
}
