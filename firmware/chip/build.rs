//! Sets `cfg(chip = "...")`, since no built-in `cfg` tells the two Xtensa chips apart.

pub fn main() {
    let chip = match std::env::var("TARGET").as_deref() {
        Ok("riscv32imac-unknown-none-elf") => "esp32c6",
        Ok("xtensa-esp32-none-elf") => "esp32",
        Ok("xtensa-esp32s3-none-elf") => "esp32s3",
        _ => "esp32c3",
    };
    println!(
        r#"cargo::rustc-check-cfg=cfg(chip, values("esp32", "esp32c3", "esp32c6", "esp32s3"))"#
    );
    println!(r#"cargo::rustc-cfg=chip="{chip}""#);
    println!("cargo::rerun-if-changed=../chip/build.rs");
}
