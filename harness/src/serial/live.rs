//! A unit during a scenario.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use shakedown_probe::{MAX_PAYLOAD, Message, Pairs};

use super::pool::{Lease, Preparation};
use super::proxy::Upstream;
use super::{Layout, Unit, trouble};
use crate::device::{Activity, Device, Event, EventKind, PartInfo, Role};
use crate::error::{Outcome, Problem, Stop};
use crate::picture::{Picture, Rgb};
use crate::probe::{Heard, Hello, PATIENCE, Replica, Trouble};
use crate::process::lock;

/// A probe that has not answered for this long no longer holds up the scenario's clock.
const WAIT_FOR_CLOCK: Duration = Duration::from_secs(2);
const WAIT_WHILE_SILENT: Duration = Duration::from_millis(50);
/// Text that only began like the password is let through after this long.
const HOLD_BACK: Duration = Duration::from_millis(500);
const HELD: u32 = u32::MAX;

/// Why a unit cannot perform a command, if it never can.
pub fn beyond_a_unit(command: &str) -> Option<&'static str> {
    match command {
        "power" => Some("the power of a physical unit cannot be switched"),
        "wifi" => Some("the Wi-Fi of a physical unit cannot be taken away"),
        "expect-pin" => Some("the pins of a physical unit cannot be measured"),
        _ => None,
    }
}

fn beyond<T>(command: &str) -> Outcome<T> {
    Err(Stop::Skipped(Problem::new(
        beyond_a_unit(command).unwrap_or(command),
    )))
}

pub struct Live {
    lease: Lease,
    parts: Vec<PartInfo>,
    upstream: Option<Arc<Upstream>>,
    /// The scenario's time.
    now: Duration,
    /// How far the unit has got beyond that.
    pub lead: Duration,
    looked_at: Instant,
    /// The firmware's clock at the last look, if that was answered and no reset has come since.
    millis: Option<u32>,
    /// How many frames had been heard when the probe fell silent.
    silent_at: Option<u64>,
    leds: u32,
    tones_heard: u32,
    pitch: u16,
    replica: Option<Replica>,
    /// Text that may be the start of the password, and when the last of it came.
    held_back: (Vec<u8>, Instant),
    events: Vec<EventKind>,
}

impl Live {
    /// Starts the unit afresh with this image, and tells it the way to the server.
    pub fn start(
        mut lease: Lease,
        (image, parts): (&Arc<Layout>, &[PartInfo]),
        upstream: Option<Arc<Upstream>>,
    ) -> Outcome<Self> {
        let (pool, station) = (Arc::clone(&lease.pool), lease.station());
        let (unit, mut warnings) = (&mut station.unit, Vec::new());
        if let Preparation::OtherFirmware(other) = pool.prepare(unit, image, &|_, _| {})? {
            warnings.push(format!(
                "{} runs {other}, not the scenario's image",
                unit.title()
            ));
        }
        if !unit.start_afresh()? {
            warnings.push(format!(
                "the stored data of {} could not be wiped",
                unit.title()
            ));
        }
        // Only now, or what the unit was doing before would reach the new server.
        if let (Some(proxy), Some(upstream)) = (&station.proxy, &upstream) {
            proxy.lead_to(upstream);
        }
        let settings = pool.settings(station);
        let mut live = Self {
            lease,
            parts: parts.to_vec(),
            upstream,
            now: Duration::ZERO,
            lead: Duration::ZERO,
            looked_at: Instant::now(),
            millis: None,
            silent_at: None,
            leds: 0,
            tones_heard: 0,
            pitch: 0,
            replica: None,
            held_back: (Vec::new(), Instant::now()),
            events: Vec::new(),
        };
        if !settings.is_empty() && live.unit().hello().is_some() {
            // A firmware without a network may well not know them.
            let refusal = live.send_settings(&settings)?.err();
            warnings.extend(
                refusal.map(|why| format!("the firmware refused the bench's settings: {why}")),
            );
        }
        warnings
            .iter_mut()
            .for_each(|text| pool.password.hide(text));
        live.events
            .extend(warnings.into_iter().map(EventKind::Warning));
        Ok(live)
    }

    fn unit(&mut self) -> &mut Unit {
        &mut self.lease.station().unit
    }

    pub fn set_now(&mut self, now: Duration) {
        self.now = now;
        if let Some(upstream) = &self.upstream {
            *lock(&upstream.now) = now;
        }
    }

