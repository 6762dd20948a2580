//! Requests that are malformed or unauthorised.

use battleship_rules::Rng;
use serde_json::json;

use crate::support::{Client, MINUTE, Server, fleet, shoot};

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
        ("/armada/join", "", "must be a JSON object"),
        ("/armada/join", r#"["jan"]"#, "must be a JSON object"),
        ("/armada/join", r#"{"user": "jan""#, "EOF"),
        (
            "/armada/turn",
            r#"{"moves": [{"Type": "MOVE", "ship": 0, "price": 0}]}"#,
            "unknown field `price`",
        ),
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
    let reply = server.send("GET", "/armada/join", "", "");
    assert!(reply.head.contains("allow: post"), "{}", reply.head);
    reply.refused(405, "method_not_allowed");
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
fn a_reply_is_marked_as_json_and_does_not_carry_the_wall_clock() {
    let head = Server::start().send("GET", "/health", "", "").head;
    assert!(
        head.contains("application/json") && head.contains("nosniff") && !head.contains("date"),
        "{head}"
    );
}
