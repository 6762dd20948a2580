//! A packet on the air.

use std::time::Duration;

use crc::{CRC_24_BLE, Crc};

/// From the end of a packet to the start of its answer.
pub const T_IFS: Duration = Duration::from_micros(150);
pub const ADVERTISING_CHANNELS: [u8; 3] = [37, 38, 39];

const CRC_SIZE: usize = 3;
static CRC: Crc<u32> = Crc::<u32>::new(&CRC_24_BLE);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phy {
    #[default]
    Le1M,
    Le2M,
    CodedS2,
    CodedS8,
}

impl Phy {
    /// How long a packet takes whose PDU, with its header, has this size.
    pub const fn airtime(self, pdu_size: usize) -> Duration {
        /// The preamble, the access address, the coding indicator and the first terminator.
        const CODED_START: u64 = 80 + 256 + 16 + 24;
        const TERMINATOR_BITS: u64 = 3;
        let bits = 8 * (pdu_size + CRC_SIZE) as u64;
        Duration::from_micros(match self {
            Self::Le1M => 8 + 32 + bits,
            Self::Le2M => (16 + 32 + bits) / 2,
            Self::CodedS2 => CODED_START + 2 * (bits + TERMINATOR_BITS),
            Self::CodedS8 => CODED_START + 8 * (bits + TERMINATOR_BITS),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packet {
    /// The channel's index: 0 to 36 for data, 37 to 39 for advertising.
    pub channel: u8,
    pub access_address: u32,
    pub crc_init: u32,
    pub phy: Phy,
    /// The header and the payload, with the MIC if it is encrypted.
    pub pdu: Vec<u8>,
}

impl Packet {
    pub const ADVERTISING_ACCESS_ADDRESS: u32 = 0x8e89_bed6;
    pub const ADVERTISING_CRC_INIT: u32 = 0x55_5555;

    pub fn advertising(channel: u8, pdu: Vec<u8>) -> Self {
        Self {
            channel,
            access_address: Self::ADVERTISING_ACCESS_ADDRESS,
            crc_init: Self::ADVERTISING_CRC_INIT,
            phy: Phy::Le1M,
            pdu,
        }
    }

    pub fn is_advertising(&self) -> bool {
        self.access_address == Self::ADVERTISING_ACCESS_ADDRESS
    }

    pub fn airtime(&self) -> Duration {
        self.phy.airtime(self.pdu.len())
    }

    /// The bytes that follow the PDU, as a capture has them.
    pub fn crc(&self) -> [u8; CRC_SIZE] {
        let mut digest = CRC.digest_with_initial(self.crc_init & 0xff_ffff);
        digest.update(&self.pdu);
        let [low, middle, high, _] = digest.finalize().to_le_bytes();
        [low, middle, high]
    }

    /// The channel's place in the band: it is at 2402 MHz and twice this.
    pub fn rf_channel(&self) -> u8 {
        match self.channel {
            37 => 0,
            38 => 12,
            index @ 0..=10 => index + 1,
            index @ 11..=36 => index + 2,
            _ => 39,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortest_and_longest_packets_take_the_times_of_the_specification() {
        let micros = |phy: Phy| [2, 2 + 251 + 4].map(|size| phy.airtime(size).as_micros());
        assert_eq!(micros(Phy::Le1M), [80, 2120]);
        assert_eq!(micros(Phy::Le2M), [44, 1064]);
        assert_eq!(micros(Phy::CodedS2), [462, 4542]);
        assert_eq!(micros(Phy::CodedS8), [720, 17040]);
    }

    /// The shift register of Vol 6, Part B, 3.1.1.
    fn shifted(mut register: u32, pdu: &[u8]) -> [u8; 3] {
        for bit in pdu.iter().flat_map(|it| (0..8).map(move |n| it >> n & 1)) {
            let feedback = (register >> 23 ^ u32::from(bit)) & 1;
            register = (register << 1 & 0xff_ffff) ^ (feedback * 0x65b);
        }
        [16, 8, 0].map(|shift| ((register >> shift) as u8).reverse_bits())
    }

    #[test]
    fn the_crc_is_that_of_the_shift_register() {
        for crc_init in [Packet::ADVERTISING_CRC_INIT, 0xc4_c181, 1] {
            let packet = Packet {
                crc_init,
                ..Packet::advertising(37, vec![0x16, 5, 1, 2, 3, 4, 5])
            };
            assert_eq!(packet.crc(), shifted(crc_init, &packet.pdu));
        }
    }
}
