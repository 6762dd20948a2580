//! The other end of a serial line, such as a GPS or a radar. A test speaks for it.

use crate::circuit::bus::uart::{Format, Parity, Received, Receiver, Sender};
use crate::circuit::{Drive, Part, Pins, Role};
use crate::event::EventKind;
use crate::parts::{Attributes, PartType};
use crate::time::Time;

pub const TYPE: PartType = PartType {
    names: &["board-serial-peer"],
    pins: &["VCC", "GND", "TX", "RX"],
    power_pins: &["VCC", "GND"],
    build,
};

const VCC: usize = 0;
const GND: usize = 1;
const TX: usize = 2;
const RX: usize = 3;

/// Any slower, and an observer would take the time between two bytes for a pause.
const MIN_BAUD: u32 = 1200;
/// What it receives is shown in pieces, which end at a line break, at this length or at a pause.
const MAX_PIECE: usize = 256;
const PAUSE_BITS: u64 = 50;

#[derive(Clone)]
struct Peer {
    format: Format,
    /// As the diagram has it.
    setting: String,
    sender: Sender,
    receiver: Receiver,
    piece: Vec<u8>,
    piece_ends: Time,
    has_warned: bool,
}

fn build(attributes: &Attributes) -> Result<Box<dyn Part>, String> {
    let bauds = MIN_BAUD.into()..=Format::MAX_BAUD.into();
    let baud = attributes.number("baud", 9600.0, bauds)? as u32;
    let name = attributes.given("format").unwrap_or("8N1".into());
    let format = parse_format(&name, baud).ok_or(format!(
        "`format` has 5 to 8 data bits, the parity N, E or O, and 1 or 2 stop bits, as in \"8N1\"; not \"{name}\""
    ))?;
    Ok(Box::new(Peer {
        format,
        setting: format!("{name} at {baud} baud"),
        sender: Sender::new(format),
        receiver: Receiver::new(format),
        piece: Vec::new(),
        piece_ends: Time::NEVER,
        has_warned: false,
    }))
}

fn parse_format(name: &str, baud: u32) -> Option<Format> {
    let &[data @ b'5'..=b'8', parity, stop @ b'1'..=b'2'] = name.as_bytes() else {
        return None;
    };
    let parity = match parity.to_ascii_uppercase() {
        b'N' => Parity::None,
        b'E' => Parity::Even,
        b'O' => Parity::Odd,
        _ => return None,
    };
    Some(Format {
        data_bits: (data - b'0').into(),
        parity,
        stop_bits: (stop - b'0').into(),
        ..Format::at(baud)
    })
}

fn is_text(bytes: &[u8]) -> bool {
    (bytes.iter()).all(|byte| byte.is_ascii_graphic() || b" \t\r\n".contains(byte))
}

fn show(is_sent: bool, bytes: &[u8], pins: &mut Pins) {
    let verb = if is_sent { "sends" } else { "received" };
    let text = match is_text(bytes) {
        true => format!("{verb} {:?}", String::from_utf8_lossy(bytes)),
        false => (bytes.iter()).fold(verb.to_owned(), |text, byte| text + &format!(" {byte:02x}")),
    };
    let part = pins.id().to_owned();
    pins.report(EventKind::PeerTraffic { part, text });
}

impl Peer {
    fn end_piece(&mut self, pins: &mut Pins) {
        if !self.piece.is_empty() {
            show(false, &std::mem::take(&mut self.piece), pins);
        }
        self.piece_ends = Time::NEVER;
    }

    fn hear(&mut self, byte: u8, pins: &mut Pins) {
        let part = pins.id().to_owned();
        pins.report(EventKind::PeerByte { part, byte });
        self.piece.push(byte);
        self.piece_ends = pins.now + self.format.bit * PAUSE_BITS;
        if self.piece.len() == MAX_PIECE || byte == b'\n' && is_text(&self.piece) {
            self.end_piece(pins);
        }
    }
}

impl Part for Peer {
    fn role(&self) -> Role {
        Role::SerialPeer
    }

    fn send(&mut self, bytes: &[u8], pins: &mut Pins) {
        if !pins.has_power(VCC, GND) {
            return pins.warn("it has no power, so it has sent nothing");
        }
        (bytes.chunks(MAX_PIECE)).for_each(|piece| show(true, piece, pins));
        self.sender.send(bytes, pins.now);
    }

    fn update(&mut self, pins: &mut Pins) {
        if !pins.has_power(VCC, GND) {
            (self.sender, self.receiver) = (Sender::new(self.format), Receiver::new(self.format));
            self.end_piece(pins);
            return pins.drive(TX, Drive::Open);
        }
        self.sender.advance(pins.now);
        pins.drive(TX, Drive::Push(self.sender.is_high()));
        match self.receiver.update(!pins.is_low(RX), pins.now) {
            Some(Received::Byte(byte)) => self.hear(byte, pins),
            Some(Received::BadFrame) => {
                let part = pins.id().to_owned();
                pins.report(EventKind::PeerBadFrame { part });
                if !std::mem::replace(&mut self.has_warned, true) {
                    pins.warn(&format!(
                        "it has dropped a byte that is not {}",
                        self.setting
                    ));
                }
            }
            None => {}
        }
        if self.piece_ends <= pins.now {
            self.end_piece(pins);
        }
    }

    fn next_event(&self) -> Time {
        let line = self.sender.next_event().min(self.receiver.next_event());
        line.min(self.piece_ends)
    }
}
