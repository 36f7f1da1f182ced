// Writes pages with irmem-report, and uses them as a reader would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { click, find, launch, settle, text, texts, untilShown, visit } from "./browser.js";
import { HOSTILE, busyProfile, massif, smallProfile, wideMassif } from "./profiles.js";

const samples = `${process.env.IRMEM_ROOT}/tests/report/samples`;
const sample = readFileSync(`${samples}/profile-v1.jsonl`, "utf8");
const ledger = readFileSync(`${samples}/ledger-v2.jsonl`, "utf8");
const profile = smallProfile(6500);

const browser = await launch();
const page = await browser.newPage();
page.setDefaultTimeout(120000);
let pageCount = 0;

/**
 * @param {string} name
 * @param {string} input
 * @param {string[]} options
 * @param {(file: string) => Promise<void>} use
 */
function testPage(name, input, options, use) {
  return test(name, async () => {
    const file = `${pageCount++}.html`;
    const command = ["--format", "html", "-o", file, ...options, "-"];
    execFileSync(process.env.IRMEM_REPORT ?? "", command, { input });
    await page.setViewport({ width: 1280, height: 900 });
    await visit(page, file, () => use(file));
  });
}

/** Puppeteer's own page.url() hears of a change only some time later. */
function address() {
  return page.evaluate(() => location.href);
}

/** @param {import("puppeteer-core").KeyInput[]} keys */
async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/**
 * The width of a box, as a share of the flame graph's.
 *
 * @param {string} name
 */
async function boxPercent(name) {
  const box = await find(page, ".sheet div", name);
  const whole = await page.$eval(".sheet", (sheet) => sheet.clientWidth);
  return Math.round((100 * (await box.evaluate((it) => it.clientWidth))) / whole);
}

/** The y of the topmost pixel in each of the chart's columns that has a colour, or else -1. */
async function chartTops(colour = [111, 159, 216]) {
  await settle(page);
  return page.$eval("#timeline canvas", (canvas, wanted) => {
    const { width, height } = canvas;
    const pixels = canvas.getContext("2d")?.getImageData(0, 0, width, height).data ?? [];
    return Array.from({ length: width }, (_, x) => Array.from({ length: height }).findIndex(
      (_, y) => wanted.every((value, i) => pixels[4 * (y * width + x) + i] === value),
    ));
  }, colour);
}

await testPage("leads with the advice and its holding path", profile, [], async () => {
  assert.deepEqual(await texts(page, ".finding .head strong"), ["unused-builtin"]);
  assert.deepEqual(await texts(page, ".saving strong"), ["800 B"]);
  const [path, origin] = await texts(page, ".what .path");
  assert.equal(path, `${HOSTILE} <- symbol table <- shader 2`);
  assert.match(origin, /^all from add_variable/);
  assert.match(await text(page, "#advice"), /Clean: dead-builtin/);
  assert.match(await text(page, "#not-checked"), /sparse-slab/);
  assert.match(await text(page, "#lines"), /^IR MEM: .* 6500 0 6500$/m);
});

await testPage("keeps hostile names as text", profile, [], async () => {
  for (const title of await texts(page, ".tabs button")) {
    await click(page, ".tabs button", title);
    assert.deepEqual(await texts(page, "img, a[href^=javascript]"), []);
  }
  await click(page, ".list code", HOSTILE);
  await page.reload();
  await untilShown(page);
  assert.equal(await text(page, "#filters"), `type: ${HOSTILE}`);
  assert.equal(await page.evaluate("window.pwned"), undefined);
  assert.equal((await page.$$("script")).length, 2);
  assert.ok((await page.title()).includes(HOSTILE));
  assert.ok((await texts(page, "#not-checked li")).includes(HOSTILE));
});

