//! Does what the core cannot: accesses to registers, to memory that it does not reach itself, and
//! to system registers.

use shakedown_cpu::{Access, Core, Exception, RegisterWrite};

use super::Soc;
use super::bus::{Bus, Register, RegisterAccess};
use super::idle::{LastLatch, LoopAccess};
use crate::interconnect::{Env, Outside, Reading, StoreScope};
use crate::time::Time;

impl<C: Core, const N: usize> Soc<C, N> {
    /// Nothing else happens before the cycle `end`. Tells whether that still holds afterwards.
    #[inline(always)]
    pub(super) fn perform(&mut self, access: Access, end: u64, outside: &mut dyn Outside) -> bool {
        match access {
            Access::Load { address, size } => match self.bus.map.access(address, size) {
                Some(access) => self.load_register(access, end, outside),
                None => self.load_memory(address, size, outside),
            },
            Access::Store {
                address,
                size,
                value,
            } => match self.bus.map.access(address, size) {
                Some(access) => self.store_register(access, value, end, outside),
                None => self.store_memory(address, &value.to_le_bytes()[..size as usize], outside),
            },
            Access::SystemRegister { number, write }
                if write == RegisterWrite::default()
                    && self.cpu.system_registers.is_cycle_counter(number) =>
            {
                self.follow_loop(LoopAccess::Clock, end, outside);
                self.retire(
                    self.cpu
                        .system_registers
                        .count(self.cpu.clock.count(self.now)),
                );
                true
            }
            Access::SystemRegister { number, write } => {
                self.exchange_system_register(number, write, outside)
            }
        }
    }

    #[inline(always)]
    fn load_register(
        &mut self,
        access: RegisterAccess,
        end: u64,
        outside: &mut dyn Outside,
    ) -> bool {
        // The latch stands for these in a loop.
        if !self.cpu.idle_loops.readings.follows_latch(self.cpu.cycles) {
            self.follow_loop(LoopAccess::Load(access.address), end, outside);
        }
        let mut env = Env {
            now: self.now,
            memory: &mut self.memory,
            outside,
        };
        let (value, reading) = self.bus.load(access, &mut env);
        self.retire(value);
        match reading {
            Reading::Steady => {
                (self.cpu.idle_loops.readings).add(access.address, access.size, value)
            }
            Reading::Count => {}
            // Reading a FIFO can lower an interrupt, or make room for the next byte.
            Reading::Volatile => self.stimulate(outside, |_, _| {}),
        }
        reading != Reading::Volatile
    }

    #[inline(always)]
    fn store_register(
        &mut self,
        access: RegisterAccess,
        value: u32,
        end: u64,
        outside: &mut dyn Outside,
    ) -> bool {
        let address = access.address;
        let Some(register) = self.bus.running_word(access) else {
            return self.store_to_chip(access, value, outside);
        };
        let scope = self.bus.store_scope(register, value);
        match scope {
            StoreScope::Chip => return self.store_to_chip(access, value, outside),
            StoreScope::Status | StoreScope::Block => self.cpu.idle_loops.invalidate(),
            StoreScope::Register => self.cpu.idle_loops.readings.add(address, 4, value),
            StoreScope::Nothing => {
                self.retire(0);
                return true;
            }
            StoreScope::Latch(_) => {
                self.follow_loop(LoopAccess::Clock, end, outside);
                let cycle = self.cpu.cycles + 1;
                (self.cpu.idle_loops.readings).add_latch(LastLatch {
                    address,
                    value,
                    cycle,
                });
            }
        }
        let mut env = Env {
            now: self.now + self.instruction_time(),
            memory: &mut self.memory,
            outside,
        };
        if !self.bus.store_within_block(register, value, &mut env) {
            return self.store_to_chip(access, value, outside);
        }
        self.retire(0);
        match scope {
            StoreScope::Status => return self.follow_status(register, outside),
            StoreScope::Latch(wait) if wait != Time::ZERO => {
                self.cpu.held_up = self.bus.cycles_in(wait);
                self.wait_out(end - self.cpu.cycles);
            }
            _ => {}
        }
        true
    }

