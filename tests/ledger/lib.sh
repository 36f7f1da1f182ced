# shellcheck shell=bash
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/lib/script.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib/script.sh"

# expect_held PROFILE REASON FUNCTION BLOCKS BYTES
expect_held() {
   expect_profile "$1" "kept_in(\"$2\"; [\"$3\"])" "[$4,$5]"
}

# What make_known_heap() leaves in a profile.
expect_known_heap() {
   expect_profile "$1" '[("steady", "early", "spike", "late") as $name | kept_in("peak", "last"; [$name])]' \
      '[[1000,1000000],[1000,1000000],[200,600000],[0,0],[1,5000001],[0,0],[0,0],[100,700000]]'
   expect_profile "$1" 'ledger("peak") | [.final, .heap_bytes, .peak_heap_bytes]' '[true,6600001,6600001]'
}

has_ended() {
   grep -qs '"record":"symbols"' "$1"
}
