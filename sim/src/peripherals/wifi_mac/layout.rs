//! Where a chip's Wi-Fi MAC has what they all have.

use super::receiver;
use super::timers::TIMERS;
use crate::bits::{Field, bit};
use crate::interconnect::Context;
use crate::peripherals::analog::Analog;
use crate::peripherals::bluetooth::Bluetooth;
use crate::peripherals::common::descriptor::USUAL_WIDTH;

#[derive(Debug)]
pub struct Layout {
    /// The register that clears them follows.
    pub events: u32,
    pub received_event: u32,
    /// The register that clears it comes before.
    pub tx_complete: u32,
    pub init: u32,
    /// Those of queue 0, and how far below them the next queue's lie.
    pub tx_control: (u32, u32),
    pub tx_settings: (u32, u32),
    pub tx_result: (u32, u32),
    pub microseconds: u32,
    pub noise: Option<u32>,
    /// The high bits that the receiver's registers show with a descriptor's address.
    pub link_base: u32,
    /// The receiver's first register.
    pub rx_control: u32,
    /// A register that shows the last descriptor's whole address.
    pub rx_last_address: Option<u32>,
    /// Of the size and of the length in a descriptor.
    pub descriptor_width: u32,
    /// How many bytes of a buffer precede a frame that is sent.
    pub tx_header: usize,
    pub key_table: u32,
    pub filter: FilterLayout,
    pub header: HeaderLayout,
    pub timers: TimerLayout,
    pub beacon_timer: Option<BeaconLayout>,
    /// Asks the radio, which is a peer, for the middle of its channel.
    pub channel: fn(&Context) -> u8,
}

/// Of the words that precede a received frame.
#[derive(Debug)]
pub struct HeaderLayout {
    pub words: usize,
    /// The word that holds the frame's length, and each field that does.
    pub length: (usize, &'static [Field]),
    /// The word and the shift of the channel.
    pub channel: (usize, u32),
    /// The word and the shift of the noise floor.
    pub noise_floor: (usize, u32),
    /// Whether the signal's strength is counted from the noise floor, and not in dBm.
    pub is_rssi_relative: bool,
}

/// Of the first interface. Each further one's two words follow those.
#[derive(Debug)]
pub struct FilterLayout {
    pub bssid: AddressLayout,
    pub own: AddressLayout,
    /// In a policy: the bit that takes every frame.
    pub take_all: u32,
}

#[derive(Debug)]
pub struct AddressLayout {
    pub address: u32,
    pub mask: Option<u32>,
    /// In the second word of the mask, or else of the address.
    pub enable: u32,
}

/// Each timer has a bit in `control` that latches it, from bit 0, and one that loads it.
#[derive(Debug)]
pub struct TimerLayout {
    pub control: u32,
    pub first_load_bit: u32,
    /// For each timer, the first of two words. Timers may share them.
    pub load: [u32; TIMERS],
    pub latched: [u32; TIMERS],
}

#[derive(Debug)]
pub struct BeaconLayout {
    pub start: u32,
    pub control: u32,
    pub period: u32,
    pub int_ena: u32,
    pub int_st: u32,
    pub int_clr: u32,
    /// The station's bit in those three.
    pub event: u32,
    /// Asks the Bluetooth controller, which is a peer, whether it has been started.
    pub shares_radio: fn(&Context) -> bool,
}

impl Layout {
    /// The receiver's register at this offset.
    pub(super) fn rx_register(&self, offset: u32) -> Option<u32> {
        offset
            .checked_sub(self.rx_control)
            .filter(|&it| it <= receiver::LAST)
    }

    pub(super) fn events_clear(&self) -> u32 {
        self.events + 4
    }

    pub(super) fn tx_complete_clear(&self) -> u32 {
        self.tx_complete - 4
    }
}

/// The ESP32-S3's too.
pub const ESP32_C3: Layout = Layout {
    events: 0x0c3c,
    received_event: bit(14),
    tx_complete: 0x0cb0,
    init: 0x0d14,
    tx_control: (0x0d08, 8),
    tx_settings: (0x12f8, 76),
    tx_result: (0x1320, 76),
    microseconds: 0x2000,
    noise: Some(0x207c),
    link_base: 0,
    rx_control: 0x0084,
    rx_last_address: None,
    descriptor_width: USUAL_WIDTH,
    tx_header: 0,
    key_table: 0x1400,
    filter: FilterLayout {
        bssid: AddressLayout {
            address: 0x00,
            mask: Some(0x20),
            enable: bit(16),
        },
        own: AddressLayout {
            address: 0x40,
            mask: Some(0x60),
            enable: bit(16),
        },
        take_all: bit(15),
    },
    header: HeaderLayout {
        words: 12,
        length: (11, &[Field(11, 0)]),
        channel: (2, 16),
        noise_floor: (5, 0),
        is_rssi_relative: false,
    },
    timers: TimerLayout {
        control: 0x200c,
        first_load_bit: 4,
        load: [0x2010; TIMERS],
        latched: [0x2018; TIMERS],
    },
    beacon_timer: Some(BeaconLayout {
        start: 0x2020,
        control: 0x2028,
        period: 0x2030,
        int_ena: 0x2110,
        int_st: 0x2118,
        int_clr: 0x211c,
        event: bit(4),
        shares_radio: |cx| cx.peer().is_some_and(Bluetooth::has_been_started),
    }),
    channel: |cx| cx.peer().map_or(0, Analog::channel),
};
