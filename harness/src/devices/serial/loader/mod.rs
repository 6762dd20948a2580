//! A visit to the ROM's loader, through espflash.

mod chips;
mod entry;
mod stub;
mod transfer;

use std::sync::atomic::Ordering;
use std::thread;
use std::time::Duration;

use entry::Entry;
use espflash::command::Command;
use espflash::connection::ResetBeforeOperation::NoReset;
use espflash::connection::{Connection, Port, ResetAfterOperation, ResetBeforeOperation};
use espflash::flasher::Flasher;
use serialport::UsbPortInfo;
use shakedown_sim::{AppDescription, Chip, Partition};

use super::layout::{SECTOR, sector};
use super::line::{BAUD, Line, Transport};
use super::ports::USB_SERIAL_JTAG;
use super::trouble;
use crate::devices::probe::{Boot, Conversation, Heard, ProbeError};
use crate::diagnostics::{Outcome, Stop, cause, printable};
use crate::host::{Cancel, system};

/// From the end of a visit to the ROM's first words.
const RESTART: Duration = Duration::from_secs(5);
/// As long as esptool gives the stub for it.
const BAUD_CHANGE: Duration = Duration::from_millis(50);
const PARTITION_TABLE: usize = 0x8000;

/// Is told what happens to a unit's flash.
pub trait Progress: Sync {
    /// So many bytes of so many have been dealt with.
    fn show(&self, _doing: &'static str, _done: usize, _total: usize) {}

    fn remark(&self, _text: &str) {}
}

impl Progress for () {}

/// What the loader knows of its chip.
#[derive(Clone, Debug)]
pub struct Survey {
    pub chip: String,
    pub mac: Option<String>,
    /// The name and the version of the first application.
    pub firmware: Option<String>,
    /// The security features that are on.
    pub locks: Vec<&'static str>,
}

pub struct Loader<'a> {
    flasher: Flasher,
    port: &'a str,
    /// Or why they are not known.
    locks: Result<Vec<&'static str>, String>,
    cancel: Cancel,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// To say what a unit is, whichever chip it has.
    Survey,
    /// A chip that is not simulated is refused, before it is sent the stub.
    Use,
}

/// Returns once the firmware is starting, lest the next visitor meet a loader about to be reset.
pub fn visit_and_restart<T: Send>(
    device: &mut Conversation<Line>,
    how: (u32, Purpose),
    work: impl FnOnce(&mut Loader) -> Outcome<T> + Send,
) -> Outcome<T> {
    let mut has_answered = false;
    let outcome = visit(&mut device.wire, how, false, |loader| {
        has_answered = true;
        work(loader)
    });
    if !has_answered || !is_back_in_loader(device) {
        return outcome;
    }
    // After BOOT and RESET, the chip's own USB port cannot make it sample the boot pin again.
    let left = visit(&mut device.wire, how, true, |_| Ok(()));
    let is_stuck = left.is_ok() && is_back_in_loader(device);
    let value = outcome.and_then(|value| left.map(|()| value))?;
    match is_stuck {
        false => Ok(value),
        true => Err(trouble(
            format!(
                "{} stays in its ROM's loader, and does not start its firmware",
                device.wire.at.port
            ),
            "release BOOT, check that nothing else holds the boot pin low, and press RESET",
        )),
    }
}

/// It listens even after Ctrl-C, since the unit has yet to be restored.
fn is_back_in_loader(device: &mut Conversation<Line>) -> bool {
    device.heard.clear();
    let cancel = std::mem::take(&mut device.wire.cancel);
    // A port that goes away at the reset is found again by whoever next needs it.
    let boot = await_start(device, RESTART);
    device.wire.cancel = cancel;
    matches!(
        boot,
        Ok(Some(Some(Boot {
            is_download: true,
            ..
        })))
    )
}

