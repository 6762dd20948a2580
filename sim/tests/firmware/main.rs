//! Real firmware on simulated boards. `cargo xtask test` builds it first.
//! `FIXTURE_CHIP` names another chip than the ESP32-C3, as the chores for those chips do.

mod between_boards;
mod boot;
mod flash;
mod i2c;
mod meter;
mod network;
mod phone;
mod saved;
mod sleep;
mod talk;
mod threads;
mod waits;
mod wifi;
mod wires;

use std::path::{Path, PathBuf};
use std::time::Duration;

use shakedown_sim::{BoardSpec, Chip, Diagram, Event, EventKind, Firmware, Network, World};

const TIMEOUT: Duration = Duration::from_secs(20);

fn chip() -> Chip {
    let name = std::env::var("FIXTURE_CHIP");
    name.map_or(Chip::Esp32c3, |name| {
        Chip::from_name(&name).expect("a chip's name")
    })
}

fn image(name: &str) -> PathBuf {
    let folder = if chip() == Chip::Esp32c3 {
        "."
    } else {
        chip().name()
    };
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../build/{folder}/{name}.elf"));
    assert!(
        path.exists(),
        "run `cargo xtask firmware --chip {} {name}` first",
        chip().name()
    );
    path
}

fn bare(name: &str) -> BoardSpec {
    BoardSpec {
        firmware: Firmware::load(&image(name)).unwrap(),
        diagram: Diagram::bare_for(chip()),
    }
}

/// A world, and what its first board has said.
struct Bench {
    world: World,
    console: String,
    events: Vec<EventKind>,
    /// The most that one run of the world covers.
    slice: Duration,
}

impl Bench {
    fn new(board: BoardSpec, network: Network) -> Self {
        Self {
            world: World::new(1, &[board], network),
            console: String::new(),
            events: Vec::new(),
            slice: TIMEOUT,
        }
    }

    /// Runs until the console shows `text`, and returns what came up to there.
    #[track_caller]
    fn wait_for(&mut self, text: &str) -> String {
        let deadline = self.world.now() + TIMEOUT;
        loop {
            if let Some(start) = self.console.find(text) {
                return self.console.drain(..start + text.len()).collect();
            }
            assert!(
                self.world.now() < deadline,
                "no {text:?} in:\n{}",
                self.console
            );
            let until = deadline.min(self.world.now() + self.slice);
            self.world.run_until(until, Some(0)).unwrap();
            for Event { kind, .. } in self.world.board_mut(0).take_events() {
                match kind {
                    EventKind::Input | EventKind::Power { .. } => {}
                    EventKind::Console(bytes) => self.console += &String::from_utf8_lossy(&bytes),
                    other => self.events.push(other),
                }
            }
        }
    }
}
