//! Exchange memory: what the core and the driver share. It is pieces of the chip's RAM, which
//! registers map to 16-bit offsets. Its structures are made of half words.

use std::ops::Range;

use super::registers::WORDS;
use crate::bits::Field;
use crate::interconnect::Context;
use crate::peripherals::common::Registers;

const EM_BASE: [Range<u32>; 2] = [0x204..0x2c4, 0x2e0..0x300];
/// Both are in words.
const OFFSET: Field = Field(31, 18);
const ADDRESS: Field = Field(17, 0);

/// An entry of the exchange table, which is at offset 0. It starts one event.
pub mod et {
    use crate::bits::{Field, bit};

    pub const SIZE: u32 = 16;
    pub const EXTAB: u32 = 0;
    pub const RAWSTP: u32 = 2;
    pub const FINESTP: u32 = 6;
    /// In half words.
    pub const CSPTR: u32 = 8;
    /// For so long, the event has its priority.
    pub const PRIOBW: u32 = 10;

    pub const STATUS: Field = Field(5, 3);
    pub const WAITING: u32 = 1;
    pub const STARTED: u32 = 2;
    pub const ENDED: u32 = 3;
    pub const ABORTED_UNDER_PRIORITY: u32 = 4;
    pub const ABORTED_AFTER_PRIORITY: u32 = 5;
    pub const SKIPPED: u32 = 6;
    /// The event starts on a data channel.
    pub const AE_NPS: u32 = bit(8);
    /// Of a duration here or in a control structure: it counts slots.
    pub const IN_SLOTS: u32 = bit(15);
}

/// A control structure: the settings and the state of one activity.
pub mod cs {
    use crate::bits::{Field, bit};

    pub const CNTL: u32 = 0;
    pub const LINKCNTL: u32 = 2;
    pub const THRCNTL_RATECNTL: u32 = 4;
    pub const BDADDR: u32 = 6;
    pub const SYNCWORD: u32 = 12;
    pub const CRCINIT: u32 = 16;
    pub const FILTPOL_RALCNTL: u32 = 20;
    pub const HOPCNTL: u32 = 22;
    pub const TXRXCNTL: u32 = 24;
    pub const RXWINCNTL: u32 = 26;
    pub const TXDESCPTR: u32 = 28;
    pub const MAXEVTIME: u32 = 32;
    pub const CHMAP: u32 = 34;
    pub const CHMAP2: u32 = 38;
    pub const EVTCNT: u32 = 80;
    pub const TXRXDESCCNT: u32 = 86;

    /// Of a connection.
    pub const SK: u32 = 44;
    pub const IV: u32 = 60;
    pub const TXCCMPKTCNT: u32 = 68;
    pub const RXCCMPKTCNT: u32 = 74;

    /// Of the others. The peer is an address, or a pointer into the resolving list.
    pub const PEER: u32 = 44;
    pub const PEER_TYPE: u32 = 50;
    pub const AUXTXDESCPTR: u32 = 52;
    pub const TXWINOFFSET: u32 = 68;
    /// For the 1M, the 2M and the coded PHY.
    pub const WINOFFSET: [u32; 3] = [30, 54, 58];
    pub const CONNINTERVAL: [u32; 3] = [34, 56, 60];

    pub const FORMAT: Field = Field(4, 0);
    pub const LINKLBL: Field = Field(4, 0);
    pub const PRIV_NPUB: u32 = bit(7);
    pub const RXCRYPT_EN: u32 = bit(8);
    pub const TXCRYPT_EN: u32 = bit(9);
    pub const TXRATE: Field = Field(1, 0);
    pub const RXRATE: Field = Field(3, 2);
    pub const AUX_RATE: Field = Field(5, 4);
    pub const TXTHR: Field = Field(11, 8);
    pub const RXTHR: Field = Field(15, 12);
    pub const RAL_EN: u32 = bit(0);
    pub const RAL_MODE: u32 = bit(1);
    pub const LOCAL_RPA_SEL: u32 = bit(2);
    pub const FILTER_POLICY: Field = Field(9, 8);
    pub const CH_IDX: Field = Field(5, 0);
    pub const HOP_INT: Field = Field(12, 8);
    pub const HOP_SEL: u32 = bit(14);
    pub const FH_EN: u32 = bit(15);
    pub const NESN: u32 = bit(12);
    pub const SN: u32 = bit(13);
    pub const LASTEMPTY: u32 = bit(14);
    pub const ADVCHMAP: Field = Field(7, 5);
    pub const CH_AUX: Field = Field(15, 10);
    pub const TXDESCCNT: Field = Field(7, 0);
    pub const RXDESCCNT: Field = Field(15, 8);
}

/// Descriptors, of both directions.
pub mod descriptor {
    use crate::bits::{Field, bit};

