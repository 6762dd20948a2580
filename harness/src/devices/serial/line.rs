//! An open port, on this machine or on another.

use std::io::{self, Read, Write};
use std::thread;
use std::time::{Duration, Instant};

use espflash::connection::Port;
use serialport::{ErrorKind, SerialPort};

use super::lock::Lock;
use super::remote::{Remote, SCHEME};
use super::{Candidate, trouble};
use crate::devices::probe::Wire;
use crate::diagnostics::{Outcome, Stop, cause, is_not_ready};
use crate::host::{Cancel, system};

/// What the ROM prints at.
pub const BAUD: u32 = 115_200;
const READ_WAIT: Duration = Duration::from_millis(2);
const WRITE_WAIT: Duration = Duration::from_secs(2);
/// As long as esptool and espflash hold EN low.
pub const RESET_PULSE: Duration = Duration::from_millis(100);
/// A device that never stops talking is not waited for.
const LONGEST_DRAIN: Duration = Duration::from_millis(200);
/// How serialport describes `ENOTTY`.
const NOT_A_TERMINAL: &str = "Not a typewriter";

pub enum Transport {
    Native(Port),
    Remote(Remote),
}

pub struct Line {
    pub transport: Transport,
    pub at: Candidate,
    /// Whether it has DTR and RTS, which a pseudo-terminal has not.
    pub has_reset_lines: bool,
    /// What the firmware prints at.
    pub console_baud: u32,
    /// The reset sequence that last led into the loader.
    pub way_into_loader: usize,
    pub cancel: Cancel,
    opened: Instant,
    _lock: Lock,
}

impl Line {
    /// `None` if the port is in use.
    pub fn open(at: &Candidate, console_baud: u32, cancel: &Cancel) -> Outcome<Option<Self>> {
        let Some(lock) = Lock::take(&at.port)? else {
            return Ok(None);
        };
        let transport = match at.port.strip_prefix(SCHEME) {
            Some(address) => Remote::connect(address, console_baud, READ_WAIT, cancel)
                .map(Transport::Remote)
                .or_else(|error| cancel.check().and(Err(unreachable(&at.port, &error))))?,
            None => match open_native(&at.port, console_baud) {
                Ok(port) => Transport::Native(port),
                Err(error) if system::is_port_busy(&error) => return Ok(None),
                Err(error) => return Err(cannot_open(&at.port, &error)),
            },
        };
        let mut line = Self {
            transport,
            at: at.clone(),
            has_reset_lines: true,
            console_baud,
            way_into_loader: 0,
            cancel: cancel.clone(),
            opened: Instant::now(),
            _lock: lock,
        };
        if let Transport::Native(_) = line.transport {
            // Opening has switched both on. DTR must go last, or RTS alone would reset the chip.
            let released = line.set_lines(true, false);
            line.has_reset_lines = released.and_then(|()| line.set_lines(false, false)).is_ok();
        }
        // On a pseudo-terminal the mark would outlast us, and lock all but root out.
        if let (Transport::Native(port), false) = (&mut line.transport, line.has_reset_lines) {
            system::share_port(port);
        }
        Ok(Some(line))
    }

    /// Whether DTR alone reaches the board, and starts no reset on the way.
    pub fn has_plain_lines(&self) -> bool {
        match &self.transport {
            Transport::Native(_) => self.has_reset_lines,
            Transport::Remote(remote) => remote.passes_lines_on,
        }
    }

    pub fn set_lines(&mut self, dtr: bool, rts: bool) -> io::Result<()> {
        match &mut self.transport {
            Transport::Remote(remote) => remote.set_lines(dtr, rts),
            Transport::Native(port) => {
                port.write_data_terminal_ready(dtr)?;
                port.write_request_to_send(rts)?;
                // Windows sends a change of RTS only along with DTR.
                Ok(port.write_data_terminal_ready(dtr)?)
            }
        }
    }

