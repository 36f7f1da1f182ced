// What reader/emit/html*.c puts into the page. Sentences and the cells of tables come ready-made,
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
 * @typedef {[string, string]} Filter a key of --by, or "function" for any on a stack, and a label
 *
 * @typedef {object} Row
 * @property {Cell[]} cells
 * @property {number} depth it belongs to the last row before it that is less deep
 * @property {string} [style]
 * @property {boolean} [pinned] sorting does not move it
 * @property {string} [source] of the code that it names
 * @property {Sentence[]} [notes]
 * @property {Table} [details]
 * @property {{heap: string, only: Filter[], instead?: string}} [link] to its bytes or, where the
 *    page lacks those, to what `instead` says
 *
 * @typedef {object} Table
 * @property {string} title
 * @property {Column[]} columns
 * @property {Row[]} rows
 * @property {number} [leaders] this many of each column's largest rows are sure not to be folded
 * @property {Sentence[]} [notes]
 *
 * @typedef {{sentences: Sentence[], tables: Table[]}} Section
 *
 * @typedef {object} Point
 * @property {number} time
 * @property {number} heap
 * @property {number} [low] with `high`, the bounds of the heap since the sample before
 * @property {number} [high]
 * @property {number[]} [bands] for each of the timeline's types, if they are known here
 * @property {string} [label] of a snapshot
 * @property {string} [heap_id] if the page can break it down
 * @property {boolean} [is_shown] the page's tables are about it
 * @property {boolean} [is_aside] the line does not pass through it
 *
 * @typedef {{unit: string, types: string[], run: Point[], base?: Point[]}} Timeline
 *
 * @typedef {object} Code one line of a function
 * @property {string} name short
 * @property {string} [full] with its parameters, if that differs
 * @property {string} [source] "file:line:column" as far as known, or "in libfoo.so"
 * @property {boolean} [missing] it stands for frames that are not known
 *
 * @typedef {object} Heap
 * @property {string} id
 * @property {"moment" | "run" | "compile" | "finding"} kind
 * @property {string} title
 * @property {string} [options] that give irmem-report the same rows
 * @property {boolean} is_diff
 * @property {boolean} counts_blocks its sizes are numbers of blocks
 * @property {boolean} has_learned_types
 * @property {number} row_count
 * @property {Record<string, number[] | number>} columns one value for each row, or one for all:
 *    "bytes", "count", "base_bytes", a stack for "site", and a path for each other key of --by.
 *    Stack 0 and path 0 stand for what was folded to keep the page small.
 *
 * @typedef {object} Rows
 * @property {Heap[]} heaps the report's own comes first
 * @property {Code[]} functions
 * @property {number[]} calls pairs of how far back the caller is and a function, after a root
 * @property {[number, number, number][]} stacks the innermost call, how many calls are inside the
 *    allocator, and how many after those are shown
 * @property {number[][]} paths of labels, outermost first
 * @property {string[]} labels
 *
 * @typedef {object} Page
 * @property {string} title
 * @property {string} file
 * @property {string} [compiler]
 * @property {string} [compiler_commit]
 * @property {boolean} is_diff
 * @property {boolean} has_focus
 * @property {string[]} by the keys of --by
 * @property {Record<string, string>} mesa_files each one's path in Mesa's repository
 * @property {Section} head
 * @property {Section} findings
 * @property {Section} totals
 * @property {Section} unchecked
 * @property {Timeline} [timeline]
 * @property {Timeline} [process] whose types are the parts of the process's resident memory
 * @property {import("./compiles.js").Compiles} [compiles] of a diff
 * @property {string} packed_rows compressed by zlib, in base64
 * @property {Rows} rows the same, unpacked
 */

/** @type {Page} */
export const page = JSON.parse(document.getElementById("data")?.textContent ?? "");

const packed = atob(page.packed_rows);
const bytes = new Uint8Array(packed.length).map((_, i) => packed.charCodeAt(i));
const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
page.rows = await new Response(unpacked).json();
