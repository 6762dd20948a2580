//! Scanning and initiating. Both listen all the time, to each advertising channel in turn.

use std::time::Duration;

use super::pdu::{AdvertisingPdu, Body, LinkData, Parameters};
use crate::air::{ADVERTISING_CHANNELS, ChannelMap, Packet};
use crate::names::Address;
use crate::random::Random;

const TIME_ON_A_CHANNEL: Duration = Duration::from_millis(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scanning {
    pub address: Address,
    /// Whether it asks for scan responses.
    pub is_active: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Initiating {
    pub address: Address,
    /// The first of these that is heard is connected to.
    pub targets: Vec<Address>,
    pub parameters: Parameters,
}

/// Whether a packet that starts then is on the channel that a scanner listens to.
pub fn is_tuned(start: Duration, channel: u8) -> bool {
    let turn = start.as_micros() / TIME_ON_A_CHANNEL.as_micros();
    ADVERTISING_CHANNELS[(turn % 3) as usize] == channel
}

impl Scanning {
    pub(super) fn answer(&self, heard: &AdvertisingPdu) -> Option<AdvertisingPdu> {
        let is_scannable = matches!(
            heard.body,
            Body::Advertisement {
                is_scannable: true,
                ..
            }
        );
        (self.is_active && is_scannable).then_some(AdvertisingPdu {
            sender: self.address,
            has_algorithm_2: false,
            body: Body::ScanRequest(heard.sender),
        })
    }
}

impl Initiating {
    pub(super) fn answer(
        &self,
        heard: &AdvertisingPdu,
        random: &mut Random,
    ) -> Option<AdvertisingPdu> {
        let is_invited = match heard.body {
            Body::Advertisement { is_connectable, .. } => is_connectable,
            Body::Directed(target) => target == self.address,
            _ => false,
        };
        if !is_invited || !self.targets.contains(&heard.sender) {
            return None;
        }
        let link = LinkData {
            access_address: access_address(random),
            crc_init: random.below(1 << 24),
            window_size: 1,
            window_offset: 2,
            parameters: self.parameters,
            channels: ChannelMap::ALL,
            hop: 5 + random.below(12) as u8,
        };
        Some(AdvertisingPdu {
            sender: self.address,
            has_algorithm_2: heard.has_algorithm_2,
            body: Body::Connect(heard.sender, link),
        })
    }
}

/// One that a receiver can lock on to, by the rules of Vol 6, Part B, 2.1.2.
fn access_address(random: &mut Random) -> u32 {
    loop {
        let it = random.block() as u32;
        let transitions = (it ^ it >> 1) & (u32::MAX >> 1);
        let has_long_run = (0..26).any(|shift| transitions >> shift & 0x3f == 0);
        if !has_long_run
            && transitions.count_ones() <= 24
            && (transitions >> 26).count_ones() >= 2
            && (it ^ Packet::ADVERTISING_ACCESS_ADDRESS).count_ones() > 1
            && it.rotate_left(8) != it
        {
            return it;
        }
    }
}
