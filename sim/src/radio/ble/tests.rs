use super::*;

/// An empty packet on a data channel, which takes 80 µs.
fn packet(channel: u8) -> Packet {
    Packet::advertising(channel, vec![1, 0])
}

/// Boards, each with its time.
fn boards<const N: usize>() -> [(Air, Time); N] {
    std::array::from_fn(|_| {
        let mut air = Air::new(Random::new(1));
        air.share_with_other_boards();
        (air, Time::ZERO)
    })
}

fn send(board: &mut (Air, Time), micros: u64, channel: u8) {
    (board.0).send(board.1, Time::micros(micros), packet(channel), None);
}

fn listen(board: &mut (Air, Time), [from, until]: [u64; 2]) {
    let window = Window {
        channel: 7,
        access_address: Packet::ADVERTISING_ACCESS_ADDRESS,
        crc_init: Packet::ADVERTISING_CRC_INIT,
        phy: Phy::Le1M,
        from: Time::micros(from),
        until: Time::micros(until),
    };
    board.0.listen(board.1, Some(window));
}

fn exchange(boards: &mut [(Air, Time)]) {
    deliver(boards, |(air, now)| (air, *now));
    set_promises(boards, |(air, _)| air, |_, (_, now)| *now);
}

/// The start of the packet that the board gets, or else when it knows that none has come.
fn outcome((air, _): &mut (Air, Time)) -> Result<u64, u64> {
    match air.advance(Time::millis(10)).unwrap() {
        Outcome::Packet(flight) => Ok(flight.start.as_micros()),
        Outcome::Silence { at } => Err(at.as_micros()),
    }
}

#[test]
fn a_board_waits_only_while_the_others_could_still_send_into_its_window() {
    let mut boards = boards::<3>();
    assert_eq!(boards[0].0.known_until(), Time::NEVER);
    listen(&mut boards[0], [1000, 2000]);
    assert_eq!(boards[0].0.known_until(), Time::micros(1000));
    (boards[1].1, boards[2].1) = (Time::micros(1500), Time::micros(1200));
    send(&mut boards[1], 1700, 7);
    exchange(&mut boards);
    assert_eq!(boards[0].0.known_until(), Time::micros(1200) + NOTICE);
    send(&mut boards[2], 1400, 7);
    boards[2].1 = Time::micros(1300);
    exchange(&mut boards);
    assert_eq!(boards[0].0.known_until(), Time::NEVER);
    assert_eq!(outcome(&mut boards[0]), Ok(1400));
}

#[test]
fn a_window_takes_only_what_starts_in_it_on_its_channel() {
    let mut boards = boards::<2>();
    listen(&mut boards[0], [1000, 2000]);
    for (start, channel) in [(999, 7), (1500, 8), (2001, 7)] {
        send(&mut boards[1], start, channel);
    }
    exchange(&mut boards);
    assert_eq!(outcome(&mut boards[0]), Err(2040));
}

#[test]
fn a_window_stays_open_after_a_packet_that_is_missed() {
    let mut boards = boards::<2>();
    boards[0].0.faults.to_miss = 1;
    listen(&mut boards[0], [1000, 2000]);
    for start in [1100, 1500] {
        send(&mut boards[1], start, 7);
    }
    exchange(&mut boards);
    assert_eq!(outcome(&mut boards[0]), Ok(1500));
}
