//! MIFARE cards, as ISO 14443 type A has them: frames go in, and answers come out.
//!
//! Nothing is encrypted. A key must match, but a sector's access bits are only stored.

use crc::{CRC_16_ISO_IEC_14443_3_A, Crc};

pub const CRC_A: Crc<u16> = Crc::<u16>::new(&CRC_16_ISO_IEC_14443_3_A);

const REQA: u8 = 0x26;
const WUPA: u8 = 0x52;
const SHORT_FRAME_BITS: u8 = 7;
const SELECT: [u8; 2] = [0x93, 0x95];
/// The number of valid bits that makes an anticollision frame a selection.
const WHOLE_UID: u8 = 0x70;
const CASCADE_TAG: u8 = 0x88;
const UID_IS_INCOMPLETE: u8 = 0x04;
const HLTA: u8 = 0x50;
const AUTH_KEY_A: u8 = 0x60;
const AUTH_KEY_B: u8 = 0x61;
const READ: u8 = 0x30;
const WRITE: u8 = 0xa0;
const WRITE_PAGE: u8 = 0xa2;
const ACK: u8 = 0x0a;
const NAK: u8 = 0x04;

const BLOCK: usize = 16;
const BLOCKS_PER_SECTOR: usize = 4;
const PAGE: usize = 4;
/// Before this, an Ultralight has its UID, and then bits that can only be set.
const FIRST_USER_PAGE: usize = 4;
const LOCK_PAGE: usize = 2;
const KEY: usize = 6;
/// Key A, the access bits and key B, as they leave the factory.
const TRAILER: [u8; BLOCK] = [
    0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x07, 0x80, 0x69, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff,
];

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub bytes: Vec<u8>,
    /// How many bits the last byte has, or 0 for all.
    pub last_bits: u8,
}

impl Frame {
    pub fn whole(bytes: &[u8]) -> Self {
        let (bytes, last_bits) = (bytes.to_vec(), 0);
        Self { bytes, last_bits }
    }

    pub fn with_crc(bytes: &[u8]) -> Self {
        Self::whole(&[bytes, &CRC_A.checksum(bytes).to_le_bytes()].concat())
    }

    fn nibble(code: u8) -> Self {
        let (bytes, last_bits) = (vec![code], 4);
        Self { bytes, last_bits }
    }

    /// What comes before the CRC, if that is right.
    pub fn checked(&self) -> Option<&[u8]> {
        let (bytes, &crc) = self.bytes.split_last_chunk()?;
        (self.last_bits == 0 && CRC_A.checksum(bytes).to_le_bytes() == crc).then_some(bytes)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Classic1k,
    Mini,
    Ultralight,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Idle,
    /// At this cascade level.
    Ready(usize),
    Active,
    /// It waits for the data for this block or page.
    Writing(usize),
}

#[derive(Clone)]
pub struct Card {
    kind: Kind,
    uid: Vec<u8>,
    memory: Vec<u8>,
    state: State,
    /// It then answers `WUPA`, but not `REQA`.
    is_halted: bool,
    /// The one that it has been authenticated for.
    sector: Option<usize>,
}

impl Card {
    /// An Ultralight's UID has seven bytes, and the others' four.
    pub fn new(kind: Kind, uid: &[u8]) -> Self {
        let sector = [&[0; (BLOCKS_PER_SECTOR - 1) * BLOCK][..], &TRAILER].concat();
        let mut card = Self {
            kind,
            uid: uid.to_vec(),
            memory: match kind {
                Kind::Classic1k => sector.repeat(16),
                Kind::Mini => sector.repeat(5),
                Kind::Ultralight => vec![0; 16 * PAGE],
            },
            state: State::Idle,
            is_halted: false,
            sector: None,
        };
        let header = match &card.cascade()[..] {
            [first, second] => [&first[1..], second].concat(),
            levels => [&levels[0][..], &[card.sak()], &card.atqa()].concat(),
        };
        card.memory[..header.len()].copy_from_slice(&header);
        card
    }

    pub fn leave_field(&mut self) {
        self.is_halted = false;
        self.deselect();
    }

    fn deselect(&mut self) {
        (self.state, self.sector) = (State::Idle, None);
    }

    fn atqa(&self) -> [u8; 2] {
        match self.kind {
            Kind::Ultralight => [0x44, 0],
            _ => [0x04, 0],
        }
    }

    fn sak(&self) -> u8 {
        match self.kind {
            Kind::Classic1k => 0x08,
            Kind::Mini => 0x09,
            Kind::Ultralight => 0x00,
        }
    }

    /// Four bytes for each level, and their check byte.
    fn cascade(&self) -> Vec<Vec<u8>> {
        let tag = &[CASCADE_TAG][..usize::from(self.kind == Kind::Ultralight)];
        let checked = |level: &[u8]| [level, &[level.iter().fold(0, |all, it| all ^ it)]].concat();
        [tag, &self.uid].concat().chunks(4).map(checked).collect()
    }

