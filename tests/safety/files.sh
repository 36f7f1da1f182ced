#!/usr/bin/env bash
# A profile replaces nothing but an old profile, with the launcher and without.
# shellcheck disable=SC2016
# shellcheck source=tests/safety/safety.sh
. "$(dirname "$0")/safety.sh"

preloaded() {
   IR_MEM=1 IR_MEM_OUT=${out:-profile} LD_PRELOAD=$lib/libirmem-preload.so "$@"
}

test_launcher_refuses_a_file_that_is_no_profile() {
   echo 'a trace' >game.trace
   ln -s game.trace link
   local name
   for name in game.trace link; do
      capture run irmem-run -o $name touch ran
      expect_equal "the exit status" "$status" 125
      expect_line run.err "$name is not a profile"
   done
   expect_equal "the file" "$(cat game.trace)" 'a trace'
   [ ! -e ran ] || fail "the command ran"
   : >empty
   irmem-run -o empty true
   expect_whole empty
}

test_recorder_keeps_a_file_that_is_no_profile() {
   echo 'a trace' >profile
   capture run preloaded safety-host child
   expect_equal "the file" "$(cat profile)" 'a trace'
   expect_line run.err 'profile is not a profile, so the profile goes to .*/profile\.[0-9]+$'
   expect_whole profile.*
}

test_a_childs_name_is_taken_by_another_file() {
   irmem-run -o profile sh -c 'IR_MEM=0 sh -c "echo \$\$ >pid; echo mine >profile.\$\$; IR_MEM=1 exec safety-host child"; :'
   expect_equal "the file" "$(cat "profile.$(cat pid)")" mine
   expect_kept 'keep case_child' 1 41 "profile.$(cat pid).1"
}

test_variables_that_were_left_exported() {
   preloaded check-subject mended 2>/dev/null
   expect_profile profile 'largest.ralloc_bytes > 0' true
   cp profile before
   preloaded irmem-report profile >report
   expect_line report check-subject
   expect_equal "what was written" "$(echo profile*)" profile
   preloaded cat profile >copy
   preloaded ls >/dev/null
   cmp before profile
   cmp before copy

   preloaded census-subject slab
   expect_profile profile '[complete, header.command[0]]' '[true,"census-subject"]'
   preloaded census-subject linear
   expect_profile profile 'header.command[1]' linear
}

test_two_runs_with_one_name() {
   irmem-run -o profile safety-host end_by waiting >out &
   stop_at_exit $!
   await grep -q ready out
   capture second irmem-run -o profile safety-host child
   expect_equal "the exit status" "$status" 125
   expect_line second.err 'another run is writing'
   preloaded safety-host child
   kill $!
   wait || true
   expect_kept 'keep case_end_by' 1 71
   expect_whole profile.*
}

test_many_runs_start_at_once_without_the_launcher() {
   local i file
   for i in 1 2 3 4 5 6; do
      preloaded safety-host end_by waiting >out$i 2>/dev/null &
   done
   for i in 1 2 3 4 5 6; do
      await grep -q ready out$i
   done
   for file in profile*; do
      stop_at_exit "$(query "$file" header.pid)"
      expect_profile "$file" '[(records("header") | length), balanced]' '[1,true]'
   done
   expect_equal "the number of profiles" "$(find . -name 'profile*' | wc -l)" 6
}

test_relative_name_holds_for_a_child_in_another_folder() {
   mkdir elsewhere
   local name
   for name in profile 'profile.%p'; do
      out=$name preloaded safety-host chdir elsewhere
   done
   IR_MEM=1 LD_PRELOAD=$lib/libirmem-preload.so safety-host chdir elsewhere
   expect_equal "what is in the new folder" "$(ls elsewhere)" ""
   expect_equal "the number of profiles" "$(find . -name 'profile*' -o -name 'irmem.out.*' | wc -l)" 6
}

test_a_command_that_cannot_start_leaves_the_old_profiles() {
   irmem-run -o profile safety-host spawn
   cat profile* >before
   printf '#!/no/such/interpreter\n' >script
   chmod +x script
   capture run irmem-run -o profile ./script
   expect_equal "the exit status" "$status" 126
   cat profile* | cmp - before
}

test_children_of_an_earlier_run_are_removed() {
   irmem-run -o profile safety-host spawn
   local stale=(profile.*)
   expect_whole "${stale[0]}"
   # These only look like them.
   mkdir others
   irmem-run -o 'others/profile.%p' safety-host spawn
   irmem-run -o others/profile.99999999 safety-host child
   cp "${stale[0]}" others/profile.old
   echo notes >others/profile.7
   cp others/* .

   irmem-run -o profile safety-host child
   expect_equal "what is left" "$(echo profile*)" "profile $(cd others && echo *)"
   expect_profile profile 'header.command[1]' child
}

test_a_pipe_gets_the_whole_profile() {
   mkfifo pipe
   cat pipe >copy &
   irmem-run -o pipe safety-host many_stacks
   wait $!
   expect_whole copy
}

test_a_pipe_whose_reader_leaves() {
   mkfifo pipe
   head -c 1 pipe >/dev/null &
   capture run timeout 60 irmem-run -o pipe safety-host many_stacks
   expect_equal "the exit status" "$status" 0
   expect_line run.err 'cannot write .*pipe: Broken pipe'
}

test_a_device_takes_the_profiles_of_children_too() {
   ln -s /dev/null null
   irmem-run -o null safety-host spawn
   expect_equal "what is there" "$(echo *)" null
}

run_test "$@"