/// Listens at the ROM's baud rate for a reset, which it takes out of what is heard, and then
/// changes to the console's rate. The inner `None` is a reset of which only the probe has told.
pub fn await_start(
    device: &mut Conversation<Line>,
    patience: Duration,
) -> Result<Option<Option<Boot>>, ProbeError> {
    let first_reset =
        |it: &Conversation<Line>| it.heard.iter().position(|it| matches!(it, Heard::Reset(_)));
    device.listen_until(patience, |it| first_reset(it).is_some())?;
    if device.wire.console_baud != BAUD {
        device.wire.set_baud(device.wire.console_baud)?;
    }
    Ok(
        match first_reset(device).map(|at| device.heard.remove(at)) {
            Some(Heard::Reset(boot)) => Some(boot),
            _ => None,
        },
    )
}

/// Resets the chip into its loader, does the work, and resets it again.
fn visit<T: Send>(
    line: &mut Line,
    how: (u32, Purpose),
    insists_on_watchdog: bool,
    work: impl FnOnce(&mut Loader) -> Outcome<T> + Send,
) -> Outcome<T> {
    let (name, cancel) = (line.at.port.clone(), line.cancel.clone());
    let (has_reset_lines, broken) = (line.has_reset_lines, |error| lost(&name, &cause(&error)));
    let entry = entry::enter(line);
    let by_watchdog = insists_on_watchdog || matches!(entry, Ok(Entry::Otherwise));
    let mut is_watchdog_set = false;
    let session = |port: Port, set_baud: SetBaud| {
        let mut loader = Loader::connect(&name, (port, set_baud), how, &cancel)?;
        let outcome = work(&mut loader);
        let left = match by_watchdog {
            true => loader
                .reset_by_watchdog()
                .map(|is_set| is_watchdog_set = is_set),
            false => Ok(()),
        };
        outcome.and_then(|value| left.map(|()| value))
    };
    let outcome = entry.and_then(|entry| match &mut line.transport {
        _ if entry == Entry::Failed => Ok(Err(no_loader(&name, "the ROM's loader is silent"))),
        Transport::Native(port) => system::lend_port(port, |port| {
            session(port, &|connection, baud| match connection.set_baud(baud) {
                // On macOS, a pseudo-terminal has no rate.
                Err(_) if !has_reset_lines => Ok(()),
                other => other,
            })
        }),
        Transport::Remote(remote) => super::bridge::bridged(remote, |port, rate| {
            session(port, &|_, baud| {
                rate.store(baud, Ordering::SeqCst);
                Ok(())
            })
        }),
    });
    let left = if is_watchdog_set || !has_reset_lines {
        line.set_baud(BAUD)
    } else {
        line.reset()
    };
    let outcome = outcome.map_err(broken).flatten();
    let outcome = outcome.and_then(|value| left.map(|()| value).map_err(broken));
    // A signal makes a read fail.
    outcome.or_else(|stop| cancel.check().and(Err(stop)))
}

/// Changes the rate of the host's end.
type SetBaud<'a> = &'a dyn Fn(&mut Connection, u32) -> Result<(), espflash::Error>;

/// It resets nothing after its work. `product` is the port's USB product id.
fn connection(port: Port, product: u16, before: ResetBeforeOperation) -> Connection {
    let usb = UsbPortInfo {
        vid: 0,
        pid: product,
        serial_number: None,
        manufacturer: None,
        product: None,
    };
    Connection::new(port, usb, ResetAfterOperation::NoResetNoStub, before, BAUD)
}

