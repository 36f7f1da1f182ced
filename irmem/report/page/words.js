// Numbers as the text report spells them.
import { page } from "./data.js";

/** @param {number} value */
export function number(value) {
  return value.toLocaleString("en-US");
}

/** @param {number} value */
export function shortNumber(value) {
  const text = value.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 4 });
  return text.replace("B", "G"); // a billion, which would be read as bytes
}

/** @param {number} bytes */
export function size(bytes) {
  if (page.counts_blocks) return `${number(bytes)} blocks`;
  const units = ["B", "kB", "MB", "GB"];
  let unit = 0;
  let value = bytes;
  // Megabytes run to four digits, since that is where compilers' heaps are.
  for (; unit + 1 < units.length && value >= (unit === 2 ? 9999.5 : 999.5); unit++) value /= 1000;
  const digits = unit > 0 && value < 99.95 ? value.toFixed(1) : number(Math.round(value));
  return `${digits} ${units[unit]}`;
}

/** @param {number} bytes */
export function change(bytes) {
  return bytes === 0 ? "0" : (bytes > 0 ? "+" : "-") + size(Math.abs(bytes));
}

/** @param {number} bytes */
export function share(bytes) {
  return `${(page.bytes ? (100 * bytes) / page.bytes : 0).toFixed(1)}%`;
}
