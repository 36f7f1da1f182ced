#!/usr/bin/env bash
# irmem's figures for a real replay, against Massif's.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"
# shellcheck source=tests/mesa/replay.sh
. "$(dirname "$0")/replay.sh"

largest_heap() {
   sed -n 's/^mem_heap_B=//p' "$1" | sort -n | tail -n 1
}

test_peak_is_within_one_percent_of_massif() {
   replay piglit-100 irmem-run -o profile
   replay piglit-100 valgrind --quiet --tool=massif --depth=1 --peak-inaccuracy=0.1 \
      --massif-out-file=massif.out
   local ours theirs
   ours=$(query profile 'records("end")[0].peak_heap_bytes')
   theirs=$(largest_heap massif.out)
   echo "irmem $ours, Massif $theirs"
   ((theirs > 50000000)) || fail "Massif saw no shaders"
   ((ours * 100 >= theirs * 99 && ours * 100 <= theirs * 101)) || fail "the peaks differ"
}

test_rows_add_up_at_every_snapshot() {
   local workload
   for workload in piglit-100 glmark2; do
      replay $workload irmem-run -o profile
      expect_profile profile '[complete, balanced, (snapshots | length > 3)]' '[true,true,true]'
      expect_profile profile 'snapshots | all(.heap_bytes <= .peak_heap_bytes)' true
   done
}

test_massif_export_opens_in_ms_print() {
   replay piglit-100 irmem-run -o profile
   irmem-report --format massif -o export.massif profile
   ms_print --threshold=0.1 export.massif >printed
   expect_line printed '^->.*ir_variable'
   expect_equal "the largest heap" "$(largest_heap export.massif)" \
      "$(query profile 'snapshots | map(.heap_bytes) | max')"
}

run_test "$@"
