# shellcheck shell=bash
# For the tests of irmem-report, most of which edit one small sample profile.
# shellcheck source=tests/lib/script.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib/script.sh"

samples=$root/tests/report/samples
sample=$samples/profile-v1.jsonl
unset COLUMNS NO_COLOR

# A sanitizer's own exit status, 1, would pass for a failed check.
PATH=$build/tests/sanitized:$PATH
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99

# edit FILE FILTER: writes the sample with a jq filter applied to each record. The filter may use
# `on(KIND; CHANGE)`, `snapshot(INDEX; CHANGE)` and, within those, `rule(NAME; CHANGE)`.
edit() {
   # shellcheck disable=SC2016
   jq -c 'def on($kind; f): if .record == $kind then f else . end;
      def snapshot($i; f): on("snapshot"; if .index == $i then f else . end);
      def rule($name; f): .findings |= map(if .rule == $name then f else . end);'"$2" "$sample" >"$1"
}

# expect_json FILTER EXPECTED ARGUMENT...: of the JSON report. The filter may use `rule(NAME)`.
expect_json() {
   local json
   json=$(irmem-report --format json "${@:3}")
   # shellcheck disable=SC2016
   expect_equal "$1" \
      "$(jq -rc 'def rule($name): .findings[] | select(.rule == $name);'"$1" <<<"$json")" "$2"
}

# expect_status STATUS ARGUMENT...: leaves the output in run.out and run.err.
expect_status() {
   capture run irmem-report "${@:2}"
   [ "$status" = "$1" ] || fail "irmem-report ${*:2} exits with $status, not $1: $(cat run.err)"
}

# expect_refusal REGEX ARGUMENT...: status 2, one message, and no report.
expect_refusal() {
   expect_status 2 "${@:2}"
   expect_line run.err "$1"
   expect_equal "the number of messages" "$(wc -l <run.err)" 1
   expect_equal "the output" "$(cat run.out)" ""
}
