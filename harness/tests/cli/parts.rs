//! Parts that a scenario moves or looks at, driven by the `parts` firmware.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::custom::{ask, ready};
use crate::support::{BAD_INPUT, FAILED, PASSED, Project};

/// Parts are `id=type` or `id=type,attribute=value`, and wires are `from-to`; a bare number is a GPIO.
pub fn desk(parts: &str, wires: &str) -> Project {
    let part = |text: &str| {
        let mut pairs = text.split(',').map(|pair| pair.split_once('=').unwrap());
        let (id, kind) = pairs.next().unwrap();
        let is_whole = kind.starts_with("board-") || kind.starts_with("chip-");
        let prefix = if is_whole { "" } else { "wokwi-" };
        json!({ "id": id, "type": format!("{prefix}{kind}"), "attrs": pairs.collect::<Value>() })
    };
    let end = |end: &str| {
        if end.contains(':') {
            end.to_owned()
        } else {
            format!("esp:{end}")
        }
    };
    let board = json!({ "id": "esp", "type": "board-esp32-c3-devkitm-1" });
    let parts: Vec<_> = parts.split_whitespace().map(part).chain([board]).collect();
    let wires = wires
        .split_whitespace()
        .map(|wire| <[_; 2]>::from(wire.rsplit_once('-').unwrap()).map(end));
    let diagram = json!({ "parts": parts, "connections": wires.collect::<Vec<_>>() });
    let project = Project::bare("parts");
    project.write("diagram.json", diagram.to_string());
    project
}

pub fn choose(letter: char) -> String {
    format!("- wait-serial: 'parts: ready'\n- write-serial: {letter}\n- delay: 5ms\n")
}

/// The steps, one a line, pass after the firmware is told which parts it has.
#[track_caller]
fn passes(project: &Project, letter: char, steps: &str) {
    let steps: String = steps
        .lines()
        .map(|line| format!("{}\n", line.trim()))
        .collect();
    project.run(&(choose(letter) + &steps)).exits(PASSED);
}

fn set(part: &str, control: &str, value: f64) -> String {
    format!("- set-control: {{ part-id: {part}, control: {control}, value: {value} }}\n")
}

fn measures(text: &str) -> String {
    format!("- write-serial: x\n- wait-serial: 'analog: {text}'\n")
}

#[test]
fn a_potentiometer_and_a_joystick_reach_the_adc() {
    let project = desk(
        "p=potentiometer,value=256",
        "p:VCC-3V3.1 p:GND-GND.1 p:SIG-0",
    );
    let steps = [
        measures("25% 0%"),
        set("p", "position", 0.8),
        measures("80% 0%"),
    ];
    passes(&project, 'a', &steps.concat());

    let project = desk(
        "j=analog-joystick",
        "j:VCC-3V3.1 j:GND-GND.1 j:HORZ-0 j:VERT-1",
    );
    let steps = [
        measures("50% 50%"),
        set("j", "x", -1.0),
        set("j", "y", 0.5),
        measures("0% 75%"),
    ];
    passes(&project, 'a', &steps.concat());
}

#[test]
fn light_and_warmth_lower_their_sensors_outputs() {
    let wires = "l:VCC-3V3.1 l:GND-GND.1 l:AO-0 t:VCC-3V3.1 t:GND-GND.1 t:OUT-1";
    let project = desk(
        "l=photoresistor-sensor,lux=10 t=ntc-temperature-sensor,temperature=25",
        wires,
    );
    // Below 10 kΩ: 50 kΩ and 10 kΩ; then 1.99 kΩ and 33.6 kΩ.
    let steps = [
        measures("83% 50%"),
        set("l", "lux", 1000.0),
        set("t", "temperature", 0.0),
        measures("17% 77%"),
    ];
    passes(&project, 'a', &steps.concat());
}

