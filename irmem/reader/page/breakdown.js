// The breakdown: one heap, narrowed to what the reader has clicked, as short lists and as a graph.
import { rootBox } from "./boxes.js";
import { colourOf } from "./colours.js";
import { page } from "./data.js";
import { button, byId, element, refill, tabs, wrapping } from "./dom.js";
import { drawFlame, markMatches } from "./flame.js";
import { matcher } from "./pattern.js";
import { amount, applies, figures, narrow, partsOf, rowsOf, search, sum, varies } from "./rows.js";
import { allChosen, choose, chosen, follow } from "./view.js";
import { capital, number } from "./words.js";

/** @typedef {import("./data.js").Filter} Filter */
/** @typedef {import("./data.js").Heap} Heap */
/** @typedef {import("./rows.js").Row} Row */

const LIST_ROWS = 6;
const NO_PASS = "no pass";
const LIST_TITLES = {
  type: "Type", site: "Allocating function", pass: "Pass (inferred)", owner: "Owner",
  holder: "Holder", shader: "Shader", thread: "Thread", compile: "Compile",
};
const KIND_TITLES = {
  moment: "Live at", run: "Over the run",
  compile: "A compile, at its own peak", finding: "A finding",
};

/** @type {import("./boxes.js").Shape[]} */
const SHAPES = [
  ...(page.by.length ? [{ title: `By ${page.by.join(", ")}`, keys: page.by }] : []),
  { title: "Type, then callers", keys: ["type", "site"] },
  { title: "Callers", keys: ["site"] },
  { title: "From main", keys: ["site"], callersFirst: true },
  ...["pass", "holder", "owner", "shader", "thread", "compile"].map((key) => (
    { title: capital(key), keys: [key, "type", "site"] }
  )),
];

const { heaps } = page.rows;
const heapMenu = /** @type {HTMLSelectElement} */ (byId("heap"));
const searchBox = /** @type {HTMLInputElement} */ (byId("search"));

/** @type {{heap: Heap, rows: Row[], isPartial: boolean}} */
let selection;
/** @type {import("./boxes.js").Box} */
let root;

/** @returns {Filter[]} */
function chosenFilters() {
  return allChosen("only").map((text) => [text.split(":")[0], text.slice(text.indexOf(":") + 1)]);
}

/**
 * @param {string} heap
 * @param {Filter[]} filters
 */
function select(heap, filters) {
  choose({ heap, only: filters.map((filter) => filter.join(":")), zoom: "" });
}

/** @param {string} heap shown with the filters that are chosen now */
export function showHeap(heap) {
  select(heap, chosenFilters());
}

/**
 * Shows a heap, narrowed by the filters, and takes the reader there.
 *
 * @param {{heap: string, only: Filter[]}} link
 */
export function openBreakdown({ heap, only }) {
  select(heap, only);
  byId("breakdown").scrollIntoView();
  heapMenu.focus({ preventScroll: true });
}

/** @type {Map<string, Set<string>>} */
const knownLabels = new Map();

/**
 * Whether a link leads to any rows. A pass that keeps nothing, for one, has none.
 *
 * @param {{heap: string, only: Filter[]}} link
 */
export function hasBreakdown({ heap, only }) {
  return only.every(([key, label]) => {
    let labels = knownLabels.get(`${heap} ${key}`);
    if (!labels) {
      knownLabels.set(`${heap} ${key}`, (labels = new Set()));
      for (const row of rowsOf(heaps.find(({ id }) => id === heap) ?? heaps[0])) {
        const parts = partsOf(row, key === "function" ? "site" : key);
        for (const part of key === "site" ? parts.slice(0, 1) : parts) labels.add(part.full);
      }
    }
    return labels.has(label);
  });
}

/**
 * The parts under which a row is listed, of which the first names it. That is its innermost part,
 * but what is in no pass goes by its phase: a stripped driver has nothing else.
 *
 * @param {Row} row
 * @param {string} key
 */
function listedParts(row, key) {
  const parts = partsOf(row, key);
  if (key === "site") return parts.slice(0, 1);
  return parts.slice(key === "pass" && parts[parts.length - 1].name === NO_PASS ? -2 : -1);
}

/**
 * The selection by one key, largest first.
 *
 * @param {string} key
 * @param {string} title
 */
