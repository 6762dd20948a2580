//! One board's side of the network: the air around it, its access points, and all that answers
//! behind them without asking the host.

mod air;
mod phone;

use std::collections::VecDeque;

use super::addresses::{self, ROUTER, ROUTER_MAC};
use super::faults::{Direction, Interception, NetworkFaults, Scope};
use super::phone::{ApClient, Datagrams, Sockets};
use super::router::Router;
use super::{FromBoard, LATENCY, Message, Network, ToBoard};
use crate::event::{Event, EventKind};
use crate::fault::Fault;
use crate::radio::medium::{ACK_TIMEOUT, FAST_BYTE, Payload, Transceiver, Transmission};
use crate::radio::wifi::frame::{self, Frame, Mac, PROBE_REQUEST};
use crate::radio::wifi::{AccessPoint, AccessPointSpec, BEACON_INTERVAL, Heard, Packet};
use crate::radio::{Sent, USUAL_SIGNAL};
use crate::random::Random;
use crate::time::Time;
pub use air::AccessPointChange;
pub use phone::Phone;

/// From a frame's cause to its start on the air.
const TURNAROUND: Time = Time::micros(500);
const PREAMBLE: Time = Time::micros(100);

#[derive(Clone)]
pub struct Link {
    is_dropped: bool,
    /// In dBm.
    signal: i8,
    access_points: Vec<AccessPoint>,
    next_beacon: Time,
    router: Router,
    /// The test's own traffic, and the test itself once it looks for a soft access point.
    sockets: Sockets,
    datagrams: Datagrams,
    client: Option<Box<ApClient>>,
    phone_random: Random,
    /// The frames of the access points and the phone, with the time at which each has arrived.
    downlink: VecDeque<(Time, Transmission)>,
    from_gateway: VecDeque<Message<ToBoard>>,
    pub radio: Transceiver,
    pub faults: NetworkFaults,
    /// For a capture: what the board and its access points have sent.
    pub recording: Option<Vec<(Time, Transmission)>>,
    next_event: Time,
}

impl Link {
    /// Without access points of its own, a board finds Wokwi-GUEST.
    pub fn new(board: usize, network: &Network, own: &[AccessPointSpec], seed: u64) -> Self {
        let guest = [AccessPointSpec::guest()];
        let access_points = if own.is_empty() { &guest } else { own };
        let mut random = Random::new(seed);
        let access_point = |spec: &AccessPointSpec| AccessPoint::new(spec.clone(), random.fork());
        Self {
            is_dropped: false,
            signal: USUAL_SIGNAL,
            access_points: access_points.iter().map(access_point).collect(),
            next_beacon: Time::ZERO,
            router: Router::new(addresses::lease_for(board), network, seed),
            sockets: Sockets::default(),
            datagrams: Datagrams::default(),
            client: None,
            downlink: VecDeque::new(),
            from_gateway: VecDeque::new(),
            radio: Transceiver::default(),
            faults: NetworkFaults::new(random.fork()),
            phone_random: random.fork(),
            recording: None,
            next_event: Time::ZERO,
        }
    }

    pub fn next_event(&self) -> Time {
        self.next_event.min(self.radio.next_arrival())
    }

    /// Drops all that was under way for a board that has lost its power. The host is told nothing.
    pub fn forget_board(&mut self, now: Time) {
        self.restart(None, now);
        self.downlink.clear();
        self.plan(now);
    }

    /// Takes a frame from the board.
    pub fn transmit(&mut self, now: Time, channel: u8, bytes: &[u8]) -> Sent {
        let frame = Frame::parse(bytes);
        let receiver = frame.map(Frame::receiver).or(frame::acknowledged(bytes));
        let Some(receiver) = receiver.filter(|_| self.is_in_range()) else {
            return Sent::Unanswered;
        };
        let copy = || Transmission {
            channel,
            frame: bytes.to_vec(),
        };
        if let Some(client) = &mut self.client {
            let (is_for_it, is_heard) = (
                receiver == client.station.address,
                client.station.is_on(channel),
            );
            if let Some(frame) = frame {
                client.hear(channel, frame, now);
                self.plan(now);
            }
            if is_for_it {
                frame.inspect(|_| self.record(now, copy));
                return if is_heard {
                    Sent::Acknowledged
                } else {
                    Sent::Unanswered
                };
            }
        }
        let is_scan = frame::is_group(receiver) && bytes[0] == PROBE_REQUEST;
        if !is_scan && self.access_point(receiver).is_none() {
            let [start, arrives] = self.radio.send_frame(now, copy());
            self.record(start, copy);
            return Sent::Until(arrives + ACK_TIMEOUT);
        }
        // A board with an access point of its own would have started the short turns.
        if is_scan && self.radio.has_short_turns(now) {
            self.radio.send_frame(now, copy());
        }
        let Some(frame) = frame else {
            return Sent::Unanswered;
        };
        self.record(now, copy);
        for index in 0..self.access_points.len() {
            if self.access_points[index].spec.channel == channel {
                self.hear(index, frame, now);
            }
        }
        self.plan(now);
        match self.access_point(receiver) {
            Some(it) if it.is_on() && it.spec.channel == channel => Sent::Acknowledged,
            _ => Sent::Unanswered,
        }
    }

