//! What comes before the player's own steps: bare boards, or the first steps of a scenario.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::record::{Step, quoted};
use crate::diagnostic::{Diagnostic, Findings, counted};
use crate::error::Outcome;
use crate::project::{Diagrams, Project};
use crate::scenario::{self, Body, Header, Scenario};
use crate::source::{Source, Span, absolute};
use crate::yaml::{self, Node};
use crate::{files, snapshot};

const DEFAULT_FOLDER: &str = "scenarios";
/// Hidden, so that no scenario has its name, or its snapshots.
const UNSAVED: &str = ".unsaved.yaml";

pub struct Opening {
    /// It has only the steps that are to be played.
    pub scenario: Scenario,
    /// Where recordings go. Beside the scenario, its paths hold for them too.
    pub folder: PathBuf,
    root: Node,
    /// How many of the file's own steps are to be played.
    pub count: usize,
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |end| end + 1)
}

impl Opening {
    /// One board, unless there are `names`.
    pub fn blank(project: &Project, names: &[String], findings: &mut Findings) -> Outcome<Self> {
        let named = project
            .scenarios
            .as_ref()
            .map(|named| absolute(&named.path));
        let folder = match named {
            Some(file) if file.is_file() => file.with_file_name(""),
            named => named.unwrap_or_else(|| project.folder.join(DEFAULT_FOLDER)),
        };
        let names: Vec<_> = names.iter().map(|name| quoted(name)).collect();
        let boards = (!names.is_empty()).then(|| format!("boards: [{}]\n", names.join(", ")));
        let text = boards.unwrap_or_default() + "steps:\n  - delay: 0s\n";
        let root = yaml::parse(&Source::new("--boards".as_ref(), &text))?;
        let path = folder.join(UNSAVED);
        let mut opening = Self::check(project, (root, &path), findings)?;
        opening.scenario.steps.clear();
        opening.count = 0;
        Ok(opening)
    }

    pub fn read(project: &Project, path: &Path, findings: &mut Findings) -> Outcome<Self> {
        let path = absolute(path);
        let root = Header::read(&path, findings)?.root().clone();
        Self::check(project, (root, &path), findings)
    }

    fn check(
        project: &Project,
        (root, path): (Node, &Path),
        findings: &mut Findings,
    ) -> Outcome<Self> {
        let header = Header::of(path, root.clone())?;
        Ok(Self {
            scenario: header.check(project, &mut Diagrams::default(), findings)?,
            folder: path.with_file_name(""),
            count: root.require("steps")?.items().len(),
            root,
        })
    }

    fn items(&self) -> &[Node] {
        self.root.get("steps").map_or(&[], Node::items)
    }

    /// Which of the file's steps, from 0, leads to this place. None does to one in a scenario that
    /// this one follows, which so comes before them all.
    pub fn index_of(&self, span: &Span, trail: &[Span]) -> Option<usize> {
        let outermost = trail.first().unwrap_or(span);
        let is_before = |item: &Node| item.span.range.start <= outermost.range.start;
        let index = self.items().partition_point(is_before).saturating_sub(1);
        (outermost.source.path == self.root.span.source.path).then_some(index)
    }

    /// Drops the step that `until` means, and all after it. Returns that step's place.
    pub fn stop_before(&mut self, until: &str) -> Result<Span, Diagnostic> {
        let index = self.find(until)?;
        let steps = &self.scenario.steps;
        let played = steps.partition_point(|it| self.index_of(&it.span, &it.trail) < Some(index));
        self.scenario.steps.truncate(played);
        self.count = index;
        Ok(self.items()[index].span.clone())
    }

    fn find(&self, until: &str) -> Result<usize, Diagnostic> {
        let (items, file) = (self.items(), &self.root.span.source);
        let help = "give a step's number from 1, its line as `:12`, its `name`, or a piece of it";
        let refuse = |why: String| Diagnostic::new(format!("--until {until}: {why}")).help(help);
        if let Ok(number) = until.parse::<usize>() {
            let index = number.checked_sub(1).filter(|&index| index < items.len());
            let has = || format!("{} has {}", file.name, counted(items.len(), "step"));
            return index.ok_or_else(|| refuse(has()));
        }
        if let Some((path, line)) = until.rsplit_once(':')
            && let Ok(line) = line.parse::<usize>()
            && file.path.ends_with(path)
        {
            let last_line = |it: &Node| file.span(it.span.range.end - 1..0).line();
            let index = items.iter().position(|item| last_line(item) >= line);
            return index.ok_or_else(|| refuse(format!("{} has no step there", file.name)));
        }
        let steps = self.scenario.steps.iter();
        let steps = steps.filter(|step| !self.scenario.inherits(step));
        let named = steps.clone().find(|it| it.name.as_deref() == Some(until));
        let named = named.and_then(|step| self.index_of(&step.span, &step.trail));
        let quoting = || items.iter().position(|it| it.span.text().contains(until));
        named.or_else(quoting).ok_or_else(|| {
            let mut names: Vec<_> = steps.filter_map(|it| it.name.as_ref()).collect();
            names.dedup();
            let error = refuse(format!("{} has no such step", file.name));
            if names.is_empty() {
                error
            } else {
                error.suggest(until, &names)
            }
        })
    }

