// The run from left to right, with what happened when, and the means to move through it.

import { el } from "../shared/dom.js";
import { recordsOf } from "./data.js";
import { instant, isContact } from "./words.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { Recording } from "./data.js" */

/** A lane has at most this many marks of a kind. */
const SLOTS = 600;
const MAX_BOARD_LANES = 6;
const SPEEDS = [0.25, 1, 4, 16];
const MARKS = { press: "press", frame: "screen", request: "request", rows: "rows" };

/**
 * @param {string} kind
 * @param {{ at: number }[]} moments
 * @param {number} end
 */
function marksOf(kind, moments, end) {
  const slots = new Set(moments.map(({ at }) => Math.round((SLOTS * at) / end)));
  return [...slots].map((slot) => el("i", { class: kind, style: `left:${(100 * slot) / SLOTS}%` }));
}

/**
 * @param {Recording} recording
 * @param {number} end
 */
function lanesOf(recording, end) {
  const presses = recordsOf(recording, "control").filter((it) => it.value || !isContact(it));
  const requests = recordsOf(recording, "request");
  const messages = recordsOf(recording, "mqtt", "websocket", "bluetooth");
  /** @param {number | null} board */
  const marks = (board) =>
    Object.entries({
      frame: recordsOf(recording, "frame"),
      press: presses,
      request: requests,
      message: messages,
      rows: recordsOf(recording, "rows"),
      trouble: [
        ...recordsOf(recording, "reset"),
        ...requests.filter((it) => !it.status),
        ...recordsOf(recording, "mqtt").filter((it) => it.fault),
        ...recordsOf(recording, "bluetooth").filter((it) => it.missed),
      ],
    }).flatMap(([kind, all]) => {
      const own = all.filter((record) => record.board === board);
      return marksOf(kind, own, end);
    });
  const begun = recording.steps.flatMap(({ at }) => (at === null ? [] : { at }));
  const boards = [...recording.boards.entries()].filter(
    ([board, { name }]) => board < MAX_BOARD_LANES || recording.failures[0]?.board === name,
  );
  return [
    { name: "steps", marks: marksOf("step", begun, end) },
    ...boards.map(([board, { name }]) => ({ name, marks: marks(board) })),
    ...[{ name: "server", marks: marks(null) }].filter((lane) => lane.marks.length),
  ];
}

/** @param {number} end */
function ruler(end) {
  const power = 10 ** Math.floor(Math.log10(end / 10));
  const pitch = power * ([1, 2, 5].find((factor) => end / (power * factor) <= 12) ?? 10);
  const ticks = Array.from({ length: Math.ceil((0.96 * end) / pitch) }, (_, at) => at * pitch);
  const label = (/** @type {number} */ at) =>
    el("span", { style: `left:${(100 * at) / end}%` }, `${+(at / 1e6).toPrecision(6)} s`);
  return el("div", { class: "ruler" }, ticks.map(label));
}

/** @param {Cursor} cursor */
function player(cursor) {
  const options = SPEEDS.map((it) => el("option", { value: it, selected: it === 1 }, `${it}×`));
  const speed = el("select", { "aria-label": "Speed" }, options);
  const button = el("button", { class: "primary", title: "Space", onclick: () => toggle() });
  let request = 0;
  const stop = () => {
    cancelAnimationFrame(request);
    [request, button.textContent] = [0, "Play"];
  };
  /** @param {number} last */
  const advance = (last) => {
    request = requestAnimationFrame((now) => {
      cursor.goToTime(Math.round(cursor.at + Math.max(0, now - last) * 1000 * Number(speed.value)));
      if (cursor.at < cursor.end && button.isConnected) advance(now);
      else stop();
    });
  };
  const toggle = () => {
    if (request) return stop();
    if (cursor.at >= cursor.end) cursor.goToTime(0);
    button.textContent = "Pause";
    advance(performance.now());
  };
  stop();
  return { controls: [button, speed], toggle };
}

/**
 * @param {Recording} recording
 * @param {Cursor} cursor
 */
export function timeline(recording, cursor) {
  const end = Math.max(1000, recording.end);
  const lanes = lanesOf(recording, end);
  const { controls, toggle } = player(cursor);
  const clock = el("output", { class: "clock", "aria-live": "off" });
  const needle = el("div", { class: "needle" });
  const scrubber = el("input", { type: "range", max: end, "aria-label": "Virtual time" });
  scrubber.addEventListener("input", () => cursor.goToTime(scrubber.valueAsNumber));
  cursor.watch(() => {
    scrubber.valueAsNumber = cursor.at;
    scrubber.ariaValueText = clock.value = instant(cursor.at);
    needle.style.left = `${(100 * cursor.at) / end}%`;
  });
  const track = el(
    "div",
    { class: "track" },
    ruler(end),
    lanes.map(({ marks }) => el("div", { class: "lane" }, marks)),
    marksOf("failure", recording.failures, end),
    needle,
    scrubber,
  );
  const hasMessages = recordsOf(recording, "mqtt", "websocket", "bluetooth").length > 0;
  const legend = Object.entries({ ...MARKS, ...(hasMessages && { message: "message" }) }).map(
    ([kind, word]) => el("span", {}, el("i", { class: kind }), word),
  );
  const names = lanes.map(({ name }) => el("span", {}, name));
  const element = el(
    "section",
    { class: "timeline panel", "aria-label": "Timeline" },
    el("div", { class: "transport" }, clock, controls, el("div", { class: "key" }, legend)),
    el("div", { class: "lane-names" }, names),
    track,
  );
  return { element, toggle };
}
