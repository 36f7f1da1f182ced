#!/bin/bash
# What the ledger gives: the peak, killed runs, --since, --metric, threads and the timeline.
# shellcheck source=tests/report/lib.sh
. "$(dirname "$0")/lib.sh"

old=$sample
sample=$samples/ledger-v2.jsonl
no_census='select(.record | IN("snapshot", "shader", "run_findings") | not)'

test_the_peak_is_a_snapshot() {
   expect_json '[.snapshot.heap_bytes == .peak_heap_bytes, .snapshot.ledger, .census.index, .ir_mem.total]' \
      '[true,true,0,60000]' --snapshot peak "$sample"
   expect_json '[.types[] | [.type, .total_bytes]]' '[["fs_inst",85000],["ir_variable",40000],["untyped",25000]]' \
      --snapshot peak "$sample"
   expect_json .focus.bytes 40000 --snapshot peak --focus load_level "$sample"
   expect_json '[.snapshot.heap_bytes, rule("unused-builtin").bytes]' '[500,6000]' --snapshot last "$sample"
   expect_json .snapshot.heap_bytes 30000 --snapshot menu "$sample"
   expect_json '[.snapshot.heap_bytes, rule("unused-builtin").bytes]' '[300000,12000]' --snapshot peak "$sample" "$sample"
   irmem-report --snapshot peak --format folded "$sample" >stacks
   expect_line stacks '^emit_instruction;\[fs_inst\] 85000$'
   expect_status 0 --snapshot peak "$sample"
   expect_line run.out 'types are learned'
   expect_refusal 'only a census knows holders, owners' --snapshot peak --by owner "$sample"
}

test_version_1_lacks_the_peak() {
   expect_refusal "no snapshot 'peak', since the profile lacks the ledger" --snapshot peak "$old"
   expect_refusal 'does not count temporary blocks' --metric temporary "$old"
   expect_json '[has("at_peak"), has("process"), has("heap_over_time")]' '[false,false,false]' "$old"
}

test_the_default_report_explains_the_peak() {
   expect_json '[.snapshot.reason, .at_peak.heap_bytes, .at_peak.functions[0]]' \
      '["before-exit",150000,{"function":"emit_instruction","bytes":85000}]' "$sample"
   expect_status 0 "$sample"
   expect_line run.out '^At the peak, 150 kB'
   expect_line run.out '^type +fs_inst +85.0 kB +56.7%$'
   expect_line run.out '^thread +thread 2 \(sh0\) +85.0 kB'
   expect_line run.out '^Process: up to 52.0 MB resident, 410 MB of address space$'
   edit near 'snapshot(0; .rows[1][5] += 59000 | .heap_bytes += 59000)'
   expect_status 0 near
   expect_no_line run.out 'At the peak'
}

test_a_small_census_gives_way_to_the_peak() {
   edit small 'snapshot(0; .rows[1][5] -= 20000 | .heap_bytes -= 20000)'
   expect_json '[.snapshot.reason, .census.reason, .owners[0].bytes]' '["peak","before-exit",60000]' small
   expect_json .snapshot.reason before-exit --snapshot largest small
   expect_json .tree.bytes 70000 --by owner small
   expect_json '.tree.children[0].label' 'shader 2 (vertex)' --by shader small
   # Both sides of a diff show the same kind of moment.
   expect_json '[.diff.base.snapshot.reason, .snapshot.reason]' '["peak","peak"]' --diff small "$sample"
   expect_json '[.diff.base.snapshot.reason, .snapshot.reason]' '["growth","before-exit"]' --diff "$old" small
}

test_a_killed_run_has_its_peak() {
   edit whole "$no_census | on(\"end\"; .complete = false | .reason = \"killed by SIGKILL\")"
   # irmem-run ends the torn line, and defines everything again.
   { head -n 8 whole && echo '{"record":"ledger","rea' && tail -n +2 whole; } >killed
   expect_json '[.complete, .peak_is_exact, .snapshot.heap_bytes, .functions[0].function, has("ir_mem")]' \
      '[false,true,150000,"emit_instruction",false]' killed
   expect_json 'rule("dead-ir") | [.status, .reason]' \
      '["unchecked","it needs a census, and the run ended before its first"]' killed
   expect_status 3 --check killed
   expect_line run.out 'killed by SIGKILL. The peak and --snapshot last were read after'
   echo '{"version": 1, "peak_heap_bytes": 100000}' >budget.json
   expect_status 1 --budget budget.json killed

   { head -n 8 "$sample" && echo '{"record":"ledger","rea' && tail -n +9 "$sample"; } >damaged
   expect_refusal 'line 9 is not a JSON object' damaged
}

