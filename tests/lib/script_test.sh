#!/usr/bin/env bash
# The checks of script.sh can fail, and its tests keep out of the user's caches.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/script.sh"

# expect_ending STATUS CODE: a test of its own runs that code, with a profile of one record.
expect_ending() {
   capture inner bash -c '. "$0"; test_it() { echo "{\"n\": 1}" >profile; '"$2"'; :; }; run_test it' \
      "$root/tests/lib/script.sh"
   expect_equal "the status of '$2'" "$status" "$1"
}

test_checks_that_hold_pass() {
   expect_ending 0 'expect_profile profile header.n "$(query profile header.n)"'
   expect_ending 0 'expect_no_line profile absent'
   expect_ending 0 'expect_equal matches "$(grep -c absent profile)" 0'
   expect_ending 0 'expect_equal line "$(yes | head -n 1)" y'
   expect_ending 77 'skip "not here"'
}

test_a_broken_check_fails() {
   expect_ending 1 'expect_profile profile header.n 2'
   expect_ending 1 'expect_profile profile misspelt "$(query profile misspelt)"'
   expect_ending 1 'expect_profile profile "snapshots[]" "$(query profile "snapshots[]")"'
   expect_ending 1 'expect_equal both "$(jq . missing)" "$(jq . missing | sort)"'
   expect_ending 1 'expect_equal files "$(ls missing)" ""'
   expect_ending 1 'expect_equal output "$(fail inside)" ""'
   expect_ending 1 'expect_no_line profile "(unclosed"'
   expect_ending 1 'expect_no_line missing anything'
}

test_the_users_caches_are_out_of_reach() {
   XDG_CACHE_HOME=$work MESA_SHADER_CACHE_DIR=$work \
      expect_ending 0 'touch "${MESA_SHADER_CACHE_DIR:-$XDG_CACHE_HOME}/cached"'
   [ ! -e cached ] || fail "the test wrote to the cache of its caller"
}

run_test "$@"
