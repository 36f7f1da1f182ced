// The resident memory of the whole process over time, by its parts.
import { colourOf } from "./colours.js";
import { byId, element, onResize } from "./dom.js";
import { HEIGHT, createPlot } from "./plot.js";
import { number, size } from "./words.js";

/** @typedef {import("./data.js").Point} Point */

/** @param {import("./data.js").Timeline} timeline */
export function showProcess(timeline) {
  const { unit, types, run } = timeline;
  const holder = byId("process");
  const fullest = run.reduce((a, b) => (b.heap >= a.heap ? b : a));
  const whole = [run[0].time, run[run.length - 1].time];
  let range = whole;

  /** @param {Point} point */
  const showLegend = ({ time, heap, bands = [] }) => {
    const keys = types.map((part, i) => {
      const swatch = element("i", "");
      swatch.style.background = colourOf(part);
      return element("li", "", swatch, part, element("span", "", size(bands[i])));
    });
    byId("process-legend").replaceChildren(
      element("p", "", element("strong", "", size(heap)), ` resident at ${number(time)} ${unit}`),
      element("ul", "", ...keys),
    );
  };
  /** @type {(from: number, to: number) => void} */
  const zoom = (from, to) => {
    range = [from, to];
    plot.setScale("x", { min: from, max: to });
  };

  const plot = createPlot(holder, timeline, () => range, zoom, () => showLegend(fullest));
  plot.over.addEventListener("mousemove", ({ clientX }) => {
    const time = plot.posToVal(clientX - plot.over.getBoundingClientRect().left, "x");
    showLegend(run.reduce((a, b) => (Math.abs(b.time - time) < Math.abs(a.time - time) ? b : a)));
  });
  plot.over.addEventListener("mouseleave", () => showLegend(fullest));
  plot.over.addEventListener("dblclick", () => zoom(whole[0], whole[1]));
  onResize(holder, () => plot.setSize({ width: holder.clientWidth, height: HEIGHT }));
}
