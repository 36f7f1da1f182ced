#!/usr/bin/env bash
# The ledger: the heap at the exact peak and at the last moment, however the run ends.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/ledger/lib.sh
. "$(dirname "$0")/lib.sh"

test_a_peak_that_lasts_one_call() {
   irmem-run -o profile ledger-subject end_by return
   expect_known_heap profile
   expect_equal "the reporter's figures" \
      "$(irmem-report --snapshot peak --focus spike --format json profile |
         jq -c '[.snapshot.heap_bytes, .peak_heap_bytes, .focus.bytes]')" '[6600001,6600001,5000001]'
}

test_threads_that_free_each_others_blocks() {
   irmem-run -o profile ledger-subject threads
   expect_held profile peak steady 4000 5000000
   expect_held profile last steady 0 0
   expect_profile profile 'ledger("peak") | .heap_bytes == .peak_heap_bytes and .heap_bytes < 5010000' true
   expect_profile profile 'records("end")[0].peak_heap_bytes == ledger("peak").heap_bytes' true
   expect_profile profile 'table("sites") as $sites | INDEX(records("thread")[]; .id) as $threads
      | [ledger("peak").rows[] | select(.[4] == 1000) | [$threads["\($sites[.[1]][2])"].name, .[5]]] | sort' \
      '[["worker0",500000],["worker1",1000000],["worker2",1500000],["worker3",2000000]]'
}

test_any_ending() {
   local way name
   for way in 9:KILL 15:TERM 11:SEGV abort:ABRT; do
      name=${way#*:}
      capture run irmem-run -o profile ledger-subject end_by "${way%:*}"
      expect_equal "the status after $name" "$status" $((128 + $(kill -l "$name")))
      expect_known_heap profile
      expect_profile profile 'records("end") | map([.complete, .reason])' "[[false,\"killed by SIG$name\"]]"
   done
}

test_a_killed_child() {
   irmem-run -o profile sh -c 'ledger-subject end_by 9; true'
   expect_known_heap profile.*
}

# The shell dies at once, and its child takes a while to give back its memory.
test_a_child_that_is_killed_with_the_command() {
   # shellcheck disable=SC2016
   irmem-run -o profile setsid sh -c '{ head -c 300M /dev/zero && : >full && sleep 60; } | tail &
      until [ -e full ]; do sleep 0.05; done; kill -KILL 0' 2>log || true
   # shellcheck disable=SC2046
   expect_profile $(grep -l '"command":\["tail"\]' profile.*) 'ledger("peak") | [.final, .heap_bytes > 3e8]' '[true,true]'
}

# As timeout -s KILL and a CI runner do.
test_irmem_run_is_killed_too() {
   setsid irmem-run -o profile ledger-subject end_by waiting >out &
   await grep -qs ready out
   kill -KILL -- -$!
   await has_ended profile
   expect_known_heap profile
}

test_killed_at_random_moments() {
   local run truth
   for ((run = 0; run < ${KILLS:-20}; run++)); do
      rm -f out truth
      irmem-run -o profile ledger-subject wander truth >out 2>/dev/null &
      await grep -qs ready out
      sleep "0.0$((RANDOM % 90 + 10))"
      pkill -KILL -P $! ledger-subject
      wait $! 2>/dev/null || true
      truth=$(od -An -tu8 truth)
      irmem-report --snapshot peak --format json profile >report
      jq -e --argjson truth "$truth" \
         '.peak_heap_bytes == .snapshot.heap_bytes and (.peak_heap_bytes - $truth | . >= 0 and . < 4000)' \
         report >/dev/null || fail "the peak is $(jq .peak_heap_bytes report), and was $truth"
   done
}

test_killed_without_irmem_run() {
   capture run env IR_MEM=1 IR_MEM_OUT=profile LD_PRELOAD="$lib/libirmem-preload.so" ledger-subject end_by 9
   expect_profile profile 'ledger("peak") | [.final, .heap_bytes > 2000000]' '[false,true]'
   irmem-report profile >report
   expect_line report 'as of'
   expect_no_line report 'exact'
}

test_a_raw_clone_leaves_its_parents_ledger_alone() {
   irmem-run -o profile ledger-subject clone
   expect_known_heap profile
}

test_the_timeline_is_bounded_and_keeps_highs_and_lows() {
   local rounds
   for rounds in 100000 1000000; do
      irmem-run -o "$rounds" ledger-subject go_on_for "$rounds"
      expect_profile "$rounds" 'records("timeline")[-1].points | [length >= 256 and length <= 513,
         (.[2:] | map(select(.[5] >= 1500000)), map(select(.[4] < 1000000)) | length | IN(1, 2))]' \
         '[true,true,true]'
      expect_profile "$rounds" "records(\"totals\")[-1].sites | max_by(.[1])[1:4]" "[$rounds,$((rounds * 100)),$rounds]"
   done
   [ "$(stat -c %s 1000000)" -lt $((2 * $(stat -c %s 100000))) ] || fail "the profile grows with the run"
}

test_what_malloc_holds_free() {
   irmem-run -o profile ledger-subject holes
   expect_profile profile 'records("process")[-1] | [(.last.malloc_free_bytes / 1e6 | floor),
      .last.heap_bytes < 100000, .peak_resident_bytes > 0, .peak_virtual_bytes >= .largest.virtual_bytes]' \
      '[40,true,true,true]'
}

run_test "$@"
