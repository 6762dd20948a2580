//! A unit during a run: saving its flash, setting that up for each scenario, and putting it back.
//!
//! The old firmware goes back with the data, since the one under test would start on that data
//! as soon as the run ends, and might format it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::super::backup::Backups;
use super::super::layout::{ERASED, Layout, is_blank, sector, sectors};
use super::super::loader::{Loader, Progress, Purpose, describe};
use super::super::partition::WipeRules;
use super::super::{plan, trouble};
use super::{RE_ENUMERATION, Unit};
use crate::diagnostics::{Outcome, Problem, Stop};

/// What it took to make a unit ready for an image.
pub enum Preparation {
    Nothing,
    /// So many bytes were not there already.
    Flashed(usize),
    /// Under `--no-flash`, the unit turned out to have this instead.
    OtherFirmware(String),
    /// No image is for its chip, as this says. It was not touched.
    OtherChip(Stop),
}

/// A unit as the run found it.
pub(super) struct Original {
    mac: String,
    flash: Layout,
    backups: Backups,
    /// A blank flash needs none, and nor does one that has been restored.
    backup: Option<PathBuf>,
}

/// What scenarios start from.
pub(super) struct Start {
    image: Arc<Layout>,
    flash: Layout,
}

/// Finishes what a run that was cut short has left undone. Returns the flash that it restored.
pub(super) fn recover(
    loader: &mut Loader,
    backups: &mut Backups,
    guess: &[u8],
    title: &str,
    to: &dyn Progress,
) -> Outcome<Option<Vec<u8>>> {
    let Some((backup, saved)) = backups.load_pending()? else {
        return Ok(None);
    };
    let mut found = vec![ERASED; loader.flash_size()?];
    if found.len() != saved.len() {
        let message = format!(
            "{} is not of a flash of the size that {title} has",
            backup.display()
        );
        return Err(trouble(message, "move it away if this is another unit"));
    }
    let all: Vec<_> = sectors(0..saved.len()).collect();
    loader.read(&mut found, &all, &[&saved, guess], to)?;
    if found != saved {
        // Someone may have given it new data since.
        let copy = backups.keep_copy(&found)?;
        to.remark(&format!(
            "{title}: restoring its flash, which an earlier run did not; what it has now is saved as {}",
            copy.display()
        ));
        loader.write(&saved, &changed(&found, &saved), to)?;
    }
    backups.remove(&backup)?;
    Ok(Some(saved))
}

fn changed(from: &[u8], to: &[u8]) -> Vec<usize> {
    let differs = |&at: &usize| from[sector(at)] != to[sector(at)];
    sectors(0..from.len()).filter(differs).collect()
}

impl Original {
    /// Until this returns, nothing of the run's has been written.
    fn save(loader: &mut Loader, image: &Layout, title: &str, to: &dyn Progress) -> Outcome<Self> {
        let mac = loader.require_mac()?;
        let mut backups = Backups::of(&mac)?;
        backups.lock()?;
        let flash = match recover(loader, &mut backups, &image.bytes, title, to)? {
            Some(restored) => restored,
            None => {
                let mut flash = vec![ERASED; loader.flash_size()?];
                let all: Vec<_> = sectors(0..flash.len()).collect();
                loader.read(&mut flash, &all, &[&image.bytes], to)?;
                flash
            }
        };
        let backup = (!is_blank(&flash)).then(|| backups.save_pending(&flash));
        Ok(Self {
            backup: backup.transpose()?,
            flash: Layout::of(flash),
            mac,
            backups,
        })
    }

    /// Another unit may have been plugged in where this one was.
    fn recognise(&self, loader: &mut Loader, title: &str) -> Outcome {
        match loader.require_mac()? {
            mac if mac == self.mac => Ok(()),
            mac => Err(trouble(
                format!("{title} is now the unit {mac}, and no longer {}", self.mac),
                "plug the first one in again",
            )),
        }
    }
}

impl Unit {
    /// Saves its flash, unless that is done, and sets it up for scenarios with the first of these
    /// images that is for its chip. It keeps its own firmware unless this `flashes`.
    pub(in crate::devices::serial) fn prepare(
        &mut self,
        images: &[Arc<Layout>],
        (flashes, rules): (bool, &WipeRules),
        to: &dyn Progress,
    ) -> Outcome<Preparation> {
        if (self.start.as_ref()).is_some_and(|it| Arc::ptr_eq(&it.image, &images[0])) {
            return Ok(Preparation::Nothing);
        }
        let (title, mut original) = (self.title(), self.original.take());
        self.start = None;
        let prepared = self.in_loader(Purpose::Use, |loader| {
            let image = images.iter().find(|it| loader.check_chip(it.chip).is_ok());
            let image = image.unwrap_or(&images[0]);
            if let Err(refusal) = loader.check_chip(image.chip) {
                return Ok(Err(refusal));
            }
            let is_as_found = original.is_none();
            let found = match &mut original {
                Some(found) => found.recognise(loader, &title).map(|()| found)?,
                None => original.insert(Original::save(loader, image, &title, to)?),
            };
            let own = &found.flash;
            if !flashes {
                let flash = plan::start_with_own_firmware(own, image, rules);
                return Ok(Ok((
                    loader.chip(),
                    image,
                    flash,
                    compare(own, image, &title)?,
                )));
            }
            loader.check_fit(image)?;
            let flash = plan::start_with_image(own, image, rules);
            let due = match is_as_found {
                true => changed(&own.bytes, &flash),
                false => own.sectors().collect(),
            };
            let written = loader.write(&flash, &due, to)?;
            Ok(Ok((
                loader.chip(),
                image,
                flash,
                Preparation::Flashed(written),
            )))
        });
        self.original = original;
        let (chip, image, flash, preparation) = match prepared? {
            Ok(prepared) => prepared,
            Err(refusal) => return Ok(Preparation::OtherChip(refusal)),
        };
        self.chip = chip;
        let is_other = matches!(preparation, Preparation::OtherFirmware(_));
        self.meet_firmware((!is_other).then_some(image))?;
        self.start = Some(Start {
            image: Arc::clone(image),
            flash: Layout::of(flash),
        });
        Ok(preparation)
    }

