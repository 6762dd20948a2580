//! The programs and databases behind a device.

pub mod command;
pub mod database;
pub mod mqtt;
mod places;
mod port;
pub mod server;
mod settle;
mod table;

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use places::Places;
use server::{History, Server, ServerConfig};
pub use settle::{InProcess, Settler};
use shakedown_sim::{Network, Route, RouteOptions};
pub use table::{Purpose, ServiceTable};

use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Outcome, Problem, Stop};
use crate::host::Cancel;
use crate::host::process::activity;
use crate::input::endpoint::Endpoint;

/// Another program can take a port between our choosing it and a service's binding it.
const PORT_ATTEMPTS: usize = 3;

/// One scenario's services, in the order of the project file.
pub struct Services {
    all: Vec<Server>,
    pub table: ServiceTable,
    shared: Shared,
}

/// What the services of one scenario have in common.
#[derive(Clone)]
pub struct Shared {
    pub places: Arc<Places>,
    pub settler: Arc<Settler>,
    pub secrets: Secrets,
    pub cancel: Cancel,
    /// Whether it can be seen when all have finished reacting. Any may take part in a reaction.
    pub is_in_lock_step: bool,
}

/// A later one may need an earlier one to the end.
impl Drop for Services {
    fn drop(&mut self) {
        self.shared.secrets.forget_sources();
        while self.all.pop().is_some() {}
    }
}

impl std::ops::Deref for Services {
    type Target = [Server];

    fn deref(&self) -> &[Server] {
        &self.all
    }
}

impl std::ops::DerefMut for Services {
    fn deref_mut(&mut self) -> &mut [Server] {
        &mut self.all
    }
}

impl Services {
    /// Each is ready before the next starts.
    pub fn launch(
        table: &ServiceTable,
        project_folder: &Path,
        (seed, start_time): (u64, Duration),
        cancel: &Cancel,
    ) -> Outcome<Self> {
        let is_visible =
            |it: &Arc<ServerConfig>| it.is_builtin || activity::is_visible() && !it.is_paced;
        let mut attempts = 1..;
        loop {
            let places = Places::reserve(table, project_folder.to_owned(), seed, start_time)?;
            let mut services = Self {
                all: Vec::new(),
                table: table.clone(),
                shared: Shared {
                    settler: Settler::new(places.ports(), cancel),
                    places: Arc::new(places),
                    secrets: Secrets::from_environment(),
                    cancel: cancel.clone(),
                    is_in_lock_step: table.iter().all(is_visible),
                },
            };
            let started = services.start_all();
            let lost_port = services.last().is_some_and(Server::has_lost_its_port);
            if started.is_ok() || !lost_port || attempts.next() == Some(PORT_ATTEMPTS) {
                return started.map(|()| services);
            }
        }
    }

    fn start_all(&mut self) -> Outcome {
        for (index, config) in self.table.clone().iter().enumerate() {
            self.all.push(Server::prepare(config, index, &self.shared)?);
            self.all[index].bring_up(Duration::ZERO)?;
            // It may have yet to subscribe to what an earlier one offers.
            if !self.is_one_web_server() {
                self.settle(Duration::ZERO)?;
            }
        }
        self.check_redact()?;
        self.secrets().refresh(false);
        Ok(())
    }

    /// Its HTTP reply is then the whole reaction, so it may stay busy.
    pub fn is_one_web_server(&self) -> bool {
        self.table.len() < 2
            && self
                .table
                .iter()
                .all(|it| it.listens && !it.is_mqtt && it.ports.is_empty())
    }

    pub fn secrets(&self) -> &Secrets {
        &self.shared.secrets
    }

    pub fn settler(&self) -> &Arc<Settler> {
        &self.shared.settler
    }

    /// Waits until they have reacted to what a step has told one of them, and lets the boards hear
    /// of it.
    pub fn settle(&mut self, now: Duration) -> Outcome {
        use shakedown_sim::Host;
        self.settler().note_news();
        let settled = self.settler().settle(now);
        self.check_alive()?;
        settled.map_err(|why| Stop::Environment(self.add_output(restless(why))))
    }

    /// Through which boards reach them.
    pub fn network(&self) -> Network {
        let routes = |server: &Server| {
            let (config, options) = (&server.config, server.route_options());
            let route = |place: &Endpoint, to, options| Route {
                options,
                ..Route::new(&place.host, place.port, to)
            };
            let main = |place| {
                let tls = config.tls_at(&place);
                route(
                    &place,
                    server.address(),
                    RouteOptions {
                        tls,
                        ..options.clone()
                    },
                )
            };
            let mut routes = Vec::from_iter(config.places().into_iter().map(main));
            for (name, hosts) in &config.ports {
                let to = self
                    .shared
                    .places
                    .further_address(name)
                    .expect("all are reserved");
                routes.extend(hosts.iter().map(|it| route(it, to, options.clone())));
            }
            routes
        };
        Network {
            routes: self.iter().flat_map(routes).collect(),
            start_time: self.shared.places.start_time,
            host: Some(self.settler().clone()),
        }
    }

    /// The one that has this among its ports.
    pub fn at(&mut self, address: SocketAddr) -> Option<&mut Server> {
        let is_it =
            |(name, _): &(String, _)| self.shared.places.further_address(name) == Some(address);
        (self.all.iter_mut())
            .find(|it| it.address() == address || it.config.ports.iter().any(is_it))
    }

    /// One that has ended explains any failure better than the check that noticed.
    pub fn check_alive(&mut self) -> Outcome {
        (self.iter_mut()).try_for_each(|it| it.check_alive("by itself"))
    }

    pub fn check_redact(&self) -> Outcome {
        (self.iter().try_for_each(Server::check_redact)).map_err(Stop::Environment)
    }

    pub fn add_output(&self, problem: Problem) -> Problem {
        self.iter()
            .fold(problem, |problem, it| it.add_output(problem))
    }

    /// Whether any can act on its own timers.
    pub fn have_programs(&self) -> bool {
        (self.iter()).any(|it| it.is_started() && !it.config.is_builtin)
    }

    /// Grows whenever any is asked, killed or started.
    pub fn traffic(&self) -> usize {
        self.settler().settles() + self.iter().map(Server::traffic).sum::<usize>()
    }

    /// `None` unless new services can be taken through the same. What several have told each other
    /// depends on an order that is not kept.
    pub fn history(&self) -> Option<History> {
        match &self[..] {
            [only] => only.history(),
            all => (all.iter().all(|it| it.traffic() == 0)).then(History::default),
        }
    }

    /// If one replies otherwise, says to which request.
    pub fn replay(&mut self, history: &History) -> Outcome<Result<(), String>> {
        (self.first_mut()).map_or(Ok(Ok(())), |server| server.replay(history))
    }
}

/// For a program that never sleeps.
pub fn restless(why: String) -> Problem {
    let help = "raise `reply-timeout`, or a command's `timeout`; a service that never sleeps needs `paced = true`";
    Problem::new(why).with("help", help)
}

/// For a failure that a server's own timers may explain.
pub fn note_own_timers(problem: Problem, traffic: shakedown_sim::Traffic) -> Problem {
    let note = "virtual time does not wait for a server's own timers; `paced = true` makes it";
    match traffic.has_streamed && !traffic.was_paced {
        true => problem.with("note", note),
        false => problem,
    }
}
