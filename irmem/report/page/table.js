// Tables that sort by any column.
import { colourOf } from "./colours.js";
import { page } from "./data.js";
import { byId, element, showTabs } from "./dom.js";
import { sourceLink } from "./source.js";
import { number } from "./words.js";

/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./data.js").Table} Table */

/**
 * A row's cell under one of the JSON's keys, as it is shown.
 *
 * @param {Table} table
 * @param {Row} row
 * @param {string} key
 */
export function cellText(table, row, key) {
  return row.cells[table.columns.findIndex((column) => column.key === key)]?.[0];
}

/**
 * @param {Table} table
 * @param {Row} row
 * @param {number} column
 */
function tableCell(table, row, column) {
  const [text, value] = row.cells[column];
  const { type } = table.columns[column];
  if (type === "source") return element("td", type, sourceLink(text));
  if (type === "share" && text) {
    const bar = element("i", "");
    const colour = table.title.startsWith("Types") ? colourOf(row.cells[0][0]) : "";
    Object.assign(bar.style, { width: text, background: colour });
    return element("td", type, element("div", "", element("span", "bar", bar), text));
  }

  const cell = element("td", type, text);
  if (type !== "growth") cell.title = typeof value === "number" ? number(value) : (value ?? "");
  if (type === "change" && value) cell.classList.add(Number(value) > 0 ? "red" : "green");
  if (type === "name") {
    cell.classList.add(row.style ?? "plain");
    cell.style.textIndent = `${2 * Math.min(row.depth, 10)}ch`;
    if (row.source) cell.append(" ", sourceLink(row.source) ?? "");
  }
  return cell;
}

/**
 * Empty cells are the smallest.
 *
 * @param {import("./data.js").Cell} a
 * @param {import("./data.js").Cell} b
 */
function compare([aText, a], [bText, b]) {
  if (typeof a === "number" && typeof b === "number") return a - b;
  if (typeof a === "number" || typeof b === "number") return typeof a === "number" ? 1 : -1;
  return aText.localeCompare(bText, "en", { numeric: true });
}

/**
 * Sorts the rows of each level, and keeps each with those under it.
 *
 * @param {Row[]} rows
 * @param {(a: Row, b: Row) => number} order
 * @returns {Row[]}
 */
function sortRows(rows, order) {
  /** @type {Row[][]} */
  const families = [];
  for (const row of rows) {
    if (row.depth === rows[0].depth) families.push([]);
    families[families.length - 1].push(row);
  }
  families.sort(([a], [b]) => (a.pinned || b.pinned ? +!b.pinned - +!a.pinned : order(a, b)));
  return families.flatMap(([first, ...rest]) => [first, ...sortRows(rest, order)]);
}

/**
 * @param {Table} table
 * @param {boolean} sortable
 */
export function tableElement(table, sortable) {
  /** @param {Row} row */
  const line = (row) => (
    element("tr", row.depth ? "nested" : "", ...row.cells.map((_, i) => tableCell(table, row, i)))
  );
  const body = element("tbody", "", ...table.rows.map(line));

  const heads = table.columns.map(({ heading, type }, column) => {
    if (!sortable || !heading) return element("th", type, heading);
    const head = element("th", type, element("button", "", heading));
    head.addEventListener("click", () => {
      const sorted = head.getAttribute("aria-sort");
      const ascending = sorted ? sorted === "descending" : type === "name" || type === "text";
      for (const other of heads) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      const sign = ascending ? 1 : -1;
      const rows = sortRows(table.rows, (a, b) => sign * compare(a.cells[column], b.cells[column]));
      body.replaceChildren(...rows.map(line));
    });
    return head;
  });
  return element("table", "", element("thead", "", element("tr", "", ...heads)), body);
}

/** @param {Table} table */
function showTable(table) {
  const notes = (table.notes ?? []).map(([, text]) => element("p", "remark", text));
  byId("table").replaceChildren(tableElement(table, true));
  byId("table").scrollTop = 0;
  byId("table-notes").replaceChildren(...notes);
}

export function showTables() {
  byId("table-section").hidden = page.totals.tables.length === 0;
  showTabs(byId("table-tabs"), page.totals.tables, showTable);
}
