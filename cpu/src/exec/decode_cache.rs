//! The decode cache: blocks of instructions, decoded once, that end at a jump.
//!
//! A block goes on past conditional branches, so that a branch not taken costs no look-up.
//! Firmware rarely rewrites code, so the only way to drop a block is to drop them all.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::coverage::Coverage;
use super::decoder::{Decoded, Decoder};
use super::direct_mapped::DirectMapped;
use super::guest::Guest;
use super::profile::Profile;
use crate::memory::{GuestMemory, Span};

const MAX_BLOCK_LENGTH: usize = 48;
/// Bounds the memory that a guest can make the cache use.
const MAX_INSTRUCTIONS: usize = 1 << 18;
const RECENT_BLOCKS: usize = 1 << 12;

#[derive(Clone)]
pub struct DecodeCache<G: Guest> {
    /// Each block is followed by a filler, whose address is the one after the block.
    pub instructions: Vec<G::Instruction>,
    pub addresses: Vec<u32>,
    /// Where in those each block starts and ends. `recent` is in front of `all`.
    recent: DirectMapped<(u32, u32), RECENT_BLOCKS>,
    all: FxHashMap<u32, (u32, u32)>,
    pub profile: Option<Profile>,
    pub coverage: Option<Coverage>,
}

impl<G: Guest> Default for DecodeCache<G> {
    fn default() -> Self {
        Self {
            instructions: Vec::new(),
            addresses: Vec::new(),
            recent: DirectMapped::new((0, 0)),
            all: FxHashMap::default(),
            profile: None,
            coverage: None,
        }
    }
}

impl<G: Guest> DecodeCache<G> {
    pub fn clear(&mut self) {
        self.settle_records();
        self.instructions.clear();
        self.addresses.clear();
        self.recent.clear();
        self.all.clear();
    }

    /// Exchanges the instructions. The profile and the coverage stay.
    pub fn swap(&mut self, other: &mut Self) {
        self.settle_records();
        std::mem::swap(self, other);
        (self.profile, self.coverage) = (other.profile.take(), other.coverage.take());
    }

    /// Makes the profile and the coverage independent of the indices.
    fn settle_records(&mut self) {
        if let Some(profile) = &mut self.profile {
            profile.settle(&self.addresses);
        }
        if let Some(coverage) = &mut self.coverage {
            coverage.forget_indices();
        }
    }

    /// The indices of the block at `pc`.
    #[inline(always)]
    pub fn block(
        &mut self,
        pc: u32,
        memory: &mut GuestMemory,
        decoder: &Decoder<G>,
    ) -> Range<usize> {
        let (start, end) = (self.recent.get(pc).copied())
            .unwrap_or_else(|| self.find_or_decode(pc, memory, decoder));
        start as usize..end as usize
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Decoded<G::Instruction> {
        Decoded {
            instruction: self.instructions[index],
            next: self.addresses[index + 1],
        }
    }

    #[cold]
    #[inline(never)]
    fn find_or_decode(
        &mut self,
        pc: u32,
        memory: &mut GuestMemory,
        decoder: &Decoder<G>,
    ) -> (u32, u32) {
        let known = self.all.get(&pc).copied();
        let block = known.unwrap_or_else(|| self.decode_block(pc, memory, decoder));
        self.recent.insert(pc, block);
        block
    }

    fn decode_block(
        &mut self,
        pc: u32,
        memory: &mut GuestMemory,
        decoder: &Decoder<G>,
    ) -> (u32, u32) {
        if self.instructions.len() > MAX_INSTRUCTIONS {
            self.clear();
        }
        let (start, mut address) = (self.instructions.len() as u32, pc);
        for _ in 0..MAX_BLOCK_LENGTH {
            let Decoded { instruction, next } = decoder.decode(memory, address);
            self.push(instruction, std::mem::replace(&mut address, next));
            if G::ends_block(instruction) {
                break;
            }
        }
        let block = (start, self.instructions.len() as u32);
        self.push(G::GUARDED, address);
        self.all.insert(pc, block);
        memory.mark_code(Span::new(pc, address.wrapping_sub(pc)));
        block
    }

    fn push(&mut self, instruction: G::Instruction, address: u32) {
        self.instructions.push(instruction);
        self.addresses.push(address);
    }

    /// Whether anyone wants to know which instructions run.
    #[inline]
    pub fn is_traced(&self) -> bool {
        self.profile.is_some() || self.coverage.is_some()
    }

    /// Notes that the start of a block has run.
    #[inline(always)]
    pub fn trace_block(&mut self, indices: Range<usize>) {
        if let Some(profile) = &mut self.profile {
            profile.add_run(indices.clone());
        }
        if let Some(coverage) = &mut self.coverage {
            coverage.add_run(indices, &self.addresses);
        }
    }

    /// Notes that an instruction has run apart from any block.
    pub fn trace_instruction(&mut self, pc: u32) {
        self.profile.iter_mut().for_each(|profile| profile.add(pc));
        self.coverage
            .iter_mut()
            .for_each(|coverage| coverage.add(pc));
    }

    /// Notes that the instruction at `pc` has gone on elsewhere than at the next one.
    #[inline(always)]
    pub fn trace_jump(&mut self, pc: u32) {
        if let Some(profile) = &mut self.profile {
            profile.add_jump(pc);
        }
    }

    pub fn jump_counts(&self) -> BTreeMap<u32, u64> {
        let jumps = self.profile.iter().flat_map(|profile| &profile.jumps);
        jumps.map(|(&pc, &count)| (pc, count)).collect()
    }

    pub fn instruction_counts(&mut self) -> BTreeMap<u32, u64> {
        let profile = self.profile.as_mut();
        profile.map_or_else(BTreeMap::new, |profile| {
            profile.settle(&self.addresses).clone()
        })
    }
}
