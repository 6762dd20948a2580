//! An open 802.11g access point, as one station sees it. It offers neither WMM nor HT, and sends
//! to a station that saves power as to any other.

use super::addresses::{BROADCAST, BSSID, Mac};
use crate::time::Time;

pub const CHANNEL: u8 = 6;
const SSID: &[u8] = b"Wokwi-GUEST";
/// In units of 1024 microseconds.
const BEACON_UNITS: u16 = 100;
pub const BEACON_INTERVAL: Time = Time::micros(BEACON_UNITS as u64 * 1024);

/// The first byte of a frame: its subtype and type.
const ASSOCIATION_REQUEST: u8 = 0x00;
const ASSOCIATION_RESPONSE: u8 = 0x10;
const REASSOCIATION_REQUEST: u8 = 0x20;
const REASSOCIATION_RESPONSE: u8 = 0x30;
const PROBE_REQUEST: u8 = 0x40;
const PROBE_RESPONSE: u8 = 0x50;
const BEACON: u8 = 0x80;
const DISASSOCIATION: u8 = 0xa0;
const AUTHENTICATION: u8 = 0xb0;
const DEAUTHENTICATION: u8 = 0xc0;
const DATA: u8 = 0x08;
/// In the second byte.
const FROM_DISTRIBUTION: u8 = 0x02;
const HEADER_SIZE: usize = 24;

const ELEMENT_SSID: u8 = 0;
const RATES: &[u8] = &[1, 8, 0x82, 0x84, 0x8b, 0x96, 0x0c, 0x12, 0x18, 0x24];
const DS_PARAMETERS: &[u8] = &[3, 1, CHANNEL];
const NO_TRAFFIC_BUFFERED: &[u8] = &[5, 4, 0, 1, 0, 0];
const CAPABILITY_ESS: &[u8] = &[0x01, 0x00];
const SUCCESS: &[u8] = &[0, 0];
const OPEN_SYSTEM_SECOND_STEP: &[u8] = &[0, 0, 2, 0];
const ASSOCIATION_ID: &[u8] = &[0x01, 0xc0];
const REASON_LEAVING: &[u8] = &[3, 0];
const REASON_NOT_ASSOCIATED: &[u8] = &[7, 0];
const LLC_SNAP: &[u8] = &[0xaa, 0xaa, 0x03, 0, 0, 0];

