import { showAdvice } from "./advice.js";
import { page } from "./data.js";
import { byId, element } from "./dom.js";
import { showGraphs } from "./flame.js";
import { showTables } from "./table.js";
import { showTimeline } from "./timeline.js";
import "./page.css";

function showSummary() {
  document.title = `irmem: ${page.title}`;
  byId("title").textContent = page.title;
  byId("subtitle").textContent = page.subtitle;
  byId("warnings").append(...page.warnings.map((text) => element("p", "", text)));
  byId("lines").textContent = page.lines.join("\n");
  for (const [label, value, remark] of page.figures) {
    const figure = element("div", "", element("span", "", label), element("strong", "", value));
    figure.append(element("small", "", remark));
    byId("figures").append(figure);
  }
}

showSummary();
showAdvice();
byId("timeline-section").hidden = !page.timeline;
if (page.timeline) showTimeline(page.timeline);
showTables();
showGraphs();
byId("not-checked").append(...page.not_checked.map((text) => element("li", "", text)));
byId("not-checked-section").hidden = page.not_checked.length === 0;
