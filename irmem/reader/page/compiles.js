// A diff's compiles, each as a point: its figure before against its figure after.
import { openBreakdown } from "./breakdown.js";
import { button, byId, element, refill, tabs } from "./dom.js";
import { choose, chosen, follow } from "./view.js";
import { capital, change, number, shortNumber, size } from "./words.js";
import "./compiles.css";

/**
 * @typedef {{title: string, is_bytes: boolean, helped: number, hurt: number}} Figure
 *
 * @typedef {object} Compile
 * @property {string} name
 * @property {string} [heap] if the page can break its peak down
 * @property {[number, number, "same" | "noise" | "helped" | "hurt"][]} figures before and after
 *
 * @typedef {object} Compiles
 * @property {number} count how many both runs have, which may be more than there are points
 * @property {number} lost
 * @property {number} gained
 * @property {Figure[]} figures
 * @property {Compile[]} points
 */

const WIDTH = 520;
const HEIGHT = 340;
const LEFT = 70;
const BOTTOM = 40;
const MARGIN = 14;
const MOST_TICKS = 6;
const EFFECTS = { same: "", noise: "noise", helped: "helped", hurt: "HURT" };

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * One logarithmic scale for both axes, so that what did not change lies on the diagonal. Zero lies
 * at its low end.
 *
 * @param {number[]} values
 */
function scaleFor(values) {
  const known = values.some(Boolean) ? values.filter(Boolean) : [1];
  const [low, high] = [Math.min(...known) / 1.5, Math.max(...known) * 1.5];
  let ticks = [];
  for (let power = 1; power <= high; power *= 10) ticks.push(power, 2 * power, 5 * power);
  ticks = ticks.filter((tick) => tick >= low && tick <= high);
  const step = ticks.length > MOST_TICKS ? 3 * Math.ceil(ticks.length / MOST_TICKS / 3) : 1;
  /** @param {number} value */
  const part = (value) => Math.log(Math.max(value, low) / low) / Math.log(high / low);
  return { part, ticks: ticks.filter((_, i) => i % step === 0) };
}

/**
 * @param {Compiles} compiles
 * @param {number} figure
 */
function plot({ figures, points }, figure) {
  const { part, ticks } = scaleFor(points.flatMap(({ figures: all }) => (
    [all[figure][0], all[figure][1]]
  )));
  const [right, base] = [WIDTH - MARGIN, HEIGHT - BOTTOM];
  /** @param {number} value */
  const x = (value) => LEFT + part(value) * (right - LEFT);
  /** @param {number} value */
  const y = (value) => base - part(value) * (base - MARGIN);
  const spell = figures[figure].is_bytes ? size : shortNumber;
  const grid = ticks.flatMap((tick) => [
    shape("path", { class: "grid", d: `M${x(tick)} ${MARGIN}V${base}` }),
    shape("path", { class: "grid", d: `M${LEFT} ${y(tick)}H${right}` }),
    shape("text", { x: x(tick), y: base + 16, "text-anchor": "middle" }, spell(tick)),
    shape("text", { x: LEFT - 6, y: y(tick) + 4, "text-anchor": "end" }, spell(tick)),
  ]);
  const dots = points.map(({ name, figures: all }, i) => {
    const [before, after, effect] = all[figure];
    const attributes = { class: effect, cx: x(before), cy: y(after), r: 4, "data-point": i + 1 };
    const dot = shape("circle", attributes, shape("title", {}, name));
    dot.addEventListener("click", () => choose({ compile: String(i + 1) }));
    return dot;
  });
  return shape(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Compiles before and after" },
    ...grid,
    shape("path", { class: "level", d: `M${LEFT} ${base}L${right} ${MARGIN}` }),
    shape("text", { x: right, y: HEIGHT - 4, "text-anchor": "end" }, "before"),
    shape("text", { x: LEFT + 6, y: MARGIN + 12 }, "after"),
    // The largest changes come first, and are drawn last.
    ...dots.reverse(),
  );
}

/**
 * @param {Figure[]} figures
 * @param {Compile} compile
 */
function details(figures, { name, heap, figures: all }) {
  const rows = figures.map(({ title, is_bytes: isBytes }, i) => {
    const [before, after, effect] = all[i];
    const spell = isBytes ? size : number;
    const cells = [spell(before), spell(after), change(after - before, spell)];
    return element(
      "tr", "", element("td", "text", title), ...cells.map((text) => element("td", "", text)),
      element("td", `text ${effect}`, EFFECTS[effect]),
    );
  });
  return [
    element("h3", "", capital(name)),
    element("table", "", element("tbody", "", ...rows)),
    heap
      ? button("link", () => openBreakdown({ heap, only: [] }), "Break its peak down")
      : element("p", "remark", "A profile has the stacks of only its largest compiles."),
  ];
}

/** @param {Compiles} compiles */
export function showCompiles(compiles) {
  const { count, lost, gained, figures, points } = compiles;
  const [figureTabs, summary] = [element("div", "tabs"), element("strong", "")];
  const [chart, opened] = [element("div", "chart"), element("div", "opened")];
  const menu = element("select", "", ...["Open a compile", ...points.map(({ name }) => name)].map(
    (name, i) => new Option(name, i ? String(i) : ""),
  ));
  menu.setAttribute("aria-label", "Open a compile");
  menu.addEventListener("change", () => choose({ compile: menu.value }));
  const sample = points.length < count
    ? ` The plot has the largest changes and a sample of the rest: ${number(points.length)} in all.`
    : "";
  const section = element(
    "section", "", element("div", "controls", element("h2", "", "Compiles"), figureTabs, summary),
    element("div", "halves", chart, element("div", "", menu, opened)),
    element("p", "remark", `Both runs have ${number(count)}; ${number(lost)} lost, `
      + `${number(gained)} gained. One above the diagonal grew. Click it to open it.${sample}`),
  );
  section.id = "compiles";
  byId("table-section").before(section);

  const shown = () => figures.find(({ title }) => title === chosen("figure")) ?? figures[0];
  follow(["figure"], () => {
    refill(figureTabs, ...tabs(figures, shown(), ({ title }) => choose({ figure: title })));
    summary.textContent = `${number(shown().helped)} helped, ${number(shown().hurt)} HURT`;
    chart.replaceChildren(plot(compiles, figures.indexOf(shown())));
  });
  follow(["figure", "compile"], () => {
    const compile = points[Number(chosen("compile")) - 1];
    menu.value = compile ? chosen("compile") : "";
    refill(opened, ...(compile ? details(figures, compile) : []));
    for (const dot of chart.querySelectorAll("circle")) {
      dot.classList.toggle("chosen", dot.dataset.point === menu.value);
    }
  });
}