await testPage("sorts the type table", profile, [], async () => {
  assert.deepEqual(await texts(page, "#table td.name"), ["ir_variable", HOSTILE, "untyped"]);
  await click(page, "#table th button", "count");
  assert.deepEqual(await texts(page, "#table td.count"), ["20", "10", "1"]);
  await press("Enter");
  assert.deepEqual(await texts(page, "#table td.name"), ["untyped", "ir_variable", HOSTILE]);
});

await testPage("folds no column's largest rows", busyProfile(), [], async () => {
  await click(page, ".tabs button", "Busiest functions");
  await click(page, "#table th button", "allocated");
  const names = await texts(page, "#table td.name");
  assert.deepEqual([names[0], names[19], names[names.length - 1]], ["f400", "f381", "100 more"]);
  assert.match(await text(page, "#table-notes"), /none of the 20 largest/);
});

await testPage("zooms and searches the flame graph", profile, [], async () => {
  assert.equal(await boxPercent("read_source"), 5);
  await page.type("#search", "^(ir_variable|add_var.*|read_source)$");
  assert.equal(await text(page, "#search-result"), "Matches: 7.0 kB, 70.0%, 11 objects");
  assert.deepEqual(await texts(page, ".match"), ["ir_variable", "add_variable", "read_source"]);
  await page.type("#search", "(");
  assert.equal(await text(page, "#search-result"), "Matches: 0 B, 0.0%");

  await click(page, ".sheet div", "read_source");
  assert.equal(await boxPercent("read_source"), 100);
  await click(page, ".sheet div", "all");
  assert.equal(await boxPercent("ir_variable"), 65);
});

const overloads = massif([[[700, "clone(ir_if*) (a.c:1)"], [300, "clone(ir_variable*) (a.c:2)"]]]);
await testPage("keeps overloads apart", overloads, [], async () => {
  await click(page, ".tabs button", "From main");
  assert.deepEqual(await texts(page, ".sheet div"), ["all", "clone", "clone"]);
  await page.type("#search", "ir_variable");
  assert.equal(await text(page, "#search-result"), "Matches: 300 B, 30.0%");
});

await testPage("keeps the view in the address", ledger, [], async () => {
  const parts = "#table td, #filters, #selected, .sheet div, #search-result, #legend, " +
    "[aria-pressed=true]";
  const first = await texts(page, parts);
  await click(page, ".tabs button", "Allocating functions");
  await click(page, "#table th button", "live");
  await page.select("#heap", "peak");
  await click(page, ".list code", "ir_variable");
  await click(page, ".sheet div", "load_level");
  await page.type("#search", "declare");
  const last = await texts(page, parts);
  assert.notDeepEqual(last, first);
  assert.equal(await text(page, "#selected"), "40.0 kB, 26.7%, 40 objects");

  await page.setViewport({ width: 900, height: 700 });
  await settle(page);
  assert.deepEqual(await texts(page, parts), last);
  await page.reload();
  await untilShown(page);
  await settle(page);
  assert.deepEqual(await texts(page, parts), last);
  await page.evaluate(() => new Promise((done) => {
    addEventListener("popstate", () => done(0));
    history.go(-5);
  }));
  assert.deepEqual(await texts(page, parts), first);
});

await testPage("works both charts by keyboard", ledger, [], async () => {
  await page.focus("#timeline");
  await press("Home");
  assert.match(await text(page, "#legend p"), /^30.0 kB at 200 allocations, and 0 B to 30.0 kB/);
  await press("ArrowRight", "ArrowRight", "ArrowRight");
  assert.equal(await text(page, "#legend p"), "The peak: 150 kB at 600 allocations");
  await press("+");
  assert.match(await address(), /time=400-800/);
  await press("Enter");
  assert.match(await text(page, "#selected"), /^150 kB/);

  await page.focus("#flame");
  await press("ArrowDown", "ArrowRight");
  assert.equal(await text(page, "#flame-details code"), "ir_variable");
  await press("Enter");
  assert.equal(await boxPercent("ir_variable"), 100);
  await press("Escape");
  assert.equal(await boxPercent("ir_variable"), 27);
});

