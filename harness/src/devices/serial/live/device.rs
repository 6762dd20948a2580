//! A unit as a device. What its fixture or its lines cannot do, its probe is asked for.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use shakedown_probe::Message;

use super::super::fixture::HELD;
use super::super::wiring::BoardButton;
use super::Live;
use crate::devices::control::{is_button, key_label};
use crate::devices::probe::{Hello, PATIENCE, ProbeError, Replica};
use crate::devices::{Device, Event, EventKind, Role};
use crate::diagnostics::{Outcome, Problem, Stop};
use crate::lock;
use crate::screen::picture::Picture;

impl Live {
    fn hello(&mut self) -> Outcome<&Hello> {
        let unit = self.unit();
        if !unit.is_running() {
            let why = format!("{} is not running, so no probe can be asked", unit.title());
            return Err(Stop::Skipped(Problem::new(why)));
        }
        unit.hello().ok_or_else(|| {
            let problem = Problem::new(format!("the firmware on {} has no probe", unit.title()));
            let help = "add the crate shakedown-probe to it, or the probe in C; or wire a fixture to its buttons and LEDs";
            Stop::Skipped(problem.with("help", help))
        })
    }

    /// Where a part comes among those of its sort that the probe has.
    fn place(&mut self, sort: &str, part: &str) -> Outcome<usize> {
        let place = self.hello()?.all(sort).position(|id| id == part);
        place.ok_or_else(|| lacking(&format!("{sort} `{part}`")))
    }

    /// Leaves a button of the board alone if the host has to time it, and returns that.
    fn close(&mut self, part: &str, control: &str, millis: u32) -> Outcome<Option<BoardButton>> {
        match (self.wiring.board_button(part), self.wiring.press(part)) {
            (Some(BoardButton::Reset), _) => Ok(Some(BoardButton::Reset)),
            (_, Some(drive)) if is_button(control) => {
                self.events.push(EventKind::Input);
                self.unit().drive(drive, millis).map(|()| None)
            }
            (boot, _) => match self.close_by_probe(part, control, millis) {
                Err(Stop::Skipped(_)) if boot.is_some() && self.unit().has_reset_lines() => {
                    Ok(boot)
                }
                other => other.map(|()| None),
            },
        }
    }

    fn close_by_probe(&mut self, part: &str, control: &str, millis: u32) -> Outcome {
        let contact = &match key_label(control) {
            Some(key) => format!("{part}:{key}"),
            None if is_button(control) => part.to_owned(),
            None => {
                let why = format!("`{control}` of `{part}` cannot be set on a physical unit");
                return Err(Stop::Skipped(Problem::new(why)));
            }
        };
        self.hello()?;
        self.events.push(EventKind::Input);
        let request = Message::Close { millis, contact };
        match self
            .unit()
            .device()
            .and_then(|it| it.order(request, PATIENCE))
        {
            // The reset is reported as any other is; it may be what the press is for.
            Ok(()) | Err(ProbeError::Restarted) => self.take_in(),
            Err(ProbeError::Refused(_)) => Err(lacking(&format!("contact `{contact}`"))),
            Err(other) => Err(self.explain(other)),
        }
    }

    fn refresh(&mut self, part: &str) -> Outcome<(&Replica, u32)> {
        self.place("display", part)?;
        let role = self
            .wiring
            .diagram
            .parts()
            .iter()
            .find(|it| it.id == part)
            .map(|it| &it.role);
        let Some(&Role::Display { width, height, .. }) = role else {
            return Err(lacking(&format!("display `{part}`")));
        };
        let mut replica = self
            .replica
            .take()
            .unwrap_or_else(|| Replica::new(width, height));
        let mut refresh = |live: &mut Self| live.unit().device().and_then(|it| replica.refresh(it));
        let digest = match refresh(self) {
            Err(ProbeError::Restarted) => self.take_in().map(|()| refresh(self))?,
            other => other,
        };
        let digest = digest.map_err(|what| self.explain(what))?;
        Ok((self.replica.insert(replica), digest))
    }

