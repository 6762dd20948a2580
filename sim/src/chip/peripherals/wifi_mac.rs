//! The Wi-Fi MAC, as Espressif's library drives it: transmit queues and a list of receive buffers.
//!
//! Espressif does not document it, so the names are ours. Acknowledgements and retries are not
//! frames here: a transmission is simply reported as acknowledged or not.

use super::descriptor::{self, Descriptor, LINK_ADDRESS};
use super::{Context, Peripheral, Unmodelled, word_index};
use crate::bits::{Field, bit, when, word_bytes};
use crate::time::Time;

const STATION_ADDRESS: u32 = 0x0040;
const STATION_ADDRESS_END: u32 = 0x0048;
const RX_CONTROL: u32 = 0x0084;
const RX_BASE: u32 = 0x0088;
const RX_NEXT: u32 = 0x008c;
const RX_LAST: u32 = 0x0090;
const EVENTS: u32 = 0x0c3c;
const EVENTS_CLEAR: u32 = 0x0c40;
const TX_COMPLETE_CLEAR: u32 = 0x0cac;
const TX_COMPLETE: u32 = 0x0cb0;
const INIT: u32 = 0x0d14;
/// Those of queue 0. The other queues' lie below.
const TX_CONTROL: (u32, u32) = (0x0d08, 8);
const TX_RESULT: (u32, u32) = (0x1320, 76);
const MICROSECONDS: u32 = 0x2000;

const RX_RELOAD: u32 = bit(0);
const RX_ENABLE: u32 = bit(31);
const EVENT_TX_DONE: u32 = bit(7);
const EVENT_RX: u32 = bit(14);
const INIT_READY: u32 = bit(0);
const TX_WANTS_ACK: u32 = bit(24);
const TX_BUSY: u32 = Field(31, 30).mask();
const TX_START: u32 = bit(31);
const TX_STATUS: Field = Field(15, 12);
const TX_NO_ACK: u32 = 5;

/// The words of the header that precedes a received frame, and their fields.
const HEADER_WORDS: usize = 12;
const RSSI: Field = Field(7, 0);
const FOR_STATION: u32 = bit(28);
const CHANNEL: Field = Field(19, 16);
const NOISE_FLOOR: Field = Field(7, 0);
const FRAME_LENGTH: Field = Field(11, 0);
const SIGNAL_DBM: i32 = -50;
const NOISE_DBM: i32 = -96;

const QUEUES: usize = 5;
/// Both directions count the check sum's bytes, and neither looks at them.
const FCS: [u8; 4] = [0; 4];
const RECEIVER: std::ops::Range<usize> = 4..10;
const GROUP_ADDRESS: u8 = 1;
/// Contention, the frame and its acknowledgement.
const TX_TIME: Time = Time::micros(200);

#[derive(Clone, Debug, Default, PartialEq)]
struct Queue {
    control: u32,
    result: u32,
    sent_at: Option<Time>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WifiMac {
    address: [u32; 2],
    rx_control: u32,
    rx_base: u32,
    /// The low bits of descriptors' addresses; zero for none.
    rx_next: u32,
    rx_last: u32,
    events: u32,
    complete: u32,
    init: u32,
    queues: [Queue; QUEUES],
}

fn queue_at(offset: u32, (first, stride): (u32, u32)) -> Option<usize> {
    let distance = first
        .checked_sub(offset)
        .filter(|distance| distance % stride == 0)?;
    Some((distance / stride) as usize).filter(|&queue| queue < QUEUES)
}

impl WifiMac {
    pub fn interrupts(&self) -> u32 {
        (self.events != 0).into()
    }

    pub fn next_event(&self) -> Time {
        let times = self.queues.iter().filter_map(|queue| queue.sent_at);
        times.fold(Time::NEVER, Time::min)
    }

    pub fn advance(&mut self, channel: u8, cx: &mut Context) {
        for (index, queue) in self.queues.iter_mut().enumerate() {
            if queue.sent_at.take_if(|at| *at <= cx.now).is_none() {
                continue;
            }
            let frame = Descriptor::read(cx.memory, descriptor::linked(queue.control))
                .and_then(|descriptor| descriptor.data(cx.memory))
                .and_then(|data| data.get(..data.len().checked_sub(FCS.len())?));
            let heard = frame.is_some_and(|frame| cx.outside.transmit(cx.now, channel, frame));
            let lost = !heard && queue.control & TX_WANTS_ACK != 0;
            queue.result = when(lost, TX_STATUS.with(TX_NO_ACK));
            queue.control &= !TX_BUSY;
            self.complete |= 1 << index;
            self.events |= EVENT_TX_DONE;
        }
    }

    /// A frame for which the driver has no buffer ready is dropped.
    pub fn receive(&mut self, channel: u8, frame: &[u8], cx: &mut Context) {
        let wanted = frame.get(RECEIVER).is_some_and(|receiver| {
            let ours = word_bytes(&self.address).take(receiver.len());
            receiver[0] & GROUP_ADDRESS != 0 || ours.eq(receiver.iter().copied())
        });
        if wanted && self.rx_control & RX_ENABLE != 0 && self.rx_next != 0 {
            self.store(channel, frame, cx);
        }
    }

