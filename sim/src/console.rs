//! Joins UART0 and the USB port into one stream.
//!
//! The ROM and ESP-IDF write each byte to one port and then to the other. So a byte is dropped if
//! it repeats the byte just before it, on the other port.

use std::collections::VecDeque;

use crate::chip::Port;
use crate::time::Time;

#[derive(Clone, Debug, Default)]
pub struct Console {
    /// Bytes in the order written, with the time at which each arrives.
    under_way: VecDeque<(Time, u8)>,
    /// The last byte, unless it was itself a repeat.
    unpaired: Option<(Port, u8)>,
}

impl Console {
    pub fn write(&mut self, port: Port, byte: u8, arrives: Time) {
        if self
            .unpaired
            .take()
            .is_some_and(|(other, last)| other != port && last == byte)
        {
            return;
        }
        self.unpaired = Some((port, byte));
        let not_before = self.under_way.back().map_or(Time::ZERO, |&(at, _)| at);
        self.under_way.push_back((arrives.max(not_before), byte));
    }

    /// Adds bytes that came through neither port.
    pub fn insert(&mut self, bytes: &[u8], now: Time) {
        let at = self.under_way.back().map_or(now, |&(at, _)| at.max(now));
        self.under_way.extend(bytes.iter().map(|&byte| (at, byte)));
    }

    pub fn next_event(&self) -> Time {
        self.under_way.front().map_or(Time::NEVER, |&(at, _)| at)
    }

    /// The next byte, if it has arrived.
    pub fn read(&mut self, now: Time) -> Option<u8> {
        self.under_way
            .pop_front_if(|(at, _)| *at <= now)
            .map(|(_, byte)| byte)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Port::{Uart0, Usb};

    fn joined(writes: impl IntoIterator<Item = (Port, u8)>) -> Vec<u8> {
        let mut console = Console::default();
        writes
            .into_iter()
            .for_each(|(port, byte)| console.write(port, byte, Time::ZERO));
        std::iter::from_fn(|| console.read(Time::ZERO)).collect()
    }

    #[test]
    fn text_on_both_ports_comes_once_with_its_double_letters() {
        assert_eq!(
            joined(
                b"boot"
                    .iter()
                    .flat_map(|&byte| [(Uart0, byte), (Usb, byte)])
            ),
            b"boot"
        );
    }

    #[test]
    fn different_text_on_each_port_comes_whole() {
        let on = |port, text: &'static [u8]| text.iter().map(move |&byte| (port, byte));
        assert_eq!(
            joined(on(Uart0, b"hello\n").chain(on(Usb, b"hi\n"))),
            b"hello\nhi\n"
        );
    }
}
