//! A visit to the ROM's loader, through espflash.

use std::io;
use std::time::Duration;

use espflash::connection::{Connection, Port, ResetAfterOperation, ResetBeforeOperation};
use espflash::flasher::Flasher;
use espflash::target::{Chip, ProgressCallbacks};
use md5::{Digest, Md5};
use serialport::UsbPortInfo;
use shakedown_sim::formats;

use super::layout::Region;
use super::line::{BAUD, Line, Transport};
use super::trouble;
use crate::error::{Outcome, Stop, cause, printable};
use crate::files;
use crate::probe::Conversation;
use crate::process::check_interrupt;

/// From the end of a visit to the ROM's first words.
const RESTART: Duration = Duration::from_secs(5);
const PARTITION_TABLE: u32 = 0x8000;
const SECTOR: u32 = 0x1000;
/// Each is checked, written and verified on its own, so an update rewrites only what has changed
/// and Ctrl-C is noticed soon.
const PIECE: usize = 0x2_0000;

/// The RTC watchdog, set to reset the whole chip after about a tenth of a second.
const WDTWPROTECT: u32 = 0x6000_80a8;
const WDTCONFIG1: u32 = 0x6000_8094;
const WDTCONFIG0: u32 = 0x6000_8090;
const WATCHDOG_RESET: [(u32, u32); 3] = [
    (WDTWPROTECT, 0x50d8_3aa1),
    (WDTCONFIG1, 10_000),
    (WDTCONFIG0, 0xd000_0104),
];

/// Is told how many bytes of how many are in place.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// What the loader knows of its chip.
#[derive(Clone, Debug)]
pub struct Survey {
    pub chip: String,
    pub mac: Option<String>,
    /// The name and the version of the first application.
    pub firmware: Option<String>,
}

pub struct Loader<'a> {
    flasher: Flasher,
    port: &'a str,
}

/// Returns once the firmware is starting, lest the next visitor meet a loader about to be reset.
pub fn visit_and_restart<T: Send>(
    device: &mut Conversation<Line>,
    how: (u32, Option<Chip>),
    work: impl FnOnce(&mut Loader) -> Outcome<T> + Send,
) -> Outcome<T> {
    let (value, resets) = (visit(&mut device.wire, how, work)?, device.resets);
    device.heard.clear();
    // A port that goes away at the reset is found again by whoever next needs it.
    _ = device.listen_until(RESTART, |device| device.resets != resets);
    Ok(value)
}

/// Resets the chip into its loader, does the work, and resets it into its firmware. Any other
/// `chip` than the one given is refused.
fn visit<T: Send>(
    line: &mut Line,
    (baud, chip): (u32, Option<Chip>),
    work: impl FnOnce(&mut Loader) -> Outcome<T> + Send,
) -> Outcome<T> {
    let (at, has_reset_lines) = (line.at.clone(), line.has_reset_lines);
    let broken = |error: io::Error| lost(&at.port, &cause(&error));
    let is_remote = matches!(line.transport, Transport::Remote(_));
    let before = match has_reset_lines && !is_remote {
        true => ResetBeforeOperation::DefaultReset,
        false => ResetBeforeOperation::NoReset,
    };
    let session = |port: Port| {
        // espflash chooses its reset sequence by the product's id.
        let usb = at.usb.clone().unwrap_or(UsbPortInfo {
            vid: 0,
            pid: 0,
            serial_number: None,
            manufacturer: None,
            product: None,
        });
        let stay = ResetAfterOperation::NoResetNoStub;
        let connection = Connection::new(port, usb, stay, before, BAUD);
        let flasher = Flasher::connect(connection, true, true, true, chip, Some(baud));
        let flasher = flasher.map_err(|error| no_loader(&at.port, &error))?;
        let port = &at.port;
        let mut loader = Loader { flasher, port };
        let outcome = work(&mut loader);
        let left = if has_reset_lines {
            Ok(())
        } else {
            loader.reset_by_watchdog()
        };
        outcome.and_then(|value| left.map(|()| value))
    };
    if is_remote {
        line.reset(true)
    } else {
        line.drain()
    }
    .map_err(broken)?;
    let outcome = match &mut line.transport {
        Transport::Native(port) => port
            .try_clone_native()
            .map(session)
            .map_err(io::Error::from),
        Transport::Remote(remote) => super::bridge::bridged(remote, session),
    };
    let left = if has_reset_lines {
        line.reset(false)
    } else {
        line.set_baud(BAUD)
    };
    check_interrupt()?;
    outcome
        .map_err(broken)?
        .and_then(|value| left.map(|()| value).map_err(broken))
}

