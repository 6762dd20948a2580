//! The peripheral bus: hands each access to its block, and follows up what that changes.

mod absent;
mod gates;
mod map;
mod power;
mod storage;
#[cfg(test)]
mod tests;
mod update;

use shakedown_cpu::{FlashView, RegisterWrite};

use super::ChipSpec;
use crate::bits::BitSet;
use crate::event::CrashSign;
use crate::interconnect::pads::FlashPin;
use crate::interconnect::{
    Block, BlockSet, CacheError, Clocks, Env, Instance, Interconnect, Interface, MAX_CORES,
    Monitor, Port, Reading, SleepMode, StoreScope,
};
use crate::radio::ble::Outcome;
use crate::reset::ResetCause;
use crate::time::Time;
pub use map::{AddressMap, Register, RegisterAccess};
use storage::Storage;
use update::Schedule;

/// The blocks that the bus treats apart from the rest.
#[derive(Clone, Copy, Default)]
struct Roles {
    /// See [`updates_after_access`](crate::interconnect::Peripheral::updates_after_access).
    updated_after_access: BlockSet,
    consoles: BlockSet,
    radios: BlockSet,
    with_absent_features: BlockSet,
    interrupt_controller: Option<usize>,
    monitor: Option<usize>,
    packet_radio: Option<usize>,
    power_controller: Option<usize>,
}

#[derive(Clone)]
pub struct Bus {
    spec: &'static ChipSpec,
    pub map: AddressMap,
    pub storage: Storage,
    interconnect: Interconnect,
    roles: Roles,
    schedule: Schedule,
    /// What the monitor and the power controller last said.
    watches_areas: bool,
    sleep_mode: Option<SleepMode>,
    /// The strapping pads, as the last reset of the whole chip found them.
    straps: u32,
    /// By port. If both have been typed into, then with the same bytes.
    typed_into: [bool; 2],
    /// The absent features that have had their warning, by their places in the table.
    named_features: BitSet,
    /// The blocks that firmware has been told it used while they were stopped.
    warned_of: BlockSet,
}

impl Bus {
    pub fn new(spec: &'static ChipSpec, instance: &Instance) -> Self {
        let mut interconnect = Interconnect::new(spec.blocks, &spec.pads, instance);
        let mut roles = Roles::default();
        for index in 0..spec.blocks.len() {
            let updates = interconnect.block(index).updates_after_access();
            roles.updated_after_access.set(index, updates);
            match interconnect.interface(index) {
                Some(Interface::Console(_)) => roles.consoles.insert(index),
                Some(Interface::Radio(_)) => roles.radios.insert(index),
                Some(Interface::Interrupts(_)) => roles.interrupt_controller = Some(index),
                Some(Interface::Monitor(_)) => roles.monitor = Some(index),
                Some(Interface::PacketRadio(_)) => roles.packet_radio = Some(index),
                Some(Interface::Power(_)) => roles.power_controller = Some(index),
                Some(Interface::Dma(_)) | None => {}
            }
        }
        let map = AddressMap::new(spec);
        roles.with_absent_features = absent::blocks_with_absent_features(&spec.registers, &map);
        Self {
            spec,
            map,
            storage: Storage::new(&spec.registers),
            interconnect,
            roles,
            schedule: Schedule::new(spec.blocks.len()),
            watches_areas: false,
            sleep_mode: None,
            straps: 0,
            typed_into: [false; 2],
            named_features: BitSet::EMPTY,
            warned_of: BlockSet::EMPTY,
        }
    }

    #[inline(always)]
    pub fn block(&self, index: usize) -> &dyn Block {
        self.interconnect.block(index)
    }

    #[inline(always)]
    pub fn clocks(&self) -> Clocks {
        self.interconnect.clocks
    }

    #[inline(always)]
    pub fn load(&mut self, access: RegisterAccess, env: &mut Env) -> (u32, Reading) {
        let (aligned, shift, mask) = access.lanes();
        let lanes = |word: u32| (word & mask) >> shift;
        if let Some(register) = access.register.filter(|it| self.is_stopped(it.block)) {
            return (lanes(self.load_stopped(register, env)), Reading::Steady);
        }
        if let Some(Register { block, offset }) = access.register
            && let Ok((word, reading)) = self
                .interconnect
                .call(block, env, |it, cx| it.load(offset, cx))
        {
            if reading == Reading::Volatile {
                self.follow_load(block);
            }
            return (lanes(word), reading);
        }
        (lanes(*self.storage.access(aligned)), Reading::Steady)
    }

