//! A connection's events: when and where packets go, and their acknowledgement.

use std::collections::VecDeque;
use std::time::Duration;

use super::control::{Control, KeyName, Length};
use super::encryption::Encryption;
use super::pdu::{LinkData, Parameters, SLOT};
use super::procedures::{Change, Procedures};
use crate::air::{MIC_SIZE, Packet, Phy, Role, T_IFS};
use crate::bytes::{Reader, fields};
use crate::names::{Address, Status};
use crate::random::Random;

pub const LLID: u8 = 0x03;
pub const CONTINUATION: u8 = 1;
pub const START: u8 = 2;
pub const CONTROL: u8 = 3;
const NESN: u8 = 0x04;
const SN: u8 = 0x08;
const MORE_DATA: u8 = 0x10;
const HEADER_SIZE: usize = 2;

/// A link that is never heard ends after this many events.
const EVENTS_TO_ESTABLISH: u64 = 6;
/// Where in a transmit window a central starts.
pub(super) const INTO_WINDOW: Duration = Duration::from_micros(500);
/// How long before its anchor a peripheral listens, apart from the drift of the clocks.
const WIDENING: Duration = Duration::from_micros(100);
/// The inverse of the drift that it allows for.
const DRIFT: u32 = 2000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkEvent {
    /// A fragment of an L2CAP frame.
    Data {
        is_start: bool,
        bytes: Vec<u8>,
    },
    /// The peer has all of one call of [`Connection::send`].
    Sent,
    Updated(Status, Parameters),
    Features(Status, u64),
    Version([u8; 5]),
    Length {
        tx: Length,
        rx: Length,
    },
    Phy {
        status: Status,
        tx: Phy,
        rx: Phy,
    },
    KeyRequest(KeyName),
    Encrypted {
        status: Status,
        is_refresh: bool,
    },
    Ended(Status),
}

/// A packet that is sent until it is acknowledged.
#[derive(Clone, Debug)]
struct InFlight {
    llid: u8,
    payload: Vec<u8>,
    then: Option<LinkEvent>,
}

#[derive(Clone, Debug)]
pub struct Connection {
    pub role: Role,
    pub address: Address,
    pub peer: Address,
    pub rssi: i8,
    pub(super) link: LinkData,
    has_algorithm_2: bool,
    pub tx_phy: Phy,
    pub rx_phy: Phy,
    pub(super) random: Random,

    /// Of the event that starts next.
    next_anchor: Duration,
    /// How many events have started.
    started: u64,
    channel: u8,
    /// When this side sends within the event.
    turn: Option<Duration>,
    is_listening: bool,
    is_anchored: bool,
    pub(super) last_heard: Duration,
    is_established: bool,

    sn: bool,
    nesn: bool,
    in_flight: Option<InFlight>,
    /// Whether each starts a frame, and what is left of it.
    pub(super) data: VecDeque<(bool, Vec<u8>)>,
    pub(super) control: VecDeque<Control>,
    pub(super) procedures: Procedures,
    pub(super) encryption: Encryption,
    /// The peer has ended the link, and is owed an acknowledgement.
    pub(super) ended_by_peer: Option<Status>,
    pub(super) events: Vec<LinkEvent>,
}

impl Connection {
    /// `now` is the end of the CONNECT_IND.
    pub(super) fn new(
        role: Role,
        [address, peer]: [Address; 2],
        link: LinkData,
        has_algorithm_2: bool,
        now: Duration,
        random: Random,
    ) -> Self {
        let mut connection = Self {
            role,
            address,
            peer,
            rssi: 0,
            link,
            has_algorithm_2,
            tx_phy: Phy::Le1M,
            rx_phy: Phy::Le1M,
            random,
            next_anchor: now + SLOT,
            started: 0,
            channel: 0,
            turn: None,
            is_listening: false,
            is_anchored: false,
            last_heard: now,
            is_established: false,
            sn: false,
            nesn: false,
            in_flight: None,
            data: VecDeque::new(),
            control: VecDeque::new(),
            procedures: Procedures::default(),
            encryption: Encryption::default(),
            ended_by_peer: None,
            events: Vec::new(),
        };
        connection.move_to_window(link.window_offset);
        connection
    }

