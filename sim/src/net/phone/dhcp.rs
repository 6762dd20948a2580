//! A DHCP client's messages.

use std::net::Ipv4Addr;

use smoltcp::wire::{DhcpMessageType, DhcpPacket, DhcpRepr, EthernetAddress};

use crate::net::router::dhcp::encode;
use crate::radio::wifi::frame::Mac;

/// The netmask, the router and the DNS servers.
const WANTED: &[u8] = &[1, 3, 6];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lease {
    pub own: Ipv4Addr,
    /// The server, which is the board.
    pub board: Ipv4Addr,
    pub dns: Option<Ipv4Addr>,
}

/// Asks for an offer, or for the lease that was offered.
pub fn request(client: Mac, transaction_id: u32, offer: Option<Lease>) -> Option<Vec<u8>> {
    encode(&DhcpRepr {
        message_type: offer.map_or(DhcpMessageType::Discover, |_| DhcpMessageType::Request),
        transaction_id,
        secs: 0,
        client_hardware_address: EthernetAddress(client),
        client_ip: Ipv4Addr::UNSPECIFIED,
        your_ip: Ipv4Addr::UNSPECIFIED,
        server_ip: Ipv4Addr::UNSPECIFIED,
        router: None,
        subnet_mask: None,
        relay_agent_ip: Ipv4Addr::UNSPECIFIED,
        broadcast: false,
        requested_ip: offer.map(|it| it.own),
        client_identifier: Some(EthernetAddress(client)),
        server_identifier: offer.map(|it| it.board),
        parameter_request_list: Some(WANTED),
        dns_servers: None,
        max_size: None,
        lease_duration: None,
        renew_duration: None,
        rebind_duration: None,
        additional_options: &[],
    })
}

/// The kind of a reply, and its lease unless that is of no use.
pub fn read(bytes: &[u8], transaction_id: u32) -> Option<(DhcpMessageType, Option<Lease>)> {
    let packet = DhcpPacket::new_checked(bytes).ok()?;
    let reply = DhcpRepr::parse(&packet).ok()?;
    let is_host = |it: &Ipv4Addr| !it.is_unspecified() && !it.is_broadcast() && !it.is_multicast();
    let lease = reply.server_identifier.map(|board| Lease {
        own: reply.your_ip,
        board,
        dns: reply.dns_servers.iter().flatten().copied().find(is_host),
    });
    let lease = lease.filter(|it| is_host(&it.own) && is_host(&it.board) && it.own != it.board);
    (reply.transaction_id == transaction_id).then_some((reply.message_type, lease))
}
