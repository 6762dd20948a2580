// One board and its parts, drawn from its diagram.

import { el } from "../shared/dom.js";
import { arrange } from "./arrange.js";
import { chooseKeys, contactButton, keypad, pushButton } from "./contacts.js";
import { controlCard, typeName } from "./controls.js";
import { attribute, numberOf, send } from "./link.js";
import { actuator, buzzer, led } from "./outputs.js";
import { screen } from "./screen.js";
import { speaker } from "./sound.js";

/** @typedef {import("./link.js").Part} Part */
/** @typedef {import("./link.js").Phrase} Phrase */
/** @typedef {import("./contacts.js").Contact} Contact */
/**
 * @typedef {object} Drawing
 * @property {HTMLElement} body
 * @property {import("../shared/dom.js").Child[]} [caption]
 * @property {boolean} [isUpright] Whatever the diagram's `rotate` says.
 */

const [MIN_SCALE, MAX_SCALE] = [0.6, 1.5];
const MARGIN = 12;

/** A board as its parts see it: they send through it, and tell it what to call with news. */
export class BoardContext {
  /** @type {Map<string, Contact>} By the keyboard's key, in lower case. */
  keys = new Map();
  /** @type {Map<string, { paint: (rgb: Uint8Array) => void, read: (all: Phrase[]) => void }>} */
  screens = new Map();
  /** @type {((state: import("./link.js").BoardState) => void)[]} */
  #watchers = [];
  #speaker = speaker();
  #room = el("div", { class: "room" });

