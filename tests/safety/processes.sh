#!/usr/bin/env bash
# Each process gets a profile of its own, whatever it does to its folder and descriptors.
# shellcheck disable=SC2016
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
   expect_kept 'keep before_fork' 0 0 "$child"
   expect_kept 'keep before_fork' 1 43
}

test_fork_while_threads_allocate() {
   expect_forks_survive 3
}

test_fork_while_one_thread_allocates_without_locks() {
   expect_forks_survive 1
}

test_a_sum_counts_what_children_inherit_once() {
   survives fork_with_a_large_heap 50
   irmem-report --format json profile profile.* >sum.json
   expect_equal "the sum" "$(jq -c '[.merged_files, .complete, (.snapshot.heap_bytes / 1e6 | floor)]' sum.json)" \
      '[51,true,30]'
   expect_equal "the leaks" "$(jq '.findings[] | select(.rule == "leak").bytes / 1000 | floor' sum.json)" \
      $(((702 + 20000 + 50 * 4900) / 1000))
   local children=(profile.*)
   expect_profile "${children[0]}" 'header | [.parent, .inherited_bytes > 30020000]' \
      "[$(query profile header.pid),true]"
   (($(cat profile.* | wc -c) < 50 * 15000)) || fail "the children's profiles are large"
}

test_no_children() {
   irmem-run --no-children -o profile safety-host fork_with_a_large_heap 2
   irmem-run --no-children -o profile safety-host spawn
   irmem-run --no-children -o profile sh -c 'safety-host child; exec safety-host spawn'
   expect_equal "what was written" "$(echo profile*)" profile
   expect_kept 'keep case_spawn' 1 45
}

test_vfork() {
   survives vfork_and_exit
   expect_kept 'keep case_vfork_and_exit' 1 49
}

test_a_child_without_ir_prints_nothing() {
   local script='echo "[$(safety-host child 2>&1)] [$(safety-own-malloc 2>&1)] [$( (: x) 2>&1)]"'
   alike bash -c "$script"
   [ "$word" = 8 ] || return 0 # bash is a 64-bit program
   IR_MEM=1 LD_PRELOAD=$lib/libirmem-preload.so bash -c "$script" | diff bare.out -
}

test_a_launcher_does_not_keep_a_check_from_passing() {
   [ "$word" = 8 ] || skip "the example compiler is built for 64 bits only"
   local shell start
   echo '{"version": 1, "suppressions": [{"rule": "leak"}]}' >accepted.json
   for shell in sh bash; do
      for start in '' exec; do
         printf '#!/bin/%s\nfolder=$(dirname "$0")\n%s check-subject mended\n' $shell "$start" >launcher
         chmod +x launcher
         rm -f profile*
         irmem-run -o profile ./launcher
         irmem-report --check --suppress accepted.json profile* >report
      done
   done
}

test_exec_replaces_an_empty_profile() {
   survives exec
   expect_equal "the list of profiles" "$(find . -name 'profile.*' -o -name profile)" ./profile
   expect_kept 'keep case_child' 1 41
}

test_exec_keeps_a_profile_with_a_snapshot() {
   alike safety-host exec after-a-snapshot
   expect_kept 'keep case_exec' 1 44
   expect_profile profile 'records("end") | map([.complete, .exec])' '[[true,true]]'
   expect_profile profile 'kept_in("last"; ["keep", "case_exec"])' '[1,44]'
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

test_exit_snapshot_follows_the_destructors_of_libraries() {
   survives leave_library_open "$build/tests/lib/libsafety-freeing.so"
   expect_profile profile 'records("totals")[-1].sites | any(.[1:3] == [1, 91])' true
   expect_kept plugin_constructor 0 0
}

test_shell_pipeline() {
   alike bash -c 'echo "$(seq 3 | sort -r)" | tr 1 x; exit 7'
   expect_equal "the exit status" "$status" 7
   expect_whole profile
}

run_test "$@"
