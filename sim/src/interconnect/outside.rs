//! All that lies beyond the chip's package.

use crate::circuit::{Burst, Connectivity, Drive, Level, PadSet, SUPPLY_MILLIVOLTS};
use crate::event::EventKind;
use crate::flash::operation::Operation;
use crate::meter::Meter;
use crate::radio::ble::Air;
use crate::radio::{Sent, USUAL_SIGNAL};
use crate::random::Random;
use crate::time::Time;

/// Where a host can be plugged in for the console.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Port {
    Uart0,
    Usb,
}

pub trait Outside {
    /// Only the pads in `changed` are new.
    fn set_pads(&mut self, now: Time, pads: &[Drive], changed: PadSet);
    /// The pads that are high.
    fn pad_levels(&self) -> PadSet;
    /// The pads that nothing drives or pulls.
    fn floating_pads(&self) -> PadSet {
        PadSet::EMPTY
    }
    /// The firmware has read a pad that has a contact and no pull.
    fn on_floating_read(&mut self, _now: Time, _pad: usize) {}
    fn supply_millivolts(&self) -> u32 {
        SUPPLY_MILLIVOLTS
    }
    /// A pad that floats has none.
    fn pad_millivolts(&self, now: Time, pad: usize) -> f64;
    fn pad_level(&self, pad: usize) -> Level;
    /// No other pad carries a wave.
    fn wave_pads(&self) -> PadSet;
    fn connectivity(&self) -> Connectivity;
    fn clock_burst(&mut self, now: Time, burst: &mut Burst);
    /// Whether the first seven bits of a byte need no edges on the pads of SCL and SDA.
    fn takes_i2c_burst(&mut self, _pads: [usize; 2]) -> bool {
        false
    }
    fn send_i2c_burst(&mut self, _scl: usize, _byte: u8) {}
    /// A byte was written to a console, and will have left the wire at `arrives`.
    fn print(&mut self, port: Port, byte: u8, arrives: Time);
    /// As [`print`](Self::print) on the USB port, for text that firmware has buffered.
    fn print_packet(&mut self, now: Time, text: &[u8]) {
        text.iter()
            .for_each(|&byte| self.print(Port::Usb, byte, now));
    }
    /// The firmware has used a port that leads to no host.
    fn on_unheard_use(&mut self) {}
    /// Adds a debug probe's text to the console, behind whatever is on its way there.
    fn print_from_probe(&mut self, _now: Time, _text: &[u8]) {}
    /// Sends an 802.11 frame.
    fn transmit(&mut self, now: Time, channel: u8, frame: &[u8]) -> Sent;
    /// The strength of the frames that reach the chip.
    fn signal_dbm(&self) -> i8 {
        USUAL_SIGNAL
    }
    /// The radio has begun to listen for other boards.
    fn expect_frames(&mut self, _now: Time) {}
    /// Where Bluetooth LE packets go and come from, if anywhere.
    fn air(&mut self) -> Option<&mut Air> {
        None
    }
    /// The flash begins to write or to erase. If the power fails now, this gives the random numbers
    /// that decide what is left.
    fn on_flash_write(&mut self, _now: Time, _operation: &Operation) -> Option<Random> {
        None
    }
    /// What measures the chip's consumption, if anything does.
    fn meter(&mut self) -> Option<&mut Meter> {
        None
    }
    fn report(&mut self, now: Time, event: EventKind);
}
