//! Going on where a scenario ends: by a file's `after`, or by steps that come while it runs.

use std::collections::BTreeSet;
use std::mem::swap;

use super::compile::{Compiler, Frame};
use super::flow::Flows;
use super::header::read_file;
use super::{Scenario, Step};
use crate::diagnostics::{Findings, Outcome, Result, Span, absolute};
use crate::input::limits;
use crate::input::yaml::Node;
use crate::project::Project;

/// What only the first scenario of a line can say.
const FIRST_ONLY: [&str; 4] = ["boards", "wires", "settings", "start-time"];

/// The scenarios that `root` follows, the first one first, and then itself.
pub(super) fn line_of(root: &Node, findings: &mut Findings) -> Result<Vec<Node>> {
    let mut line = vec![root.clone()];
    while let Some(after) = line[0].get("after") {
        if let Some((key, value)) =
            (FIRST_ONLY.iter()).find_map(|key| Some((key, line[0].get(key)?)))
        {
            let error = value.error(format!("`{key}` cannot go with `after`"));
            return Err(error.help("the boards are those of the scenario that this one follows"));
        }
        let named = after.path()?;
        let is_same = |other: &Node| absolute(&other.span.source.path) == absolute(&named.path);
        (limits::FLOW_DEPTH.check(line.len())).map_err(|why| after.error(why))?;
        if line.iter().any(is_same) {
            return Err(after.error("this scenario follows itself"));
        }
        let earlier = read_file(&named.path, findings).map_err(|error| named.blame(error))?;
        if earlier.get("params").is_some() {
            let error = after.error("this is a flow, not a scenario");
            return Err(error.help("run it with `use`"));
        }
        line.insert(0, earlier);
    }
    Ok(line)
}

impl Compiler<'_> {
    /// The steps of a whole line. Only the last scenario's snapshots are its own.
    pub(super) fn line(&mut self, line: &[Node]) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        for root in line {
            self.snapshots.clear();
            steps.extend(self.scenario(root.require("steps")?)?);
        }
        Ok(steps)
    }
}

impl Scenario {
    /// Checks a step as if it were written after the last one.
    pub fn further_step(
        &self,
        node: &Node,
        project: &Project,
        findings: &mut Findings,
    ) -> Result<Vec<Step>> {
        Sequel::new(self, project).compile(node, &[], findings)
    }

    /// Where among its checked steps each step of its file begins, and then their end. Places do
    /// not tell, since an alias has those of its anchor.
    pub fn step_starts(&self, root: &Node, project: &Project) -> Result<Vec<usize>> {
        let mut findings = Findings::default();
        let line = line_of(root, &mut findings)?;
        let mut compiler = Compiler::new(project, &self.boards, &mut findings);
        let mut count = compiler.line(&line[..line.len() - 1])?.len();
        let mut starts = vec![count];
        for node in root.require("steps")?.items() {
            // A faulty step has been reported, and left out.
            count += (compiler.step(node, &Frame::default())).map_or(0, |steps| steps.len());
            starts.push(count);
        }
        Ok(starts)
    }

    /// Whether a step comes from a scenario that this one follows.
    pub fn inherits(&self, step: &Step) -> bool {
        let file = &step.trail.first().unwrap_or(&step.span).source.path;
        self.follows && absolute(file) != absolute(&self.path)
    }
}

/// Checks steps one at a time, each as if it were written after those before it.
pub struct Sequel<'a> {
    scenario: &'a Scenario,
    project: &'a Project,
    saved: BTreeSet<String>,
    flows: Flows,
    /// Of those that were added.
    count: usize,
}

impl<'a> Sequel<'a> {
    pub fn new(scenario: &'a Scenario, project: &'a Project) -> Self {
        Self {
            scenario,
            project,
            saved: scenario.saved.clone(),
            flows: Flows::default(),
            count: 0,
        }
    }

    /// `trail` is the calls that led to it.
    fn compile(
        &mut self,
        node: &Node,
        trail: &[Span],
        findings: &mut Findings,
    ) -> Result<Vec<Step>> {
        let mut frame = Frame::default();
        frame.trail = trail.to_vec();
        let mut compiler = Compiler::new(self.project, &self.scenario.boards, findings);
        let mut trade = |it: &mut Compiler| {
            swap(&mut it.saved, &mut self.saved);
            swap(&mut it.flows, &mut self.flows);
        };
        trade(&mut compiler);
        let steps = compiler.within_limits(node, |it| it.step(node, &frame));
        trade(&mut compiler);
        steps.map_err(|error| error.reached_from(trail))
    }

    /// Of a step that is not added yet.
    pub fn check(&mut self, node: &Node, trail: &[Span]) -> Outcome<Vec<Step>> {
        let mut findings = Findings::default();
        let steps = self.compile(node, trail, &mut findings);
        findings.require(steps)
    }

    pub fn add(&mut self, node: &Node, trail: &[Span]) -> Outcome<Vec<Step>> {
        let (mut steps, mut count) = (self.check(node, trail)?, self.count);
        super::number(&mut steps, &mut count);
        limits::STEPS.check(count).map_err(|why| node.error(why))?;
        self.count = count;
        Ok(steps)
    }
}
