//! A link's control procedures. Each side runs one of its own at a time.

use std::collections::VecDeque;
use std::time::Duration;

use super::connection::{Connection, LinkEvent};
use super::control::{Control, KeyName, Length, Opcode};
use super::pdu::Parameters;
use crate::air::{ChannelMap, Phy, Role};
use crate::names::Status;

/// Encryption, parameter requests, extended rejections, feature exchange from the peripheral, ping,
/// data length, the 2M PHY and channel selection algorithm #2.
pub const FEATURES: u64 = 0x413f;
/// Bluetooth 5.0, from the company identifier that is kept for tests.
pub const VERSION: [u8; 5] = [9, 0xff, 0xff, 0, 0];
pub const SHORTEST: Length = Length {
    bytes: 27,
    time: 328,
};
pub const LONGEST: Length = Length {
    bytes: 251,
    time: 2120,
};
pub const PHY_1M: u8 = 1;
pub const PHY_2M: u8 = 2;

const RESPONSE_TIMEOUT: Duration = Duration::from_secs(40);
/// How many events a peripheral that listens has, to hear of a change.
const NOTICE: u16 = 8;
/// A peer that asks faster than it listens is not answered beyond this, nor is such a host.
const MAX_QUEUED: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Procedure {
    Features,
    Version,
    Length,
    /// A bit for each PHY that would do.
    Phy {
        tx: u8,
        rx: u8,
    },
    Update(Parameters),
    Encrypt(KeyName, u128),
}

/// What happens at an instant.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    /// With the offset of its window.
    Timing(u16, Parameters),
    Channels(ChannelMap),
    Phy {
        tx: Phy,
        rx: Phy,
    },
}

#[derive(Clone, Debug)]
pub struct Procedures {
    queued: VecDeque<Procedure>,
    /// With its deadline.
    running: Option<(Procedure, Duration)>,
    change: Option<(u16, Change)>,
    /// When a link that this side ends is over, even without an acknowledgement.
    ends_by: Option<Duration>,
    has_sent_version: bool,
    peer_version: Option<[u8; 5]>,
    pub tx: Length,
    pub rx: Length,
}

impl Default for Procedures {
    fn default() -> Self {
        Self {
            queued: VecDeque::new(),
            running: None,
            change: None,
            ends_by: None,
            has_sent_version: false,
            peer_version: None,
            tx: SHORTEST,
            rx: SHORTEST,
        }
    }
}

impl Procedures {
    pub fn overdue(&self, now: Duration) -> Option<Status> {
        if self.ends_by.is_some_and(|it| now >= it) {
            return Some(Status::LOCAL_HOST);
        }
        (self.running.filter(|it| now >= it.1)).map(|_| Status::RESPONSE_TIMEOUT)
    }

    pub fn take_change(&mut self, counter: u16) -> Option<Change> {
        self.change.take_if(|it| it.0 == counter).map(|it| it.1)
    }

    /// What fits in the time that the peer allows, even on the slower PHY.
    pub fn max_payload(&self) -> usize {
        let by_time = SHORTEST.bytes + (self.tx.time - SHORTEST.time) / 8;
        self.tx.bytes.min(by_time).into()
    }

    pub fn finish(&mut self) {
        self.running = None;
    }

    fn running(&self) -> Option<Procedure> {
        self.running.map(|it| it.0)
    }

    fn finish_if(&mut self, is_it: impl Fn(Procedure) -> bool) -> bool {
        self.running.take_if(|it| is_it(it.0)).is_some()
    }
}

impl Connection {
    pub fn request(&mut self, procedure: Procedure) -> Status {
        match procedure {
            Procedure::Update(parameters) if !parameters.is_valid() => Status::INVALID_PARAMETERS,
            Procedure::Encrypt(..) if self.role == Role::Peripheral => Status::DISALLOWED,
            _ if self.procedures.queued.len() >= MAX_QUEUED => Status::MEMORY_FULL,
            _ => {
                self.procedures.queued.push_back(procedure);
                Status::SUCCESS
            }
        }
    }

    pub fn disconnect(&mut self, reason: Status) {
        if self.procedures.ends_by.is_none() {
            self.procedures.ends_by = Some(self.last_heard + self.parameters().timeout());
            self.control.push_front(Control::Terminate(reason));
        }
    }

