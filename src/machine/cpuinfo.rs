//! Reads the lines of `/proc/cpuinfo` and its like.

use libpfm_tables::parse_number;

use crate::error::Result;
use crate::host::Host;

/// Whether the cores run several threads each, if the host tells.
pub(crate) fn has_smt(host: &Host) -> Result<Option<bool>> {
    if let Some(active) = host.read_value("/sys/devices/system/cpu/smt/active")?.and_then(|text| parse_number(&text)) {
        return Ok(Some(active != 0));
    }
    let cpuinfo = host.read("/proc/cpuinfo")?.unwrap_or_default();
    let [threads, cores] = ["siblings", "cpu cores"].map(|key| value_of(&cpuinfo, key).and_then(parse_number));
    Ok(threads.zip(cores).map(|(threads, cores)| threads > cores))
}

/// The `key : value` lines of a file.
pub(crate) fn fields(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| line.split_once(':')).map(|(key, value)| (key.trim(), value.trim()))
}

pub(crate) fn value_of<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    fields(text).find(|(other, _)| *other == key).map(|(_, value)| value)
}
