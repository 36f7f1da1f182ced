// Writes pages with irmem-report and uses them in headless Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

import { HOSTILE, smallProfile, wideMassif } from "./profiles.js";

/** @typedef {import("playwright-core").Page} Page */

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic"],
  // The machine that runs the tests may be slow, and no test is timed.
  timeout: 0,
});

/**
 * Every test also shows that its page raises no error and asks for nothing but itself.
 *
 * @param {string} name
 * @param {string} profile
 * @param {string[]} options
 * @param {(page: Page) => Promise<void>} use
 */
function testPage(name, profile, options, use) {
  return test(name, async () => {
    const command = ["--format", "html", "-o", "page.html", ...options, "-"];
    execFileSync(process.env.IRMEM_REPORT ?? "", command, { input: profile });

    const url = pathToFileURL("page.html").href;
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
    page.setDefaultTimeout(120000);
    /** @type {string[]} */
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => problems.push(message.text()));
    page.on("request", (request) => request.url() === url || problems.push(request.url()));
    await page.goto(url);
    assert.deepEqual(problems, []);
    await use(page);
    assert.deepEqual(problems, []);
    await page.close();
  });
}

/**
 * @param {Page} page
 * @param {string} selector
 */
function texts(page, selector) {
  return page.locator(selector).allTextContents();
}

/**
 * @param {Page} page
 * @param {string} name
 */
function box(page, name) {
  return page.locator(`#flame g[name="${name}"]`).first();
}

const profile = smallProfile(6500);

await testPage("leads with the advice and its holding path", profile, [], async (page) => {
  assert.deepEqual(await texts(page, ".finding .head strong"), ["unused-builtin"]);
  assert.deepEqual(await texts(page, ".saving strong"), ["800 B"]);
  assert.deepEqual(await texts(page, ".what .path"), [`${HOSTILE} <- symbol table <- shader 2`]);
  assert.match(await page.innerText("#advice"), /Clean: dead-builtin$/);
  assert.match(await page.innerText("#not-checked"), /sparse-slab/);
  assert.match(await page.innerText("#lines"), /^IR MEM: .* 6500 0 6500$/m);
});

await testPage("keeps hostile names as text", profile, [], async (page) => {
  for (const tab of await page.locator(".tabs button").all()) {
    await tab.click();
    assert.equal(await page.locator("img, a[href^=javascript]").count(), 0);
  }
  assert.equal(await page.evaluate("window.pwned"), undefined);
  assert.equal(await page.locator("script").count(), 2);
  assert.ok((await page.title()).includes(HOSTILE));
  assert.ok((await texts(page, "#not-checked li")).includes(HOSTILE));
  await page.locator(".d3-flame-graph-label").getByText(HOSTILE).first().waitFor();
});

await testPage("stacks the heap by type", profile, [], async (page) => {
  const labels = ["allocations", "untyped", HOSTILE, "ir_variable", "heap"];
  assert.deepEqual(await texts(page, ".u-label"), labels);
  assert.deepEqual(await texts(page, ".u-value"), ["200", "500 B", "3.0 kB", "6.5 kB", "10.0 kB"]);
  await page.hover(".u-over", { position: { x: 5, y: 50 } });
  await page.locator(".u-value", { hasText: "4.5 kB" }).waitFor();
  assert.equal((await texts(page, ".u-value"))[3], "1.0 kB");
});

await testPage("sorts the type table", profile, [], async (page) => {
  assert.deepEqual(await texts(page, "#table td.name"), ["ir_variable", HOSTILE, "untyped"]);
  await page.click("#table th:has-text('Count')");
  assert.deepEqual(await texts(page, "#table td.count"), ["20", "10", "1"]);
  await page.click("#table th:has-text('Count')");
  assert.deepEqual(await texts(page, "#table td.name"), ["untyped", "ir_variable", HOSTILE]);
});

await testPage("zooms and searches the flame graph", profile, [], async (page) => {
  /** @param {string} name */
  const width = async (name) => Number(await box(page, name).getAttribute("width"));
  const whole = await width("all");
  assert.equal(Math.round((100 * (await width("read_source"))) / whole), 5);

  await page.fill("#search", "^(ir_variable|add_var.*|read_source)$");
  assert.equal(await page.innerText("#search-result"), "7.0 kB (70.0%) in matching boxes");
  assert.equal(await page.locator("#flame rect[fill='#ff5fd0']").count(), 3);
  await page.fill("#search", "main(");
  assert.equal(await page.innerText("#search-result"), "0 B (0.0%) in matching boxes");

  await box(page, "read_source").click();
  assert.equal(await width("read_source"), whole);
  assert.equal(await box(page, "ir_variable").count(), 0);
  await box(page, "all").click();
  assert.equal(await box(page, "ir_variable").count(), 1);
});

