# shellcheck shell=bash
# For test scripts: source this, define test_NAME functions, and end with `run_test "$@"`.
# `bash SCRIPT NAME` runs one test in an empty folder, with the built tools and test programs on PATH.
set -Eeuo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${IRMEM_BUILD:-$root/build}
# shellcheck disable=SC2034
word=${IRMEM_WORD:-8} # the size of a pointer in the test programs
PATH=$build/tests/bin:$build/bin:$PATH

# use_prefix FOLDER: the libraries, and the irmem-run that preloads them, are taken from there.
use_prefix() {
   lib=$1/${IRMEM_LIBDIR:-lib}
   PATH=$1/bin:$PATH
   export LD_LIBRARY_PATH=$lib
}
use_prefix "$build/tests/checked"

export LC_ALL=C
unset "${!IR_MEM@}" DEBUGINFOD_URLS

# Bash drops the status of a $(...) that is an argument, so a failure is also kept in a file.
fail() {
   echo "FAILED: $*" | tee -a "${failures:-/dev/null}" >&2
   exit 1
}

# note_error STATUS COMMAND: fails the test when a command in a subshell breaks. Status 1 is only
# the "no" of grep or cmp, 77 is a skip, and tests end pipes and processes with those four signals.
note_error() {
   case $BASH_SUBSHELL:$1 in
   0:* | *:1 | *:77 | *:130 | *:137 | *:141 | *:143) ;;
   *) fail "status $1 from: $2" ;;
   esac
}

skip() {
   echo "skipped: $*" >&2
   exit 77
}

# expect_equal WHAT ACTUAL EXPECTED
expect_equal() {
   [ "$2" = "$3" ] || fail "$1 is '$2', not '$3'"
}

# expect_line FILE REGEX
expect_line() {
   grep -qE -- "$2" "$1" || fail "no line matches '$2' in $1:"$'\n'"$(head -n 40 "$1")"
}

# expect_no_line FILE REGEX
expect_no_line() {
   local found=0
   grep -E -- "$2" "$1" >&2 || found=$?
   [ $found != 0 ] || fail "a line of $1 matches '$2'"
   [ $found = 1 ] || fail "$1 cannot be searched for '$2'"
}

# capture NAME COMMAND...: keeps its output in NAME.out and NAME.err, and its status in $status.
# shellcheck disable=SC2034
capture() {
   status=0
   "${@:2}" >"$1.out" 2>"$1.err" || status=$?
}

# query PROFILE FILTER: jq on the array of a profile's records, with the functions of profile.jq.
query() {
   jq -rsc -L "$root/tests/lib" "include \"profile\"; $2" "$1"
}

# expect_profile PROFILE FILTER EXPECTED
expect_profile() {
   [ -n "$3" ] || fail "nothing is expected of $2, which a filter that selects nothing would meet"
   expect_equal "$2 of $1" "$(query "$1" "$2")" "$3"
}

# await COMMAND...: until it succeeds. The limit only keeps a broken test from hanging.
await() {
   local tries
   for ((tries = 0; tries < 1200; tries++)); do
      ! "$@" || return 0
      sleep 0.05
   done
   fail "gave up waiting for: $*"
}

# stop_at_exit PID: for a process that the test started.
stop_at_exit() {
   started+=("$1")
}

end_test() {
   [ ${#started[@]} -eq 0 ] || kill "${started[@]}" 2>/dev/null || true
   rm -rf "$work" "$aside"
}

run_test() {
   started=()
   work=$(realpath "$(mktemp -d)")
   aside=$(mktemp -d)
   failures=$aside/failures
   trap end_test EXIT
   trap 'note_error $? "$BASH_COMMAND"' ERR

   # What other programs have left in the user's caches would change what a driver allocates.
   export XDG_CACHE_HOME=$aside
   unset MESA_SHADER_CACHE_DIR MESA_GLSL_CACHE_DIR

   cd "$work"
   ulimit -c 0
   "test_${1:?the name of a test}"
   [ ! -e "$failures" ]
}