  /**
   * @param {number} index
   * @param {import("./link.js").BoardLayout} layout
   * @param {() => string} takeSnapshotName
   */
  constructor(index, { name, chip, parts }, takeSnapshotName) {
    this.chip = chip;
    this.index = index;
    this.parts = parts;
    this.takeSnapshotName = takeSnapshotName;
    const real = parts.filter((part) => part.role.is === "display");
    const arrays = parts.filter((part) => (part.role.count ?? 0) > 1);
    this.displays = real.length > 0 ? real : arrays;
    const snapshots = this.displays.map((part, _, all) => {
      const onclick = () => this.snapshot(part);
      return el("button", { onclick }, `Snapshot ${all.length > 1 ? part.id : "screen"}`);
    });
    const header = el(
      "header",
      {},
      el("h2", {}, name),
      el("span", { class: "has-keys", title: "The keyboard plays this board" }),
      el(
        "div",
        {},
        snapshots,
        this.#fault("power", "hasPower", ["Cut power", "Restore power"]),
        this.#fault("wifi", "hasWifi", ["Drop Wi-Fi", "Restore Wi-Fi"]),
      ),
    );
    const properties = { class: "panel board", tabindex: 0, "aria-label": name };
    this.element = el("section", properties, header, this.#room);
  }

  /**
   * @param {string} input
   * @param {"hasPower" | "hasWifi"} key
   * @param {string[]} labels
   */
  #fault(input, key, labels) {
    let isOn = true;
    const button = el(
      "button",
      { onclick: () => this.input({ [input]: { on: !isOn } }) },
      labels[0],
    );
    this.#watchers.push((state) => {
      if (isOn === state[key]) return;
      isOn = state[key];
      button.textContent = labels[isOn ? 0 : 1];
      button.classList.toggle("fault", !isOn);
    });
    return button;
  }

  /** Once the element is in the page, so that the parts can be measured. */
  draw() {
    const keys = chooseKeys(this.parts);
    const sheet = this.#room.appendChild(el("div", { class: "sheet" }));
    const chip = this.parts.find((part) => part.role.is === "board");
    const boxes = this.parts.flatMap((part) => {
      const drawing = this.#drawing(part, keys.get(part.id));
      if (!drawing) return [];
      const { body, caption, isUpright } = drawing;
      const holder = el("div", { class: "holder" }, body);
      const element = el("div", { class: "part", "data-part": part.id }, holder);
      if (caption) element.append(el("div", { class: "caption" }, caption));
      sheet.append(element);
      if (!isUpright) turn(holder, body, numberOf(part.drawn.rotate));
      const { left, top } = (part.onBoard && chip ? chip : part).drawn;
      const { offsetWidth: width, offsetHeight: height } = element;
      return [{ element, x: numberOf(left), y: numberOf(top), width, height }];
    });
    const whole = arrange(boxes);
    for (const { element, x, y } of boxes) element.style.cssText = `left: ${x}px; top: ${y}px`;
    Object.assign(sheet.style, { width: `${whole.width}px`, height: `${whole.height}px` });
    new ResizeObserver(() => {
      const { offsetWidth, offsetHeight } = this.#room;
      const fit = Math.min(
        (offsetWidth - 2 * MARGIN) / whole.width,
        (offsetHeight - 2 * MARGIN) / whole.height,
      );
      // Half steps keep a display's pixels even.
      const scale = Math.min(
        MAX_SCALE,
        fit < 1 ? Math.max(MIN_SCALE, fit) : Math.floor(2 * fit) / 2,
      );
      sheet.style.zoom = String(scale);
      sheet.classList.toggle("smooth", !Number.isInteger(scale * devicePixelRatio));
    }).observe(this.#room, { box: "border-box" });
  }

  /**
   * Nothing for what a player neither sees nor moves, such as a resistor.
   * @param {Part} part
   * @param {string} [key]
   * @returns {Drawing | undefined}
   */
  #drawing(part, key) {
    const { is, count } = part.role;
    const isOnChip = part.onBoard && is !== "other" && is !== "display";
    if (part.drawn.hide === true || isOnChip) return undefined;
    if (is === "board") return this.#chip(part);
    // An encoder and a joystick are buttons too, among other things.
    if (is === "button" && part.controls.length === 1) return pushButton(this, part, key);
    if (is === "keypad") return keypad(this, part);
    if (is === "led" || count === 1) return led(this, part);
    if (is === "display" && part.type.startsWith("chip-") && part.controls.length > 0) {
      return { ...screen(this, part), caption: [controlCard(this, part).body] };
    }
    if (is === "display" || is === "lights") return screen(this, part);
    if (is === "buzzer") return buzzer(this, part);
    if (is === "actuator") return actuator(this, part);
    const isCustom = is === "other" && part.type.startsWith("chip-");
    if (part.controls.length > 0 || isCustom || is === "serial-peer")
      return controlCard(this, part, key);
    if (part.type === "wokwi-text") return { body: el("p", {}, attribute(part, "text")) };
    if (is !== "unsupported") return undefined;
    const body = el("div", { class: "absent" }, typeName(part), el("br"), "is not simulated");
    return { body, caption: [part.id], isUpright: true };
  }

  /** @param {Part} part */
  #chip(part) {
    const fitted = this.parts.filter((other) => other.onBoard);
    const lights = fitted.filter(({ role }) => role.is === "led" || role.is === "lights");
    const buttons = fitted.filter(({ role }) => role.is === "button");
    /** @param {Part} button */
    const small = ({ id }) => {
      const face = id.endsWith("reset") ? "RST" : "BOOT";
      return contactButton(this, { part: id, control: "pressed" }, { label: id, class: "" }, face);
    };
    const body = el(
      "div",
      { class: "chip", title: typeName(part) },
      el("div", { class: "can" }, this.chip),
      el(
        "div",
        {},
        lights.map((light) => led(this, light).body),
      ),
      el("div", {}, buttons.map(small)),
    );
    return { body, caption: [part.id], isUpright: true };
  }

  /** @param {object} input */
  input(input) {
    send({ input: { board: this.index, input } });
  }

  /** @param {object} check */
  check(check) {
    send({ check: { board: this.index, check } });
  }

  /** @param {Part | undefined} [display] */
  snapshot(display = this.displays[0]) {
    if (display) this.check({ screen: { part: display.id, name: this.takeSnapshotName() } });
  }

  focus() {
    this.element.focus({ preventScroll: true });
  }

  /**
   * @param {string} key
   * @param {Contact} contact
   */
  addKey(key, contact) {
    if (!this.keys.has(key.toLowerCase())) this.keys.set(key.toLowerCase(), contact);
  }

  /**
   * @param {Part} part
   * @param {(rgb: Uint8Array) => void} paint
   * @param {(phrases: Phrase[]) => void} read
   */
  addScreen(part, paint, read) {
    this.screens.set(part.id, { paint, read });
  }

  /**
   * @param {Part} part
   * @param {(output: any) => void} show
   */
  watch(part, show) {
    this.#watchers.push(onChange((state) => state.outputs[part.id], show));
  }

  /**
   * For a control that another page, or a scenario's step, has moved.
   * @param {Part} part
   * @param {string} control
   * @param {(value: number) => void} show
   */
  follow(part, control, show) {
    this.#watchers.push(onChange((state) => state.controls[part.id]?.[control], show));
  }

  /**
   * @param {import("./link.js").BoardState} state
   * @param {number} speed
   */
  update(state, speed) {
    this.#watchers.forEach((watcher) => watcher(state));
    this.#speaker.play(state.tones, speed);
  }

  close() {
    this.#speaker.close();
  }
}

/**
 * @param {(state: import("./link.js").BoardState) => any} pick
 * @param {(value: any) => void} show
 * @returns {(state: import("./link.js").BoardState) => void}
 */
function onChange(pick, show) {
  /** @type {unknown} */
  let last;
  return (state) => pick(state) !== last && show((last = pick(state)));
}

/**
 * Turns a part about its middle, and makes room for it.
 * @param {HTMLElement} holder
 * @param {HTMLElement} body
 * @param {number} degrees
 */
function turn(holder, body, degrees) {
  if (degrees % 360 === 0) return;
  body.style.rotate = `${degrees}deg`;
  const { width, height } = body.getBoundingClientRect();
  holder.style.cssText = `width: ${width}px; height: ${height}px`;
}
