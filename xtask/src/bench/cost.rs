//! What a whole command takes in time and memory.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use anyhow::{Context, Result, ensure};

const MEMORY_POLL: Duration = Duration::from_millis(2);

pub struct Cost {
    pub seconds: f64,
    pub megabytes: f64,
}

impl Cost {
    /// The command must end with the code `exit`.
    pub fn of(command: &mut Command, exit: i32) -> Result<Self> {
        let (began, mut memory) = (Instant::now(), None);
        let mut child = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        while child.try_wait()?.is_none() {
            memory = peak_memory(child.id()).or(memory);
            thread::sleep(MEMORY_POLL);
        }
        let status = child.wait()?;
        ensure!(status.code() == Some(exit), "{status} from {command:?}");
        Ok(Self {
            seconds: began.elapsed().as_secs_f64(),
            megabytes: memory.context("memory can be measured only on Linux")?,
        })
    }

    /// How many times the time and the memory of `smaller` this is.
    pub fn growth(&self, smaller: &Self) -> (f64, f64) {
        (
            self.seconds / smaller.seconds,
            self.megabytes / smaller.megabytes,
        )
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.2} s and {:.0} MB", self.seconds, self.megabytes)
    }
}

/// The most that a process has had in memory so far, in megabytes.
fn peak_memory(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|it| it.strip_prefix("VmHWM:"))?;
    let kibibytes: f64 = line.trim().strip_suffix(" kB")?.parse().ok()?;
    Some(kibibytes * 1024.0 / 1e6)
}
