// The heap over time: which point the legend tells of, and the zoom, by pointer and by keyboard.
import { openBreakdown, showHeap } from "./breakdown.js";
import { colourOf } from "./colours.js";
import { page } from "./data.js";
import { byId, element, onResize } from "./dom.js";
import { HEIGHT, createPlot } from "./plot.js";
import { allChosen, choose, chosen, follow } from "./view.js";
import { capital, number, size } from "./words.js";

/** @typedef {import("./data.js").Point} Point */

const NEAR_PIXELS = 8;
const { unit, types, run, base } = page.timeline ?? { unit: "", types: [], run: [] };
const curves = base ? [run, base] : [run];
const points = curves.flat().sort((a, b) => a.time - b.time);
const holder = byId("timeline");
const markers = curves.map(() => element("i", "marker"));

/** @type {import("uplot")} */
let plot;
/** @type {Point | undefined} the one under the pointer or the keyboard */
let cursor;

function visibleRange() {
  const [from, to] = chosen("time").split("-").map(Number);
  return from < to ? [from, to] : [points[0].time, points[points.length - 1].time];
}

/** @param {Point} point */
function isVisible({ time }) {
  const [from, to] = visibleRange();
  return time >= from && time <= to;
}

/** @param {Point} point */
function place({ time, heap }) {
  return [plot.valToPos(time, "x"), plot.valToPos(heap, "y")];
}

/**
 * Time counts most. Height decides between points of one time, and favours snapshots.
 *
 * @param {Point[]} candidates
 * @param {number[]} position
 */
function nearest(candidates, [x, y]) {
  /** @param {Point} point */
  const distance = (point) => {
    const [across, down] = [Math.abs(place(point)[0] - x), Math.abs(place(point)[1] - y)];
    const isOnDot = (point.heap_id || point.is_aside) && Math.hypot(across, down) < NEAR_PIXELS;
    return across + down / 50 - (isOnDot ? 2 * NEAR_PIXELS : 0);
  };
  const visible = candidates.filter(isVisible);
  return visible.reduce((a, b) => (distance(b) < distance(a) ? b : a), visible[0]);
}

/**
 * Figures of two runs stand side by side only if they are of nearly the same time.
 *
 * @param {Point[]} curve
 */
function pointOf(curve) {
  const visible = curve.filter(isVisible);
  if (!cursor) return visible.find(({ is_shown }) => is_shown) ?? visible.find((p) => p.heap_id);
  if (curve.includes(cursor)) return cursor;
  const other = nearest(curve, place(cursor));
  return other && Math.abs(place(other)[0] - place(cursor)[0]) < NEAR_PIXELS ? other : undefined;
}

/** @param {Point | undefined} point */
function describe(point) {
  if (!point) return ["no point here"];
  const { heap, low = 0, high, label, time } = point;
  const bounds = high === undefined ? "" :
    `, and ${size(low)} to ${size(high)} since the last sample`;
  const when = unit === "snapshots" ? "" : ` at ${number(time)} ${unit}`;
  return [label && `${capital(label)}: `, element("strong", "", size(heap)), when + bounds];
}

function showLegend() {
  const shown = curves.map(pointOf);
  const lines = shown.map((point, i) => (
    element("p", "", base && ["After (solid). ", "Before (dashed). "][i], ...describe(point))
  ));
  const { heap = 0, bands } = shown[0] ?? {};
  const values = bands && [...bands, bands.reduce((rest, bytes) => rest - bytes, heap)];
  const keys = [...types, "other types"].map((type, i) => {
    const swatch = element("i", "");
    swatch.style.background = colourOf(type);
    return element("li", "", swatch, type, element("span", "", values ? size(values[i]) : ""));
  });
  byId("legend").replaceChildren(...lines, element("ul", "", ...keys));

  shown.forEach((point, i) => {
    markers[i].hidden = !point;
    const [left, top] = point ? place(point) : [];
    Object.assign(markers[i].style, { left: `${left}px`, top: `${top}px` });
  });
  plot.over.style.cursor = cursor?.heap_id ? "pointer" : "";
}

/** @param {Point | undefined} point */
function moveCursor(point) {
  cursor = point;
  showLegend();
}

/**
 * @param {number} from
 * @param {number} to
 */
function zoom(from, to) {
  const [first, last] = [points[0].time, points[points.length - 1].time];
  const range = [Math.floor(Math.max(from, first)), Math.ceil(Math.min(to, last))];
  choose({ time: from <= first && to >= last ? "" : range.join("-") });
}

function openCursor() {
  if (cursor?.heap_id) openBreakdown({ heap: cursor.heap_id, only: [] });
}

/**
 * A click may be the first half of a double click. So it does not scroll the chart away, and the
 * double click takes it back.
 *
 * @param {HTMLElement} area
 */
function listenForClicks(area) {
  /** @type {import("./view.js").Change} */
  let before = {};
  area.addEventListener("click", ({ detail }) => {
    if (detail > 1) return;
    before = Object.fromEntries(["heap", "zoom"].map((key) => [key, allChosen(key)]));
    if (cursor?.heap_id) showHeap(cursor.heap_id);
  });
  area.addEventListener("dblclick", () => choose({ ...before, time: "" }));
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const [from, to] = visibleRange();
  const visible = points.filter(isVisible);
  const at = visible.indexOf(cursor ?? pointOf(run) ?? visible[0]);
  const centre = visible[at]?.time ?? (from + to) / 2;
  /** @param {number} by */
  const scale = (by) => zoom(centre - (centre - from) * by, centre + (to - centre) * by);
  /** @param {Point[]} ahead with Shift, only snapshots count */
  const step = (ahead) => moveCursor(ahead.find(({ label }) => label || !event.shiftKey) ?? cursor);
  /** @type {Record<string, (() => void) | undefined>} */
  const actions = {
    "ArrowLeft": () => step(visible.slice(0, at < 0 ? undefined : at).reverse()),
    "ArrowRight": () => step(visible.slice(at + 1)),
    "Home": () => moveCursor(visible[0]),
    "End": () => moveCursor(visible[visible.length - 1]),
    "+": () => scale(0.5),
    "=": () => scale(0.5),
    "-": () => scale(2),
    "Escape": () => choose({ time: "" }),
    "Enter": openCursor,
  };
  const action = actions[event.key];
  if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
}

export function showTimeline() {
  plot = createPlot(holder, { unit, types, run, base }, visibleRange, zoom, showLegend);
  plot.over.append(...markers);
  plot.over.addEventListener("mousemove", ({ clientX, clientY }) => {
    const { left, top } = plot.over.getBoundingClientRect();
    moveCursor(nearest(points, [clientX - left, clientY - top]));
  });
  plot.over.addEventListener("mouseleave", () => moveCursor(undefined));
  listenForClicks(plot.over);
  byId("timeline-reset").addEventListener("click", () => {
    choose({ time: "" });
    holder.focus({ preventScroll: true });
  });
  holder.addEventListener("keydown", onKey);
  holder.addEventListener("blur", () => moveCursor(undefined));
  onResize(holder, () => plot.setSize({ width: holder.clientWidth, height: HEIGHT }));
  follow(["time"], () => {
    const [min, max] = visibleRange();
    if (cursor && !isVisible(cursor)) cursor = undefined;
    byId("timeline-reset").hidden = !chosen("time");
    plot.setScale("x", { min, max });
  });
}