    /// Does what has come due, and returns a frame that has reached the board, with its channel.
    pub fn advance(&mut self, now: Time) -> Option<(u8, Vec<u8>)> {
        if self.next_beacon <= now {
            self.next_beacon = BEACON_INTERVAL * (now.ticks(BEACON_INTERVAL) + 1);
            self.access_points
                .iter_mut()
                .for_each(|each| each.beacon(now));
        }
        self.access_points
            .iter_mut()
            .for_each(|each| each.advance(now));
        while let Some(message) = self.from_gateway.pop_front_if(|message| message.at <= now) {
            self.deliver(message, now);
        }
        while let Some((direction, packet)) = self.faults.take_due(now) {
            self.pass_on(direction, packet, now);
        }
        self.router.advance(now);
        self.client
            .iter_mut()
            .for_each(|client| client.advance(now));
        if self.is_in_range() && self.is_associated() {
            self.router.reset_half_open(now);
        }
        let arrived = self.take_arrival(now);
        self.plan(now);
        arrived.map(|arrived| (arrived.channel, arrived.frame))
    }

    /// The oldest message for the gateway, unless it is from after `horizon`.
    pub fn take_message(&mut self, horizon: Time) -> Option<Message<FromBoard>> {
        while let Some(mut message) = self.router.messages().pop_front_if(|it| it.at <= horizon) {
            let at = message.at;
            let Interception { answers, warning } = self.faults.requests.send(&mut message);
            answers.into_iter().for_each(|answer| self.queue(answer));
            if let Some(warning) = warning {
                self.report(at, EventKind::Warning(warning));
            }
            self.faults.messages.send(message);
            self.report_messages(at);
        }
        self.faults.messages.take_due(horizon)
    }

    pub fn post(&mut self, message: Message<ToBoard>) {
        let sent_at = message.at - LATENCY;
        for message in self.faults.requests.receive(message) {
            for message in self.faults.messages.receive(message) {
                self.queue(message);
            }
        }
        self.report_messages(sent_at);
    }

    fn report_messages(&mut self, at: Time) {
        for kind in std::mem::take(&mut self.faults.messages.events) {
            self.report(at, kind);
        }
    }

    pub fn inject(&mut self, fault: &Fault) {
        let (fault, scope) = match fault {
            Fault::At { places, fault } => (&**fault, Scope::only(places)),
            fault => (fault, Scope::default()),
        };
        if let Fault::Certificate(fault) = *fault {
            let faults = &mut self.router.tls().faults;
            faults.retain(|(_, other)| *other != scope);
            faults.push((fault, scope));
        } else {
            self.faults.inject(fault, scope);
        }
    }

    pub fn clear_faults(&mut self) {
        self.faults.clear();
        self.router.tls().faults.clear();
    }

    /// How many bytes the board has yet to take.
    pub fn backlog(&self) -> usize {
        let frames = self.downlink.iter().map(|(_, each)| each.frame.len());
        let of_client = self.client.as_ref().map_or(0, |it| it.tcp.backlog());
        self.router.backlog() + of_client + frames.sum::<usize>()
    }

    pub fn has_connections(&self) -> bool {
        self.router.has_connections()
            || !self.from_gateway.is_empty()
            || self.faults.messages.next_due() != Time::NEVER
            || !self.sockets.is_empty()
            || self
                .client
                .iter()
                .any(|client| client.tcp.has_connections())
    }

    /// Never, unless something waits to be taken to the gateway or to the other boards.
    pub fn silent_until(&self) -> Time {
        match self.router.has_messages() || self.radio.has_sent() {
            true => Time::ZERO,
            false => self.faults.messages.next_due(),
        }
    }

    /// Whether a connection to the board has a way to go, by the router or by the phone.
    pub fn has_joined(&self) -> bool {
        self.is_associated() || self.joined_client().is_some()
    }

    fn is_associated(&self) -> bool {
        self.access_points
            .iter()
            .any(|each| each.client().is_some())
    }

    pub fn events(&mut self) -> &mut Vec<Event> {
        &mut self.router.events
    }

