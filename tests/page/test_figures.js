// Every figure that the page shows is the JSON report's: in tables, chart, lists, graph and search.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { inflateSync } from "node:zlib";

import { click, launch, text, texts, visit } from "./browser.js";
import { change, number, size } from "./words.js";

const { IRMEM_REPORT = "", IRMEM_ROOT, IRMEM_RUN = "" } = process.env;
const samples = `${IRMEM_ROOT}/tests/report/samples`;
const browser = await launch();
const page = await browser.newPage();
await page.setViewport({ width: 1280, height: 900 });
page.setDefaultTimeout(120000);

/** @param {string[]} options */
function json(options) {
  const command = ["--format", "json", ...options];
  return JSON.parse(String(execFileSync(IRMEM_REPORT, command, { maxBuffer: 1e9 })));
}

/**
 * Every object in a JSON value, and each also as the pair of a row in a diff.
 *
 * @param {any} value
 * @returns {any[]}
 */
function records(value) {
  if (typeof value !== "object") return [];
  return [value, { bytes: value }, ...Object.values(value).flatMap(records)];
}

/**
 * @param {import("./data.js").Page} data
 * @param {any} report
 */
function checkTables(data, report) {
  const known = records(report);
  /** @type {import("./data.js").Table[]} */
  const tables = records([data.head, data.findings, data.totals]).filter((value) => value.columns);
  assert.ok(tables.length > 3);
  // The rows of this table are a sample's keys, and its columns the samples.
  const { largest = {}, last = {} } = report.process ?? {};
  known.push(...Object.keys(last).map((key) => ({ largest: largest[key], last: last[key] })));
  for (const { title, columns, rows } of tables) {
    for (const { cells } of rows.filter((row) => !/ more$/.test(row.cells[0][0]) && !row.pinned)) {
      /** @param {any} record */
      const hasEveryFigure = (record) => columns.every(({ key, type }, i) => {
        const path = (type === "growth" ? `${key}.after` : key).split(".");
        return typeof cells[i][1] !== "number" ||
          cells[i][1] === path.reduce((value, name) => value?.[name], record);
      });
      assert.ok(known.some(hasEveryFigure), `${title}: no record has ${JSON.stringify(cells)}`);
    }
  }
}

/**
 * A click on a row gives a breakdown of just the bytes that the row has.
 *
 * @param {boolean} hasFocus which narrows a compile's breakdown, but not its row
 */
async function checkLinks(hasFocus) {
  const columns = ["change", "total", "heap", "live", "kept", "allocated"];
  let count = 0;
  for (const title of await texts(page, "#table-tabs button")) {
    await click(page, "#table-tabs button", title);
    const heads = await texts(page, "#table th");
    const column = title === "Compiles" ? (hasFocus ? -1 : heads.indexOf("peak")) :
      heads.indexOf(columns.find((name) => heads.includes(name)) ?? "none");
    const ownLinks = "#table .link:not(.instead)";
    const pairs = await page.$$eval(ownLinks, (links, at) => links.slice(0, 5).map((link) => {
      /** @type {HTMLElement} */ (link).click();
      const cell = link.closest("tr")?.cells[at]?.textContent;
      return [link.textContent, cell, document.getElementById("selected")?.textContent];
    }), column);
    // A shader's row is of its worst state, and its breakdown of the snapshot.
    for (const [name, cell, selected] of column < 0 ? [] : pairs) {
      assert.ok(selected?.startsWith(`${cell},`), `${title}: ${name} has ${cell}, not ${selected}`);
      count++;
    }
  }
  assert.ok(count > 0);
  await page.evaluate(() => new Promise((done) => {
    addEventListener("hashchange", () => done(0));
    location.hash = "";
  }));
}

/**
 * The legend at each point in turn: its first line, and each band's name and size.
 *
 * @param {number} count
 */
function walkChart(count) {
  return page.$eval("#timeline", (chart, length) => Array.from({ length }, (_, i) => {
    chart.dispatchEvent(new KeyboardEvent("keydown", { key: i ? "ArrowRight" : "Home" }));
    const bands = [...document.querySelectorAll("#legend li")].map(({ childNodes }) => (
      [childNodes[1].textContent?.replace(" (inferred)", "") ?? "", childNodes[2].textContent]
    ));
    return { line: document.querySelector("#legend p")?.textContent ?? "", bands };
  }), count);
}

/**
 * @param {any} report
 * @param {string} file
 */
