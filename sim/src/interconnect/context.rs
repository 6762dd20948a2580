//! All that a block can sense and do while it acts.

use std::any::Any;

use shakedown_cpu::FlashView;

use super::pads::Pads;
use super::{
    Block, BlockSpec, Clocks, DmaController, Env, FunctionClocks, Gates, Interconnect, Interface,
    Location, Memory, Outside, Peripheral, Port,
};
use crate::circuit::PadSet;
use crate::event::CrashSign;
use crate::reset::ResetCause;
use crate::strictness::Strictness;
use crate::time::Time;

pub struct Context<'a> {
    /// The core's time, which is always at the end of an instruction.
    pub now: Time,
    pub memory: &'a mut Memory,
    pub outside: &'a mut dyn Outside,
    interconnect: &'a mut Interconnect,
    /// The block that acts.
    index: usize,
}

impl<'a> Context<'a> {
    #[inline(always)]
    pub fn new(interconnect: &'a mut Interconnect, index: usize, env: &'a mut Env) -> Self {
        Self {
            now: env.now,
            memory: env.memory,
            outside: env.outside,
            interconnect,
            index,
        }
    }

    fn spec(&self) -> &'static BlockSpec {
        &self.interconnect.specs[self.index]
    }

    /// The exact time of an [update](Peripheral::update), which may lie within the core's last
    /// cycle.
    pub fn instant(&self) -> Time {
        self.interconnect.instant
    }

    pub fn strictness(&self) -> Strictness {
        self.interconnect.strictness
    }

    pub fn apb_period(&self) -> Time {
        self.interconnect.clocks.apb_period
    }

    /// `None` on a chip that leaves them to the block's own registers. The block is updated when
    /// they are set.
    pub fn function_clocks(&self) -> Option<FunctionClocks> {
        self.interconnect.function_clocks[self.index]
    }

    /// The first of those, or else the clock that the block has chosen itself.
    pub fn function_clock_or(&self, own: Time) -> Time {
        self.function_clocks().map_or(own, |[first, _]| first)
    }

    /// Has the block updated again, at the same instant.
    pub fn request_update(&mut self) {
        self.interconnect.requests.dirty.insert(self.index);
    }
}

/// The block's signal lines, and the pads.
impl Context<'_> {
    /// It is low while it is connected to nothing.
    pub fn input(&self, line: u32) -> bool {
        self.input_or(line, false)
    }

    /// It is `unconnected` while it is connected to nothing.
    pub fn input_or(&self, line: u32, unconnected: bool) -> bool {
        let signal = self.spec().inputs.get(line as usize);
        signal.map_or(unconnected, |&it| self.pads().matrix.input(it, unconnected))
    }

    /// Whether anything could notice the edges of an output line.
    pub fn is_observed(&self, line: u32) -> bool {
        let signal = self.spec().outputs[line as usize];
        self.pads().matrix.is_observed(self.index, signal)
    }

    /// The pads of a clock, of data out and of data in, if whole bytes may stand for their edges.
    pub fn burst_pads(&self, outputs: [u32; 2], input: u32) -> Option<[Option<usize>; 3]> {
        let spec = self.spec();
        let outputs = outputs.map(|line| spec.outputs[line as usize]);
        (self.pads().matrix).burst_pads(self.index, outputs, spec.inputs[input as usize])
    }

    /// See [`Pads::private_pad`].
    pub fn private_pad(&self, line: u32) -> Option<usize> {
        let (spec, line) = (self.spec(), line as usize);
        (self.pads()).private_pad(self.index, spec.outputs[line], spec.inputs[line])
    }

    /// See [`Pads::poll`].
    pub fn poll_pads(&mut self) -> (PadSet, bool) {
        self.interconnect.pads.poll(self.now, self.outside)
    }

    /// See [`Pads::read_for_rtc`].
    pub fn read_rtc_pads(&mut self, watched: PadSet) -> (PadSet, Time) {
        self.interconnect
            .pads
            .read_for_rtc(watched, self.now, self.outside)
    }

    pub fn pads(&self) -> &Pads {
        &self.interconnect.pads
    }

    pub fn pads_mut(&mut self) -> &mut Pads {
        &mut self.interconnect.pads
    }
}

/// The block's DMA channel; see [`DmaController`].
impl Context<'_> {
    pub fn dma_pull(&mut self, wanted: usize) -> Vec<u8> {
        self.with_dma(|dma, id, memory| dma.pull(id, wanted, memory))
    }

    pub fn dma_append(&mut self, bytes: &[u8], ends: bool) {
        self.with_dma(|dma, id, memory| dma.append(id, bytes, ends, memory))
    }

    pub fn dma_has_room(&mut self) -> bool {
        self.with_dma(|dma, id, _| dma.has_room(id))
    }

    pub fn dma_has_data(&mut self) -> bool {
        self.with_dma(|dma, id, _| dma.has_data(id))
    }

    /// For the controller, whose channels have changed.
    pub fn update_dma_clients(&mut self) {
        self.interconnect.requests.dirty |= self.interconnect.dma_clients;
    }

    fn with_dma<T: Default>(
        &mut self,
        act: impl FnOnce(&mut dyn DmaController, u32, &mut Memory) -> T,
    ) -> T {
        let (Some(id), Some(index)) = (self.spec().dma_id, self.interconnect.dma_controller) else {
            return T::default();
        };
        if self.interconnect.stopped.contains(index) {
            return T::default();
        }
        self.interconnect.requests.touched.insert(index);
        match self.interconnect.interface(index) {
            Some(Interface::Dma(dma)) => act(dma, id, self.memory),
            _ => T::default(),
        }
    }
}

