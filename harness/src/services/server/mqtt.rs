//! A service that is an MQTT broker, and the test's client of it.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use super::{Running, Server};
use crate::diagnostics::{Outcome, Stop, cause};
use crate::services::InProcess;
use crate::services::mqtt::{BuiltinBroker, Client};

impl Server {
    pub(super) fn start_builtin(&mut self, now: Duration) -> Outcome {
        let started =
            BuiltinBroker::start(self.address(), self.open_log()?, self.secrets.clone(), now);
        let broker: Arc<dyn InProcess> = Arc::new(started.map_err(|it| self.cannot_start(&it))?);
        self.shared.settler.add(&broker);
        self.running = Some(Running::Builtin { _broker: broker });
        Ok(())
    }

    /// The client keeps its messages when the broker is started again.
    pub(super) fn connect_mqtt_client(&mut self) -> Outcome {
        if self.config.is_mqtt && self.mqtt.is_none() {
            let config = &self.config;
            config
                .mqtt
                .password
                .iter()
                .for_each(|it| self.secrets.add(it));
            let client = Client::new(
                config.mqtt.clone(),
                config.reply_timeout,
                self.shared.cancel.clone(),
            );
            let client = Arc::new(client.map_err(|it| self.cannot_start(&it))?);
            (self.shared.settler).add(&(client.clone() as Arc<dyn InProcess>));
            self.mqtt = Some(client);
        }
        let connected = self
            .mqtt
            .iter()
            .try_for_each(|it| it.connect(self.address()));
        connected.map_err(|fault| self.blame(&fault))
    }

    /// For what the broker has done to the test's client, unless its end explains that.
    pub fn blame(&mut self, fault: &str) -> Stop {
        let ended = (!self.config.is_builtin).then(|| self.check_survived().err());
        let message = format!("{} {fault}", self.config.title());
        (ended.flatten()).unwrap_or_else(|| self.failure(message, &self.config.command))
    }

    fn cannot_start(&self, error: &io::Error) -> Stop {
        // From there, a port that another program has taken leads to a new attempt.
        _ = (self.open_log())
            .map(|mut log| io::Write::write_all(&mut log, cause(error).as_bytes()));
        self.failure(format!("{} cannot be started", self.config.title()), &[])
    }
}
