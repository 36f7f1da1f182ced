#!/bin/bash
# What CI relies on: --check, --suppress, --budget, --diff and sums of profiles.
# shellcheck source=tests/report/lib.sh
. "$(dirname "$0")/lib.sh"

found='.status = "found" | .count = 1 | .bytes = 600 | .groups = [{type: 1, site: 3, count: 1, bytes: 600}]'

test_check_fails_on_errors_and_named_rules() {
   expect_status 0 --check "$sample"
   expect_status 0 --check=dead-ir,retained-ir "$sample"
   expect_status 1 --check=dead-ir,unused-builtin "$sample"
   expect_line run.err 'failed: unused-builtin found 8 builtins in 1,700 bytes'
   edit dead "snapshot(1; rule(\"dead-builtin\"; $found))"
   expect_status 1 --check dead
   expect_status 0 dead
}

test_leak_comes_from_the_exit() {
   edit leaky "snapshot(2; rule(\"leak\"; $found))"
   expect_status 1 --check leaky
   expect_line run.out '^ +all from glretrace, under main '
   expect_json 'rule("leak") | [.bytes, .source, .fix]' '[600,"exit","application"]' --snapshot 0 leaky
   edit ours "snapshot(2; rule(\"leak\"; $found | .groups[0].site = 2))"
   expect_json 'rule("leak").fix' compiler ours
   # libralloc's own frames are on no stack.
   local name
   for name in leaky ours; do
      jq -c 'del(.allocator_frames)' $name >$name.linked
   done
   expect_json 'rule("leak").fix' application leaky.linked
   expect_json 'rule("leak").fix' compiler ours.linked
}

test_deleted_shaders_count() {
   edit deleted "on(\"run_findings\"; rule(\"dead-builtin\"; $found))"
   expect_status 1 --check deleted
   expect_line run.out "^What to change in each shader +run's sum"
   expect_json 'rule("dead-builtin") | [.status, .count, .run.count]' '["found",0,1]' deleted
   expect_json 'rule("dead-builtin") | [.status, .count, .source]' '["found",1,"run"]' --snapshot 0 deleted
}

test_check_cannot_tell() {
   expect_status 3 --check=symbol-table "$sample"
   expect_line run.err 'cannot tell: symbol-table .*its layout is unknown'
   edit killed 'select(.record != "end")'
   expect_status 3 --check killed
   expect_status 1 --check=unused-builtin,symbol-table killed
   edit plain 'select(.record | IN("shader", "run_findings") | not) | on("snapshot"; select(.index == 2))'
   expect_status 3 --check plain
   expect_line run.err 'no IR was seen'
   irmem-report --format massif -o massif.out "$sample"
   expect_status 3 --check massif.out
}

test_leak_does_not_apply_to_scope_ralloc() {
   edit linked 'on("header"; .scope = "ralloc") | snapshot(2; rule("leak"; .status = "unchecked"))'
   expect_status 0 --check linked
   expect_status 3 --check=leak linked
}

test_suppressions() {
   local accepted=(--suppress "$samples/suppressions-v1.json")
   expect_json '[.suppressions[] | [.count, .bytes]]' '[[6,1300],[1,1000],[0,0]]' "${accepted[@]}" "$sample"
   expect_json 'rule("unused-builtin") | [.count, .run.count, .by_name[].name]' '[2,2,"gl_Vertex"]' \
      "${accepted[@]}" "$sample"
   expect_status 1 --check=duplicate-ir "$sample"
   expect_status 0 --check=duplicate-ir "${accepted[@]}" "$sample"
   expect_line run.out 'duplicate-ir \(after suppressions\)'
   expect_line run.out '^3  type=ir_loop +0 '

   local entry count
   while read -r count entry; do
      echo "{\"version\": 1, \"suppressions\": [$entry]}" >one.json
      expect_json '.suppressions[0].count' "$count" --suppress one.json "$sample"
   done <<'EOF'
8 {"type": "ir_variable"}
8 {"function": "generator::run"}
0 {"function": "generator"}
12 {"module": "/usr/bin/*"}
0 {"module": "libX11*"}
0 {"rule": "leak", "name": "gl_Vertex"}
EOF
}

