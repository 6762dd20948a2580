//! The SPI protocol of a high-capacity card, byte by byte, as the SD Physical Layer Specification
//! has it. Reading and writing take no time but that of their bytes.

use std::collections::VecDeque;

use crc::{CRC_7_MMC, CRC_16_XMODEM, Crc};
use shakedown_storage::{BLOCK, Disk};

use crate::circuit::bus::spi::SpiDevice;

const COMMAND_CRC: Crc<u8> = Crc::<u8>::new(&CRC_7_MMC);
const DATA_CRC: Crc<u16> = Crc::<u16>::new(&CRC_16_XMODEM);

const GO_IDLE_STATE: u8 = 0;
const SEND_OP_COND: u8 = 1;
const SEND_IF_COND: u8 = 8;
const SEND_CSD: u8 = 9;
const SEND_CID: u8 = 10;
const STOP_TRANSMISSION: u8 = 12;
const SEND_STATUS: u8 = 13;
const SET_BLOCKLEN: u8 = 16;
const READ_SINGLE_BLOCK: u8 = 17;
const READ_MULTIPLE_BLOCK: u8 = 18;
const WRITE_BLOCK: u8 = 24;
const WRITE_MULTIPLE_BLOCK: u8 = 25;
const ERASE_WR_BLK_START: u8 = 32;
const ERASE_WR_BLK_END: u8 = 33;
const ERASE: u8 = 38;
const APP_CMD: u8 = 55;
const READ_OCR: u8 = 58;
const CRC_ON_OFF: u8 = 59;
/// These follow `APP_CMD`.
const SD_STATUS: u8 = 13;
const SEND_NUM_WR_BLOCKS: u8 = 22;
const SET_WR_BLK_ERASE_COUNT: u8 = 23;
const SD_SEND_OP_COND: u8 = 41;
const SET_CLR_CARD_DETECT: u8 = 42;
const SEND_SCR: u8 = 51;

/// The bits of the first byte of a response.
const ILLEGAL_COMMAND: u8 = 0x04;
const COM_CRC_ERROR: u8 = 0x08;
const PARAMETER_ERROR: u8 = 0x40;

const NOTHING: u8 = 0xff;
const BUSY: u8 = 0x00;
const START_BLOCK: u8 = 0xfe;
const START_ONE_OF_MANY: u8 = 0xfc;
const STOP_TRAN: u8 = 0xfd;
const OUT_OF_RANGE: u8 = 0x08;
const DATA_ACCEPTED: u8 = 0xe5;
const DATA_CRC_ERROR: u8 = 0xeb;
const DATA_WRITE_ERROR: u8 = 0xed;

const COMMAND_BYTES: usize = 6;
const COMMAND_INDEX: u8 = 0x3f;
const COMMAND_START: u8 = 0x40;
const OCR_VOLTAGES: u32 = 0x00ff_8000;
const OCR_READY_AND_HIGH_CAPACITY: u32 = 0xc000_0000;
const CID: [u8; 15] = *b"\x00SDSD8MB\x10\x00\x00\x00\x01\x01\xa1";
/// Version 2.00 of the specification; erased blocks read as zeros.
const SCR: [u8; 8] = [0x02, 0x35, 0, 0, 0, 0, 0, 0];
const SD_STATUS_BYTES: usize = 64;

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    /// Deaf to SPI until it is reset.
    #[default]
    SdMode,
    Idle,
    /// Still idle, so that a driver has to ask twice.
    Starting,
    Ready,
}

#[derive(Clone, Copy, Default)]
enum Transfer {
    #[default]
    None,
    Reading {
        block: u32,
    },
    Writing {
        block: u32,
        token: u8,
    },
}

#[derive(Clone, Default)]
pub struct Card {
    pub disk: Disk,
    stage: Stage,
    checks_crc: bool,
    follows_app_cmd: bool,
    transfer: Transfer,
    written: u32,
    to_erase: [u32; 2],
    /// A command so far, or a block from its token on.
    incoming: Vec<u8>,
    outgoing: VecDeque<u8>,
}

/// Version 2: 25 MHz, blocks of 512 bytes, and no class of commands for switching functions.
fn csd(blocks: u32) -> [u8; 15] {
    // C_SIZE is in units of 512 KB, less one.
    let [_, high, middle, low] = (blocks / 1024 - 1).to_be_bytes();
    [
        0x40, 0x0e, 0, 0x32, 0x1b, 0x59, 0, high, middle, low, 0x7f, 0x80, 0x0a, 0x40, 0,
    ]
}

fn end_byte(bytes: &[u8]) -> u8 {
    COMMAND_CRC.checksum(bytes) << 1 | 1
}

fn is_command(first: u8) -> bool {
    first & !COMMAND_INDEX == COMMAND_START
}

impl Card {
    pub fn new(disk: Disk) -> Self {
        Self {
            disk,
            ..Self::default()
        }
    }

    pub fn lose_power(&mut self) {
        *self = Self::new(std::mem::take(&mut self.disk));
    }

    fn send_data(&mut self, data: &[u8]) {
        self.outgoing.extend([NOTHING, START_BLOCK]);
        self.outgoing.extend(data);
        self.outgoing.extend(DATA_CRC.checksum(data).to_be_bytes());
    }

    fn send_block(&mut self, block: u32) {
        let data = *self.disk.read(block);
        self.send_data(&data);
    }

