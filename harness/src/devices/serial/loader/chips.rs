//! What the loader must know of each chip: how it is locked, how it resets itself, and its RTC RAM.

use espflash::Error;
use espflash::connection::{Connection, SecurityInfo};
use espflash::target::Chip;

/// A word of the ROM, for the chips whose loader does not tell its id.
const CHIP_DETECT_MAGIC: u32 = 0x4000_1000;

/// The flags of the loader's reply about security.
const SECURE_BOOT_EN: u32 = 1 << 0;
const SECURE_DOWNLOAD_ENABLE: u32 = 1 << 2;

/// The ESP32's ROM has no such reply, so its eFuses are read.
const EFUSE_BLK0_RDATA0: u32 = 0x3ff5_a000;
const FLASH_CRYPT_CNT: u32 = 0x7f << 20;
const EFUSE_BLK0_RDATA6: u32 = 0x3ff5_a018;
const ABS_DONE_0_AND_1: u32 = 0b11 << 4;

const WDT_WKEY: u32 = 0x50d8_3aa1;
/// About a tenth of a second.
const WDT_STG0_HOLD: u32 = 10_000;

/// Which chip it is, and its [`locks`].
pub fn identify(rom: &mut Connection) -> Result<(Chip, Result<Vec<&'static str>, Error>), Error> {
    // As from the stub, whose reply is the shorter, since one may still be running.
    let info = rom.security_info(true);
    let chip = match info.as_ref().ok().and_then(|info| info.chip_id) {
        Some(id) => Chip::try_from(id as u16)?,
        None => Chip::from_magic(rom.read_reg(CHIP_DETECT_MAGIC)?)?,
    };
    Ok((chip, locks(rom, chip, info)))
}

/// The security features that are on. With any, a plain image would not start, or could not be read
/// back and verified.
fn locks(
    rom: &mut Connection,
    chip: Chip,
    info: Result<SecurityInfo, Error>,
) -> Result<Vec<&'static str>, Error> {
    let (crypt_count, has_secure_boot, has_secure_download) = match info {
        Ok(info) => (
            info.flash_crypt_cnt.into(),
            info.flags & SECURE_BOOT_EN != 0,
            info.flags & SECURE_DOWNLOAD_ENABLE != 0,
        ),
        Err(_) if chip == Chip::Esp32 => (
            rom.read_reg(EFUSE_BLK0_RDATA0)? & FLASH_CRYPT_CNT,
            rom.read_reg(EFUSE_BLK0_RDATA6)? & ABS_DONE_0_AND_1 != 0,
            false,
        ),
        Err(error) => return Err(error),
    };
    let is_encrypted = !crypt_count.count_ones().is_multiple_of(2);
    let all = [
        is_encrypted.then_some("flash encryption"),
        has_secure_boot.then_some("secure boot"),
        has_secure_download.then_some("secure download mode"),
    ];
    Ok(all.into_iter().flatten().collect())
}

/// The size of each of the [`rtc_memories`].
pub const RTC_MEMORY_SIZE: usize = 0x2000;

/// Where the RTC's memories, or the halves of its one, begin.
pub fn rtc_memories(chip: Chip) -> &'static [u32] {
    match chip {
        Chip::Esp32 => &[0x3ff8_0000, 0x5000_0000],
        Chip::Esp32c3 => &[0x5000_0000],
        Chip::Esp32c6 => &[0x5000_0000, 0x5000_2000],
        Chip::Esp32s3 => &[0x600f_e000, 0x5000_0000],
        _ => &[],
    }
}

/// The stores that make the RTC watchdog reset the whole chip.
pub fn watchdog_reset(chip: Chip) -> Option<[(u32, u32); 3]> {
    // WDTWPROTECT, WDTCONFIG1 and WDTCONFIG0; then WDT_EN, the first stage's action and the pulses.
    let (protect, config1, config0, enable) = match chip {
        Chip::Esp32 => (0x3ff4_80a4, 0x3ff4_8090, 0x3ff4_808c, 0xc000_4800),
        Chip::Esp32c3 => (0x6000_80a8, 0x6000_8094, 0x6000_8090, 0xd000_0104),
        Chip::Esp32c6 => (0x600b_1c18, 0x600b_1c04, 0x600b_1c00, 0xd000_0104),
        Chip::Esp32s3 => (0x6000_80b0, 0x6000_809c, 0x6000_8098, 0xd000_0104),
        _ => return None,
    };
    Some([
        (protect, WDT_WKEY),
        (config1, WDT_STG0_HOLD),
        (config0, enable),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_simulated_chip_is_known() {
        for simulated in shakedown_sim::Chip::ALL {
            let chip = simulated.name().parse().unwrap();
            assert!(!rtc_memories(chip).is_empty() && watchdog_reset(chip).is_some());
        }
    }
}
