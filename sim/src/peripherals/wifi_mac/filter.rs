//! Which frames the MAC takes, and for which of its interfaces.

use super::layout::{AddressLayout, FilterLayout};
use crate::bits::{join, when, word_bytes};
use crate::peripherals::common::word_index;
use crate::radio::wifi::frame::{Frame, Mac, is_group};

pub const ADDRESSES: u32 = 0x000;
pub const ADDRESSES_END: u32 = 0x080;
pub const POLICY: u32 = 0x0d8;
pub const POLICY_END: u32 = 0x0e8;

/// The interfaces.
pub const STATION: usize = 0;
pub const SOFT_ACCESS_POINT: usize = 1;
const SNIFFER: usize = 3;

#[derive(Clone, Debug)]
pub struct Filter {
    layout: &'static FilterLayout,
    addresses: [u32; ADDRESSES_END as usize / 4],
    policies: [u32; 4],
}

impl Filter {
    pub fn new(layout: &'static FilterLayout) -> Self {
        Self {
            layout,
            addresses: [0; _],
            policies: [0; _],
        }
    }

    pub fn register(&mut self, offset: u32) -> &mut u32 {
        match offset {
            POLICY.. => &mut self.policies[word_index(offset, POLICY)],
            _ => &mut self.addresses[word_index(offset, ADDRESSES)],
        }
    }

    /// A bit for each interface that the frame is meant for.
    pub fn interfaces(&self, frame: Frame) -> u32 {
        let takes = |interface: usize| match frame.receiver() {
            _ if !self.is_enabled(&self.layout.own, interface) => false,
            group if is_group(group) => !frame.is_data() || self.is_bssid(interface, frame.bssid()),
            single => self.matches(&self.layout.own, interface, single),
        };
        (STATION..=SOFT_ACCESS_POINT)
            .map(|each| when(takes(each), 1 << each))
            .sum()
    }

    pub fn sniffer(&self) -> u32 {
        when(
            self.policies[SNIFFER] & self.layout.take_all != 0,
            1 << SNIFFER,
        )
    }

    pub fn listens_to_boards(&self) -> bool {
        self.is_enabled(&self.layout.bssid, SOFT_ACCESS_POINT) || self.sniffer() != 0
    }

    pub fn own_address(&self) -> u64 {
        let [low, high] = self.words(self.layout.own.address, STATION);
        join(high, low)
    }

    pub fn is_bssid(&self, interface: usize, address: Mac) -> bool {
        self.is_enabled(&self.layout.bssid, interface)
            && self.matches(&self.layout.bssid, interface, address)
    }

    fn words(&self, first: u32, interface: usize) -> [u32; 2] {
        self.addresses[word_index(first, ADDRESSES)..].as_chunks().0[interface]
    }

    fn is_enabled(&self, kind: &AddressLayout, interface: usize) -> bool {
        self.words(kind.mask.unwrap_or(kind.address), interface)[1] & kind.enable != 0
    }

    fn matches(&self, kind: &AddressLayout, interface: usize, address: Mac) -> bool {
        let wanted = self.words(kind.address, interface);
        let mask = kind
            .mask
            .map_or([u32::MAX; 2], |it| self.words(it, interface));
        let mut bytes = word_bytes(&wanted).zip(word_bytes(&mask)).zip(address);
        bytes.all(|((wanted, mask), byte)| (wanted ^ byte) & mask == 0)
    }
}
