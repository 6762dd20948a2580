//! Access points, the router's own services, and paced traffic to and from loopback.

use std::io::{ErrorKind, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;
use shakedown_sim::{Network, Route};

use crate::talk::{Talkers, talker};

/// A board on Wokwi-GUEST, which finds `to` at `service.example:5000`.
fn online(to: Option<SocketAddr>) -> Talkers {
    let route = |to| Route::new("service.example", 5000, to);
    let routes = to.into_iter().map(route).collect();
    let mut talkers = Talkers::new(
        &[talker(&[])],
        Network {
            routes,
            ..Network::default()
        },
    );
    talkers.order(0, "wifi join dhcp Wokwi-GUEST");
    talkers
}

#[test]
fn a_scan_finds_the_diagrams_access_points_and_no_others() {
    let access_points = [
        json!({ "ssid": "Home", "password": "open sesame", "channel": "1" }),
        json!({ "channel": "11", "bssid": "02:00:00:00:00:07" }),
    ];
    let found = Talkers::new(&[talker(&access_points)], Network::default()).ask(0, "wifi scan");
    let mut lines: Vec<_> = found.lines().collect();
    lines.sort_unstable();
    let home = "found Home on 1, Some(Wpa2Personal), [42, 13, 37, 55, aa, 01]";
    let other = "found MyNetwork on 11, Some(None), [02, 00, 00, 00, 00, 07]";
    assert_eq!(lines, ["done", home, other]);
}

#[test]
fn wpa2_lets_in_only_the_right_password() {
    let home = json!({ "ssid": "Home", "password": "sesame-open", "channel": 1 });
    let mut talkers = Talkers::new(&[talker(&[home])], Network::default());
    let refused = talkers.ask(0, "wifi join dhcp Home sesame-shut");
    assert!(refused.contains("FourWayHandshakeTimeout"), "{refused}");
    assert_eq!(
        talkers.warnings(),
        [r#"the firmware's password for "Home" is wrong"#]
    );
    assert!(
        talkers
            .ask(0, "wifi join dhcp Home")
            .contains("NoAccessPointFoundWithCompatibleSecurity")
    );
    assert_eq!(
        talkers.ask(0, "wifi join dhcp Home sesame-open"),
        "address 10.13.37.2/24\ndone"
    );
    talkers.order(0, "ping gateway.wokwi.internal");
}

#[test]
fn the_time_is_virtual_under_any_name_and_only_with_internet() {
    let access_points = [
        json!({ "ssid": "Open" }),
        json!({ "ssid": "Island", "internet": "0" }),
    ];
    let mut talkers = Talkers::new(&[talker(&access_points)], Network::default());
    talkers.order(0, "wifi join dhcp Open");
    talkers.pass(Duration::from_secs(10) - talkers.world.now());
    for server in ["clock.example", "192.0.2.1"] {
        assert_eq!(
            talkers.ask(0, &format!("time {server}")),
            "time 1767225610\ndone"
        );
    }
    assert!(!talkers.world.was_paced());
    talkers.order(0, "wifi leave");
    talkers.order(0, "wifi join dhcp Island");
    talkers.order(0, "ping 10.13.37.1");
    assert_eq!(talkers.ask(0, "time 192.0.2.1"), "failed: TimeoutError");
}

#[test]
fn datagrams_go_only_where_a_route_leads() {
    let server = UdpSocket::bind("127.0.0.1:0").unwrap();
    let mut talkers = online(server.local_addr().ok());
    let port = server.local_addr().unwrap().port();
    let unlisted = talkers.ask(0, &format!("udp host.wokwi.internal {port} forbidden"));
    assert_eq!(unlisted, "failed: TimeoutError");
    let warning =
        format!("dropped a datagram for host.wokwi.internal:{port}: `allow` does not list it");
    assert_eq!(talkers.warnings(), [warning]);
    assert!(!talkers.world.was_paced());
    thread::spawn(move || {
        let mut text = [0; 16];
        let (length, from) = server.recv_from(&mut text).unwrap();
        text[..length].reverse();
        server.send_to(&text[..length], from).unwrap();
    });
    assert_eq!(
        talkers.ask(0, "udp service.example 5000 stressed"),
        "reply desserts\ndone"
    );
    assert!(talkers.world.was_paced());
}

#[test]
fn virtual_time_waits_for_a_slow_server_of_another_protocol() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut talkers = online(listener.local_addr().ok());
    thread::spawn(move || {
        let (mut socket, mut greeting) = (listener.accept().unwrap().0, [0; 5]);
        socket.read_exact(&mut greeting).unwrap();
        thread::sleep(Duration::from_millis(300));
        write!(socket, "{}-too", greeting.escape_ascii()).unwrap();
    });
    assert_eq!(
        talkers.ask(0, "tcp service.example 5000 hello"),
        "reply hello-too\ndone"
    );
    assert!(talkers.world.was_paced());
    assert_eq!(
        talkers.ask(0, "tcp other.example 5000 hello"),
        "failed: ConnectionReset"
    );
    assert_eq!(
        talkers.warnings(),
        ["refused a connection to other.example:5000: `allow` does not list it"]
    );
}

#[test]
fn the_host_reaches_the_firmwares_server_and_is_hung_up_on_where_there_is_none() {
    let mut talkers = online(None);
    let [open, closed] = [7, 8].map(|port| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let socket = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        talkers.world.forward(listener, 0, port).unwrap();
        socket
    });
    let exchange = |mut socket: TcpStream, text: String| {
        socket.write_all(text.as_bytes()).unwrap();
        socket.shutdown(Shutdown::Write).unwrap();
        std::io::read_to_string(socket).unwrap()
    };
    let text: String = (0..5000).map(|number| format!("word{number} ")).collect();
    let expected = [text.to_uppercase(), String::new()];
    let client = thread::spawn(move || [exchange(open, text), exchange(closed, String::new())]);
    let began = Instant::now();
    while !client.is_finished() && began.elapsed() < Duration::from_secs(60) {
        talkers.pass(Duration::from_millis(10));
    }
    drop(talkers);
    assert!(client.join().unwrap() == expected);
}

