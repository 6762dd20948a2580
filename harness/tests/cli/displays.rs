//! Each display, driven by the fixture `displays` through its usual driver crate.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{BAD_INPUT, FAILED, PASSED, Project};

const POWER: &str = "VCC=3V3 GND=GND";
const I2C: &str = "SDA=0 SCL=1";
const ILI9341: &str = "MISO=2 SCK=3 MOSI=4 CS=5 D/C=6";

/// A board with one part, called `it`. Wires are written `PIN=BOARD'S PIN`.
fn with(mut part: Value, wires: &[&str]) -> Project {
    let wire = |text: &str| {
        let (pin, to) = text.split_once('=').unwrap();
        json!([format!("it:{pin}"), format!("esp:{to}")])
    };
    let wires: Vec<_> = wires
        .iter()
        .flat_map(|list| list.split(' '))
        .map(wire)
        .collect();
    part["id"] = "it".into();
    let board = json!({ "type": "board-esp32-c3-devkitm-1", "id": "esp" });
    let project = Project::bare("displays");
    let diagram = json!({ "parts": [board, part], "connections": wires });
    project.write("diagram.json", diagram.to_string());
    project
}

pub fn touch_screen() -> Project {
    let panel = json!({ "type": "board-ili9341-cap-touch" });
    with(panel, &[POWER, ILI9341, I2C])
}

pub fn asking_for(lines: &str) -> String {
    format!(
        "- wait-serial: which?\n- write-serial: {}\n",
        json!(format!("{lines}\n"))
    )
}

fn drawn(lines: &str, steps: &str) -> String {
    format!("{}- wait-serial: drawn\n{steps}", asking_for(lines))
}

/// A step that compares with an accepted picture in `tests/cli/pictures`, or replaces it under
/// `INSTA_UPDATE=always`. So a test takes its upright picture last.
fn looks_like(name: &str) -> String {
    let updates = std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always");
    let key = if updates { "save-to" } else { "compare-with" };
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/cli/pictures/{name}.png"));
    format!(
        "- take-screenshot: {}\n",
        json!({ "part-id": "it", key: path })
    )
}

#[test]
fn an_ssd1306_shows_the_same_over_i2c_and_over_spi() {
    let steps = format!("- expect-text: Hello, OLED!\n{}", looks_like("ssd1306"));
    let old = json!({ "type": "wokwi-ssd1306", "rotate": 90 });
    with(old.clone(), &["VIN=5V GND=GND DATA=0 CLK=1"])
        .run(&drawn("oled", &steps))
        .exits(PASSED);
    let on_spi = with(old, &["VIN=5V GND=GND CLK=3 DATA=4 CS=5 DC=6"]);
    on_spi.run(&drawn("oled-spi", &steps)).exits(PASSED);
    let on_i2c = with(json!({ "type": "board-ssd1306" }), &[POWER, I2C]);
    on_i2c.run(&drawn("oled", &steps)).exits(PASSED);
}

#[test]
fn an_sh1106_fills_its_glass_for_its_own_driver_and_not_for_the_ssd1306s() {
    let steps = format!("- expect-text: Hello, SH1106!\n{}", looks_like("sh1106"));
    let on_i2c = with(json!({ "type": "board-sh1106" }), &[POWER, I2C]);
    on_i2c.run(&drawn("sh1106", &steps)).exits(PASSED);
    let wires = [POWER, "CLK=3 MOSI=4 CS=5 DC=6"];
    let on_spi = with(json!({ "type": "board-sh1106-spi" }), &wires);
    on_spi.run(&drawn("sh1106-spi", &steps)).exits(PASSED);
    let ran = on_i2c.run(&drawn("oled", "- expect-text: Hello, OLED!"));
    ran.exits(FAILED).says("Hello, OLED!");
}