test_bad_suppressions() {
   local cause text
   while IFS='|' read -r cause text; do
      echo "$text" >bad.json
      expect_refusal "bad.json.*$cause" --suppress bad.json "$sample"
   done <<'EOF'
not valid JSON|{"version": 1,
"version": 1|{"suppressions": []}
newer irmem|{"version": 2, "suppressions": []}
entry 1: unknown key "fnction"|{"version": 1, "suppressions": [{"fnction": "f"}]}
entry 1: "module": Expected string|{"version": 1, "suppressions": [{"name": "a", "module": 5}]}
entry 1: Expected object|{"version": 1, "suppressions": [5]}
entry 1: it has no pattern|{"version": 1, "suppressions": [{"comment": "all"}]}
unknown rule 'leaks'|{"version": 1, "suppressions": [{"rule": "leaks"}]}
EOF
}

test_budget_limits() {
   expect_status 0 --budget "$samples/budget-v1.json" "$sample"
   { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$samples/budget-v1.json"; } >windows.json
   expect_status 0 --budget windows.json "$sample"

   local expected change
   while read -r expected change; do
      jq "$change" "$samples/budget-v1.json" >budget.json
      expect_status "$expected" --budget budget.json "$sample"
   done <<'EOF'
0 .peak_heap_bytes = 122550
1 .peak_heap_bytes = 122549
1 .peak_heap_bytes = 124999 | del(.tolerance_percent)
1 .types.ir_variable.count = 12
1 .types.ir_variable.total_bytes = 2900
1 .findings["unused-builtin"].count = 7
1 .findings["unused-builtin"].bytes = 1300
3 .findings["symbol-table"].bytes = 5
3 .types.ir_varaible.count = 5
0 .types.ir_loop.count = 0
2 .scope = "ralloc"
2 .peak = 1
2 .peak_heap_bytes = "1 MB"
2 .types.ir_variable.bytes = 1
2 .findings.leaks.count = 1
2 .tolerance_percent = -1
2 {version: 1}
EOF
}

test_budget_needs_a_real_run() {
   edit killed 'select(.record != "end")'
   edit cached 'select(.record | IN("shader", "run_findings") | not) | on("snapshot"; .rows[][3] = 0)'
   echo '{"version": 1, "peak_heap_bytes": 1000000}' >budget.json
   expect_status 3 --budget budget.json killed
   echo '{"version": 1, "types": {"absent": {"count": 1}}, "findings": {"symbol-table": {"count": 1}}}' >more.json
   expect_status 3 --budget budget.json cached
   expect_status 3 --budget more.json cached
   expect_line run.err 'nothing was compiled'
   expect_equal "the number of reasons" "$(wc -l <run.err)" 1
   expect_status 3 --write-budget new.json cached
   [ ! -e new.json ] || fail "a budget was written from a run that compiled nothing"
}

test_written_budget() {
   expect_status 0 --write-budget budget.json "$sample"
   expect_status 0 --budget budget.json "$sample"
   edit leaky "snapshot(2; rule(\"leak\"; $found))"
   expect_status 1 --budget budget.json leaky
   expect_line run.err 'leak count is 1, over its budget of 0'
}

# The sample, with 7,000 bytes of builtin function library in its largest snapshot.
write_library() {
   edit library 'on("owner"; ., (select(.id == 2) | .id = 3 | .name = "builtin function library"))
      | snapshot(1; .rows += [[2, 1, 3, 0, 25, 4800, 200], [1, 1, 3, 0, 1, 2000, 0]] | .heap_bytes += 7000)'
}

test_ir_mem_leaves_out_the_builtin_library() {
   write_library
   expect_json '[.ir_mem, .builtin_library]' \
      '[{"variable":2496,"name":504,"total":3000},{"bytes":7000,"variable":4800,"name":200,"total":5000}]' library
   expect_json '.types[] | select(.type == "ir_variable") | .total_bytes' 8000 library
   expect_json '[.ir_mem.total, .builtin_library.total]' '[6000,5000]' library "$sample"
   expect_json 'has("builtin_library")' false "$sample"
   expect_status 0 library
   expect_line run.out '^IR MEM: .* 2496 504 3000$'
   expect_line run.out '^Builtin function library: 7.0 kB, with 5.0 kB of variables'

   expect_status 0 --diff "$sample" library
   expect_line run.out '^IR MEM total +3,000 +3,000 '
   expect_line run.out '^builtin library +0 B +7.0 kB '
   expect_status 0 --diff "$sample" --format commit library
   expect_line run.out '^After:  IR MEM: .* 2496 504 3000$'
}

test_a_budget_leaves_out_the_builtin_library() {
   write_library
   expect_status 0 --budget "$samples/budget-v1.json" --write-budget new.json library
   expect_equal "the limit" "$(jq .types.ir_variable.total_bytes new.json)" 3000
   # Release 1.0 wrote the type's whole row.
   jq '.types.ir_variable.total_bytes = 8000' new.json >old.json
   expect_status 0 --budget old.json library
}

# The sample after a rebuild that moved all code, renumbered the shaders and shrank ir_variable.
write_rebuilt() {
   edit rebuilt 'on("frames"; (.rows[] | select(.[0] == 2))[1] += 64) | on("symbols"; .rows[][1][][2] += 3)
      | on("shader"; .name += 10 | if .bytes == 2400 then .bytes = 2000 else . end)
      | snapshot(1; .rows[0][5] -= 400 | .heap_bytes -= 400 | rule("unused-builtin"; .bytes -= 200))
      | on("run_findings"; rule("unused-builtin"; .bytes -= 200))'
}

test_diff_matches_by_name() {
   write_rebuilt
   local list
   for list in 'types type ir_variable' 'sites function generator::declare' \
      'shaders shader vertex 9f2c41d07be35a18'; do
      read -r list key name <<<"$list"
      expect_json "[.diff.${list}[] | [.$key, .bytes.change]]" "[[\"$name\",-400]]" --diff "$sample" rebuilt
   done
   expect_json '[.diff.passes[] | select(.pass == "compile") | .bytes.change]' '[-400]' --diff "$sample" rebuilt
   expect_json '.diff.findings[0] | [.rule, .bytes.change]' '["unused-builtin",-200]' --diff "$sample" rebuilt
   expect_json '.diff.findings[] | select(.rule == "symbol-table") | .bytes' '{}' --diff "$sample" rebuilt

   irmem-report --diff "$sample" rebuilt >report
   expect_line report '^ir_variable +3.0 kB +2.6 kB +-400 B +-13.3%$'
   irmem-report --diff "$sample" --by type,site rebuilt >report
   expect_line report '-400 B +-13.3% .*generator::declare$'
   irmem-report --diff "$sample" --format folded rebuilt >report
   expect_line report '\[ir_variable\] 3000 2600$'
}

test_only_growth_fails_a_diff() {
   write_rebuilt
   expect_status 0 --check=unused-builtin --diff "$sample" "$sample"
   expect_status 0 --check=unused-builtin --diff "$sample" rebuilt
   expect_status 1 --check=unused-builtin --diff rebuilt "$sample"
   expect_line run.err 'unused-builtin grew from .* 1,500 bytes to .* 1,700 bytes'
   edit blind 'snapshot(1; rule("duplicate-ir"; .status = "unchecked"))'
   expect_status 3 --check=duplicate-ir --diff blind "$sample"
}

test_scopes_do_not_mix() {
   edit linked 'on("header"; .scope = "ralloc")'
   expect_refusal "scope 'ralloc'.*scope 'heap'" --diff linked "$sample"
   expect_refusal "scope 'ralloc'.*scope 'heap'" "$sample" linked
}

test_commit_rows() {
   write_rebuilt
   irmem-report --diff "$sample" --format commit rebuilt >message
   expect_line message '^Before: IR MEM: variable usage / name / total: 2496 504 3000$'
   expect_line message '^After:  IR MEM: variable usage / name / total: 2096 504 2600$'
   expect_line message '^Before: +100,240 +100,000 +240$'
   expect_line message '^After: +99,840 +99,600 +240$'
   expect_line message '^ir_variable +3,000 +2,600 +-400$'
   expect_no_line message '.{73}|^#|^---'
}

test_sum_doubles_every_figure() {
   local figures='[.allocations, .peak_heap_bytes, .snapshot.heap_bytes, .ir_mem[], (.shaders | length),
      (.types[], .owners[], .functions[], .passes[], .findings[], .findings[].by_name[]? | .bytes // 0),
      .regions[].calls, .counters[].sum, .functions[].allocations]'
   expect_json "$figures" "$(irmem-report --format json "$sample" | jq -c "$figures | map(. * 2)")" \
      "$sample" "$sample"
   expect_json '[.merged_files, .snapshot.heap_bytes]' '[2,1200]' --snapshot exit "$sample" "$sample"
}

test_sum_is_clean_only_if_every_part_is() {
   edit launcher 'select(.record | IN("shader", "run_findings") | not) | on("snapshot"; select(.index == 2)
      | .findings += [{rule: "dead-ir", status: "unchecked"}])'
   expect_status 0 --check=leak,dead-ir launcher "$sample"
   edit blind 'snapshot(1; rule("dead-ir"; .status = "unchecked"))'
   expect_status 3 --check=dead-ir "$sample" blind
   expect_status 3 --check=dead-ir blind "$sample"
   edit leaky "snapshot(2; rule(\"leak\"; $found))"
   edit killed 'select(.record != "end" and .reason != "exit")'
   expect_status 3 --check "$sample" killed
   expect_json 'rule("leak").status' unchecked "$sample" killed
   expect_status 1 --check killed leaky "$sample"
}

run_test "$@"
