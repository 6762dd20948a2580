//! Requests that are malformed, unauthorised, too large or too many.

use std::io::Write;
use std::net::Shutdown;

use battleship_rules::Rng;
use serde_json::json;

use crate::support::{Client, MINUTE, Server, fleet, read_reply, shoot};

#[test]
fn a18_every_route_but_joining_needs_a_token_of_its_game() {
    let server = Server::start();
    let jan = server.join("jan");
    let duelist = Client::new(
        "",
        &jan.post(&server, "/duel/join", json!({"word": "jan"})).ok(),
    );
    let forger = Client::new("jan", &json!({"token": "' OR ''='"}));
    let routes = [
        ("GET", "/armada/status", json!(null)),
        ("GET", "/armada/view", json!(null)),
        ("GET", "/armada/moves", json!(null)),
        ("GET", "/armada/leaderboard", json!(null)),
        (
            "POST",
            "/armada/fleet",
            json!({"user": "jan", "ships": fleet()}),
        ),
        (
            "POST",
            "/armada/turn",
            json!({"user": "jan", "round": 1, "moves": []}),
        ),
        ("POST", "/armada/logout", json!({})),
        ("GET", "/duel/state", json!(null)),
        (
            "POST",
            "/duel/shoot",
            json!({"game": 1, "turn": 1, "x": 0, "y": 0}),
        ),
        ("POST", "/duel/again", json!({"game": 1})),
        ("POST", "/duel/leave", json!({})),
    ];
    for (method, path, body) in routes {
        let other_game = if path.starts_with("/duel") {
            &jan
        } else {
            &duelist
        };
        for client in [&server.stranger(), &forger, other_game] {
            client
                .send(&server, method, path, &body.to_string())
                .refused(401, "unauthorized");
        }
    }
}

#[test]
fn a18_a_session_cannot_act_for_another_player() {
    let server = Server::start();
    let (jan, _ada) = (server.player("jan"), server.player("ada"));
    let turn = json!({"user": "ada", "round": 1, "moves": []});
    let message = jan
        .post(&server, "/armada/turn", turn)
        .refused(401, "unauthorized");
    assert_eq!(message, "This session is not ada's.");
}

#[test]
fn a_malformed_body_is_told_what_is_wrong() {
    let server = Server::start();
    for (path, body, hint) in [
        ("/armada/join", "", "EOF"),
        ("/armada/join", r#"{"name": "jan"}"#, "unknown field `name`"),
        (
            "/armada/join",
            r#"{"user": "<b>'; --"}"#,
            "1 to 10 letters or digits",
        ),
        (
            "/armada/join",
            r#"{"user": "jan", "key": "1"}"#,
            "8 to 64 characters",
        ),
        (
            "/armada/turn",
            r#"{"user": "jan", "moves": []}"#,
            "missing field `round`",
        ),
        (
            "/armada/turn",
            r#"{"moves": [{"Type": "NUKE"}]}"#,
            "expected one of `SHOOT`",
        ),
        ("/duel/shoot", r#"{"x": -1}"#, "integer `-1`"),
    ] {
        let message = server
            .send("POST", path, "", body)
            .refused(400, "malformed");
        assert!(message.contains(hint), "{body}: {message}");
    }
    server
        .send("GET", "/nowhere", "", "")
        .refused(404, "not_found");
    server
        .send("GET", "/armada/join", "", "")
        .refused(405, "method_not_allowed");
    server
        .send("GET", "/health", "X-Virtual-Time-Ms: soon\r\n", "")
        .refused(400, "malformed");
}

#[test]
fn no_garbled_request_makes_the_server_fail() {
    const PIECES: [&str; 10] = ["0", "9", "25", "255", "4294967295", "-", "[]", "", ",", "é"];
    let server = Server::start();
    let (jan, _ada) = (server.player("jan"), server.player("ada"));
    let moves = [
        shoot("ada", 1, 1),
        json!({"Type": "HEAL", "ship": 1, "points": 1}),
    ];
    let samples = [
        (
            "/armada/fleet",
            json!({"user": "jan", "ships": fleet()}).to_string(),
        ),
        (
            "/armada/turn",
            json!({"user": "jan", "round": 1, "moves": moves}).to_string(),
        ),
    ];
    let mut rng = Rng::new(1);
    let mut statuses = std::collections::BTreeSet::new();
    for _ in 0..400 {
        let (path, mut body) = samples[rng.below(samples.len())].clone();
        let (at, _) = rng.choose(body.match_indices(char::is_numeric)).unwrap();
        body.replace_range(at..=at, PIECES[rng.below(PIECES.len())]);
        statuses.insert(jan.send(&server, "POST", path, &body).status);
    }
    assert_eq!(statuses, [200, 400, 409, 422].into());
}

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
fn the_time_header_counts_only_under_the_test_clock() {
    let round_later = |flags: &[&str]| {
        let server = Server::with(flags);
        let (jan, _ada) = (server.player("jan"), server.player("ada"));
        server.now.set(10 * MINUTE);
        jan.get(&server, "/armada/status").ok()["round"].take()
    };
    assert_eq!(round_later(&["--test-clock"]), 2);
    assert_eq!(round_later(&[]), 1);
}

#[test]
fn a_reply_does_not_carry_the_wall_clock() {
    let head = Server::start().send("GET", "/health", "", "").head;
    assert!(
        head.contains("content-length: 2") && !head.contains("date"),
        "{head}"
    );
}
