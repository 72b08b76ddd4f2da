#[path = "../../mk/bindings.rs"]
mod bindings;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    bindings::declare();
}
