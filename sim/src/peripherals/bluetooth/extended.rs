//! The PDUs of extended advertising, whose header may point to another on a data channel.

use super::lists::{ADDRESS_SIZE, Address};
use super::transceiver::{Next, Transceiver};
use crate::bits::{Field, bit};
use crate::time::Time;

/// It is also the type of the auxiliary packets, but for the next.
pub const ADV_EXT_IND: u8 = 7;
pub const AUX_CONNECT_RSP: u8 = 8;

/// In the header's first byte.
const LENGTH: Field = Field(5, 0);
const MODE: Field = Field(7, 6);
pub const CONNECTABLE: u32 = 1;
pub const SCANNABLE: u32 = 2;
/// The fields, by their bits in the second byte, and their sizes.
pub const ADV_A: usize = 0;
pub const TARGET_A: usize = 1;
pub const AUX_PTR: usize = 4;
const SIZES: [usize; 5] = [ADDRESS_SIZE, ADDRESS_SIZE, 1, 2, 3];
/// The PDU's own header, and the two bytes of the extended one.
const FIELDS_START: usize = 4;

const CHANNEL: Field = Field(5, 0);
const IN_LONG_UNITS: u32 = bit(7);
const OFFSET: Field = Field(20, 8);
const PHY: Field = Field(23, 21);
const CODED: u32 = 2;
/// Of the thresholds below which the core itself goes on to an auxiliary packet.
const THRESHOLD_UNIT: Time = Time::micros(16);

/// A PDU with an extended header.
#[derive(Clone, Copy)]
pub struct Extended<'a>(&'a [u8]);

impl<'a> Extended<'a> {
    pub fn parse(pdu: &'a [u8]) -> Option<Self> {
        let ([_, length, first], rest) = pdu.split_first_chunk()?;
        let fits = LENGTH.of((*first).into()) as usize <= rest.len();
        (fits && usize::from(*length) == 1 + rest.len()).then_some(Self(pdu))
    }

    /// With the byte of flags, which an empty header lacks.
    pub fn header_size(first: u8) -> usize {
        LENGTH.of(first.into()) as usize
    }

    pub fn mode(self) -> u32 {
        MODE.of(self.0[2].into())
    }

    /// The fields and the data.
    pub fn body(self) -> &'a [u8] {
        &self.0[FIELDS_START - usize::from(Self::header_size(self.0[2]) == 0)..]
    }

    /// Where a field is in the PDU, if it is there.
    pub fn place(self, field: usize) -> Option<std::ops::Range<usize>> {
        let flags = *self.0.get(FIELDS_START - 1)?;
        let is_there = |field: &usize| flags >> field & 1 == 1;
        let before = (0..field).filter(is_there).map(|it| SIZES[it]);
        let start = FIELDS_START + before.sum::<usize>();
        let fits = start + SIZES[field] < FIELDS_START + Self::header_size(self.0[2]);
        (is_there(&field) && fits).then_some(start..start + SIZES[field])
    }

    pub fn advertiser(self) -> Option<Address> {
        Address::sender_at(self.0, self.place(ADV_A)?.start)
    }

    pub fn target(self) -> Option<Address> {
        Address::receiver_at(self.0, self.place(TARGET_A)?.start)
    }

    pub fn pointer(self) -> Option<AuxPointer> {
        let bytes = self.0[self.place(AUX_PTR)?].try_into().ok()?;
        Some(AuxPointer::from_bytes(bytes))
    }
}

/// In a descriptor, its PHY is a rate.
#[derive(Clone, Copy)]
pub struct AuxPointer(u32);

impl AuxPointer {
    pub fn from_bytes([low, middle, high]: [u8; 3]) -> Self {
        Self(u32::from_le_bytes([low, middle, high, 0]))
    }

    /// As it is sent, so long before the packet that it points to.
    pub fn to_bytes(self, offset: Time) -> [u8; 3] {
        let rest = self.0 & !(OFFSET.mask() | PHY.mask());
        let units = OFFSET.with(offset.ticks(self.unit()) as u32);
        let [low, middle, high, _] =
            (rest | units | PHY.with(self.rate().min(CODED))).to_le_bytes();
        [low, middle, high]
    }

    pub fn channel(self) -> u8 {
        CHANNEL.of(self.0) as u8
    }

    pub fn rate(self) -> u32 {
        PHY.of(self.0)
    }

    fn unit(self) -> Time {
        Time::micros(if self.0 & IN_LONG_UNITS == 0 { 30 } else { 300 })
    }

    /// From the start of the packet that holds it.
    pub fn offset(self) -> Time {
        self.unit() * OFFSET.of(self.0).into()
    }

    /// Of the gap after the packet that holds it. Otherwise the driver queues another event.
    pub fn is_within(self, threshold: u32, airtime: Time) -> bool {
        self.offset() > airtime && self.offset() - airtime < THRESHOLD_UNIT * threshold.into()
    }

    /// Listens for the packet. The one that holds the pointer has started `at`.
    pub fn follow(self, at: Time, radio: &mut Transceiver) -> Next {
        radio.leave_primary_channels(self.rate());
        let from = at + self.offset();
        radio.listen(self.channel(), from, from + self.unit())
    }
}