    #[inline]
    pub fn store(&mut self, access: RegisterAccess, value: u32, env: &mut Env) {
        if let Some(register) = access.register.filter(|it| self.is_stopped(it.block)) {
            return self.ignore_store(register, access, value, env);
        }
        let (aligned, shift, mask) = access.lanes();
        if (access.register).is_none_or(|it| self.roles.with_absent_features.contains(it.block)) {
            self.name_absent_features(access, value, env);
        }
        let merge = |old: u32| old & !mask | (value << shift) & mask;
        let modelled = access.register.filter(|&Register { block, offset }| {
            self.interconnect.call(block, env, |block, cx| {
                let word = match mask {
                    u32::MAX => value,
                    _ if block.is_volatile(offset) => merge(0),
                    _ => merge(block.read(offset, cx).unwrap_or(0)),
                };
                block.write(offset, word, cx).is_ok()
            })
        });
        match modelled {
            Some(register) => self.follow_store(register.block, env),
            None => {
                let word = self.storage.access(aligned);
                *word = merge(*word);
            }
        }
    }

    /// The whole register at this address, unless its block has no model or is stopped.
    pub fn running_register(&self, address: u32) -> Option<Register> {
        self.running_word(self.map.access(address, 4)?)
    }

    /// The same for an access, if that is to a whole register.
    #[inline(always)]
    pub fn running_word(&self, access: RegisterAccess) -> Option<Register> {
        let is_word = access.size == 4 && access.address.is_multiple_of(4);
        (access.register).filter(|it| is_word && !self.is_stopped(it.block))
    }

    #[inline(always)]
    pub fn store_scope(&self, register: Register, value: u32) -> StoreScope {
        (self.block(register.block)).scope(register.offset, value, &self.interconnect.pads)
    }

    /// How many of the cores' cycles cover this time.
    pub fn cycles_in(&self, time: Time) -> u64 {
        time.0.div_ceil(self.clocks().cpu_period.0)
    }

    /// A store whose scope is less than the chip, and so needs no following up. Tells whether the
    /// block took it.
    #[inline(always)]
    pub fn store_within_block(&mut self, register: Register, value: u32, env: &mut Env) -> bool {
        let Register { block, offset } = register;
        self.interconnect.call(block, env, |block, cx| {
            block.write(offset, value, cx).is_ok()
        })
    }

    /// Reads and writes a block's register in the core, and returns its old value.
    pub fn exchange(&mut self, register: Register, write: RegisterWrite, env: &mut Env) -> u32 {
        let old = self.interconnect.call(register.block, env, |block, cx| {
            let old = block.read(register.offset, cx).ok()?;
            block.write(register.offset, write.apply(old), cx).ok()?;
            Some(old)
        });
        self.follow_store(register.block, env);
        old.unwrap_or_default()
    }

    pub fn type_into(&mut self, port: Port, bytes: &[u8], env: &mut Env) {
        self.typed_into[port as usize] = true;
        for index in self.roles.consoles.iter() {
            self.interconnect.call(index, env, |block, cx| {
                if let Some(Interface::Console(console)) = block.interface() {
                    console.type_in(port, bytes, cx);
                }
            });
        }
        self.interconnect.requests.dirty |= self.roles.consoles;
        self.settle(env.now, env);
    }

    pub fn receive_frame(&mut self, channel: u8, frame: &[u8], env: &mut Env) {
        if self.sleep_mode.is_some() {
            return;
        }
        for index in self.roles.radios.iter() {
            self.interconnect.call(index, env, |block, cx| {
                if let Some(Interface::Radio(radio)) = block.interface() {
                    radio.receive(channel, frame, cx);
                }
            });
            self.refresh(index);
        }
    }

    pub fn end_window(&mut self, outcome: &Outcome, env: &mut Env) {
        if let Some(index) = self.roles.packet_radio {
            self.interconnect.call(index, env, |block, cx| {
                if let Some(Interface::PacketRadio(radio)) = block.interface() {
                    radio.end_window(outcome, cx);
                }
            });
            self.refresh(index);
        }
    }

