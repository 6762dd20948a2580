//! The registers of the ESP32's RMT, whose eight channels can each send or receive.

use crate::bits::{Field, bit, when};
use crate::chips::forward::forward;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::common::{Registers, word_index};
use crate::peripherals::rmt::{self as shared, RmtLayout, receiver as rx, transmitter as tx};

const CHANNELS: u32 = 8;
/// The first channel's.
pub const CONF0: u32 = 0x20;
pub const CONF1: u32 = 0x24;
const STATUS: u32 = 0x60;
const ADDR: u32 = 0x80;
pub const INT_RAW: u32 = 0xa0;
const TX_LIM: u32 = 0xd0;
const APB_CONF: u32 = 0xf0;
pub const RAM: u32 = 0x800;

const DIV_CNT: Field = Field(7, 0);
pub const IDLE_THRES: Field = Field(23, 8);
pub const MEM_SIZE: Field = Field(27, 24);
const CARRIER_EN: u32 = bit(28);
const CARRIER_OUT_LV: u32 = bit(29);

pub const TX_START: u32 = bit(0);
pub const RX_EN: u32 = bit(1);
const MEM_WR_RST: u32 = bit(2);
const MEM_RD_RST: u32 = bit(3);
const APB_MEM_RST: u32 = bit(4);
const TX_CONTI_MODE: u32 = bit(6);
const RX_FILTER_EN: u32 = bit(7);
const RX_FILTER_THRES: Field = Field(15, 8);
/// The bus's clock, and not `REF_TICK`.
pub const REF_ALWAYS_ON: u32 = bit(17);
const IDLE_OUT_LV: u32 = bit(18);
const IDLE_OUT_EN: u32 = bit(19);
const COMMANDS: u32 = TX_START | MEM_WR_RST | MEM_RD_RST | APB_MEM_RST;

const MEM_ADDR: Field = Field(9, 0);
const MEM_RADDR_EX: Field = Field(21, 12);
const STATE: Field = Field(26, 24);
const STATE_RECEIVING: u32 = 3;
const MEM_FULL: u32 = bit(28);
const MEM_TX_WRAP_EN: u32 = bit(1);

#[derive(Clone)]
pub struct Rmt {
    rmt: shared::Rmt,
    registers: Registers<{ STATUS as usize / 4 }>,
    apb_conf: u32,
}

impl Default for Rmt {
    fn default() -> Self {
        let of_channel = |index| [(CONF0 + 8 * index, 0x3110_0002), (CONF1 + 8 * index, 0xf20)];
        let values: Vec<_> = (0..CHANNELS).flat_map(of_channel).collect();
        Self {
            rmt: shared::Rmt::new(&RmtLayout::EIGHT_PAIRS),
            registers: Registers::new(&values),
            apb_conf: 0,
        }
    }
}

/// The shared block's flags for those that are set in a register.
fn renamed(register: u32, flags: &[(u32, u32)]) -> u32 {
    flags
        .iter()
        .map(|&(own, shared)| when(register & own != 0, shared))
        .sum()
}

impl Rmt {
    fn configure(&mut self, index: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        let [conf0, conf1] = [CONF0, CONF1].map(|it| self.registers[it + 8 * index]);
        self.registers.take(CONF1 + 8 * index, COMMANDS);
        self.rmt.use_ref_tick(index, conf1 & REF_ALWAYS_ON == 0);
        let sending = tx::DIV_CNT.with(conf0)
            | tx::MEM_SIZE.with(MEM_SIZE.of(conf0))
            | tx::CARRIER_EFF_EN
            | when(self.apb_conf & MEM_TX_WRAP_EN != 0, tx::MEM_TX_WRAP_EN)
            | renamed(
                conf0,
                &[
                    (CARRIER_EN, tx::CARRIER_EN),
                    (CARRIER_OUT_LV, tx::CARRIER_OUT_LV),
                ],
            )
            | renamed(
                conf1,
                &[
                    (TX_START, tx::TX_START),
                    (MEM_RD_RST, tx::MEM_RD_RST),
                    (APB_MEM_RST, shared::APB_MEM_RST),
                    (TX_CONTI_MODE, tx::TX_CONTI_MODE),
                    (IDLE_OUT_LV, tx::IDLE_OUT_LV),
                    (IDLE_OUT_EN, tx::IDLE_OUT_EN),
                ],
            );
        // No pulse that it records is longer than the shared block's largest threshold.
        let idle = IDLE_THRES.of(conf0).min(rx::IDLE_THRES.of(u32::MAX));
        let receiving = conf0 & (DIV_CNT.mask() | MEM_SIZE.mask()) | rx::IDLE_THRES.with(idle);
        let controls = rx::RX_FILTER_THRES.with(RX_FILTER_THRES.of(conf1))
            | renamed(
                conf1,
                &[
                    (RX_EN, rx::RX_EN),
                    (MEM_WR_RST, rx::MEM_WR_RST),
                    (RX_FILTER_EN, rx::RX_FILTER_EN),
                ],
            );
        self.rmt.write(shared::TX_CONF0 + 4 * index, sending, cx)?;
        self.rmt
            .write(shared::RX_CONF0 + 8 * index, receiving, cx)?;
        self.rmt.write(shared::RX_CONF1 + 8 * index, controls, cx)
    }

    fn status(&mut self, index: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        let sending = self.rmt.read(shared::TX_STATUS + 4 * index, cx)?;
        let receiving = self.rmt.read(shared::RX_STATUS + 4 * index, cx)?;
        Ok(sending & !MEM_ADDR.mask()
            | MEM_RADDR_EX.with(MEM_ADDR.of(sending))
            | MEM_ADDR.of(receiving)
            | renamed(
                receiving,
                &[
                    (rx::STATE.mask(), STATE.with(STATE_RECEIVING)),
                    (rx::MEM_FULL, MEM_FULL),
                ],
            ))
    }
}

fn shared_offset(offset: u32) -> Result<u32, Unmodelled> {
    Ok(match offset {
        ..CONF0 => offset + shared::TX_DATA,
        INT_RAW..TX_LIM => offset - INT_RAW + shared::INT_RAW,
        TX_LIM..APB_CONF => offset - TX_LIM + shared::TX_LIM,
        RAM.. => offset - RAM + CHANNELS * shared::RAM_OFFSET_PER_CHANNEL,
        _ => return Err(Unmodelled),
    })
}

impl Peripheral for Rmt {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        match offset {
            CONF0..STATUS => self.registers.get(offset),
            STATUS..ADDR => self.status(word_index(offset, STATUS) as u32, cx),
            APB_CONF => Ok(self.apb_conf),
            _ => self.rmt.read(shared_offset(offset)?, cx),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            CONF0..STATUS => {
                self.registers[offset] = value;
                self.configure((offset - CONF0) / 8, cx)
            }
            APB_CONF => {
                self.apb_conf = value;
                (0..CHANNELS).try_for_each(|index| self.configure(index, cx))
            }
            _ => self.rmt.write(shared_offset(offset)?, value, cx),
        }
    }

    fn reset(&mut self, _: Reset, cx: &mut Context) {
        *self = Self::default();
        // Nothing divides the bus's clock before the channels do.
        (self.rmt.write(shared::SYS_CONF, 0, cx)).expect("the shared RMT has this register");
    }

    forward!(rmt: update, updates_after_access, next_event, interrupts, output);
}
