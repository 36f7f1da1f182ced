#!/usr/bin/env bash
# The process beyond its live heap: mapped memory, and what malloc keeps.
# shellcheck source=tests/mapped/lib.sh
. "$(dirname "$0")/lib.sh"

record() {
   capture run irmem-run -o profile mapped-subject "$1"
}

# expect_mapped BYTES_BY_FUNCTION: in MiB, at the peak.
expect_mapped() {
   expect_report '[part("mapped").by_function[] | [.function, (.peak_bytes / 1048576)]] | sort' "$1"
}

known='[["commit",4],["emit_code",37],["grow",6],["only_read",20],["reserve",11]]'

test_cut_fixed_and_moved_mappings() {
   record known
   expect_mapped "$known"
   expect_explained
   expect_report '[.peak_heap_bytes, (part("heap", "mapped").resident_bytes | mib)]' '[8388608,8,43]'
   expect_report '.metric' '{"name":"mapped","total":81788928}' --metric mapped
   irmem-report profile | head -n 16 | tr '\n' ' ' >first
   expect_line first 'Most is not heap: 45.1 MB is memory that the program mapped, most in emit_code'
   irmem-report --metric mapped --format folded profile >stacks
   expect_line stacks 'main;case_known;commit 4194304$'
}

test_a_killed_run_has_them() {
   record killed
   expect_report '.metric.total' 81788928 --metric mapped
}

test_diff_and_sum() {
   irmem-run -o before mapped-subject unmapped
   record known
   expect_report '.diff.metric.change | mib' 38 --metric mapped --diff before
   expect_report '.metric.total | mib' 118 --metric mapped before
}

test_memory_is_sampled_before_it_is_given_back() {
   record unmapped
   expect_report 'part("mapped").resident_bytes | mib' 40
   record freed
   expect_report 'part("heap").resident_bytes | mib' 40
}

test_a_raw_system_call_is_unexplained() {
   record raw
   expect_report '[part("heap", "unexplained").resident_bytes, part("mapped").bytes | mib]' '[8,30,0]'
}

test_a_heap_whose_break_cannot_move() {
   record walled
   expect_explained
   expect_report '[(part("heap").resident_bytes | mib), (part("malloc free").resident_bytes | mib < 2)]' '[40,true]'
}

test_threads_that_reuse_addresses() {
   record threads
   expect_profile profile '[records("process")[-1].mapped[][4]] | add' $((200 << 16))
}

test_lost_mappings_leak() {
   record lost
   expect_report '[finding("leak").by_name[] | select(.name == "mapped memory") | .count, .bytes]' '[2,262144]'
   record known
   expect_report 'finding("leak").status' '"clean"'
}

test_massif_agrees() {
   [ "$word" = 8 ] || skip "Valgrind is used in 64 bits only"
   command -v valgrind >/dev/null || skip "there is no Valgrind"
   valgrind -q --tool=massif --pages-as-heap=yes --threshold=0 --peak-inaccuracy=0 \
      --massif-out-file=massif mapped-subject plain
   record plain
   local focus=(--focus '^(emit_code|reserve|only_read)$')
   expect_report .focus.bytes $((60 << 20)) --metric mapped "${focus[@]}"
   profile=massif expect_report .focus.bytes $((60 << 20)) "${focus[@]}"
}

test_a_failed_mmap() {
   record fails
   expect_report '.failed_allocations | map([.mapping, .stack[0].function,
      (.process | part("mapped").bytes > 3.5e9)])' '[[true,"case_fails",true]]'
   [ "$word" = 8 ] ||
      expect_report '.failed_allocations[0] | .process.largest_free_range < .bytes' true
   irmem-report profile | head -n 3 | tr '\n' ' ' >first
   expect_line first "^A mapping of .* failed.* The largest part was 'mapped'"
}

test_the_saving_of_malloc_trim_is_predicted() {
   local case
   for case in pinned riddled arena; do
      [ "$word$case" != 4arena ] || continue # where an arena's heaps are too small to have a large top
      record $case
      expect_report "finding(\"fragmentation\").trimmable_bytes / $(mapped-subject $case trim) |
         . > 0.85 and . < 1.15" true
   done
}

test_fragmentation_names_its_cause() {
   record pinned
   expect_report 'finding("fragmentation") | [(.bytes | mib), .fix, .by_site[0].stack[0].function,
      (.advice | test("shares|arena"))]' '[57,"application","remember_name",false]'
   record riddled
   expect_report 'finding("fragmentation") | [.by_site[0].stack[0].function, (.advice | test("shares"))]' \
      '["remember_name",true]'
   [ "$word" = 8 ] || return 0
   record arena
   expect_report 'finding("fragmentation") | [(.arena_top_bytes | mib), (.advice | test("ARENA_MAX"))]' \
      '[29,true]'
}

test_memory_that_went_back_is_no_fragmentation() {
   local case
   for case in unpinned trimmed known; do
      record $case
      expect_report 'finding("fragmentation").status' '"clean"'
   done
}

test_other_mallocs_own_mappings_are_left_out() {
   [ "$word" = 8 ] || skip "other allocators are installed for 64 bits only"
   local library
   for library in libjemalloc.so.2 libtcmalloc_minimal.so.4 libmimalloc.so.2; do
      [ -z "$(LD_PRELOAD=$library env true 2>&1)" ] || skip "there is no $library"
      LD_PRELOAD=$library record known
      expect_mapped "$known"
      expect_report 'part("heap").resident_bytes | mib' 8
   done
}

test_heaptracks_files_are_recognised() {
   printf 'v 10400 3\nX ./game\nI 1000 5e26b8\n' | gzip >heaptrack.game.gz
   capture report irmem-report heaptrack.game.gz
   expect_equal "the status" "$status" 2
   expect_line report.err "heaptrack's own format.*heaptrack_print -f FILE -M"
}

run_test "$@"
