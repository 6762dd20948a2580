//! ARP for IPv4 over Ethernet.

use std::net::Ipv4Addr;

use smoltcp::wire::{ArpOperation, ArpPacket, ArpRepr, EthernetAddress};

use crate::radio::wifi::frame::Mac;

type Host = (Mac, Ipv4Addr);

pub struct Arp {
    pub sender: Host,
    /// What a request asks for.
    pub wanted: Option<Ipv4Addr>,
}

impl Arp {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        match ArpRepr::parse(&ArpPacket::new_checked(bytes).ok()?).ok()? {
            ArpRepr::EthernetIpv4 {
                operation,
                source_hardware_addr,
                source_protocol_addr,
                target_protocol_addr,
                ..
            } => Some(Self {
                sender: (source_hardware_addr.0, source_protocol_addr),
                wanted: (operation == ArpOperation::Request).then_some(target_protocol_addr),
            }),
            _ => None,
        }
    }

    pub fn request(sender: Host, wanted: Ipv4Addr) -> Vec<u8> {
        encode(ArpOperation::Request, sender, (Mac::default(), wanted))
    }

    /// Says that `owner` has the address, if this is a request.
    pub fn reply(&self, owner: Mac) -> Option<Vec<u8>> {
        Some(encode(
            ArpOperation::Reply,
            (owner, self.wanted?),
            self.sender,
        ))
    }
}

fn encode(operation: ArpOperation, source: Host, target: Host) -> Vec<u8> {
    let message = ArpRepr::EthernetIpv4 {
        operation,
        source_hardware_addr: EthernetAddress(source.0),
        source_protocol_addr: source.1,
        target_hardware_addr: EthernetAddress(target.0),
        target_protocol_addr: target.1,
    };
    let mut bytes = vec![0; message.buffer_len()];
    message.emit(&mut ArpPacket::new_unchecked(&mut bytes));
    bytes
}
