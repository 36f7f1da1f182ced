// A flame graph's tree. A box's children are summed only when they are first asked for.
import { page } from "./data.js";
import { callsOf, partsOf, sum } from "./rows.js";

/** @typedef {import("./rows.js").Part} Part */
/** @typedef {import("./rows.js").Row} Row */

/** @typedef {{title: string, keys: string[], callersFirst?: boolean}} Shape */

/**
 * @typedef {object} Leaf rows with one path
 * @property {Part[]} path
 * @property {Row[]} rows
 * @property {number} weight their bytes or, in a diff, the size of their change
 *
 * @typedef {object} Box
 * @property {Part} part
 * @property {Box} [parent]
 * @property {number} depth
 * @property {Leaf[]} leaves
 * @property {number} weight of all its leaves, so a rise and a fall in it do not cancel
 * @property {boolean} isPartial folded rows might belong in it
 * @property {Box[]} [children]
 */

/**
 * As in --by, a site that another key follows is only the allocating function.
 *
 * @param {Row} row
 * @param {Shape} shape
 */
function pathOf(row, { keys, callersFirst }) {
  /** @type {Part[]} */
  let path = [];
  keys.forEach((key, i) => {
    let parts = partsOf(row, key);
    if (key === "site" && callersFirst) parts = [...parts].reverse();
    else if (key === "site" && i + 1 < keys.length) parts = parts.slice(0, 1);
    path = path.concat(parts);
  });
  return path;
}

/**
 * @param {Row[]} rows
 * @param {Shape} shape
 * @param {boolean} isPartial
 * @returns {Box}
 */
export function rootBox(rows, shape, isPartial) {
  /** @type {Map<string, Leaf>} */
  const byPath = new Map();
  for (const row of rows) {
    // Two builds have different lines, so only the path itself brings their rows together.
    const path = page.is_diff ? pathOf(row, shape) : undefined;
    const identity = (path?.map(({ id }) => id) ?? shape.keys.map((key) => row.ids[key])).join();
    const leaf = byPath.get(identity) ?? { path: path ?? pathOf(row, shape), rows: [], weight: 0 };
    byPath.set(identity, leaf);
    leaf.rows.push(row);
    leaf.weight += row.bytes - row.base;
  }
  const leaves = [...byPath.values()];
  for (const leaf of leaves) leaf.weight = Math.abs(leaf.weight);
  const weight = leaves.reduce((total, leaf) => total + leaf.weight, 0);
  const part = { id: -1, key: "", name: "all", full: "all" };
  return { part, depth: 0, leaves, weight, isPartial };
}

/**
 * Widest first.
 *
 * @param {Box} box
 */
export function childrenOf(box) {
  if (box.children) return box.children;
  /** @type {Map<Part, Box>} */
  const byPart = new Map();
  for (const leaf of box.leaves) {
    const part = leaf.path[box.depth];
    if (!part) continue;
    const child = byPart.get(part) ??
      { part, parent: box, depth: box.depth + 1, leaves: [], weight: 0, isPartial: box.isPartial };
    byPart.set(part, child);
    child.leaves.push(leaf);
    child.weight += leaf.weight;
  }
  box.children = [...byPart.values()].sort((a, b) => b.weight - a.weight || a.part.id - b.part.id);
  if (box.children.some(({ part }) => part.isFolded)) {
    for (const child of box.children) child.isPartial ||= !child.part.isFolded;
  }
  return box.children;
}

/** @param {Box} box */
export function totalOf(box) {
  return sum(box.leaves.flatMap((leaf) => leaf.rows));
}

/**
 * The line of the box's function through which most of its bytes go.
 *
 * @param {Box} box
 */
export function sourceOf({ part, leaves }) {
  if (part.key !== "site") return undefined;
  const [row] = leaves.reduce((a, b) => (b.weight > a.weight ? b : a)).rows;
  const call = callsOf(row.ids.site)[partsOf(row, "site").indexOf(part)];
  return page.rows.functions[call]?.source;
}
