//! The CPUs, cores or sockets whose counts are printed apart.

use std::collections::BTreeMap;

use libpfm::Host;

use super::options::Options;
use crate::{Failure, Result};

#[derive(Default)]
pub struct Place {
    /// As perf has it: `CPU3`, `S0-D0-C1` or `S0`. None for the sum over everything.
    pub label: Option<String>,
    /// For a core or socket, how many of its CPUs are counted.
    pub size: Option<usize>,
    /// All that it has. A socket's boxes may be read on one that is not counted itself.
    pub(super) cpus: Vec<u32>,
}

impl Place {
    /// In order. There is at least one.
    pub fn all(options: &Options) -> Result<Vec<Self>> {
        let (host, mut places) = (Host::live(), BTreeMap::<_, Self>::new());
        let is_split = options.per_cpu || options.per_core || options.per_socket;
        for cpu in is_split.then(|| host.online_cpus()).flatten().unwrap_or_default() {
            let unknown = || Failure::new(format_args!("sysfs does not tell which core and socket CPU {cpu} is on"));
            let (order, label) = match host.cpu_place(cpu).ok_or_else(unknown) {
                _ if options.per_cpu => ([cpu as i32, 0, 0], format!("CPU{cpu}")),
                Ok(it) if options.per_core => {
                    ([it.package, it.die, it.core], format!("S{}-D{}-C{}", it.package, it.die, it.core))
                }
                Ok(it) => ([it.package, 0, 0], format!("S{}", it.package)),
                Err(failure) => return Err(failure),
            };
            places.entry(order).or_insert(Self { label: Some(label), ..Self::default() }).cpus.push(cpu);
        }
        let with_size = |place: Self| {
            let size = place.cpus.iter().filter(|cpu| options.has_cpu(**cpu)).count();
            (size != 0).then(|| Self { size: (!options.per_cpu).then_some(size), ..place })
        };
        let places: Vec<_> = places.into_values().filter_map(with_size).collect();
        Ok(if places.is_empty() { vec![Self::default()] } else { places })
    }
}
