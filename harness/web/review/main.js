// Pending snapshots, one at a time, to accept or reject.

import { byId, counted, el, fill, isTyping, themeButton } from "../shared/dom.js";
import { comparePictures } from "../shared/pictures.js";
import { compareRows } from "../shared/rows.js";

/**
 * @typedef {"accept" | "reject"} Decision
 * @typedef {{ path: string, isNew: boolean, decision: Decision | null }} Item
 * @typedef {{ snapshots: Item[], unused: string[] }} List
 * @typedef {{ message: string, text: string | null,
 *   mismatch: import("../shared/pictures.js").ScreenMismatch
 *     | import("../shared/rows.js").RowsMismatch }} Change
 */

const DECIDED = { accept: "accepted", reject: "rejected" };

/** @type {List} */
let list = { snapshots: [], unused: [] };
let current = 0;
let isBusy = false;
let isOver = false;

/**
 * @param {string} path
 * @param {object} [body] With one, it is posted.
 */
async function ask(path, body) {
  const options = body && { method: "POST", body: JSON.stringify(body) };
  const reply = await fetch(path, options).catch(() => {
    throw new Error("shakedown review has ended. Start it again to go on.");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

/**
 * One thing at a time, so that a key pressed twice decides nothing that has not been shown.
 * @param {() => Promise<unknown>} work
 */
async function attempt(work) {
  if (isBusy || isOver) return;
  isBusy = true;
  byId("change").ariaBusy = "true";
  byId("trouble").hidden = true;
  try {
    await work();
  } catch (error) {
    fill(byId("trouble"), error instanceof Error ? error.message : String(error)).hidden = false;
  }
  isBusy = false;
  byId("change").ariaBusy = "false";
}

/** @param {Decision | null} decision */
function numbersWith(decision) {
  return list.snapshots.flatMap((item, number) => (item.decision === decision ? number : []));
}

function tally() {
  const [accepted, rejected] = [numbersWith("accept").length, numbersWith("reject").length];
  return `${accepted} accepted, ${rejected} rejected, ${numbersWith(null).length} pending`;
}

/** @param {Item} item */
function badge({ decision, isNew }) {
  const tone = decision ? { accept: "good", reject: "bad" }[decision] : isNew ? "" : "warn";
  const word = decision ? DECIDED[decision] : isNew ? "new" : "changed";
  return el("span", { class: `badge ${tone}` }, word);
}

/** @param {string} path */
function split(path) {
  const start = path.search(/[^/\\]*$/);
  return { folder: path.slice(0, start), name: path.slice(start) };
}

function drawList() {
  const hadFocus = byId("list").contains(document.activeElement);
  const rows = list.snapshots.flatMap((item, number) => {
    const { folder, name } = split(item.path);
    const isFirst = number === 0 || split(list.snapshots[number - 1].path).folder !== folder;
    const properties = {
      "aria-current": number === current && !isOver,
      disabled: isOver,
      onclick: () => attempt(() => show(number)),
    };
    const button = el("button", properties, el("span", {}, name), badge(item));
    return [isFirst && el("h2", {}, folder), button];
  });
  const unused = el(
    "section",
    { "aria-label": "Unused snapshots" },
    el("h2", {}, `${counted(list.unused.length, "snapshot")} that no scenario uses`),
    list.unused.map((path) => el("code", {}, path)),
  );
  fill(byId("list"), rows, list.unused.length > 0 && unused);
  fill(byId("tally"), tally());
  const row = byId("list").querySelector('[aria-current="true"]');
  row?.scrollIntoView({ block: "nearest" });
  if (hadFocus && row instanceof HTMLElement) row.focus();
}

/** @param {string} difference Lines, each after its sign. */
function textChange(difference) {
  const lines = difference.trimEnd().split("\n");
  const marked = lines.map((line) => el("pre", {}, el(line[0] === "-" ? "del" : "ins", {}, line)));
  return el("section", { class: "text" }, el("h3", {}, "The text on it"), marked);
}

/** @param {number} number */
async function show(number) {
  const item = list.snapshots[number];
  if (!item) return;
  current = number;
  drawList();
  /** @type {(label: string, style: string, act: () => Promise<unknown>) => HTMLElement} */
  const button = (label, style, act) => {
    const key = el("kbd", { "aria-hidden": true }, label[0]);
    return el("button", { class: style, onclick: () => attempt(act) }, `${label} `, key);
  };
  const actions = [
    button("Accept", "primary", () => decide([number], "accept")),
    button("Reject", "danger", () => decide([number], "reject")),
    button("Skip", "", showNext),
  ];
  const message = el("p", { class: "muted" });
  const title = el("div", { class: "spacer" }, el("h2", {}, item.path), message);
  const header = el("header", {}, title, item.decision ? badge(item) : actions);
  fill(byId("change"), header);
  if (item.decision) return;
  /** @type {Change} */
  const { mismatch, text, message: words } = await ask(`/snapshots/${number}`);
  fill(message, words);
  const comparison = mismatch.kind === "screen" ? comparePictures(mismatch) : compareRows(mismatch);
  byId("change").append(el("div", { class: "sides" }, comparison, text && textChange(text)));
}

async function showNext() {
  const pending = numbersWith(null);
  if (pending.length === 0) return finish();
  return show(pending.find((number) => number > current) ?? pending[0]);
}

/**
 * @param {number[]} snapshots
 * @param {Decision} decision
 */
async function decide(snapshots, decision) {
  try {
    list = await ask("/decisions", { snapshots, decision });
  } catch (error) {
    // Some may have been decided, and the one that was refused may have changed.
    list = await ask("/snapshots");
    await show(current);
    throw error;
  }
  await showNext();
}

async function finish() {
  list = await ask("/finish", {});
  isOver = true;
  drawList();
  for (const id of ["accept-all", "reject-all", "finish"]) byId(id).hidden = true;
  const words = [el("h2", {}, "The review is over"), el("p", { class: "muted" }, tally())];
  fill(byId("change"), el("div", { class: "over" }, words));
}

/** @type {Record<string, (() => Promise<unknown>) | undefined>} */
const keys = {
  a: () => decide([current], "accept"),
  r: () => decide([current], "reject"),
  s: showNext,
  arrowdown: () => show(current + 1),
  arrowup: () => show(current - 1),
};

addEventListener("keydown", (event) => {
  const act = keys[event.key.toLowerCase()];
  if (!act || isTyping(event) || (event.repeat && event.key.length === 1)) return;
  event.preventDefault();
  attempt(act);
});
byId("accept-all").onclick = () => attempt(() => decide(numbersWith(null), "accept"));
byId("reject-all").onclick = () => attempt(() => decide(numbersWith(null), "reject"));
byId("finish").onclick = () => attempt(finish);
byId("bar").append(themeButton());

attempt(async () => {
  list = await ask("/snapshots");
  await show(numbersWith(null)[0] ?? 0);
});
