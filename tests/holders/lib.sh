# shellcheck shell=bash disable=SC2154
# shellcheck source=tests/spans/lib.sh
. "$root/tests/spans/lib.sh"

# gl_scene PROFILE DRIVER SCENE [threaded]
gl_scene() (
   # shellcheck source=scripts/lib/drivers.sh
   . "$root/scripts/lib/drivers.sh"
   choose_system "$2"
   [ "$driver" = llvmpipe ] || use_device "$driver"
   launcher=(irmem-run -o "$1")
   launch holders-gl "${@:3}"
)

# expect_report FILTER EXPECTED REPORT_ARGUMENT...: `holder(NAME)` and `rule(NAME)` give records.
expect_report() {
   irmem-report --format json "${@:3}" >report.json
   # shellcheck disable=SC2016
   expect_equal "$1 of ${*:3}" "$(jq -c 'def holder($name): .holders[] | select(.holder == $name);
      def rule($name): .findings[] | select(.rule == $name);'"$1" report.json)" "$2"
}
