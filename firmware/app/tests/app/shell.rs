//! The picker, the settings, saved state and sound.

use handheld_app::{Contact, Event, Network, Wifi};

use crate::rig::Rig;

fn network(ssid: &str, password: &str, host: &str, port: u16) -> Option<Network> {
    Some(Network {
        ssid: ssid.into(),
        password: password.into(),
        host: host.into(),
        port,
    })
}

#[test]
fn the_picker_rests_and_says_how_the_wifi_is() {
    let mut rig = Rig::new();
    rig.expect("RiddleShip").expect("Wi-Fi ready");
    rig.picture("picker");
    assert_eq!(rig.app.wake_at(), None);
    assert_eq!(rig.saved, None);
    rig.send(Event::Wifi(Wifi::Down)).expect("No Wi-Fi");
}

#[test]
fn h2_buttons_do_what_the_keypad_does() {
    let (mut keypad, mut buttons) = (Rig::new(), Rig::new());
    for (keys, presses) in [("2", "N"), ("#", "o"), ("88", "nn"), ("*", "O")] {
        let before = keypad.pixels();
        assert!(keypad.keys(keys).pixels() != before);
        assert!(keypad.pixels() == buttons.keys(presses).pixels());
    }
}

#[test]
fn h3_a_held_button_gives_one_press() {
    let mut rig = Rig::new();
    rig.send(Event::Down(Contact::Next)).wait(5000);
    rig.expect("Sound, Wi-Fi");
    rig.send(Event::Up(Contact::Next)).expect("Sound, Wi-Fi");
}

#[test]
fn h7_the_defaults_are_wokwis() {
    let wokwi = network("Wokwi-GUEST", "", "host.wokwi.internal", 8080);
    assert_eq!(Rig::new().network, wokwi);
}

#[test]
fn h7_settings_from_the_serial_link_reach_the_board_and_the_screen() {
    let mut rig = Rig::new();
    rig.open("Settings").picture("settings");
    rig.set("ssid", "Harbour").set("password", "lighthouse");
    rig.set("server", "ships.example");
    let harbour = network("Harbour", "lighthouse", "ships.example", 80);
    assert_eq!(rig.network, harbour);
    rig.expect("Harbour").expect("********");
    assert_eq!(rig.power_cycle().network, harbour);
}

#[test]
fn h7_a_bad_setting_is_refused_and_changes_nothing() {
    let mut rig = Rig::new();
    let long = "a".repeat(65);
    for (key, value, reason) in [
        ("colour", "red", "The settings are"),
        ("ssid", "", "1 to 32"),
        ("ssid", &long, "1 to 32"),
        ("password", "short", "8 to 63"),
        ("server", "host:port", "host and a port"),
        ("server", "host:0", "host and a port"),
        ("server", "a\r\nb:80", "host and a port"),
        ("server", &long, "host and a port"),
        ("seed", "-1", "whole number"),
        ("mute", "maybe", "on or off"),
    ] {
        let error = rig.app.set(key, value).unwrap_err().to_string();
        assert!(error.contains(reason), "{key}={value}: {error}");
        assert_eq!(rig.app.next_effect(), None);
    }
}

#[test]
fn h7_settings_are_typed_on_the_device() {
    let mut rig = Rig::new();
    rig.open("Settings").keys("888# **** 88 6# 0");
    assert_eq!(rig.network.as_ref().unwrap().port, 1);
    rig.keys("2# # 0").expect("Not saved").picture("refused");
    rig.keys("# ####### ").picture("password");
    rig.keys("0").expect("********");
    assert_eq!(rig.network.unwrap().password, "aaaaaaaa");
}

#[test]
fn h8_mute_silences_the_buzzer() {
    let mut rig = Rig::new();
    rig.open("Settings").keys("2#").wait(1000);
    assert_eq!(rig.tones, [Some(880), None]);
    rig.keys("8# 2# #").wait(1000);
    assert_eq!(rig.tones.len(), 2);
}

#[test]
fn h5_the_first_format_still_opens() {
    let saved = b"\x01\x02\x04ssid\x04Pier\x05later\x01x\x01\x03new\x07\x02\x01\x02";
    let rig = Rig::boot(Some(saved.to_vec()), 1);
    assert_eq!(rig.network.unwrap().ssid, "Pier");
}

#[test]
fn h5_bytes_that_are_cut_short_count_as_none() {
    let saved = Rig::new().set("ssid", "Pier").saved.clone().unwrap();
    for length in 0..saved.len() {
        let rig = Rig::boot(Some(saved[..length].to_vec()), 1);
        assert_eq!(rig.network.unwrap().ssid, "Wokwi-GUEST");
    }
}
