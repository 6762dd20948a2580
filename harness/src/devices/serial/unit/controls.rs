//! What is done to a unit from outside: its supply, its RESET and BOOT buttons, and its fixture.

use std::thread;
use std::time::{Duration, Instant};

use super::super::fixture::{Drive, Fixture, HELD};
use super::super::line::BAUD;
use super::super::loader::await_start;
use super::super::lock::Lock;
use super::super::ports::USB_SERIAL_JTAG;
use super::super::power_commands::PowerCommands;
use super::super::{BenchFile, NO_POWER_SWITCH, UnitEntry, trouble};
use super::{POWER_UP, START_UP, Unit};
use crate::devices::probe::{Heard, PATIENCE, ProbeError, last_rom_greeting};
use crate::diagnostics::{Outcome, Problem, Stop};
use crate::host::Cancel;

/// A board's capacitors can carry a chip that sleeps through a shorter cut.
const SHORTEST_CUT: Duration = Duration::from_secs(1);
/// A probe that has not answered for this long is taken to have no power.
const SILENCE: Duration = Duration::from_millis(200);
const SWITCH_HELP: &str = "check that `power` in the bench file switches this unit, and that nothing else supplies it, \
                           such as its USB cable; many hubs switch only the data lines";

pub(super) struct Controls {
    pub fixture: Option<Fixture>,
    commands: Option<(PowerCommands, Lock)>,
    cut_at: Option<Instant>,
    holds_reset: bool,
    /// DTR and RTS, as the buttons have them.
    lines: (bool, bool),
}

impl Controls {
    /// Restores the power, which a killed run may have left cut. `None` if another run has them.
    pub fn open(entry: &UnitEntry, bench: &BenchFile, cancel: &Cancel) -> Outcome<Option<Self>> {
        let open = |fixture| Fixture::open(&entry.name, fixture, bench, cancel);
        let fixture = entry.fixture.as_ref().map(open).transpose()?;
        let lock = entry.power.as_ref().map(PowerCommands::lock).transpose()?;
        if matches!(fixture, Some(None)) || matches!(lock, Some(None)) {
            return Ok(None);
        }
        if let Some(commands) = &entry.power {
            commands.run(true, &format!("`{}`", entry.name))?;
        }
        Ok(Some(Self {
            fixture: fixture.flatten(),
            commands: entry.power.clone().zip(lock.flatten()),
            cut_at: None,
            holds_reset: false,
            lines: (false, false),
        }))
    }

    pub fn has_power_switch(&self) -> bool {
        self.commands.is_some() || self.fixture.iter().any(|it| it.entry.power.is_some())
    }
}

fn unsupported(why: impl Into<String>) -> Stop {
    Stop::Skipped(Problem::new(why))
}

const NO_HIGH_WITHOUT_POWER: &str =
    "a fixture that holds a pin high would feed a unit whose power is cut";
const NO_LINES_WITHOUT_POWER: &str = "the port's lines cannot hold a button while the power is cut";

impl Unit {
    pub(in crate::devices::serial) fn fixture(&mut self) -> Option<&mut Fixture> {
        self.controls.fixture.as_mut()
    }

    pub(in crate::devices::serial) fn has_power(&self) -> bool {
        self.controls.cut_at.is_none()
    }

    pub(in crate::devices::serial) fn is_running(&self) -> bool {
        self.has_power() && !self.controls.holds_reset
    }

    /// Presses a button through the fixture.
    pub(in crate::devices::serial) fn drive(&mut self, drive: Drive, millis: u32) -> Outcome {
        if drive.is_high && millis > 0 && !self.has_power() {
            return Err(unsupported(NO_HIGH_WITHOUT_POWER));
        }
        self.fixture().map_or(Ok(()), |it| it.drive(drive, millis))
    }

