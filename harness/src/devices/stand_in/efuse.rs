//! Locks a stand-in as a production line locks a unit: by burning eFuses.

use shakedown_sim::{Board, Chip};

const WRITE_OP_CODE: u32 = 0x5a5a;
const READ_OP_CODE: u32 = 0x5aa5;
const READ_CMD: u32 = 1 << 0;
/// For block 0.
const PGM_CMD: u32 = 1 << 1;

#[derive(Clone, Copy)]
pub enum Lock {
    FlashEncryption,
    SecureBoot,
    SecureDownload,
}

/// A chip's eFuse controller, and the bits of its block 0.
struct Efuses {
    chip: Chip,
    /// The first word to program, `EFUSE_CONF` and `EFUSE_CMD`.
    registers: [u32; 3],
    flash_encryption: u32,
    secure_boot: u32,
    secure_download: Option<u32>,
}

const FLASH_CRYPT_CNT: u32 = 20;
const ABS_DONE_1: u32 = 197;
const SPI_BOOT_CRYPT_CNT: u32 = 82;
const SECURE_BOOT_EN: u32 = 116;
const ENABLE_SECURITY_DOWNLOAD: u32 = 133;

const CHIPS: &[Efuses] = &[
    Efuses {
        chip: Chip::Esp32,
        registers: [0x3ff5_a01c, 0x3ff5_a0fc, 0x3ff5_a104],
        flash_encryption: FLASH_CRYPT_CNT,
        secure_boot: ABS_DONE_1,
        secure_download: None,
    },
    Efuses {
        chip: Chip::Esp32c3,
        registers: [0x6000_8800, 0x6000_89cc, 0x6000_89d4],
        flash_encryption: SPI_BOOT_CRYPT_CNT,
        secure_boot: SECURE_BOOT_EN,
        secure_download: Some(ENABLE_SECURITY_DOWNLOAD),
    },
    Efuses {
        chip: Chip::Esp32c6,
        registers: [0x600b_0800, 0x600b_09cc, 0x600b_09d4],
        flash_encryption: SPI_BOOT_CRYPT_CNT,
        secure_boot: SECURE_BOOT_EN,
        secure_download: Some(ENABLE_SECURITY_DOWNLOAD),
    },
    Efuses {
        chip: Chip::Esp32s3,
        registers: [0x6000_7000, 0x6000_71cc, 0x6000_71d4],
        flash_encryption: SPI_BOOT_CRYPT_CNT,
        secure_boot: SECURE_BOOT_EN,
        secure_download: Some(ENABLE_SECURITY_DOWNLOAD),
    },
];

/// One eFuse of one chip.
pub struct Efuse {
    registers: [u32; 3],
    bit: u32,
}

impl Lock {
    /// `None` if the chip lacks this feature.
    pub fn efuse(self, chip: Chip) -> Option<Efuse> {
        let efuses = CHIPS.iter().find(|it| it.chip == chip)?;
        let bit = match self {
            Self::FlashEncryption => efuses.flash_encryption,
            Self::SecureBoot => efuses.secure_boot,
            Self::SecureDownload => efuses.secure_download?,
        };
        let registers = efuses.registers;
        Some(Efuse { registers, bit })
    }
}

impl Efuse {
    pub(super) fn burn(self, board: &mut Board) {
        let ([data, conf, cmd], bit) = (self.registers, self.bit);
        for (address, value) in [
            (data + bit / 32 * 4, 1 << (bit % 32)),
            (conf, WRITE_OP_CODE),
            (cmd, PGM_CMD),
            (conf, READ_OP_CODE),
            (cmd, READ_CMD),
        ] {
            let written = board.debugger().write(address, &value.to_le_bytes());
            written.expect("the chip has these registers");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_chip_has_its_entry() {
        assert!((Chip::ALL.iter()).all(|&chip| Lock::SecureBoot.efuse(chip).is_some()));
    }
}
