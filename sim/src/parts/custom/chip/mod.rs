//! Wokwi's custom chips: WebAssembly programs that work pins and buses through its chip API.

mod api;
mod attributes;
mod framebuffer;
mod gpio;
mod i2c;
mod machine;
mod program;
mod running;
mod spi;
#[cfg(test)]
mod tests;
mod timers;
mod uart;
mod wasi;

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use crate::circuit::{Control, Drive, Part, Pins, Role, Screen, SerialPort};
use crate::parts::Attributes;
use crate::time::Time;
use attributes::Settings;
use framebuffer::Framebuffer;
pub use program::ChipProgram;
use running::Running;

/// Fails with the reason why the chip must stop.
type Result<T = ()> = std::result::Result<T, String>;

/// What a chip's `.json` file says.
#[derive(Debug)]
pub struct ChipDescription {
    pub(crate) pins: Vec<String>,
    pub(crate) controls: Vec<Control>,
    /// The width and the height.
    pub(crate) display: Option<[u32; 2]>,
}

/// What the program finds around it, and what outlasts a power cut.
#[derive(Clone)]
struct Package {
    description: Arc<ChipDescription>,
    settings: Settings,
    framebuffer: Framebuffer,
    /// Since 1970, when virtual time was zero.
    date: Duration,
}

#[derive(Clone)]
struct Chip {
    package: Package,
    program: Option<ChipProgram>,
    running: Option<Running>,
}

pub fn build(description: &Arc<ChipDescription>, attributes: &Attributes) -> Result<Box<dyn Part>> {
    let package = Package {
        description: Arc::clone(description),
        settings: Settings::new(attributes, &description.controls)?,
        framebuffer: Framebuffer::new(description.display, attributes),
        date: Duration::ZERO,
    };
    Ok(Box::new(Chip {
        package,
        program: None,
        running: None,
    }))
}

impl Chip {
    fn run(&mut self, pins: &mut Pins, act: impl FnOnce(&mut Running, &mut Context) -> Result) {
        let package = &mut self.package;
        if let Some(running) = &mut self.running
            && let Err(reason) = running.turn(&mut Context { package, pins }, act)
        {
            self.fail(&reason, pins);
        }
    }

    fn fail(&mut self, reason: &str, pins: &mut Pins) {
        pins.fail(&format!("the custom chip `{}` {reason}", pins.id()));
        self.stop(pins);
    }

    fn stop(&mut self, pins: &mut Pins) {
        self.running = None;
        (0..self.package.description.pins.len()).for_each(|pin| pins.drive(pin, Drive::Open));
    }
}

/// All that a running program can reach.
struct Context<'a, 'b> {
    package: &'a mut Package,
    pins: &'a mut Pins<'b>,
}

impl Part for Chip {
    fn role(&self) -> Role {
        self.package.framebuffer.role()
    }

    fn is_custom_chip(&self) -> bool {
        true
    }

    fn controls(&self) -> Vec<Control> {
        let Package {
            description,
            settings,
            ..
        } = &self.package;
        let with_default = |control: &Control| {
            let default = settings.default_of(&control.name);
            (control.clone()).with_default(default.unwrap_or(control.default))
        };
        description.controls.iter().map(with_default).collect()
    }

    fn set_control(&mut self, control: usize, value: f64, _: &mut Pins) {
        let name = &self.package.description.controls[control].name;
        self.package.settings.set(name, value);
    }

    fn set_date(&mut self, date: Duration) {
        self.package.date = date;
    }

    fn load(&mut self, contents: &dyn Any) {
        self.program = contents.downcast_ref().cloned();
    }

    /// As in Wokwi, a chip runs whatever its supply pins are wired to.
    fn set_supply(&mut self, on: bool, pins: &mut Pins) {
        if !on {
            self.package.framebuffer.clear();
            return self.stop(pins);
        }
        let Some(program) = &self.program else {
            return self.fail("has no program", pins);
        };
        match Running::new(program, self.package.description.pins.len()) {
            Ok(running) => self.running = Some(running),
            Err(reason) => self.fail(&reason, pins),
        }
        self.run(pins, Running::start);
    }

    fn update(&mut self, pins: &mut Pins) {
        self.run(pins, Running::update);
    }

    fn next_event(&self) -> Time {
        self.running.as_ref().map_or(Time::NEVER, |it| it.due)
    }

    fn serial_port(&self) -> Option<SerialPort> {
        self.running.as_ref()?.serial_port()
    }

    fn shift_in(&mut self, bytes: &[u8], pins: &mut Pins) {
        self.run(pins, |running, cx| running.shift_in(bytes, cx));
    }

    fn screen(&self) -> Option<Screen> {
        self.package.framebuffer.as_mounted()
    }

    fn framebuffer(&self) -> Option<Screen> {
        self.package.framebuffer.upright()
    }

    fn screen_revision(&self) -> Option<u64> {
        self.package.framebuffer.revision()
    }
}
