#!/bin/bash
# The text report, trees and exports.
# shellcheck source=tests/report/lib.sh
. "$(dirname "$0")/lib.sh"

test_leads_with_the_largest_saving() {
   irmem-report "$sample" >report
   expect_line report '^IR MEM: variable usage / name / total: 2496 504 3000$'
   expect_line report '^NIR MEM: variable usage / name / total: 960 40 1000$'
   expect_line report 'at 80.0% of the exact peak'
   expect_line report '^Found, but under 10 kB each: unused-builtin, duplicate-ir$'
   expect_line report '^Named: 98.0% of the heap'
   irmem-report --all "$sample" >report
   expect_equal "the order" "$(awk '/^[1-9]  Mesa/ { printf "%s ", $3 }' report)" \
      "sparse-slab unused-builtin duplicate-ir "
   expect_line report '3 slabs are 6.0% full +94.0 kB +14.0 kB'
   expect_line report 'gl_FogFragCoord <- symbol table <- shader 2 \(vertex\)'
   expect_line report 'Over the whole run: 8 builtins in 2 shaders'
   expect_line report '^Clean: .*leak \(at exit\)'
   expect_line report '^- symbol-table: its layout is unknown'
   expect_line report '^the median shader +9f2c41d07be35a18 +2.4 kB'
}

test_a_copy_is_blamed_on_whoever_asked_for_it() {
   expect_json 'rule("duplicate-ir").by_site[0].stack[0].function' aaline_create_fs_state "$sample"
   expect_status 0 --all "$sample"
   expect_line run.out ' Copied by aaline_create_fs_state\.$'
   edit bare 'on("symbols"; .rows = [])'
   expect_status 0 --all bare
   expect_no_line run.out 'Copied by'
   expect_json 'rule("sparse-slab").by_site[0].stack[0].function' aaline_create_fs_state "$sample"
}

test_no_ir() {
   edit plain 'select(.record | IN("shader", "run_findings") | not) | on("snapshot"; select(.index == 2))'
   irmem-report plain >report
   expect_line report '^No IR was seen'
   expect_no_line report 'IR MEM'
   expect_json '[has("ir_mem"), rule("dead-ir").status]' '[false,"unchecked"]' plain
}

test_unknown_resident_size_is_not_zero() {
   edit blind 'on("snapshot"; del(.resident_bytes))'
   irmem-report blind >report
   irmem-report --format json blind >>report
   expect_no_line report resident
}

test_snapshots() {
   expect_json .snapshot.index 2 --snapshot exit "$sample"
   expect_json .snapshot.index 0 --snapshot 0 "$sample"
   expect_json .ir_mem.total 400 --snapshot loaded "$sample"
   expect_refusal "no snapshot '9'; there are 0 to 2, largest, exit, 'loaded'" --snapshot 9 "$sample"
}

test_focus_counts_a_byte_once() {
   expect_json '[.focus.bytes, ([.types[].total_bytes] | add)]' '[3000,100000]' \
      --focus 'generator|ast_to_hir' "$sample"
   expect_json .focus.bytes 1000 --focus '^nir_variable$' "$sample"
   expect_json .focus.bytes 1000 --focus 'glretrace\+0x20' "$sample"
   expect_json .focus.bytes 0 --focus nothing "$sample"
   # What the run allocated is known by stack, and not by type.
   expect_json 'any(.functions[]; has("allocations"))' true --focus generator "$sample"
   expect_json 'any(.functions[]; has("allocations"))' false --focus '^nir_variable$' "$sample"
   expect_refusal 'not a regular expression' --focus '(unclosed' "$sample"
}

test_focus_and_ignore_know_inferred_types() {
   printf '%s\n' 'desc: (none)' 'cmd: game' 'time_unit: i' 'snapshot=0' 'time=0' 'mem_heap_B=900' \
      'mem_heap_extra_B=0' 'mem_stacks_B=0' 'heap_tree=peak' 'n2: 900 (heap allocation functions) malloc' \
      ' n0: 600 0x10: make_one (a.c:1)' ' n0: 300 0x20: other (a.c:2)' >massif.out
   echo '{"version": 1, "rules": [{"functions": ["make_one"], "type": "widget"}]}' >rules.json
   expect_json '.focus | [.bytes, .types[0].inferred]' '[600,true]' --rules rules.json --focus '^widget$' massif.out
   expect_json .focus.bytes 300 --rules rules.json --ignore '^widget$' massif.out
}

test_trees_add_up_for_every_pair_of_keys() {
   local outer inner
   for outer in type site owner shader pass region; do
      for inner in type site owner shader pass; do
         [ $outer = $inner ] || expect_json '.tree | [.bytes, all(recurse(.children[]?)
            | select(.children); .bytes == ([.children[].bytes] | add))]' '[100000,true]' \
            --by $outer,$inner "$sample"
      done
   done
}

