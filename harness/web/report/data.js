// A report's files, and what is in them. They are scripts, since a page that was opened from a file
// may load nothing else. Times are virtual microseconds, unless their names say otherwise.

import { el } from "../shared/dom.js";
import { fromBase64, readFilm } from "../shared/film.js";

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {string} file
 * @property {"passed" | "skipped" | "failed" | "error" | "interrupted"} status
 * @property {number} virtual_ms
 * @property {number} wall_ms
 * @property {boolean} paced
 * @property {boolean} physical
 * @property {string | null} message
 * @property {string | null} explanation
 * @property {string} rerun
 * @property {string | null} trace The name of its recording.
 * @property {string | null} origin
 *
 * @typedef {object} Index
 * @property {string} project
 * @property {number} started In seconds since 1970.
 * @property {number} wall_ms
 * @property {number} unstarted
 * @property {[number, number][]} shards
 * @property {Entry[]} scenarios
 */

/**
 * @typedef {{ at: number, step: number }} Moment `step` counts the steps that had begun.
 * @typedef {[source: number, first: number, last: number]} Place
 * @typedef {{ head: string, body: string }} Message
 * @typedef {Moment & { board: number | null }} Stamp
 * @typedef {Stamp & { kind: "frame", part: string, frame: number }} FrameRecord
 * @typedef {Stamp & { kind: "output" | "control", part: string, name: string, value: number }} Signal
 * @typedef {Stamp & { kind: "console" | "part" | "reset" | "warning" | "log" | "gap", text: string }} Line
 * @typedef {Stamp & { kind: "request", method: string, path: string, status: number | null,
 *   request: Message | null, reply: Message | null }} Exchange
 * @typedef {Stamp & { kind: "mqtt", way: "from-board" | "to-board" | "from-step" | "from-other",
 *   topic: string, payload: string, qos: number, retain: boolean, fault: string | null }} Publication
 * @typedef {Stamp & { kind: "websocket", way: "from-board" | "to-board", path: string,
 *   payload: string }} SocketMessage
 * @typedef {Stamp & { kind: "bluetooth", from: string | null, layer: string, summary: string,
 *   value: string | null, missed: boolean }} Packet
 * @typedef {Stamp & { kind: "rows", table: string, columns: string[], removed: string[][],
 *   added: string[][] }} RowsRecord
 * @typedef {[name: string, time: number, milliampHours: number]} PowerState
 * @typedef {Stamp & { kind: "meter", states: PowerState[] }} Reading
 * @typedef {FrameRecord | Reading | Signal | Line | Exchange | Publication | SocketMessage
 *   | Packet | RowsRecord} AnyRecord
 *
 * @typedef {object} Step
 * @property {number | null} at None if it never began.
 * @property {string} text
 * @property {string | null} name
 * @property {number} board
 * @property {number[]} rounds
 * @property {Place[]} places What led to it, outermost first, and then itself.
 * @property {number | null} [group] Of the `use` or the loop in the scenario that it is under.
 *
 * @typedef {Moment & { message: string, board: string | null, places: Place[],
 *   details: { title: string, text: string }[],
 *   mismatch: import("../shared/pictures.js").ScreenMismatch
 *     | import("../shared/rows.js").RowsMismatch | null }} Failure
 * @typedef {{ id: string, role: string, size: [number, number] | null, onBoard: boolean }} Part
 *
 * @typedef {object} Recording
 * @property {number} end
 * @property {{ name: string, parts: Part[] }[]} boards
 * @property {Step[]} steps
 * @property {string[]} groups Their captions.
 * @property {Failure[]} failures
 * @property {AnyRecord[]} records In the order of their moments.
 * @property {{ name: string, text: string }[]} sources
 * @property {(frame: number) => ImageData} picture
 */

/** @type {Map<string, unknown>} */
const delivered = new Map();

Object.assign(window, {
  shakedown: {
    index: (/** @type {unknown} */ index) => delivered.set("index", index),
    recording: (/** @type {string} */ id, /** @type {string} */ data) => delivered.set(id, data),
  },
});

/** @param {string} name */
function damaged(name) {
  return new Error(`The report's file data/${name}.js is missing or damaged.`);
}

/** @param {string} text */
async function unpack(text) {
  const packed = new Blob([fromBase64(text)]).stream();
  const stream = packed.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {string} name */
async function loadData(name) {
  const script = el("script", { src: `data/${encodeURIComponent(name)}.js` });
  await new Promise((resolve) => {
    script.onload = script.onerror = resolve;
    document.head.append(script);
  });
  script.remove();
  if (!delivered.has(name)) throw damaged(name);
  return delivered.get(name);
}

export async function loadIndex() {
  return /** @type {Index} */ (await loadData("index"));
}

/**
 * A recording need not have groups. Its steps then fold by the line that led to them, and the file
 * that they come from is the caption.
 * @param {Recording} recording
 */
function withGroups(recording) {
  if (recording.groups) return recording;
  /** @type {string[]} */
  const groups = [];
  recording.steps.forEach((step, at, steps) => {
    const [outer, inner] = step.places;
    if (!inner) return;
    if (String(steps[at - 1]?.places[0]) !== String(outer)) {
      groups.push(`steps of ${recording.sources[inner[0]].name}`);
    }
    step.group = groups.length - 1;
  });
  return { ...recording, groups };
}

/**
 * @param {string} id
 * @returns {Promise<Recording>}
 */
export async function loadRecording(id) {
  const bytes = await unpack(String(await loadData(id))).catch(() => {
    throw damaged(id);
  });
  const end = bytes.indexOf(0);
  const recording = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  return { ...withGroups(recording), picture: readFilm(bytes.subarray(end + 1)) };
}

/**
 * @template {AnyRecord["kind"]} Kind
 * @param {Recording} recording
 * @param {Kind[]} kinds
 */
export function recordsOf({ records }, ...kinds) {
  const wanted = records.filter((record) => kinds.some((kind) => kind === record.kind));
  return /** @type {(AnyRecord & { kind: Kind })[]} */ (wanted);
}
