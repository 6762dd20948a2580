// Lists of what happened in turn: console lines, requests, messages and the server's output.

import { el, fill, reveal } from "../shared/dom.js";
import { countBy } from "./cursor.js";
import { recordsOf } from "./data.js";
import { notice } from "./words.js";

/** @import { Child } from "../shared/dom.js" */
/** @import { Cursor } from "./cursor.js" */
/** @import { Exchange, Line, Message, Publication, Recording, Stamp } from "./data.js" */
/** @import { Packet, SocketMessage } from "./data.js" */
/** @typedef {{ element: HTMLElement, update: () => void }} Pane */

/** How many lines are on the page: up to the cursor, and beyond it. */
const LINES_BEHIND = 200;
const LINES_AHEAD = 30;
/** How many characters of a payload are shown before it is opened. */
const PAYLOAD_START = 80;

/**
 * @template {Stamp} Item
 * @param {{ recording: Recording, cursor: Cursor, items: Item[], empty: string,
 *   nameOf?: (item: Item) => string }} what
 * @param {(item: Item) => string} textOf What the filter searches.
 * @param {(item: Item) => Child} draw
 * @returns {Pane}
 */
function logPane(what, textOf, draw) {
  const { recording, cursor, items, empty } = what;
  if (items.length === 0) return { element: notice(empty), update() {} };
  const names = Boolean(what.nameOf) || items.some((item) => item.board !== items[0].board);
  /** @type {(item: Item) => string} */
  const nameOf =
    what.nameOf ?? (({ board }) => (board === null ? "step" : recording.boards[board].name));
  /** @type {Map<Item, HTMLElement>} */
  const rows = new Map();
  /** @param {Item} item */
  const rowOf = (item) => {
    const onclick = () => cursor.go(item);
    const time = (item.at / 1e6).toFixed(3);
    const row = el(
      "div",
      { class: "line" },
      el("button", { class: "time", title: "Go there", tabindex: -1, onclick }, time),
      names && el("span", { class: "badge" }, nameOf(item)),
      draw(item),
    );
    rows.set(item, row);
    return row;
  };
  const search = el("input", { type: "search", placeholder: "Filter", "aria-label": "Filter" });
  const list = el("div", { class: "log", tabindex: 0 });
  let [fitting, shown, behind, ahead] = [items, -1, LINES_BEHIND, LINES_AHEAD];
  /** @param {string} text @param {() => unknown} widen */
  const more = (text, widen) => el("button", { onclick: () => (widen(), render()) }, text);
  const render = () => {
    const start = Math.max(0, shown - behind);
    const visible = fitting.slice(start, shown + ahead).map((it) => rows.get(it) ?? rowOf(it));
    visible.forEach((row, at) => {
      row.classList.toggle("ahead", start + at >= shown);
      row.classList.toggle("latest", start + at === shown - 1);
    });
    const top = list.scrollTop;
    fill(
      list,
      start > 0 && more("Show earlier", () => (behind *= 4)),
      visible,
      shown + ahead < fitting.length && more("Show later", () => (ahead += LINES_BEHIND)),
      fitting.length === 0 && notice("Nothing fits the filter."),
    ).scrollTop = top;
  };
  const update = () => {
    const count = countBy(fitting, cursor);
    if (count !== shown) {
      shown = count;
      render();
    }
    reveal(list, list.querySelector(".latest") ?? list.children[0]);
  };
  search.addEventListener("input", () => {
    const wanted = search.value.toLowerCase();
    fitting = items.filter((item) =>
      `${names ? nameOf(item) : ""} ${textOf(item)}`.toLowerCase().includes(wanted),
    );
    shown = -1;
    update();
  });
  return { element: el("div", { class: "listing" }, search, list), update };
}

/** @param {Line} line */
export function lineText({ kind, text }) {
  const isRemark = kind === "reset" || kind === "warning";
  return el("pre", { class: isRemark && "warn" }, isRemark ? `${kind}: ${text}` : text);
}

/**
 * @param {Recording} recording
 * @param {Cursor} cursor
 */
export function consolePane(recording, cursor) {
  const items = recordsOf(recording, "console", "part", "reset", "warning");
  const what = { recording, cursor, items, empty: "No board printed anything." };
  return logPane(what, (line) => line.text, lineText);
}

/**
 * @param {Recording} recording
 * @param {Cursor} cursor
 */
export function serverPane(recording, cursor) {
  const items = recordsOf(recording, "log");
  const what = { recording, cursor, items, empty: "No server printed anything." };
  return logPane(what, (line) => line.text, lineText);
}

