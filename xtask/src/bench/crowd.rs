//! Many handhelds in one scenario. They join in rooms of four, lay their fleets and play a round of
//! Armada, all at once: so each does the same work, however many there are.

use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

use super::program::{Shakedown, median, scratch};

const FEW: usize = 4;
const MANY: usize = 64;
const MOST_GROWTH: f64 = 20.0;
const MOST_MB_A_BOARD: f64 = 8.0;
const RUNS: usize = 3;
const MEMORY_POLL: Duration = Duration::from_millis(5);

struct Crowd {
    boards: usize,
    steps: Vec<String>,
}

impl Crowd {
    fn on(&mut self, boards: impl Iterator<Item = usize>, step: &str) {
        let steps = boards.map(|board| format!("- {{ {step}, board: b{board} }}"));
        self.steps.extend(steps);
    }

    fn press(&mut self, boards: impl Iterator<Item = usize> + Clone, key: char) {
        for command in ["hold", "release"] {
            self.on(boards.clone(), &format!("{command}: {{ key: '{key}' }}"));
            self.steps.push("- delay: 50ms".to_owned());
        }
    }

    /// All wait for `text`, and then press `keys`.
    fn at(&mut self, text: &str, keys: &str) {
        self.on(0..self.boards, &format!("wait-text: \"{text}\""));
        keys.chars().for_each(|key| self.press(0..self.boards, key));
    }

    fn scenario(boards: usize) -> String {
        let steps = Vec::new();
        let mut crowd = Self { boards, steps };
        crowd.at("Wi-Fi ready", "#");
        crowd.at("What is your name?", "");
        // Each letter is up to three places on from the one before, so that all 64 names differ.
        for place in [1, 4, 16] {
            for moves in 1..4 {
                crowd.press((0..boards).filter(|board| board / place % 4 >= moves), '6');
            }
            crowd.press(0..boards, '#');
        }
        crowd.press(0..boards, '0');
        crowd.at("you are in room", "##");
        crowd.at("Five ships", "*");
        crowd.at("Ship 1 of 5", "##########");
        crowd.at("Fleet ready", "#");
        crowd.at("Round 1 is open.", "#");
        crowd.at("1 of 3", "*##");
        crowd.at("Aim 0,0", "#6#6*2#");
        crowd.at("Round 2 is open.", "");
        let names: Vec<_> = (0..boards).map(|board| format!("b{board}")).collect();
        let (names, steps) = (names.join(", "), crowd.steps.join("\n"));
        format!("boards: [{names}]\nsteps:\n{steps}\n")
    }
}

/// The most that a process has had in memory so far, in megabytes.
fn peak_memory(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|it| it.strip_prefix("VmHWM:"))?;
    let kibibytes: f64 = line.trim().strip_suffix(" kB")?.parse().ok()?;
    Some(kibibytes * 1024.0 / 1e6)
}

/// The whole command's seconds and megabytes.
fn cost(shakedown: &Shakedown, scenario: &str) -> Result<(f64, f64)> {
    let (began, mut memory) = (Instant::now(), None);
    let mut child = shakedown.run(&[scenario]).stdout(Stdio::null()).spawn()?;
    while child.try_wait()?.is_none() {
        memory = peak_memory(child.id()).or(memory);
        thread::sleep(MEMORY_POLL);
    }
    ensure!(child.wait()?.success(), "{scenario} does not pass");
    let memory = memory.context("memory can be measured only on Linux")?;
    Ok((began.elapsed().as_secs_f64(), memory))
}

pub fn boards() -> Result<()> {
    let shakedown = Shakedown::find()?;
    println!("handhelds that all play a round at once, median of {RUNS} runs");
    let measure = |boards| {
        let scenario = scratch(&format!("crowd-{boards}.yaml"), &Crowd::scenario(boards))?;
        let (time, memory) = median(RUNS, || cost(&shakedown, &scenario), |cost| cost.0)?;
        println!("  {boards} boards: {time:.2} s and {memory:.0} MB");
        anyhow::Ok((time, memory))
    };
    let (few, many) = (measure(FEW)?, measure(MANY)?);
    let (time, memory) = (many.0 / few.0, many.1 / few.1);
    let each = (many.1 - few.1) / (MANY - FEW) as f64;
    println!(
        "  {time:.1} times the time and {memory:.1} times the memory  (at most {MOST_GROWTH})"
    );
    println!("  {each:.1} MB for each further board  (at most {MOST_MB_A_BOARD})");
    ensure!(time.max(memory) <= MOST_GROWTH, "many boards cost too much");
    ensure!(each <= MOST_MB_A_BOARD, "a board takes too much memory");
    Ok(())
}
