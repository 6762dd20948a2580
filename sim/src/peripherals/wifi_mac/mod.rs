//! The Wi-Fi MAC, as Espressif's library drives it: transmit queues, address filters, keys, and a
//! list of receive buffers. Espressif does not document it, so the names are ours.

mod beacon_timer;
mod filter;
mod keys;
mod layout;
mod receiver;
#[cfg(test)]
mod tests;
mod timers;

use super::common::descriptor::{self, Descriptor};
use shakedown_cpu::Clock;

use crate::bits::{Field, bit, when};
use crate::interconnect::{Context, Interface, Peripheral, Radio, Reset, Unmodelled};
use crate::meter::RadioMode;
use crate::peripherals::common::Counter;
use crate::radio::Sent;
use crate::radio::wifi::ccmp;
use crate::radio::wifi::frame::{
    self, ACTION, BEACON, Frame, Mac, POWER_MANAGEMENT, PROBE_RESPONSE,
};
use crate::random::Random;
use crate::time::Time;
use beacon_timer::BeaconTimer;
use filter::{SOFT_ACCESS_POINT, STATION};
pub use layout::{
    AddressLayout, BeaconLayout, ESP32_C3, FilterLayout, HeaderLayout, Layout, TimerLayout,
};

const WIDE_CHANNEL: u32 = 0x0400;

/// Which half of a 40 MHz channel is the primary one.
const PRIMARY_HALF: Field = Field(1, 0);
const PRIMARY_ABOVE: u32 = 1;
const PRIMARY_BELOW: std::ops::RangeInclusive<u32> = 2..=3;
const EVENT_TX_DONE: u32 = bit(7);

const INIT_READY: u32 = bit(0);
const TX_WANTS_ACK: u32 = bit(24);
const TX_BUSY: u32 = Field(31, 30).mask();
const TX_START: u32 = bit(31);
const TX_KEY_SLOT: Field = Field(21, 17);
const TX_STATUS: Field = Field(15, 12);
const TX_NO_ACK: u32 = 5;

const QUEUES: usize = 5;
/// Both directions count the check sum's bytes, and neither looks at them.
const FCS: [u8; 4] = [0; 4];
/// The most descriptors that a frame may be spread over.
const MAX_PIECES: usize = 4;
/// From the driver's word to the start of the frame.
const TX_TIME: Time = Time::micros(200);
const CATEGORY_BLOCK_ACK: u8 = 3;

#[derive(Clone, Debug, Default, PartialEq)]
struct Queue {
    control: u32,
    settings: u32,
    result: u32,
    starts_at: Option<Time>,
}

/// A frame on its way to other boards.
#[derive(Clone, Copy, Debug, PartialEq)]
struct InFlight {
    queue: usize,
    sender: Mac,
    until: Time,
}

#[derive(Clone, Debug)]
pub struct WifiMac {
    /// If its noise is the chip's source of random numbers. The stream goes on through resets.
    rng: Option<Random>,
    layout: &'static Layout,
    filter: filter::Filter,
    keys: keys::Keys,
    receiver: receiver::Receiver,
    timers: timers::Timers,
    beacon_timer: Option<BeaconTimer>,
    wide_channel: u32,
    events: u32,
    complete: u32,
    init: u32,
    queues: [Queue; QUEUES],
    flight: Option<InFlight>,
    /// Its last frame told the access point that it would sleep between beacons. It receives all
    /// the same, so only the meter takes note.
    dozes: bool,
}

fn queue_at(offset: u32, (first, stride): (u32, u32)) -> Option<usize> {
    let distance = first
        .checked_sub(offset)
        .filter(|distance| distance % stride == 0)?;
    Some((distance / stride) as usize).filter(|&queue| queue < QUEUES)
}

