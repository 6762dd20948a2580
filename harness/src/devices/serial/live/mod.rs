//! A unit during a scenario: its clock, and what it says.

mod controls;
mod device;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use shakedown_probe::{MAX_PAYLOAD, Message};
use shakedown_sim::{Diagram, Exchange};

use super::fixture::Fixture;
use super::pool::Lease;
use super::proxy::Upstream;
use super::wiring::Wiring;
use super::{Layout, Preparation, Unit, trouble};
use crate::devices::EventKind;
use crate::devices::probe::{Heard, PATIENCE, ProbeError, Replica, settings_message};
use crate::diagnostics::{Outcome, Stop};
use crate::lock;

/// A probe that has not answered, or ticked, for this long no longer holds up the scenario's clock.
const WAIT_FOR_CLOCK: Duration = Duration::from_secs(2);
const WAIT_WHILE_SILENT: Duration = Duration::from_millis(50);

pub struct Live {
    lease: Lease,
    wiring: Wiring,
    upstreams: Vec<Arc<Upstream>>,
    /// The scenario's time.
    now: Duration,
    /// How far the unit has got beyond that.
    pub lead: Duration,
    looked_at: Instant,
    /// When the firmware's clock was last seen to have moved.
    ticked_at: Instant,
    /// The firmware's clock at the last look, if that was answered and no reset has come since.
    millis: Option<u32>,
    /// How many frames had been heard when the probe fell silent.
    silent_at: Option<u64>,
    leds: u32,
    tones_heard: u32,
    pitch: u16,
    replica: Option<Replica>,
    events: Vec<EventKind>,
}

impl Live {
    /// Starts the unit afresh with this image, and tells it the way to the server.
    pub fn start(
        mut lease: Lease,
        (image, diagram): (&Arc<Layout>, &Diagram),
        upstreams: Vec<Arc<Upstream>>,
    ) -> Outcome<Self> {
        let (pool, pooled) = (Arc::clone(&lease.pool), lease.pooled());
        let (unit, mut warnings) = (&mut pooled.unit, Vec::new());
        let preparation = pool.prepare(unit, std::slice::from_ref(image), &())?;
        if let Preparation::OtherChip(refusal) = preparation {
            return Err(refusal);
        }
        if let Preparation::OtherFirmware(other) = preparation {
            warnings.push(format!(
                "{} runs {other}, not the scenario's image",
                unit.title()
            ));
        }
        let wiring = unit.wiring(diagram)?;
        if let Some(fixture) = unit.fixture() {
            fixture.begin(wiring.gpios_of_leds())?;
        }
        unit.start_afresh()?;
        // Only now, or what the unit was doing before would reach the new server.
        for (proxy, upstream) in pooled.proxies.iter().zip(&upstreams) {
            proxy.lead_to(upstream);
        }
        let settings = pool.settings(pooled);
        let mut live = Self {
            lease,
            wiring,
            upstreams,
            now: Duration::ZERO,
            lead: Duration::ZERO,
            looked_at: Instant::now(),
            ticked_at: Instant::now(),
            millis: None,
            silent_at: None,
            leds: 0,
            tones_heard: 0,
            pitch: 0,
            replica: None,
            events: Vec::new(),
        };
        if !settings.is_empty() && live.unit().hello().is_some() {
            // A firmware without a network may well not know them.
            let refusal = live.send_settings(&settings)?.err();
            warnings.extend(
                refusal.map(|why| format!("the firmware refused the bench's settings: {why}")),
            );
        }
        live.events
            .extend(warnings.into_iter().map(EventKind::Warning));
        Ok(live)
    }

    fn unit(&mut self) -> &mut Unit {
        &mut self.lease.pooled().unit
    }

    pub fn take_exchanges(&mut self) -> Vec<Exchange> {
        let taken = |it: &Arc<Upstream>| std::mem::take(&mut *lock(&it.exchanges));
        self.upstreams.iter().flat_map(taken).collect()
    }

