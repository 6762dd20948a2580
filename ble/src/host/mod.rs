//! A whole device, with a host on its controller: a phone, a beacon or a sensor.

mod advertisement;
pub(crate) mod att;
mod client;
mod inbox;
pub(crate) mod l2cap;
mod link;
pub mod pairing;
mod server;

use std::time::Duration;

pub use advertisement::Fields;
pub use att::{AttError, Characteristic, DEFAULT_MTU, MAX_MTU, MAX_VALUE, Properties};
pub use client::{Client, Failure, Write};
pub use inbox::{Inbox, Value};
pub use link::{Link, Security};
use pairing::{Bond, Options, Reason};
pub use server::Server;

use crate::air::{Device, Packet};
use crate::controller::pdu::{AdvertisingPdu, Body, Parameters};
use crate::controller::{Advertising, Controller, Event, Initiating, Scanning};
use crate::names::{Address, Status, Uuid};
use crate::random::Random;

const GENERIC_ACCESS: Uuid = Uuid::short(0x1800);
const DEVICE_NAME: Uuid = Uuid::short(0x2a00);
const APPEARANCE: Uuid = Uuid::short(0x2a01);
/// The top two bits of a random address that never changes.
const STATIC: u8 = 0xc0;
/// Beyond this, the device that was heard first is forgotten.
const MAX_HEARD: usize = 256;

/// The latest that a scan has heard of a device.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Heard {
    pub address: Address,
    pub is_connectable: bool,
    /// In dBm.
    pub rssi: i8,
    pub data: Vec<u8>,
    /// `None` while one is due.
    pub scan_response: Option<Vec<u8>>,
}

impl Heard {
    pub fn fields(&self) -> Fields {
        Fields::decode([
            &self.data,
            self.scan_response.as_deref().unwrap_or_default(),
        ])
    }
}

/// It has one link at a time. A method that needs a link does nothing without one.
#[derive(Clone, Debug)]
pub struct Peer {
    pub address: Address,
    /// The largest that it agrees to, from [`DEFAULT_MTU`] to [`MAX_MTU`].
    pub mtu: u16,
    /// How it pairs as a peripheral.
    pub pairing: Options,
    /// It then hears nothing, and is not heard.
    pub is_out_of_range: bool,
    pub server: Server,
    /// Since the scan began.
    pub heard: Vec<Heard>,
    /// With the indications, since it last connected.
    pub notifications: Inbox,
    /// To its own server.
    pub writes: Inbox,
    /// The latest, which may have ended.
    pub link: Option<Link>,
    controller: Controller,
    advertising: Option<Advertising>,
    bonds: Vec<Bond>,
    identity_key: u128,
    random: Random,
    now: Duration,
}

impl Peer {
    pub fn new(name: &str, seed: u64) -> Self {
        let mut random = Random::new(seed);
        let mut bytes = random.bytes();
        bytes[5] |= STATIC;
        let mut peer = Self {
            address: Address {
                bytes,
                is_random: true,
            },
            mtu: MAX_MTU,
            pairing: Options::default(),
            is_out_of_range: false,
            server: Server::default(),
            heard: Vec::new(),
            notifications: Inbox::default(),
            writes: Inbox::default(),
            link: None,
            controller: Controller::new(random.fork()),
            advertising: None,
            bonds: Vec::new(),
            identity_key: random.block(),
            random,
            now: Duration::ZERO,
        };
        peer.controller.follows_extended = true;
        peer.reset_server(name);
        peer
    }

    /// Leaves only the service that every device has.
    pub fn reset_server(&mut self, name: &str) {
        (self.server, self.writes) = Default::default();
        for (uuid, value) in [(DEVICE_NAME, name.as_bytes()), (APPEARANCE, &[0; 2])] {
            self.server
                .add(GENERIC_ACCESS, uuid, Properties::READ, value, false);
        }
    }

    pub fn is_connected(&self) -> bool {
        self.link.as_ref().is_some_and(|it| it.end.is_none())
    }

    /// Starts a new scan, or ends one.
    pub fn scan(&mut self, is_on: bool) {
        let (address, is_active) = (self.address, true);
        self.controller.scanning = is_on.then_some(Scanning { address, is_active });
        if is_on {
            self.heard.clear();
        }
    }

    /// It advertises whenever it has no link.
    pub fn advertise(&mut self, now: Duration, advertising: Option<Advertising>) {
        self.advertising = advertising.clone();
        if !self.is_connected() {
            self.controller.advertise(now, advertising);
        }
    }

    pub fn is_advertiser(&self) -> bool {
        self.advertising.is_some()
    }

