// The heap over time, stacked by type.
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";

import { colourOf } from "./colours.js";
import { byId, onResize } from "./dom.js";
import { number, shortNumber, size } from "./words.js";

/** @typedef {import("./data.js").Timeline} Timeline */
/** @typedef {(number | null | undefined)[]} Column */

const HEIGHT = 290;
const INK = "#1f2733";

/**
 * In the order of drawing: times, the bands' top edges from the highest down, and the heaps.
 *
 * @param {Timeline} timeline
 */
function plotData({ run, base, types }) {
  /** @type {(number | null)[][]} */
  const edges = [];
  for (const type of types) {
    const below = edges[0] ?? [];
    edges.unshift(type.bytes.map((bytes, i) => (bytes === null ? null : bytes + (below[i] ?? 0))));
  }
  /** @type {uPlot.AlignedData} */
  const data = [run.times, ...edges, run.heap];
  return base ? uPlot.join([data, [base.times, base.heap]]) : data;
}

/**
 * @param {Timeline} timeline
 * @param {Column[]} data
 * @param {number} selected the point whose values the legend shows while the pointer is elsewhere
 * @returns {uPlot.Series[]}
 */
function plotSeries(timeline, data, selected) {
  const bandCount = timeline.types.length;

  /** @type {uPlot.Series.Value} */
  const value = (_plot, _value, series, point) => {
    const top = data[series][point ?? selected];
    if (top === null || top === undefined) return "\u2013";
    if (series === 0) return number(top);
    const isOnAnother = series < bandCount;
    return size(top - (isOnAnother ? (data[series + 1][point ?? selected] ?? 0) : 0));
  };

  const common = { value, spanGaps: true, points: { show: false } };
  const bands = timeline.types.map(({ label }) => (
    { ...common, label, fill: colourOf(label), stroke: colourOf(label), width: 1 }
  ));
  const before = { ...common, label: "heap before", stroke: INK, width: 1.5, dash: [6, 4] };
  return [
    { label: timeline.unit, value },
    ...bands.reverse(),
    { ...common, label: "heap", stroke: INK, width: 1.5 },
    ...(timeline.base ? [before] : []),
  ];
}

/**
 * @param {uPlot} plot
 * @param {number} time
 */
function markTime(plot, time) {
  const { ctx, bbox } = plot;
  const x = plot.valToPos(time, "x", true);
  if (x < bbox.left - 1 || x > bbox.left + bbox.width + 1) return;
  ctx.save();
  Object.assign(ctx, { strokeStyle: INK, lineWidth: uPlot.pxRatio });
  ctx.setLineDash([2 * uPlot.pxRatio, 3 * uPlot.pxRatio]);
  ctx.beginPath();
  ctx.moveTo(x, bbox.top);
  ctx.lineTo(x, bbox.top + bbox.height);
  ctx.stroke();
  ctx.restore();
}

/**
 * @param {uPlot} plot
 * @param {number} series
 */
function markerFill(plot, series) {
  const { dash, fill } = plot.series[series];
  const colour = typeof fill === "function" ? fill(plot, series) : fill;
  return dash ? "" : String(colour ?? INK);
}

/** @param {Timeline} timeline */
export function showTimeline(timeline) {
  const holder = byId("timeline");
  const data = plotData(timeline);
  const time = timeline.run.times[timeline.selected];
  const selected = timeline.base ? data[0].indexOf(time) : timeline.selected;
  const axis = { stroke: "#5c6675", grid: { stroke: "#edf0f4", width: 1 }, ticks: { show: false } };

  const plot = new uPlot(
    {
      width: holder.clientWidth,
      height: HEIGHT,
      scales: { x: { time: false }, y: { range: (_plot, _least, most) => [0, most * 1.04 || 1] } },
      axes: [
        { ...axis, size: 30, values: (_plot, ticks) => ticks.map(shortNumber) },
        { ...axis, size: 70, values: (_plot, ticks) => ticks.map(size) },
      ],
      series: plotSeries(timeline, /** @type {Column[]} */ (data), selected),
      cursor: { y: false, points: { show: false } },
      legend: { markers: { fill: markerFill } },
      hooks: { draw: [(plot) => markTime(plot, time)] },
    },
    data,
    holder,
  );
  onResize(holder, () => plot.setSize({ width: holder.clientWidth, height: HEIGHT }));
}
