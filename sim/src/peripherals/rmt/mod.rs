//! RMT: channels that play pulses from its RAM, and as many that record them there.
//!
//! A setting holds as soon as it is written, without waiting for `CONF_UPDATE`.

mod layout;
pub mod receiver;
pub mod transmitter;

use super::common::{InterruptFlags, RC_FAST, REF_TICK, Registers, XTAL, divided, word_index};
use crate::bits::{Field, bit, when};
use crate::circuit::Drive;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::time::Time;
use layout::Flag;
pub use layout::RmtLayout;
use receiver::Receiver;
use transmitter::Transmitter;

/// Where a register comes once for each channel of a kind, this is the first one's.
pub const TX_DATA: u32 = 0x00;
const RX_DATA: u32 = 0x20;
pub const TX_CONF0: u32 = 0x40;
pub const RX_CONF0: u32 = 0x60;
pub const RX_CONF1: u32 = 0x64;
pub const TX_STATUS: u32 = 0xa0;
pub const RX_STATUS: u32 = 0xc0;
pub const INT_RAW: u32 = 0xe0;
const INT_ST: u32 = 0xe4;
const INT_ENA: u32 = 0xe8;
const INT_CLR: u32 = 0xec;
const CARRIER_DUTY: u32 = 0xf0;
const RX_CARRIER_RM: u32 = 0x110;
pub const TX_LIM: u32 = 0x130;
const RX_LIM: u32 = 0x150;
pub const SYS_CONF: u32 = 0x170;
const TX_SIM: u32 = 0x174;
const WORDS: usize = 0x17c / 4;
pub const RAM_OFFSET_PER_CHANNEL: u32 = 0x200;

pub const APB_MEM_RST: u32 = bit(2);
const CARRIER_LOW: Field = Field(15, 0);
const CARRIER_HIGH: Field = Field(31, 16);
const LIMIT: Field = Field(8, 0);
const SCLK_DIV_NUM: Field = Field(11, 4);
const SCLK_DIV_A: Field = Field(17, 12);
const SCLK_DIV_B: Field = Field(23, 18);
const SCLK_SEL: Field = Field(25, 24);
const SCLK_RC_FAST: u32 = 2;
const SCLK_XTAL: u32 = 3;

/// A word of RAM holds two such pulses.
const DURATION: Field = Field(14, 0);
const LEVEL: u32 = bit(15);

#[derive(Clone, Debug)]
struct Common {
    registers: Registers<WORDS>,
    layout: &'static RmtLayout,
    ram: Vec<u32>,
    flags: InterruptFlags,
    /// The period of the clock that all channels divide.
    clock: Time,
    /// A bit for each index at which the channels go by `REF_TICK` instead.
    slow_channels: u32,
}

impl Common {
    fn word(&mut self, channel: u32, address: u32) -> &mut u32 {
        let index = (channel * self.layout.block_words + address) as usize % self.ram.len();
        &mut self.ram[index]
    }

    /// Whether the channel with this index among its kind can use DMA.
    fn has_dma(&self, index: u32) -> bool {
        self.layout.has_dma && index == self.layout.channels - 1
    }

    fn clock(&self, index: u32) -> Time {
        if self.slow_channels & bit(index) == 0 {
            self.clock
        } else {
            REF_TICK
        }
    }

    /// A channel's tick. Zero divides by 256.
    fn tick(&self, index: u32, divider: u32) -> Time {
        self.clock(index) * (u64::from((divider as u8).wrapping_sub(1)) + 1)
    }

    fn select_clock(&mut self, cx: &Context) {
        let conf = self.registers[SYS_CONF];
        let source = match SCLK_SEL.of(conf) {
            SCLK_RC_FAST => RC_FAST,
            SCLK_XTAL => XTAL,
            _ => cx.apb_period(),
        };
        let [whole, part, of] = [SCLK_DIV_NUM, SCLK_DIV_A, SCLK_DIV_B].map(|it| it.of(conf));
        self.clock = cx.function_clock_or(divided(source, whole + 1, (part, of)));
    }
}

#[derive(Clone, Debug)]
pub struct Rmt {
    common: Common,
    transmitters: Vec<Transmitter>,
    receivers: Vec<Receiver>,
    /// For each `DATA` register, how far it has come in the RAM.
    fifo_addresses: [u32; 16],
}

