// What report/html_*.c puts into the page. Sentences come ready-made, so that they are the same as
// in the text report. All of it is untrusted text, and is never parsed as markup.

/**
 * @typedef {object} Frame
 * @property {string} name short
 * @property {string} [full] with its parameters, if that differs
 * @property {string} [source] "file:line:column" as far as known, or "in libfoo.so"
 *
 * @typedef {object} Part A finding's objects that have one name, or come from one site.
 * @property {string} label
 * @property {number} count
 * @property {number} bytes
 * @property {string[]} [path] from an example to the owner that holds it
 * @property {Frame[]} [stack] innermost first
 *
 * @typedef {object} Advice
 * @property {string} rule
 * @property {string} severity
 * @property {string} fixer
 * @property {string} summary
 * @property {string[]} sentences
 * @property {number} bytes
 * @property {number} [resident_bytes]
 * @property {Part[]} names
 * @property {Part[]} sites
 *
 * @typedef {"name" | "text" | "source" | "count" | "size" | "share" | "change"} ColumnKind
 * @typedef {string | number | null} Cell
 *
 * @typedef {object} Table
 * @property {string} title
 * @property {[string, ColumnKind][]} columns
 * @property {Cell[][]} rows
 * @property {string} [remainder] what was left out
 *
 * @typedef {object} Curve
 * @property {number[]} times ascending
 * @property {number[]} heap
 *
 * @typedef {object} Timeline
 * @property {string} unit
 * @property {Curve} run
 * @property {Curve} [base]
 * @property {number} selected the point that the rest of the page is about
 * @property {{label: string, bytes: (number | null)[]}[]} types null where a snapshot has no tree
 *
 * @typedef {Frame & {kind: string}} Label kind is a key of --by, "root" or "remainder"
 * @typedef {[number, number, number, number, PackedNodes]} PackedNode
 *    label, bytes, count, bytes in the base, children
 * @typedef {{[index: number]: PackedNode, length: number}} PackedNodes
 *
 * @typedef {object} Graph
 * @property {string} title
 * @property {number} threshold in percent; smaller nodes are in remainders
 * @property {Label[]} labels
 * @property {PackedNode} root
 *
 * @typedef {object} Page
 * @property {string} title
 * @property {string} subtitle
 * @property {string} [compiler]
 * @property {string} [compiler_commit]
 * @property {boolean} is_diff
 * @property {boolean} counts_blocks sizes are numbers of blocks
 * @property {number} bytes what shares are shares of
 * @property {string[]} warnings
 * @property {[string, string, string][]} figures label, value and remark
 * @property {string[]} lines "IR MEM: ..."
 * @property {Advice[]} advice
 * @property {string} [clean] the rules that found nothing
 * @property {string[]} not_checked
 * @property {Timeline} [timeline]
 * @property {Table[]} tables
 * @property {Graph[]} graphs
 */

/** @type {Page} */
export const page = JSON.parse(document.getElementById("data")?.textContent ?? "");
