//! `bench.toml`: the units on one desk, and the network that they are on.

mod units;

use std::fmt;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::str::FromStr;

pub use units::{FixtureEntry, UnitEntry, Wanted, parse_mac};

use super::line::BAUD;
use crate::diagnostics::{Diagnostic, Result, Source, shown};
use crate::input::file::read_text;
use crate::input::toml;
use crate::input::values::require_version_1;
use crate::input::yaml::{Entry, Node};
use crate::services::{Purpose, ServiceTable};

const FILE_NAME: &str = "bench.toml";
const KEYS: [&str; 8] = [
    "version",
    "host",
    "ports",
    "flash-baud",
    "console-baud",
    "search",
    "wifi",
    "units",
];
const PASSWORD_VARIABLE: &str = "SHAKEDOWN_WIFI_PASSWORD";
/// What ESP-IDF flashes at, and every usual adapter manages.
const FLASH_BAUD: u32 = 460_800;
const CONSOLE_BAUDS_FROM: u32 = 300;
/// The most that the chips' UARTs can do.
const CONSOLE_BAUDS_TO: u32 = 5_000_000;

/// An address of this machine, and perhaps a port.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bind(pub Ipv4Addr, pub Option<u16>);

impl FromStr for Bind {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let (address, port) = text
            .split_once(':')
            .map_or((text, None), |(a, p)| (a, Some(p)));
        let address = if address == "localhost" {
            "127.0.0.1"
        } else {
            address
        };
        match (address.parse(), port.map(str::parse).transpose()) {
            (Ok(address), Ok(port)) => Ok(Self(address, port.filter(|&port| port != 0))),
            _ => Err("expected an IPv4 address and perhaps a port, such as 192.168.1.20:8080"),
        }
    }
}

impl fmt::Display for Bind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0)?;
        self.1.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

struct Wifi {
    ssid: String,
    variable: String,
    place: Node,
}

pub struct BenchFile {
    pub host: Option<Bind>,
    /// Services' names, and the ports at which firmware expects them.
    ports: Vec<(Node, u16)>,
    pub flash_baud: u32,
    pub console_baud: u32,
    /// Folders of ports, in place of the system's USB ports.
    pub search: Vec<PathBuf>,
    pub units: Vec<UnitEntry>,
    wifi: Option<Wifi>,
}

impl BenchFile {
    /// The one that is named, or else the one in this folder, if there is one.
    pub fn load(named: Option<&Path>, folder: &Path) -> Result<Self> {
        let path = named.map_or_else(|| folder.join(FILE_NAME), Path::to_owned);
        let source = match named.is_some() || path.exists() {
            true => read_text(&path)?,
            false => Source::new(&path, "version = 1"),
        };
        // Before any message that would show the line.
        let is_password = |line: &str| {
            line.split('=')
                .any(|it| it.trim_end().ends_with("password"))
        };
        let mut lines = source
            .text
            .lines()
            .map(|line| line.split('#').next().unwrap_or(""));
        if let Some(index) = lines.position(is_password) {
            let message = format!("{}:{} holds a password", shown(&path), index + 1);
            return Err(Diagnostic::new(message).help(format!("put it in ${PASSWORD_VARIABLE}")));
        }
        let file = toml::parse(&source)?;
        file.allow(&KEYS)?;
        file.optional("version", require_version_1)?;
        let folders = file.get("search").map_or(&[][..], Node::items).iter();
        let baud = file.optional("flash-baud", flash_baud)?;
        Ok(Self {
            host: file.optional("host", |it| {
                it.text()?.parse().map_err(|why: &str| it.error(why))
            })?,
            ports: file.optional("ports", ports)?.unwrap_or_default(),
            flash_baud: baud.unwrap_or(FLASH_BAUD),
            console_baud: file.optional("console-baud", console_baud)?.unwrap_or(BAUD),
            search: folders
                .map(|it| Ok(it.path()?.path))
                .collect::<Result<_>>()?,
            units: file.optional("units", units::read)?.unwrap_or_default(),
            wifi: file.optional("wifi", wifi)?,
        })
    }

    pub fn port_of(&self, service: &str) -> Option<u16> {
        let entry = self.ports.iter().find(|(name, _)| name.is(service));
        entry.map(|&(_, port)| port)
    }

    /// A slip in a name would leave a unit with no way to its service.
    pub fn check_ports(&self, services: &ServiceTable) -> Result<()> {
        for (name, _) in &self.ports {
            let service = name.place(services.choose(Some(&name.text()?), Purpose::Any))?;
            if !services[service].is_exposed() {
                let error = name.error("firmware cannot reach this service");
                return Err(error.help("give it `hosts` or `guest-port` in wokwi.toml"));
            }
        }
        Ok(())
    }

    /// The network's name and password. Only a run needs them, so only a run asks for the variable.
    pub fn network(&self) -> Result<Option<(String, String)>> {
        let Some(wifi) = &self.wifi else {
            return Ok(None);
        };
        let password = std::env::var(&wifi.variable).map_err(|_| {
            let error = wifi.place.error(format!("${} is not set", wifi.variable));
            error.help("set it to this network's password, or to nothing if the network is open")
        })?;
        Ok(Some((wifi.ssid.clone(), password)))
    }

    /// The units that these ports or names stand for, or without any, all of the file's.
    pub fn select(&self, given: &[String]) -> Result<Vec<UnitEntry>> {
        let mut selected = Vec::<UnitEntry>::new();
        for word in given {
            let bare = UnitEntry::at_port(word);
            let named = self.units.iter().find(|it| it.name == *word);
            let known = named.or_else(|| self.units.iter().find(|it| it.wanted == bare.wanted));
            let unit = known.cloned().unwrap_or(bare);
            if selected.iter().any(|it| it.wanted == unit.wanted) {
                return Err(Diagnostic::new(format!("--port {word} is given twice")));
            }
            selected.push(unit);
        }
        Ok(if given.is_empty() {
            self.units.clone()
        } else {
            selected
        })
    }
}

fn ports(table: &Node) -> Result<Vec<(Node, u16)>> {
    let port = |Entry { key, value }: &Entry| {
        let port: std::num::NonZeroU16 = value.number("a port number")?;
        Ok((key.clone(), port.get()))
    };
    table.entries()?.iter().map(port).collect()
}

fn flash_baud(node: &Node) -> Result<u32> {
    match node.count()? {
        ..BAUD => Err(node
            .error(format!("flashing is never slower than {BAUD} baud"))
            .help(format!("write {BAUD}"))),
        baud => Ok(baud),
    }
}

fn console_baud(node: &Node) -> Result<u32> {
    match node.count()? {
        baud @ CONSOLE_BAUDS_FROM..=CONSOLE_BAUDS_TO => Ok(baud),
        _ => Err(node.error(format!(
            "a console has from {CONSOLE_BAUDS_FROM} to {CONSOLE_BAUDS_TO} baud"
        ))),
    }
}

fn wifi(table: &Node) -> Result<Wifi> {
    table.allow(&["ssid", "password-env"])?;
    let (ssid, variable) = (
        table.require("ssid")?,
        table.optional("password-env", Node::text)?,
    );
    Ok(Wifi {
        ssid: ssid.text()?,
        variable: variable.unwrap_or(PASSWORD_VARIABLE.to_owned()),
        place: ssid.clone(),
    })
}
