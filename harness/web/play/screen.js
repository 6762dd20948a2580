// Displays and arrays of LEDs: their picture, the texts on them, and a finger.

import { el } from "../shared/dom.js";
import { holdWithKey } from "./contacts.js";
import { attribute, colorOf, numberOf } from "./link.js";
import { perceived } from "./outputs.js";

/** @typedef {import("./link.js").Part} Part */
/** @typedef {import("./link.js").Phrase} Phrase */
/** @typedef {import("./board.js").BoardContext} BoardContext */

/** The side of an LED in a picture, and on the page. */
const [DOT, DRAWN_DOT] = [8, 16];
const MAX_DOTS_WIDTH = 520;
/** A narrower display is drawn at twice its size. */
const SMALL = 160;
const ARROWS = new Map([
  ["ArrowLeft", [-1, 0]],
  ["ArrowRight", [1, 0]],
  ["ArrowUp", [0, -1]],
  ["ArrowDown", [0, 1]],
]);
const ARROW_PIXELS = 10;

/**
 * @param {BoardContext} context
 * @param {Part} part
 */
export function screen(context, part) {
  const isDisplay = part.role.is === "display";
  const canvas = el("canvas", { class: "screen", role: "img", "aria-label": part.id });
  const paint = isDisplay ? pixels(canvas, part) : dots(canvas, part);
  const texts = el("div", { class: "texts" });
  const glass = el("div", { class: "glass" }, canvas, texts);
  context.addScreen(part, paint, (phrases) => showTexts(context, part, texts, phrases));
  const caption = [el("span", {}, attribute(part, "label") || part.id)];
  if (part.controls.some((control) => control.name === "touched")) {
    caption.push(addTouch(context, part, glass));
  }
  // A display's picture is already turned as it is mounted.
  const bezel = part.type === "board-gc9a01" ? "bezel round" : "bezel";
  return { body: el("div", { class: bezel }, glass), caption, isUpright: isDisplay };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Part} part
 * @returns {(rgb: Uint8Array) => void}
 */
function pixels(canvas, part) {
  const [width, height] = part.role.size ?? [];
  Object.assign(canvas, { width, height });
  canvas.style.width = `${width * (Math.max(width, height) < SMALL ? 2 : 1)}px`;
  const image = new ImageData(width, height);
  image.data.fill(255);
  return (rgb) => {
    for (let from = 0, to = 0; from < rgb.length; from += 3, to += 4) {
      image.data[to] = rgb[from];
      image.data[to + 1] = rgb[from + 1];
      image.data[to + 2] = rgb[from + 2];
    }
    canvas.getContext("2d")?.putImageData(image, 0, 0);
  };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Part} part
 * @returns {(rgb: Uint8Array) => void}
 */
function dots(canvas, part) {
  const [columns, rows] = (part.role.size ?? []).map((side) => side / DOT);
  const [isRing, isDigits] = [part.type.endsWith("ring"), part.type.endsWith("7segment")];
  const isBars = part.type.endsWith("bar-graph");
  const hasOneColor = isDigits || isBars || part.type.includes("max7219");
  const radius = Math.max(1, columns / 5.5);
  const [across, down] = isRing ? [2 * radius + 1, 2 * radius + 1] : [columns, rows];
  const side = Math.min(isDigits ? DOT : DRAWN_DOT, MAX_DOTS_WIDTH / Math.max(across, down));
  const stretch = isBars ? 2.5 : 1;
  // Twice the pixels, so that round dots stay round when the board is enlarged.
  Object.assign(canvas, { width: 2 * across * side * stretch, height: 2 * down * side });
  canvas.style.width = `${across * side * stretch}px`;
  canvas.classList.add("dots");
  return (rgb) => {
    const pen = canvas.getContext("2d");
    if (!pen) return;
    pen.reset();
    pen.scale(2 * side * stretch, 2 * side);
    for (let index = 0; index < columns * rows; index++) {
      let [x, y] = [index % columns, Math.floor(index / columns)];
      const at = 3 * DOT * (y * columns * DOT + x);
      const color = [...rgb.subarray(at, at + 3)].map(perceived);
      const angle = (2 * Math.PI * index) / columns;
      if (isRing) [x, y] = [radius * (1 + Math.sin(angle)), radius * (1 - Math.cos(angle))];
      pen.fillStyle = hasOneColor ? colorOf(part, "#ff3b30") : `rgb(${color.join(" ")})`;
      if (Math.max(...color) === 0) pen.fillStyle = isDigits ? "transparent" : "#2a2d33";
      pen.beginPath();
      if (isDigits) pen.rect(x, y, 1, 1);
      else if (isBars) pen.rect(x, y + 0.15, 1, 0.7);
      else pen.arc(x + 0.5, y + 0.5, 0.4, 0, 2 * Math.PI);
      pen.fill();
    }
  };
}

