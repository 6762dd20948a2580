//! The handheld on the other chips, against the ESP32-C3 in the same run.

use anyhow::{Result, ensure};

use super::crowd;
use super::scenarios::{FOUR_PLAYERS, Pace, RUNS};
use crate::chip::Chip;
use crate::firmware::{self, HANDHELD};
use crate::program::Shakedown;
use crate::shell::given;

const MOST_TIMES_THE_C3: f64 = 2.0;
const MOST_MB_A_BOARD: f64 = 10.0;

pub fn against_the_c3() -> Result<()> {
    let (shakedown, mut holds) = (Shakedown::find()?, true);
    for chip in Chip::OTHERS {
        if given().is_none() {
            firmware::build(chip, &[HANDHELD])?;
        }
        let target = format!("--target={chip}");
        let peer = Pace::of(&shakedown, &[FOUR_PLAYERS], RUNS)?;
        let pace = Pace::of(&shakedown, &[FOUR_PLAYERS, &target], RUNS)?;
        let times = pace.wall_ms / peer.wall_ms;
        println!("{FOUR_PLAYERS} on the {chip}, median of {RUNS} runs\n  {pace}");
        println!("  {times:.2} times the esp32c3's time  (at most {MOST_TIMES_THE_C3})");
        let (_, each) = crowd::measure(&shakedown, &[&target])?;
        println!("  {each:.1} MB for each further board  (at most {MOST_MB_A_BOARD})");
        holds &= times <= MOST_TIMES_THE_C3 && each <= MOST_MB_A_BOARD;
    }
    ensure!(holds, "too slow, or too large");
    Ok(())
}
