//! `shakedown flash`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::devices::serial::{Erase, Layout, Progress};
use crate::diagnostics::{Exit, Named, Outcome};
use crate::host::Cancel;
use crate::host::threads::map_in_parallel;
use crate::project::{self, Images, Project};
use crate::tools::shared::{Bars, Suite, UnitPorts, flashed, folder_of_project};

pub struct Options {
    pub file: Option<PathBuf>,
    pub project: Option<PathBuf>,
    pub target: Option<String>,
    pub no_build: bool,
    pub wipe: bool,
    pub erase_parts: Vec<String>,
    pub restore: bool,
    pub ports: UnitPorts,
}

pub fn flash(options: &Options, cancel: &Cancel) -> Outcome<Exit> {
    let folder = options.project.as_deref().map(folder_of_project);
    let folder = folder
        .or_else(|| project::find(Path::new(".")))
        .unwrap_or(".".into());
    let image = (!options.restore).then(|| options.image(&folder, cancel));
    let image = image.transpose()?;
    let units = options
        .ports
        .open(&options.ports.bench_file(&folder)?, None, cancel)?;
    let bars = Bars::new();
    map_in_parallel(units, |mut unit| {
        let bar = bars.of(&unit);
        bar.remark(&match &image {
            Some((image, erase)) => {
                let bytes = unit.flash(image, erase, &bar)?;
                flashed(&unit, bytes)
            }
            None if unit.recover(&bar)? => format!("{} is restored", unit.title()),
            None => format!("{} has no backup to restore", unit.title()),
        });
        Ok(())
    })?;
    Ok(Exit::Passed)
}

impl Options {
    fn image(&self, folder: &Path, cancel: &Cancel) -> Outcome<(Arc<Layout>, Erase)> {
        let has_rules = self.wipe && folder.join(project::FILE_NAME).exists();
        let project = match &self.file {
            Some(file) if !has_rules => Project::around(folder, &Named::unplaced(file)),
            _ => {
                let mut suite = Suite::open_for(folder, self.target.as_deref())?;
                suite.settle()?;
                suite.project
            }
        };
        if self.file.is_none() && !self.no_build {
            project.run_builds([], cancel)?;
        }
        let firmware = match &self.file {
            None if project.contents.paths().next().is_some() => {
                let (mut diagrams, mut findings, mut images) = Default::default();
                let hardware =
                    project.hardware(Default::default(), None, &mut diagrams, &mut findings)?;
                Images::load_for(&mut images, &hardware)?;
                images.board(&hardware).firmware
            }
            None => project::load_firmware(&project.firmware)?,
            Some(file) => project::load_firmware(&Named::unplaced(file))?,
        };
        let image = Arc::new(Layout::of_image(&firmware));
        if self.wipe && self.file.is_none() {
            project.wipe_rules.check_labels(&[Arc::clone(&image)])?;
        }
        let erase = Erase {
            storage: self.wipe,
            labels: self.erase_parts.clone(),
            rules: project.wipe_rules,
        };
        Ok((image, erase))
    }
}
