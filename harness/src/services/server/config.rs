//! One service's table: `[shakedown.server]`, or one under `[shakedown.services]`.

use std::sync::Arc;
use std::time;

use shakedown_tls::Identity;

use super::{HOST_NAME, tls};
use crate::diagnostics::Result;
use crate::input::endpoint::Endpoint;
use crate::input::schema::Shape::{self, *};
use crate::input::schema::{Field, Key, keys_of, read_fields};
use crate::input::values::{each, header_name, request_path, some_text, some_time, words};
use crate::input::yaml::{Entry, Node};
use crate::services::database;
use crate::services::mqtt::MqttConfig;
use crate::services::places::placeholders;

pub const DEFAULT_REPLY_TIMEOUT: time::Duration = time::Duration::from_secs(10);
/// Of the service that `[shakedown.server]` describes.
pub const DEFAULT_NAME: &str = "server";
const DEFAULT_GUEST_PORT: u16 = 8080;

#[rustfmt::skip]
const FIELDS: [Field<ServerConfig>; 17] = [
    Field(Key("command", List(&Text), "Starts it. {port}, {dir} and {seed} are put in."),
        |it, node| words(node).map(|words| it.command = words)),
    Field(Key("builtin", Words(&["mqtt"]), "In place of `command`: the built-in broker."),
        |it, node| node.choice(&[("mqtt", ())]).map(|()| (it.is_builtin, it.is_mqtt) = (true, true))),
    Field(Key("protocol", Words(&["mqtt"]), "Marks the program as a broker, for the MQTT steps."),
        |it, node| node.choice(&[("mqtt", ())]).map(|()| it.is_mqtt = true)),
    Field(Key("mqtt", MqttConfig::SHAPE, "For a broker: how the test's own client joins it."),
        |it, node| MqttConfig::read(node).map(|mqtt| it.mqtt = mqtt)),
    Field(Key("env", Named(&Text), "Variables for its environment."),
        |it, node| variables(node).map(|pairs| it.env = pairs)),
    Field(Key("guest-port", Count, "Where the firmware finds it on host.wokwi.internal. Default: 8080, for `server` alone."),
        |it, node| node.number("a port number").map(|port| it.guest_port = Some(port))),
    Field(Key("hosts", Several(&Text), "Each HOST:PORT that is built into the firmware, and leads to it too."),
        |it, node| each(node, host).map(|hosts| it.hosts = hosts)),
    Field(Key("ports", Named(&Several(&Text)), "Further ports, by the name in {port.NAME}, each with its own `hosts`."),
        |it, node| node.entries()?.iter().map(port).collect::<Result<_>>().map(|ports| it.ports = ports)),
    Field(Key("tls", Keys(tls::KEYS), "With these, shakedown ends TLS at its `hosts`, and it gets plain text."),
        |it, node| tls::read(node).map(|identity| it.tls = Some(identity))),
    Field(Key("setup", List(&Text), "Must succeed first, such as a migration."),
        |it, node| words(node).map(|words| it.setup = Some(words))),
    Field(Key("ready", Text, "A path that answers GET with 2xx once it is up."),
        |it, node| request_path(node).map(|path| it.ready = Some(path))),
    Field(Key("clock-header", Text, "A header in which every request carries the virtual time."),
        |it, node| header_name(node).map(|name| it.clock_header = Some(name))),
    Field(Key("paced", Several(&Text), "Starts of paths that are long polls, or `true` for all but plain HTTP: what follows the wall clock."),
        paced),
    Field(Key("database", Text, "Its database, for the steps that read one."),
        |it, node| location(node).map(|location| it.database = Some(location))),
    Field(Key("database-template", Text, "A PostgreSQL database, of which each scenario's starts as a copy."),
        |it, node| some_text(node).map(|name| it.database_template = Some(name))),
    Field(Key("redact", Several(&Text), "Each table.column whose values are hidden in snapshots, reports and output."),
        |it, node| each(node, column).map(|columns| it.redact = columns)),
    Field(Key("reply-timeout", Duration, "How long it may take by the wall clock. Default: 10s."),
        |it, node| some_time(node).map(|time| it.reply_timeout = time)),
];

