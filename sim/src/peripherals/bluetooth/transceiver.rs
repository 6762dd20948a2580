//! What every kind of event does with the radio and with descriptors.

use shakedown_ble::air::{Packet, Phy, T_IFS};

use super::clock::{SLOT, Stamp};
use super::exchange::{Structure, cs, descriptor, et};
use super::registers::{BUFFER_SIZE, CURRENTRXDESCPTR, RADIOTXRXTIM, RFRXTMDA, RXBUFSIZE};
use super::{Core, interrupts};
use crate::bits::Field;
use crate::interconnect::Context;
use crate::radio::ble::{Flight, Window};
use crate::time::Time;

pub const IFS: Time = Time::micros(T_IFS.as_micros() as u64);
/// By how much the specification lets an answer be early or late.
const JITTER: Time = Time::micros(2);
/// By the value of a rate field, with the microseconds up to the end of the access address.
const RATES: [(Phy, u64); 4] = [
    (Phy::Le1M, 40),
    (Phy::Le2M, 24),
    (Phy::CodedS8, 336),
    (Phy::CodedS2, 336),
];
const CRC: Field = Field(23, 0);

/// What an event waits for. Each but the end makes it proceed.
#[derive(Clone, Copy, Debug)]
pub enum Next {
    Listen(Window),
    Wait(Time),
    End(Time),
}

/// What every event keeps.
#[derive(Clone)]
pub struct Progress {
    control: Structure,
    pub start: Time,
    /// It begins nothing new after this.
    limit: Time,
    /// Descriptors that it has given to the driver.
    sent: u32,
    received: u32,
    /// Once it has gone from the primary advertising channels to a data channel.
    auxiliary_phy: Option<Phy>,
}

impl Progress {
    pub fn new(control: Structure, start: Time, cx: &Context) -> Self {
        Self {
            control,
            start,
            limit: match control.get(cs::MAXEVTIME, cx) {
                0 => Time::NEVER,
                slots => start + SLOT * slots.into(),
            },
            sent: 0,
            received: 0,
            auxiliary_phy: None,
        }
    }

    pub fn write_counts(&self, cx: &mut Context) {
        let [sent, received] = [self.sent, self.received].map(|it| it.min(u8::MAX.into()));
        let counts = cs::TXDESCCNT.with(sent) | cs::RXDESCCNT.with(received);
        self.control.set(cs::TXRXDESCCNT, counts, cx);
    }
}

/// An event at one instant.
pub struct Transceiver<'a, 'b> {
    /// The exact time.
    pub now: Time,
    pub start: Time,
    pub limit: Time,
    pub control: Structure,
    pub core: &'a mut Core,
    pub cx: &'a mut Context<'b>,
    progress: &'a mut Progress,
}

impl<'a, 'b> Transceiver<'a, 'b> {
    pub fn new(
        now: Time,
        progress: &'a mut Progress,
        core: &'a mut Core,
        cx: &'a mut Context<'b>,
    ) -> Self {
        Self {
            now,
            start: progress.start,
            limit: progress.limit,
            control: progress.control,
            core,
            cx,
            progress,
        }
    }

    /// Of the control structure.
    pub fn field(&self, at: u32, field: Field) -> u32 {
        self.control.field(at, field, self.cx)
    }

    pub fn has(&self, at: u32, bits: u32) -> bool {
        self.control.has(at, bits, self.cx)
    }

    pub fn phy(&self, rate: Field) -> Phy {
        let own = || RATES[self.field(cs::THRCNTL_RATECNTL, rate) as usize].0;
        self.progress.auxiliary_phy.unwrap_or_else(own)
    }

    pub fn leave_primary_channels(&mut self, rate: u32) {
        self.progress.auxiliary_phy = Some(RATES[rate as usize % RATES.len()].0);
    }

    pub fn has_left_primary(&self) -> bool {
        self.progress.auxiliary_phy.is_some()
    }

    /// Settles a packet, [`IFS`] or more before its start. Returns its end.
    pub fn send(&mut self, start: Time, channel: u8, pdu: Vec<u8>, clear: Option<Vec<u8>>) -> Time {
        let packet = Packet {
            channel,
            access_address: self.control.word(cs::SYNCWORD, self.cx),
            crc_init: CRC.of(self.control.word(cs::CRCINIT, self.cx)),
            phy: self.phy(cs::TXRATE),
            pdu,
        };
        let airtime = packet.airtime().into();
        if let Some(meter) = self.cx.outside.meter() {
            meter.send(self.cx.now, airtime);
        }
        if let Some(air) = self.cx.outside.air() {
            air.send(self.cx.now, start, packet, clear);
        }
        start + airtime
    }

