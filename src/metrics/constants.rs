//! The facts about a host that formulas name as `#constants`.

use std::collections::BTreeSet;

use libpfm_tables::{Arch, parse_number};

use super::target::Target;
use crate::host::{Host, cpu_list};
use crate::machine::{has_smt, value_of};

const CPUS: &str = "/sys/devices/system/cpu";

/// The value of the constant `name`, which is in lower case, if the host tells.
pub(super) fn value(target: &Target, name: &str, pmu: Option<&str>) -> Option<f64> {
    let host = target.pmus.kernel().host();
    let number =
        |file: &str| parse_number(&host.read_value(&format!("{CPUS}/{file}")).ok()??).map(|number| number as f64);
    let count = |list: &str| cpu_list(&host.read_value(list).ok()??).map(|members| members.len() as f64);
    match name {
        // Counting follows a task, unless the caller sets these.
        "core_wide" | "target_cpu" => Some(0.0),
        "has_pmem" => Some(f64::from(u8::from(host.exists("/sys/firmware/acpi/tables/NFIT").ok()?))),
        "smt_on" => Some(f64::from(u8::from(has_smt(host).ok()??))),
        "num_cpus" => count(&format!("{CPUS}/present")),
        "num_cpus_online" => count(&format!("{CPUS}/online")),
        "num_counters" => Some(target.core(pmu)?.counters.into()),
        "num_core_kinds" => Some(target.cores.len() as f64),
        "num_nodes" => count("/sys/devices/system/node/online"),
        "num_packages" => distinct(host, &["physical_package_id"]),
        "num_dies" => distinct(host, &["physical_package_id", "die_id"]),
        "num_cores" => distinct(host, &["thread_siblings_list"]),
        "slots" => {
            let device = target.core(pmu)?.device?;
            parse_number(&device.read("caps/slots").ok()??).filter(|&slots| slots > 0).map(|slots| slots as f64)
        }
        "system_tsc_freq" => tsc_frequency(host),
        "max_cpu_freq" => {
            let kilohertz = number("cpu0/cpufreq/cpuinfo_max_freq");
            kilohertz.map(|kilohertz| kilohertz * 1e3).or_else(|| Some(cpuinfo(host, "cpu MHz")? * 1e6))
        }
        _ => None,
    }
}

/// How many different contents the online CPUs have in these files of their topology. The first file must be there.
fn distinct(host: &Host, files: &[&str]) -> Option<f64> {
    let mut seen = BTreeSet::new();
    for cpu in host.online_cpus()? {
        let read = |file: &&str| host.read_value(&format!("{CPUS}/cpu{cpu}/topology/{file}"));
        let contents = files.iter().map(read).collect::<Result<Vec<_>, _>>().ok()?;
        contents.first()?.as_ref()?;
        seen.insert(contents);
    }
    Some(seen.len() as f64)
}

/// In hertz.
fn tsc_frequency(host: &Host) -> Option<f64> {
    const TSC_LEAF: u32 = 0x15;
    if !matches!(host.arch(), Arch::X86_64 | Arch::I686) {
        return None;
    }
    match (host.cpuid(0, 0)[0] >= TSC_LEAF).then(|| host.cpuid(TSC_LEAF, 0)) {
        Some([denominator @ (1..), numerator @ (1..), crystal @ (1..), _]) => {
            Some(f64::from(crystal) * f64::from(numerator) / f64::from(denominator))
        }
        // On x86, Linux derives this figure from the TSC: it is twice the megahertz.
        _ => cpuinfo(host, "bogomips").map(|bogomips| bogomips * 0.5e6),
    }
}

fn cpuinfo(host: &Host, key: &str) -> Option<f64> {
    value_of(&host.read("/proc/cpuinfo").ok()??, key)?.parse().ok()
}