    /// Finds out how much time has passed: by the firmware's own clock while its probe answers, so
    /// that a slow line or a stand-in on a busy host stretches the scenario and does not fail it.
    pub fn look(&mut self) -> Outcome {
        let (tones_heard, silent_at) = (self.tones_heard, self.silent_at);
        let reply = self.unit().device().and_then(|device| {
            if device.hello.is_none() {
                return device.listen().map(|_| None);
            }
            let is_silent = silent_at == Some(device.frames);
            let patience = if is_silent {
                WAIT_WHILE_SILENT
            } else {
                WAIT_FOR_CLOCK
            };
            device.ask(
                Message::Look { tones_heard },
                patience,
                |reply| match reply {
                    Message::State(it) => Some(Some((
                        it.millis,
                        it.leds,
                        it.tones,
                        it.pitches().collect::<Vec<_>>(),
                    ))),
                    _ => None,
                },
            )
        });
        let mut passed = std::mem::replace(&mut self.looked_at, Instant::now()).elapsed();
        self.take_in()?;
        match reply {
            Ok(None) | Err(Trouble::Restarted) => {}
            Ok(Some((millis, leds, tones, pitches))) => {
                if let Some(before) = self.millis.replace(millis) {
                    let step = u64::try_from(millis.wrapping_sub(before) as i32);
                    passed =
                        Duration::from_millis(step.map_err(|_| self.reset_from_outside(None))?);
                }
                (self.leds, self.tones_heard, self.silent_at) = (leds, tones, None);
                pitches.into_iter().for_each(|hertz| self.hear_pitch(hertz));
            }
            Err(Trouble::Silent) => {
                self.silent_at = self.unit().device().ok().map(|device| device.frames);
                self.millis = None;
            }
            Err(other) => return Err(self.unit().explain(other)),
        }
        self.lead += passed;
        Ok(())
    }

    fn hear_pitch(&mut self, hertz: u16) {
        self.pitch = hertz;
        let part = self
            .unit()
            .hello()
            .and_then(|hello| hello.all("buzzer").next());
        let (part, hertz) = (
            part.unwrap_or_default().to_owned(),
            (hertz > 0).then_some(hertz.into()),
        );
        self.events.push(EventKind::Tone { part, hertz });
    }

    /// Turns what the unit has printed into events.
    fn take_in(&mut self) -> Outcome {
        let heard = self.unit().device().map(|it| std::mem::take(&mut it.heard));
        for piece in heard.unwrap_or_default() {
            match piece {
                Heard::Text(text) => {
                    self.held_back.0.extend(text);
                    self.held_back.1 = Instant::now();
                    let safe = self.lease.pool.password.take_safe(&mut self.held_back.0);
                    self.events.push(EventKind::Console(safe));
                }
                Heard::Reset(boot) => {
                    let Some(cause) = boot.as_ref().and_then(|boot| boot.by_firmware()) else {
                        return Err(self.reset_from_outside(boot.map(|boot| boot.cause)));
                    };
                    (self.millis, self.leds, self.tones_heard, self.pitch) = (None, 0, 0, 0);
                    let backtrace = Vec::new();
                    self.events.push(EventKind::Reset { cause, backtrace });
                }
            }
        }
        if !self.held_back.0.is_empty() && self.held_back.1.elapsed() > HOLD_BACK {
            self.events
                .push(EventKind::Console(std::mem::take(&mut self.held_back.0)));
        }
        Ok(())
    }

    fn reset_from_outside(&mut self, cause: Option<String>) -> Stop {
        let cause = cause.unwrap_or("its ROM did not say why".to_owned());
        trouble(
            format!(
                "{} was reset, and not by its firmware: {cause}",
                self.unit().title()
            ),
            "check the supply and the cable, as Wi-Fi draws over 300 mA, and that nobody pressed RESET",
        )
    }

    /// A reset that came meanwhile says more than the request's failure does.
    fn explain(&mut self, what: Trouble) -> Stop {
        self.take_in()
            .err()
            .unwrap_or_else(|| self.unit().explain(what))
    }

    fn hello(&mut self) -> Outcome<&Hello> {
        let unit = self.unit();
        unit.hello().ok_or_else(|| {
            let problem = Problem::new(format!("the firmware on {} has no probe", unit.title()));
            let help = "add the crate shakedown-probe to it; without, only console steps can run";
            Stop::Skipped(problem.with("help", help))
        })
    }

    /// Where a part comes among those of its sort that the probe has.
    fn place(&mut self, sort: &str, part: &str) -> Outcome<usize> {
        let place = self.hello()?.all(sort).position(|id| id == part);
        place.ok_or_else(|| lacking(&format!("{sort} `{part}`")))
    }

