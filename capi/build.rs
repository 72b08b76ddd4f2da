#[path = "../mk/bindings.rs"]
mod bindings;

fn main() {
    bindings::declare();
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libpfm.so.4");
    // Clients keep the strings that they were given for the life of the process, so dlclose must not unmap them.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    // lld otherwise starts the relocated data inside a page, which costs every process one more. Other linkers ignore it.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,separate-loadable-segments");
}
