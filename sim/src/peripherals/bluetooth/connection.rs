//! A connection event: packets in both directions, for as long as either end has more.

use shakedown_ble::air::{ChannelMap, Cipher, MIC_SIZE, Role};

use super::exchange::{Structure, cs, descriptor};
use super::transceiver::{IFS, Next, Transceiver};
use crate::bits::when;
use crate::radio::ble::Flight;

/// In the first byte of a PDU.
const LLID: u8 = 0b11;
const LLID_EMPTY: u8 = 1;
const NESN: u8 = 1 << 2;
const SN: u8 = 1 << 3;
const MD: u8 = 1 << 4;
const COUNTER_SIZE: usize = 5;

#[derive(Clone)]
pub struct Connection {
    role: Role,
    channel: Option<u8>,
    /// What its last packet has said.
    has_more: bool,
}

impl Connection {
    pub fn new(role: Role) -> Self {
        Self {
            role,
            channel: None,
            has_more: false,
        }
    }

    pub fn proceed(&mut self, heard: Option<&Flight>, radio: &mut Transceiver) -> Option<Next> {
        let Some(channel) = self.channel else {
            let channel = *self.channel.insert(hop(radio)?);
            return Some(match self.role {
                Role::Central => self.send(channel, true, radio),
                Role::Peripheral => radio.listen(channel, radio.start, radio.first_window_end()),
            });
        };
        let peer_has_more = self.receive(heard?, radio)?;
        let may_send = match self.role {
            Role::Central => (self.has_more || peer_has_more) && radio.now + IFS < radio.limit,
            Role::Peripheral => true,
        };
        may_send.then(|| self.send(channel, peer_has_more, radio))
    }

    fn send(&mut self, channel: u8, peer_has_more: bool, radio: &mut Transceiver) -> Next {
        let state = radio.control.get(cs::TXRXCNTL, radio.cx);
        let flag = |bit, flag| if state & bit != 0 { flag } else { 0 };
        let waiting = waiting(radio);
        // An empty packet, too, is repeated until it is acknowledged.
        let descriptor = waiting.filter(|_| state & cs::LASTEMPTY == 0);
        let (flags, length) = match descriptor {
            Some(descriptor) => radio.header(descriptor),
            None if waiting.is_some() => (LLID_EMPTY | MD, 0),
            None => (LLID_EMPTY, 0),
        };
        let flags = flags & (LLID | MD) | flag(cs::NESN, NESN) | flag(cs::SN, SN);
        let is_empty = when(descriptor.is_none(), cs::LASTEMPTY);
        (radio.control).modify(cs::TXRXCNTL, cs::LASTEMPTY, is_empty, radio.cx);

        let encrypts = length > MIC_SIZE && radio.has(cs::LINKCNTL, cs::TXCRYPT_EN);
        let size = if encrypts { length - MIC_SIZE } else { length };
        let payload = descriptor.map_or_else(Vec::new, |it| radio.data(it, size));
        let (pdu, clear) = if encrypts {
            let counter = counter(cs::TXCCMPKTCNT, radio);
            let encrypted = cipher(radio).encrypt(self.role, counter, flags, &payload);
            (pdu(flags, &encrypted), Some(pdu(flags, &payload)))
        } else {
            (pdu(flags, &payload), None)
        };
        let end = radio.send(radio.now + IFS, channel, pdu, clear);
        self.has_more = flags & MD != 0;
        let goes_on = (self.has_more || peer_has_more) && end + IFS < radio.limit;
        match self.role == Role::Central || goes_on {
            true => radio.await_answer(channel, end),
            false => Next::End(end),
        }
    }