/// The blocks that its row names as its [peers](BlockSpec::peers).
impl Context<'_> {
    /// The first one of this type.
    pub fn peer<P: Peripheral>(&self) -> Option<&P> {
        self.find_peer().map(|(_, peer)| peer)
    }

    /// Lets the first one of this type act, if there is one.
    pub fn with_peer<P: Peripheral>(&mut self, act: impl FnOnce(&mut P, &mut Context)) {
        let Some((index, _)) = self.find_peer::<P>() else {
            return;
        };
        self.interconnect.requests.touched.insert(index);
        let mut env = Env {
            now: self.now,
            memory: self.memory,
            outside: self.outside,
        };
        self.interconnect.call(index, &mut env, |peer, cx| {
            (peer as &mut dyn Any)
                .downcast_mut()
                .map(|peer| act(peer, cx))
        });
    }

    /// Lets the one that has a register at this address act, as if the bus had come to it. It gets
    /// that register's offset.
    pub fn with_peer_at<T>(
        &mut self,
        address: u32,
        act: impl FnOnce(&mut dyn Block, u32, &mut Context) -> T,
    ) -> Option<T> {
        let offset_in = |&index: &usize| match self.interconnect.specs[index].location {
            Location::Bus { base, size } => {
                (address.wrapping_sub(base) < size).then(|| (index, (address - base) & !3))
            }
            Location::SystemRegisters { .. } => None,
        };
        let (index, offset) = self.interconnect.peers[self.index]
            .iter()
            .find_map(offset_in)?;
        self.interconnect.requests.touched.insert(index);
        let mut env = Env {
            now: self.now,
            memory: self.memory,
            outside: self.outside,
        };
        Some((self.interconnect).call(index, &mut env, |peer, cx| act(peer, offset, cx)))
    }

    /// Has the one at this place in the row updated, at the same instant.
    pub fn request_peer_update(&mut self, place: usize) {
        let index = self.interconnect.peers[self.index][place];
        self.interconnect.requests.dirty.insert(index);
    }

    fn find_peer<P: Peripheral>(&self) -> Option<(usize, &P)> {
        self.interconnect.peers[self.index]
            .iter()
            .find_map(|&index| {
                let peer: &dyn Any = self.interconnect.blocks[index].as_deref()?;
                Some((index, peer.downcast_ref()?))
            })
    }
}

/// What a block does to the chip as a whole.
impl Context<'_> {
    pub fn reset_chip(&mut self, cause: ResetCause) {
        self.interconnect.requests.chip_reset = Some(cause);
    }

    /// Resets one core of several, and nothing else.
    pub fn reset_core(&mut self, core: usize) {
        self.interconnect.requests.core_resets.insert(core);
    }

    /// Stalls one core of several, or lets it go. It runs while no block holds it.
    pub fn hold_core(&mut self, core: usize, holds: bool) {
        self.interconnect.core_holders[core].set(self.index, holds);
    }

    /// The core that has made this store waits until then, or until its interrupts change.
    pub fn stall_core(&mut self, until: Time) {
        self.interconnect.requests.stall = Some(until);
    }

    pub fn set_gates(&mut self, gates: Gates) {
        let old = std::mem::replace(&mut self.interconnect.gates, gates);
        self.interconnect.requests.block_resets |= gates.held_in_reset & !old.held_in_reset;
        self.interconnect.requests.has_new_clocks |= old != gates;
    }

    pub fn set_cache(&mut self, core: usize, view: FlashView) {
        let cache = &mut self.interconnect.caches[core];
        if std::mem::replace(&mut cache.view, view) != view {
            cache.switched_by = self.interconnect.storing_core;
        }
    }

    pub fn is_strict_flash_boot(&self) -> bool {
        self.interconnect.is_strict_flash_boot()
    }

    pub fn set_clocks(&mut self, clocks: Clocks) {
        let old = std::mem::replace(&mut self.interconnect.clocks, clocks);
        self.interconnect.requests.has_new_clocks |= old != clocks;
    }

    /// # Panics
    /// If the table has no block of that name.
    pub fn set_function_clocks(&mut self, block: &str, clocks: FunctionClocks) {
        let index = self
            .interconnect
            .specs
            .iter()
            .position(|row| row.name == block);
        let index = index.expect("the block is in the table");
        self.interconnect.function_clocks[index] = Some(clocks);
        self.interconnect.requests.dirty.insert(index);
    }

    pub fn report_crash(&mut self, sign: CrashSign) {
        self.interconnect.requests.crash = Some(sign);
    }

    /// The firmware has read a byte that may have been typed on this port.
    pub fn note_console_read(&mut self, port: Port) {
        self.interconnect.requests.console_read = Some(port);
    }
}
