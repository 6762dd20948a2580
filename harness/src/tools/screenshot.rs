//! `shakedown screenshot`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use shakedown_sim::Diagram;

use crate::devices::Role;
use crate::diagnostics::{
    Diagnostic, Exit, Findings, Named, Outcome, Problem, Stop, listed, shown,
};
use crate::host::{Cancel, files, terminal};
use crate::input::duration;
use crate::project::{self, Diagrams, Project};
use crate::screen::picture::Picture;
use crate::testbed::{Operation, Pattern, Poll};
use crate::tools::shared::{Preview, Suite, displays, folder_of_project, results};

const POLL: Poll = Poll::Every(Duration::from_millis(20));
/// Long enough for the pauses in a firmware's first drawing, and shorter than a blinking cursor's.
const SETTLE: Duration = Duration::from_millis(300);

pub struct Options {
    pub file: Option<PathBuf>,
    pub out: PathBuf,
    pub part: Option<String>,
    pub wait_text: Option<String>,
    pub wait_serial: Option<String>,
    pub at: Option<Duration>,
    pub timeout: Duration,
    pub scale: u32,
    pub diagram: Option<PathBuf>,
    pub project: Option<PathBuf>,
    pub target: Option<String>,
    pub seed: u64,
    pub no_build: bool,
}

pub fn screenshot(options: &Options, cancel: &Cancel) -> Outcome<Exit> {
    let mut outputs = files::Outputs::default();
    outputs.claim("--out", &options.out, &results::PNG)?;
    let mut suite = options.open()?;
    let diagram = (suite.diagrams).load(
        &suite.project.diagram,
        &suite.project.parts,
        &mut suite.findings,
    )?;
    suite.settle()?;
    let part = options.display(&diagram)?;
    if options.file.is_none() && !options.no_build {
        suite.project.run_builds([], cancel)?;
    }
    let mut preview = Preview::start(&suite.project, &diagram, options.seed, cancel)?;
    let mut board = preview.operation().with_timeout(options.timeout);
    match options.at {
        Some(time) => board.pass(time)?,
        None => options.wait(&mut board, &part)?,
    }
    let picture = enlarged(&board.device().screen(&part)?, options.scale);
    files::write(&options.out, &picture.to_png())?;
    terminal::remark(&format!(
        "saved {}: `{part}`, {}x{}, at {} of virtual time",
        shown(&options.out),
        picture.width,
        picture.height,
        duration::show(board.now())
    ));
    Ok(Exit::Passed)
}

impl Options {
    /// An image with a diagram of its own has nothing to do with a project that it happens to lie in.
    fn open(&self) -> Outcome<Suite> {
        let diagram = self.diagram.clone();
        let is_complete = self.file.is_some() && diagram.is_some();
        let nearest = || project::find(Path::new(".")).filter(|_| !is_complete);
        let folder = self.project.as_deref().map(folder_of_project);
        let mut suite = match (folder.or_else(nearest), &self.file) {
            (None, Some(file)) => Suite {
                project: Project::around(Path::new("."), &Named::unplaced(file)),
                findings: Findings::default(),
                diagrams: Diagrams::default(),
            },
            (folder, _) => Suite::open_for(
                &folder.unwrap_or_else(|| ".".into()),
                self.target.as_deref(),
            )?,
        };
        let project = &mut suite.project;
        if let Some(file) = &self.file {
            (project.firmware, project.elf) = (Named::unplaced(file), None);
        }
        match diagram {
            Some(file) => project.diagram = Named::unplaced(file),
            None if !project.diagram.path.exists() => {
                let missing = shown(&project.diagram.path);
                let error = Diagnostic::new(format!("there is no {missing}"));
                let help = "name the diagram that wires the display with --diagram";
                return Err(error.help(help).into());
            }
            None => {}
        }
        Ok(suite)
    }

