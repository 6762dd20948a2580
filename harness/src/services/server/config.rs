//! The project's `[shakedown.server]`.

use std::time;

use crate::diagnostics::Result;
use crate::input::endpoint::Endpoint;
use crate::input::schema::Shape::{self, *};
use crate::input::schema::{Field, Key, keys_of, read_fields};
use crate::input::values::{each, header_name, request_path, some_text, some_time, words};
use crate::input::yaml::{Entry, Node};
use crate::services::database;

pub const DEFAULT_REPLY_TIMEOUT: time::Duration = time::Duration::from_secs(10);
const DEFAULT_GUEST_PORT: u16 = 8080;

#[rustfmt::skip]
const FIELDS: [Field<ServerConfig>; 12] = [
    Field(Key("command!", List(&Text), "Starts it. {port}, {dir} and {seed} are put in."),
        |it, node| words(node).map(|words| it.command = words)),
    Field(Key("env", Named(&Text), "Variables for its environment."),
        |it, node| variables(node).map(|pairs| it.env = pairs)),
    Field(Key("guest-port", Count, "Where the firmware finds it on host.wokwi.internal. Default: 8080."),
        |it, node| node.number("a port number").map(|port| it.guest_port = port)),
    Field(Key("hosts", Several(&Text), "Each HOST:PORT that is built into the firmware, and leads to it too."),
        |it, node| each(node, host).map(|hosts| it.hosts = hosts)),
    Field(Key("setup", List(&Text), "Must succeed first, such as a migration."),
        |it, node| words(node).map(|words| it.setup = Some(words))),
    Field(Key("ready", Text, "A path that answers GET with 2xx once it is up."),
        |it, node| request_path(node).map(|path| it.ready = Some(path))),
    Field(Key("clock-header", Text, "A header in which every request carries the virtual time."),
        |it, node| header_name(node).map(|name| it.clock_header = Some(name))),
    Field(Key("paced", Several(&Text), "Starts of paths that are long polls."),
        |it, node| each(node, request_path).map(|paths| it.paced = paths)),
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
const OWN: [&str; 3] = ["{id}", "{dir}", "{port}"];

#[derive(Default)]
pub struct ServerConfig {
    pub command: Vec<String>,
    pub env: Vec<(String, String)>,
    pub setup: Option<Vec<String>>,
    pub guest_port: u16,
    pub hosts: Vec<Endpoint>,
    pub ready: Option<String>,
    pub clock_header: Option<String>,
    pub paced: Vec<String>,
    pub database: Option<String>,
    pub database_template: Option<String>,
    /// Tables and columns.
    pub redact: Vec<(String, String)>,
    pub reply_timeout: time::Duration,
}

impl ServerConfig {
    pub const SHAPE: Shape = Keys(&keys_of(&FIELDS));

    pub fn read(table: &Node) -> Result<Self> {
        let mut config = Self {
            guest_port: DEFAULT_GUEST_PORT,
            reply_timeout: DEFAULT_REPLY_TIMEOUT,
            ..Self::default()
        };
        read_fields(table, &FIELDS, &mut config)?;
        let command = table.require("command")?;
        if !config.is_told("{port}") {
            let error = command.error("the server is not told its port");
            return Err(error.help("put `{port}` in an argument: each scenario gets its own"));
        }
        if config.is_told("{database}") && config.database.is_none() {
            return Err(command.error("`{database}` has no value: `database` is missing"));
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

    fn is_told(&self, placeholder: &str) -> bool {
        let words = self.command.iter().chain(self.setup.iter().flatten());
        let mut texts = words.chain(self.env.iter().map(|(_, value)| value));
        texts.any(|text| text.contains(placeholder))
    }

    /// Whether each scenario gets a new database on a PostgreSQL server.
    pub fn makes_database(&self) -> bool {
        let name = self.database.as_deref().map(with_some_port);
        let name = name.and_then(|location| database::postgres_name(&location));
        name.is_some_and(|name| name.contains("{id}"))
    }

    /// Whether scenarios that ran side by side would see each other's rows.
    pub fn shares_database(&self) -> bool {
        let is_shared = |location: &str| !OWN.iter().any(|own| location.contains(own));
        self.database.as_deref().is_some_and(is_shared)
    }
}

fn with_some_port(location: &str) -> String {
    location.replace("{port}", "1")
}

fn location(node: &Node) -> Result<String> {
    let location = some_text(node)?;
    database::check_location(&with_some_port(&location)).map_err(|why| {
        let help = "give an SQLite file's path, or postgres://user@host:port/name";
        node.error(why).help(help)
    })?;
    Ok(location)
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
