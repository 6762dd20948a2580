//! A controller: the link layer, with legacy advertising, scanning and both roles of a connection.
//!
//! Each activity has a radio to itself, so none ever has to give way to another.

mod advertiser;
mod connection;
pub(crate) mod control;
mod encryption;
pub(crate) mod extended;
pub(crate) mod pdu;
pub(crate) mod procedures;
mod scanner;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use advertiser::Advertiser;
pub use advertiser::Advertising;
pub(crate) use connection::{CONTROL, LLID, START};
pub use connection::{Connection, LinkEvent};
use extended::{ExtendedPdu, Following};
use pdu::{AdvertisingPdu, Body, LinkData};
pub use scanner::{Initiating, Scanning};

use crate::air::{ADVERTISING_CHANNELS, Device, Packet, Role, T_IFS};
use crate::names::{Address, Status};
use crate::random::Random;

const MAX_CONNECTIONS: usize = 8;
const HANDLES: u16 = 0x0f00;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// An advertisement or a scan response, with its strength.
    Heard(AdvertisingPdu, i8),
    Connected(u16),
    Link(u16, LinkEvent),
}

#[derive(Clone, Debug)]
pub struct Controller {
    random: Random,
    advertiser: Option<Advertiser>,
    pub scanning: Option<Scanning>,
    initiating: Option<Initiating>,
    /// What the scanner or the initiator is about to send, and when.
    answer: Option<(Duration, Packet)>,
    /// Whether it also hears extended advertising.
    pub follows_extended: bool,
    following: Option<Following>,
    /// Whose scan response is awaited, and on which channel.
    asked: Option<(Address, u8)>,
    connections: BTreeMap<u16, Connection>,
    last_handle: u16,
    events: VecDeque<Event>,
}

impl Controller {
    pub fn new(random: Random) -> Self {
        Self {
            random,
            advertiser: None,
            scanning: None,
            initiating: None,
            answer: None,
            follows_extended: false,
            following: None,
            asked: None,
            connections: BTreeMap::new(),
            last_handle: 0,
            events: VecDeque::new(),
        }
    }

    pub fn next(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// It stops when a central connects.
    pub fn advertise(&mut self, now: Duration, advertising: Option<Advertising>) {
        match (&mut self.advertiser, advertising) {
            (Some(advertiser), Some(new)) if advertiser.advertising.interval == new.interval => {
                advertiser.advertising = new;
            }
            (_, new) => self.advertiser = new.map(|it| Advertiser::new(it, now, &mut self.random)),
        }
    }

    pub fn is_advertising(&self) -> bool {
        self.advertiser.is_some()
    }

    pub fn connect(&mut self, initiating: Initiating) -> Status {
        if self.initiating.is_some() {
            Status::DISALLOWED
        } else if !initiating.parameters.is_valid() {
            Status::INVALID_PARAMETERS
        } else if self.connections.len() >= MAX_CONNECTIONS {
            Status::CONNECTION_LIMIT
        } else {
            self.initiating = Some(initiating);
            Status::SUCCESS
        }
    }

    /// Whether there was an attempt to cancel.
    pub fn cancel_connect(&mut self) -> bool {
        self.answer = None;
        self.initiating.take().is_some()
    }

    pub fn connection(&self, handle: u16) -> Option<&Connection> {
        self.connections.get(&handle)
    }

    pub fn connection_mut(&mut self, handle: u16) -> Option<&mut Connection> {
        self.connections.get_mut(&handle)
    }

    fn open(
        &mut self,
        role: Role,
        addresses: [Address; 2],
        link: LinkData,
        pdu: &AdvertisingPdu,
        now: Duration,
    ) -> &mut Connection {
        let handles = (1..=HANDLES).map(|step| (self.last_handle + step) % HANDLES);
        let mut free = handles.filter(|it| !self.connections.contains_key(it));
        self.last_handle = free.next().unwrap_or_default();
        let random = self.random.fork();
        let connection = Connection::new(role, addresses, link, pdu.has_algorithm_2, now, random);
        self.events.push_back(Event::Connected(self.last_handle));
        self.connections
            .entry(self.last_handle)
            .or_insert(connection)
    }

    fn collect_events(&mut self) {
        self.connections.retain(|handle, connection| {
            connection.events.drain(..).all(|event| {
                let goes_on = !matches!(event, LinkEvent::Ended(_));
                self.events.push_back(Event::Link(*handle, event));
                goes_on
            })
        });
    }

    /// Plans the request that an advertisement calls for, if any, and gives it with its end.
    fn answer_to(
        &mut self,
        heard: &AdvertisingPdu,
        start: Duration,
        packet: &Packet,
    ) -> Option<(AdvertisingPdu, Duration)> {
        if self.answer.is_some() {
            return None;
        }
        let connect = (self.initiating.as_ref()).and_then(|it| it.answer(heard, &mut self.random));
        let request = connect.or_else(|| self.scanning?.answer(heard))?;
        let (at, pdu) = (start + packet.airtime() + T_IFS, request.encode());
        let (_, answer) = self.answer.insert((at, Packet { pdu, ..*packet }));
        Some((request, at + answer.airtime()))
    }

    fn scan(&mut self, start: Duration, packet: &Packet, pdu: AdvertisingPdu, rssi: i8) {
        let is_tuned = scanner::is_tuned(start, packet.channel);
        let is_reported = match pdu.body {
            Body::ScanResponse(_) => self
                .asked
                .take_if(|it| *it == (pdu.sender, packet.channel))
                .is_some(),
            Body::Advertisement { .. } => is_tuned,
            Body::Directed(target) => {
                is_tuned && self.scanning.is_some_and(|it| it.address == target)
            }
            Body::ScanRequest(_) | Body::Connect(..) => false,
        };
        if is_tuned {
            self.answer_to(&pdu, start, packet);
        }
        if is_reported && self.scanning.is_some() {
            self.events.push_back(Event::Heard(pdu, rssi));
        }
    }
}

impl Device for Controller {
    fn next_event(&self) -> Option<Duration> {
        let links = self.connections.values().map(Connection::next_event);
        let advertiser = self.advertiser.as_ref().map(|it| it.due);
        links
            .chain(advertiser)
            .chain(self.answer.as_ref().map(|it| it.0))
            .min()
    }

