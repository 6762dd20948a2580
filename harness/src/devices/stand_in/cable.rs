//! One board's ports, and what passes between them and the board.

use std::time::Duration;

use shakedown_sim::{Board, Event, EventKind};

use super::circuit::{ResetCircuit, Socket};
use super::{Input, Port, listener, pty};
use crate::diagnostics::Outcome;

/// A byte's time on the line at the slowest rate that a flasher uses.
const LOADER_BYTE_TIME: Duration = Duration::from_micros(100);
/// For the digest of a block, or a sector on the line.
const LOADER_REPLY_TIME: Duration = Duration::from_millis(100);
/// After either line the ROM has nothing more to say to a person: it speaks in packets, or it
/// repeats itself for as long as the flash is blank.
const LAST_WORDS: [&[u8]; 2] = [IN_LOADER, b"invalid header: 0xffffffff"];
const IN_LOADER: &[u8] = b"waiting for download";
const MAX_LINE: usize = 100;
/// From power-on until a host has found a USB device.
const ENUMERATION: Duration = Duration::from_millis(300);

pub struct Cable {
    ports: Vec<Box<dyn Port>>,
    circuit: ResetCircuit,
    is_in_loader: bool,
    /// The console's unfinished line, until the ROM has said its last words.
    line: Option<Vec<u8>>,
    /// Virtual time that the loader may need for what it has been sent.
    loader_busy_until: Duration,
    /// When the ports come back, or `None` while the board has no power.
    ports_up_at: Option<Duration>,
}

impl Cable {
    pub fn open(pty: bool, rfc2217: Option<u16>, socket: Socket) -> Outcome<Self> {
        let mut ports = Vec::<Box<dyn Port>>::new();
        if pty {
            ports.push(Box::new(pty::Pty::open()?));
        }
        if let Some(port) = rfc2217 {
            ports.push(Box::new(listener::Listener::open(port)?));
        }
        Ok(Self {
            ports,
            circuit: ResetCircuit::new(socket),
            is_in_loader: false,
            line: Some(Vec::new()),
            loader_busy_until: Duration::ZERO,
            ports_up_at: Some(Duration::ZERO),
        })
    }

    /// What to give a flasher as its port.
    pub fn addresses(&self) -> Vec<String> {
        self.ports.iter().map(|port| port.address()).collect()
    }

    pub(super) fn is_downloading(&self, now: Duration) -> bool {
        self.is_in_loader && now < self.loader_busy_until
    }

    pub(super) fn set_power(&mut self, board: &mut Board, on: bool, now: Duration) {
        if on != self.ports_up_at.is_some() {
            self.ports_up_at = on.then_some(now + ENUMERATION);
            (self.is_in_loader, self.line) = (false, Some(Vec::new()));
            board.set_power(on);
        }
    }

    /// Passes on what hosts have done.
    pub(super) fn pump(&mut self, board: &mut Board, now: Duration) {
        let (is_up, mut inputs) = (self.ports_up_at.is_some_and(|at| at <= now), Vec::new());
        for port in &mut self.ports {
            inputs.extend(port.follow_supply(is_up));
            inputs.extend(port.poll());
        }
        for input in inputs {
            let released = match input {
                Input::Data(bytes) => {
                    let work = LOADER_BYTE_TIME * bytes.len() as u32;
                    self.loader_busy_until =
                        self.loader_busy_until.max(now + LOADER_REPLY_TIME) + work;
                    board.write_console(&bytes);
                    None
                }
                Input::Dtr(on) => self.circuit.set_dtr(on),
                Input::Rts(on) => self.circuit.set_rts(on),
                Input::WantLoader(wanted) => {
                    if wanted != self.is_in_loader {
                        self.press_reset(board, wanted);
                    }
                    None
                }
            };
            self.follow(board, released);
        }
        let released = self.circuit.tick();
        self.follow(board, released);
    }

    /// As a finger would, with another on BOOT if it is to go `into_loader`.
    pub(super) fn press_reset(&mut self, board: &mut Board, into_loader: bool) {
        board.hold_reset(true);
        board.hold_boot(into_loader);
        board.hold_reset(false);
        board.hold_boot(false);
        (self.is_in_loader, self.line) = (into_loader, Some(Vec::new()));
    }

    /// `released` is set if a reset has just ended, to whether the host wants the loader.
    fn follow(&mut self, board: &mut Board, released: Option<bool>) {
        let is_holding = self.circuit.is_holding();
        if self.circuit.socket == Socket::Adapter {
            released
                .into_iter()
                .for_each(|it| self.press_reset(board, it));
            board.hold_reset(is_holding);
            board.hold_boot(self.circuit.is_pulling_boot());
            return;
        }
        if let Some(into_loader) = released {
            board.hold_usb_reset(true, into_loader);
            (self.is_in_loader, self.line) = (into_loader, Some(Vec::new()));
        }
        board.hold_usb_reset(is_holding, released == Some(true));
    }

    /// Sends the console's output to the hosts, and returns all events but the loader's packets.
    pub(super) fn carry(&mut self, mut events: Vec<Event>) -> Vec<Event> {
        events.retain(|event| match &event.kind {
            EventKind::Console(bytes) => {
                self.ports.iter_mut().for_each(|port| port.write(bytes));
                self.is_text(bytes)
            }
            // A flasher without lines leaves the loader by a watchdog, which is no crash.
            EventKind::Reset { .. } if self.is_in_loader => {
                (self.is_in_loader, self.line) = (false, Some(Vec::new()));
                false
            }
            EventKind::Reset { .. } => self.line.is_some(),
            _ => true,
        });
        events
    }

    fn is_text(&mut self, bytes: &[u8]) -> bool {
        let Some(line) = &mut self.line else {
            return false;
        };
        line.extend(bytes);
        if line.ends_with(b"\n") && LAST_WORDS.contains(&line.trim_ascii()) {
            self.is_in_loader |= line.trim_ascii() == IN_LOADER;
            self.line = None;
        } else if line.ends_with(b"\n") || line.len() > MAX_LINE {
            line.clear();
        }
        true
    }
}
