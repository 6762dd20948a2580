//! Windows.

use std::fs::{self, File};
use std::io::Read;
use std::net::SocketAddrV4;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::{env, io, thread};

use espflash::connection::Port;
use postgres::config::Host;

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// A command that starts this very program.
pub fn this_program(_name: &str) -> io::Result<Command> {
    env::current_exe().map(Command::new)
}

pub fn survive_closed_pipes() {}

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

pub fn open_pty() -> io::Result<(File, PathBuf)> {
    Err(io::Error::other("this system has none; use --rfc2217"))
}

pub fn port_pair() -> io::Result<(Port, Port)> {
    Err(io::Error::other("flashing over RFC 2217 needs a PTY"))
}

pub fn lend_port<T>(port: &mut Port, work: impl FnOnce(Port) -> T) -> io::Result<T> {
    Ok(work(port.try_clone_native()?))
}

pub fn share_port(_: &mut Port) {}

/// One kind of error stands for a port that is busy and for one that is missing.
pub fn is_port_busy(error: &serialport::Error) -> bool {
    error.kind == serialport::ErrorKind::NoDevice && error.description.contains("denied")
}

pub fn serial_ports() -> Vec<serialport::SerialPortInfo> {
    serialport::available_ports().unwrap_or_default()
}

pub fn postgres_host(Host::Tcp(name): &Host) -> String {
    name.clone()
}

pub fn memory_folder() -> Option<&'static Path> {
    None
}

/// A user's own folders are private already.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn is_from_other_user(_client: SocketAddrV4, _server: SocketAddrV4) -> bool {
    false
}

/// Standard input, read without waiting. Only a thread can do that here.
pub struct Stdin(mpsc::Receiver<Vec<u8>>);

impl Stdin {
    pub fn open(most_at_once: usize) -> Self {
        let (sender, chunks) = mpsc::sync_channel(1);
        thread::spawn(move || {
            let mut buffer = vec![0; most_at_once];
            while let Ok(count @ 1..) = io::stdin().read(&mut buffer)
                && sender.send(buffer[..count].to_vec()).is_ok()
            {}
        });
        Self(chunks)
    }

    pub fn take(&mut self) -> Option<Vec<u8>> {
        self.0.try_recv().ok()
    }
}
