#[path = "../mk/bindings.rs"]
mod bindings;

use std::env;

fn main() {
    bindings::declare();
    println!("cargo::rerun-if-changed=build.rs");
    match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux") => link_for_linux(),
        // Otherwise every client would remember the folder that it was built in.
        Ok("macos") => println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libpfm.dylib"),
        _ => {}
    }
}

fn link_for_linux() {
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libpfm.so.4");
    // Clients keep the strings that they were given for the life of the process, so dlclose must not unmap them.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    // lld otherwise starts the relocated data inside a page, which costs every process one more. Other linkers ignore it.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,separate-loadable-segments");
    // gold and mold cannot add to their default script, and do without.
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    if let (Ok(folder), false) = (env::var("CARGO_MANIFEST_DIR"), flags.contains("gold") || flags.contains("mold")) {
        println!("cargo::rerun-if-changed=start_up.ld");
        println!("cargo::rustc-cdylib-link-arg=-T{folder}/start_up.ld");
    }
}