    /// Whatever it does not expect leaves it silent and no longer selected. So does a frame from a
    /// reader that disagrees with it about encryption.
    pub fn answer(&mut self, frame: &Frame, is_encrypted: bool) -> Option<Frame> {
        let answer = match self.state {
            _ if is_encrypted != self.sector.is_some() => None,
            State::Idle => self.wake(frame),
            State::Ready(level) => self.select(level, frame),
            State::Active => frame.checked().and_then(|bytes| self.execute(bytes)),
            State::Writing(at) => frame.checked().map(|data| self.finish_write(at, data)),
        };
        if answer.as_ref().is_none_or(|it| *it == Frame::nibble(NAK)) {
            self.deselect();
        }
        answer
    }

    /// `request` is what the reader is given: the command, a block, a key and four bytes of UID.
    pub fn authenticate(&mut self, request: &[u8], is_encrypted: bool) -> bool {
        let is_ready = self.state == State::Active && is_encrypted == self.sector.is_some();
        self.sector = self.sector_opened_by(request).filter(|_| is_ready);
        if self.sector.is_none() {
            self.deselect();
        }
        self.sector.is_some()
    }

    fn sector_opened_by(&self, request: &[u8]) -> Option<usize> {
        let (&[command, block], rest) = request.split_first_chunk()?;
        let (key, uid) = rest.split_at_checked(KEY)?;
        let sector = usize::from(block) / BLOCKS_PER_SECTOR;
        let trailer = (self.memory.chunks(BLOCK)).nth((sector + 1) * BLOCKS_PER_SECTOR - 1)?;
        let own = match command {
            AUTH_KEY_A => &trailer[..KEY],
            AUTH_KEY_B => &trailer[BLOCK - KEY..],
            _ => return None,
        };
        (self.kind != Kind::Ultralight && key == own && uid.starts_with(&self.uid))
            .then_some(sector)
    }

    fn wake(&mut self, frame: &Frame) -> Option<Frame> {
        let wakes = frame.bytes == [WUPA] || frame.bytes == [REQA] && !self.is_halted;
        self.state = State::Ready(0);
        (wakes && frame.last_bits == SHORT_FRAME_BITS).then(|| Frame::whole(&self.atqa()))
    }

    fn select(&mut self, level: usize, frame: &Frame) -> Option<Frame> {
        let cascade = self.cascade();
        let (&[command, valid], known) = frame.bytes.split_first_chunk()?;
        if command != SELECT[level] || frame.last_bits != 0 {
            return None;
        }
        if valid != WHOLE_UID {
            return cascade[level].strip_prefix(known).map(Frame::whole);
        }
        if frame.checked()?.get(2..)? != cascade[level] {
            return None;
        }
        let (state, sak) = match level + 1 < cascade.len() {
            true => (State::Ready(level + 1), UID_IS_INCOMPLETE),
            false => (State::Active, self.sak()),
        };
        self.state = state;
        Some(Frame::with_crc(&[sak]))
    }

    fn execute(&mut self, bytes: &[u8]) -> Option<Frame> {
        let (&[command, at], data) = bytes.split_first_chunk()?;
        let (at, has_pages) = (usize::from(at), self.kind == Kind::Ultralight);
        let (is_readable, is_writable) = match has_pages {
            true => (at < self.memory.len() / PAGE, at >= LOCK_PAGE),
            false => (self.sector == Some(at / BLOCKS_PER_SECTOR), at > 0),
        };
        Some(match (command, data.len()) {
            (HLTA, 0) => {
                self.is_halted = true;
                return None;
            }
            _ if !is_readable => Frame::nibble(NAK),
            (READ, 0) => Frame::with_crc(&self.read(at)),
            (WRITE, 0) if is_writable => {
                self.state = State::Writing(at);
                Frame::nibble(ACK)
            }
            (WRITE_PAGE, PAGE) if is_writable && has_pages => self.write_page(at, data),
            _ => Frame::nibble(NAK),
        })
    }

    fn read(&self, at: usize) -> Vec<u8> {
        let unit = if self.kind == Kind::Ultralight {
            PAGE
        } else {
            BLOCK
        };
        let bytes = self.memory.iter().cycle().skip(at * unit);
        let mut bytes: Vec<u8> = bytes.take(BLOCK).copied().collect();
        // Key A can never be read.
        if unit == BLOCK && (at + 1).is_multiple_of(BLOCKS_PER_SECTOR) {
            bytes[..KEY].fill(0);
        }
        bytes
    }

    fn finish_write(&mut self, at: usize, data: &[u8]) -> Frame {
        self.state = State::Active;
        match self.kind {
            _ if data.len() != BLOCK => Frame::nibble(NAK),
            Kind::Ultralight => self.write_page(at, &data[..PAGE]),
            _ => {
                self.memory[at * BLOCK..][..BLOCK].copy_from_slice(data);
                Frame::nibble(ACK)
            }
        }
    }

    fn write_page(&mut self, page: usize, data: &[u8]) -> Frame {
        let bytes = self.memory[page * PAGE..].iter_mut().zip(data);
        // The page of the lock bytes begins with two that are fixed.
        for (old, &new) in bytes.skip(if page == LOCK_PAGE { 2 } else { 0 }) {
            *old = if page < FIRST_USER_PAGE {
                *old | new
            } else {
                new
            };
        }
        Frame::nibble(ACK)
    }
}
