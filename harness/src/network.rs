//! What a run adds to its boards' network: wires, a capture file, and ports into the firmware.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpListener};
use std::num::NonZero;
use std::path::{Component, Path, PathBuf};

use shakedown_sim::{BoardSpec, Network, World};

use crate::error::{Outcome, Problem, Stop, cause};
use crate::files::trouble;
use crate::project::Forward;
use crate::scenario::Scenario;
use crate::source::shown;

pub fn world(
    seed: u64,
    boards: &[BoardSpec],
    scenario: &Scenario,
    network: Network,
) -> Outcome<World> {
    let world = World::wired(seed, boards, &scenario.wires, network);
    let world = world.map_err(|error| Stop::Failed(Problem::new(error.to_string())))?;
    let mut world = world.with_engine(crate::engine::chosen());
    if let Some(path) = &scenario.capture {
        capture(&mut world, path)?;
    }
    Ok(world)
}

pub fn capture(world: &mut World, path: &Path) -> Outcome {
    let folder = path.parent().unwrap_or(Path::new(""));
    let file = fs::create_dir_all(folder).and_then(|()| File::create(path));
    let started = file.and_then(|file| world.capture(file));
    started.map_err(|error| trouble("write", path, &error))
}

/// Several scenarios go into a folder named as the file, each under its own path.
pub fn plan_captures(file: &Path, scenarios: &mut [Scenario]) -> Outcome {
    if let [only] = scenarios {
        only.capture = Some(file.to_owned());
        return Ok(());
    }
    for scenario in scenarios {
        let (own, mut path) = (
            PathBuf::from(shown(&scenario.path)),
            file.with_extension(""),
        );
        path.extend(
            own.components()
                .filter(|part| matches!(part, Component::Normal(_))),
        );
        // Tried now, so that a folder that cannot be written is reported once.
        let folder = path.parent().unwrap_or(Path::new(""));
        let tried = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        tried.map_err(|error| trouble("write in", folder, &error))?;
        scenario.capture = Some(path.with_extension("pcap"));
    }
    Ok(())
}

/// Reads `--forward`.
pub fn forward_flag(text: &str) -> Result<Forward, &'static str> {
    let (port, target) = text.split_once(':').unwrap_or_default();
    match (port.parse(), target.parse::<NonZero<u16>>()) {
        (Ok(port), Ok(target)) => Ok(Forward {
            host: String::new(),
            port,
            target_port: target.get(),
        }),
        _ => Err("expected the host's port and the firmware's, such as 8180:80"),
    }
}

/// Opens a port on loopback, whichever host it names, and returns a line that says so.
pub fn forward(world: &mut World, forward: &Forward) -> Outcome<String> {
    let Forward {
        host,
        port,
        target_port,
    } = forward;
    let address = host.parse().ok().filter(Ipv4Addr::is_loopback);
    let address = address.unwrap_or(Ipv4Addr::LOCALHOST);
    let opened = TcpListener::bind((address, *port)).and_then(|listener| {
        let bound = listener.local_addr()?;
        world.forward(listener, 0, *target_port)?;
        Ok(format!(
            "forwarding {bound} to the firmware's port {target_port}"
        ))
    });
    opened.map_err(|error| {
        let message = format!("cannot listen on {address}:{port}: {}", cause(&error));
        Stop::Environment(Problem::new(message))
    })
}
