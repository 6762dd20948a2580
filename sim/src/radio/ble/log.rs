//! The packets around a board, for reports and captures.

use std::time::Duration;

use shakedown_ble::air::Packet;

use super::{BleDeviceId, Flight, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BleSender {
    /// The board's own.
    Chip,
    Device(BleDeviceId),
    /// Only those packets are listed for which this board's chip listened.
    OtherBoard(usize),
}

/// A Bluetooth LE packet that was on the air.
#[derive(Clone, Debug, PartialEq)]
pub struct BlePacket {
    pub start: Duration,
    pub sender: BleSender,
    pub packet: Packet,
    /// If it is encrypted and the chip has sent or received it: its PDU in the clear, with no MIC.
    pub clear: Option<Vec<u8>>,
    /// In dBm.
    pub signal: i8,
    /// A fault has kept it from the chip, or the chip's own from everybody.
    pub is_missed: bool,
}

impl BlePacket {
    pub fn end(&self) -> Duration {
        self.start + self.packet.airtime()
    }
}

/// It keeps nothing for a reader that is `None`.
#[derive(Clone, Default)]
pub struct Log {
    pub for_report: Option<Vec<BlePacket>>,
    pub for_capture: Option<Vec<BlePacket>>,
}

impl Log {
    fn readers(&mut self) -> impl Iterator<Item = &mut Vec<BlePacket>> {
        self.for_report.iter_mut().chain(&mut self.for_capture)
    }

    pub(super) fn add(&mut self, flight: &Flight, clear: Option<Vec<u8>>, is_missed: bool) {
        for packets in self.readers() {
            packets.push(BlePacket {
                start: flight.start.into(),
                sender: match flight.source {
                    Source::Chip => BleSender::Chip,
                    Source::Device(id) => BleSender::Device(id),
                    Source::Board(board) => BleSender::OtherBoard(board),
                },
                packet: flight.packet.clone(),
                clear: clear.clone(),
                signal: flight.signal,
                is_missed,
            });
        }
    }

    /// The chip has decrypted the packet that it has just been given.
    pub fn add_clear(&mut self, pdu: &[u8]) {
        for packet in self.readers().filter_map(|packets| packets.last_mut()) {
            packet.clear = Some(pdu.to_vec());
        }
    }
}
