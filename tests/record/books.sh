#!/usr/bin/env bash
# The recorder's counts and peak are exact, with several threads.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

totals='records("end")[0] | [.allocations, .allocated_bytes, .peak_heap_bytes]'

# expect_exact_books SUBJECT
expect_exact_books() {
   export IR_MEM=1 IR_MEM_OUT=profile
   "$1" together
   expect_profile profile "$totals" "[80000,$((80000 * 160)),$((20000 * 160))]"
   "$1" in-turn
   expect_profile profile "$totals" "[80000,$((80000 * 160)),$((5000 * 160))]"
   local count
   count=$("$1" alone)
   expect_profile profile "($totals), snapshots[-1].heap_bytes" \
      "[$count,$((count * 160)),$((20000 * 160))]"$'\n0'
   "$1" everything
   expect_profile profile '[complete, balanced, snapshots[-1].heap_bytes, ([snapshots[].notes[]] | unique),
      (records("totals")[-1].counters | map(.[5]) | add)]' '[true,true,0,[],20000]'
}

test_threads_keep_exact_books() {
   expect_exact_books record-subject
}

test_no_faults_under_address_sanitizer() {
   command -v record-subject-asan >/dev/null || skip "AddressSanitizer does not run here"
   expect_exact_books record-subject-asan
}

test_no_races_under_thread_sanitizer() {
   command -v record-subject-tsan >/dev/null || skip "ThreadSanitizer does not run here"
   capture planted record-subject-tsan race
   ! grep -q 'unexpected memory mapping' planted.err || skip "ThreadSanitizer does not run here"
   expect_line planted.err 'data race'
   expect_exact_books record-subject-tsan
}

run_test "$@"
