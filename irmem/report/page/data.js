// What report/emit/html*.c puts into the page. Sentences and the cells of tables come ready-made,
// so that they are those of the text report. All of it is untrusted, and is never parsed as markup.

/**
 * @typedef {[string, string]} Sentence its style, such as "plain" or "red", and its text
 *
 * @typedef {object} Column
 * @property {string} key in the JSON report's records
 * @property {string} heading
 * @property {"name" | "text" | "source" | "count" | "size" | "change" | "growth" | "share"} type
 *
 * @typedef {[string, (number | string)?]} Cell as it is shown, and its exact figure or full text
 *
 * @typedef {object} Row
 * @property {Cell[]} cells
 * @property {number} depth it belongs to the last row before it that is less deep
 * @property {string} [style]
 * @property {boolean} [pinned] sorting does not move it
 * @property {string} [source] of the code that it names
 * @property {Sentence[]} [notes]
 * @property {Table} [details]
 *
 * @typedef {{title: string, columns: Column[], rows: Row[], notes?: Sentence[]}} Table
 * @typedef {{sentences: Sentence[], tables: Table[]}} Section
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
 * @typedef {object} Label
 * @property {string} kind a key of --by, "root" or "remainder"
 * @property {string} name short
 * @property {string} [full] with its parameters, if that differs
 * @property {string} [source] "file:line:column" as far as known, or "in libfoo.so"
 *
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
 * @property {string} file
 * @property {string} [compiler]
 * @property {string} [compiler_commit]
 * @property {boolean} is_diff
 * @property {boolean} counts_blocks sizes are numbers of blocks
 * @property {number} bytes what shares are shares of
 * @property {Section} head
 * @property {Section} findings
 * @property {Section} totals
 * @property {Section} unchecked
 * @property {Timeline} [timeline]
 * @property {Graph[]} graphs
 */

/** @type {Page} */
export const page = JSON.parse(document.getElementById("data")?.textContent ?? "");
