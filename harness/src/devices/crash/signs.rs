//! What frameworks print when they fail. It is all that a physical unit shows of most crashes, and
//! all that any board shows of a Python exception.

use memchr::memmem;

use super::CrashKind::{self, BrownOut, Panic, Watchdog};

pub const PANICKED: &str = "the firmware panicked";
pub const STACK_OVERFLOW: &str = "stack overflow";
pub const PYTHON_EXCEPTION: &str = "an uncaught Python exception";
pub const BROWN_OUT: &str = "the supply sagged, and tripped the brown-out detector";
pub const ZEPHYR_FATAL_ERROR: &str = "a fatal error in Zephyr";
const NUTTX_ASSERTION: &str = "an assertion failed in NuttX";
pub const REGISTER_DUMP: &str = " register dump:";
/// What begins the first line of such a dump, on RISC-V and on Xtensa.
pub const FIRST_REGISTERS: [&str; 2] = ["MEPC ", "PC "];
/// On Xtensa it follows the dump, with pairs of a program counter and a stack pointer.
pub const BACKTRACE: &str = "Backtrace:";

/// The first that a line has decides. Each is a text, its kind and its headline.
const CRASHES: [(&str, CrashKind, &str); 14] = [
    // ESP-IDF, and Arduino on it
    (
        "Task watchdog got triggered",
        Watchdog,
        "the task watchdog timed out",
    ),
    (
        "Interrupt wdt timeout on",
        Watchdog,
        "the interrupt watchdog timed out",
    ),
    ("Brownout detector was triggered", BrownOut, BROWN_OUT),
    ("Guru Meditation", Panic, PANICKED),
    (REGISTER_DUMP, Panic, PANICKED),
    // esp-backtrace, and any Rust handler that prints its `PanicInfo`
    ("== PANIC ==", Panic, PANICKED),
    ("A panic occured", Panic, PANICKED),
    ("panicked at ", Panic, PANICKED),
    ("ZEPHYR FATAL ERROR", Panic, ZEPHYR_FATAL_ERROR),
    // NuttX
    ("dump_assert_info: Assertion failed", Panic, NUTTX_ASSERTION),
    ("_assert: Assertion failed", Panic, NUTTX_ASSERTION),
    // MicroPython, outside its main program
    ("Unhandled exception in thread", Panic, PYTHON_EXCEPTION),
    ("Uncaught exception in IRQ", Panic, PYTHON_EXCEPTION),
    ("Task exception wasn't retrieved", Panic, PYTHON_EXCEPTION),
];

/// ESP-IDF aborts by an illegal instruction, and its handler then says why.
const ABORTS: [(&str, &str); 4] = [
    ("abort() was called", "the firmware aborted"),
    ("assert failed:", "an assertion failed"),
    ("A stack overflow in task", STACK_OVERFLOW),
    ("Stack smashing protect failure", STACK_OVERFLOW),
];

fn has(line: &[u8], text: &str) -> bool {
    memmem::find(line, text.as_bytes()).is_some()
}

pub fn crash(line: &[u8]) -> Option<(CrashKind, &'static str)> {
    let &(text, kind, headline) = CRASHES.iter().find(|(text, ..)| has(line, text))?;
    // A driver may well dump its own registers.
    (text != REGISTER_DUMP || line.starts_with(b"Core ")).then_some((kind, headline))
}

pub fn abort(line: &[u8]) -> Option<&'static str> {
    let found = ABORTS.iter().find(|(text, _)| has(line, text));
    found.map(|(_, headline)| *headline)
}

pub enum Python {
    /// It may be of an exception that the program has caught, and only logs.
    TracebackBegins,
    /// It is of a line that was typed, or of Ctrl-C.
    TracebackIsAnAnswer,
    /// The prompt's greeting, which follows the end of the main program.
    ProgramEnded,
    SoftReboot,
}

pub fn python(line: &[u8]) -> Option<Python> {
    let begins = |texts: &[&str]| texts.iter().any(|it| line.starts_with(it.as_bytes()));
    Some(match () {
        // Without memory, there is no traceback.
        () if has(line, "Traceback (most recent call last):") || begins(&["MemoryError:"]) => {
            Python::TracebackBegins
        }
        () if begins(&["  File \"<stdin>\"", "KeyboardInterrupt"]) => Python::TracebackIsAnAnswer,
        () if begins(&["Type \"help()\"", "Code done running."]) => Python::ProgramEnded,
        () if has(line, "MPY: soft reboot") => Python::SoftReboot,
        () => return None,
    })
}
