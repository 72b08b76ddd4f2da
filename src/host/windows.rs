//! What the running Windows tells of its Arm processors: each one's MIDR, which becomes the lines that Linux has for it.

use winreg::RegKey;
use winreg::enums::HKEY_LOCAL_MACHINE;

use super::files::arm_cpuinfo;

pub(super) fn file(path: &str) -> Option<String> {
    const PROCESSORS: &str = r"HARDWARE\DESCRIPTION\System\CentralProcessor";
    (path == "/proc/cpuinfo")
        .then(|| RegKey::predef(HKEY_LOCAL_MACHINE).open_subkey(PROCESSORS))?
        .ok()
        .map(|it| cpuinfo(&it))
}

/// Cores differ, so every one is read.
fn cpuinfo(processors: &RegKey) -> String {
    let mut cpus: Vec<u32> = processors.enum_keys().filter_map(|name| name.ok()?.parse().ok()).collect();
    cpus.sort_unstable();
    let midr = |cpu: u32| processors.open_subkey(cpu.to_string()).ok()?.get_value("CP 4000").ok();
    cpus.into_iter().filter_map(|cpu| Some(format!("processor: {cpu}\n{}\n", arm_cpuinfo(midr(cpu)?)))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_processor_gives_its_implementer_and_part_in_order() {
        let (user, path) = (RegKey::predef(winreg::enums::HKEY_CURRENT_USER), r"Software\libpfm-rs test");
        let (processors, _) = user.create_subkey(path).unwrap();
        for (cpu, midr) in [("10", 0x410f_d4c0_u64), ("2", 0x410f_d4b0)] {
            processors.create_subkey(cpu).unwrap().0.set_value("CP 4000", &midr).unwrap();
        }
        let text = cpuinfo(&processors);
        user.delete_subkey_all(path).unwrap();
        let lines: Vec<_> = text.lines().filter(|line| line.contains("part") || line.contains("processor")).collect();
        assert_eq!(lines, ["processor: 2", "CPU part: 0xd4b", "processor: 10", "CPU part: 0xd4c"]);
        assert!(text.contains("CPU implementer: 0x41\n"));
    }
}
