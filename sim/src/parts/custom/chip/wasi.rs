//! As much of WASI as a C library needs to print. There are no files, arguments or variables, the
//! clocks are virtual, and random bytes follow from the seed.

use std::time::Duration;

use super::api::{Function, VOID};
use super::machine::Arguments;
use super::running::Running;
use super::{Context, Result};

const SUCCESS: Result<f64> = Ok(0.0);
const BADF: Result<f64> = Ok(8.0);
const NOSYS: Result<f64> = Ok(52.0);

const OUTPUTS: [u32; 2] = [1, 2];
const CLOCK_REALTIME: u32 = 0;
const FILETYPE_CHARACTER_DEVICE: u8 = 2;
const FDSTAT_SIZE: usize = 24;
const IOVEC_SIZE: u32 = 8;

/// Longer lines are cut into lines of this length.
const MAX_LINE: usize = 4096;
/// In instructions, so that a flood of output counts as a loop.
const BYTE_COST: u64 = 100;
const LINE_COST: u64 = 10_000;

pub fn find(name: &str) -> Function {
    match name {
        "fd_write" => write,
        "fd_fdstat_get" => describe_file,
        "args_sizes_get" | "environ_sizes_get" => count_nothing,
        "args_get" | "environ_get" | "sched_yield" => |_, _, _| SUCCESS,
        "clock_time_get" => read_clock,
        "random_get" => fill_randomly,
        "proc_exit" => |_, given, _| Err(format!("exited with the code {}", given.number(0))),
        _ if name.starts_with("fd_") || name.starts_with("path_") => |_, _, _| BADF,
        _ => |_, _, _| NOSYS,
    }
}

impl Running {
    fn print(&mut self, text: &[u8], cx: &mut Context) -> Result {
        for &byte in text {
            self.line.extend((byte != b'\n').then_some(byte));
            if byte == b'\n' || self.line.len() == MAX_LINE {
                self.machine.charge(LINE_COST)?;
                self.end_line(cx);
            }
        }
        Ok(())
    }

    pub(super) fn end_line(&mut self, cx: &mut Context) {
        if !self.line.is_empty() {
            let line = std::mem::take(&mut self.line);
            (cx.pins).print(String::from_utf8_lossy(&line).trim_end_matches('\r'));
        }
    }
}

pub fn debug_print(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    let text = chip.machine.string(given.word(0))? + "\n";
    chip.machine.charge(text.len() as u64 * BYTE_COST)?;
    chip.print(text.as_bytes(), cx)?;
    VOID
}

fn write(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    if !OUTPUTS.contains(&given.word(0)) {
        return BADF;
    }
    let mut written = 0_u32;
    for index in 0..given.word(2) {
        let entry = given.word(1).saturating_add(index * IOVEC_SIZE);
        let [address, length] = chip.machine.words(entry)?;
        chip.machine.bytes(address, length)?;
        chip.machine.charge((1 + u64::from(length)) * BYTE_COST)?;
        let text = chip.machine.bytes(address, length)?.to_vec();
        chip.print(&text, cx)?;
        written += length;
    }
    chip.machine.write(given.word(3), &written.to_le_bytes())?;
    SUCCESS
}

/// A character device that cannot seek is a terminal, to which a C library writes line by line.
fn describe_file(chip: &mut Running, given: Arguments, _: &mut Context) -> Result<f64> {
    if !OUTPUTS.contains(&given.word(0)) {
        return BADF;
    }
    let mut status = [0; FDSTAT_SIZE];
    status[0] = FILETYPE_CHARACTER_DEVICE;
    chip.machine.write(given.word(1), &status)?;
    SUCCESS
}

fn count_nothing(chip: &mut Running, given: Arguments, _: &mut Context) -> Result<f64> {
    for address in [given.word(0), given.word(1)] {
        chip.machine.write(address, &0_u32.to_le_bytes())?;
    }
    SUCCESS
}

fn read_clock(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    let zero = match given.word(0) {
        CLOCK_REALTIME => cx.package.date,
        _ => Duration::ZERO,
    };
    let nanos = (zero + cx.pins.now.into()).as_nanos() as u64;
    chip.machine.write(given.word(2), &nanos.to_le_bytes())?;
    SUCCESS
}

fn fill_randomly(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    let bytes = chip.machine.bytes_mut(given.word(0), given.word(1))?;
    bytes.fill_with(|| cx.pins.random.next_u64() as u8);
    chip.machine.charge(given.word(1).into())?;
    SUCCESS
}