function list(key, title) {
  const { heap, rows } = selection;
  /** @type {Map<string, {part: import("./rows.js").Part, only: Filter[], rows: Row[]}>} */
  const groups = new Map();
  for (const row of rows) {
    const parts = listedParts(row, key);
    const [part] = parts;
    const group = groups.get(part.full) ??
      { part, only: parts.map(({ full }) => [key, full]), rows: [] };
    groups.set(part.full, group);
    group.rows.push(row);
  }
  const ranked = [...groups.values()]
    .map((group) => ({ ...group, total: sum(group.rows) }))
    .map((group) => ({ ...group, weight: Math.abs(group.total.bytes - group.total.base) }))
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => b.weight - a.weight);
  if (ranked.length < (key === "type" || key === "site" ? 1 : 2)) return [];

  const isPartial = selection.isPartial || ranked.some(({ part }) => part.isFolded);
  const lines = ranked.slice(0, LIST_ROWS).map(({ part, only, total, weight }) => {
    const line = button(
      "", () => select(heap.id, [...chosenFilters(), ...only]),
      element("code", "", part.name),
      element("span", "", (isPartial && !part.isFolded ? (heap.is_diff ? "~" : "\u2265 ") : "") +
        amount(heap, total)),
    );
    line.disabled = ranked.length === 1 || Boolean(part.isFolded);
    line.title = `${part.full}\n${number(total.bytes - total.base)}`;
    line.style.setProperty("--width", `${(100 * weight) / ranked[0].weight}%`);
    if (key === "type") line.style.setProperty("--bar", colourOf(part.name));
    return line;
  });
  const rest = ranked.slice(LIST_ROWS);
  const remainder = rest.length === 0 ? undefined : element(
    "p", "", element("span", "", `${number(rest.length)} more`),
    element("span", "", amount(heap, sum(rest.flatMap((group) => group.rows)))),
  );
  const isLearned = key === "type" && heap.has_learned_types;
  const heading = element("h3", "", isLearned ? "Type (learned)" : title);
  return [element("div", "list", heading, ...lines, remainder)];
}

/** @param {Heap} heap */
function hasTypes(heap) {
  return rowsOf(heap).some((row) => partsOf(row, "type")[0].name !== "untyped");
}

function showSelection() {
  const heap = heaps.find(({ id }) => id === chosen("heap")) ?? heaps[0];
  const filters = chosenFilters();
  selection = { heap, ...narrow(rowsOf(heap), filters.filter((it) => applies(heap, it))) };
  heapMenu.value = heap.id;

  refill(byId("filters"), ...filters.map((filter) => {
    const others = filters.filter((other) => other !== filter);
    const label = wrapping(`${filter[0]}: ${filter[1]}`);
    const words = applies(heap, filter) ? [label] :
      [element("s", "", label), ` not applied, as this heap is not divided by ${filter[0]}`];
    const chip = button("", () => select(heap.id, others), ...words);
    return Object.assign(chip, { title: "Remove this filter" });
  }));
  const scope = page.has_focus && heap.kind !== "finding" ? " of what is in focus" : "";
  byId("selected").textContent = figures(heap, sum(selection.rows), selection.isPartial) + scope;
  byId("heap-options").textContent = heap.options ?? "";
  refill(byId("lists"), ...Object.entries(LIST_TITLES).flatMap(([key, title]) => (
    key !== "type" || hasTypes(heap) ? list(key, title) : []
  )));
}

function buildGraph() {
  const { heap, rows, isPartial } = selection;
  const shapes = SHAPES.filter(({ keys }) => (
    keys === page.by || keys[0] === "site" || varies(heap, keys[0])
  ));
  const shape = shapes.find(({ title }) => title === chosen("graph")) ?? shapes[0];
  const buttons = tabs(shapes, shape, ({ title }) => choose({ graph: title, zoom: "" }));
  refill(byId("flame-tabs"), ...buttons);
  const keys = shape.keys.filter((key) => key !== "type" || hasTypes(heap));
  root = rootBox(rows, { ...shape, keys }, isPartial);
  byId("flame-colours").hidden = !heap.is_diff;
}

function showSearch() {
  const text = chosen("search");
  if (searchBox.value !== text) searchBox.value = text;
  const isMatch = text ? matcher(text) : undefined;
  markMatches(isMatch);
  const found = isMatch && search(selection.rows, isMatch);
  byId("search-result").textContent = !found ? "" :
    `Matches: ${figures(selection.heap, sum(found.rows), found.isPartial || selection.isPartial)}`;
}

export function showBreakdown() {
  for (const [kind, label] of Object.entries(KIND_TITLES)) {
    const options = heaps.filter((heap) => heap.kind === kind)
      .map(({ id, title }) => new Option(capital(title), id));
    const group = Object.assign(element("optgroup", "", ...options), { label });
    if (options.length) heapMenu.append(group);
  }
  heapMenu.addEventListener("change", () => showHeap(heapMenu.value));
  searchBox.addEventListener("input", () => choose({ search: searchBox.value }, true));

  // Each step follows the keys of those before it, and so runs after them.
  follow(["heap", "only"], showSelection);
  follow(["heap", "only", "graph"], buildGraph);
  follow(["heap", "only", "graph", "zoom"], () => drawFlame(selection.heap, root));
  follow(["heap", "only", "graph", "zoom", "search"], showSearch);
}
