#!/usr/bin/env bash
# What is said of the peaks of compiles: abandoned blocks, blow-ups and overlaps.
# shellcheck source=tests/report/lib.sh
. "$(dirname "$0")/lib.sh"

# toy PROFILE CHANGES THREADS LENGTH...
toy() {
   TOY=$2 irmem-run -o "$1" toy-runner "${@:3}" 2>/dev/null
}

largest='(.compiles | max_by(.peak_bytes))'

test_a_scratch_context_at_the_peak() {
   toy faulty scratch 1 100 3000 100
   toy mended scratch,mended 1 100 3000 100
   expect_json 'rule("abandoned") | [.status, .saves, .coverage.compiles]' '["found","peak",3]' faulty
   expect_json 'rule("abandoned").status' clean mended
   expect_status 0 faulty
   expect_line run.out 'kept by .* from build_instrs'
   expect_line run.out 'from nir_opt_scratch'

   local promised before after
   promised=$(irmem-report --format json faulty | jq '.findings[] | select(.rule == "abandoned").bytes')
   before=$(irmem-report --format json faulty | jq '.compiles[] | select(.index == 2).peak_bytes')
   after=$(irmem-report --format json mended | jq '.compiles[] | select(.index == 2).peak_bytes')
   expect_equal "the fall of the peak" "$((before - after))" "$promised"
   expect_json '[(.types, .functions) | map(.abandoned_bytes) | add]' "[$promised,$promised]" \
      --compile 2 faulty
   expect_status 0 --compile 2 faulty
   expect_line run.out '^Type .* needed +abandoned'
}

test_an_overrun_of_an_abandoned_block_spoils_no_other_row() {
   toy profile scratch,overrun 1 100 2000 100
   expect_profile profile '[records("compile_peak")[].rows[][3]] | min >= 0' true
   expect_status 0 --compile 2 profile
}

test_checks_suppressions_and_diffs_know_the_rule() {
   toy faulty scratch 1 100 3000 100
   toy mended scratch,mended 1 100 3000 100
   expect_status 1 --check=abandoned faulty
   expect_status 0 --check=abandoned mended
   expect_status 1 --check=abandoned --diff mended faulty
   echo '{"version": 1, "suppressions": [{"rule": "abandoned", "function": "nir_opt_scratch"}]}' >known
   expect_status 0 --check=abandoned --suppress known faulty
   echo '{"version": 1, "findings": {"abandoned": {"bytes": 1000}}}' >budget
   expect_status 1 --budget budget faulty
   expect_status 0 --budget budget mended
}

test_a_blow_up_may_keep_much_of_its_peak() {
   toy profile "" 1 100 100 100 100 100 100000
   expect_json "$largest | .kept_bytes * 5 > .peak_bytes" true profile
   expect_json 'rule("blow-up") | [.status, .count]' '["found",1]' profile
   expect_status 0 profile
   expect_line run.out '^ +45.0 MB from nir_lower_to_registers'
}

test_each_compile_opens() {
   # shellcheck disable=SC2046
   toy profile "" 1 $(seq 100 130)
   expect_json '.compiles[] | select(.index == 2) | .has_detail' null profile
   expect_status 0 --compile 2 profile
   expect_line run.out '^Compile 2 at its own peak'
}

test_compiles_that_are_all_large() {
   toy profile "" 1 20000 20000 20000 20000 20000
   expect_json 'rule("blow-up").status' clean profile
   expect_status 0 profile
   expect_line run.out '^The usual glCompileShader peaks at 11.9 MB'
   expect_json '.usual_compile.holder | test("nir_lower_to_registers")' true profile
}

test_compiles_that_overlap() {
   toy together together 2 20000 20000
   toy in_turn "" 1 20000 20000
   expect_json '[.overlap_at_peak.compiles, (.at_peak.compiles | map(.index) | sort)]' '[2,[1,2]]' together
   expect_json '[.overlap_at_peak, (.at_peak.compiles | length)]' '[null,1]' in_turn
   expect_status 0 together
   expect_line run.out '^2 compiles overlap at the peak, on thread'
}

run_test "$@"
