//! An advertising event: one PDU on each channel, and the answers to those who ask.

use shakedown_ble::air::ADVERTISING_CHANNELS;

use super::exchange::cs;
use super::lists::{ADDRESS_SIZE, Address, addressed};
use super::registers::{ADVINT, ADVTIM};
use super::transceiver::{IFS, Next, Transceiver};
use crate::radio::ble::Flight;
use crate::time::Time;

pub const PDU_TYPE: u8 = 0x0f;
pub const ADV_IND: u8 = 0;
pub const ADV_DIRECT_IND: u8 = 1;
pub const ADV_NONCONN_IND: u8 = 2;
pub const SCAN_REQ: u8 = 3;
pub const SCAN_RSP: u8 = 4;
pub const CONNECT_IND: u8 = 5;
pub const ADV_SCAN_IND: u8 = 6;
/// What follows the addresses in a `CONNECT_IND`.
pub const LL_DATA_SIZE: usize = 22;

/// The bits of an advertiser's filter policy.
const FILTERS_SCANS: u32 = 1;
const FILTERS_CONNECTIONS: u32 = 2;

/// A PDU's type, if its length is right for that.
pub fn pdu_type(pdu: &[u8]) -> Option<u8> {
    let ([flags, length], payload) = pdu.split_first_chunk()?;
    let sizes = match flags & PDU_TYPE {
        ADV_DIRECT_IND | SCAN_REQ => 12..=12,
        CONNECT_IND => 34..=34,
        _ => 6..=37,
    };
    (sizes.contains(length) && payload.len() == usize::from(*length)).then_some(flags & PDU_TYPE)
}

/// The primary channels that an event has yet to use.
#[derive(Clone, Default)]
pub struct Channels {
    /// With a high duty cycle, it goes round them until its time is up.
    repeats: bool,
    /// How many it has used or passed over.
    turn: usize,
}

impl Channels {
    pub fn next(&mut self, radio: &Transceiver) -> Option<u8> {
        let map = radio.field(cs::CHMAP2, cs::ADVCHMAP);
        let count = ADVERTISING_CHANNELS.len();
        let end = if self.repeats { self.turn } else { 0 } + count;
        let turn = (self.turn..end).find(|turn| map >> (turn % count) & 1 == 1)?;
        self.turn = turn + 1;
        Some(ADVERTISING_CHANNELS[turn % count])
    }
}

#[derive(Clone)]
pub struct Advertising {
    channels: Channels,
    next_start: Time,
    /// The type of the last PDU, and the address in it.
    sent: Option<(u8, Address)>,
}

impl Advertising {
    pub fn new(repeats: bool) -> Self {
        Self {
            channels: Channels { repeats, turn: 0 },
            next_start: Time::ZERO,
            sent: None,
        }
    }

    pub fn proceed(&mut self, heard: Option<&Flight>, radio: &mut Transceiver) -> Option<Next> {
        let answered = heard.and_then(|request| self.answer(request, radio));
        answered.or_else(|| self.advertise(radio))
    }

    fn advertise(&mut self, radio: &mut Transceiver) -> Option<Next> {
        let channel = self.channels.next(radio)?;
        let start = self.next_start.max(radio.now + IFS);
        let descriptor = radio.tx_descriptor().filter(|_| start < radio.limit)?;
        let (flags, length) = radio.header(descriptor);
        let (kind, own) = (flags & PDU_TYPE, radio.own_address(radio.peer_entry()));
        let pdu = if kind == ADV_DIRECT_IND {
            addressed(flags, own, Some(radio.peer_address()), &[])
        } else {
            let data = radio.data(descriptor, length.saturating_sub(ADDRESS_SIZE));
            addressed(flags, own, None, &data)
        };
        let end = radio.send(start, channel, pdu, None);
        let interval = radio.core.registers.field(ADVTIM, ADVINT);
        (self.sent, self.next_start) = (Some((kind, own)), start + Time::micros(interval.into()));
        Some(match kind {
            ADV_NONCONN_IND => Next::Wait(end),
            _ => radio.await_answer(channel, end),
        })
    }

    fn answer(&self, request: &Flight, radio: &mut Transceiver) -> Option<Next> {
        let (sent, own) = self.sent?;
        if admit(request, sent, own, radio)? == CONNECT_IND {
            return Some(Next::End(radio.now));
        }
        let descriptor = radio.next_descriptor(radio.tx_descriptor()?)?;
        let (flags, length) = radio.header(descriptor);
        let data = radio.data(descriptor, length.saturating_sub(ADDRESS_SIZE));
        let response = addressed(flags, own, None, &data);
        let end = radio.send(radio.now + IFS, request.packet.channel, response, None);
        Some(Next::Wait(end))
    }
}

/// Gives the driver a request that passes the filters, and returns its type. It answers a PDU of the
/// type `sent`. A scan request is answered even if the driver has no room for it.
pub fn admit(request: &Flight, sent: u8, own: Address, radio: &mut Transceiver) -> Option<u8> {
    let pdu = &request.packet.pdu;
    let kind = pdu_type(pdu).filter(|_| Address::receiver(pdu) == Some(own))?;
    let sender = radio.look_up(Address::sender(pdu)?)?;
    let policy = radio.field(cs::FILTPOL_RALCNTL, cs::FILTER_POLICY);
    let passes = match (sent, kind) {
        (ADV_IND | ADV_SCAN_IND, SCAN_REQ) => {
            policy & FILTERS_SCANS == 0 || sender.is_in_white_list
        }
        (ADV_IND, CONNECT_IND) => policy & FILTERS_CONNECTIONS == 0 || sender.is_in_white_list,
        (ADV_DIRECT_IND, CONNECT_IND) => sender.is_expected,
        _ => false,
    };
    let (status, entry) = passes.then(|| sender.report(true))?;
    let stored = radio.store(request, &pdu[2..], status, entry);
    (stored.is_some() || kind == SCAN_REQ).then_some(kind)
}
