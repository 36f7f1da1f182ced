#!/usr/bin/env bash
# A 32-bit program can need all of its address space, and irmem keeps to its share of that.
# shellcheck source=tests/safety/safety.sh
. "$(dirname "$0")/safety.sh"

# expect_report FILTER EXPECTED
expect_report() {
   expect_equal "$1" "$(irmem-report --format json profile | jq -c "$1")" "$2"
}

expect_within_its_share() {
   expect_report '.process.peak_irmem_bytes | . > 4e6' true
   expect_report '.process.peak_irmem_bytes <= 64e6 + .peak_heap_bytes / 10' true
}

expect_failure_leads() {
   expect_report '.failed_allocations[0] | [.bytes, .stack[0].function, .stack[1].function,
      .process.virtual_bytes > 4.2e9, .process.largest_free_range < 1100000,
      .process.malloc_free_bytes < 2e6]' \
      '[1048576,"take_all","case_allocate_until_it_fails",true,true,true]'
   expect_report "[(.peak_heap_bytes - $(<got) | . >= 0 and . < 200000), (.process.largest
      | .heap_bytes + .malloc_free_bytes + .library_bytes + .stack_bytes + .irmem_bytes
        + .other_bytes == .virtual_bytes)]" '[true,true]'
   irmem-report profile >report
   head -n 1 report >first
   expect_line first '^An allocation of 1.0 MB failed'
   expect_line report '^The process at .* address space$'
   expect_within_its_share
}

test_malloc_fails_as_it_would() {
   safety-host allocate_until_it_fails >/dev/null
   local bare
   bare=$(<got)
   alike safety-host allocate_until_it_fails
   expect_equal "the exit status" "$status" 0
   (($(<got) > bare - 80000000)) || fail "it got $(<got) bytes, and $bare without irmem"
   expect_report '[.complete, .peak_is_exact]' '[true,true]'
   expect_failure_leads
}

test_program_dies_of_a_failed_malloc() {
   capture run irmem-run -o profile safety-host allocate_until_it_fails abort
   expect_report .incomplete_reason '"killed by SIGABRT"'
   expect_failure_leads
}

test_a_census_that_would_take_too_much_waits_for_the_exit() {
   survives many_small_blocks
   expect_within_its_share
   expect_profile profile '[(snapshots | map(.label) | index("requested")), snapshots[-1].blocks > 1500000]' \
      '[null,true]'
   expect_report '.notes | any(test("no address space to spare"))' true
}

test_stacks_are_shortened_to_fit() {
   survives many_stacks
   expect_within_its_share
   expect_report '.notes | any(test("cut in the middle"))' true
   expect_equal "the blocks" "$(query profile 'live | map(select(.stack[:2] | any(test("^branch"))).count) | add')" $((1 << 17))
}

run_test "$@"