    pub fn listen(&self, channel: u8, from: Time, until: Time) -> Next {
        Next::Listen(Window {
            channel,
            access_address: self.control.word(cs::SYNCWORD, self.cx),
            crc_init: CRC.of(self.control.word(cs::CRCINIT, self.cx)),
            phy: self.phy(cs::RXRATE),
            from,
            until,
        })
    }

    /// For the answer to a packet that ends then.
    pub fn await_answer(&self, channel: u8, end: Time) -> Next {
        self.listen(channel, end + IFS - JITTER, end + IFS + JITTER)
    }

    /// The end of the window with which the event opens.
    pub fn first_window_end(&self) -> Time {
        self.start
            + match self.control.get(cs::RXWINCNTL, self.cx) {
                slots if slots & et::IN_SLOTS != 0 => SLOT * (slots & !et::IN_SLOTS).into(),
                half => Time::micros(2) * half.into(),
            }
    }

    pub fn tx_descriptor(&self) -> Option<Structure> {
        (self.core.memory).follow(self.control.get(cs::TXDESCPTR, self.cx))
    }

    pub fn next_descriptor(&self, after: Structure) -> Option<Structure> {
        (self.core.memory).follow(after.field(descriptor::CNTL, descriptor::NEXTPTR, self.cx))
    }

    /// The first byte of the PDU that a descriptor gives, and its length.
    pub fn header(&self, of: Structure) -> (u8, usize) {
        let [flags, length] = of.array(descriptor::TXPH, self.cx);
        (flags, length.into())
    }

    pub fn data(&self, of: Structure, size: usize) -> Vec<u8> {
        let buffer = (self.core.memory).follow(of.get(descriptor::TXDATAPTR, self.cx));
        buffer.map_or_else(|| vec![0; size], |it| it.bytes(0, size, self.cx))
    }

    /// Gives the driver a descriptor whose packet has been sent.
    pub fn release(&mut self, sent: Structure) {
        sent.modify(descriptor::CNTL, descriptor::DONE, u32::MAX, self.cx);
        self.progress.sent += 1;
        self.interrupt_at(cs::TXTHR, self.progress.sent, interrupts::TX);
    }

    /// Gives the driver a packet, with this for its payload. Fails if no descriptor is free.
    pub fn store(
        &mut self,
        flight: &Flight,
        payload: &[u8],
        status: u32,
        entry: u32,
    ) -> Option<()> {
        let (core, cx, packet) = (&mut *self.core, &mut *self.cx, &flight.packet);
        let free = core.memory.follow(core.registers[CURRENTRXDESCPTR]);
        let free = free.filter(|it| !it.has(descriptor::CNTL, descriptor::DONE, cx))?;
        let fits = payload.len() <= core.registers.field(RXBUFSIZE, BUFFER_SIZE) as usize;
        let buffer = core.memory.follow(free.get(descriptor::RXDATAPTR, cx));
        buffer.filter(|_| fits)?.set_bytes(0, payload, cx);

        let rate = RATES.iter().position(|&(phy, _)| phy == packet.phy)?;
        let delay = (core.registers).field(RADIOTXRXTIM + 4 * rate as u32, RFRXTMDA);
        let sync = Stamp::at(flight.start + Time::micros(RATES[rate].1 + u64::from(delay)));
        let assessment = descriptor::RSSI.with(flight.signal as u32)
            | descriptor::USED_CH_IDX.with(packet.channel.into())
            | descriptor::RATE.with(rate as u32);
        let label = self.control.field(cs::LINKCNTL, cs::LINKLBL, cx);
        let fine = sync.fine | descriptor::RXLINKLBL.with(label);
        free.set(descriptor::RXSTAT, status, cx);
        free.set_bytes(descriptor::RXPH, packet.pdu.get(..2)?, cx);
        let extended_header = &packet.pdu[2..packet.pdu.len().min(4)];
        free.set_bytes(descriptor::RXAEHEADER, extended_header, cx);
        free.set(descriptor::RXCHASS, assessment, cx);
        free.set_bytes(descriptor::RXCLKNSYNC, &sync.half_slots.to_le_bytes(), cx);
        free.set(descriptor::RXFCNTSYNC, fine, cx);
        free.set(descriptor::RXRALPTR, entry, cx);
        free.modify(descriptor::CNTL, descriptor::DONE, u32::MAX, cx);
        core.registers[CURRENTRXDESCPTR] = free.field(descriptor::CNTL, descriptor::NEXTPTR, cx);

        self.progress.received += 1;
        self.interrupt_at(cs::RXTHR, self.progress.received, interrupts::RX);
        Some(())
    }

    /// A threshold of zero is never reached.
    fn interrupt_at(&mut self, threshold: Field, count: u32, source: u32) {
        if count.is_multiple_of(self.field(cs::THRCNTL_RATECNTL, threshold)) {
            self.core.interrupts.raise(source);
        }
    }
}