    /// The core goes on unless the store has raised an interrupt, or brought the next event forward.
    #[inline(never)]
    fn follow_status(&mut self, register: Register, outside: &mut dyn Outside) -> bool {
        let before = self.bus.interrupt_lines();
        let event = self.bus.refresh(register.block);
        let (lines, own) = (self.bus.interrupt_lines(), self.cpu.index());
        let is_calm =
            |core: usize| lines[core] == before[core] || (core == own && lines[core] == 0);
        let goes_on = event >= self.next_event && (0..N).all(is_calm);
        if !goes_on {
            self.finish_store(outside, |_, _| {});
        } else if lines != before {
            self.cpu.set_interrupts(lines, false);
        }
        if self.bus.is_monitor(register) {
            self.arm_monitor();
        }
        goes_on
    }

    #[inline(never)]
    fn store_to_chip(
        &mut self,
        access: RegisterAccess,
        value: u32,
        outside: &mut dyn Outside,
    ) -> bool {
        self.retire(0);
        self.bus.set_storing_core(self.cpu.index());
        self.finish_store(outside, |bus, env| bus.store(access, value, env));
        if access.register.is_some_and(|it| self.bus.is_monitor(it)) {
            self.arm_monitor();
        }
        false
    }

    #[inline(always)]
    fn finish_store(&mut self, outside: &mut dyn Outside, act: impl FnOnce(&mut Bus, &mut Env)) {
        // The ROM notes which port it has enabled one instruction after enabling its interrupt.
        self.interrupt_in_flight = self.cpu.core.interrupts() == 0;
        self.stimulate(outside, act);
        if let Some(until) = self.bus.take_stall() {
            self.stall_until(until, outside);
        }
        let lines = self.cpu.lines(self.bus.interrupt_lines()[self.cpu.index()]);
        self.interrupt_in_flight &= lines != 0;
    }

    #[inline(never)]
    fn load_memory(&mut self, address: u32, size: u32, outside: &mut dyn Outside) -> bool {
        if let Some(address) = self.missing_flash(address, size) {
            self.load_missing_flash(address, outside);
            return false;
        }
        let value = self.memory.load_slowly(address, size);
        match value {
            Some(value) => self.retire(value),
            None => self.fault(Exception::LoadAccessFault, address, outside),
        }
        value.is_some()
    }

    #[inline(never)]
    fn store_memory(&mut self, address: u32, bytes: &[u8], outside: &mut dyn Outside) -> bool {
        let is_ram = self.memory.write(address, bytes).is_some();
        if is_ram {
            self.retire(0);
        } else {
            self.fault(Exception::StoreAccessFault, address, outside);
        }
        is_ram
    }

    #[inline(never)]
    fn exchange_system_register(
        &mut self,
        number: u32,
        write: RegisterWrite,
        outside: &mut dyn Outside,
    ) -> bool {
        let only_reads = write == RegisterWrite::default();
        self.cpu.idle_loops.invalidate();
        let cycle = self.cpu.clock.count(self.now);
        if let Some(old) = self.cpu.system_registers.exchange(number, write, cycle) {
            self.retire(old);
            if !only_reads {
                self.cpu.timer_event = self.now;
                self.follow_bus(outside);
            }
            return only_reads;
        }
        let memory = &mut self.memory.guest;
        if let Some(old) = (self.cpu.core).exchange_protection_register(number, write, memory) {
            self.retire(old);
            return true;
        }
        match self.bus.map.find_in_core(self.cpu.index(), number) {
            Some(register) => {
                let mut old = 0;
                self.stimulate(outside, |bus, env| old = bus.exchange(register, write, env));
                self.retire(old);
            }
            None => self.trap(self.cpu.core.illegal_instruction(), outside),
        }
        false
    }
}
