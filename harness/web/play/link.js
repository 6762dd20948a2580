// The socket to the command, and what travels on it. `src/play/show.rs` makes the messages, and
// `src/play/orders.rs` reads the orders.

/**
 * @typedef {{ name: string, min: number, max: number, usual: number, isWhole: boolean }} Control
 * @typedef {object} Part
 * @property {string} id
 * @property {string} type
 * @property {{ is: string, keys?: string[], size?: number[], count?: number }} role
 * @property {Control[]} controls
 * @property {boolean} onBoard
 * @property {{ top?: any, left?: any, rotate?: any, hide?: any, attrs?: any }} drawn
 *
 * @typedef {{ name: string, chip: string, parts: Part[] }} BoardLayout
 * @typedef {object} Layout
 * @property {string} project
 * @property {string} folder
 * @property {string | null} scenario
 * @property {BoardLayout[]} boards
 * @property {boolean} hasDatabase
 *
 * @typedef {[number, number, string, number]} Tone Its number, time, part and hertz.
 * @typedef {object} BoardState
 * @property {number} board
 * @property {Record<string, any>} outputs
 * @property {Record<string, Record<string, number>>} controls
 * @property {boolean} hasPower
 * @property {boolean} hasWifi
 * @property {string} prompt
 * @property {Tone[]} tones
 *
 * @typedef {object} Clock
 * @property {number} now
 * @property {boolean} isPaused
 * @property {number | null} speed
 * @property {number | null} measured
 * @property {boolean} isBehind
 * @property {boolean} isPaced
 * @property {number} waiting
 *
 * @typedef {{ text: string, area: number[] }} Phrase
 * @typedef {{ board: number, at: number, kind: string, text: string, number?: number }} Line
 * @typedef {{ name: string, columns: string[], count: number, rows: (string | null)[][] }} Table
 * @typedef {{ tables: Table[], trouble?: string }} Database
 * @typedef {{ text: string, cue: string | null, check: number | null }} Step
 * @typedef {{ kept: number, unrolled: string[], steps: Step[], isFull: boolean }} Script
 * @typedef {{ state: "idle" } | { state: "replaying", number: number }
 *   | { state: "exists", files: string[] } | { state: "error", why: string }
 *   | { state: "fails", why: string, remarks: string[] }
 *   | { state: "saved", file: string, passes: boolean, command: string, text: string,
 *       remarks: string[] }} Saving
 * @typedef {{ kind: string, board: number | null, headline: string, text: string }} Failure
 *
 * @typedef {object} Listeners
 * @property {(layout: Layout) => void} layout
 * @property {(state: BoardState) => void} board
 * @property {(board: number, part: number, rgb: Uint8Array) => void} picture
 * @property {(texts: { board: number, part: string, phrases: Phrase[] }) => void} texts
 * @property {(lines: Line[]) => void} lines
 * @property {(clock: Clock) => void} clock
 * @property {(database: Database) => void} database
 * @property {(script: Script) => void} script
 * @property {(saving: Saving) => void} saving
 * @property {(notice: { text: string }) => void} notice
 * @property {(failure: Failure) => void} failure
 * @property {(why: string) => void} refused
 * @property {(isOpen: boolean) => void} connection
 */

const RETRY_MS = 1000;

/** @type {WebSocket | undefined} */
let socket;

/** @param {Listeners} listeners */
export function connect(listeners) {
  socket = new WebSocket(`ws://${location.host}/socket`);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => listeners.connection(true);
  socket.onclose = () => {
    listeners.connection(false);
    setTimeout(() => connect(listeners), RETRY_MS);
  };
  socket.onmessage = ({ data }) => {
    if (data instanceof ArrayBuffer) {
      const head = new DataView(data);
      const rgb = new Uint8Array(data, 4);
      return listeners.picture(head.getUint16(0, true), head.getUint16(2, true), rgb);
    }
    const [kind, value] = JSON.parse(data);
    if (kind === "more") socket?.send("more");
    else /** @type {Record<string, Function>} */ (listeners)[kind](value);
  };
}

/** @param {object | string} order */
export function send(order) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(order));
}

/**
 * An attribute that the diagram gives a part, as text; or "".
 * @param {Part} part
 * @param {string} name
 */
export function attribute(part, name) {
  const value = part.drawn.attrs?.[name] ?? "";
  return typeof value === "object" ? "" : String(value);
}

/**
 * The part's colour, if the diagram names one that is nothing but a colour.
 * @param {Part} part
 * @param {string} usual
 */
export function colorOf(part, usual) {
  const color = attribute(part, "color");
  return /^#?\w+$/.test(color) && CSS.supports("color", color) ? color : usual;
}

/** @param {unknown} value A number in a diagram, which may be text, absent or absurd. */
export function numberOf(value) {
  const number = typeof value === "object" ? 0 : Number(value);
  return Math.abs(number) < 1e6 ? number : 0;
}
