#!/bin/bash
# Compiles, blow-ups and coverage.
# shellcheck source=tests/report/lib.sh
. "$(dirname "$0")/lib.sh"

old=$sample
sample=$samples/ledger-v2.jsonl

test_the_table_of_compiles() {
   expect_json '[.compile_count, [.compiles[] | [.index, .call, .name, .label, .finished, .peak_bytes, .kept_bytes]]]' \
      '[2,[[2,"glLinkProgram",1,"water",true,85000,0],[1,"glCompileShader",2,null,true,45000,40000]]]' "$sample"
   expect_status 0 --by compile "$sample"
   expect_line run.out "^2  job of glLinkProgram, program 1 'water' +85.0 kB +0 B +600$"
   expect_json '[.compile_count, .compiles[0].file != null]' '[4,true]' "$sample" "$sample"
   edit late 'on("compiles"; .rows[][3] = "") | on("shader"; .program_label = "lake")'
   expect_json '[.compiles[].label]' '["lake",null]' late
   expect_refusal 'has no compiles' --by compile "$old"
}

test_one_compile_at_its_own_peak() {
   expect_json '[.compile.index, .snapshot.heap_bytes, [.types[] | [.type, .total_bytes]], .phases[0].phase]' \
      '[2,85000,[["fs_inst",60000],["untyped",25000]],"jobs of glLinkProgram"]' --compile 2 "$sample"
   expect_json '.tree.children[0] | [.label, .children[0].bytes]' \
      "[\"compile 2 (job of glLinkProgram, program 1 'water')\",60000]" --by compile,type "$sample"
   irmem-report --compile 2 -o out "$sample"
   expect_line out '85.0 kB 100.0%  emit_instruction'
   irmem-report --compile 2 --format massif -o out "$sample"
   expect_line out '^mem_heap_B=85000$'
   expect_status 0 --compile 1 "$sample"
   expect_line run.out 'types and stacks of only the largest'
   expect_refusal 'no compile 3; there are 1 to 2' --compile 3 "$sample"
   expect_refusal 'takes a number' --compile water "$sample"
   edit summed 'on("compile_peak"; .rows[1][1] = 0)'
   expect_json '[.notes[] | select(test("types of 25.0 kB .29.4%., from more small"))] | length' 1 --compile 2 summed
   edit bad 'on("compile_peak"; .rows[0][3] += 1)'
   expect_refusal 'add up to 85001' bad
}

# with_peak FILE PEAK KEPT FINISHED: the sample with that as its second compile.
with_peak() {
   edit "$1" "on(\"compiles\"; select(.first == 2) |= (.rows[0][7:10] = [$4, $2, $3]))
      | on(\"compile_peak\"; .rows[0][3] = $2 - 25000)"
}

test_blow_up() {
   with_peak blown 90000000 1000 1
   expect_json 'rule("blow-up") | [.count, .bytes, .saves, .by_site[0].stack[0].function]' \
      '[1,90000000,"peak","emit_instruction"]' blown
   expect_status 1 --check=blow-up blown
   expect_line run.out "compile 2 \(job of glLinkProgram, program 1 'water'\): it keeps 1.0 kB"
   expect_status 1 --check=blow-up --diff "$sample" blown
   expect_line run.out "^job of glLinkProgram 'water' +85.0 kB +90.0 MB"
   expect_json '.diff.compiles[].compile' 'job of glLinkProgram 9f2c41d07be35a18' --diff "$sample" blown
   expect_json 'rule("blow-up") | [.count, .bytes]' '[2,90000000]' blown blown "$sample"
   expect_status 0 --write-suppressions accepted.json blown
   expect_status 0 --check=blow-up --suppress accepted.json blown

   with_peak kept 90000000 80000000 1
   expect_status 1 --check=blow-up kept
   expect_status 0 --check=blow-up "$sample"
   expect_status 3 --check=blow-up "$old"
}

test_a_run_killed_inside_a_compile() {
   with_peak unfinished 90000000 90000000 0
   sample=unfinished edit killed 'select(.record | IN("snapshot", "run_findings") | not)
      | on("end"; .complete = false | .reason = "killed by SIGKILL")'
   expect_status 1 --check=blow-up killed
   expect_line run.out "^Still under way: compile 2 \(job of glLinkProgram, program 1 'water'\), which had reached 90.0 MB"
}

test_a_rule_that_missed_a_shader_is_not_clean() {
   expect_status 0 --check=dead-builtin "$sample"
   expect_line run.out '^Clean: .*1 of 1 shader judged'
   edit partial 'on("run_findings"; .shaders = 0
      | .findings[0] += {status: "unchecked", partial: true, reason: "it looked at 0 of 1 shaders"})'
   expect_status 3 --check=dead-builtin partial
   expect_line run.err 'dead-builtin was not checked .* 0 of 1 shaders'
   expect_json 'rule("dead-builtin").coverage' '{"judged":0,"shaders":1,"partial":true}' partial
   expect_status 3 --check=dead-builtin "$sample" partial

   edit standalone 'on("run_findings"; .uncounted = true | del(.made))'
   expect_status 0 standalone
   expect_line run.out 'could not count the shaders'
   expect_no_line run.out 'all judged'
}

