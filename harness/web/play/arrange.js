// Places parts as the diagram has them, less the room that its wires and resistors took.

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

const GAP = 12;
/** The shape of the block that a pile is spread into. */
const ASPECT = 1.7;

/**
 * Moves the boxes, and gives the size of the whole.
 * @param {Box[]} boxes
 */
export function arrange(boxes) {
  /** @type {Map<string, Box[]>} */
  const piles = new Map();
  for (const box of boxes) {
    const place = `${box.x} ${box.y}`;
    piles.set(place, [...(piles.get(place) ?? []), box]);
  }
  piles.forEach(spread);
  separate(boxes);
  return { width: squeeze(boxes, "x", "width"), height: squeeze(boxes, "y", "height") };
}

/**
 * Lays parts that have one place, as in a diagram written by hand, out in rows.
 * @param {Box[]} pile
 */
function spread(pile) {
  const area = pile.reduce((sum, box) => sum + (box.width + GAP) * (box.height + GAP), 0);
  let [x, y, bottom] = [0, 0, 0];
  for (const box of pile.toSorted((a, b) => b.height - a.height)) {
    if (x > 0 && x + box.width > Math.sqrt(area * ASPECT)) [x, y] = [0, bottom + GAP];
    box.x += x;
    box.y += y;
    x += box.width + GAP;
    bottom = Math.max(bottom, y + box.height);
  }
}

/**
 * Parts are drawn in sizes of our own, so neighbours may overlap. The later one gives way.
 * @param {Box[]} boxes
 */
function separate(boxes) {
  /** @type {Box[]} */
  const placed = [];
  for (const box of boxes.toSorted((a, b) => a.x + a.y - b.x - b.y)) {
    /** @param {Box} other */
    const meets = (other) =>
      box.x < other.x + other.width &&
      other.x < box.x + box.width &&
      box.y < other.y + other.height &&
      other.y < box.y + box.height;
    for (let other; (other = placed.find(meets));) {
      const [right, below] = [other.x + other.width + GAP, other.y + other.height + GAP];
      if (right - box.x < below - box.y) box.x = right;
      else box.y = below;
    }
    placed.push(box);
  }
}

/**
 * Narrows each empty band across an axis, and gives the extent along it.
 * @param {Box[]} boxes
 * @param {"x" | "y"} start
 * @param {"width" | "height"} size
 */
function squeeze(boxes, start, size) {
  const sorted = boxes.toSorted((a, b) => a[start] - b[start]);
  let [shift, end] = [sorted[0]?.[start] ?? 0, 0];
  for (const box of sorted) {
    shift += Math.max(0, box[start] - shift - end - GAP);
    box[start] = Math.round(box[start] - shift);
    end = Math.max(end, box[start] + box[size]);
  }
  return end;
}
