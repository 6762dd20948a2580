//! Programs that we start, and Ctrl-C. Each program leads a process group of its own, so that
//! whatever it started ends with it.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempDir;

use crate::error::{Exit, Outcome, Problem, Stop};
use crate::source::{absolute, cause};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static GROUPS: Mutex<Vec<u32>> = Mutex::new(Vec::new());
static FOLDERS: Mutex<Vec<TempDir>> = Mutex::new(Vec::new());

/// Locks past a panic on another thread, which is reported where it happened.
pub fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The first signal lets scenarios unwind and report; a second does not wait for them.
pub fn handle_interrupts() {
    // Without a handler a signal still ends the run, only less tidily.
    _ = ctrlc::set_handler(|| {
        let again = INTERRUPTED.swap(true, Ordering::SeqCst);
        // Also wakes a scenario that is waiting for its server's reply.
        lock(&GROUPS)
            .iter()
            .for_each(|&group| system::kill_group(group));
        if again {
            let mut folders = lock(&FOLDERS);
            folders.clear();
            std::process::exit(Exit::Interrupted as i32);
        }
    });
}

pub fn check_interrupt() -> Outcome {
    if INTERRUPTED.load(Ordering::SeqCst) {
        return Err(Stop::Interrupted);
    }
    Ok(())
}

/// A temporary folder that is removed when this is dropped, or at a forced exit.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let mut folders = lock(&FOLDERS);
        let folder = tempfile::Builder::new().prefix("shakedown-").tempdir()?;
        let scratch = Self(folder.path().to_owned());
        folders.push(folder);
        Ok(scratch)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        lock(&FOLDERS).retain(|folder| folder.path() != self.0);
    }
}

/// Dropping it kills the program and its children.
pub struct Program(Child);

impl Program {
    /// `role` names the program in messages. No shell sees the arguments.
    pub fn start(role: &str, words: &[String], folder: &Path, output: [Stdio; 2]) -> Outcome<Self> {
        let (program, [stdout, stderr]) = (&words[0], output);
        let mut command = if program.contains(['/', '\\']) {
            Command::new(absolute(&folder.join(program.replace('\\', "/"))))
        } else {
            Command::new(program)
        };
        command.args(&words[1..]).current_dir(folder);
        command.stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        system::lead_group(&mut command);
        let mut groups = lock(&GROUPS);
        check_interrupt()?;
        let child = command
            .spawn()
            .map_err(|error| cannot_start(role, program, &error))?;
        groups.push(child.id());
        Ok(Self(child))
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.0.try_wait().ok().flatten()
    }

    /// Waits for the end, and says what went wrong if anything did.
    pub fn finish(mut self) -> Outcome<Option<String>> {
        let status = self.0.wait();
        check_interrupt()?;
        Ok(match status {
            Ok(status) if status.success() => None,
            Ok(status) => Some(status.to_string()),
            Err(error) => Some(cause(&error)),
        })
    }
}

fn cannot_start(role: &str, program: &str, error: &io::Error) -> Stop {
    let problem = Problem::new(format!("cannot start {role} `{program}`: {}", cause(error)));
    let help = "a path is relative to the project's folder, and a bare name is looked up in PATH";
    Stop::Environment(problem.with("help", help))
}

impl Drop for Program {
    fn drop(&mut self) {
        let group = self.0.id();
        system::kill_group(group);
        lock(&GROUPS).retain(|&other| other != group);
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// A command as a shell would need it typed.
pub fn command_line(words: &[String]) -> String {
    let quote = |word: &String| {
        let plain = |c: char| c.is_alphanumeric() || "-_./:=@+,".contains(c);
        if !word.is_empty() && word.chars().all(plain) {
            word.clone()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

#[cfg(unix)]
mod system {
    use std::os::unix::process::CommandExt;

    use nix::sys::signal::{Signal, killpg};
    use nix::unistd::Pid;

    pub fn lead_group(command: &mut std::process::Command) {
        command.process_group(0);
    }

    pub fn kill_group(leader: u32) {
        _ = killpg(Pid::from_raw(leader as i32), Signal::SIGKILL);
    }
}

/// Only the program itself is killed here; the console sends Ctrl-C to its children.
#[cfg(not(unix))]
mod system {
    pub fn lead_group(_: &mut std::process::Command) {}

    pub fn kill_group(_: u32) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_line_keeps_odd_words_whole() {
        let words = ["run", "my tests/it's.yaml", "$HOME"].map(String::from);
        assert_eq!(command_line(&words), r"run 'my tests/it'\''s.yaml' '$HOME'");
    }
}
