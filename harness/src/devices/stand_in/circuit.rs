//! What DTR and RTS do to a development board's EN and BOOT.
//!
//! Two transistors pull EN low while only RTS is on, and BOOT low while only DTR is. A capacitor
//! keeps EN low for a moment, which is how a flasher gets from the one state to the other through
//! "both on". The chip's own USB port imitates this, but remembers DTR from before the reset.
//! The manual leaves open whether its reset lasts as long as RTS does, so a stand-in can do either.

use std::time::{Duration, Instant};

use shakedown_sim::Diagram;

/// Far longer than the capacitor's few milliseconds, since a client over the network sets one line
/// at a time and waits for each reply.
const BOTH_ON_GRACE: Duration = Duration::from_millis(500);

/// What the board's socket leads to.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Socket {
    #[default]
    Adapter,
    Usb(UsbReset),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum UsbReset {
    /// The chip stands still while RTS is on.
    #[default]
    Held,
    /// The chip starts again as soon as RTS goes on.
    Pulse,
}

impl Socket {
    pub fn of(diagram: &Diagram, reset: UsbReset) -> Self {
        match diagram.has_usb_console() {
            true => Self::Usb(reset),
            false => Self::Adapter,
        }
    }
}

#[derive(Default)]
pub struct ResetCircuit {
    pub socket: Socket,
    dtr: bool,
    rts: bool,
    /// When EN was last pulled low, until it is high again.
    pulled_at: Option<Instant>,
    /// Only DTR has been on, and both have not been off since.
    download_flag: bool,
}

impl ResetCircuit {
    pub fn new(socket: Socket) -> Self {
        Self {
            socket,
            ..Self::default()
        }
    }

    pub fn is_holding(&self) -> bool {
        self.pulled_at.is_some() && self.socket != Socket::Usb(UsbReset::Pulse)
    }

    pub fn is_pulling_boot(&self) -> bool {
        self.socket == Socket::Adapter && self.dtr && !self.rts
    }

    /// If this ends a reset, returns whether the chip starts in its loader.
    pub fn set_dtr(&mut self, on: bool) -> Option<bool> {
        self.dtr = on;
        self.tick()
    }

    /// As [`Self::set_dtr`].
    pub fn set_rts(&mut self, on: bool) -> Option<bool> {
        self.rts = on;
        self.tick()
    }

    /// As [`Self::set_dtr`], for the passing of time.
    pub fn tick(&mut self) -> Option<bool> {
        let is_pulse = self.socket == Socket::Usb(UsbReset::Pulse);
        if is_pulse && (self.dtr || !self.rts) {
            self.pulled_at = None;
        }
        match (self.dtr, self.rts) {
            (false, true) => {
                let is_new = self.pulled_at.replace(Instant::now()).is_none();
                (is_new && is_pulse).then_some(self.download_flag)
            }
            (true, true) => {
                let risen = self.pulled_at.take_if(|at| at.elapsed() > BOTH_ON_GRACE);
                risen.map(|_| false)
            }
            (dtr, false) => {
                let is_on_usb = self.socket != Socket::Adapter;
                let flag = std::mem::replace(&mut self.download_flag, dtr && is_on_usb);
                self.pulled_at.take().map(|_| dtr || flag)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Capitals switch a line on. Returns whether each reset went into the loader.
    fn resets(socket: Socket, moves: &str) -> Vec<bool> {
        let mut circuit = ResetCircuit::new(socket);
        let moves = moves.chars().filter_map(|line| match line {
            'D' | 'd' => circuit.set_dtr(line == 'D'),
            _ => circuit.set_rts(line == 'R'),
        });
        moves.collect()
    }

    #[test]
    fn the_flashers_sequences_do_what_they_do_on_a_board() {
        let (open, classic, hard_reset, usb) = ("DR", "dRdDrDd", "Rr", "rdDrRdRdr");
        let [held, pulse] = [UsbReset::Held, UsbReset::Pulse].map(Socket::Usb);
        assert!(resets(Socket::Adapter, open).is_empty());
        for (socket, entry) in [(Socket::Adapter, classic), (held, usb), (pulse, usb)] {
            assert_eq!(
                resets(socket, &[open, entry, hard_reset].concat()),
                [true, false]
            );
        }
        assert_eq!(resets(Socket::Adapter, usb), [false]);
        assert_eq!(resets(pulse, classic), [false]);
    }
}
