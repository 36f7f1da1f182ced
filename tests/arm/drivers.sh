#!/usr/bin/env bash
# Drivers on aarch64, for scripts/test-arm. Emulation is slow, so each test comes in two halves:
#
#   drivers.sh queue SCRIPT DRIVER    adds the driver's runs to $ON_ARM_QUEUE
#   drivers.sh check SCRIPT DRIVER    reads their profiles, with the tools of this machine
#
# $ARM_BUILD is the build for aarch64, $ARM_PACKAGE the prefix of its unpacked Debian package, and
# $ARM_PROFILES a folder for one driver's profiles.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"
# shellcheck source=tests/spans/lib.sh
. "$root/tests/spans/lib.sh"

# queue_run NAME PREFIX SCRIPT DRIVER [LOADER_OPTION]...
queue_run() {
   LD_LIBRARY_PATH='' "$root/scripts/$3" "$4-arm64" "${@:5}" -- \
      sh -c 'LD_PRELOAD="$1 $LD_PRELOAD"; shift; exec "$@" >"$0.out" 2>"$0.err"' "$1" \
      "$ARM_BUILD/tests/lib/libarm-kill.so" "$2/bin/irmem-run" -o "$1"
}

# What the loader calls the things that it compiles, and those that it links.
choose_words() {
   sources=shaders linked=programs
   [ "$1" = on-mesa ] || sources=modules linked=pipelines
}

test_queue() {
   choose_words "$1"
   cd "$ARM_PROFILES"
   IR_MEM_VERIFY=1 queue_run deleted "$ARM_BUILD/tests/checked" "$@" --limit 3 \
      --threads 2 --delete-at-once --teardown
   SHADERS=large queue_run kept "$ARM_PACKAGE" "$@" --limit 1
   SHADERS=large KILL_AT=$sources: queue_run killed "$ARM_PACKAGE" "$@" --limit 1
}

# expect_counts NAME PROGRAMS
expect_counts() {
   expect_all_judged "$1" "$(loader_count "$1" "$sources")"
   expect_profile "$1" "[$run.made.$linked, $(loader_count "$1" "$linked")]" "[$2,$2]"
   expect_profile "$1" '[balanced, [snapshots[].notes[]]]' '[true,[]]'
}

# percent_with_a_type PROFILE
percent_with_a_type() {
   irmem-report --sysroot "$("$root/scripts/workload" debian-arm64)" --snapshot peak --by type --all \
      --format json "$1" |
      jq '.tree | 100 - 100 * ([.children[] | select(.label == "untyped").bytes] | add // 0) / .bytes | floor'
}

test_check() {
   local name percent
   choose_words "$1"
   cd "$ARM_PROFILES"
   expect_counts deleted 3
   expect_counts kept 1
   expect_line deleted.err '^irmem: 0 of [0-9]{2,} sampled stacks differ'
   expect_profile kept '[rows_of(ledger("peak"))[].stack[-1] | select(. == "<cut>")] | length' 0
   for name in deleted kept killed; do
      expect_no_line $name.err '^irmem(-run)?: (cannot|could not)'
   done

   expect_profile killed '[records("end")[0].reason, ledger("peak").final]' '["killed by SIGKILL",true]'
   expect_profile killed 'ledger("peak") | [.peak_heap_bytes, ([.rows[][5]] | add)]' \
      "$(query kept 'records("end")[0].peak_heap_bytes | [., .]')"
   for name in kept killed; do
      percent=$(percent_with_a_type $name)
      ((percent >= 80)) || fail "only $percent% of the peak has a type in $name"
   done
}

test_half() {
   "test_${arguments[0]}" "${arguments[@]:1}"
}

arguments=("$@")
run_test half
