//! The ESP32-C6's EXTMEM. Its one cache is always on, but its buses can be shut. It keeps no copies,
//! so every operation on it is done at once.

use shakedown_cpu::FlashView;

use crate::bits::{bit, when};
use crate::interconnect::{CacheError, Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::common::InterruptFlags;

const CTRL: u32 = 0x004;
const FREEZE_CTRL: u32 = 0x02c;
const LOCK_CTRL: u32 = 0x088;
const SYNC_CTRL: u32 = 0x098;
const PRELOAD_CTRL: u32 = 0x0d8;
const AUTOLOAD_CTRL: u32 = 0x134;
const ACS_FAIL_INT_ENA: u32 = 0x168;
const ACS_FAIL_INT_CLR: u32 = 0x16c;
const ACS_FAIL_INT_RAW: u32 = 0x170;
const ACS_FAIL_INT_ST: u32 = 0x174;
const ACS_FAIL_ADDR: u32 = 0x220;

const SHUT_IBUS: u32 = bit(0);
const SHUT_DBUS: u32 = bit(1);
const FREEZE_EN: u32 = bit(16);
const FREEZE_DONE: u32 = bit(18);
const LOCK_DONE: u32 = bit(2);
const SYNC_DONE: u32 = bit(4);
/// Of both kinds of load.
const LOAD_DONE: u32 = bit(1);
const FAIL_INT: u32 = bit(4);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cache {
    control: u32,
    freeze: u32,
    autoload: u32,
    flags: InterruptFlags,
    fault_address: u32,
}

impl Cache {
    fn switch(&self, cx: &mut Context) {
        let [code, data] = [SHUT_IBUS, SHUT_DBUS].map(|shut| self.control & shut == 0);
        cx.set_cache(0, FlashView { code, data });
    }
}

impl Peripheral for Cache {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            CTRL => self.control,
            FREEZE_CTRL => self.freeze | when(self.freeze & FREEZE_EN != 0, FREEZE_DONE),
            LOCK_CTRL => LOCK_DONE,
            SYNC_CTRL => SYNC_DONE,
            PRELOAD_CTRL => LOAD_DONE,
            AUTOLOAD_CTRL => self.autoload | LOAD_DONE,
            ACS_FAIL_INT_ENA => self.flags.enabled,
            ACS_FAIL_INT_CLR => 0,
            ACS_FAIL_INT_RAW => self.flags.raw,
            ACS_FAIL_INT_ST => self.flags.status(),
            ACS_FAIL_ADDR => self.fault_address,
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            CTRL => {
                self.control = value;
                self.switch(cx);
            }
            FREEZE_CTRL => self.freeze = value & !FREEZE_DONE,
            LOCK_CTRL | SYNC_CTRL | PRELOAD_CTRL => {}
            AUTOLOAD_CTRL => self.autoload = value,
            ACS_FAIL_INT_ENA => self.flags.enabled = value,
            ACS_FAIL_INT_CLR => self.flags.raw &= !value,
            _ => return Err(Unmodelled),
        }
        Ok(())
    }

    fn on_cache_error(&mut self, error: CacheError) {
        self.flags.raw |= FAIL_INT;
        self.fault_address = error.address;
    }

    fn interrupts(&self) -> u32 {
        self.flags.any()
    }

    fn reset(&mut self, _: Reset, cx: &mut Context) {
        *self = Self::default();
        self.switch(cx);
    }
}
