use proptest::prelude::*;

use super::controller::{Controller, WIDTH};
use crate::circuit::Rgb;
use crate::time::Time;

const RED: Rgb = [255, 0, 0];
const ALL_WHITE: &[u8] = &[0x47, 0xf7];
const FULL_REFRESH: [&[u8]; 2] = [&[0x22, 0xf7], &[0x20]];

/// Each is a command and its arguments.
fn send(paper: &mut Controller, commands: &[&[u8]]) -> Result<(), &'static str> {
    let mut bytes = commands.iter().flat_map(|it| it.iter().enumerate());
    bytes.try_for_each(|(at, &byte)| paper.receive(byte, at > 0, Time::ZERO))
}

fn inked(paper: &Controller) -> Vec<(usize, usize, Rgb)> {
    let pixels = paper.picture().pixels.into_iter().enumerate();
    let inked = pixels.filter(|(_, pixel)| *pixel != [255; 3]);
    (inked.map(|(at, pixel)| (at % WIDTH, at / WIDTH, pixel))).collect()
}

fn refreshed(third_color: Option<Rgb>, commands: &[&[u8]]) -> Vec<(usize, usize, Rgb)> {
    let mut paper = Controller::new(third_color);
    send(
        &mut paper,
        &[&[ALL_WHITE], commands, &FULL_REFRESH].concat(),
    )
    .unwrap();
    paper.advance(paper.next_event());
    inked(&paper)
}

#[test]
fn the_data_entry_mode_walks_the_window_in_its_own_order() {
    for (mode, [left, right], [top, bottom], expected) in [
        (0x03, [1, 2], [5, 6], [(8, 5), (17, 5), (10, 6)]),
        (0x07, [1, 2], [5, 6], [(8, 5), (18, 5), (9, 6)]),
        (0x00, [2, 1], [6, 5], [(18, 5), (9, 6), (16, 6)]),
    ] {
        let commands: [&[u8]; 6] = [
            &[0x11, mode],
            &[0x44, left, right],
            &[0x45, top, 0, bottom, 0],
            &[0x4e, left],
            &[0x4f, top, 0],
            &[0x24, !0x80, !0x40, !0x20],
        ];
        let expected = expected.map(|(x, y)| (x, y, [0; 3]));
        assert_eq!(refreshed(None, &commands), expected, "{mode}");
    }
}

#[test]
fn only_a_panel_with_a_third_colour_shows_the_second_memory() {
    let dot: &[u8] = &[0x26, 0x80];
    assert_eq!(refreshed(None, &[dot]), []);
    assert_eq!(refreshed(Some(RED), &[dot]), [(0, 0, RED)]);
    assert_eq!(refreshed(Some(RED), &[dot, &[0x21, 0x40]]), []);
    let upwards: &[u8] = &[0x01, 0x27, 0x01, 0x01];
    assert_eq!(refreshed(Some(RED), &[dot, upwards]), [(0, 295, RED)]);
}

#[test]
fn ink_moves_only_when_a_refresh_ends_and_stays_without_power() {
    let mut paper = Controller::new(None);
    send(&mut paper, &[ALL_WHITE, &[0x24, 0x7f]]).unwrap();
    send(&mut paper, &FULL_REFRESH).unwrap();
    assert!(send(&mut paper, &[&[0x24]]).unwrap_err().contains("BUSY"));
    paper.advance(Time::millis(2999));
    assert!(paper.is_busy() && inked(&paper).is_empty());
    paper.advance(Time::millis(3000));
    assert!(!paper.is_busy());
    send(&mut paper, &[ALL_WHITE, &[0x20]]).unwrap();
    paper.lose_power();
    paper.advance(Time::LAST);
    assert_eq!(inked(&paper), [(0, 0, [0; 3])]);
}

#[test]
fn only_a_reset_ends_deep_sleep() {
    let mut paper = Controller::new(None);
    send(&mut paper, &[&[0x10, 0x01]]).unwrap();
    assert!(send(&mut paper, &[&[0x12]]).unwrap_err().contains("RST"));
    paper.reset();
    send(&mut paper, &[&[0x12]]).unwrap();
}

proptest! {
    #![proptest_config(crate::testing::seeded(30))]

    #[test]
    fn any_command_takes_any_arguments(
        commands in prop::collection::vec((0..0x50_u8, any::<[u8; 5]>()), 0..200),
    ) {
        let mut paper = Controller::new(Some(RED));
        for (command, arguments) in commands {
            if send(&mut paper, &[&[command], &arguments[..], &[0x24, 1, 2, 3]]).is_err() {
                paper.advance(Time::LAST);
                paper.reset();
            }
            _ = send(&mut paper, &[&[&[command], &arguments[..]].concat(), &[0x24, 1, 2]]);
        }
        paper.reset();
        prop_assert!(!paper.is_busy());
    }
}
