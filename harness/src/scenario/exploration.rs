//! A scenario's `explore` key: what `shakedown explore` may do where it ends, and what it checks.

use super::compile::{Compiler, Frame};
use super::steps::{Detail, Target};
use super::{Body, Step};
use crate::diagnostics::Result;
use crate::input::schema::Shape::{List, Words};
use crate::input::schema::{Key, Shape};
use crate::input::yaml::Node;
use crate::testbed::{BoardConfig, Kind};

#[rustfmt::skip]
pub(super) const KEYS: &[Key] = &[
    Key("always", List(&Shape::Step), "expect-* steps that must hold after every move."),
    Key("finally", List(&Shape::Step), "Steps that must pass once the faults have stopped."),
    Key("moves", List(&Shape::Step), "Steps to take at random, beside the buttons and the faults."),
    Key("within", List(&Shape::Step), "expect-* steps that bound the exploration: a run ends where one fails."),
    Key("faults", List(&Words(&["power", "wifi", "network", "server", "contact", "i2c"])), "The kinds of fault to inject. Default: all that apply."),
    Key("responsive", Words(&["true", "false"]), "Whether some key must always change the screen. Default: true."),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FaultKind {
    Power,
    Wifi,
    Network,
    Server,
    Contact,
    I2c,
}

impl FaultKind {
    pub const NAMED: [(&str, Self); 6] = [
        ("power", Self::Power),
        ("wifi", Self::Wifi),
        ("network", Self::Network),
        ("server", Self::Server),
        ("contact", Self::Contact),
        ("i2c", Self::I2c),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

/// One of the user's steps, on one board.
pub struct Given {
    pub node: Node,
    /// `None` if the step names its own.
    pub board: Option<usize>,
    pub steps: Vec<Step>,
}

#[derive(Default)]
pub struct Exploration {
    pub always: Vec<Given>,
    pub finally: Vec<Given>,
    pub moves: Vec<Given>,
    pub within: Vec<Given>,
    /// `None` for all that apply.
    pub faults: Option<Vec<FaultKind>>,
    pub may_stop_answering: bool,
}

impl Step {
    /// Whether it is the same on any board, and can change only when the server has been asked.
    pub fn is_about_the_server(&self) -> bool {
        let mut commands = self.commands().into_iter();
        commands.all(|step| {
            let asks_board = matches!(
                step.detail,
                Detail::Request {
                    is_for_board: true,
                    ..
                }
            );
            !asks_board
                && step
                    .step_type()
                    .is_some_and(|it| it.target != Target::Board)
        })
    }

    /// Whether it takes no time and changes nothing.
    pub fn only_looks(&self) -> bool {
        self.commands().into_iter().all(|step| {
            let asks = matches!(step.detail, Detail::Request { .. });
            step.kind() == Some(Kind::Expect) && !asks && step.timeout.is_zero()
        })
    }

    /// Itself, or all that are in its loop.
    fn commands(&self) -> Vec<&Self> {
        let Body::Loop(repeat) = &self.body else {
            return vec![self];
        };
        let inner = repeat.rounds.iter().flatten().chain(&repeat.until);
        inner.flat_map(Self::commands).collect()
    }
}

impl Compiler<'_> {
    /// Of a line of scenarios: their lists add up, and otherwise the last word counts.
    pub(super) fn exploration(
        &mut self,
        line: &[Node],
        boards: &[BoardConfig],
    ) -> Result<Exploration> {
        let mut all = Exploration::default();
        for table in line.iter().filter_map(|root| root.get("explore")) {
            table.allow(KEYS)?;
            let list = |key| table.get(key).map_or(Ok(&[][..]), Node::list);
            for (key, checks) in [("always", &mut all.always), ("within", &mut all.within)] {
                for node in list(key)? {
                    let mut given = self.on_each_board(node, boards)?;
                    for (number, given) in given.iter_mut().enumerate() {
                        require_only_looks(given, key)?;
                        (given.steps).retain(|step| number == 0 || !step.is_about_the_server());
                    }
                    checks.extend(given);
                }
            }
            for node in list("moves")? {
                all.moves.extend(self.on_each_board(node, boards)?);
            }
            for node in list("finally")? {
                all.finally.push(self.given(node, None)?);
            }
            if table.get("faults").is_some() {
                let kinds = list("faults")?.iter();
                let kinds = kinds.map(|kind| kind.choice(&FaultKind::NAMED));
                all.faults = Some(kinds.collect::<Result<_>>()?);
            }
            if let Some(responsive) = table.get("responsive") {
                all.may_stop_answering = responsive.choice(&[("true", false), ("false", true)])?;
            }
        }
        Ok(all)
    }

    fn on_each_board(&mut self, node: &Node, boards: &[BoardConfig]) -> Result<Vec<Given>> {
        let first = self.given(node, node.get("board").is_none().then_some(0))?;
        let is_one = first.board.is_none() || first.steps.iter().all(Step::is_about_the_server);
        let others = (1..boards.len()).filter(|_| !is_one);
        let others = others.map(|board| self.given(node, Some(board)));
        std::iter::once(Ok(first)).chain(others).collect()
    }

    fn given(&mut self, node: &Node, board: Option<usize>) -> Result<Given> {
        if node.list().is_ok() {
            let error = node.mismatch("one step");
            return Err(error.help("put several into a flow, and `use` that"));
        }
        let mut frame = Frame::default();
        frame.board = board.unwrap_or(0);
        // What one move saves is not there for another, which may come first.
        let saved = self.saved.clone();
        let steps = self.within_limits(node, |this| this.step(node, &frame));
        self.saved = saved;
        let steps = steps?;
        let has_file = |step: &&Step| step.kind() == Some(Kind::Snapshot);
        if let Some(step) = steps.iter().flat_map(Step::commands).find(has_file) {
            let error = step
                .span
                .error("an exploration keeps no snapshots or screenshots");
            let help = "look with `expect-text`, `expect-color` or `expect-sql` instead";
            return Err(error.help(help).reached_from(&step.trail));
        }
        let node = node.clone();
        Ok(Given { node, board, steps })
    }
}

/// Such checks are left out of a finding's file, so they must leave no trace.
fn require_only_looks(given: &Given, key: &str) -> Result<()> {
    let acts = |step: &&Step| !step.only_looks();
    let Some(step) = given.steps.iter().flat_map(Step::commands).find(acts) else {
        return Ok(());
    };
    let error = (step.span).error(format!(
        "a step under `{key}` may only look, and take no time"
    ));
    let help = "write an `expect-*` step without a `timeout`; other steps go under `finally`";
    Err(error.help(help).reached_from(&step.trail))
}
