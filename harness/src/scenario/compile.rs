//! Turns a list of steps into checked commands, putting flows in as it goes.

use std::collections::BTreeSet;
use std::time::Duration;

use super::flow::Flows;
use super::shape::{BLOCKS, command_of, explain_misplaced_key, find, wokwis_choice};
use super::steps::{Context, Detail, StepType};
use super::{Body, Step};
use crate::diagnostics::{Findings, Result, Span};
use crate::input::limits;
use crate::input::yaml::{Budget, Entry, Node, Saved, Scope, VALUE_BYTES, Value};
use crate::project::Project;
use crate::testbed::{BoardConfig, DEFAULT_TIMEOUT, Kind};

/// What steps inherit from the `use` or `repeat` around them.
#[derive(Clone, Default)]
pub(super) struct Frame {
    pub scope: Scope,
    pub trail: Vec<Span>,
    name: Option<String>,
    pub board: usize,
    timeout: Option<Duration>,
    depth: usize,
    /// The numbers of those that it is inside.
    pub flows: Vec<usize>,
}

pub(super) struct Compiler<'a> {
    project: &'a Project,
    boards: &'a [BoardConfig],
    pub(super) findings: &'a mut Findings,
    /// The names that steps so far will have saved.
    pub(super) saved: BTreeSet<String>,
    /// The names of the files that steps compare with.
    pub snapshots: BTreeSet<String>,
    pub(super) flows: Flows,
    pub(super) budget: Budget,
    work: usize,
}

impl<'a> Compiler<'a> {
    pub fn new(
        project: &'a Project,
        boards: &'a [BoardConfig],
        findings: &'a mut Findings,
    ) -> Self {
        Self {
            project,
            boards,
            findings,
            saved: BTreeSet::new(),
            snapshots: BTreeSet::new(),
            flows: Flows::default(),
            budget: Budget::default(),
            work: 0,
        }
    }

    pub fn scenario(&mut self, list: &Node) -> Result<Vec<Step>> {
        if list.list()?.is_empty() && !self.project.by_wokwis_rules {
            return Err(list.error("a scenario without steps checks nothing"));
        }
        self.within_limits(list, |this| this.steps(list, &Frame::default()))
    }

    /// For a file's outermost steps. Past the limit, [`Self::steps`] itself only stops short.
    pub(super) fn within_limits(
        &mut self,
        node: &Node,
        compile: impl FnOnce(&mut Self) -> Result<Vec<Step>>,
    ) -> Result<Vec<Step>> {
        (self.flows.fewest_steps(node, 0)).ok_or_else(|| node.error(limits::STEPS.refusal()))?;
        let steps = compile(self)?;
        (limits::STEPS.check(self.work))
            .and(limits::PERFORMED.check(performed(&steps)))
            .map_err(|why| node.error(why))?;
        Ok(steps)
    }

    /// A faulty step is reported and left out, so that the ones after it are checked too.
    pub(super) fn steps(&mut self, list: &Node, frame: &Frame) -> Result<Vec<Step>> {
        (limits::FLOW_DEPTH.check(frame.depth)).map_err(|why| list.error(why))?;
        let mut steps = Vec::new();
        let list = self.unwrap(list, frame)?;
        if !self.project.by_wokwis_rules {
            list.some_items()?;
        }
        self.work += usize::from(list.list()?.is_empty());
        for node in list.list()? {
            self.work += 1;
            if self.work > limits::STEPS.most || self.budget.is_spent() {
                break;
            }
            let compiled = self
                .step(node, frame)
                .map_err(|error| error.reached_from(&frame.trail));
            steps.extend(self.findings.keep(compiled).into_iter().flatten());
        }
        Ok(steps)
    }

    pub(super) fn step(&mut self, node: &Node, outer: &Frame) -> Result<Vec<Step>> {
        let node = &self.unwrap(node, outer)?;
        // An alias for several steps.
        if node.list().is_ok() {
            return self.steps(node, &self.enter(node, outer)?);
        }
        let chosen = self
            .project
            .by_wokwis_rules
            .then(|| wokwis_choice(node, self.findings));
        let Entry { key, value } = &chosen.flatten().map_or_else(|| command_of(node), Ok)?;
        let frame = self.enter(node, outer)?;
        let name = key.text()?;
        let block = BLOCKS.iter().find(|block| block.key.name() == name);
        if let Some(with) = node
            .get("with")
            .filter(|_| !block.is_some_and(|it| it.takes_with))
        {
            return Err(with.error("`with` goes only with `use`"));
        }
        match block {
            Some(block) => (block.compile)(self, node, value, &frame),
            None => Ok(vec![self.command(node, find(key)?, value, &frame)?]),
        }
    }

