#!/usr/bin/env bash
# A census that reuses what earlier ones found has the same rows and findings as one that reads every
# block. tests/checked/oracle.c takes both.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"
export SHADERS=small LIBGL_ALWAYS_SOFTWARE=1 IR_MEM_VERIFY=1

# expect_equal_censuses COMMAND...: some trees are reused, and no figure differs.
expect_equal_censuses() {
   capture run "$@"
   [ "$status" != 77 ] || skip "$(<run.err)"
   expect_equal "the status of $*: $(<run.err)" "$status" 0
   expect_line run.err 'reused [1-9][0-9]* trees .* in 0 figures'
   expect_profile profile '[complete, balanced]' '[true,true]'
}

# expect_gl DRIVER
expect_gl() {
   local load=("$root/scripts/on-mesa" "$1" --limit 8)
   expect_equal_censuses "${load[@]}" --draw -- irmem-run -o profile
   expect_equal_censuses "${load[@]}" --threads 4 --delete-at-end --teardown -- irmem-run -o profile
}

# expect_vulkan DRIVER [LOADER_OPTION]...
expect_vulkan() {
   expect_equal_censuses "$root/scripts/on-vulkan" "$1" --limit 8 --threads 2 --teardown \
      "${@:2}" -- irmem-run -o profile
}

test_llvmpipe() { expect_gl debian; }
test_iris() { expect_gl iris; }
test_zink() { expect_gl zink; }
test_oldest_release() { expect_gl 17.3.9-stripped; }
test_newest_release() { expect_gl 26.2.3-stripped; }
test_llvmpipe_of_sid() { expect_gl llvmpipe-sid; }
test_iris_of_sid() { expect_gl iris-sid; }
test_radeonsi_of_sid() { expect_gl radeonsi-sid; }
test_lavapipe() { expect_vulkan lavapipe --dispatch; }
test_lavapipe_of_sid() { expect_vulkan lavapipe-sid --dispatch; }
# RADV keeps NIR only in libraries, and leaks some of it.
test_radv() { expect_vulkan radv --libraries; }

test_llvmpipe_in_32_bits() {
   [ -e "$lib/irmem/i686/libirmem-preload.so" ] || skip "irmem was built without its 32-bit libraries"
   # Four contexts bring irmem near its share of the address space, where it skips snapshots.
   IR_MEM_MEMORY_LIMIT=500000000 expect_gl debian-i386
}

test_trees_that_draws_and_relinks_change() {
   local driver
   for driver in llvmpipe softpipe; do
      GALLIUM_DRIVER=$driver expect_equal_censuses irmem-run -o profile census-application changes
   done
}

test_a_large_heap_is_read_only_at_exit() {
   IR_MEM_VERIFY=0 irmem-run -o profile census-application large >milliseconds
   expect_profile profile '[snapshots[].reason]' '["before-exit","exit"]'
   expect_profile profile 'largest | [.reason, .blocks > 1000000]' '["before-exit",true]'
   irmem-report profile >report
   expect_line report 'IR_MEM_LONG_PAUSES=1'
}

test_a_long_pause_can_be_asked_for() {
   IR_MEM_VERIFY=0 IR_MEM_LONG_PAUSES=1 irmem-run -o profile census-application large >milliseconds
   expect_profile profile 'largest | [.reason, .blocks > 1000000]' '["teardown",true]'
   irmem-report profile >report
   expect_no_line report 'IR_MEM_LONG_PAUSES'
}

test_forgotten_objects_that_a_large_heap_hides_are_not_called_clean() {
   local finding='records("run_findings")[-1].findings[] | select(.rule == "forgotten-object")'
   IR_MEM_VERIFY=0 irmem-run -o short census-application copies
   expect_profile short "$finding | .status" unchecked
   IR_MEM_VERIFY=0 IR_MEM_LONG_PAUSES=1 irmem-run -o long census-application copies
   expect_profile long "$finding | .count" 16
}

# They fit only while the builtin library and the first shaders keep their summaries.
test_a_teardown_of_600_programs_gets_a_snapshot() {
   SHADERS=piglit IR_MEM_VERIFY=0 capture run "$root/scripts/on-mesa" debian --limit 600 --teardown \
      -- irmem-run -o profile
   [ "$status" != 77 ] || skip "$(<run.err)"
   expect_profile profile 'largest | [.reason, .programs]' '["teardown",600]'
}

run_test "$@"
