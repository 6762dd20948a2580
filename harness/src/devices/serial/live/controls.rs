//! What can be done with a unit without its firmware's help: by its supply, its port's lines and
//! its fixture.

use std::time::Instant;

use super::super::fixture::{Drive, Levels};
use super::super::unit::Resumption;
use super::super::wiring::BoardButton;
use super::{Live, Unit};
use crate::devices::EventKind;
use crate::diagnostics::{Outcome, Problem, Stop};

const RESET_ONCE_MORE: &str = "the unit's port was away when the unit started, so it was reset once more \
                               to hear a whole start; an adapter with a supply of its own avoids that";

impl Live {
    pub(super) fn switch_power(&mut self, on: bool) -> Outcome {
        match on {
            _ if self.unit().has_power() == on => Ok(()),
            true => self.stop_or_start(Resumption::Power, Unit::restore_power),
            false => self.stop_or_start(Resumption::Power, Unit::cut_power),
        }
    }

    pub(super) fn hold(&mut self, part: &str, button: BoardButton, held: bool) -> Outcome {
        let (wire, is_on_usb) = (
            self.wiring.press(part),
            self.wiring.diagram.has_usb_console(),
        );
        self.events.push(EventKind::Input);
        match button {
            BoardButton::Boot => self.unit().hold_boot(held, is_on_usb),
            BoardButton::Reset => {
                self.stop_or_start(Resumption::Reset, |it| it.hold_reset(held, wire))
            }
        }
    }

    /// The time that a switch takes is none of the scenario's.
    fn stop_or_start(
        &mut self,
        cause: Resumption,
        act: impl FnOnce(&mut Unit) -> Outcome,
    ) -> Outcome {
        let was_running = self.unit().is_running();
        self.look()?;
        act(self.unit())?;
        let on = self.unit().is_running();
        if on != was_running {
            self.events.push(EventKind::Power { on });
            self.forget_probe_state();
            (self.silent_at, self.replica) = (None, None);
        }
        if on && !was_running && self.unit().resume(cause)? {
            self.events
                .push(EventKind::Warning(RESET_ONCE_MORE.to_owned()));
        }
        self.looked_at = Instant::now();
        self.unit()
            .fixture()
            .into_iter()
            .for_each(|it| it.forget_clock());
        Ok(())
    }

    fn levels(&mut self, gpio: u8) -> Outcome<Levels> {
        let fixture = self.unit().fixture().expect("only a fixture has wires");
        if fixture.sense(gpio)? {
            self.look()?;
        }
        Ok(self
            .unit()
            .fixture()
            .expect("it is still there")
            .levels(gpio))
    }

    /// `lit` is the wire of the LED `part`, and its level when that is lit.
    pub(super) fn read_led(&mut self, part: &str, lit: Drive) -> Outcome<bool> {
        let Levels { low, high } = self.levels(lit.gpio)?;
        match (lit.is_high, self.unit().has_power()) {
            // Without a supply the wire is low or floats, and neither lights an LED.
            (_, false) => Ok(high && (lit.is_high || low)),
            _ if !low && !high => floats(&format!("the pin of `{part}`"), lit.gpio),
            (true, _) => Ok(high),
            (false, _) => Ok(low),
        }
    }

    pub(super) fn read_pin(&mut self, part: &str, pin: &str) -> Outcome<bool> {
        let gpio = self.wiring.pin(part, pin).map_err(Stop::Skipped)?;
        match self.levels(gpio)? {
            Levels {
                low: false,
                high: false,
            } => floats(&format!("the pin {part}:{pin}"), gpio),
            Levels {
                low: true,
                high: true,
            } => Err(Stop::Unmet(Problem::new(format!(
                "the pin {part}:{pin} toggles"
            )))),
            Levels { high, .. } => Ok(high),
        }
    }
}

fn floats(what: &str, gpio: u8) -> Outcome<bool> {
    let help = format!(
        "the firmware does not drive it, or the wire to GPIO{gpio} of the fixture is loose"
    );
    Err(Stop::Unmet(
        Problem::new(format!("{what} floats")).with("help", help),
    ))
}
