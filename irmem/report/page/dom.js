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
 * Fills `holder` with a row of buttons, of which one is pressed, and chooses the first.
 *
 * @template {{title: string}} Choice
 * @param {HTMLElement} holder
 * @param {Choice[]} choices
 * @param {(choice: Choice) => void} choose
 */
export function showTabs(holder, choices, choose) {
  const buttons = choices.map((choice) => {
    const button = element("button", "", choice.title);
    button.addEventListener("click", () => {
      for (const other of buttons) other.setAttribute("aria-pressed", String(other === button));
      choose(choice);
    });
    return button;
  });
  holder.append(...buttons);
  buttons[0]?.click();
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
