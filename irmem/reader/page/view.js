// What the reader has chosen lives in the address, so that a link, a reload and Back all work.
// Parts of the page change it, and redraw when the keys that they follow have changed.

/** @typedef {Record<string, string | string[] | undefined>} Change an empty value drops its key */

/** @type {{keys: string[], seen?: string, draw: () => void}[]} */
const followers = [];
let current = new URLSearchParams(location.hash.slice(1));

/** @param {string} key */
export function chosen(key) {
  return current.get(key) ?? "";
}

/** @param {string} key */
export function allChosen(key) {
  return current.getAll(key);
}

/** @param {Change} change */
function changed(change) {
  const next = new URLSearchParams(current);
  for (const [key, value] of Object.entries(change)) {
    next.delete(key);
    for (const item of [value ?? ""].flat()) if (item) next.append(key, item);
  }
  return next;
}

function redraw() {
  for (const follower of followers) {
    const now = JSON.stringify(follower.keys.map(allChosen));
    if (now === follower.seen) continue;
    follower.seen = now;
    follower.draw();
  }
}

/**
 * @param {Change} change
 * @param {boolean} [isSmall] as a typed letter is, so that Back skips it
 */
export function choose(change, isSmall = false) {
  const next = changed(change);
  if (String(next) === String(current)) return;
  current = next;
  try {
    history[isSmall ? "replaceState" : "pushState"](null, "", `#${next}`);
  } catch {
    // Browsers limit how often the address may change. The next change catches up.
  }
  redraw();
}

/**
 * Calls `draw` now, and whenever one of the keys has changed.
 *
 * @param {string[]} keys
 * @param {() => void} draw
 */
export function follow(keys, draw) {
  followers.push({ keys, draw });
  redraw();
}

addEventListener("popstate", () => {
  current = new URLSearchParams(location.hash.slice(1));
  redraw();
});
