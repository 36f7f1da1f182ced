#!/bin/bash
# Reading irmem profiles: whole, cut off, damaged, and from later versions.
# shellcheck source=tests/report/lib.sh
. "$(dirname "$0")/lib.sh"

test_contract_keys() {
   expect_json '[.schema_version, .complete, .scope, .allocations, .peak_heap_bytes, .snapshot_count]' \
      '[1,true,"heap",100,125000,3]' "$sample"
   expect_json '.snapshot | [.index, .reason, .heap_bytes]' '[1,"growth",100000]' "$sample"
   expect_json '.ir_mem' '{"variable":2496,"name":504,"total":3000}' "$sample"
   expect_json '.nir_mem' '{"variable":960,"name":40,"total":1000}' "$sample"
   expect_json '[.types[].total_bytes] | add' 100000 "$sample"
   expect_json '.types[] | select(.type == "ir_variable") | .count' 13 "$sample"
   expect_json '.shaders[1] | [.name, .stage, .source_hash, .bytes]' \
      '[2,"vertex","9f2c41d07be35a18",2400]' "$sample"
   expect_json '[.findings | length, has(0)]' '[15,true]' "$sample"
   expect_json '[has("marked_peak"), has("focus"), has("diff")]' '[false,false,false]' "$sample"
   expect_json '.snapshot.ralloc.named_percent_without_overhead == 80' true "$sample"
}

test_saved_in_other_ways() {
   irmem-report --format json - <"$sample" >plain
   sed 's/$/\r/' "$sample" | irmem-report --format json - | cmp plain -
   { printf '\xef\xbb\xbf' && cat "$sample" && echo; } | irmem-report --format json - | cmp plain -
   gzip <"$sample" | irmem-report --format json - | cmp plain -
   sed 's/,\[/ , [ /g; s/]]/ ] ]/g; s/":/" : /g' "$sample" | irmem-report --format json - | cmp plain -
}