/// The frame that a queue's descriptors hold.
fn gather(layout: &Layout, control: u32, cx: &Context) -> Option<Vec<u8>> {
    let (mut bytes, mut address) = (Vec::new(), descriptor::linked(control, cx.memory));
    for _ in 0..MAX_PIECES {
        let descriptor = Descriptor::read_with_width(cx.memory, address, layout.descriptor_width)?;
        bytes.extend(descriptor.data(cx.memory)?);
        if descriptor.is_last() || descriptor.next == 0 {
            break;
        }
        address = descriptor.next;
    }
    bytes.truncate(bytes.len().checked_sub(FCS.len())?);
    Some(bytes.get(layout.tx_header..)?.to_vec())
}

/// Aggregated frames are not modelled, so no request for them gets through.
fn is_about_aggregation(frame: Frame) -> bool {
    let body = if frame.is_protected() {
        ccmp::data(frame)
    } else {
        Some(frame.body())
    };
    frame.kind() == ACTION && body.and_then(<[u8]>::first) == Some(&CATEGORY_BLOCK_ACK)
}

impl Default for WifiMac {
    fn default() -> Self {
        Self::new(&ESP32_C3)
    }
}

impl WifiMac {
    pub fn new(layout: &'static Layout) -> Self {
        Self {
            rng: None,
            layout,
            filter: filter::Filter::new(&layout.filter),
            keys: Default::default(),
            receiver: Default::default(),
            timers: Default::default(),
            beacon_timer: layout.beacon_timer.as_ref().map(BeaconTimer::new),
            wide_channel: 0,
            events: 0,
            complete: 0,
            init: 0,
            queues: Default::default(),
            flight: None,
            dozes: false,
        }
    }

    pub fn with_rng(random: Random) -> Self {
        Self {
            rng: Some(random),
            ..Self::default()
        }
    }

    /// The channel on which it meets others.
    fn primary_channel(&self, cx: &Context) -> u8 {
        let centre = (self.layout.channel)(cx);
        match PRIMARY_HALF.of(self.wide_channel) {
            PRIMARY_ABOVE => centre + 2,
            half if PRIMARY_BELOW.contains(&half) => centre.saturating_sub(2),
            _ => centre,
        }
    }

    fn accept(&mut self, channel: u8, bytes: &[u8], cx: &mut Context) {
        let acknowledged = frame::acknowledged(bytes);
        if let Some(flight) = self
            .flight
            .take_if(|flight| Some(flight.sender) == acknowledged)
        {
            self.finish(flight.queue, true);
        }
        let Some(frame) = Frame::parse(bytes).filter(|_| self.receiver.is_enabled()) else {
            return;
        };
        let interfaces = self.filter.interfaces(frame);
        if interfaces != 0 && !frame::is_group(frame.receiver()) {
            let acknowledgement = frame::acknowledgement(frame.transmitter());
            cx.outside.transmit(cx.now, channel, &acknowledgement);
        }
        if frame.kind() == BEACON
            && self.filter.is_bssid(STATION, frame.bssid())
            && let Some(&stamp) = frame.body().first_chunk()
        {
            self.timers.set(STATION, u64::from_le_bytes(stamp), cx.now);
            if let Some(timer) = &mut self.beacon_timer
                && (timer.layout.shares_radio)(cx)
            {
                timer.start(u64::from_le_bytes(stamp), cx.now);
            }
        }
        // What is not ours, or cannot be read, only the sniffer gets.
        let clear = (interfaces != 0).then(|| self.incoming(frame)).flatten();
        let destinations = when(clear.is_some(), interfaces) | self.filter.sniffer();
        let bytes = clear.as_deref().unwrap_or(bytes);
        if destinations != 0
            && self
                .receiver
                .store(self.layout, destinations, channel, bytes, cx)
                .is_some()
        {
            self.events |= self.layout.received_event;
        }
    }

    fn incoming(&self, frame: Frame) -> Option<Vec<u8>> {
        let clear = match frame.is_protected() {
            true => self.keys.decrypt(frame)?,
            false => frame.bytes().to_vec(),
        };
        (!is_about_aggregation(Frame::parse(&clear)?)).then_some(clear)
    }