#[derive(Debug, PartialEq)]
pub enum Heard<'a> {
    Nothing,
    Reply(Vec<u8>),
    /// The station has joined afresh.
    Joined(Vec<u8>),
    Packet {
        ether_type: u16,
        payload: &'a [u8],
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AccessPoint {
    station: Option<Mac>,
    sequence: u16,
}

fn address(frame: &[u8], index: usize) -> Option<Mac> {
    frame.get(4 + 6 * index..)?.first_chunk().copied()
}

pub fn acknowledges(frame: &[u8]) -> bool {
    address(frame, 0) == Some(BSSID)
}

/// Whether a probe request asks for every network, or for ours.
fn asks_for_us(elements: &[u8]) -> bool {
    match elements {
        [ELEMENT_SSID, 0, ..] => true,
        [ELEMENT_SSID, length, rest @ ..] => rest.get(..usize::from(*length)) == Some(SSID),
        _ => false,
    }
}

impl AccessPoint {
    pub fn beacon(&mut self, now: Time) -> Vec<u8> {
        self.frame(
            BEACON,
            BROADCAST,
            &[&advertisement(now), NO_TRAFFIC_BUFFERED],
        )
    }

    /// Sends the station away, if there is one.
    pub fn farewell(&mut self) -> Option<Vec<u8>> {
        let station = self.station.take()?;
        Some(self.frame(DEAUTHENTICATION, station, &[REASON_LEAVING]))
    }

    /// A packet for the station, if there is one.
    pub fn data(&mut self, ether_type: u16, payload: &[u8]) -> Option<Vec<u8>> {
        Some(self.frame(
            DATA,
            self.station?,
            &[LLC_SNAP, &ether_type.to_be_bytes(), payload],
        ))
    }

    pub fn hear<'a>(&mut self, frame: &'a [u8], now: Time) -> Heard<'a> {
        let (Some(body), Some(sender)) = (frame.get(HEADER_SIZE..), address(frame, 1)) else {
            return Heard::Nothing;
        };
        match frame[0] {
            PROBE_REQUEST if asks_for_us(body) => {
                Heard::Reply(self.frame(PROBE_RESPONSE, sender, &[&advertisement(now)]))
            }
            _ if !acknowledges(frame) => Heard::Nothing,
            AUTHENTICATION => Heard::Reply(self.frame(
                AUTHENTICATION,
                sender,
                &[OPEN_SYSTEM_SECOND_STEP, SUCCESS],
            )),
            ASSOCIATION_REQUEST => self.admit(sender, ASSOCIATION_RESPONSE),
            REASSOCIATION_REQUEST => self.admit(sender, REASSOCIATION_RESPONSE),
            DISASSOCIATION | DEAUTHENTICATION => {
                self.station = None;
                Heard::Nothing
            }
            DATA if self.station != Some(sender) => {
                Heard::Reply(self.frame(DEAUTHENTICATION, sender, &[REASON_NOT_ASSOCIATED]))
            }
            DATA => match body
                .strip_prefix(LLC_SNAP)
                .and_then(<[u8]>::split_first_chunk)
            {
                Some((&kind, payload)) => Heard::Packet {
                    ether_type: u16::from_be_bytes(kind),
                    payload,
                },
                None => Heard::Nothing,
            },
            _ => Heard::Nothing,
        }
    }

    fn admit(&mut self, station: Mac, response: u8) -> Heard<'static> {
        self.station = Some(station);
        Heard::Joined(self.frame(
            response,
            station,
            &[CAPABILITY_ESS, SUCCESS, ASSOCIATION_ID, RATES],
        ))
    }

    fn frame(&mut self, kind: u8, receiver: Mac, body: &[&[u8]]) -> Vec<u8> {
        self.sequence = self.sequence.wrapping_add(1);
        let control = [kind, if kind == DATA { FROM_DISTRIBUTION } else { 0 }];
        let (duration, sequence) = ([0, 0], (self.sequence << 4).to_le_bytes());
        let header: [&[u8]; 6] = [&control, &duration, &receiver, &BSSID, &BSSID, &sequence];
        [header.concat(), body.concat()].concat()
    }
}

/// What beacons and probe responses have in common.
fn advertisement(now: Time) -> Vec<u8> {
    let name = [ELEMENT_SSID, SSID.len() as u8];
    let (timestamp, interval) = (now.as_micros().to_le_bytes(), BEACON_UNITS.to_le_bytes());
    [
        &timestamp[..],
        &interval,
        CAPABILITY_ESS,
        &name,
        SSID,
        RATES,
        DS_PARAMETERS,
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    const STATION: Mac = [2, 0, 0, 0, 0, 9];

    fn from_station(kind: u8, body: &[u8]) -> Vec<u8> {
        [
            &[kind, 0, 0, 0][..],
            &BSSID,
            &STATION,
            &BSSID,
            &[0, 0],
            body,
        ]
        .concat()
    }

    fn reply_kind(heard: Heard) -> Option<u8> {
        match heard {
            Heard::Reply(frame) | Heard::Joined(frame) => Some(frame[0]),
            _ => None,
        }
    }

    #[test]
    fn probes_for_another_network_get_no_answer() {
        let probe = |body| {
            reply_kind(AccessPoint::default().hear(&from_station(PROBE_REQUEST, body), Time::ZERO))
        };
        assert_eq!(probe(b"\0\0"), Some(PROBE_RESPONSE));
        assert_eq!(probe(b"\0\x0bWokwi-GUEST"), Some(PROBE_RESPONSE));
        assert_eq!(probe(b"\0\x04home"), None);
    }

    #[test]
    fn data_passes_only_after_association() {
        let mut access_point = AccessPoint::default();
        let data = from_station(DATA, b"\xaa\xaa\x03\0\0\0\x08\x00hello");
        assert_eq!(
            reply_kind(access_point.hear(&data, Time::ZERO)),
            Some(DEAUTHENTICATION)
        );
        access_point.hear(&from_station(ASSOCIATION_REQUEST, &[]), Time::ZERO);
        assert_eq!(
            access_point.hear(&data, Time::ZERO),
            Heard::Packet {
                ether_type: 0x0800,
                payload: b"hello"
            }
        );
    }
}
