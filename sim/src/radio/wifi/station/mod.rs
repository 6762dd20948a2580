//! An 802.11g station that looks for one network and joins it, open or with WPA2.

mod supplicant;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use super::frame::{self, *};
use super::management::*;
use super::{CHANNELS, Packet, ccmp, eapol, keys};
use crate::radio::medium::Transmission;
use crate::random::Random;
use crate::time::Time;
use supplicant::Supplicant;

const DWELL: Time = Time::millis(20);
const RETRY_INTERVAL: Time = Time::millis(200);
/// After this, an access point that does not go on is looked for again.
const JOIN_TIMEOUT: Time = Time::millis(5000);
/// A chip that scans, or writes its flash, leaves out beacons for less than this.
const BEACON_TIMEOUT: Time = Time::millis(3000);
/// A clock that has lost more than this between two beacons has started anew.
const MAX_DRIFT: Time = Time::millis(50);
/// An access point drops a station that it never hears.
const KEEP_ALIVE: Time = Time::millis(30_000);
/// An access point that cannot verify an answer only asks again.
const MAX_ATTEMPTS: u8 = 2;
const MAX_NETWORKS: usize = 32;
const OPEN_SYSTEM_FIRST_STEP: &[u8] = &[0, 0, 1, 0];
const LISTEN_INTERVAL: &[u8] = &[1, 0];
const NULL_DATA: u8 = 0x48;

/// Why a station is not, or no longer, on its network.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DisconnectReason {
    #[error("the password is wrong")]
    WrongPassword,
    #[error("the network needs a password")]
    NeedsPassword,
    #[error("the network is open, and takes no password")]
    IsOpen,
    #[error("the network does not offer WPA2 with a password and CCMP")]
    OtherSecurity,
    #[error("the access point refused, with status {0}")]
    Refused(u16),
    #[error("the access point ended the association, with reason {0}")]
    Dismissed(u16),
    #[error("the access point has stopped sending beacons")]
    Vanished,
    #[error("the access point has restarted")]
    Restarted,
    #[error("the test has left it")]
    Left,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Scanning,
    Authenticating,
    Associating,
    Shaking,
    Connected,
    Disconnected(DisconnectReason),
}

#[derive(Clone, Debug)]
pub struct Station {
    pub address: Mac,
    pub ssid: String,
    password: String,
    pub phase: Phase,
    /// The names that it has heard.
    pub networks: BTreeSet<String>,
    /// The frames that it wants to send.
    pub outbox: Vec<Transmission>,
    channel: u8,
    bssid: Mac,
    /// When the access point's clock was zero, going by its last beacon.
    origin: Time,
    supplicant: Option<Supplicant>,
    /// When it sends again unasked, and when it gives up on the access point.
    due: Time,
    patience: Time,
    sequence: u16,
    packet_number: u64,
    random: Random,
}

fn number(body: &[u8], offset: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*body.get(offset..)?.first_chunk()?))
}

/// When the clock in a beacon or a probe response was zero.
fn origin(frame: Frame, now: Time) -> Option<Time> {
    Some(now - Time::micros(u64::from_le_bytes(*frame.body().first_chunk()?)))
}

impl Station {
    /// `ssid` has at most 32 bytes, and `password` is empty for an open network.
    pub fn new(address: Mac, ssid: &str, password: &str, random: Random, now: Time) -> Self {
        Self {
            address,
            ssid: ssid.to_owned(),
            password: password.to_owned(),
            phase: Phase::Scanning,
            networks: BTreeSet::new(),
            outbox: Vec::new(),
            channel: 0,
            bssid: BROADCAST,
            origin: Time::ZERO,
            supplicant: None,
            due: now,
            patience: Time::NEVER,
            sequence: 0,
            packet_number: 0,
            random,
        }
    }

    pub fn next_event(&self) -> Time {
        self.due.min(self.patience)
    }

    pub fn advance(&mut self, now: Time) {
        if self.patience <= now {
            if self.phase == Phase::Connected {
                return self.disconnect(DisconnectReason::Vanished);
            }
            (self.bssid, self.patience) = (BROADCAST, Time::NEVER);
            self.enter(Phase::Scanning, now);
        } else if self.due <= now {
            self.enter(self.phase, now);
        }
    }

