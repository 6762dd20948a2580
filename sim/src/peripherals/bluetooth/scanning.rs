//! An event that listens on one advertising channel: to scan, or to start a connection. If it
//! follows a pointer to a data channel, it ends there.

use shakedown_ble::air::{ADVERTISING_CHANNELS, Phy};

use super::advertising::*;
use super::exchange::{cs, descriptor};
use super::extended::{self, ADV_EXT_IND, AUX_CONNECT_RSP, Extended};
use super::lists::{ADDRESS_SIZE, Address, Sender, addressed};
use super::registers::{ADVTIM, RXAUXPTRTHR};
use super::transceiver::{IFS, Next, Transceiver};
use crate::bits::when;
use crate::radio::ble::Flight;
use crate::time::Time;

/// The bits of a scanner's filter policy.
const USES_WHITE_LIST: u32 = 1;
/// It also takes what is directed to a private address that the core cannot resolve.
const TAKES_UNRESOLVED: u32 = 2;
/// The place of WinOffset in the data of a `CONNECT_IND`, and its unit.
const WIN_OFFSET: std::ops::Range<usize> = 8..10;
const FRAME: Time = Time::micros(1250);
/// The driver keeps the data for each PHY in a buffer that has room for the addresses too.
const PAYLOAD_SIZE: usize = 2 * ADDRESS_SIZE + LL_DATA_SIZE;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Passive,
    Active,
    Initiating,
}

#[derive(Clone)]
pub struct Scanning {
    purpose: Purpose,
    is_extended: bool,
    /// The driver has queued it for an auxiliary packet.
    starts_on_data_channel: bool,
    channel: Option<u8>,
    /// The advertiser whose response is due.
    asked: Option<Address>,
}

impl Scanning {
    pub fn new(purpose: Purpose, is_extended: bool, starts_on_data_channel: bool) -> Self {
        Self {
            purpose,
            is_extended,
            starts_on_data_channel,
            channel: None,
            asked: None,
        }
    }

    pub fn proceed(&mut self, heard: Option<&Flight>, radio: &mut Transceiver) -> Option<Next> {
        let asked = self.asked.take();
        if radio.has_left_primary() {
            return self.take_extended(heard?, asked, radio);
        }
        let channel = *self.channel.get_or_insert_with(|| {
            if !self.starts_on_data_channel {
                return hop(radio);
            }
            radio.leave_primary_channels(radio.field(cs::THRCNTL_RATECNTL, cs::AUX_RATE));
            radio.field(cs::CHMAP2, cs::CH_AUX) as u8
        });
        let taken = heard.and_then(|flight| match flight.packet.pdu.first()? & PDU_TYPE {
            ADV_EXT_IND if self.is_extended => self.take_extended(flight, None, radio),
            _ => self.take(flight, asked, radio),
        });
        let from = radio.start.max(radio.now);
        let until = radio.first_window_end().min(radio.limit);
        taken.or_else(|| (from < until).then(|| radio.listen(channel, from, until)))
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
        self.request(flight, advertiser, &sender, radio)
    }

    /// `None` if the packet does not pass the filters.
    fn take_extended(
        &mut self,
        flight: &Flight,
        asked: Option<Address>,
        radio: &mut Transceiver,
    ) -> Option<Next> {
        let pdu = Extended::parse(&flight.packet.pdu)?;
        let (kind, advertiser) = (flight.packet.pdu[0] & PDU_TYPE, pdu.advertiser());
        let is_wanted = match (self.purpose, asked) {
            (Purpose::Initiating, Some(_)) => kind == AUX_CONNECT_RSP && advertiser == asked,
            (Purpose::Initiating, None) => {
                kind == ADV_EXT_IND && pdu.mode() == extended::CONNECTABLE
            }
            _ => kind == ADV_EXT_IND,
        };
        is_wanted.then_some(())?;
        let (sender, (status, entry)) = match advertiser {
            Some(advertiser) => {
                let sender = radio.look_up(advertiser)?;
                let report = self.filter(&sender, pdu.target(), radio)?;
                (Some((advertiser, sender)), report)
            }
            None => (None, (0, 0)),
        };
        let threshold = radio.core.registers.field(ADVTIM, RXAUXPTRTHR);
        let pointer = pdu
            .pointer()
            .filter(|it| it.is_within(threshold, flight.end - flight.start));
        let status = status | when(pointer.is_some(), descriptor::FOLLOWAUXPTR);
        radio.store(flight, pdu.body(), status, entry)?;
        let is_invited = matches!(
            (self.purpose, pdu.mode()),
            (Purpose::Active, extended::SCANNABLE) | (Purpose::Initiating, extended::CONNECTABLE)
        );
        match (pointer, sender) {
            (Some(pointer), _) => Some(pointer.follow(flight.start, radio)),
            (None, Some((advertiser, sender))) if is_invited && radio.has_left_primary() => {
                self.request(flight, advertiser, &sender, radio)
            }
            _ => Some(Next::End(radio.now)),
        }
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

    /// Asks for a scan response, or for a connection.
    fn request(
        &mut self,
        after: &Flight,
        advertiser: Address,
        sender: &Sender,
        radio: &mut Transceiver,
    ) -> Option<Next> {
        let descriptor = radio.tx_descriptor()?;
        let (flags, own) = (radio.header(descriptor).0, radio.own_address(sender.entry));
        let (start, channel) = (radio.now + IFS, after.packet.channel);
        let data = match self.purpose {
            Purpose::Initiating => {
                let for_each_phy = radio.data(descriptor, 2 * PAYLOAD_SIZE + LL_DATA_SIZE);
                self.link_data(&for_each_phy, start, radio)
            }
            _ => Vec::new(),
        };
        let request = addressed(flags, own, Some(advertiser), &data);
        let end = radio.send(start, channel, request, None);
        radio.release(descriptor);
        self.asked = Some(advertiser);
        Some(match data.is_empty() || radio.has_left_primary() {
            true => radio.await_answer(channel, end),
            false => Next::End(end),
        })
    }

    /// The driver gives the offset of its anchor points as from the event's start. The core counts
    /// that down to the end of the request, and tells the driver what it has sent.
    fn link_data(&self, for_each_phy: &[u8], start: Time, radio: &mut Transceiver) -> Vec<u8> {
        let phy = radio.phy(cs::TXRATE);
        // After an auxiliary request, the window opens so many frames later.
        let (index, delay) = match phy {
            Phy::Le1M => (0, 1),
            Phy::Le2M => (1, 1),
            Phy::CodedS2 | Phy::CodedS8 => (2, 2),
        };
        let is_unforeseen = radio.has_left_primary() && !self.starts_on_data_channel;
        let end = start + phy.airtime(2 + PAYLOAD_SIZE).into();
        let passed =
            (end - radio.start).0.div_ceil(FRAME.0) + u64::from(when(is_unforeseen, delay));
        let [offset, interval] = [cs::WINOFFSET[index], cs::CONNINTERVAL[index]]
            .map(|at| i64::from(radio.control.get(at, radio.cx)));
        let offset = (offset - passed as i64).rem_euclid(interval.max(1)) as u16;
        (radio.control).set(cs::TXWINOFFSET, offset.into(), radio.cx);
        let mut data = for_each_phy[index * PAYLOAD_SIZE..][..LL_DATA_SIZE].to_vec();
        data[WIN_OFFSET].copy_from_slice(&offset.to_le_bytes());
        data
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
