//! `--coverage-file`: how often each instruction ran and jumped, in Wokwi's format.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use shakedown_sim::{Architecture, Board};

use crate::diagnostics::{Outcome, shown};
use crate::host::files::Kind;

/// Wokwi does not say how large its `pages` are.
const PAGE_SIZE: u32 = 4096;

pub const JSON: Kind = Kind {
    name: "a coverage file",
    recognises: |head| head.starts_with(br#"{"format":"wokwi-coverage""#),
};

#[derive(Serialize)]
struct Coverage {
    format: &'static str,
    version: u32,
    chip: String,
    /// Every address is a multiple of this.
    granularity: u32,
    /// An address, how often it ran, and how often it jumped.
    pcs: Vec<(u32, u64, u64)>,
    stats: Totals,
    nanos: u128,
}

#[derive(Serialize)]
struct Totals {
    instructions: u64,
    addresses: usize,
    taken: u64,
    pages: usize,
}

/// Of a board that has counted its instructions. Returns a line about it.
pub fn write(path: &Path, board: &mut Board, now: Duration) -> Outcome<String> {
    let (chip, mut debugger) = (board.chip(), board.debugger());
    let (runs, jumps) = (debugger.instruction_counts(), debugger.jump_counts());
    let triple = |(&pc, &runs)| (pc, runs, jumps.get(&pc).copied().unwrap_or(0));
    let (instructions, addresses) = (runs.values().sum(), runs.len());
    let coverage = Coverage {
        format: "wokwi-coverage",
        version: 1,
        chip: chip.to_string().to_lowercase(),
        granularity: match chip.architecture() {
            Architecture::RiscV => 2,
            Architecture::Xtensa => 1,
        },
        pcs: runs.iter().map(triple).collect(),
        stats: Totals {
            instructions,
            addresses,
            taken: jumps.values().sum(),
            pages: BTreeSet::from_iter(runs.keys().map(|pc| pc / PAGE_SIZE)).len(),
        },
        nanos: now.as_nanos(),
    };
    let json = serde_json::to_vec(&coverage).expect("it has only numbers and texts");
    JSON.write(path, &json)?;
    Ok(format!(
        "Coverage written to: {} ({addresses} addresses, {instructions} instructions)",
        shown(path)
    ))
}
