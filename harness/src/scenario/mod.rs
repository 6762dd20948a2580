//! Scenarios, checked in full before anything runs.

mod compile;
mod discover;
mod exploration;
mod flow;
mod header;
mod repeat;
pub mod schema;
mod sequel;
mod shape;
mod steps;
mod sweep;
#[cfg(test)]
mod tests;
mod wires;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

pub use discover::discover;
pub use exploration::{Exploration, FaultKind, Given};
pub use flow::used_flow;
pub use header::Header;
pub use sequel::Sequel;
use shakedown_sim::WireEnd;
pub use steps::{Action, Detail, Need, StepType};

use crate::diagnostics::Span;
use crate::input::yaml::Node;
use crate::project::Hardware;
use crate::testbed::{BoardConfig, Kind, Topology};

pub struct Scenario {
    pub path: PathBuf,
    /// Whose snapshots it is compared with: its own, unless it is being tried before it is saved.
    pub snapshots_of: PathBuf,
    pub name: String,
    /// Of the boards that name none.
    pub target: Option<String>,
    pub requires_sim: bool,
    /// Whether its first steps are those of another, which it names with `after`.
    pub follows: bool,
    pub boards: Vec<BoardConfig>,
    pub wires: Vec<[WireEnd; 2]>,
    /// Where its Wi-Fi frames are written.
    pub capture: Option<PathBuf>,
    /// Since 1970, unless it is the project's.
    pub start_time: Option<Duration>,
    pub steps: Vec<Step>,
    /// The names that its steps save.
    pub saved: BTreeSet<String>,
    pub exploration: Exploration,
}

impl Scenario {
    pub fn hardware(&self) -> impl Iterator<Item = &Hardware> {
        self.boards.iter().map(|board| &board.hardware)
    }

    /// What its video and its capture are named after: its file, with its target.
    pub fn output_path(&self) -> PathBuf {
        match &self.target {
            Some(target) => self.path.with_extension(format!("{target}.yaml")),
            None => self.path.clone(),
        }
    }

    pub fn topology(&self) -> Topology<'_> {
        Topology {
            boards: &self.boards,
            wires: &self.wires,
            capture: self.capture.as_deref(),
            start_time: self.start_time,
        }
    }
}

/// Flows are already put in: a step is one command, or a loop.
pub struct Step {
    pub span: Span,
    /// The `use` steps and loop items that led here, outermost first.
    pub trail: Vec<Span>,
    pub name: Option<String>,
    /// Its place in [`in_order`], among its scenario's own steps.
    pub number: usize,
    /// The command with its values put in.
    pub summary: String,
    /// The command's value; blank for a loop.
    pub value: Node,
    pub detail: Detail,
    pub board: usize,
    pub timeout: Duration,
    pub body: Body,
}

pub enum Body {
    Command(&'static StepType, Action),
    Loop(Loop),
}

pub struct Loop {
    /// Taken in turn, and from the start again, for `count` rounds.
    pub rounds: Vec<Vec<Step>>,
    pub count: usize,
    pub until: Vec<Step>,
    /// Of a `sweep` step: what follows a power cut in its one round.
    pub recovery: Vec<Step>,
}

impl Step {
    /// A loop has none.
    pub fn step_type(&self) -> Option<&'static StepType> {
        match self.body {
            Body::Command(step_type, _) => Some(step_type),
            Body::Loop(_) => None,
        }
    }

    pub fn kind(&self) -> Option<Kind> {
        self.step_type().map(|step_type| step_type.kind)
    }

    /// The name of the file that it takes as its snapshot.
    pub fn snapshot(&self) -> Option<&str> {
        match &self.detail {
            Detail::Snapshot(file) => Some(file),
            _ => None,
        }
    }

    /// The board that it expects to crash.
    pub fn expects_reset(&self) -> Option<usize> {
        match &self.body {
            Body::Command(..) => (self.kind() == Some(Kind::Reset)).then_some(self.board),
            Body::Loop(repeat) => {
                let round = repeat.rounds.first().filter(|_| repeat.count > 0)?;
                round.first()?.expects_reset()
            }
        }
    }
}

/// Every step, each loop before those inside it.
pub fn in_order(steps: &[Step]) -> Vec<&Step> {
    let mut all = Vec::new();
    for step in steps {
        all.push(step);
        if let Body::Loop(repeat) = &step.body {
            let bodies = [&repeat.until, &repeat.recovery].into_iter();
            all.extend(bodies.chain(&repeat.rounds).flat_map(|it| in_order(it)));
        }
    }
    all
}

/// In the same order.
fn number(steps: &mut [Step], next: &mut usize) {
    for step in steps {
        (step.number, *next) = (*next, *next + 1);
        if let Body::Loop(repeat) = &mut step.body {
            let bodies = [&mut repeat.until, &mut repeat.recovery].into_iter();
            (bodies.chain(&mut repeat.rounds)).for_each(|steps| number(steps, next));
        }
    }
}
