#!/usr/bin/env bash
# What a user sees when an assertion passes and when it fails.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

test_a_pass_prints_and_writes_nothing() {
   mkdir empty
   expect_equal "the output" "$(cd empty && example-memory-test 2>&1)" ""
   expect_equal "the files" "$(ls empty)" ""
}

test_plain_c_aborts_with_sites_and_a_profile() {
   capture run example-memory-test fault
   expect_equal "the status" "$status" 134
   expect_line run.err 'memory_test.c:[0-9]+: irmem: expected no findings for "dead-builtin"'
   expect_line run.err 'dead-builtin: 4 found in 576 bytes, where the limit is 0'
   expect_line run.err 'gl_FogCoord <- symbol table <- shader'
   expect_line run.err 'declare_builtins .*compiler.c:[0-9]+'
   capture check irmem-report --check irmem.out.*.assert1
   expect_equal "the status of --check" "$status" 1
}

test_cmocka_fails_one_test_and_goes_on() {
   capture run assert-cmocka-failing
   expect_equal "the number of failures" "$status" 1
   expect_line run.out 'FAILED .* faulty'
   expect_line run.out 'OK .* mended'
   expect_line run.err 'unused-builtin: 5 found'
}

test_assertions_work_under_the_preloaded_library() {
   irmem-run -o profile example-memory-test
   expect_profile profile '[header.scope, complete]' '["heap",true]'
}

test_the_manual_shows_this_code() {
   local shown
   # shellcheck disable=SC2016
   shown=$(sed -n '/^#include "compiler.h"$/,/^```$/{/^```/!p}' "$root/docs/linking.md")
   expect_equal "the manual's example" "$shown" "$(tail -n +2 "$root/tests/example/memory_test.c")"
}

run_test "$@"
