//! `shakedown boot` as a unit on the desk, and runs that are watched while they go on.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use espflash::connection::{Connection, ResetAfterOperation, ResetBeforeOperation};
use espflash::flasher::Flasher;
use md5::{Digest, Md5};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serialport::UsbPortInfo;

use crate::support::{Project, Ran, firmware};

const PATIENCE: Duration = Duration::from_secs(120);

/// A program whose output is read as it comes. Dropping it kills the program.
pub struct Running {
    child: Child,
    lines: Receiver<String>,
    stdout: String,
}

impl Running {
    pub fn start(project: &Project, arguments: &str) -> Self {
        Self::spawn(&mut project.command(arguments))
    }

    /// Both of its streams must be piped.
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        thread::spawn(move || {
            let mut lines = stdout.split(b'\n').map_while(Result::ok);
            lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).into_owned()))
        });
        let stdout = String::new();
        Self {
            child,
            lines,
            stdout,
        }
    }

    /// The next line that has this text.
    #[track_caller]
    pub fn line_with(&mut self, text: &str) -> String {
        while let Ok(line) = self.lines.recv_timeout(PATIENCE) {
            self.stdout += &format!("{line}\n");
            if line.contains(text) {
                return line;
            }
        }
        _ = self.child.kill();
        panic!("no {text:?} in:\n{}{}", self.stderr(), self.stdout);
    }

    fn stderr(&mut self) -> String {
        io::read_to_string(self.child.stderr.take().unwrap()).unwrap()
    }

    pub fn interrupt(&self) {
        kill(Pid::from_raw(self.child.id() as i32), Signal::SIGINT).unwrap();
    }

    pub fn finish(mut self) -> Ran {
        let stderr = self.stderr();
        let rest: String = self.lines.iter().map(|line| line + "\n").collect();
        Ran {
            code: self.child.wait().unwrap().code(),
            stdout: format!("{}{rest}", self.stdout),
            stderr,
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub struct StandIn {
    pub console: Running,
    pub pty: String,
    pub remote: String,
}

impl StandIn {
    /// Wired as the project's diagram says. `image` is a firmware's name, or empty for a blank flash.
    pub fn start(project: &Project, image: &str, flags: &str) -> Self {
        let file = match image {
            "" => "--blank".to_owned(),
            name => {
                std::fs::copy(firmware(name), project.path(&format!("{name}.elf"))).unwrap();
                format!("{name}.elf")
            }
        };
        Self::boot(project, &file, flags)
    }

    pub fn with_flash(project: &Project, flash: &[u8], flags: &str) -> Self {
        project.write("flash.bin", flash);
        Self::boot(project, "flash.bin", flags)
    }

    fn boot(project: &Project, file: &str, flags: &str) -> Self {
        let arguments = format!("boot {file} --diagram diagram.json --pty --rfc2217 0 {flags}");
        let mut console = Running::start(project, &arguments);
        Self {
            pty: console.line_with("/dev/"),
            remote: console.line_with("rfc2217://"),
            console,
        }
    }

    /// Whether its whole flash is this, by the word of its ROM.
    pub fn holds(&self, flash: &[u8]) -> bool {
        let port = serialport::new(&self.pty, 115_200).exclusive(false);
        let no_usb = UsbPortInfo {
            vid: 0,
            pid: 0,
            serial_number: None,
            manufacturer: None,
            product: None,
        };
        let (stay, as_it_is) = (ResetAfterOperation::NoReset, ResetBeforeOperation::NoReset);
        let line = Connection::new(port.open_native().unwrap(), no_usb, stay, as_it_is, 115_200);
        let mut rom = Flasher::connect(line, false, false, false, None, None).unwrap();
        let there = rom.checksum_md5(0, flash.len() as u32).unwrap();
        there.to_be_bytes()[..] == Md5::digest(flash)[..]
    }

    pub fn connect(&self) -> TcpStream {
        TcpStream::connect(self.remote.trim_start_matches("rfc2217://")).unwrap()
    }

    /// Passes its RFC 2217 on, with each piece of its output changed.
    pub fn relayed(&self, mut change: impl FnMut(&mut Vec<u8>) + Send + 'static) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, far) = (listener.local_addr().unwrap(), self.connect());
        thread::spawn(move || -> io::Result<()> {
            let (mut near, _) = listener.accept()?;
            let ends: [TcpStream; 2] = [near.try_clone()?, far.try_clone()?];
            ends.iter().try_for_each(|end| end.set_nodelay(true))?;
            thread::spawn(move || io::copy(&mut &ends[0], &mut &ends[1]));
            let mut far = BufReader::new(far);
            while !far.fill_buf()?.is_empty() {
                let mut piece = far.buffer().to_vec();
                far.consume(piece.len());
                change(&mut piece);
                near.write_all(&piece)?;
            }
            Ok(())
        });
        format!("rfc2217://{address}")
    }

    /// As another program on its port would.
    pub fn reset(&self) {
        const RTS_ON_AND_OFF: &[u8] = b"\xff\xfa\x2c\x05\x0b\xff\xf0\xff\xfa\x2c\x05\x0c\xff\xf0";
        const RTS_IS_OFF: &[u8] = b"\xff\xfa\x2c\x69\x0c";
        let mut socket = self.connect();
        socket.write_all(RTS_ON_AND_OFF).unwrap();
        let mut heard = Vec::new();
        while memchr::memmem::find(&heard, RTS_IS_OFF).is_none() {
            heard.push(0);
            socket
                .read_exact(heard.last_chunk_mut::<1>().unwrap())
                .unwrap();
        }
    }
}
