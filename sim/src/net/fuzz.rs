//! A board that sends anything at all: any frame, and any packet once it has joined.

use std::net::{Ipv4Addr, SocketAddrV4};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use smoltcp::wire::{IpProtocol, Ipv4Packet, TcpPacket, TcpSeqNumber};

use super::addresses::{HOST, ROUTER, ROUTER_MAC};
use super::*;
use crate::radio::wifi::AccessPointSpec;
use crate::radio::wifi::frame::{self, ASSOCIATION_REQUEST, BROADCAST, DATA, Frame, Mac};

const STATION: Mac = [2, 0, 0, 0, 0, 9];
const BOARD: Ipv4Addr = Ipv4Addr::new(10, 13, 37, 2);
const SNAP: &[u8] = b"\xaa\xaa\x03\0\0\0";
const OPEN_PORT: u16 = 80;
const IP_HEADER: usize = 20;
/// Far more than the longest wait here has cause for.
const MOST_EVENTS: usize = 100_000;

#[derive(Clone, Debug)]
enum Act {
    Frame(Vec<u8>),
    Ip(Ip),
    /// What the gateway says about the board's last connection.
    Answer(ToBoard),
    Wait(Time),
}

#[derive(Clone, Debug)]
struct Ip {
    ends: [Ipv4Addr; 2],
    protocol: IpProtocol,
    payload: Vec<u8>,
    /// Bytes of the whole packet to change, before its check sums are made right.
    damage: Vec<(Index, u8)>,
}

fn bytes(most: usize) -> impl Strategy<Value = Vec<u8>> {
    vec(
        prop_oneof![any::<u8>(), 0..9_u8, Just(0xff), Just(0xc0)],
        0..most,
    )
}

fn data(to: Mac, ether_type: u16, payload: &[u8]) -> Vec<u8> {
    let body = [SNAP, &ether_type.to_be_bytes(), payload].concat();
    frame::build(
        DATA,
        frame::TO_DISTRIBUTION,
        [ROUTER_MAC, STATION, to],
        0,
        &body,
    )
}

fn any_frame() -> impl Strategy<Value = Vec<u8>> {
    let receiver = || select(&[ROUTER_MAC, BROADCAST, STATION][..]);
    let kind = prop_oneof![
        any::<u8>(),
        (0..16_u8, 0..3_u8).prop_map(|(a, b)| a << 4 | b << 2)
    ];
    let framed =
        (kind, any::<[u8; 2]>(), receiver(), bytes(60)).prop_map(|(kind, flags, to, body)| {
            frame::build(kind, flags[0] & flags[1], [to, STATION, to], 0, &body)
        });
    let arp =
        bytes(30).prop_map(|rest| (0x0806, [b"\0\x01\x08\0\x06\x04\0\x01", &rest[..]].concat()));
    let packet = prop_oneof![arp, (select(&[0x0800, 0x0806, 0x888e][..]), bytes(120))];
    let packet = (receiver(), packet).prop_map(|(to, (kind, payload))| data(to, kind, &payload));
    prop_oneof![bytes(40), framed, packet]
}

fn datagram() -> impl Strategy<Value = Vec<u8>> {
    let dhcp = [&[1, 1, 6][..], &[0; 233], b"\x63\x82\x53\x63\x35\x01\x01"].concat();
    let dns = b"\0\x01\x01\0\0\x01\0\0\0\0\0\0".to_vec();
    let query = [&dns[..], b"\x01a\x02bc\0\0\x01\0\x01"].concat();
    let starts = vec![
        (67, dhcp),
        (53, dns),
        (53, query),
        (123, vec![0x1b; 47]),
        (OPEN_PORT, vec![]),
        (0, vec![]),
    ];
    (select(starts), select(&[68, 0][..]), bytes(40)).prop_map(|((port, start), from, rest)| {
        let head = [from, port, (8 + start.len() + rest.len()) as u16, 0].map(u16::to_be_bytes);
        [head.as_flattened(), &start, &rest].concat()
    })
}

/// Its sequence and acknowledgement numbers count from those that the router expects.
fn segment() -> impl Strategy<Value = Vec<u8>> {
    let number = || prop_oneof![6 => Just(0), 1 => 0..9_u32, 1 => any::<u32>(), 1 => Just(1 << 31), 1 => Just(u32::MAX)];
    let flags = prop_oneof![4 => select(&[0x02, 0x10, 0x10, 0x18, 0x11][..]), 1 => 0..0x40_u8];
    let ports = (
        select(&[4000_u16, 4000, 4000, 0][..]),
        select(&[OPEN_PORT, OPEN_PORT, OPEN_PORT, 0][..]),
    );
    let options = prop_oneof![
        Just([1; 4]),
        (2..9_u8, 2..5_u8, any::<[u8; 2]>()).prop_map(|(a, b, [c, d])| [a, b, c, d])
    ];
    let window = select(&[0, 1, 1000, u16::MAX][..]);
    (ports, number(), number(), flags, window, options, bytes(30)).prop_map(
        |((from, to), sequence, acknowledged, flags, window, options, payload)| {
            let ports = u32::from(from) << 16 | u32::from(to);
            let control = 6 << 28 | u32::from(flags) << 16 | u32::from(window);
            let head = [ports, sequence, acknowledged, control, 0].map(u32::to_be_bytes);
            [head.as_flattened(), &options, &payload].concat()
        },
    )
}

