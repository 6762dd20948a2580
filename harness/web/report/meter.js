// What a board's chip has drawn: its current over the run, and its charge in each state so far.

import { el, fill } from "../shared/dom.js";
import { lasting } from "./words.js";

/** @import { Cursor } from "./cursor.js" */
/** @import { PowerState, Reading } from "./data.js" */

const MICROS_AN_HOUR = 3600e6;
/** In mA. The scale between them is logarithmic. */
const [LOWEST_CURRENT, HIGHEST_CURRENT] = [0.001, 400];
const GRID_CURRENTS = [0.01, 1, 100];

/**
 * @param {number} milli
 * @param {string} unit
 */
function amount(milli, unit) {
  const [value, prefix] = milli < 1 ? [1000 * milli, "µ"] : [milli, "m"];
  return `${+value.toPrecision(3)} ${prefix}${unit}`;
}

/**
 * @param {PowerState[]} states
 * @param {1 | 2} column
 */
function totalOf(states, column) {
  return states.reduce((sum, state) => sum + state[column], 0);
}

/**
 * Between two readings, the current is taken to be steady.
 * @param {Reading[]} readings
 * @param {number} at
 * @returns {PowerState[]}
 */
function statesAt(readings, at) {
  const index = readings.findIndex((reading) => reading.at >= at);
  if (index < 0) return readings[readings.length - 1].states;
  const [earlier, later] = [readings[index - 1] ?? { at: 0, states: [] }, readings[index]];
  const share = (at - earlier.at) / (later.at - earlier.at || 1);
  return later.states.map(([name, time, charge]) => {
    const [, oldTime, oldCharge] = earlier.states.find((it) => it[0] === name) ?? [name, 0, 0];
    return [name, oldTime + share * (time - oldTime), oldCharge + share * (charge - oldCharge)];
  });
}

/** @param {number} current In percent from the top of the graph. */
function depthOf(current) {
  const decades = (/** @type {number} */ to) => Math.log10(to / LOWEST_CURRENT);
  return 100 * (1 - decades(Math.max(LOWEST_CURRENT, current)) / decades(HIGHEST_CURRENT));
}

/**
 * @param {Reading[]} readings
 * @param {Cursor} cursor
 */
function currentGraph(readings, cursor) {
  const across = (/** @type {number} */ at) => `${(100 * at) / cursor.end}%`;
  const corners = readings.flatMap(({ at, states }, index) => {
    const earlier = readings[index - 1] ?? { at: 0, states: [] };
    const charge = totalOf(states, 2) - totalOf(earlier.states, 2);
    const depth = depthOf((charge * MICROS_AN_HOUR) / (at - earlier.at || 1));
    return [earlier.at, at].map((time) => `${across(time)} ${depth}%`);
  });
  const area = el("b", { style: `clip-path:polygon(0 100%,${corners.join()},100% 100%)` });
  const grid = GRID_CURRENTS.map((current) =>
    el("span", { style: `top:${depthOf(current)}%` }, amount(current, "A")),
  );
  const needle = el("i");
  cursor.watch(() => (needle.style.left = across(cursor.at)));
  const properties = { class: "graph", role: "img", "aria-label": "The current over the run" };
  return el("div", properties, area, grid, needle);
}

/**
 * Nothing for a physical unit.
 * @param {Reading[]} readings
 * @param {Cursor} cursor
 */
export function meterOf(readings, cursor) {
  if (readings.length === 0) return false;
  const summary = el("summary", { title: "An estimate for the chip alone, from its data sheet" });
  const table = el("table", { "aria-label": "Time and charge in each state" });
  cursor.watch(() => {
    const states = statesAt(readings, cursor.at).filter(([, time]) => time > 0);
    const charge = totalOf(states, 2);
    const current = (charge * MICROS_AN_HOUR) / (totalOf(states, 1) || 1);
    fill(summary, `about ${amount(current, "A")} on average, ${amount(charge, "Ah")}`);
    const rows = states.map(([name, time, own]) => {
      const share = el("meter", { value: own / charge, "aria-label": `${name}: share of charge` });
      const cells = [name, lasting(time / 1000), amount(own, "Ah"), share];
      return el("tr", {}, ...cells.map((cell) => el("td", {}, cell)));
    });
    fill(table, rows);
  });
  return el("details", { class: "meter" }, summary, currentGraph(readings, cursor), table);
}