# flip FILE OFFSET: inverts one byte.
flip() {
   printf '%b' "\\x$(printf %x $(($(od -An -tu1 -j "$2" -N 1 "$1") ^ 255)))" |
      dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# The padding puts the damage long after the last record, where only the checksum shows it.
test_compressed_and_damaged() {
   local tool size checksum
   { cat "$sample" && seq -f '{"record":"later","n":%.0f}' 20000; } >long
   for tool in gzip:8 bzip2:3 xz:30 zstd:2; do
      checksum=${tool#*:}
      ${tool%:*} -1 <long >packed
      size=$(wc -c <packed)
      expect_status 0 --check packed

      head -c $((size - 2)) packed >part
      expect_status 3 --check part
      expect_line run.err 'part is incomplete: the compressed data is cut off'
      flip packed $((size - checksum))
      expect_refusal 'packed: cannot decompress: the file is damaged' --check packed
   done

   gzip <"$sample" >small
   flip small $(($(wc -c <small) - 8))
   expect_refusal 'small: cannot decompress: .*incorrect data check' small
   gzip <"$samples/budget-v1.json" | head -c -2 >budget.gz
   expect_refusal 'budget.gz: .*cut off' --budget budget.gz "$sample"
}

test_additions_are_skipped() {
   edit later '.extra = {rows: [["]"]]} | on("snapshot"; .rows |= map(. + [7, "]", [[]]])), {record: "new", rows: [{}]}'
   expect_json '[.complete, .ir_mem.total]' '[true,3000]' later
}

test_rules_of_a_later_release_are_shown() {
   edit later 'snapshot(1; .findings += [range(70) | {rule: "new-\(.)", status: "found", count: 1, bytes: 1}])'
   expect_json '[(.findings | length), (rule("new-69") | .severity, .summary)]' '[85,"warning","1 object"]' later
   expect_status 0 --check later
   expect_line run.out ' new-69 +1 object '
}

test_every_cut_opens_and_says_so() {
   local header end size
   header=$(head -n 1 "$sample" | wc -c)
   end=$(grep -b '"record":"end"' "$sample" | cut -d : -f 1)
   for ((size = header; size < end + 90; size += 97)); do
      head -c "$size" "$sample" >part
      expect_status 3 --check part
      expect_line run.out '^This profile is incomplete'
   done
}

test_torn_line_before_symbols() {
   { head -n 20 "$sample" && echo '{"record":"snapshot","index":2,"ro' && tail -n 1 "$sample"; } >killed
   expect_json '[.complete, .snapshot.index, .functions[0].function]' '[false,1,"make_thing"]' killed
   expect_json 'rule("leak") | [.status, has("count")]' '["unchecked",false]' killed
}

test_cut_in_the_symbols() {
   head -c -20 "$sample" >part
   expect_json '[.complete, any(.notes[]; test("^Line 25 of part.*names may be missing"))]' \
      '[true,true]' part
}

test_recorder_gave_up() {
   edit full 'on("end"; .complete = false | .reason = "the disk is full")'
   expect_json '[.complete, .incomplete_reason]' '[false,"the disk is full"]' full
}

test_bad_files() {
   expect_refusal 'absent: No such file' absent
   : >empty
   expect_refusal 'empty: .*empty' empty
   echo '{"a": 1}' >other
   expect_refusal 'other:1: not an irmem profile' other
   printf 'at\0\0' >game.trace
   expect_refusal 'game.trace.*binary.*irmem-run glretrace -b game.trace' game.trace
   edit newer 'on("header"; .version = 3)'
   expect_refusal 'newer:1: .*version 3.*newer irmem' newer
   cat "$sample" "$sample" >twice
   expect_refusal 'twice:26: .*second profile' twice
   sed '8s/}$//' "$sample" >broken
   expect_refusal 'broken:9: damaged profile: line 8 ' broken
}

test_damaged_records() {
   local cause filter
   while IFS='|' read -r cause filter; do
      edit bad "$filter"
      expect_refusal "bad:[0-9]+: damaged profile: .*$cause" bad
   done <<'EOF'
type 9 is used but not defined|snapshot(1; .rows[0][0] = 9)
site 6 is used but not defined|snapshot(1; .rows[0][1] = 6)
owner 3 is used|snapshot(1; .rows[0][2] = 3)
shader -2 is used|snapshot(1; .rows[0][3] = -2)
stack 1 is used|on("stacks"; .rows[0][0] = 1)
frame 13 is used|on("symbols"; .rows[0][0] = 13)
module 3 is used|on("frames"; .rows[0][0] = 3)
region 2 is used|on("region"; .parent = 2)
add up to 100001 bytes|snapshot(1; .rows[0][5] += 1)
out of range|snapshot(1; .rows[0][5] = -1)
list of 7 whole numbers|snapshot(1; .rows[0] |= .[:6])
list of 7 whole numbers|snapshot(1; .rows[0][4] = 1.5)
heap_bytes. is missing|snapshot(1; del(.heap_bytes))
blocks. is not a whole number|snapshot(1; .blocks = "many")
a line is lost|on("stacks"; .first = 4)
a line is lost|on("frames"; .first = 0)
defined again|on("frames"; ., (.rows[1][1] += 1))
defined again|on("stacks"; ., (.rows[1][1] += 1))
defined again|on("sites"; ., (.rows[1][0] += 1))
defined again|on("region"; ., (.line += 1))
defined again|on("type"; ., (.name += "x"))
more than 4096 frames|on("stacks"; .rows = [range(5000) | [., 1]])
EOF
}

test_rebuilt_library_gets_no_names() {
   edit bare "select(.record != \"symbols\") | on(\"module\"; .path = \"$(command -v irmem-report)\")"
   expect_json '[.functions[].function | select(test("^irmem-report[+]0x") | not)]' '[]' bare
   expect_json 'any(.notes[]; test("rebuilt"))' true bare
}

test_advice_on_missing_symbols() {
   local advice='.notes[0] | sub(".*has no symbols"; "")'
   edit bare 'on("symbols"; .rows = [])'
   expect_json "$advice" '; try --debuginfod or --debug-dir.' bare
   expect_json "$advice" '; nothing more was found by its build ID, bb.' --debug-dir . bare
   expect_refusal 'debug-dir absent: No such' --debug-dir absent bare
   edit bare 'on("symbols"; .rows = []) | on("module"; .build_id = "")'
   expect_json "$advice" ', nor a build ID to find a debug file by.' bare
}

run_test "$@"