    pub(super) fn start_procedure(&mut self, now: Duration) {
        let it = &mut self.procedures;
        if it.running.is_some() || it.change.is_some() || self.encryption.is_changing() {
            return;
        }
        let Some(procedure) = it.queued.pop_front() else {
            return;
        };
        it.running = Some((procedure, now + RESPONSE_TIMEOUT));
        let request = match (procedure, self.role) {
            (Procedure::Features, Role::Central) => {
                Control::Features(Opcode::FEATURE_REQ, FEATURES)
            }
            (Procedure::Features, _) => Control::Features(Opcode::PERIPHERAL_FEATURE_REQ, FEATURES),
            (Procedure::Version, _) => return self.exchange_versions(),
            (Procedure::Length, _) => lengths(Opcode::LENGTH_REQ),
            (Procedure::Phy { tx, rx }, _) => Control::Phys {
                opcode: Opcode::PHY_REQ,
                tx,
                rx,
            },
            (Procedure::Update(parameters), Role::Central) => Control::ConnectionUpdate {
                window_size: 1,
                window_offset: 0,
                parameters,
                instant: self.announce(Change::Timing(0, parameters)),
            },
            (Procedure::Update(it), _) => Control::Parameters(Opcode::CONNECTION_PARAM_REQ, it),
            (Procedure::Encrypt(name, key), _) => return self.start_encryption(name, key),
        };
        self.control.push_back(request);
    }

    fn exchange_versions(&mut self) {
        let it = &mut self.procedures;
        if !std::mem::replace(&mut it.has_sent_version, true) {
            self.control.push_back(Control::Version(VERSION));
        }
        if let Some(version) = it.peer_version
            && it.finish_if(|it| it == Procedure::Version)
        {
            self.events.push(LinkEvent::Version(version));
        }
    }

    /// Chooses an instant.
    fn announce(&mut self, change: Change) -> u16 {
        let instant = (self.counter()).wrapping_add(NOTICE * (1 + self.parameters().latency));
        self.procedures.change = Some((instant, change));
        instant
    }

    fn expect(&mut self, instant: u16, change: Change) {
        match instant.wrapping_sub(self.counter()).cast_signed() {
            1.. => self.procedures.change = Some((instant, change)),
            _ => self.events.push(LinkEvent::Ended(Status::INSTANT_PASSED)),
        }
    }

    pub(super) fn apply(&mut self, change: Change) {
        let status = Status::SUCCESS;
        match change {
            Change::Timing(_, parameters) => {
                self.link.parameters = parameters;
                self.procedures
                    .finish_if(|it| matches!(it, Procedure::Update(_)));
                self.events.push(LinkEvent::Updated(status, parameters));
            }
            Change::Channels(channels) => self.link.channels = channels,
            Change::Phy { tx, rx } => {
                (self.tx_phy, self.rx_phy) = (tx, rx);
                self.procedures
                    .finish_if(|it| matches!(it, Procedure::Phy { .. }));
                self.events.push(LinkEvent::Phy { status, tx, rx });
            }
        }
    }

    /// `opcode` is that of the request, if the peer says.
    fn on_refusal(&mut self, opcode: Option<Opcode>, status: Status) {
        let (tx, rx) = (self.tx_phy, self.rx_phy);
        let is_of = |opcodes: &[Opcode]| opcode.is_none_or(|it| opcodes.contains(&it));
        let event = match self.procedures.running() {
            Some(Procedure::Encrypt(..)) if is_of(&[Opcode::ENC_REQ, Opcode::PAUSE_ENC_REQ]) => {
                return self.end_encryption_procedure(status);
            }
            Some(Procedure::Features)
                if is_of(&[Opcode::FEATURE_REQ, Opcode::PERIPHERAL_FEATURE_REQ]) =>
            {
                Some(LinkEvent::Features(status, 0))
            }
            Some(Procedure::Length) if is_of(&[Opcode::LENGTH_REQ]) => None,
            Some(Procedure::Phy { .. }) if is_of(&[Opcode::PHY_REQ]) => {
                Some(LinkEvent::Phy { status, tx, rx })
            }
            Some(Procedure::Update(_)) if is_of(&[Opcode::CONNECTION_PARAM_REQ]) => {
                Some(LinkEvent::Updated(status, self.parameters()))
            }
            _ => return,
        };
        self.events.extend(event);
        self.procedures.finish();
    }

    pub(super) fn on_control(&mut self, payload: &[u8]) {
        let Some(&opcode) = payload.first() else {
            return;
        };
        let answer = match Control::decode(payload) {
            Some(control) => self.answer(Opcode(opcode), control),
            None => Some(Control::Unknown(Opcode(opcode))),
        };
        self.control.extend(answer);
        self.control.truncate(MAX_QUEUED);
    }

