use std::ops::Range;

use handheld_drivers::debounce::{Debouncer, Edge, SCAN_PERIOD_MS};
use handheld_drivers::keys::Contact;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const KEY: Contact = Contact::Key('5');
const PRESS: [Edge; 2] = [Edge::Down, Edge::Up];

/// Scans as the firmware does: while anything is going on, except during the pause.
/// `closed` is the contact's state in each millisecond.
fn edges(closed: &[bool], pause: Range<u64>) -> Vec<(u64, Edge)> {
    let (mut debouncer, mut edges, mut next_scan) = (Debouncer::default(), Vec::new(), 0);
    for (now, is_closed) in (0..).zip(closed.iter().copied().chain([false; 100])) {
        if now >= next_scan && !pause.contains(&now) && (is_closed || !debouncer.is_idle()) {
            next_scan = now + SCAN_PERIOD_MS;
            let report = |contact, edge| {
                assert_eq!(contact, KEY);
                edges.push((now, edge));
            };
            debouncer.update(now, |contact| contact == KEY && is_closed, report);
        }
    }
    assert!(debouncer.is_idle());
    edges
}

fn without_times(edges: Vec<(u64, Edge)>) -> Vec<Edge> {
    edges.into_iter().map(|(_, edge)| edge).collect()
}

/// Fifty milliseconds that begin with the bounce.
fn settling(bounce: &[bool], level: bool) -> Vec<bool> {
    [bounce, &vec![level; 50 - bounce.len()]].concat()
}

#[test]
fn h3_a_held_key_gives_one_press_and_gives_it_at_once() {
    let edges = edges(&[true; 5000], 0..0);
    assert_eq!(edges, [(0, Edge::Down), (5012, Edge::Up)]);
}

#[test]
fn h3_a_crackle_while_held_is_no_release() {
    for start in 0..100 {
        let mut closed = [true; 200];
        closed[start..start + 8].fill(false);
        let edges = without_times(edges(&closed, 0..0));
        assert_eq!(edges, PRESS, "crackle at {start} ms");
    }
}

#[test]
fn h3_contacts_are_debounced_apart() {
    let (mut debouncer, mut edges) = (Debouncer::default(), Vec::new());
    for now in (0..200).step_by(4) {
        let is_closed = |contact| match contact {
            Contact::Ok => now < 150,
            Contact::Key('#') => (4..50).contains(&now),
            _ => false,
        };
        debouncer.update(now, is_closed, |contact, edge| edges.push((contact, edge)));
    }
    let [down, up] = PRESS;
    let (ok, hash) = (Contact::Ok, Contact::Key('#'));
    assert_eq!(edges, [(ok, down), (hash, down), (hash, up), (ok, up)]);
}

#[test]
fn h3_no_press_is_lost_whenever_a_sector_is_erased() {
    const ERASE_MS: u64 = 45;
    let press = [
        settling(&[true, false], true),
        settling(&[false, true], false),
    ];
    let closed = press.concat().repeat(3);
    for start in 0..300 {
        let edges = without_times(edges(&closed, start..start + ERASE_MS));
        assert_eq!(edges, PRESS.repeat(3), "erase at {start} ms");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn h3_a_bouncing_contact_gives_one_press(
        presses in vec((vec(any::<bool>(), 0..10), vec(any::<bool>(), 0..10)), 1..6),
    ) {
        let press = |(down, up): &(Vec<_>, Vec<_>)| [settling(down, true), settling(up, false)];
        let closed: Vec<_> = presses.iter().flat_map(press).flatten().collect();
        prop_assert_eq!(without_times(edges(&closed, 0..0)), PRESS.repeat(presses.len()));
    }
}
