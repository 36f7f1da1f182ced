// Tables that sort by any column.
import { colourOf } from "./colours.js";
import { page } from "./data.js";
import { byId, element, showTabs } from "./dom.js";
import { sourceLink } from "./source.js";
import { change, number, share, size } from "./words.js";

/** @typedef {import("./data.js").Cell} Cell */
/** @typedef {import("./data.js").ColumnKind} ColumnKind */

/**
 * @param {number} bytes
 * @param {string} colour
 */
function shareBar(bytes, colour) {
  const bar = element("i", "");
  Object.assign(bar.style, { width: share(bytes), background: colour });
  return element("div", "", element("span", "bar", bar), share(bytes));
}

/**
 * @param {Cell} cell
 * @param {ColumnKind} kind
 * @param {string} colour
 */
function tableCell(cell, kind, colour) {
  if (cell === null) return element("td", kind);
  if (kind === "source") return element("td", kind, sourceLink(String(cell)));
  if (typeof cell === "string") return element("td", kind, cell);
  if (kind === "share") return element("td", kind, shareBar(cell, colour));

  const spell = kind === "size" ? size : kind === "change" ? change : number;
  const made = element("td", kind, spell(cell));
  made.title = number(cell);
  if (kind === "change" && cell !== 0) made.classList.add(cell > 0 ? "grown" : "shrunk");
  return made;
}

/**
 * Empty cells are the smallest.
 *
 * @param {Cell} a
 * @param {Cell} b
 */
function compare(a, b) {
  if (a === null || b === null) return Number(b === null) - Number(a === null);
  if (typeof a === "number" && typeof b === "number") return a - b;
  return String(a).localeCompare(String(b), "en", { numeric: true });
}

/**
 * A column with nothing in it is left out.
 *
 * @param {import("./data.js").Table} table
 */
function showTable(table) {
  const columns = table.columns
    .map(([title, kind], column) => ({ title, kind, column }))
    .filter(({ column }) => table.rows.some((cells) => cells[column] !== null));

  /** @param {Cell[]} cells */
  const row = (cells) => {
    const colour = columns[0].title === "Type" ? colourOf(String(cells[0])) : "";
    const made = columns.map(({ kind, column }) => tableCell(cells[column], kind, colour));
    return element("tr", "", ...made);
  };
  const body = element("tbody", "", ...table.rows.map(row));

  const heads = columns.map(({ title, kind, column }) => {
    const head = element("th", kind, element("button", "", title));
    head.addEventListener("click", () => {
      const sorted = head.getAttribute("aria-sort");
      const isText = ["name", "text", "source"].includes(kind);
      const ascending = sorted ? sorted === "descending" : isText;
      for (const other of heads) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      const sign = ascending ? 1 : -1;
      const rows = [...table.rows].sort((a, b) => sign * compare(a[column], b[column]));
      body.replaceChildren(...rows.map(row));
    });
    return head;
  });

  byId("table").replaceChildren(
    element("table", "", element("thead", "", element("tr", "", ...heads)), body),
    table.remainder ? element("p", "remark", table.remainder) : "",
  );
  byId("table").scrollTop = 0;
}

export function showTables() {
  byId("table-section").hidden = page.tables.length === 0;
  showTabs(byId("table-tabs"), page.tables, showTable);
}
