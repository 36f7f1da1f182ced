// Opens pages in the headless browser that $BROWSER names, and says what is on them.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

import puppeteer from "puppeteer-core";

/** @typedef {import("puppeteer-core").Page} Page */

const executablePath = process.env.BROWSER ?? "";
export const isFirefox = executablePath.includes("firefox");

/** @param {boolean} isDark */
export function launch(isDark = false) {
  const chromiumOptions = [
    "--disable-gpu", "--disable-quic", "--disable-component-update",
    ...(isDark ? ["--blink-settings=preferredColorScheme=0"] : []),
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
  return puppeteer.launch({
    browser: isFirefox ? "firefox" : "chrome",
    executablePath,
    args: isFirefox ? [] : chromiumOptions,
    extraPrefsFirefox: { "layout.css.prefers-color-scheme.content-override": isDark ? 0 : 1 },
    // The machine that runs the tests may be slow, and no test is timed.
    timeout: 0,
  });
}

/**
 * The page unpacks its rows after it has loaded.
 *
 * @param {Page} page
 */
export async function untilShown(page) {
  await page.waitForSelector("#flame *");
}

/**
 * Also shows that the page raises no error and asks for nothing but itself.
 *
 * @param {Page} page
 * @param {string} file
 * @param {() => Promise<void>} use
 */
export async function visit(page, file, use) {
  const url = pathToFileURL(file).href;
  /** @type {string[]} */
  const problems = [];
  for (const event of /** @type {const} */ (["pageerror", "console", "request"])) page.off(event);
  page.on("pageerror", (error) => problems.push(String(error)));
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => {
    // Firefox's own controls load a font from a data: address.
    if (![url, "data:"].some((own) => request.url().startsWith(own))) problems.push(request.url());
  });
  await page.goto(url);
  await untilShown(page);
  assert.deepEqual(problems, []);
  await use();
  assert.deepEqual(problems, []);
}

/**
 * @param {Page} page
 * @param {string} selector
 */
export function texts(page, selector) {
  return page.$$eval(selector, (found) => found.map((element) => element.textContent ?? ""));
}

/**
 * @param {Page} page
 * @param {string} selector
 */
export async function text(page, selector) {
  return (await texts(page, selector)).join("\n");
}

/**
 * The first element that has just that text.
 *
 * @param {Page} page
 * @param {string} selector
 * @param {string} content
 */
export async function find(page, selector, content) {
  const all = await texts(page, selector);
  assert.ok(all.includes(content), `no ${selector} is "${content}", of ${all.slice(0, 20)}`);
  return (await page.$$(selector))[all.indexOf(content)];
}

/**
 * @param {Page} page
 * @param {string} selector
 * @param {string} content
 */
export async function click(page, selector, content) {
  await (await find(page, selector, content)).click();
}

/**
 * Waits until the charts have been drawn again.
 *
 * @param {Page} page
 */
export async function settle(page) {
  for (let i = 0; i < 3; i++) await page.evaluate(() => new Promise(requestAnimationFrame));
}
