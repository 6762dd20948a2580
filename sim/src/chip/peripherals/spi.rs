//! SPI2 as a master on one data line, from its FIFO or through GDMA.
//!
//! A transaction lasts as long as its bits do, and reaches the wires whole when it ends. So
//! firmware that lifts a select line or reuses a buffer too early loses its data, as it would.

use super::io_mux::signal;
use super::{Context, Flags, Gdma, Gpio, PLL_80M, Peripheral, Unmodelled, XTAL, word_index};
use crate::bits::{Field, bit, fill_words, when, word_bytes};
use crate::circuit::{Burst, Drive};
use crate::time::Time;

const CMD: u32 = 0x00;
const ADDR: u32 = 0x04;
const CTRL: u32 = 0x08;
const CLOCK: u32 = 0x0c;
const USER: u32 = 0x10;
const USER1: u32 = 0x14;
const USER2: u32 = 0x18;
const MS_DLEN: u32 = 0x1c;
const MISC: u32 = 0x20;
const DMA_CONF: u32 = 0x30;
const DMA_INT_ENA: u32 = 0x34;
const DMA_INT_CLR: u32 = 0x38;
const DMA_INT_RAW: u32 = 0x3c;
const DMA_INT_ST: u32 = 0x40;
const W0: u32 = 0x98;
const W_END: u32 = 0xd8;
const CLK_GATE: u32 = 0xe8;

const USR: u32 = bit(24);
const D_POL: u32 = bit(19);
const RD_BIT_ORDER: u32 = bit(25);
const WR_BIT_ORDER: u32 = bit(26);
const CLKCNT_N: Field = Field(17, 12);
const CLKDIV_PRE: Field = Field(21, 18);
const CLK_EQU_SYSCLK: u32 = bit(31);
const CK_OUT_EDGE: u32 = bit(9);
const USR_MOSI: u32 = bit(27);
const USR_MISO: u32 = bit(28);
const USR_DUMMY: u32 = bit(29);
const USR_ADDR: u32 = bit(30);
const USR_COMMAND: u32 = bit(31);
const USR_DUMMY_CYCLELEN: Field = Field(7, 0);
const USR_ADDR_BITLEN: Field = Field(31, 27);
const USR_COMMAND_BITLEN: Field = Field(31, 28);
const MS_DATA_BITLEN: Field = Field(17, 0);
const CS_DIS: Field = Field(5, 0);
const MASTER_CS_POL: Field = Field(12, 7);
const CK_IDLE_EDGE: u32 = bit(29);
const CS_KEEP_ACTIVE: u32 = bit(30);
const DMA_RX_ENA: u32 = bit(27);
const DMA_TX_ENA: u32 = bit(28);
const FIFO_RESETS: u32 = Field(31, 29).mask();
const TRANS_DONE: u32 = bit(12);
const MST_CLK_SEL_PLL: u32 = bit(2);

const SELECT_LINES: u32 = 6;
/// This block's number in GDMA's `PERI_SEL`.
const DMA_PERIPHERAL: u32 = 0;

#[derive(Clone, Debug, PartialEq)]
pub struct Spi {
    address: u32,
    control: u32,
    clock: u32,
    user: u32,
    user1: u32,
    user2: u32,
    data_length: u32,
    misc: u32,
    dma_conf: u32,
    clock_gate: u32,
    buffer: [u32; 16],
    flags: Flags,
    ends_at: Time,
    selecting: bool,
}

impl Default for Spi {
    fn default() -> Self {
        Self {
            address: 0,
            control: 0x003c_0000,
            clock: 0x8000_3043,
            user: 0x8000_00c0,
            user1: 0xb841_0007,
            user2: 0x7800_0000,
            data_length: 0,
            misc: 0x3e,
            dma_conf: 0,
            clock_gate: 0,
            buffer: [0; 16],
            flags: Flags::default(),
            ends_at: Time::NEVER,
            selecting: false,
        }
    }
}

