//! The registers in DPORT that switch each core's cache on and off, and that raise its errors. The
//! caches keep no copies, so every operation on one is done at once.

use shakedown_cpu::FlashView;

use crate::bits::{Field, bit, when};
use crate::event::FlashRefusal;
use crate::interconnect::{CacheError, Context, MAX_CORES, Unmodelled};

const PRO_CACHE_CTRL: u32 = 0x040;
const PRO_CACHE_CTRL1: u32 = 0x044;
const APP_CACHE_CTRL: u32 = 0x058;
const APP_CACHE_CTRL1: u32 = 0x05c;
const PRO_DCACHE_DBUG0: u32 = 0x3f0;
const PRO_DCACHE_DBUG3: u32 = 0x3fc;
const APP_DCACHE_DBUG0: u32 = 0x418;
const APP_DCACHE_DBUG3: u32 = 0x424;
const CACHE_IA_INT_EN: u32 = 0x5a0;

const CACHE_ENABLE: u32 = bit(3);
const CACHE_FLUSH_ENA: u32 = bit(4);
const CACHE_FLUSH_DONE: u32 = bit(5);
/// It stands for all of the instruction bus, of which firmware uses little more.
const CACHE_MASK_IRAM0: u32 = bit(0);
const CACHE_MASK_DROM0: u32 = bit(4);
const CACHE_STATE_IDLE: u32 = Field(18, 7).with(1);
const DISABLED_CACHE_IA_IRAM0: u32 = bit(13);
const DISABLED_CACHE_IA_DROM0: u32 = bit(14);
/// By core.
const CACHE_IA_INT_IRAM0: [u32; MAX_CORES] = [bit(15), bit(1)];
const CACHE_IA_INT_DROM0: [u32; MAX_CORES] = [bit(14), bit(0)];

#[derive(Clone, Debug, PartialEq)]
pub struct Caches {
    controls: [u32; MAX_CORES],
    masks: [u32; MAX_CORES],
    errors: [u32; MAX_CORES],
    error_enables: u32,
}

impl Default for Caches {
    fn default() -> Self {
        Self {
            controls: [CACHE_FLUSH_ENA; _],
            masks: [0x8ff; _],
            errors: [0; _],
            error_enables: 0,
        }
    }
}

fn core_of(offset: u32) -> usize {
    matches!(offset, APP_CACHE_CTRL | APP_CACHE_CTRL1 | APP_DCACHE_DBUG3).into()
}

impl Caches {
    pub fn read(&self, offset: u32) -> Result<u32, Unmodelled> {
        let core = core_of(offset);
        Ok(match offset {
            PRO_CACHE_CTRL | APP_CACHE_CTRL => {
                let control = self.controls[core];
                control & !CACHE_FLUSH_DONE | when(control & CACHE_FLUSH_ENA != 0, CACHE_FLUSH_DONE)
            }
            PRO_CACHE_CTRL1 | APP_CACHE_CTRL1 => self.masks[core],
            PRO_DCACHE_DBUG0 | APP_DCACHE_DBUG0 => CACHE_STATE_IDLE,
            PRO_DCACHE_DBUG3 | APP_DCACHE_DBUG3 => self.errors[core],
            CACHE_IA_INT_EN => self.error_enables,
            _ => return Err(Unmodelled),
        })
    }

    pub fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            PRO_CACHE_CTRL | APP_CACHE_CTRL => self.controls[core_of(offset)] = value,
            PRO_CACHE_CTRL1 | APP_CACHE_CTRL1 => self.masks[core_of(offset)] = value,
            CACHE_IA_INT_EN => (self.error_enables, self.errors) = (value, [0; _]),
            _ => return Err(Unmodelled),
        }
        self.switch(cx);
        Ok(())
    }

    pub fn switch(&self, cx: &mut Context) {
        for core in 0..MAX_CORES {
            let is_on =
                |mask| self.controls[core] & CACHE_ENABLE != 0 && self.masks[core] & mask == 0;
            let [code, data] = [CACHE_MASK_IRAM0, CACHE_MASK_DROM0].map(is_on);
            cx.set_cache(core, FlashView { code, data });
        }
    }

    pub fn note(&mut self, error: CacheError) {
        let (enables, flag) = match error.is_code {
            true => (CACHE_IA_INT_IRAM0, DISABLED_CACHE_IA_IRAM0),
            false => (CACHE_IA_INT_DROM0, DISABLED_CACHE_IA_DROM0),
        };
        let is_enabled = self.error_enables & enables[error.core] != 0;
        self.errors[error.core] |= when(
            is_enabled && error.refusal == FlashRefusal::CacheIsOff,
            flag,
        );
    }

    pub fn has_error(&self) -> bool {
        self.errors != [0; _]
    }
}
