//! Which block of registers lies at which address.

use std::ops::Range;
use std::sync::Arc;

use crate::interconnect::{BlockSpec, Location};
use crate::soc::ChipSpec;

/// Every block starts and ends at a multiple of this.
const GRAIN: u32 = 0x100;
const NO_BLOCK: u8 = u8::MAX;

/// A register of a block that has a model.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    pub block: usize,
    pub offset: u32,
}

/// A load or a store at an address where there are registers.
#[derive(Clone, Copy)]
pub struct RegisterAccess {
    pub address: u32,
    pub size: u32,
    /// `None` if no block with a model is there.
    pub register: Option<Register>,
}

impl RegisterAccess {
    /// The word that it falls in, and the shift and mask of its bytes there.
    #[inline(always)]
    pub(super) fn lanes(self) -> (u32, u32, u32) {
        let shift = 8 * (self.address % 4);
        (
            self.address & !3,
            shift,
            (u32::MAX >> (32 - 8 * self.size)) << shift,
        )
    }
}

/// For each grain of a range of addresses: the block there, and how many grains of that lie before.
#[derive(Clone)]
struct Window {
    start: u32,
    grains: Arc<[[u8; 2]]>,
}

impl Window {
    fn new(addresses: &Range<u32>, blocks: &[BlockSpec]) -> Self {
        let mut grains = vec![[NO_BLOCK, 0]; addresses.len() / GRAIN as usize];
        for (block, row) in (0..).zip(blocks) {
            if let Location::Bus { base, size } = row.location
                && addresses.contains(&base)
            {
                let first = ((base - addresses.start) / GRAIN) as usize;
                let own = grains[first..][..(size / GRAIN) as usize].iter_mut();
                (own.zip(0..=u8::MAX)).for_each(|(grain, before)| *grain = [block, before]);
            }
        }
        Self {
            start: addresses.start,
            grains: grains.into(),
        }
    }

    #[inline(always)]
    fn grain(&self, address: u32) -> Option<[u8; 2]> {
        let index = address.wrapping_sub(self.start) / GRAIN;
        self.grains.get(index as usize).copied()
    }
}

#[derive(Clone)]
pub struct AddressMap {
    spec: &'static ChipSpec,
    main: Window,
    others: Vec<Window>,
}

impl AddressMap {
    pub fn new(spec: &'static ChipSpec) -> Self {
        let window = |addresses| Window::new(addresses, spec.blocks);
        let (main, others) = (spec.registers.windows.split_first()).expect("a chip has registers");
        let mirror = spec
            .registers
            .mirror
            .iter()
            .map(|(addresses, first)| Window {
                start: addresses.start,
                ..Window::new(&(*first..first + addresses.len() as u32), spec.blocks)
            });
        Self {
            spec,
            main: window(main),
            others: others.iter().map(window).chain(mirror).collect(),
        }
    }

    /// `None` unless there are registers at that address.
    #[inline(always)]
    pub fn access(&self, address: u32, size: u32) -> Option<RegisterAccess> {
        let [block, before] = match self.main.grain(address) {
            Some(grain) => grain,
            None => self.others.iter().find_map(|it| it.grain(address))?,
        };
        let register = (block != NO_BLOCK).then_some(Register {
            block: block.into(),
            offset: u32::from(before) * GRAIN + ((address % GRAIN) & !3),
        });
        Some(RegisterAccess {
            address,
            size,
            register,
        })
    }

    /// The register that a block has among a core's own.
    pub fn find_in_core(&self, index: usize, number: u32) -> Option<Register> {
        let mut locations = self.spec.blocks.iter().map(|row| row.location).enumerate();
        locations.find_map(|(block, location)| match location {
            Location::SystemRegisters { core, first, count }
                if core == index && (first..first + count).contains(&number) =>
            {
                let offset = 4 * (number - first);
                Some(Register { block, offset })
            }
            _ => None,
        })
    }

    /// As the reference manual would find it: `TWAI0+0x008 (0x6002b008)`.
    pub fn name(&self, address: u32) -> String {
        let address = self.spec.registers.unmirrored(address);
        let modelled = self.access(address, 1).and_then(|it| it.register);
        let modelled =
            modelled.map(|it| (self.spec.blocks[it.block].name, it.offset + address % 4));
        let mut others = self.spec.registers.unmodelled_blocks.iter();
        let other = others.find(|(_, addresses)| addresses.contains(&address));
        match (other.map(|(name, addresses)| (*name, address - addresses.start))).or(modelled) {
            Some((name, offset)) => format!("{name}+{offset:#05x} ({address:#010x})"),
            None => format!("{address:#010x}"),
        }
    }
}
