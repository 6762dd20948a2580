//! The date, from SNTP. Without it, an expired certificate could not be told from a valid one.

use embassy_net::Stack;
use embassy_net::udp::{PacketMetadata, UdpSocket};
use embassy_time::{Duration, Instant, WithTimeout};
use portable_atomic::{AtomicU64, Ordering};

use crate::{Result, cannot, wifi};

const HOST: &str = "time.acme.test";
const PORT: u16 = 123;
const PACKET: usize = 48;
/// Version 4, from a client.
const REQUEST: u8 = 0x23;
/// NTP counts seconds from 1900.
const UNIX_EPOCH: u32 = 2_208_988_800;

/// In seconds since 1970.
static BOOTED: AtomicU64 = AtomicU64::new(0);

pub struct Clock;

impl embedded_tls::TlsClock for Clock {
    /// Never `None`, which would turn the check of dates off.
    fn now() -> Option<u64> {
        Some(BOOTED.load(Ordering::Relaxed) + Instant::now().as_secs())
    }
}

pub async fn set(stack: Stack<'_>) -> Result {
    let server = wifi::resolve(stack, HOST).await?;
    let [mut rx_meta, mut tx_meta] = [[PacketMetadata::EMPTY]; 2];
    let [mut rx, mut tx, mut packet] = [[0; PACKET]; 3];
    let mut socket = UdpSocket::new(stack, &mut rx_meta, &mut rx, &mut tx_meta, &mut tx);
    socket.bind(0).map_err(cannot("ask for the time"))?;
    packet[0] = REQUEST;
    let sent = socket.send_to(&packet, (server, PORT)).await;
    sent.map_err(cannot("ask for the time"))?;
    let reply = socket
        .recv_from(&mut packet)
        .with_timeout(Duration::from_secs(3));
    let Ok(Ok((PACKET, _))) = reply.await else {
        return Err("the time server does not answer".into());
    };
    let sent_at = u32::from_be_bytes([packet[40], packet[41], packet[42], packet[43]]);
    let now = u64::from(sent_at.wrapping_sub(UNIX_EPOCH));
    BOOTED.store(
        now.saturating_sub(Instant::now().as_secs()),
        Ordering::Relaxed,
    );
    Ok(())
}