await testPage("zooms the chart between two snapshots", profile, [], async () => {
  const area = await page.$(".u-over");
  await area?.scrollIntoView();
  const { x = 0, y = 0, width = 0 } = (await area?.boundingBox()) ?? {};
  await page.mouse.move(x + 0.4 * width, y + 50);
  await page.mouse.down();
  await page.mouse.move(x + 0.6 * width, y + 50, { steps: 4 });
  await page.mouse.up();
  await page.mouse.move(x + 0.5 * width, y + 60);
  assert.match(await address(), /time=1(39|40)-16[01]/);
  assert.doesNotMatch(await text(page, "#legend"), /kB/);

  // The topmost band rises all the way, so the axis does not clip it.
  const tops = (await chartTops([170, 178, 189])).filter((top) => top >= 0);
  assert.ok(tops.length > width / 2 && Math.min(...tops) > 5 && tops[20] > tops[tops.length - 20]);
});

const trees = massif([100, 300, 200, 900, 400, 500].map((bytes) => [[bytes, "f (a.c:1)"]]));
await testPage("resets the zoom by a double click or a button", trees, [], async () => {
  await page.focus("#timeline");
  await press("+");
  assert.match(await address(), /time=/);
  const { x = 0, y = 0 } = (await (await page.$(".u-over"))?.boundingBox()) ?? {};
  await page.mouse.click(x + 20, y + 50, { count: 2, delay: 30 });
  assert.doesNotMatch(await address(), /time=|heap=/);
  assert.ok(await page.$("#timeline-reset[hidden]"));

  await page.mouse.click(x + 2, y + 50);
  assert.match(await text(page, "#selected"), /^100 B/);
  await page.focus("#timeline");
  await press("+");
  await page.click("#timeline-reset");
  assert.doesNotMatch(await address(), /time=/);
});

await testPage("sorts the peak's rows by kind", ledger, ["--snapshot", "0"], async () => {
  await click(page, ".tabs button", "At the peak");
  await click(page, "#table th button", "heap");
  await press("Enter");
  const names = await texts(page, "#table td.name");
  assert.deepEqual(names.slice(0, 5), ["by type", "untyped", "ir_variable", "fs_inst", "by pass"]);
});

await testPage("leaves out a filter that a heap cannot follow", ledger, [], async () => {
  await page.select("#heap", "0");
  await click(page, ".list code", "shaders");
  await page.select("#heap", "peak");
  assert.match(await text(page, "#selected"), /^150 kB/);
  assert.match(await text(page, "#filters"), /owner: shaders not applied/);
});

