import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { around, play } from "./player.js";
import { shakedown, shots } from "./support.js";

/** Each part that has controls, and how many. */
const CONTROLS = {
  pushbutton: 1,
  "membrane-keypad": 16,
  "slide-switch": 1,
  "dip-switch-8": 8,
  "ky-040": 2,
  potentiometer: 1,
  "analog-joystick": 3,
  "photoresistor-sensor": 1,
  "ntc-temperature-sensor": 1,
  "pir-motion-sensor": 1,
  "hc-sr04": 1,
  dht22: 2,
  ds18b20: 1,
  "board-bmp180": 2,
  "board-bme280": 3,
  "board-sht31": 2,
  mpu6050: 7,
  hx711: 1,
  "chip-shtc3": 2,
  "chip-icm42670p": 7,
};
const OUTPUTS = `led rgb-led led-bar-graph neopixel led-strip led-ring led-matrix max7219-matrix
  7segment tm1637-7segment servo relay-module buzzer board-ssd1306 lcd1602 stepper-motor
  board-sh1106 board-gc9a01 board-epaper-2in9 biaxial-stepper`;

const part = (id, type = id, more = {}) => ({
  id,
  type: /^(board|chip)-/.test(type) ? type : `wokwi-${type}`,
  ...more,
});

/** Starts the fixture, and tells it by a letter which parts it has. */
async function playParts(t, letter, parts, wires) {
  const folder = around("parts", parts, wires);
  const game = await play(t, folder);
  await game.line("parts: ready").waitFor();
  await game.page.getByLabel("Line ending").selectOption("no end");
  await game.type(letter);
  return { ...game, folder };
}

async function savesAndPasses(game) {
  await game.save("Parts");
  await game.dialog("Saved scenarios/parts.yaml").waitFor();
  shakedown(game.folder, ["run"]);
  return game.read("scenarios/parts.yaml");
}

