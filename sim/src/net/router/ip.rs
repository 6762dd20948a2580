//! Builds IPv4 packets and UDP datagrams, in fragments where they are too long for one frame.

use std::net::{Ipv4Addr, SocketAddrV4};

use smoltcp::phy::ChecksumCapabilities;
use smoltcp::wire::{IPV4_HEADER_LEN, IpProtocol, Ipv4Packet, Ipv4Repr, UdpPacket, UdpRepr};

pub const MTU: usize = 1500;
const FRAGMENT: usize = MTU - IPV4_HEADER_LEN;
const MAX_PAYLOAD: usize = u16::MAX as usize - IPV4_HEADER_LEN;
const HOP_LIMIT: u8 = 64;
/// Multicast DNS asks for this.
const GROUP_HOP_LIMIT: u8 = 255;

#[derive(Clone, Debug, Default)]
pub struct Fragments {
    /// The identification and the start of a payload from the board. The air keeps the order.
    arriving: (u16, Vec<u8>),
    last_sent: u16,
}

impl Fragments {
    /// The whole payload, once this packet completes it.
    pub fn assemble(&mut self, packet: &Ipv4Packet<&[u8]>) -> Option<Vec<u8>> {
        let offset = usize::from(packet.frag_offset());
        if offset == 0 && !packet.more_frags() {
            return Some(packet.payload().to_vec());
        }
        if offset == 0 {
            self.arriving = (packet.ident(), Vec::new());
        }
        let (ident, payload) = &mut self.arriving;
        let fits = offset + packet.payload().len() <= MAX_PAYLOAD;
        if !fits || (*ident, payload.len()) != (packet.ident(), offset) {
            return None;
        }
        payload.extend(packet.payload());
        (!packet.more_frags()).then(|| std::mem::take(payload))
    }

    pub fn split(
        &mut self,
        src_addr: Ipv4Addr,
        dst_addr: Ipv4Addr,
        next_header: IpProtocol,
        payload: &[u8],
    ) -> impl Iterator<Item = Vec<u8>> {
        self.last_sent = self.last_sent.wrapping_add(1);
        let ident = self.last_sent;
        let offsets = (0..).step_by(FRAGMENT);
        payload
            .chunks(FRAGMENT)
            .zip(offsets)
            .map(move |(piece, offset)| {
                let header = Ipv4Repr {
                    src_addr,
                    dst_addr,
                    next_header,
                    payload_len: piece.len(),
                    hop_limit: match dst_addr.is_multicast() {
                        true => GROUP_HOP_LIMIT,
                        false => HOP_LIMIT,
                    },
                };
                let mut bytes = [&[0; IPV4_HEADER_LEN], piece].concat();
                let mut packet = Ipv4Packet::new_unchecked(&mut bytes);
                header.emit(&mut packet, &ChecksumCapabilities::ignored());
                packet.set_ident(ident);
                packet.set_dont_frag(false);
                packet.set_more_frags(offset + piece.len() < payload.len());
                packet.set_frag_offset(offset as u16);
                packet.fill_checksum();
                bytes
            })
    }
}

pub fn datagram(from: SocketAddrV4, to: SocketAddrV4, payload: &[u8]) -> Vec<u8> {
    let ports = UdpRepr {
        src_port: from.port(),
        dst_port: to.port(),
    };
    let mut bytes = vec![0; ports.header_len() + payload.len()];
    ports.emit(
        &mut UdpPacket::new_unchecked(&mut bytes),
        &(*from.ip()).into(),
        &(*to.ip()).into(),
        payload.len(),
        |buffer| buffer.copy_from_slice(payload),
        &ChecksumCapabilities::default(),
    );
    bytes
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(32))]

        #[test]
        fn fragments_join_up_again_unless_one_is_lost(payload in vec(any::<u8>(), 1..6000), lost in 0..8_usize) {
            let (mut fragments, host) = (Fragments::default(), Ipv4Addr::LOCALHOST);
            let mut packets: Vec<_> = fragments.split(host, host, IpProtocol::Udp, &payload).collect();
            let expected = packets.get(lost).is_none().then_some(payload);
            if expected.is_none() {
                packets.remove(lost);
            }
            let whole = packets.iter().find_map(|bytes| {
                let packet = Ipv4Packet::new_checked(&bytes[..]).unwrap();
                assert!(bytes.len() <= MTU && packet.verify_checksum());
                fragments.assemble(&packet)
            });
            prop_assert_eq!(whole, expected);
        }
    }
}