    /// Tells whether the peer has more. `None` ends the event. A packet for which the driver has no
    /// room is not acknowledged, so that it comes again.
    fn receive(&self, flight: &Flight, radio: &mut Transceiver) -> Option<bool> {
        let (&[flags, length], payload) = flight.packet.pdu.split_first_chunk()?;
        let state = radio.control.get(cs::TXRXCNTL, radio.cx);
        let is_new = (flags & SN != 0) == (state & cs::NESN != 0);
        let acknowledges = (flags & NESN != 0) != (state & cs::SN != 0);
        let is_encrypted = length > 0 && radio.has(cs::LINKCNTL, cs::RXCRYPT_EN);
        let clear = is_encrypted.then(|| {
            let counter = counter(cs::RXCCMPKTCNT, radio).wrapping_sub((!is_new).into());
            cipher(radio).decrypt(self.role.other(), counter, flags, payload)
        });
        if let (Some(Some(clear)), Some(air)) = (&clear, radio.cx.outside.air()) {
            air.log.add_clear(&pdu(flags, clear));
        }
        let status = when(payload.len() != usize::from(length), descriptor::LEN_ERR)
            | when(is_new && clear == Some(None), descriptor::MIC_ERR)
            | when(flags & LLID == 0, descriptor::LLID_ERR)
            | when(!is_new, descriptor::SN_ERR)
            | when(!acknowledges, descriptor::NESN_ERR);
        let clear = clear.flatten();
        let stored = radio.store(flight, clear.as_deref().unwrap_or(payload), status, 0);
        if status & (descriptor::LEN_ERR | descriptor::MIC_ERR) != 0 {
            return None;
        }
        if is_new && stored.is_some() {
            (radio.control).modify(cs::TXRXCNTL, cs::NESN, !state, radio.cx);
            if is_encrypted {
                count(cs::RXCCMPKTCNT, radio);
            }
        }
        if acknowledges {
            let bits = cs::SN | cs::LASTEMPTY;
            (radio.control).modify(cs::TXRXCNTL, bits, !state & cs::SN, radio.cx);
            if let Some(sent) = waiting(radio).filter(|_| state & cs::LASTEMPTY == 0) {
                complete(sent, radio);
            }
        }
        Some(flags & MD != 0)
    }
}

fn pdu(flags: u8, payload: &[u8]) -> Vec<u8> {
    [&[flags, payload.len() as u8], payload].concat()
}

/// The driver gives the unmapped channel of the event before, and this event's number.
fn hop(radio: &Transceiver) -> Option<u8> {
    let (control, cx) = (radio.control, &*radio.cx);
    let map = ChannelMap::from_bytes(control.array(cs::CHMAP, cx))?;
    let hopping = control.get(cs::HOPCNTL, cx);
    Some(if hopping & cs::HOP_SEL != 0 {
        let counter = control.get(cs::EVTCNT, cx) as u16;
        map.select_2(control.word(cs::SYNCWORD, cx), counter)
    } else {
        map.select_1((cs::CH_IDX.of(hopping) + cs::HOP_INT.of(hopping)).into())
    })
}

/// The descriptor of the next packet, if the driver has one.
fn waiting(radio: &Transceiver) -> Option<Structure> {
    let next = radio.tx_descriptor();
    next.filter(|it| !it.has(descriptor::CNTL, descriptor::DONE, radio.cx))
}

fn complete(sent: Structure, radio: &mut Transceiver) {
    if radio.header(sent).1 > MIC_SIZE && radio.has(cs::LINKCNTL, cs::TXCRYPT_EN) {
        count(cs::TXCCMPKTCNT, radio);
    }
    let next = sent.field(descriptor::CNTL, descriptor::NEXTPTR, radio.cx);
    radio.control.set(cs::TXDESCPTR, next, radio.cx);
    radio.release(sent);
}

fn cipher(radio: &Transceiver) -> Cipher {
    Cipher {
        session_key: u128::from_be_bytes(radio.control.array(cs::SK, radio.cx)),
        iv: radio.control.array(cs::IV, radio.cx),
    }
}

fn counter(at: u32, radio: &Transceiver) -> u64 {
    let [a, b, c, d, e] = radio.control.array(at, radio.cx);
    u64::from_le_bytes([a, b, c, d, e, 0, 0, 0])
}

fn count(at: u32, radio: &mut Transceiver) {
    let next = (counter(at, radio) + 1).to_le_bytes();
    (radio.control).set_bytes(at, &next[..COUNTER_SIZE], radio.cx);
}