    fn switch(&mut self, on: bool) -> Outcome {
        let title = self.title();
        match (&self.controls.commands, &mut self.controls.fixture) {
            (Some((commands, _)), _) => commands.run(on, &title),
            (None, Some(fixture)) if let Some(cut) = fixture.entry.power => {
                fixture.drive(cut, if on { 0 } else { HELD })
            }
            _ => Err(unsupported(NO_POWER_SWITCH)),
        }
    }

    pub(in crate::devices::serial) fn cut_power(&mut self) -> Outcome {
        let held = self.fixture().map_or(Vec::new(), |it| it.held());
        if !self.controls.has_power_switch() {
            return Err(unsupported(NO_POWER_SWITCH));
        } else if held.iter().any(|it| it.is_high) {
            return Err(unsupported(NO_HIGH_WITHOUT_POWER));
        } else if self.controls.lines != (false, false) {
            return Err(unsupported(NO_LINES_WITHOUT_POWER));
        }
        // A command that fails may have cut it all the same.
        let switched = self.switch(false);
        let cut_at = *self.controls.cut_at.insert(Instant::now());
        switched?;
        while self.hello().is_some()
            && self
                .device()
                .and_then(|it| it.greet(SILENCE))
                .is_ok_and(|has_answered| has_answered)
        {
            if cut_at.elapsed() > SHORTEST_CUT {
                let message = format!("{} still runs, though its power was cut", self.title());
                return Err(trouble(message, SWITCH_HELP));
            }
        }
        Ok(())
    }

    /// [`Self::resume`] is due afterwards, unless RESET is held.
    pub(in crate::devices::serial) fn restore_power(&mut self) -> Outcome {
        if let Some(cut_at) = self.controls.cut_at {
            thread::sleep(SHORTEST_CUT.saturating_sub(cut_at.elapsed()));
            self.listen_afresh();
            self.switch(true)?;
            self.controls.cut_at = None;
        }
        Ok(())
    }

    /// Drops all that the unit has said, and gets ready for its ROM.
    fn listen_afresh(&mut self) {
        let listens = self.device.as_mut().is_some_and(|device| {
            device.heard.clear();
            device
                .wire
                .set_baud(BAUD)
                .and_then(|()| device.wire.drain())
                .is_ok()
        });
        // While a dead port is open, it cannot come back under its name.
        if !listens {
            self.close_port();
        }
    }

    /// Through the fixture if that has a wire for it. [`Self::resume`] is due after the release.
    pub(in crate::devices::serial) fn hold_reset(
        &mut self,
        held: bool,
        wire: Option<Drive>,
    ) -> Outcome {
        if self.controls.holds_reset == held {
            return Ok(());
        }
        if wire.is_none() {
            self.require_lines("RESET")?;
        }
        // Not at the release: the chip's own USB port may have started it again by then.
        if held {
            self.listen_afresh();
        }
        self.controls.holds_reset = held;
        match wire {
            Some(drive) => self.drive(drive, if held { HELD } else { 0 }),
            None => self.set_lines((self.controls.lines.0, held)),
        }
    }

    /// `is_on_usb` is what the diagram says of the board's socket.
    pub(in crate::devices::serial) fn hold_boot(&mut self, held: bool, is_on_usb: bool) -> Outcome {
        self.require_lines("BOOT")?;
        let usb = self.port().and_then(|at| at.usb.as_ref());
        let obstacle = if usb.map_or(is_on_usb, |usb| usb.pid == USB_SERIAL_JTAG) {
            "the chip's own USB port has no line to the boot pin"
        } else if !self.device.iter().all(|it| it.wire.has_plain_lines()) {
            "this RFC 2217 server would reset the unit in place of pressing BOOT"
        } else {
            return self.set_lines((held, self.controls.lines.1));
        };
        let help = "wire a fixture to the boot pin";
        Err(Stop::Skipped(Problem::new(obstacle).with("help", help)))
    }

    pub(in crate::devices::serial) fn has_reset_lines(&self) -> bool {
        self.device.iter().any(|it| it.wire.has_reset_lines)
    }

