// Tables that sort by any column, and whose rows lead to their breakdowns.
import { hasBreakdown, openBreakdown } from "./breakdown.js";
import { colourOf } from "./colours.js";
import { page } from "./data.js";
import { button, byId, element, refill, tabs, wrapping } from "./dom.js";
import { sourceLink } from "./source.js";
import { choose, chosen, follow } from "./view.js";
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

/** @param {Table} table */
function labelColumn({ columns }) {
  return columns.findIndex(({ type }) => type === "name");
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
    const { link } = row;
    const name = wrapping(text);
    cell.replaceChildren(name);
    if (link && column === labelColumn(table) && hasBreakdown(link)) {
      const open = () => openBreakdown(link);
      if (link.instead) cell.append(" ", button("link instead", open, link.instead));
      else cell.replaceChildren(button("link", open, name));
    }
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
 * @param {Row[]} rows
 * @param {HTMLElement[]} heads
 */
function assemble(table, rows, heads) {
  const lines = rows.map((row) => (
    element("tr", row.depth ? "nested" : "", ...row.cells.map((_, i) => tableCell(table, row, i)))
  ));
  const head = element("thead", "", element("tr", "", ...heads));
  return element("table", "", head, element("tbody", "", ...lines));
}

/** @param {Table} table */
export function plainTable(table) {
  const heads = table.columns.map(({ heading, type }) => (
    element("th", type, type === "name" ? "what, and what holds it" : heading)
  ));
  return assemble(table, table.rows, heads);
}

/**
 * In the address, the order is a column's number, with a minus sign if it descends.
 *
 * @param {Table} table
 */
function sortableTable(table) {
  const order = Number(chosen("sort"));
  const sorted = table.columns[Math.abs(order) - 1] ? Math.abs(order) - 1 : -1;
  const heads = table.columns.map(({ heading, type }, column) => {
    const ascends = column === sorted ? order < 0 : type === "name" || type === "text";
    const sort = () => choose({ sort: String((ascends ? 1 : -1) * (column + 1)) });
    const head = element("th", type, heading && button("", sort, heading));
    if (column === sorted) head.setAttribute("aria-sort", order > 0 ? "ascending" : "descending");
    return head;
  });
  const rows = sorted < 0 ? table.rows : sortRows(table.rows, (a, b) => (
    Math.sign(order) * compare(a.cells[sorted], b.cells[sorted])
  ));
  return assemble(table, rows, heads);
}

function showTable() {
  const { tables } = page.totals;
  const table = tables.find(({ title }) => title === chosen("table")) ?? tables[0];
  const buttons = tabs(tables, table, ({ title }) => choose({ table: title, sort: "" }));
  refill(byId("table-tabs"), ...buttons);
  refill(byId("table"), sortableTable(table));
  byId("table").scrollTop = 0;

  const notes = (table.notes ?? []).map(([, text]) => text);
  const hasRemainder = table.rows.some(({ cells }) => cells.some(([text]) => / more$/.test(text)));
  if (chosen("sort") && hasRemainder) {
    notes.push(`Some rows are folded, but none of the ${table.leaders} largest in any column.`);
  }
  if (page.has_focus && /^(Shaders|Compiles|Process)/.test(table.title)) {
    notes.push("The focus does not narrow this table.");
  }
  byId("table-notes").replaceChildren(...notes.map((text) => element("p", "remark", text)));
}

export function showTables() {
  byId("table-section").hidden = page.totals.tables.length === 0;
  if (page.totals.tables.length) follow(["table", "sort"], showTable);
}
