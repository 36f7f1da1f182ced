# shellcheck shell=bash
# Shared by the allocator's shell tests. They run in a folder of their own, removed at the end.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset IR_MEM IR_MEM_OUT RALLOC_VALGRIND

fail() {
   echo "FAILED: $*" >&2
   exit 1
}

need() {
   command -v "$1" >/dev/null || {
      echo "skipped: $1 is not installed"
      exit 77
   }
}

# expect_equal WHAT ACTUAL EXPECTED
expect_equal() {
   [[ $2 == "$3" ]] || fail "$1: got '$2', expected '$3'"
}

# expect_between WHAT ACTUAL LOWEST HIGHEST
expect_between() {
   (($2 >= $3 && $2 <= $4)) || fail "$1: got $2, expected $3 to $4"
}

# query PROFILE SNAPSHOT FILTER: applies a jq filter to the report. Needs $reporter.
query() {
   "${reporter:?}" --format json --by type,site --threshold 0 --snapshot "$2" "$1" | jq -cr '
      def row($name): first(.types[] | select(.type == $name) | [.count, .bytes]) // "none";
      def sites($name): .tree.children[] | select(.label == $name) | .children;
      def line: .location | split(":")[1] | tonumber;
      '"$3"
}

# expect_books_balance PROFILE SNAPSHOT RALLOC_BYTES
expect_books_balance() {
   expect_equal "$1 $2: the rows" "$(query "$1" "$2" '[.types[].total_bytes] | add')" \
      "$(query "$1" "$2" .snapshot.heap_bytes)"
   expect_equal "$1 $2: bytes in ralloc" "$(query "$1" "$2" .snapshot.ralloc.bytes)" "$3"
}
