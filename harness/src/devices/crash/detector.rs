//! Turns a board's events and console lines into crashes. One crash gives many signs: an exception's
//! handler panics, the panic is printed, and a reset follows. The first sign names it.

use std::ops::Range;
use std::time::Duration;

use shakedown_sim::{Architecture, Chip, CrashSign, ResetCause};

use super::signs::{self, BROWN_OUT, PANICKED, PYTHON_EXCEPTION, Python, STACK_OVERFLOW};
use super::{Crash, CrashKind, causes};
use crate::devices::EventKind;
use crate::devices::console::Console;

/// A crash report is complete when the console has been quiet for this long. ESP-IDF's panic
/// handler waits up to 50 ms for a USB host.
const REPORT_PAUSE: Duration = Duration::from_millis(60);
const MAX_REPORT_TIME: Duration = Duration::from_millis(500);
/// So many restarts in a row are a boot loop, if each comes this soon after its boot.
const BOOT_LOOP_RESTARTS: usize = 3;
const BOOT_LOOP_UPTIME: Duration = Duration::from_secs(5);
/// A program that ends later than this after a traceback did not end because of it.
const TRACEBACK_PAUSE: Duration = Duration::from_millis(100);

/// What has happened since the chip last started.
#[derive(Clone, Default)]
struct Boot {
    at: Duration,
    crash: Option<Crash>,
    /// The watchdog whose interrupt was reported, so that its reset need not be.
    timed_out: Option<ResetCause>,
    /// The next reset is the end of a crash that was reported.
    is_resetting: bool,
    /// A hang was reported, and all that its watchdogs then do belongs to it.
    hangs: bool,
    traceback: Option<Traceback>,
}

#[derive(Clone, Copy)]
struct Traceback {
    at: Duration,
    console_offset: usize,
    last_line_at: Duration,
    /// The start of the latest line.
    last_line: usize,
}

#[derive(Clone, Default)]
pub struct Detector {
    /// The register in which the cores keep an exception's address.
    address_register: &'static str,
    fail_on: Vec<String>,
    boot: Boot,
    quick_restarts: usize,
    /// A chip trips its detector at each boot for as long as the supply is low. That is one crash.
    has_browned_out: bool,
    /// A crash whose report is still being printed, and whether the console has announced it.
    unfolding: Option<(Crash, bool)>,
    crashes: Vec<Crash>,
}

fn crash(kind: CrashKind, headline: impl Into<String>, at: Duration, offset: usize) -> Crash {
    Crash {
        kind,
        also: Vec::new(),
        at,
        headline: headline.into(),
        help: None,
        backtrace: Vec::new(),
        printed_addresses: Vec::new(),
        console_offset: offset,
        message: Vec::new(),
    }
}

impl Detector {
    /// `fail_on` adds to the built-in signs.
    pub fn new(chip: Chip, fail_on: &[String]) -> Self {
        Self {
            address_register: match chip.architecture() {
                Architecture::RiscV => "mtval",
                Architecture::Xtensa => "EXCVADDR",
            },
            fail_on: fail_on.to_vec(),
            ..Self::default()
        }
    }

    pub fn hear(&mut self, at: Duration, event: &EventKind, console: &Console) {
        let new = |kind, headline: &str, backtrace: &[u32]| Crash {
            backtrace: backtrace.to_vec(),
            ..crash(kind, headline, at, console.end())
        };
        match event {
            EventKind::Reset { cause, backtrace } => {
                if *cause == ResetCause::BrownOut {
                    self.add_sign(new(CrashKind::BrownOut, BROWN_OUT, backtrace));
                }
                let kind = match cause.is_watchdog() {
                    true => CrashKind::Watchdog,
                    false => CrashKind::Restart,
                };
                let reset = new(kind, &format!("the board was reset: {cause}"), backtrace);
                self.reset(reset, Some(*cause), console);
            }
            EventKind::Exception {
                cause,
                address,
                backtrace,
            } => {
                let register = self.address_register;
                let headline = format!("CPU exception: {cause} ({register} {address:#010x})");
                self.add_sign(new(CrashKind::Exception, &headline, backtrace));
            }
            EventKind::Crash { .. } if self.boot.hangs => {}
            EventKind::Crash { sign, backtrace } if let Some(cause) = causes::of(*sign) => {
                self.boot.hangs |= matches!(sign, CrashSign::FlashPinTaken { .. });
                self.add_sign(Crash {
                    help: Some(cause.help),
                    ..new(cause.kind, &cause.headline, backtrace)
                });
            }
            EventKind::Crash { sign, backtrace } => {
                if let Some((kind, headline)) = self.interpret(*sign) {
                    self.add_sign(new(kind, &headline, backtrace));
                }
            }
            EventKind::Power { .. } => {
                self.end_report(console);
                self.start_boot(at);
                self.note_input();
            }
            EventKind::Input => self.note_input(),
            _ => {}
        }
    }