/**
 * A button over each text. One whose text stays is kept, and with it the keyboard's place.
 * @param {BoardContext} context
 * @param {Part} part
 * @param {HTMLElement} layer
 * @param {Phrase[]} phrases
 */
function showTexts(context, part, layer, phrases) {
  const [width, height] = part.role.size ?? [];
  const old = [...layer.querySelectorAll("button")];
  const hadFocus = layer.contains(document.activeElement);
  const buttons = phrases.map(({ text, area }) => {
    const title = `Expect “${text}”`;
    const kept = old.findIndex((button) => button.title === title);
    const onclick = () => context.check({ text: { part: part.id, text } });
    const button = kept < 0 ? el("button", { title, onclick }) : old.splice(kept, 1)[0];
    const [x, y, across, down] = area;
    const percent = [y / height, 1 - (x + across) / width, 1 - (y + down) / height, x / width];
    button.style.inset = percent.map((share) => `${100 * share}%`).join(" ");
    return button;
  });
  old.forEach((button) => button.remove());
  buttons.forEach((button, index) => {
    if (layer.children[index] !== button) layer.insertBefore(button, layer.children[index]);
  });
  if (hadFocus && !layer.contains(document.activeElement)) context.focus();
}

/**
 * Lets a pointer, or the arrow keys and Enter, be the finger. Gives the button that makes a click
 * expect a text instead.
 * @param {BoardContext} context
 * @param {Part} part
 * @param {HTMLElement} glass
 */
function addTouch(context, part, glass) {
  const size = part.role.size ?? [];
  const quarters = ((Math.round(numberOf(part.drawn.rotate) / 90) % 4) + 4) % 4;
  let [point, isDown] = [size.map((side) => side / 2), false];
  /** The controller counts from the bottom right of the upright panel. */
  const sensed = () => {
    let [x, y, width, height] = [...point, ...size];
    for (let turn = 0; turn < quarters; turn++)
      [x, y, width, height] = [y, width - 1 - x, height, width];
    return { part: part.id, x: width - 1 - x, y: height - 1 - y };
  };
  /** @param {number[]} to */
  const move = (to) => {
    const next = to.map((value, axis) => Math.floor(Math.min(size[axis] - 1, Math.max(0, value))));
    // A hand trembles, and that is no slide.
    if (isDown && Math.hypot(next[0] - point[0], next[1] - point[1]) < 4) return;
    point = next;
    pad.style.setProperty("--x", `${(100 * point[0]) / size[0]}%`);
    pad.style.setProperty("--y", `${(100 * point[1]) / size[1]}%`);
    if (isDown) context.input({ slide: sensed() });
  };
  /** @param {PointerEvent} event */
  const follow = ({ clientX, clientY }) => {
    const { x, y, width, height } = pad.getBoundingClientRect();
    move([((clientX - x) * size[0]) / width, ((clientY - y) * size[1]) / height]);
  };
  const finger = {
    down: () => ((isDown = true), context.input({ touch: sensed() })),
    up: () => isDown && ((isDown = false), context.input({ lift: { part: part.id } })),
  };
  /** @type {HTMLButtonElement} */
  const pad = el("button", {
    class: "touch",
    "aria-label": `Touch ${part.id}: the arrow keys move the finger`,
    /** @param {PointerEvent} event */
    onpointerdown: (event) => (
      pad.setPointerCapture(event.pointerId),
      follow(event),
      finger.down()
    ),
    /** @param {PointerEvent} event */
    onpointermove: (event) => isDown && follow(event),
    onpointerup: finger.up,
    onpointercancel: finger.up,
    /** @param {KeyboardEvent} event */
    onkeydown: (event) => {
      const way = ARROWS.get(event.key);
      if ([" ", "Enter"].includes(event.key)) holdWithKey(event, finger);
      if (!way) return;
      event.preventDefault();
      move(point.map((value, axis) => value + way[axis] * ARROW_PIXELS));
    },
  });
  glass.append(pad);
  const onclick = () => (picker.ariaPressed = String(glass.classList.toggle("picking")));
  const picker = el("button", { "aria-pressed": false, onclick }, "Pick a text");
  return picker;
}