/// The server's end of a connection on which the board has said `words`, and awaits an answer.
fn waiting_for_an_answer(words: &str) -> (Talkers, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut talkers = online(listener.local_addr().ok());
    talkers.tell(0, &format!("tcp service.example 5000 {words}"));
    talkers.pass(Duration::from_millis(100));
    (talkers, listener.accept().unwrap().0)
}

/// Passes over what the board has said.
fn is_open(mut socket: &TcpStream) -> bool {
    socket.set_nonblocking(true).unwrap();
    let rest = socket.read_to_end(&mut Vec::new());
    rest.is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
}

#[track_caller]
fn run_until_closed(talkers: &mut Talkers, socket: &TcpStream) {
    let deadline = talkers.world.now() + Duration::from_secs(4);
    while is_open(socket) {
        assert!(talkers.world.now() < deadline, "it stays open");
        talkers.pass(Duration::from_millis(10));
    }
}

fn cut_power(talkers: &mut Talkers) {
    talkers.world.board_mut(0).set_power(false);
    talkers.pass(Duration::from_millis(50));
}

fn rejoin(talkers: &mut Talkers) {
    talkers.read_to(0, &["talk: ready"]);
    talkers.order(0, "wifi join dhcp Wokwi-GUEST");
}

#[test]
fn a_server_learns_of_a_power_cut_only_when_its_data_reaches_the_restarted_board() {
    for speaks_while_off in [false, true] {
        let (mut talkers, mut socket) = waiting_for_an_answer("hello");
        cut_power(&mut talkers);
        if speaks_while_off {
            socket.write_all(b"anyone?").unwrap();
            talkers.pass(Duration::from_millis(50));
        }
        assert!(is_open(&socket));
        talkers.world.board_mut(0).set_power(true);
        rejoin(&mut talkers);
        if !speaks_while_off {
            assert!(is_open(&socket));
            socket.write_all(b"anyone?").unwrap();
        }
        run_until_closed(&mut talkers, &socket);
    }
}

#[test]
fn a_server_does_not_learn_of_a_reset() {
    let (mut talkers, socket) = waiting_for_an_answer("hello");
    for pressed in [1.0, 0.0] {
        let board = talkers.world.board_mut(0);
        board.set_control("esp.reset", "pressed", pressed).unwrap();
        talkers.pass(Duration::from_millis(10));
    }
    rejoin(&mut talkers);
    assert!(is_open(&socket));
}

#[test]
fn a_power_cut_before_the_protocol_is_known_closes_nothing_and_paces_nothing() {
    let (mut talkers, socket) = waiting_for_an_answer("GET");
    cut_power(&mut talkers);
    talkers.pass(Duration::from_secs(10));
    assert!(is_open(&socket) && !talkers.world.was_paced());
    talkers.world.board_mut(0).set_power(true);
    rejoin(&mut talkers);
    talkers.tell(0, "tcp service.example 5000 again");
    run_until_closed(&mut talkers, &socket);
}
