//! One connection: it answers the client's commands, and runs its board between them.

use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};
use tungstenite::Message;

use super::feed::Feed;
use super::link::Link;
use super::parts::{self, Pin};
use super::pauses::Pauses;
use super::protocol::{self, Command, Params};
use super::simulation::Simulation;
use super::uploads::Uploads;
use super::{IDLE, cards};
use crate::diagnostics::{Diagnostic, Outcome, Stop};
use crate::host::Cancel;
use crate::host::threads::catch_panic;
use crate::host::web::WebSocket;
use crate::testbed::Operation;
use crate::tools::shared::Pace;

/// How much virtual time passes between two looks at the socket.
const SLICE: Duration = Duration::from_millis(10);
/// How long a board that is ahead of the wall clock waits before it asks again.
const NAP: Duration = Duration::from_millis(2);
const LISTEN: &str = "serial-monitor:listen";

type Handler = fn(&mut Client, &mut Params) -> Outcome<Json>;

#[rustfmt::skip]
const COMMANDS: &[(&str, Handler)] = &[
    (protocol::UPLOAD, |client, params| client.uploads.upload(params).map(done)),
    ("file:download", |client, params| client.uploads.download(params)),
    ("sim:start", Client::start),
    ("sim:restart", Client::restart),
    ("sim:pause", Client::pause),
    ("sim:resume", Client::resume),
    ("sim:status", Client::status),
    ("sim:read-vcd", |client, params| client.on_board(parts::read_vcd, params)),
    ("pause-point:add", Client::add_pause_point),
    ("pause-point:remove", |client, params| params.require("id").map(|id| client.pauses.remove(id)).map(done)),
    (LISTEN, |_, _| Ok(done(()))),
    ("serial-monitor:write", Client::write_console),
    ("control:set", |client, params| client.on_board(parts::set_control, params)),
    ("touch:event", |client, params| client.on_board(parts::touch, params)),
    ("pin:read", |client, params| client.on_board(parts::read_pin, params)),
    ("pin:listen", Client::listen_to_pin),
    ("gpio:list", |client, params| client.on_board(parts::list_pins, params)),
    ("framebuffer:read", |client, params| client.on_board(parts::read_framebuffer, params)),
    ("sdcard:export", |client, params| client.on_board(cards::export, params)),
    ("step:run", Client::run_step),
];

pub struct Client {
    feed: Feed,
    cancel: Cancel,
    uploads: Uploads,
    /// They may be set before the first simulation starts.
    pauses: Pauses,
    simulation: Option<Simulation>,
    is_running: bool,
    pace: Pace,
}

impl Client {
    pub fn new(number: usize, socket: WebSocket, cancel: Cancel) -> Self {
        Self {
            feed: Feed::new(number, Link::new(socket, cancel.clone())),
            cancel,
            uploads: Uploads::default(),
            pauses: Pauses::default(),
            simulation: None,
            is_running: false,
            pace: Pace::new(Instant::now()),
        }
    }

    /// Until the client goes, or Ctrl-C.
    pub fn serve(mut self) {
        match catch_panic(|| self.converse()) {
            Ok(()) | Err(Stop::Interrupted) => {}
            Err(stop) => self.feed.link.give_up(stop),
        }
    }

    fn converse(&mut self) -> Outcome {
        self.feed.link.send(&protocol::hello())?;
        let mut patience = IDLE;
        loop {
            if let Some(message) = self.feed.link.receive(patience)? {
                self.answer(message)?;
            }
            patience = if !self.is_running {
                IDLE
            } else if self.is_due() {
                self.run_slice()?;
                Duration::ZERO
            } else {
                NAP
            };
        }
    }

    /// A client that waits for no pause has its time-outs by the wall clock, and must not be outrun.
    fn is_due(&mut self) -> bool {
        self.pauses.is_awaited() || self.pace.grant(Instant::now(), SLICE, false)
    }

    fn run_slice(&mut self) -> Outcome {
        let simulation = started(&mut self.simulation)?;
        let ran = simulation.run(SLICE, &mut self.pauses, &mut self.feed);
        self.is_running = ran.as_ref().is_ok_and(Vec::is_empty);
        let now = simulation.testbed.now();
        match ran {
            Ok(reached) => (reached.into_iter()).try_for_each(|id| self.feed.report_pause(id, now)),
            Err(Stop::Interrupted) => Err(Stop::Interrupted),
            // A part has failed, so that the run means nothing from here on.
            Err(stop) => {
                self.feed.flush(&mut simulation.testbed, true)?;
                let error = protocol::error(stop);
                let message = error["message"].as_str().unwrap_or_default();
                self.feed.log(&format!("error: {message}"));
                self.feed.link.send(&error)
            }
        }
    }

