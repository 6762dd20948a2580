//! Gets a chip into its ROM's loader. espflash would too, but only on a local port, and deaf to Ctrl-C.

use std::io;
use std::thread;
use std::time::Duration;

use espflash::connection::Port;
use espflash::connection::ResetBeforeOperation::NoReset;

use super::super::line::{BAUD, Line, RESET_PULSE, Transport};
use super::connection;
use crate::devices::probe::Wire;
use crate::host::system;

/// How long the loader is called after each reset.
const ATTEMPTS: [Duration; 4] = [
    SECOND,
    SECOND,
    SECOND.saturating_mul(2),
    SECOND.saturating_mul(2),
];
const SECOND: Duration = Duration::from_secs(1);
/// For the ROM's line about its reset, which eFuses may have silenced.
const ROM_START: Duration = Duration::from_secs(2);
const RESET_LINE: &[u8] = b"boot:0x";
/// More than the ROM says before it answers.
const KEPT_BYTES: usize = 1024;
const SYNC_PAUSE: Duration = Duration::from_millis(100);
const SYNC_HEAD: &[u8] = b"\xc0\x00\x08\x24\x00\x00\x00\x00\x00\x07\x07\x12\x20";
const SYNC_REPLY: &[u8] = b"\xc0\x01\x08";
/// Of a word of the ROM. A locked chip refuses it, which will do too.
const READ_REG: &[u8] = b"\xc0\x00\x0a\x04\x00\x00\x00\x00\x00\x00\x10\x00\x40\xc0";
const SETTLING: Duration = Duration::from_secs(3);
/// Of a SLIP packet.
const END: u8 = 0xc0;

#[derive(Clone, Copy, PartialEq)]
pub enum Entry {
    Failed,
    /// The ROM has told of the reset.
    ByLines,
    /// The lines may do nothing, as on a board whose loader was started by hand.
    Otherwise,
}

pub fn enter(line: &mut Line) -> io::Result<Entry> {
    let (first_way, sync) = (
        line.way_into_loader,
        [SYNC_HEAD, &[0x55; 32], &[END]].concat(),
    );
    for (patience, way) in ATTEMPTS.into_iter().zip(first_way..) {
        if line.is_cancelled() {
            break;
        }
        line.set_baud(BAUD)?;
        line.drain()?;
        let mut heard = Vec::new();
        if line.has_reset_lines {
            reset(line, way)?;
            // A server may reset the chip later than it is asked to, and an old loader still answer.
            heard = hear(line, |it| has(it, RESET_LINE), ROM_START, &[])?;
        }
        let reply = hear(line, |it| has(it, SYNC_REPLY), patience, &sync)?;
        if !has(&reply, SYNC_REPLY) {
            continue;
        }
        line.way_into_loader = way % ATTEMPTS.len();
        if line.has_reset_lines {
            line.set_lines(false, false)?;
        }
        settle(line)?;
        return Ok(
            match line.has_reset_lines && has(&[heard, reply].concat(), RESET_LINE) {
                true => Entry::ByLines,
                false => Entry::Otherwise,
            },
        );
    }
    Ok(Entry::Failed)
}

/// Each SYNC gets eight replies, and espflash loses its own next reply if it finds half of one. So
/// this waits for the whole reply to a later command.
fn settle(line: &mut Line) -> io::Result<()> {
    line.send(READ_REG)?;
    let is_other_reply = |head: &[u8]| head[..2] == SYNC_REPLY[..2] && head != SYNC_REPLY;
    let is_whole = |it: &[u8]| it.windows(3).any(is_other_reply) && it.ends_with(&[END]);
    hear(line, is_whole, SETTLING, &[]).map(drop)
}

fn has(heard: &[u8], wanted: &[u8]) -> bool {
    memchr::memmem::find(heard, wanted).is_some()
}

/// What is behind a port is not always known, so two sequences take turns.
fn reset(line: &mut Line, way: usize) -> io::Result<()> {
    let is_first_choice = way.is_multiple_of(2);
    match &mut line.transport {
        Transport::Native(port) if is_first_choice => {
            let product = line.at.usb.as_ref().map_or(0, |usb| usb.pid);
            let is_slow = way % ATTEMPTS.len() >= 2;
            let reset = |port: Port| connection(port, product, NoReset).reset_to_flash(is_slow);
            system::lend_port(port, reset)?.map_err(io::Error::other)
        }
        // The chip's own USB port must have seen DTR before the reset begins.
        Transport::Remote(remote) if !is_first_choice && remote.passes_lines_on => {
            for (dtr, rts) in [(true, false), (true, true), (false, true)] {
                line.set_lines(dtr, rts)?;
            }
            thread::sleep(RESET_PULSE);
            line.set_lines(false, false)
        }
        // BOOT stays low until the loader answers, so no delay on the way can spoil it.
        _ => {
            line.set_lines(false, true)?;
            thread::sleep(RESET_PULSE);
            line.set_lines(true, false)
        }
    }
}

/// Sends `call` again and again until what has arrived `is_enough`, and returns the last that was heard.
fn hear(
    line: &mut Line,
    is_enough: impl Fn(&[u8]) -> bool,
    patience: Duration,
    call: &[u8],
) -> io::Result<Vec<u8>> {
    let (deadline, mut next_call, mut heard) = (line.now() + patience, line.now(), Vec::new());
    while !is_enough(&heard) && line.now() < deadline && !line.is_cancelled() {
        if line.now() >= next_call {
            line.send(call)?;
            next_call = line.now() + SYNC_PAUSE;
        }
        heard.drain(..heard.len().saturating_sub(KEPT_BYTES));
        heard.extend(line.receive()?);
    }
    Ok(heard)
}

#[cfg(all(test, unix))]
mod tests {
    use serialport::SerialPort;

    use super::*;
    use crate::devices::serial::Candidate;
    use crate::host::Cancel;

    #[test]
    fn after_ctrl_c_the_loader_is_not_called_again() {
        let ((master, slave), cancel) = (system::port_pair().unwrap(), Cancel::default());
        let at = Candidate::at(&slave.name().unwrap());
        let mut line = Line::open(&at, BAUD, &cancel).ok().flatten().unwrap();
        cancel.cancel();
        hear(&mut line, |_| false, SECOND, SYNC_HEAD).unwrap();
        assert_eq!(master.bytes_to_read().unwrap(), 0);
    }
}