    /// Whether the monitor wants to be told of accesses.
    #[inline(always)]
    pub fn watches_areas(&self) -> bool {
        self.watches_areas
    }

    pub fn is_monitor(&self, register: Register) -> bool {
        self.roles.monitor == Some(register.block)
    }

    /// `None` if the chip has no monitor.
    pub fn with_monitor<T>(&mut self, act: impl FnOnce(&mut dyn Monitor) -> T) -> Option<T> {
        let index = self.roles.monitor?;
        let Interface::Monitor(monitor) = self.interconnect.interface(index)? else {
            return None;
        };
        let result = act(monitor);
        self.refresh(index);
        Some(result)
    }

    pub fn has_pin_interrupts(&self) -> bool {
        !self.interconnect.pads.pins.triggering().is_empty()
    }

    pub fn is_strict(&self) -> bool {
        self.interconnect.is_strict()
    }

    /// The one of the flash's pins that the firmware has put to another use.
    #[inline(always)]
    pub fn taken_flash_pin(&self) -> Option<&'static FlashPin> {
        self.interconnect.pads.taken_from_flash
    }

    /// What a core can reach of the flash.
    #[inline(always)]
    pub fn flash_view(&self, core: usize) -> FlashView {
        match self.taken_flash_pin() {
            _ if !self.is_strict() => FlashView::ALL,
            Some(_) => FlashView::NONE,
            None => self.interconnect.caches[core].view,
        }
    }

    pub fn has_switched_own_cache(&self, core: usize) -> bool {
        self.interconnect.caches[core].switched_by == core
    }

    #[inline(always)]
    pub fn set_storing_core(&mut self, core: usize) {
        self.interconnect.storing_core = core;
    }

    #[cold]
    pub fn raise_cache_error(&mut self, error: CacheError, env: &mut Env) {
        for index in 0..self.spec.blocks.len() {
            (self.interconnect).call(index, env, |block, _| block.on_cache_error(error));
            self.refresh_alone(index);
        }
    }

    /// Until when a block has stalled the core, since the last call.
    #[inline(always)]
    pub fn take_stall(&mut self) -> Option<Time> {
        self.interconnect.requests.stall.take()
    }

    /// The sign of a crash that a block has seen since the last call.
    #[inline(always)]
    pub fn take_crash(&mut self) -> Option<CrashSign> {
        self.interconnect.requests.crash.take()
    }

    /// The reset that a block has asked for since the last call.
    #[inline(always)]
    pub fn take_reset(&mut self) -> Option<ResetCause> {
        self.interconnect.requests.chip_reset.take()
    }

    /// The cores that a block has reset since the last call.
    #[inline(always)]
    pub fn take_core_resets(&mut self) -> BitSet {
        std::mem::take(&mut self.interconnect.requests.core_resets)
    }

    /// The cores that a block keeps from running.
    #[inline]
    pub fn held_cores(&self) -> BitSet {
        let holders = &self.interconnect.core_holders;
        (0..MAX_CORES)
            .filter(|&core| !holders[core].is_empty())
            .collect()
    }

    /// The block that was read is updated at the next step, with whatever else is due by then.
    #[inline(never)]
    fn follow_load(&mut self, index: usize) {
        let mut changed = BlockSet::single(index) & self.roles.updated_after_access;
        // Firmware that listens to both ports is to get each typed byte once.
        if let Some(port) = self.interconnect.requests.console_read.take()
            && self.typed_into == [true; 2]
        {
            for index in self.roles.consoles.iter() {
                if let Some(Interface::Console(console)) = self.interconnect.interface(index) {
                    console.drop_typed_byte(port);
                }
            }
            changed |= self.roles.consoles;
        }
        self.schedule.defer(changed);
    }

    #[inline(always)]
    fn follow_store(&mut self, index: usize, env: &mut Env) {
        self.follow_change(index, env);
        let requests = &self.interconnect.requests;
        if requests.has_new_clocks || !requests.block_resets.is_empty() {
            self.follow_clock_control(env);
        }
    }
}
