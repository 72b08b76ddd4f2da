//! For build scripts: sets `cfg(perf_event_open_sys)` on the targets that this crate has bindings for.

/// Cargo does not tell a build script which dependencies its target has, so this reads the manifest's condition.
pub fn declare() {
    let condition = include_str!("../Cargo.toml").lines().find(|line| line.contains("target_arch")).unwrap_or_default();
    let is_listed = |key: &str| {
        let value = std::env::var(format!("CARGO_CFG_{}", key.to_uppercase())).unwrap_or_default();
        condition.contains(&format!("{key} = \"{value}\""))
    };
    println!("cargo::rustc-check-cfg=cfg(perf_event_open_sys)");
    if is_listed("target_os") && is_listed("target_arch") {
        println!("cargo::rustc-cfg=perf_event_open_sys");
    }
}
