//! An 802.11g access point, open or with WPA2, as one station sees it. It offers neither WMM nor
//! HT, and sends to a station that saves power as to any other.

mod spec;
#[cfg(test)]
mod tests;

use super::ccmp::{self, Key};
use super::frame::{self, *};
use super::handshake::{ELEMENT_RSN, GROUP_KEY_ID, Handshake, Progress, RSN};
use super::keys::{self, MasterKey, draw};
use super::management::*;
use super::{Packet, eapol};
use crate::random::Random;
use crate::time::Time;
pub use spec::{AccessPointSpec, DEFAULT_BSSID};

/// In units of 1024 microseconds.
const BEACON_UNITS: u16 = 100;
pub const BEACON_INTERVAL: Time = Time::micros(BEACON_UNITS as u64 * 1024);

const ELEMENT_CHANNEL: u8 = 3;
const NO_TRAFFIC_BUFFERED: &[u8] = &[5, 4, 0, 1, 0, 0];
const OPEN_SYSTEM_SECOND_STEP: &[u8] = &[0, 0, 2, 0];
const ASSOCIATION_ID: &[u8] = &[0x01, 0xc0];
/// What precedes the elements in a request to associate, and to reassociate.
const ASSOCIATION_FIELDS: usize = 4;
const REASSOCIATION_FIELDS: usize = 10;
const STATUS_INVALID_ELEMENT: &[u8] = &[40, 0];
const REASON_NOT_ASSOCIATED: &[u8] = &[7, 0];
const REASON_HANDSHAKE_TIMEOUT: &[u8] = &[15, 0];

#[derive(Debug, PartialEq)]
pub enum Heard {
    Nothing,
    /// The station has associated anew.
    Joined,
    WrongPassword,
    Packet(Packet),
}

#[derive(Clone, Debug, PartialEq)]
enum Security {
    Open,
    Shaking(Box<Handshake>),
    Keyed(Key),
}

#[derive(Clone, Debug, PartialEq)]
pub struct AccessPoint {
    pub spec: AccessPointSpec,
    /// The frames that it wants to send.
    pub outbox: Vec<Vec<u8>>,
    is_on: bool,
    station: Option<(Mac, Security)>,
    /// Worked out when it is first needed, which takes milliseconds.
    master_key: Option<MasterKey>,
    group_key: Key,
    sequence: u16,
    packet_number: u64,
    random: Random,
}

impl AccessPoint {
    pub fn new(spec: AccessPointSpec, mut random: Random) -> Self {
        Self {
            spec,
            outbox: Vec::new(),
            is_on: true,
            station: None,
            master_key: None,
            group_key: draw(&mut random),
            sequence: 0,
            packet_number: 0,
            random,
        }
    }

    /// The station, once it may exchange data.
    pub fn client(&self) -> Option<Mac> {
        match self.station.as_ref()? {
            (_, Security::Shaking(_)) => None,
            (station, _) => Some(*station),
        }
    }

    pub fn next_event(&self) -> Time {
        match &self.station {
            Some((_, Security::Shaking(handshake))) => handshake.due,
            _ => Time::NEVER,
        }
    }

    /// Goes on with a handshake, or gives up on it.
    pub fn advance(&mut self, now: Time) {
        if let Some((station, Security::Shaking(handshake))) = &mut self.station
            && handshake.due <= now
        {
            let (to, from) = (*station, self.spec.bssid);
            match handshake.message(now) {
                Some(payload) => {
                    let frame = self.data(&Packet {
                        to,
                        from,
                        ether_type: eapol::ETHER_TYPE,
                        payload,
                    });
                    self.outbox.push(frame);
                }
                None => self.shut_down(REASON_HANDSHAKE_TIMEOUT),
            }
        }
    }