/// What stands for something that no two scenarios share.
const OWN: [&str; 3] = ["id", "dir", "port"];
/// The keys that mean nothing without a program.
const OF_PROGRAMS: [&str; 8] = [
    "command",
    "ports",
    "env",
    "setup",
    "ready",
    "clock-header",
    "paced",
    "database",
];

#[derive(Default)]
pub struct ServerConfig {
    pub name: String,
    /// Empty for a built-in service.
    pub command: Vec<String>,
    pub is_builtin: bool,
    pub is_mqtt: bool,
    pub mqtt: MqttConfig,
    /// Whether it has a port. A worker that only uses other services has none.
    pub listens: bool,
    pub env: Vec<(String, String)>,
    pub setup: Option<Vec<String>>,
    pub guest_port: Option<u16>,
    pub hosts: Vec<Endpoint>,
    /// Besides `{port}`: their names, and where the firmware finds each.
    pub ports: Vec<(String, Vec<Endpoint>)>,
    pub tls: Option<Arc<Identity>>,
    pub ready: Option<String>,
    pub clock_header: Option<String>,
    pub paced: Vec<String>,
    /// Whether virtual time follows the wall clock, and does not wait for it to sleep.
    pub is_paced: bool,
    pub database: Option<String>,
    pub database_template: Option<String>,
    /// Tables and columns.
    pub redact: Vec<(String, String)>,
    pub reply_timeout: time::Duration,
}

impl ServerConfig {
    pub const SHAPE: Shape = Keys(&keys_of(&FIELDS));

    pub fn read(name: &str, table: &Node) -> Result<Self> {
        let mut config = Self {
            name: name.to_owned(),
            guest_port: (name == DEFAULT_NAME).then_some(DEFAULT_GUEST_PORT),
            reply_timeout: DEFAULT_REPLY_TIMEOUT,
            ..Self::default()
        };
        read_fields(table, &FIELDS, &mut config)?;
        config.check_tls(table)?;
        config.listens = config.is_builtin || config.is_told(|it| it.is_none_or(|it| it == name));
        if config.is_builtin {
            if let Some((key, node)) = OF_PROGRAMS.iter().find_map(|it| Some((it, table.get(it)?)))
            {
                return Err(node.error(format!("a built-in service has no `{key}`")));
            }
        } else {
            let command = table.require("command")?;
            let needs_port = config.is_mqtt || config.ready.is_some() || config.is_exposed();
            if needs_port && !config.listens {
                let error = command.error(format!("{} is not told its port", config.title()));
                return Err(error.help("put `{port}` in an argument: each scenario gets its own"));
            }
        }
        for Entry { key, .. } in table.get("ports").map_or(Ok(&[][..]), Node::entries)? {
            let name = key.text()?;
            if !config.is_told(|it| it == Some(&name)) {
                let error = key.error(format!("{} is not told this port", config.title()));
                return Err(error.help(format!("put `{{port.{name}}}` in an argument")));
            }
        }
        if let Some(mqtt) = table.get("mqtt").filter(|_| !config.is_mqtt) {
            return Err(mqtt
                .error("`mqtt` goes only with a broker")
                .help("add `protocol = \"mqtt\"`"));
        }
        if let Some(redact) = table.get("redact")
            && config.database.is_none()
            && !config.redact.is_empty()
        {
            let error = redact.error("these values cannot be hidden: `database` is missing");
            return Err(error.help("name the database, or remove `redact`"));
        }
        if let Some(template) = table.get("database-template")
            && !config.makes_database()
        {
            let error = template.error("no database is made from this template");
            return Err(error.help("write `database = \"postgres://localhost/test_{id}\"`"));
        }
        Ok(config)
    }