fn act() -> impl Strategy<Value = Act> {
    let odd = [
        BOARD,
        ROUTER,
        HOST,
        Ipv4Addr::UNSPECIFIED,
        Ipv4Addr::BROADCAST,
        [224, 0, 0, 1].into(),
    ];
    let address = |usual| prop_oneof![5 => Just(usual), 1 => select(odd.to_vec())];
    let ping = bytes(40).prop_map(|rest| [&[8, 0], &rest[..]].concat());
    let content = prop_oneof![
        4 => (Just(IpProtocol::Tcp), segment()),
        2 => (Just(IpProtocol::Udp), datagram()),
        1 => (Just(IpProtocol::Icmp), ping),
    ];
    let damage = prop_oneof![3 => Just(Vec::new()), 1 => vec(any::<(Index, u8)>(), 1..4)];
    let ip = ([address(BOARD), address(HOST)], content, damage);
    let answers = vec![
        ToBoard::Accept,
        ToBoard::Accept,
        ToBoard::Close,
        ToBoard::Abort,
        ToBoard::Connect(4000),
        ToBoard::Data(vec![7; 3000]),
        ToBoard::Datagram(SocketAddrV4::new(HOST, OPEN_PORT), vec![7; 3000]),
    ];
    prop_oneof![
        2 => any_frame().prop_map(Act::Frame),
        8 => ip.prop_map(|(ends, (protocol, payload), damage)| Act::Ip(Ip { ends, protocol, payload, damage })),
        3 => select(answers).prop_map(Act::Answer),
        4 => (28..42_u32).prop_map(|power| Act::Wait(Time(1 << power))),
    ]
}

struct Station {
    link: Link,
    now: Time,
    connection: u64,
    /// The sequence and acknowledgement numbers that the router expects next.
    expected: [i32; 2],
}

impl Station {
    fn send(&mut self, frame: &[u8]) {
        (self.link).transmit(self.now, AccessPointSpec::guest().channel, frame);
    }

    fn send_ip(&mut self, ip: Ip) {
        let length = ((IP_HEADER + ip.payload.len()) as u16).to_be_bytes();
        let head = [
            0x45,
            0,
            length[0],
            length[1],
            0,
            0,
            0,
            0,
            64,
            ip.protocol.into(),
            0,
            0,
        ];
        let mut bytes = [
            &head,
            ip.ends.map(|end| end.octets()).as_flattened(),
            &ip.payload,
        ]
        .concat();
        ip.damage
            .iter()
            .for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        if let Ok(mut packet) = Ipv4Packet::new_checked(&mut bytes) {
            packet.fill_checksum();
            let (from, to) = (packet.src_addr().into(), packet.dst_addr().into());
            if ip.protocol == IpProtocol::Tcp
                && let Ok(mut segment) = TcpPacket::new_checked(packet.payload_mut())
            {
                let [sequence, acknowledged] = self.expected;
                let (own, other) = (segment.seq_number().0, segment.ack_number().0);
                segment.set_seq_number(TcpSeqNumber(own.wrapping_add(sequence)));
                segment.set_ack_number(TcpSeqNumber(other.wrapping_add(acknowledged)));
                segment.fill_checksum(&from, &to);
            }
        }
        self.send(&data(ROUTER_MAC, 0x0800, &bytes));
    }

    fn hear(&mut self, frame: &[u8]) -> Option<()> {
        let body = Frame::parse(frame)?.body().strip_prefix(SNAP)?;
        let packet = Ipv4Packet::new_checked(body.strip_prefix(&[8, 0])?).ok()?;
        let segment = TcpPacket::new_checked(packet.payload()).ok()?;
        let next = [
            segment.ack_number(),
            segment.seq_number() + segment.segment_len(),
        ];
        (packet.next_header() == IpProtocol::Tcp).then(|| self.expected = next.map(|it| it.0))
    }

    /// Tells whether time moved on.
    fn wait(&mut self, span: Time) -> bool {
        let end = self.now + span;
        for _ in 0..MOST_EVENTS {
            self.now = self.link.next_event().clamp(self.now, end);
            if self.now == end {
                return true;
            }
            if let Some((_, frame)) = self.link.advance(self.now) {
                self.hear(&frame);
            }
        }
        false
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(300))]

    #[test]
    fn whatever_a_board_sends_time_moves_on_and_only_routes_lead_out(acts in vec(act(), 1..120)) {
        // No gateway is here, so nothing is ever sent to this address.
        let to = (Ipv4Addr::LOCALHOST, 9).into();
        let routes = vec![Route::new("host.wokwi.internal", OPEN_PORT, to)];
        let link = Link::new(0, &Network { routes, ..Network::default() }, &[], 1);
        let mut station = Station { link, now: Time::ZERO, connection: 0, expected: [0; 2] };
        for act in acts {
            if !station.link.has_joined() {
                station.send(&frame::build(ASSOCIATION_REQUEST, 0, [ROUTER_MAC, STATION, ROUTER_MAC], 0, &[]));
                prop_assert!(station.link.has_joined());
            }
            match act {
                Act::Frame(frame) => station.send(&frame),
                Act::Ip(ip) => station.send_ip(ip),
                Act::Answer(body) => {
                    let (at, connection) = (station.now, station.connection);
                    station.link.post(Message { at, connection, body });
                }
                Act::Wait(span) => prop_assert!(station.wait(span)),
            }
            while let Some(message) = station.link.take_message(station.now) {
                match message.body {
                    FromBoard::Connect(_) => station.connection = message.connection,
                    FromBoard::Datagram(remote, _) => prop_assert_eq!(remote.address, SocketAddrV4::new(HOST, OPEN_PORT)),
                    _ => {}
                }
            }
        }
    }
}
