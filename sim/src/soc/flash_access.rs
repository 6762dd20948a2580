//! What becomes of a core that reaches for the flash and finds nothing: because the cache is off,
//! the MMU has no page there, or the firmware has taken one of the flash's pins.

use shakedown_cpu::{AccessKind, Core, Exception, Trap};

use super::Soc;
use super::cores::Stall;
use crate::event::{CrashSign, FlashRefusal};
use crate::interconnect::{CacheError, Outside};
use crate::time::Time;

const RETRY: Time = Time::micros(10);

impl<C: Core, const N: usize> Soc<C, N> {
    /// Before a core runs. A store that switches the cache ends its run.
    #[inline(always)]
    pub(super) fn follow_cache(&mut self) {
        let view = self.bus.flash_view(self.cpu.index());
        self.memory.guest.set_flash_view(view);
    }

    pub(super) fn missing_flash(&self, address: u32, size: u32) -> Option<u32> {
        (self.bus.is_strict()).then(|| self.memory.missing_flash(address, size))?
    }

    pub(super) fn missing_code(&self, trap: Trap) -> Option<u32> {
        let is_fetch = trap.cause == Exception::InstructionAccessFault;
        (is_fetch && self.is_code(trap.value)).then(|| self.missing_flash(trap.value, 1))?
    }

    /// The load gives zero, and any interrupt follows it.
    #[cold]
    pub(super) fn load_missing_flash(&mut self, address: u32, outside: &mut dyn Outside) {
        if !self.hangs(outside) && !self.waits_for_cache(address, outside) {
            self.refuse(AccessKind::Load, address, outside);
            self.retire(0);
        }
    }

    /// The core gets no valid instruction, and traps unless the cache's interrupt comes first.
    #[cold]
    pub(super) fn fetch_missing_flash(&mut self, address: u32, outside: &mut dyn Outside) {
        if !self.hangs(outside) && !self.waits_for_cache(address, outside) {
            let lines = self.cpu.core.interrupts();
            self.refuse(AccessKind::Fetch, address, outside);
            match self.cpu.core.interrupts() == lines {
                true => self.fault(Exception::IllegalInstruction, 0, outside),
                false => self.spend(1),
            }
        }
    }

    pub(super) fn report_store_to_flash(&self, trap: Trap, outside: &mut dyn Outside) {
        if trap.cause == Exception::StoreAccessFault && self.spec.memory.is_flash(trap.value) {
            let sign = CrashSign::FlashAccess {
                kind: AccessKind::Store,
                address: trap.value,
                refusal: FlashRefusal::ReadOnly,
            };
            self.report_crash(sign, outside);
        }
    }

    fn is_code(&self, address: u32) -> bool {
        self.spec.memory.map.executable.contains(address)
    }

    /// Without one of its pins the flash never answers. Both cores share it.
    fn hangs(&mut self, outside: &mut dyn Outside) -> bool {
        let Some(pin) = self.bus.taken_flash_pin() else {
            return false;
        };
        let (gpio, pin) = (pin.pad, pin.name);
        self.report_crash(CrashSign::FlashPinTaken { gpio, pin }, outside);
        (self.cpu.all.iter_mut()).for_each(|cpu| cpu.stall = Some(Stall::UntilReset));
        true
    }

    /// While ESP-IDF 4 starts, one core reads the flash with both caches off, and counts on the other
    /// to have left the flash by then. That holds only because misses slow the first one down, and
    /// here there are none. So a core whose cache another has switched off tries again later, unless
    /// the flash is being written.
    fn waits_for_cache(&mut self, address: u32, outside: &mut dyn Outside) -> bool {
        let waits = !self.is_cache_on(address)
            && !self.bus.has_switched_own_cache(self.cpu.index())
            && self.memory.flash_operation(self.now).is_none();
        if waits {
            self.stall_until(self.now + RETRY, outside);
        }
        waits
    }

    fn is_cache_on(&self, address: u32) -> bool {
        (self.bus.flash_view(self.cpu.index())).shows(&self.spec.memory.map, address)
    }

    fn refuse(&mut self, kind: AccessKind, address: u32, outside: &mut dyn Outside) {
        let refusal = match self.is_cache_on(address) {
            true => FlashRefusal::NotMapped,
            false => FlashRefusal::CacheIsOff,
        };
        let sign = CrashSign::FlashAccess {
            kind,
            address,
            refusal,
        };
        self.report_crash(sign, outside);
        let error = CacheError {
            core: self.cpu.index(),
            address,
            is_code: self.is_code(address),
            refusal,
        };
        self.stimulate(outside, |bus, env| bus.raise_cache_error(error, env));
    }
}
