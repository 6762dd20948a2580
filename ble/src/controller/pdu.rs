//! The PDUs of the advertising channels.

use std::time::Duration;

use crate::air::ChannelMap;
use crate::bytes::{Field, Reader, fields};
use crate::names::Address;

/// The most data that an advertisement or a scan response holds.
pub const MAX_DATA: usize = 31;
/// What connections are timed in.
pub const SLOT: Duration = Duration::from_micros(1250);
const TIMEOUT_UNIT: Duration = Duration::from_millis(10);

const ADV_IND: u8 = 0;
const ADV_DIRECT_IND: u8 = 1;
const ADV_NONCONN_IND: u8 = 2;
const SCAN_REQ: u8 = 3;
const SCAN_RSP: u8 = 4;
const CONNECT_IND: u8 = 5;
const ADV_SCAN_IND: u8 = 6;
pub const TYPE: u8 = 0x0f;
const CH_SEL: u8 = 0x20;
pub const TX_ADD_SHIFT: u8 = 6;
pub const RX_ADD_SHIFT: u8 = 7;
const HOP: u8 = 0x1f;

/// A connection's timing, in the units of its PDUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameters {
    pub interval: u16,
    pub latency: u16,
    pub timeout: u16,
}

impl Parameters {
    /// As a phone chooses them for about this interval.
    pub fn with_interval(interval: Duration) -> Self {
        let interval = (interval.as_micros() / SLOT.as_micros()).clamp(6, 3200) as u16;
        let timeout = (SLOT * 6 * interval.into()).max(Duration::from_secs(2));
        Self {
            interval,
            latency: 0,
            timeout: (timeout.as_millis() / TIMEOUT_UNIT.as_millis()) as u16,
        }
    }

    pub fn interval(self) -> Duration {
        SLOT * self.interval.into()
    }

    pub fn timeout(self) -> Duration {
        TIMEOUT_UNIT * self.timeout.into()
    }

    pub(crate) fn is_valid(self) -> bool {
        (6..=3200).contains(&self.interval)
            && (10..=3200).contains(&self.timeout)
            && self.latency < 500
            && self.timeout() > self.interval() * 2 * (1 + u32::from(self.latency))
    }

    pub(crate) fn read(reader: &mut Reader) -> Option<Self> {
        Some(Self {
            interval: reader.u16()?,
            latency: reader.u16()?,
            timeout: reader.u16()?,
        })
    }

    /// From a request, which has a range of intervals. The longest is taken, as controllers do.
    pub(crate) fn read_request(reader: &mut Reader) -> Option<Self> {
        let _shortest = reader.u16()?;
        Self::read(reader)
    }
}

impl Field for Parameters {
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.extend(fields![self.interval, self.latency, self.timeout]);
    }
}

/// What a CONNECT_IND says of its link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkData {
    pub access_address: u32,
    pub crc_init: u32,
    pub window_size: u8,
    pub window_offset: u16,
    pub parameters: Parameters,
    pub channels: ChannelMap,
    pub hop: u8,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    Advertisement {
        is_connectable: bool,
        is_scannable: bool,
        data: Vec<u8>,
    },
    Directed(Address),
    ScanRequest(Address),
    ScanResponse(Vec<u8>),
    Connect(Address, LinkData),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AdvertisingPdu {
    pub sender: Address,
    /// Whether the sender has channel selection algorithm #2.
    pub has_algorithm_2: bool,
    pub body: Body,
}

impl AdvertisingPdu {
    pub fn encode(&self) -> Vec<u8> {
        let (kind, target, rest) = match &self.body {
            Body::Advertisement {
                is_connectable,
                is_scannable,
                data,
            } => {
                let kind = match (is_connectable, is_scannable) {
                    (true, _) => ADV_IND,
                    (false, true) => ADV_SCAN_IND,
                    (false, false) => ADV_NONCONN_IND,
                };
                (kind, None, data.clone())
            }
            Body::Directed(target) => (ADV_DIRECT_IND, Some(target), Vec::new()),
            Body::ScanRequest(target) => (SCAN_REQ, Some(target), Vec::new()),
            Body::ScanResponse(data) => (SCAN_RSP, None, data.clone()),
            Body::Connect(target, link) => (CONNECT_IND, Some(target), link.encode()),
        };
        let header = kind
            | (u8::from(self.has_algorithm_2) * CH_SEL)
            | self.sender.kind() << TX_ADD_SHIFT
            | target.map_or(0, |it| it.kind()) << RX_ADD_SHIFT;
        let target = target.map_or(&[][..], |it| &it.bytes);
        let payload = fields![self.sender.bytes, target, rest];
        fields![header, payload.len() as u8, payload]
    }

    pub fn decode(pdu: &[u8]) -> Option<Self> {
        let mut reader = Reader(pdu);
        let [header, size] = reader.array()?;
        let mut reader = Reader(reader.take(size.into())?);
        let sender = Address::new(header >> TX_ADD_SHIFT, reader.array()?);
        let data = (reader.0.len() <= MAX_DATA).then(|| reader.0.to_vec());
        let mut target = || Some(Address::new(header >> RX_ADD_SHIFT, reader.array()?));
        let body = match header & TYPE {
            kind @ (ADV_IND | ADV_SCAN_IND | ADV_NONCONN_IND) => Body::Advertisement {
                is_connectable: kind == ADV_IND,
                is_scannable: kind != ADV_NONCONN_IND,
                data: data?,
            },
            ADV_DIRECT_IND => Body::Directed(target()?),
            SCAN_REQ => Body::ScanRequest(target()?),
            SCAN_RSP => Body::ScanResponse(data?),
            CONNECT_IND => Body::Connect(target()?, LinkData::read(&mut reader)?),
            _ => return None,
        };
        Some(Self {
            sender,
            has_algorithm_2: header & CH_SEL != 0,
            body,
        })
    }
}

impl LinkData {
    fn encode(&self) -> Vec<u8> {
        fields![
            self.access_address,
            self.crc_init.to_le_bytes()[..3],
            self.window_size,
            self.window_offset,
            self.parameters,
            self.channels.to_bytes(),
            self.hop,
        ]
    }

    fn read(reader: &mut Reader) -> Option<Self> {
        Some(Self {
            access_address: reader.u32()?,
            crc_init: (reader.array()).map(|[a, b, c]| u32::from_le_bytes([a, b, c, 0]))?,
            window_size: reader.u8()?,
            window_offset: reader.u16()?,
            parameters: Parameters::read(reader).filter(|it| it.is_valid())?,
            channels: ChannelMap::from_bytes(reader.array()?)?,
            hop: reader.u8()? & HOP,
        })
    }
}