const deleted = ledger.replace(/"rows":\[\[2,1,1,1,/, '"rows":[[2,1,1,0,');
await testPage("says that a shader leads to a whole compile", deleted, [], async () => {
  await click(page, ".tabs button", "Shaders");
  await click(page, "#table .link", "see all of compile 2");
  assert.match(await text(page, "#selected"), /^85.0 kB/);
});

await testPage("keeps the keyboard in a list that it narrows", profile, [], async () => {
  await page.focus(".list button");
  await press("Enter");
  assert.ok(await page.$("#breakdown:focus-within"));
  await page.focus("#filters button");
  await press("Enter");
  assert.ok(await page.$("#breakdown:focus-within"));
});

await testPage("keeps the scroll position", sample, [], async () => {
  const top = () => page.$eval("#breakdown", (it) => Math.round(it.getBoundingClientRect().top));
  await page.setViewport({ width: 1280, height: 400 });
  await page.$eval("#breakdown", (it) => scrollBy(0, it.getBoundingClientRect().top + 40));
  await page.waitForFunction(() => location.hash.includes("at=breakdown"));
  const link = await address();
  await page.goto("about:blank");
  await page.setViewport({ width: 800, height: 400 });
  await page.goto(link);
  await untilShown(page);
  assert.equal(await top(), -40);
});

const names = massif([[
  [700, "std::vector<int, std::allocator<int> >::push_back(int const&) (a.c:1)"],
  [200, "operator+(x*) (a.c:2)"], [90, "f2 (a.c:3)"], [10, "d (a.c:4)"],
]]);
await testPage("searches as --focus does", names, [], async () => {
  await click(page, ".tabs button", "Allocating functions");
  const [copied] = await texts(page, "#table td.name");
  for (const [pattern, bytes] of /** @type {[string, number][]} */ ([
    [copied, 700], ["push_back(int const&)", 700], ["operator+(", 200], ["^f[[:digit:]]$", 90],
    ["^\\d", 10], ["\\<f2\\>", 90], ["^[]d]$", 10], ["^dx+?$", 10], ["^dx{,2}$", 10],
  ])) {
    await page.$eval("#search", (box, value) => {
      Object.assign(box, { value }).dispatchEvent(new Event("input"));
    }, pattern);
    assert.match(await text(page, "#search-result"), new RegExp(`^Matches: ${bytes} B`), pattern);
    const command = ["--format", "json", "--focus", pattern, "-"];
    const report = execFileSync(process.env.IRMEM_REPORT ?? "", command, { input: names });
    assert.equal(JSON.parse(String(report)).focus.bytes, bytes, pattern);
  }
});

const hidden = massif([[[900, "f (a.c:1)"]]]).replace(/n1: 900 root\n.*\n/, `n2: 900 root
 n2: 800 0x1: f (a.c:1)
  n0: 500 0x2: g (a.c:2)
  n0: 300 in 3 places, all below massif's threshold (1.00%)
 n0: 100 in 2 places, all below massif's threshold (1.00%)
`);
await testPage("opens what is below the threshold with the row's bytes", hidden, [], async () => {
  await click(page, ".tabs button", "All functions");
  assert.match(await text(page, "#table tbody"), /threshold\]100 B/);
  await click(page, "#table .link", "[below Massif's threshold]");
  assert.match(await text(page, "#selected"), /^100 B/);
});

const dip = massif([[[900, "f (a.c:1)"]], 10, [[900, "f (a.c:1)"]]]);
await testPage("draws no band above a Massif file's heap", dip, [], async () => {
  const tops = await chartTops([170, 178, 189]);
  assert.ok(tops.some((top) => top >= 0));
  assert.deepEqual(new Set(tops.slice(tops.length * 0.4, tops.length * 0.6)), new Set([-1]));
});

await testPage("opens a finding down to its callers", sample, [], async () => {
  const rules = await texts(page, ".finding .head strong");
  const card = (await page.$$(".finding:not(.headings)"))[rules.indexOf("duplicate-ir")];
  await (await card.$(".opener"))?.click();
  assert.deepEqual((await texts(page, ".parts:not([hidden]) th")).slice(0, 2), ["count", "heap"]);
  assert.deepEqual(await texts(page, ".parts .open"), []);
  await click(page, ".parts:not([hidden]) .opener", "aaline_create_fs_state");
  assert.match(await text(page, ".parts .open"), /_mesa_glsl_link_shader/);

  await (await card.$(".actions .link:last-child"))?.click();
  const saving = await card.$eval(".saving strong", (strong) => strong.textContent);
  assert.ok((await text(page, "#selected")).startsWith(`${saving}, 100.0%`));
  assert.equal(await boxPercent("aaline_create_fs_state"), 100);
});

await testPage("sorts nested rows within their parents", sample, [], async () => {
  await click(page, ".tabs button", "Passes (inferred)");
  await click(page, "#table th button", "allocations");
  const names = (await texts(page, "#table td.name")).filter((name) => !name.includes(" "));
  const order = ["link", "nir_opt_algebraic", "nir_shader_clone", "compile", "_mesa_ast_to_hir"];
  assert.deepEqual(names, order);
});

await testPage("says what a focus does not narrow", sample, ["--focus", "generator"], async () => {
  assert.match(await text(page, "#advice h2"), /whole heap/);
  assert.ok(await page.$("#timeline-scope:not([hidden])"));
  await click(page, ".tabs button", "Shaders");
  assert.match(await text(page, "#table-notes"), /focus does not narrow/);
});

/** @param {string} place */
async function linkTo(place) {
  const links = await page.$$eval("#table .source .source", (found) => (
    found.map((link) => [link.textContent, link.getAttribute("href")])
  ));
  return Object.fromEntries(links)[place];
}

await testPage("links to the source", profile, [], async () => {
  await click(page, ".tabs button", "Allocating functions");
  assert.equal(await linkTo("read.c:12"), "file:///home/a%20b/read.c#L12");
  assert.match(
    await linkTo("builtin_variables.cpp:439:3"),
    /\/blob\/mesa-22\.3\.6\/src\/compiler\/glsl\/builtin_variables\.cpp#L439$/,
  );
  await page.select("#source-target", "vscode");
  assert.equal(await linkTo("read.c:12"), "vscode://file/home/a%20b/read.c:12");
});

const builtFiles = [
  "../src/compiler/nir/nir.c", "../src/nouveau/compiler/nak_nir.c", "../src/vulkan/util/../a.c",
  "src/compiler/nir/nir_intrinsics.c", "/usr/include/c++/12/src/util/b.h",
];
for (const folder of ["", "/home/me/mesa/build/"]) {
  const paths = builtFiles.map((file) => (file.startsWith("/") ? file : folder + file));
  const built = massif([paths.map((path, i) => [100 - i, `f${i} (${path}:1)`])]);
  await testPage(`links only to Mesa's own files, from "${folder}"`, built, [], async () => {
    await page.select("#source-target", "mesa");
    await click(page, ".tabs button", "Allocating functions");
    const links = await page.$$eval("#table a[href^=https]", (all) => all.map((a) => a.href));
    assert.deepEqual(links.map((link) => link.replace(/.*blob.main/, "")), [
      "/src/compiler/nir/nir.c#L1", "/src/nouveau/compiler/nak_nir.c#L1", "/src/vulkan/a.c#L1",
    ]);
  });
}

for (const [compiler, revision] of [
  ['"Mesa 25.0.0-rc2"', "mesa-25.0.0-rc2"],
  ['"Mesa 24.1.0-devel"', "main"],
  ['"Mesa 24.1.0-devel","compiler_commit":"9820c4b"', "9820c4b"],
]) {
  const fromGit = profile.replaceAll('"Mesa 22.3.6"', compiler);
  await testPage(`links ${compiler} to ${revision}`, fromGit, [], async () => {
    await click(page, ".tabs button", "Allocating functions");
    assert.ok((await linkTo("builtin_variables.cpp:439:3")).includes(`/blob/${revision}/src/`));
  });
}

writeFileSync("base.irmem", smallProfile(9000).replace('"allocations":100', '"allocations":150'));
await testPage("opens a diff with its changes", profile, ["--diff", "base.irmem"], async () => {
  assert.equal((await texts(page, "#figures strong"))[0], "-2.5 kB");
  assert.match((await texts(page, "section h2, [aria-pressed=true]")).join(), /^Totals,Changes/);
  await click(page, ".tabs button", "By type");
  const row = ["ir_variable", "9.0 kB", "6.5 kB", "-2.5 kB", "-27.8%", "0"];
  assert.deepEqual(await texts(page, "#table td"), row);
  await (await find(page, ".sheet div", "add_variable")).hover();
  assert.match(await text(page, "#flame-details"), /-2\.5 kB, from 9\.0 kB to 6\.5 kB/);

  assert.match(await text(page, "#legend p"), /^After.* 10.0 kB at 200 .*\nBefore.* 12.5 kB/);
  await page.focus("#timeline");
  await press("Home");
  assert.match(await text(page, "#legend p"), /^After.* 4.5 kB at 100 .*\nBefore.* no point here/);
});

await testPage("warns that two runs differ", sample, ["--diff", "base.irmem"], async () => {
  assert.match(await text(page, "#warnings"), /The runs differ/);
});

const cut = profile.slice(0, profile.indexOf('{"record":"end"'));
await testPage("says at the top what is missing", cut, [], async () => {
  assert.match(await text(page, "#warnings"), /is incomplete.*driver.so, which has no symbols/);
});

await testPage("claims nothing of a file with no tree", massif([9]), [], async () => {
  assert.match(await text(page, "#advice"), /No rule could be checked/);
  assert.match(await text(page, "#not-checked"), /no tree/);
});

await testPage("folds a large profile, and says so", wideMassif(6000), [], async (file) => {
  assert.ok(statSync(file).size < 5e6);
  await page.type("#search", "af1");
  assert.match(await text(page, "#search-result"), /at least/);
  assert.match(await text(page, "#selected"), /^6,\d+ MB, 100.0%/);
  await click(page, ".tabs button", "All functions");
  assert.match(await text(page, "#table tbody tr:last-child"), /^17,\d+ more/);
});

await testPage("fits a window of 390 px", sample, [], async () => {
  await page.setViewport({ width: 390, height: 800 });
  await page.click(".opener");
  for (const title of await texts(page, "#table-tabs button")) {
    await click(page, ".tabs button", title);
    await settle(page);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 390), title);
  }
  await click(page, ".tabs button", "Allocating functions");
  const brokenWords = await page.$$eval("#table td.name span", (spans) => (
    spans.flatMap((span) => [...span.childNodes]).filter((word) => {
      const range = document.createRange();
      range.selectNode(word);
      return /^\w+$/.test(word.textContent ?? "") && range.getClientRects().length > 1;
    }).map((word) => word.textContent)
  ));
  assert.deepEqual(brokenWords, []);
});

