//! The ESP32-C6's radio: where its Wi-Fi MAC has its registers, and its analog side, whose
//! calibrations succeed at once. Espressif documents few of these, so most names are ours.

use crate::bits::{Field, bit};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::analog::{Analog, DoneBits, FrontEnd, PORT_DATA, channel_at};
use crate::peripherals::bluetooth::Warning;
use crate::peripherals::wifi_mac::{
    AddressLayout, BeaconLayout, FilterLayout, HeaderLayout, Layout, TimerLayout,
};

pub const WIFI_MAC: Layout = Layout {
    events: 0x0c48,
    received_event: bit(14),
    tx_complete: 0x0cb8,
    init: 0x0ddc,
    tx_control: (0x0d6c, 16),
    tx_settings: (0x1488, 116),
    tx_result: (0x14e8, 116),
    microseconds: 0x9000,
    noise: None,
    link_base: 0,
    rx_control: 0x0080,
    rx_last_address: Some(0x0c70),
    descriptor_width: 14,
    tx_header: 8,
    key_table: 0x1800,
    filter: FilterLayout {
        bssid: AddressLayout {
            address: 0x00,
            mask: None,
            enable: bit(31),
        },
        own: AddressLayout {
            address: 0x5c,
            mask: None,
            enable: bit(16),
        },
        take_all: bit(17),
    },
    header: HeaderLayout {
        words: 23,
        length: (21, &[Field(13, 0), Field(29, 16)]),
        channel: (5, 8),
        noise_floor: (5, 0),
        is_rssi_relative: false,
    },
    timers: TimerLayout {
        control: 0x9014,
        first_load_bit: 4,
        load: [0x9018; _],
        latched: [0x9020; _],
    },
    beacon_timer: Some(BeaconLayout {
        start: 0x902c,
        control: 0x9050,
        period: 0x9054,
        int_ena: 0x90a8,
        int_st: 0x90b0,
        int_clr: 0x90b4,
        event: bit(3),
        shares_radio: |cx| {
            cx.peer()
                .is_some_and(|it: &AbsentBluetooth| it.0.is_given())
        },
    }),
    channel: |cx| {
        let frequency = cx
            .peer()
            .and_then(|it: &FrontEnd| it.register(FREQUENCY).ok());
        channel_at(WANTED_MHZ.of(frequency.unwrap_or(0)))
    },
};

const FREQUENCY: u32 = 0x0c0;
/// Above 2400.
const WANTED_MHZ: Field = Field(13, 7);

/// The ROM and the library look for some of these in different bits.
pub const FRONT_END: DoneBits = &[
    (FREQUENCY, 0),
    (0x0cc, bit(8)),                                      // tuned
    (0x418, bit(22) | bit(24)),                           // the transmitter's DC offset
    (0x4a0, bit(16)),                                     // the IQ estimate
    (0x814, Field(16, 14).mask() | Field(26, 24).mask()), // the power detector
];

/// `ANA_CONF0` and its `CAL_DONE`.
pub const PLL_CALIBRATION: DoneBits = &[(0x18, bit(24))];

pub const BT_ENABLE: u32 = 0x030;
const BT_MICROSECONDS: u32 = 0x924;

/// Espressif's own Bluetooth controller, which is not that of the other chips. Its driver waits for
/// nothing without a limit, so the firmware runs on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AbsentBluetooth(Warning);

impl Peripheral for AbsentBluetooth {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        match offset {
            BT_MICROSECONDS => Ok(cx.now.as_micros() as u32),
            _ => Err(Unmodelled),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        if offset == BT_ENABLE && value != 0 {
            self.0.give(cx);
        }
        Err(Unmodelled)
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {}
}

const I2C0_CTRL: u32 = 0x00;
const I2C0_DATA: u32 = 0x08;
const RDATA: Field = Field(7, 0);

/// LP_I2C_ANA_MST: a further port of the bus to the analog blocks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LowPowerPort {
    command: u32,
    settings: u32,
}

impl Peripheral for LowPowerPort {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        match offset {
            I2C0_CTRL => Ok(self.command),
            I2C0_DATA => Ok(self.settings | PORT_DATA.of(self.command)),
            _ => Err(Unmodelled),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            I2C0_CTRL => cx.with_peer(|it: &mut Analog, _| self.command = it.command(value)),
            I2C0_DATA => self.settings = value & !RDATA.mask(),
            _ => return Err(Unmodelled),
        }
        Ok(())
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::default();
    }
}
