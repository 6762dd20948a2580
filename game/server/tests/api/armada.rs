//! Armada over HTTP: rooms, sessions, time and storage.

use battleship_rules::armada::wire::View;
use serde_json::{Value, json};

use crate::support::{Client, MINUTE, Server, fleet, shoot};

fn room(server: &Server, client: &Client) -> Value {
    client.get(server, "/armada/status").ok()["room"].take()
}

#[test]
fn a1_logging_out_resigns_ends_the_session_and_frees_the_name() {
    let server = Server::start();
    let (jan, ada) = (server.player("jan"), server.player("ada"));
    jan.send(&server, "POST", "/armada/logout", "").ok();
    jan.send(&server, "POST", "/armada/logout", "")
        .refused(401, "unauthorized");
    assert_eq!(ada.get(&server, "/armada/status").ok()["status"], 3);
    assert_eq!(room(&server, &server.join("jan")), 2);
}

#[test]
fn a2_a_new_player_enters_the_oldest_room_with_a_seat() {
    let server = Server::start();
    let players = ["a", "b", "c", "d", "e"].map(|name| server.join(name));
    assert_eq!(
        players.each_ref().map(|player| room(&server, player)),
        [1, 1, 1, 1, 2]
    );
    players[1].send(&server, "POST", "/armada/logout", "").ok();
    assert_eq!(room(&server, &server.join("f")), 1);
    assert_eq!(room(&server, &server.join("g")), 2);
}

#[test]
fn a2_coming_and_going_makes_no_new_rooms() {
    let server = Server::start();
    for name in ["jan", "ada", "jan"] {
        let player = server.player(name);
        player.turn(&server, 1, &[]).ok();
        player.send(&server, "POST", "/armada/logout", "").ok();
    }
    assert_eq!(server.dump()["rooms"], json!([[1, 1, 0, 1]]));
    assert_eq!(server.dump()["ships"], json!([]));
}

#[test]
fn a2_a_room_that_has_resolved_a_round_takes_nobody() {
    let server = Server::start();
    for player in [server.player("jan"), server.player("ada")] {
        player.turn(&server, 1, &[]).ok();
    }
    assert_eq!(room(&server, &server.player("bo")), 2);
    server.player("cy");
    server.now.set(10 * MINUTE);
    assert_eq!(
        room(&server, &server.join("di")),
        3,
        "two passes resolved a round in room 2"
    );
}

#[test]
fn a2_a_name_belongs_to_its_session() {
    let server = Server::start();
    let (jan, ada) = (server.join("jan"), server.join("ada"));
    let again = jan
        .post(&server, "/armada/join", json!({"user": "JAN"}))
        .ok();
    assert_eq!(again, json!({"user": "jan", "token": jan.token, "room": 1}));
    for other in [server.stranger(), ada] {
        other
            .post(&server, "/armada/join", json!({"user": "Jan"}))
            .refused(409, "taken");
    }
}

#[test]
fn a12_a15_a_whole_game_is_won_counted_and_followed_by_another() {
    let server = Server::start();
    let (jan, ada) = (server.player("jan"), server.player("ada"));
    let cells = (0..)
        .zip([5, 4, 3, 3, 2])
        .flat_map(|(y, length)| (0..length).map(move |x| (x, y)));
    let shots: Vec<Value> = cells.map(|(x, y)| shoot("ada", x, y)).collect();
    for (round, shots) in (1..).zip([&shots[..5], &shots[5..]]) {
        ada.turn(&server, round, &[json!({"Type": "HALT", "ship": 4})])
            .ok();
        jan.turn(&server, round, shots).ok();
    }
    // 10 + 5 of income, and 17 shots that cost 2 and paid 5; ada paid for two Halts.
    let users = server.sql("SELECT name, money, wins FROM users");
    assert_eq!(users, json!([["ada", 13, 0], ["jan", 66, 1]]));
    assert_eq!(ada.get(&server, "/armada/status").ok()["status"], 2);
    let expected = json!({
        "scores": [{"name": "jan", "points": 17}, {"name": "ada", "points": 0}],
        "wins": [{"name": "jan", "points": 1}],
    });
    assert_eq!(
        ada.post(&server, "/armada/join", json!({"user": "ada"}))
            .ok()["room"],
        2
    );
    assert_eq!(ada.get(&server, "/armada/view").ok()["money"], 10);
    assert_eq!(
        jan.turn(&server, 2, &shots[5..]).ok()["status"],
        3,
        "the last turn, repeated"
    );
    assert_eq!(jan.get(&server, "/armada/leaderboard").ok(), expected);
}

