//! A DNS server that knows only the names that have a route, and asks no other server.

use smoltcp::wire::{DnsPacket, DnsQueryType, DnsQuestion};

use super::Names;

/// A response from a recursive server.
const RESPONSE: u16 = 0x8180;
const NO_SUCH_NAME: u16 = 3;
/// An A record for the name in the question, good for an hour; its address follows.
const RECORD: [u8; 12] = [0xc0, 12, 0, 1, 0, 1, 0, 0, 0x0e, 0x10, 0, 4];

pub struct Answer {
    pub packet: Vec<u8>,
    pub unknown_name: Option<String>,
}

pub fn answer(request: &[u8], names: &Names) -> Option<Answer> {
    let packet = DnsPacket::new_checked(request).ok()?;
    let (_, question) = DnsQuestion::parse(packet.payload()).ok()?;
    let labels: Vec<_> = packet
        .parse_name(question.name)
        .collect::<Result<_, _>>()
        .ok()?;
    let name = String::from_utf8_lossy(&labels.join(&b'.')).into_owned();
    let address = names.resolve(&name);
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
    Some(Answer {
        packet: reply,
        unknown_name: address.is_none().then_some(name),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ask(name: &[u8]) -> Answer {
        let query = [
            &[0x12, 0x34, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0],
            name,
            &[0, 0, 1, 0, 1],
        ]
        .concat();
        answer(&query, &Names::new(&[])).unwrap()
    }

    #[test]
    fn the_host_resolves_in_any_case() {
        let answer = ask(b"\x04HOST\x05wokwi\x08internal");
        assert_eq!(answer.packet[..8], [0x12, 0x34, 0x81, 0x80, 0, 1, 0, 1]);
        assert!(answer.packet.ends_with(&[10, 13, 37, 254]));
    }

    #[test]
    fn other_names_do_not_exist() {
        let answer = ask(b"\x07example\x03com");
        assert_eq!(answer.packet[2..8], [0x81, 0x83, 0, 1, 0, 0]);
        assert_eq!(answer.unknown_name.as_deref(), Some("example.com"));
    }
}
