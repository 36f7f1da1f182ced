#!/usr/bin/env bash
# Processes that cannot write their profile, or that share an id with another.
# shellcheck disable=SC2016
# shellcheck source=tests/safety/safety.sh
. "$(dirname "$0")/safety.sh"

need_root() {
   [ "$(id -u)" -eq 0 ] || skip "only root can do this"
}

need_bwrap() {
   bwrap --unshare-all --ro-bind / / --proc /proc true 2>/dev/null || skip "bwrap cannot be used"
}

profiles_of_the_host() {
   grep -l '"command":\["safety-host"' profile*
}

# expect_hosts COUNT: that many have left a whole profile, with names.
expect_hosts() {
   local file
   expect_equal "the number of the hosts' profiles" "$(profiles_of_the_host | wc -l)" "$1"
   for file in $(profiles_of_the_host); do
      expect_whole "$file"
      expect_kept 'keep case_child' 1 41 "$file"
   done
}

test_namespaces_with_the_same_ids() {
   need_bwrap
   local game='bwrap --unshare-pid --dev-bind / / --proc /proc sh -c "exec safety-host child"'
   irmem-run -o profile sh -c "$game; $game & $game; wait"
   expect_hosts 3
   irmem-report --format json profile* >report.json
   expect_equal "whether the run is complete" "$(jq .complete report.json)" true
}

test_namespaces_with_the_same_ids_without_the_launcher() {
   need_bwrap
   local game='bwrap --unshare-pid --dev-bind / / --proc /proc safety-host child'
   IR_MEM=1 IR_MEM_OUT=profile LD_PRELOAD=$lib/libirmem-preload.so sh -c "$game; $game & $game; wait"
   expect_equal "the number of the hosts' profiles" "$(profiles_of_the_host | wc -l)" 3
}

test_sandbox_that_shares_only_descriptors() {
   need_bwrap
   irmem-run -o profile bwrap --unshare-all --ro-bind / / --proc /proc --tmpfs "$work" safety-host child
   expect_hosts 1
}

# closing_descriptors BWRAP_ARGUMENT...: as Steam and Flatpak do.
closing_descriptors() {
   capture run irmem-run -o profile bash -c 'shopt -s nullglob
      for file in /proc/$$/fd/????; do eval "exec ${file##*/}>&-"; done
      exec bwrap --unshare-all --ro-bind / / --proc /proc "$@"' bash "$@"
   expect_equal "the exit status" "$status" 0
}

test_sandbox_that_shares_only_the_network() {
   need_bwrap
   closing_descriptors --share-net safety-host child
   expect_hosts 1
}

test_sandbox_that_shares_only_the_folder() {
   need_bwrap
   closing_descriptors --bind "$work" "$work" sh -c 'sleep 1.5; exec safety-host child'
   expect_hosts 1
   expect_whole profile
}

test_sandbox_that_shares_nothing_is_no_pass() {
   need_bwrap
   closing_descriptors sleep 4
   expect_line run.err '^irmem: cannot write .*Read-only'
   expect_line run.err 'the profile of sleep could not leave its sandbox'
   irmem-report --format json profile >report.json
   expect_equal "whether the launcher's is complete" "$(jq .complete report.json)" false
}

test_killed_in_a_sandbox() {
   need_bwrap
   capture run irmem-run -o profile bwrap --unshare-all --ro-bind / / --proc /proc safety-host end_by kill
   expect_profile "$(profiles_of_the_host)" '[complete, kept_in("last"; ["keep", "case_end_by"])]' \
      '[false,[1,71]]'
}

# expect_confined HOW [fork]
expect_confined() {
   survives confine "$@"
   local file
   for file in profile ${2:+profile.*}; do
      expect_whole "$file"
      expect_kept 'keep after_confinement' 1 81 "$file"
      # The host's constructor leaks, so that a scan which could not be made must not say clean.
      expect_profile profile 'at_exit("leak").status != "clean"' true
   done
}

test_dropping_privileges() {
   need_root
   expect_confined privileges fork
}

test_chroot() {
   need_root
   mkdir jail
   expect_confined chroot fork
}

test_running_out_of_descriptors() {
   expect_confined descriptors
}

test_child_with_no_free_descriptor_is_no_pass() {
   capture run irmem-run -o profile safety-host confine descriptors fork
   expect_equal "the exit status" "$status" 0
   expect_line run.err 'a process of safety-host could not begin its profile'
   expect_equal "whether the run is complete" "$(irmem-report --format json profile* | jq .complete)" false
}

test_process_that_names_its_own_profile() {
   capture run irmem-run -o profile sh -c 'IR_MEM_OUT=own safety-host child; :'
   expect_kept 'keep case_child' 1 41 own*
   expect_line run.err 'irmem-report own'
}

test_children_of_an_earlier_run_without_the_launcher() {
   local output
   for output in profile profile other; do
      IR_MEM=1 IR_MEM_OUT=$output LD_PRELOAD=$lib/libirmem-preload.so safety-host confine none fork
   done
   expect_equal "the number of profiles" "$(find . -name 'profile*' | wc -l)" 3
   capture stale irmem-report profile*
   expect_line stale.err '^irmem-report: leaving out profile\.[0-9]+, which is of another run than profile$'
   expect_equal "the allocations" "$(irmem-report --format json profile* | jq -e .allocations)" \
      "$(irmem-report --format json other* | jq -e .allocations)"
   capture two_runs irmem-report other* profile
   expect_equal "what is said of two runs" "$(cat two_runs.err)" ""
}

# listed_calls [COUNT]: those of the manual's section, or of its first COUNT entries.
listed_calls() {
   awk -v most="${1:-99}" '/^\.SH/ { inside = /SYSTEM CALLS/ } inside && /^\.TP/ { entry++ }
      inside && entry && entry <= most && /^\.BR? [a-z]/' "$root/docs/man/irmem-run.1" |
      grep -oE '\b[a-z][a-z0-9_]+\b' | sort -u
}

# The calls in strace's output.
traced_calls() {
   grep -oP '^[0-9]+ +\K\w+(?=\()' | sort -u
}

test_the_manual_lists_the_calls_of_a_running_program() {
   strace -f -o bare.trace safety-host sixteen_threads || skip "strace cannot be used"
   use_prefix "$build"
   irmem-run -o profile strace -f -o trace safety-host sixteen_threads
   # The host begins by making threads.
   traced_calls <bare.trace >own
   sed -n '/ clone/,$p' trace | traced_calls | comm -23 - own >running
   expect_line running '^process_vm_readv$'
   expect_equal "what is not in the first list" "$(listed_calls 1 | comm -13 - running)" ""
   expect_equal "what is not in the first two" \
      "$(traced_calls <trace | comm -23 - own | comm -23 - <(listed_calls 2))" ""
}

test_the_manual_lists_the_calls_in_the_source() {
   # Besides those that are made by libc and the loader. The names for i386 are left out, and so is
   # the call by which the unwinder knows a signal's frame.
   { printf '%s\n' getpid readlink sigaltstack && grep -rhoP '\bSYS_\K[a-z]\w+' "$root"/irmem/{shared,recorder}; } |
      grep -vxE 'mmap2|fcntl64|fstatat64|ftruncate64|rt_sigreturn' | sort -u | diff - <(listed_calls)
}

run_test "$@"
