//! Lets espflash, which takes only a native port, reach a remote one through a pseudo-terminal.

use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;
use std::time::Duration;

use espflash::connection::Port;
use serialport::SerialPort;

use super::line::BAUD;
use super::remote::Remote;
use crate::diagnostics::is_not_ready;

const WRITE_TIMEOUT: Duration = Duration::from_secs(1);

/// `work` stores a new baud rate in its second argument, since macOS lets no pseudo-terminal have one.
pub fn bridged<T: Send>(
    remote: &mut Remote,
    work: impl FnOnce(Port, &AtomicU32) -> T + Send,
) -> io::Result<T> {
    let ((master, slave), baud) = (crate::host::system::port_pair()?, AtomicU32::new(BAUD));
    // It outlasts the worker's end, so that the master stays usable.
    let _slave = slave.try_clone_native()?;
    thread::scope(|scope| {
        let worker = scope.spawn(|| work(slave, &baud));
        // If this fails, the master closes, which ends the worker too.
        let carried = carry(remote, master, &baud, || worker.is_finished());
        let result = worker.join();
        carried.map(|()| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

fn carry(
    remote: &mut Remote,
    mut master: Port,
    wanted_baud: &AtomicU32,
    is_done: impl Fn() -> bool,
) -> io::Result<()> {
    let (mut baud, mut buffer) = (BAUD, [0; 4096]);
    while !is_done() {
        master.set_timeout(Duration::ZERO)?;
        let count = match master.read(&mut buffer) {
            Err(error) if is_not_ready(&error) => 0,
            other => other?,
        };
        // The rate changes between two packets, so what was just read is for the new one.
        let wanted = wanted_baud.load(Ordering::SeqCst);
        if std::mem::replace(&mut baud, wanted) != wanted {
            remote.set_baud(baud)?;
        }
        remote.send(&buffer[..count])?;
        if count == 0 {
            master.set_timeout(WRITE_TIMEOUT)?;
            master.write_all(&remote.receive()?)?;
        }
    }
    Ok(())
}
