//! Names for the mistakes that a real board shows only by their consequences.

use shakedown_sim::{AccessKind, CrashSign, FlashRefusal};

use super::CrashKind::{self, Exception, Watchdog};

/// In a headline, the name of the function takes its place where that is known.
pub const CULPRIT: &str = "the firmware";

pub struct Cause {
    pub kind: CrashKind,
    pub headline: String,
    pub help: &'static str,
}

pub fn of(sign: CrashSign) -> Option<Cause> {
    let (kind, headline, help) = match sign {
        CrashSign::FlashAccess {
            kind,
            address,
            refusal,
        } => {
            let (did, help) = flash_access(kind, address, refusal);
            (Exception, format!("{CULPRIT} {did}"), help)
        }
        CrashSign::FlashPinTaken { gpio, pin } => (
            Watchdog,
            format!("GPIO{gpio} is the flash's {pin} pin, and the chip hangs without it"),
            "use another pin",
        ),
        CrashSign::BootWatchdog(watchdog) => (
            Watchdog,
            format!("the {watchdog} that guards the boot from flash was never stopped"),
            "a program without a bootloader must stop or feed the watchdogs itself, and a reset \
             of TIMG0 starts its watchdog again",
        ),
        CrashSign::LowPowerCoreTrap { cause, pc } => (
            Exception,
            format!("exception on the low-power core at {pc:#010x}: {cause}"),
            "look that address up in the ELF of the low-power core's program",
        ),
        _ => return None,
    };
    Some(Cause {
        kind,
        headline,
        help,
    })
}

fn flash_access(kind: AccessKind, address: u32, refusal: FlashRefusal) -> (String, &'static str) {
    const WILD_POINTER: &str = "check the pointer, and that its mapping has not been released";
    match (refusal, kind) {
        (FlashRefusal::CacheIsOff, AccessKind::Fetch) => (
            "ran from flash while the cache was off".into(),
            "code that runs during a flash operation must be in RAM: use `IRAM_ATTR` or `#[ram]`",
        ),
        (FlashRefusal::CacheIsOff, _) => (
            format!("read from flash at {address:#010x} while the cache was off"),
            "constants that are read during a flash operation must be in RAM: use `DRAM_ATTR` or \
             `#[ram]`",
        ),
        (_, AccessKind::Fetch) => (
            format!("jumped to {address:#010x}, where no flash is mapped"),
            WILD_POINTER,
        ),
        (_, AccessKind::Load) => (
            format!("read from {address:#010x}, where no flash is mapped"),
            WILD_POINTER,
        ),
        (_, AccessKind::Store) => (
            format!("wrote to {address:#010x}, which is in flash"),
            "constants are read-only; change the flash through its driver",
        ),
    }
}
