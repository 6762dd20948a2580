//! The gateway between messages, as links leave them, and servers on loopback.

use std::io::{Read, Write};
use std::net::{SocketAddrV4, TcpListener, TcpStream};
use std::sync::mpsc;

use super::*;
use crate::net::addresses::HOST;
use crate::net::{LATENCY, Route};

const PORT: u16 = 8080;
const GET: &str = "GET /a HTTP/1.1\r\n\r\n";
const NOW: Time = Time::millis(61_000);
const READY: Receiver = Receiver {
    has_joined: true,
    has_room: true,
};

/// Answers what comes first on each connection, and hangs up unless the answer is empty.
fn serve(answer: &'static str) -> (Network, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let to = listener.local_addr().unwrap();
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        let mut kept: Vec<TcpStream> = Vec::new();
        for mut socket in listener.incoming().flatten() {
            let mut request = [0; 256];
            let length = socket.read(&mut request).unwrap();
            sender
                .send(String::from_utf8_lossy(&request[..length]).into_owned())
                .ok();
            socket.write_all(answer.as_bytes()).unwrap();
            kept.extend(answer.is_empty().then_some(socket));
        }
    });
    let routes = vec![Route::new("host.wokwi.internal", PORT, to)];
    (
        Network {
            routes,
            ..Network::default()
        },
        requests,
    )
}

fn with(mut network: Network, change: impl FnOnce(&mut RouteOptions)) -> Network {
    change(&mut network.routes[0].options);
    network
}

fn tell(gateway: &mut Gateway, body: FromBoard) -> Result<Delivery, GatewayError> {
    gateway.handle(
        0,
        Message {
            at: NOW,
            connection: 1,
            body,
        },
    )
}

fn to_host(port: u16) -> FromBoard {
    FromBoard::Connect(Names::new(&[]).remote(SocketAddrV4::new(HOST, port)))
}

/// All that comes until virtual time is free to run again.
fn paced_answers(gateway: &mut Gateway) -> Vec<ToBoard> {
    let mut answers = Vec::new();
    while gateway.pace(NOW) {
        answers.extend(
            gateway
                .collect(NOW, &|_| READY)
                .into_values()
                .flat_map(bodies),
        );
    }
    answers
}

fn connected(network: Network) -> Gateway {
    let mut gateway = Gateway::new(network);
    let delivery = tell(&mut gateway, to_host(PORT));
    assert_eq!(bodies(delivery.unwrap()), [ToBoard::Accept]);
    gateway
}

fn send(gateway: &mut Gateway, text: &str) -> Vec<ToBoard> {
    bodies(tell(gateway, FromBoard::Data(text.into())).unwrap())
}

fn bodies(delivery: Delivery) -> Vec<ToBoard> {
    assert!(
        delivery
            .messages
            .iter()
            .all(|message| message.at == NOW + LATENCY)
    );
    delivery
        .messages
        .into_iter()
        .map(|message| message.body)
        .collect()
}

#[test]
fn a_whole_request_goes_out_with_the_virtual_time_and_comes_back_with_the_virtual_date() {
    let (network, requests) =
        serve("HTTP/1.1 204 OK\r\ndate: Fri, 13 Mar 2099 10:00:00 GMT\r\n\r\n");
    let mut gateway = connected(with(network, |it| it.clock_header = Some("X-Now".into())));
    let reply = "HTTP/1.1 204 OK\r\nDate: Thu, 01 Jan 2026 00:01:01 GMT\r\n\r\n";
    // Twice: the board's connection lives on, although the server has closed its own.
    for _ in 0..2 {
        assert_eq!(
            send(
                &mut gateway,
                "POST /a HTTP/1.1\r\nContent-Length: 2\r\n\r\n{"
            ),
            []
        );
        assert_eq!(send(&mut gateway, "}"), [ToBoard::Data(reply.into())]);
        let request = requests.recv().unwrap();
        assert_eq!(
            request,
            "POST /a HTTP/1.1\r\nContent-Length: 2\r\nX-Now: 61000\r\n\r\n{}"
        );
    }
    assert!(!gateway.pace(NOW) && !gateway.traffic().was_paced);
}

#[test]
fn the_date_is_virtual_after_an_interim_reply_too() {
    let reply = "HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 204 OK\r\nDate: today\r\n\r\n";
    let mut gateway = connected(serve(reply).0);
    let dated = reply.replace("today", "Thu, 01 Jan 2026 00:01:01 GMT");
    assert_eq!(send(&mut gateway, GET), [ToBoard::Data(dated.into())]);
}

#[test]
fn a_port_without_a_route_is_refused_by_name() {
    let mut gateway = Gateway::new(serve("").0);
    let delivery = tell(&mut gateway, to_host(22)).unwrap();
    let warning = "refused a connection to host.wokwi.internal:22: `allow` does not list it";
    assert_eq!(
        delivery.events,
        [(NOW, EventKind::Warning(warning.to_owned()))]
    );
    assert_eq!(bodies(delivery), [ToBoard::Abort]);
}

#[test]
fn a_silent_server_is_an_error_that_names_the_request() {
    let timeout = Duration::from_millis(50);
    let mut gateway = connected(with(serve("").0, |it| it.reply_timeout = timeout));
    let error = tell(&mut gateway, FromBoard::Data(GET.into()))
        .map(drop)
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "the server did not answer `GET /a` within 50ms of wall time"
    );
}

#[test]
fn a_reply_that_is_cut_off_reaches_the_board_as_it_is() {
    let reply = "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf";
    let mut gateway = connected(serve(reply).0);
    assert_eq!(
        send(&mut gateway, GET),
        [ToBoard::Data(reply.into()), ToBoard::Close]
    );
}

#[test]
fn other_protocols_and_long_polls_are_paced() {
    for request in ["\x10\x0c\0\x04MQTT", "hello", "PING\r\n", GET] {
        let (network, requests) = serve("answer");
        let mut gateway = connected(with(network, |it| it.paced = vec!["/a".to_owned()]));
        assert_eq!(send(&mut gateway, request), []);
        assert_eq!(requests.recv().unwrap(), request);
        assert_eq!(
            paced_answers(&mut gateway),
            [ToBoard::Data("answer".into()), ToBoard::Close]
        );
        assert!(gateway.traffic().was_paced);
    }
}

#[test]
fn a_word_that_could_start_a_request_goes_out_once_the_board_falls_silent() {
    let (network, requests) = serve("PONG");
    let mut gateway = connected(network);
    assert_eq!(send(&mut gateway, "PING"), []);
    assert!(!gateway.pace(NOW));
    let later = NOW + Time::millis(200);
    assert!(gateway.pace(later));
    gateway.collect(later, &|_| READY);
    assert_eq!(requests.recv().unwrap(), "PING");
}

#[test]
fn after_a_long_poll_the_connection_is_in_lock_step_again() {
    let reply = "HTTP/1.1 204 OK\r\n\r\n";
    let (network, requests) = serve(reply);
    let (paced, clock_header) = (vec!["/poll".to_owned()], Some("X-Now".to_owned()));
    let mut gateway = connected(with(network, |it| {
        (it.paced, it.clock_header) = (paced, clock_header)
    }));
    assert_eq!(send(&mut gateway, "GET /poll HTTP/1.1\r\n\r\n"), []);
    assert_eq!(paced_answers(&mut gateway), [ToBoard::Data(reply.into())]);
    assert_eq!(send(&mut gateway, GET), [ToBoard::Data(reply.into())]);
    assert!(
        requests
            .iter()
            .take(2)
            .all(|request| request.contains("X-Now: 61000"))
    );
}