    pub fn parameters(&self) -> Parameters {
        self.link.parameters
    }

    pub fn send(&mut self, is_start: bool, bytes: Vec<u8>) {
        self.data.push_back((is_start, bytes));
    }

    /// How many calls of [`send`](Self::send) the peer has yet to acknowledge.
    pub fn backlog(&self) -> usize {
        let is_last = |it: &InFlight| it.then == Some(LinkEvent::Sent);
        self.data.len() + usize::from(self.in_flight.as_ref().is_some_and(is_last))
    }

    /// The counter of the event under way.
    pub(super) fn counter(&self) -> u16 {
        (self.started as u16).wrapping_sub(1)
    }

    pub(super) fn move_to_window(&mut self, offset: u16) {
        self.next_anchor += SLOT * offset.into();
        if self.role == Role::Central {
            self.next_anchor += INTO_WINDOW;
        }
    }

    pub(super) fn next_event(&self) -> Duration {
        let early = match self.role {
            Role::Central => Duration::ZERO,
            Role::Peripheral => {
                let drift = self.next_anchor.saturating_sub(self.last_heard) / DRIFT;
                (WIDENING + drift).min(self.parameters().interval() / 2)
            }
        };
        self.turn.unwrap_or(self.next_anchor.saturating_sub(early))
    }

    pub(super) fn update(&mut self, now: Duration) -> Option<Packet> {
        if self.turn.take().is_some() {
            return Some(self.transmit());
        }
        let is_lost = now.saturating_sub(self.last_heard) >= self.parameters().timeout();
        let failure = match self.is_established {
            true => is_lost.then_some(Status::CONNECTION_TIMEOUT),
            false => (self.started >= EVENTS_TO_ESTABLISH).then_some(Status::NOT_ESTABLISHED),
        };
        if let Some(reason) = failure.or(self.procedures.overdue(now)) {
            self.events.push(LinkEvent::Ended(reason));
            return None;
        }
        self.start_event(now);
        None
    }

    fn start_event(&mut self, now: Duration) {
        self.started += 1;
        if let Some(change) = self.procedures.take_change(self.counter()) {
            if let Change::Timing(offset, _) = change {
                self.move_to_window(offset);
                self.last_heard = now;
            }
            self.apply(change);
        }
        self.start_procedure(now);
        let link = &self.link;
        self.channel = match self.has_algorithm_2 {
            true => link.channels.select_2(link.access_address, self.counter()),
            false => link.channels.select_1(self.started * u64::from(link.hop)),
        };
        self.turn = (self.role == Role::Central).then_some(self.next_anchor);
        self.is_listening = self.role == Role::Peripheral;
        self.is_anchored = false;
        self.next_anchor += link.parameters.interval();
    }

    /// The place in its queue of the control PDU that goes next.
    fn next_control(&self) -> Option<usize> {
        let is_paused = self.encryption.is_changing();
        (self.control.iter()).position(|it| !is_paused || it.passes_pause())
    }

    fn has_more(&self) -> bool {
        self.next_control().is_some() || !(self.data.is_empty() || self.encryption.is_changing())
    }

    fn next_payload(&mut self) -> (u8, Vec<u8>, Option<LinkEvent>) {
        if let Some(control) = self.next_control().and_then(|it| self.control.remove(it)) {
            let is_end = matches!(control, Control::Terminate(_));
            let then = is_end.then_some(LinkEvent::Ended(Status::LOCAL_HOST));
            return (CONTROL, control.encode(), then);
        }
        let is_paused = self.encryption.is_changing();
        let Some((is_start, mut bytes)) = self.data.pop_front_if(|_| !is_paused) else {
            return (CONTINUATION, Vec::new(), None);
        };
        let rest = bytes.split_off(bytes.len().min(self.procedures.max_payload()));
        let then = rest.is_empty().then_some(LinkEvent::Sent);
        if !rest.is_empty() {
            self.data.push_front((false, rest));
        }
        (if is_start { START } else { CONTINUATION }, bytes, then)
    }