    /// What the last look found is too old if the probe did not answer it.
    fn insist_on_a_look(&mut self) -> Outcome {
        let began = Instant::now();
        while self.millis.is_none() {
            if began.elapsed() > PATIENCE {
                return Err(self.explain(ProbeError::Silent));
            }
            self.look()?;
        }
        Ok(())
    }
}

fn lacking(what: &str) -> Stop {
    let problem = Problem::new(format!("the firmware's probe has no {what}"));
    Stop::Skipped(problem.with("help", "add it to the `Parts` that the probe is given"))
}

impl Device for Live {
    fn take_events(&mut self) -> Vec<Event> {
        for upstream in &self.upstreams {
            self.events.append(&mut lock(&upstream.requests));
        }
        let at = self.now;
        self.events
            .drain(..)
            .map(|kind| Event { at, kind })
            .collect()
    }

    fn address(&mut self) -> Option<std::net::Ipv4Addr> {
        self.unit().address
    }

    fn write_console(&mut self, bytes: &[u8]) {
        self.events.push(EventKind::Input);
        // A line that has broken is noticed at the next look.
        if self.unit().is_running()
            && let Ok(device) = self.unit().device()
        {
            _ = crate::devices::probe::Wire::send(&mut device.wire, bytes);
        }
    }

    fn set_control(&mut self, part: &str, control: &str, value: f64) -> Outcome {
        let held = value != 0.0;
        let button = self.close(part, control, if held { HELD } else { 0 })?;
        button.map_or(Ok(()), |button| self.hold(part, button, held))
    }

    fn press(&mut self, part: &str, control: &str, hold: Duration) -> Outcome<bool> {
        let millis = u32::try_from(hold.as_millis()).unwrap_or(HELD);
        Ok(self.close(part, control, millis)?.is_none())
    }

    fn take_settings(
        &mut self,
        settings: &BTreeMap<String, String>,
    ) -> Outcome<Option<Result<(), String>>> {
        self.hello()?;
        self.send_settings(settings).map(Some)
    }

    fn led(&mut self, part: &str) -> Outcome<bool> {
        if let Some(lit) = self.wiring.led(part) {
            return self.read_led(part, lit);
        }
        let bit = self.place("led", part)?;
        self.insist_on_a_look()?;
        let leds = self.leds.checked_shr(bit as u32);
        Ok(leds.ok_or_else(|| lacking("room for over 32 LEDs"))? & 1 == 1)
    }

    fn pin(&mut self, part: &str, pin: &str) -> Outcome<Option<bool>> {
        self.read_pin(part, pin).map(Some)
    }

    fn set_power(&mut self, on: bool) -> Outcome {
        self.switch_power(on)
    }

    fn tone(&mut self, part: &str) -> Outcome<Option<f64>> {
        self.place("buzzer", part)?;
        self.insist_on_a_look()?;
        Ok((self.pitch > 0).then_some(self.pitch.into()))
    }

    fn screen(&mut self, part: &str) -> Outcome<Picture> {
        self.refresh(part).map(|(replica, _)| replica.picture())
    }

    fn screen_revision(&mut self, part: &str) -> Outcome<u64> {
        self.refresh(part).map(|(_, digest)| digest.into())
    }

    fn known_revision(&mut self, part: &str) -> Option<u64> {
        self.place("display", part).ok()?;
        self.replica.as_ref()?.digest().map(u64::from)
    }

    fn known_screen(&mut self, _: &str) -> Option<Picture> {
        self.replica.as_ref().map(Replica::picture)
    }

    fn known_led(&mut self, part: &str) -> Option<bool> {
        if let Some(lit) = self.wiring.led(part) {
            return self.read_led(part, lit).ok();
        }
        let bit = self.place("led", part).ok()?;
        Some(self.leds.checked_shr(bit as u32)? & 1 == 1)
    }
}
