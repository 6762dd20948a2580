//! Where each framework's projects keep the files that go onto the device.

use std::path::Path;

use serde_json::json;
use shakedown_sim::Firmware;

use super::frameworks::{Framework, Layout, files_in};
use crate::devices::storage::Storage;
use crate::diagnostics::Named;
use crate::host::files;
use crate::project::Project;

pub enum DeviceFiles {
    Folder(&'static str),
    /// They lie in the project's own folder, beside what does not belong on the device.
    Some(Vec<String>),
}

impl DeviceFiles {
    /// Only its image shows that a project is MicroPython's.
    pub fn find(folder: &Path, layout: &mut Layout) -> Option<Self> {
        let flash = Firmware::load(&layout.firmware).ok()?.to_bytes();
        let storage = Storage::of(&flash);
        storage.for_files("").ok()?;
        if matches!(
            layout.framework,
            Framework::Arduino | Framework::PlatformIo(..)
        ) {
            return folder.join("data").is_dir().then_some(Self::Folder("data"));
        }
        storage.is_micropython().then_some(())?;
        layout.framework = Framework::MicroPython;
        if !files_in(&folder.join("src"), ".py").is_empty() {
            return Some(Self::Folder("src"));
        }
        let library = Some(folder.join("lib")).filter(|it| it.is_dir());
        let paths = files_in(folder, ".py").into_iter().chain(library);
        let names = Vec::from_iter(paths.map(|it| files::name(&it)));
        (!names.is_empty()).then_some(Self::Some(names))
    }

    /// Returns the same as lines of the project file.
    pub fn add_to(self, project: &mut Project) -> String {
        let at = |name: &str| Named::unplaced(project.folder.join(name));
        let lines = match self {
            Self::Folder(name) => {
                project.contents.add_files(at(name));
                format!("files = {}\n", json!(name))
            }
            Self::Some(names) => {
                let line = |name: &String| format!("files.{0} = {0}\n", json!(name));
                (names.iter())
                    .for_each(|name| project.contents.add_files_at(name.clone(), at(name)));
                names.iter().map(line).collect()
            }
        };
        format!("# Goes into the device's file system.\n{lines}")
    }
}
