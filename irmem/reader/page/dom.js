/**
 * A new element. Strings become text, never markup, and absent children are left out.
 *
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string | undefined)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child !== undefined));
  return made;
}

/** @param {string} id of an element in page.html */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} className
 * @param {() => void} act
 * @param {(Node | string | undefined)[]} children
 */
export function button(className, act, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", act);
  return made;
}

/**
 * Replaces what `holder` holds. If the keyboard was on one of its buttons, it stays at that place,
 * or on its section if no button is left.
 *
 * @param {HTMLElement} holder
 * @param {(Node | string)[]} children
 */
export function refill(holder, ...children) {
  const buttons = () => [...holder.querySelectorAll("button")].filter(({ disabled }) => !disabled);
  const place = buttons().findIndex((other) => other === document.activeElement);
  holder.replaceChildren(...children);
  if (place < 0) return;
  const next = buttons()[place] ?? buttons().pop() ?? holder.closest("section");
  next?.focus({ preventScroll: true });
}

/**
 * A name that wraps between its words: after an underscore, a scope or a bracket.
 *
 * @param {string} text
 */
export function wrapping(text) {
  const words = text.split(/(?<=[^_]_|::|[<(,/])/);
  return element("span", "", ...words.flatMap((word) => [element("wbr", ""), word]).slice(1));
}

/**
 * A row of buttons, of which one is pressed.
 *
 * @template {{title: string}} Choice
 * @param {Choice[]} choices
 * @param {Choice} pressed
 * @param {(choice: Choice) => void} choose
 */
export function tabs(choices, pressed, choose) {
  return choices.map((choice) => {
    const tab = button("", () => choose(choice), choice.title);
    tab.setAttribute("aria-pressed", String(choice === pressed));
    return tab;
  });
}

/**
 * Calls `resize` whenever the element's width has changed.
 *
 * @param {HTMLElement} watched
 * @param {() => void} resize
 */
export function onResize(watched, resize) {
  let width = watched.clientWidth;
  new ResizeObserver(() => {
    if (width !== watched.clientWidth) requestAnimationFrame(resize);
    width = watched.clientWidth;
  }).observe(watched);
}