    pub const CNTL: u32 = 0;
    pub const TXPH: u32 = 2;
    pub const TXDATAPTR: u32 = 4;
    pub const TXAEHEADER: u32 = 6;
    pub const TXAUXPTR: u32 = 8;
    pub const TXAEDATAPTR: u32 = 12;
    pub const RXSTAT: u32 = 2;
    pub const RXPH: u32 = 4;
    pub const RXCHASS: u32 = 6;
    pub const RXCLKNSYNC: u32 = 8;
    pub const RXFCNTSYNC: u32 = 12;
    pub const RXRALPTR: u32 = 14;
    pub const RXAEHEADER: u32 = 16;
    pub const RXDATAPTR: u32 = 18;

    pub const NEXTPTR: Field = Field(14, 0);
    /// It belongs to the driver.
    pub const DONE: u32 = bit(15);
    pub const RSSI: Field = Field(7, 0);
    pub const USED_CH_IDX: Field = Field(13, 8);
    pub const RATE: Field = Field(15, 14);
    pub const RXLINKLBL: Field = Field(15, 11);

    pub const LEN_ERR: u32 = bit(2);
    /// On a connection.
    pub const MIC_ERR: u32 = bit(4);
    pub const LLID_ERR: u32 = bit(5);
    pub const SN_ERR: u32 = bit(6);
    pub const NESN_ERR: u32 = bit(7);
    /// On an advertising channel.
    pub const BDADDR_MATCH: u32 = bit(6);
    pub const PEER_ADD_MATCH: u32 = bit(7);
    pub const FOLLOWAUXPTR: u32 = bit(9);
    pub const IN_WHL: u32 = bit(11);
    pub const DEV_FILTERING_OK: u32 = bit(12);
}

/// The offset at which each piece starts, in order, and its address if it has RAM.
#[derive(Clone, Debug, Default)]
pub struct ExchangeMemory(Vec<(u32, Option<u32>)>);

impl ExchangeMemory {
    pub fn is_mapped_by(register: u32) -> bool {
        EM_BASE.iter().any(|range| range.contains(&register))
    }

    pub fn new(registers: &Registers<WORDS>, ram: u32) -> Self {
        let piece = |register| {
            let address = registers.field(register, ADDRESS);
            let address = (address != 0).then_some(ram + 4 * address);
            (4 * registers.field(register, OFFSET), address)
        };
        let all = EM_BASE.into_iter().flat_map(|range| range.step_by(4));
        let mut pieces: Vec<_> = all.map(piece).collect();
        pieces.sort_unstable();
        Self(pieces)
    }

    pub fn at(&self, offset: u32) -> Option<Structure> {
        let after = self.0.partition_point(|&(start, _)| start <= offset);
        let (start, address) = self.0[after.checked_sub(1)?];
        let address = address? + (offset - start);
        Some(Structure { offset, address })
    }

    /// What a pointer leads to, unless it is null.
    pub fn follow(&self, pointer: u32) -> Option<Structure> {
        self.at(pointer).filter(|_| pointer != 0)
    }
}

/// Something in exchange memory. Where there is no RAM, it reads as zeros and takes no writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Structure {
    pub offset: u32,
    address: u32,
}

impl Structure {
    pub fn bytes(self, at: u32, size: usize, cx: &Context) -> Vec<u8> {
        let bytes = cx.memory.read(self.address + at, size);
        bytes.map_or_else(|| vec![0; size], <[u8]>::to_vec)
    }

    pub fn array<const N: usize>(self, at: u32, cx: &Context) -> [u8; N] {
        let bytes = cx.memory.read(self.address + at, N);
        bytes.and_then(|it| it.try_into().ok()).unwrap_or([0; N])
    }

    pub fn set_bytes(self, at: u32, bytes: &[u8], cx: &mut Context) {
        cx.memory.write(self.address + at, bytes);
    }

    pub fn get(self, at: u32, cx: &Context) -> u32 {
        u16::from_le_bytes(self.array(at, cx)).into()
    }

    /// Two half words.
    pub fn word(self, at: u32, cx: &Context) -> u32 {
        u32::from_le_bytes(self.array(at, cx))
    }

    pub fn field(self, at: u32, field: Field, cx: &Context) -> u32 {
        field.of(self.get(at, cx))
    }

    pub fn has(self, at: u32, bits: u32, cx: &Context) -> bool {
        self.get(at, cx) & bits != 0
    }

    pub fn set(self, at: u32, value: u32, cx: &mut Context) {
        self.set_bytes(at, &(value as u16).to_le_bytes(), cx);
    }

    /// Gives the bits in `mask` those of `value`.
    pub fn modify(self, at: u32, mask: u32, value: u32, cx: &mut Context) {
        self.set(at, self.get(at, cx) & !mask | value & mask, cx);
    }
}
