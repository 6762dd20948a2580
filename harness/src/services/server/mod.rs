//! One service of a scenario: its process, its database and its output.

mod client;
mod config;
mod history;
mod message;
mod mqtt;
mod replies;
mod reply;
mod request;
pub mod tls;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::net::{Ipv6Addr, SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

pub use config::{DEFAULT_NAME, DEFAULT_REPLY_TIMEOUT, ServerConfig};
use history::Event;
pub use history::History;
pub use message::{Body, Message};
pub use reply::HttpReply;
pub use request::{Payload, Request};
use shakedown_sim::RouteOptions;

use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Outcome, Problem, Stop, absolute, tail};
use crate::host::files;
use crate::host::process::{Launch, Program, command_line};
use crate::input::duration;
use crate::services::database::{Database, Store};
use crate::services::mqtt::Client;
use crate::services::settle::Watched;
use crate::services::{InProcess, Shared, database};

/// The host's loopback, as the firmware knows it.
pub const HOST_NAME: &str = "host.wokwi.internal";
const READY_POLL: Duration = Duration::from_millis(2);
const MAX_READY_POLL: Duration = Duration::from_millis(50);
/// A server may bind one address after the other.
const TIME_TO_BIND: Duration = Duration::from_secs(2);
const TIME_TO_DIE: Duration = Duration::from_secs(1);
const SHOWN_LINES: usize = 15;
const READ_BACK_BYTES: i64 = 16 << 10;

/// Fields drop in order: the processes are gone before what they use is given up.
pub struct Server {
    running: Option<Running>,
    /// The test's client, if this is a broker.
    pub mqtt: Option<Arc<Client>>,
    store: Option<Store>,
    /// It has ended, but may have left a daemon that the server needs.
    setup: Option<Process>,
    pub config: Arc<ServerConfig>,
    /// Its place among the scenario's services.
    index: usize,
    shared: Shared,
    history: History,
    pub secrets: Secrets,
}

enum Running {
    Process(Process),
    Builtin { _broker: Arc<dyn InProcess> },
}

struct Process {
    program: Program,
    _watched: Option<Arc<Watched>>,
}

impl Server {
    /// Makes its database, and runs its `setup`.
    pub(super) fn prepare(
        config: &Arc<ServerConfig>,
        index: usize,
        shared: &Shared,
    ) -> Outcome<Self> {
        let (project_folder, cancel) = (&shared.places.project_folder, &shared.cancel);
        let mut server = Self {
            running: None,
            mqtt: None,
            store: None,
            setup: None,
            config: Arc::clone(config),
            index,
            shared: shared.clone(),
            history: History::default(),
            secrets: shared.secrets.clone(),
        };
        server.learn_own_credentials();
        if let Some(written) = &config.database {
            let location = server.fill(written);
            let store = Store::new(&location, project_folder, config.reply_timeout, cancel);
            store.password().inspect(|it| server.secrets.add(it));
            if !config.redact.is_empty() {
                let store = Store::new(&location, project_folder, config.reply_timeout, cancel);
                let source = database::redacted_values(store, config.redact.clone());
                server.secrets.add_source(source);
            }
            let store = server.store.insert(store);
            if config.makes_database() {
                (store.create(config.database_template.as_deref()))
                    .or_else(|stop| cancel.check().and(Err(stop)))?;
            }
        }
        if let Some(words) = &config.setup {
            let title = server.its("setup");
            let setup = server.spawn(&title, words)?;
            if let Some(status) = server.setup.insert(setup).program.finish()? {
                return Err(server.failure(format!("{title} failed ({status})"), words));
            }
        }
        Ok(server)
    }

    fn its(&self, what: &str) -> String {
        match self.config.name.as_str() {
            DEFAULT_NAME => format!("the server's {what}"),
            name => format!("the {what} of `{name}`"),
        }
    }

