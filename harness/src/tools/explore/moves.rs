//! Everything that an exploration can do to a scenario's boards, as numbered steps.

use std::path::Path;
use std::time::Duration;

use crate::devices::control::{key_label, senses_touch};
use crate::devices::{PartInfo, Role, Switch};
use crate::diagnostics::{Diagnostic, Findings, Source};
use crate::input::yaml::write;
use crate::input::{duration, yaml};
use crate::project::Project;
use crate::scenario::{FaultKind, Given, Scenario, Step};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// A place in [`Moves`].
pub type Id = usize;

/// The short ones move what follows into the middle of whatever the firmware is doing.
const PAUSES_MS: [u64; 4] = [3, 30, 250, 1000];
/// Longer than most firmware asks of a long press.
const LONG: &str = "1100ms";
/// A touch screen is tapped on a grid this fine, in pixels.
const TOUCH_PITCH: usize = 40;
const TORN_OPERATIONS: u32 = 4;
const OF_THE_NETWORK: [&str; 12] = [
    "loss: 30%",
    "duplicates: 50%",
    "latency: 400ms, jitter: 300ms",
    "resets: 1",
    "errors: 1",
    "errors: 50%, status: 503",
    "lost-replies: 1",
    "lost-replies: 50%",
    "cut-replies: 1",
    "cut-replies: 50%",
    "slow-replies: 1",
    "slow-replies: 50%, delay: 8s",
];
const OF_MESSAGES: [&str; 6] = [
    "lost-messages: 1",
    "lost-messages: 50%",
    "delayed-messages: 1",
    "delayed-messages: 50%, delay: 8s",
    "repeated-messages: 1",
    "repeated-messages: all",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MoveKind {
    Tap,
    /// A long press, a touch, or a sensor's new value.
    Input,
    Pause,
    /// It is over by itself.
    Blow(FaultKind),
    /// It lasts until [`MoveKind::ClearFaults`].
    Fault(FaultKind),
    ClearFaults,
    /// One of the project's `moves`.
    Own,
    Responsive,
    Finally,
    Always,
    Within,
}

/// How a move is written. Neighbours of the first three forms are written as one step.
pub enum Form<'s> {
    Key(char),
    Press(String),
    Delay(Duration),
    Line(String),
    Given(&'s Given),
}

pub struct Move<'s> {
    pub sort: MoveKind,
    pub form: Form<'s>,
    /// `None` if it is about no board, or names its own.
    pub board: Option<usize>,
    compiled: Vec<Step>,
}

pub struct Moves<'s> {
    all: Vec<Move<'s>>,
}

impl MoveKind {
    pub fn fault(self) -> Option<FaultKind> {
        match self {
            Self::Blow(kind) | Self::Fault(kind) => Some(kind),
            _ => None,
        }
    }
}

impl Move<'_> {
    pub fn steps(&self) -> &[Step] {
        match self.form {
            Form::Given(given) => &given.steps,
            _ => &self.compiled,
        }
    }
}

impl<'s> std::ops::Index<Id> for Moves<'s> {
    type Output = Move<'s>;

    fn index(&self, id: Id) -> &Move<'s> {
        &self.all[id]
    }
}

