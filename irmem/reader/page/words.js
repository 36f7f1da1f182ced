// Numbers as the text report spells them.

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
  const units = ["B", "kB", "MB", "GB"];
  let unit = 0;
  let value = bytes;
  // Megabytes run to four digits, since that is where compilers' heaps are.
  for (; unit + 1 < units.length && value >= (unit === 2 ? 9999.5 : 999.5); unit++) value /= 1000;
  const digits = unit > 0 && value < 99.95 ? value.toFixed(1) : number(Math.round(value));
  return `${digits} ${units[unit]}`;
}

/**
 * @param {number} amount
 * @param {(amount: number) => string} spell
 */
export function change(amount, spell) {
  return amount === 0 ? "0" : (amount > 0 ? "+" : "-") + spell(Math.abs(amount));
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function share(part, whole) {
  return `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
}

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
