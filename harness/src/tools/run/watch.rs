//! `run --watch`: runs again whenever a file changes.
//!
//! Files are polled. That needs nothing of the system, and also works on network drives and in
//! containers, where notifications get lost.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use crate::diagnostics::{Diagnostic, Exit, Findings, Named, Outcome, absolute, counted, shown};
use crate::host::{Cancel, files, terminal};
use crate::project::Project;
use crate::scenario::discover;
use crate::tools::shared::Location;

const POLL: Duration = Duration::from_millis(200);
const TOOL_FOLDERS: [&str; 5] = [
    "target",
    "build",
    "node_modules",
    "managed_components",
    "__pycache__",
];
/// Files by which a build marks its folder, whatever that is called.
const TOOL_MARKS: [&str; 3] = ["CACHEDIR.TAG", "CMakeCache.txt", "flasher_args.json"];
/// Pending snapshots, and editors' copies.
const IGNORED_ENDINGS: [&str; 6] = [".new.png", ".diff.png", ".snap.new", "~", "#", ".swp"];
/// What a run or its build writes among the sources.
const WRITTEN_ENDINGS: [&str; 6] = [".png", ".snap", ".lock", ".log", ".db", "sdkconfig"];
/// A file that changes during so many runs in a row is taken to be written by them.
const RUNS_TO_TELL: u32 = 3;

/// When each file was last written, and its length.
type Stamps = BTreeMap<PathBuf, (Option<SystemTime>, u64)>;

/// `further` paths are watched too. `outputs` are the files and folders that `run` is told to write.
pub fn watch(
    further: &[PathBuf],
    location: &Location,
    outputs: &[&PathBuf],
    builds: bool,
    cancel: &Cancel,
    run: impl Fn() -> Outcome<Exit>,
) -> Outcome<Exit> {
    let folder = location.project_folder()?;
    // With no project there is nothing to wait for.
    if !folder.join(crate::project::FILE_NAME).exists() {
        return run();
    }
    if let Some(path) = further.iter().find(|path| !path.exists()) {
        let message = format!("there is no file or folder {} to watch", shown(path));
        return Err(Diagnostic::new(message).into());
    }
    let named = location.paths.iter().chain(further);
    let mut watcher = Watcher {
        roots: named.chain([&folder]).map(|path| absolute(path)).collect(),
        outputs: outputs.iter().map(|path| absolute(path)).collect(),
        ..Watcher::default()
    };
    loop {
        // What is wrong with the project file, the run will say.
        if let Ok(project) = Project::load(&folder, &mut Findings::default()) {
            let targets = project
                .targets
                .iter()
                .map(|it| images(&it.firmware, &it.elf));
            watcher.images = targets
                .chain([images(&project.firmware, &project.elf)])
                .flatten()
                .chain(
                    project
                        .parts
                        .iter()
                        .filter_map(|it| Some(absolute(&it.program.as_ref()?.path))),
                )
                .collect();
            watcher.add_linked(&discover(&project, &location.paths).unwrap_or_default());
            watcher.builds_images = builds
                && (project.build.is_some() || project.targets.iter().any(|it| it.build.is_some()));
        }
        let before = watcher.stamps();
        let exit = run().unwrap_or_else(terminal::explain);
        files::check_stdout()?;
        cancel.check()?;
        let after = watcher.stamps();
        let mut changed = watcher.edited_meanwhile(&before, &after);
        if changed.is_empty() {
            let verdict = match exit {
                Exit::Passed => "passed",
                _ => "failed",
            };
            terminal::remark(&format!("\n{verdict}; watching for changes (Ctrl-C ends)"));
            changed = watcher.wait(&after, cancel)?;
        }
        let mut names: Vec<_> = changed.iter().take(1).map(|path| shown(path)).collect();
        names.extend((changed.len() > 1).then(|| counted(changed.len() - 1, "other file")));
        terminal::remark(&format!("\n{} changed\n", names.join(" and ")));
    }
}

/// The firmware and its ELF; beside ESP-IDF's list of files, which rarely changes, the application.
fn images(firmware: &Named, elf: &Option<Named>) -> Vec<PathBuf> {
    let firmware = absolute(&firmware.path);
    let mut images = Vec::new();
    if firmware.extension().is_some_and(|ending| ending == "json") {
        images = files::walk(&firmware.with_file_name(""), &|_| false).unwrap_or_default();
        images.retain(|file| file.extension().is_some_and(|ending| ending == "bin"));
    }
    images.extend(elf.iter().map(|elf| absolute(&elf.path)));
    images.push(firmware);
    images
}

#[derive(Default)]
struct Watcher {
    roots: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
    images: Vec<PathBuf>,
    builds_images: bool,
    /// The files that changed during the last run, and during how many runs in a row.
    restless: BTreeMap<PathBuf, u32>,
}

impl Watcher {
    /// Of the links to folders, only those that lead to scenarios are followed.
    fn add_linked(&mut self, scenarios: &[PathBuf]) {
        for folder in scenarios.iter().flat_map(|it| it.ancestors().skip(1)) {
            let is_inside = self.roots.iter().any(|root| folder.starts_with(root));
            if is_inside && folder.is_symlink() && !self.roots.iter().any(|root| root == folder) {
                self.roots.push(folder.to_owned());
            }
        }
    }