impl<'a> Loader<'a> {
    /// The ROM is asked about security first, since a locked chip is not to be sent the stub.
    fn connect(
        name: &'a str,
        (port, set_baud): (Port, SetBaud),
        (baud, purpose): (u32, Purpose),
        cancel: &Cancel,
    ) -> Outcome<Self> {
        let silent = |error| no_loader(name, &root_cause(&error));
        // A reset through the chip's own USB port leaves the RTC watchdog running. espflash stops
        // it only for this product id, which a remote port does not tell.
        let mut rom = connection(port, USB_SERIAL_JTAG, NoReset);
        let (chip, locks) = chips::identify(&mut rom).map_err(silent)?;
        if purpose == Purpose::Use && Chip::from_name(&chip.to_string()).is_none() {
            return Err(trouble(
                format!(
                    "{name} has an {}, which is not simulated",
                    chip_name(&chip.to_string())
                ),
                "choose another port; `shakedown devices` shows what is at each",
            ));
        }
        let is_open = locks.as_ref().is_ok_and(Vec::is_empty);
        let rom = connection(rom.into_serial(), USB_SERIAL_JTAG, NoReset);
        let flasher = match is_open {
            true => stub::start(rom, chip),
            false => Flasher::connect(rom, false, true, false, None, None),
        };
        let mut flasher = flasher.map_err(silent)?;
        if is_open {
            flasher.disable_watchdog().map_err(failed(name))?;
        }
        if is_open && baud != BAUD {
            let (new_baud, prior_baud, connection) = (baud, BAUD, flasher.connection());
            let changed = connection.command(Command::ChangeBaudrate {
                new_baud,
                prior_baud,
            });
            (changed.and_then(|_| set_baud(connection, baud))).map_err(failed(name))?;
            thread::sleep(BAUD_CHANGE);
        }
        Ok(Self {
            flasher,
            port: name,
            locks: locks.map_err(|error| root_cause(&error)),
            cancel: cancel.clone(),
        })
    }

    /// `None` if it is one that is not simulated.
    pub fn chip(&self) -> Option<Chip> {
        Chip::from_name(&self.flasher.chip().to_string())
    }

    /// Refuses a unit that an image for this chip would not run on.
    pub fn check_chip(&self, wanted: Option<Chip>) -> Outcome {
        let Some(wanted) = wanted.filter(|&wanted| self.chip() != Some(wanted)) else {
            return Ok(());
        };
        let (port, found) = (self.port, chip_name(&self.flasher.chip().to_string()));
        Err(trouble(
            format!("{port} has an {found}, not an {wanted}"),
            "choose another port or another --target; `shakedown devices` shows what is at each port",
        ))
    }

    fn check_unlocked(&self) -> Outcome {
        let locks = self.locks.as_ref().map_err(|why| lost(self.port, why))?;
        if locks.is_empty() {
            return Ok(());
        }
        let (port, locks) = (self.port, locks.join(" and "));
        Err(trouble(
            format!("{port} is locked by {locks}, so nothing is written to it"),
            "test on a unit without that; flash this one with the tools that have its keys",
        ))
    }

    /// A reset through the chip's own USB port keeps what the firmware has left there. It becomes
    /// zeros, which is what frameworks make of it only after a power-on.
    pub fn clear_rtc_memory(&mut self) -> Outcome {
        let data = &[0; chips::RTC_MEMORY_SIZE];
        let size = data.len() as u32;
        for &offset in chips::rtc_memories(self.flasher.chip()) {
            for command in [
                Command::MemBegin {
                    size,
                    blocks: 1,
                    block_size: size,
                    offset,
                    supports_encryption: false,
                },
                Command::MemData {
                    data,
                    pad_to: 4,
                    pad_byte: 0,
                    sequence: 0,
                },
                Command::MemEnd {
                    no_entry: true,
                    entry: 0,
                },
            ] {
                (self.flasher.connection().command(command)).map_err(failed(self.port))?;
            }
        }
        Ok(())
    }

    /// As much of it as the chip can address.
    pub fn flash_size(&mut self) -> Outcome<usize> {
        let info = self.flasher.device_info().map_err(failed(self.port))?;
        Ok((info.flash_size.size() as usize).min(shakedown_sim::limits::FLASH))
    }

    /// Refuses a flash that is too small, or in which the firmware would not find its files.
    pub fn check_fit(&mut self, image: &super::Layout) -> Outcome {
        let (port, size, wanted) = (self.port, self.flash_size()?, image.bytes.len());
        if size > wanted && image.fills_flash {
            let (size, wanted) = (size >> 20, wanted >> 20);
            return Err(trouble(
                format!("{port} has {size}MB of flash, and the files were laid out for {wanted}MB"),
                format!("give the board in the diagram the attribute `\"flashSize\": \"{size}\"`"),
            ));
        }
        if size < wanted {
            let (size, wanted) = (size >> 20, wanted >> 20);
            return Err(trouble(
                format!("{port} has {size}MB of flash, and the image is for {wanted}MB"),
                "give a merged image that was built for this size",
            ));
        }
        Ok(())
    }