    fn require_lines(&self, button: &str) -> Outcome {
        match (self.has_power(), self.has_reset_lines()) {
            (false, _) => Err(unsupported(NO_LINES_WITHOUT_POWER)),
            (_, false) => Err(unsupported(format!(
                "{} has no line that could press {button}",
                self.title()
            ))),
            _ => Ok(()),
        }
    }

    fn set_lines(&mut self, (boot, reset): (bool, bool)) -> Outcome {
        self.controls.lines = (boot, reset);
        // With both lines on, a board's circuit presses neither button.
        let set = self
            .device()
            .and_then(|it| Ok(it.wire.set_lines(boot && !reset, reset)?));
        set.map_err(|what| self.explain(what))
    }

    /// Waits for the start that follows `cause`, so that a switch or a line that does nothing is
    /// found out. Tells whether the port was away, and the unit had to be reset once more.
    pub(in crate::devices::serial) fn resume(&mut self, cause: Resumption) -> Outcome<bool> {
        let mut start = self.device().and_then(|it| await_start(it, PATIENCE));
        let was_away = matches!(start, Err(ProbeError::Wire(_)));
        if was_away {
            if !self.reconnect(POWER_UP) {
                self.search.cancel.check()?;
                let message = format!(
                    "the port of {} did not come back after {}",
                    self.title(),
                    cause.name()
                );
                return Err(trouble(message, "check the switch, the hub and the cable"));
            }
            start = self
                .device()
                .and_then(|device| match device.wire.has_reset_lines {
                    true => device
                        .wire
                        .reset()
                        .map_err(ProbeError::from)
                        .and_then(|()| await_start(device, PATIENCE)),
                    false => Ok(None),
                });
        }
        let boot = match start.map_err(|what| self.explain(what))? {
            Some(boot) if boot.iter().all(|it| it.by_firmware().is_none()) => boot,
            _ if was_away => None,
            _ => {
                let message = format!("{} did not start anew after {}", self.title(), cause.name());
                return Err(trouble(message, cause.help()));
            }
        };
        let is_download = boot.is_some_and(|it| it.is_download);
        let greeted = self.device().and_then(|device| {
            if let Some(Heard::Text(text)) = device.heard.first_mut() {
                text.drain(..last_rom_greeting(text).unwrap_or(0));
            }
            if device.hello.is_some() && !is_download {
                device.greet(START_UP)?;
            }
            Ok(was_away && device.wire.has_reset_lines)
        });
        greeted.map_err(|what| self.explain(what))
    }

    /// Lets go of all buttons, and restores the power.
    pub(in crate::devices::serial) fn release(&mut self) -> Outcome {
        let was_running = self.is_running();
        let buttons = self.fixture().map_or(Ok(()), |fixture| {
            (fixture.held().into_iter()).try_for_each(|drive| fixture.drive(drive, 0))
        });
        if self.controls.lines != (false, false) {
            // The next visit to the loader sets them again, or finds that the port has gone.
            _ = self.set_lines((false, false));
        }
        self.controls.holds_reset = false;
        self.restore_power()?;
        if !was_running
            && matches!(
                self.device().and_then(|it| await_start(it, START_UP)),
                Err(ProbeError::Wire(_))
            )
        {
            self.reconnect(POWER_UP);
        }
        buttons
    }
}

/// Why a unit starts again.
#[derive(Clone, Copy)]
pub enum Resumption {
    Power,
    Reset,
}

impl Resumption {
    fn name(self) -> &'static str {
        match self {
            Self::Power => "its power was cut and restored",
            Self::Reset => "RESET was pressed",
        }
    }

    fn help(self) -> &'static str {
        match self {
            Self::Power => SWITCH_HELP,
            Self::Reset => {
                "check that the port's RTS, or the fixture's wire, leads to the chip's EN"
            }
        }
    }
}
