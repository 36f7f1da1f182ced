#!/usr/bin/env bash
# The rule `abandoned` in a census and in an assertion, and the rule `untouched`.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

abandoned='snapshots[] | select(.label == "compiled").findings[] | select(.rule == "abandoned")'
untouched='records("run_findings")[-1].findings[] | select(.rule == "untouched")'

# profile_both CASE: writes the profiles `attached` and `linked`.
profile_both() {
   IR_MEM_POISON=1 irmem-run -o attached abandoner "$1" >attached.out
   IR_MEM_POISON=1 IR_MEM=1 IR_MEM_OUT=linked abandoner "$1" >linked.out
   abandoner "$1" >bare.out
}

test_a_scratch_context_is_found() {
   profile_both scratch
   for kind in attached linked; do
      # 100 rows and their array, with a header for each and for the context.
      expect_profile $kind "$abandoned | [.status, .count, .bytes]" \
         "[\"found\",1,$((100 * (4000 + word) + 102 * 6 * word))]"
      cmp bare.out $kind.out
   done
   capture check irmem-report --check=abandoned attached
   expect_equal "the status of --check" "$status" 1
   expect_line check.out 'from compute_liveness'
}

test_blocks_that_are_held_in_unusual_ways_are_not() {
   profile_both correct
   for kind in attached linked; do
      expect_profile $kind "$abandoned | .status" clean
      cmp bare.out $kind.out
   done
}

test_poison_shows_a_block_that_was_needed() {
   profile_both disguised
   expect_line bare.out '^disguised$'
   expect_no_line attached.out '^disguised$'
}

test_the_assertion() {
   abandoner assert >/dev/null
   capture run abandoner scratch,assert
   expect_equal "the status" "$status" 1
   expect_line run.err 'abandoned: 1 found in 40[0-9]{4} bytes'
}

test_untouched_counts_each_block() {
   irmem-run -o profile spare-room alpha
   expect_profile profile "$untouched | [.status, .count, .bytes]" "[\"found\",300,$((300 << 16))]"
   irmem-run -o profile spare-room rgb
   expect_profile profile "$untouched | .status" clean
}

test_untouched_finds_capacity_that_is_never_used() {
   irmem-run -o profile spare-room reserved
   expect_profile profile "$untouched | [.count, .bytes]" "[400,$((3 * 256 * 400 * 401 / 2))]"
   irmem-run -o profile spare-room sparse
   expect_profile profile "$untouched | .status" clean
}

test_untouched_is_unchecked_if_the_blocks_were_gone() {
   irmem-run -o profile spare-room alpha,freed
   expect_profile profile "$untouched | .status" unchecked
}

run_test "$@"
