//! Windows.

use std::os::windows::process::CommandExt;
use std::process::{Command, Stdio};
use std::{env, io};

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// A command that starts this very program.
pub fn this_program(_name: &str) -> io::Result<Command> {
    env::current_exe().map(Command::new)
}

/// The console's Ctrl-C does not reach a group of its own.
pub fn lead_group(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

pub fn kill_group(leader: u32) {
    let mut taskkill = Command::new("taskkill");
    taskkill.args(["/t", "/f", "/pid", &leader.to_string()]);
    _ = (taskkill.stdout(Stdio::null()).stderr(Stdio::null())).status();
}

pub fn adopt_orphans() -> bool {
    false
}

pub fn kill_adopted() {}
