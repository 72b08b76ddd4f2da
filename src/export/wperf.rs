//! The list of events that WindowsPerf takes.

use libpfm_tables::Encoder;

use super::item::{Item, is_apples};
use super::result::Export;
use crate::driver::Checker;
use crate::error::Error;
use crate::host::System;
use crate::pmu::PmuSet;

pub(super) fn export(pmus: &PmuSet, items: &[Item]) -> Result<Export, Error> {
    let (mut windows, mut export) = (Checker::under(System::Windows, pmus), Export::default());
    let (common, _) = pmus.builtin().list_named("arm/common").unwrap_or_default();
    for item in items {
        if item.core.encoder() != Encoder::Arm || is_apples(pmus) {
            return Err(
                item.refuse("wperf is for cores with Arm's own PMU; for Intel's and AMD's, use the format wprp")
            );
        }
        if item.attr.exclude_user || item.attr.exclude_kernel {
            return Err(
                item.refuse("wperf has no level for one event: it counts user code, and with -k the kernel too")
            );
        }
        item.check(&mut windows, &item.attr)?;
        // A core may give a common code another meaning, so only the common name shows that wperf has the same in mind.
        let (event, code) = (item.counter.encoding.event(), item.attr.config);
        let is_perfs = event.pmu().encoder() == Encoder::Perf && item.counter.encoding.is_from_table();
        let row =
            common.iter().find(|row| row.config == code && (is_perfs || row.name.eq_ignore_ascii_case(event.name())));
        let name = row.map_or_else(|| format!("r{code:x}"), |row| row.name.to_ascii_lowercase());
        export.events.push(item.spelled(match item.attr.sample_period {
            0 => name,
            period => format!("{name}:{period}"),
        }));
    }
    let mut names = export.events.iter().filter_map(|event| event.spelling.as_deref());
    let groups = items.chunk_by(|a, b| a.counter.group == b.counter.group).map(|members| {
        let list = Vec::from_iter(names.by_ref().take(members.len())).join(",");
        if members[0].counter.group.is_some() { format!("{{{list}}}") } else { list }
    });
    export.text = Vec::from_iter(groups).join(",") + "\n";
    export.notes.push("wperf counts only user code, unless it is given -k".to_owned());
    Ok(export)
}
