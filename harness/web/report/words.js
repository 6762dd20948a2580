// How the report says things.

import { el, seconds, themeButton } from "../shared/dom.js";

/** @import { Child } from "../shared/dom.js" */
/** @import { Entry, Signal } from "./data.js" */

/** From worst to best. */
export const STATUSES = {
  error: { sign: "!", tone: "bad" },
  failed: { sign: "✕", tone: "bad" },
  interrupted: { sign: "■", tone: "warn" },
  skipped: { sign: "–", tone: "warn" },
  passed: { sign: "✓", tone: "good" },
};

/** @param {Entry["status"]} status */
export function statusSign(status) {
  const { sign, tone } = STATUSES[status];
  return el("span", { class: `status ${tone}`, role: "img", "aria-label": status }, sign);
}

/** @param {Entry} entry */
export function titleOf({ name, origin }) {
  return origin ? `${name} [${origin}]` : name;
}

/** @param {number} micros */
export function instant(micros) {
  return seconds(micros / 1000);
}

/** @param {number} milliseconds */
export function lasting(milliseconds) {
  if (milliseconds < 999.5) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 100_000) return `${(milliseconds / 1000).toFixed(1)} s`;
  const whole = Math.round(milliseconds / 1000);
  return `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

/**
 * A contact by its name, and any other control with its value.
 * @param {Signal} control
 */
export function controlLabel({ part, name, value }) {
  if (name === "pressed") return part;
  return name.startsWith("key-") ? `key ${name.slice("key-".length)}` : `${part} ${name} ${value}`;
}

/** @param {Signal} control */
export function isContact({ name }) {
  return name === "pressed" || name.startsWith("key-");
}

/** @param {...(Child | Child[])} children */
export function topbar(...children) {
  const home = el("a", { class: "brand", href: "#" }, "shakedown");
  return el("header", { class: "topbar" }, home, ...children, themeButton());
}

/** @param {string} text */
export function notice(text) {
  return el("p", { class: "notice" }, text);
}