#[test]
fn an_epaper_shows_a_page_when_its_refresh_ends_and_keeps_it_without_power() {
    let wires = [POWER, "CLK=3 DIN=4 CS=5 DC=6 RST=7 BUSY=10"];
    let steps = format!(
        "- wait-serial: refreshing\n\
         - delay: 2900ms\n\
         - expect-color: {{ x: 0, y: 0, width: 296, height: 128, color: white }}\n\
         - {{ wait-text: Ink stays, timeout: 200ms }}\n\
         - {{ wait-serial: drawn, timeout: 1s }}\n\
         - power: cycle\n\
         - delay: 100ms\n\
         - expect-text: [Ink stays, without power]\n{}",
        looks_like("epaper")
    );
    let project = with(json!({ "type": "board-epaper-2in9" }), &wires);
    project.run(&(asking_for("epaper") + &steps)).exits(PASSED);
    let deaf = with(
        json!({ "type": "board-epaper-2in9" }),
        &[POWER, "CLK=3 DIN=4 CS=5 DC=6 RST=7 GND=10"],
    );
    let ran = deaf.run(&drawn("epaper", "- expect-text: Ink stays"));
    ran.exits(FAILED).says("while `BUSY` is high");
}

#[test]
fn a_gc9a01_is_round() {
    let steps = format!(
        "- expect-text: Red is top left\n\
         - expect-color: {{ x: 40, y: 100, width: 40, height: 20, color: red }}\n\
         - expect-color: {{ x: 0, y: 0, width: 35, height: 35, color: black }}\n{}",
        looks_like("gc9a01")
    );
    let wires = [POWER, "SCL=3 SDA=4 CS=5 DC=6"];
    let project = with(json!({ "type": "board-gc9a01" }), &wires);
    project.run(&drawn("gc9a01", &steps)).exits(PASSED);
}

#[test]
fn an_xpt2046_on_the_displays_bus_reads_a_touch_as_its_edges_are_calibrated() {
    let wires = [POWER, ILI9341, "T_DO=2 T_CLK=3 T_DIN=4 T_CS=7 T_IRQ=10"];
    let mirrored = json!({ "touchRight": "3800", "touchLeft": "240" });
    for (attrs, [first, second]) in [
        (json!({}), ["247 3695", "3793 205"]),
        (mirrored, ["3793 3695", "247 205"]),
    ] {
        let steps = format!(
            "- wait-serial: 'touch: ready'\n\
             - expect-text: Red is top left\n\
             - touch: {{ part-id: it, x: 0, y: 0 }}\n\
             - {{ wait-serial: at {first}, timeout: 10ms }}\n\
             - {{ wait-serial: lifted, timeout: 55ms }}\n\
             - expect-pin: {{ part-id: it, pin: T_IRQ, value: 1 }}\n\
             - touch-press: {{ part-id: it, x: 239, y: 319 }}\n\
             - wait-serial: at {second}\n"
        );
        let panel = json!({ "type": "board-ili9341-xpt2046", "attrs": attrs });
        let ran = with(panel, &wires).run(&(asking_for("xpt2046") + &steps));
        ran.exits(PASSED);
    }
}

#[test]
fn an_ssd1306_at_another_address_or_on_swapped_wires_does_not_answer() {
    let elsewhere = json!({ "type": "board-ssd1306", "attrs": { "i2cAddress": "0x3d" } });
    let swapped = with(json!({ "type": "board-ssd1306" }), &[POWER, "SDA=1 SCL=0"]);
    for project in [with(elsewhere, &[POWER, I2C]), swapped] {
        project
            .run(&drawn("oled", ""))
            .exits(FAILED)
            .says("BusWriteError");
    }
}

#[test]
fn a_part_works_without_its_power_wires_but_not_with_them_swapped() {
    let oled = json!({ "type": "board-ssd1306" });
    let steps = drawn("oled", "- expect-text: OLED\n");
    let ran = with(oled.clone(), &[I2C]).run(&steps).exits(PASSED);
    ran.says("warning: pin `VCC` of `it` is not wired to power");
    with(oled, &["VCC=GND GND=3V3", I2C])
        .run(&steps)
        .exits(FAILED);
}

#[test]
fn an_lcd2004_on_four_data_pins_shows_its_rows_in_the_controllers_order() {
    let wires = ["VDD=5V VSS=GND RW=GND RS=2 E=3 D4=4 D5=5 D6=6 D7=7"];
    let steps = "- expect-text: ['four: 21.5°C → and then', { regex: '^and then the third$' }]\n";
    let steps = drawn("lcd", &format!("{steps}{}", looks_like("lcd2004")));
    with(json!({ "type": "wokwi-lcd2004" }), &wires)
        .run(&steps)
        .exits(PASSED);
}

