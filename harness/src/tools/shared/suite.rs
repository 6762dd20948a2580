//! From paths to checked scenarios.

use std::collections::BTreeMap;
use std::iter::zip;
use std::path::{Path, PathBuf};

use crate::diagnostics::{Diagnostic, Findings, Outcome, shown};
use crate::host::terminal;
use crate::input::yaml::is_yaml;
use crate::project::{self, ALL_TARGETS, Diagrams, Images, Project};
use crate::scenario::{Header, Scenario, discover};

/// Scenarios, and their project.
#[derive(Default)]
pub struct Location {
    pub paths: Vec<PathBuf>,
    pub project: Option<PathBuf>,
}

impl Location {
    pub fn project_folder(&self) -> Result<PathBuf, Diagnostic> {
        if let Some(given) = &self.project {
            return Ok(folder_of_project(given));
        }
        let mut found: Vec<_> = self
            .paths
            .iter()
            .filter_map(|path| with_diagram(path).or_else(|| project::find(path)))
            .collect();
        found.dedup();
        match &found[..] {
            [] => Ok(project::find(Path::new(".")).unwrap_or_else(|| ".".into())),
            [only] => Ok(only.clone()),
            [first, second, ..] => {
                let message = format!(
                    "the scenarios belong to two projects, {} and {}",
                    shown(first),
                    shown(second)
                );
                Err(Diagnostic::new(message).help("run them apart, or choose one with --project"))
            }
        }
    }
}

/// A folder that is meant as a project even if it lacks the project file: it has a diagram, and no
/// scenario that could be another project's.
fn with_diagram(folder: &Path) -> Option<PathBuf> {
    let files = crate::host::files::walk(folder, &|_| false).ok()?;
    let is_project =
        folder.join(project::DIAGRAM).exists() && !files.iter().any(|file| is_yaml(file));
    is_project.then(|| crate::diagnostics::absolute(folder))
}

/// Takes the project file's own path as well as its folder's.
pub fn folder_of_project(given: &Path) -> PathBuf {
    let whole = crate::diagnostics::absolute(given);
    match whole.parent() {
        Some(folder) if whole.ends_with(project::FILE_NAME) => folder.to_owned(),
        _ => whole,
    }
}

pub struct Suite {
    pub project: Project,
    pub findings: Findings,
    pub diagrams: Diagrams,
}

impl Suite {
    pub fn open(folder: &Path) -> Outcome<Self> {
        let mut findings = Findings::default();
        Ok(Self {
            project: Project::load(folder, &mut findings)?,
            findings,
            diagrams: Diagrams::default(),
        })
    }

    pub fn open_for(folder: &Path, target: Option<&str>) -> Outcome<Self> {
        let mut suite = Self::open(folder)?;
        target.map_or(Ok(()), |name| suite.project.select(name))?;
        Ok(suite)
    }

    /// Calls `visit` with each target of `--target` selected in turn. All begin with the project's own.
    pub fn for_targets(
        &mut self,
        target: Option<&str>,
        mut visit: impl FnMut(&mut Self),
    ) -> Outcome {
        if target.is_none_or(|name| name == ALL_TARGETS) {
            visit(self);
        }
        let names = match target {
            Some(ALL_TARGETS) => self.project.target_names(),
            _ => Vec::from_iter(target.map(String::from)),
        };
        for name in names {
            self.project.select(&name)?;
            visit(self);
        }
        Ok(())
    }

    /// Each scenario for each target, but only once for targets that give it the same boards.
    pub fn check_for(
        &mut self,
        headers: &[Header],
        target: Option<&str>,
    ) -> Outcome<Vec<Scenario>> {
        let mut by_file = BTreeMap::<PathBuf, Vec<Scenario>>::new();
        self.for_targets(target, |suite| {
            for new in suite.check(headers.to_vec()) {
                let others = by_file.entry(new.path.clone()).or_default();
                let is_alike =
                    |it: &Scenario| zip(it.hardware(), new.hardware()).all(|(a, b)| a.is_like(b));
                if !others.iter().any(is_alike) {
                    others.push(new);
                }
            }
        })?;
        Ok(by_file.into_values().flatten().collect())
    }

    pub fn headers(&mut self, paths: &[PathBuf]) -> Outcome<Vec<Header>> {
        let mut headers = Vec::new();
        for path in discover(&self.project, paths)? {
            let header = Header::read(&path, &mut self.findings);
            headers.extend(self.findings.keep(header));
        }
        Ok(headers)
    }

    pub fn check(&mut self, headers: Vec<Header>) -> Vec<Scenario> {
        let check = |header: Header| {
            let scenario = header.check(&self.project, &mut self.diagrams, &mut self.findings);
            self.findings.keep(scenario)
        };
        headers.into_iter().filter_map(check).collect()
    }

    pub fn images(&mut self, scenarios: &[Scenario]) -> Images {
        Images::of_all(
            scenarios.iter().flat_map(Scenario::hardware),
            &mut self.findings,
        )
    }

    /// Stops if there are errors so far, and otherwise prints the warnings.
    pub fn settle(&mut self) -> Outcome {
        self.findings.check()?;
        terminal::diagnostics(&self.findings.take());
        Ok(())
    }
}
