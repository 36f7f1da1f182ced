// Draws a flame graph from the top down. A click or Enter zooms, and the arrow keys move about.
import { childrenOf, sourceOf, totalOf } from "./boxes.js";
import { GREY, GROWN, SHRUNK, colourOf, lighten } from "./colours.js";
import { byId, element } from "./dom.js";
import { figures } from "./rows.js";
import { sourceLink } from "./source.js";
import { choose, chosen } from "./view.js";
import { number } from "./words.js";

/** @typedef {import("./boxes.js").Box} Box */
/** @typedef {import("./data.js").Heap} Heap */

const CALL_COLOUR = "#f2a65a";
const ROW_PIXELS = 20;
const LEAST_WIDTH = 0.002; // of the graph's
const MAX_BOXES = 4000;

const holder = byId("flame");

/** @type {Map<Element, Box>} */
const boxes = new Map();
/** @type {Map<Box, HTMLElement>} */
const elements = new Map();
/** @type {{heap: Heap, zoomed: Box, cursor: Box} | undefined} */
let shown;

/**
 * A call takes a shade of the colour of the type, pass or owner that it lies under.
 *
 * @param {Heap} heap
 * @param {Box} box
 */
function colour(heap, box) {
  if (heap.is_diff) {
    const { bytes, base } = totalOf(box);
    const cancelled = 1 - Math.abs(bytes - base) / (box.weight || 1);
    return lighten(bytes > base ? GROWN : bytes < base ? SHRUNK : GREY, 0.7 * cancelled);
  }
  if (!box.parent || box.part.isFolded) return lighten(GREY, 0.4);
  let above = box;
  while (above.part.key === "site" && above.parent) above = above.parent;
  const hue = above.parent ? colourOf(above.part.name) : CALL_COLOUR;
  return lighten(hue, above === box ? 0 : 0.3 + (box.part.id % 4) * 0.07);
}

/** @param {Box} box */
function showDetails(box) {
  if (!shown) return;
  const total = totalOf(box);
  const strong = element("strong", "", figures(shown.heap, total, box.isPartial));
  byId("flame-details").replaceChildren(
    Object.assign(strong, { title: number(total.bytes - total.base) }),
    sourceLink(sourceOf(box)) ?? "",
    element("code", "", box.part.full),
  );
}

/** @param {Box} box */
function moveCursor(box) {
  if (!shown) return;
  elements.get(shown.cursor)?.classList.remove("cursor");
  elements.get(box)?.classList.add("cursor");
  showDetails((shown.cursor = box));
}

/** @param {Box} box */
function zoomTo(box) {
  const ids = [];
  for (let at = box; at.parent; at = at.parent) ids.unshift(at.part.id.toString(36));
  choose({ zoom: ids.join(".") });
}

/** @param {Box} root */
function findZoomed(root) {
  let box = root;
  for (const id of chosen("zoom").split(".")) {
    const child = childrenOf(box).find(({ part }) => part.id.toString(36) === id);
    if (!child?.weight) break;
    box = child;
  }
  return box;
}

/**
 * Widths are shares of the graph's, so a window of another size needs no new drawing.
 *
 * @param {Heap} heap
 * @param {Box} box
 * @param {number} left
 * @param {number} width
 */
function addBox(heap, box, left, width) {
  const made = element("div", "", width > 0.01 ? box.part.name : "");
  Object.assign(made.style, {
    left: `${100 * left}%`,
    width: `${100 * width}%`,
    top: `${box.depth * ROW_PIXELS}px`,
    background: colour(heap, box),
  });
  boxes.set(made, box);
  elements.set(box, made);
  return made;
}

/**
 * @param {Heap} heap
 * @param {Box} root
 */
export function drawFlame(heap, root) {
  boxes.clear();
  elements.clear();
  const zoomed = findZoomed(root);
  shown = { heap, zoomed, cursor: zoomed };
  if (root.weight === 0) {
    const words = heap.is_diff ? "Nothing changed." : "Nothing to show.";
    holder.replaceChildren(element("p", "remark", words));
    showDetails(root);
    return;
  }

  for (let box = zoomed.parent; box; box = box.parent) addBox(heap, box, 0, 1).className = "above";
  /** @type {[Box, number][]} */
  const queue = [[zoomed, 0]];
  for (const [box, left] of queue) {
    addBox(heap, box, left, box.weight / zoomed.weight);
    let next = left;
    for (const child of childrenOf(box)) {
      if (child.weight < LEAST_WIDTH * zoomed.weight || queue.length >= MAX_BOXES) break;
      queue.push([child, next]);
      next += child.weight / zoomed.weight;
    }
  }
  const sheet = element("div", "sheet", ...elements.values());
  sheet.style.height = `${(queue[queue.length - 1][0].depth + 1) * ROW_PIXELS}px`;
  holder.replaceChildren(sheet);
  holder.scrollTop = Math.max(0, (zoomed.depth - 3) * ROW_PIXELS);
  moveCursor(zoomed);
}

/** @param {import("./rows.js").Matcher | undefined} isMatch */
export function markMatches(isMatch) {
  for (const [{ part }, made] of elements) {
    made.classList.toggle("match", Boolean(part.isSearched && isMatch?.(part)));
  }
}

/**
 * @param {Box} box
 * @param {string} key as a keyboard event names it
 */
function neighbour(box, key) {
  if (key === "ArrowUp") return box.parent;
  if (key === "ArrowDown") return childrenOf(box).find((child) => elements.has(child));
  const level = [...elements.keys()].filter(({ depth }) => depth === box.depth);
  return level[level.indexOf(box) + (key === "ArrowLeft" ? -1 : 1)];
}

holder.addEventListener("keydown", (event) => {
  if (!shown || event.altKey || event.ctrlKey || event.metaKey) return;
  const { cursor, zoomed } = shown;
  if (event.key === "Enter") zoomTo(cursor);
  else if (event.key === "Escape") zoomTo(zoomed.parent ?? zoomed);
  else if (event.key.startsWith("Arrow")) moveCursor(neighbour(cursor, event.key) ?? cursor);
  else return;
  event.preventDefault();
  elements.get(shown.cursor)?.scrollIntoView({ block: "nearest" });
});

/**
 * @param {Event} event
 * @param {(box: Box) => void} act
 */
function withBox(event, act) {
  const box = boxes.get(/** @type {Element} */ (event.target));
  if (box) act(box);
}

holder.addEventListener("click", (event) => withBox(event, zoomTo));
holder.addEventListener("mouseover", (event) => withBox(event, showDetails));
holder.addEventListener("mouseleave", () => shown && showDetails(shown.cursor));