    fn learn_own_credentials(&self) {
        for words in [&self.config.command].into_iter().chain(&self.config.setup) {
            self.secrets.overhear_command(&self.filled(words));
        }
        for (name, value) in &self.config.env {
            self.secrets.add_if_credential(name, &self.fill(value));
            self.secrets.overhear(self.fill(value).as_bytes());
        }
    }

    pub fn log(&self) -> PathBuf {
        self.shared.places.log(self.index)
    }

    fn fill(&self, word: &str) -> String {
        self.shared.places.fill(word, Some(self.index))
    }

    fn filled(&self, words: &[String]) -> Vec<String> {
        words.iter().map(|word| self.fill(word)).collect()
    }

    /// Output goes to a file, which unlike a pipe never makes a talkative server wait.
    fn open_log(&self) -> Outcome<File> {
        let log = File::options().create(true).append(true).open(self.log());
        log.map_err(|error| files::trouble("write", &self.log(), &error))
    }

    fn spawn(&self, role: &str, words: &[String]) -> Outcome<Process> {
        let variable = |(name, value): &(String, String)| (name.clone(), self.fill(value));
        let launch = Launch {
            role,
            words: self.filled(words),
            env: self.config.env.iter().map(variable).collect(),
            folder: &absolute(&self.shared.places.project_folder),
            output: self.open_log()?.into(),
            ends_daemons: true,
        };
        let program = Program::start(launch, &self.shared.cancel)?;
        let watch = || (self.shared.settler).watch(&program, role, self.config.reply_timeout);
        let _watched = (!self.config.is_paced).then(watch).flatten();
        Ok(Process { program, _watched })
    }

    pub fn address(&self) -> SocketAddr {
        self.shared.places.address(self.index)
    }

    pub fn route_options(&self) -> RouteOptions {
        let config = &self.config;
        RouteOptions {
            title: config.title(),
            clock_header: config.clock_header.clone(),
            paced: config.paced.clone(),
            reply_timeout: config.reply_timeout,
            in_lock_step: self.shared.is_in_lock_step,
            is_mqtt: config.is_mqtt,
            // Only some of its addresses have it.
            tls: None,
        }
    }

    pub fn open_database(&self) -> Result<Database, database::Error> {
        let none = || database::Error::Invalid("the project names no `database`".to_owned());
        self.store.as_ref().ok_or_else(none)?.open()
    }

    /// The same, once it is sure that `redact` hides what it is meant to.
    pub fn read_database(&self) -> Result<Database, database::Error> {
        let database = self.open_database()?;
        database.check_redact(&self.config.redact)?;
        self.secrets.refresh(false);
        Ok(database.hiding(self.secrets.clone()))
    }

    /// Replies and reports have those columns' values too, so this matters even if no step reads a
    /// table.
    pub fn check_redact(&self) -> Result<(), Problem> {
        match (!self.config.redact.is_empty()).then(|| self.read_database()) {
            Some(Err(database::Error::Invalid(why))) => Err(Problem::new(why)),
            _ => Ok(()),
        }
    }

    /// If its database is SQLite's.
    pub fn database_file(&self) -> Option<&Path> {
        match self.store.as_ref()? {
            Store::Sqlite { file, .. } => Some(file),
            Store::Postgres(_) => None,
        }
    }

    pub fn is_started(&self) -> bool {
        self.running.is_some()
    }

    pub fn kill(&mut self) {
        self.history.add(Event::Killed);
        self.mqtt.iter().for_each(|it| it.disconnect());
        self.running = None;
    }

    /// Returns once the server is ready. `now` is the virtual time.
    pub fn start(&mut self, now: Duration) -> Outcome {
        self.history.add(Event::Started(now));
        self.bring_up(now)
    }

