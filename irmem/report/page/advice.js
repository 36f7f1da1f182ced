// The findings: what to change, what holds the memory, and where it was allocated.
import { page } from "./data.js";
import { byId, element } from "./dom.js";
import { cellText, tableElement } from "./table.js";

/**
 * @param {import("./data.js").Table} table
 * @param {import("./data.js").Row} row
 */
function card(table, row) {
  /** @param {string} key */
  const cell = (key) => cellText(table, row, key);
  /** @param {string} style */
  const notes = (style) => (row.notes ?? []).filter((note) => note[0] === style).map((n) => n[1]);
  const summary = element(
    "summary", "",
    element(
      "div", "saving",
      element("strong", "", cell("bytes")),
      element("small", "", cell("resident_bytes") && `${cell("resident_bytes")} resident`),
    ),
    element(
      "div", "what",
      element(
        "div", "head",
        element("strong", "", String(row.cells[0][1] ?? row.cells[0][0])),
        element("span", "badge", cell("severity")),
        element("span", "badge plain", `fix: ${cell("fixer")}`),
        cell("summary"),
      ),
      element("p", "", notes("plain").join(" ")),
      element("div", "path", ...notes("faint")),
    ),
  );
  const details = element("div", "parts", row.details && tableElement(row.details, false));
  // A site's callers stay hidden until it is clicked.
  for (const site of details.querySelectorAll("tr:not(.nested):has(+ .nested)")) {
    site.addEventListener("click", () => {
      for (let next = site.nextElementSibling; next?.matches(".nested"); ) {
        next.classList.toggle("open");
        next = next.nextElementSibling;
      }
    });
  }
  return element("details", `finding ${cell("severity")}`, summary, details);
}

export function showAdvice() {
  const { sentences, tables } = page.findings;
  const section = byId("advice");
  section.append(...tables.flatMap((table) => table.rows.map((row) => card(table, row))));
  section.append(...sentences.map(([, text]) => element("p", "remark", text)));
  if (tables.length + sentences.length === 0) {
    section.append(element("p", "remark", "No rule could be checked, for the reasons below."));
  }
}