    /// A chip in secure download mode does not tell.
    pub fn mac(&mut self) -> Outcome<Option<String>> {
        let (chip, tells) = (self.flasher.chip(), !self.flasher.secure_download_mode());
        let mac = tells.then(|| chip.mac_address(self.flasher.connection()));
        mac.transpose().map_err(failed(self.port))
    }

    /// For a unit that is to be written, so a locked one is refused.
    pub fn require_mac(&mut self) -> Outcome<String> {
        self.check_unlocked()?;
        self.mac()?
            .ok_or_else(|| lost(self.port, "it does not tell its MAC address"))
    }

    pub fn survey(&mut self) -> Outcome<Survey> {
        let (mac, chip) = (self.mac()?, self.flasher.chip());
        let revision = mac
            .as_ref()
            .map(|_| chip.revision(self.flasher.connection()));
        let revision = revision.transpose().map_err(failed(self.port))?;
        let revision = revision.map(|(major, minor)| format!(" v{major}.{minor}"));
        let firmware = self
            .check_unlocked()
            .is_ok()
            .then(|| self.first_application());
        Ok(Survey {
            chip: chip_name(&chip.to_string()) + &revision.unwrap_or_default(),
            mac,
            firmware: firmware.transpose()?.flatten(),
            locks: self.locks.clone().unwrap_or_default(),
        })
    }

    fn first_application(&mut self) -> Outcome<Option<String>> {
        let table = Partition::parse_table(&self.fetch(sector(PARTITION_TABLE))?);
        let size = self.flash_size()?;
        let app = (table.iter()).find(|it| it.is_app() && it.offset <= size - SECTOR);
        let start = app.map(|app| self.fetch(sector(app.offset))).transpose()?;
        Ok(start.and_then(|start| describe(&start)))
    }

    /// espflash's own goes on to lock the watchdog again, and so races with the reset. Tells whether
    /// the chip allows it.
    fn reset_by_watchdog(&mut self) -> Outcome<bool> {
        let stores = chips::watchdog_reset(self.flasher.chip());
        let Some(stores) = stores.filter(|_| !self.flasher.secure_download_mode()) else {
            return Ok(false);
        };
        let connection = self.flasher.connection();
        let write = |(address, value)| connection.write_reg(address, value, None);
        stores
            .into_iter()
            .try_for_each(write)
            .map(|()| true)
            .map_err(failed(self.port))
    }
}

pub fn describe(app: &[u8]) -> Option<String> {
    let app = AppDescription::of(app)?;
    let [name, version] = [app.name, app.version].map(printable);
    Some(format!("{name} {version}"))
}

fn chip_name(chip: &str) -> String {
    let name = chip.to_uppercase().replace("ESP32", "ESP32-");
    name.trim_end_matches('-').to_owned()
}

/// espflash's errors say what happened only at the end of their chain.
fn root_cause(error: &espflash::Error) -> String {
    let chain = std::iter::successors(Some(error as &dyn std::error::Error), |it| it.source());
    chain.last().map(ToString::to_string).unwrap_or_default()
}

fn no_loader(port: &str, why: &str) -> Stop {
    trouble(
        format!("no ESP32 answers at {port}: {why}"),
        "check that this is the unit's port, and that nothing holds its strapping pins; \
         on a board without an automatic reset, hold BOOT while you press RESET",
    )
}

fn failed(port: &str) -> impl Fn(espflash::Error) -> Stop {
    move |error| lost(port, &root_cause(&error))
}

fn lost(port: &str, why: &str) -> Stop {
    trouble(
        format!("flashing {port} failed: {why}"),
        "check the cable and the supply, or lower `flash-baud` in the bench file",
    )
}
