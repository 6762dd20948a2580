//! Follows extended advertising to its auxiliary packets, on the 1M and 2M PHYs.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::pdu::{AdvertisingPdu, Body, RX_ADD_SHIFT, SLOT, TX_ADD_SHIFT, TYPE};
use super::{Controller, Event, scanner};
use crate::air::{ADVERTISING_CHANNELS, Packet, Phy, Role, T_IFS};
use crate::bytes::Reader;
use crate::names::Address;

/// It is also the type of the auxiliary packets, but for the next.
const ADV_EXT_IND: u8 = 7;
const AUX_CONNECT_RSP: u8 = 8;
const HEADER_LENGTH: u8 = 0x3f;
const MODE_SHIFT: u8 = 6;
const CONNECTABLE: u8 = 1;
const SCANNABLE: u8 = 2;
/// Of AdvA, TargetA, CTEInfo, ADI and AuxPtr.
const FIELD_SIZES: [usize; 5] = [6, 6, 1, 2, 3];
const CHANNEL: u8 = 0x3f;
const IN_LONG_UNITS: u8 = 0x80;
const OFFSET: u16 = 0x1fff;
const PHY_SHIFT: u16 = 13;
const MAX_DATA: usize = 1650;
/// How far off its time a packet may start.
const SLACK: Duration = Duration::from_micros(50);

/// Where a packet is expected.
#[derive(Clone, Debug)]
struct Window {
    channel: u8,
    phy: Phy,
    starts: RangeInclusive<Duration>,
}

pub struct ExtendedPdu<'a> {
    pub is_connect_response: bool,
    mode: u8,
    pub advertiser: Option<Address>,
    target: Option<Address>,
    pointer: Option<[u8; 3]>,
    pub data: &'a [u8],
}

impl<'a> ExtendedPdu<'a> {
    pub fn decode(pdu: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(pdu);
        let [header, size] = reader.array()?;
        let mut reader = Reader(reader.take(size.into())?);
        let first = reader.u8()?;
        let mut extended = Reader(reader.take((first & HEADER_LENGTH).into())?);
        let (flags, mut fields) = (extended.u8().unwrap_or(0), [None; FIELD_SIZES.len()]);
        for (bit, size) in FIELD_SIZES.into_iter().enumerate() {
            if flags >> bit & 1 == 1 {
                fields[bit] = Some(extended.take(size)?);
            }
        }
        let [advertiser, target, _, _, pointer] = fields;
        let address = |field: Option<&[u8]>, shift: u8| {
            Some(Address::new(header >> shift, field?.try_into().ok()?))
        };
        matches!(header & TYPE, ADV_EXT_IND | AUX_CONNECT_RSP).then_some(Self {
            is_connect_response: header & TYPE == AUX_CONNECT_RSP,
            mode: first >> MODE_SHIFT,
            advertiser: address(advertiser, TX_ADD_SHIFT),
            target: address(target, RX_ADD_SHIFT),
            pointer: pointer.and_then(|it| it.try_into().ok()),
            data: reader.0,
        })
    }

    /// `start` is that of its own packet.
    fn next_window(&self, start: Duration) -> Option<Window> {
        let [first, low, high] = self.pointer?;
        let rest = u16::from_le_bytes([low, high]);
        let unit = Duration::from_micros(if first & IN_LONG_UNITS == 0 { 30 } else { 300 });
        let earliest = start + unit * (rest & OFFSET).into();
        Some(Window {
            channel: first & CHANNEL,
            phy: *[Phy::Le1M, Phy::Le2M].get(usize::from(rest >> PHY_SHIFT))?,
            starts: earliest.saturating_sub(SLACK)..=earliest + unit + SLACK,
        })
    }
}

/// What the packet that is expected is.
#[derive(Clone, Debug)]
enum Awaited {
    Advertisement,
    /// The next piece of the data of this advertisement or scan response.
    Data(AdvertisingPdu),
    /// To this request, which ended then.
    ConnectResponse(AdvertisingPdu, Duration),
}

#[derive(Clone, Debug)]
pub struct Following(Window, Awaited);

impl Controller {
    pub(super) fn follow(&mut self, start: Duration, packet: &Packet, pdu: &ExtendedPdu, rssi: i8) {
        self.following.take_if(|it| *it.0.starts.end() < start);
        let is_it = |Following(it, _): &mut Following| {
            (it.channel, it.phy) == (packet.channel, packet.phy) && it.starts.contains(&start)
        };
        let Some(Following(_, awaited)) = self.following.take_if(is_it) else {
            let is_primary =
                ADVERTISING_CHANNELS.contains(&packet.channel) && packet.phy == Phy::Le1M;
            let is_wanted = self.scanning.is_some() || self.initiating.is_some();
            if is_wanted
                && is_primary
                && self.following.is_none()
                && scanner::is_tuned(start, packet.channel)
            {
                match pdu.pointer {
                    Some(_) => {
                        self.following = pdu
                            .next_window(start)
                            .map(|it| Following(it, Awaited::Advertisement))
                    }
                    None => self.on_advertisement(start, packet, pdu, rssi),
                }
            }
            return;
        };
        match awaited {
            Awaited::Advertisement => self.on_advertisement(start, packet, pdu, rssi),
            Awaited::Data(so_far) => self.gather(so_far, start, pdu, rssi),
            Awaited::ConnectResponse(mut request, end) => {
                if let (Body::Connect(peer, link), true) = (&request.body, pdu.is_connect_response)
                    && self.initiating.take().is_some()
                {
                    request.has_algorithm_2 = true;
                    // The transmit window comes a slot later than after a CONNECT_IND.
                    let connection = self.open(
                        Role::Central,
                        [request.sender, *peer],
                        *link,
                        &request,
                        end + SLOT,
                    );
                    (connection.tx_phy, connection.rx_phy) = (packet.phy, packet.phy);
                }
            }
        }
    }

    fn on_advertisement(&mut self, start: Duration, packet: &Packet, pdu: &ExtendedPdu, rssi: i8) {
        let heard = AdvertisingPdu {
            sender: pdu.advertiser.unwrap_or_default(),
            has_algorithm_2: false,
            body: Body::Advertisement {
                is_connectable: pdu.mode == CONNECTABLE,
                is_scannable: pdu.mode == SCANNABLE,
                data: Vec::new(),
            },
        };
        if pdu
            .target
            .is_some_and(|target| self.scanning.is_none_or(|it| it.address != target))
        {
            return;
        }
        self.gather(heard.clone(), start, pdu, rssi);
        let Some((request, end)) = self.answer_to(&heard, start, packet) else {
            return;
        };
        let awaited = match request.body {
            Body::Connect(..) => Awaited::ConnectResponse(request, end),
            _ => Awaited::Data(AdvertisingPdu {
                body: Body::ScanResponse(Vec::new()),
                ..heard
            }),
        };
        let (channel, phy, starts) = (packet.channel, packet.phy, end..=end + T_IFS + SLACK);
        self.following = Some(Following(
            Window {
                channel,
                phy,
                starts,
            },
            awaited,
        ));
    }

    fn gather(&mut self, mut so_far: AdvertisingPdu, start: Duration, pdu: &ExtendedPdu, rssi: i8) {
        let (Body::Advertisement { data, .. } | Body::ScanResponse(data)) = &mut so_far.body else {
            return;
        };
        data.extend(pdu.data);
        match pdu.next_window(start).filter(|_| data.len() < MAX_DATA) {
            Some(window) => self.following = Some(Following(window, Awaited::Data(so_far))),
            None if self.scanning.is_some() => self.events.push_back(Event::Heard(so_far, rssi)),
            None => {}
        }
    }
}
