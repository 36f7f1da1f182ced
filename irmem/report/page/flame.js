// The flame graph: a click zooms, and the search box highlights and sums.
import flamegraph from "d3-flame-graph";
import { select } from "d3-selection";

import { GREY, GROWN, MATCH, SHRUNK, colourOf, lighten } from "./colours.js";
import { page } from "./data.js";
import { byId, element, onResize, showTabs } from "./dom.js";
import { sourceLink } from "./source.js";
import { change, number, share, size } from "./words.js";

/** @typedef {import("./data.js").Graph} Graph */
/** @typedef {import("d3-flame-graph").Chart<Box>} Chart */

/**
 * @typedef {object} Box
 * @property {string} name
 * @property {number} value its width: its bytes or, in a diff, the sum of the changes in it
 * @property {Box[]} children
 * @property {import("./data.js").Label} label
 * @property {number} bytes
 * @property {number} count
 * @property {number} change
 * @property {string} colour
 */

const CALL_COLOUR = "#f2a65a";

const holder = byId("flame");
const search = /** @type {HTMLInputElement} */ (byId("search"));

/**
 * A call takes a shade of the colour of the type, pass or owner that it lies under.
 *
 * @param {Graph} graph
 * @param {import("./data.js").PackedNode} node
 * @param {string} inherited
 * @returns {Box}
 */
function unpack(graph, [id, bytes, count, baseBytes, packed], inherited) {
  const label = graph.labels[id];
  const isNeutral = label.kind === "root" || label.kind === "remainder";
  const hue = isNeutral || label.kind === "site" ? inherited : colourOf(label.name);
  const children = Array.from(packed, (child) => unpack(graph, child, hue));
  const box = { name: label.name, children, label, bytes, count, change: bytes - baseBytes };

  if (page.is_diff) {
    const own = children.reduce((rest, child) => rest - child.change, box.change);
    const value = children.reduce((sum, child) => sum + child.value, Math.abs(own));
    const cancelled = 1 - Math.abs(box.change) / (value || 1);
    const tone = box.change > 0 ? GROWN : box.change < 0 ? SHRUNK : GREY;
    return { ...box, value, colour: lighten(tone, 0.7 * cancelled) };
  }
  const shade = label.kind === "site" ? 0.3 + (id % 4) * 0.07 : 0;
  return { ...box, value: bytes, colour: isNeutral ? lighten(GREY, 0.4) : lighten(hue, shade) };
}

/** @param {Box} box */
function figures(box) {
  if (page.is_diff) {
    return `${change(box.change)}, from ${size(box.bytes - box.change)} to ${size(box.bytes)}`;
  }
  const objects = box.count ? `, ${number(box.count)} object${box.count === 1 ? "" : "s"}` : "";
  return `${size(box.bytes)}, ${share(box.bytes)}${objects}`;
}

/** @param {Box} box */
function showDetails(box) {
  byId("flame-details").replaceChildren(
    element("strong", "", figures(box)),
    sourceLink(box.label.source) ?? "",
    element("code", "", box.label.full ?? box.name),
  );
}

/** A regular expression if it is one, and otherwise plain text, such as "f(int". */
function searchPattern() {
  try {
    return new RegExp(search.value, "i");
  } catch {
    return new RegExp(search.value.replace(/\W/g, "\\$&"), "i");
  }
}

/**
 * Counts each byte once, however many boxes of its stack match.
 *
 * @param {Box} box
 * @param {(box: Box) => boolean} matches
 * @returns {number}
 */
function sumMatches(box, matches) {
  if (matches(box)) return page.is_diff ? box.change : box.bytes;
  return box.children.reduce((sum, child) => sum + sumMatches(child, matches), 0);
}

/** @type {{chart: Chart, root: Box, graph: Graph}} */
let shown;

function runSearch() {
  const pattern = searchPattern();
  /** @param {Box} box */
  const matches = (box) => (
    search.value !== "" && box !== shown.root && pattern.test(box.label.full ?? box.name)
  );
  shown.chart.setSearchMatch((node) => matches(node.data)).search(search.value);

  const sum = sumMatches(shown.root, matches);
  const found = page.is_diff ? change(sum) : `${size(sum)} (${share(sum)})`;
  byId("search-result").textContent = search.value && `${found} in matching boxes`;
}

/** @param {Graph} graph */
function showGraph(graph) {
  const root = unpack(graph, graph.root, CALL_COLOUR);
  let pinned = root;

  /** @type {Chart} */
  const chart = flamegraph();
  chart
    .width(holder.clientWidth)
    .cellHeight(20)
    .inverted(true)
    .minFrameSize(1)
    .resetHeightOnZoom(true)
    .transitionDuration(0)
    .setColorMapper((node) => (node.highlight ? MATCH : node.data.colour))
    .setLabelHandler((node) => `${node.data.name}\n${figures(node.data)}`)
    .onHover((node) => showDetails(node.data))
    .onClick((node) => showDetails((pinned = node.data)));
  holder.onmouseleave = () => showDetails(pinned);

  shown = { chart, root, graph };
  holder.replaceChildren();
  if (root.value > 0) {
    select(holder).datum(root).call(chart);
    runSearch();
  } else {
    holder.append(element("p", "remark", page.is_diff ? "Nothing changed." : "No bytes to show."));
  }
  search.disabled = root.value === 0;
  showDetails(root);
  byId("flame-help").textContent =
    (page.is_diff ? "Width is the size of the change: red grew and green shrank. " : "") +
    `Click a box to zoom, and a faded one to go back. Boxes under ${graph.threshold}% are folded.`;
}

export function showGraphs() {
  showTabs(byId("flame-tabs"), page.graphs, showGraph);
  search.addEventListener("input", runSearch);
  onResize(holder, () => showGraph(shown.graph));
}
