//! The inputs and checks of a service.

mod database;
mod http;
mod mqtt;
mod own_timers;

use std::time::Duration;

pub use mqtt::{MqttMessage, MqttPattern};

use super::operation::bounded;
use super::{Kind, Operation, Result};
use crate::diagnostics::{Outcome, Problem, Stop};
use crate::services::Purpose;
use crate::services::server::Server;

/// A service of a [`Testbed`](super::Testbed), and its database.
///
/// A `wait_*` method looks for up to 10 s of virtual time, and the others look once.
/// [`timeout`](Self::timeout) changes either.
pub struct Service<'t> {
    pub(crate) operation: Operation<'t>,
}

impl<'t> Service<'t> {
    pub(super) fn new(operation: Operation<'t>) -> Self {
        Self { operation }
    }

    /// The same service, whose checks look for this much virtual time.
    pub fn timeout(&mut self, timeout: Duration) -> Service<'_> {
        Service::new(self.operation.reborrow().with_timeout(bounded(timeout)))
    }

    /// Kills its process, as a crash would. Its folder and its database stay.
    #[track_caller]
    pub fn kill(&mut self) -> Result {
        self.operation.call(Kind::Other, |operation| {
            operation.server_to_switch()?.kill();
            operation.settle()
        })
    }

    /// Starts it again, and returns once it is ready.
    #[track_caller]
    pub fn start(&mut self) -> Result {
        self.operation.call(Kind::Other, |operation| {
            let (now, server) = (operation.now(), operation.server_to_switch()?);
            if server.is_started() {
                let message = format!("{} is already running", server.config.title());
                return Err(Stop::Failed(Problem::new(message)));
            }
            server.start(now)?;
            operation.settle()
        })
    }
}

impl Operation<'_> {
    /// The one that was named, or else the usual one for this purpose.
    fn server(&mut self, purpose: Purpose) -> Outcome<&mut Server> {
        let services = &mut self.testbed.services;
        let name = self.service.map(|it| services.table[it].name.as_str());
        let index = services.table.choose(name, purpose)?;
        Ok(&mut services[index])
    }

    fn server_to_switch(&mut self) -> Outcome<&mut Server> {
        self.testbed.services.check_alive()?;
        (self.testbed.trace.iter_mut()).for_each(|trace| trace.close_databases());
        self.server(Purpose::Any)
    }

    /// For after a service has been told something: all react, and the boards then hear of it.
    pub(super) fn settle(&mut self) -> Outcome {
        self.testbed.settle()
    }
}
