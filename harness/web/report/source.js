// A step in its file, and the lines that led to it.

import { el, fill } from "../shared/dom.js";
import { notice } from "./words.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { Place, Recording } from "./data.js" */

const LINES_AROUND = 6;

/**
 * The innermost place first.
 * @param {Recording} recording
 * @param {Place[]} places
 * @param {number} around How many lines to show on each side.
 */
export function excerpts({ sources }, places, around) {
  return places.toReversed().map(([source, first, last], depth) => {
    const { name, text } = sources[source];
    const start = Math.max(1, first - around);
    const lines = text.trimEnd().split("\n");
    const rows = lines.slice(start - 1, last + around).map((line, at) => {
      const isMarked = start + at >= first && start + at <= last;
      const number = el("span", {}, start + at);
      return el("div", { class: isMarked && "marked" }, number, el("pre", {}, line));
    });
    const caption = el("figcaption", {}, depth > 0 && "used at ", `${name}:${first}`);
    return el("figure", { class: "excerpt" }, caption, rows);
  });
}

/**
 * @param {Recording} recording
 * @param {Cursor} cursor
 */
export function sourcePane(recording, cursor) {
  const element = el("div", { class: "sheet" });
  let shown = -1;
  const update = () => {
    if (shown === cursor.step) return;
    shown = cursor.step;
    const places = recording.steps[shown - 1]?.places;
    fill(
      element,
      places ? excerpts(recording, places, LINES_AROUND) : notice("No step has begun."),
    );
  };
  return { element, update };
}
