//! What stands in the way of counting, each with its remedy.

use libpfm::{Layer, Pfm, PmuKind, System};

use super::trials::{Reach, Trial};

pub struct Problem {
    /// A word for programs.
    pub id: &'static str,
    pub summary: String,
    pub remedy: String,
}

fn problem(id: &'static str, summary: impl Into<String>, remedy: impl Into<String>) -> Problem {
    Problem { id, summary: summary.into(), remedy: remedy.into() }
}

pub fn find(pfm: &Pfm, trials: &[Trial]) -> Vec<Problem> {
    let from_options =
        pfm.warnings().iter().map(|warning| problem("options", warning, "Correct the variable, or unset it."));
    if pfm.host().system() != System::Linux {
        return from_options.chain([not_linux(pfm)]).chain(no_table(pfm)).collect();
    }
    let checks = [
        no_perf_events(pfm, trials),
        permission(pfm, trials),
        no_core_device(pfm),
        no_table(pfm),
        legacy_driver(pfm),
        no_filter(pfm),
        differing_harts(pfm),
        watchdog(pfm),
        no_tracepoints(pfm),
    ];
    from_options.chain(checks.into_iter().flatten()).collect()
}

fn not_linux(pfm: &Pfm) -> Problem {
    problem(
        "not_linux",
        format!("Counting needs Linux: on {}, events are named, checked and planned", pfm.host().system()),
        "`pfm export` writes them for the system's own tools. With `--host NAME`, prepare a measurement for Linux.",
    )
}

fn no_perf_events(pfm: &Pfm, trials: &[Trial]) -> Option<Problem> {
    let is_missing = !pfm.supports(Layer::PerfEvent) || trials.iter().any(|trial| trial.errno == Some(libc::ENOSYS));
    is_missing.then(|| {
        problem(
            "no_perf_events",
            "There is no perf_event_open here",
            "Boot a kernel with CONFIG_PERF_EVENTS, or leave the emulator or sandbox that hides the call.",
        )
    })
}

/// On this machine the trials decide, as root and CAP_PERFMON pass any level.
fn permission(pfm: &Pfm, trials: &[Trial]) -> Option<Problem> {
    let level = pfm.host().perf_event_paranoid();
    let forbidden_by_level = match level {
        Some(3..) => Some(Reach::UserCode),
        Some(2) => Some(Reach::Kernel),
        Some(1) => Some(Reach::WholeCpu),
        _ => None,
    };
    let is_forbidden = |trial: &&Trial| matches!(trial.errno, Some(libc::EACCES | libc::EPERM));
    let reach = if pfm.host().is_live() { trials.iter().find(is_forbidden)?.reach } else { forbidden_by_level? };
    if Some(reach) != forbidden_by_level {
        return Some(problem(
            "sandbox",
            "A sandbox or security module forbids perf_event_open",
            "Start the container with `--cap-add PERFMON`, or allow the call in its seccomp profile or SELinux policy.",
        ));
    }
    let what = match reach {
        Reach::UserCode => "count nothing",
        Reach::Kernel => "count only user code, and no uncore event",
        Reach::WholeCpu => "count neither whole CPUs nor uncore events",
    };
    Some(problem(
        "paranoid",
        format!("perf_event_paranoid is {}: without privileges, users can {what}", level?),
        "Run `sudo sysctl kernel.perf_event_paranoid=N`, where 2 allows user code, 1 the kernel too, and 0 whole CPUs \
         and the uncore; or give the program CAP_PERFMON.",
    ))
}

fn no_core_device(pfm: &Pfm) -> Option<Problem> {
    let detection = pfm.detection();
    if detection.has_core_device || !pfm.supports(Layer::PerfEvent) {
        return None;
    }
    let pass_it_through = "have the hypervisor pass the PMU through (QEMU: `-cpu host,pmu=on`), or choose a cloud \
        instance that has one. Software events count without it.";
    Some(if detection.is_guest {
        problem(
            "no_pmu",
            "This virtual machine has no PMU: hardware events encode, but do not open",
            format!("To count them, {pass_it_through}"),
        )
    } else {
        problem(
            "no_pmu",
            "The kernel shows no PMU for the cores: hardware events encode, but may not open",
            format!(
                "Check that /sys is mounted and what `dmesg` says of the PMU. In a virtual machine, {pass_it_through}"
            ),
        )
    })
}

fn no_table(pfm: &Pfm) -> Option<Problem> {
    // IBM Z's table goes with the counter facility, so without that no table is missing.
    let detection = pfm.detection();
    if detection.arch == "s390x" && !detection.has_core_device {
        return None;
    }
    let has_core = pfm.pmus().any(|pmu| pmu.is_core() || pmu.kind() == PmuKind::Unknown);
    let summary = match pfm.pmus().find(|pmu| pmu.is_fallback()) {
        Some(pmu) => format!("No table knows this processor: {} has only the events that are guaranteed", pmu.name()),
        None if has_core => return None,
        None => "No PMU was detected for this processor".to_owned(),
    };
    let remedy = "Use the generic events, or raw ones such as r1c2. For the vendor's names, point LIBPFM_EVENT_PATH at \
        tools/perf/pmu-events of a newer Linux or, on Arm, at a folder with Arm's file for the core.";
    Some(problem("no_table", summary, remedy))
}

fn legacy_driver(pfm: &Pfm) -> Option<Problem> {
    pfm.detection().has_legacy_driver.then(|| {
        problem(
            "legacy_driver",
            "The kernel uses RISC-V's legacy driver: only cycles and instructions count, and they cover the kernel too",
            "For other events, boot firmware with SBI's PMU extension and a kernel with CONFIG_RISCV_PMU_SBI.",
        )
    })
}

fn differing_harts(pfm: &Pfm) -> Option<Problem> {
    let kinds = pfm.detection().differing_harts;
    let (_, first) = kinds.first()?;
    let all: Vec<_> = kinds.iter().map(|(pmu, cpus)| format!("{pmu} on CPUs {cpus}")).collect();
    Some(problem(
        "differing_harts",
        format!("The harts differ in their events, but share one device: {}", all.join(", ")),
        format!("Pin the task to one kind, as with `taskset -c {first}`. `pfm check` says which events need that."),
    ))
}

fn no_filter(pfm: &Pfm) -> Option<Problem> {
    (!pfm.detection().can_filter).then(|| {
        problem(
            "no_filter",
            "This core cannot filter: an event counts user code and the kernel, even with :u or :k",
            "Counting the kernel needs `sudo sysctl kernel.perf_event_paranoid=1`. To filter or to sample, a RISC-V \
             core needs the Sscofpmf extension.",
        )
    })
}

fn watchdog(pfm: &Pfm) -> Option<Problem> {
    (pfm.detection().has_core_device && pfm.host().has_nmi_watchdog()?).then(|| {
        problem(
            "watchdog",
            "The NMI watchdog may hold one counter: a group that needs them all would never run",
            "Run `sudo sysctl kernel.nmi_watchdog=0` while you measure.",
        )
    })
}

fn no_tracepoints(pfm: &Pfm) -> Option<Problem> {
    let is_hidden = pfm.host().is_live() && pfm.supports(Layer::PerfEvent) && pfm.find("sched").is_err();
    is_hidden.then(|| {
        problem(
            "no_tracepoints",
            "Tracepoints have no names: tracefs is not mounted, or not readable",
            "If you need them, run `sudo mount -t tracefs tracefs /sys/kernel/tracing`, and count as root.",
        )
    })
}
