//! Starts a testbed for a user's own test.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use shakedown_sim::Engine;

use super::snapshot::{self, Mode};
use super::{BoardConfig, Error, Kind, On, Operation, Result, Settings, Setup, Testbed, Topology};
use crate::devices::Simulator;
use crate::devices::serial::{Allocation, BenchFile, Equipment, Pool, Requirement, Unit, Usage};
use crate::diagnostics::{Diagnostic, Findings, Named, Outcome, absolute};
use crate::host::Cancel;
use crate::input::{limits, values};
use crate::project::{Diagrams, Images, Project};
use crate::{lock, project};

/// The projects that this process has built. Tests run side by side, and must share one build.
static BUILT: Mutex<BTreeSet<(PathBuf, Vec<String>)>> = Mutex::new(BTreeSet::new());

/// Describes a [`Testbed`]. Paths are relative to the working folder, which under `cargo test` is
/// that of the package.
#[derive(Clone)]
#[must_use]
pub struct Builder {
    project: PathBuf,
    boards: Vec<BoardOptions>,
    wires: Vec<[String; 2]>,
    simulator: Simulator,
    builds: bool,
    snapshots: PathBuf,
    updates_snapshots: bool,
    start_time: Option<SystemTime>,
    bench: Option<PathBuf>,
    cancel: Cancel,
}

/// One board of a [`Builder`]. A name converts into it, for a board as the project describes it.
#[derive(Clone, Default)]
#[must_use]
pub struct BoardOptions {
    name: String,
    target: Option<String>,
    firmware: Option<Named>,
    elf: Option<Named>,
    diagram: Option<Named>,
    files: Vec<Named>,
    partitions: BTreeMap<String, Named>,
    sd_card: Option<Named>,
    settings: BTreeMap<String, String>,
    on: Option<On>,
}

impl From<&str> for BoardOptions {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl BoardOptions {
    /// With the project's firmware and diagram.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..Self::default()
        }
    }

    /// One of the project's `[shakedown.targets]`.
    pub fn target(mut self, name: &str) -> Self {
        self.target = Some(name.to_owned());
        self
    }

    /// Its own image.
    pub fn firmware(mut self, path: impl Into<PathBuf>) -> Self {
        self.firmware = Some(Named::unplaced(path.into()));
        self
    }

    /// Where its backtraces get function names.
    pub fn elf(mut self, path: impl Into<PathBuf>) -> Self {
        self.elf = Some(Named::unplaced(path.into()));
        self
    }

    /// Its own wiring.
    pub fn diagram(mut self, path: impl Into<PathBuf>) -> Self {
        self.diagram = Some(Named::unplaced(path.into()));
        self
    }

    /// Adds a file, or a folder's contents, to its file system.
    pub fn files(mut self, path: impl Into<PathBuf>) -> Self {
        self.files.push(Named::unplaced(path.into()));
        self
    }

    /// Fills a partition from a folder, an NVS CSV file or a binary.
    pub fn partition(mut self, label: &str, path: impl Into<PathBuf>) -> Self {
        (self.partitions).insert(label.to_owned(), Named::unplaced(path.into()));
        self
    }

    /// A folder or a disk image for its SD card.
    pub fn sd_card(mut self, path: impl Into<PathBuf>) -> Self {
        self.sd_card = Some(Named::unplaced(path.into()));
        self
    }

    /// Handed to the firmware through its probe, at the start.
    pub fn setting(mut self, name: &str, value: &str) -> Self {
        self.settings.insert(name.to_owned(), value.to_owned());
        self
    }

    /// Keeps it simulated, though there is a [bench](Builder::bench).
    pub fn simulated(mut self) -> Self {
        self.on = Some(On::Sim);
        self
    }
}