#[test]
fn switches_buttons_and_motion_change_levels() {
    let project = desk(
        "s=slide-switch d=dip-switch-8 m=pir-motion-sensor,delayTime=0.1 j=analog-joystick",
        "s:2-0 s:3-GND.1 d:1a-1 d:1b-GND.1 d:8b-3 d:8a-GND.1 m:VCC-3V3.1 m:GND-GND.1 m:OUT-4 \
         j:VCC-3V3.1 j:GND-GND.1 j:SEL-5",
    );
    let levels = |bits| format!("- wait-serial: 'levels: {bits}'\n");
    #[rustfmt::skip]
    let steps = [
        levels("11101111"),
        set("s", "value", 1.0), levels("11101110"),
        set("d", "switch-8", 1.0), levels("11100110"),
        set("m", "motion", 1.0), levels("11110110"), levels("11100110"),
        "- press: j\n".to_owned(), levels("11000110"),
    ];
    passes(&project, 'l', &steps.concat());
}

#[test]
fn an_encoder_counts_both_ways() {
    let project = desk("k=ky-040", "k:VCC-3V3.1 k:GND-GND.1 k:CLK-0 k:DT-1");
    let reaches = |position| format!("- wait-serial: 'position: {position}.'\n");
    let steps = [
        set("k", "rotate", 3.0),
        reaches(3),
        set("k", "rotate", -5.0),
        reaches(-2),
    ];
    passes(&project, 'e', &steps.concat());
}

#[test]
fn a_load_cell_gives_signed_counts() {
    let project = desk("h=hx711", "h:VCC-3V3.1 h:GND-GND.1 h:SCK-0 h:DT-1");
    let weighs =
        |load, counts| set("h", "load", load) + &format!("- wait-serial: 'load: {counts}.'\n");
    passes(&project, 'h', &(weighs(5.0, 2100) + &weighs(-0.5, -210)));
}

fn bar_and_relay() -> Project {
    let bars: String = (1..=10)
        .map(|bar| format!("bar:A{bar}-{} bar:C{bar}-GND.1 ", bar - 1))
        .collect();
    let relay = "r:VCC-3V3.1 r:GND-GND.1 r:IN-10 r:COM-3V3.1 r:NO-lamp:A lamp:C-GND.1";
    desk("bar=led-bar-graph r=relay-module lamp=led", &(bars + relay))
}

#[test]
fn a_bar_graph_rises_and_a_relay_lights_a_lamp() {
    let steps = "
        - expect-led: { bar: off, lamp: off }
        - write-serial: [3]
        - delay: 5ms
        - expect-led: [bar, { part: bar, index: [0, 1, 2] }, { part: bar, index: 3, on: false }]
        - expect-color: { x: 0, y: 0, width: 8, height: 24, color: white }
        - expect-color: { x: 0, y: 24, width: 8, height: 56, color: black }
        - expect-state: { energized: off }
        - write-serial: [11]
        - delay: 5ms
        - expect-state: { part: r, energized: on }
        - expect-led: { on: true }";
    passes(&bar_and_relay(), 'b', steps);
}

#[test]
fn timers_colour_an_led_and_turn_a_servo() {
    let wires = "l:R-0 l:G-1 l:B-2 l:COM-GND.1 s:PWM-2 s:V+-5V.1 s:GND-GND.1";
    let steps = "
        - write-serial: [200, 40, 15]
        - delay: 50ms
        - expect-led: { color: '#ff3313' }
        - expect-state: { angle: 90 }
        - expect-state: { pulse: 1500, within: 2 }
        - write-serial: [0, 200, 5]
        - delay: 50ms
        - expect-led: { color: green, within: 6 }
        - expect-state: { angle: 0 }";
    passes(&desk("l=rgb-led,common=cathode s=servo", wires), 'p', steps);
}

