// Draws the heap over time. uPlot gives the axes and the drag; the points are drawn here, because
// they are of several kinds and two runs share no times.
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";

import { colourOf } from "./colours.js";
import { shortNumber, size } from "./words.js";

/** @typedef {import("./data.js").Point} Point */
/** @typedef {import("./data.js").Timeline} Timeline */

export const HEIGHT = 260;
const BAR_PIXELS = 5;

/** @param {string} name of a property in page.css, which depends on the colour scheme */
function themed(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name);
}

/**
 * The top of all that is drawn between two times, with the lines that only pass through.
 *
 * @param {Point[]} points
 * @param {number} from
 * @param {number} to
 */
function highest(points, from, to) {
  const line = points.filter((point) => !point.is_aside);
  const heights = points.filter(({ time }) => time >= from && time <= to).map(({ heap }) => heap);
  line.slice(1).forEach((end, i) => {
    const start = line[i];
    if (end.time < from || start.time > to) return;
    const slope = (end.heap - start.heap) / (end.time - start.time || 1);
    for (const time of [Math.max(from, start.time), Math.min(to, end.time)]) {
      heights.push(start.heap + slope * (time - start.time));
    }
  });
  for (const { start, time, high } of spans(points)) {
    if (time >= from && start <= to) heights.push(high);
  }
  return Math.max(0, ...heights);
}

/**
 * Each sample's bounds, which hold since the sample before.
 *
 * @param {Point[]} points
 */
function spans(points) {
  const samples = points.filter((point) => point.high !== undefined);
  return samples.map(({ time, low = 0, high = 0 }, i) => (
    { start: samples[i - 1]?.time ?? 0, time, low, high }
  ));
}

/**
 * @param {uPlot} plot
 * @param {Timeline} timeline
 */
function draw(plot, { run, base, types }) {
  const { ctx, bbox } = plot;
  const pixel = uPlot.pxRatio;
  /** @param {number} time */
  const x = (time) => plot.valToPos(time, "x", true);
  /** @param {number} bytes */
  const y = (bytes) => plot.valToPos(bytes, "y", true);

  /** @type {(points: Point[], height: (point: Point) => number) => void} */
  const trace = (points, height) => {
    ctx.beginPath();
    for (const point of points) ctx.lineTo(x(point.time), y(height(point)));
  };
  /** @type {(points: Point[], height: (point: Point) => number, colour: string) => void} */
  const fillUnder = (points, height, colour) => {
    trace(points, height);
    for (const { time } of [points[points.length - 1], points[0]]) ctx.lineTo(x(time), y(0));
    ctx.fillStyle = colour;
    ctx.fill();
  };

  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left - 4 * pixel, 0, bbox.width + 8 * pixel, bbox.top + bbox.height);
  ctx.clip();
  ctx.fillStyle = themed("--range");
  for (const { start, time, low, high } of spans(run)) {
    ctx.fillRect(x(start), y(high), x(time) - x(start), y(low) - y(high));
  }

  // Bands join only points that all have types. Otherwise one could stand above the heap.
  const line = run.filter((point) => !point.is_aside);
  const joins = line.every((point) => point.bands);
  const ground = joins ? colourOf("other types") : themed("--line");
  if (line.length) fillUnder(line, ({ heap }) => heap, ground);
  for (let band = types.length - 1; band >= 0; band--) {
    /** @param {Point} point */
    const top = ({ bands = [] }) => bands.slice(0, band + 1).reduce((a, b) => a + b, 0);
    ctx.fillStyle = colourOf(types[band]);
    if (joins) fillUnder(line, top, ctx.fillStyle);
    for (const point of joins ? [] : line) {
      const width = BAR_PIXELS * pixel;
      ctx.fillRect(x(point.time) - width / 2, y(top(point)), width, y(0) - y(top(point)));
    }
  }

  Object.assign(ctx, { strokeStyle: themed("--ink"), lineWidth: 1.2 * pixel, lineJoin: "round" });
  for (const points of base ? [run, base] : [run]) {
    ctx.setLineDash(points === base ? [6 * pixel, 4 * pixel] : []);
    trace(points.filter((point) => !point.is_aside), ({ heap }) => heap);
    ctx.stroke();
    ctx.setLineDash([]);
    for (const point of points.filter((p) => p.is_shown || p.heap_id || p.is_aside)) {
      ctx.beginPath();
      ctx.arc(x(point.time), y(point.heap), 3.5 * pixel, 0, 2 * Math.PI);
      ctx.fillStyle = themed(point.is_shown || point.heap_id ? "--accent" : "--paper");
      ctx.fill();
      ctx.stroke();
    }
  }
  ctx.restore();
}

/**
 * @param {HTMLElement} holder
 * @param {Timeline} timeline
 * @param {() => number[]} visibleRange
 * @param {(from: number, to: number) => void} onDrag
 * @param {() => void} onDrawn
 */
export function createPlot(holder, timeline, visibleRange, onDrag, onDrawn) {
  const { run, base = [] } = timeline;
  const axis = {
    stroke: () => themed("--soft"),
    grid: { stroke: () => themed("--wash"), width: 1 },
    ticks: { show: false },
  };
  /** @type {uPlot.Range.Function} */
  const range = () => {
    const [from, to] = visibleRange();
    return [0, 1.05 * Math.max(highest(run, from, to), highest(base, from, to)) || 1];
  };
  const times = [...run, ...base].map(({ time }) => time);
  const plot = new uPlot(
    {
      width: holder.clientWidth,
      height: HEIGHT,
      scales: { x: { time: false }, y: { range } },
      axes: [
        { ...axis, size: 30, space: 70, values: (_plot, ticks) => ticks.map(shortNumber) },
        { ...axis, size: 70, values: (_plot, ticks) => ticks.map(size) },
      ],
      series: [{}, { paths: () => null, points: { show: false } }],
      cursor: { x: false, y: false, points: { show: false }, drag: { setScale: false, dist: 4 } },
      legend: { show: false },
      hooks: {
        draw: [(drawn) => draw(drawn, timeline), onDrawn],
        setSelect: [(dragged) => {
          const { left, width } = dragged.select;
          dragged.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
          if (width > 0) onDrag(dragged.posToVal(left, "x"), dragged.posToVal(left + width, "x"));
        }],
      },
    },
    [[Math.min(...times), Math.max(...times)], [0, 0]],
    holder,
  );
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plot.redraw());
  return plot;
}