#[test]
fn an_lcd1602_on_i2c_shows_a_character_of_the_firmwares_and_one_wrong_dot_fails() {
    let lcd = json!({ "type": "wokwi-lcd1602", "attrs": { "pins": "i2c" } });
    let project = with(lcd, &[POWER, I2C]);
    let steps = format!(
        "- expect-text: [Sixteen is a full line, line I]\n{}",
        looks_like("lcd1602")
    );
    let shown = |last| {
        drawn(
            &format!("lcd-i2c\nSixteen is a ful\nl line I \u{1} {last}"),
            &steps,
        )
    };
    project.run(&shown('!')).exits(PASSED);
    // The reference is copied, since a difference leaves files beside it.
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/pictures/");
    project.write(
        "scenarios/lcd1602.png",
        std::fs::read(format!("{folder}lcd1602.png")).unwrap(),
    );
    let ran = project.run(
        &shown('|')
            .replace(folder, "")
            .replace("save-to", "compare-with"),
    );
    ran.exits(FAILED).says("differs from its reference");
}

#[test]
fn an_st7789_has_true_colours_with_the_inversion_that_its_driver_asks_for() {
    let steps = "- expect-text: Red is top left\n\
                 - expect-color: { x: 0, y: 0, width: 40, height: 20, color: red }\n\
                 - expect-color: { x: 0, y: 20, width: 240, height: 220, color: blue }\n";
    let project = with(
        json!({ "type": "board-st7789" }),
        &[POWER, "SCL=3 SDA=4 CS=5 DC=6"],
    );
    project.run(&drawn("st7789", steps)).exits(PASSED);
}

#[test]
fn an_ili9341_is_seen_as_mounted_and_matches_wokwis_upright_picture_either_way() {
    for (rotate, corner) in [(270, "x: 280, y: 220"), (90, "x: 0, y: 0")] {
        let project = with(
            json!({ "type": "wokwi-ili9341", "rotate": rotate }),
            &[POWER, ILI9341],
        );
        let steps = format!(
            "- expect-text: Red is top left\n\
             - expect-color: {{ {corner}, width: 40, height: 20, color: red }}\n{}",
            looks_like("ili9341")
        );
        project.run(&drawn("ili9341", &steps)).exits(PASSED);
    }
}

#[test]
fn touches_reach_the_firmware_for_as_long_as_they_last() {
    let project = touch_screen();
    let steps = "- wait-serial: 'touch: ready'\n\
                 - touch: { part-id: it, x: 50, y: 300 }\n\
                 - { wait-serial: at 50 300, timeout: 10ms }\n\
                 - { wait-serial: lifted, timeout: 55ms }\n\
                 - touch: { part-id: it, x: 1, y: 2, duration: 1s, wait: true }\n\
                 - { wait-serial: lifted, timeout: 10ms }\n\
                 - touch-press: { part-id: it, x: 7, y: 8 }\n\
                 - delay: 1s\n\
                 - touch-move: { part-id: it, x: 999, y: 9 }\n\
                 - delay: 20ms\n\
                 - touch-release: { part-id: it }\n\
                 - wait-serial: \"at 7 8\\ntouch: at 239 9\\ntouch: lifted\"\n";
    project.run(&(asking_for("touch") + steps)).exits(PASSED);
    let ran = project.run("- touch-release: { part-id: esp }");
    ran.exits(BAD_INPUT).says("which senses no touch");
}

#[test]
fn a_serial_monitor_on_other_pins_talks_to_the_uart_that_is_there() {
    let project = Project::bare("displays");
    let wires =
        r#"}], "connections": [["esp:5", "$serialMonitor:RX"], ["$serialMonitor:TX", "esp:4"]]"#;
    project.replace("diagram.json", "}]", wires);
    let steps =
        "- wait-serial: UART1 listens\n- write-serial: \"you\\n\"\n- wait-serial: heard you\n";
    project.run(&(asking_for("monitor") + steps)).exits(PASSED);
}

