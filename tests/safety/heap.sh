#!/usr/bin/env bash
# Hosts with another allocator, or with a heap that is not as it should be.
# shellcheck source=tests/safety/safety.sh
. "$(dirname "$0")/safety.sh"

expect_whole_family() {
   survives whole_family
   expect_kept 'keep case_whole_family' 100 442
   expect_kept case_whole_family 106 402342
}

expect_new_and_delete() {
   survives new_and_delete
   expect_kept case_new_and_delete 3 236
}

test_whole_malloc_family() {
   expect_whole_family
}

test_new_and_delete() {
   expect_new_and_delete
}

# expect_allocator_works LIBRARY: preloaded, and then linked.
expect_allocator_works() {
   [ "$word" = 8 ] || skip "other allocators are installed for 64 bits only"
   need_library "$1"
   (
      preload "$library"
      expect_whole_family
      expect_new_and_delete
      survives sixteen_threads
      expect_kept busy_thread 1600 160000
      survives allocator_extensions
      expect_no_line profile '"hidden"'
      expect_kept case_allocator_extensions 0 0
   )
   cc -D_GNU_SOURCE -g -fno-builtin -rdynamic -o safety-host "$root"/tests/safety/host/{main,heap}.c \
      -Wl,--no-as-needed "$library"
   PATH=$work:$PATH expect_whole_family
}

test_jemalloc() {
   expect_allocator_works libjemalloc.so.2
   expect_line profiled.out 'jemalloc: yes'
}

test_tcmalloc() {
   expect_allocator_works libtcmalloc_minimal.so.4
}

test_mimalloc() {
   local version=2
   [ ! -e "$(cc -print-file-name=libmimalloc.so.3)" ] || version=3
   expect_allocator_works libmimalloc.so.$version
}

test_host_with_its_own_malloc() {
   alike safety-own-malloc
   expect_line profiled.out "done"
   expect_line profiled.err 'has its own malloc'
}

# Its heap starts a few megabytes from address 0.
test_host_at_a_fixed_address() {
   setarch --addr-no-randomize true || skip "addresses are always random here"
   cc -D_GNU_SOURCE -no-pie -rdynamic -fno-builtin -o host "$root"/tests/safety/host/{main,heap}.c
   alike setarch --addr-no-randomize ./host whole_family
   expect_whole profile
   expect_kept 'keep case_whole_family' 100 442
}

test_failed_calls() {
   survives failed_calls
   expect_kept case_failed_calls 1 61
   irmem-report --format json profile >report.json
   expect_equal "the failures" \
      "$(jq -c '.failed_allocations | map([.bytes > 4e9, .stack[0].function]) | [length >= 4, unique]' report.json)" \
      '[true,[[true,"case_failed_calls"]]]'
}

test_failed_new() {
   survives failed_new
   expect_line profiled.out 'the new-handler ran'
   expect_kept 'keep case_failed_new' 1 15
}

test_errno_is_kept() {
   survives errno_is_kept
}

test_host_fills_usable_size() {
   survives fill_usable_size
   expect_kept case_fill_usable_size 200 20100
}

test_host_overruns_by_a_byte() {
   survives overrun_by_a_byte
   expect_kept case_overrun_by_a_byte 200 20100
}

test_host_puts_guard_pages_in_blocks() {
   survives guard_pages
   expect_kept 'keep guard' 4124 $((4124 * 64))
   # The host's constructor has one, which a stale pointer can hide.
   expect_profile profile 'at_exit("leak") | [.status != "unchecked", .bytes <= 702]' '[true,true]'
}

test_host_puts_guard_pages_in_blocks_during_snapshots() {
   survives guard_pages_come_and_go
   expect_profile profile 'snapshots | map(select(.label == "requested")) | length' 100
}

expect_forest() {
   # Unless the trees were taken for ralloc's, their links were never followed. The host's
   # constructor keeps 702 bytes from the same call to malloc.
   expect_profile profile 'snapshots | map(select(.label == "requested"))[0].ralloc_bytes' \
      $((656000 + 702))
   expect_kept 'keep add_block' 8200 656000
}

test_cyclic_ralloc_links() {
   survives cyclic_ralloc_links
   expect_forest
}

test_corrupt_ralloc_links() {
   survives corrupt_ralloc_links
   expect_forest
}

run_test "$@"
