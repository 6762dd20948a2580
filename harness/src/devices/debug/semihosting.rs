//! The host's side of semihosting. Firmware gets a console, a clock, a command line and a
//! way to exit; it gets none of the host's files.

use std::time::Duration;

use shakedown_sim::{Architecture, Debugger};

use super::Cause;

const OPEN: u32 = 0x01;
const CLOSE: u32 = 0x02;
const WRITEC: u32 = 0x03;
const WRITE0: u32 = 0x04;
const WRITE: u32 = 0x05;
const READ: u32 = 0x06;
const READC: u32 = 0x07;
const ISERROR: u32 = 0x08;
const ISTTY: u32 = 0x09;
const SEEK: u32 = 0x0a;
const RENAME: u32 = 0x0f;
const CLOCK: u32 = 0x10;
const TIME: u32 = 0x11;
const SYSTEM: u32 = 0x12;
const ERRNO: u32 = 0x13;
const GET_CMDLINE: u32 = 0x15;
const HEAPINFO: u32 = 0x16;
const EXIT: u32 = 0x18;
const EXIT_EXTENDED: u32 = 0x20;
const ELAPSED: u32 = 0x30;
const TICKFREQ: u32 = 0x31;
/// embedded-test's own, by which versions before 0.7 hand over their list.
const LIST_TESTS: u32 = 0x100;

const LIST: &str = "list";
const APPLICATION_EXIT: u32 = 0x2_0026;
const REFUSED: u32 = u32::MAX;
const EACCES: u32 = 13;
const CONSOLE_NAME: &[u8] = b":tt";
const CONSOLE_HANDLE: u32 = 1;
const MICROSECONDS: u32 = 1_000_000;
/// More than the chip's flash and RAM can hold in one piece.
const MAX_LENGTH: u32 = 8 << 20;

#[derive(Default)]
pub struct Semihosting {
    /// Only a test has one.
    command_line: Option<String>,
    reboots_left: u32,
    /// The date when virtual time is zero, since 1970.
    pub start_time: Duration,
    /// When the firmware first asked for its command line.
    pub started_at: Option<Duration>,
    pub listing: Option<Vec<u8>>,
}

/// How firmware calls the host on an architecture.
struct Convention {
    /// The instructions of a call, and how many of their bytes come before the one that halts.
    sequence: &'static [u8],
    before: u32,
    /// The length of the one that halts.
    length: u32,
    /// The register with the operation, which also gets the result, and the one with its argument.
    operation: usize,
    argument: usize,
}

impl Convention {
    fn of(debugger: &Debugger) -> Self {
        match debugger.chip().architecture() {
            Architecture::RiscV => Self {
                // `slli x0, x0, 0x1f`, `ebreak`, `srai x0, x0, 7`, with `a0` and `a1`.
                sequence: &[
                    0x13, 0x10, 0xf0, 0x01, 0x73, 0x00, 0x10, 0x00, 0x13, 0x50, 0x70, 0x40,
                ],
                before: 4,
                length: 4,
                operation: 10,
                argument: 11,
            },
            Architecture::Xtensa => Self {
                // OpenOCD's `break 1, 14`, with `a2` and `a3`.
                sequence: &[0xe0, 0x41, 0x00],
                before: 0,
                length: 3,
                operation: 2,
                argument: 3,
            },
        }
    }
}

/// Whether the breakpoint instruction at which the CPU has halted is a call to the host.
pub fn is_call(debugger: &mut Debugger) -> bool {
    let Convention {
        sequence, before, ..
    } = Convention::of(debugger);
    let start = debugger.pc().wrapping_sub(before);
    read(debugger, start, sequence.len() as u32).is_some_and(|code| code == sequence)
}

impl Semihosting {
    pub fn for_test(command_line: String, reboots: u32) -> Self {
        Self {
            command_line: Some(command_line),
            reboots_left: reboots,
            ..Self::default()
        }
    }

    /// Asks a firmware from before embedded-test 0.7 for its tests.
    pub fn for_listing() -> Self {
        Self::for_test(LIST.into(), 0)
    }

    pub fn is_for_listing(&self) -> bool {
        self.command_line.as_deref() == Some(LIST)
    }

    pub fn is_for_test(&self) -> bool {
        self.command_line.is_some()
    }