    fn interpret(&mut self, sign: CrashSign) -> Option<(CrashKind, String)> {
        use CrashKind::{Exception, Panic, Watchdog};
        Some(match sign {
            CrashSign::WatchdogTimeout(watchdog) => {
                self.boot.timed_out = Some(watchdog);
                (Watchdog, format!("the {watchdog} was not fed in time"))
            }
            CrashSign::StackOutOfBounds => (Panic, STACK_OVERFLOW.into()),
            CrashSign::StackGuardHit => (Exception, STACK_OVERFLOW.into()),
            CrashSign::PanicResetHint { is_watchdog } => {
                self.boot.is_resetting = true;
                let (kinds, headline) = match is_watchdog {
                    true => ([Watchdog; 2], "a watchdog was not fed in time"),
                    false => ([Panic, Exception], PANICKED),
                };
                // A core dump takes longer than any report is waited for.
                let is_this_one = |it: &Crash| kinds.iter().any(|&kind| it.counts_as(kind));
                if self.boot.crash.as_ref().is_some_and(is_this_one) {
                    return None;
                }
                (kinds[0], headline.into())
            }
            CrashSign::BrownOutResetHint => (CrashKind::BrownOut, BROWN_OUT.into()),
            _ => (Panic, PANICKED.into()),
        })
    }

    /// Restarts that someone may have asked for are no boot loop.
    pub fn note_input(&mut self) {
        self.has_browned_out = false;
        self.quick_restarts = 0;
    }

    /// Whether a CPU that is locked up would be news.
    pub fn has_not_crashed(&self) -> bool {
        self.boot.crash.is_none() && self.unfolding.is_none()
    }

    pub fn note_lockup(&mut self, at: Duration, backtrace: Vec<u32>, console: &Console) {
        let headline = "the firmware halted: it loops for ever with interrupts off";
        self.add_sign(Crash {
            backtrace,
            ..crash(CrashKind::Panic, headline, at, console.end())
        });
    }

    /// The console has grown by `new`, within the line that begins at `line_start`.
    pub fn read_output(&mut self, at: Duration, line_start: usize, new: usize, console: &Console) {
        let is_new = |text: &&String| {
            let start = (console.end() - new + 1).saturating_sub(text.len());
            console.find(text.as_bytes(), start, 0).is_some()
        };
        if let Some(text) = self.fail_on.iter().find(is_new) {
            let headline = format!("the firmware printed `{text}`, which is in `fail-on`");
            self.add_printed_sign(crash(CrashKind::Panic, headline, at, line_start));
        }
    }

    pub fn read_line(&mut self, at: Duration, range: Range<usize>, console: &Console) {
        let (start, line) = (range.start, console.slice(range));
        if let Some((kind, headline)) = signs::crash(line) {
            self.add_printed_sign(crash(kind, headline, at, start));
        }
        if let Some((crash, _)) = &mut self.unfolding
            && crash.kind == CrashKind::Exception
            && let Some(headline) = signs::abort(line)
        {
            crash.headline = headline.into();
            crash.also.push(CrashKind::Panic);
        }
        let open = self.boot.traceback.take();
        let open = open.filter(|it| at <= it.last_line_at + TRACEBACK_PAUSE);
        let continued = |traceback| Traceback {
            last_line_at: at,
            last_line: start,
            ..traceback
        };
        match (signs::python(line), open) {
            (Some(Python::TracebackBegins), None) => {
                self.boot.traceback = Some(Traceback {
                    at,
                    console_offset: start,
                    last_line_at: at,
                    last_line: start,
                });
            }
            (Some(Python::TracebackBegins) | None, _) => self.boot.traceback = open.map(continued),
            (Some(Python::ProgramEnded), Some(it)) if self.unfolding.is_none() => {
                let mut crash = crash(CrashKind::Panic, PYTHON_EXCEPTION, it.at, it.console_offset);
                crash.read_output(console.slice(it.console_offset..it.last_line));
                self.crashes.push(crash);
            }
            (Some(Python::SoftReboot), _) => {
                let headline = "the board was reset: MicroPython's soft reboot";
                self.reset(
                    crash(CrashKind::Restart, headline, at, start),
                    None,
                    console,
                );
            }
            _ => {}
        }
    }