    fn display(&self, diagram: &Diagram) -> Result<String, Diagnostic> {
        let ids: Vec<_> = displays(diagram).iter().map(|part| &part.id).collect();
        let shows_pictures = |id: &String| {
            let part = diagram.parts().iter().find(|part| part.id == *id);
            part.is_some_and(|part| matches!(part.role, Role::Display { .. } | Role::Lights { .. }))
        };
        match (&self.part, &ids[..]) {
            (Some(id), _) if shows_pictures(id) => Ok(id.clone()),
            (Some(id), _) => {
                Err(Diagnostic::new(format!("the diagram has no display `{id}`")).suggest(id, &ids))
            }
            (None, [only]) => Ok((*only).clone()),
            (None, []) => Err(
                Diagnostic::new("the diagram has no display that is simulated")
                    .help("docs/parts.md lists the displays"),
            ),
            (None, _) => Err(Diagnostic::new("the diagram has more than one display")
                .help(format!("add --part, one of {}", listed(&ids)))),
        }
    }

    fn wait(&self, board: &mut Operation, part: &str) -> Outcome {
        if let Some(text) = &self.wait_serial {
            let pattern = Pattern::from(text.as_str());
            self.until(
                board,
                &format!("the console did not print {pattern}"),
                |board| board.once().wait_serial(&pattern, false).map(drop),
            )?;
        }
        if let Some(text) = &self.wait_text {
            // It may be gone a moment later, so the screen does not get to settle.
            let texts = [(Pattern::from(text.as_str()), part)];
            return self.until(board, &format!("`{part}` did not show {text:?}"), |board| {
                board.once().wait_for_texts(&texts, true)
            });
        }
        if self.wait_serial.is_none() {
            self.until(board, &format!("nothing was drawn on `{part}`"), |board| {
                require_drawing(board, part)
            })?;
        }
        self.settle(board, part)
    }

    /// The time-out counts from power-on.
    fn poll(&self, board: &mut Operation, check: impl FnMut(&mut Operation) -> Outcome) -> Outcome {
        board.wait_up_to(self.timeout.saturating_sub(board.now()), POLL, check)
    }

    fn until(
        &self,
        board: &mut Operation,
        missing: &str,
        check: impl FnMut(&mut Operation) -> Outcome,
    ) -> Outcome {
        match self.poll(board, check) {
            Err(Stop::Unmet(_)) => {
                let limit = duration::show(self.timeout);
                let problem = Problem::new(format!("timed out after {limit}: {missing}"));
                let help = "check the wiring, raise --timeout, or take it as it is with --at";
                Err(Stop::Failed(
                    board
                        .testbed
                        .rig
                        .explain_hang(0, problem)
                        .with("help", help),
                ))
            }
            other => other,
        }
    }

    fn settle(&self, board: &mut Operation, part: &str) -> Outcome {
        let (mut picture, mut since) = (board.device().screen(part)?, board.now());
        let settled = self.poll(board, |board| {
            let latest = board.device().screen(part)?;
            if latest != picture {
                (picture, since) = (latest, board.now());
            }
            let is_blank = picture.only_color().is_some() && self.wait_serial.is_none();
            require(board.now() >= since + SETTLE && !is_blank)
        });
        let Err(Stop::Unmet(_)) = settled else {
            return settled;
        };
        let warning = Diagnostic::new(format!("`{part}` never stood still"));
        terminal::diagnostics(&[warning.help("choose the instant with --at").warning()]);
        Ok(())
    }
}

/// A display is blank, or a driver's one colour, until the firmware draws on it.
fn require_drawing(board: &mut Operation, part: &str) -> Outcome {
    require(match board.device().screen_text(part) {
        Some(rows) => rows.iter().any(|row| !row.trim().is_empty()),
        None => board.device().screen(part)?.only_color().is_none(),
    })
}

fn require(holds: bool) -> Outcome {
    if holds {
        Ok(())
    } else {
        Problem::default().unmet()
    }
}

fn enlarged(picture: &Picture, scale: u32) -> Picture {
    let (width, height) = (picture.width * scale, picture.height * scale);
    let row = |y| (0..width).map(move |x| picture.at(x / scale, y / scale));
    Picture {
        width,
        height,
        pixels: (0..height).flat_map(row).collect(),
        depth: picture.depth,
    }
}