    /// Performs the call and steps past it, unless it ends the run.
    pub fn serve(&mut self, debugger: &mut Debugger, now: Duration) -> Result<(), Cause> {
        let registers = Convention::of(debugger);
        let [operation, argument] =
            [registers.operation, registers.argument].map(|it| debugger.register(it));
        let result = self.perform(debugger, operation, argument, now);
        let result = result.unwrap_or_else(|| {
            Err(Cause::Fault(format!(
                "semihosting call {operation:#04x} points to memory that is not there"
            )))
        })?;
        debugger.set_register(registers.operation, result);
        debugger.set_pc(debugger.pc().wrapping_add(registers.length));
        Ok(())
    }

    /// `None` if an address is bad.
    fn perform(
        &mut self,
        debugger: &mut Debugger,
        operation: u32,
        argument: u32,
        now: Duration,
    ) -> Option<Result<u32, Cause>> {
        Some(Ok(match operation {
            OPEN => {
                let [name, _mode, length] = debugger.read_words(argument)?;
                match read(debugger, name, length)? == CONSOLE_NAME {
                    true => CONSOLE_HANDLE,
                    false => REFUSED,
                }
            }
            CLOSE => 0,
            WRITEC => print(debugger, argument, 1)?,
            WRITE0 => {
                let mut length = 0;
                while read(debugger, argument.checked_add(length)?, 1)? != [0] {
                    length += 1;
                }
                print(debugger, argument, length)?
            }
            WRITE => match debugger.read_words(argument)? {
                [CONSOLE_HANDLE | 2, text, length] => print(debugger, text, length)?,
                [_, _, unwritten] => unwritten,
            },
            // Nothing was read, which means the end of the file.
            READ => debugger.read_words::<3>(argument)?[2],
            ISERROR => debugger.read_words::<1>(argument)?[0] >> 31,
            ISTTY => 1,
            READC | SEEK..=RENAME | SYSTEM | HEAPINFO => REFUSED,
            ERRNO => EACCES,
            CLOCK => (now.as_millis() / 10) as u32,
            TIME => (self.start_time + now).as_secs() as u32,
            TICKFREQ => MICROSECONDS,
            ELAPSED => {
                debugger.write(argument, &(now.as_micros() as u64).to_le_bytes())?;
                0
            }
            GET_CMDLINE => return self.give_command_line(debugger, argument, now),
            EXIT => return Some(Err(self.exit(argument, 0))),
            EXIT_EXTENDED => {
                let [reason, code] = debugger.read_words(argument)?;
                return Some(Err(self.exit(reason, code as i32)));
            }
            LIST_TESTS if self.is_for_test() => {
                let [json, length] = debugger.read_words(argument)?;
                self.listing = Some(read(debugger, json, length)?);
                0
            }
            _ if self.is_for_test() => {
                let message =
                    format!("the test made semihosting call {operation:#x}, unknown here");
                return Some(Err(Cause::Fault(message)));
            }
            _ => REFUSED,
        }))
    }

    fn give_command_line(
        &mut self,
        debugger: &mut Debugger,
        block: u32,
        now: Duration,
    ) -> Option<Result<u32, Cause>> {
        if self.is_for_test() {
            if self.started_at.is_some() {
                let Some(left) = self.reboots_left.checked_sub(1) else {
                    let message = "the chip restarted during the test; `--reboots N` allows that";
                    return Some(Err(Cause::Fault(message.into())));
                };
                self.reboots_left = left;
            }
            debugger.disable_watchdogs();
        }
        self.started_at.get_or_insert(now);
        let text = self.command_line.as_deref().unwrap_or_default().as_bytes();
        let [buffer, size] = debugger.read_words(block)?;
        if text.len() >= size as usize {
            return Some(Ok(REFUSED));
        }
        debugger.write(buffer, &[text, &[0]].concat())?;
        debugger.write(block.checked_add(4)?, &(text.len() as u32).to_le_bytes())?;
        Some(Ok(0))
    }

    fn exit(&self, reason: u32, code: i32) -> Cause {
        match reason {
            _ if self.is_for_test() && self.started_at.is_none() => {
                Cause::Fault("the firmware exited before it started a test".into())
            }
            APPLICATION_EXIT => Cause::Exit(code),
            _ => Cause::Exit(1),
        }
    }
}

fn read(debugger: &mut Debugger, address: u32, length: u32) -> Option<Vec<u8>> {
    let mut bytes = vec![0; (length <= MAX_LENGTH).then_some(length)? as usize];
    debugger.read(address, &mut bytes)?;
    Some(bytes)
}

/// Returns how many bytes were left unwritten.
fn print(debugger: &mut Debugger, address: u32, length: u32) -> Option<u32> {
    let text = read(debugger, address, length)?;
    debugger.print(&text);
    Some(0)
}
