//! Performs a scenario in JSON through the library, on the project in the working folder.
//! `cargo xtask bench cells` measures the library with it. It knows only a few steps.

use std::error::Error;
use std::time::Duration;

use serde_json::Value;
use shakedown::Testbed;

type Result = std::result::Result<(), Box<dyn Error>>;

const TIMEOUT: Duration = Duration::from_secs(120);

fn main() -> Result {
    let file = std::env::args().nth(1).ok_or("name a scenario")?;
    let scenario: Value = serde_json::from_slice(&std::fs::read(file)?)?;
    let mut testbed = Testbed::builder(".").start()?;
    perform(&mut testbed, &scenario["steps"])?;
    println!("passed at {:?}", testbed.now());
    Ok(())
}

fn perform(testbed: &mut Testbed, steps: &Value) -> Result {
    for step in steps.as_array().ok_or("no steps")? {
        for (key, value) in step.as_object().ok_or("no step")? {
            let mut board = testbed.board("board")?;
            let mut board = board.timeout(TIMEOUT);
            match (key.as_str(), value.as_str()) {
                ("name" | "timeout", _) => {}
                ("keys", Some(keys)) => board.keys(keys)?,
                ("power", Some("cycle")) => board.power_cycle()?,
                ("press", Some(button)) => board.press(button)?,
                ("wait-serial", Some(text)) => board.wait_serial(text)?,
                ("wait-text", Some(text)) => board.wait_text(text)?,
                ("write-serial", Some(text)) => board.write_serial(text)?,
                ("delay", Some(time)) => {
                    let milliseconds = time.trim_end_matches("ms").parse()?;
                    testbed.delay(Duration::from_millis(milliseconds))?;
                }
                ("repeat", _) => {
                    for _ in 0..value["times"].as_u64().ok_or("no times")? {
                        perform(testbed, &value["steps"])?;
                    }
                }
                _ => return Err(format!("unknown step: {step}").into()),
            }
        }
    }
    Ok(())
}
