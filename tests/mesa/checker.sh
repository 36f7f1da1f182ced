#!/usr/bin/env bash
# The recorder and the GLSL IR rules, on the Mesa that the system has.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"
# shellcheck source=tests/mesa/replay.sh
. "$(dirname "$0")/replay.sh"

never_dead='[records("snapshot", "run_findings")[].findings[]
   | select(.rule == "dead-builtin" and .status == "found")] | length'

test_sampled_stacks_equal_libgccs() {
   replay piglit-100 env IR_MEM_VERIFY=1 irmem-run -o profile 2>errors
   expect_line errors '^irmem: 0 of [0-9]{4,} sampled stacks differ'
}

test_unused_builtins_are_held_by_symbol_tables() {
   replay piglit-100 irmem-run -o profile 2>errors
   expect_profile profile "at_exit(\"unused-builtin\") | [.status, .shaders]" '["found",200]'
   expect_profile profile "[at_exit(\"unused-builtin\") | .groups[].path
      | [.[0][:3], .[1], .[2][:6]]] | unique" '[["gl_","symbol table","shader"]]'
   expect_profile profile "at_exit(\"symbol-table\") | .count" 200
   expect_profile profile "at_exit(\"dead-builtin\") | .status" clean
   expect_profile profile "[at_exit(\"leak\") | .groups[].path[0] | select(test(\"ralloc\"))]" '[]'
   expect_equal "the line at exit" "$(grep '^IR MEM' errors)" "$(irmem-report profile | grep '^IR MEM')"
}

# A shader that uses every builtin which Mesa would keep has none that is unused.
test_a_used_builtin_is_no_finding() {
   mkdir shaders
   shader_test() {
      printf '[vertex shader]\nvoid main() { gl_Position = gl_Vertex; %s }\n' "$1"
      printf '[fragment shader]\nvoid main() { gl_FragColor = vec4(1.0); }\n'
   }
   local unused
   unused="[at_exit(\"unused-builtin\") | .groups[] | select(.name == \"gl_PointSize\") | .count] | add"

   shader_test '' >shaders/a.shader_test
   SHADERS=shaders "$root/scripts/on-mesa" debian -- irmem-run -o profile
   expect_profile profile "$unused" 1
   shader_test 'gl_PointSize = 2.0;' >shaders/a.shader_test
   SHADERS=shaders "$root/scripts/on-mesa" debian -- irmem-run -o profile
   expect_profile profile "$unused" null
}

test_two_runs_give_the_same_findings() {
   local same='[snapshots[-1].findings[] | [.rule, .status, .count, .bytes,
      ([.groups[] | [.name, .count, .bytes, .path]] | sort)]]'
   replay piglit-100 irmem-run -o first
   replay piglit-100 irmem-run -o second
   expect_profile second "$same" "$(query first "$same")"
}

test_deleted_shaders_are_all_judged() {
   local compiled
   compiled=$(apitrace dump --multiline=no --call-nos=no --grep='^glCompileShader' \
      "$("$root/scripts/workload" glmark2)" | grep -c '^glCompileShader')
   replay glmark2 irmem-run -o profile
   expect_profile profile 'snapshots[-1].shaders' 0
   expect_profile profile '[shader_rows[] | select(.name and .judged) | .id] | unique | length' \
      "$compiled"
   expect_profile profile "$never_dead" 0
   capture check irmem-report --check=unused-builtin profile
   expect_equal "the status of --check" "$status" 1
}

test_two_compiling_threads_give_no_false_findings() {
   local rules='select(.rule | test("builtin|dead-ir|symbol|duplicate"))'
   local at_exit="[snapshots[-1].findings[] | $rules | [.status, .count]]"
   "$root/scripts/on-mesa" debian --limit 300 -- irmem-run -o one
   "$root/scripts/on-mesa" debian --limit 300 --threads 2 -- irmem-run -o two
   expect_profile two '[records("snapshot", "run_findings")[].findings[]
      | select(.status == "found") | .rule | select(startswith("dead-"))]' '[]'
   expect_profile two "$at_exit" "$(query one "$at_exit")"
}

run_test "$@"