    /// Connects, encrypts if the two are bonded, and discovers the peer's services.
    pub fn connect(&mut self, peer: Address, interval: Duration) {
        if self.is_connected() {
            return;
        }
        (self.link, self.notifications) = Default::default();
        self.controller.cancel_connect();
        self.controller.connect(Initiating {
            address: self.address,
            targets: vec![peer],
            parameters: Parameters::with_interval(interval),
        });
    }

    /// Ends the link, or the attempt at one.
    pub fn disconnect(&mut self) {
        self.controller.cancel_connect();
        if let Some((_, connection)) = self.parts() {
            connection.disconnect(Status::REMOTE_USER);
        }
    }

    fn start(&mut self, task: impl FnOnce(&mut Client) -> Option<client::Request>) {
        let link = self.parts().filter(|it| it.0.client.pending().is_none());
        let request = link.and_then(|it| task(&mut it.0.client));
        self.request(request);
    }

    /// The client has the outcome of this and the next two, and does nothing while it is busy.
    pub fn read(&mut self, handle: u16) {
        self.start(|client| client.read(handle));
    }

    pub fn write(&mut self, write: Write) {
        self.start(|client| client.write(write));
    }

    /// To notifications if it has those, or else to indications.
    pub fn subscribe(&mut self, characteristic: &Characteristic, is_on: bool) {
        let bits = match characteristic.properties.has(Properties::NOTIFY) {
            _ if !is_on => 0,
            true => att::NOTIFICATIONS,
            false => att::INDICATIONS,
        };
        let (handle, value) = (characteristic.configuration.unwrap_or(0), vec![bits, 0]);
        self.write(Write {
            handle,
            value,
            ..Write::default()
        });
    }

    /// Whether a client is there that has subscribed to a value of its own, and may have it.
    pub fn would_notify(&self, characteristic: &Characteristic) -> bool {
        let link = self.link.as_ref().filter(|it| it.end.is_none());
        link.is_some_and(|it| self.server.subscription(characteristic, it.bearer()) != 0)
    }

    /// Changes a value of its own, and tells a client that has subscribed.
    pub fn set_value(&mut self, characteristic: &Characteristic, value: &[u8]) {
        let bearer = self.parts().map(|it| it.0.bearer());
        if let Some(pdu) = self.server.set(characteristic, value, bearer) {
            self.send(l2cap::ATT, &pdu);
        }
    }

    /// As a central.
    pub fn pair(&mut self, options: Options) {
        self.start_session(options);
        self.go_on_pairing();
    }

    /// Answers a prompt: with the passkey, or by saying that the numbers are the same.
    pub fn accept_pairing(&mut self, passkey: Option<u32>) {
        if let Some(session) = self.session() {
            session.accept(passkey);
        }
        self.go_on_pairing();
    }

    pub fn refuse_pairing(&mut self, reason: Reason) {
        if self.session().is_some() {
            self.fail_pairing(reason);
        }
    }

    pub fn forget_bonds(&mut self) {
        self.bonds.clear();
    }

    fn hear(&mut self, pdu: AdvertisingPdu, rssi: i8) {
        let known = self.heard.iter().position(|it| it.address == pdu.sender);
        let mut heard = known.map(|it| self.heard[it].clone()).unwrap_or_default();
        (heard.address, heard.rssi) = (pdu.sender, rssi);
        match pdu.body {
            Body::Advertisement {
                is_connectable,
                is_scannable,
                data,
            } => {
                (heard.is_connectable, heard.data) = (is_connectable, data);
                if !is_scannable {
                    heard.scan_response = Some(Vec::new());
                }
            }
            Body::ScanResponse(data) => heard.scan_response = Some(data),
            _ => (heard.is_connectable, heard.scan_response) = (true, Some(Vec::new())),
        }
        match known {
            Some(index) => self.heard[index] = heard,
            None => self.heard.push(heard),
        }
        if self.heard.len() > MAX_HEARD {
            self.heard.remove(0);
        }
    }

    fn react(&mut self, now: Duration) {
        self.now = now;
        while let Some(event) = self.controller.next() {
            match event {
                Event::Heard(pdu, rssi) => self.hear(pdu, rssi),
                Event::Connected(handle) => _ = self.on_connected(handle),
                Event::Link(handle, event) => {
                    if self.link.as_ref().is_some_and(|it| it.handle == handle) {
                        self.on_link_event(event);
                    }
                }
            }
        }
    }
}

impl Device for Peer {
    fn next_event(&self) -> Option<Duration> {
        self.controller.next_event()
    }

    fn update(&mut self, now: Duration) -> Option<Packet> {
        let packet = self.controller.update(now);
        self.react(now);
        packet.filter(|_| !self.is_out_of_range)
    }

    fn receive(&mut self, start: Duration, packet: &Packet, rssi: i8) {
        if !self.is_out_of_range {
            self.controller.receive(start, packet, rssi);
            self.react(start + packet.airtime());
        }
    }
}
