//! Controls, pins, displays, cards and custom chips.

use std::fs;

use super::*;
use crate::custom::with_chip;
use crate::displays::touch_screen;
use crate::parts::desk;
use crate::support::PASSED;

fn press(client: &mut Client, part: &str) {
    for value in [1.0, 0.0] {
        let params = json!({ "part": part, "control": "pressed", "value": value });
        client.ask("control:set", params);
        client.run_for(100);
    }
}

#[test]
fn a_button_moves_a_pin_which_is_read_listened_to_and_recorded() {
    let (server, project) = (Server::start(), Project::tally());
    let analyzer = r#""parts": [{ "type": "wokwi-logic-analyzer", "id": "logic" }, "#;
    project.replace("diagram.json", r#""parts": ["#, analyzer);
    let wire = r#""connections": [["esp:7", "logic:D0"], "#;
    project.replace("diagram.json", r#""connections": ["#, wire);
    let mut client = server.paused("tally", &project);
    client.run_to("Count: 0");
    client.run_for(30);
    let pins = client.ask("gpio:list", json!({}))["pins"].take();
    assert!(pins.as_array().unwrap().contains(&json!("esp:7")), "{pins}");
    let pin = json!({ "part": "esp", "pin": 7 });
    let level = |value| json!({ "part": "esp", "pin": "7", "value": value });
    let samples = |client: &mut Client| client.ask("sim:read-vcd", json!({}))["sampleCount"].take();
    assert_eq!(client.ask("pin:read", pin.clone()), level(false));
    assert_eq!(samples(&mut client), 1);

    client.ask("pin:listen", pin.clone());
    press(&mut client, "button");
    assert_eq!(client.ask("pin:read", pin), level(true));
    press(&mut client, "button");
    client.ask(
        "pin:listen",
        json!({ "part": "esp", "pin": "7", "listen": false }),
    );
    press(&mut client, "button");
    assert_eq!(client.payloads("pin:change"), [level(true), level(false)]);
    let recording = client.ask("sim:read-vcd", json!({}));
    assert!(recording["sampleCount"] == 4 && recording["channelCount"] == 8);
    assert_eq!(
        recording["vcd"].as_str().unwrap().matches("\n1!").count(),
        2
    );

    client.is_refused(
        "pin:read",
        json!({ "part": "led", "pin": "B" }),
        "`led` has no pin `B`",
    );
    let control = json!({ "part": "buton", "control": "pressed", "value": 1 });
    client.is_refused("control:set", control, "did you mean `button`?");
}

#[test]
fn the_framebuffer_is_the_picture_that_a_scenario_sees() {
    let (server, project) = (Server::start(), Project::tally());
    let mut client = server.paused("tally", &project);
    client.run_for(1000);
    let compared = |client: &mut Client| {
        let png = client.ask("framebuffer:read", json!({ "id": "lcd" }))["png"].take();
        project.write("scenarios/lcd.png", decoded(&png));
        project.run("- delay: 1s\n- take-screenshot: { part-id: lcd, compare-with: lcd.png }")
    };
    compared(&mut client).exits(PASSED);
    press(&mut client, "button");
    compared(&mut client).says("differs from its reference");
    client.is_refused("framebuffer:read", json!({ "id": "led" }), "display");
    client.is_refused("sim:read-vcd", json!({}), "no logic analyzer");
}

#[test]
fn a_finger_presses_moves_and_lifts_now_or_later() {
    let server = Server::start();
    let mut client = server.paused("displays", &touch_screen());
    client.run_to("which?");
    client.write("touch\n");
    client.run_to("touch: ready");
    let touch = |event, x| json!({ "part": "it", "event": event, "x": x, "y": 20 });
    for (event, x, seen) in [
        ("press", 10, "at 10 20"),
        ("move", 30, "at 30 20"),
        ("release", 0, "lifted"),
    ] {
        client.ask("touch:event", touch(event, x));
        client.run_to(seen);
    }
    let (mut tap, began) = (touch("press", 50), client.nanos());
    tap["releaseAfter"] = json!(200 * MILLISECOND);
    client.ask("touch:event", tap);
    client.run_to("lifted");
    assert!((200..220).contains(&((client.nanos() - began) / MILLISECOND)));
    client.is_refused(
        "touch:event",
        touch("poke", 0),
        "`event`: unknown variant `poke`",
    );
}

#[test]
fn a_card_is_filled_from_uploads_and_exported_as_files_or_as_an_image() {
    let server = Server::start();
    let mut client = server.prepare("parts", &desk("sd=microsd-card", ""));
    client.upload("sdcard/logs/first day.txt", b"rain");
    client.upload("elsewhere.txt", b"sun");
    let start = |card| json!({ "firmware": "app.elf", "pause": true, "sdcards": [card] });
    let files = json!({ "files": [{ "name": "logs/first day.txt", "binary": "cmFpbg==" }] });
    client.ask(
        "sim:start",
        start(json!({ "prefix": "sdcard/", "sizeBytes": 4 << 20 })),
    );
    assert_eq!(
        client.ask("sdcard:export", json!({ "format": "files" })),
        files
    );
    let image = decoded(&client.ask("sdcard:export", json!({ "format": "image" }))["image"]);
    assert_eq!(image.len(), 4 << 20);
    client.upload("card.img", &image);
    client.ask(
        "sim:start",
        start(json!({ "image": "card.img", "part": "sd" })),
    );
    assert_eq!(
        client.ask("sdcard:export", json!({ "format": "files" })),
        files
    );

    client.upload("sdcard/../up.txt", b"");
    for (card, why) in [
        (
            json!({ "prefix": "sdcard/" }),
            "`sdcard/../up.txt`: expected a path",
        ),
        (json!({ "part": "other" }), "no SD card `other`"),
        (
            json!({ "sizeBytes": 1_u64 << 40 }),
            "past the limit of 256 MB",
        ),
    ] {
        client.is_refused("sim:start", start(card), why);
    }
}

#[test]
fn a_custom_chip_is_heard_and_one_that_fails_stops_the_board() {
    let server = Server::start();
    let with = |action| {
        let parts = "b=chip-mine key=pushbutton,bounce=0";
        let project = with_chip(desk(parts, "b:IN-key:1.l key:2.l-GND.1"), action);
        let mut client = server.prepare("parts", &project);
        for name in ["mine.chip.json", "mine.chip.wasm"] {
            client.upload(name, &fs::read(project.path(name)).unwrap());
        }
        let params = json!({ "firmware": "app.elf", "chips": ["mine"], "pause": true });
        client.ask("sim:start", params);
        client
    };
    let mut client = with("");
    press(&mut client, "key");
    client.step(json!({ "press": "key" }));
    let lines = ["hello", "fell", "fell"].map(|it| json!({ "chip": "b", "message": it }));
    assert_eq!(client.payloads("chips:log"), lines);

    let mut client = with("unreachable");
    let control = json!({ "part": "key", "control": "pressed", "value": 1 });
    assert_eq!(client.is_refused("control:set", control, "`b`"), 1);
    client.ask("sim:resume", json!({}));
    let error = client.answer();
    assert!(
        error["type"] == "error" && error.to_string().contains("`b`"),
        "{error}"
    );
    assert_eq!(client.ask("sim:status", json!({}))["running"], false);
}