test_a_partial_figure_is_not_compared() {
   local found='.status = "found" | .count = 9 | .bytes = 9000'
   edit whole "on(\"run_findings\"; .findings[0] |= ($found))"
   edit partial "on(\"run_findings\"; .shaders = 0 | .findings[0] |= ($found
      | .bytes = 800 | .partial = true | .reason = \"it looked at 42 of 252 shaders\"))"
   expect_json '.diff.findings[] | select(.rule == "dead-builtin") | .bytes' \
      '{"before":9000,"after":800,"partial":true}' --diff whole partial
   expect_status 3 --check=dead-builtin --diff whole partial
   expect_line run.out '^dead-builtin +9.0 kB +800 B$'
   expect_line run.out 'Not compared, as the figure after is partial: it looked at 42 of 252'
   expect_status 3 --check=dead-builtin --diff partial whole

   expect_status 0 --write-budget whole.json whole
   expect_status 3 --budget whole.json partial
   expect_status 0 --write-budget partial.json partial
   expect_equal "a limit from a part" "$(jq '.findings | has("dead-builtin")' partial.json)" false

   edit killed 'on("end"; .complete = false | .reason = "killed by SIGKILL")'
   expect_json '[.diff | .peak_heap_bytes, .allocations | has("change")]' '[false,false]' --diff "$sample" killed
   expect_status 0 --format commit --diff "$sample" killed
   expect_no_line run.out '^Change:'
}

test_a_cached_run_compiled_nothing() {
   edit cached 'on("shader"; .cached = true) | on("run_findings"; .made.cached_shaders = 1)'
   expect_status 3 --write-budget budget.json cached
   expect_line run.out 'compile 1 shader, which a cache skipped'
}

# Its files are as the loader read them, and then with other line ends.
test_shaders_are_named_after_their_files() {
   local shaders folder
   shaders=$("$root/scripts/workload" heavy-shaders)
   SHADERS=heavy "$root/scripts/on-mesa" debian --limit 3 -- irmem-run -o profile >log 2>&1 || fail "$(cat log)"
   mkdir -p dos/sub empty
   cp "$shaders"/* dos/sub
   sed -i 's/$/\r/' dos/sub/*
   for folder in "$shaders" dos; do
      expect_json '[.shaders[].source_file, .compiles[].source_files[] | test("^(sub/)?[a-z0-9-]+.shader_test$")] | unique' \
         '[true]' --shaders "$folder" profile
   done
   expect_json 'any(.notes[]; test("files of 6 of the 6 shaders"))' true --shaders empty profile
   expect_refusal 'shaders absent: No such' --shaders absent profile
   # Debian's driver is stripped.
   expect_json '[.phases[].phase] | contains(["glCompileShader", "glLinkProgram"])' true profile
   expect_json '([.no_pass[], .passes[]? | .bytes] | add) == .snapshot.heap_bytes' true profile
}

run_test "$@"