#[test]
fn a6_a_refused_turn_changes_nothing() {
    let server = Server::start();
    let (jan, _ada) = (server.player("jan"), server.player("ada"));
    let before = server.dump();
    let message = jan
        .turn(&server, 1, &vec![shoot("ada", 0, 0); 6])
        .refused(422, "too_expensive");
    assert_eq!(message, "That costs 12 JanBucks, and you have 10.");
    jan.turn(&server, 1, &[shoot("ada", 0, 0), shoot("jan", 0, 0)])
        .refused(422, "illegal");
    jan.turn(&server, 2, &[]).refused(409, "conflict");
    assert_eq!(server.dump(), before);
}

#[test]
fn a14_the_moves_come_with_names_prices_and_descriptions() {
    let server = Server::start();
    let list = server.join("jan").get(&server, "/armada/moves").ok();
    let moves = list["moves"].as_array().unwrap();
    let prices: Value = moves
        .iter()
        .map(|offer| json!([offer["name"], offer["price"]]))
        .collect();
    assert_eq!(
        prices,
        json!([
            ["Shoot", 2],
            ["Spy", 3],
            ["Move", 1],
            ["Halt", 1],
            ["Heal", 5]
        ])
    );
    assert!(
        moves
            .iter()
            .all(|offer| offer["description"].as_str().unwrap().len() > 10)
    );
}

#[test]
fn a16_the_rows_do_not_depend_on_how_often_anyone_polls() {
    let after_an_hour = |polls: u64| {
        let server = Server::start();
        let (jan, _ada) = (server.player("jan"), server.join("ada"));
        jan.turn(&server, 1, &[shoot("ada", 0, 0)]).ok();
        for poll in 1..=polls {
            server.now.set(60 * MINUTE * poll / polls);
            jan.get(&server, "/armada/status").ok();
        }
        let seats = server.sql("SELECT name, status, passes FROM seats");
        assert_eq!(seats, json!([["ada", 2, 3], ["jan", 3, 2]]));
        server.dump()
    };
    assert_eq!(after_an_hour(1), after_an_hour(17));
}

#[test]
fn a16_time_for_which_the_server_was_down_does_not_count() {
    let mut server = Server::with(&[]);
    let (jan, _ada) = (server.player("jan"), server.player("ada"));
    server.kill();
    server.sql("UPDATE seats SET deadline_ms = deadline_ms - 3600000");
    server.restart_with(&[]);
    assert_eq!(jan.get(&server, "/armada/status").ok()["round"], 1);
}

#[test]
fn a17_rooms_do_not_affect_each_other() {
    let server = Server::start();
    let players = ["a", "b", "c", "d", "e", "f"].map(|name| server.player(name));
    let before = players[0].get(&server, "/armada/view").ok();
    players[4]
        .turn(&server, 1, &[shoot("a", 0, 0)])
        .refused(422, "illegal");
    players[4].turn(&server, 1, &[shoot("f", 0, 0)]).ok();
    assert_eq!(players[5].turn(&server, 1, &[]).ok()["round"], 2);
    assert_eq!(players[0].get(&server, "/armada/view").ok(), before);
}

#[test]
fn a17_a_round_is_written_to_the_tables() {
    let server = Server::start();
    let (jan, ada) = (server.player("jan"), server.player("ada"));
    jan.turn(&server, 1, &[shoot("ada", 1, 0), shoot("ada", 9, 9)])
        .ok();
    ada.turn(&server, 1, &[json!({"Type": "MOVE", "ship": 4})])
        .ok();
    let rows = server.dump();
    assert_eq!(rows["rooms"], json!([[1, 2, 0, 0]]));
    assert_eq!(
        rows["turn_numbers"],
        json!([[1, "ada", 1, 1, 0], [1, "jan", 1, 4, 0]])
    );
    assert_eq!(
        rows["turn_updates"][0],
        json!([1, "ada", 1, 0, "MOVE", null, null, null, 4, null])
    );
    assert_eq!(
        rows["ships"][0],
        json!([1, "ada", 0, 0, 0, "across", "#x###", 4, null, 0])
    );
    assert_eq!(
        rows["ships"][4],
        json!([1, "ada", 4, 0, 6, "across", "##", 2, "[[0,4],[0,6]]", 2])
    );
    let shots = json!([
        [1, 1, 0, "jan", "ada", 1, 0, 1, 1],
        [1, 1, 1, "jan", "ada", 9, 9, 0, 0]
    ]);
    assert_eq!(rows["shoot_record"], shots);
    assert_eq!(server.sql("SELECT money FROM users"), json!([[14], [16]]));
}

