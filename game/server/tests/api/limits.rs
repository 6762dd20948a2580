//! Requests that are too large, cut off or too many.

use std::io::{Read, Write};
use std::net::Shutdown;

use serde_json::json;

use crate::support::{Server, read_reply};

#[test]
fn a_body_may_be_16_kib_and_no_more() {
    let server = Server::start();
    let padded = |length| format!("{:length$}", r#"{"user": "jan"}"#);
    server
        .send("POST", "/armada/join", "", &padded(16 * 1024 + 1))
        .refused(413, "too_large");
    server
        .send("POST", "/armada/join", "", &padded(16 * 1024))
        .ok();
}

#[test]
fn a_request_that_is_cut_off_has_no_effect() {
    let server = Server::start();
    let mut stream = server.connect();
    let request = "POST /armada/join HTTP/1.1\r\nContent-Length: 99\r\n\r\n{\"user\": \"jan\"}";
    stream.write_all(request.as_bytes()).unwrap();
    stream.shutdown(Shutdown::Write).unwrap();
    read_reply(stream).refused(400, "malformed");
    assert_eq!(server.sql("SELECT count(*) FROM users"), json!([[0]]));
}

#[test]
fn too_many_requests_are_refused_until_time_has_passed() {
    let server = Server::with(&["--test-clock", "--rate-limit", "1"]);
    let health = || server.stranger().get(&server, "/health");
    (0..10).for_each(|_| drop(health().ok()));
    assert!(health().head.contains("retry-after: 1"));
    health().refused(429, "rate_limited");
    server.now.set(1000);
    health().ok();
}

#[test]
fn a_client_that_sends_megabytes_before_it_listens_is_told_why_not() {
    let body = " ".repeat(12_000_000);
    Server::start()
        .send("POST", "/armada/join", "", &body)
        .refused(413, "too_large");
}

#[test]
fn a_head_that_is_too_long_or_not_http_is_refused() {
    let server = Server::start();
    let padding = format!("Padding: {}\r\n", "x".repeat(40 * 1024));
    assert_eq!(server.send("GET", "/health", &padding, "").status, 431);
    assert_eq!(
        server.send("GET", "/health", "no colon\r\n", "").status,
        400
    );
}

#[test]
fn an_address_may_hold_only_so_many_connections() {
    let server = Server::with(&["--test-clock", "--rate-limit", "40"]);
    let mut held: Vec<_> = (0..40).map(|_| server.connect()).collect();
    assert_eq!(
        server.connect().read(&mut [0]).unwrap(),
        0,
        "closed at once"
    );

    let mut last = held.pop().unwrap();
    last.write_all(b"GET /health HTTP/1.1\r\nConnection: close\r\n\r\n")
        .unwrap();
    read_reply(last).ok();
    server.send("GET", "/health", "", "").ok();
}
