//! Does what the core cannot: accesses to registers, to memory that it does not reach itself, and
//! to system registers.

use shakedown_cpu::{Access, Core, Exception, RegisterWrite};

use super::Soc;
use super::bus::RegisterAccess;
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
                Some(access) => {
                    let is_done = self.store_within_block(access, value, end, outside);
                    if !is_done {
                        self.store_register(access, value, outside);
                    }
                    is_done
                }
                None => self.store_memory(address, &value.to_le_bytes()[..size as usize], outside),
            },
            Access::SystemRegister { number, write } => {
                self.exchange_system_register(number, write, end, outside)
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
        self.follow_loop(LoopAccess::Load(access.address), end, outside);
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

    /// Performs a store, unless it could have an effect outside its block.
    #[inline(always)]
    fn store_within_block(
        &mut self,
        access: RegisterAccess,
        value: u32,
        end: u64,
        outside: &mut dyn Outside,
    ) -> bool {
        let is_word = access.size == 4 && access.address.is_multiple_of(4);
        let Some(register) = access
            .register
            .filter(|it| is_word && !self.bus.is_stopped(it.block))
        else {
            return false;
        };
        let (address, mut wait) = (access.address, Time::ZERO);
        match self.bus.store_scope(register, value) {
            StoreScope::Chip => return false,
            StoreScope::Block => self.cpu.idle_loops.invalidate(),
            StoreScope::Register => self.cpu.idle_loops.readings.add(address, 4, value),
            StoreScope::Nothing => {
                self.retire(0);
                return true;
            }
            StoreScope::Latch(time) => {
                self.follow_loop(LoopAccess::Clock, end, outside);
                let cycle = self.cpu.cycles + 1;
                (self.cpu.idle_loops.readings).add_latch(LastLatch {
                    address,
                    value,
                    cycle,
                });
                wait = time;
            }
        }
        let mut env = Env {
            now: self.now + self.instruction_time(),
            memory: &mut self.memory,
            outside,
        };
        let is_done = self.bus.store_within_block(register, value, &mut env);
        if is_done {
            self.retire(0);
        }
        if wait != Time::ZERO {
            self.cpu.held_up = self.bus.cycles_in(wait);
            self.wait_out(end - self.cpu.cycles);
        }
        is_done
    }

    #[inline(never)]
    fn store_register(&mut self, access: RegisterAccess, value: u32, outside: &mut dyn Outside) {
        self.retire(0);
        // The ROM notes which port it has enabled one instruction after enabling its interrupt.
        self.interrupt_in_flight = self.cpu.core.interrupts() == 0;
        self.bus.set_storing_core(self.cpu.index());
        self.stimulate(outside, |bus, env| bus.store(access, value, env));
        if let Some(until) = self.bus.take_stall() {
            self.stall_until(until, outside);
        }
        let lines = self.cpu.lines(self.bus.interrupt_lines()[self.cpu.index()]);
        self.interrupt_in_flight &= lines != 0;
        if access.register.is_some_and(|it| self.bus.is_monitor(it)) {
            self.arm_monitor();
        }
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
        end: u64,
        outside: &mut dyn Outside,
    ) -> bool {
        let only_reads = write == RegisterWrite::default();
        match only_reads && self.cpu.system_registers.is_cycle_counter(number) {
            true => self.follow_loop(LoopAccess::Clock, end, outside),
            false => self.cpu.idle_loops.invalidate(),
        }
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
