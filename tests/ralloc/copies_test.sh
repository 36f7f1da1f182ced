#!/usr/bin/env bash
# copies_test.sh REPORTER PRELOAD HOST DRIVER...: three copies of the allocator, in libraries that
# are loaded and unloaded at run time and used by four threads, feed one profile.
# shellcheck source=tests/ralloc/lib.sh
. "$(dirname "$0")/lib.sh"
need jq
reporter=$1 preload=$2
shift 2

bytes=$("$@")
expect_equal "files written without IR_MEM" "$(ls)" ""

expect_equal "linked output" "$(IR_MEM=1 "$@")" "$bytes"
profiles=(irmem.out.*)
expect_equal "profiles" ${#profiles[@]} 1
expect_equal "preloaded output" "$(IR_MEM=1 IR_MEM_OUT=both LD_PRELOAD=$preload "$@")" "$bytes"

for profile in "${profiles[0]}" both; do
   expect_equal "$profile: complete" "$(query "$profile" exit .complete)" true
   expect_books_balance "$profile" exit "$bytes"
   for type in red_node green_node blue_node; do
      expect_equal "$profile: $type" \
         "$(query "$profile" exit "sites(\"$type\") | [(map(.label) | unique), (map(.count) | add)]")" \
         '[["driver_compile"],12000]'
   done
done