test_sites_fold_the_allocator_and_keep_twins_apart() {
   irmem-report --by type,site --threshold 0 "$sample" >tree
   expect_no_line tree ralloc_size
   expect_line tree '3.0 kB .* generator::declare \(src/glsl/builtins.cpp:40:9\) \[inlined\]$'
   expect_line tree '2.4 kB .* generator::run \(src/glsl/builtins.cpp:90:4\) \[0x493e0\]$'
   expect_line tree '600 B .* generator::run \(src/glsl/builtins.cpp:90:4\) \[0x493f0\]$'
   expect_line tree ' glretrace\+0x20$'
}

test_the_tree_alone() {
   irmem-report --by type,site "$sample" | sed -n '/^By /,/^$/p' | sed '$d' >expected
   expect_line expected ir_variable
   irmem-report --format tree --by type,site "$sample" | cmp expected -
}

test_the_default_report_fits_two_screens() {
   SHADERS=heavy "$root/scripts/on-mesa" debian --limit 12 -- irmem-run -o heavy.irmem
   local width
   for width in 80 100; do
      COLUMNS=$width irmem-report heavy.irmem >report
      expect_equal "whether it fits at $width columns" "$(($(wc -l <report) <= 80))" 1
      expect_equal "its parts" "$(grep -oE '^(Type|Holder|What to change|More|Not checked|--all)' report |
         uniq | paste -sd,)" 'Type,More,Holder,More,What to change,More,Not checked,--all'
      expect_line report '^untyped '
   done
   irmem-report --all heavy.irmem >whole
   expect_line whole '^Worst shaders'
   expect_equal "the findings" "$(grep -cE '^[0-9]+  (Mesa|App) ' report)" \
      "$(grep -cE '^[0-9]+  (Mesa|App) ' whole)"
}

test_a_unit_shows_its_label() {
   edit named 'on("shader"; select(.id == 2).label = "water")'
   expect_json '[.shaders[] | [.label, .program, .nir_copies, .waste_bytes]][0]' '["water",1,2,1000]' named named
   expect_status 0 --by shader named
   expect_line run.out "^shader 3 'water' \(fragment\) .* 96.0 kB +2 +1.0 kB$"
}

test_a_remainder_sums_the_rows_that_it_folds() {
   edit many 'snapshot(1; rule("unused-builtin"; .groups = [range(1; 9) | {type: 2, site: 1, name: "v\(.)", count: ., bytes: (10 * .)}]))'
   expect_status 0 --all many
   expect_line run.out '^ +4 +40 B +0 B +v4$'
   expect_line run.out '^ +6 +60 B +0 B +3 more$'
   # The bytes add up, but not the peaks of two calls.
   edit passes 'on("totals"; .calls += [[7, 2000]])'
   expect_status 0 --by pass --threshold 99 passes
   expect_line run.out '^  2 more +50 +148 kB +96.0 kB +45.0 kB$'
}

test_stripped_ralloc_is_folded_by_address() {
   edit stripped 'on("symbols"; .rows = []) | on("frames"; .rows[8][1] = 1200)'
   expect_json '.functions[0].function' swrast_dri.so+0x927c0 stripped
}

test_threshold_folds_into_a_remainder() {
   expect_json '[.tree.children[] | [.label, .bytes]]' \
      '[["gc slab tail",94000],["3 more under 5%",6000]]' --by type --threshold 5 "$sample"
   irmem-report --threshold 5 "$sample" >report
   expect_line report '^untyped '
   expect_line report '^2 more under 5% .* 4.0 kB'
}

test_passes_have_their_callers_peak() {
   expect_json '.passes[] | select(.pass == "nir_opt_algebraic")
      | [.phase, .allocations, .allocated_bytes, .bytes, .peak_bytes]' '["link",30,48000,1000,45000]' "$sample"
   expect_json '[.phases[] | [.phase, .allocations, .bytes]]' '[["link",50,96000],["compile",45,3000]]' "$sample"
   irmem-report --by pass "$sample" >report
   expect_line report '^  nir_opt_algebraic +30 +48.0 kB +1.0 kB +45.0 kB$'
   expect_line report '^front end +2 +45 +9.0 kB +3.0 kB +4.0 kB +3.0 kB$'
}

test_regions_and_counters() {
   expect_json '[.regions[] | [.region, .calls, .allocations, .kept_bytes, .peak_bytes, .bytes]]' \
      '[["front end",2,45,3000,4000,3000],["main.c:20",4,40,-200,2500,2400]]' "$sample"
   expect_json '.counters[0] | [.sum, [.by_region[] | [.region, .sum]], [.by_line[] | [.location, .sum]]]' \
      '[6,[["front end",7],["front end > main.c:20",-1]],[["src/opt.c:5",8],["src/opt.c:9",-2]]]' "$sample"
   irmem-report --by region "$sample" >report
   expect_line report '^  main.c:20 .* -200 B '
   expect_line report '^  at src/opt.c:9 +3 +-2$'
}

