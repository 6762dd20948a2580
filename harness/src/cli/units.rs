//! The flags that choose physical units, and getting those ready.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::output;
use crate::diagnostic::Diagnostic;
use crate::error::Outcome;
use crate::project::{Images, Project};
use crate::runner::Physical;
use crate::scenario::{On, Scenario};
use crate::serial::{BenchFile, Bind, Pool, Preparation, Progress, Unit};

const BAR: &str = "{prefix} [{bar:24}] {bytes}/{total_bytes}";

#[derive(clap::Args)]
#[command(next_help_heading = "Physical units")]
pub struct Ports {
    /// A unit's serial port, rfc2217://HOST:PORT, or its name in the bench file; may be repeated
    #[arg(long, value_name = "PATH")]
    pub port: Vec<String>,

    /// Names the units and their network [default: bench.toml, beside wokwi.toml]
    #[arg(long, value_name = "FILE")]
    pub bench: Option<PathBuf>,
}

impl Ports {
    pub fn bench_file(&self, project_folder: &Path) -> Result<BenchFile, Diagnostic> {
        BenchFile::load(self.bench.as_deref(), project_folder)
    }

    /// Of a bench's units, those that are busy are left out, as long as `needed` remain.
    pub fn open(&self, bench: &BenchFile, needed: Option<usize>) -> Outcome<Vec<Unit>> {
        let wanted = bench.select(&self.port)?;
        if wanted.is_empty() {
            let help = "name a port with --port, or list units in bench.toml; `shakedown devices` shows what is attached";
            return Err(Diagnostic::new("no unit is named").help(help).into());
        }
        let needed = needed
            .filter(|_| self.port.is_empty())
            .unwrap_or(usize::MAX);
        let mut spare = wanted.len().saturating_sub(needed.max(1));
        let mut units = Vec::new();
        for (name, wanted) in &wanted {
            if spare == 0 {
                units.push(Unit::require(name, wanted, bench)?);
            } else if let Some(unit) = Unit::open(name, wanted, bench)? {
                units.push(unit);
            } else {
                output::remark(&format!("`{name}` is busy, and is left out"));
                spare -= 1;
            }
        }
        Ok(units)
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Place {
    /// Simulated boards
    Sim,
    /// Physical units; a scenario that they cannot run is skipped
    Serial,
    /// Physical units as far as they go, and simulated boards for the rest
    Mixed,
}

#[derive(clap::Args)]
#[group(id = "units")]
pub struct Arguments {
    #[command(flatten)]
    ports: Ports,

    /// What the boards are [default: serial with --port or --bench, else sim]
    #[arg(long, value_enum)]
    on: Option<Place>,

    /// Where units reach the scenario's server [default: the bench's `host`, else loopback]
    #[arg(long, value_name = "ADDR[:PORT]")]
    bind: Option<Bind>,

    /// Run the firmware that the units have
    #[arg(long)]
    no_flash: bool,

    /// Fail a scenario that would be skipped
    #[arg(long)]
    deny_skips: bool,

    /// At each snapshot of a simulated screen, check that the firmware's probe sends the same
    #[arg(long)]
    check_probe: bool,
}

impl Arguments {
    fn place(&self) -> Place {
        let has_units = !self.ports.port.is_empty() || self.ports.bench.is_some();
        self.on
            .unwrap_or(if has_units { Place::Serial } else { Place::Sim })
    }

    /// Takes the units for the whole run. It comes before the build, which may take minutes.
    pub fn claim(&self, project: &Project, scenarios: &[Scenario]) -> Outcome<Physical> {
        let mut physical = Physical {
            pool: None,
            mixes: self.place() == Place::Mixed,
            denies_skips: self.deny_skips,
            checks_probe: self.check_probe,
        };
        if self.place() == Place::Sim || scenarios.is_empty() {
            return Ok(physical);
        }
        let bench = self.ports.bench_file(&project.folder)?;
        bench.network()?;
        let needs = |scenario: &Scenario| {
            let boards = scenario.boards.iter();
            boards
                .filter(|it| it.on.map_or(!physical.mixes, |on| on == On::Serial))
                .count()
        };
        let all = bench.units.len();
        let most = scenarios
            .iter()
            .map(needs)
            .filter(|&count| count <= all)
            .max();
        let units = self.ports.open(&bench, most.or(Some(1)))?;
        let proxy = (self.bind, project.server.is_some());
        let pool = Pool::new(units, &bench, proxy, !self.no_flash)?;
        if pool.is_cut_off() {
            let warning =
                Diagnostic::new("the server is on loopback, where a real unit cannot reach it");
            let help = "give this machine's address with --bind, or as `host` in bench.toml";
            output::diagnostics(&[warning.help(help).warning()]);
        }
        physical.pool = Some(pool);
        Ok(physical)
    }

    pub fn rerun_flags(&self) -> Vec<String> {
        let on = match self.place() {
            Place::Sim => None,
            Place::Serial => Some("serial".to_owned()),
            Place::Mixed => Some("mixed".to_owned()),
        };
        let bench = self
            .ports
            .bench
            .iter()
            .map(|path| ("--bench", crate::source::shown(path)));
        let valued = (on.into_iter().map(|on| ("--on", on)))
            .chain(self.ports.port.iter().map(|port| ("--port", port.clone())))
            .chain(bench)
            .chain(self.bind.map(|bind| ("--bind", bind.to_string())));
        let switches = [
            ("--no-flash", self.no_flash),
            ("--deny-skips", self.deny_skips),
            ("--check-probe", self.check_probe),
        ];
        let switches = switches.into_iter().filter(|(_, is_set)| *is_set);
        let words = valued.flat_map(|(flag, value)| [flag.to_owned(), value]);
        words
            .chain(switches.map(|(flag, _)| flag.to_owned()))
            .collect()
    }
}

/// Gives every unit the first image that the run needs. Later ones are flashed as they come up.
pub fn prepare(pool: &Arc<Pool>, images: &Images, scenarios: &[Scenario]) -> Outcome {
    let mut boards = scenarios.iter().flat_map(|scenario| &scenario.boards);
    let Some(board) = boards.find(|board| board.on != Some(On::Sim)) else {
        return Ok(());
    };
    let image = pool.layout(
        &board.hardware.firmware.path,
        &images.board(&board.hardware).firmware,
    );
    let bars = Bars::new();
    pool.with_each(|unit| {
        match bars.showing(unit, |unit, progress| pool.prepare(unit, &image, progress))? {
            Preparation::Nothing => {}
            Preparation::Flashed(bytes) => bars.remark(&flashed(unit, bytes)),
            Preparation::OtherFirmware(other) => bars.remark(&format!(
                "warning: the firmware on {} is not the project's: it has {other}",
                unit.title()
            )),
        }
        Ok(())
    })
}

pub fn flashed(unit: &Unit, bytes: usize) -> String {
    match bytes {
        0 => format!("{} has the image already", unit.title()),
        _ => format!("{}: wrote and verified {} KB", unit.title(), bytes >> 10),
    }
}

/// A bar for each unit that is being flashed, where there is a terminal.
pub struct Bars(MultiProgress);

impl Bars {
    pub fn new() -> Self {
        Self(MultiProgress::with_draw_target(
            match io::stderr().is_terminal() {
                true => ProgressDrawTarget::stderr(),
                false => ProgressDrawTarget::hidden(),
            },
        ))
    }

    pub fn showing<T>(&self, unit: &mut Unit, work: impl FnOnce(&mut Unit, Progress) -> T) -> T {
        let style = ProgressStyle::with_template(BAR).expect("a valid template");
        let bar = ProgressBar::no_length().with_style(style.progress_chars("=> "));
        let bar = self.0.add(bar.with_prefix(unit.title()));
        let result = work(unit, &|done, total| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        });
        bar.finish_and_clear();
        result
    }

    pub fn remark(&self, text: &str) {
        self.0.suspend(|| output::remark(text));
    }
}
