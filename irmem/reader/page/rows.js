// Sums over a heap's rows: all that a flame graph, a breakdown or a search shows comes from here.
import { page } from "./data.js";
import { change, number, share, size } from "./words.js";

/** @typedef {import("./data.js").Heap} Heap */
/** @typedef {import("./data.js").Filter} Filter */

/**
 * One level of a row's path. Rows with the same part at some level share a box there.
 *
 * @typedef {object} Part
 * @property {number} id
 * @property {string} key of --by
 * @property {string} name short
 * @property {string} full by which a filter or a search knows it
 * @property {boolean} [isFolded]
 * @property {boolean} [isMissing] it stands for frames that are not known
 * @property {boolean} [isSearched] --focus can match it
 *
 * @typedef {object} Row
 * @property {number} bytes
 * @property {number} count
 * @property {number} base its bytes before, in a diff
 * @property {Record<string, number>} ids for each key, its stack or path
 *
 * @typedef {{bytes: number, count: number, base: number}} Sum
 *
 * @typedef {(names: {name: string, full?: string}) => boolean} Matcher
 */

const { calls, functions, labels, paths, stacks } = page.rows;
const FIGURES = ["bytes", "count", "base_bytes"];

/** @type {Map<string, Part>} */
const parts = new Map();

/**
 * @param {string} identity
 * @param {Omit<Part, "id">} fields
 */
function part(identity, fields) {
  const known = parts.get(identity) ?? { id: parts.size, ...fields };
  parts.set(identity, known);
  return known;
}

/**
 * @param {string} key
 * @param {string} name
 */
function placeholder(key, name, isFolded = false) {
  return part(`${key} ${name}`, { key, name, full: name, isFolded });
}

const noStack = placeholder("site", "[no stack]");
const keys = Object.keys(page.rows.heaps[0].columns).filter((key) => !FIGURES.includes(key));
const folded = new Map(keys.map((key) => [key, placeholder(key, "[too small to keep]", true)]));

// Overloads stay apart, but not in a diff, where a changed signature is still the same function.
const functionParts = functions.map(({ name, full = name, missing }) => (
  part(`site ${page.is_diff ? name : full}`, {
    key: "site", name, full: page.is_diff ? name : full, isMissing: missing, isSearched: !missing,
  })
));

// Every part gets its id here, so that the ids in an address mean the same after a reload.
const labelParts = labels.map((name, i) => part(`label ${i}`, { key: "", name, full: name }));

/** @type {number[][]} */
const knownStacks = [];

/**
 * The positions in `functions` of the calls that are shown, innermost first.
 *
 * @param {number} stack
 */
export function callsOf(stack) {
  if (knownStacks[stack]) return knownStacks[stack];
  const [innermost, inAllocator, shown] = stacks[stack];
  const all = [];
  for (let call = innermost; call; call -= calls[2 * call]) all.push(calls[2 * call + 1]);
  return (knownStacks[stack] = all.slice(inAllocator, inAllocator + shown));
}

/** @type {Map<string, Part[][]>} */
const knownParts = new Map(keys.map((key) => [key, []]));

/**
 * A row's parts under one key: its functions from the innermost, or its labels from the outermost.
 *
 * @param {Row} row
 * @param {string} key
 * @returns {Part[]}
 */
export function partsOf(row, key) {
  const id = row.ids[key];
  const known = knownParts.get(key);
  if (!known) return [];
  if (known[id]) return known[id];
  if (id === 0) return (known[id] = [/** @type {Part} */ (folded.get(key))]);
  if (key === "site") {
    const shown = callsOf(id).map((call) => functionParts[call]);
    return (known[id] = shown.length ? shown : [noStack]);
  }
  return (known[id] = paths[id].map((label) => {
    const { name } = labelParts[label];
    const isSearched = key === "type" && name !== "untyped";
    return Object.assign(labelParts[label], { key, isSearched });
  }));
}

/** @type {Map<Heap, Row[]>} */
const knownRows = new Map();

/** @param {Heap} heap */
export function rowsOf(heap) {
  const rows = knownRows.get(heap) ?? Array.from({ length: heap.row_count }, (_, i) => {
    /** @param {string} name */
    const value = (name) => {
      const column = heap.columns[name];
      return typeof column === "number" ? column : column[i];
    };
    /** @type {Row["ids"]} */
    const ids = {};
    for (const key of keys) ids[key] = value(key);
    return { bytes: value("bytes"), count: value("count"), base: value("base_bytes"), ids };
  });
  knownRows.set(heap, rows);
  return rows;
}

