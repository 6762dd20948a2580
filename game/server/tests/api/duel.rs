//! Duel over HTTP: pairing, storage and the life of a word.

use serde_json::{Value, json};

use crate::support::{Client, MINUTE, Reply, Server};

fn enter(server: &Server, word: &str) -> Client {
    Client::new(
        word,
        &server
            .stranger()
            .post(server, "/duel/join", json!({"word": word}))
            .ok(),
    )
}

fn state(server: &Server, client: &Client) -> Value {
    client.get(server, "/duel/state").ok()
}

fn shoot(server: &Server, client: &Client, turn: u32, cell: &Value) -> Reply {
    client.post(
        server,
        "/duel/shoot",
        json!({"game": 1, "turn": turn, "x": cell[0], "y": cell[1]}),
    )
}

/// The ten cells of a seat's ships.
fn cells(server: &Server, seat: u8) -> Value {
    server.sql(&format!(
        "SELECT x + n * (direction = 'across'), y + n * (direction = 'down')
         FROM duel_ships JOIN (SELECT 0 AS n UNION SELECT 1 UNION SELECT 2) ON n < length
         WHERE seat = {seat}"
    ))
}

#[test]
fn d1_a_word_pairs_two_and_refuses_a_third() {
    let server = Server::start();
    let first = enter(&server, "otter");
    enter(&server, "heron");
    assert_eq!(state(&server, &first)["phase"], "waiting");
    let second = enter(&server, "OTTER");
    assert_eq!(state(&server, &first)["phase"], "your_turn");
    assert_eq!(state(&server, &second)["phase"], "their_turn");
    server
        .stranger()
        .post(&server, "/duel/join", json!({"word": "otter"}))
        .refused(409, "taken");
}

#[test]
fn d1_a_repeated_join_does_not_take_the_other_seat() {
    let server = Server::start();
    let join = || {
        server
            .stranger()
            .post(
                &server,
                "/duel/join",
                json!({"word": "a", "key": "12345678"}),
            )
            .ok()
    };
    assert_eq!(join(), join());
    assert_eq!(join()["state"]["phase"], "waiting");
}

#[test]
fn d1_a_word_is_free_again_once_left_or_idle_for_an_hour() {
    let server = Server::start();
    let (first, second) = (enter(&server, "otter"), enter(&server, "otter"));
    first.send(&server, "POST", "/duel/leave", "").ok();
    let alone = state(&server, &second);
    assert_eq!(
        (&alone["game"], &alone["phase"]),
        (&json!(2), &json!("waiting"))
    );
    let third = enter(&server, "otter");
    first
        .get(&server, "/duel/state")
        .refused(401, "unauthorized");
    server.now.set(60 * MINUTE - 1);
    assert_eq!(state(&server, &second)["phase"], "your_turn");
    server.now.set(60 * MINUTE);
    third
        .get(&server, "/duel/state")
        .refused(401, "unauthorized");
    enter(&server, "otter")
        .send(&server, "POST", "/duel/leave", "")
        .ok();
    assert!(
        server
            .dump()
            .as_object()
            .unwrap()
            .values()
            .all(|rows| rows == &json!([]))
    );
}

#[test]
fn d5_d6_a_whole_game_outlives_a_killed_server_and_leads_to_the_next() {
    let mut server = Server::start();
    let players = [enter(&server, "otter"), enter(&server, "otter")];
    let targets = [cells(&server, 1), cells(&server, 0)];
    shoot(&server, &players[1], 1, &targets[1][0]).refused(409, "conflict");
    players[0]
        .post(&server, "/duel/again", json!({"game": 1}))
        .refused(409, "conflict");
    for turn in 1..=19 {
        let (seat, number) = ((turn as usize - 1) % 2, (turn as usize - 1) / 2);
        let reply = shoot(&server, &players[seat], turn, &targets[seat][number]).ok();
        if turn == 7 {
            server.restart();
        }
        assert_eq!(
            shoot(&server, &players[seat], turn, &targets[seat][number]).ok(),
            reply
        );
    }
    assert_eq!(
        players
            .each_ref()
            .map(|p| state(&server, p)["phase"].take()),
        ["won", "lost"]
    );
    for player in &players {
        assert_eq!(
            player.post(&server, "/duel/again", json!({"game": 1})).ok()["game"],
            2
        );
    }
    assert_ne!(cells(&server, 0), targets[1]);
    assert_eq!(server.sql("SELECT count(*) FROM duel_shots"), json!([[0]]));
}
