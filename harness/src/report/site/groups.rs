//! The `use` steps and loops of a scenario's own file, under which a report folds their steps.

use std::collections::HashMap;

use crate::diagnostics::Span;
use crate::input::yaml;
use crate::input::yaml::Node;
use crate::scenario::{Body, Step, used_flow};

#[derive(Default)]
pub struct Groups {
    pub captions: Vec<String>,
    /// For each file, the group that each place at the start of a trail belongs to, by its offset.
    calls: HashMap<String, HashMap<usize, usize>>,
}

impl Groups {
    /// The group of one of a scenario's outermost steps, and of all inside it.
    pub fn of(&mut self, step: &Step) -> Option<usize> {
        match (step.trail.first(), &step.body) {
            (Some(call), _) if !yaml::is_yaml(&call.source.path) => Some(self.of_code(call)),
            (Some(call), _) => self.of_call(call),
            (None, Body::Loop(_)) => Some(self.add(step.summary.clone())),
            (None, Body::Command(..)) => None,
        }
    }

    fn add(&mut self, caption: String) -> usize {
        self.captions.push(caption);
        self.captions.len() - 1
    }

    /// A test's line stands for the steps that its call leads to.
    fn of_code(&mut self, call: &Span) -> usize {
        match self.captions.last() {
            Some(last) if last == call.text() => self.captions.len() - 1,
            _ => self.add(call.text().to_owned()),
        }
    }

    /// Where `with` is a list, a trail has only the item of that, and the file tells its `use`.
    fn of_call(&mut self, Span { source, range }: &Span) -> Option<usize> {
        if !self.calls.contains_key(&source.name) {
            let mut calls = HashMap::new();
            self.find_calls(yaml::parse(source).ok()?.get("steps")?, &mut calls);
            self.calls.insert(source.name.clone(), calls);
        }
        self.calls[&source.name].get(&range.start).copied()
    }

    fn find_calls(&mut self, node: &Node, calls: &mut HashMap<usize, usize>) {
        if let Ok(steps) = node.list() {
            steps.iter().for_each(|step| self.find_calls(step, calls));
        } else if let Some(flow) = node
            .entries()
            .unwrap_or_default()
            .iter()
            .find_map(used_flow)
            && let Ok(flow) = flow.template()
        {
            let group = self.add(format!("use: {flow}"));
            let items = node.get("with").map_or(&[][..], Node::items);
            let places = items.iter().chain([node]);
            calls.extend(places.map(|it| (it.span.range.start, group)));
        }
    }
}
