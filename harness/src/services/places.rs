//! The ports and folders of one scenario's services, and the placeholders that stand for them.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use regex::{Captures, Regex};

use super::port::Port;
use super::server::ServerConfig;
use crate::diagnostics::Outcome;
use crate::host::files;
use crate::host::process::Scratch;

/// `{what}`, or `{what.whose}`. Other braces are a program's own.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"\{(port|dir|database|id|seed|start-time|forward)(?:\.([\w-]+))?\}";
    Regex::new(pattern).expect("it is valid")
});

/// What each stands for, and whose it is.
pub fn placeholders(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let found = PLACEHOLDER.captures_iter(text);
    found.filter_map(|it| Some((it.get(1)?.as_str(), it.get(2).map(|it| it.as_str()))))
}

struct Place {
    config: Arc<ServerConfig>,
    port: Port,
    /// No other service has it, here or on another machine.
    id: String,
}

/// All are known before any service starts, so that each can be told of the others.
pub struct Places {
    all: Vec<Place>,
    /// Of the services' `ports`.
    further_ports: BTreeMap<String, Port>,
    temporary: Option<Scratch>,
    pub project_folder: PathBuf,
    pub seed: u64,
    pub start_time: Duration,
}

impl Places {
    pub fn reserve(
        configs: &[Arc<ServerConfig>],
        project_folder: PathBuf,
        seed: u64,
        start_time: Duration,
    ) -> Outcome<Self> {
        let no_folder = |error| files::trouble("make a folder in", &std::env::temp_dir(), &error);
        let place = |config| {
            Ok(Place {
                config: Arc::clone(config),
                port: Port::reserve()?,
                id: format!("{:012x}", RandomState::new().hash_one(()) >> 16),
            })
        };
        let further = configs.iter().flat_map(|it| &it.ports);
        let further = further.map(|(name, _)| Ok((name.clone(), Port::reserve()?)));
        let temporary = (!configs.is_empty()).then(Scratch::quick);
        let places = Self {
            all: configs.iter().map(place).collect::<Outcome<_>>()?,
            further_ports: further.collect::<Outcome<_>>()?,
            temporary: temporary.transpose().map_err(no_folder)?,
            project_folder,
            seed,
            start_time,
        };
        for service in 0..configs.len() {
            fs::create_dir(places.path(service, "data")).map_err(no_folder)?;
        }
        Ok(places)
    }

    pub fn address(&self, service: usize) -> SocketAddr {
        self.all[service].port.address()
    }

    pub fn further_address(&self, name: &str) -> Option<SocketAddr> {
        self.further_ports.get(name).map(Port::address)
    }

    pub fn ports(&self) -> Vec<u16> {
        let all = self
            .all
            .iter()
            .map(|it| &it.port)
            .chain(self.further_ports.values());
        Vec::from_iter(all.map(|it| it.address().port()))
    }

    pub fn log(&self, service: usize) -> PathBuf {
        self.path(service, "output")
    }

    fn path(&self, service: usize, what: &str) -> PathBuf {
        let folder = self.temporary.as_ref().expect("there are services").path();
        folder.join(format!("{what}-{service}"))
    }

    /// `own` is the service whose word it is. What stands for nothing here is left.
    pub fn fill(&self, word: &str, own: Option<usize>) -> String {
        let value = |found: &Captures| {
            let named = |name: &str| self.all.iter().position(|it| it.config.name == name);
            let service = found.get(2).map_or(own, |name| named(name.as_str()));
            Some(match &found[1] {
                "seed" => self.seed.to_string(),
                "start-time" => self.start_time.as_secs().to_string(),
                "port" => {
                    let further = || self.further_address(found.get(2)?.as_str());
                    service
                        .map(|it| self.address(it))
                        .or_else(further)?
                        .port()
                        .to_string()
                }
                "dir" => self.path(service?, "data").to_string_lossy().into_owned(),
                "id" => self.all[service?].id.clone(),
                "database" => self.fill(self.all[service?].config.database.as_ref()?, service),
                _ => return None,
            })
        };
        let filled = |found: &Captures| value(found).unwrap_or_else(|| found[0].to_owned());
        PLACEHOLDER.replace_all(word, filled).into_owned()
    }
}
