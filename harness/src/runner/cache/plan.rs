//! Which scenarios begin alike, and for how long.
//!
//! Nothing is hashed: two stages are alike if all that they are made of is equal. The seed,
//! the project and the images are those of the run, and so the same for all.

use crate::input::yaml::{Node, Value};
use crate::scenario::{Body, Scenario, Step};
use crate::testbed::BoardConfig;

/// Where scenarios that have been alike part ways.
#[derive(Debug, PartialEq)]
pub struct Fork {
    /// How many stages lie before it.
    pub stages: usize,
    pub scenarios: Vec<usize>,
}

/// The forks of each scenario come in its own order.
pub fn forks(scenarios: &[Scenario]) -> Vec<Fork> {
    let (mut forks, mut groups) = (Vec::new(), vec![(0, Vec::from_iter(0..scenarios.len()))]);
    while let Some((stages, group)) = groups.pop() {
        let mut parts: Vec<Vec<usize>> = Vec::new();
        for &index in &group {
            let alike = |other: usize| same_stage(&scenarios[index], &scenarios[other], stages);
            match parts.iter_mut().find(|part| alike(part[0])) {
                Some(part) => part.push(index),
                None => parts.push(vec![index]),
            }
        }
        if stages > 0 && parts.len() > 1 {
            forks.push(Fork {
                stages,
                scenarios: group,
            });
        }
        let going_on = parts.into_iter().filter(|part| part.len() > 1);
        groups.extend(going_on.map(|part| (stages + 1, part)));
    }
    forks
}

fn same_stage(a: &Scenario, b: &Scenario, stage: usize) -> bool {
    // A board may crash during the stage before `expect-reset`. A scenario's last step is its own,
    // since what goes wrong at the end is blamed on that.
    let (Some(next_a), Some(next_b)) = (a.steps.get(stage), b.steps.get(stage)) else {
        return false;
    };
    next_a.expects_reset() == next_b.expects_reset()
        && match stage.checked_sub(1) {
            None => same_boot(a, b),
            Some(step) => same_step(&a.steps[step], &b.steps[step]),
        }
}

fn all_same<T>(a: &[T], b: &[T], same: impl Fn(&T, &T) -> bool) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
}

// These name every field, so that a new one cannot be forgotten here.
fn same_boot(a: &Scenario, b: &Scenario) -> bool {
    let Scenario {
        path: _,
        snapshots_of: _,
        name: _,
        target: _,
        requires_sim: _,
        follows: _,
        boards,
        wires,
        capture,
        start_time,
        steps: _,
        saved: _,
        exploration: _,
    } = a;
    capture.is_none()
        && b.capture.is_none()
        && *start_time == b.start_time
        && *wires == b.wires
        && all_same(boards, &b.boards, same_board)
}

fn same_board(a: &BoardConfig, b: &BoardConfig) -> bool {
    let BoardConfig {
        name: _,
        hardware,
        settings,
        on,
    } = a;
    *on == b.on
        && hardware.is_like(&b.hardware)
        && settings.as_ref().map(|it| &it.pairs) == b.settings.as_ref().map(|it| &it.pairs)
}

fn same_step(a: &Step, b: &Step) -> bool {
    let Step {
        span: _,
        trail: _,
        name: _,
        summary: _,
        number: _,
        value,
        detail,
        board,
        timeout,
        body,
    } = a;
    let same_steps = |a: &Vec<Step>, b: &Vec<Step>| all_same(a, b, same_step);
    (*board, *timeout) == (b.board, b.timeout)
        && match (body, &b.body) {
            (Body::Command(of, _), Body::Command(other, _)) => {
                of.key.name() == other.key.name()
                    && of.is_shareable()
                    && same_value(value, &b.value)
                    && detail.files() == b.detail.files()
            }
            (Body::Loop(a), Body::Loop(b)) => {
                a.count == b.count
                    && same_steps(&a.until, &b.until)
                    && same_steps(&a.recovery, &b.recovery)
                    && all_same(&a.rounds, &b.rounds, same_steps)
            }
            _ => false,
        }
}

fn same_value(a: &Node, b: &Node) -> bool {
    match (&a.value, &b.value) {
        (Value::Scalar { text, plain }, Value::Scalar { text: t, plain: p }) => {
            (text, plain) == (t, p)
        }
        (Value::List(a), Value::List(b)) => all_same(a, b, same_value),
        (Value::Map(a), Value::Map(b)) => all_same(a, b, |a, b| {
            same_value(&a.key, &b.key) && same_value(&a.value, &b.value)
        }),
        _ => false,
    }
}
