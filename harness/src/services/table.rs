//! The project's services together: their order, how they name each other, and which one a step
//! means.

use std::sync::Arc;

use super::places::placeholders;
use super::server::{DEFAULT_NAME, ServerConfig};
use crate::diagnostics::{Diagnostic, Result, listed};
use crate::input::endpoint::Endpoint;
use crate::input::limits;
use crate::input::yaml::Node;

/// In the order in which they start.
#[derive(Clone, Default)]
pub struct ServiceTable(Vec<Arc<ServerConfig>>);

/// What a step needs of a service.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Any,
    Http,
    Database,
    Mqtt,
}

impl Purpose {
    fn is_served_by(self, config: &ServerConfig) -> bool {
        match self {
            Self::Any => true,
            Self::Http => config.listens && !config.is_mqtt,
            Self::Database => config.database.is_some(),
            Self::Mqtt => config.is_mqtt,
        }
    }

    /// What is needed, and the key that provides it.
    fn need(self) -> (&'static str, &'static str) {
        match self {
            Self::Any | Self::Http => ("a server", "a `command` with `{port}`"),
            Self::Database => ("a database", "`database`"),
            Self::Mqtt => (
                "an MQTT broker",
                "`builtin = \"mqtt\"` or `protocol = \"mqtt\"`",
            ),
        }
    }
}

