// Each board as it was at the cursor: its screens, its outputs, what is pressed, and its console.

import { el, fill, reveal } from "../shared/dom.js";
import { blendWhenShrunk, paint, shownWidth } from "../shared/film.js";
import { countBy } from "./cursor.js";
import { recordsOf } from "./data.js";
import { lineText } from "./logs.js";
import { meterOf } from "./meter.js";
import { controlLabel, isContact } from "./words.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { FrameRecord, Moment, Part, Recording, Signal } from "./data.js" */

const CONSOLE_LINES = 40;
/** A press is too short to be found by scrubbing, so it fades for this long. */
const AFTERGLOW = 400_000;

/**
 * Calls `show` with how many of `items` have happened, whenever that changes.
 * @param {Cursor} cursor
 * @param {Moment[]} items
 * @param {(count: number) => unknown} show
 */
function follow(cursor, items, show) {
  let shown = -1;
  cursor.watch(() => {
    const count = countBy(items, cursor);
    if (count !== shown) show((shown = count));
  });
}

/**
 * The history of each thing of each part.
 * @param {Signal[]} signals
 */
function histories(signals) {
  /** @type {Map<string, Signal[]>} */
  const all = new Map();
  for (const signal of signals) {
    const key = `${signal.part}\n${signal.name}`;
    all
      .set(key, all.get(key) ?? [])
      .get(key)
      ?.push(signal);
  }
  return [...all.values()];
}

/**
 * @param {Recording} recording
 * @param {Cursor} cursor
 * @param {Part} part
 * @param {FrameRecord[]} frames
 * @param {string} boardName
 */
function screenOf(recording, cursor, { id, size }, frames, boardName) {
  const [width, height] = size ?? [1, 1];
  const style = `width:${shownWidth(width, height)}px`;
  const label = `${id} of ${boardName}`;
  const canvas = el("canvas", { class: "screen", role: "img", "aria-label": label, style });
  follow(cursor, frames, (count) =>
    paint(
      canvas,
      count ? recording.picture(frames[count - 1].frame) : new ImageData(width, height),
    ),
  );
  return blendWhenShrunk(canvas);
}

/**
 * An LED, a buzzer, or where an actuator stands.
 * @param {Cursor} cursor
 * @param {Signal[]} history
 */
function outputOf(cursor, history) {
  const { part, name } = history[0];
  const element = el("span", { class: name === "lit" ? "output led" : "output", role: "img" });
  follow(cursor, history, (count) => {
    const value = +(history[count - 1]?.value ?? 0).toFixed(name === "hertz" ? 0 : 1);
    const words = { lit: value ? "on" : "off", hertz: value ? `${value} Hz` : "silent" };
    const state = name === "lit" || name === "hertz" ? words[name] : `${name} ${value}`;
    element.classList.toggle("on", value !== 0);
    element.title = element.ariaLabel = `${part}: ${state}`;
    fill(element, name === "lit" ? part : `${part} ${state}`);
  });
  return element;
}

/**
 * @param {Cursor} cursor
 * @param {Signal[]} controls
 */
function inputsOf(cursor, controls) {
  const element = el("span", { class: "inputs" });
  const all = histories(controls);
  cursor.watch(() => {
    const latest = all.flatMap((history) => history[countBy(history, cursor) - 1] ?? []);
    const isDown = (/** @type {Signal} */ it) => isContact(it) && it.value !== 0;
    const last = controls[countBy(controls, cursor) - 1];
    const shown = latest.filter(
      (it) => isDown(it) || (it === last && cursor.at - it.at < AFTERGLOW),
    );
    const keys = shown.map((it) => el("kbd", { class: isDown(it) && "down" }, controlLabel(it)));
    fill(element, keys);
  });
  return element;
}

/**
 * @param {Recording} recording
 * @param {Cursor} cursor
 */
export function boardCards(recording, cursor) {
  const cards = recording.boards.map(({ name, parts }, board) => {
    const own = { ...recording, records: recording.records.filter((it) => it.board === board) };
    const screens = parts.map((part) => {
      const frames = recordsOf(own, "frame").filter((frame) => frame.part === part.id);
      const isUsed = part.size && (!part.onBoard || frames.length > 1);
      return isUsed && screenOf(recording, cursor, part, frames, name);
    });
    const isDrawn = (/** @type {Signal} */ { part }) =>
      parts.some(({ id, onBoard }) => id === part && !onBoard);
    const outputs = histories(recordsOf(own, "output"))
      .filter((history) => isDrawn(history[0]) || history.some(({ value }) => value))
      .map((history) => outputOf(cursor, history));
    const lines = recordsOf(own, "console", "part", "reset", "warning");
    const tail = el("div");
    follow(cursor, lines, (count) =>
      fill(tail, lines.slice(Math.max(0, count - CONSOLE_LINES), count).map(lineText)),
    );
    return el(
      "section",
      { class: screens.some(Boolean) ? "board panel" : "board panel blind", "aria-label": name },
      el("header", {}, el("h2", {}, name), inputsOf(cursor, recordsOf(own, "control"))),
      screens,
      outputs.length > 0 && el("div", { class: "outputs" }, outputs),
      meterOf(recordsOf(own, "meter"), cursor),
      el("div", { class: "tail" }, tail),
    );
  });
  const style = `--columns:${Math.min(2, cards.length)}`;
  const element = el("div", { class: "boards", style }, cards);
  if (cards.length > 1) followAction(recording, cursor, element);
  return element;
}

/**
 * Marks the board that fails at the cursor, or else the one that its step acts on, and keeps that
 * in view.
 * @param {Recording} recording
 * @param {Cursor} cursor
 * @param {HTMLElement} list
 */
function followAction({ boards, steps, failures }, cursor, list) {
  const cards = [...list.children];
  /** @type {Element | undefined} */
  let shown;
  cursor.watch(() => {
    const failure = failures.find(({ step }) => step === cursor.step);
    const failing = cards[boards.findIndex(({ name }) => name === failure?.board)];
    const acting = failing ?? cards[steps[cursor.step - 1]?.board];
    for (const card of cards) {
      card.classList.toggle("acting", card === acting);
      card.classList.toggle("failing", card === failing);
    }
    if (acting !== shown) reveal(list, (shown = acting));
  });
  new ResizeObserver(() => reveal(list, shown)).observe(list);
}