impl Spi {
    pub fn interrupts(&self) -> u32 {
        self.flags.any()
    }

    pub fn next_event(&self) -> Time {
        self.ends_at
    }

    /// How a signal drives its pad between bursts.
    pub fn output(&self, signal: u32) -> Option<Drive> {
        let line = signal.wrapping_sub(signal::FSPICS0);
        Some(Drive::Push(match signal {
            signal::FSPICLK => self.misc & CK_IDLE_EDGE != 0,
            signal::FSPID => self.control & D_POL != 0,
            _ if line < SELECT_LINES => {
                let active = self.selecting && CS_DIS.of(self.misc) & bit(line) == 0;
                active == (MASTER_CS_POL.of(self.misc) & bit(line) != 0)
            }
            _ => return None,
        }))
    }

    /// The lengths in bits of the command, address, dummy and data phases.
    fn phases(&self) -> [usize; 4] {
        let length = |phase, less_one: u32| when(self.user & phase != 0, less_one + 1) as usize;
        [
            length(USR_COMMAND, USR_COMMAND_BITLEN.of(self.user2)),
            length(USR_ADDR, USR_ADDR_BITLEN.of(self.user1)),
            length(USR_DUMMY, USR_DUMMY_CYCLELEN.of(self.user1)),
            length(USR_MOSI | USR_MISO, MS_DATA_BITLEN.of(self.data_length)),
        ]
    }

    fn start(&mut self, now: Time) {
        let source = if self.clock_gate & MST_CLK_SEL_PLL != 0 {
            PLL_80M
        } else {
            XTAL
        };
        let divider = match self.clock & CLK_EQU_SYSCLK {
            0 => (CLKDIV_PRE.of(self.clock) + 1) * (CLKCNT_N.of(self.clock) + 1),
            _ => 1,
        };
        let bits: usize = self.phases().iter().sum();
        self.ends_at = now + source * divider.into() * bits as u64;
        self.selecting = true;
    }

    pub fn finish(&mut self, gpio: &Gpio, gdma: &mut Gdma, cx: &mut Context) {
        let [command, address, dummy, data] = self.phases();
        self.clock_out(&mut (self.user2 as u16).to_le_bytes(), command, gpio, cx);
        self.clock_out(&mut self.address.to_be_bytes(), address, gpio, cx);
        self.clock_out(&mut [0; 32], dummy, gpio, cx);

        let length = data.div_ceil(8);
        let mut bytes = match (self.user & USR_MOSI, self.dma_conf & DMA_TX_ENA) {
            (0, _) => Vec::new(),
            (_, 0) => word_bytes(&self.buffer).take(length).collect(),
            _ => gdma.pull(DMA_PERIPHERAL, length, cx.memory),
        };
        bytes.resize(length, 0);
        self.clock_out(&mut bytes, data, gpio, cx);
        match (self.user & USR_MISO, self.dma_conf & DMA_RX_ENA) {
            (0, _) => {}
            (_, 0) => fill_words(&mut self.buffer, &bytes),
            _ => gdma.push(DMA_PERIPHERAL, &bytes, cx.memory),
        }

        self.ends_at = Time::NEVER;
        self.selecting = self.misc & CS_KEEP_ACTIVE != 0;
        self.flags.raw |= TRANS_DONE;
    }

    /// Sends the first `bits` of `bytes`, and replaces them by what came back.
    fn clock_out(&self, bytes: &mut [u8], bits: usize, gpio: &Gpio, cx: &mut Context) {
        if bits == 0 {
            return;
        }
        let bytes = &mut bytes[..bits.div_ceil(8)];
        let reverse_if = |order: u32, bytes: &mut [u8]| {
            if self.control & order != 0 {
                bytes
                    .iter_mut()
                    .for_each(|byte| *byte = byte.reverse_bits());
            }
        };
        reverse_if(WR_BIT_ORDER, bytes);
        let mut burst = Burst {
            clock: gpio.output_pad(signal::FSPICLK),
            data_out: gpio.output_pad(signal::FSPID),
            data_in: gpio.input_pad(signal::FSPIQ),
            clock_idles_high: self.misc & CK_IDLE_EDGE != 0,
            valid_on_rising_edge: self.user & CK_OUT_EDGE == 0,
            bytes,
            bits,
        };
        cx.outside.clock_burst(cx.now, &mut burst);
        reverse_if(RD_BIT_ORDER, bytes);
    }

