// The findings: what to change, what holds the memory, and where it was allocated.
import { page } from "./data.js";
import { byId, element } from "./dom.js";
import { sourceLink } from "./source.js";
import { number, size } from "./words.js";

/** @param {string[]} path */
function holdingPath(path) {
  return element("div", "path", ...path.map((step) => element("span", "", step)));
}

/** @param {import("./data.js").Frame[]} stack */
function stackList(stack) {
  const items = stack.map((frame) => {
    const name = Object.assign(element("code", "", frame.name), { title: frame.full ?? "" });
    return element("li", "", name, " ", sourceLink(frame.source));
  });
  return element("ol", "stack", ...items);
}

/** @param {import("./data.js").Part} part */
function partRow(part) {
  const label = element("code", "", part.label);
  const what = part.stack?.length
    ? element("details", "", element("summary", "", label), stackList(part.stack))
    : element("div", "", label, part.path?.length ? holdingPath(part.path) : undefined);
  return element(
    "tr", "",
    element("td", "size", size(part.bytes)),
    element("td", "count", part.count ? number(part.count) : ""),
    element("td", "name", what),
  );
}

/**
 * @param {string} title
 * @param {import("./data.js").Part[]} parts
 */
function partList(title, parts) {
  if (parts.length === 0) return undefined;
  return element("div", "", element("h3", "", title), element("table", "", ...parts.map(partRow)));
}

/** @param {import("./data.js").Advice} advice */
function card(advice) {
  const resident = advice.resident_bytes;
  const path = advice.names[0]?.path;
  const summary = element(
    "summary", "",
    element(
      "div", "saving",
      element("strong", "", size(advice.bytes)),
      resident === undefined ? undefined : element("small", "", `${size(resident)} resident`),
    ),
    element(
      "div", "what",
      element(
        "div", "head",
        element("strong", "", advice.rule),
        element("span", "badge", advice.severity),
        element("span", "badge plain", `fix: ${advice.fixer}`),
        advice.summary,
      ),
      element("p", "", advice.sentences.join(" ")),
      path && path.length > 1 ? holdingPath(path) : undefined,
    ),
  );
  return element(
    "details", `finding ${advice.severity}`,
    summary,
    element(
      "div", "parts",
      partList("What it is", advice.names),
      partList("Where it was allocated", advice.sites),
    ),
  );
}

export function showAdvice() {
  const section = byId("advice");
  section.append(...page.advice.map(card));
  if (page.clean) section.append(element("p", "remark", `Clean: ${page.clean}.`));
  if (page.advice.length === 0 && !page.clean) {
    section.append(element("p", "remark", "No rule could be checked, for the reasons below."));
  }
}