    pub(super) fn bring_up(&mut self, now: Duration) -> Outcome {
        let title = self.config.title();
        if self.config.is_builtin {
            return self
                .start_builtin(now)
                .and_then(|()| self.connect_mqtt_client());
        }
        self.running = Some(Running::Process(self.spawn(&title, &self.config.command)?));
        if !self.config.listens {
            return Ok(());
        }
        let (began, limit) = (
            Instant::now(),
            self.config.reply_timeout.max(DEFAULT_REPLY_TIMEOUT),
        );
        loop {
            let answer = self.readiness(now);
            self.check_alive("before it was ready")?;
            match answer {
                Ok(()) => return self.connect_mqtt_client(),
                Err(_) if began.elapsed() > TIME_TO_BIND && self.listens_on_ipv6_alone() => {
                    let message = format!(
                        "{title} cannot be reached: it listens on ::1, and must listen on 127.0.0.1"
                    );
                    return Err(self.failure(message, &self.config.command));
                }
                Err(why) if began.elapsed() > limit => {
                    let message = format!(
                        "{title} was not ready after {}: {why}",
                        duration::show(limit)
                    );
                    return Err(self.failure(message, &self.config.command));
                }
                Err(_) => thread::sleep((began.elapsed() / 8).clamp(READY_POLL, MAX_READY_POLL)),
            }
        }
    }

    /// Where `localhost` is `::1`, a server that listens on that name is out of reach.
    fn listens_on_ipv6_alone(&self) -> bool {
        TcpStream::connect((Ipv6Addr::LOCALHOST, self.address().port())).is_ok()
            && TcpStream::connect(self.address()).is_err()
    }

    fn readiness(&self, now: Duration) -> Result<(), String> {
        let Some(path) = &self.config.ready else {
            let connected = TcpStream::connect(self.address());
            return connected
                .map(drop)
                .map_err(|_| "nothing listens on its port".to_owned());
        };
        match self.ask(&Request::get(path), now) {
            Ok(reply) if reply.is_success() => Ok(()),
            Ok(reply) => Err(format!("GET {path} gives status {}", reply.status)),
            Err(why) => Err(format!("GET {path} failed: {why}")),
        }
    }

    /// A server that ends without being told to is a failure of the environment.
    pub fn check_alive(&mut self, when: &str) -> Outcome {
        let status = match &mut self.running {
            Some(Running::Process(process)) => process.program.exit_status(),
            _ => None,
        };
        self.shared.cancel.check()?;
        let ended = |status| format!("{} ended {when} ({status})", self.config.title());
        status.map_or(Ok(()), |status| {
            Err(self.failure(ended(status), &self.config.command))
        })
    }

    /// After a connection broke. A dying process closes its sockets a moment before it has ended.
    pub fn check_survived(&mut self) -> Outcome {
        let began = Instant::now();
        while self.is_started() && began.elapsed() < TIME_TO_DIE {
            self.check_alive("by itself")?;
            thread::sleep(READY_POLL);
        }
        Ok(())
    }

    fn failure(&self, message: String, words: &[String]) -> Stop {
        let shown = |word: &String| self.secrets.hidden(&self.fill(word));
        let words: Vec<_> = words.iter().map(shown).collect();
        let problem = Problem::new(message).with("command", command_line(&words));
        Stop::Environment(self.add_output(problem))
    }

    pub fn add_output(&self, problem: Problem) -> Problem {
        let title = self.its("output");
        if problem.details.iter().any(|detail| detail.title == title) {
            return problem;
        }
        problem.with_lines(&title, self.output())
    }

    pub(super) fn has_lost_its_port(&self) -> bool {
        self.output().concat().contains("already in use")
    }

    fn output(&self) -> Vec<String> {
        let mut bytes = Vec::new();
        if let Ok(mut file) = File::open(self.log()) {
            // Fails on a shorter file, which is then read from its start.
            _ = file.seek(SeekFrom::End(-READ_BACK_BYTES));
            _ = file.read_to_end(&mut bytes);
        }
        self.secrets.refresh(true);
        let text = self.secrets.hidden(&String::from_utf8_lossy(&bytes));
        tail(text.as_bytes(), SHOWN_LINES)
    }
}