/**
 * Whether the key tells any of the heap's rows apart.
 *
 * @param {Heap} heap
 * @param {string} key
 */
export function varies(heap, key) {
  return Array.isArray(heap.columns[key]);
}

/**
 * Whether the heap can be narrowed by the filter. The peak, for one, does not know its shaders.
 *
 * @param {Heap} heap
 * @param {Filter} filter
 */
export function applies(heap, filter) {
  const [key] = filter;
  const rows = rowsOf(heap);
  return key === "site" || key === "function" || varies(heap, key) ||
    narrow(rows.slice(0, 1), [filter]).rows.length > 0;
}

/**
 * @param {Row[]} rows
 * @returns {Sum}
 */
export function sum(rows) {
  const total = { bytes: 0, count: 0, base: 0 };
  for (const row of rows) {
    total.bytes += row.bytes;
    total.count += row.count;
    total.base += row.base;
  }
  return total;
}

/**
 * For each stack, whether any of its functions passes the test, also those that are not shown.
 *
 * @param {(code: import("./data.js").Code) => boolean} test
 */
function stacksWith(test) {
  const passes = functions.map(test);
  const found = new Uint8Array(calls.length / 2);
  for (let call = 1; call < found.length; call++) {
    found[call] = found[call - calls[2 * call]] || Number(passes[calls[2 * call + 1]]);
  }
  return stacks.map(([innermost]) => found[innermost] === 1);
}

/**
 * The rows that pass every filter. `isPartial` says that folded ones might have passed too.
 *
 * @param {Row[]} rows
 * @param {Filter[]} filters
 */
export function narrow(rows, filters) {
  let isPartial = false;
  for (const [key, label] of filters) {
    const column = key === "function" ? "site" : key;
    isPartial ||= rows.some((row) => row.ids[column] === 0);
    // As in the tables, frames that are not known are no caller of anything.
    /** @type {(other: Part, depth: number) => boolean} */
    const isIt = (other, depth) => (
      other.full === label && (depth === 0 || (key !== "site" && !other.isMissing))
    );
    rows = rows.filter((row) => partsOf(row, column).some(isIt));
  }
  return { rows, isPartial };
}

/**
 * The rows that --focus would select: by their type, or by any function on their stack.
 *
 * @param {Row[]} rows
 * @param {Matcher} isMatch
 */
export function search(rows, isMatch) {
  const matches = stacksWith((code) => !code.missing && isMatch(code));
  /** @type {boolean[]} */
  const types = [];
  /** @param {Row} row */
  const isFound = (row) => {
    const [type] = partsOf(row, "type");
    types[row.ids.type] ??= Boolean(type.isSearched) && isMatch(type);
    return matches[row.ids.site] || types[row.ids.type];
  };
  return {
    rows: rows.filter(isFound),
    isPartial: rows.some((row) => row.ids.site === 0 && !isFound(row)),
  };
}

/**
 * A size or a change, as the heap counts them.
 *
 * @param {Heap} heap
 * @param {Sum} total
 */
export function amount(heap, { bytes, base }) {
  const spell = heap.counts_blocks ? number : size;
  return heap.is_diff ? change(bytes - base, spell) : spell(bytes);
}

/**
 * The amount, with its share of the heap and its objects, or with both sides of the change.
 *
 * @param {Heap} heap
 * @param {Sum} total
 * @param {boolean} isPartial some bytes that belong to it may have been folded away
 */
export function figures(heap, total, isPartial) {
  const { bytes, base, count } = total;
  if (heap.is_diff) {
    const spell = heap.counts_blocks ? number : size;
    const sides = `from ${spell(base)} to ${spell(bytes)}`;
    return `${amount(heap, total)}, ${sides}${isPartial ? ", without the smallest stacks" : ""}`;
  }
  const noun = heap.kind === "run" ? "allocation" : "object";
  const objects = heap.counts_blocks ? "" : `, ${number(count)} ${noun}${count === 1 ? "" : "s"}`;
  const whole = sum(rowsOf(heap)).bytes;
  return `${isPartial ? "at least " : ""}${amount(heap, total)}` +
    `${heap.counts_blocks ? " blocks" : ""}, ${share(bytes, whole)}${count ? objects : ""}`;
}
