//! The ESP32's radio: where its Wi-Fi MAC has its registers, its baseband, and its analog side, whose calibrations
//! succeed at once. Espressif does not document these registers, so the names are ours.

use std::collections::BTreeMap;

use crate::bits::{Field, bit};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::analog::{PORT_ADDRESS, PORT_DATA, PORT_WRITES};
use crate::peripherals::common::{XTAL, word_index};
use crate::peripherals::wifi_mac::{self, HeaderLayout, Layout, TimerLayout};

pub const WIFI_MAC: Layout = Layout {
    events: 0x0c48,
    received_event: bit(24),
    tx_complete: 0x0cc8,
    init: 0x0d24,
    tx_control: (0x0d20, 8),
    tx_settings: (0x1258, 60),
    tx_result: (0x1270, 60),
    microseconds: 0x0c00,
    noise: None,
    link_base: super::DMA_BASE,
    header: HeaderLayout {
        words: 7,
        length: (6, &[Field(11, 0)]),
        channel: (2, 16),
        noise_floor: (1, 24),
        is_rssi_relative: true,
    },
    timers: TimerLayout {
        control: 0x2010,
        first_load_bit: 6,
        load: [0x2020, 0x2060, 0x209c],
        latched: [0x2014, 0x2054, 0x2090],
    },
    beacon_timer: None,
    channel: |cx| {
        let centre = cx.peer().map_or(0, Analog::channel);
        cx.peer().map_or(centre, |baseband: &Baseband| {
            baseband.primary_channel(centre)
        })
    },
    ..wifi_mac::ESP32_C3
};

/// Of the front end: the register of its IQ estimate, and the bit that says that this is done.
pub const IQ_ESTIMATE: (u32, u32) = (0x7c, bit(31));

/// The ports of the bus to the analog blocks.
const PORT_0: u32 = 0x000;
const PORTS_END: u32 = 0x020;
const CALIBRATION: u32 = 0x04c;
const FREQUENCY: u32 = 0x0c4;

const CALIBRATION_DONE: u32 = bit(24);
/// In half MHz above 2400.
const HALF_MHZ: Field = Field(7, 0);
const CHANNEL_0: u32 = 14;
const CHANNEL_SPACING: u32 = 10;
const TUNE: u32 = bit(8);

/// The analog registers, each with its block below it, whose top bit says that a PLL is calibrated.
const PLL_STATUSES: [u32; 2] = [0x0762, 0x036d];
const PLL_CALIBRATED: u32 = bit(7);
/// The three bytes of the audio PLL's multiplier, from the highest; and its divider.
const APLL_SDM: [u32; 3] = [0x076d, 0x086d, 0x096d];
const APLL_OUTPUT_DIV: u32 = 0x046d;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Analog {
    ports: [u32; 8],
    analog_registers: BTreeMap<u32, u32>,
    calibration: u32,
    frequency: u32,
}

impl Analog {
    fn channel(&self) -> u8 {
        (HALF_MHZ.of(self.frequency).saturating_sub(CHANNEL_0) / CHANNEL_SPACING) as u8
    }

    /// In hertz.
    pub fn apll_frequency(&self) -> f64 {
        let register = |address| self.analog_registers.get(&address).copied().unwrap_or(0);
        let [high, middle, low] = APLL_SDM.map(register);
        let factor = 4.0 + f64::from((high % 64) << 16 | middle << 8 | low) / 65536.0;
        XTAL.as_hertz() * factor / f64::from(2 * (register(APLL_OUTPUT_DIV) % 32 + 2))
    }

    /// Returns what the port then reads as.
    fn command(&mut self, command: u32) -> u32 {
        let address = PORT_ADDRESS.of(command);
        if command & PORT_WRITES != 0 {
            self.analog_registers.insert(address, PORT_DATA.of(command));
            return command;
        }
        let answer = match PLL_STATUSES.contains(&address) {
            true => PLL_CALIBRATED,
            false => self.analog_registers.get(&address).copied().unwrap_or(0),
        };
        address | PORT_DATA.with(answer)
    }
}

impl Peripheral for Analog {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            PORT_0..PORTS_END => self.ports[word_index(offset, PORT_0)],
            CALIBRATION => self.calibration | CALIBRATION_DONE,
            FREQUENCY => self.frequency,
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            PORT_0..PORTS_END => self.ports[word_index(offset, PORT_0)] = self.command(value),
            CALIBRATION => self.calibration = value,
            FREQUENCY => self.frequency = value & !TUNE,
            _ => return Err(Unmodelled),
        }
        Ok(())
    }

    /// No reset reaches the analog side.
    fn reset(&mut self, _: Reset, _: &mut Context) {}
}

/// Three of the baseband's registers, and for each the bits that have a meaning here.
const USES_40_MHZ: (u32, u32) = (0x0450, 0b1100);
const PRIMARY_IS_ABOVE: (u32, u32) = (0x0c0c, bit(0));
/// It is ready for 40 MHz, but stays tuned to the primary channel.
const STAYS_ON_PRIMARY: (u32, u32) = (0x1000, bit(6));
const SETTINGS: [(u32, u32); 3] = [USES_40_MHZ, PRIMARY_IS_ABOVE, STAYS_ON_PRIMARY];

/// It knows which half of a 40 MHz channel is the primary one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Baseband {
    settings: [u32; SETTINGS.len()],
}

impl Baseband {
    fn primary_channel(&self, centre: u8) -> u8 {
        match std::array::from_fn(|index| self.settings[index] & SETTINGS[index].1 != 0) {
            [true, true, false] => centre + 2,
            [true, false, false] => centre.saturating_sub(2),
            _ => centre,
        }
    }

    fn register(&mut self, offset: u32) -> Result<&mut u32, Unmodelled> {
        let index = SETTINGS.iter().position(|setting| setting.0 == offset);
        Ok(&mut self.settings[index.ok_or(Unmodelled)?])
    }
}

impl Peripheral for Baseband {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        self.register(offset).copied()
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        self.register(offset).map(|register| *register = value)
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::BlockRig;

    #[test]
    fn a_wide_channel_meets_others_on_its_primary_half() {
        let mut rig = BlockRig::new(Baseband::default());
        assert_eq!(rig.block.primary_channel(3), 3);
        for ((offset, bits), primary) in SETTINGS.into_iter().zip([1, 5, 3]) {
            rig.write(offset, bits);
            assert_eq!(rig.block.primary_channel(3), primary);
        }
    }
}