    /// Applies a step's own `name`, `board` and `timeout`.
    fn enter(&self, node: &Node, outer: &Frame) -> Result<Frame> {
        let mut frame = self.copy(outer, node)?;
        frame.depth += 1;
        if let Some(board) = node.get("board") {
            let name = self.expand(board, outer)?.text()?;
            let names: Vec<_> = self.boards.iter().map(|board| &board.name).collect();
            let unknown = || {
                board
                    .error(format!("there is no board `{name}`"))
                    .suggest(&name, &names)
            };
            frame.board = names
                .iter()
                .position(|known| **known == name)
                .ok_or_else(unknown)?;
        }
        if let Some(timeout) = node.get("timeout") {
            frame.timeout = Some(self.expand(timeout, outer)?.duration()?);
        }
        if let Some(name) = node.get("name").filter(|name| !name.is_blank()) {
            frame.name = Some(self.expand(name, &frame)?.template()?.to_string());
        }
        Ok(frame)
    }

    pub(super) fn copy(&self, frame: &Frame, place: &Node) -> Result<Frame> {
        let names = frame.scope.keys().chain(&frame.name);
        (self.budget).spend(names.map(|name| name.len() + VALUE_BYTES).sum(), place)?;
        Ok(frame.clone())
    }

    pub(super) fn expand(&self, node: &Node, frame: &Frame) -> Result<Node> {
        let node = node.expand(&frame.scope, &self.budget)?;
        if node.unknown_name(&|name| name != "board").is_none() {
            return Ok(node);
        }
        let name = Node::quoted(&node.span, &self.boards[frame.board].name);
        node.expand(&Scope::from([("board".to_owned(), name)]), &self.budget)
    }

    /// What a lone `${name}` stands for. Lists and maps are expanded later, each in its own scope.
    pub(super) fn unwrap(&self, node: &Node, frame: &Frame) -> Result<Node> {
        match node.value {
            Value::Scalar { .. } => node.expand(&frame.scope, &self.budget),
            _ => Ok(node.clone()),
        }
    }

    fn command(
        &mut self,
        node: &Node,
        command: &'static StepType,
        value: &Node,
        frame: &Frame,
    ) -> Result<Step> {
        if node.span.source.is_from_client && command.uses_host() {
            let name = command.key.name();
            let why = "it uses a file or a program of the host";
            return Err(node.error(format!("a client cannot run `{name}`: {why}")));
        }
        let value = self.expand(value, frame)?;
        // In a scenario written for Wokwi, `${...}` is only text.
        let literal = command.is_in_wokwi && frame.depth == 1 && self.saved.is_empty();
        if let Some((name, span)) = value.unknown_name(&|name| literal || self.saved.contains(name))
        {
            let known: Vec<_> = frame.scope.keys().chain(&self.saved).collect();
            let error = span.error(format!("`${{{name}}}` has no value here"));
            let error = error.help("give it in `with`, or `save` it in an earlier step");
            return Err(error.suggest(name, &known));
        }
        let mut context = Context {
            project: self.project,
            parts: self.boards[frame.board].parts(),
            chip: self.boards[frame.board].hardware.diagram.chip(),
            saved: &mut self.saved,
            snapshots: &mut self.snapshots,
            findings: self.findings,
            detail: Detail::None,
        };
        let action = (command.parse)(&value, &mut context).map_err(explain_misplaced_key)?;
        let (name, detail) = (command.key.name(), context.detail);
        let summary = match value.template() {
            _ if value.is_blank() => name.to_owned(),
            Ok(text) => format!("{name}: {}", text.to_string().replace('\n', "\\n")),
            Err(_) => format!("{name}: {}", value.to_json(&Saved::new())),
        };
        let mut step = frame.step(node, summary, Body::Command(command, action));
        (step.value, step.detail) = (value, detail);
        if command.kind == Kind::Expect && node.get("timeout").is_none() {
            step.timeout = command.kind.default_timeout();
        }
        Ok(step)
    }
}

impl Frame {
    pub(super) fn step(&self, node: &Node, summary: String, body: Body) -> Step {
        Step {
            span: node.span.clone(),
            trail: self.trail.clone(),
            name: self.name.clone(),
            number: 0,
            detail: Detail::None,
            summary,
            value: Node::blank(&node.span),
            board: self.board,
            timeout: self.timeout.unwrap_or(DEFAULT_TIMEOUT),
            body,
        }
    }
}

/// How many steps will be performed, unless a loop with `until` needs more than one round.
fn performed(steps: &[Step]) -> usize {
    let of = |step: &Step| match &step.body {
        Body::Loop(repeat) => {
            let rounds = match (&repeat.rounds[..], &repeat.until[..]) {
                ([round], []) => performed(round).max(1).saturating_mul(repeat.count),
                (rounds, _) => total(rounds.iter().map(|round| performed(round))),
            };
            total([
                rounds,
                performed(&repeat.until),
                performed(&repeat.recovery),
            ])
        }
        Body::Command(..) => 1,
    };
    total(steps.iter().map(of))
}

fn total(counts: impl IntoIterator<Item = usize>) -> usize {
    counts.into_iter().fold(0, usize::saturating_add)
}
