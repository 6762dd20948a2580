//! Saving a world, and going on from there.

use std::time::Duration;

use shakedown_sim::{Event, EventKind, Network, World};

use crate::wifi::serving;
use crate::{Bench, bare};

fn server(body: &str) -> Network {
    serving(body.to_owned(), Duration::ZERO)
}

fn next_seconds(world: &mut World) -> (Vec<Event>, u64) {
    let end = world.now() + Duration::from_secs(11);
    world.run_until(end, None).unwrap();
    let board = world.board_mut(0);
    (board.take_events(), board.instructions())
}

#[test]
fn a_restored_world_goes_on_as_the_saved_one_does() {
    let mut bench = Bench::new(bare("fetch"), server("hi"));
    bench.world.keep_exchanges();
    let save_soon = |world: &mut World| {
        let next = world.now() + Duration::from_millis(2);
        world.run_until(next, None).unwrap();
        world.save()
    };
    bench.wait_for("lease");
    let is_refused = (0..2000).any(|_| save_soon(&mut bench.world).is_none());
    assert!(is_refused, "a connection is open for a while");
    bench.wait_for("fetched");
    let world = &mut bench.world;
    let saved = (0..500).find_map(|_| save_soon(world));

    let [exchange] = &world.take_exchanges()[..] else {
        panic!("there was one request");
    };
    let repeat = |body| exchange.replay(server(body).routes[0].to, &Default::default());
    assert_eq!(repeat("hi"), Ok(()));
    assert_eq!(repeat("ho"), Err("GET /hello".to_owned()));

    let expected = next_seconds(world);
    let is_request = |event: &&Event| matches!(event.kind, EventKind::Request { .. });
    assert_eq!(expected.0.iter().filter(is_request).count(), 2);
    let saved = saved.unwrap();
    for _ in 0..2 {
        assert_eq!(next_seconds(&mut saved.restore(server("hi"))), expected);
    }
}
