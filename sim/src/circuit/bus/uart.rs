//! A part's side of a serial line, bit by bit, lowest bit first.

use std::collections::VecDeque;

use crate::time::Time;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parity {
    None,
    Even,
    Odd,
}

#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub bit: Time,
    pub data_bits: u32,
    pub parity: Parity,
    pub stop_bits: u32,
}

impl Format {
    pub const MAX_BAUD: u32 = 10_000_000;

    /// 8N1.
    pub fn at(baud: u32) -> Self {
        Self {
            bit: Time::hertz(baud.into()),
            data_bits: u8::BITS,
            parity: Parity::None,
            stop_bits: 1,
        }
    }

    /// The place of the first stop bit. That of the start bit is 0.
    fn stop(self) -> u32 {
        1 + self.data_bits + u32::from(self.parity != Parity::None)
    }

    fn data(self, bits: u32) -> u32 {
        bits & !(u32::MAX << self.data_bits)
    }

    /// A frame's levels, up to its first stop bit.
    fn encode(self, byte: u8) -> u32 {
        let data = self.data(byte.into());
        let parity = match self.parity {
            Parity::None => 0,
            Parity::Even => data.count_ones() % 2,
            Parity::Odd => 1 - data.count_ones() % 2,
        };
        data << 1 | parity << (1 + self.data_bits) | 1 << self.stop()
    }
}

#[derive(Clone, Debug)]
pub struct Sender {
    format: Format,
    /// The first is on the line.
    bytes: VecDeque<u8>,
    place: u32,
    bit_ends: Time,
}

impl Sender {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            bytes: VecDeque::new(),
            place: 0,
            bit_ends: Time::NEVER,
        }
    }

    pub fn is_busy(&self) -> bool {
        !self.bytes.is_empty()
    }

    /// An idle line stays high for one more bit, so that a receiver sees the first start bit even
    /// right after power-on.
    pub fn send(&mut self, bytes: &[u8], now: Time) {
        if !self.is_busy() && !bytes.is_empty() {
            (self.place, self.bit_ends) = (0, now + self.format.bit);
        }
        self.bytes.extend(bytes);
    }

    /// Tells whether the last byte has just ended.
    pub fn advance(&mut self, now: Time) -> bool {
        while self.bit_ends <= now {
            self.bit_ends += self.format.bit;
            self.place += 1;
            if self.place > self.format.stop() + self.format.stop_bits {
                self.place = 1;
                self.bytes.pop_front();
                if !self.is_busy() {
                    self.bit_ends = Time::NEVER;
                    return true;
                }
            }
        }
        false
    }

    pub fn is_high(&self) -> bool {
        let bit = self.place.checked_sub(1);
        match (self.bytes.front(), bit) {
            (Some(&byte), Some(bit)) if bit < self.format.stop() => {
                self.format.encode(byte) >> bit & 1 != 0
            }
            _ => true,
        }
    }

    pub fn next_event(&self) -> Time {
        self.bit_ends
    }
}

#[derive(Debug, PartialEq)]
pub enum Received {
    Byte(u8),
    /// Its parity or its stop bit is wrong.
    BadFrame,
}

#[derive(Clone, Copy, Debug)]
struct Frame {
    began: Time,
    levels: u32,
    sampled: u32,
}

#[derive(Clone, Debug)]
pub struct Receiver {
    format: Format,
    /// Until the line has been seen high, no start bit counts.
    is_high: bool,
    frame: Option<Frame>,
}

impl Receiver {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            is_high: false,
            frame: None,
        }
    }

    fn middle(format: Format, frame: &Frame, place: u32) -> Time {
        frame.began + format.bit * place.into() + Time(format.bit.0 / 2)
    }

    pub fn update(&mut self, is_high: bool, now: Time) -> Option<Received> {
        let received = self.sample(now);
        if std::mem::replace(&mut self.is_high, is_high) && !is_high {
            self.frame.get_or_insert(Frame {
                began: now,
                levels: 0,
                sampled: 0,
            });
        } else if is_high {
            // A spike is no start bit.
            self.frame.take_if(|frame| frame.sampled == 0);
        }
        received
    }

    /// The bits whose middle has passed saw the line as it last was.
    fn sample(&mut self, now: Time) -> Option<Received> {
        let (frame, format) = (self.frame.as_mut()?, self.format);
        while frame.sampled <= format.stop() {
            if Self::middle(format, frame, frame.sampled) > now {
                return None;
            }
            frame.levels |= u32::from(self.is_high) << frame.sampled;
            frame.sampled += 1;
        }
        let levels = self.frame.take()?.levels;
        let byte = format.data(levels >> 1) as u8;
        match levels {
            // A break, or a pin that is being set up.
            0 => None,
            _ if levels == format.encode(byte) => Some(Received::Byte(byte)),
            _ => Some(Received::BadFrame),
        }
    }

    pub fn next_event(&self) -> Time {
        let end = |frame| Self::middle(self.format, &frame, self.format.stop());
        self.frame.map_or(Time::NEVER, end)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn carry(bytes: &[u8], sent_as: Format, heard_as: Format) -> Vec<Received> {
        let (mut sender, mut receiver) = (Sender::new(sent_as), Receiver::new(heard_as));
        let (mut now, mut received) = (Time::ZERO, Vec::new());
        sender.send(bytes, now);
        while now != Time::NEVER {
            sender.advance(now);
            received.extend(receiver.update(sender.is_high(), now));
            now = sender.next_event().min(receiver.next_event());
        }
        received
    }

    #[test]
    fn a_frame_has_a_start_bit_the_lowest_bit_first_its_parity_and_a_stop_bit() {
        let format = Format {
            parity: Parity::Even,
            ..Format::at(1000)
        };
        let (mut sender, mut levels) = (Sender::new(format), String::new());
        sender.send(b"C", Time::ZERO);
        while sender.is_busy() {
            levels.push(if sender.is_high() { '1' } else { '0' });
            sender.advance(sender.next_event());
        }
        assert_eq!(levels, ["1", "0", "11000010", "1", "1"].concat());
    }

    #[test]
    fn another_parity_is_a_bad_frame() {
        let [even, odd] = [Parity::Even, Parity::Odd].map(|parity| Format {
            parity,
            ..Format::at(9600)
        });
        assert_eq!(carry(b"a", even, odd), [Received::BadFrame]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(100))]

        #[test]
        fn bytes_arrive_in_any_format_though_the_clocks_differ_by_two_percent(
            bytes in prop::collection::vec(any::<u8>(), 0..20),
            data_bits in 5..=8_u32,
            parity in prop::sample::select(&[Parity::None, Parity::Even, Parity::Odd][..]),
            stop_bits in 1..=2_u32,
            baud in 9408..9792_u32,
        ) {
            let at = |baud| Format { data_bits, parity, stop_bits, ..Format::at(baud) };
            let expected = bytes.iter().map(|byte| Received::Byte(byte & u8::MAX >> (8 - data_bits)));
            prop_assert_eq!(carry(&bytes, at(baud), at(9600)), Vec::from_iter(expected));
        }
    }
}
