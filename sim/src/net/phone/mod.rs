//! The test's own place on the network: beside the router, or on a board's soft access point.

mod client;
mod dhcp;
mod sockets;

use std::collections::VecDeque;
use std::net::{Ipv4Addr, SocketAddrV4};

use smoltcp::wire::{EthernetProtocol, IpProtocol, Ipv4Packet, UdpPacket};

use super::router::ip;
use crate::radio::wifi::Packet;
use crate::radio::wifi::frame::Mac;
pub use client::{ApClient, JoinState};
pub use sockets::{SocketId, SocketState, Sockets};

pub const MDNS: SocketAddrV4 = SocketAddrV4::new(Ipv4Addr::new(224, 0, 0, 251), 5353);
pub const MDNS_MAC: Mac = [0x01, 0x00, 0x5e, 0, 0, 251];
/// From which the test asks a DNS server.
const RESOLVER_PORT: u16 = 0xbfff;
/// Beyond this the oldest is dropped.
const MAX_ANSWERS: usize = 64;

/// The test's datagrams: its questions about names, and their answers.
#[derive(Clone, Default)]
pub struct Datagrams {
    fragments: ip::Fragments,
    /// `None` until it has asked anything.
    answers: Option<VecDeque<Vec<u8>>>,
}

impl Datagrams {
    pub fn packets(
        &mut self,
        macs: [Mac; 2],
        ends: [SocketAddrV4; 2],
        bytes: &[u8],
    ) -> Vec<Packet> {
        let ([from, to], datagram) = (ends, ip::datagram(ends[0], ends[1], bytes));
        let pieces = (self.fragments).split(*from.ip(), *to.ip(), IpProtocol::Udp, &datagram);
        pieces.map(|payload| ip_packet(macs, payload)).collect()
    }

    /// The packets of a question, from the first of `macs` to the second.
    pub fn ask(
        &mut self,
        macs: [Mac; 2],
        own: Ipv4Addr,
        to: SocketAddrV4,
        query: &[u8],
    ) -> Vec<Packet> {
        self.answers = Some(VecDeque::new());
        let port = if to == MDNS {
            MDNS.port()
        } else {
            RESOLVER_PORT
        };
        self.packets(macs, [SocketAddrV4::new(own, port), to], query)
    }

    /// Keeps an answer that is for `own` or for all, and tells whether the packet was one.
    pub fn hear(&mut self, packet: &Packet, own: Ipv4Addr) -> bool {
        let Some(answers) = &mut self.answers else {
            return false;
        };
        let packet = ipv4(packet, IpProtocol::Udp);
        let whole = packet
            .filter(|it| [own, *MDNS.ip()].contains(&it.dst_addr()))
            .and_then(|it| self.fragments.assemble(&it));
        let datagram = whole
            .as_deref()
            .and_then(|it| UdpPacket::new_checked(it).ok());
        let is_answer = |it: &UdpPacket<_>| [RESOLVER_PORT, MDNS.port()].contains(&it.dst_port());
        let Some(datagram) = datagram.filter(is_answer) else {
            return false;
        };
        if answers.len() == MAX_ANSWERS {
            answers.pop_front();
        }
        answers.push_back(datagram.payload().to_vec());
        true
    }

    pub fn take_answers(&mut self) -> Vec<Vec<u8>> {
        self.answers
            .iter_mut()
            .flat_map(|it| it.drain(..))
            .collect()
    }
}

fn ip_packet([from, to]: [Mac; 2], payload: Vec<u8>) -> Packet {
    Packet {
        to,
        from,
        ether_type: EthernetProtocol::Ipv4.into(),
        payload,
    }
}

fn ipv4(packet: &Packet, protocol: IpProtocol) -> Option<Ipv4Packet<&[u8]>> {
    let is_ip = EthernetProtocol::from(packet.ether_type) == EthernetProtocol::Ipv4;
    let inner = Ipv4Packet::new_checked(&packet.payload[..]).ok()?;
    (is_ip && inner.next_header() == protocol).then_some(inner)
}
