#!/usr/bin/env bash
# irmem-report on Massif files, as a user runs it.
# shellcheck source=tests/report/lib.sh
. "$(dirname "$0")/../report/lib.sh"

files=$root/../shared/massif
mail=$files/mesa-2014-mail.txt

need_files() {
   [ -d "$files" ] || skip "$files is absent"
}

# ask FILTER ARGUMENT...
ask() {
   irmem-report --format json "${@:2}" | jq -c "$1"
}

test_focus_on_the_mail() {
   need_files
   expect_equal builtins "$(ask .focus.bytes --focus builtin_variable_generator "$mail")" 359289727
   expect_equal "symbol table" \
      "$(ask .focus.bytes --focus 'glsl_symbol_table|_mesa_symbol_table' "$mail")" 200329904
}

test_the_mail_leads_to_builtins_and_the_symbol_table() {
   need_files
   expect_equal findings "$(ask '[.findings[] | select(.status != "unchecked") | .rule]' "$mail")" \
      '["unused-builtin","symbol-table"]'
   irmem-report "$mail" >report
   sed -n "/^What to change/,\$p" report >top
   expect_line top 'unused-builtin.*inferred.* 359 MB'
   expect_line top 'symbol-table.*inferred'
   expect_line report '^builtin_variable_generator::add_variable +212 MB'
}

test_compressed_standard_input() {
   massif-gen 1 >plain
   irmem-report --format json - <plain >expected
   local tool
   for tool in gzip bzip2 xz zstd; do
      { printf '\357\273\277' && sed 's/$/\r/' plain; } | $tool -1 |
         irmem-report --format json - | cmp - expected
   done
}

test_ms_print_shows_the_same_stacks() {
   command -v ms_print >/dev/null || skip "no ms_print"
   massif-gen 1 >massif.out
   ms_print --threshold=0 massif.out | tr -s ' ' | sed 's/^/> /' >mail
   irmem-report --format folded massif.out >expected
   expect_line expected '^visitor_.*;visitor_.* [0-9]+$'
   irmem-report --format folded mail | cmp - expected
}

test_a_cut_file_is_partial_and_a_damaged_one_is_refused() {
   massif-gen 1 >whole
   head -c 100000 whole >part
   expect_equal complete "$(ask .complete whole) $(ask .complete part)" "true false"
   sed '100s/.*/damage/' whole >damaged
   capture report irmem-report damaged
   expect_equal "the status" $status 2
   expect_line report.err 'damaged:100: expected a node'
}

test_endless_input_is_refused() {
   capture report irmem-report <(echo 'time_unit: i' && yes '')
   expect_equal "the status" $status 2
   expect_line report.err 'more lines than the limit of 40000000'
}

test_a_users_rule_file() {
   massif-gen 1 >massif.out
   echo '{"version": 1, "rules": [{"functions": ["visitor_*::visit"], "type": "visit"}]}' >rules
   local filter='[.types[] | select(.total_bytes > 0) | .type]'
   expect_equal types "$(ask "$filter" massif.out)" '["untyped"]'
   expect_equal types "$(ask "$filter" --rules rules massif.out)" '["visit"]'
   { printf '\357\273\277' && sed 's/$/\r/' rules; } >windows
   expect_equal types "$(ask "$filter" --rules windows massif.out)" '["visit"]'
}

# massif_on MESA: writes massif.out, and its tree by pass and type to `report`.
massif_on() {
   "$root/scripts/on-mesa" "$1" --limit 10 -- \
      valgrind --quiet --tool=massif --threshold=0.05 --massif-out-file=massif.out
   irmem-report --by pass,type --threshold 0 massif.out >report
}

test_inference_on_glsl_ir() {
   massif_on 17.3.9
   expect_line report '_mesa_glsl_initialize_variables'
   expect_line report 'ir_variable \(inferred\)'
   expect_equal "unused-builtin" \
      "$(ask '.findings[] | select(.rule == "unused-builtin") | .bytes > 0' massif.out)" true
}

test_inference_on_nir() {
   massif_on 25.0.5
   expect_line report 'nir_shader_clone'
   expect_line report 'gc slab \(inferred\)'
}

run_test "$@"