    pub fn report(&mut self, at: Time, kind: EventKind) {
        self.events().push(Event {
            at: at.into(),
            kind,
        });
    }

    fn queue(&mut self, message: Message<ToBoard>) {
        self.next_event = self.next_event.min(message.at);
        let place = (self.from_gateway).partition_point(|other| other.at <= message.at);
        self.from_gateway.insert(place, message);
    }

    /// Sends a packet between the access point and the router, by way of the faults.
    fn carry(&mut self, direction: Direction, packet: Packet, now: Time) {
        if let Some(packet) = self.faults.carry(now, direction, packet) {
            self.pass_on(direction, packet, now);
        }
    }

    fn pass_on(&mut self, direction: Direction, packet: Packet, now: Time) {
        if direction == Direction::ToBoard {
            let mut access_points = self.access_points.iter_mut();
            if let Some(joined) = access_points.find(|each| each.client().is_some()) {
                joined.send(&packet);
            }
        } else {
            let is_only_for_test = self.datagrams.hear(&packet, ROUTER) && packet.to == ROUTER_MAC;
            if !is_only_for_test && !self.router.receive(&packet, now) {
                self.radio.send_packet(now, packet);
            }
        }
    }

    fn access_point(&self, bssid: Mac) -> Option<&AccessPoint> {
        self.access_points.iter().find(|it| it.spec.bssid == bssid)
    }

    fn record(&mut self, at: Time, transmission: impl FnOnce() -> Transmission) {
        if let Some(recording) = &mut self.recording {
            recording.push((at, transmission()));
        }
    }

    /// The board is now with this access point, or with none.
    fn restart(&mut self, joined: Option<usize>, now: Time) {
        for (index, access_point) in self.access_points.iter_mut().enumerate() {
            if Some(index) != joined {
                access_point.forget_station();
            }
        }
        let internet = joined.is_some_and(|index| self.access_points[index].spec.internet);
        self.router.restart(internet, now);
        self.faults.forget_packets();
    }

    fn hear(&mut self, index: usize, frame: Frame, now: Time) {
        match self.access_points[index].hear(frame, now) {
            Heard::Nothing => {}
            Heard::Joined => self.restart(Some(index), now),
            Heard::WrongPassword => {
                let ssid = &self.access_points[index].spec.ssid;
                self.router.warn(
                    now,
                    format!("the firmware's password for {ssid:?} is wrong"),
                );
            }
            Heard::Packet(packet) => self.carry(Direction::FromBoard, packet, now),
        }
    }

    fn take_arrival(&mut self, now: Time) -> Option<Transmission> {
        if let Some((at, arrived)) = self.downlink.pop_front_if(|(at, _)| *at <= now) {
            self.record(at, || arrived.clone());
            return Some(arrived);
        }
        match self.radio.take(now)? {
            _ if self.faults.loses_frame() => {}
            Payload::Frame(arrived) => return self.is_in_range().then_some(arrived),
            Payload::Packet(packet) => self
                .access_points
                .iter_mut()
                .for_each(|each| each.send(&packet)),
        }
        None
    }

    /// Puts on the air what is waiting, and works out the next event.
    fn plan(&mut self, now: Time) {
        while let Some(warning) = self.router.tls().warnings.pop_front() {
            self.router.warn(now, warning);
        }
        self.tend_phone(now);
        while let Some((protocol, payload)) = self.router.take_packet() {
            if let Some(to) = self.access_points.iter().find_map(AccessPoint::client) {
                let packet = Packet {
                    to,
                    from: ROUTER_MAC,
                    ether_type: protocol.into(),
                    payload,
                };
                self.carry(Direction::ToBoard, packet, now);
            }
        }
        let mut next = self.next_beacon.min(self.router.next_event());
        let mut sent = Vec::new();
        for access_point in &mut self.access_points {
            next = next.min(access_point.next_event());
            let (channel, frames) = (access_point.spec.channel, access_point.outbox.drain(..));
            sent.extend(frames.map(|frame| Transmission { channel, frame }));
        }
        if let Some(client) = &mut self.client {
            next = next.min(client.next_event());
            sent.append(&mut client.station.outbox);
        }
        if self.is_in_range() {
            for transmission in sent {
                let free = self.downlink.back().map_or(Time::ZERO, |(at, _)| *at);
                let length = FAST_BYTE * transmission.frame.len() as u64;
                let arrives = free.max(now + TURNAROUND) + PREAMBLE + length;
                self.downlink.push_back((arrives, transmission));
            }
        }
        let queued = [
            self.downlink.front().map(|(at, _)| *at),
            self.from_gateway.front().map(|message| message.at),
            Some(self.faults.next_event()),
        ];
        self.next_event = queued.into_iter().flatten().fold(next, Time::min);
    }
}
