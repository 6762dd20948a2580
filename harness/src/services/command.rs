//! The project's `[shakedown.commands]`: programs that a step runs to their end.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::sync::Arc;
use std::time::Duration;

use super::places::placeholders;
use super::settle::{Forward, Watched};
use super::{ServiceTable, Services};
use crate::diagnostics::{Diagnostic, Outcome, Problem, Result, Stop, absolute, cause, tail};
use crate::host::process::{Launch, Program, command_line};
use crate::host::socket;
use crate::input::values::words;
use crate::input::yaml::{Entry, Node};

const SHOWN_LINES: usize = 15;
/// Of more output than this, only the end is searched.
const MAX_OUTPUT: i64 = 16 << 20;

#[derive(Clone, Default)]
pub struct Commands(BTreeMap<String, Vec<String>>);

impl Commands {
    pub fn read(table: &Node, services: &ServiceTable) -> Result<Self> {
        let command = |Entry { key, value }: &Entry| {
            let words = words(value)?;
            for (word, node) in words.iter().zip(value.items()) {
                node.place(services.check_placeholders(word, None))?;
            }
            Ok((key.text()?, words))
        };
        let all = table.entries()?.iter().map(command);
        all.collect::<Result<_>>().map(Self)
    }

    pub fn get(&self, name: &str) -> Result<&[String]> {
        self.0.get(name).map(Vec::as_slice).ok_or_else(|| {
            let error = Diagnostic::new(format!("there is no command called `{name}`"));
            match self.0.is_empty() {
                true => error.help("only wokwi.toml can name a program, in [shakedown.commands]"),
                false => error.suggest(name, &Vec::from_iter(self.0.keys())),
            }
        })
    }
}

/// The board's ports that a command is led to.
pub fn forwarded_ports(words: &[String]) -> impl Iterator<Item = &str> {
    let found = words.iter().flat_map(|word| placeholders(word));
    found.filter_map(|(what, port)| port.filter(|_| what == "forward"))
}

/// Dropping it ends all that it has started.
pub struct RunningCommand {
    pub title: String,
    program: Program,
    watched: Option<Arc<Watched>>,
    _forwards: Vec<Arc<Forward>>,
    words: Vec<String>,
    output: File,
}

impl Services {
    /// `board` counts the simulated ones. The command may stay busy for `patience`.
    pub fn start_command(
        &self,
        (name, words): (&str, &[String]),
        board: usize,
        patience: Duration,
    ) -> Outcome<RunningCommand> {
        let (places, title) = (&self.shared.places, format!("the command `{name}`"));
        let trouble = |error: io::Error| {
            let message = format!("cannot start {title}: {}", cause(&error));
            Stop::Environment(Problem::new(message))
        };
        let (mut forwards, mut filled) = (Vec::new(), words.to_vec());
        for written in forwarded_ports(words) {
            let (listener, address) = socket::listen(0).map_err(trouble)?;
            listener.set_nonblocking(true).map_err(trouble)?;
            for word in &mut filled {
                *word = word.replace(
                    &format!("{{forward.{written}}}"),
                    &address.port().to_string(),
                );
            }
            let port = written.parse().expect("the project's are checked");
            let forward = Arc::new(Forward {
                listener,
                board,
                port,
            });
            self.settler().forward(&forward);
            forwards.push(forward);
        }
        let words = Vec::from_iter(filled.iter().map(|word| places.fill(word, None)));
        self.secrets().overhear_command(&words);
        let output = tempfile::tempfile().map_err(trouble)?;
        let launch = Launch {
            role: &title,
            words: words.clone(),
            env: Vec::new(),
            folder: &absolute(&places.project_folder),
            output: output.try_clone().map_err(trouble)?.into(),
            ends_daemons: true,
        };
        let program = Program::start(launch, &self.shared.cancel)?;
        Ok(RunningCommand {
            watched: self.settler().watch(&program, &title, patience),
            title,
            program,
            _forwards: forwards,
            words,
            output,
        })
    }
}

impl RunningCommand {
    pub fn has_ended(&mut self) -> bool {
        self.program.exit_status().is_some()
    }

    /// Whether it is known not to have run since the services last settled.
    pub fn has_slept(&self) -> bool {
        self.watched.as_ref().is_some_and(|it| it.is_idle())
    }

    /// What it has printed, if it has succeeded.
    pub fn finish(&mut self) -> Outcome<String> {
        match self.program.finish()? {
            None => Ok(self.output()),
            Some(status) => Err(Stop::Failed(self.problem(&format!("failed ({status})")))),
        }
    }

    pub fn problem(&mut self, what: &str) -> Problem {
        Problem::new(format!("{} {what}", self.title))
            .with("command", command_line(&self.words))
            .with_lines("its output", tail(self.output().as_bytes(), SHOWN_LINES))
    }

    fn output(&mut self) -> String {
        let mut bytes = Vec::new();
        if self.output.seek(io::SeekFrom::End(-MAX_OUTPUT)).is_err() {
            _ = self.output.rewind();
        }
        _ = self.output.read_to_end(&mut bytes);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
