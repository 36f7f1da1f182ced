#!/usr/bin/env bash
# Threads and unusual stacks: the host is unharmed, and each block has its true stack.
# shellcheck source=tests/safety/safety.sh
. "$(dirname "$0")/safety.sh"

test_sixteen_threads() {
   survives sixteen_threads
   expect_kept busy_thread 1600 160000
}

test_many_short_threads() {
   survives many_short_threads
   expect_kept short_thread 2000 40000
   expect_kept 'keep key_destructor' 2000 60000
}

test_thread_with_small_stack() {
   survives small_stack
   expect_kept 'keep small_stack_thread' 40000 1600000
}

test_exit_while_threads_allocate() {
   survives exit_while_threads_allocate
   expect_kept 'keep case_exit_while_threads_allocate main' 1 60
}

test_threads_exit_and_are_cancelled() {
   survives thread_exit_and_cancel
   expect_line profiled.out 'destroyed on exit'
   expect_line profiled.out 'destroyed on cancel'
   expect_kept 'keep announcer::~announcer' 2 22
   expect_kept 'keep cancelled_thread' 1 12
}

test_exceptions() {
   survives exceptions
   expect_kept 'keep throw_from' 10 130
   expect_kept 'keep throw_from throw_from case_exceptions main' 1 13
   expect_kept 'keep after_catch case_exceptions main' 10 140
}

test_longjmp() {
   survives longjmp
   expect_kept 'keep jump_from jump_from case_longjmp main' 1 21
   expect_kept 'keep after_jump case_longjmp main' 10 220
}

test_alloca() {
   survives alloca
   expect_kept 'keep below_alloca case_alloca main' 100 2300
   expect_kept 'keep below_alloca one_frame_more case_alloca main' 100 2400
}

test_stacks_that_differ_only_far_out() {
   survives look_alike_stacks
   local left
   left=$(head -n 1 profiled.out)
   expect_kept 'recurse from_left case_look_alike_stacks main' "$left" $((left * 32))
   expect_kept 'recurse from_right case_look_alike_stacks main' $((3000 - left)) $(((3000 - left) * 32))
}

test_more_stacks_than_a_thread_remembers() {
   IR_MEM_MEMORY_LIMIT=1000000000 survives many_stacks_twice
   expect_profile profile 'records("rare_totals") | [length > 0, (map(.frames | length) | max)]' '[true,5]'
   expect_profile profile '([records("totals")[-1].sites[], records("rare_totals")[].rows[]] | map(.[1]) | add)
      == records("end")[0].allocations' true
   irmem-report --metric allocations --focus '^branch$' --format json profile >report
   expect_equal "the allocations in branch" "$(jq .focus.bytes report)" $((2 << 18))
   expect_line report 'lack their middle frames'
}

test_coroutines() {
   survives coroutines
   expect_kept 'keep coroutine_body' 20 500
   expect_kept 'keep case_coroutines main' 20 520
}

test_signal_frames() {
   survives signal_frames
   expect_kept 'keep signal_handler' 10 275
   expect_kept 'interrupted case_signal_frames main' 20 565
}

test_a_signal_in_a_function_without_a_frame() {
   survives signal_without_a_frame
   expect_kept 'keep unlock_page' 5 170
   expect_kept 'without_a_frame case_signal_without_a_frame main' 5 170
}

test_frames_of_many_sizes() {
   local name
   survives frames_of_many_sizes
   for name in small larger huge; do
      expect_kept "keep ${name}_frame dispatch case_frames_of_many_sizes main" 60 $((60 * 35))
      expect_kept "keep ${name}_frame dispatch dispatch_further_in case_frames_of_many_sizes" 60 $((60 * 36))
   done
}

test_constructors() {
   survives constructors
   expect_kept library_constructor 1 701
   expect_kept 'keep program_constructor' 1 702
   expect_kept 'keep exit_handler' 1 703
}

