//! What joins a chip's blocks to each other, to its memory and to its pads.
//!
//! A block is a [`Peripheral`]. Its [`BlockSpec`], a row of the chip's table, says what it is
//! joined to, and through its [`Context`] it uses those joints without knowing their numbers.

mod block_spec;
mod context;
mod interfaces;
mod memory;
mod outside;
pub mod pads;
mod peripheral;

use std::sync::Arc;

use shakedown_cpu::FlashView;

use crate::bits::BitSet;
use crate::circuit::Drive;
use crate::event::CrashSign;
use crate::reset::ResetCause;
use crate::strictness::Strictness;
use crate::time::Time;
pub use block_spec::{BlockSpec, Instance, Location, ResetDomain};
pub use context::Context;
pub use interfaces::{
    Console, CoreState, DmaController, Interface, InterruptController, Lines, MAX_CORES, Monitor,
    PacketRadio, PowerController, Radio, SleepMode, Sources, Transition, raised,
};
pub use memory::{Mapping, Memory, MemorySpec, PsramSpec, SMALL_PAGE_SIZE, SmallPages};
pub use outside::{Outside, Port};
use pads::{PadSpec, Pads};
pub use peripheral::{
    Block, CacheError, Latch, Peripheral, Reading, Reset, StoreScope, Unmodelled,
};

/// Blocks, by their places in the chip's table.
pub type BlockSet = BitSet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clocks {
    pub cpu_period: Time,
    pub apb_period: Time,
}

/// The periods of the clocks on which a block works, where another block chooses and divides them.
/// Few blocks have a use for the second.
pub type FunctionClocks = [Time; 2];

/// By [`BlockSpec::clock_and_reset`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gates {
    pub clocked: BitSet,
    pub held_in_reset: BitSet,
}

/// A core's cache.
#[derive(Clone, Copy, Debug)]
pub struct CacheState {
    /// What it is on for.
    pub view: FlashView,
    pub switched_by: usize,
}

/// The instant at which the blocks act, and what they can reach besides each other.
pub struct Env<'a> {
    pub now: Time,
    pub memory: &'a mut Memory,
    pub outside: &'a mut dyn Outside,
}

/// What blocks have asked for, until the bus or the chip takes it.
#[derive(Clone, Debug, Default)]
pub struct Requests {
    /// Blocks to [update](Peripheral::update).
    pub dirty: BlockSet,
    /// Blocks that another has changed, so that their events and interrupts may have moved.
    pub touched: BlockSet,
    /// By [`BlockSpec::clock_and_reset`].
    pub block_resets: BitSet,
    pub has_new_clocks: bool,
    /// The firmware has just read a typed byte from this port.
    pub console_read: Option<Port>,
    pub chip_reset: Option<ResetCause>,
    pub core_resets: BitSet,
    pub crash: Option<CrashSign>,
    /// See [`Context::stall_core`].
    pub stall: Option<Time>,
}

#[derive(Clone)]
pub struct Interconnect {
    pub pads: Pads,
    pub clocks: Clocks,
    /// By block.
    pub function_clocks: Vec<Option<FunctionClocks>>,
    pub strictness: Strictness,
    pub gates: Gates,
    /// The blocks that those leave without a clock, or hold in reset.
    pub stopped: BlockSet,
    pub caches: [CacheState; MAX_CORES],
    /// The core that has made the latest store of the chip's scope.
    pub storing_core: usize,
    /// See [`Context::instant`].
    pub instant: Time,
    pub requests: Requests,
    /// For each core, the blocks that keep it from running.
    pub core_holders: [BlockSet; MAX_CORES],
    specs: &'static [BlockSpec],
    /// A block is taken out while it acts, so that it can reach the others.
    blocks: Vec<Option<Box<dyn Block>>>,
    peers: Arc<[Vec<usize>]>,
    dma_controller: Option<usize>,
    dma_clients: BlockSet,
}

impl Interconnect {
    /// # Panics
    /// If a [`BlockSet`] cannot hold the table, or a peer is not in it.
    pub fn new(specs: &'static [BlockSpec], pads: &'static PadSpec, instance: &Instance) -> Self {
        assert!(specs.len() <= BlockSet::CAPACITY);
        let index_of = |name: &&str| {
            let index = specs.iter().position(|spec| spec.name == *name);
            index.expect("a peer is in the table")
        };
        let peers_of = |spec: &BlockSpec| spec.peers.iter().map(index_of).collect();
        let mut blocks: Vec<_> = specs.iter().map(|spec| (spec.new)(instance)).collect();
        let is_dma =
            |block: &mut Box<dyn Block>| matches!(block.interface(), Some(Interface::Dma(_)));
        let uses_dma = |&index: &usize| specs[index].dma_id.is_some();
        Self {
            pads: Pads::new(pads, specs, instance),
            // The first reset sets them.
            clocks: Clocks {
                cpu_period: Time::NEVER,
                apb_period: Time::NEVER,
            },
            function_clocks: vec![None; specs.len()],
            strictness: instance.strictness,
            gates: Gates::default(),
            stopped: BlockSet::EMPTY,
            caches: [CacheState {
                view: FlashView::NONE,
                switched_by: 0,
            }; _],
            storing_core: 0,
            instant: Time::ZERO,
            requests: Requests::default(),
            core_holders: Default::default(),
            specs,
            peers: specs.iter().map(peers_of).collect(),
            dma_controller: blocks.iter_mut().position(is_dma),
            dma_clients: (0..specs.len()).filter(uses_dma).collect(),
            blocks: blocks.into_iter().map(Some).collect(),
        }
    }

    #[inline(always)]
    pub fn block(&self, index: usize) -> &dyn Block {
        self.blocks[index].as_deref().expect(NOT_ACTING)
    }

    #[inline(always)]
    pub fn interface(&mut self, index: usize) -> Option<Interface<'_>> {
        self.blocks[index].as_mut()?.interface()
    }

    #[inline(always)]
    pub fn is_strict(&self) -> bool {
        self.strictness == Strictness::Hardware
    }

    /// Whether the chip is as strict as a real one, and has started from the flash.
    pub fn is_strict_flash_boot(&self) -> bool {
        self.is_strict() && self.pads.boots_from_flash()
    }

    /// Lets a block act.
    #[inline(always)]
    pub fn call<T>(
        &mut self,
        index: usize,
        env: &mut Env,
        act: impl FnOnce(&mut dyn Block, &mut Context) -> T,
    ) -> T {
        let mut block = self.blocks[index].take().expect(NOT_ACTING);
        let result = act(&mut *block, &mut Context::new(self, index, env));
        // What this replaces is `None`, which the compiler cannot tell.
        std::mem::forget(self.blocks[index].replace(block));
        result
    }

    /// Puts the blocks' outputs on the pads. Those whose inputs then change are dirty.
    #[inline]
    pub fn drive_pads(&mut self, env: &mut Env) {
        let output = |index: usize, line| match self.blocks[index].as_ref()?.output(line)? {
            Drive::Wave(_) if self.stopped.contains(index) => Some(Drive::Push(false)),
            drive => Some(drive),
        };
        if self.pads.drive(output, env.now, env.outside) {
            self.sense_pads(self.instant, env);
        }
    }

    /// Takes in the levels on the pads. The blocks whose inputs have changed are dirty.
    pub fn sense_pads(&mut self, at: Time, env: &Env) {
        self.requests.dirty |= self.pads.sense(at, env.outside);
    }
}

const NOT_ACTING: &str = "no block is reached while it acts";
