//! Both engines beside QEMU, on the same compiled kernels. `cargo xtask bench` builds those first.
//!
//! A kernel's time runs from the line that the one before it printed to its own.

use std::error::Error;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use object::{Object, ObjectSymbol};
use shakedown_sim::{BoardSpec, Diagram, Engine, EventKind, Firmware, Network, World};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const RUNS: usize = 5;
const QEMU: &str = "qemu-system-riscv32";
/// Each peer, and how many times as fast as it the translator is to be, on average and at worst.
const PEERS: [(&str, Option<[f64; 2]>); 3] = [
    ("QEMU -icount", Some([4.5, 1.8])),
    ("QEMU", Some([1.5, 1.0])),
    ("interpreter", None),
];
/// The mask ROM on either bus: firmware calls it to copy memory and for floating point.
const ROM: [(u32, usize); 2] = [(0x4000_0000, 384 << 10), (0x3ff0_0000, 128 << 10)];
const PATIENCE: Duration = Duration::from_secs(60);

/// A line of the firmware's, and when it came.
struct Line {
    text: String,
    at: Instant,
    instructions: u64,
}

fn main() -> Result<()> {
    let elf = Path::new(env!("CARGO_MANIFEST_DIR")).join("../build/kernels.elf");
    let board = [BoardSpec {
        firmware: Firmware::load(&elf)?,
        diagram: Diagram::bare(),
    }];
    let folder = tempfile::tempdir()?;
    let loads = qemu_loads(&elf, &board, folder.path())?;
    // In turns, so that a host whose speed drifts is fair to all.
    let mut rounds = Vec::new();
    for _ in 0..RUNS {
        rounds.push([
            simulate(&board, Engine::Translate)?,
            emulate(&loads, &["-icount", "shift=0"])?,
            emulate(&loads, &[])?,
            simulate(&board, Engine::Interpret)?,
        ]);
    }
    let lines = &rounds[0][0];
    let agrees = |run: &Vec<Line>| {
        run.iter()
            .map(|line| &line.text)
            .eq(lines.iter().map(|line| &line.text))
    };
    if !rounds.iter().flatten().all(agrees) {
        return Err("the engines and QEMU do not print the same checksums".into());
    }

    println!("Millions of instructions a second, median of {RUNS} runs, and the translator's lead");
    println!(
        "  {:<15}{:>10}{}",
        "kernel",
        "translator",
        PEERS.map(|(name, _)| format!("{name:>16}")).concat()
    );
    let mut speeds = Vec::new();
    for index in 1..lines.len() - 1 {
        let millions = (lines[index].instructions - lines[index - 1].instructions) as f64 / 1e6;
        let speed = [0, 1, 2, 3].map(|who| {
            let time = |round: &[Vec<Line>; 4]| round[who][index].at - round[who][index - 1].at;
            let mut times: Vec<_> = rounds.iter().map(time).collect();
            times.sort();
            millions / times[RUNS / 2].as_secs_f64()
        });
        print_row(
            lines[index].text.split(' ').nth(1).unwrap_or_default(),
            speed,
        );
        speeds.push(speed);
    }
    let logarithms = |who: usize| speeds.iter().map(move |speed| speed[who].ln());
    let mean = [0, 1, 2, 3].map(|who| (logarithms(who).sum::<f64>() / speeds.len() as f64).exp());
    print_row("geometric mean", mean);
    let mut holds = true;
    for (who, (name, target)) in (1..).zip(PEERS) {
        let Some([on_average, at_worst]) = target else {
            continue;
        };
        let worst = speeds
            .iter()
            .map(|speed| speed[0] / speed[who])
            .fold(f64::MAX, f64::min);
        let lead = mean[0] / mean[who];
        println!(
            "  against {name}: {lead:.1} times as fast, at worst {worst:.1}  (at least {on_average} and {at_worst})"
        );
        holds &= lead >= on_average && worst >= at_worst;
    }
    holds.then_some(()).ok_or("too slow".into())
}

fn print_row(name: &str, [ours, peers @ ..]: [f64; 4]) {
    let peers = peers.map(|peer| format!("{peer:>9.0} {:>5.1}x", ours / peer));
    println!("  {name:<15}{ours:>10.0}{}", peers.concat());
}

fn is_finished(lines: &[Line]) -> bool {
    lines.last().is_some_and(|line| line.text == "kernel end 0")
}

fn simulate(board: &[BoardSpec], engine: Engine) -> Result<Vec<Line>> {
    let mut world = World::new(1, board, Network::default()).with_engine(engine);
    let (mut lines, mut console) = (Vec::new(), String::new());
    while !is_finished(&lines) {
        if world.now() >= PATIENCE {
            return Err("the kernels never finished".into());
        }
        world.run_until(PATIENCE, Some(0))?;
        for event in world.board_mut(0).take_events() {
            if let EventKind::Console(bytes) = event.kind {
                console += &String::from_utf8_lossy(&bytes);
            }
        }
        if let Some((text, rest)) = console.split_once('\n') {
            let instructions = world.board(0).instructions();
            let (text, at) = (text.trim().to_owned(), Instant::now());
            lines.extend(text.starts_with("kernel ").then_some(Line {
                text,
                at,
                instructions,
            }));
            console = rest.to_owned();
        }
    }
    Ok(lines)
}

/// What puts the ELF and the ROM into a machine that is all RAM, and starts it.
fn qemu_loads(elf: &Path, board: &[BoardSpec], folder: &Path) -> Result<Vec<String>> {
    // QEMU's options take a comma doubled.
    let option = |path: &Path| path.display().to_string().replace(',', ",,");
    let bytes = std::fs::read(elf)?;
    let file = object::File::parse(&*bytes)?;
    let start = file.symbol_by_name("bare_start").ok_or("no `bare_start`")?;
    let mut loads = vec![
        format!("loader,file={}", option(elf)),
        format!("loader,addr={},cpu-num=0", start.address()),
    ];
    let mut world = World::new(1, board, Network::default());
    for (address, size) in ROM {
        let (mut rom, path): (_, PathBuf) = (vec![0; size], folder.join(address.to_string()));
        (world.board_mut(0).debugger().read(address, &mut rom)).ok_or("no ROM there")?;
        std::fs::write(&path, rom)?;
        loads.push(format!(
            "loader,force-raw=on,addr={address},file={}",
            option(&path)
        ));
    }
    Ok(loads)
}

fn emulate(loads: &[String], flags: &[&str]) -> Result<Vec<Line>> {
    let mut qemu = Command::new(QEMU);
    qemu.args([
        "-machine",
        "none",
        "-cpu",
        "rv32",
        "-m",
        "1536M",
        "-nodefaults",
    ])
    .args(["-display", "none", "-semihosting"])
    .args(loads.iter().flat_map(|load| ["-device", load]))
    .args(flags);
    let missing = |error| format!("cannot start {QEMU}, of Debian's qemu-system-misc: {error}");
    let mut qemu = qemu.stdout(Stdio::piped()).spawn().map_err(missing)?;
    let mut lines = Vec::new();
    for text in BufReader::new(qemu.stdout.take().ok_or("no pipe")?).lines() {
        lines.push(Line {
            text: text?,
            at: Instant::now(),
            instructions: 0,
        });
    }
    match qemu.wait()?.success() && is_finished(&lines) {
        true => Ok(lines),
        false => Err(format!("{QEMU} did not finish the kernels").into()),
    }
}
