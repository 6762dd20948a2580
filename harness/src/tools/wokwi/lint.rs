//! wokwi-cli's `lint`.

use std::path::PathBuf;

use crate::diagnostics::{Exit, Findings, Named, Outcome, counted};
use crate::host::terminal;
use crate::project::{self, Diagrams, Project};

pub struct LintOptions {
    pub path: PathBuf,
    pub ignore_warnings: bool,
    pub warnings_as_errors: bool,
}

pub fn lint(options: &LintOptions) -> Outcome<u8> {
    let mut path = options.path.clone();
    if path.is_dir() {
        path.push(project::DIAGRAM);
    }
    let mut findings = Findings::default();
    let project = Project::load(&path.with_file_name(""), &mut Findings::default());
    let parts = project.map(|it| it.parts).unwrap_or_default();
    let diagram = Diagrams::surveying().load(&Named::unplaced(path), &parts, &mut findings);
    findings.keep(diagram);
    let errors = findings.errors();
    let mut issues = findings.take();
    issues.retain(|issue| !(options.ignore_warnings && issue.is_warning()));
    if issues.is_empty() {
        terminal::say("No issues found");
        return Ok(Exit::Passed as u8);
    }
    terminal::diagnostics(&issues);
    let warnings = counted(issues.len() - errors, "warning");
    terminal::say(&format!("Found {}, {warnings}", counted(errors, "error")));
    Ok(u8::from(errors > 0 || options.warnings_as_errors))
}
