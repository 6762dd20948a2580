use handheld_drivers::terminal::{Command, Terminal};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn commands(typed: impl AsRef<[u8]>) -> Vec<String> {
    let mut terminal = Terminal::default();
    let push = |&byte| {
        Some(match terminal.push(byte)? {
            Command::Report => "report".into(),
            Command::Set(key, value) => format!("{key} <{value}>"),
            Command::Unknown => "unknown".into(),
        })
    };
    typed.as_ref().iter().filter_map(push).collect()
}

#[test]
fn h7_a_line_is_one_setting_however_it_ends() {
    assert_eq!(
        commands("seed=7\rmute =on\n\nssid= a=b? \r\npassword=\r"),
        ["seed <7>", "mute <on>", "ssid < a=b? >", "password <>"]
    );
}

#[test]
fn a_question_mark_needs_no_enter() {
    assert_eq!(commands("??\r"), ["report", "report"]);
}

#[test]
fn typing_can_be_taken_back() {
    assert_eq!(commands("\x08ssid=caféé\x7f!\x08\r"), ["ssid <café>"]);
    assert_eq!(commands("seed=1\x03seed=2\r"), ["seed <2>"]);
}

#[test]
fn a_probe_frame_is_no_typing() {
    let frame = "\x1b_SAQUCc2VlZAA3AHgt0vQ\x1b\\";
    assert_eq!(
        commands(format!("{frame}?{frame}seed=1\r{frame}\n")),
        ["report", "seed <1>"]
    );
}

#[test]
fn a_line_that_cannot_be_read_whole_sets_nothing() {
    let too_long = format!("ssid={}\x08\r", "x".repeat(124));
    let arrow_key = b"ssid=ac\x1b[Db\r";
    for typed in [
        b"help\r",
        &b"ssid=\xff\r"[..],
        arrow_key,
        too_long.as_bytes(),
    ] {
        assert_eq!(commands(typed), ["unknown"]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_setting_arrives_as_typed_after_any_noise(
        noise in vec(any::<u8>(), 0..400),
        value in r"\PC{0,30}",
    ) {
        let typed = [noise, format!("\rssid={value}\r").into_bytes()].concat();
        prop_assert_eq!(commands(typed).pop(), Some(format!("ssid <{value}>")));
    }
}
