//! Which files are scenarios.

use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::error::Outcome;
use crate::files;
use crate::project::{self, Project};
use crate::source::{Named, Source, absolute, shown};

const DEFAULT_FOLDER: &str = "scenarios";
const NOT_SCENARIOS: [&str; 2] = ["flows", "snapshots"];
const BUILD_OUTPUT: [&str; 4] = ["target", "build", "node_modules", "managed_components"];

/// The scenarios in `paths`, or all the project's, sorted.
pub fn discover(project: &Project, paths: &[PathBuf]) -> Outcome<Vec<PathBuf>> {
    let whole_project = [project.folder.clone()];
    let mut found = Vec::new();
    for path in if paths.is_empty() {
        &whole_project
    } else {
        paths
    } {
        if [
            project.folder.clone(),
            project.folder.join(project::FILE_NAME),
        ]
        .iter()
        .any(|whole| absolute(whole) == absolute(path))
        {
            found.extend(of_project(project)?);
        } else {
            found.extend(at(&Named::unplaced(path))?);
        }
    }
    found.iter_mut().for_each(|path| *path = absolute(path));
    found.sort();
    found.dedup();
    Ok(found)
}

fn of_project(project: &Project) -> Outcome<Vec<PathBuf>> {
    let usual = project.folder.join(DEFAULT_FOLDER);
    match &project.scenarios {
        Some(named) => at(named),
        None if usual.is_dir() => at(&Named::unplaced(usual)),
        // Wokwi's users keep scenarios anywhere, among other YAML files.
        None => {
            let enter = |folder: &Path| holds_scenarios(folder) && search_folder(folder);
            let mut files = files::walk(&project.folder, &enter)?;
            files.retain(|file| is_yaml(file) && has_steps(file));
            Ok(files)
        }
    }
}

fn at(place: &Named) -> Outcome<Vec<PathBuf>> {
    let path = &place.path;
    if path.is_dir() {
        let mut files = files::walk(path, &holds_scenarios)?;
        files.retain(|file| is_yaml(file) && holds_scenarios(&absolute(path)));
        Ok(files)
    } else if path.exists() {
        Ok(vec![path.clone()])
    } else {
        let error = Diagnostic::new(format!("there is no file or folder {}", shown(path)));
        Err(place.blame(error).into())
    }
}

/// Whether a folder inside a project may hold files that its user wrote for that project.
fn search_folder(folder: &Path) -> bool {
    !BUILD_OUTPUT.contains(&files::name(folder).as_str())
        && !folder.join(project::FILE_NAME).exists()
}

fn holds_scenarios(folder: &Path) -> bool {
    !NOT_SCENARIOS.contains(&files::name(folder).as_str())
}

pub fn is_yaml(file: &Path) -> bool {
    let name = files::name(file).to_lowercase();
    name.ends_with(".yaml") || name.ends_with(".yml")
}

/// A file that cannot be read counts, so that it is reported.
fn has_steps(file: &Path) -> bool {
    Source::read(file).map_or(true, |source| {
        source.text.lines().any(|line| line.starts_with("steps:"))
            || crate::yaml::parse(&source).is_ok_and(|root| root.get("steps").is_some())
    })
}
