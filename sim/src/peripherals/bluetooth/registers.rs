//! The core's registers. The others below [`WORDS`] set up the radio and coexistence, and only hold
//! what was written.

use crate::bits::{Field, bit};

pub const WORDS: usize = 0x100;

pub const RWBLECNTL: u32 = 0x00;
pub const VERSION: u32 = 0x04;
pub const INTCNTL: u32 = 0x0c;
pub const INTSTAT: u32 = 0x10;
pub const INTRAWSTAT: u32 = 0x14;
pub const INTACK: u32 = 0x18;
pub const CLKNCNT: u32 = 0x1c;
pub const FINETIMECNT: u32 = 0x20;
pub const CURRENTRXDESCPTR: u32 = 0x24;
const FEATURES: u32 = 0x48;
/// One for each rate.
pub const RADIOTXRXTIM: u32 = 0x90;
pub const AESCNTL: u32 = 0xb0;
pub const AESKEY: u32 = 0xb4;
pub const AESPTR: u32 = 0xc4;
pub const GROSSTIMTGT: u32 = 0xe4;
pub const HSTIMTGT: u32 = 0xe8;
pub const HUSTIMTGT: u32 = 0xec;
pub const HUSTIMTGT_FINE: u32 = 0xf0;
pub const ACTSCHCNTL: u32 = 0x100;
pub const ADVTIM: u32 = 0x120;
pub const WLCNTL: u32 = 0x130;
pub const RALCNTL: u32 = 0x170;
pub const LOCAL_RAL_RND: u32 = 0x178;
pub const RXDESCUPDATE: u32 = 0x2d0;
pub const RXBUFSIZE: u32 = 0x2d4;
pub const INTFIFO: u32 = 0x2d8;
pub const INTFIFO_CLEAR: u32 = 0x38c;

pub const RESET_VALUES: &[(u32, u32)] = &[(FEATURES, 0x0003_fff7)];
/// The driver asserts this.
pub const CORE_VERSION: u32 = 0x0900_1b00;

/// Resets and aborts, which clear themselves.
pub const REQUESTS: Field = Field(31, 24);
pub const MASTER_SOFT_RST: u32 = bit(31);
pub const SWINT_REQ: u32 = bit(27);
pub const ADVERT_ABORT: u32 = bit(25);
pub const SCAN_ABORT: u32 = bit(24);
/// Only the Bluetooth driver sets this.
pub const RXWINSZDEF: Field = Field(3, 0);
pub const SAMP: u32 = bit(31);
pub const RFRXTMDA: Field = Field(15, 8);
pub const AES_START: u32 = bit(0);
pub const START_ACT: u32 = bit(31);
pub const ENTRY_IDX: Field = Field(3, 0);
/// From one packet of an advertising event to the next, in microseconds.
pub const ADVINT: Field = Field(13, 0);
/// For sending and for receiving: below this offset, an auxiliary packet is part of the same event.
pub const TXAUXPTRTHR: Field = Field(31, 24);
pub const RXAUXPTRTHR: Field = Field(23, 16);
/// An offset in exchange memory.
pub const POINTER: Field = Field(15, 0);
pub const LIST_LENGTH: Field = Field(23, 16);
pub const RXDESC_UPDATE_REQ: u32 = bit(15);
pub const BUFFER_SIZE: Field = Field(8, 0);
