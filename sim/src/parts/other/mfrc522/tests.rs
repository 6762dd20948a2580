use proptest::prelude::*;

use super::card::{Card, Frame, Kind};
use super::reader::Reader;
use crate::time::Time;

const UID: [u8; 4] = [1, 2, 3, 4];
const REQA: u8 = 0x26;
const WUPA: u8 = 0x52;
const ACK: [u8; 1] = [0x0a];
const NAK: [u8; 1] = [0x04];

fn wakes(card: &mut Card, command: u8, is_encrypted: bool) -> bool {
    let (bytes, last_bits) = (vec![command], 7);
    (card.answer(&Frame { bytes, last_bits }, is_encrypted)).is_some()
}

/// The answer, without its CRC.
fn ask(card: &mut Card, bytes: &[u8], is_encrypted: bool) -> Vec<u8> {
    let answer = card.answer(&Frame::with_crc(bytes), is_encrypted);
    answer.map_or(Vec::new(), |it| it.checked().unwrap_or(&it.bytes).to_vec())
}

fn select(card: &mut Card) {
    card.leave_field();
    assert!(wakes(card, REQA, false));
    for level in [0x93, 0x95] {
        let part = card.answer(&Frame::whole(&[level, 0x20]), false).unwrap();
        if ask(card, &[&[level, 0x70], &part.bytes[..]].concat(), false) != [0x04] {
            break;
        }
    }
}

fn opens(card: &mut Card, block: u8, key: u8) -> bool {
    select(card);
    card.authenticate(&[&[0x60, block][..], &[key; 6], &UID].concat(), false)
}

#[test]
fn the_crc_is_that_of_the_standards_examples() {
    assert_eq!(Frame::with_crc(&[0, 0]).bytes[2..], [0xa0, 0x1e]);
    assert_eq!(Frame::with_crc(&[0x12, 0x34]).bytes[2..], [0x26, 0xcf]);
}

#[test]
fn a_card_answers_every_other_request_and_once_halted_only_a_wake_up() {
    let mut card = Card::new(Kind::Classic1k, &UID);
    let answers = [REQA; 3].map(|command| wakes(&mut card, command, false));
    assert_eq!(answers, [true, false, true]);
    select(&mut card);
    assert!(ask(&mut card, &[0x50, 0], false).is_empty());
    let answers = [REQA, REQA, WUPA].map(|command| wakes(&mut card, command, false));
    assert_eq!(answers, [false, false, true]);
    card.leave_field();
    assert!(!wakes(&mut card, REQA, true), "the cipher was left on");
}

#[test]
fn a_sector_opens_only_to_its_own_key() {
    let mut card = Card::new(Kind::Mini, &UID);
    select(&mut card);
    assert_eq!(ask(&mut card, &[0x30, 4], false), NAK);
    assert!(!opens(&mut card, 20, 0xff), "a Mini has five sectors");
    assert!(opens(&mut card, 4, 0xff));
    assert_eq!(ask(&mut card, &[0xa0, 7], true), ACK);
    assert_eq!(ask(&mut card, &[0x42; 16], true), ACK);
    assert_eq!(ask(&mut card, &[0x30, 7], true)[5..7], [0, 0x42]);
    assert_eq!(ask(&mut card, &[0x30, 8], true), NAK);
    assert!(!opens(&mut card, 4, 0xff) && opens(&mut card, 4, 0x42));
    assert!(opens(&mut card, 0, 0xff));
    assert_eq!(ask(&mut card, &[0x30, 0], true)[..6], [1, 2, 3, 4, 4, 9]);
    assert_eq!(ask(&mut card, &[0xa0, 0], true), NAK);
}

#[test]
fn an_ultralight_reads_round_its_end_and_keeps_its_one_time_bits() {
    let mut card = Card::new(Kind::Ultralight, &[4, 1, 2, 3, 4, 5, 6]);
    select(&mut card);
    for (page, byte) in [(15, 1), (15, 2), (3, 1), (3, 2)] {
        assert_eq!(ask(&mut card, &[0xa2, page, byte, 0, 0, 0], false), ACK);
    }
    let expected = [2, 0, 0, 0, 4, 1, 2, 0x8f, 3, 4, 5, 6, 4, 0, 0, 0];
    assert_eq!(ask(&mut card, &[0x30, 15], false), expected);
    assert_eq!(ask(&mut card, &[0x30, 3], false)[0], 3);
    assert_eq!(ask(&mut card, &[0xa2, 1, 0, 0, 0, 0], false), NAK);
}

#[test]
fn a_card_needs_the_antenna_and_its_answer_pulls_the_interrupt_line_low() {
    for (antenna, level, fifo) in [(0x80, None, 0), (0x83, Some(false), 2)] {
        let (mut reader, mut card) = (Reader::default(), Card::new(Kind::Classic1k, &UID));
        let writes = [
            (0x14, antenna),
            (2, 0xa0),
            (9, REQA),
            (1, 0x0c),
            (0xd, 0x87),
        ];
        for (register, value) in writes {
            reader.write(register, value, Some(&mut card), Time::ZERO);
        }
        assert_eq!(reader.irq_level(), None);
        reader.advance(Time::millis(1));
        assert_eq!((reader.irq_level(), reader.read(0x0a)), (level, fifo));
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(100))]

    #[test]
    fn any_register_takes_any_value(
        writes in prop::collection::vec((0..0x30_usize, any::<u8>(), 0..40_u32), 0..400),
    ) {
        let (mut reader, mut card) = (Reader::default(), Card::new(Kind::Classic1k, &UID));
        let mut now = Time::ZERO;
        for (register, value, pause) in writes {
            reader.write(register, value, Some(&mut card), now);
            now += Time(1 << pause);
            reader.advance(now);
            prop_assert!(reader.next_event() > now && reader.read(0x0a) <= 64);
        }
    }

    #[test]
    fn no_command_changes_a_uid(
        frames in prop::collection::vec(
            (prop::sample::select(&[0x30, 0xa0, 0xa2, 0x93][..]), 0..70_u8, 0..16_usize),
            0..40,
        ),
    ) {
        let mut tag = Card::new(Kind::Ultralight, &[4, 1, 2, 3, 4, 5, 6]);
        let mut card = Card::new(Kind::Classic1k, &UID);
        for (command, at, length) in frames {
            select(&mut tag);
            let is_open = opens(&mut card, at, 0xff);
            for bytes in [&[&[command, at], &[0xff; 16][..length]].concat()[..], &[0xff; 16]] {
                ask(&mut tag, bytes, false);
                ask(&mut card, bytes, is_open);
            }
        }
        select(&mut tag);
        prop_assert_eq!(&ask(&mut tag, &[0x30, 0], false)[..8], [4, 1, 2, 0x8f, 3, 4, 5, 6]);
        prop_assert!(opens(&mut card, 0, 0xff));
        prop_assert_eq!(&ask(&mut card, &[0x30, 0], true)[..4], UID);
    }
}
