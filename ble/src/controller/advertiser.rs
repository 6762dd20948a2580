//! Advertising events, and the answers to scanners.

use std::time::Duration;

use super::pdu::{AdvertisingPdu, Body, LinkData};
use crate::air::{ADVERTISING_CHANNELS, Packet, T_IFS};
use crate::names::Address;
use crate::random::Random;

const MAX_DELAY_MICROS: u32 = 10_000;
/// Long enough to hear a whole CONNECT_IND.
const LISTENING: Duration = Duration::from_micros(600);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Advertising {
    pub address: Address,
    pub interval: Duration,
    pub is_connectable: bool,
    pub is_scannable: bool,
    pub data: Vec<u8>,
    pub scan_response: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Advertiser {
    pub advertising: Advertising,
    event_start: Duration,
    /// Of the next channel.
    index: usize,
    pub due: Duration,
    /// The channel, and when the advertisement on it ended.
    listening: Option<(u8, Duration)>,
    /// The channel on which a scan response is due.
    asked_on: Option<u8>,
}

impl Advertiser {
    pub fn new(advertising: Advertising, now: Duration, random: &mut Random) -> Self {
        let due = now + delay(random);
        Self {
            advertising,
            event_start: due,
            index: 0,
            due,
            listening: None,
            asked_on: None,
        }
    }

    pub fn transmit(&mut self, now: Duration, random: &mut Random) -> Packet {
        let it = &self.advertising;
        let (channel, body) = match self.asked_on.take() {
            Some(channel) => (channel, Body::ScanResponse(it.scan_response.clone())),
            None => {
                if self.index == 0 {
                    self.event_start = now;
                }
                let channel = ADVERTISING_CHANNELS[self.index];
                self.index = (self.index + 1) % ADVERTISING_CHANNELS.len();
                let body = Body::Advertisement {
                    is_connectable: it.is_connectable,
                    is_scannable: it.is_scannable,
                    data: it.data.clone(),
                };
                (channel, body)
            }
        };
        let is_advertisement = matches!(body, Body::Advertisement { .. });
        let pdu = AdvertisingPdu {
            sender: it.address,
            has_algorithm_2: is_advertisement && it.is_connectable,
            body,
        };
        let packet = Packet::advertising(channel, pdu.encode());
        let end = now + packet.airtime();
        self.listening = is_advertisement.then_some((channel, end));
        self.due = end + LISTENING;
        if self.index == 0 {
            self.due = self.due.max(self.event_start + it.interval + delay(random));
        }
        packet
    }

    /// Gives the link that the packet starts, if it does.
    pub fn receive(
        &mut self,
        start: Duration,
        packet: &Packet,
        pdu: &AdvertisingPdu,
    ) -> Option<LinkData> {
        let (channel, since) = self.listening?;
        if channel != packet.channel || !(since..since + 2 * T_IFS).contains(&start) {
            return None;
        }
        let it = &self.advertising;
        match pdu.body {
            Body::Connect(target, link) if target == it.address && it.is_connectable => {
                return Some(link);
            }
            Body::ScanRequest(target)
                if target == it.address && (it.is_scannable || it.is_connectable) =>
            {
                self.listening = None;
                self.asked_on = Some(channel);
                self.due = start + packet.airtime() + T_IFS;
            }
            _ => {}
        }
        None
    }
}

fn delay(random: &mut Random) -> Duration {
    Duration::from_micros(random.below(MAX_DELAY_MICROS).into())
}