await testPage("links to the source", profile, [], async (page) => {
  /** @param {string} text */
  const link = (text) => page.getAttribute(`#table a:text("${text}")`, "href");
  await page.click("button:text('Allocating functions')");
  assert.equal(await link("read.c:12"), "file:///home/a%20b/read.c#L12");
  assert.match(
    (await link("builtin_variables.cpp:439")) ?? "",
    /\/blob\/mesa-22\.3\.6\/src\/compiler\/glsl\/builtin_variables\.cpp#L439$/,
  );
  await page.selectOption("#source-target", "vscode");
  assert.equal(await link("read.c:12"), "vscode://file/home/a%20b/read.c:12");
});

for (const [compiler, revision] of [
  ['"Mesa 25.0.0-rc2"', "mesa-25.0.0-rc2"],
  ['"Mesa 24.1.0-devel"', "main"],
  ['"Mesa 24.1.0-devel","compiler_commit":"9820c4b"', "9820c4b"],
]) {
  const fromGit = profile.replaceAll('"Mesa 22.3.6"', compiler);
  await testPage(`links ${compiler} to ${revision}`, fromGit, [], async (page) => {
    await page.click("button:text('Allocating functions')");
    const link = await page.getAttribute("#table a:text('builtin_variables.cpp:439')", "href");
    assert.ok(link?.includes(`/blob/${revision}/src/`), String(link));
  });
}

writeFileSync("base.irmem", smallProfile(9000));
await testPage("shows a diff", profile, ["--diff", "base.irmem"], async (page) => {
  assert.equal((await texts(page, "#figures strong"))[0], "-2.5 kB");
  await page.click("button:text-is('By type')");
  const row = ["ir_variable", "9.0 kB", "6.5 kB", "-2.5 kB", "-27.8%", "0"];
  assert.deepEqual(await texts(page, "#table td"), row);
  assert.ok((await texts(page, ".u-label")).includes("heap before"));
  await box(page, "add_variable").hover();
  assert.match(await page.innerText("#flame-details"), /-2\.5 kB, from 9\.0 kB to 6\.5 kB/);
});

const samples = process.env.IRMEM_SAMPLES;
const sample = readFileSync(`${samples}/profile-v1.jsonl`, "utf8");

await testPage("opens a finding down to its callers", sample, [], async (page) => {
  await page.click(".finding:has-text('duplicate-ir') summary");
  const caller = page.locator(".finding[open] td:has-text('_mesa_glsl_link_shader')");
  assert.equal(await caller.isVisible(), false);
  await page.locator(".finding[open] td").getByText("aaline_create_fs_state").click();
  assert.equal(await caller.isVisible(), true);
});

await testPage("sorts nested rows within their parents", sample, [], async (page) => {
  await page.click("button:text('Passes')");
  await page.click("#table th:has-text('allocations')");
  const order = ["link", "nir_opt_algebraic", "nir_shader_clone", "compile", "_mesa_ast_to_hir"];
  assert.deepEqual(await texts(page, "#table td.name"), order);
});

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

for (const options of [
  ["--suppress", `${samples}/suppressions-v1.json`],
  ["--focus", "generator"],
  ["--diff", "base.irmem"],
]) {
  await testPage(`has the JSON's figures with ${options[0]}`, sample, options, async (page) => {
    const command = ["--format", "json", ...options, "-"];
    const json = execFileSync(process.env.IRMEM_REPORT ?? "", command, { input: sample });
    const known = records(JSON.parse(json.toString()));
    const data = JSON.parse((await page.textContent("#data")) ?? "");
    const tables = records(data).filter((value) => value.columns);
    assert.ok(tables.length > 10);

    for (const { columns, rows } of /** @type {import("./data.js").Table[]} */ (tables)) {
      for (const { cells } of rows) {
        /** @param {any} record */
        const hasEveryFigure = (record) => columns.every(({ key, type }, i) => {
          const path = (type === "growth" ? `${key}.after` : key).split(".");
          const figure = path.reduce((value, name) => value?.[name], record);
          return typeof cells[i][1] !== "number" || cells[i][1] === figure;
        });
        assert.ok(known.some(hasEveryFigure), `no record has ${JSON.stringify(cells)}`);
      }
    }
  });
}

const cut = profile.slice(0, profile.indexOf('{"record":"end"'));
await testPage("says that a profile is partial", cut, [], async (page) => {
  assert.match(await page.innerText("#warnings"), /is incomplete/);
});

const treeless =
  "snapshot=0\ntime=0\nmem_heap_B=9\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=empty\n";
await testPage("claims nothing of a file with no tree", treeless, [], async (page) => {
  assert.match(await page.innerText("#advice"), /No rule could be checked/);
  assert.match(await page.innerText("#not-checked"), /no tree/);
});

await testPage("folds a large profile", wideMassif(12000), ["--threshold", "0"], async (page) => {
  assert.ok(statSync("page.html").size < 5e6);
  assert.ok(await page.locator("#flame g[name*=' more under ']").count());
  await page.click("button:text('All functions')");
  assert.match(await page.innerText("#table tbody tr:last-child"), /^35,\d+ more/);
});

await browser.close();
