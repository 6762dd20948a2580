#[path = "../chip/build.rs"]
mod chip;

fn main() {
    chip::main();
    println!("cargo::rustc-link-arg-tests=-Tembedded-test.x");
    // embedded-test's macro asks for this.
    println!("cargo::rustc-check-cfg=cfg(rust_analyzer)");
    println!("cargo::rerun-if-changed=build.rs");
}