async function checkChart({ snapshot, timeline, heap_over_time: samples }, file) {
  const { types = [], points = [] } = samples ?? {};
  const resting = await text(page, "#legend p");
  assert.ok(resting.includes(`${size(snapshot.heap_bytes)} at ${number(snapshot.time)} `), resting);
  assert.ok(resting.includes(snapshot.reason), resting);

  // The points' order is that of the run, with a sample before the snapshots of its time.
  const expected = [...points, ...timeline].sort((a, b) => (
    (a.time ?? a.allocations) - (b.time ?? b.allocations)
  ));
  for (const [i, { line, bands }] of (await walkChart(expected.length)).entries()) {
    const { index, time, allocations, heap_bytes: heap, low_bytes, high_bytes } = expected[i];
    assert.ok(line.includes(`${size(heap)} at ${number(time ?? allocations)} `), line);
    if (index > 1) continue;
    assert.ok(index >= 0 || line.includes(`${size(low_bytes)} to ${size(high_bytes)} `), line);

    /** @type {any[]} */
    const sums = index >= 0 ? json(["--snapshot", String(index), file]).types : [];
    const bytes = bands.slice(0, -1).map(([name]) => (
      expected[i].type_bytes?.[types.indexOf(name)] ??
        sums.find(({ type }) => type === name)?.total_bytes ?? 0
    ));
    bytes.push(bytes.reduce((rest, value) => rest - value, heap));
    assert.deepEqual(bands.map(([, shown]) => shown), bytes.map(size), line);
  }
}

/**
 * The bytes, or their change, under each path of labels.
 *
 * @param {any} node of the JSON's tree
 * @param {string} path
 * @param {Map<string, number>} sums
 */
