// The scenario's steps. Those of a flow or a loop fold under the line that they came from.

import { el, fill } from "../shared/dom.js";
import { lasting } from "./words.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { Recording } from "./data.js" */

/**
 * The numbers, from 1, of the steps that each line of the scenario's own file led to.
 * @param {Recording} recording
 */
function groupsOf({ steps }) {
  /** @type {number[][]} */
  const groups = [];
  steps.forEach(({ places, at }, index) => {
    const before = steps[index - 1];
    const continues = places.length > 1 && String(before?.places[0]) === String(places[0]);
    if (continues && (at === null) === (before.at === null)) groups.at(-1)?.push(index + 1);
    else groups.push([index + 1]);
  });
  return groups;
}

/**
 * Scrolls only the nearest list, not the page.
 * @param {HTMLElement} list
 * @param {Element | undefined} row
 */
export function reveal(list, row) {
  if (!row) return;
  const [outer, inner] = [list.getBoundingClientRect(), row.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    list.scrollTop += inner.top - outer.top - outer.height / 2;
  }
}

/**
 * @param {Recording} recording
 * @param {Cursor} cursor
 */
export function stepList(recording, cursor) {
  const { steps, boards, sources, failures, end } = recording;
  const failed = new Set(failures.map(({ step }) => step));
  const lines = sources.map(({ text }) => text.split("\n"));
  /** @type {Map<number, HTMLElement>} */
  const buttons = new Map();
  /** @type {Map<number, () => HTMLDetailsElement>} */
  const openers = new Map();

  /**
   * @param {number[]} numbers
   * @param {string} text
   */
  const label = (numbers, text) => {
    const { at, board } = steps[numbers[0] - 1];
    const until = cursor.starts[numbers[numbers.length - 1]] ?? end;
    const [, command, rest] = text.match(/^([\w-]+:)(.*)$/s) ?? ["", "", text];
    const isOneBoard = numbers.every((number) => steps[number - 1].board === board);
    return [
      boards.length > 1 && isOneBoard && el("span", { class: "badge" }, boards[board].name),
      el("span", { class: "what" }, el("b", {}, command), rest),
      at !== null && until > at && el("span", { class: "took" }, lasting((until - at) / 1000)),
    ];
  };
  /** @param {number[]} numbers */
  const stateOf = (numbers) => {
    if (steps[numbers[0] - 1].at === null) return "step unreached";
    return numbers.some((number) => failed.has(number)) ? "step failed" : "step";
  };
  /** @param {number} number */
  const single = (number) => {
    const { at, text, name, rounds } = steps[number - 1];
    const button = el(
      "button",
      {
        class: stateOf([number]),
        title: [name, text, ...rounds.map((round) => `round ${round}`)].filter(Boolean).join("\n"),
        disabled: at === null,
        tabindex: -1,
        onclick: () => cursor.goToStep(number),
      },
      label([number], text),
    );
    buttons.set(number, button);
    return button;
  };
  /** @param {number[]} numbers */
  const group = (numbers) => {
    const [source, line] = steps[numbers[0] - 1].places[0];
    const text = lines[source][line - 1].trim().replace(/^- /, "");
    const head = el("summary", { class: stateOf(numbers), tabindex: -1 }, label(numbers, text));
    const [inside, details] = [el("div"), el("details", {}, head)];
    const fillOnce = () => inside.parentNode ?? details.append(fill(inside, numbers.map(single)));
    head.addEventListener("click", fillOnce);
    for (const number of numbers) openers.set(number, () => (fillOnce(), details));
    return details;
  };
  const rows = groupsOf(recording).map((numbers) =>
    steps[numbers[0] - 1].places.length > 1 ? group(numbers) : single(numbers[0]),
  );
  const element = el("nav", { class: "steps panel", "aria-label": "Steps" }, rows);

  /** @type {HTMLElement | undefined} */
  let current;
  /** @type {HTMLDetailsElement | undefined} The group that the cursor opened, and will close. */
  let borrowed;
  cursor.watch(() => {
    if (current && current === buttons.get(cursor.step)) return;
    const hadFocus = element.contains(document.activeElement);
    const details = openers.get(cursor.step)?.();
    if (borrowed && borrowed !== details) [borrowed.open, borrowed] = [false, undefined];
    if (details && !details.open) [details.open, borrowed] = [true, details];
    if (current) [current.ariaCurrent, current.tabIndex] = [null, -1];
    current = buttons.get(cursor.step);
    if (current) [current.ariaCurrent, current.tabIndex] = ["step", 0];
    if (hadFocus) current?.focus({ preventScroll: true });
    reveal(element, current);
  });
  return element;
}