    /// Restarts it, once it is certain to be the unit whose flash was saved.
    pub(super) fn recognise(&mut self) -> Outcome {
        self.write_to_own(|_, _, _| Ok(()))
    }

    /// Restarts it with the flash that scenarios start from. What a firmware keeps outside its data
    /// partitions is left as it is, if it `has_wiped` that itself.
    pub(super) fn reset_flash(&mut self, has_wiped: bool) -> Outcome {
        self.write_to_own(|loader, _, start| {
            let start = &start.expect("the unit has been prepared").flash;
            let is_listed = |at| {
                let partition = start.partition_at(at);
                partition.is_some_and(|it| !it.is_app() || it.range.start == at)
            };
            let is_due = |&at: &usize| !has_wiped || is_listed(at) || start.is_firmware(at);
            let due: Vec<_> = start.sectors().filter(is_due).collect();
            loader.write(&start.bytes, &due, &())?;
            loader.clear_rtc_memory()
        })
    }

    fn write_to_own(
        &mut self,
        work: impl FnOnce(&mut Loader, &mut Original, Option<&Start>) -> Outcome + Send,
    ) -> Outcome {
        let (title, mut original, start) = (self.title(), self.original.take(), self.start.take());
        let outcome = self.in_loader(Purpose::Use, |loader| {
            let original = original.as_mut().expect("the unit has been prepared");
            original.recognise(loader, &title)?;
            work(loader, original, start.as_ref())
        });
        (self.original, self.start) = (original, start);
        self.may_be_another &= outcome.is_err();
        outcome
    }

    /// Puts back what an earlier run did not, and tells whether there was any such thing.
    pub fn recover(&mut self, to: &dyn Progress) -> Outcome<bool> {
        let title = self.title();
        self.in_loader(Purpose::Use, |loader| {
            let mut backups = Backups::of(&loader.require_mac()?)?;
            Ok(recover(loader, &mut backups, &[], &title, to)?.is_some())
        })
    }

    /// Gives it the flash that the run found, even after Ctrl-C.
    pub(in crate::devices::serial) fn restore(&mut self, to: &dyn Progress) -> Result<(), Problem> {
        if self.original.is_none() {
            return Ok(());
        }
        let title = self.title();
        if self.search.cancel.is_cancelled() {
            to.remark(&format!(
                "{title}: restoring its flash; if you stop that too, `shakedown flash --restore` does it"
            ));
        }
        self.ignore_interrupts();
        let mut outcome = self.write_back(&title, to);
        // What ended the run may have left the loader in the middle of a command.
        if outcome.is_err() && self.reconnect(RE_ENUMERATION) {
            outcome = self.write_back(&title, to);
        }
        match (outcome, self.original.take().and_then(|it| it.backup)) {
            (Err(stop), Some(backup)) => Err(not_restored(&title, &backup, stop)),
            _ => Ok(()),
        }
    }

    fn write_back(&mut self, title: &str, to: &dyn Progress) -> Outcome {
        self.write_to_own(|loader, original, _| {
            let flash = &original.flash;
            let written = loader.write(&flash.bytes, &Vec::from_iter(flash.sectors()), to)?;
            if written > 0 {
                to.remark(&format!(
                    "{title}: restored and verified {} KB; only `shakedown flash` changes a unit for good",
                    written >> 10
                ));
            }
            (original.backup.iter()).try_for_each(|backup| original.backups.remove(backup))?;
            original.backup = None;
            Ok(())
        })
    }
}

fn compare(own: &Layout, image: &Layout, title: &str) -> Outcome<Preparation> {
    match own.application() {
        None if own.boot_offset().is_none() => Err(trouble(
            format!("{title} has no firmware"),
            "leave out --no-flash",
        )),
        theirs if theirs == image.application() => Ok(Preparation::Nothing),
        theirs => Ok(Preparation::OtherFirmware(
            (theirs.and_then(describe)).unwrap_or("no application that has a name".into()),
        )),
    }
}

fn not_restored(title: &str, backup: &Path, why: Stop) -> Problem {
    let why = match why {
        Stop::Environment(problem) => problem.message,
        _ => String::new(),
    };
    Problem::new(format!("the flash of {title} could not be restored"))
        .with("cause", why)
        .with("backup", backup.display().to_string())
        .with(
            "help",
            "keep that file; `shakedown flash --restore`, or the next run with this unit, writes it back",
        )
}