impl std::ops::Deref for ServiceTable {
    type Target = [Arc<ServerConfig>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl ServiceTable {
    /// From `[shakedown]`.
    pub fn read(project: &Node) -> Result<Self> {
        let server = project.get(DEFAULT_NAME);
        let mut tables = Vec::from_iter(server.map(|it| (DEFAULT_NAME.to_owned(), it)));
        for entry in project.get("services").map_or(Ok(&[][..]), Node::entries)? {
            let name = entry.key.text()?;
            entry.key.place(check_name(&name))?;
            if name == DEFAULT_NAME && server.is_some() {
                let message = "[shakedown.server] is the service `server` already";
                return Err(entry.key.error(message));
            }
            (limits::SERVICES.check(tables.len() + 1)).map_err(|why| entry.key.error(why))?;
            tables.push((name, &entry.value));
        }
        tables.sort_by_key(|(_, table)| table.span.range.start);
        let read = |(name, table): &(String, &Node)| ServerConfig::read(name, table).map(Arc::new);
        let services = Self(tables.iter().map(read).collect::<Result<_>>()?);
        for (index, (_, table)) in tables.iter().enumerate() {
            services.check(index, table)?;
        }
        Ok(services)
    }

    fn check(&self, index: usize, table: &Node) -> Result<()> {
        let own = &self[index];
        for key in ["command", "setup", "env", "database"] {
            let Some(node) = table.get(key) else { continue };
            let values = node
                .entries()
                .map(|all| all.iter().map(|it| &it.value).collect());
            for word in values.unwrap_or_else(|_| Vec::from_iter(node.items())) {
                let text = word.text()?;
                word.place(self.check_placeholders(&text, Some(own)))?;
                if key == "database" && placeholders(&text).any(|(what, _)| what == "database") {
                    return Err(word.error("`database` cannot be made of `{database}`"));
                }
            }
        }
        for entry in table.get("ports").map_or(Ok(&[][..]), Node::entries)? {
            let name = entry.key.text()?;
            if self.iter().any(|it| it.name == name)
                || self[..index].iter().any(|it| it.has_port(&name))
            {
                return Err(entry.key.error(format!("`{{port.{name}}}` is taken")));
            }
        }
        let places = own.all_places();
        let taken = |(at, place): (usize, _)| {
            let other = self[..index]
                .iter()
                .find(|it| it.all_places().contains(place));
            let is_twice = at >= own.places().len() && places[..at].contains(place);
            Some((place, other.or(is_twice.then_some(own))?))
        };
        match places.iter().enumerate().find_map(taken) {
            Some((place, other)) => {
                let node = ["ports", "hosts", "guest-port"]
                    .iter()
                    .find_map(|key| table.get(key));
                let other = other.title();
                Err((node.unwrap_or(table)).error(format!("{place} leads to {other} too")))
            }
            None => Ok(()),
        }
    }

    /// `own` is the service whose word it is, unless it is a command's.
    pub fn check_placeholders(&self, word: &str, own: Option<&ServerConfig>) -> Result<()> {
        for (what, whose) in placeholders(word) {
            let written = whose.map_or(format!("`{{{what}}}`"), |it| format!("`{{{what}.{it}}}`"));
            let refusal = |why: &str| Diagnostic::new(format!("{written} has no value: {why}"));
            let service = match (what, whose, own) {
                ("seed" | "start-time", None, _) => continue,
                ("seed" | "start-time", ..) => return Err(refusal("all services have the same")),
                ("forward", _, Some(_)) => return Err(refusal("it is only for `commands`")),
                ("forward", Some(port), _) if matches!(port.parse(), Ok(1..=u16::MAX)) => continue,
                ("forward", ..) => {
                    return Err(refusal("name a board's port, as in `{forward.80}`"));
                }
                ("port", Some(name), _) if self.iter().any(|it| it.has_port(name)) => continue,
                (_, Some(name), _) => &self[self.index_of(name)?],
                (_, None, Some(own)) => own,
                _ => {
                    return Err(refusal(&format!(
                        "name the service, as in `{{{what}.server}}`"
                    )));
                }
            };
            match what {
                "database" if service.database.is_none() => {
                    return Err(refusal("`database` is missing"));
                }
                "port" if !service.listens => {
                    return Err(refusal(&format!("{} is not told a port", service.title())));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The one that the firmware finds at a `HOST:PORT`.
    pub fn behind(&self, place: &str) -> Result<&ServerConfig> {
        let place: Endpoint = place.parse().map_err(Diagnostic::new)?;
        let found = self.iter().find(|it| it.all_places().contains(&place));
        found
            .map(|it| &**it)
            .ok_or_else(|| Diagnostic::new(format!("{place} leads to no service")))
    }

    fn index_of(&self, name: &str) -> Result<usize> {
        let index = self.iter().position(|it| it.name == name);
        index.ok_or_else(|| {
            let names = Vec::from_iter(self.iter().map(|it| &it.name));
            Diagnostic::new(format!("there is no service called `{name}`")).suggest(name, &names)
        })
    }

    /// The one of this name. Otherwise `server` if it will do, or else the only one that will.
    pub fn choose(&self, name: Option<&str>, purpose: Purpose) -> Result<usize> {
        let (need, key) = purpose.need();
        if let Some(name) = name {
            let index = self.index_of(name)?;
            let title = self[index].title();
            let error = Diagnostic::new(format!("this step needs {need}, which {title} lacks"));
            let fits = purpose.is_served_by(&self[index]);
            return fits
                .then_some(index)
                .ok_or_else(|| error.help(format!("it needs {key}")));
        }
        let fit = Vec::from_iter((0..self.len()).filter(|&it| purpose.is_served_by(&self[it])));
        let usual = fit.iter().find(|&&it| self[it].name == DEFAULT_NAME);
        match (usual, &fit[..]) {
            (Some(&index), _) | (_, &[index]) => Ok(index),
            (_, []) => {
                let error = format!("this step needs {need}, and the project has none");
                let table = match purpose {
                    Purpose::Mqtt => "[shakedown.services.broker]",
                    _ => "[shakedown.server]",
                };
                Err(Diagnostic::new(error).help(format!("wokwi.toml needs {table} with {key}")))
            }
            _ => {
                let names = Vec::from_iter(fit.iter().map(|&it| &self[it].name));
                let error = Diagnostic::new("several services would do for this step");
                Err(error.help(format!("name one of {}", listed(&names))))
            }
        }
    }

    /// Whether scenarios would see each other's rows, so that only one can run at a time.
    pub fn share_a_database(&self) -> bool {
        self.iter().any(|it| it.shares_database())
    }
}

fn check_name(name: &str) -> Result<()> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    match name {
        "board" => Err(Diagnostic::new(
            "`board` means a step's board, so it is no service's name",
        )),
        _ if !name.is_empty() && name.chars().all(is_plain) => Ok(()),
        _ => Err(Diagnostic::new(
            "a service's name has only letters, digits, `-` and `_`",
        )),
    }
}
