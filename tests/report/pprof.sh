#!/bin/bash
# --format pprof, as pprof itself reads it.
# shellcheck source=tests/report/lib.sh
. "$(dirname "$0")/lib.sh"

pprof() {
   go tool pprof "$@" 2>pprof.err
   expect_equal "what pprof complains of" "$(cat pprof.err)" ""
}

# total METRIC [OPTION]...: of what pprof's options select in out.pprof.
total() {
   pprof -top -nodefraction=0 -unit=B -sample_index="$1" "${@:2}" out.pprof |
      sed -nE 's/^Showing nodes accounting for ([0-9]+).*/\1/p'
}

export_or_skip() {
   command -v go >/dev/null || skip "pprof, which comes with Go, is not installed"
   irmem-report --format pprof -o out.pprof "$@"
}

test_a_real_run_has_the_figures_of_the_json() {
   "$root/scripts/with-display" irmem-run -o game.irmem \
      glretrace -b "$("$root/scripts/workload" piglit-20)" >log 2>&1
   export_or_skip game.irmem
   expect_json .snapshot.heap_bytes "$(total inuse_space)" game.irmem
   expect_json '[.types[].count] | add' "$(total inuse_objects)" game.irmem
   expect_json .allocated_bytes "$(total alloc_space)" game.irmem
   expect_json .allocations "$(total alloc_objects)" game.irmem
   expect_json '.types[] | select(.type == "ir_variable").total_bytes' \
      "$(total inuse_space '-tagfocus=type=^ir_variable$')" game.irmem
}

test_functions_and_shaders() {
   export_or_skip "$sample"
   pprof -top -nodefraction=0 -unit=B out.pprof |
      awk '$1 ~ /^[1-9][0-9]*B$/ { print $1 + 0 }' | sort -n >flat
   expect_json '[.functions[].bytes | select(. > 0)] | sort | join(" ")' "$(xargs <flat)" "$sample"
   expect_json '.tree.children[] | select(.label == "shader 2 (vertex)").bytes' \
      "$(total inuse_space '-tagfocus=shader=^shader.2.')" --by shader "$sample"
   pprof -traces -lines out.pprof >traces
   expect_line traces 'generator::declare src/glsl/builtins.cpp:40 \(inline\)'
}

test_massif_and_focus() {
   irmem-report --format massif -o massif.out "$sample"
   export_or_skip --focus generator massif.out
   expect_json .focus.bytes "$(total inuse_space)" --focus generator massif.out
   pprof -raw out.pprof >raw
   expect_no_line raw 'inuse_objects|alloc_space'
}

test_a_metric_is_its_only_value() {
   export_or_skip --metric temporary "$samples/ledger-v2.jsonl"
   pprof -raw out.pprof >raw
   expect_line raw '^temporary_objects/count'
   expect_no_line raw 'inuse_'
}

test_refusals() {
   expect_refusal 'diff_base' --format pprof --diff "$sample" "$sample"
   script -qec "irmem-report --format pprof $sample" /dev/null >terminal || true
   expect_line terminal 'is binary'
}

run_test "$@"