    pub fn set_baud(&mut self, baud: u32) -> io::Result<()> {
        match &mut self.transport {
            Transport::Native(port) => match port.set_baud_rate(baud) {
                // On macOS, a pseudo-terminal has no rate.
                Err(_) if !self.has_reset_lines => Ok(()),
                other => Ok(other?),
            },
            Transport::Remote(remote) => remote.set_baud(baud),
        }
    }

    /// Resets the chip. The input is drained first, because the chip's own USB port may start it
    /// again at once, and not only when RTS goes off.
    pub fn reset(&mut self) -> io::Result<()> {
        self.set_baud(BAUD)?;
        self.drain()?;
        self.set_lines(false, true)?;
        thread::sleep(RESET_PULSE);
        self.set_lines(false, false)
    }

    /// Discards what has arrived.
    pub fn drain(&mut self) -> io::Result<()> {
        let began = Instant::now();
        while !self.receive()?.is_empty() && began.elapsed() < LONGEST_DRAIN {}
        Ok(())
    }
}

impl Wire for Line {
    fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }

    fn now(&self) -> Duration {
        self.opened.elapsed()
    }

    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        match &mut self.transport {
            Transport::Remote(remote) => remote.send(bytes),
            Transport::Native(port) => {
                port.set_timeout(WRITE_WAIT)?;
                // The port blocks, so a write must be small enough for the room that was waited for.
                bytes.chunks(64).try_for_each(|chunk| port.write_all(chunk))
            }
        }
    }

    fn receive(&mut self) -> io::Result<Vec<u8>> {
        let port = match &mut self.transport {
            Transport::Remote(remote) => return remote.receive(),
            Transport::Native(port) => port,
        };
        let mut buffer = [0; 4096];
        port.set_timeout(READ_WAIT)?;
        match port.read(&mut buffer) {
            Ok(0) => Err(io::Error::other("the port has gone")),
            Ok(count) => Ok(buffer[..count].to_vec()),
            Err(error) if is_not_ready(&error) => Ok(Vec::new()),
            Err(error) => Err(error),
        }
    }
}

fn open_native(port: &str, baud: u32) -> serialport::Result<Port> {
    match serialport::new(port, baud).open_native() {
        // On macOS a pseudo-terminal refuses any rate, and with 0 serialport sets none.
        Err(error) if error.description == NOT_A_TERMINAL => serialport::new(port, 0).open_native(),
        other => other,
    }
}

pub fn busy(port: &str) -> Stop {
    trouble(
        format!("{port} is busy"),
        "wait for the other run, or close the monitor or flasher that has it open",
    )
}

fn cannot_open(port: &str, error: &serialport::Error) -> Stop {
    match error.kind {
        ErrorKind::Io(io::ErrorKind::NotFound) | ErrorKind::NoDevice => trouble(
            format!("there is no port {port}"),
            "plug the unit in, with a cable that carries data; `shakedown devices` lists the ports",
        ),
        ErrorKind::Io(io::ErrorKind::PermissionDenied) => trouble(
            format!("you have no permission to open {port}"),
            "join the port's group, as with `sudo usermod -aG dialout $USER`, and log in again",
        ),
        _ => trouble(
            match error.description.as_str() {
                NOT_A_TERMINAL => format!("{port} is not a serial port"),
                why => format!("cannot open {port}: {why}"),
            },
            "a port is a device such as /dev/ttyACM0 or COM3, or rfc2217://HOST:PORT",
        ),
    }
}

fn unreachable(port: &str, error: &io::Error) -> Stop {
    trouble(
        format!("cannot reach {port}: {}", cause(error)),
        "start an RFC 2217 server there, such as esp_rfc2217_server, and see that no other client has it",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Root may open any port, so a test cannot count on being refused for real.
    #[test]
    fn a_port_without_permission_names_the_group_to_join() {
        let refused = io::Error::from(io::ErrorKind::PermissionDenied).into();
        let Stop::Environment(problem) = cannot_open("/dev/ttyACM0", &refused) else {
            panic!("it is the bench's fault");
        };
        assert_eq!(
            problem.message,
            "you have no permission to open /dev/ttyACM0"
        );
        assert!(problem.details[0].text.contains("usermod -aG dialout"));
    }
}