test_shader_sources() {
   printf 'void main()\n{\n\tgl_Position = vec4(0);\n}\n' >expected
   irmem-report --source 2 "$sample" | cmp expected -
   irmem-report --source 9f2c41d07be35a18 "$sample" | cmp expected -
   expect_refusal 'irmem-run --sources' --source 3 "$sample"
   expect_refusal "no shader .* '77'" --source 77 "$sample"
   edit reused 'on("shader"; .name = 2)'
   expect_refusal 'several shaders had the name 2' --source 2 reused
}

test_fits_a_terminal() {
   edit long 'on("symbols"; .rows[][1][] |= [("x" * 200) + .[0], ("folder/" * 30) + .[1], .[2], .[3]])'
   local by
   for by in "" --by=type,site --by=shader --by=pass --by=region --diff="$sample"; do
      COLUMNS=80 irmem-report ${by:+"$by"} long >report
      expect_no_line report '.{81}'
   done
}

test_colour_only_on_a_terminal() {
   command -v script >/dev/null || skip "no script(1)"
   TERM=xterm script -qec "irmem-report '$sample'" /dev/null >coloured </dev/null
   expect_line coloured $'\e\\[1m'
   TERM=xterm NO_COLOR=1 script -qec "irmem-report '$sample'" /dev/null >plain </dev/null
   irmem-report "$sample" >>plain
   expect_line plain 'What to change'
   expect_no_line plain $'\e'
}

test_text_stays_text() {
   edit odd 'walk(if . == "make_thing" or . == "gl_Vertex" or . == "game.trace" or . == "gc slab tail"
      then "a\u001b[2J\n\u009b\u202eb#;c" else . end) | on("shader"; .source = "\u001b]0;x\u0007")'
   local option
   for option in --format={text,json,massif,folded} --by=type,site --source=2; do
      irmem-report "$option" odd >report
      expect_no_line report $'\e|\a|\xc2\x9b|\xe2\x80\xae|^.?.?.?b#'
   done
   irmem-report --format folded odd >stacks
   expect_line stacks ';a\?\[2J\?+b#:c;'
}

test_massif_export() {
   edit odd 'walk(if . == "make_thing" then "f()::{lambda()#1}" else . end)'
   irmem-report --format massif -o massif.out odd
   expect_equal "the marks" "$(grep heap_tree massif.out | xargs)" \
      "heap_tree=detailed heap_tree=peak heap_tree=detailed"
   expect_line massif.out '^ n1: 3000 0x0: ir_variable \(in type\)$'
   # What massif-visualizer rejects: blank lines, comments, and any line out of its place.
   expect_no_line massif.out '^$|.#|^#[^-]'
   expect_equal "the header" "$(head -n 11 massif.out | sed 's/[ =].*//' | xargs)" \
      "desc: cmd: time_unit: #----------- snapshot #----------- time mem_heap_B mem_heap_extra_B mem_stacks_B heap_tree"
   expect_json '[.snapshot_count, .marked_peak.heap_bytes]' '[3,100000]' massif.out

   command -v ms_print >/dev/null || skip "no ms_print"
   ms_print massif.out >printed
   expect_line printed '^->.*\(94,000B\) 0x0: gc slab tail'
   expect_line printed 'lambda.*nir.c:50'
}

test_folded_export() {
   irmem-report --format folded "$sample" >stacks
   expect_equal "the sum" "$(awk '{ sum += $NF } END { print sum }' stacks)" 100000
   expect_line stacks '^main;_mesa_glsl_compile_shader;_mesa_ast_to_hir;generator::run;generator::declare;\[ir_variable\] 3000$'
}

test_usage() {
   expect_status 0 --help
   expect_line run.out '^Examples:'
   local option
   grep -oE -- '--[a-z-]+' run.out | sort -u | while read -r option; do
      expect_line "$root/tools/completion/irmem-report" "$option\\b"
      expect_line "$root/docs/man/irmem-report.1" "${option//-/\\\\-}"
   done
   expect_status 0 --version
   expect_line run.out '^irmem-report [0-9]+\.[0-9]+'
   expect_refusal 'no profile was named'
   expect_refusal "'typo'; choose from type, site" --by typo "$sample"
   expect_refusal "'xml'; choose from text, json" --format xml "$sample"
   expect_refusal 'percentage' --threshold nan "$sample"
   expect_refusal 'needs --diff' --format commit "$sample"
   expect_refusal "unknown rule 'leaks'" --check=leaks "$sample"
   expect_refusal 'write --check=leak' --check leak "$sample"
   expect_status 2 --nonsense "$sample"
}

test_completion_knows_the_rules_and_formats() {
   # shellcheck source=tools/completion/irmem-report
   . "$root/tools/completion/irmem-report"
   COMP_WORDS=(irmem-report --check "=" "leak,dead") COMP_CWORD=3
   _irmem_report irmem-report
   expect_equal "the choices" "${COMPREPLY[*]}" "leak,dead-builtin leak,dead-ir"
   COMP_WORDS=(irmem-report --format t) COMP_CWORD=2
   _irmem_report irmem-report
   expect_equal "the choices" "${COMPREPLY[*]}" "text tree"
}

run_test "$@"
