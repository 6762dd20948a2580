//! Puts the results of scenarios that run side by side back into the scenarios' own order.

use std::collections::{BTreeMap, VecDeque};

#[derive(Default)]
pub struct Turns {
    /// The files whose results are yet to be shown.
    due: VecDeque<String>,
    early: BTreeMap<String, Vec<String>>,
}

impl Turns {
    pub fn new(files: &[String]) -> Self {
        Self {
            due: files.iter().cloned().collect(),
            early: BTreeMap::new(),
        }
    }

    /// Takes one scenario's result, and returns those whose turn has come.
    pub fn add(&mut self, file: &str, text: String) -> Vec<String> {
        if !self.due.iter().any(|due| due == file) {
            return vec![text];
        }
        self.early.entry(file.to_owned()).or_default().push(text);
        let mut ready = Vec::new();
        while let Some(text) = (self.due.front()).and_then(|due| self.early.get_mut(due)?.pop()) {
            self.due.pop_front();
            ready.push(text);
        }
        ready
    }

    /// Those that wait for a scenario that never ran.
    pub fn rest(&mut self) -> Vec<String> {
        let due = self.due.drain(..);
        due.filter_map(|file| self.early.get_mut(&file)?.pop())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_waits_for_those_before_it_but_is_never_lost() {
        let mut turns = Turns::new(&["a", "b", "c", "d"].map(String::from));
        assert!(turns.add("b", "B".into()).is_empty());
        assert!(turns.add("d", "D".into()).is_empty());
        assert_eq!(turns.add("a", "A".into()), ["A", "B"]);
        assert_eq!(turns.rest(), ["D"]);
    }
}