writeFileSync("base.jsonl", ledger);
const hurt = ledger.replace("85000,0,600", "95000,0,600")
  .replace("[3,2,70,60000],[1,2,30", "[3,2,70,70000],[1,2,30")
  .replaceAll('"water"', JSON.stringify(HOSTILE));
await testPage("plots the compiles of a diff", hurt, ["--diff", "base.jsonl"], async () => {
  assert.equal(await text(page, "#compiles .controls strong"), "0 helped, 1 HURT");
  const height = await page.$eval("#compiles .hurt", (dot) => Number(dot.getAttribute("cy")));
  assert.ok(height < await page.$eval("#compiles .same", (dot) => Number(dot.getAttribute("cy"))));
  await page.click("#compiles circle.hurt");
  assert.ok((await text(page, "#compiles h3")).includes(HOSTILE));
  assert.deepEqual((await texts(page, "#compiles td")).slice(0, 5),
    ["peak bytes", "85.0 kB", "95.0 kB", "+10.0 kB", "HURT"]);
  await click(page, "#compiles button", "Break its peak down");
  assert.match(await address(), /compile=1&heap=compile-2/);
  assert.match(await text(page, "#lists"), /fs_inst\+10\.0 kB/);
  await click(page, "#compiles .tabs button", "kept bytes");
  assert.deepEqual(await texts(page, "#compiles circle.hurt"), []);
});
await browser.close();

await test("follows a dark colour scheme", async () => {
  const dark = await launch(true);
  const tab = await dark.newPage();
  await visit(tab, "0.html", async () => {
    const { color, backgroundColor } = await tab.$eval("section", (section) => {
      const { color, backgroundColor } = getComputedStyle(section);
      return { color, backgroundColor };
    });
    assert.deepEqual([color, backgroundColor], ["rgb(227, 231, 237)", "rgb(30, 36, 44)"]);
  }).finally(() => dark.close());
});
