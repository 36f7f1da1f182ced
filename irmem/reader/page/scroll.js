// Keeps the scroll position in the address, as a section and a distance into it. The browser cannot
// restore it, because the page is still empty when it has loaded.
import { choose, chosen } from "./view.js";

const REST_MILLISECONDS = 100;

function remember() {
  const passed = [...document.querySelectorAll("section:not([hidden])")]
    .map((section) => ({ id: section.id, top: Math.round(section.getBoundingClientRect().top) }))
    .filter(({ top }) => top <= 0);
  const { id, top } = passed.pop() ?? { id: "", top: -Math.round(scrollY) };
  choose({ at: id || top ? `${id}_${-top}` : "" }, true);
}

function restore() {
  const [id, distance] = chosen("at").split("_");
  const top = document.getElementById(id)?.getBoundingClientRect().top ?? -scrollY;
  scrollBy(0, top + (Number(distance) || 0));
}

/** For when every section has been drawn. */
export function keepScrollPosition() {
  let timer = 0;
  history.scrollRestoration = "manual";
  restore();
  addEventListener("popstate", restore);
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = window.setTimeout(remember, REST_MILLISECONDS);
  });
}
