#!/usr/bin/env bash
# The rules over whole runs of small programs, linked and attached.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

# finding RULE: a filter for it at exit.
finding() {
   echo "snapshots[-1].findings[] | select(.rule == \"$1\") | [.status, .count, .bytes]"
}

test_planted_leaks_are_found() {
   irmem-run -o profile check-subject leak
   expect_profile profile "$(finding leak)" '["found",110,105280]'
   capture check irmem-report --check=leak profile
   expect_equal "the status of --check" "$status" 1
}

test_stale_pointers_in_large_blocks_hide_no_leaks() {
   irmem-run -o profile check-subject stale
   expect_profile profile "$(finding leak)" '["found",150,150000]'
}

test_exit_on_any_thread_has_a_snapshot_before_its_handlers() {
   irmem-run -o attached check-subject thread-exit
   IR_MEM=1 IR_MEM_OUT=linked check-subject thread-exit
   expect_profile attached 'snapshots | map(.reason)[-2:]' '["before-exit","exit"]'
   expect_profile linked 'snapshots | map(.reason)[-2:]' '["before-exit","exit"]'
}

test_reachable_blocks_are_no_leaks() {
   irmem-run -o profile check-subject no-leak
   expect_profile profile "$(finding leak)" '["clean",0,0]'
   irmem-report --check=leak profile
}

# A byte for each of those pages would be 268 MB.
test_address_space_that_is_only_reserved_costs_no_memory() {
   capture run irmem-run -o profile check-subject reserve
   [ "$status" != 77 ] || skip "the system does not overcommit"
   expect_profile profile "$(finding leak)" '["clean",0,0]'
   expect_profile profile '[.. | .peak_resident_bytes? // empty] | max | . > 0 and . < 30e6' true
}

test_leaks_are_unchecked_if_a_block_cannot_be_read() {
   capture run irmem-run -o profile check-subject secret
   [ "$status" != 77 ] || skip "the kernel has no memfd_secret"
   expect_profile profile "$(finding leak)" '["unchecked",null,null]'
}

test_leaks_are_unchecked_without_the_whole_heap() {
   IR_MEM=1 IR_MEM_OUT=profile check-subject leak
   expect_profile profile "$(finding leak)" '["unchecked",null,null]'
   capture check irmem-report --check=leak profile
   expect_equal "the status of --check" "$status" 3
}

test_linked_and_attached_agree() {
   IR_MEM=1 IR_MEM_OUT=linked check-subject faulty
   irmem-run -o attached check-subject faulty
   expect_profile linked "$(finding dead-builtin)" '["found",24,3456]'
   expect_profile attached "$(finding dead-builtin)" '["found",24,3456]'
   capture check irmem-report --check linked
   expect_equal "the status of --check" "$status" 1
   expect_line check.out 'gl_[A-Za-z]+ <- symbol table <- shader'

   IR_MEM=1 IR_MEM_OUT=mended check-subject mended
   irmem-report --check mended
}

test_compiles_in_flight_give_no_findings() {
   IR_MEM=1 IR_MEM_OUT=profile check-subject threads
   expect_profile profile '[snapshots[] | select(.label) | .findings[]
      | select(.rule | test("builtin|dead-ir|symbol")) | .status] | [length, unique]' '[800,["clean"]]'
}

run_test "$@"
