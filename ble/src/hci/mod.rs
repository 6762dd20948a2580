//! A controller behind HCI, in the framing of the UART transport (H4).

mod commands;
mod events;

use std::time::Duration;

use crate::air::{Device, Packet};
use crate::bytes::{Reader, fields};
use crate::controller::{Advertising, Controller};
use crate::names::{Address, Status};
use crate::random::Random;

const COMMAND: u8 = 1;
const ACL: u8 = 2;
const EVENT: u8 = 4;
const HANDLE: u16 = 0x0fff;
const BOUNDARY: u16 = 0x3000;
const CONTINUING: u16 = 0x1000;
const FIRST_TO_HOST: u16 = 0x2000;
/// How many packets of data a host may have under way, and how long each may be.
const ACL_BUFFERS: u8 = 16;
const ACL_SIZE: u16 = 251;

/// The host has broken the transport's rules, which leaves no way to go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Violation {
    PacketType(u8),
    /// It has sent more data than the controller has room for.
    Overflow,
}

impl std::fmt::Display for Violation {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::PacketType(it) => write!(
                f,
                "a packet of type {it:#04x}, which is no command and no ACL data"
            ),
            Self::Overflow => f.write_str("more ACL data than the controller has buffers for"),
        }
    }
}

/// What a host has set since the last reset.
#[derive(Clone, Debug, Default)]
struct Settings {
    /// The events that it has turned off, and on.
    event_mask: Option<u64>,
    le_event_mask: Option<u64>,
    random_address: [u8; 6],
    advertising: Advertising,
    is_scan_active: bool,
    scans_as_random: bool,
    scans_accepted_only: bool,
    /// The reports so far, while duplicates are filtered.
    reported: Option<Vec<(u8, Address)>>,
    accept_list: Vec<Address>,
    /// The payload that new links ask for, if it is more than the least.
    suggested_length: Option<[u8; 4]>,
}

#[derive(Clone, Debug)]
pub struct Hci {
    public_address: Address,
    random: Random,
    controller: Controller,
    settings: Settings,
    input: Vec<u8>,
    /// What the host has yet to be sent.
    pub output: Vec<u8>,
}

impl Hci {
    pub fn new(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let [a, b, c] = random.bytes();
        Self {
            // Under the identifier of IANA, which makes no devices.
            public_address: Address::new(0, [a, b, c, 0x5e, 0, 0]),
            controller: Controller::new(random.fork()),
            random,
            settings: Settings::default(),
            input: Vec::new(),
            output: Vec::new(),
        }
    }

    /// As when a dongle is unplugged: its links are not ended, but fall silent.
    pub fn unplug(&mut self) {
        self.reset();
        (self.input, self.output) = Default::default();
    }

    fn reset(&mut self) {
        self.controller = Controller::new(self.random.fork());
        self.settings = Settings::default();
    }

    /// Takes bytes from the host, however they are cut.
    pub fn write(&mut self, now: Duration, bytes: &[u8]) -> Result<(), Violation> {
        let input = [&self.input, bytes].concat();
        let mut rest = &input[..];
        while let Some(&kind) = rest.first() {
            let mut reader = Reader(&rest[1..]);
            let head = reader.u16();
            let size = match kind {
                COMMAND => reader.u8().map(u16::from),
                ACL => reader.u16(),
                _ => return Err(Violation::PacketType(kind)),
            };
            let Some((head, body)) = head.zip(size.and_then(|it| reader.take(it.into()))) else {
                break;
            };
            match kind {
                COMMAND => self.command(now, head, body),
                _ => self.data(head, body)?,
            }
            rest = reader.0;
        }
        self.input = rest.to_vec();
        Ok(())
    }

    /// Data for a link that has just ended is dropped.
    fn data(&mut self, head: u16, body: &[u8]) -> Result<(), Violation> {
        let Some(connection) = self.controller.connection_mut(head & HANDLE) else {
            return Ok(());
        };
        if connection.backlog() >= ACL_BUFFERS.into() || body.len() > ACL_SIZE.into() {
            return Err(Violation::Overflow);
        }
        connection.send(head & BOUNDARY != CONTINUING, body.to_vec());
        Ok(())
    }

    fn command(&mut self, now: Duration, opcode: u16, parameters: &[u8]) {
        let Some(command) = commands::ALL.iter().find(|it| it.opcode == opcode) else {
            return self.event(
                events::COMMAND_COMPLETE,
                fields![1_u8, opcode, Status::UNKNOWN_COMMAND],
            );
        };
        // What the command causes at once comes after its own event.
        let earlier = std::mem::take(&mut self.output);
        let outcome = (command.run)(self, now, &mut Reader(parameters));
        let (status, mut returned) = match outcome.unwrap_or(Err(Status::INVALID_PARAMETERS)) {
            Ok(returned) => (Status::SUCCESS, returned),
            Err(status) => (status, Vec::new()),
        };
        let caused = std::mem::replace(&mut self.output, earlier);
        match command.returns {
            Some(size) => {
                returned.resize(size, 0);
                self.event(
                    events::COMMAND_COMPLETE,
                    fields![1_u8, opcode, status, returned],
                );
            }
            None => self.event(events::COMMAND_STATUS, fields![status, 1_u8, opcode]),
        }
        self.output.extend(caused);
    }
}

impl Device for Hci {
    fn next_event(&self) -> Option<Duration> {
        self.controller.next_event()
    }

    fn update(&mut self, now: Duration) -> Option<Packet> {
        let packet = self.controller.update(now);
        self.report_events();
        packet
    }

    fn receive(&mut self, start: Duration, packet: &Packet, rssi: i8) {
        self.controller.receive(start, packet, rssi);
        self.report_events();
    }
}
