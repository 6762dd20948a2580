//! `shakedown devices`.

use std::path::Path;

use serde::Serialize;

use crate::devices::serial::{
    Backups, BenchFile, Candidate, Unit, UnitEntry, Wanted, candidates, parse_mac,
};
use crate::diagnostics::{Exit, Outcome, Stop};
use crate::host::threads::map_in_parallel;
use crate::host::{Cancel, terminal};
use crate::project;
use crate::tools::shared::{Format, UnitPorts};

const TITLES: [&str; 7] = [
    "PORT",
    "NAME",
    "CHIP",
    "MAC",
    "USB SERIAL",
    "FIRMWARE",
    "PROBE",
];

pub struct Options {
    pub format: Format,
    pub ports: UnitPorts,
}

#[derive(Default, Serialize)]
struct Row {
    port: String,
    name: Option<String>,
    chip: Option<String>,
    mac: Option<String>,
    usb_serial: Option<String>,
    firmware: Option<String>,
    probe: Option<bool>,
    locks: Vec<&'static str>,
    error: Option<String>,
}

pub fn devices(options: &Options, cancel: &Cancel) -> Outcome<Exit> {
    let folder = project::find(Path::new(".")).unwrap_or(".".into());
    let bench = options.ports.bench_file(&folder)?;
    let is_named = !options.ports.port.is_empty();
    let ports = match is_named {
        true => bench.select(&options.ports.port)?,
        false => attached(&bench),
    };
    let rows = map_in_parallel(ports, |entry| {
        let mut row = Row {
            port: entry.name.clone(),
            ..Row::default()
        };
        match row.fill_in(&entry.alone(), &bench, cancel) {
            Err(Stop::Environment(problem)) => {
                terminal::problem(&problem);
                row.error = Some(problem.message);
            }
            other => other?,
        }
        Ok(row)
    })?;
    match options.format {
        Format::Json => rows
            .iter()
            .flat_map(serde_json::to_string)
            .for_each(|it| terminal::say(&it)),
        Format::Text if rows.is_empty() => {
            terminal::say("no unit is attached by USB; name any other port with --port");
        }
        Format::Text => print_table(&rows),
    }
    let has_failed = is_named && rows.iter().any(|row| row.error.is_some());
    Ok(if has_failed {
        Exit::Environment
    } else {
        Exit::Passed
    })
}

/// The ports that may have a unit, and those that the bench file names.
fn attached(bench: &BenchFile) -> Vec<UnitEntry> {
    let found = candidates(&bench.search)
        .into_iter()
        .filter(Candidate::may_be_a_unit);
    let mut ports: Vec<_> = found.map(|at| at.port).collect();
    for unit in &bench.units {
        match &unit.wanted {
            Wanted::Port(port) if !ports.contains(port) => ports.push(port.clone()),
            _ => {}
        }
    }
    ports.iter().map(|port| UnitEntry::at_port(port)).collect()
}

impl Row {
    fn fill_in(&mut self, entry: &UnitEntry, bench: &BenchFile, cancel: &Cancel) -> Outcome {
        let mut unit = Unit::require(entry, bench, cancel)?;
        if let Some(at) = unit.port() {
            (self.port, self.usb_serial) = (at.port.clone(), at.usb_serial().map(str::to_owned));
        }
        let survey = unit.survey()?;
        (self.chip, self.mac, self.firmware) = (Some(survey.chip), survey.mac, survey.firmware);
        self.locks = survey.locks;
        if !self.locks.is_empty() {
            let (title, locks) = (unit.title(), self.locks.join(" and "));
            terminal::remark(&format!("note: {title} is locked by {locks}"));
        }
        let backups = self.mac.as_deref().map(Backups::of);
        if let Some(Ok(Some(backup))) = backups.map(|it| it?.pending()) {
            let (title, backup) = (unit.title(), backup.display());
            terminal::remark(&format!(
                "note: {title} has yet to get its flash back; `shakedown flash --restore` writes {backup}"
            ));
        }
        let named = bench.units.iter().find(|it| self.is(&it.wanted));
        self.name = named.map(|it| it.name.clone());
        unit.meet_firmware(None)?;
        self.probe = Some(unit.hello().is_some());
        // Of several applications, only the probe knows which one runs.
        if let Some(hello) = unit.hello() {
            let words: Vec<_> = hello.all("firmware").chain(hello.all("version")).collect();
            let told = crate::diagnostics::printable(words.join(" ").as_bytes());
            self.firmware = Some(told)
                .filter(|it| !it.is_empty())
                .or(self.firmware.take());
        }
        Ok(())
    }

    fn is(&self, wanted: &Wanted) -> bool {
        match wanted {
            Wanted::Port(port) => *port == self.port,
            Wanted::UsbSerial(serial) => self
                .usb_serial
                .iter()
                .any(|it| it.eq_ignore_ascii_case(serial)),
            Wanted::Mac(mac) => self.mac.as_deref().map(parse_mac) == Some(Ok(*mac)),
        }
    }

    fn cells(&self) -> [&str; TITLES.len()] {
        [
            Some(&*self.port),
            self.name.as_deref(),
            self.chip.as_deref(),
            self.mac.as_deref(),
            self.usb_serial.as_deref(),
            self.firmware.as_deref(),
            self.probe
                .map(|has_probe| if has_probe { "yes" } else { "no" }),
        ]
        .map(|cell| cell.unwrap_or("-"))
    }
}

fn print_table(rows: &[Row]) {
    let lines: Vec<_> = [TITLES]
        .into_iter()
        .chain(rows.iter().map(Row::cells))
        .collect();
    let width = |column: usize| lines.iter().map(|it| it[column].chars().count()).max();
    for line in &lines {
        let padded = |(column, cell)| format!("{cell:0$}  ", width(column).unwrap_or(0));
        terminal::say(
            line.iter()
                .enumerate()
                .map(padded)
                .collect::<String>()
                .trim_end(),
        );
    }
}
