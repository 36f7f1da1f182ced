// Profiles whose figures are known, for the page's tests.
import { createHash } from "node:crypto";

/** Would end the data, run a script and load an image, if any of it were taken for markup. */
export const HOSTILE = "</script><script>window.pwned=1</script><!--<img src=//x onerror=pwned=1>";

/** @param {object[]} records */
function jsonLines(records) {
  return records.map((record) => `${JSON.stringify(record)}\n`).join("");
}

/**
 * @param {number} index
 * @param {number} variableBytes
 */
function snapshot(index, variableBytes) {
  const heap = variableBytes + 3500;
  const amount = { count: 4, bytes: 800, resident_bytes: 800 };
  const path = [HOSTILE, "symbol table", "shader 2"];
  const group = { type: 1, site: 1, name: HOSTILE, ...amount, path };
  return {
    record: "snapshot", index, reason: index ? "exit" : "growth", at_rest: true,
    allocations: 100 * (index + 1), allocated_bytes: heap, peak_heap_bytes: heap,
    heap_bytes: heap, blocks: 31, overhead_bytes: 0, resident_bytes: heap, ralloc_bytes: heap,
    compiler: "Mesa 22.3.6",
    notes: [HOSTILE],
    rows: [[1, 1, 1, 0, 10, variableBytes, 0], [2, 2, 1, 0, 20, 3000, 0], [3, 3, 0, 0, 1, 500, 0]],
    findings: [
      { rule: "unused-builtin", status: "found", ...amount, groups: [group] },
      { rule: "dead-builtin", status: "clean" },
    ],
  };
}

/**
 * Two snapshots. The last has 3,000 bytes of a hostile type, 500 untyped, and the variables.
 *
 * @param {number} variableBytes
 */
export function smallProfile(variableBytes) {
  return jsonLines([
    {
      record: "header", format: "irmem", version: 1, scope: "heap",
      pid: 1, command: [HOSTILE], frame_limit: 256,
    },
    { record: "module", id: 1, path: "/lib/driver.so", build_id: "", base: 0, start: 0, end: 99 },
    { record: "frames", first: 1, rows: [[1, 16], [1, 32], [1, 48], [1, 64]] },
    { record: "stacks", first: 1, rows: [[0, 1], [1, 2], [1, 3], [1, 4]] },
    { record: "sites", first: 1, rows: [[2, 0], [3, 0], [4, 0]] },
    { record: "type", id: 1, name: "ir_variable", kind: "object" },
    { record: "type", id: 2, name: HOSTILE, kind: "object" },
    { record: "type", id: 3, name: "untyped", kind: "untyped" },
    { record: "owner", id: 1, name: HOSTILE },
    snapshot(0, 1000),
    snapshot(1, variableBytes),
    {
      record: "end", complete: true,
      allocations: 200, allocated_bytes: 99000, peak_heap_bytes: variableBytes + 3500,
    },
    {
      record: "symbols",
      rows: [
        [1, [["main", "/home/a b/main.c", 7, 0]]],
        [2, [["add_variable", "../src/compiler/glsl/builtin_variables.cpp", 439, 3]]],
        [3, [[HOSTILE, `javascript:${HOSTILE}`, 1, 0]]],
        [4, [["read_source", "/home/a b/read.c", 12, 0]]],
      ],
    },
  ]);
}

/**
 * A Massif file with `count` stacks, each through three functions of its own with long names that
 * do not compress.
 *
 * @param {number} count
 */
export function wideMassif(count) {
  const lines = [];
  let total = 0;
  for (let i = count; i > 0; i--) {
    const bytes = Math.ceil(1e9 / (count - i + 10));
    for (const [children, start] of [[1, "a"], [1, "b"], [0, "c"]]) {
      const noise = createHash("shake128", { outputLength: 200 }).update(`${start}${i}`);
      lines.push(`n${children}: ${bytes} ${start}f${i}_${noise.digest("base64url")}`);
    }
    total += bytes;
  }
  const counters = `time=0\nmem_heap_B=${total}\nmem_heap_extra_B=0\nmem_stacks_B=0`;
  return `snapshot=0\n${counters}\nheap_tree=peak\nn${count}: ${total} root\n${lines.join("\n")}\n`;
}

/**
 * A Massif file whose snapshots have these heaps. One that is an array has a tree, with a stack for
 * each of its entries.
 *
 * @param {(number | [number, string][])[]} heaps
 */
export function massif(heaps) {
  return `time_unit: i\n${heaps.map((heap, i) => {
    const nodes = typeof heap === "number" ? [] : heap;
    const total = typeof heap === "number" ? heap : heap.reduce((sum, [bytes]) => sum + bytes, 0);
    const lines = nodes.map(([bytes, label]) => ` n0: ${bytes} 0x1: ${label}\n`).join("");
    const tree = lines ? `detailed\nn${nodes.length}: ${total} root\n${lines}` : "empty\n";
    return `snapshot=${i}\ntime=${100 * i}\nmem_heap_B=${total}\nmem_heap_extra_B=0\n` +
      `mem_stacks_B=0\nheap_tree=${tree}`;
  }).join("")}`;
}

/** 400 functions, of which those that keep least are the ones that allocate most often. */
export function busyProfile() {
  const ids = Array.from({ length: 400 }, (_, i) => i + 1);
  const heap = ids.reduce((sum, id) => sum + id, 0);
  return jsonLines([
    { record: "header", format: "irmem", version: 1, scope: "heap", pid: 1, command: ["busy"] },
    { record: "module", id: 1, path: "/lib/driver.so", build_id: "", base: 0, start: 0, end: 999 },
    { record: "frames", first: 1, rows: ids.map((id) => [1, id]) },
    { record: "stacks", first: 1, rows: ids.map((id) => [0, id]) },
    { record: "sites", first: 1, rows: ids.map((id) => [id, 0]) },
    { record: "type", id: 1, name: "untyped", kind: "untyped" },
    {
      record: "snapshot", index: 0, reason: "exit", at_rest: true, allocations: 1,
      allocated_bytes: heap, peak_heap_bytes: heap, heap_bytes: heap, blocks: 400,
      rows: ids.map((id) => [1, id, 0, 0, 1, id, 0]), findings: [],
    },
    { record: "totals", sites: ids.map((id) => [id, 1000 - id, 1000 * id]) },
    { record: "end", complete: true, allocations: 1, allocated_bytes: heap, peak_heap_bytes: heap },
    { record: "symbols", rows: ids.map((id) => [id, [[`f${id}`, "", 0, 0]]]) },
  ]);
}