    fn close(&mut self, part: &str, control: &str, millis: u32) -> Outcome {
        let contact = &match control.strip_prefix("key-") {
            Some(key) => format!("{part}:{key}"),
            None if control == "pressed" => part.to_owned(),
            None => {
                return beyond(&format!(
                    "`{control}` of `{part}` cannot be set on a physical unit"
                ));
            }
        };
        self.hello()?;
        let request = Message::Close { millis, contact };
        match self
            .unit()
            .device()
            .and_then(|it| it.order(request, PATIENCE))
        {
            // The reset is reported as any other is; it may be what the press is for.
            Ok(()) | Err(Trouble::Restarted) => self.take_in(),
            Err(Trouble::Refused(_)) => Err(lacking(&format!("contact `{contact}`"))),
            Err(other) => Err(self.explain(other)),
        }
    }

    fn refresh(&mut self, part: &str) -> Outcome<(&Replica, u32)> {
        self.place("display", part)?;
        let role = self
            .parts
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
            Err(Trouble::Restarted) => self.take_in().map(|()| refresh(self))?,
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
                return Err(self.explain(Trouble::Silent));
            }
            self.look()?;
        }
        Ok(())
    }

    /// The inner result is the firmware's verdict.
    fn send_settings(
        &mut self,
        settings: &BTreeMap<String, String>,
    ) -> Outcome<Result<(), String>> {
        let (pairs, mut buffer) = (settings.iter().map(|(k, v)| (&**k, &**v)), [0; MAX_PAYLOAD]);
        let pairs =
            Pairs::pack(pairs, &mut buffer).map_err(|error| Trouble::Refused(error.to_string()));
        match pairs.and_then(|pairs| {
            self.unit()
                .device()?
                .order(Message::Settings(pairs), PATIENCE)
        }) {
            Ok(()) => Ok(Ok(())),
            Err(Trouble::Refused(why)) => Ok(Err(why)),
            Err(other) => Err(self.explain(other)),
        }
    }
}

fn lacking(what: &str) -> Stop {
    let problem = Problem::new(format!("the firmware's probe has no {what}"));
    Stop::Skipped(problem.with("help", "add it to the `Parts` that the probe is given"))
}

impl Device for Live {
    fn take_events(&mut self) -> Vec<Event> {
        if let Some(upstream) = &self.upstream {
            self.events.append(&mut lock(&upstream.requests));
        }
        for event in &mut self.events {
            if let EventKind::Request { path, .. } = event {
                self.lease.pool.password.hide(path);
            }
        }
        let at = self.now;
        self.events
            .drain(..)
            .map(|kind| Event { at, kind })
            .collect()
    }

    fn write_console(&mut self, bytes: &[u8]) {
        // A line that has broken is noticed at the next look.
        if let Ok(device) = self.unit().device() {
            _ = crate::probe::Wire::send(&mut device.wire, bytes);
        }
    }

    fn set_control(&mut self, part: &str, control: &str, value: f64) -> Outcome {
        self.close(part, control, if value == 0.0 { 0 } else { HELD })
    }

    fn press(&mut self, part: &str, control: &str, hold: Duration) -> Outcome<bool> {
        let millis = u32::try_from(hold.as_millis()).unwrap_or(HELD);
        self.close(part, control, millis).map(|()| true)
    }

    fn take_settings(
        &mut self,
        settings: &BTreeMap<String, String>,
    ) -> Outcome<Option<Result<(), String>>> {
        self.hello()?;
        self.send_settings(settings).map(Some)
    }

    fn pin(&mut self, _: &str, _: &str) -> Outcome<Option<bool>> {
        beyond("expect-pin")
    }

    fn led(&mut self, part: &str) -> Outcome<bool> {
        let bit = self.place("led", part)?;
        self.insist_on_a_look()?;
        let leds = self.leds.checked_shr(bit as u32);
        Ok(leds.ok_or_else(|| lacking("room for over 32 LEDs"))? & 1 == 1)
    }

    fn lights(&mut self, part: &str) -> Outcome<Vec<Rgb>> {
        beyond(&format!("a probe cannot report the colours of `{part}`"))
    }

    fn state(&mut self, part: &str, _: &str) -> Outcome<f64> {
        beyond(&format!("a probe cannot report where `{part}` stands"))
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

    fn set_power(&mut self, _: bool) -> Outcome {
        beyond("power")
    }

    fn set_wifi(&mut self, _: bool) -> Outcome {
        beyond("wifi")
    }

    fn activity(&mut self) -> Option<Activity> {
        None
    }

    fn unmodelled(&mut self) -> Vec<(String, u64)> {
        Vec::new()
    }
}
