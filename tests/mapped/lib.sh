# shellcheck shell=bash
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/lib/script.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib/script.sh"

# report FILTER [OPTION...]
report() {
   irmem-report --format json "${@:2}" "${profile:-profile}" | jq -c '
      def mib: . / 1048576 | round;
      def part($name): .memory[] | select(.part == $name);
      def finding($rule): .findings[] | select(.rule == $rule);'"$1"
}

# expect_report FILTER EXPECTED [OPTION...]
expect_report() {
   expect_equal "$1" "$(report "$1" "${@:3}")" "$2"
}

expect_explained() {
   expect_report '[([.memory[].resident_bytes] | add) == .process.resident_bytes,
      part("unexplained").resident_bytes < .process.resident_bytes / 20,
      .process.resident_bytes > .process.peak_resident_bytes * 0.7]' '[true,true,true]'
}
