use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::net::Route;

const BOARD: SocketAddrV4 = SocketAddrV4::new(Ipv4Addr::new(10, 13, 37, 2), 4000);
const ALLOWED: SocketAddrV4 = SocketAddrV4::new(HOST, 5683);

fn router(internet: bool) -> Router {
    let to = (Ipv4Addr::LOCALHOST, 9).into();
    let network = Network {
        routes: vec![Route::new("host.wokwi.internal", ALLOWED.port(), to)],
        ..Network::default()
    };
    let mut router = Router::new(*BOARD.ip(), &network, 1);
    router.restart(internet, Time::ZERO);
    router
}

fn send(router: &mut Router, to: Ipv4Addr, protocol: IpProtocol, payload: &[u8]) {
    for payload in ip::Fragments::default().split(*BOARD.ip(), to, protocol, payload) {
        let ether_type = EthernetProtocol::Ipv4.into();
        router.receive(
            &Packet {
                to: ROUTER_MAC,
                from: [2; 6],
                ether_type,
                payload,
            },
            Time::ZERO,
        );
    }
}

/// The payload of the router's own answer to a datagram.
fn ask(router: &mut Router, to: SocketAddrV4, payload: &[u8]) -> Option<Vec<u8>> {
    send(
        router,
        *to.ip(),
        IpProtocol::Udp,
        &ip::datagram(BOARD, to, payload),
    );
    Some(router.take_packet()?.1[28..].to_vec())
}

fn look_up(router: &mut Router, name: &[u8]) -> Option<Ipv4Addr> {
    let query = [
        &[0x12, 0x34, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0],
        name,
        &[0, 0, 1, 0, 1],
    ]
    .concat();
    let reply = ask(router, SocketAddrV4::new(ROUTER, dns::PORT), &query).unwrap();
    match reply[..8] {
        [0x12, 0x34, 0x81, 0x80, 0, 1, 0, 1] => {
            reply.last_chunk::<4>().map(|&octets| octets.into())
        }
        [0x12, 0x34, 0x81, 0x83, 0, 1, 0, 0] => None,
        _ => panic!("{reply:x?}"),
    }
}

#[test]
fn the_host_resolves_in_any_case_and_a_reserved_name_not_at_all() {
    let mut router = router(true);
    assert_eq!(
        look_up(&mut router, b"\x04HOST\x05wokwi\x08internal"),
        Some(HOST)
    );
    assert_eq!(look_up(&mut router, b"\x04hots\x05wokwi\x08internal"), None);
    assert_eq!(look_up(&mut router, b"\x01a\x07invalid"), None);
}

#[test]
fn any_other_name_tells_the_time_and_leads_nowhere() {
    let mut router = router(true);
    let address = look_up(&mut router, b"\x05clock\x07example").unwrap();
    assert_eq!(look_up(&mut router, b"\x05CLOCK\x07example"), Some(address));
    let time = ask(
        &mut router,
        SocketAddrV4::new(address, ntp::PORT),
        &[0x1b; 48],
    );
    assert_eq!(time.unwrap()[0], 0x1c);
    for _ in 0..2 {
        assert_eq!(
            ask(
                &mut router,
                SocketAddrV4::new(address, ALLOWED.port()),
                b"hi"
            ),
            None
        );
    }
    let warning = "dropped a datagram for clock.example:5683: `allow` does not list it";
    assert!(
        matches!(&router.events[..], [event] if event.kind == EventKind::Warning(warning.into()))
    );
    assert!(router.messages().is_empty());
}

#[test]
fn without_internet_only_the_router_answers() {
    let mut router = router(false);
    assert_eq!(
        look_up(&mut router, b"\x07gateway\x05wokwi\x08internal"),
        Some(ROUTER)
    );
    assert_eq!(look_up(&mut router, b"\x04host\x05wokwi\x08internal"), None);
    assert_eq!(ask(&mut router, ALLOWED, b"hi"), None);
    assert!(router.messages().is_empty());
}

proptest! {
    #![proptest_config(crate::testing::seeded(256))]

    #[test]
    fn no_datagram_reaches_the_gateway_but_for_a_route(
        address in prop_oneof![Just(HOST), Just(ROUTER), any::<[u8; 4]>().prop_map(Ipv4Addr::from)],
        port in prop_oneof![Just(ALLOWED.port()), Just(53), Just(67), Just(123), 1..=u16::MAX],
        payload in vec(any::<u8>(), 0..2000),
    ) {
        let (mut router, to) = (router(true), SocketAddrV4::new(address, port));
        ask(&mut router, to, &payload);
        let passed = (to == ALLOWED).then(|| FromBoard::Datagram(router.names.remote(to), payload));
        prop_assert_eq!(router.messages().pop_front().map(|message| message.body), passed);
    }
}

/// What the gateway is told when the board opens a connection from this port.
fn connect_from(router: &mut Router, port: u16) -> Vec<(u64, FromBoard)> {
    let mut syn = smoltcp::wire::TcpPacket::new_unchecked([0; 20]);
    syn.set_src_port(port);
    syn.set_dst_port(ALLOWED.port());
    syn.set_header_len(20);
    syn.set_syn(true);
    send(router, HOST, IpProtocol::Tcp, &syn.into_inner());
    told(router)
}

fn told(router: &mut Router) -> Vec<(u64, FromBoard)> {
    let messages = router.messages().drain(..);
    messages.map(|it| (it.connection, it.body)).collect()
}

#[test]
fn a_half_open_connection_ends_when_its_ports_are_used_again_or_too_many_follow() {
    let mut router = router(true);
    connect_from(&mut router, 1000);
    router.restart(true, Time::ZERO);
    assert_eq!(told(&mut router), [(1, FromBoard::Abandoned)]);
    assert!(!router.has_connections());
    assert_eq!(connect_from(&mut router, 1000)[0], (1, FromBoard::Gone));

    let mut closed = Vec::new();
    for port in 1001..1020 {
        router.restart(true, Time::ZERO);
        let news = connect_from(&mut router, port).into_iter();
        closed.extend(news.filter_map(|(id, body)| (body == FromBoard::Gone).then_some(id)));
    }
    assert_eq!(closed, [2, 3, 4]);
}
