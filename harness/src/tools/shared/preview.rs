//! One board with its project's server, run outside any scenario to see what it does.

use std::sync::Arc;
use std::time::Duration;

use shakedown_sim::Diagram;

use crate::devices::{CrashKind, Entry, PartInfo, Role, Simulator};
use crate::diagnostics::{Outcome, Stop};
use crate::host::Cancel;
use crate::project::{Hardware, Images, Project};
use crate::testbed::{BoardConfig, Operation, RunPolicy, Setup, Testbed, Topology};

pub struct Preview {
    pub testbed: Testbed,
    pub observer: Observer,
}

/// Ends an operation at the first crash.
#[derive(Default)]
pub struct Observer {
    /// If set, it gets the console's finished lines.
    pub lines: Option<Vec<String>>,
    pub crash: Option<CrashKind>,
}

impl RunPolicy for Observer {
    fn advance(&mut self, testbed: &mut Testbed, until: Duration, watch: Option<usize>) -> Outcome {
        let crashes = testbed.run_boards(until, watch)?;
        for (.., entry) in testbed.log.drain(..) {
            if let (Entry::Console(line), Some(lines)) = (entry, &mut self.lines) {
                lines.push(line);
            }
        }
        let Some((board, crash)) = crashes.iter().find(|(_, crash)| crash.is_fault()) else {
            return Ok(());
        };
        self.crash = Some(crash.kind);
        Err(Stop::Failed(
            testbed
                .rig
                .explain_crash(*board, crash)
                .hiding(&testbed.rig.secrets),
        ))
    }
}

impl Preview {
    pub fn start(
        project: &Project,
        diagram: &Diagram,
        seed: u64,
        cancel: &Cancel,
    ) -> Outcome<Self> {
        let mut images = Images::default();
        let boards = [BoardConfig::only(Hardware {
            target: project.selected.clone(),
            firmware: project.firmware.clone(),
            elf: project.elf.clone().filter(|it| it.path.exists()),
            contents: project.contents.clone(),
            diagram: Arc::new(diagram.clone()),
            parts: project.parts_in(diagram),
        })];
        images.load_for(&boards[0].hardware)?;
        let setup = Setup::new(project, &images, Simulator::with_seed(seed), cancel);
        let topology = Topology::of(&boards);
        let testbed = setup.start(setup.launch(topology)?, topology, Default::default())?;
        let observer = Observer::default();
        Ok(Self { testbed, observer })
    }

    pub fn operation(&mut self) -> Operation<'_> {
        Operation::new(&mut self.testbed, 0).under(&mut self.observer)
    }
}

/// The diagram's displays; if it draws none, its arrays of LEDs.
pub fn displays(diagram: &Diagram) -> Vec<&PartInfo> {
    let all = |fits: fn(&Role) -> bool| -> Vec<_> {
        let drawn = diagram.parts().iter().filter(|part| !part.on_board);
        drawn.filter(|part| fits(&part.role)).collect()
    };
    Some(all(|role| matches!(role, Role::Display { .. })))
        .filter(|real| !real.is_empty())
        .unwrap_or_else(|| all(|role| matches!(role, Role::Lights { .. })))
}
