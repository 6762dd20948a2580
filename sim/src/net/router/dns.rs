//! A DNS server that asks no other server.
//!
//! A query does not tell whether the firmware is after the time, which any name can give. So every
//! name that could exist gets an address, and what is not allowed is refused when it is tried.

use std::net::Ipv4Addr;

use smoltcp::wire::{DnsPacket, DnsQueryType, DnsQuestion};

pub const PORT: u16 = 53;

/// A response from a recursive server.
const RESPONSE: u16 = 0x8180;
const NO_SUCH_NAME: u16 = 3;
/// An A record for the name in the question, good for an hour; its address follows.
const RECORD: [u8; 12] = [0xc0, 12, 0, 1, 0, 1, 0, 0, 0x0e, 0x10, 0, 4];

/// Whether no public server would know the name.
pub fn is_reserved(name: &str) -> bool {
    let domain = name
        .rsplit_once('.')
        .map(|(_, last)| last.to_ascii_lowercase());
    matches!(domain.as_deref(), Some("invalid" | "internal" | "local"))
}

pub fn answer(request: &[u8], resolve: impl FnOnce(&str) -> Option<Ipv4Addr>) -> Option<Vec<u8>> {
    let packet = DnsPacket::new_checked(request).ok()?;
    let (_, question) = DnsQuestion::parse(packet.payload()).ok()?;
    let labels: Vec<_> = packet
        .parse_name(question.name)
        .collect::<Result<_, _>>()
        .ok()?;
    let name = String::from_utf8_lossy(&labels.join(&b'.')).into_owned();
    let address = resolve(&name);
    let record = address.filter(|_| question.type_ == DnsQueryType::A);

    let flags = RESPONSE | if address.is_none() { NO_SUCH_NAME } else { 0 };
    let header = [
        packet.transaction_id(),
        flags,
        1,
        record.is_some().into(),
        0,
        0,
    ];
    let mut reply = header.map(u16::to_be_bytes).concat();
    reply.extend_from_slice(packet.payload().get(..question.buffer_len())?);
    if let Some(address) = record {
        reply.extend(RECORD.into_iter().chain(address.octets()));
    }
    Some(reply)
}