#[test]
fn seven_segment_digits_are_read_as_text() {
    let wires = "d:A-0 d:B-1 d:C-2 d:D-3 d:E-4 d:F-5 d:G-6 d:DIG1-7 d:DIG2-8 d:DIG3-9 d:DIG4-10";
    let steps = "
        - write-serial: '0123'
        - wait-text: '0123'
        - write-serial: '6789'
        - wait-text: { regex: '^6789$' }
        - expect-no-text: '0'";
    passes(&desk("d=7segment,digits=4", wires), 'd', steps);

    let project = desk(
        "d=tm1637-7segment",
        "d:VCC-3V3.1 d:GND-GND.1 d:CLK-0 d:DIO-1",
    );
    passes(
        &project,
        't',
        "- write-serial: '1345'\n- wait-text: '13:45'",
    );
    let steps = choose('t') + "- write-serial: '2067'\n- delay: 20ms\n- expect-text: '20:68'";
    project
        .run(&steps)
        .exits(FAILED)
        .says("the text on `d`:\n    20:67");
}

#[test]
fn a_matrix_shows_the_rows_of_each_driver() {
    let wires = "m:V+-5V.1 m:GND-GND.1 m:CLK-0 m:DIN-1 m:CS-2";
    let steps = "
        - write-serial: [128, 128, 128, 128, 128, 128, 128, 255, 1, 0, 0, 0, 0, 0, 0, 0]
        - delay: 100ms
        - expect-led: { index: [0, 15, 16, 112, 119] }
        - expect-color: { x: 0, y: 56, width: 64, height: 8, color: white }
        - expect-color: { x: 8, y: 8, width: 120, height: 48, color: black }
        - write-serial: [139, 138, 138, 251, 138, 138, 139, 0, 224, 0, 0, 192, 0, 0, 224, 0]
        - wait-text: HE";
    passes(
        &desk("m=max7219-matrix,chain=2,layout=fc16", wires),
        'm',
        steps,
    );
}

#[test]
fn neopixels_take_their_colours_from_rmt_and_from_spi() {
    let project = desk(
        "one=neopixel strip=led-strip,pixels=3 ring=led-ring,pixels=8 grid=led-matrix,rows=3,cols=4",
        "one:DIN-0 one:DOUT-strip:DIN strip:DOUT-ring:DIN grid:DIN-1 \
         one:VDD-5V.1 strip:VDD-5V.1 ring:VCC-strip:VDD.2 grid:VDD-5V.1 \
         one:VSS-GND.1 strip:VSS-GND.1 ring:GND-strip:VSS.2 grid:VSS-GND.1",
    );
    let steps = "
        - write-serial: [1, 2, 16]
        - delay: 20ms
        - expect-led: { one: off, strip: on }
        - expect-led: { part: strip, index: 0, color: '#010210' }
        - expect-led: { part: ring, index: 7, color: '#0b16b0' }
        - expect-led: { part: grid, index: 11, color: '#0b16b0' }
        - expect-color: { part: grid, x: 8, y: 8, width: 8, height: 8, color: '#050a50' }
        - take-screenshot: { part-id: ring, save-to: ring.png }";
    passes(&project, 'n', steps);
    assert!(project.path("scenarios/ring.png").exists());
}

#[test]
fn a_reader_names_each_card_once_a_visit_and_cards_keep_their_data() {
    let wires = "r:3.3V-3V3.1 r:GND-GND.1 r:SCK-0 r:MOSI-1 r:MISO-2 r:SDA-3";
    let project = desk("r=board-mfrc522,uid=DE:AD:BE:EF", wires);
    let visit = |card: u8, line: &str| {
        let chosen = set("r", "card", card.into());
        let [away, present] = [0.0, 1.0].map(|value| set("r", "tagPresent", value));
        format!(
            "{chosen}{present}- wait-serial: 'card: {line}'\n\
             - delay: 200ms\n- expect-no-serial: visit 3\n{away}"
        )
    };
    let steps = [
        "- wait-serial: version 0x92\n".to_owned(),
        visit(0, "[de, ad, be, ef], visit 1"),
        visit(4, "[04, 11, 22, 33, 44, 55, 66], visit 1"),
        visit(4, "[04, 11, 22, 33, 44, 55, 66], visit 2"),
        visit(5, "[c0, ff, ee, 99], visit 1"),
        "- power: cycle\n".to_owned() + &choose('r'),
        visit(0, "[de, ad, be, ef], visit 2"),
    ];
    passes(&project, 'r', &steps.concat());
    let ran = desk("r=board-mfrc522,uid=DE:AD:+1:EF", wires).shakedown("check");
    ran.exits(BAD_INPUT).says("`uid` is 4 or 7 bytes");
}

