//! Work with a known count, and hosts on which software events stand in for hardware.

use libpfm::{Host, Options, Pfm};
use memmap2::{Advice, MmapMut};
use serde_json::{Value, json};

use crate::support::hosts::{root, snapshot};

pub const FAULTS: &str = "page-faults:u";

pub fn touch(pages: usize) {
    const LARGEST_PAGE: usize = 1 << 16;
    let mut memory = MmapMut::map_anon(pages * LARGEST_PAGE).unwrap();
    _ = memory.advise(Advice::NoHugePage);
    std::hint::black_box(&mut memory[..]).iter_mut().step_by(LARGEST_PAGE).for_each(|byte| *byte = 1);
}

/// Faults in the code of [`touch`], and the stack that a test will use.
pub fn warm_up() {
    std::hint::black_box([1_u8; 1 << 16]);
    touch(1);
}

/// This machine, with the metrics of `tests/metrics/files/counting`.
pub fn with_metrics() -> Pfm {
    let mut options = Options::default();
    options.event_path.push(root().join("tests/metrics/files/counting"));
    Pfm::with(Host::live(), &options)
}

/// A host with these further devices, whose event `heat` is page faults. Each has its own files too.
pub fn with_devices(devices: &[(&str, Value)]) -> Pfm {
    let mut host = snapshot("intel-skl");
    for (name, files) in devices {
        let mut device =
            json!({"type": "1", "events/heat": "config=2", "events/heat.scale": "0.5", "events/heat.unit": "Joules"});
        device.as_object_mut().unwrap().extend(files.as_object().unwrap().clone());
        host["devices"][name] = device;
    }
    Pfm::with(Host::from_snapshot(host.to_string().as_bytes()).unwrap(), &Options::default())
}

/// Keeps the calling thread on the CPU where it is, and returns that.
pub fn stay() -> u32 {
    // SAFETY: zeros are an empty set of CPUs, and the call gets a whole one.
    unsafe {
        let (cpu, mut cpus) = (libc::sched_getcpu(), std::mem::zeroed());
        libc::CPU_SET(cpu as usize, &mut cpus);
        assert_eq!(libc::sched_setaffinity(0, size_of_val(&cpus), &cpus), 0);
        cpu as u32
    }
}

/// How many calls of `read` the calling thread makes during `work`.
pub fn reads_in(work: impl FnOnce()) -> u64 {
    let so_far = || {
        let text = std::fs::read_to_string("/proc/thread-self/io").unwrap();
        text.lines().find_map(|line| line.strip_prefix("syscr: ")).unwrap().parse::<u64>().unwrap()
    };
    let (first, second) = (so_far(), so_far());
    work();
    so_far() - second - (second - first)
}
