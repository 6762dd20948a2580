//! A program that we start, seen through its supervisor.

use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::{Mutex, mpsc};
use std::thread;

use super::activity;
use super::supervisor::{self, Order, Report};
use crate::diagnostics::{Outcome, Problem, Stop, cause};
use crate::host::{Cancel, system};
use crate::lock;

pub struct Launch<'a> {
    /// Names the program in messages.
    pub role: &'a str,
    /// No shell sees them.
    pub words: Vec<String>,
    pub env: Vec<(String, String)>,
    pub folder: &'a Path,
    /// For both of its streams.
    pub output: Stdio,
    /// Whether children that leave its process group end with it too. A build's cache should not.
    pub ends_daemons: bool,
}

/// Dropping it kills the program and its children, and so does our own end.
pub struct Program {
    supervisor: Child,
    reports: Mutex<mpsc::Receiver<Report>>,
    /// Whether it went well, and the system's words for it.
    end: Option<(bool, String)>,
    leader: Option<u32>,
    cancel: Cancel,
}

impl Program {
    pub fn start(launch: Launch, cancel: &Cancel) -> Outcome<Self> {
        let heading = format!("cannot start {} `{}`", launch.role, launch.words[0]);
        let mut inputs = cancel.supervisors();
        cancel.check()?;
        let refusal = |why: String| Problem::new(format!("{heading}: {why}"));
        let (mut program, input) = Self::spawn(launch, cancel)
            .map_err(|error| Stop::Environment(refusal(cause(&error))))?;
        inputs.insert(program.supervisor.id(), input);
        drop(inputs);
        let first = lock(&program.reports).recv();
        let problem = match first {
            Ok(Report::Started(leader)) => {
                program.leader = Some(leader);
                return Ok(program);
            }
            Ok(Report::CannotStart(why)) => refusal(why).with(
                "help",
                "a path is relative to the project's folder, and a bare name is looked up in PATH",
            ),
            _ => refusal("shakedown could not start a copy of itself to watch over it".into()),
        };
        Err(Stop::Environment(problem))
    }

    fn spawn(launch: Launch, cancel: &Cancel) -> io::Result<(Self, ChildStdin)> {
        let order = Order::Run {
            words: launch.words,
            env: launch.env,
            ends_daemons: launch.ends_daemons,
        };
        let mut command = supervisor::command()?;
        command.current_dir(launch.folder);
        command.stdout(Stdio::piped()).stderr(launch.output);
        let (mut supervisor, input) = supervisor::spawn(&mut command, &order)?;
        let lines = BufReader::new(supervisor.stdout.take().expect("it is piped")).lines();
        let (sender, reports) = mpsc::channel();
        thread::spawn(move || {
            let reports = lines.map_while(|line| serde_json::from_str(&line.ok()?).ok());
            reports.for_each(|report| _ = sender.send(report));
        });
        let program = Self {
            supervisor,
            reports: Mutex::new(reports),
            end: None,
            leader: None,
            cancel: cancel.clone(),
        };
        Ok((program, input))
    }

    /// The process from which all of the program's descend.
    pub fn supervisor(&self) -> u32 {
        self.supervisor.id()
    }

    /// Takes the supervisor's last word, or the lack of one.
    fn hear(&mut self, report: Option<Report>) {
        self.end.get_or_insert_with(|| match report {
            Some(Report::Ended { success, status }) => (success, status),
            _ => (false, "its supervisor was killed".to_owned()),
        });
    }

    /// How it has ended, if it has.
    pub fn exit_status(&mut self) -> Option<String> {
        // Where it can be seen to have gone, the answer does not depend on how soon we are told.
        let has_gone = |leader| activity::is_visible() && !activity::exists(leader);
        let report = match self.end.is_none() && self.leader.is_some_and(has_gone) {
            true => lock(&self.reports).recv().map_err(mpsc::TryRecvError::from),
            false => lock(&self.reports).try_recv(),
        };
        if !matches!(report, Err(mpsc::TryRecvError::Empty)) {
            self.hear(report.ok());
        }
        self.end.clone().map(|(_, status)| status)
    }

    /// Waits for the end, and says what went wrong if anything did.
    pub fn finish(&mut self) -> Outcome<Option<String>> {
        if self.end.is_none() {
            let report = lock(&self.reports).recv();
            self.hear(report.ok());
        }
        self.cancel.check()?;
        let failure = self.end.clone().filter(|(success, _)| !success);
        Ok(failure.map(|(_, status)| status))
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.cancel.supervisors().remove(&self.supervisor.id());
        let has_tidied_up = self.supervisor.wait().is_ok_and(|status| status.success());
        if let Some(leader) = self.leader.filter(|_| !has_tidied_up) {
            system::kill_group(leader);
        }
    }
}
