//! An event that listens on one advertising channel: to scan, or to start a connection.

use shakedown_ble::air::ADVERTISING_CHANNELS;

use super::advertising::*;
use super::exchange::cs;
use super::lists::{Address, Sender, addressed};
use super::transceiver::{IFS, Next, Transceiver};
use crate::radio::ble::Flight;
use crate::time::Time;

/// The bits of a scanner's filter policy.
const USES_WHITE_LIST: u32 = 1;
/// It also takes what is directed to a private address that the core cannot resolve.
const TAKES_UNRESOLVED: u32 = 2;
/// The place of WinOffset in the data of a `CONNECT_IND`, and its unit.
const WIN_OFFSET: std::ops::Range<usize> = 8..10;
const FRAME: Time = Time::micros(1250);
const CONNECT_IND_SIZE: usize = 14 + LL_DATA_SIZE;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Passive,
    Active,
    Initiating,
}

#[derive(Clone)]
pub struct Scanning {
    purpose: Purpose,
    channel: Option<u8>,
    /// The advertiser whose scan response is due.
    asked: Option<Address>,
}

impl Scanning {
    pub fn new(purpose: Purpose) -> Self {
        Self {
            purpose,
            channel: None,
            asked: None,
        }
    }

    pub fn proceed(&mut self, heard: Option<&Flight>, radio: &mut Transceiver) -> Option<Next> {
        let (channel, asked) = (
            *self.channel.get_or_insert_with(|| hop(radio)),
            self.asked.take(),
        );
        if let Some(next) = heard.and_then(|flight| self.take(flight, asked, radio)) {
            return Some(next);
        }
        let (from, until) = (
            radio.start.max(radio.now),
            radio.first_window_end().min(radio.limit),
        );
        (from < until).then(|| radio.listen(channel, from, until))
    }

    /// `None` if it sends nothing in return.
    fn take(
        &mut self,
        flight: &Flight,
        asked: Option<Address>,
        radio: &mut Transceiver,
    ) -> Option<Next> {
        let pdu = &flight.packet.pdu;
        let (kind, advertiser) = (pdu_type(pdu)?, Address::sender(pdu)?);
        let is_wanted = match kind {
            ADV_IND | ADV_DIRECT_IND => true,
            ADV_NONCONN_IND | ADV_SCAN_IND => self.purpose != Purpose::Initiating,
            SCAN_RSP => asked == Some(advertiser),
            _ => false,
        };
        let sender = is_wanted.then(|| radio.look_up(advertiser))??;
        let target = Address::receiver(pdu).filter(|_| kind == ADV_DIRECT_IND);
        let (status, entry) = self.filter(&sender, target, radio)?;
        radio.store(flight, &pdu[2..], status, entry)?;

        let asks = self.purpose == Purpose::Active && matches!(kind, ADV_IND | ADV_SCAN_IND);
        (asks || self.purpose == Purpose::Initiating).then_some(())?;
        let descriptor = radio.tx_descriptor()?;
        let (flags, own) = (radio.header(descriptor).0, radio.own_address(sender.entry));
        let (start, channel) = (radio.now + IFS, flight.packet.channel);
        let mut data = Vec::new();
        if !asks {
            data = radio.data(descriptor, LL_DATA_SIZE);
            let end = start + radio.phy(cs::TXRATE).airtime(CONNECT_IND_SIZE).into();
            data[WIN_OFFSET].copy_from_slice(&window_offset(end, radio).to_le_bytes());
        }
        let request = addressed(flags, own, Some(advertiser), &data);
        let end = radio.send(start, channel, request, None);
        radio.release(descriptor);
        self.asked = Some(advertiser);
        Some(match asks {
            true => radio.await_answer(channel, end),
            false => Next::End(end),
        })
    }

    /// What to report of a packet, if it passes.
    fn filter(
        &self,
        sender: &Sender,
        target: Option<Address>,
        radio: &mut Transceiver,
    ) -> Option<(u32, u32)> {
        let policy = radio.field(cs::FILTPOL_RALCNTL, cs::FILTER_POLICY);
        let is_allowed = match policy & USES_WHITE_LIST {
            0 => self.purpose != Purpose::Initiating || sender.is_expected,
            _ => sender.is_in_white_list,
        };
        let is_for_us = target.is_some_and(|it| radio.is_own(it, sender.entry));
        let may_be_for_us = |it: Address| policy & TAKES_UNRESOLVED != 0 && it.prand().is_some();
        (is_allowed && (is_for_us || target.is_none_or(may_be_for_us)))
            .then(|| sender.report(is_for_us))
    }
}

/// Each event takes the channel after that of the last.
fn hop(radio: &mut Transceiver) -> u8 {
    let last = radio.field(cs::HOPCNTL, cs::CH_IDX) as u8;
    let next = ADVERTISING_CHANNELS.into_iter().find(|&it| it > last);
    let channel = match radio.has(cs::HOPCNTL, cs::FH_EN) {
        true => next.unwrap_or(ADVERTISING_CHANNELS[0]),
        false => last,
    };
    (radio.control).modify(cs::HOPCNTL, cs::CH_IDX.mask(), channel.into(), radio.cx);
    channel
}

/// The driver gives the offset of its anchor points as from the event's start. The core counts that
/// down to the end of the `CONNECT_IND`, and tells the driver what it has sent.
fn window_offset(end: Time, radio: &mut Transceiver) -> u16 {
    let [offset, interval] =
        [cs::WINOFFSET, cs::CONNINTERVAL].map(|at| i64::from(radio.control.get(at, radio.cx)));
    let passed = (end - radio.start).0.div_ceil(FRAME.0) as i64;
    let offset = (offset - passed).rem_euclid(interval.max(1)) as u16;
    (radio.control).set(cs::TXWINOFFSET, offset.into(), radio.cx);
    offset
}