impl Loader<'_> {
    /// Refuses a flash that is too small.
    pub fn check_fit(&mut self, flash_size: usize) -> Outcome {
        let port = self.port;
        let size = self.flasher.device_info().map_err(failed(port))?.flash_size;
        if (size.size() as usize) < flash_size {
            return Err(trouble(
                format!(
                    "{port} has {size} of flash, and the image is for {}MB",
                    flash_size >> 20
                ),
                "give a merged image that was built for this size",
            ));
        }
        Ok(())
    }

    /// Writes and verifies what is not there already. Returns how many bytes that was.
    pub fn write(&mut self, regions: &[&Region], progress: Progress) -> Outcome<usize> {
        let total = regions.iter().map(|region| region.bytes.len()).sum();
        let (mut done, mut written) = (0, 0);
        for region in regions {
            for (piece, offset) in region
                .bytes
                .chunks(PIECE)
                .zip((region.offset..).step_by(PIECE))
            {
                check_interrupt()?;
                let mut watcher = Watcher {
                    show: &|bytes| progress(done + bytes, total),
                    size: piece.len(),
                    blocks: 1,
                    was_there: false,
                };
                let outcome = self.flasher.write_bin_to_flash(offset, piece, &mut watcher);
                outcome.map_err(failed(self.port))?;
                written += if watcher.was_there { 0 } else { piece.len() };
                done += piece.len();
            }
        }
        Ok(written)
    }

    pub fn holds<'r>(&mut self, regions: impl Iterator<Item = &'r Region>) -> Outcome<bool> {
        for Region { offset, bytes, .. } in regions {
            let there = self.flasher.checksum_md5(*offset, bytes.len() as u32);
            if there.map_err(failed(self.port))?.to_be_bytes()[..] != Md5::digest(bytes)[..] {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn mac(&mut self) -> Outcome<Option<String>> {
        Ok(self
            .flasher
            .device_info()
            .map_err(failed(self.port))?
            .mac_address)
    }

    pub fn survey(&mut self) -> Outcome<Survey> {
        let info = self.flasher.device_info().map_err(failed(self.port))?;
        let revision = info
            .revision
            .map(|(major, minor)| format!(" v{major}.{minor}"));
        let table = self.read_sector(PARTITION_TABLE)?;
        let app = formats::partitions_at(&table)
            .into_iter()
            .find(|it| it.is_app);
        let app = app
            .map(|app| self.read_sector(app.offset as u32))
            .transpose()?;
        Ok(Survey {
            chip: chip_name(&info.chip.to_string()) + &revision.unwrap_or_default(),
            mac: info.mac_address,
            firmware: app.and_then(|app| describe(&app)),
        })
    }

    /// espflash reads only into a file.
    fn read_sector(&mut self, offset: u32) -> Outcome<Vec<u8>> {
        let folder = files::scratch()?;
        let path = folder.path().join("sector");
        let read = self
            .flasher
            .read_flash(offset, SECTOR, SECTOR, 1, path.clone());
        read.map_err(failed(self.port))?;
        std::fs::read(&path).map_err(|error| files::trouble("read", &path, &error))
    }

    /// espflash's own goes on to lock the watchdog again, and so races with the reset.
    fn reset_by_watchdog(&mut self) -> Outcome {
        if self.flasher.chip() != Chip::Esp32c3 {
            return Ok(());
        }
        let connection = self.flasher.connection();
        let write = |(address, value)| connection.write_reg(address, value, None);
        WATCHDOG_RESET
            .into_iter()
            .try_for_each(write)
            .map_err(failed(self.port))
    }
}

struct Watcher<'a> {
    show: &'a dyn Fn(usize),
    size: usize,
    blocks: usize,
    was_there: bool,
}

impl ProgressCallbacks for Watcher<'_> {
    fn init(&mut self, _: u32, blocks: usize) {
        self.blocks = blocks.max(1);
    }

    fn update(&mut self, blocks: usize) {
        (self.show)(self.size * blocks / self.blocks);
    }

    fn verifying(&mut self) {}

    fn finish(&mut self, skipped: bool) {
        self.was_there = skipped;
        (self.show)(self.size);
    }
}

fn describe(app: &[u8]) -> Option<String> {
    let [name, version] = formats::name_and_version(app)?.map(printable);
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

fn no_loader(port: &str, error: &espflash::Error) -> Stop {
    if let espflash::Error::ChipMismatch(_, found) = error {
        return trouble(
            format!("{port} has an {}, not an ESP32-C3", chip_name(found)),
            "choose another port; `shakedown devices` shows what is at each",
        );
    }
    trouble(
        format!("no ESP32 answers at {port}: {}", root_cause(error)),
        "check that this is the unit's port, and that nothing holds GPIO9 high or GPIO8 low; \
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
