//! A DHCP server with one address to give.

use std::net::Ipv4Addr;

use smoltcp::wire::{DhcpMessageType, DhcpPacket, DhcpRepr};

use crate::net::addresses::{NETMASK, ROUTER};

const LEASE_SECONDS: u32 = 24 * 60 * 60;
/// BOOTP's minimum, which some clients insist on.
const MIN_SIZE: usize = 300;

pub fn answer(request: &[u8], lease: Ipv4Addr) -> Option<Vec<u8>> {
    let packet = DhcpPacket::new_checked(request).ok()?;
    let request = DhcpRepr::parse(&packet).ok()?;
    let message_type = match (request.message_type, request.requested_ip) {
        (DhcpMessageType::Discover, _) => DhcpMessageType::Offer,
        (DhcpMessageType::Request, Some(wanted)) if wanted != lease => DhcpMessageType::Nak,
        (DhcpMessageType::Request, _) => DhcpMessageType::Ack,
        _ => return None,
    };
    let reply = DhcpRepr {
        message_type,
        your_ip: lease,
        server_ip: ROUTER,
        router: Some(ROUTER),
        subnet_mask: Some(NETMASK),
        server_identifier: Some(ROUTER),
        dns_servers: Some([ROUTER].into_iter().collect()),
        lease_duration: Some(LEASE_SECONDS),
        requested_ip: None,
        client_identifier: None,
        parameter_request_list: None,
        max_size: None,
        ..request
    };
    encode(&reply)
}

pub fn encode(message: &DhcpRepr) -> Option<Vec<u8>> {
    let mut bytes = vec![0; message.buffer_len().max(MIN_SIZE)];
    message
        .emit(&mut DhcpPacket::new_unchecked(&mut bytes))
        .ok()?;
    Some(bytes)
}
