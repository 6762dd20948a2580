//! What a board tells its observer.

use std::sync::Arc;
use std::time::Duration;

use crate::fault::MessageFault;
use crate::reset::ResetCause;
use shakedown_cpu::{AccessKind, Exception};

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// Virtual time.
    pub at: Duration,
    pub kind: EventKind,
}

/// A backtrace is the program counter, then an address within each call that led there.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventKind {
    /// From UART0 and the USB port together, with nothing doubled.
    Console(Vec<u8>),
    /// Any reset but power-on.
    Reset {
        cause: ResetCause,
        backtrace: Vec<u32>,
    },
    Exception {
        cause: Exception,
        /// What `mtval` holds: the address that was refused, or the illegal instruction.
        address: u32,
        backtrace: Vec<u32>,
    },
    /// Any other sign that the firmware has failed.
    Crash {
        sign: CrashSign,
        backtrace: Vec<u32>,
    },
    /// The chip has stopped or started, by its supply or its EN pin.
    Power { on: bool },
    /// Something was typed on the console, a control was moved, or the supply's voltage was set.
    Input,
    /// A buzzer started, changed its pitch, or fell silent.
    Tone { part: String, hertz: Option<f64> },
    /// A custom chip has printed a line.
    ChipOutput { part: String, line: String },
    /// A serial peer has received a byte.
    PeerByte { part: String, byte: u8 },
    /// It has dropped one, whose parity or stop bit was wrong.
    PeerBadFrame { part: String },
    /// What it sends or has received, for people to read.
    PeerTraffic { part: String, text: String },
    /// An HTTP request went through the gateway. There is no status if no reply came.
    Request {
        method: String,
        path: String,
        status: Option<u16>,
    },
    /// The board has published a message, or its broker has sent it one.
    MqttMessage(MqttMessage),
    /// The board has logged in to a broker with this.
    MqttPassword(Vec<u8>),
    /// Something that may explain a failure, such as a short circuit or a blocked connection.
    Warning(String),
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MqttMessage {
    pub is_from_board: bool,
    pub topic: String,
    pub payload: Arc<[u8]>,
    pub qos: u8,
    pub retain: bool,
    /// What happens to it on its way.
    pub fault: Option<MessageFault>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum CrashSign {
    /// A watchdog that was not fed has raised its interrupt. It is named by the reset that it can
    /// go on to cause.
    WatchdogTimeout(ResetCause),
    /// The stack pointer has left the bounds that the firmware gave to ASSIST_DEBUG.
    StackOutOfBounds,
    /// A store has hit the debug trigger that guards the end of the stack. It traps as a
    /// breakpoint.
    StackGuardHit,
    /// The CPU has entered one of
    /// [`DebugProbe::panic_functions`](crate::DebugProbe::panic_functions).
    Panic,
    /// ESP-IDF's panic handler has noted in the RTC why it is about to reset the chip.
    PanicResetHint { is_watchdog: bool },
    /// So has its handler of the brown-out detector's interrupt.
    BrownOutResetHint,
    /// The CPU has made an access to the flash's addresses that the chip refuses.
    FlashAccess {
        kind: AccessKind,
        address: u32,
        refusal: FlashRefusal,
    },
    /// The CPU needs the flash, and the firmware has put one of its pins to another use. The CPU
    /// hangs until a reset.
    FlashPinTaken { gpio: usize, pin: &'static str },
    /// A watchdog that runs from the start of a boot from flash is about to cause this reset.
    BootWatchdog(ResetCause),
    /// The low-power core has taken an exception. Its code is not in the application's symbols.
    LowPowerCoreTrap { cause: Exception, pc: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum FlashRefusal {
    CacheIsOff,
    /// The MMU has no page there.
    NotMapped,
    /// The access is a store.
    ReadOnly,
}

/// What the firmware is doing right now.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Activity {
    Off,
    /// Waiting for an interrupt.
    Idle,
    /// In light or deep sleep, until a wake-up source ends it.
    Asleep {
        deep: bool,
    },
    Running {
        backtrace: Vec<u32>,
    },
    /// Reading one register over and over. If it is not modelled, it will never change.
    Polling {
        register: String,
        modelled: bool,
        backtrace: Vec<u32>,
    },
}
