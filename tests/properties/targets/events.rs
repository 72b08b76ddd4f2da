//! Event strings and lists, in libpfm4's grammar, the vendors' and perf's.

use std::sync::LazyLock;

use libpfm::{Levels, Pfm};

use super::Target;
use super::inputs::{nth_event, pick, spell};
use super::invariants::check_string;
use super::support::hosts::{detect, snapshot};

pub const EVENTS: Target = Target { name: "events", check, seeds };

/// Between them they have every encoder.
const HOSTS: &str = "sysfs-formats intel-adl intel-hswep intel-skx intel-p4-prescott amd-fam15h-interlagos \
    arm-biglittle-rk3588 ibm-power7-torrent ibm-z16 riscv-sifive-u74 sparc-niagara2 mips-74k";

/// See [`spell`] for the bytes that stand for names.
const PATTERNS: &[u8] = b"\x02 \x01::\x02:\x80:u \x02.\x81:\xc2=1:k=0 \x02:0x41:c=2:period=1000 \x02:\x80:upp \
    \x03/event=0x3c,umask=1|2,name='a,b'/uk \x03/\x02,period=5/ \x03// cycles:GH L1-dcache-load-misses:D r1a8:I \
    4:0xc0/config1=3/ mem:0x1000/8:rw sched:sched_switch:k s*:sched_?* {cycles,\x02}:u,cs,{faults} \
    param/per_core,domain=1,core=2/ scatter/both,third=3,config2=1,r12/P uncore_imc/cas_count_read/ APERF \
    ex_ret_instr:cpu=1 OCR.DEMAND_DATA_RD.L3_MISS:freq=9 OFFCORE_RESPONSE_0:ANY_REQUEST:ANY_RESPONSE \
    MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=3:precise=2 perf::PERF_COUNT_HW_CACHE_LL:READ:MISS:mg=0:excl";

static MACHINES: LazyLock<Vec<Pfm>> = LazyLock::new(|| {
    let with_tracepoints = |name| {
        let mut snapshot = snapshot(name);
        for (id, tracepoint) in ["sched/sched_switch", "sched/sched_wakeup", "9p/9p_client_req"].iter().enumerate() {
            snapshot["files"][format!("/sys/kernel/tracing/events/{tracepoint}/id")] = (300 + id).to_string().into();
        }
        detect(&snapshot)
    };
    HOSTS.split(' ').map(with_tracepoints).collect()
});

fn check(input: &[u8]) -> bool {
    let [host, levels, pmu, low, high, pattern @ ..] = input else { return false };
    let pfm = pick(&MACHINES, *host);
    let Some(event) = nth_event(*pick(&pfm.pmus().collect::<Vec<_>>(), *pmu), [*low, *high]) else { return false };
    check_string(pfm, &spell(event, pattern), Levels::from_bits_truncate(*levels))
}

fn seeds() -> Vec<Vec<u8>> {
    let on_host = |host| {
        let patterns = PATTERNS.split(|byte| *byte == b' ').zip(0..);
        patterns.map(move |(pattern, event)| [&[host, Levels::default().bits(), 0, event, 0], pattern].concat())
    };
    (0..MACHINES.len() as u8).flat_map(on_host).collect()
}
