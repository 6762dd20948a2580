//! Finds data that Nagle's algorithm holds back on loopback, with Linux's `sock_diag(7)`.
//!
//! A second small write waits for the first to be acknowledged, which the peer may put off for
//! 40 ms. Both programs sleep meanwhile, though one has yet to hear the other.

use std::os::fd::AsRawFd;

use nix::libc::{AF_INET, AF_INET6, IPPROTO_TCP, NLM_F_DUMP, NLM_F_REQUEST};
use nix::sys::socket::{
    AddressFamily, MsgFlags, SockFlag, SockProtocol, SockType, recv, send, socket,
};

const SOCK_DIAG_BY_FAMILY: u16 = 20;
const INET_DIAG_INFO: u16 = 2;
const TCP_ESTABLISHED: u32 = 1;
const TCP_CLOSE_WAIT: u32 = 8;
/// The sizes of `nlmsghdr`, `inet_diag_req_v2` and `inet_diag_msg`.
const HEADER: usize = 16;
const REQUEST: usize = 56;
const DIAG_MSG: usize = 72;
/// In `inet_diag_msg`.
const SPORT: usize = 4;
const DPORT: usize = 6;
/// In `tcp_info`.
const TCPI_UNACKED: usize = 24;
const TCPI_NOTSENT_BYTES: usize = 144;

/// On any connection from or to one of these ports.
pub fn holds_back_data(ports: &[u16]) -> bool {
    let holds = |family| dump(family, &|socket| is_held(socket, ports) == Some(true));
    [AF_INET, AF_INET6]
        .into_iter()
        .any(|it| holds(it) == Some(true))
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

/// Whether any open TCP socket `is_meant`.
fn dump(family: i32, is_meant: &dyn Fn(&[u8]) -> bool) -> Option<bool> {
    let (protocol, flags) = (SockProtocol::NetlinkSockDiag, SockFlag::SOCK_CLOEXEC);
    let netlink = socket(AddressFamily::Netlink, SockType::Raw, flags, protocol).ok()?;
    let mut request = [
        &((HEADER + REQUEST) as u32).to_ne_bytes()[..],
        &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
        &((NLM_F_REQUEST | NLM_F_DUMP) as u16).to_ne_bytes(),
        &[0; 8],
        &[
            family as u8,
            IPPROTO_TCP as u8,
            1 << (INET_DIAG_INFO - 1),
            0,
        ],
        &(1_u32 << TCP_ESTABLISHED | 1 << TCP_CLOSE_WAIT).to_ne_bytes(),
    ]
    .concat();
    request.resize(HEADER + REQUEST, 0);
    send(netlink.as_raw_fd(), &request, MsgFlags::empty()).ok()?;
    let mut buffer = vec![0; 32 << 10];
    loop {
        let length = recv(netlink.as_raw_fd(), &mut buffer, MsgFlags::empty()).ok()?;
        let mut messages = &buffer[..length];
        while !messages.is_empty() {
            let length = u32::from_ne_bytes(field(messages, 0)?) as usize;
            if u16::from_ne_bytes(field(messages, 4)?) != SOCK_DIAG_BY_FAMILY {
                return Some(false);
            }
            if is_meant(messages.get(HEADER..length)?) {
                return Some(true);
            }
            messages = messages.get(length.next_multiple_of(4)..)?;
        }
    }
}

fn is_held(socket: &[u8], ports: &[u16]) -> Option<bool> {
    let is_ours = |at| field(socket, at).is_some_and(|it| ports.contains(&u16::from_be_bytes(it)));
    if !is_ours(SPORT) && !is_ours(DPORT) {
        return Some(false);
    }
    let mut attributes = socket.get(DIAG_MSG..)?;
    while u16::from_ne_bytes(field(attributes, 2)?) != INET_DIAG_INFO {
        let length = usize::from(u16::from_ne_bytes(field(attributes, 0)?));
        attributes = attributes.get(length.max(4).next_multiple_of(4)..)?;
    }
    let count = |at| field(attributes.get(4..)?, at).map(u32::from_ne_bytes);
    // With nothing unacknowledged, it is the peer that has no room.
    Some(count(TCPI_NOTSENT_BYTES)? > 0 && count(TCPI_UNACKED)? > 0)
}
