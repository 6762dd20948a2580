//! How a fleet's ships step together without colliding (A8).

use alloc::vec::Vec;
use core::cmp::Reverse;

use super::{Move, Ship};

/// Moves a fleet for one round, under its owner's moves.
pub(super) fn sail(ships: &mut [Ship], moves: &[Move]) {
    step(ships, |ship| !moves.contains(&Move::Halt { ship }));
    step(ships, |ship| moves.contains(&Move::Move { ship }));
}

fn step(ships: &mut [Ship], ordered: impl Fn(u8) -> bool) {
    // The sort is stable, so at equal size the earlier ship has the right of way.
    let mut ranking: Vec<usize> = (0..ships.len())
        .filter(|&i| !ships[i].is_destroyed())
        .collect();
    ranking.sort_by_key(|&i| Reverse(ships[i].length));

    let mut next = ships.to_vec();
    for &i in ranking.iter().filter(|&&i| ordered(i as u8)) {
        next[i] = ships[i].stepped();
    }
    while let Some(yielding) = first_to_yield(&ranking, ships, &next) {
        next[yielding] = ships[yielding];
    }
    ships.copy_from_slice(&next);
}

/// The ship that must stay put to clear the collision of the highest-ranking ships.
fn first_to_yield(ranking: &[usize], now: &[Ship], next: &[Ship]) -> Option<usize> {
    let pairs = ranking.iter().enumerate().flat_map(|(rank, &larger)| {
        ranking[rank + 1..]
            .iter()
            .map(move |&smaller| [smaller, larger])
    });
    pairs
        .filter(|&[a, b]| next[a].placement().overlaps(next[b].placement()))
        .find_map(|pair| pair.into_iter().find(|&i| next[i] != now[i]))
}
