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

# The two load libraries at other addresses, so a call to malloc is known by its place in its page.
# expect_peak_as_in_massif SCRIPT DRIVER OPTION...
expect_peak_as_in_massif() {
   local run=("$root/scripts/$1" "${@:2}" --) bytes address
   "${run[@]}" irmem-run -o profile
   "${run[@]}" valgrind --quiet --tool=massif --depth=1 --threshold=0 --peak-inaccuracy=0 \
      --massif-out-file=massif.out
   sed -n '/^heap_tree=peak/,/^#/s/^ n[01]: \([0-9]*\) \(0x[0-9A-F]*\).*/\1 \2/p' massif.out |
      while read -r bytes address; do echo "$(((address + 1) % 4096)) -$bytes"; done >calls
   # shellcheck disable=SC2016 # jq has variables too
   query profile 'table("sites") as $sites | table("stacks") as $stacks | table("frames") as $frames
      | (records("module")[] | select(.path | contains("irmem-preload")).id) as $own
      | ledger("peak").rows[]
      | ($stacks[$sites[.[1]][0]] | until($frames[.[1]][0] != $own; $stacks[.[0]])[1]) as $frame
      | "\($frames[$frame][1] % 4096) \(.[5])"' >>calls
   awk '{ difference[$1] += $2; if ($2 > 0) peak += $2 }
      END {
         for (call in difference)
            wrong += difference[call] < 0 ? -difference[call] : difference[call]
         printf "%d of %d bytes differ\n", wrong, peak
         exit !(peak > 1000000 && wrong * 100 <= peak)
      }' calls || fail "the peaks differ"
}

test_functions_at_the_peak_as_in_massif_on_llvmpipe() {
   SHADERS=small expect_peak_as_in_massif on-mesa debian --limit 6 --delete-at-once
}

test_functions_at_the_peak_as_in_massif_on_iris() {
   SHADERS=small expect_peak_as_in_massif on-mesa iris --limit 6 --delete-at-once
}

test_functions_at_the_peak_as_in_massif_on_radv() {
   expect_peak_as_in_massif on-vulkan radv --limit 6
}

test_rows_add_up_at_every_snapshot() {
   local workload
   for workload in piglit-100 glmark2; do
      replay $workload irmem-run -o profile
      expect_profile profile '[complete, balanced, (snapshots | length >= 2)]' '[true,true,true]'
      expect_profile profile 'snapshots | all(.heap_bytes <= .peak_heap_bytes)' true
   done
}

test_massif_export_opens_in_ms_print() {
   replay piglit-100 irmem-run -o profile
   irmem-report --format massif -o export.massif profile
   ms_print --threshold=0.1 export.massif >printed
   expect_line printed '^->.*ir_variable'
   expect_equal "the largest heap" "$(largest_heap export.massif)" \
      "$(query profile 'ledger("peak").heap_bytes')"
}

run_test "$@"
