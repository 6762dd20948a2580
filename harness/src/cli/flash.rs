//! `shakedown flash`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use shakedown_sim::Firmware;

use super::suite::{Suite, folder_of_project};
use super::units::{Bars, Ports, flashed};
use crate::error::{Exit, Outcome};
use crate::project::{self, image_error};
use crate::serial::{Layout, side_by_side};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shakedown flash --port /dev/ttyACM0
  shakedown flash merged.bin --port rfc2217://lab:4000 --wipe")]
pub struct Arguments {
    /// An ELF, an app image, a merged image or flasher_args.json [default: the project's]
    file: Option<PathBuf>,

    /// The folder with wokwi.toml [default: the nearest above here]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,

    /// Skip the project's build command
    #[arg(long)]
    no_build: bool,

    /// Also erase what the firmware has stored
    #[arg(long)]
    wipe: bool,

    #[command(flatten)]
    ports: Ports,
}

pub fn flash(arguments: &Arguments) -> Outcome<Exit> {
    let folder = arguments.project.as_deref().map(folder_of_project);
    let folder = folder
        .or_else(|| project::find(Path::new(".")))
        .unwrap_or(".".into());
    let path = match &arguments.file {
        Some(file) => file.clone(),
        None => {
            let mut suite = Suite::open(&folder)?;
            suite.settle()?;
            if !arguments.no_build {
                suite.project.run_build()?;
            }
            suite.project.firmware.path
        }
    };
    let firmware = Firmware::load(&path).map_err(|error| image_error(&error))?;
    let image = Arc::new(Layout::of(&firmware.to_bytes()));
    let units = arguments
        .ports
        .open(&arguments.ports.bench_file(&folder)?, None)?;
    let bars = Bars::new();
    side_by_side(units, |mut unit| {
        let bytes = bars.showing(&mut unit, |unit, progress| {
            unit.flash(&image, arguments.wipe, progress)
        })?;
        bars.remark(&flashed(&unit, bytes));
        Ok(())
    })?;
    Ok(Exit::Passed)
}
