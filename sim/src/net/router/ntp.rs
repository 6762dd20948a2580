//! An NTP server whose clock is virtual time.

use std::time::Duration;

pub const PORT: u16 = 123;

/// NTP counts from 1900.
const UNIX_EPOCH: Duration = Duration::from_secs(2_208_988_800);
const VERSION: u8 = 0x38;
const MODE: u8 = 0x07;
const MODE_SYMMETRIC_ACTIVE: u8 = 1;
const MODE_SYMMETRIC_PASSIVE: u8 = 2;
const MODE_CLIENT: u8 = 3;
const MODE_SERVER: u8 = 4;
const STRATUM_PRIMARY: u8 = 1;
/// As a power of two: a microsecond.
const PRECISION: i8 = -20;
const NO_DELAY_OR_DISPERSION: [u8; 8] = [0; 8];
const LOCAL_CLOCK: &[u8] = b"LOCL";
const TRANSMITTED: std::ops::Range<usize> = 40..48;

/// `now` counts from 1970.
pub fn answer(request: &[u8], now: Duration) -> Option<Vec<u8>> {
    let asked_at = request.get(TRANSMITTED)?;
    let (first, poll) = (request[0], request[2]);
    let mode = match first & MODE {
        MODE_CLIENT => MODE_SERVER,
        MODE_SYMMETRIC_ACTIVE => MODE_SYMMETRIC_PASSIVE,
        _ => return None,
    };
    let date = UNIX_EPOCH + now;
    let fraction = (u64::from(date.subsec_nanos()) << 32) / 1_000_000_000;
    let stamp = (date.as_secs() << 32 | fraction).to_be_bytes();
    let head = [
        first & VERSION | mode,
        STRATUM_PRIMARY,
        poll,
        PRECISION as u8,
    ];
    Some(
        [
            &head,
            &NO_DELAY_OR_DISPERSION[..],
            LOCAL_CLOCK,
            &stamp,
            asked_at,
            &stamp,
            &stamp,
        ]
        .concat(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_gets_its_own_stamp_back_and_the_virtual_time() {
        let request = [&[0x23, 0, 6][..], &[0; 37], b"my stamp"].concat();
        let start = crate::Network::DEFAULT_START_TIME;
        let reply = answer(&request, start + Duration::from_millis(1500)).unwrap();
        assert_eq!(reply[..3], [0x24, 1, 6]);
        assert_eq!(&reply[24..32], b"my stamp");
        // 2026-01-01 is 46,021 days after 1900-01-01.
        let seconds = (46_021 * 86_400_u32 + 1).to_be_bytes();
        assert_eq!(reply[40..], [seconds, [0x80, 0, 0, 0]].concat());
        assert_eq!(answer(&request[..47], start), None);
        assert_eq!(answer(&reply, start), None);
    }
}
