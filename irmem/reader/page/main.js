import { showAdvice } from "./advice.js";
import { showBreakdown } from "./breakdown.js";
import { showCompiles } from "./compiles.js";
import { page } from "./data.js";
import { byId, element } from "./dom.js";
import { showProcess } from "./process.js";
import { keepScrollPosition } from "./scroll.js";
import { showTables } from "./table.js";
import { showTimeline } from "./timeline.js";
import "./page.css";

/**
 * A label, a value and a remark for each card: for each row of a diff, or else for each column.
 *
 * @param {import("./data.js").Table} table
 */
function figures({ columns, rows }) {
  if (!page.is_diff) return columns.map(({ heading }, i) => [heading, rows[0].cells[i][0], ""]);
  return rows.map(({ cells: [[label], [before], [after], [change], [growth]] }) => (
    [label, change, `${growth}, from ${before} to ${after}`]
  ));
}

function showHead() {
  document.title = `irmem: ${page.title}`;
  byId("title").textContent = page.title;
  byId("subtitle").textContent = page.file;
  for (const [style, text] of page.head.sentences) {
    if (style === "red" || style === "yellow") byId("warnings").append(element("p", style, text));
    else byId("lines").append(`${text}\n`);
  }
  for (const [style, text] of page.unchecked.sentences) {
    if (style === "yellow") byId("warnings").append(element("p", style, `Not known: ${text}`));
  }
  for (const [label, value, remark] of page.head.tables.flatMap(figures)) {
    const figure = element("div", "", element("span", "", label), element("strong", "", value));
    figure.append(element("small", "", remark));
    byId("figures").append(figure);
  }
}

showHead();
if (page.is_diff) byId("breakdown").after(byId("advice"));
showAdvice();
byId("timeline-section").hidden = !page.timeline;
byId("timeline-scope").hidden = !page.has_focus;
byId("timeline-learned").hidden = !page.timeline?.run.some(({ high }) => high !== undefined);
if (page.timeline) showTimeline();
byId("process-section").hidden = !page.process;
if (page.process) showProcess(page.process);
if (page.compiles) showCompiles(page.compiles);
showTables();
showBreakdown();
byId("not-checked").append(...page.unchecked.sentences.map(([, text]) => element("li", "", text)));
byId("not-checked-section").hidden = page.unchecked.sentences.length === 0;
keepScrollPosition();
