//! Takes physical units for a run, gets them ready, and restores them.

use std::collections::BTreeMap;
use std::mem;
use std::sync::{Arc, Mutex};

use crate::devices::serial;
use crate::devices::serial::{Bind, Pool, Preparation, Progress, Usage};
use crate::diagnostics::{Diagnostic, Outcome, Problem, Stop};
use crate::host::{Cancel, terminal};
use crate::lock;
use crate::project::{Images, Project};
use crate::runner::physical_boards;
use crate::scenario::Scenario;
use crate::testbed::On;
use crate::tools::shared::{Bars, UnitPorts, flashed};

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Sim,
    Serial,
    Mixed,
}

#[derive(Default)]
pub struct UnitOptions {
    pub ports: UnitPorts,
    pub on: Option<Place>,
    pub bind: Option<Bind>,
    pub no_flash: bool,
    pub deny_skips: bool,
    pub check_probe: bool,
}

impl UnitOptions {
    fn place(&self) -> Place {
        let has_units = !self.ports.port.is_empty() || self.ports.bench.is_some();
        self.on
            .unwrap_or(if has_units { Place::Serial } else { Place::Sim })
    }

    /// Refuses a flag that would do nothing.
    fn check(&self, project: &Project) -> Result<(), Diagnostic> {
        let given = [
            ("--port", !self.ports.port.is_empty()),
            ("--bench", self.ports.bench.is_some()),
            ("--bind", self.bind.is_some()),
            ("--no-flash", self.no_flash),
        ];
        let first = given.into_iter().find(|(_, is_given)| *is_given);
        if let (Place::Sim, Some((flag, _))) = (self.place(), first) {
            let error =
                format!("{flag} is for physical units, and this run has only simulated boards");
            return Err(Diagnostic::new(error).help(match self.on {
                Some(_) => format!("leave out {flag}, or write --on serial or --on mixed"),
                None => format!("leave out {flag}, or add --port or --on serial"),
            }));
        }
        if self.bind.is_some() && project.services.is_empty() {
            let error = Diagnostic::new("--bind leads units to a server, and the project has none");
            return Err(error.help("leave it out, or add [shakedown.server] to wokwi.toml"));
        }
        Ok(())
    }

    /// Takes the units for the whole run. It comes before the build, which may take minutes.
    pub fn claim(
        &self,
        project: &Project,
        scenarios: &[Scenario],
        cancel: &Cancel,
    ) -> Outcome<Option<Arc<Pool>>> {
        self.check(project)?;
        if self.place() == Place::Sim || scenarios.is_empty() {
            return Ok(None);
        }
        let bench = self.ports.bench_file(&project.folder)?;
        bench.network()?;
        let usage = Usage {
            flashes: !self.no_flash,
            mixes: self.place() == Place::Mixed,
            rules: project.wipe_rules.clone(),
        };
        let needs = |scenario: &Scenario| {
            let boards = scenario.boards.iter();
            boards
                .filter(|it| it.on.map_or(!usage.mixes, |on| on == On::Serial))
                .count()
        };
        let all = bench.units.len();
        let most = scenarios
            .iter()
            .map(needs)
            .filter(|&count| count <= all)
            .max();
        let units = self.ports.open(&bench, most.or(Some(1)), cancel)?;
        let proxy = (self.bind, &project.services);
        let pool = Pool::new(units, &bench, proxy, usage)?;
        if pool.is_cut_off() {
            let warning =
                Diagnostic::new("the server is on loopback, where a real unit cannot reach it");
            let help = "give this machine's address with --bind, or as `host` in bench.toml";
            terminal::diagnostics(&[warning.help(help).warning()]);
        }
        Ok(Some(pool))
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
            .map(|path| ("--bench", crate::diagnostics::shown(path)));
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

/// Gives every unit the first image that the run needs for its chip. Later ones are flashed as they
/// come up.
pub fn prepare(pool: &Arc<Pool>, images: &Images, scenarios: &[Scenario]) -> Outcome {
    let boards = (scenarios.iter()).flat_map(|scenario| physical_boards(pool, scenario));
    let boards = Vec::from_iter(boards);
    let layouts: Vec<_> = boards
        .iter()
        .map(|it| pool.layout(&it.hardware.key(), &images.board(&it.hardware).firmware))
        .collect();
    let bars = Bars::new();
    if layouts.is_empty() {
        terminal::remark("warning: no scenario of this run can use a physical unit");
        return match serial::is_any_pending() {
            true => pool.with_each(|unit| unit.recover(&bars.of(unit)).map(drop)),
            false => Ok(()),
        };
    }
    pool.usage.rules.check_labels(&layouts)?;
    let unsuited = Mutex::new(BTreeMap::new());
    let prepared = pool.with_each(|unit| {
        let bar = bars.of(unit);
        match pool.prepare(unit, &layouts, &bar)? {
            Preparation::Nothing => {}
            Preparation::OtherChip(refusal) => {
                _ = lock(&unsuited).insert(unit.name.clone(), refusal)
            }
            Preparation::Flashed(bytes) => bar.remark(&flashed(unit, bytes)),
            Preparation::OtherFirmware(other) => bar.remark(&format!(
                "warning: the firmware on {} is not the project's: it has {other}",
                unit.title()
            )),
        }
        (boards.iter()).try_for_each(|it| unit.check_wires(&it.hardware.diagram))
    });
    prepared.inspect_err(|_| restore_pool(pool).iter().for_each(terminal::problem))?;
    let (names, mut refusals): (Vec<_>, Vec<_>) =
        mem::take(&mut *lock(&unsuited)).into_iter().unzip();
    if refusals.len() == pool.size {
        return Err(refusals.remove(0));
    }
    for name in &names {
        terminal::remark(&format!(
            "`{name}` has a chip that this run has no image for, and is left out"
        ));
    }
    pool.leave_out(&names);
    Ok(())
}

/// Gives the units of a run the flash that they had before it.
pub fn restore(pool: Option<&Pool>) -> Outcome {
    let mut problems = pool.map_or(Vec::new(), restore_pool);
    let last = problems.pop();
    problems.iter().for_each(terminal::problem);
    last.map_or(Ok(()), |problem| Err(Stop::Environment(problem)))
}

fn restore_pool(pool: &Pool) -> Vec<Problem> {
    let bars = Bars::new();
    pool.restore(|unit| bars.of(unit))
}