    pub fn leave(&mut self) {
        if !matches!(self.phase, Phase::Scanning | Phase::Disconnected(_)) {
            self.send_management(DEAUTHENTICATION, &[REASON_LEAVING]);
        }
        self.disconnect(DisconnectReason::Left);
    }

    /// Whether its radio would acknowledge a frame.
    pub fn is_on(&self, channel: u8) -> bool {
        channel == self.channel && !matches!(self.phase, Phase::Disconnected(_))
    }

    pub fn send(&mut self, packet: &Packet) {
        let plain = self.frame(DATA, TO_DISTRIBUTION, packet.to, &packet.body());
        let keys = self.supplicant.as_ref().and_then(|it| it.keys);
        let frame = match keys.filter(|_| packet.ether_type != eapol::ETHER_TYPE) {
            Some(keys) => {
                self.packet_number += 1;
                ccmp::protect(&plain, &keys.pairwise, 0, self.packet_number)
            }
            None => Some(plain),
        };
        frame.into_iter().for_each(|frame| self.transmit(frame));
    }

    /// Returns the packet that the frame has for it.
    pub fn hear(&mut self, channel: u8, frame: Frame, now: Time) -> Option<Packet> {
        let is_for_us = frame.receiver() == self.address || is_group(frame.receiver());
        let body = frame.body();
        match (frame.kind(), self.phase) {
            (_, Phase::Disconnected(_)) => {}
            _ if !is_for_us => {}
            (BEACON | PROBE_RESPONSE, Phase::Scanning) => self.consider(channel, frame, now)?,
            _ if frame.transmitter() != self.bssid => {}
            (BEACON, Phase::Connected) => {
                let origin = origin(frame, now)?;
                // A chip that joins another network takes its access point to that one's channel.
                (self.channel, self.patience) = (channel, now + BEACON_TIMEOUT);
                if std::mem::replace(&mut self.origin, origin) + MAX_DRIFT < origin {
                    self.disconnect(DisconnectReason::Restarted);
                }
            }
            _ if channel != self.channel => {}
            (AUTHENTICATION, Phase::Authenticating) => {
                self.go_on(number(body, 4)?, Phase::Associating, now)
            }
            (ASSOCIATION_RESPONSE, Phase::Associating) => {
                let next = match self.supplicant {
                    Some(_) => Phase::Shaking,
                    None => Phase::Connected,
                };
                self.go_on(number(body, 2)?, next, now);
            }
            (DEAUTHENTICATION | DISASSOCIATION, Phase::Shaking) if self.attempts() > 0 => {
                self.disconnect(DisconnectReason::WrongPassword)
            }
            (DEAUTHENTICATION | DISASSOCIATION, _) => {
                self.disconnect(DisconnectReason::Dismissed(number(body, 0)?))
            }
            (_, Phase::Shaking | Phase::Connected) if frame.is_data() => {
                return self.take_data(frame, now);
            }
            _ => {}
        }
        None
    }

    fn attempts(&self) -> u8 {
        self.supplicant.as_ref().map_or(0, |it| it.attempts)
    }

    /// Starts to join the network that a beacon or a probe response tells of, if it is the one.
    fn consider(&mut self, channel: u8, frame: Frame, now: Time) -> Option<()> {
        let (&[.., capabilities, _], elements) = frame.body().split_first_chunk::<12>()?;
        let ssid = element(elements, ELEMENT_SSID)?;
        let is_hidden = ssid.iter().all(|&byte| byte == 0);
        if !is_hidden && self.networks.len() < MAX_NETWORKS {
            self.networks.insert(String::from_utf8_lossy(ssid).into());
        }
        if ssid != self.ssid.as_bytes() {
            return None;
        }
        let is_open = capabilities & PRIVACY == 0;
        let ciphers = supplicant::choose_ciphers(elements).filter(|_| !is_open);
        match (is_open, self.password.is_empty()) {
            (true, false) => self.disconnect(DisconnectReason::IsOpen),
            (false, true) => self.disconnect(DisconnectReason::NeedsPassword),
            (false, false) if ciphers.is_none() => self.disconnect(DisconnectReason::OtherSecurity),
            _ => {
                (self.channel, self.bssid) = (channel, frame.transmitter());
                self.supplicant = ciphers.map(|ciphers| {
                    let master = keys::master_key(&self.password, &self.ssid);
                    let nonce = keys::draw(&mut self.random);
                    Supplicant::new(master, [self.address, self.bssid], nonce, ciphers)
                });
                (self.origin, self.patience) = (origin(frame, now)?, now + JOIN_TIMEOUT);
                self.enter(Phase::Authenticating, now);
            }
        }
        Some(())
    }