#[test]
fn a18_a_request_sent_twice_takes_effect_once() {
    let server = Server::start();
    let twice = |client: &Client, path, body: Value| {
        let first = client.post(&server, path, body.clone()).ok();
        let rows = server.dump();
        assert_eq!(client.post(&server, path, body).ok(), first);
        assert_eq!(server.dump(), rows);
        first
    };
    let ada = server.player("ada");
    let stranger = server.stranger();
    let session = twice(
        &stranger,
        "/armada/join",
        json!({"user": "jan", "key": "12345678"}),
    );
    stranger
        .post(
            &server,
            "/armada/join",
            json!({"user": "jan", "key": "87654321"}),
        )
        .refused(409, "taken");
    let jan = Client::new("jan", &session);
    twice(
        &jan,
        "/armada/fleet",
        json!({"user": "jan", "ships": fleet()}),
    );
    twice(
        &ada,
        "/armada/turn",
        json!({"user": "ada", "round": 1, "moves": [shoot("jan", 0, 0)]}),
    );
    twice(
        &jan,
        "/armada/turn",
        json!({"user": "jan", "round": 1, "moves": [shoot("ada", 0, 0)]}),
    );
    assert_eq!(server.sql("SELECT money FROM users"), json!([[18], [18]]));
}

#[test]
fn a18_a_server_killed_after_every_turn_plays_the_same_game() {
    let spy = |x, y| json!({"Type": "SPY", "x": x, "y": y, "target": "ada"});
    let turns = [
        vec![
            shoot("ada", 0, 0),
            shoot("ada", 1, 0),
            spy(0, 5),
            shoot("ada", 0, 4),
        ],
        vec![shoot("jan", 0, 0), json!({"Type": "HALT", "ship": 4})],
        vec![shoot("ada", 0, 4), spy(2, 2), shoot("ada", 0, 0)],
        vec![
            json!({"Type": "HEAL", "ship": 0, "points": 1}),
            json!({"Type": "MOVE", "ship": 4}),
        ],
        vec![shoot("ada", 2, 2), spy(1, 5)],
        vec![],
    ];
    let play = |kills: bool| {
        let mut server = Server::start();
        let players = [server.player("jan"), server.player("ada")];
        let mut views = Vec::new();
        for (number, moves) in (0..).zip(&turns) {
            players[number as usize % 2]
                .turn(&server, number / 2 + 1, moves)
                .ok();
            if kills {
                server.restart();
            }
            views.extend(
                players
                    .iter()
                    .map(|player| player.get(&server, "/armada/view").ok()),
            );
        }
        (views, server.dump())
    };
    let (views, rows) = play(true);
    let last: View = serde_json::from_value(views[10].clone()).unwrap();
    assert_eq!(
        (last.standing.round, &rows["spies"]),
        (4, &json!([[1, "jan", "ada", 4, 1]]))
    );
    assert_eq!((views, rows), play(false));
}

#[test]
fn a18_tokens_depend_on_seed_and_name_or_else_on_chance() {
    let token = |flags: &[&str], names: &[&str]| {
        let server = Server::with(flags);
        names
            .iter()
            .map(|name| server.join(name).token)
            .collect::<Vec<_>>()
            .pop()
    };
    let seeded = token(&["--seed", "1"], &["jan"]);
    assert_eq!(token(&["--seed", "1"], &["ada", "jan"]), seeded);
    assert_ne!(token(&["--seed", "2"], &["jan"]), seeded);
    assert_ne!(token(&[], &["jan"]), token(&[], &["jan"]));
}