    fn answer(&mut self, message: Message) -> Outcome {
        let command = match message {
            Message::Text(text) => Command::parse(&text),
            _ => super::refuse("a message must be text, not binary"),
        };
        let Command { head, body } = match command {
            Ok(command) => command,
            Err(stop) => return self.feed.link.send(&protocol::error(stop)),
        };
        let outcome = body.and_then(|(name, mut params)| find(&name)?(self, &mut params));
        let begins_to_listen = outcome.is_ok() && head.command == LISTEN;
        // Whatever a command has caused comes before its response.
        self.flush()?;
        self.feed.link.send(&head.response(outcome))?;
        if begins_to_listen {
            // Python's client drops the events that come right behind this response.
            self.feed.link.let_client_catch_up()?;
            self.feed.is_listening = true;
            self.flush()?;
        }
        Ok(())
    }

    fn flush(&mut self) -> Outcome {
        let mut simulations = self.simulation.iter_mut();
        simulations.try_for_each(|it| self.feed.flush(&mut it.testbed, !self.is_running))
    }

    fn on_board(
        &mut self,
        command: fn(&mut Params, Operation) -> Outcome<Json>,
        params: &mut Params,
    ) -> Outcome<Json> {
        command(params, started(&mut self.simulation)?.operation())
    }

    fn start(&mut self, params: &mut Params) -> Outcome<Json> {
        let is_paused = params.optional("pause")?.unwrap_or(false);
        self.begin(params.clone(), is_paused)
    }

    fn restart(&mut self, params: &mut Params) -> Outcome<Json> {
        let of_start = started(&mut self.simulation)?.params.clone();
        self.begin(of_start, params.optional("pause")?.unwrap_or(false))
    }

    fn begin(&mut self, params: Params, is_paused: bool) -> Outcome<Json> {
        let mut simulation = Simulation::new(params, &self.uploads, &self.feed, &self.cancel)?;
        self.feed.begin(&mut simulation.testbed);
        if self.simulation.replace(simulation).is_some() {
            self.pauses = Pauses::default();
        }
        (self.is_running, self.pace) = (!is_paused, Pace::new(Instant::now()));
        Ok(done(()))
    }

    /// Python's client learns the time from the event, so it is sent even if nothing was running.
    fn pause(&mut self, _: &mut Params) -> Outcome<Json> {
        let now = started(&mut self.simulation)?.testbed.now();
        self.is_running = false;
        self.feed.report_pause(None, now).map(done)
    }

    fn resume(&mut self, params: &mut Params) -> Outcome<Json> {
        let now = started(&mut self.simulation)?.testbed.now();
        let end = params.time("pauseAfter")?.map(|time| now + time);
        self.pauses.end_run_at(end);
        if !std::mem::replace(&mut self.is_running, true) {
            self.pace = Pace::new(Instant::now());
        }
        Ok(done(()))
    }

    fn status(&mut self, _: &mut Params) -> Outcome<Json> {
        let now = self.simulation.as_ref().map(|it| it.testbed.now());
        let nanos = protocol::nanos(now.unwrap_or_default());
        Ok(json!({ "running": self.is_running, "nanos": nanos }))
    }

    fn add_pause_point(&mut self, params: &mut Params) -> Outcome<Json> {
        let rig = self.simulation.as_ref().map(|it| &it.testbed.rig);
        let so_far = rig.map(|rig| (rig.now(), rig.monitors[0].console.end()));
        let (now, printed) = so_far.unwrap_or_default();
        self.pauses.add(params, now, printed).map(done)
    }

    fn write_console(&mut self, params: &mut Params) -> Outcome<Json> {
        let bytes: Vec<u8> = params.require("bytes")?;
        (started(&mut self.simulation)?.write_console(&bytes)).map(done)
    }

    fn listen_to_pin(&mut self, params: &mut Params) -> Outcome<Json> {
        let testbed = &mut started(&mut self.simulation)?.testbed;
        let pin = Pin::named(params, testbed)?;
        let is_wanted = params.optional("listen")?.unwrap_or(true);
        self.feed.listen_to(pin, is_wanted, testbed).map(done)
    }

    fn run_step(&mut self, params: &mut Params) -> Outcome<Json> {
        let step = params.require("step")?;
        let (steps, warnings) = started(&mut self.simulation)?.compile(&step)?;
        let simulation = self.simulation.take().ok_or_else(not_started)?;
        let (simulation, outcome) = simulation.perform(&steps, &mut self.feed);
        (self.simulation, self.pace) = (Some(simulation), Pace::new(Instant::now()));
        let mut result = outcome?;
        result["warnings"] = warnings.into();
        Ok(result)
    }
}

fn find(name: &str) -> Outcome<Handler> {
    let found = COMMANDS.iter().find(|(known, _)| *known == name);
    found.map(|(_, handler)| *handler).ok_or_else(|| {
        let names = Vec::from_iter(COMMANDS.iter().map(|(name, _)| name));
        let error = Diagnostic::new("there is no such command");
        error.suggest(name, &names).into()
    })
}

fn started(simulation: &mut Option<Simulation>) -> Outcome<&mut Simulation> {
    simulation.as_mut().ok_or_else(not_started)
}

fn not_started() -> Stop {
    let error = Diagnostic::new("no simulation has been started");
    error.help("send `sim:start` first").into()
}

fn done((): ()) -> Json {
    json!({})
}
