//! Binary arithmetic coding: a decision that nearly always goes one way costs nearly nothing.
//!
//! Compressors that search for repeats need a heap or a large window, and do worse on text.

const PRECISION: u32 = 12;
/// Each decision moves its odds a sixteenth of the way.
const LEARNING_SHIFT: u32 = 4;
const TOP_BYTE: u32 = 24;

/// How likely a yes is, in 4096ths.
#[derive(Clone, Copy)]
pub struct Odds(u16);

impl Odds {
    pub const EVEN: Self = Self(1 << (PRECISION - 1));
}

/// One direction of the code, so that one model serves both.
pub trait Coder {
    /// A writer records `answer`. A reader ignores it, and returns what was recorded.
    fn decide(&mut self, odds: &mut Odds, answer: bool) -> bool;
}

#[derive(Clone, Copy)]
struct Interval {
    low: u32,
    high: u32,
}

impl Interval {
    const WHOLE: Self = Self {
        low: 0,
        high: u32::MAX,
    };

    /// The highest number that means yes.
    fn middle(self, odds: Odds) -> u32 {
        self.low + ((self.high - self.low) >> PRECISION) * u32::from(odds.0)
    }

    fn narrow(&mut self, odds: &mut Odds, answer: bool) {
        let middle = self.middle(*odds);
        if answer {
            self.high = middle;
            odds.0 += ((1 << PRECISION) - odds.0) >> LEARNING_SHIFT;
        } else {
            self.low = middle + 1;
            odds.0 -= odds.0 >> LEARNING_SHIFT;
        }
    }

    /// Takes away the leading byte, once both ends agree on it.
    fn settled_byte(&mut self) -> Option<u8> {
        let byte = (self.low >> TOP_BYTE) as u8;
        ((self.low ^ self.high) >> TOP_BYTE == 0).then(|| {
            (self.low, self.high) = (self.low << 8, self.high << 8 | 0xff);
            byte
        })
    }
}

pub struct Writer<'a> {
    buffer: &'a mut [u8],
    interval: Interval,
    /// May pass the end of the buffer.
    length: usize,
    /// The low end and the length at the last commit that had room.
    committed: (u32, usize),
}

impl<'a> Writer<'a> {
    pub fn new(buffer: &'a mut [u8]) -> Self {
        Self {
            buffer,
            interval: Interval::WHOLE,
            length: 0,
            committed: (0, 0),
        }
    }

    /// Keeps the decisions so far, if they fit.
    pub fn commit(&mut self) -> bool {
        let fits = self.length + size_of::<u32>() <= self.buffer.len();
        if fits {
            self.committed = (self.interval.low, self.length);
        }
        fits
    }

    pub fn finish(self) -> &'a [u8] {
        let (low, length) = self.committed;
        let coded = &mut self.buffer[..length + size_of::<u32>()];
        coded[length..].copy_from_slice(&low.to_be_bytes());
        coded
    }
}

impl Coder for Writer<'_> {
    fn decide(&mut self, odds: &mut Odds, answer: bool) -> bool {
        self.interval.narrow(odds, answer);
        while let Some(byte) = self.interval.settled_byte() {
            if let Some(place) = self.buffer.get_mut(self.length) {
                *place = byte;
            }
            self.length += 1;
        }
        answer
    }
}

pub struct Reader<'a> {
    bytes: core::slice::Iter<'a, u8>,
    interval: Interval,
    number: u32,
}

impl<'a> Reader<'a> {
    pub fn new(coded: &'a [u8]) -> Self {
        let mut reader = Self {
            bytes: coded.iter(),
            interval: Interval::WHOLE,
            number: 0,
        };
        (0..size_of::<u32>()).for_each(|_| reader.take_byte());
        reader
    }

    fn take_byte(&mut self) {
        self.number = self.number << 8 | self.bytes.next().map_or(0, |&byte| byte.into());
    }
}

impl Coder for Reader<'_> {
    fn decide(&mut self, odds: &mut Odds, _: bool) -> bool {
        let answer = self.number <= self.interval.middle(*odds);
        self.interval.narrow(odds, answer);
        while self.interval.settled_byte().is_some() {
            self.take_byte();
        }
        answer
    }
}