test("every control of every part can be moved, and is recorded", async (t) => {
  const types = [...Object.keys(CONTROLS), ...OUTPUTS.split(/\s+/)];
  const folder = around(
    "tally",
    types.map((type) => part(type)),
  );
  const game = await play(t, folder);
  await game.line("Count: 0").waitFor();
  await shots(game.page, "play-parts");
  for (const [id, count] of Object.entries(CONTROLS)) {
    const drawn = game.page.locator(`[data-part="${id}"]`);
    const controls = await drawn.locator("button, input:not([type=number])").all();
    // An encoder turns both ways.
    assert.equal(controls.length, count + (id === "ky-040" ? 1 : 0), id);
    for (const control of controls) {
      const isSlider = (await control.getAttribute("type")) === "range";
      for (const key of isSlider ? ["Home", "End"] : ["Space"]) await control.press(key);
    }
  }
  const scenario = await savesAndPasses({ ...game, folder });
  for (const [id, count] of Object.entries(CONTROLS)) {
    const set = new Set(scenario.match(new RegExp(`part-id: ${id}, control: [^,]+`, "g")));
    const isPressed = new RegExp(`press: .*${id}`).test(scenario);
    if (id !== "membrane-keypad") assert.equal(set.size + isPressed, count, `${id}\n${scenario}`);
  }
  assert.match(scenario, /keys: "1/);
});

test("a joystick's slider reaches the firmware", async (t) => {
  const wires = "j:VCC-3V3.1 j:GND-GND.1 j:HORZ-0 j:VERT-1";
  const game = await playParts(t, "a", [part("j", "analog-joystick")], wires);
  await game.page.getByRole("slider", { name: "j y" }).fill("0.5");
  await game.type("x");
  await game.line("analog: 50% 75%").click();
  assert.match(await savesAndPasses(game), /part-id: j, control: "?y"?, value: 0.5/);
});

test("a relay and a bar graph are drawn as they are, and can be expected", async (t) => {
  const bars = Array.from({ length: 10 }, (_, at) => `bar:A${at + 1}-${at} bar:C${at + 1}-GND.1`);
  const parts = [part("bar", "led-bar-graph"), part("r", "relay-module", { left: 200 })];
  const game = await playParts(t, "b", parts, `${bars.join(" ")} r:VCC-3V3.1 r:GND-GND.1 r:IN-10`);
  await game.button("Expect r off").waitFor();
  await game.type("z");
  await game.button("Expect r on").click();
  await game.button("Snapshot screen").click();
  await shots(game.page, "play-outputs");
  assert.match(await savesAndPasses(game), /expect-state: { part: r, energized: 1 }/);
});

test("a card can be chosen and laid on its reader", async (t) => {
  const wires = "r:3.3V-3V3.1 r:GND-GND.1 r:SCK-0 r:MOSI-1 r:MISO-2 r:SDA-3";
  const game = await playParts(t, "r", [part("r", "board-mfrc522")], wires);
  await game.page.getByLabel("r card").selectOption("Key fob");
  await game.page.getByLabel("r tagPresent").check();
  await game.line("card: [c0, ff, ee, 99]").click();
  await shots(game.page, "play-reader");
  assert.match(await savesAndPasses(game), /control: card, value: 5/);
});

test("a stepper motor is drawn at its angle, and can be expected", async (t) => {
  const wires = "m:B--0 m:B+-1 m:A+-2 m:A--3";
  const game = await playParts(t, "s", [part("m", "stepper-motor")], wires);
  await game.type("K");
  await game.button("Expect m 135°").click();
  await shots(game.page, "play-stepper");
  assert.match(await savesAndPasses(game), /expect-state: { part: m, angle: 135 }/);
});

test("a click on a turned touch screen is a touch at that place", async (t) => {
  const wires = "it:VCC-3V3.1 it:GND-GND.1 it:SDA-0 it:SCL-1";
  const folder = around("displays", [part("it", "board-ili9341-cap-touch", { rotate: 90 })], wires);
  const game = await play(t, folder);
  await game.line("which?").waitFor();
  await game.type("touch");
  await game.line("touch: ready").waitFor();
  const glass = game.page.getByRole("button", { name: "Touch it" });
  const scale = (await glass.boundingBox()).width / 320;
  // Turned clockwise, the controller's origin is at the bottom left.
  await glass.click({ position: { x: 30.5 * scale, y: 229.5 * scale } });
  await game.line("touch: lifted").waitFor();
  const [x, y] = (await game.line("touch: at").textContent()).split(" ").slice(-2);
  assert.ok(Math.abs(x - 10) <= 1 && Math.abs(y - 30) <= 1, `${x} ${y}`);
  assert.ok((await savesAndPasses({ ...game, folder })).includes(`part-id: it, x: ${x}, y: ${y}`));
});

test("a table's registers follow the firmware and can be set, and a peer's bytes are shown", async (t) => {
  const parts = [part("s", "chip-own", { left: 200 }), part("gps", "board-serial-peer")];
  const folder = around("parts", parts, "s:SDA-4 s:SCL-5 gps:RX-0 gps:VCC-3V3.1 gps:GND-GND.1");
  fs.appendFileSync(path.join(folder, "wokwi.toml"), "\n[shakedown.parts]\nown = 'own.yaml'");
  const table = "version: 1\ni2c: 0x48\nregisters: { level: 0, mode: 1 }";
  fs.writeFileSync(path.join(folder, "own.yaml"), table);
  const game = await play(t, folder);
  await game.line("parts: ready").waitFor();
  await game.type("uu b5 62");
  const [ready, received] = ["parts: ready", "[gps] received b5 62"].map(game.line);
  await received.waitFor();
  assert.ok((await received.boundingBox()).y > (await ready.boundingBox()).y);
  await game.page.getByRole("slider", { name: "s level" }).fill("66");
  await game.type("i 48 0 1 21");
  await game.type("i 48 2 0");
  await game.line("i2c: 42 21.").click();
  assert.equal(await game.page.getByRole("slider", { name: "s mode" }).inputValue(), "33");
  await shots(game.page, "play-own-parts");
  assert.match(await savesAndPasses({ ...game, folder }), /control: level, value: 66/);
});
