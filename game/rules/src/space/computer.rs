//! Where the computer fires. It is handed a [`Chart`] and never the fleet, so it cannot cheat.

use super::{Blast, Chart, LAYER, LAYERS, Point};
use crate::Rng;

/// What it is worth to strike a point for the first time.
const UNKNOWN: u8 = 4;
/// What that is worth more for each wound beside it, where the rest of a ship is likely to be.
const BESIDE_WOUND: u8 = 12;
/// What it is worth more for each side that is struck already or is the field's edge. This packs
/// blasts together, where scattered ones would leave gaps too small for the big guns.
const ENCLOSED: u8 = 1;
/// A point is a little cube.
const SIDES: u8 = 6;

type Values = [[u8; LAYER.area()]; LAYERS as usize];

/// The target whose blast is worth most, with chance deciding between equals.
pub(super) fn aim(chart: &Chart, blast: Blast, rng: &mut Rng) -> Point {
    let mut values: Values = [[0; _]; _];
    for point in Point::all().filter(|&point| !chart.struck.contains(point)) {
        values[usize::from(point.layer)][LAYER.index(point.cell)] = value(chart, point);
    }
    let (mut best, mut best_worth, mut equals) = (Point::default(), 0, 0);
    for target in Point::all() {
        let worth = worth(&values, blast, target);
        if worth > best_worth {
            (best_worth, equals) = (worth, 0);
        }
        if worth == best_worth {
            equals += 1;
            if rng.below(equals) == 0 {
                best = target;
            }
        }
    }
    best
}

fn value(chart: &Chart, point: Point) -> u8 {
    let beside = || (point.cell.neighbours(LAYER)).map(|cell| Point::on(point.layer, cell));
    let wounds = beside().filter(|&p| chart.wounds.contains(p)).count() as u8;
    let above_and_below =
        [point.layer.wrapping_sub(1), point.layer + 1].map(|layer| Point::on(layer, point.cell));
    let open = |&p: &Point| p.in_field() && !chart.struck.contains(p);
    let closed_sides = SIDES - beside().chain(above_and_below).filter(open).count() as u8;
    UNKNOWN + wounds * BESIDE_WOUND + closed_sides * ENCLOSED
}

fn worth(values: &Values, blast: Blast, target: Point) -> u32 {
    let mut sum = 0;
    for layer in blast.span(target.layer) {
        for cell in blast.footprint(target.cell).cells() {
            sum += u32::from(values[usize::from(layer)][LAYER.index(cell)]);
        }
    }
    sum
}