    fn update(&mut self, now: Duration) -> Option<Packet> {
        if let Some((_, packet)) = self.answer.take_if(|it| it.0 <= now) {
            let (channel, pdu) = (packet.channel, AdvertisingPdu::decode(&packet.pdu)?);
            match pdu.body {
                // On another channel, a response is awaited already.
                _ if !ADVERTISING_CHANNELS.contains(&channel) => {}
                Body::Connect(peer, link) => {
                    self.initiating = None;
                    self.open(
                        Role::Central,
                        [pdu.sender, peer],
                        link,
                        &pdu,
                        now + packet.airtime(),
                    );
                }
                Body::ScanRequest(peer) => self.asked = Some((peer, channel)),
                _ => {}
            }
            return Some(packet);
        }
        if let Some(advertiser) = self.advertiser.as_mut().filter(|it| it.due <= now) {
            return Some(advertiser.transmit(now, &mut self.random));
        }
        loop {
            let packet = self
                .connections
                .values_mut()
                .find(|it| it.next_event() <= now)?
                .update(now);
            self.collect_events();
            if packet.is_some() {
                return packet;
            }
        }
    }

    fn receive(&mut self, start: Duration, packet: &Packet, rssi: i8) {
        if !packet.is_advertising() {
            for connection in self.connections.values_mut() {
                connection.receive(start, packet, rssi);
            }
            return self.collect_events();
        }
        if let Some(pdu) = ExtendedPdu::decode(&packet.pdu).filter(|_| self.follows_extended) {
            return self.follow(start, packet, &pdu, rssi);
        }
        let Some(pdu) = AdvertisingPdu::decode(&packet.pdu) else {
            return;
        };
        if let Some(advertiser) = &mut self.advertiser
            && let Some(link) = advertiser.receive(start, packet, &pdu)
            && self.connections.len() < MAX_CONNECTIONS
        {
            let addresses = [advertiser.advertising.address, pdu.sender];
            self.advertiser = None;
            self.open(
                Role::Peripheral,
                addresses,
                link,
                &pdu,
                start + packet.airtime(),
            );
            return;
        }
        self.scan(start, packet, pdu, rssi);
    }
}
