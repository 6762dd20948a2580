//! Finds the blocks that deserve a version: loops that make no call, with all the loops inside
//! them, and long blocks.

use crate::jit::blocks::Blocks;
use crate::jit::ir::Slot;
use crate::jit::region::{Expected, Flow, Instruction};

/// A block of this length gains even if it runs once.
const LONG: usize = 48;
/// A guess at how often a loop repeats.
const REPEATS: u32 = 4;
const MAX_DEPTH: u32 = 4;

pub struct Member {
    pub index: usize,
    pub is_entry: bool,
    pub weight: u32,
}

/// No block is in two.
pub fn find(blocks: &Blocks, modes: &[Slot]) -> Vec<Vec<Member>> {
    let may_gain = |block: &&[Instruction]| {
        block.len() >= LONG || block[block.len() - 1].loop_start().is_some()
    };
    if !blocks.all.iter().any(may_gain) {
        return Vec::new();
    }
    let each = 0..blocks.all.len();
    let edges = Vec::from_iter(
        each.clone()
            .flat_map(|from| blocks.successors(from).map(move |to| (from, to))),
    );
    let mut is_taken = vec![false; blocks.all.len()];
    let mut heads = Vec::from_iter(edges.iter().filter(|(from, to)| to <= from).map(|it| it.1));
    heads.sort_unstable();
    heads.dedup();
    let (suits, mut found) = (
        |index: usize| suits_version(blocks.all[index], modes),
        Vec::new(),
    );
    for head in heads {
        if !is_taken[head] {
            let cycle = cycle_through(head, &edges, |index| !is_taken[index] && suits(index));
            cycle.iter().for_each(|&index| is_taken[index] = true);
            found.extend((!cycle.is_empty()).then(|| describe(&cycle, &edges)));
        }
    }
    let long =
        each.filter(|&index| blocks.all[index].len() >= LONG && !is_taken[index] && suits(index));
    found.extend(long.map(|index| {
        vec![Member {
            index,
            is_entry: true,
            weight: 1,
        }]
    }));
    found
}

fn suits_version(block: &[Instruction], modes: &[Slot]) -> bool {
    block.iter().all(|this| {
        let keeps_modes = (modes.iter()).all(|&mode| !this.ops.iter().any(|op| op.may_write(mode)));
        keeps_modes && this.expected != Expected::Device && this.flow() != Flow::Exit
    })
}

/// The blocks on all the ways from `head` back to it, in order. The edges are sorted by their
/// start.
fn cycle_through(
    head: usize,
    edges: &[(usize, usize)],
    is_allowed: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let (mut reached, mut open, mut followed) = (vec![head], vec![head], Vec::new());
    while let Some(from) = open.pop() {
        if is_allowed(from) {
            let rest = &edges[edges.partition_point(|it| it.0 < from)..];
            for &(_, to) in rest.iter().take_while(|it| it.0 == from) {
                followed.push((to, from));
                open.extend(insert(&mut reached, to));
            }
        }
    }
    followed.sort_unstable();
    let (mut cycle, mut open) = (Vec::new(), vec![head]);
    while let Some(to) = open.pop() {
        let rest = &followed[followed.partition_point(|it| it.0 < to)..];
        for &(_, from) in rest.iter().take_while(|it| it.0 == to) {
            open.extend(insert(&mut cycle, from));
        }
    }
    cycle
}

/// Returns the block, if it is new.
fn insert(sorted: &mut Vec<usize>, block: usize) -> Option<usize> {
    sorted.insert(sorted.binary_search(&block).err()?, block);
    Some(block)
}

fn describe(cycle: &[usize], edges: &[(usize, usize)]) -> Vec<Member> {
    let is_inside = |index| cycle.binary_search(&index).is_ok();
    let incoming = Vec::from_iter(edges.iter().copied().filter(|it| is_inside(it.1)));
    // For each head, only the last branch back to it.
    let mut loops: Vec<(usize, usize)> = Vec::new();
    for &(from, to) in incoming.iter().rev() {
        if to <= from && is_inside(from) && loops.iter().all(|it| it.0 != to) {
            loops.push((to, from));
        }
    }
    let member = |&index: &usize| {
        let depth = loops
            .iter()
            .filter(|(head, end)| (head..=end).contains(&&index))
            .count();
        Member {
            index,
            is_entry: incoming
                .iter()
                .any(|&(from, to)| to == index && (to <= from || !is_inside(from))),
            weight: REPEATS.pow(MAX_DEPTH.min(depth as u32)),
        }
    };
    cycle.iter().map(member).collect()
}