function sumPaths(node, path, sums) {
  sums.set(path, (sums.get(path) ?? 0) + node.bytes - (node.base_bytes ?? 0));
  /** @param {any} it */
  const bytes = (it) => it.bytes - (it.base_bytes ?? 0);
  const children = node.children ?? [];
  const rest = children.map(bytes).reduce((/** @type {number} */ a, b = 0) => a - b, bytes(node));
  sums.set(`${path}\n[no stack]`, rest);
  for (const child of children) {
    const name = node.base_bytes === undefined ? child.label :
      child.label.replace("(anonymous namespace)::", "").replace(/\(.*/, "");
    sumPaths(child, `${path}\n${name}`, sums);
  }
  return sums;
}

/** @returns {Promise<[string, string][]>} each box's path and exact figure, by pointing at it */
function readBoxes() {
  return page.$$eval(".sheet div", (boxes) => {
    /** @type {{top: number, left: number, path: string}[]} */
    const seen = [];
    return boxes.map((box) => {
      box.dispatchEvent(new MouseEvent("mouseover", { bubbles: true }));
      const [top, left] = [parseInt(box.style.top), parseFloat(box.style.left)];
      const parent = seen.filter((it) => it.top === top - 20 && it.left <= left + 0.001).pop();
      const name = document.querySelector("#flame-details code")?.textContent ?? "";
      const path = parent ? `${parent.path}\n${name.replace(/ \(inferred\)$/, "")}` : "";
      seen.push({ top, left, path });
      const figure = document.querySelector("#flame-details strong")?.getAttribute("title") ?? "";
      return /** @type {[string, string]} */ ([path, figure]);
    });
  });
}

/**
 * @param {import("./data.js").Heap} heap
 * @param {string[]} options that select it
 */
async function checkHeap(heap, options) {
  // The JSON's whole tree of a large heap takes minutes, so only its types are compared.
  const isLarge = heap.row_count > 3000;
  if (isLarge && heap.kind === "run") return;
  await page.select("#heap", heap.id);
  const graphs = await texts(page, "#flame-tabs button");
  const graph = graphs.includes("Type, then callers") ? "Type, then callers" : "Callers";
  await click(page, "#flame-tabs button", graph);
  const keys = graph === "Callers" ? "site" : isLarge ? "type" : "type,site";
  const exact = json([...options, "--by", keys, "--threshold", "0"]);
  const sums = sumPaths(exact.tree, "", new Map());
  const depth = isLarge ? keys.split(",").length + 1 : Infinity;
  const boxes = (await readBoxes()).filter(([path]) => path.split("\n").length <= depth);
  assert.ok(boxes.length > 1 || !exact.tree.bytes);
  for (const [path, figure] of boxes) {
    assert.equal(figure, number(sums.get(path) ?? NaN), `${heap.id}:${path}`);
  }

  const listed = await page.$$eval(".list button", (lines) => lines.map(({ title }) => title));
  for (const { function: name, bytes } of heap.is_diff ? [] : exact.functions.slice(0, 3)) {
    assert.ok(!bytes || listed.includes(`${name}\n${number(bytes)}`), `${heap.id}: ${name}`);
  }
}

/**
 * @param {string[]} options
 * @param {string} pattern
 */
async function checkSearch(options, pattern) {
  const { focus, diff } = json(["--focus", pattern, ...options]);
  assert.ok(focus.bytes > 0);
  await page.type("#search", pattern);
  const amount = diff ? change(diff.focus_bytes.change, size) : size(focus.bytes);
  assert.equal((await text(page, "#search-result")).split(", ")[0], `Matches: ${amount}`);
}

/**
 * @param {string} name
 * @param {string[]} options with the profile last
 * @param {string} [pattern] to search for
 */
function testFigures(name, options, pattern) {
  return test(name, async () => {
    const file = `${name.replace(/\W/g, "_")}.html`;
    execFileSync(IRMEM_REPORT, ["--format", "html", "-o", file, ...options]);
    await visit(page, file, async () => {
      /** @type {import("./data.js").Page} */
      const data = JSON.parse(await text(page, "#data"));
      data.rows = JSON.parse(String(inflateSync(Buffer.from(data.packed_rows, "base64"))));
      const report = json(options);
      checkTables(data, report);
      if (!data.is_diff && !data.has_focus) await checkChart(report, options[options.length - 1]);
      if (pattern) await checkSearch(options, pattern);
      await checkLinks(data.has_focus);
      const compiles = data.rows.heaps.filter(({ kind }) => kind === "compile");
      assert.equal(compiles.length > 0, !data.is_diff && report.compile_count > 0);
      const heaps = data.rows.heaps.filter((heap) => !compiles.slice(1).includes(heap));
      for (const heap of data.has_focus ? heaps.slice(0, 2) : heaps) {
        if (heap.kind !== "finding") {
          await checkHeap(heap, [...options, ...(heap.options?.split(" ") ?? [])]);
          continue;
        }
        await page.select("#heap", heap.id);
        const finding = report.findings.find((/** @type {any} */ { rule }) => rule === heap.id);
        const bytes = finding.by_site.reduce(
          (/** @type {number} */ sum, /** @type {any} */ site) => sum + site.bytes, 0);
        assert.equal((await readBoxes())[0][1], number(bytes));
        assert.equal(heap.has_learned_types, heap.id === "blow-up");
      }
    });
  });
}

const sample = `${samples}/profile-v1.jsonl`;
const ledger = `${samples}/ledger-v2.jsonl`;
const suppressions = `${samples}/suppressions-v1.json`;
await testFigures("suppressions", ["--suppress", suppressions, sample], "nir_");
await testFigures("a focus", ["--focus", "generator", sample]);
await testFigures("the ledger", [ledger], "ralloc_size");
await testFigures("a diff", ["--diff", ledger, sample], "ir_variable");

rmSync("mesa.irmem", { force: true });
const run = ["debian", "--limit", "3", "--", IRMEM_RUN, "-o", "mesa.irmem"];
execFileSync(`${IRMEM_ROOT}/scripts/on-mesa`, run);
await testFigures("a run of Mesa", ["mesa.irmem"], "ir_variable");
await test("names the API's calls", () => visit(page, "a_run_of_Mesa.html", async () => {
  assert.match(await text(page, ".what .path"), /from .*glLinkProgram/);
  assert.ok((await texts(page, ".list code")).includes("glLinkProgram"));
}));
await test("splits sparse-slab", () => visit(page, "a_run_of_Mesa.html", async () => {
  await page.select("#heap", "sparse-slab");
  const types = await texts(page, ".list code");
  assert.deepEqual(types.slice(0, 2), ["gc slab tail", "gc slab holes"]);
}));
await test("charts the process's parts", () => visit(page, "a_run_of_Mesa.html", async () => {
  const parts = json(["mesa.irmem"]).memory.map((/** @type {any} */ { part }) => part);
  const keys = await page.$$eval("#process-legend li", (items) => (
    items.map(({ childNodes }) => childNodes[1].textContent)
  ));
  assert.deepEqual(keys, parts);

  const fullest = await text(page, "#process-legend p");
  await page.click("#process .u-over", { offset: { x: 1, y: 10 } });
  assert.notEqual(await text(page, "#process-legend p"), fullest);
}));
await testFigures("its NIR", ["--focus", "^nir_", "mesa.irmem"]);

// With each program deleted, the heap has its peak during a link.
const deleting = [...run.slice(0, 3), "--delete-at-once", ...run.slice(3)];
execFileSync(`${IRMEM_ROOT}/scripts/on-mesa`, deleting);
execFileSync(IRMEM_REPORT, ["--format=html", "-o", "exit.html", "--snapshot=exit", "mesa.irmem"]);
await test("leads from the peak to its compile", () => visit(page, "exit.html", async () => {
  await click(page, ".tabs button", "At the peak");
  const link = (await texts(page, "#table .link")).find((name) => /^\d+: glLink/.test(name)) ?? "";
  await click(page, "#table .link", link);
  assert.match(await page.evaluate(() => location.hash), RegExp(`=compile-${parseInt(link)}$`));
}));
await browser.close();