    fn stamps(&self) -> Stamps {
        let mut stamps = Stamps::new();
        for root in self.roots.iter().chain(&self.images) {
            self.stamp(root, &mut stamps);
        }
        stamps
    }

    /// What cannot be read is passed over: files come and go while an editor or git is at work.
    fn stamp(&self, path: &Path, stamps: &mut Stamps) {
        let Ok(entries) = fs::read_dir(path) else {
            if let Ok(file) = fs::metadata(path) {
                stamps.insert(path.to_owned(), (file.modified().ok(), file.len()));
            }
            return;
        };
        for entry in entries.flatten() {
            let (path, name) = (entry.path(), files::name(&entry.path()));
            let is_hidden = name.starts_with('.') && name != ".cargo";
            let is_ignored = if path.is_dir() {
                path.is_symlink()
                    || TOOL_FOLDERS.contains(&name.as_str())
                    || TOOL_MARKS.iter().any(|mark| path.join(mark).exists())
            } else {
                has_ending(&path, &IGNORED_ENDINGS)
            };
            if !(is_hidden || is_ignored || self.outputs.contains(&path)) {
                self.stamp(&path, stamps);
            }
        }
    }

    /// What someone saved during a run, as far as that can be told from what the run wrote.
    fn edited_meanwhile(&mut self, before: &Stamps, after: &Stamps) -> BTreeSet<PathBuf> {
        let mut changed = differences(before, after);
        changed.retain(|path| {
            let is_built = self.builds_images && self.images.contains(path);
            !is_built && !has_ending(path, &WRITTEN_ENDINGS)
        });
        let runs = |path| self.restless.get(path).map_or(1, |runs| runs + 1);
        let restless = changed.iter().map(|path| (path.clone(), runs(path)));
        self.restless = restless.collect();
        for (path, _) in (self.restless.iter()).filter(|(_, runs)| **runs == RUNS_TO_TELL) {
            let message = format!("{} changes during every run", shown(path));
            let warning = Diagnostic::new(message).note("now only a change between runs counts");
            terminal::diagnostics(&[warning.warning()]);
        }
        changed.retain(|path| self.restless[path] < RUNS_TO_TELL);
        changed
    }

    /// Waits for a change, and then for its end: a checkout or a linker takes a while.
    fn wait(&self, before: &Stamps, cancel: &Cancel) -> Outcome<BTreeSet<PathBuf>> {
        let mut last = before.clone();
        loop {
            thread::sleep(POLL);
            cancel.check()?;
            let now = self.stamps();
            if now == last && now != *before {
                return Ok(differences(before, &now));
            }
            last = now;
        }
    }
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    let name = files::name(path);
    endings.iter().any(|ending| name.ends_with(ending))
}

fn differences(before: &Stamps, after: &Stamps) -> BTreeSet<PathBuf> {
    let paths = before.keys().chain(after.keys());
    let changed = paths.filter(|path| before.get(*path) != after.get(*path));
    changed.cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names that count as edited, of those written during a run.
    fn edited(watcher: &mut Watcher, written: &[&str]) -> Vec<String> {
        let before = watcher.stamps();
        for name in written {
            let path = watcher.roots[0].join(name);
            let longer = fs::read_to_string(&path).unwrap_or_default() + "x";
            files::write(&path, longer.as_bytes()).unwrap();
        }
        let changed = watcher.edited_meanwhile(&before, &watcher.stamps());
        changed.iter().map(|path| files::name(path)).collect()
    }

    #[cfg(unix)]
    #[test]
    fn a_linked_folder_is_watched_if_it_has_scenarios() {
        let [folder, elsewhere] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(&elsewhere, folder.path().join("shared")).unwrap();
        let mut watcher = Watcher {
            roots: vec![folder.path().to_owned()],
            ..Watcher::default()
        };
        assert!(edited(&mut watcher, &["shared/a.yaml"]).is_empty());
        watcher.add_linked(&[folder.path().join("shared/a.yaml")]);
        assert_eq!(edited(&mut watcher, &["shared/a.yaml"]), ["a.yaml"]);
    }

    #[test]
    fn what_a_run_writes_starts_no_other_but_what_is_saved_meanwhile_does() {
        let folder = tempfile::tempdir().unwrap();
        let mut watcher = Watcher {
            roots: vec![folder.path().to_owned()],
            outputs: vec![folder.path().join("report")],
            images: vec![folder.path().join("build/app.elf")],
            builds_images: true,
            ..Watcher::default()
        };
        let written = [
            "target/a.o",
            "out/CMakeCache.txt",
            ".git/index",
            "report/index.html",
            "snapshots/a/b.new.png",
            "Cargo.lock",
            "build/app.elf",
            "src/main.rs",
        ];
        assert_eq!(edited(&mut watcher, &written), ["main.rs"]);
        watcher.builds_images = false;
        assert_eq!(edited(&mut watcher, &["build/app.elf"]), ["app.elf"]);

        let reruns = [(); 4].map(|()| edited(&mut watcher, &["version.h"]).len());
        assert_eq!(reruns, [1, 1, 0, 0]);
    }
}
