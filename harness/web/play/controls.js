// Sensors, knobs and switches: a card with a row for each control.

import { el } from "../shared/dom.js";
import { contactButton, keyHint } from "./contacts.js";
import { attribute } from "./link.js";

/** @typedef {import("./link.js").Part} Part */
/** @typedef {import("./link.js").Control} Control */
/** @typedef {import("./board.js").BoardContext} BoardContext */

const POTENTIOMETER_TOP = 1023;
const UNITS = new Map([
  ["temperature", "°C"],
  ["humidity", "%"],
  ["pressure", "Pa"],
  ["distance", "cm"],
  ["load", "kg"],
  ["accel", "g"],
  ["rotation", "°/s"],
]);
const CARDS = ["Blue card", "Green card", "Yellow card", "Red card", "NFC tag", "Key fob"];

/** @param {Part} part Such as `dht22`. */
export function typeName(part) {
  return part.type.replace(/^(wokwi|board|chip)-/, "");
}

/**
 * @param {Part} part
 * @param {Control} control
 */
function firstValue(part, { name, usual }) {
  const fallback =
    name === "position" ? Number(attribute(part, "value")) / POTENTIOMETER_TOP : usual;
  return Number(attribute(part, name).trim() || fallback);
}

/**
 * @param {BoardContext} context
 * @param {Part} part
 * @param {string} [key] For its button, if it has one.
 */
export function controlCard(context, part, key) {
  const label = attribute(part, "label") || part.id;
  const kind = !label.includes(typeName(part)) && typeName(part);
  const title = el("header", {}, el("strong", {}, label), el("span", {}, kind));
  const rows = part.controls.map((control) => row(context, part, control, key));
  const properties = { class: "card", role: "group", "aria-label": label };
  return { body: el("div", properties, title, rows), isUpright: true };
}

/**
 * @param {BoardContext} context
 * @param {Part} part
 * @param {Control} control
 * @param {string} [key]
 */
function row(context, part, control, key) {
  const { name, min, max } = control;
  const label = `${part.id} ${name}`;
  /** @param {number} value */
  const set = (value) => context.input({ set: { part: part.id, control: name, value } });
  /** @type {(text: string, title: string, value: number) => HTMLElement} */
  const action = (text, title, value) =>
    el("button", { "aria-label": `${part.id} ${title}`, onclick: () => set(value) }, text);
  if (name === "pressed") {
    const face = el("span", {}, "Press ", keyHint(key));
    return contactButton(
      context,
      { part: part.id, control: name },
      { label, class: "wide", key },
      face,
    );
  }
  if (name === "motion") return el("div", { class: "actions" }, action("Move", name, 1));
  if (name === "rotate") {
    const turns = [action("↺", "anticlockwise", -1), action("↻", "clockwise", 1)];
    return el("div", { class: "actions" }, turns);
  }
  if (name === "card" && typeName(part) === "mfrc522") {
    const options = CARDS.map((text, value) => el("option", { value }, text));
    const onchange = () => set(list.selectedIndex);
    /** @type {HTMLSelectElement} */
    const list = el("select", { "aria-label": label, onchange }, options);
    context.follow(part, name, (value) => (list.selectedIndex = value));
    return el("div", { class: "actions" }, list);
  }
  if (name === "value" || name === "tagPresent" || name.startsWith("switch-")) {
    /** @param {{ target: HTMLInputElement }} event */
    const onchange = ({ target }) => set(Number(target.checked));
    const box = el("input", { type: "checkbox", role: "switch", "aria-label": label, onchange });
    box.checked = firstValue(part, control) === 1;
    context.follow(part, name, (value) => (box.checked = value === 1));
    return el("label", { class: "switch" }, box, name.replace(/^switch-|^value$/, ""));
  }
  const step = control.isWhole ? 1 : Math.min(1, 10 ** Math.floor(Math.log10((max - min) / 100)));
  /** @param {number} value */
  const show = (value) => (slider.value = field.value = String(Number(value.toFixed(3))));
  /** @param {{ target: HTMLInputElement }} event */
  const onchange = ({ target }) => {
    if (Number.isNaN(target.valueAsNumber)) return show(slider.valueAsNumber);
    const value = Math.min(max, Math.max(min, target.valueAsNumber));
    show(value);
    set(value);
  };
  const range = { min, max, "aria-label": label };
  const slider = el("input", { type: "range", ...range, step, oninput: onchange });
  const field = el("input", { type: "number", ...range, step: "any", onchange });
  show(firstValue(part, control));
  context.follow(part, name, (value) => {
    if (![slider, field].some((own) => own === document.activeElement)) show(value);
  });
  const unit = UNITS.get(name.replace(/[XYZ]$/, ""));
  const title = el("span", {}, name, unit && ` (${unit})`);
  return el("div", { class: "quantity" }, title, field, slider);
}
