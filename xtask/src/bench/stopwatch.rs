//! A running command, and the time that it has taken so far.

use std::fs;
use std::io::{BufRead, BufReader, PipeReader};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

/// Linux's `USER_HZ`.
const TICKS_A_SECOND: f64 = 100.0;
const SHOWN_LINES: usize = 12;

#[derive(Clone, Copy, Default)]
pub enum Clock {
    #[default]
    Wall,
    /// Of all threads, and of the children that have ended. Other programs disturb it less.
    Cpu,
}

pub struct Stopwatch {
    child: Child,
    clock: Clock,
    began: Instant,
    /// Standard output and standard error.
    pipe: BufReader<PipeReader>,
    lines: Vec<String>,
}

impl Stopwatch {
    pub fn start(mut command: Command, clock: Clock) -> Result<Self> {
        let (reader, writer) = std::io::pipe()?;
        command.stdin(Stdio::null());
        command.stdout(writer.try_clone()?).stderr(writer);
        let began = Instant::now();
        let child = command.spawn();
        Ok(Self {
            child: child.with_context(|| format!("cannot start {command:?}"))?,
            clock,
            began,
            pipe: BufReader::new(reader),
            lines: Vec::new(),
        })
    }

    pub fn seconds(&self) -> Result<f64> {
        let Clock::Cpu = self.clock else {
            return Ok(self.began.elapsed().as_secs_f64());
        };
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.child.id()))?;
        let (_, fields) = stat.rsplit_once(") ").context("no CPU time")?;
        // utime, stime, cutime and cstime.
        let ticks = fields.split(' ').skip(11).take(4).map(str::parse::<f64>);
        Ok(ticks.sum::<Result<f64, _>>()? / TICKS_A_SECOND)
    }

    fn read_line(&mut self) -> Result<Option<&str>> {
        let mut line = Vec::new();
        if self.pipe.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        self.lines.push(String::from_utf8_lossy(&line).into_owned());
        Ok(self.lines.last().map(String::as_str))
    }

    /// Reads up to the next line that has `text`.
    pub fn wait_for(&mut self, text: &str) -> Result<String> {
        while let Some(line) = self.read_line()? {
            if line.contains(text) {
                return Ok(line.to_owned());
            }
        }
        bail!("it did not print `{text}`:\n{}", self.last_lines())
    }

    pub fn wait_for_event(&mut self, text: &str) -> Result<Value> {
        Ok(serde_json::from_str(&self.wait_for(text)?)?)
    }

    /// Waits for the command to succeed, and returns the seconds that it took.
    pub fn finish(&mut self) -> Result<f64> {
        while self.read_line()?.is_some() {}
        let seconds = self.seconds()?;
        let status = self.child.wait()?;
        ensure!(status.success(), "{status}:\n{}", self.last_lines());
        Ok(seconds)
    }

    fn last_lines(&self) -> String {
        self.lines[self.lines.len().saturating_sub(SHOWN_LINES)..].concat()
    }
}

impl Drop for Stopwatch {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Virtual time against the time that it took.
#[derive(Clone, Copy)]
pub struct Speed {
    pub virtual_seconds: f64,
    pub seconds: f64,
}

impl Speed {
    pub fn times_real_time(&self) -> f64 {
        self.virtual_seconds / self.seconds
    }
}

impl std::fmt::Display for Speed {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (times, virtual_seconds) = (self.times_real_time(), self.virtual_seconds);
        let seconds = self.seconds;
        write!(
            f,
            "{times:8.1} times real time: {virtual_seconds:7.2} s in {seconds:6.3} s"
        )
    }
}

pub fn number(event: &Value, key: &str) -> Result<f64> {
    (event[key].as_f64()).with_context(|| format!("no `{key}` in {event}"))
}
