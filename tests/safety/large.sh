#!/usr/bin/env bash
# Censuses of a large heap, of which the host must notice nothing.
# shellcheck source=tests/safety/safety.sh
. "$(dirname "$0")/safety.sh"

expect_large_heap() {
   survives "$1"
   expect_kept 'keep case_large_heap' 200000 $((198000 * 100 + 2000 * 1000))
}

# A stale pointer on the stack can hide a few.
expect_its_leaks() {
   expect_profile profile 'at_exit("leak").groups | map(select(.count > 1))
      | map(.count > 1990 and .bytes == .count * 1000)' '[true]'
}

test_host_stays_single_threaded() {
   expect_large_heap large_heap
   expect_its_leaks
}

test_large_heap_from_jemalloc() {
   use_jemalloc
   expect_large_heap large_heap
}

test_sandbox_that_kills_for_a_thread() {
   expect_large_heap large_heap_where_clone_kills
   expect_its_leaks
}

test_out_of_own_memory_in_a_large_census() {
   local limit ran_out=0
   for ((limit = 4000000; ; limit += 500000)); do
      IR_MEM_MEMORY_LIMIT=$limit alike safety-host large_heap
      grep -q '^irmem: .*memory' profiled.err || break
      ran_out=$((ran_out + 1))
   done
   expect_whole profile
   [ $ran_out -ge 3 ] || fail "only $ran_out of the limits stopped the recorder"
}

run_test "$@"
