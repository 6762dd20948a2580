// What lights up, sounds and moves. A click on one expects it to be as it is.

import { el } from "../shared/dom.js";
import { attribute, colorOf } from "./link.js";

/** @typedef {import("./link.js").Part} Part */
/** @typedef {import("./board.js").BoardContext} BoardContext */

/**
 * @param {BoardContext} context
 * @param {Part} part
 * @param {string} kind
 * @param {(value: any, element: HTMLElement) => string} show Draws a value, and puts it in words.
 */
function expectable(context, part, kind, show) {
  const onclick = () => context.check({ output: { part: part.id } });
  const button = el("button", { class: `output ${kind}`, onclick }, el("span"));
  context.watch(part, (value) => {
    button.title = `Expect ${part.id} ${show(value, button)}`;
    button.setAttribute("aria-label", button.title);
  });
  return button;
}

/**
 * One LED, of one colour or of any.
 * @param {BoardContext} context
 * @param {Part} part
 */
export function led(context, part) {
  const body = expectable(context, part, "led", (value, element) => {
    const isColored = typeof value === "string";
    const isLit = isColored ? value !== "#000000" : value;
    element.classList.toggle("lit", isLit);
    const usual = isColored ? "silver" : colorOf(part, "red");
    element.style.setProperty("--color", isColored && isLit ? brightened(value) : usual);
    return isColored && isLit ? value : isLit ? "on" : "off";
  });
  return { body, caption: [attribute(part, "label") || part.id], isUpright: true };
}

/**
 * How an LED's duty looks to an eye, to which even a small one is bright.
 * @param {number} duty
 */
export function perceived(duty) {
  return Math.round(255 * (duty / 255) ** 0.4);
}

/** @param {string} color As `#rrggbb`. */
function brightened(color) {
  const channels = [1, 3, 5].map((at) => perceived(parseInt(color.slice(at, at + 2), 16)));
  return `rgb(${channels.join(" ")})`;
}

/**
 * @param {BoardContext} context
 * @param {Part} part
 */
export function buzzer(context, part) {
  const body = el("div", { class: "buzzer", role: "img" });
  context.watch(part, (hertz) => {
    body.classList.toggle("lit", hertz > 0);
    body.textContent = hertz > 0 ? `${hertz} Hz` : "";
    body.setAttribute("aria-label", `${part.id}: ${body.textContent || "silent"}`);
  });
  return { body, caption: [attribute(part, "label") || part.id], isUpright: true };
}

/**
 * A servo, a stepper motor or a relay.
 * @param {BoardContext} context
 * @param {Part} part
 */
export function actuator(context, part) {
  const motor = ["servo", "stepper"].find((kind) => part.type.includes(kind));
  const state = el("span", { class: "state" }, "0");
  const body = expectable(context, part, motor ?? "relay", (value, element) => {
    element.style.setProperty("--value", String(value));
    element.classList.toggle("lit", value > 0);
    return (state.textContent = motor ? `${value}°` : value ? "on" : "off");
  });
  return { body, caption: [attribute(part, "label") || part.id, state] };
}
