//! esp-hal's and the ROM's ways to wait.

use std::time::Duration;

use shakedown_sim::{Chip, Network};

use crate::{Bench, bare, chip};

/// For each wait: its length as the firmware tells it, when it did, and how many instructions ran.
fn wait_in_slices_of(slice: Duration) -> Vec<((String, Duration), u64)> {
    let mut bench = Bench::new(bare("waits"), Network::default());
    bench.wait_for("waits: ready\n");
    bench.slice = slice;
    let wait = |_| {
        let before = bench.world.board(0).instructions();
        let end = (bench.wait_for(" us\n"), bench.world.now());
        (end, bench.world.board(0).instructions() - before)
    };
    (0..5).map(wait).collect()
}

#[test]
fn waits_are_skipped_and_end_exactly_when_they_would_have() {
    let whole = wait_in_slices_of(Duration::from_secs(1));
    // Twelve instructions at a time leave next to nothing to skip.
    let sliced = wait_in_slices_of(Duration::from_nanos(150));
    // On the Xtensa chips esp-println uses the UART, whose bytes break up the start of the next wait.
    let share = if chip() == Chip::Esp32c3 { 5 } else { 2 };
    for ((end, instructions), (expected, all)) in whole.iter().zip(&sliced) {
        assert_eq!(end, expected);
        assert!(
            *instructions < all / share,
            "{end:?}: {instructions} of {all}"
        );
    }
    for ((line, _), _) in &whole[..3] {
        assert!(line.contains(": 500"), "5 ms is not {line}");
    }
}