    fn transmit(&mut self) -> Packet {
        let sent = self.in_flight.take().unwrap_or_else(|| {
            let (llid, payload, then) = self.next_payload();
            let payload = self.encryption.seal(self.role, llid, payload);
            InFlight {
                llid,
                payload,
                then,
            }
        });
        let flags = [
            (self.nesn, NESN),
            (self.sn, SN),
            (self.has_more(), MORE_DATA),
        ];
        let header = (flags.iter()).fold(sent.llid, |sum, (is_set, bit)| {
            sum | (u8::from(*is_set) * bit)
        });
        let pdu = fields![header, sent.payload.len() as u8, sent.payload];
        self.in_flight = Some(sent);
        self.is_listening = true;
        self.events.extend(self.ended_by_peer.map(LinkEvent::Ended));
        Packet {
            channel: self.channel,
            access_address: self.link.access_address,
            crc_init: self.link.crc_init,
            phy: self.tx_phy,
            pdu,
        }
    }

    pub(super) fn receive(&mut self, start: Duration, packet: &Packet, rssi: i8) {
        let link = &self.link;
        let expected = (
            link.access_address,
            link.crc_init,
            self.channel,
            self.rx_phy,
        );
        let actual = (
            packet.access_address,
            packet.crc_init,
            packet.channel,
            packet.phy,
        );
        if !self.is_listening || expected != actual {
            return;
        }
        let mut reader = Reader(&packet.pdu);
        let Some([header, size]) = reader.array() else {
            return;
        };
        let Some(payload) = reader.take(size.into()) else {
            return;
        };
        let end = start + packet.airtime();
        (self.is_listening, self.is_established) = (false, true);
        (self.last_heard, self.rssi) = (end, rssi);
        if self.role == Role::Peripheral && !self.is_anchored {
            self.is_anchored = true;
            self.next_anchor = start + self.parameters().interval();
        }
        if (header & NESN != 0) != self.sn
            && let Some(acknowledged) = self.in_flight.take()
        {
            self.sn = !self.sn;
            self.events.extend(acknowledged.then);
        }
        if (header & SN != 0) == self.nesn {
            self.nesn = !self.nesn;
            self.accept(header, payload);
        }
        let wants_more = header & MORE_DATA != 0 || self.has_more() || self.ended_by_peer.is_some();
        if self.role == Role::Peripheral || (wants_more && self.has_time_after(end)) {
            self.turn = Some(end + T_IFS);
        }
    }

    /// Whether the longest exchange would end before the next event.
    fn has_time_after(&self, now: Duration) -> bool {
        let longest =
            |phy: Phy, it: Length| phy.airtime(HEADER_SIZE + usize::from(it.bytes) + MIC_SIZE);
        let (tx, rx) = (self.procedures.tx, self.procedures.rx);
        now + longest(self.tx_phy, tx) + longest(self.rx_phy, rx) + 4 * T_IFS < self.next_anchor
    }

    fn accept(&mut self, header: u8, payload: &[u8]) {
        if payload.is_empty() {
            return;
        }
        let Some(bytes) = self.encryption.open(self.role.other(), header, payload) else {
            return self.events.push(LinkEvent::Ended(Status::MIC_FAILURE));
        };
        match header & LLID {
            CONTROL => self.on_control(&bytes),
            llid @ (START | CONTINUATION) => self.events.push(LinkEvent::Data {
                is_start: llid == START,
                bytes,
            }),
            _ => {}
        }
    }
}
