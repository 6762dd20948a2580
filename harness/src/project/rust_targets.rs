//! Rust's names for the chips.

use shakedown_sim::{Architecture, Chip};

fn prefix(chip: Chip) -> String {
    match chip.architecture() {
        Architecture::RiscV if chip == Chip::Esp32c6 => "riscv32imac-".to_owned(),
        Architecture::RiscV => "riscv32imc-".to_owned(),
        Architecture::Xtensa => format!("xtensa-{}-", chip.name()),
    }
}

pub fn bare_metal_target(chip: Chip) -> String {
    match chip.architecture() {
        Architecture::RiscV => prefix(chip) + "unknown-none-elf",
        Architecture::Xtensa => prefix(chip) + "none-elf",
    }
}

pub fn chip_of_target(target: &str) -> Option<Chip> {
    let mut chips = Chip::ALL.iter().copied();
    chips.find(|&chip| target.starts_with(&prefix(chip)))
}

pub fn target_arch(chip: Chip) -> &'static str {
    match chip.architecture() {
        Architecture::RiscV => "riscv32",
        Architecture::Xtensa => "xtensa",
    }
}
