//! A Bluetooth controller beside a board, which an outside host reaches over TCP.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::Duration;

use shakedown_ble::Hci;
use shakedown_sim::{BleDeviceId, Board};

use crate::diagnostics::{Outcome, is_not_ready};
use crate::host::socket;

/// A host that leaves this much unread is dropped.
const MAX_BACKLOG: usize = 1 << 20;
const READ_SIZE: usize = 16 << 10;

/// It serves one host at a time. The next waits in the listener's queue.
pub struct HciPort {
    listener: TcpListener,
    pub address: SocketAddr,
    host: Option<TcpStream>,
    controller: BleDeviceId,
}

impl HciPort {
    pub fn open(port: u16, board: &mut Board, seed: u64) -> Outcome<Self> {
        let cannot = |error| socket::cannot_listen(port, &error);
        let (listener, address) = socket::listen(port).map_err(cannot)?;
        listener.set_nonblocking(true).map_err(cannot)?;
        Ok(Self {
            listener,
            address,
            host: None,
            controller: board.add_ble_device(Hci::new(seed)),
        })
    }

    /// Passes on what either side has for the other. Gives the reason, if it drops a host.
    pub fn serve(&mut self, board: &mut Board, now: Duration) -> Option<String> {
        if self.host.is_none() {
            let (host, _) = self.listener.accept().ok()?;
            host.set_nonblocking(true)
                .and(host.set_nodelay(true))
                .ok()?;
            self.host = Some(host);
        }
        let (host, hci) = (
            self.host.as_mut()?,
            board.ble_device_mut::<Hci>(self.controller)?,
        );
        let mut bytes = [0; READ_SIZE];
        let fault = match host.read(&mut bytes) {
            Ok(0) => Err(None),
            Ok(size) => {
                (hci.write(now, &bytes[..size])).map_err(|it| Some(format!("it has sent {it}")))
            }
            Err(error) => tolerate(error),
        };
        let fault = fault.and_then(|()| match host.write(&hci.output) {
            Ok(size) => {
                hci.output.drain(..size);
                Ok(())
            }
            Err(_) if hci.output.len() > MAX_BACKLOG => Err(Some("it does not read".to_owned())),
            Err(error) => tolerate(error),
        });
        let reason = fault.err()?;
        hci.unplug();
        self.host = None;
        reason
    }
}

/// A host that has gone needs no reason.
fn tolerate(error: io::Error) -> Result<(), Option<String>> {
    is_not_ready(&error).then_some(()).ok_or(None)
}
