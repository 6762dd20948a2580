//! Standard input, on its way to a board's console.

use std::io::{self, IsTerminal};
use std::thread;
use std::time::{Duration, Instant};

use crate::devices::{Bench, Rig};
use crate::host::system;

/// Stdin that was piped in waits for the firmware to fall quiet, or the ROM would swallow it.
const QUIET_BEFORE_INPUT: Duration = Duration::from_millis(200);
const LATEST_FIRST_INPUT: Duration = Duration::from_secs(2);
const CHUNK: usize = 64;
/// The program at the other end of a pipe may have started after this one.
const PIPE_PATIENCE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Stdin {
    /// Opened at first use, since on Windows that alone takes input away from other programs.
    input: Option<system::Stdin>,
    peeked: Option<Vec<u8>>,
    listening: bool,
}

impl Stdin {
    pub fn start() -> Self {
        Self::default()
    }

    /// Whether a file or another program has input ready.
    pub fn is_piped(&mut self) -> bool {
        let began = Instant::now();
        while !io::stdin().is_terminal() && self.peeked.is_none() && began.elapsed() < PIPE_PATIENCE
        {
            thread::sleep(Duration::from_millis(1));
            self.peek();
        }
        self.peeked.is_some()
    }

    pub fn pass_on(&mut self, rig: &mut Rig<impl Bench + ?Sized>) {
        let quiet_at = rig.monitors[0].last_output + QUIET_BEFORE_INPUT;
        self.listening |= rig.now() >= LATEST_FIRST_INPUT.min(quiet_at);
        self.peek();
        if let Some(bytes) = self.peeked.take_if(|_| self.listening) {
            rig.device(0).write_console(&bytes);
        }
    }

    fn peek(&mut self) {
        let input = self.input.get_or_insert_with(|| system::Stdin::open(CHUNK));
        self.peeked = self.peeked.take().or_else(|| input.take());
    }
}
