#!/usr/bin/env bash
# malloc and free in a tight spot.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

test_passes_called_from_one_place_have_their_own_peaks() {
   irmem-run -o profile record-host passes
   expect_equal "the peaks" \
      "$(irmem-report --format json profile | jq -c '[.passes[] | select(.peak_bytes > 0) | [.pass, .peak_bytes]] | sort')" \
      '[["nir_opt_large",50000000],["nir_opt_middling",5000000],["nir_opt_small",1000000]]'
}

test_a_coroutine_with_a_small_stack() {
   local used
   used=$(irmem-run -o profile record-host coroutine)
   [ "$used" -le 2560 ] || fail "$used bytes of its stack were used"
   expect_profile profile '[complete, balanced, (snapshots | length > 1), (records("failed_allocation") | length)]' \
      '[true,true,true,1]'
}

test_irmem_steps_aside_on_a_small_stack() {
   local limit
   for ((limit = 2500000; limit <= 5000000; limit += 500000)); do
      IR_MEM_MEMORY_LIMIT=$limit irmem-run -o profile record-host coroutine >used 2>messages
      expect_line messages 'profiling stops here'
      [ "$(cat used)" -le 2560 ] || fail "$(cat used) bytes of its stack were used"
   done
}

test_a_handler_waits_for_a_thread_that_allocates() {
   timeout 60 irmem-run -o profile record-host wait-in-handler
   expect_profile profile '[complete, records("end")[0].allocations > 2000000]' '[true,true]'
}

test_exit_in_a_handler_waits_for_a_thread_that_allocates() {
   local run
   for ((run = 0; run < 10; run++)); do
      timeout 60 irmem-run -o profile record-host exit-in-handler
      expect_profile profile 'records("end")[0].allocations > 60000' true
   done
}

test_a_child_forked_in_a_handler_leaves_its_parents_stream_alone() {
   local blocks
   blocks=$(timeout 60 irmem-run -o profile record-host fork-in-handler)
   expect_profile profile '[complete, (records("totals")[-1].sites | max_by(.[1])[1]), records("end")[0].hidden]' \
      "[true,$blocks,null]"
}

run_test "$@"
