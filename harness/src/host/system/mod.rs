//! All that differs between operating systems. Each function has one signature on all of them.

#[cfg(target_os = "linux")]
mod nagle;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(target_os = "linux")]
pub use nagle::holds_back_data;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// Only Linux's programs run in lock-step.
#[cfg(not(target_os = "linux"))]
pub fn holds_back_data(_ports: &[u16]) -> bool {
    false
}

/// Acknowledges what has been read, so that Nagle's algorithm at the other end holds nothing back.
pub fn acknowledge_at_once(_socket: &std::net::TcpStream) {
    #[cfg(target_os = "linux")]
    {
        _ = std::os::linux::net::TcpStreamExt::set_quickack(_socket, true);
    }
}