    fn outgoing(&self, queue: usize, cx: &Context) -> Option<Vec<u8>> {
        let Queue {
            control, settings, ..
        } = self.queues[queue];
        let mut bytes = gather(self.layout, control, cx)?;
        match Frame::parse(&bytes) {
            Some(frame) if frame.is_protected() => {
                let encrypted = self.keys.encrypt(frame, TX_KEY_SLOT.of(settings) as usize);
                return encrypted.or(Some(bytes));
            }
            Some(frame) if matches!(frame.kind(), BEACON | PROBE_RESPONSE) => {
                let (start, stamp) = (
                    frame.header().len(),
                    self.timers.get(SOFT_ACCESS_POINT, cx.now),
                );
                *bytes[start..].first_chunk_mut()? = stamp.to_le_bytes();
            }
            _ => {}
        }
        Some(bytes)
    }

    fn finish(&mut self, index: usize, acknowledged: bool) {
        let queue = &mut self.queues[index];
        let lost = !acknowledged && queue.control & TX_WANTS_ACK != 0;
        queue.result = when(lost, TX_STATUS.with(TX_NO_ACK));
        queue.control &= !TX_BUSY;
        self.complete |= 1 << index;
        self.events |= EVENT_TX_DONE;
    }

    fn control(&mut self, index: usize, value: u32, now: Time) {
        let queue = &mut self.queues[index];
        let was_started = std::mem::replace(&mut queue.control, value) & TX_START != 0;
        if value & TX_START == 0 {
            queue.starts_at = None;
            self.flight.take_if(|flight| flight.queue == index);
        } else if !was_started {
            queue.starts_at = Some(now + TX_TIME);
        }
    }

    fn report_to_meter(&self, cx: &mut Context) {
        let radio = match (self.receiver.is_enabled(), self.dozes) {
            (false, _) => RadioMode::Off,
            (true, true) => RadioMode::Dozing,
            (true, false) => RadioMode::Listening,
        };
        if let Some(meter) = cx.outside.meter() {
            meter.set_radio(cx.now, radio);
        }
    }

    /// A register that only holds what was written.
    fn plain(&mut self, offset: u32) -> Result<&mut u32, Unmodelled> {
        Ok(match offset {
            filter::ADDRESSES..filter::ADDRESSES_END | filter::POLICY..filter::POLICY_END => {
                self.filter.register(offset)
            }
            WIDE_CHANNEL => &mut self.wide_channel,
            _ if let Some(register) = self.keys.register(offset, self.layout.key_table) => register,
            _ => {
                &mut self.queues[queue_at(offset, self.layout.tx_settings).ok_or(Unmodelled)?]
                    .settings
            }
        })
    }
}