    fn go_on(&mut self, status: u16, next: Phase, now: Time) {
        match status {
            0 => self.enter(next, now),
            _ => self.disconnect(DisconnectReason::Refused(status)),
        }
    }

    /// Sends what a phase begins with, or sends it again.
    fn enter(&mut self, phase: Phase, now: Time) {
        let ssid = ssid_element(&self.ssid);
        let is_new = std::mem::replace(&mut self.phase, phase) != phase;
        let pause = match phase {
            Phase::Scanning => {
                self.channel = self.channel % CHANNELS.end() + 1;
                self.send_management(PROBE_REQUEST, &[&ssid, RATES]);
                DWELL
            }
            Phase::Authenticating => {
                self.send_management(AUTHENTICATION, &[OPEN_SYSTEM_FIRST_STEP, STATUS_SUCCESS]);
                RETRY_INTERVAL
            }
            Phase::Associating => {
                let ciphers = self.supplicant.as_ref().map(|it| it.element.clone());
                let (able, ciphers) =
                    (capabilities(ciphers.is_none()), ciphers.unwrap_or_default());
                let body = [&able, LISTEN_INTERVAL, &ssid, RATES, &ciphers];
                self.send_management(ASSOCIATION_REQUEST, &body);
                RETRY_INTERVAL
            }
            Phase::Connected if is_new => {
                self.patience = now + BEACON_TIMEOUT;
                KEEP_ALIVE
            }
            Phase::Connected => {
                let frame = self.frame(NULL_DATA, TO_DISTRIBUTION, self.bssid, &[]);
                self.transmit(frame);
                KEEP_ALIVE
            }
            Phase::Shaking | Phase::Disconnected(_) => Time::NEVER,
        };
        self.due = now + pause;
    }

    fn disconnect(&mut self, why: DisconnectReason) {
        (self.phase, self.due, self.patience) =
            (Phase::Disconnected(why), Time::NEVER, Time::NEVER);
    }

    fn take_data(&mut self, frame: Frame, now: Time) -> Option<Packet> {
        let keys = self.supplicant.as_ref().and_then(|it| it.keys);
        let body = match keys {
            _ if !frame.is_protected() => frame.body().to_vec(),
            Some(keys) if !is_group(frame.receiver()) => ccmp::open(frame, &keys.pairwise)?,
            _ => match keys?.group {
                Some(key) => ccmp::open(frame, &key)?,
                None => ccmp::data(frame)?.to_vec(),
            },
        };
        let packet = Packet::parse(frame.receiver(), frame.third_address(), &body)?;
        let Some(supplicant) = &mut self.supplicant else {
            return Some(packet);
        };
        if packet.ether_type != eapol::ETHER_TYPE {
            return frame.is_protected().then_some(packet);
        }
        let payload = supplicant.answer(&packet.payload)?;
        let (to, from, has_keys) = (self.bssid, self.address, supplicant.keys.is_some());
        self.send(&Packet {
            to,
            from,
            payload,
            ..packet
        });
        match self.phase {
            Phase::Shaking if has_keys => self.enter(Phase::Connected, now),
            Phase::Shaking if self.attempts() > MAX_ATTEMPTS => {
                self.leave();
                self.disconnect(DisconnectReason::WrongPassword);
            }
            _ => {}
        }
        None
    }

    fn send_management(&mut self, kind: u8, body: &[&[u8]]) {
        let frame = self.frame(kind, 0, self.bssid, &body.concat());
        self.transmit(frame);
    }

    fn frame(&mut self, kind: u8, flags: u8, to: Mac, body: &[u8]) -> Vec<u8> {
        self.sequence = self.sequence.wrapping_add(1);
        let addresses = [self.bssid, self.address, to];
        frame::build(kind, flags, addresses, self.sequence, body)
    }

    fn transmit(&mut self, frame: Vec<u8>) {
        let channel = self.channel;
        self.outbox.push(Transmission { channel, frame });
    }
}
