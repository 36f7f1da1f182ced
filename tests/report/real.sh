#!/bin/bash
# irmem-report on real recordings: a program whose allocations are known, Mesa, and public files.
# shellcheck source=tests/report/lib.sh
. "$(dirname "$0")/lib.sh"

test_known_program() {
   irmem-run -o profile report-subject 2>/dev/null
   expect_json '.passes[] | select(.pass == "nir_opt_balloon") | [.allocations, .bytes, .peak_bytes]' \
      '[30,0,1000000]' profile
   expect_json '.regions[] | select(.region == "balloon") | [.calls, .kept_bytes, .peak_bytes]' \
      '[3,0,1000000]' profile
   expect_json '.counters[] | [.counter, .sum, .by_region[0].region]' '["bubbles",30,"balloon"]' profile

   irmem-report --snapshot exit --by site --threshold 0 profile >tree
   expect_line tree '^ +3.0 MB .*%  keep_a_pair \(.*subject.c:[0-9:]+\) \[0x[0-9a-f]+\]$'
   expect_line tree '^ +2.0 MB .*%  keep_a_pair \(.*subject.c:[0-9:]+\) \[0x[0-9a-f]+\]$'
   expect_line tree '^ +4.0 MB .*%  make_inline \(.*\) \[inlined\]$'
}

test_names_are_found_afterwards() {
   IR_MEM=1 IR_MEM_OUT=profile LD_PRELOAD=$lib/libirmem-preload.so report-subject 2>/dev/null
   expect_no_line profile '"record":"symbols"'
   expect_json '.functions[0].function' keep_a_pair profile
}

test_well_known_libraries_only_seem_to_leak() {
   local use
   for use in fonts quarks lost-patterns; do
      irmem-run -o $use library-user $use 2>log || { [ $? = 77 ] && skip "$(cat log)"; } || fail "$(cat log)"
   done
   for use in fonts quarks; do
      expect_status 1 --check=leak --no-default-suppressions $use
      expect_status 0 --check=leak $use
      expect_line run.out '^default: rule=leak .* [1-9]'
   done
   expect_json '[.suppressions[] | [.module, .default]]' '[["libfontconfig.so*",true]]' fonts
   expect_status 0 --write-suppressions accepted.json fonts
   expect_no_line accepted.json fontconfig
   expect_json 'rule("leak") | [.count >= 19, .by_site[0].stack[0].function]' '[true,"FcPatternCreate"]' lost-patterns
}

# record_mesa RELEASE PROFILE PROGRAMS
record_mesa() {
   "$root/scripts/on-mesa" "$1" --limit "$3" -- irmem-run --sources -o "$2" >log 2>&1 ||
      { [ $? = 77 ] && skip "$(cat log)"; } || fail "$(cat log)"
}

test_guards_debians_mesa() {
   record_mesa debian small 10
   record_mesa debian again 10
   record_mesa debian large 20
   expect_json '([.types[].total_bytes] | add) == .snapshot.heap_bytes' true small
   expect_json 'rule("unused-builtin") | [.status, .by_name[0].path[1]]' '["found","symbol table"]' small

   expect_status 0 --write-budget budget.json small
   expect_status 0 --budget budget.json --check=unused-builtin --diff small again
   expect_status 3 --budget budget.json large
   expect_status 1 --check=unused-builtin --diff small large

   irmem-report --source "$(irmem-report --format json small | jq -r '[.shaders[].source_hash | values][0]')" small >shader
   expect_line shader 'void main'
   command -v ms_print >/dev/null || skip "no ms_print"
   irmem-report --format massif -o massif.out small
   ms_print --threshold=0 massif.out >printed
   expect_line printed '^->.* 0x0: ir_variable '
}

test_passes_of_a_mesa_with_symbols() {
   record_mesa 23.2.1 profile 10
   expect_json '[.phases[] | select(.peak_bytes > 0 and .allocations > 0) | .phase]
      | contains(["compile", "link"])' true profile
   expect_json 'any(.passes[]; .pass == "glsl_to_nir" and .phase == "link" and .peak_bytes > 0)' true profile
   expect_json '[.functions[] | select(.bytes > 0) | .function | select(test("^rz?alloc"))]' '[]' profile
}

test_churn_beside_mesa() {
   local plant
   for plant in churn reserved; do
      SHADERS=small LOADER=linked "$root/scripts/on-mesa" debian --limit 10 -- \
         env PLANT=$plant LD_PRELOAD="$build/tests/lib/libledger-plant.so" irmem-run -o $plant >log 2>&1
   done
   expect_status 1 --check=churn churn
   expect_line run.out 'all from write_log \(plant.c'
   expect_status 0 --check=churn reserved
}

test_one_heavy_shader_blows_up() {
   local shaders
   shaders=$("$root/scripts/workload" heavy-shaders)
   mkdir few
   cp "$shaders"/early-0[0-3].shader_test few
   SHADERS=few "$root/scripts/on-mesa" iris --delete-at-once -- irmem-run -o light >log 2>&1
   expect_status 0 --check=blow-up light
   cp "$shaders"/heavy.shader_test few
   SHADERS=few "$root/scripts/on-mesa" iris --delete-at-once -- irmem-run -o heavy >log 2>&1
   expect_status 1 --check=blow-up --shaders few heavy
   expect_line run.out 'compile [0-9]+ \(glLinkProgram, program [0-9]+, from heavy.shader_test\): it keeps'
   expect_json '.snapshot.heap_bytes == .compiles[0].peak_bytes' true \
      --compile "$(irmem-report --format json heavy | jq '.compiles[0].index')" heavy
}

test_the_mail_of_2014() {
   local mail=$root/../shared/massif/mesa-2014-mail.txt
   [ -e "$mail" ] || skip "no $mail"
   expect_json .focus.bytes 359289727 --focus builtin_variable_generator "$mail"
   expect_json .focus.bytes 200329904 --focus 'glsl_symbol_table|_mesa_symbol_table' "$mail"
   irmem-report "$mail" >report
   expect_line report '^1  Mesa  unused-builtin +inferred'
   expect_line report '^2  Mesa  symbol-table +inferred'
}

test_every_format_of_every_public_file() {
   local folder=$root/../shared/massif file count peak format
   [ -e "$folder/index.tsv" ] || skip "no $folder"
   while IFS=$'\t' read -r file count peak _; do
      expect_json '[.snapshot_count // "-", .peak_heap_bytes // "-"] | join(" ")' "$count $peak" "$folder/$file"
      expect_json '([.types[].total_bytes] | add) == .snapshot.heap_bytes' true "$folder/$file"
      for format in text folded massif; do
         expect_status 0 --format $format "$folder/$file"
      done
      ! command -v ms_print >/dev/null || ms_print run.out >/dev/null || fail "ms_print refuses $file"
      expect_status 0 --diff "$folder/$file" "$folder/$file" "$folder/$file"
   done < <(tail -n +2 "$folder/index.tsv")
}

run_test "$@"