    pub fn set_now(&mut self, now: Duration) {
        self.now = now;
        for upstream in &self.upstreams {
            *lock(&upstream.now) = now;
        }
    }

    /// Finds out how much time has passed: by the firmware's own clock while its probe answers, or
    /// else by the fixture's, so that a slow line or a stand-in on a busy host stretches the
    /// scenario and does not fail it.
    pub fn look(&mut self) -> Outcome {
        let by_fixture = self.unit().fixture().map(Fixture::look).transpose()?;
        let by_probe = match self.unit().is_running() {
            true => self.look_at_unit()?,
            false => None,
        };
        let by_wall = std::mem::replace(&mut self.looked_at, Instant::now()).elapsed();
        self.lead += by_probe.or(by_fixture.flatten()).unwrap_or(by_wall);
        Ok(())
    }

    fn look_at_unit(&mut self) -> Outcome<Option<Duration>> {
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
        let mut passed = None;
        self.take_in()?;
        match reply {
            Ok(None) | Err(ProbeError::Restarted) => {}
            Ok(Some((millis, leds, tones, pitches))) => {
                passed = self.read_clock(millis)?;
                (self.leds, self.tones_heard, self.silent_at) = (leds, tones, None);
                pitches.into_iter().for_each(|hertz| self.hear_pitch(hertz));
            }
            Err(ProbeError::Silent) => {
                self.silent_at = self.unit().device().ok().map(|device| device.frames);
                self.millis = None;
            }
            Err(other) => return Err(self.unit().explain(other)),
        }
        Ok(passed)
    }

    /// How far the firmware's clock has moved, unless it is new or stuck.
    fn read_clock(&mut self, millis: u32) -> Outcome<Option<Duration>> {
        let Some(before) = self.millis.replace(millis) else {
            return Ok(None);
        };
        let step = u64::try_from(millis.wrapping_sub(before) as i32);
        let step = step.map_err(|_| self.reset_from_outside(None))?;
        if step > 0 {
            self.ticked_at = Instant::now();
        }
        Ok((self.ticked_at.elapsed() < WAIT_FOR_CLOCK).then_some(Duration::from_millis(step)))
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
                Heard::Text(text) => self.events.push(EventKind::Console(text)),
                Heard::Reset(boot) => {
                    let Some(cause) = boot.as_ref().and_then(|boot| boot.by_firmware()) else {
                        return Err(self.reset_from_outside(boot.map(|boot| boot.cause)));
                    };
                    self.forget_probe_state();
                    let backtrace = Vec::new();
                    self.events.push(EventKind::Reset { cause, backtrace });
                }
            }
        }
        Ok(())
    }

    fn forget_probe_state(&mut self) {
        (self.millis, self.leds, self.tones_heard, self.pitch) = (None, 0, 0, 0);
    }

    fn reset_from_outside(&mut self, cause: Option<String>) -> Stop {
        self.unit().may_be_another = true;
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
    fn explain(&mut self, what: ProbeError) -> Stop {
        self.take_in()
            .err()
            .unwrap_or_else(|| self.unit().explain(what))
    }

    /// The inner result is the firmware's verdict.
    fn send_settings(
        &mut self,
        settings: &BTreeMap<String, String>,
    ) -> Outcome<Result<(), String>> {
        let mut payload = [0; MAX_PAYLOAD];
        let message = settings_message(settings, &mut payload);
        let message = message.map_err(|error| ProbeError::Refused(error.to_string()));
        match message.and_then(|message| self.unit().device()?.order(message, PATIENCE)) {
            Ok(()) => Ok(Ok(())),
            Err(ProbeError::Refused(why)) => Ok(Err(why)),
            Err(other) => Err(self.explain(other)),
        }
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        // Whoever next needs the unit tries again, and reports a failure.
        _ = self.unit().release();
    }
}