impl Rmt {
    pub fn new(layout: &'static RmtLayout) -> Self {
        let channels = 0..layout.channels;
        let mut registers = Registers::new(&[(SYS_CONF, 0x0500_0010)]);
        for index in channels.clone() {
            registers[TX_CONF0 + 4 * index] = 0x0071_0200;
            registers[RX_CONF0 + 8 * index] = 0x307f_ff02 | layout.rx_mem_size.with(1);
            registers[RX_CONF1 + 8 * index] = 0x1e8;
            registers[CARRIER_DUTY + 4 * index] = 0x0040_0040;
            registers[TX_LIM + 4 * index] = 0x80;
            registers[RX_LIM + 4 * index] = 0x80;
        }
        Self {
            common: Common {
                registers,
                layout,
                ram: vec![0; layout.ram_words() as usize],
                flags: InterruptFlags::default(),
                clock: XTAL,
                slow_channels: 0,
            },
            transmitters: channels.clone().map(Transmitter::new).collect(),
            receivers: channels.map(Receiver::new).collect(),
            fifo_addresses: [0; 16],
        }
    }

    pub fn use_ref_tick(&mut self, index: u32, uses_it: bool) {
        self.common.slow_channels =
            self.common.slow_channels & !bit(index) | when(uses_it, bit(index));
    }

    fn fifo_word(&mut self, offset: u32) -> &mut u32 {
        let address = &mut self.fifo_addresses[word_index(offset, TX_DATA)];
        let next = (*address + 1) % self.common.ram.len() as u32;
        let channel =
            offset / RX_DATA * self.common.layout.first_receiver_block + offset % RX_DATA / 4;
        self.common.word(channel, std::mem::replace(address, next))
    }
}

impl Peripheral for Rmt {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        let layout = self.common.layout;
        if let Some(index) = layout.ram_index(offset) {
            return Ok(self.common.ram[index]);
        }
        let offset = layout.among_eight(offset);
        Ok(match offset {
            RX_DATA..TX_CONF0 => *self.fifo_word(offset),
            TX_STATUS..RX_STATUS => self.transmitters[word_index(offset, TX_STATUS)].status(layout),
            RX_STATUS..INT_RAW => self.receivers[word_index(offset, RX_STATUS)].status(layout),
            INT_RAW => self.common.flags.raw,
            INT_ST => self.common.flags.status(),
            INT_ENA => self.common.flags.enabled,
            _ => self.common.registers.get(offset)?,
        })
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        if let Some(index) = self.common.layout.ram_index(offset) {
            self.common.ram[index] = value;
            return Ok(());
        }
        let offset = self.common.layout.among_eight(offset);
        match offset {
            TX_DATA..RX_DATA => *self.fifo_word(offset) = value,
            INT_ENA => self.common.flags.enabled = value,
            INT_CLR => self.common.flags.raw &= !value,
            _ => self.common.registers.set(offset, value)?,
        }
        Ok(())
    }

    fn is_volatile(&self, offset: u32) -> bool {
        (RX_DATA..TX_CONF0).contains(&self.common.layout.among_eight(offset))
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::new(self.common.layout);
    }

    fn updates_after_access(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut Context) {
        let common = &mut self.common;
        common.select_clock(cx);
        let controls = (TX_CONF0..RX_CONF0)
            .step_by(4)
            .chain((RX_CONF1..TX_STATUS).step_by(8));
        for (address, register) in self.fifo_addresses.iter_mut().zip(controls) {
            *address = when(!common.registers.take(register, APB_MEM_RST), *address);
        }
        // Channels that are to start together wait for the last of them.
        let tx_sim_en = bit(common.layout.channels);
        let together = when(
            common.registers.has(TX_SIM, tx_sim_en),
            common.registers[TX_SIM] % tx_sim_en,
        );
        let ready: u32 = self
            .transmitters
            .iter_mut()
            .map(|channel| channel.run_commands(common))
            .sum();
        let waiting = when(together & !ready != 0, together);
        for channel in &mut self.transmitters {
            channel.update(common, ready & !waiting, cx);
        }
        for channel in &mut self.receivers {
            channel.update(common, cx);
        }
    }

    fn next_event(&self) -> Time {
        let sending = self.transmitters.iter().map(Transmitter::next_event);
        sending
            .chain(self.receivers.iter().map(Receiver::next_event))
            .fold(Time::NEVER, Time::min)
    }

    /// Its lines are the channels, in each direction.
    fn output(&self, line: u32) -> Option<Drive> {
        Some(Drive::Push(self.transmitters[line as usize].output()))
    }

    fn interrupts(&self) -> u32 {
        self.common.flags.any()
    }
}
