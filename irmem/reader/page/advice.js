// The findings: what to change, what holds the memory, and where it was allocated.
import { openBreakdown } from "./breakdown.js";
import { page } from "./data.js";
import { button, byId, element, wrapping } from "./dom.js";
import { cellText, plainTable } from "./table.js";
import { allChosen, choose, follow } from "./view.js";

/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./data.js").Table} Table */

/**
 * A site's callers stay hidden until it is pressed.
 *
 * @param {Table} table
 */
function evidence(table) {
  const made = plainTable(table);
  for (const name of made.querySelectorAll("tr:not(.nested):has(+ .nested) .name")) {
    const opener = button("opener", () => {
      const opens = opener.getAttribute("aria-expanded") === "false";
      opener.setAttribute("aria-expanded", String(opens));
      for (let next = name.parentElement?.nextElementSibling; next?.matches(".nested"); ) {
        next.classList.toggle("open", opens);
        next = next.nextElementSibling;
      }
    }, wrapping(name.firstChild?.textContent ?? ""));
    opener.setAttribute("aria-expanded", "false");
    name.firstChild?.replaceWith(opener);
  }
  return made;
}

/**
 * @param {Table} table
 * @param {Row} row
 */
function card(table, row) {
  /** @param {string} key */
  const cell = (key) => cellText(table, row, key);
  /** @param {string} style */
  const notes = (style) => (row.notes ?? []).filter((note) => note[0] === style).map((n) => n[1]);
  const rule = String(row.cells[0][1] ?? row.cells[0][0]);
  const { link } = row;

  const parts = element("div", "parts", row.details && evidence(row.details));
  const others = () => allChosen("open").filter((other) => other !== rule);
  const opener = button("link opener", () => (
    choose({ open: parts.hidden ? [...others(), rule] : others() })
  ), "Details");
  follow(["open"], () => {
    parts.hidden = !allChosen("open").includes(rule);
    opener.setAttribute("aria-expanded", String(!parts.hidden));
  });

  return element(
    "div", `finding ${cell("severity")}`,
    element(
      "div", "saving",
      element("strong", "", cell("bytes")),
      element("small", "", cell("resident_bytes") && `${cell("resident_bytes")} resident`),
    ),
    element(
      "div", "what",
      element(
        "div", "head",
        element("strong", "", rule),
        element("span", "badge", cell("severity")),
        element("span", "badge plain", `fix: ${cell("fixer")}`),
        cell("summary"),
      ),
      element("p", "", notes("plain").join(" ")),
      ...notes("faint").map((note) => element("div", "path", wrapping(note))),
    ),
    element(
      "div", "actions",
      row.details?.rows.length ? opener : undefined,
      link && button("link", () => openBreakdown(link), "Breakdown"),
    ),
    parts,
  );
}

export function showAdvice() {
  const { sentences, tables } = page.findings;
  const section = byId("advice");
  byId("advice-scope").textContent = [
    page.is_diff ? "As things stand after the change." : "",
    page.has_focus ? "Findings are of the whole heap: the focus does not narrow them." : "",
  ].join(" ");
  for (const table of tables) {
    const saving = table.columns.find(({ key }) => key === "bytes")?.heading;
    const headings = [element("div", "saving", saving), table.columns[0].heading];
    section.append(
      element("div", "finding headings", ...headings),
      ...table.rows.map((row) => card(table, row)),
      ...(table.notes ?? []).map(([, text]) => element("p", "remark", text)),
    );
  }
  section.append(...sentences.map(([, text]) => element("p", "remark", text)));
  if (tables.length + sentences.length === 0) {
    section.append(element("p", "remark", "No rule could be checked, for the reasons below."));
  }
}