    fn store(&mut self, channel: u8, frame: &[u8], cx: &mut Context) -> Option<()> {
        let mut header = [0; HEADER_WORDS];
        header[0] = FOR_STATION | RSSI.with(SIGNAL_DBM as u32);
        header[2] = CHANNEL.with(channel.into());
        header[3] = cx.now.as_micros() as u32;
        header[5] = NOISE_FLOOR.with(NOISE_DBM as u32);
        header[11] = FRAME_LENGTH.with((frame.len() + FCS.len()) as u32);
        let bytes: Vec<u8> = word_bytes(&header)
            .chain(frame.iter().copied())
            .chain(FCS)
            .collect();

        let descriptor = Descriptor::read(cx.memory, descriptor::linked(self.rx_next))
            .filter(|descriptor| descriptor.size() >= bytes.len())?;
        cx.memory.write(descriptor.buffer, &bytes)?;
        descriptor.filled(bytes.len(), true).write_back(cx.memory)?;
        (self.rx_last, self.rx_next) = (self.rx_next, LINK_ADDRESS.of(descriptor.next));
        self.events |= EVENT_RX;
        Some(())
    }
}

impl Peripheral for WifiMac {
    fn read(&mut self, offset: u32, now: Time) -> Result<u32, Unmodelled> {
        Ok(match offset {
            STATION_ADDRESS..STATION_ADDRESS_END => {
                self.address[word_index(offset, STATION_ADDRESS)]
            }
            RX_CONTROL => self.rx_control,
            RX_BASE => self.rx_base,
            RX_NEXT => self.rx_next,
            RX_LAST => self.rx_last,
            EVENTS => self.events,
            TX_COMPLETE => self.complete,
            EVENTS_CLEAR | TX_COMPLETE_CLEAR => 0,
            INIT => self.init | INIT_READY,
            MICROSECONDS => now.as_micros() as u32,
            _ => match queue_at(offset, TX_CONTROL) {
                Some(queue) => self.queues[queue].control,
                None => self.queues[queue_at(offset, TX_RESULT).ok_or(Unmodelled)?].result,
            },
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            STATION_ADDRESS..STATION_ADDRESS_END => {
                self.address[word_index(offset, STATION_ADDRESS)] = value;
            }
            RX_CONTROL => self.rx_control = value & !RX_RELOAD,
            RX_BASE => (self.rx_base, self.rx_next) = (value, LINK_ADDRESS.of(value)),
            EVENTS_CLEAR => self.events &= !value,
            TX_COMPLETE_CLEAR => self.complete &= !value,
            INIT => self.init = value,
            _ => {
                let queue = &mut self.queues[queue_at(offset, TX_CONTROL).ok_or(Unmodelled)?];
                queue.control = value;
                queue.sent_at =
                    (value & TX_START != 0).then(|| queue.sent_at.unwrap_or(cx.now + TX_TIME));
            }
        }
        Ok(())
    }

    fn is_volatile(&self, offset: u32) -> bool {
        offset == MICROSECONDS
    }
}

#[cfg(test)]
mod tests {
    use super::super::rig::{RAM, Rig};
    use super::*;

    const DATA: u32 = RAM + 0x100;

    #[test]
    fn unanswered_frame_completes_with_no_ack() {
        let mut rig = Rig::new(WifiMac::default());
        rig.poke(RAM, &[7 << 12, DATA, 0]);
        rig.memory.write(DATA, b"abcJUNK").unwrap();
        rig.write(
            TX_CONTROL.0 - 16,
            TX_START | TX_WANTS_ACK | LINK_ADDRESS.of(RAM),
        );
        rig.now = rig.block.next_event();
        rig.with(|mac, cx| mac.advance(6, cx));
        assert_eq!(rig.outside.frames, [b"abc"]);
        assert_eq!(
            [rig.read(EVENTS), rig.read(TX_COMPLETE)],
            [EVENT_TX_DONE, bit(2)]
        );
        assert_eq!(TX_STATUS.of(rig.read(TX_RESULT.0 - 2 * 76)), TX_NO_ACK);
    }

    #[test]
    fn only_frames_for_the_station_are_stored_and_only_while_there_are_buffers() {
        let mut rig = Rig::new(WifiMac::default());
        rig.poke(RAM, &[1600, DATA, 0]);
        rig.write(STATION_ADDRESS, 0x0403_0200);
        rig.write(STATION_ADDRESS + 4, 0x0605);
        rig.write(RX_BASE, RAM);
        rig.write(RX_CONTROL, RX_ENABLE);
        let to = |last, tag| [tag, 0, 0, 0, 0, 2, 3, 4, 5, last];
        for frame in [to(7, 1), to(6, 2), to(6, 3)] {
            rig.with(|mac, cx| mac.receive(6, &frame, cx));
        }
        assert_eq!(rig.memory.read(DATA + 48, 10).unwrap(), to(6, 2));
        assert_eq!(
            [rig.read(RX_LAST), rig.read(RX_NEXT)],
            [LINK_ADDRESS.of(RAM), 0]
        );
    }
}
