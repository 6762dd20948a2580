//! Lays a region out as host code, whatever the host.
//!
//! A block pays for all its instructions as it starts, and one that is left early gives back the
//! rest. In the plain code, slots have fixed homes and nothing else outlives a piece of code, so a
//! core can enter at almost any instruction. A block's [version](super::versions) takes its place,
//! and its plain code then comes after the rest.

mod access;
mod cold;
mod ops;
mod plain;
mod version;

use cold::Cold;
use dynasmrt::DynamicLabel;

use super::backend::{Backend, Convention};
use super::blocks::Blocks;
use super::region::{Instruction, Region};
use super::versions::{self, Version};
use crate::memory::Layout;

/// A place at which host code can be entered.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub pc: u32,
    pub cost: u32,
    pub offset: u32,
    pub starts_block: bool,
}

struct Emitter<'a> {
    host: Backend<'a>,
    layout: &'a Layout,
    convention: &'a Convention,
    blocks: &'a Blocks<'a>,
    labels: Vec<Labels>,
    /// The version that is being written.
    within: Option<Within<'a>>,
    /// Where the code so far goes on. That needs no jump if it comes next.
    goes_on_at: Option<DynamicLabel>,
    cold: Vec<(DynamicLabel, Cold)>,
    /// For each of the guest's routines, once any code needs it.
    routines: Vec<Option<DynamicLabel>>,
    entries: Vec<Entry>,
}

/// Of a block.
#[derive(Clone, Copy)]
struct Labels {
    /// For plain code to go to. It may lead into a version.
    start: DynamicLabel,
    plain: DynamicLabel,
    /// The number of its version, and its place there.
    in_version: Option<(usize, DynamicLabel)>,
}

#[derive(Clone, Copy)]
struct Within<'a> {
    number: usize,
    version: &'a Version<'a>,
    /// Gives the pinned slots their registers back, and returns.
    out: DynamicLabel,
}

/// The place before an instruction, when the rest of its block has been paid for.
struct Before {
    pc: u32,
    refund: u32,
    /// Once any code exits there.
    exit: Option<DynamicLabel>,
}

impl Before {
    fn first_of(rest: &[Instruction]) -> Self {
        Self {
            pc: rest[0].pc,
            refund: rest.len() as u32,
            exit: None,
        }
    }
}

pub fn region(
    region: &Region,
    layout: &Layout,
    convention: &Convention,
) -> Option<(Vec<u8>, Vec<Entry>)> {
    let instructions: Vec<_> = region.instructions().collect();
    let blocks = Blocks::new(&instructions);
    let versions = versions::plan(&blocks, layout, convention);
    let mut emitter = Emitter {
        host: Backend::new(layout, convention),
        layout,
        convention,
        blocks: &blocks,
        labels: Vec::new(),
        within: None,
        goes_on_at: None,
        cold: Vec::new(),
        routines: vec![None; convention.routines.len()],
        entries: Vec::with_capacity(instructions.len()),
    };
    emitter.make_labels(&versions);
    let mut written = Vec::new();
    for index in 0..blocks.all.len() {
        match emitter.labels[index].in_version {
            None => emitter.plain_block(index),
            Some((number, _)) if versions[number].blocks[0].index == index => {
                written.push(emitter.version(number, &versions[number]));
            }
            Some(_) => {}
        }
    }
    for (within, cold) in written {
        emitter.finish_version(within, cold);
    }
    emitter.cold_code();
    emitter.routines();
    Some((emitter.host.finish()?, emitter.entries))
}

impl Emitter<'_> {
    fn make_labels(&mut self, versions: &[Version]) {
        for _ in &self.blocks.all {
            let plain = self.new_label();
            self.labels.push(Labels {
                start: plain,
                plain,
                in_version: None,
            });
        }
        for (number, version) in versions.iter().enumerate() {
            for block in &version.blocks {
                self.labels[block.index].in_version = Some((number, self.new_label()));
                if block.is_entry {
                    self.labels[block.index].start = self.new_label();
                }
            }
        }
    }

    fn new_label(&mut self) -> DynamicLabel {
        self.host.asm.new_dynamic_label()
    }

    /// Starts a piece of code.
    fn place(&mut self, label: DynamicLabel) {
        if self.goes_on_at == Some(label) {
            self.goes_on_at = None;
        }
        self.end_piece();
        self.host.join(label);
    }

    fn end_piece(&mut self) {
        if let Some(label) = self.goes_on_at.take() {
            self.host.jump(label);
        }
    }

    /// The code for `pc` that has the same slots in registers as the present code.
    fn label_of(&self, pc: u32) -> Option<DynamicLabel> {
        let labels = self.labels[self.blocks.at(pc)?];
        match (self.within, labels.in_version) {
            (Some(within), Some((number, label))) if number == within.number => Some(label),
            (Some(within), _) if !within.version.allocation.exchanges.is_empty() => None,
            _ => Some(labels.start),
        }
    }

    /// Ends a piece of code.
    fn go_to(&mut self, pc: u32) {
        self.goes_on_at = self.label_of(pc);
        if self.goes_on_at.is_none() {
            self.outside_version(|this| match this.blocks.at(pc) {
                Some(index) => this.goes_on_at = Some(this.labels[index].start),
                None => this.host.dispatch(pc),
            });
        }
    }

    fn charge(&mut self, block: &[Instruction]) {
        let unpaid = self.later(Cold::Return {
            refund: block.len() as u32,
            pc: block[0].pc,
            needs_interpreter: false,
        });
        self.host.charge(block.len() as u32, unpaid);
    }

    /// Where to go if the instruction exits.
    fn exit(&mut self, Before { pc, refund, exit }: &mut Before) -> DynamicLabel {
        let (pc, refund, needs_interpreter) = (*pc, *refund, true);
        *exit.get_or_insert_with(|| {
            self.later(Cold::Return {
                refund,
                pc,
                needs_interpreter,
            })
        })
    }
}
