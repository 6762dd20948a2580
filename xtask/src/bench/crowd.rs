//! Many handhelds in one scenario. They join in rooms of four, lay their fleets and play a round of
//! Armada, all at once: so each does the same work, however many there are.

use anyhow::{Result, ensure};

use super::cost::Cost;
use super::support::{median, scratch};
use crate::program::Shakedown;

const FEW: usize = 4;
const MANY: usize = 64;
const MOST_GROWTH: f64 = 20.0;
const MOST_MB_A_BOARD: f64 = 8.0;
const RUNS: usize = 3;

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

/// How many times the time and the memory many boards take, and the megabytes of each further one.
pub fn measure(shakedown: &Shakedown, flags: &[&str]) -> Result<((f64, f64), f64)> {
    println!("handhelds that all play a round at once, median of {RUNS} runs");
    let measure = |boards| {
        let scenario = scratch(&format!("crowd-{boards}.yaml"), Crowd::scenario(boards))?;
        let run = || Cost::of(&mut shakedown.run(&[&[&*scenario], flags].concat()), 0);
        median(RUNS, run, |cost| cost.seconds).inspect(|cost| println!("  {boards} boards: {cost}"))
    };
    let (few, many) = (measure(FEW)?, measure(MANY)?);
    let each = (many.megabytes - few.megabytes) / (MANY - FEW) as f64;
    Ok((many.growth(&few), each))
}

pub fn boards() -> Result<()> {
    let ((time, memory), each) = measure(&Shakedown::find()?, &[])?;
    println!(
        "  {time:.1} times the time and {memory:.1} times the memory  (at most {MOST_GROWTH})"
    );
    println!("  {each:.1} MB for each further board  (at most {MOST_MB_A_BOARD})");
    ensure!(time.max(memory) <= MOST_GROWTH, "many boards cost too much");
    ensure!(each <= MOST_MB_A_BOARD, "a board takes too much memory");
    Ok(())
}
