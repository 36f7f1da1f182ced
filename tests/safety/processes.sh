#!/usr/bin/env bash
# Each process gets a profile of its own, whatever it does to its folder and descriptors.
# shellcheck source=tests/safety/safety.sh
. "$(dirname "$0")/safety.sh"

# expect_forks_survive THREADS
expect_forks_survive() {
   survives fork_while_threads_allocate "$1"
   expect_kept in_forked_child 0 0
   local child children=(profile.*)
   expect_equal "the number of children's profiles" ${#children[@]} 20
   for child in "${children[@]}"; do
      expect_profile "$child" '[header.pid, complete, balanced]' "[${child#*.},true,true]"
   done
   expect_kept in_forked_child 1 42 "$child"
   expect_kept 'keep before_fork' 1 43 "$child"
}

test_fork_while_threads_allocate() {
   expect_forks_survive 3
}

test_fork_while_one_thread_allocates_without_locks() {
   expect_forks_survive 1
}

test_exec_replaces_an_empty_profile() {
   survives exec
   expect_equal "the list of profiles" "$(find . -name 'profile.*' -o -name profile)" ./profile
   expect_kept 'keep case_child' 1 41
}

test_exec_keeps_a_profile_with_a_snapshot() {
   alike safety-host exec after-a-snapshot
   expect_kept 'keep case_exec' 1 44
   expect_whole profile.*.1
   expect_kept 'keep case_child' 1 41 profile.*.1
}

test_posix_spawn() {
   survives spawn
   expect_kept 'keep case_spawn' 1 45
   expect_kept 'keep case_child' 0 0
   expect_whole profile.*
   expect_kept 'keep case_child' 1 41 profile.*
}

test_chdir() {
   mkdir elsewhere
   survives chdir elsewhere
   expect_whole profile.*
   expect_equal "what is in the new folder" "$(ls elsewhere)" ""
}

test_chdir_without_the_launcher() {
   mkdir elsewhere
   IR_MEM=1 IR_MEM_OUT=profile LD_PRELOAD=$lib/libirmem-preload.so safety-host chdir elsewhere
   expect_whole profile
}

test_host_closes_all_descriptors() {
   survives close_all_descriptors
   expect_kept 'keep case_close_all_descriptors' 1 46
   expect_equal "the host's own file, after two runs" "$(cat own-file)" "$(printf 'x%.0s' {1..40})"
}

test_host_closes_standard_descriptors() {
   survives close_standard_descriptors
   expect_kept 'keep case_close_standard_descriptors' 1 47
}

test_descriptor_numbers_are_unchanged() {
   survives first_descriptor
}

test_shell_pipeline() {
   # shellcheck disable=SC2016
   alike bash -c 'echo "$(seq 3 | sort -r)" | tr 1 x; exit 7'
   expect_equal "the exit status" "$status" 7
   expect_whole profile
}

run_test "$@"