    fn add_sign(&mut self, sign: Crash) {
        if sign.kind == CrashKind::BrownOut {
            let is_reported = std::mem::replace(&mut self.has_browned_out, true);
            if std::mem::replace(&mut self.boot.is_resetting, true) || is_reported {
                return;
            }
        }
        match &mut self.unfolding {
            None => self.unfolding = Some((sign, false)),
            // Every exception's handler panics.
            Some((crash, _)) if crash.kind == CrashKind::Exception => {}
            Some((crash, _)) if crash.counts_as(sign.kind) => {}
            Some((crash, _)) => crash.also.push(sign.kind),
        }
    }

    fn add_printed_sign(&mut self, sign: Crash) {
        let offset = sign.console_offset;
        self.add_sign(sign);
        // What came between a panic and its announcement was still on its way from before.
        if let Some((crash, is_announced)) = &mut self.unfolding
            && !std::mem::replace(is_announced, true)
            && crash.kind == CrashKind::Panic
        {
            crash.console_offset = offset;
        }
    }

    fn reset(&mut self, mut reset: Crash, cause: Option<ResetCause>, console: &Console) {
        let names = [self.boot.timed_out, cause].map(|it| it.map(|cause| cause.to_string()));
        let ends_a_crash = self.unfolding.is_some()
            || self.boot.is_resetting
            || self.boot.hangs
            || self.boot.timed_out.is_some() && names[0] == names[1];
        let is_quick = !ends_a_crash
            && !reset.is_fault()
            && cause != Some(ResetCause::DeepSleep)
            && reset.at <= self.boot.at + BOOT_LOOP_UPTIME;
        self.quick_restarts = if is_quick { self.quick_restarts + 1 } else { 0 };
        if self.quick_restarts == BOOT_LOOP_RESTARTS {
            self.quick_restarts = 0;
            reset.kind = CrashKind::BootLoop;
            reset.headline = format!(
                "a boot loop: {BOOT_LOOP_RESTARTS} restarts in a row, each within {}s of its boot",
                BOOT_LOOP_UPTIME.as_secs()
            );
        }
        self.end_report(console);
        self.start_boot(reset.at);
        self.crashes.extend((!ends_a_crash).then_some(reset));
    }

    fn start_boot(&mut self, at: Duration) {
        self.boot = Boot {
            at,
            ..Boot::default()
        };
    }

    fn end_report(&mut self, console: &Console) {
        if let Some((mut crash, _)) = self.unfolding.take() {
            // The rest of a line that was still on its way is not about the crash.
            if let Some(last) = crash.console_offset.checked_sub(1)
                && let Some(rest) = memchr::memchr(b'\n', console.since(last))
            {
                crash.console_offset += rest;
            }
            crash.read_output(console.since(crash.console_offset));
            self.boot.crash = Some(crash.clone());
            self.crashes.push(crash);
        }
    }

    pub fn is_crashing(&self) -> bool {
        self.unfolding.is_some()
    }

    /// The crashes whose reports are complete.
    pub fn take(&mut self, now: Duration, last_output: Duration, console: &Console) -> Vec<Crash> {
        if let Some((Crash { at: began, .. }, _)) = self.unfolding {
            let is_quiet = now >= began.max(last_output) + REPORT_PAUSE;
            if is_quiet || now >= began + MAX_REPORT_TIME {
                self.end_report(console);
            }
        }
        std::mem::take(&mut self.crashes)
    }
}
