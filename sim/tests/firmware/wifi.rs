//! Espressif's Wi-Fi library, through the access point and the gateway, to a server on loopback.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::time::Duration;

use shakedown_sim::{Event, EventKind, Network, Route, World};

use crate::{Bench, bare};

/// Answers every request with this body, after a pause.
pub fn serving(body: String, pause: Duration) -> Network {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let to = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut socket in listener.incoming().flatten() {
            if socket.read(&mut [0; 512]).unwrap() > 0 {
                std::thread::sleep(pause);
                write!(socket, "HTTP/1.1 200 OK\r\n\r\n{body}").unwrap();
            }
        }
    });
    Network {
        routes: vec![Route::new("host.wokwi.internal", 8080, to)],
        ..Network::default()
    }
}

#[test]
fn firmware_scans_joins_and_fetches_more_than_its_window() {
    let body: String = (0..4000).map(|number| format!("{number} ")).collect();
    let mut bench = Bench::new(bare("fetch"), serving(body.clone(), Duration::ZERO));
    bench.wait_for("found Wokwi-GUEST on channel 6");
    bench.wait_for("lease 10.13.37.2/24 for 24-0a-c4-00-01-10");
    bench.wait_for("200 OK\r\n\r\n");
    assert_eq!(bench.wait_for("\n"), body + "\n");
}

#[test]
fn firmware_rejoins_an_access_point_that_comes_back() {
    let mut bench = Bench::new(bare("fetch"), serving("hi".to_owned(), Duration::ZERO));
    bench.wait_for("fetched");
    bench.world.board_mut(0).set_wifi(false);
    bench.wait_for("lost the network");
    assert!(!bench.wait_for("fetch failed").contains("joined"));
    bench.world.board_mut(0).set_wifi(true);
    bench.wait_for("joined");
    bench.wait_for("fetched");
}

#[test]
fn firmware_reaches_nothing_without_a_route() {
    let mut bench = Bench::new(bare("fetch"), Network::default());
    bench.wait_for("fetch failed to connect");
    assert!(matches!(&bench.events[..], [EventKind::Warning(text)] if text.contains(":8080")));
}

/// Each of two boards' events over three seconds, which are run in slices of this length.
fn two_boards(slice: Duration, server_pause: Duration) -> [Vec<Event>; 2] {
    const END: Duration = Duration::from_secs(3);
    let network = serving("hi".to_owned(), server_pause);
    let mut world = World::new(1, &[bare("fetch"), bare("fetch")], network);
    while world.now() < END {
        world
            .run_until(END.min(world.now() + slice), Some(1))
            .unwrap();
    }
    [0, 1].map(|board| world.board_mut(board).take_events())
}

#[test]
fn a_run_does_not_depend_on_its_slices_or_on_the_servers_speed() {
    let whole = two_boards(Duration::from_secs(3), Duration::ZERO);
    let lease = EventKind::Console(b"lease 10.13.37.3/24 for 24-0a-c4-00-01-14\n".to_vec());
    assert!(whole[1].iter().any(|event| event.kind == lease));
    assert!(
        whole[0]
            .iter()
            .any(|event| matches!(event.kind, EventKind::Request { .. }))
    );
    assert!(whole == two_boards(Duration::from_micros(137), Duration::from_millis(30)));
}