    /// The accepted snapshots that the first `kept` steps take.
    pub fn snapshots(&self, kept: usize) -> Vec<PathBuf> {
        fn gather(step: &scenario::Step, names: &mut Vec<String>) {
            let ending = match (&step.body, step.command) {
                (Body::Loop(repeat), _) => {
                    let steps = repeat.rounds.iter().flatten();
                    return steps.for_each(|step| gather(step, names));
                }
                (_, "snapshot-screen") => snapshot::SCREEN,
                (_, "snapshot-db") => snapshot::ROWS,
                _ => return,
            };
            let name = step.value.get("name").unwrap_or(&step.value).text();
            names.extend(name.ok().map(|name| name + ending));
        }
        let mut names = Vec::new();
        let steps = self.scenario.steps.iter();
        let steps = steps.filter(|step| {
            self.index_of(&step.span, &step.trail)
                .is_some_and(|at| at < kept)
        });
        steps.for_each(|step| gather(step, &mut names));
        let folder = snapshot::folder_of(&self.root.span.source.path);
        names.iter().map(|name| folder.join(name)).collect()
    }

    /// Gives them to another scenario too.
    pub fn copy_snapshots(&self, kept: usize, scenario: &Path) -> Outcome {
        for file in self.snapshots(kept) {
            if let Ok(bytes) = fs::read(&file) {
                files::write(
                    &snapshot::folder_of(scenario).join(files::name(&file)),
                    &bytes,
                )?;
            }
        }
        Ok(())
    }

    /// The file with another name, and `steps` in place of all but its first `kept`. Also returns
    /// the line at which each of `steps` begins.
    pub fn compose(&self, name: &str, kept: usize, steps: &[Step]) -> (String, Vec<usize>) {
        let (head, indent, tail) = self.split(kept);
        let mut text = format!("name: {}\n", quoted(name));
        if self.root.get("version").is_none() {
            text += "version: 1\n";
        }
        text += &head;
        let mut line = text.lines().count() + 1;
        let mut lines = Vec::new();
        for step in steps {
            lines.push(line);
            for own in step.text.lines() {
                text.extend([&indent, own, "\n"]);
                line += 1;
            }
        }
        (text + &tail, lines)
    }

    /// The text up to the end of the kept steps, how their dashes are indented, and any keys after
    /// the steps. The name is in neither.
    fn split(&self, kept: usize) -> (String, String, String) {
        let (text, items) = (&self.root.span.source.text, self.items());
        let entries = self.root.entries().unwrap_or_default();
        let whole_lines = |from: &Span, to: &Span| -> Range<usize> {
            let end = text[..to.range.end].trim_end().len();
            let end = text[end..].find('\n').map_or(text.len(), |at| end + at + 1);
            line_start(text, from.range.start)..end
        };
        let copy = |range: Range<usize>| text[range].trim_end().to_owned() + "\n";
        let dash = |item: &Node| text[..item.span.range.start].rfind('-').unwrap_or(0);
        let first = items.first().map_or(0, dash);
        let indent = &text[line_start(text, first)..first];
        let is_block = !self.root.span.text().starts_with('{')
            && self
                .root
                .get("steps")
                .is_some_and(|it| !it.span.text().starts_with('['))
            && indent.trim().is_empty();
        let (mut head, mut tail, mut is_past) = (String::new(), String::new(), false);
        for entry in entries.iter().filter(|entry| !entry.key.is("name")) {
            let (key, value) = (&entry.key.span, &entry.value.span);
            let own = match (entry.key.is("steps"), items[..kept].last()) {
                (true, Some(last)) if is_block => copy(whole_lines(key, &last.span)),
                (true, _) => {
                    let item = |it: &Node| match it.span.text() {
                        own if own.starts_with('{') => {
                            format!("  - {}\n", own.replace('\n', "\n    "))
                        }
                        own => format!("  - {{ {own} }}\n"),
                    };
                    "steps:\n".to_owned() + &items[..kept].iter().map(item).collect::<String>()
                }
                _ if is_block => copy(whole_lines(key, value)),
                _ => copy(key.range.start..value.range.end),
            };
            *(if is_past { &mut tail } else { &mut head }) += &own;
            is_past |= entry.key.is("steps");
        }
        let indent = if is_block && kept > 0 { indent } else { "  " };
        (head, indent.to_owned(), tail)
    }
}
