use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libpfm.so.4");
    // Clients keep the strings that they were given for the life of the process, so dlclose must not unmap them.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    // gold and mold cannot add to their default script, and do without.
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    if let (Ok(folder), false) = (env::var("CARGO_MANIFEST_DIR"), flags.contains("gold") || flags.contains("mold")) {
        println!("cargo::rerun-if-changed=start_up.ld");
        println!("cargo::rustc-cdylib-link-arg=-T{folder}/start_up.ld");
    }
}