    fn take_command(&mut self, bytes: [u8; COMMAND_BYTES]) {
        let [first, argument @ .., end] = bytes;
        let (index, argument) = (first & COMMAND_INDEX, u32::from_be_bytes(argument));
        let intact = end == end_byte(&bytes[..COMMAND_BYTES - 1]);
        if self.stage == Stage::SdMode && !(index == GO_IDLE_STATE && intact) {
            return;
        }
        self.outgoing.clear();
        self.transfer = Transfer::None;
        let errors = match intact || !(self.checks_crc || index == SEND_IF_COND) {
            true => self.execute(index, argument).err().unwrap_or(0),
            false => COM_CRC_ERROR,
        };
        self.outgoing
            .push_front(errors | u8::from(self.stage != Stage::Ready));
        self.outgoing.push_front(NOTHING);
    }

    /// Queues what follows the response's first byte, or fails with that byte's error bits.
    fn execute(&mut self, index: u8, argument: u32) -> Result<(), u8> {
        let block = (argument < self.disk.blocks())
            .then_some(argument)
            .ok_or(PARAMETER_ERROR);
        let ready = self.stage == Stage::Ready;
        let register = |bytes: &[u8]| [bytes, &[end_byte(bytes)]].concat();
        match (std::mem::take(&mut self.follows_app_cmd), index) {
            (_, GO_IDLE_STATE) => (self.stage, self.checks_crc) = (Stage::Idle, false),
            (true, SD_SEND_OP_COND) | (_, SEND_OP_COND) => {
                self.stage = if self.stage == Stage::Idle {
                    Stage::Starting
                } else {
                    Stage::Ready
                };
            }
            (_, SEND_IF_COND) => self.outgoing.extend((argument & 0x1ff).to_be_bytes()),
            (_, APP_CMD) => self.follows_app_cmd = true,
            (_, READ_OCR) => {
                let ocr = OCR_VOLTAGES | crate::bits::when(ready, OCR_READY_AND_HIGH_CAPACITY);
                self.outgoing.extend(ocr.to_be_bytes());
            }
            (_, CRC_ON_OFF) => self.checks_crc = argument & 1 != 0,
            _ if !ready => return Err(ILLEGAL_COMMAND),
            (true, SD_STATUS) => {
                self.outgoing.push_back(0);
                self.send_data(&[0; SD_STATUS_BYTES]);
            }
            (true, SEND_NUM_WR_BLOCKS) => self.send_data(&self.written.to_be_bytes()),
            (true, SEND_SCR) => self.send_data(&SCR),
            (true, SET_WR_BLK_ERASE_COUNT | SET_CLR_CARD_DETECT) => {}
            (_, SEND_CSD) => self.send_data(&register(&csd(self.disk.blocks()))),
            (_, SEND_CID) => self.send_data(&register(&CID)),
            (_, SEND_STATUS) => self.outgoing.push_back(0),
            (_, STOP_TRANSMISSION | SET_BLOCKLEN) => {}
            (_, READ_SINGLE_BLOCK) => self.send_block(block?),
            (_, READ_MULTIPLE_BLOCK) => self.transfer = Transfer::Reading { block: block? },
            (_, WRITE_BLOCK | WRITE_MULTIPLE_BLOCK) => {
                let token = if index == WRITE_BLOCK {
                    START_BLOCK
                } else {
                    START_ONE_OF_MANY
                };
                (self.transfer, self.written) = (
                    Transfer::Writing {
                        block: block?,
                        token,
                    },
                    0,
                );
            }
            (_, ERASE_WR_BLK_START) => self.to_erase[0] = block?,
            (_, ERASE_WR_BLK_END) => self.to_erase[1] = block?,
            (_, ERASE) => {
                let [first, last] = self.to_erase;
                self.disk.erase(first..=last);
                self.outgoing.push_back(BUSY);
            }
            _ => return Err(ILLEGAL_COMMAND),
        }
        Ok(())
    }

    fn take_block(&mut self, block: u32, token: u8, data: [u8; BLOCK], crc: [u8; 2]) {
        let response = if self.checks_crc && DATA_CRC.checksum(&data).to_be_bytes() != crc {
            DATA_CRC_ERROR
        } else if block >= self.disk.blocks() {
            DATA_WRITE_ERROR
        } else {
            self.disk.write(block, data);
            self.written += 1;
            DATA_ACCEPTED
        };
        self.outgoing = [response, BUSY].into();
        self.transfer = match token {
            START_BLOCK => Transfer::None,
            _ => Transfer::Writing {
                block: block + 1,
                token,
            },
        };
    }

    fn take(&mut self, byte: u8) {
        self.incoming.push(byte);
        match (&self.incoming[..], self.transfer) {
            (&[first, ..], _) if is_command(first) => match self.incoming[..].try_into() {
                Ok(command) => self.take_command(command),
                Err(_) => return,
            },
            (&[first, ref rest @ ..], Transfer::Writing { block, token }) if first == token => {
                match rest.split_first_chunk() {
                    Some((&data, &[high, low])) => self.take_block(block, token, data, [high, low]),
                    _ => return,
                }
            }
            ([STOP_TRAN], Transfer::Writing { .. }) => {
                (self.transfer, self.outgoing) = (Transfer::None, [NOTHING, BUSY].into());
            }
            _ => {}
        }
        self.incoming.clear();
    }
}

impl SpiDevice for Card {
    fn exchange(&mut self, byte: u8) -> u8 {
        self.take(byte);
        match self.transfer {
            Transfer::Reading { .. } if !self.outgoing.is_empty() => {}
            Transfer::Reading { block } if block >= self.disk.blocks() => {
                (self.transfer, self.outgoing) = (Transfer::None, [NOTHING, OUT_OF_RANGE].into());
            }
            Transfer::Reading { block } => {
                self.send_block(block);
                self.transfer = Transfer::Reading { block: block + 1 };
            }
            _ => {}
        }
        self.outgoing.pop_front().unwrap_or(NOTHING)
    }
}