fn menu(lines: &str, steps: &str) -> String {
    let asking = asking_for(&format!("menu\n{lines}"));
    format!("{asking}- wait-serial: 'touch: ready'\n{steps}")
}

#[test]
fn text_in_the_images_own_font_is_read_unless_some_is_in_another() {
    let (project, steps) = (
        touch_screen(),
        "- expect-text: FADE\n- expect-no-text: DEAD",
    );
    project.run(&menu("FADE,CAB", steps)).exits(PASSED);
    (project.run(&menu("FADE,dead", steps)).exits(FAILED))
        .says("cannot tell whether the screen shows \"DEAD\": some of its text cannot be read")
        .says("what looks like text on `it`, but cannot be read")
        .says("{ x: 20, y: 80, width: 35, height: 18 }");
}

#[test]
fn a_touch_aims_at_a_text_however_the_display_is_mounted() {
    // The middle of the second line is at 38, 84 from the top left.
    let steps = "- touch: { part-id: it, text: FACE }\n\
                 - { wait-serial: { regex: 'at 20[12] 23[45]' }, timeout: 10ms }";
    for rotate in [0, 90, 180] {
        let panel = json!({ "type": "board-ili9341-cap-touch", "rotate": rotate });
        let project = with(panel, &[POWER, ILI9341, I2C]);
        project.run(&menu("BAD FACE,FACE", steps)).exits(PASSED);
    }
    let project = touch_screen();
    (project.run(&menu("FACE,FACE", steps)).exits(FAILED)).says("shows \"FACE\" in 2 places");
    let steps = "- { touch-press: { part-id: it, text: FACE }, timeout: 10ms }";
    (project.run(&menu("FADE", steps)).exits(FAILED)).says("does not show \"FACE\"");
    let ran = project.run("- touch: { part-id: it, text: FACE, x: 1 }");
    ran.exits(BAD_INPUT)
        .says("give either `text`, or `x` and `y`");
}

#[test]
fn a_fonts_file_adds_to_the_images_fonts_and_a_bad_one_is_refused() {
    // The fixture's `A` to `D`, twice as tall.
    let rows = [
        "1c 1c 36 36 63 7f 63 c3 c3",
        "fc 66 66 6c 7e 63 63 63 fe",
        "3d 63 c1 c0 c0 c0 c0 63 3e",
        "f8 66 63 63 63 63 63 66 fc",
    ];
    let rows = rows.iter().flat_map(|it| it.split(' '));
    let bitmaps: String = rows.map(|it| format!("0x{it}, 0x{it},\r\n")).collect();
    let glyphs = [0, 18, 36, 54]
        .map(|it| format!("{{ {it}, 8, 18, 9, 0, -18 }},"))
        .concat();
    let source = format!(
        "\u{feff}const uint8_t Bitmaps[] PROGMEM = {{ {bitmaps} }}; const GFXglyph Glyphs[] = {{ {glyphs} }};
        const GFXfont Tall = {{ (uint8_t *)Bitmaps, (GFXglyph *)Glyphs, 'a', 'd', 20 }};"
    );
    let with_fonts = |fonts: &str| {
        let project = touch_screen();
        project.write("tall.h", &source);
        project.write("odd.c", "const uint8_t a[] = {\n  1, two };");
        project.replace(
            "wokwi.toml",
            "[wokwi]",
            &format!("shakedown.fonts = {fonts}\n[wokwi]"),
        );
        project.run(&menu(
            "FADE,cab",
            "- expect-text: [FADE, cab]\n- expect-no-text: bad",
        ))
    };
    with_fonts("'tall.h'").exits(PASSED);
    for (fonts, message) in [
        ("['odd.c']", "odd.c:2:6"),
        ("['a.ttf']", "write `{ file = \"a.ttf\", size = 16 }`"),
        (
            "[{ file = 'tall.h', size = 16 }]",
            "tall.h is not a TrueType or OpenType font",
        ),
        ("[{ file = 'tall.h', size = 500 }]", "a size from 6 to 96"),
        ("['none.vlw']", "cannot read none.vlw"),
    ] {
        with_fonts(fonts).exits(BAD_INPUT).says(message);
    }
}
