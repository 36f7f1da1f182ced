// A type has one colour, in the chart, the table and the flame graph.
import { page } from "./data.js";

const PALETTE = [
  "#6f9fd8", "#f2a65a", "#6cc0a0", "#c792c9", "#e6cb5c",
  "#e88c8c", "#6ec3d4", "#a5c46b", "#b39c86", "#9b9be0",
];

export const GREY = "#c9ced6";
export const GROWN = "#ee8f86";
export const SHRUNK = "#7cc79b";

/** @type {Map<string, string>} */
const assigned = new Map([["untyped", "#aab2bd"], ["other types", "#8a94a355"]]);
let used = 0;

/** @param {string} name */
export function colourOf(name) {
  const colour = assigned.get(name) ?? PALETTE[used++ % PALETTE.length];
  assigned.set(name, colour);
  return colour;
}

// The chart's types go first, so that no two of them share a colour.
for (const type of page.timeline?.types ?? []) colourOf(type);

/**
 * @param {string} colour as "#rrggbb"
 * @param {number} amount from 0, unchanged, to 1, white
 */
export function lighten(colour, amount) {
  const channels = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return `rgb(${channels.map((value) => Math.round(value + (255 - value) * amount)).join(",")})`;
}
