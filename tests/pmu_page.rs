//! Keeps `docs/pmus.md` in step with the tables. `make docs` rewrites it.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use libpfm::{Model, Options, Pfm, PmuKind};
use libpfm_tables::rows::NONE;
use libpfm_tables::{Arch, Catalog, PmuFlags, Source, compile};

const HEAD: &str = "# Supported PMUs

<!-- Generated from tables/ by `make docs`; do not edit. -->

Each architecture's PMUs, in the order in which they are searched. `N` is the number of a box. *Id* is libpfm4's; the others get
one at initialisation. *Events* is the most that the PMU lists on any of its processors, umasks not counted. Beside these,
every device in sysfs that lists events and has no table is a PMU under its own name. `pfm pmus` shows those of one machine.
To start from a processor or a board, see [the last table](#by-processor-and-board).

**None of these has been counted on hardware by this project.** The encodings are held to libpfm4's answers, the vendors' files and
Linux's drivers. Only emulated Arm and RISC-V cores and the kernel's own events have [counted](cross-testing.md).
";

const BY_MODEL: &str = "
## By processor and board

Each name works with [`--host`](hosts.md). *Events* are those that the biggest core's PMU lists there, and *Boxes* the number of other PMUs
in the model.

| Name | System | Cores, biggest first | Events | Boxes |
|---|---|---|---|---|
";

const SECTIONS: [(&str, &[Arch]); 8] = [
    ("x86", &[Arch::X86_64, Arch::I686]),
    ("Arm", &[Arch::Aarch64, Arch::Arm]),
    ("POWER", &[Arch::Power]),
    ("IBM Z", &[Arch::S390x]),
    ("RISC-V", &[Arch::Riscv]),
    ("LoongArch", &[Arch::Loongarch]),
    ("SPARC and MIPS", &[Arch::Sparc, Arch::Mips]),
    ("Other architectures", &[Arch::Other]),
];

fn page(catalog: &Catalog) -> String {
    let mut page = HEAD.to_owned();
    let everywhere = |pmu: &&libpfm_tables::rows::PmuRow| Arch::ALL.iter().all(|arch| pmu.runs_on(*arch));
    let own = SECTIONS.map(|(title, arches)| {
        (
            title,
            catalog
                .pmus
                .iter()
                .filter(|pmu| !everywhere(pmu) && arches.iter().any(|arch| pmu.runs_on(*arch)))
                .collect::<Vec<_>>(),
        )
    });
    for (title, pmus) in [("Everywhere", catalog.pmus.iter().filter(everywhere).collect())].into_iter().chain(own) {
        write!(page, "\n## {title}\n\n| PMU | Id | Type | Events | Description |\n|---|---|---|---|---|\n").unwrap();
        for pmu in pmus {
            let listed = |table: u16| if table == NONE { 0 } else { catalog.tables[usize::from(table)].listed.get() };
            let is_from_device = pmu.flags().contains(PmuFlags::NAMES_FROM_DEVICE);
            let events = catalog
                .rules_of(pmu)
                .iter()
                .map(|rule| listed(rule.table.get()) + if is_from_device { 0 } else { listed(rule.extension.get()) })
                .max()
                .unwrap();
            let more = if is_from_device { ", and its device's" } else { "" };
            let ids = match &catalog.box_ids[pmu.ids.range()] {
                [] => String::new(),
                [id] => id.to_string(),
                [first, .., last] => format!("{first} to {last}"),
            };
            let kind = if pmu.flags().contains(PmuFlags::FALLBACK) { "fallback core" } else { pmu.pmu_type().word() };
            let [name, label] =
                [catalog.name(pmu.name), catalog.text(pmu.label).as_str()].map(|text| text.replace('#', "N"));
            writeln!(page, "| `{name}` | {ids} | {kind} | {events}{more} | {label} |").unwrap();
        }
    }
    page
}

fn by_model() -> String {
    let row = |model: Model| {
        let pfm = Pfm::with(model.host().unwrap(), &Options::default());
        let (cores, boxes) = (pfm.cores().unwrap(), pfm.pmus().filter(|pmu| pmu.kind() == PmuKind::Uncore).count());
        // The PPC970s are not of the type core.
        let cores = if cores.is_empty() { pfm.pmus().take(1).collect() } else { cores };
        let names = cores.iter().map(|core| format!("`{}`", core.name())).collect::<Vec<_>>().join(", ");
        let boxes = if boxes == 0 { String::new() } else { boxes.to_string() };
        format!("| `{}` | {} | {names} | {} | {boxes} |\n", model.name(), model.description(), cores[0].event_count())
    };
    [BY_MODEL.to_owned()].into_iter().chain(Model::all().into_iter().map(row)).collect()
}

#[test]
fn the_page_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut source = Source::default();
    source.parse_folder(&root.join("tables")).unwrap();
    let (path, page) = (root.join("docs/pmus.md"), page(&compile(&source).unwrap()) + &by_model());
    if env::var_os("PFM_UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "docs/pmus.md is stale: run `make docs`");
}