impl Testbed {
    /// For the project whose `wokwi.toml` is in this folder.
    pub fn builder(project: impl AsRef<Path>) -> Builder {
        Builder {
            project: absolute(project.as_ref()),
            boards: Vec::new(),
            wires: Vec::new(),
            simulator: Simulator::default(),
            builds: true,
            snapshots: Path::new("tests").join(snapshot::FOLDER),
            updates_snapshots: false,
            start_time: None,
            bench: None,
            cancel: Cancel::default(),
        }
    }
}

impl Builder {
    /// Adds a board. Without any, there is one named `"board"`.
    pub fn board(mut self, board: impl Into<BoardOptions>) -> Self {
        self.boards.push(board.into());
        self
    }

    /// Joins pins of two boards, such as `"jan:4"` and `"ada:5"`.
    pub fn wire(mut self, from: &str, to: &str) -> Self {
        self.wires.push([from, to].map(String::from));
        self
    }

    /// Decides everything random. Default: 1.
    pub fn seed(mut self, seed: u64) -> Self {
        self.simulator.seed = seed;
        self
    }

    /// How instructions are run. It changes only the speed.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.simulator.engine = engine;
        self
    }

    /// Skips the project's `build` command, which otherwise runs once in each process.
    pub fn no_build(mut self) -> Self {
        self.builds = false;
        self
    }

    /// The folder of the accepted snapshots. Default: `tests/snapshots`.
    pub fn snapshots(mut self, folder: impl Into<PathBuf>) -> Self {
        self.snapshots = folder.into();
        self
    }

    /// The date at power-on, for NTP, `Date` and clock parts: from 1970 to 2099. Default: the
    /// project's.
    pub fn start_time(mut self, date: SystemTime) -> Self {
        self.start_time = Some(date);
        self
    }

    /// Accepts each snapshot that is missing or differs.
    pub fn update_snapshots(mut self, updates: bool) -> Self {
        self.updates_snapshots = updates;
        self
    }

    /// Makes the boards physical units of this bench file. Each is flashed, and gets its own flash
    /// back when the testbed is dropped.
    pub fn bench(mut self, file: impl Into<PathBuf>) -> Self {
        self.bench = Some(file.into());
        self
    }

    /// Lets another thread stop the testbed.
    pub fn cancel(mut self, cancel: &Cancel) -> Self {
        self.cancel = cancel.clone();
        self
    }

    /// Starts the server, and switches the boards on.
    #[track_caller]
    pub fn start(&self) -> Result<Testbed> {
        let mut testbed = Error::located(self.power_on().map_err(Error::from))?;
        Operation::new(&mut testbed, 0).call(Kind::Other, |it| it.send_settings())?;
        Ok(testbed)
    }

    fn power_on(&self) -> Outcome<Testbed> {
        let mut findings = Findings::default();
        let project = Project::load(&self.project, &mut findings).map_err(|error| {
            match self.project.join(project::FILE_NAME).exists() {
                true => error,
                false => error.help("give `Testbed::builder` the folder that has this file"),
            }
        })?;
        let boards = self.boards(&project, &mut findings)?;
        findings.check()?;
        (findings.take().iter()).for_each(|warning| eprintln!("{}", warning.render(false)));
        let end = |text: &String| super::wire_end(text, &boards);
        let wires = (self.wires.iter()).map(|[from, to]| super::wire([end(from)?, end(to)?]));
        let topology = Topology {
            boards: &boards,
            wires: &wires.collect::<std::result::Result<Vec<_>, _>>()?,
            capture: None,
            start_time: self.start_time.map(values::since_1970).transpose()?,
        };
        self.build(&project, &boards)?;
        let mut images = Images::default();
        for BoardConfig { hardware, .. } in &boards {
            images.load_for(hardware)?;
        }
        let mut setup = Setup::new(&project, &images, self.simulator, &self.cancel);
        let units = self.claim_units(&mut setup, topology)?;
        let mut testbed = setup.start(setup.launch(topology)?, topology, units)?;
        testbed.client = super::Client::Rust;
        testbed.snapshots.folder.clone_from(&self.snapshots);
        if self.updates_snapshots {
            testbed.snapshots.mode = Mode::Update;
        }
        Ok(testbed)
    }

    fn boards(&self, project: &Project, findings: &mut Findings) -> Outcome<Vec<BoardConfig>> {
        let only = Vec::from_iter(self.boards.is_empty().then_some(BoardConfig::DEFAULT_NAME));
        let all = (self.boards.iter().cloned()).chain(only.into_iter().map(BoardOptions::new));
        (limits::BOARDS.check(self.boards.len())).map_err(Diagnostic::new)?;
        let (mut diagrams, mut boards) = (Diagrams::default(), Vec::<BoardConfig>::new());
        for own in all {
            if boards.iter().any(|other| other.name == own.name) {
                return Err(Diagnostic::new(format!("two boards are named `{}`", own.name)).into());
            }
            let target = (own.target).map(|name| project.target(&name, Diagnostic::new));
            let files = [own.firmware, own.elf, own.diagram];
            let settings = Some(own.settings).filter(|pairs| !pairs.is_empty());
            let mut hardware =
                project.hardware(files, target.transpose()?, &mut diagrams, findings)?;
            let contents = &mut hardware.contents;
            own.files.into_iter().for_each(|it| contents.add_files(it));
            (own.partitions.into_iter()).for_each(|(label, it)| contents.set_partition(&label, it));
            own.sd_card.into_iter().for_each(|it| contents.set_card(it));
            boards.push(BoardConfig {
                name: own.name,
                hardware,
                settings: settings.map(|it| Settings::new(it, None)).transpose()?,
                on: own.on,
            });
        }
        Ok(boards)
    }

    fn build(&self, project: &Project, boards: &[BoardConfig]) -> Outcome {
        let mut built = lock(&BUILT);
        for words in project.builds(boards.iter().map(|board| &board.hardware)) {
            let build = (self.project.clone(), words.to_vec());
            if self.builds && !built.contains(&build) {
                project.run_build(words, &self.cancel)?;
                built.insert(build);
            }
        }
        Ok(())
    }

    fn claim_units(&self, setup: &mut Setup, topology: Topology) -> Outcome<Allocation> {
        let is_physical = |board: &BoardConfig| self.bench.is_some() && board.on.is_none();
        let physical = Vec::from_iter(topology.boards.iter().filter(|it| is_physical(it)));
        if physical.is_empty() {
            return Ok(Allocation::default());
        }
        if !topology.wires.is_empty() {
            return Err(Diagnostic::new("only simulated boards can be wired together").into());
        }
        let (project, count) = (setup.project, physical.len());
        let bench = BenchFile::load(self.bench.as_deref(), &project.folder)?;
        let units = Unit::open_all(&bench, &[], Some(count), &self.cancel, &|_| {})?;
        let usage = Usage {
            flashes: true,
            mixes: false,
            rules: project.wipe_rules.clone(),
        };
        let pool = Pool::new(units, &bench, (None, &project.services), usage)?;
        let images = physical.iter().map(|BoardConfig { hardware, .. }| {
            pool.layout(&hardware.key(), &setup.images.board(hardware).firmware)
        });
        project.wipe_rules.check_labels(&Vec::from_iter(images))?;
        setup.pool = Some(Arc::clone(&pool));
        // What a test will do is not known, so it gets the best units that there are enough of.
        let with = |(power_switch, fixture)| {
            let equipment = Equipment {
                power_switch,
                fixture,
                buttons_and_leds: false,
            };
            let require = |board: &BoardConfig| {
                is_physical(board).then(|| Requirement {
                    chip: board.hardware.diagram.chip(),
                    equipment,
                })
            };
            Vec::from_iter(topology.boards.iter().map(require))
        };
        let mut better = [(true, true), (false, true), (true, false)]
            .into_iter()
            .map(with);
        pool.allocate(
            &better
                .find(|it| pool.can_serve(it))
                .unwrap_or_else(|| with((false, false))),
        )
    }
}
