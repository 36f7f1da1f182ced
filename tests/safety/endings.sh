#!/usr/bin/env bash
# Runs that end badly, for the host or for irmem: the profile opens and tells the truth.
# shellcheck source=tests/safety/safety.sh
. "$(dirname "$0")/safety.sh"

expect_reported_incomplete() {
   irmem-report --format json "$1" >report.json
   expect_equal "complete" "$(jq .complete report.json)" false
   irmem-report "$1" >report.txt 2>&1
   expect_line report.txt '[Ii]ncomplete|INCOMPLETE'
}

# The host took a snapshot just before its end. Where irmem could still close the profile, it is whole.
expect_last_snapshot() {
   expect_profile profile balanced true
   expect_kept 'keep case_end_by' 1 71
   [ "$(query profile complete)" = true ] || expect_reported_incomplete profile
}

# ends_by HOW STATUS
ends_by() {
   alike safety-host end_by "$1"
   expect_equal "the exit status" "$status" "$2"
   expect_last_snapshot
}

test_exit() {
   ends_by exit 4
   expect_whole profile
}

test_underscore_exit() {
   ends_by _exit 3
   expect_whole profile
   ends_by quick_exit 5
   expect_whole profile
}

test_abort() {
   ends_by abort 134
}

test_segmentation_fault() {
   ends_by fault 139
}

test_sigkill() {
   ends_by kill 137
   expect_reported_incomplete profile
}

# A real terminal, which sends SIGINT to irmem-run and the host alike.
test_ctrl_c() {
   : >screen
   capture terminal env --default-signal=INT SHELL=/bin/sh script --quiet --return --flush screen \
      --command 'exec irmem-run -o profile safety-host end_by waiting' \
      < <(await grep -q ^ready screen && printf '\003' && await grep -q irmem-report screen)
   expect_equal "the exit status" "$status" 130
   expect_last_snapshot
}

test_signal_handlers_and_mask_are_unchanged() {
   survives signal_state
}

# expect_one_complaint REGEX
expect_one_complaint() {
   expect_equal "the exit status" "$status" 0
   expect_equal "the number of complaints in $(cat profiled.err)" \
      "$(grep -cE "^irmem(-run)?: .*($1)" profiled.err)" 1
}

test_disk_full_from_the_start() {
   output=/dev/full alike safety-host many_stacks
   expect_one_complaint 'No space left'
}

test_disk_fills_up() {
   mkdir disk
   if [ -z "${ON_SMALL_DISK:-}" ]; then
      unshare --map-root-user --mount mount -t tmpfs none disk || skip "cannot mount a small disk"
      ON_SMALL_DISK=1 unshare --map-root-user --mount bash "$root/tests/safety/endings.sh" disk_fills_up
      return
   fi
   mount -t tmpfs -o size=256k none disk
   output=disk/profile alike safety-host many_stacks
   cp disk/profile .
   umount disk
   expect_one_complaint 'No space left'
   expect_reported_incomplete profile
}

# Past this limit a write raises SIGXFSZ, which would end the host.
test_file_size_limit() {
   ulimit -S -f 256
   alike safety-host many_stacks
   ulimit -S -f hard
   expect_one_complaint 'File too large'
   expect_reported_incomplete profile
}

# Each limit makes a different one of the recorder's requests fail.
test_out_of_own_memory() {
   local limit ran_out=0
   for limit in 1 100000 1000000 2000000 4000000 8000000 16000000 32000000; do
      IR_MEM_MEMORY_LIMIT=$limit alike safety-host many_stacks
      grep -q '^irmem: .*memory' profiled.err || break
      ran_out=$((ran_out + 1))
      expect_one_complaint memory
      [ ! -e profile ] || expect_no_line profile '"record":"end".*"complete":true'
   done
   [ $ran_out -ge 3 ] || fail "only $ran_out of the limits stopped the recorder"
}

run_test "$@"
