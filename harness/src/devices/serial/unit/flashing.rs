//! `flash`: gives a unit an image for good, and leaves it its data.

use super::super::backup::Backups;
use super::super::layout::{ERASED, Layout, SECTOR, is_blank, sectors};
use super::super::loader::{Loader, Progress, Purpose};
use super::super::plan::{self, Conflict, Erase};
use super::super::trouble;
use super::{Unit, recover};
use crate::diagnostics::{Diagnostic, Outcome, Stop, listed, printable};

impl Unit {
    /// Returns how many bytes had to be written.
    pub fn flash(&mut self, image: &Layout, erase: &Erase, to: &dyn Progress) -> Outcome<usize> {
        let title = self.title();
        self.in_loader(Purpose::Use, |loader| {
            loader.check_chip(image.chip)?;
            let mut backups = Backups::of(&loader.require_mac()?)?;
            let restored = recover(loader, &mut backups, &image.bytes, &title, to)?;
            loader.check_fit(image)?;
            let guesses = [&image.bytes[..], &restored.unwrap_or_default()];
            let own = read_what_matters(loader, image, erase, &guesses, to)?;
            let is_known =
                |it: &&String| own.has_data_partition(it) || image.has_data_partition(it);
            if let Some(label) = erase.labels.iter().find(|it| !is_known(it)) {
                let labels: Vec<_> = own.data_partitions().map(|it| &it.label).collect();
                let error = Diagnostic::new(format!("{title} has no data partition `{label}`"));
                return Err(error.suggest(label, &labels).into());
            }
            let update = plan::update(&own, image, erase).map_err(|it| refusal(&title, &it))?;
            if update.erases_data {
                let copy = backups.keep_copy(&own.bytes)?;
                let copy = copy.display();
                to.remark(&format!("{title}: what it had is saved as {copy}"));
            }
            let written = loader.write(&update.flash, &update.sectors, to)?;
            for label in update.kept.iter().map(|it| printable(it.as_bytes())) {
                to.remark(&format!(
                    "{title} keeps its own `{label}`; --erase-parts {label} sets it to the image's"
                ));
            }
            Ok(written)
        })
    }
}

/// As much of the unit's flash as [`plan::update`] needs.
fn read_what_matters(
    loader: &mut Loader,
    image: &Layout,
    erase: &Erase,
    guesses: &[&[u8]],
    to: &dyn Progress,
) -> Outcome<Layout> {
    let mut flash = vec![ERASED; loader.flash_size()?];
    let boot = 0..image.table.map_or(0, |table| table + SECTOR);
    loader.read(
        &mut flash,
        &Vec::from_iter(sectors(boot.clone())),
        guesses,
        to,
    )?;
    let has_table = |at: usize| flash[at..boot.end] == image.bytes[at..boot.end];
    let is_only_firmware = erase.is_nothing() && image.table.is_some_and(has_table);
    let given = image.data_partitions();
    let given: Vec<_> = (given.filter(|it| !is_blank(image.contents(it))))
        .flat_map(|it| sectors(it.range.clone()))
        .chain(image.sectors().filter(|&at| image.is_data(at)))
        .collect();
    let rest = sectors(boot.end..flash.len()).filter(|at| !is_only_firmware || given.contains(at));
    let rest: Vec<_> = rest.collect();
    loader.read(&mut flash, &rest, guesses, to)?;
    Ok(Layout::of(flash))
}

fn refusal(title: &str, conflict: &Conflict) -> Stop {
    let labels = [&conflict.storage[..], &conflict.factory].concat();
    let what = match conflict.unlisted.filter(|_| labels.is_empty()) {
        Some(offset) => format!("at {offset:#x}, where the image would overwrite it"),
        None => format!(
            "in {}, which the image does not have there",
            listed(&labels)
        ),
    };
    let wipes = conflict.unlisted.is_some() || !conflict.storage.is_empty();
    let parts = format!("--erase-parts {}", conflict.factory.join(","));
    let flags = [
        wipes.then_some("--wipe"),
        (!conflict.factory.is_empty()).then_some(&parts),
    ];
    let flags = Vec::from_iter(flags.into_iter().flatten()).join(" ");
    trouble(
        printable(format!("{title} is not written: it has data {what}").as_bytes()),
        printable(
            format!(
                "build the image with the unit's partition table, or add {flags} to erase that data"
            )
            .as_bytes(),
        ),
    )
}
