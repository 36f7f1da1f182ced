#!/usr/bin/env bash
# The whole process on real drivers.
# shellcheck source=tests/mapped/lib.sh
. "$(dirname "$0")/lib.sh"

# with_jit HABIT LOADER_OPTION...
with_jit() {
   SHADERS=small LOADER=linked "$root/scripts/on-mesa" debian --limit 20 --repeat 3 "${@:2}" -- \
      env JIT="$1" LD_PRELOAD="$build/tests/lib/libmapped-jit.so" irmem-run -o profile
}

test_code_that_outlives_its_program_is_growth() {
   with_jit careless --delete-at-once
   expect_report 'finding("growth") | [.by_name[0].name, .count, .by_site[0].stack[0].function]' \
      '["mapped memory",60,"emit_code"]'
}

test_code_that_goes_with_its_program_is_no_growth() {
   with_jit careful --delete-at-once
   expect_report 'finding("growth").status' '"clean"'
   with_jit careful
   expect_report 'finding("growth").status' '"clean"'
}

test_little_is_unexplained() {
   local driver
   for driver in radv lavapipe radv-i386; do
      "$root/scripts/on-vulkan" $driver --limit 4 -- irmem-run -o profile
      expect_explained
   done
}

run_test "$@"
