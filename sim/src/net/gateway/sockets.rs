//! The host's TCP sockets, as the gateway sets them up: blocking, and with a limit on each write.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

pub const READ_SIZE: usize = 16 * 1024;

pub fn connect(to: SocketAddr, timeout: Duration) -> io::Result<TcpStream> {
    prepare(TcpStream::connect_timeout(&to, timeout)?, timeout)
}

pub fn prepare(socket: TcpStream, timeout: Duration) -> io::Result<TcpStream> {
    socket.set_nonblocking(false)?;
    socket.set_nodelay(true)?;
    socket.set_write_timeout(Some(timeout))?;
    Ok(socket)
}

pub fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}

pub fn without_waiting<T>(
    socket: &TcpStream,
    act: impl FnOnce(&TcpStream) -> io::Result<T>,
) -> io::Result<T> {
    socket.set_nonblocking(true)?;
    let result = act(socket);
    socket.set_nonblocking(false)?;
    result
}

/// Acknowledges at once what has been read, so that Nagle's algorithm at the other end holds nothing
/// back.
pub fn acknowledge(_socket: &TcpStream) {
    #[cfg(target_os = "linux")]
    {
        _ = std::os::linux::net::TcpStreamExt::set_quickack(_socket, true);
    }
}

/// Open, and with nothing to read.
pub fn is_quiet(socket: &TcpStream) -> bool {
    without_waiting(socket, |socket| socket.peek(&mut [0])).is_err_and(|error| is_timeout(&error))
}