    fn answer(&mut self, opcode: Opcode, control: Control) -> Option<Control> {
        let is_central = self.role == Role::Central;
        match control {
            Control::Terminate(reason) => self.ended_by_peer = Some(reason),
            _ if control.passes_pause() => self.on_encryption(control),
            Control::Unknown(opcode) => self.on_refusal(Some(opcode), Status::UNSUPPORTED_BY_PEER),
            Control::Reject(status) => self.on_refusal(None, status),
            Control::RejectExtended(opcode, status) => self.on_refusal(Some(opcode), status),
            Control::Bare(Opcode::PING_REQ) => return Some(Control::Bare(Opcode::PING_RSP)),
            Control::Version(version) => {
                self.procedures.peer_version = Some(version);
                self.exchange_versions();
            }
            Control::Features(Opcode::FEATURE_RSP, features) => {
                if self.procedures.finish_if(|it| it == Procedure::Features) {
                    self.events
                        .push(LinkEvent::Features(Status::SUCCESS, features));
                }
            }
            // The first byte has only what both sides have.
            Control::Features(_, features) => {
                return Some(Control::Features(
                    Opcode::FEATURE_RSP,
                    FEATURES & (features | !0xff),
                ));
            }
            Control::Length { rx, tx, .. } => {
                self.on_lengths(rx, tx);
                if opcode == Opcode::LENGTH_REQ {
                    return Some(lengths(Opcode::LENGTH_RSP));
                }
                self.procedures.finish_if(|it| it == Procedure::Length);
            }
            Control::Parameters(Opcode::CONNECTION_PARAM_REQ, parameters) => {
                return self.on_parameter_request(parameters);
            }
            Control::Phys { tx, rx, .. } if is_central => return self.choose_phys(opcode, tx, rx),
            Control::Phys {
                opcode: Opcode::PHY_REQ,
                ..
            } => {
                let (opcode, both) = (Opcode::PHY_RSP, PHY_1M | PHY_2M);
                return Some(Control::Phys {
                    opcode,
                    tx: both,
                    rx: both,
                });
            }
            Control::PhyUpdate {
                from_central,
                from_peripheral,
                instant,
            } if !is_central => {
                let (tx, rx) = (
                    phy(from_peripheral, self.tx_phy),
                    phy(from_central, self.rx_phy),
                );
                match from_central | from_peripheral {
                    0 => self.apply(Change::Phy { tx, rx }),
                    _ => self.expect(instant, Change::Phy { tx, rx }),
                }
            }
            Control::ConnectionUpdate {
                window_offset,
                parameters,
                instant,
                ..
            } if !is_central => {
                self.expect(instant, Change::Timing(window_offset, parameters));
            }
            Control::ChannelMap(channels, instant) if !is_central => {
                self.expect(instant, Change::Channels(channels));
            }
            _ => return Some(Control::Unknown(opcode)),
        }
        None
    }

    fn on_lengths(&mut self, peer_rx: Length, peer_tx: Length) {
        let [tx, rx] = [peer_rx, peer_tx].map(|it| Length {
            bytes: it.bytes.clamp(SHORTEST.bytes, LONGEST.bytes),
            time: it.time.clamp(SHORTEST.time, LONGEST.time),
        });
        let it = &mut self.procedures;
        if (it.tx, it.rx) != (tx, rx) {
            (it.tx, it.rx) = (tx, rx);
            self.events.push(LinkEvent::Length { tx, rx });
        }
    }

    fn on_parameter_request(&mut self, parameters: Parameters) -> Option<Control> {
        let refuse = |status| {
            Some(Control::RejectExtended(
                Opcode::CONNECTION_PARAM_REQ,
                status,
            ))
        };
        if !parameters.is_valid() {
            return refuse(Status::INVALID_LL_PARAMETERS);
        }
        if self.role == Role::Peripheral {
            return Some(Control::Parameters(
                Opcode::CONNECTION_PARAM_RSP,
                parameters,
            ));
        }
        match self.request(Procedure::Update(parameters)) {
            Status::SUCCESS => None,
            status => refuse(status),
        }
    }

    fn choose_phys(&mut self, opcode: Opcode, peer_tx: u8, peer_rx: u8) -> Option<Control> {
        let is_free = self.procedures.change.is_none();
        let (own_tx, own_rx) = match (opcode, self.procedures.running()) {
            (Opcode::PHY_RSP, Some(Procedure::Phy { tx, rx })) if is_free => (tx, rx),
            (Opcode::PHY_RSP, _) => return None,
            (_, running) if is_free && !matches!(running, Some(Procedure::Phy { .. })) => (!0, !0),
            _ => return Some(Control::RejectExtended(opcode, Status::COLLISION)),
        };
        let (tx, rx) = (
            phy(own_tx & peer_rx, self.tx_phy),
            phy(own_rx & peer_tx, self.rx_phy),
        );
        let bit = |new, old| match new {
            _ if new == old => 0,
            Phy::Le2M => PHY_2M,
            _ => PHY_1M,
        };
        let (from_central, from_peripheral) = (bit(tx, self.tx_phy), bit(rx, self.rx_phy));
        let mut instant = 0;
        match from_central | from_peripheral {
            0 => self.apply(Change::Phy { tx, rx }),
            _ => instant = self.announce(Change::Phy { tx, rx }),
        }
        Some(Control::PhyUpdate {
            from_central,
            from_peripheral,
            instant,
        })
    }
}

fn lengths(opcode: Opcode) -> Control {
    Control::Length {
        opcode,
        rx: LONGEST,
        tx: LONGEST,
    }
}

/// The fastest of those that have their bit set.
fn phy(bits: u8, otherwise: Phy) -> Phy {
    match bits {
        _ if bits & PHY_2M != 0 => Phy::Le2M,
        _ if bits & PHY_1M != 0 => Phy::Le1M,
        _ => otherwise,
    }
}
