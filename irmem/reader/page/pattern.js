// The search's patterns, which are those of --focus: see reader/model/focus.c.

/** @type {Record<string, string | undefined>} */
const CLASSES = {
  alnum: "0-9A-Za-z", alpha: "A-Za-z", blank: " \\t", cntrl: "\\0-\\x1f\\x7f", digit: "0-9",
  graph: "!-~", lower: "a-z", print: " -~", punct: "!-/:-@\\[-`{-~", space: "\\s", upper: "A-Z",
  xdigit: "0-9A-Fa-f",
};

/** @type {Record<string, string | undefined>} what glibc makes of a backslash before these */
const ESCAPES = { "<": "\\b(?=\\w)", ">": "\\b(?<=\\w)", "`": "^", "'": "$" };

/** A bracket expression, an escape, a run of repetitions, or any other character. */
const TOKEN = /\[(\^?)(\]?(?:\[:\w+:\]|[^\]])*)\]|\\(.)|((?:[*+?]|\{\d*,?\d*\})+)|./gs;

/**
 * Inside brackets, POSIX gives a backslash no meaning.
 *
 * @param {string} members
 */
function translateBrackets(members) {
  return members.replace(/\[:(\w+):\]|[\\\][]/g, (all, name) => CLASSES[name] ?? `\\${all}`);
}

/**
 * JavaScript's form of a POSIX extended regular expression, or undefined if the text is none.
 *
 * @param {string} text
 */
function translate(text) {
  const source = text.replace(TOKEN, (all, negation, members, escaped, repeats) => {
    if (members !== undefined) return `[${negation}${translateBrackets(members)}]`;
    if (escaped) return ESCAPES[escaped] ?? (/[wWsSbB1-9\W]/.test(escaped) ? all : escaped);
    // In POSIX, "a+?" is "(a+)?", and not a lazy repetition.
    if (repeats) return /^[*+?]{2,}$/.test(repeats) ? (/^(.)\1+$/.exec(repeats)?.[1] ?? "*") :
      repeats.replace("{,", "{0,");
    return all;
  });
  try {
    return new RegExp(source);
  } catch {
    return undefined;
  }
}

/**
 * A name matches if the expression does, or if the text stands in it letter for letter, as one
 * that was copied from a table does.
 *
 * @param {string} text
 * @returns {import("./rows.js").Matcher}
 */
export function matcher(text) {
  const expression = translate(text);
  return ({ name, full = name }) => (
    Boolean(expression?.test(full.replace(/ \(inferred\)$/, ""))) ||
    full.includes(text) || name.includes(text)
  );
}