    pub fn beacon(&mut self, now: Time) {
        if self.is_on {
            let body = self.advertisement(now, NO_TRAFFIC_BUFFERED);
            self.send_management(BEACON, BROADCAST, &[&body]);
        }
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    /// It goes off as at a power cut.
    pub fn set_on(&mut self, on: bool) {
        self.is_on = on;
        self.station.take_if(|_| !on);
    }

    pub fn set_password(&mut self, password: &str) {
        if self.spec.password != password {
            self.deauthenticate();
            (self.spec.password, self.master_key) = (password.to_owned(), None);
        }
    }

    /// Deauthenticates the station, if there is one.
    pub fn deauthenticate(&mut self) {
        self.shut_down(REASON_LEAVING);
    }

    pub fn forget_station(&mut self) {
        self.station = None;
    }

    /// Passes a packet on, if it is for the station.
    pub fn send(&mut self, packet: &Packet) {
        let key = match &self.station {
            Some((station, _)) if packet.to != *station && !is_group(packet.to) => return,
            None | Some((_, Security::Shaking(_))) => return,
            Some((_, Security::Open)) => None,
            Some(_) if is_group(packet.to) => Some((self.group_key, GROUP_KEY_ID)),
            Some((_, Security::Keyed(key))) => Some((*key, 0)),
        };
        let plain = self.data(packet);
        let Some((key, key_id)) = key else {
            return self.outbox.push(plain);
        };
        self.packet_number += 1;
        self.outbox
            .extend(ccmp::protect(&plain, &key, key_id, self.packet_number));
    }

    pub fn hear(&mut self, frame: Frame, now: Time) -> Heard {
        let sender = frame.transmitter();
        let is_for_us = frame.receiver() == self.spec.bssid;
        let is_known = matches!(self.station, Some((station, _)) if station == sender);
        match frame.kind() {
            _ if !self.is_on => {}
            PROBE_REQUEST if is_for_us || is_group(frame.receiver()) => {
                let ssid = element(frame.body(), ELEMENT_SSID);
                if ssid.is_some_and(|ssid| ssid.is_empty() || ssid == self.spec.ssid.as_bytes()) {
                    let body = self.advertisement(now, &[]);
                    self.send_management(PROBE_RESPONSE, sender, &[&body]);
                }
            }
            _ if !is_for_us => {}
            AUTHENTICATION => self.send_management(
                AUTHENTICATION,
                sender,
                &[OPEN_SYSTEM_SECOND_STEP, STATUS_SUCCESS],
            ),
            ASSOCIATION_REQUEST => {
                return self.associate(frame, ASSOCIATION_FIELDS, ASSOCIATION_RESPONSE, now);
            }
            REASSOCIATION_REQUEST => {
                return self.associate(frame, REASSOCIATION_FIELDS, REASSOCIATION_RESPONSE, now);
            }
            DISASSOCIATION | DEAUTHENTICATION if is_known => self.station = None,
            DATA if is_known => return self.take_data(frame, now).unwrap_or(Heard::Nothing),
            DATA => self.send_management(DEAUTHENTICATION, sender, &[REASON_NOT_ASSOCIATED]),
            _ => {}
        }
        Heard::Nothing
    }

    fn is_open(&self) -> bool {
        self.spec.password.is_empty()
    }

    fn associate(&mut self, request: Frame, fields: usize, response: u8, now: Time) -> Heard {
        let station = request.transmitter();
        let elements = request.body().get(fields..).unwrap_or_default();
        let fits = self.is_open() || element(elements, ELEMENT_RSN).is_some();
        let status = if fits {
            STATUS_SUCCESS
        } else {
            STATUS_INVALID_ELEMENT
        };
        self.send_management(
            response,
            station,
            &[&capabilities(self.is_open()), status, ASSOCIATION_ID, RATES],
        );
        if !fits {
            return Heard::Nothing;
        }
        let security = if self.is_open() {
            Security::Open
        } else {
            let AccessPointSpec {
                ssid,
                password,
                bssid,
                ..
            } = &self.spec;
            let master = *self
                .master_key
                .get_or_insert_with(|| keys::master_key(password, ssid));
            let nonce = draw(&mut self.random);
            Security::Shaking(
                Handshake::new(master, [*bssid, station], nonce, self.group_key, now).into(),
            )
        };
        self.station = Some((station, security));
        self.advance(now);
        Heard::Joined
    }

    fn take_data(&mut self, frame: Frame, now: Time) -> Option<Heard> {
        let (_, security) = self.station.as_mut()?;
        let body = match (&*security, frame.is_protected()) {
            (Security::Keyed(key), true) => &ccmp::open(frame, key)?,
            (Security::Open | Security::Shaking(_), false) => frame.body(),
            _ => return None,
        };
        let packet = Packet::parse(frame.third_address(), frame.transmitter(), body)?;
        let Security::Shaking(handshake) = security else {
            return Some(Heard::Packet(packet));
        };
        if packet.ether_type == eapol::ETHER_TYPE {
            match handshake.hear(&packet.payload, now) {
                Progress::None => {}
                Progress::WrongPassword => return Some(Heard::WrongPassword),
                Progress::Proved => self.advance(now),
                Progress::Done(key) => *security = Security::Keyed(key),
            }
        }
        None
    }

    fn shut_down(&mut self, reason: &[u8]) {
        if let Some((station, _)) = self.station.take() {
            self.send_management(DEAUTHENTICATION, station, &[reason]);
        }
    }

    fn send_management(&mut self, kind: u8, receiver: Mac, body: &[&[u8]]) {
        let frame = self.frame(kind, 0, receiver, self.spec.bssid, body);
        self.outbox.push(frame);
    }

    fn data(&mut self, packet: &Packet) -> Vec<u8> {
        self.frame(
            DATA,
            FROM_DISTRIBUTION,
            packet.to,
            packet.from,
            &[&packet.body()],
        )
    }

    fn frame(&mut self, kind: u8, flags: u8, to: Mac, from: Mac, body: &[&[u8]]) -> Vec<u8> {
        self.sequence = self.sequence.wrapping_add(1);
        frame::build(
            kind,
            flags,
            [to, self.spec.bssid, from],
            self.sequence,
            &body.concat(),
        )
    }

    /// The body of a beacon or a probe response.
    fn advertisement(&self, now: Time, traffic_map: &[u8]) -> Vec<u8> {
        [
            &now.as_micros().to_le_bytes()[..],
            &BEACON_UNITS.to_le_bytes(),
            &capabilities(self.is_open()),
            &ssid_element(&self.spec.ssid),
            RATES,
            &[ELEMENT_CHANNEL, 1, self.spec.channel],
            traffic_map,
            if self.is_open() { &[] } else { RSN },
        ]
        .concat()
    }
}