impl Peripheral for WifiMac {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        let layout = self.layout;
        Ok(match offset {
            _ if let Some(offset) = layout.rx_register(offset) => {
                self.receiver.read(offset, layout.link_base)
            }
            _ if Some(offset) == layout.rx_last_address => {
                self.receiver.read(receiver::LAST, cx.memory.dma_base())
            }
            _ if offset == layout.events => self.events,
            _ if offset == layout.tx_complete => self.complete,
            _ if offset == layout.events_clear() || offset == layout.tx_complete_clear() => 0,
            _ if offset == layout.init => self.init | INIT_READY,
            _ if offset == layout.microseconds => cx.now.as_micros() as u32,
            _ if Some(offset) == layout.noise => {
                let mut noise = Random::new(cx.now.0 ^ self.filter.own_address());
                self.rng.as_mut().unwrap_or(&mut noise).next_u64() as u32
            }
            _ if let Some(value) = self.beacon_timer.as_ref().and_then(|it| it.read(offset)) => {
                value
            }
            _ if let Some(value) = self.timers.read(&layout.timers, offset) => value,
            _ if let Some(queue) = queue_at(offset, layout.tx_control) => {
                self.queues[queue].control
            }
            _ if let Some(queue) = queue_at(offset, layout.tx_result) => self.queues[queue].result,
            _ => *self.plain(offset)?,
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        let layout = self.layout;
        match offset {
            _ if let Some(offset) = layout.rx_register(offset) => {
                self.receiver.write(offset, value);
                self.dozes &= self.receiver.is_enabled();
                self.report_to_meter(cx);
            }
            _ if offset == layout.events_clear() => self.events &= !value,
            _ if offset == layout.tx_complete_clear() => self.complete &= !value,
            _ if offset == layout.init => self.init = value,
            _ if let Some(timer) = &mut self.beacon_timer
                && timer.read(offset).is_some() =>
            {
                timer.write(offset, value, self.timers.get(STATION, cx.now), cx.now)
            }
            _ if self.timers.read(&layout.timers, offset).is_some() => {
                self.timers.write(&layout.timers, offset, value, cx.now)
            }
            _ if let Some(queue) = queue_at(offset, layout.tx_control) => {
                self.control(queue, value, cx.now)
            }
            _ => {
                *self.plain(offset)? = value;
                if self.filter.listens_to_boards() {
                    cx.outside.expect_frames(cx.now);
                }
            }
        }
        Ok(())
    }

    fn is_volatile(&self, offset: u32) -> bool {
        offset == self.layout.microseconds || Some(offset) == self.layout.noise
    }

    fn running_count(&self, offset: u32, at: Time) -> Option<Clock> {
        (offset == self.layout.microseconds).then(|| {
            let mut microseconds = Counter::default();
            microseconds.set_tick(Some(Time::micros(1)), Time::ZERO);
            microseconds.at(at)
        })
    }

    fn interrupts(&self) -> u32 {
        let is_beacon_due = self
            .beacon_timer
            .as_ref()
            .is_some_and(BeaconTimer::interrupts);
        when(self.events != 0, bit(0)) | when(is_beacon_due, bit(1))
    }

    fn next_event(&self) -> Time {
        let sends = match self.flight {
            Some(flight) => flight.until,
            None => self
                .queues
                .iter()
                .filter_map(|queue| queue.starts_at)
                .fold(Time::NEVER, Time::min),
        };
        (self.beacon_timer.as_ref()).map_or(sends, |timer| timer.next_event().min(sends))
    }

    fn reset(&mut self, _: Reset, cx: &mut Context) {
        *self = Self {
            rng: self.rng.take(),
            ..Self::new(self.layout)
        };
        self.report_to_meter(cx);
    }

    fn update(&mut self, cx: &mut Context) {
        if let Some(timer) = &mut self.beacon_timer {
            timer.update(self.timers.get(STATION, cx.now), cx.now);
        }
        let channel = self.primary_channel(cx);
        if let Some(flight) = self.flight.take_if(|flight| flight.until <= cx.now) {
            self.finish(flight.queue, false);
        }
        for queue in 0..QUEUES {
            let is_due = |at: &mut Time| *at <= cx.now && self.flight.is_none();
            if self.queues[queue].starts_at.take_if(is_due).is_none() {
                continue;
            }
            let bytes = self.outgoing(queue, cx).unwrap_or_default();
            self.dozes = Frame::parse(&bytes).is_some_and(|it| it.flags() & POWER_MANAGEMENT != 0);
            self.report_to_meter(cx);
            match (
                cx.outside.transmit(cx.now, channel, &bytes),
                Frame::parse(&bytes),
            ) {
                (Sent::Until(until), Some(frame)) => {
                    self.flight = Some(InFlight {
                        queue,
                        sender: frame.transmitter(),
                        until,
                    });
                }
                (sent, _) => self.finish(queue, sent == Sent::Acknowledged),
            }
        }
    }

    fn wakes(&self) -> bool {
        self.interrupts() != 0
    }

    fn interface(&mut self) -> Option<Interface<'_>> {
        Some(Interface::Radio(self))
    }
}

impl Radio for WifiMac {
    fn receive(&mut self, channel: u8, frame: &[u8], cx: &mut Context) {
        if channel == self.primary_channel(cx) {
            self.accept(channel, frame, cx);
        }
    }
}
