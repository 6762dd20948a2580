//! What every radio shares: packets, their channels and their cipher.

mod channels;
mod cipher;
mod packet;

use std::time::Duration;

pub use channels::ChannelMap;
pub use cipher::{Cipher, MIC_SIZE, encrypt_block};
pub use packet::{ADVERTISING_CHANNELS, Packet, Phy, T_IFS};

/// A radio. Times count from any instant that the caller likes, and never go back.
pub trait Device {
    /// When [`update`](Self::update) is next due. Any call that changes the device may move this,
    /// even into the past, which means at once.
    fn next_event(&self) -> Option<Duration>;

    /// Does what is due, and gives the packet that starts now, if any.
    fn update(&mut self, now: Duration) -> Option<Packet>;

    /// Takes a packet that has just ended, on any channel: the device knows where it listened.
    /// `rssi` is in dBm.
    fn receive(&mut self, start: Duration, packet: &Packet, rssi: i8);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Central,
    Peripheral,
}

impl Role {
    pub fn other(self) -> Self {
        match self {
            Self::Central => Self::Peripheral,
            Self::Peripheral => Self::Central,
        }
    }
}