/**
 * @param {string} title
 * @param {Message | null} message
 */
function messageView(title, message) {
  if (!message) return null;
  const parts = [el("pre", { class: "muted" }, message.head), el("pre", {}, message.body)];
  return el("section", { "aria-label": title }, el("h3", {}, title), parts);
}

/** @param {Exchange} exchange */
function exchangeView({ method, path, status, request, reply }) {
  const tone = !status || status >= 500 ? "bad" : status >= 400 ? "warn" : "good";
  const missing = "Only requests in lock-step with the scenario's server are kept in full.";
  return el(
    "details",
    { class: "exchange" },
    el(
      "summary",
      {},
      el("code", {}, el("b", {}, method), " ", path),
      el("span", { class: `badge ${tone}` }, status ?? "no reply"),
    ),
    messageView("Request", request) ?? el("p", { class: "muted" }, missing),
    messageView("Reply", reply),
  );
}

/**
 * @param {Recording} recording
 * @param {Cursor} cursor
 */
export function requestsPane(recording, cursor) {
  const items = recordsOf(recording, "request");
  const what = { recording, cursor, items, empty: "No HTTP request was made." };
  const textOf = (/** @type {Exchange} */ { method, path, status, request, reply }) =>
    [method, path, status, request?.body, reply?.body].join(" ");
  return logPane(what, textOf, exchangeView);
}

/**
 * A WebSocket's message has its path for a topic.
 * @param {Publication | SocketMessage} it
 */
function fieldsOf(it) {
  if (it.kind === "mqtt") return it;
  return { topic: `WebSocket ${it.path}`, payload: it.payload, qos: 0, retain: false, fault: null };
}

/** @param {Publication | SocketMessage} message */
function publicationView(message) {
  const { topic, payload, qos, retain, fault } = fieldsOf(message);
  const badges = el(
    "span",
    { class: "badges" },
    fault && el("span", { class: "badge bad" }, fault),
    retain && el("span", { class: "badge" }, "retained"),
    qos > 0 && el("span", { class: "badge" }, `QoS ${qos}`),
  );
  const start = payload.length > PAYLOAD_START ? `${payload.slice(0, PAYLOAD_START)}…` : payload;
  return el(
    "details",
    { class: "exchange" },
    el("summary", {}, el("code", {}, el("b", {}, topic), " ", start), badges),
    el("section", { "aria-label": "Payload" }, el("pre", {}, payload || "(empty)")),
  );
}

/**
 * @param {Recording} recording
 * @param {Cursor} cursor
 * @returns {Pane | null} None if there were no messages.
 */
export function messagesPane(recording, cursor) {
  const items = recordsOf(recording, "mqtt", "websocket");
  const nameOf = (/** @type {Publication | SocketMessage} */ { kind, board, way }) => {
    if (kind === "websocket") return way.replace("-", " ");
    if (board === null) return way === "from-step" ? "from step" : "via broker";
    return `${way === "to-board" ? "to" : "from"} ${recording.boards[board].name}`;
  };
  const what = { recording, cursor, items, empty: "", nameOf };
  const textOf = (/** @type {Publication | SocketMessage} */ it) => {
    const { topic, payload, fault } = fieldsOf(it);
    return [topic, payload, fault].join(" ");
  };
  return items.length ? logPane(what, textOf, publicationView) : null;
}

/** @param {Packet} packet */
function packetView({ layer, summary, value, missed }) {
  return el(
    "div",
    { class: "packet" },
    el("code", {}, el("b", {}, summary), value !== null && ` ${value}`),
    el(
      "span",
      { class: "badges" },
      missed && el("span", { class: "badge bad" }, "missed"),
      el("span", { class: "badge" }, layer),
    ),
  );
}

/**
 * @param {Recording} recording
 * @param {Cursor} cursor
 * @returns {Pane | null} None if there were no packets.
 */
export function bluetoothPane(recording, cursor) {
  const items = recordsOf(recording, "bluetooth");
  const nameOf = (/** @type {Packet} */ { from, board }) =>
    `from ${from ?? recording.boards[board ?? 0].name}`;
  const textOf = (/** @type {Packet} */ { layer, summary, value, missed }) =>
    [layer, summary, value, missed ? "missed" : ""].join(" ");
  const what = { recording, cursor, items, empty: "", nameOf };
  return items.length ? logPane(what, textOf, packetView) : null;
}
