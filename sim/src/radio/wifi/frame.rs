//! Frames, without their check sums.

pub type Mac = [u8; 6];

pub const BROADCAST: Mac = [0xff; 6];

/// The first byte of a frame: its subtype and type.
pub const ASSOCIATION_REQUEST: u8 = 0x00;
pub const ASSOCIATION_RESPONSE: u8 = 0x10;
pub const REASSOCIATION_REQUEST: u8 = 0x20;
pub const REASSOCIATION_RESPONSE: u8 = 0x30;
pub const PROBE_REQUEST: u8 = 0x40;
pub const PROBE_RESPONSE: u8 = 0x50;
pub const BEACON: u8 = 0x80;
pub const DISASSOCIATION: u8 = 0xa0;
pub const AUTHENTICATION: u8 = 0xb0;
pub const DEAUTHENTICATION: u8 = 0xc0;
pub const ACTION: u8 = 0xd0;
pub const DATA: u8 = 0x08;
const ACK: u8 = 0xd4;
const VERSION_AND_TYPE: u8 = 0x0f;
const MANAGEMENT: u8 = 0x00;
const QOS: u8 = 0x80;

/// The second byte.
pub const TO_DISTRIBUTION: u8 = 0x01;
pub const FROM_DISTRIBUTION: u8 = 0x02;
pub const POWER_MANAGEMENT: u8 = 0x10;
pub const PROTECTED: u8 = 0x40;
pub const ORDER: u8 = 0x80;
const BOTH_WAYS: u8 = TO_DISTRIBUTION | FROM_DISTRIBUTION;

const BASIC_HEADER: usize = 24;
const QOS_CONTROL: usize = 2;
const HT_CONTROL: usize = 4;
const TRAFFIC_ID: u8 = 0x0f;

pub fn is_group(address: Mac) -> bool {
    address[0] & 1 != 0
}

/// A management or data frame that has its whole header.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame<'a>(&'a [u8]);

impl<'a> Frame<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let known = matches!(
            bytes.get(..BASIC_HEADER)?[0] & VERSION_AND_TYPE,
            MANAGEMENT | DATA
        );
        Some(Self(bytes)).filter(|frame| known && frame.header_size() <= bytes.len())
    }

    pub fn bytes(self) -> &'a [u8] {
        self.0
    }

    pub fn kind(self) -> u8 {
        self.0[0]
    }

    pub fn flags(self) -> u8 {
        self.0[1]
    }

    pub fn is_data(self) -> bool {
        self.kind() & VERSION_AND_TYPE == DATA
    }

    pub fn is_protected(self) -> bool {
        self.flags() & PROTECTED != 0
    }

    pub fn receiver(self) -> Mac {
        self.address_at(4)
    }

    pub fn transmitter(self) -> Mac {
        self.address_at(10)
    }

    /// Where data comes from or goes to, beyond the access point.
    pub fn third_address(self) -> Mac {
        self.address_at(16)
    }

    pub fn fourth_address(self) -> Option<Mac> {
        self.has_fourth_address()
            .then(|| self.address_at(BASIC_HEADER))
    }

    pub fn bssid(self) -> Mac {
        match self.flags() & BOTH_WAYS {
            TO_DISTRIBUTION => self.receiver(),
            FROM_DISTRIBUTION => self.transmitter(),
            _ => self.third_address(),
        }
    }

    pub fn fragment_number(self) -> u8 {
        self.0[BASIC_HEADER - 2] & 0x0f
    }

    /// The priority of QoS data.
    pub fn traffic_id(self) -> Option<u8> {
        self.has_qos()
            .then(|| self.0[self.end_of_addresses()] & TRAFFIC_ID)
    }

    pub fn header(self) -> &'a [u8] {
        &self.0[..self.header_size()]
    }

    pub fn body(self) -> &'a [u8] {
        &self.0[self.header_size()..]
    }

    fn address_at(self, offset: usize) -> Mac {
        std::array::from_fn(|index| self.0[offset + index])
    }

    fn has_fourth_address(self) -> bool {
        self.is_data() && self.flags() & BOTH_WAYS == BOTH_WAYS
    }

    fn has_qos(self) -> bool {
        self.is_data() && self.kind() & QOS != 0
    }

    fn end_of_addresses(self) -> usize {
        BASIC_HEADER + usize::from(self.has_fourth_address()) * size_of::<Mac>()
    }

    fn header_size(self) -> usize {
        let has_ht_control = self.flags() & ORDER != 0 && (self.has_qos() || !self.is_data());
        self.end_of_addresses()
            + usize::from(self.has_qos()) * QOS_CONTROL
            + usize::from(has_ht_control) * HT_CONTROL
    }
}

/// A frame with the basic header.
pub fn build(kind: u8, flags: u8, addresses: [Mac; 3], sequence: u16, body: &[u8]) -> Vec<u8> {
    let (duration, sequence) = ([0, 0], (sequence << 4).to_le_bytes());
    let addresses = addresses.as_flattened();
    [&[kind, flags], &duration, addresses, &sequence, body].concat()
}

pub fn acknowledgement(receiver: Mac) -> Vec<u8> {
    [&[ACK, 0, 0, 0][..], &receiver].concat()
}

/// Whom this acknowledges, if it is an acknowledgement.
pub fn acknowledged(bytes: &[u8]) -> Option<Mac> {
    match bytes {
        [ACK, _, _, _, receiver @ ..] => receiver.try_into().ok(),
        _ => None,
    }
}

/// The id and the content of each information element, as far as they are whole.
pub fn elements(mut bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (&[id, length], rest) = bytes.split_first_chunk()?;
        let content;
        (content, bytes) = rest.split_at_checked(length.into())?;
        Some((id, content))
    })
}

/// The content of the first information element with this id.
pub fn element(bytes: &[u8], wanted: u8) -> Option<&[u8]> {
    elements(bytes).find_map(|(id, content)| (id == wanted).then_some(content))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn a_built_frame_reads_back(
            addresses in any::<[Mac; 3]>(), sequence in any::<u16>(), body in vec(any::<u8>(), 0..40),
        ) {
            let bytes = build(DATA, TO_DISTRIBUTION, addresses, sequence, &body);
            let frame = Frame::parse(&bytes).unwrap();
            prop_assert_eq!([frame.bssid(), frame.transmitter(), frame.third_address()], addresses);
            prop_assert_eq!((frame.body(), frame.fragment_number()), (&body[..], 0));
        }

        #[test]
        fn a_header_is_as_long_as_its_fields(kind in 0..32_u8, rest in vec(any::<u8>(), 0..48)) {
            let bytes = [&[kind << 3], &rest[..]].concat();
            if let Some(frame) = Frame::parse(&bytes) {
                let optional = frame.fourth_address().map_or(0, |_| 6) + frame.traffic_id().map_or(0, |_| 2);
                prop_assert!([24, 28].contains(&(frame.header().len() - optional)));
                prop_assert_eq!(&[frame.header(), frame.body()].concat(), &bytes);
            } else {
                prop_assert!(bytes.len() < 36);
            }
        }

        #[test]
        fn an_element_is_found_only_if_it_is_whole(first in vec(any::<u8>(), 0..9), second in vec(any::<u8>(), 0..9)) {
            let bytes = [&[1, first.len() as u8], &first[..], &[48, second.len() as u8], &second].concat();
            prop_assert_eq!(element(&bytes, 48), Some(&second[..]));
            prop_assert_eq!(element(&bytes[..bytes.len() - 1], 48), None);
        }
    }
}