#[test]
fn steppers_turn_by_their_coils_and_behind_a_driver() {
    let project = desk(
        "bare=stepper-motor geared=stepper-motor,gearRatio=2:1 d=a4988",
        "bare:B--0 bare:B+-1 bare:A+-2 bare:A--3 \
         d:VDD-3V3.1 d:GND.1-GND.1 d:STEP-4 d:DIR-5 d:MS1-3V3.1 d:RESET-d:SLEEP \
         geared:B--d:1B geared:B+-d:1A geared:A+-d:2A geared:A--d:2B",
    );
    let steps = "
        - write-serial: [100]
        - delay: 200ms
        - expect-state: { part: bare, steps: 100, angle: 180, within: 0 }
        - expect-state: { part: geared, steps: 50, angle: 45, within: 0 }
        - write-serial: [128]
        - delay: 200ms
        - expect-state: { part: bare, steps: -28, within: 0 }
        - expect-state: { part: geared, angle: -12.6 }";
    passes(&project, 's', steps);
    let ran = project.run(&(choose('s') + "- expect-state: { part: bare, steps: 1 }"));
    ran.exits(FAILED).says("`steps` of `bare` is 0, not 1");
}

#[test]
fn looking_at_leds_and_relays_can_fail() {
    let steps = [
        "expect-led: bar",
        "expect-led: { part: bar, index: [2, 9] }",
        "expect-led: { part: bar, index: 0, color: '#000002', within: 1 }",
        "expect-state: { energized: on }",
    ];
    assert_snapshot!(bar_and_relay().messages_of(&choose('b'), &steps));
}

#[test]
fn wrong_controls_leds_and_states_are_refused_before_a_run() {
    let project = desk(
        "p=potentiometer k=ky-040 ring=led-ring lamp=led s=servo",
        "",
    );
    project.scenario(
        "test",
        "
        - set-control: { part-id: p, control: angle, value: 1 }
        - set-control: { part-id: p, control: position, value: 512 }
        - set-control: { part-id: p, control: position, value: NaN }
        - set-control: { part-id: k, control: rotate, value: 0.5 }
        - set-control: { part-id: k, control: pressed, value: 2 }
        - expect-led: { part: ring, index: 16 }
        - expect-led: { part: ring, color: red, on: false }
        - expect-led: { color: red }
        - expect-state: { angel: 90 }
        - expect-state: { within: 1 }
        - expect-state: { part: p, angle: 1 }",
    );
    let ran = project.shakedown("check").exits(BAD_INPUT);
    let errors = ran.stderr.lines().filter(|line| line.starts_with("error"));
    assert_snapshot!(errors.collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_clock_part_starts_at_the_scenarios_date() {
    let project = desk(
        "rtc=ds1307",
        "rtc:SDA-4 rtc:SCL-5 rtc:5V-5V.1 rtc:GND-GND.1",
    );
    // A Sunday, which is day 1.
    let read = ask("i 68 7 0", "i2c: 00 30 02 01 28 03 27.");
    let scenario = format!(
        "start-time: 2027-03-28T02:30:00Z\nsteps:\n{}{read}",
        ready()
    );
    project.run(&scenario).exits(PASSED);
}