test_deep_recursion_keeps_both_ends() {
   survives deep_recursion
   expect_kept 'keep recurse' 5 155
   expect_kept 'recurse <cut> recurse' 4 124
   expect_kept 'recurse through_another_pass case_deep_recursion main' 1 31
   expect_kept 'recurse recurse recurse recurse case_deep_recursion main' 3 93
   expect_kept 'keep recurse recurse recurse case_deep_recursion main' 1 31
   # shellcheck disable=SC2016
   expect_profile profile \
      'header.frame_limit as $limit | live | map(.stack | length) | max - $limit | fabs <= 2' true
}

# expect_wrong_tables_survived CASE: there are seven kinds of frame, each called seven times.
expect_wrong_tables_survived() {
   survives "$1"
   expect_kept 'keep allocate' 49 $((49 * 81))
   local name
   for name in far_too_large by_unknown_expression going_nowhere; do
      expect_kept "keep allocate $name <cut>" 7 $((7 * 81))
   done
   expect_profile profile 'live | map(select(.stack[1] == "allocate") | .stack | any(. == "<cut>")) | unique' '[true]'
}

test_wrong_unwind_tables() {
   expect_wrong_tables_survived wrong_unwind_tables
   expect_wrong_tables_survived wrong_unwind_tables_in_a_coroutine
}

test_frame_found_by_another_register() {
   survives frame_found_by_other_register
   expect_kept 'allocate by_other_register case_frame_found_by_other_register main' 10 810
}

test_realigned_frames() {
   readelf --debug-dump=frames "$(command -v safety-host)" >tables
   [ "$(grep -c 'DW_CFA_def_cfa_expression.*deref' tables)" -gt 2 ] || skip "this compiler has another way"
   survives realigned_frames
   expect_kept 'keep realigned case_realigned_frames main' 100 8200
   expect_kept 'keep realigned shifted case_realigned_frames main' 100 8300
}

# What is optimised across files has other frames than the tests' copy of the libraries.
test_with_the_libraries_that_are_installed() {
   use_prefix "$build"
   test_alloca
   test_signal_frames
   test_wrong_unwind_tables
   test_frame_found_by_another_register
   test_sixteen_threads
}

test_dlclose_keeps_old_names() {
   survives dlclose "$build"/tests/lib/libsafety-plugin-{first,second}.so
   expect_kept 'first_plugin call_plugin case_dlclose main' 10 510
   expect_kept 'second_plugin call_plugin case_dlclose main' 10 520
}

# Without the preloaded library irmem does not see the loader at work.
test_dlclose_keeps_old_names_with_libralloc_alone() {
   [ "$word" = 8 ] || skip "the plugins are built for 64 bits"
   local name
   for name in first second; do
      echo "void *ralloc_size(void *, unsigned long);
         void *${name}_plugin(unsigned long size) { return ralloc_size(0, size); }" >$name.c
      cc -g -shared -fPIC -o $name.so $name.c
   done
   IR_MEM=1 IR_MEM_OUT=profile LD_PRELOAD=$lib/libralloc.so safety-host dlclose "$work"/{first,second}.so
   irmem-report --format folded --snapshot last --by site --threshold 0 profile >report
   expect_line report 'first_plugin.* [0-9]+$'
   expect_line report 'second_plugin.* [0-9]+$'
}

test_dlclose_forgets_old_classes() {
   survives dlclose_with_classes "$build"/tests/lib/libsafety-class-{old,new}.so
   expect_profile profile "type_names as \$names | [snapshots[] | select(.reason == \"request\")
      | \$names[.rows[][0]] | select(endswith(\"_class\"))]
      == [range(10) | \"old_class\", \"new_class\"]" true
}

test_dlclose_while_threads_allocate() {
   survives dlclose_while_threads_allocate "$build/tests/lib/libsafety-plugin-first.so"
   expect_kept 'first_plugin call_plugin' 200 10200
}

test_allocating_while_the_loader_is_locked() {
   survives allocate_while_the_loader_is_locked
   expect_kept 'keep allocate_under_registry' 2 108
   expect_kept 'keep allocate_under_registry' 1 54 profile.*
}

run_test "$@"
