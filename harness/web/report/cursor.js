// The moment of a recording that the page shows.

/** @import { Moment, Recording } from "./data.js" */

/**
 * How many items, from the first on, pass a test that no later one passes after one has failed.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => boolean} passes
 */
function countWhile(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * How many of these had happened by a moment.
 * @param {Moment[]} moments In order.
 * @param {Moment} moment
 */
export function countBy(moments, { at, step }) {
  return countWhile(moments, (it) => it.step < step || (it.step === step && it.at <= at));
}

export class Cursor {
  at = 0;
  step = 0;
  /** @type {(() => void)[]} */
  #listeners = [];

  /** @param {Recording} recording */
  constructor({ steps, end }) {
    this.end = end;
    /** When each step began. */
    this.starts = steps.flatMap(({ at }) => at ?? []);
  }

  /** @param {() => void} listener Also called at once. */
  watch(listener) {
    this.#listeners.push(listener);
    listener();
  }

  /** @param {Moment} moment */
  go({ at, step }) {
    this.at = Math.max(0, Math.min(this.end, at));
    this.step = Math.max(0, Math.min(this.starts.length, step));
    for (const listener of this.#listeners) listener();
  }

  /** @param {number} at */
  goToTime(at) {
    this.go({ at, step: countWhile(this.starts, (start) => start <= Math.max(0, at)) });
  }

  /**
   * To the end of a step, where its effect shows.
   * @param {number} step From 1.
   */
  goToStep(step) {
    this.go({ at: this.starts[Math.max(0, step)] ?? this.end, step });
  }

  /**
   * To the nearest of these moments on one side, if there is one.
   * @param {Moment[]} moments
   * @param {1 | -1} direction
   */
  hop(moments, direction) {
    const justBefore = { at: this.at - 1, step: this.step };
    const index = direction > 0 ? countBy(moments, this) : countBy(moments, justBefore) - 1;
    if (moments[index]) this.go(moments[index]);
  }
}