    fn register(&mut self, offset: u32) -> Result<&mut u32, Unmodelled> {
        Ok(match offset {
            ADDR => &mut self.address,
            CTRL => &mut self.control,
            CLOCK => &mut self.clock,
            USER => &mut self.user,
            USER1 => &mut self.user1,
            USER2 => &mut self.user2,
            MS_DLEN => &mut self.data_length,
            MISC => &mut self.misc,
            DMA_CONF => &mut self.dma_conf,
            DMA_INT_ENA => &mut self.flags.enabled,
            DMA_INT_RAW => &mut self.flags.raw,
            W0..W_END => &mut self.buffer[word_index(offset, W0)],
            CLK_GATE => &mut self.clock_gate,
            _ => return Err(Unmodelled),
        })
    }
}

impl Peripheral for Spi {
    fn read(&mut self, offset: u32, _: Time) -> Result<u32, Unmodelled> {
        Ok(match offset {
            CMD => when(self.ends_at != Time::NEVER, USR),
            DMA_INT_CLR => 0,
            DMA_INT_ST => self.flags.status(),
            _ => *self.register(offset)?,
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            CMD if value & USR != 0 && self.ends_at == Time::NEVER => self.start(cx.now),
            CMD => {}
            DMA_CONF => self.dma_conf = value & !FIFO_RESETS,
            DMA_INT_CLR => self.flags.raw &= !value,
            _ => *self.register(offset)? = value,
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::rig::Rig;
    use super::*;

    fn finish(rig: &mut Rig<Spi>) {
        rig.with(|spi, cx| spi.finish(&Gpio::default(), &mut Gdma::default(), cx));
    }

    #[test]
    fn transfer_selects_takes_its_time_and_reads_back() {
        let mut rig = Rig::new(Spi::default());
        rig.write(CLK_GATE, MST_CLK_SEL_PLL);
        rig.write(CLOCK, CLKDIV_PRE.with(1) | CLKCNT_N.with(39));
        rig.write(USER, USR_MOSI | USR_MISO);
        rig.write(MS_DLEN, 23);
        rig.write(W0, 0x4433_2211);
        rig.write(CMD, USR);
        assert_eq!(
            (rig.read(CMD), rig.block.next_event()),
            (USR, Time::micros(24))
        );
        assert_eq!(rig.block.output(signal::FSPICS0), Some(Drive::Push(false)));
        finish(&mut rig);
        assert_eq!(rig.outside.bursts, [[0x11, 0x22, 0x33]]);
        assert_eq!(
            [rig.read(W0), rig.read(CMD), rig.read(DMA_INT_RAW)],
            [0x44cc_ddee, 0, TRANS_DONE]
        );
        assert_eq!(rig.block.output(signal::FSPICS0), Some(Drive::Push(true)));
    }

    #[test]
    fn command_and_address_come_first() {
        let mut rig = Rig::new(Spi::default());
        rig.write(USER, USR_COMMAND | USR_ADDR);
        rig.write(USER2, USR_COMMAND_BITLEN.with(7) | 0x9f);
        rig.write(USER1, USR_ADDR_BITLEN.with(23));
        rig.write(ADDR, 0x1234_5600);
        rig.write(CMD, USR);
        finish(&mut rig);
        assert_eq!(rig.outside.bursts, [vec![0x9f], vec![0x12, 0x34, 0x56]]);
    }
}
