#!/bin/bash
# What version 2 of the profile format adds.
# shellcheck source=tests/report/lib.sh
. "$(dirname "$0")/lib.sh"

compiler=$sample
sample=$samples/profile-v2.jsonl
exec_end='{"record":"end","complete":true,"exec":true}'

test_repeated_definitions_count_once() {
   expect_json '[.complete, .peak_is_exact, [.regions[].bytes], [.owners[].bytes], [.functions[:2][] | .function, .bytes]]' \
      '[true,true,[6000],[10000],["visit",7000,"in_a_handler",3000]]' "$sample"
   expect_json '[.compiler, .compiler_commit]' '["Mesa 24.1.0-devel","9820c4b"]' "$sample"
}

test_relative_tables_say_the_same() {
   local plain=$samples/ledger-v2.jsonl short=$samples/relative-v2.jsonl snapshot
   for snapshot in largest peak; do
      irmem-report --format json --snapshot $snapshot --by site,type "$plain" | jq 'del(.file)' >plain.json
      irmem-report --format json --snapshot $snapshot --by site,type "$short" | jq 'del(.file)' >short.json
      diff plain.json short.json || fail "the two differ at $snapshot"
   done

   local sample=$short cause change
   while IFS='|' read -r cause change; do
      edit bad "$change"
      expect_status 2 bad
      expect_line run.err "$cause"
   done <<'EOF'
ends in frames that the one before does not have|on("stacks"; .rows[0][-1] = -1)
stack 1 is used but not defined|on("stacks"; .rows[0][0] = 0)
stack -4 is used but not defined|on("stacks"; .rows[0][0] = 5)
site -1 is used but not defined|on("ledger"; .rows[0][1] = -1)
`stage` is missing|on("shaders"; .rows[0] = [1])
`id` is missing|on("shaders"; .keys = [1, null])
EOF
}

test_a_forked_child_leaves_out_what_it_inherited() {
   expect_json '[.parent, .inherited_bytes, .snapshot.heap_bytes]' '[7,30000000,10000]' "$sample"
   expect_status 0 "$sample"
   expect_line run.out 'inherited 30.0 MB, .* process 7 '
   expect_json '[has("inherited_bytes"), .snapshot.heap_bytes]' '[false,110000]' "$sample" "$compiler"
}

test_a_stack_is_followed_across_its_gap() {
   expect_json '.passes[] | [.pass, .phase, .bytes, .peak_bytes]' '["nir_opt_alpha","link",7000,7000]' "$sample"
   expect_json '.focus.bytes' 7000 --focus '^main$' "$sample"
   expect_json '.functions[] | select(.function == "main") | .total_bytes' 14000 "$sample" "$sample"
   irmem-report --format folded "$sample" "$sample" >stacks
   expect_line stacks '^main;_mesa_glsl_link_shader;nir_opt_alpha;\[frames left out\];visit;\[untyped\] 12000$'
   expect_line stacks '^\[callers unknown\];in_a_handler;\[untyped\] 6000$'
   irmem-report --format massif -o massif.out "$sample"
   expect_json '.passes[] | [.pass, .bytes]' '["nir_opt_alpha",7000]' massif.out
}

test_cut_stacks_are_reported() {
   expect_status 0 "$sample"
   expect_line run.out 'stacks of 6.0 kB \(60.0%\), which are cut in the middle'
   expect_line run.out 'stacks of 3.0 kB \(30.0%\), which are cut at a frame that could not be unwound'
   edit old 'on("header"; .version = 1)'
   expect_status 0 old
   expect_line run.out 'stacks of 3.0 kB \(30.0%\), which are cut at the frame limit'
   expect_status 0 "$compiler"
   expect_no_line run.out 'are cut'
}

test_a_launcher_that_execs_passes_a_check() {
   local launcher
   { head -n 1 "$sample" && echo "$exec_end"; } >bare
   { head -n 4 "$sample" && echo '{"record":"sites","fi' && echo "$exec_end"; } >torn
   edit late "on(\"snapshot\"; .reason = \"growth\" | .findings = []) | on(\"end\"; $exec_end)"
   for launcher in bare torn late; do
      expect_json '[.complete, .exec, .peak_is_exact, rule("leak").status, any(.notes[]; test("^Line"))]' \
         '[true,true,false,"unchecked",false]' $launcher
      expect_status 0 --check $launcher "$compiler"
      expect_status 0 --check "$compiler" $launcher
      expect_line run.out ' resident$'
      expect_json '[.snapshot.reason, .snapshot.heap_bytes]' '["exit",600]' --snapshot exit "$compiler" $launcher
      expect_status 3 --check=leak $launcher $launcher
   done
   expect_json '[has("allocations"), has("peak_heap_bytes")]' '[false,false]' bare
   expect_status 0 bare
   expect_line run.out 'replaced itself by exec'
   expect_no_line run.out '0 allocations'
}

test_an_exec_that_failed_is_no_end() {
   edit went_on "on(\"totals\"; $exec_end, .)"
   expect_json '[.complete, has("exec")]' '[true,false]' went_on
   edit killed "select(.record != \"end\") | on(\"totals\"; $exec_end, .)"
   expect_json .complete false killed
}

test_an_unchecked_leak() {
   edit blind 'on("snapshot"; .findings = [{rule: "leak", status: "unchecked", reason: "frees were hidden"}])'
   expect_status 3 --check=leak blind
   expect_line run.err 'leak was not checked in blind: frees were hidden'
   # Beside a compiler it is a launcher, and the verdict names it. Beside another like it, it is not.
   expect_status 0 --check blind "$compiler"
   expect_line run.out '^- leak, in part: not judged in blind: frees were hidden'
   expect_status 3 --check=leak blind "$sample"
   expect_status 3 --check=leak "$sample" blind
}

test_only_a_whole_record_has_an_exact_peak() {
   local record
   expect_status 0 "$sample"
   expect_line run.out 'of the exact peak, 10.0 kB'
   for record in snapshot end; do
      edit hidden "on(\"$record\"; .hidden = \"A plugin called malloc directly.\")"
      expect_json '[.hidden, .peak_is_exact]' '["A plugin called malloc directly.",false]' hidden
      expect_status 0 hidden
      expect_equal "the third line" "$(sed -n 3p run.out)" "A plugin called malloc directly."
      expect_no_line run.out exact
   done
   expect_json '.hidden | test("A plugin")' true "$compiler" hidden

   edit killed 'select(.record != "end")'
   expect_status 0 killed
   expect_line run.out 'of the peak as of allocation 3, 10.0 kB'
   expect_no_line run.out exact
}

run_test "$@"