impl<'s> Moves<'s> {
    pub fn of(scenario: &'s Scenario, project: &'s Project) -> Result<Self> {
        let all = Vec::new();
        let mut list = List {
            scenario,
            project,
            all,
        };
        for millis in PAUSES_MS {
            list.add(
                MoveKind::Pause,
                None,
                Form::Delay(Duration::from_millis(millis)),
            )?;
        }
        list.line(MoveKind::ClearFaults, None, "faults: stop")?;
        for service in project.services.iter() {
            let line = |verb| match project.services.len() {
                1 => format!("server: {verb}"),
                _ => format!("server: {{ {verb}: '{}' }}", service.name),
            };
            list.line(MoveKind::Fault(FaultKind::Server), None, line("kill"))?;
            list.line(MoveKind::Blow(FaultKind::Server), None, line("restart"))?;
        }
        for (index, board) in scenario.boards.iter().enumerate() {
            let (board, parts) = (Some(index), board.hardware.diagram.parts());
            list.contacts(board, parts)?;
            list.supply_and_network(board)?;
            for part in parts.iter().filter(|part| !part.on_board) {
                list.part(board, part)?;
            }
        }
        let exploration = &scenario.exploration;
        for (sort, given) in [
            (MoveKind::Own, &exploration.moves),
            (MoveKind::Finally, &exploration.finally),
            (MoveKind::Always, &exploration.always),
            (MoveKind::Within, &exploration.within),
        ] {
            list.all.extend(given.iter().map(|given| Move {
                sort,
                form: Form::Given(given),
                board: given.board,
                compiled: Vec::new(),
            }));
        }
        Ok(Self { all: list.all })
    }

    pub fn such_as(&self, wanted: impl Fn(&Move) -> bool) -> Vec<Id> {
        (0..self.all.len())
            .filter(|&id| wanted(&self[id]))
            .collect()
    }

    pub fn of_sort(&self, sort: MoveKind) -> Vec<Id> {
        self.such_as(|it| it.sort == sort)
    }

    /// Whether a fault is still in force after `path`.
    pub fn leave_a_fault(&self, path: &[Id]) -> bool {
        let sorts = path.iter().rev().map(|&id| self[id].sort);
        let mut since_cleared = sorts.take_while(|sort| *sort != MoveKind::ClearFaults);
        since_cleared.any(|sort| matches!(sort, MoveKind::Fault(_) | MoveKind::Own))
    }
}

struct List<'s> {
    scenario: &'s Scenario,
    project: &'s Project,
    all: Vec<Move<'s>>,
}

impl<'s> List<'s> {
    fn add(&mut self, sort: MoveKind, board: Option<usize>, form: Form<'s>) -> Result {
        let allowed = self.scenario.exploration.faults.as_ref();
        if (sort.fault().zip(allowed)).is_some_and(|(kind, allowed)| !allowed.contains(&kind)) {
            return Ok(());
        }
        let line = match &form {
            Form::Key(label) => format!("keys: {}", write::text(&label.to_string())),
            Form::Press(words) => format!("press: {words}"),
            Form::Delay(time) => format!("delay: {}", duration::show(*time)),
            Form::Line(line) => line.clone(),
            Form::Given(_) => unreachable!("the user's steps come compiled"),
        };
        let name = write::text(&self.scenario.boards[board.unwrap_or(0)].name);
        let source = Source::new(Path::new("explore"), &format!("{line}\nboard: {name}"));
        let (node, mut findings) = (yaml::parse(&source)?, Findings::default());
        let compiled = (self.scenario).further_step(&node, self.project, &mut findings)?;
        self.all.push(Move {
            sort,
            form,
            board,
            compiled,
        });
        Ok(())
    }

    fn line(&mut self, sort: MoveKind, board: Option<usize>, line: impl Into<String>) -> Result {
        self.add(sort, board, Form::Line(line.into()))
    }

    fn contacts(&mut self, board: Option<usize>, parts: &[PartInfo]) -> Result {
        let is_keypad = |part: &&PartInfo| matches!(part.role, Role::Keypad { .. });
        let has_one_keypad = parts.iter().filter(is_keypad).count() == 1;
        let (contacts, worn) = (Switch::all(parts), MoveKind::Fault(FaultKind::Contact));
        for (index, Switch { part, control }) in contacts.iter().enumerate() {
            let (id, key) = (write::text(part), key_label(control));
            let which = match key {
                Some(key) => format!("part: {id}, key: {}", write::text(key)),
                None => format!("part: {id}"),
            };
            let mut long = Form::Line(format!("press: {{ {which}, hold: {LONG} }}"));
            let tap = match key.map(str::parse) {
                Some(Ok(label)) if has_one_keypad => Form::Key(label),
                None if id == *part && !id.contains(' ') => {
                    long = Form::Press(format!("{id} {LONG}"));
                    Form::Press(id.clone())
                }
                _ => Form::Line(format!("press: {{ {which} }}")),
            };
            self.add(MoveKind::Tap, board, tap)?;
            self.add(MoveKind::Input, board, long)?;
            self.line(
                worn,
                board,
                format!("contact: {{ {which}, stuck: closed }}"),
            )?;
            if index == 0 || contacts[index - 1].part != *part {
                self.line(
                    worn,
                    board,
                    format!("contact: {{ part: {id}, bounce: 30ms }}"),
                )?;
            }
        }
        let has_display = (parts.iter()).any(|part| matches!(part.role, Role::Display { .. }));
        if has_display && !contacts.is_empty() && !self.scenario.exploration.may_stop_answering {
            self.line(MoveKind::Responsive, board, "expect-responsive: true")?;
        }
        Ok(())
    }