    /// Whether it gets a `{port}` with such a name.
    fn is_told(&self, is_it: impl Fn(Option<&str>) -> bool) -> bool {
        let words = self.command.iter().chain(self.setup.iter().flatten());
        let texts = words.chain(self.env.iter().map(|(_, value)| value));
        let mut found = texts.flat_map(|text| placeholders(text));
        found.any(|(what, whose)| what == "port" && is_it(whose))
    }

    pub fn has_port(&self, name: &str) -> bool {
        self.ports.iter().any(|(it, _)| it == name)
    }

    /// What messages call it.
    pub fn title(&self) -> String {
        match self.name.as_str() {
            DEFAULT_NAME => "the server".to_owned(),
            name => format!("the service `{name}`"),
        }
    }

    /// Where the firmware finds its `{port}`.
    pub fn places(&self) -> Vec<Endpoint> {
        let host = HOST_NAME.to_owned();
        let guest = self.guest_port.map(|port| Endpoint { host, port });
        guest.into_iter().chain(self.hosts.clone()).collect()
    }

    /// The same, with those of its further ports.
    pub fn all_places(&self) -> Vec<Endpoint> {
        let further = self.ports.iter().flat_map(|(_, hosts)| hosts.clone());
        self.places().into_iter().chain(further).collect()
    }

    /// Whether the firmware can reach its `{port}`.
    pub fn is_exposed(&self) -> bool {
        self.guest_port.is_some() || !self.hosts.is_empty()
    }

    /// Whether each scenario gets a new database on a PostgreSQL server.
    pub fn makes_database(&self) -> bool {
        let name = self.database.as_deref().map(with_some_port);
        let name = name.and_then(|location| database::postgres_name(&location));
        name.is_some_and(|name| name.contains("{id}"))
    }

    /// Whether scenarios that ran side by side would see each other's rows.
    pub fn shares_database(&self) -> bool {
        let is_shared = |location| !placeholders(location).any(|(what, _)| OWN.contains(&what));
        self.database.as_deref().is_some_and(is_shared)
    }
}

fn with_some_port(location: &str) -> String {
    let ports = placeholders(location).filter(|(what, _)| *what == "port");
    let named = ports.filter_map(|(_, whose)| Some(format!("{{port.{}}}", whose?)));
    named.fold(location.replace("{port}", "1"), |all, port| {
        all.replace(&port, "1")
    })
}

fn location(node: &Node) -> Result<String> {
    let location = some_text(node)?;
    database::check_location(&with_some_port(&location)).map_err(|why| {
        let help = "give an SQLite file's path, or postgres://user@host:port/name";
        node.error(why).help(help)
    })?;
    Ok(location)
}

fn paced(config: &mut ServerConfig, node: &Node) -> Result<()> {
    config.is_paced = node.is("true");
    if !config.is_paced && !node.is("false") {
        config.paced = each(node, request_path)?;
    }
    Ok(())
}

fn host(node: &Node) -> Result<Endpoint> {
    let host: Endpoint = node
        .text()?
        .parse()
        .map_err(|why: String| node.error(why))?;
    if host.loopback().is_some() {
        let error = node.error("for the firmware, this is the board itself");
        return Err(error.help("write the name or the address to which the firmware connects"));
    }
    Ok(host)
}

fn port(Entry { key, value }: &Entry) -> Result<(String, Vec<Endpoint>)> {
    Ok((
        key.text()?,
        value.items().iter().map(host).collect::<Result<_>>()?,
    ))
}

fn variables(table: &Node) -> Result<Vec<(String, String)>> {
    table.entries()?.iter().map(variable).collect()
}

fn variable(Entry { key, value }: &Entry) -> Result<(String, String)> {
    let name = Some(some_text(key)?).filter(|name| !name.contains('='));
    let name = name.ok_or_else(|| key.mismatch("a variable's name"))?;
    Ok((name, value.text()?))
}

fn column(node: &Node) -> Result<(String, String)> {
    let text = node.text()?;
    let (table, column) = text
        .rsplit_once('.')
        .ok_or_else(|| node.mismatch("`table.column`"))?;
    Ok((table.to_owned(), column.to_owned()))
}
