#!/usr/bin/env bash
# Calls to the allocator that go past a preloaded malloc, and pointers that are hard to find.
# shellcheck source=tests/safety/safety.sh
. "$(dirname "$0")/safety.sh"

plugin=$build/tests/lib/libsafety-freeing.so

# expect_leaks SIZE...: besides the one of the host's constructor.
expect_leaks() {
   expect_profile profile 'at_exit("leak") | [.status != "unchecked",
      (.groups | map(.bytes) - [702] | sort | join(" "))]' "[true,\"$*\"]"
}

expect_all_was_seen() {
   expect_leaks
   expect_profile profile '[.[] | .hidden // empty, .notes[]?]' '[]'
   expect_kept 'keep give_away' 0 0
}

expect_said_to_be_hidden() {
   expect_profile profile '[at_exit("leak").status, snapshots[-1].notes]' '["unchecked",[]]'
   irmem-report profile >report
   expect_line report "$1"
   expect_no_line report 'exact peak'
}

test_deepbind() {
   survives deepbind "$plugin"
   expect_all_was_seen
   expect_kept plugin_malloc 1 50000000
}

test_libcs_own_names_for_free() {
   survives libc_free
   expect_all_was_seen
}

test_sized_frees() {
   preload {"$build","${build%/i386}"}/tests/lib/libsafety-sized.so
   survives sized_frees
   expect_all_was_seen
   expect_kept case_sized_frees 0 0
}

test_jemallocs_own_functions() {
   use_jemalloc
   survives jemalloc_family
   expect_all_was_seen
   expect_kept case_jemalloc_family 1 30000000
}

test_no_other_allocator_seems_to_be_there() {
   survives asks_for_other_allocators
}

test_dlmopen() {
   survives dlmopen "$plugin"
   expect_said_to_be_hidden dlmopen
   expect_kept 'keep case_dlmopen' 0 0
}

test_free_called_by_its_address() {
   local libc
   libc=$(ldd "$(command -v safety-host)" | awk '/libc.so/ { print $3 }')
   survives free_by_address "$(nm -D "$libc" | awk '/ free@/ { print $1 }')"
   expect_said_to_be_hidden 'could not see'
}

test_aligned_alloc_under_scudo() {
   local scudo
   scudo=$(clang -print-file-name="libclang_rt.scudo_standalone-$(uname -m).so")
   [[ -e $scudo && $word == 8 ]] || skip "Scudo is not installed for this width"
   LD_PRELOAD=$scudo survives aligned_alloc
   expect_kept case_aligned_alloc 10 $((2 * (16384 - 16)))
}

test_tagging_a_foreign_pointer() {
   survives tag_foreign_pointers
}

test_free_in_a_signal_handler_during_a_census() {
   survives free_in_a_handler_during_a_census
   expect_profile profile 'type_names | index("traced") != null' true
   expect_kept 'keep case_free_in_a_handler_during_a_census' 0 0
   expect_profile profile '[snapshots[].notes[]]' '[]'
}

test_unusual_roots_hold_their_blocks() {
   survives unusual_roots
   expect_kept 'keep hold_blocks' 5 5015
   expect_leaks
}

# A file stands in for a device. That its pointer is missed shows that it was not read.
test_a_devices_mapping_is_not_read() {
   survives pointer_in_a_mapping_of file
   expect_leaks
   if [ -z "${IN_OWN_DEV:-}" ]; then
      unshare --map-root-user --mount true || skip "cannot mount"
      IN_OWN_DEV=1 unshare --map-root-user --mount bash "$root/tests/safety/hidden.sh" a_devices_mapping_is_not_read
      return
   fi
   mount -t tmpfs none /dev/pts
   survives pointer_in_a_mapping_of /dev/pts/card
   expect_leaks 1006
}

run_test "$@"