    fn supply_and_network(&mut self, board: Option<usize>) -> Result {
        self.line(MoveKind::Blow(FaultKind::Power), board, "power: cycle")?;
        for operation in 1..=TORN_OPERATIONS {
            let line = format!("power: {{ cycle-at-flash: {operation} }}");
            self.line(MoveKind::Fault(FaultKind::Power), board, line)?;
        }
        let has_someone_to_talk_to = !self.project.services.is_empty()
            || !self.project.allow.is_empty()
            || self.scenario.boards.len() > 1;
        if has_someone_to_talk_to || self.scenario.exploration.faults.is_some() {
            self.line(MoveKind::Fault(FaultKind::Wifi), board, "wifi: drop")?;
            let has_broker = self.project.services.iter().any(|it| it.is_mqtt);
            let of_messages = OF_MESSAGES.iter().filter(|_| has_broker);
            for fault in OF_THE_NETWORK.iter().chain(of_messages) {
                let line = format!("network: {{ {fault} }}");
                self.line(MoveKind::Fault(FaultKind::Network), board, line)?;
            }
        }
        Ok(())
    }

    fn part(&mut self, board: Option<usize>, part: &PartInfo) -> Result {
        let id = write::text(&part.id);
        for fault in ["silent", "stuck"].iter().filter(|_| part.is_on_i2c()) {
            let line = format!("i2c: {{ part: {id}, fault: {fault} }}");
            self.line(MoveKind::Fault(FaultKind::I2c), board, line)?;
        }
        let mut inputs = Vec::new();
        match part.role {
            Role::Button | Role::Keypad { .. } => {}
            Role::Display { width, height } if senses_touch(part) => {
                // The touch controller counts as on the upright panel, however that is mounted.
                let along = |side: u32| (TOUCH_PITCH / 2..side as usize).step_by(TOUCH_PITCH);
                for x in along(width.min(height)) {
                    inputs.extend(along(width.max(height)).map(|y| {
                        format!("touch: {{ part-id: {id}, x: {x}, y: {y}, wait: true }}")
                    }));
                }
            }
            _ => {
                for control in &part.controls {
                    inputs.extend(values(part, control).into_iter().map(|value| {
                        let rest = format!("control: {}, value: {value}", write::text(control));
                        format!("set-control: {{ part-id: {id}, {rest} }}")
                    }));
                }
            }
        }
        (inputs.into_iter()).try_for_each(|line| self.line(MoveKind::Input, board, line))
    }
}

/// The ends of a control's range, and some values between them.
fn values(part: &PartInfo, control: &str) -> Vec<f64> {
    const FARTHEST: f64 = 1e5;
    let Some(range) = part.control_range(control) else {
        return Vec::new();
    };
    let [low, high] = [*range.start(), *range.end()].map(|end| end.clamp(-FARTHEST, FARTHEST));
    let shares = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| low + share * (high - low));
    let mut values = [&shares[..], &[-1.0, 0.0, 1.0]].concat();
    values.retain(|&value| part.check_control(control, value).is_ok());
    values.sort_by(f64::total_cmp);
    values.dedup();
    values
}
