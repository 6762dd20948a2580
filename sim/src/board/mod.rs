//! A chip, the parts wired to it, its console and its link to the network.

mod adapter;
mod air;
mod ble;
mod console;
mod copy;
mod debugger;
mod engine;
mod environment;
mod faults;
mod soc;
mod storage;
mod wired;

use crate::chips::Chip;
use crate::circuit::{Circuit, Part, Role, Screen};
use crate::diagram::Diagram;
use crate::event::{Activity, Event, EventKind};
use crate::image::Firmware;
use crate::interconnect::{Instance, Port};
use crate::meter::{Consumption, Meter, PowerMode};
use crate::net::{Link, Network};
use crate::radio::ble::Air;
use crate::random::Random;
use crate::time::Time;
use console::Console;
pub use debugger::Debugger;
use environment::Environment;
use soc::{AnySoc, with_soc};

/// A chip takes four MAC addresses in a row.
const ADDRESSES_PER_CHIP: u64 = 4;

#[derive(Clone)]
pub struct BoardSpec {
    pub firmware: Firmware,
    pub diagram: Diagram,
}

impl BoardSpec {
    /// Fails if the firmware is built for another chip than the one on the diagram's board.
    pub fn check(&self) -> Result<(), ChipMismatch> {
        let board = self.diagram.chip();
        match self.firmware.chip() {
            Some(firmware) if firmware != board => Err(ChipMismatch { firmware, board }),
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the firmware is built for the {firmware}, but the diagram's board has an {board}")]
pub struct ChipMismatch {
    pub firmware: Chip,
    pub board: Chip,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PartError {
    #[error("the diagram has no simulated part called `{0}`")]
    NoSuchPart(String),
    #[error("`{part}` has no {what}")]
    Lacks { part: String, what: String },
    #[error("`{part}`: {reason}")]
    Refuses { part: String, reason: String },
}

/// A clone has none of its TCP connections: [`World::save`](crate::World::save) checks for that.
#[derive(Clone)]
pub struct Board {
    soc: AnySoc,
    outside: Environment,
    diagram: Diagram,
    powered: bool,
    held_in_reset: bool,
    usb_reset: adapter::UsbReset,
    /// The time, while the chip is off and its clock with it.
    off_at: Option<Time>,
}

fn lacks(part: &str, what: impl Into<String>) -> PartError {
    PartError::Lacks {
        part: part.to_owned(),
        what: what.into(),
    }
}

fn nth_mac(first: [u8; 6], index: usize) -> [u8; 6] {
    let number = first
        .iter()
        .fold(0, |number, &byte| number << 8 | u64::from(byte));
    let [_, _, mac @ ..] = (number + ADDRESSES_PER_CHIP * index as u64).to_be_bytes();
    mac
}

impl Board {
    pub(crate) fn new(
        spec: &BoardSpec,
        index: usize,
        network: &Network,
        mut random: Random,
    ) -> Self {
        let diagram = spec.diagram.clone();
        let instance = Instance {
            mac: nth_mac(diagram.mac, index),
            has_usb_host: diagram.hosts.contains(&Port::Usb),
            psram: diagram.psram,
            random: random.fork(),
            strictness: diagram.strictness,
        };
        let flash = spec.firmware.flash_of(diagram.flash_size);
        let soc = AnySoc::new(diagram.chip(), flash, &instance);
        let mut netlist = diagram.netlist.clone();
        (netlist.parts.iter_mut()).for_each(|it| it.part.set_date(network.start_time));
        let circuit = Circuit::new(netlist, random.fork());
        let link = Link::new(index, network, &diagram.access_points, random.next_u64());
        let meter = Meter::new(&diagram.chip().spec().currents);
        let mut outside = Environment::new(circuit, link, meter);
        outside.brownout = faults::Brownout::new(random.fork());
        outside.air = Air::new(random.fork());
        outside.only_port = diagram.only_port();
        outside.monitor_pads = diagram.monitor_pads;
        let mut board = Self {
            soc,
            outside,
            diagram,
            powered: false,
            held_in_reset: false,
            usb_reset: adapter::UsbReset::default(),
            off_at: Some(Time::ZERO),
        };
        board.set_power(true);
        board
    }

    pub fn chip(&self) -> Chip {
        self.diagram.chip()
    }

    /// What has happened since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.outside.take_events()
    }

    pub fn write_console(&mut self, bytes: &[u8]) {
        if self.off_at.is_none() {
            self.outside.note(self.now(), EventKind::Input);
            for &port in self.diagram.hosts {
                with_soc!(&mut self.soc, soc => soc.type_into(port, bytes, &mut self.outside));
            }
        }
    }

    pub fn set_control(&mut self, part: &str, control: &str, value: f64) -> Result<(), PartError> {
        let (index, now) = (self.find(part)?, self.now());
        let controls = self.outside.circuit.part(index).controls();
        let number = controls.iter().position(|known| known.name == control);
        let number = number.ok_or_else(|| lacks(part, format!("control `{control}`")))?;
        controls[number]
            .check(value)
            .map_err(|reason| PartError::Refuses {
                part: part.to_owned(),
                reason,
            })?;
        self.outside.note(now, EventKind::Input);
        self.outside.circuit.set_control(now, index, number, value);
        self.sense_pads();
        Ok(())
    }

    /// Has a [serial peer](Role::SerialPeer) send these bytes, after any that it still has.
    pub fn write_port(&mut self, part: &str, bytes: &[u8]) -> Result<(), PartError> {
        self.observe(part, "serial port", |it| {
            (it.role() == Role::SerialPeer).then_some(())
        })?;
        let (index, now) = (self.find(part)?, self.now());
        self.outside.note(now, EventKind::Input);
        self.outside.circuit.send(now, index, bytes);
        Ok(())
    }

    /// The values in a [table of registers](Role::Registers), in the order of its controls.
    pub fn registers(&self, part: &str) -> Result<Vec<f64>, PartError> {
        self.observe(part, "registers", |it| {
            (it.role() == Role::Registers).then(|| it.states())
        })
    }

    /// Cuts or restores the power of the chip and its parts. Only the flash outlasts a cut.
    pub fn set_power(&mut self, on: bool) {
        self.outside.brownout.due = Time::NEVER;
        if std::mem::replace(&mut self.powered, on) != on {
            self.interrupt_flash();
            self.outside.circuit.set_supply(self.now(), on);
            self.follow_power();
        }
    }

    /// Starts or stops the chip, as its supply and its EN pin say.
    fn follow_power(&mut self) {
        let has_power = self.powered && !self.held_in_reset && !self.is_disabled();
        let (now, on) = (self.now(), has_power && !self.usb_reset.is_held);
        self.usb_reset.has_kept_power &= has_power;
        if on == self.off_at.is_none() {
            return;
        }
        self.off_at = (!on).then_some(now);
        if now > Time::ZERO {
            self.outside.note(now, EventKind::Power { on });
        }
        if on && std::mem::replace(&mut self.usb_reset.has_kept_power, true) {
            let into_loader = self.usb_reset.into_loader;
            with_soc!(&mut self.soc, soc => soc.reset_by_usb(now, into_loader, &mut self.outside));
        } else if on {
            with_soc!(&mut self.soc, soc => soc.power_on(now, &mut self.outside));
        } else {
            self.outside.meter.set_mode(now, PowerMode::Off);
            self.outside.circuit.release_pads(now);
            self.outside.console = Console::default();
            self.outside.link.forget_board(now);
            self.outside.air.listen(now, None);
        }
    }

    /// The level on any part's pin; `None` if it floats.
    pub fn pin(&self, part: &str, pin: &str) -> Result<Option<bool>, PartError> {
        match self.diagram.terminal(part, pin) {
            Some(terminal) => Ok(self.outside.circuit.level(terminal).at(self.now())),
            None if self.diagram.parts().iter().any(|info| info.id == part) => {
                Err(lacks(part, format!("pin `{pin}`")))
            }
            None => Err(PartError::NoSuchPart(part.to_owned())),
        }
    }

    /// Why a part has been stopped, such as a custom chip that loops. The run means nothing from
    /// then on.
    pub fn part_failure(&self) -> Option<&str> {
        self.outside.circuit.failure.as_deref()
    }

    /// A control's first value, unless an attribute gives another. Only a custom chip's program
    /// knows its own.
    pub fn control_default(&self, part: &str, control: &str) -> Option<f64> {
        let controls = self.outside.circuit.part(self.find(part).ok()?).controls();
        Some(controls.iter().find(|it| it.name == control)?.default)
    }

    /// Whether an LED is lit.
    pub fn led(&self, part: &str) -> Result<bool, PartError> {
        self.observe(part, "light", |part| part.is_lit())
    }

    /// The red, green and blue of each LED of a part with [`Role::Lights`].
    pub fn lights(&self, part: &str) -> Result<Vec<[u8; 3]>, PartError> {
        self.observe(part, "coloured lights", |part| Some(part.dots()?.leds))
    }

    /// One of the numbers that [`Role::Actuator`] names.
    pub fn state(&self, part: &str, name: &str) -> Result<f64, PartError> {
        self.observe(part, &format!("state `{name}`"), |part| match part.role() {
            Role::Actuator { states } => {
                Some(part.states()[states.iter().position(|known| *known == name)?])
            }
            _ => None,
        })
    }

    /// A buzzer's pitch in hertz, or `None` while it is silent.
    pub fn tone(&self, part: &str) -> Result<Option<f64>, PartError> {
        self.observe(part, "sound", |part| part.tone())
    }

    pub fn screen(&self, part: &str) -> Result<Screen, PartError> {
        self.observe(part, "screen", |part| part.screen())
    }

    /// A display's picture as Wokwi saves it, if that can differ from [`Self::screen`].
    pub fn framebuffer(&self, part: &str) -> Option<Screen> {
        self.observe(part, "", |part| part.framebuffer()).ok()
    }

    /// The rows of a display that shows characters, not pixels.
    pub fn screen_text(&self, part: &str) -> Option<Vec<String>> {
        self.observe(part, "", |part| part.text()).ok()
    }

    /// A value change dump from the first logic analyzer that has recorded anything.
    pub fn recording(&self) -> Option<String> {
        let of = |id| self.observe(id, "", |part| part.recording(self.now())).ok();
        self.diagram.parts().iter().find_map(|info| of(&info.id))
    }

    /// A number that stays the same for as long as the screen does. It is cheap to ask for.
    pub fn screen_revision(&self, part: &str) -> Result<u64, PartError> {
        self.observe(part, "screen", |part| part.screen_revision())
    }

    pub fn activity(&self) -> Activity {
        match self.off_at {
            Some(_) => Activity::Off,
            None => with_soc!(&self.soc, soc => soc.activity()),
        }
    }

    /// What the chip has drawn since the world began.
    pub fn consumption(&self) -> Consumption {
        self.outside.meter.read(self.now())
    }

    /// Whether the CPU has stopped for good: in an empty loop, with interrupts and watchdogs off.
    pub fn is_locked_up(&self) -> bool {
        self.off_at.is_none() && with_soc!(&self.soc, soc => soc.is_locked_up())
    }

    pub fn has_usb_console(&self) -> bool {
        self.diagram.has_usb_console()
    }

    /// Whether the port that the firmware used last, of UART0 and USB, is the one that the board's
    /// socket does not lead to.
    pub fn is_unheard(&self) -> bool {
        self.outside.is_unheard()
    }

    /// The registers that the firmware has used and that are only stored, with how often.
    pub fn unmodelled(&self) -> Vec<(String, u64)> {
        with_soc!(&self.soc, soc => soc.unmodelled().collect())
    }

    /// How many instructions were really run; those of skipped waits are not among them.
    pub fn instructions(&self) -> u64 {
        with_soc!(&self.soc, soc => soc.executed())
    }

    pub(crate) fn link(&mut self) -> &mut Link {
        &mut self.outside.link
    }

    pub(crate) fn link_ref(&self) -> &Link {
        &self.outside.link
    }

    pub(crate) fn has_connections(&self) -> bool {
        self.outside.link.has_connections()
    }

    /// Unless something reaches it, it has nothing for the gateway or another board before then.
    pub(crate) fn silent_until(&self) -> Time {
        self.quiet_until().min(self.outside.link.silent_until())
    }

    pub(crate) fn faults(&self) -> usize {
        self.outside.faults + usize::from(self.part_failure().is_some())
    }

    /// Runs to `deadline`, or to a console byte if it `stops_at_console`, and then returns the
    /// time. It also stops when it [waits for packets](Self::waits_for_packets).
    pub(crate) fn run_until(&mut self, deadline: Time, stops_at_console: bool) -> Option<Time> {
        loop {
            let (now, next_event) = (self.now(), self.outside.next_event());
            let deadline = deadline.min(self.outside.air.known_until());
            if now >= next_event {
                self.advance_environment(now);
                if self.outside.drain_console(now) && stops_at_console {
                    return Some(now);
                }
            } else if now >= deadline || self.halted().is_some() {
                return None;
            } else {
                self.step(deadline.min(next_event));
            }
        }
    }

    fn step(&mut self, until: Time) {
        match &mut self.off_at {
            Some(clock) => *clock = until,
            None => with_soc!(&mut self.soc, soc => soc.step(until, &mut self.outside)),
        }
    }

    pub(crate) fn now(&self) -> Time {
        self.off_at
            .unwrap_or(with_soc!(&self.soc, soc => soc.now()))
    }

    fn advance_environment(&mut self, now: Time) {
        if self.outside.brownout.due <= now {
            self.follow_brownout(now);
        }
        if self.outside.circuit.next_event() <= now {
            self.outside.circuit.advance(now);
            self.sense_pads();
        }
        if self.outside.link.next_event() <= now
            && let Some((channel, frame)) = self.outside.link.advance(now)
            && self.off_at.is_none()
        {
            with_soc!(&mut self.soc, soc => soc.receive_frame(channel, &frame, &mut self.outside));
        }
        if self.outside.air.next_event() <= now {
            self.advance_air(now);
        }
    }

    /// Whether something in the diagram pulls the chip's EN pin low.
    fn is_disabled(&self) -> bool {
        self.outside.circuit.level(crate::diagram::ENABLE) == crate::circuit::Level::Low
    }

    fn sense_pads(&mut self) {
        self.follow_power();
        if self.off_at.is_none() {
            with_soc!(&mut self.soc, soc => soc.sense_pads(&mut self.outside));
        }
    }

    fn find(&self, part: &str) -> Result<usize, PartError> {
        self.outside
            .circuit
            .find(part)
            .ok_or_else(|| PartError::NoSuchPart(part.to_owned()))
    }

    fn observe<T>(
        &self,
        part: &str,
        what: &str,
        look: impl Fn(&dyn Part) -> Option<T>,
    ) -> Result<T, PartError> {
        look(self.outside.circuit.part(self.find(part)?)).ok_or_else(|| lacks(part, what))
    }
}