test_without_a_final_ledger_nothing_is_exact() {
   edit alone "$no_census | select(.record != \"end\") | del(.final)"
   expect_json .peak_is_exact false alone
   expect_status 0 alone
   tr '\n' ' ' <run.out >text
   expect_line text 'as of allocation 1,000, 100 ms into the run'
   expect_no_line text exact
}

test_damaged_ledgers() {
   edit bad 'on("ledger"; .rows[0][3] += 1)'
   expect_refusal "ledger's rows add up to 20001" bad
   edit bad 'on("sites"; .rows[0][2] = 3)'
   expect_refusal 'thread 3 is used but not defined' bad
   edit bad 'on("timeline"; .types[0] = 9)'
   expect_refusal 'type 9 is used but not defined' bad
}

test_since() {
   expect_json '[.diff.heap_bytes.change, .diff.allocations.change, [.diff.sites[] | [.function, .bytes.change]]]' \
      '[120000,400,[["emit_instruction",85000],["declare_builtins",30000],["load_textures",5000]]]' \
      --since menu "$sample"
   expect_json '.diff | [.heap_bytes.change, has("findings"), has("ir_mem")]' '[-29500,false,false]' \
      --since menu --snapshot last "$sample"
   expect_status 0 --since last --snapshot menu "$sample"
   expect_line run.out 'is the later of the two'
   expect_refusal "no snapshot 'level'.*'menu'" --since level "$sample"
   expect_refusal 'choose one' --since menu --diff "$sample" "$sample"
}

test_metrics() {
   local metric total first
   while read -r metric total first; do
      expect_json '[.metric.total, .tree.bytes, .tree.children[0].bytes]' "[$total,$total,$first]" \
         --metric "$metric" --by site "$sample"
      irmem-report --metric "$metric" --format folded "$sample" >stacks
      expect_line stacks "^emit_instruction $first\$"
   done <<'END'
allocated 1000000 750000
allocations 1000 600
temporary 410 400
END
   expect_json .metric.total 820 --metric temporary "$sample" "$sample"
   expect_refusal 'not by type' --metric allocated --by type "$sample"
   expect_refusal 'takes no --snapshot' --metric allocated --snapshot peak "$sample"
}

test_ignore() {
   expect_json '.focus | [.ignored, .bytes]' '["^main$",85000]' --snapshot peak --ignore '^main$' "$sample"
   expect_json .focus.bytes 25000 --snapshot peak --focus '^main$' --ignore ir_variable "$sample"
   expect_json .tree.bytes 400 --metric allocations --by site --ignore emit_ "$sample"
   expect_refusal 'ignore .*not a regular expression' --ignore '(' "$sample"
}

test_threads() {
   expect_json '[.threads[] | [.thread, .bytes, .allocations]]' \
      '[["thread 2 (sh0)",85000,600],["thread 1 (game)",65000,400]]' --snapshot peak "$sample"
   expect_json '[.tree.children[] | [.label, .bytes]]' '[["sh0",170000],["game",130000]]' \
      --snapshot peak --by thread "$sample" "$sample"
}

test_the_timeline() {
   expect_json '.heap_over_time | [.types, .points[1].type_bytes, ([.points[].high_bytes] | max)]' \
      '[["ir_variable","fs_inst"],[30000,15000],150000]' "$sample"
   irmem-report --format massif -o massif.out "$sample"
   expect_json '[.snapshot_count, .marked_peak.heap_bytes, ([.timeline[].time] | . == sort)]' '[8,150000,true]' massif.out
   expect_line massif.out '^ n0: 15000 0x0: fs_inst \(in type\)$'
}

test_commit_rows_have_the_peak() {
   edit lower 'on("process"; .peak_resident_bytes -= 1000000)'
   irmem-report --diff "$sample" --format commit -o message lower
   expect_line message '^ +peak-heap\(B\) +peak-resident\(B\)$'
   expect_line message '^After: +150,000 +51,000,000$'
   irmem-report --diff "$sample" --snapshot peak --format commit -o message lower
   irmem-report --snapshot peak -o message lower
   irmem-report --metric allocated -o message lower
   irmem-report -o message lower
}

run_test "$@"
