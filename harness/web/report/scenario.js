// One scenario's page.

import { el, fill, tabs } from "../shared/dom.js";
import { boardCards } from "./boards.js";
import { Cursor } from "./cursor.js";
import { loadRecording, recordsOf } from "./data.js";
import { databasePane } from "./database.js";
import { failurePane, rerunView } from "./failure.js";
import { bluetoothPane, consolePane, messagesPane, requestsPane, serverPane } from "./logs.js";
import { sourcePane } from "./source.js";
import { stepList } from "./steps.js";
import { linkTo } from "./suite.js";
import { timeline } from "./timeline.js";
import { lasting, statusSign, titleOf, topbar } from "./words.js";

/** @import { Entry, Recording } from "./data.js" */
/** @import { Pane } from "./logs.js" */

const SHORTCUTS = {
  "↑↓": "step",
  "←→": "event",
  Space: "play",
  F: "failure",
  Esc: "all scenarios",
};
/** Browsers limit how often a page may change its address. */
const ADDRESS_DELAY_MS = 300;

/**
 * @param {Entry} entry
 * @param {Recording} recording
 * @param {Cursor} cursor
 */
function sidePanel(entry, recording, cursor) {
  const failure = recording.failures.length ? failurePane(recording, cursor, entry.rerun) : null;
  const messages = messagesPane(recording, cursor);
  const packets = bluetoothPane(recording, cursor);
  /** @type {Record<string, Pane>} */
  const panes = {
    ...(failure && { Failure: failure }),
    Source: sourcePane(recording, cursor),
    Console: consolePane(recording, cursor),
    Requests: requestsPane(recording, cursor),
    ...(messages && { Messages: messages }),
    ...(packets && { Bluetooth: packets }),
    "Server log": serverPane(recording, cursor),
    Database: databasePane(recording, cursor),
  };
  const body = el("div", { class: "pane", role: "tabpanel" });
  /** @type {Pane | undefined} */
  let open;
  const choices = Object.keys(panes).map((id) => ({ id, title: id }));
  const bar = tabs("Details", choices, (id) => {
    open = panes[id];
    fill(body, open.element).ariaLabel = id;
  });
  // A pane scrolls to the cursor, which it can only do once it is on the page.
  const update = () => body.isConnected && open?.update();
  new MutationObserver(update).observe(body, { childList: true });
  cursor.watch(update);
  const toFailure = () => failure && (failure.next(), bar.select("Failure"));
  return { element: el("section", { class: "side panel" }, bar.element, body), toFailure };
}

/**
 * @param {Entry} entry
 * @param {Recording} recording
 * @param {URLSearchParams} address
 */
function replay(entry, recording, address) {
  const cursor = new Cursor(recording);
  const [line, side] = [timeline(recording, cursor), sidePanel(entry, recording, cursor)];
  const remarks = [
    entry.status === "skipped" && `Skipped: ${entry.message}`,
    entry.paced && "The wall clock had a say in this run, so it may not repeat exactly.",
    entry.physical && "A physical unit's screen is shown as a step last fetched it.",
    ...recordsOf(recording, "gap").map(({ text }) => `Not everything is here: ${text}.`),
  ];
  const hints = Object.entries(SHORTCUTS).map(([key, job]) =>
    el("span", {}, el("kbd", {}, key), " ", job),
  );
  const element = el(
    "main",
    { class: "replay" },
    remarks.map((text) => text && el("p", { class: "gap" }, text)),
    line.element,
    el(
      "div",
      { class: recording.failures.length ? "columns failed" : "columns" },
      stepList(recording, cursor),
      boardCards(recording, cursor),
      side.element,
    ),
    el("footer", { class: "muted" }, hints),
  );
  const start = () => {
    const [at, step] = ["at", "step"].map((key) => Number.parseInt(address.get(key) ?? ""));
    if (at >= 0 && step >= 0) cursor.go({ at, step });
    else if (recording.failures.length) cursor.go(recording.failures[0]);
    else cursor.goToTime(recording.end);
    let timer = 0;
    cursor.watch(() => {
      clearTimeout(timer);
      const [from, to] = [location.hash, `${linkTo(entry)}&at=${cursor.at}&step=${cursor.step}`];
      const note = () => location.hash === from && history.replaceState(null, "", to);
      timer = setTimeout(note, ADDRESS_DELAY_MS);
    });
  };
  const events = recording.records.filter(({ kind }) => kind !== "meter");
  const keys = {
    ArrowUp: () => cursor.goToStep(cursor.step - 1),
    ArrowDown: () => cursor.goToStep(cursor.step + 1),
    ArrowLeft: () => cursor.hop(events, -1),
    ArrowRight: () => cursor.hop(events, 1),
    Home: () => cursor.go({ at: 0, step: 0 }),
    End: () => cursor.goToTime(recording.end),
    " ": line.toggle,
    f: side.toFailure,
  };
  return { element, keys, start };
}

/**
 * For a scenario that was never played, or whose recording is lost.
 * @param {Entry} entry
 * @param {unknown} [trouble]
 */
function withoutRecording(entry, trouble) {
  const text = el("pre", {}, entry.explanation ?? entry.message ?? entry.status);
  const element = el(
    "main",
    { class: "suite" },
    trouble instanceof Error && el("p", { class: "gap" }, trouble.message),
    el("div", { class: "panel sheet" }, text, rerunView(entry.rerun)),
  );
  return { element, keys: {}, start() {} };
}

/**
 * @param {Entry} entry
 * @param {(Entry | undefined)[]} neighbours Those before and after it in the list.
 * @param {URLSearchParams} address
 */
export async function scenarioPage(entry, neighbours, address) {
  const body = entry.trace
    ? await loadRecording(entry.trace).then(
        (recording) => replay(entry, recording, address),
        (trouble) => withoutRecording(entry, trouble),
      )
    : withoutRecording(entry);
  const links = neighbours.map(
    (other, at) =>
      other && el("a", { href: linkTo(other), title: titleOf(other) }, ["Previous", "Next"][at]),
  );
  const clock = entry.physical ? "on units" : "virtual";
  const times = `${lasting(entry.virtual_ms)} ${clock} in ${lasting(entry.wall_ms)}`;
  const bar = topbar(
    statusSign(entry.status),
    el("h1", {}, titleOf(entry)),
    el("code", { class: "muted spacer" }, entry.file),
    el("span", { class: "muted" }, times),
    links,
  );
  return {
    element: el("div", { class: "scenario" }, bar, body.element),
    title: titleOf(entry),
    keys: { ...body.keys, Escape: () => (location.hash = "") },
    start: body.start,
  };
}
