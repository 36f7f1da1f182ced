#!/usr/bin/env bash
# symbols_test.sh CC HEADER SHARED STATIC: the names in the two libraries.
# shellcheck source=tests/ralloc/lib.sh
. "$(dirname "$0")/lib.sh"
prefixed='(ralloc|rzalloc|reralloc|rerzalloc|linear|gc)_'

{ "$1" -E -P "$2" && "$1" -E -P -DRALLOC_OLD_LINEAR_API "$2"; } |
   grep -oE "\\b${prefixed}[a-z_]*[a-z]\\(" | tr -d '(' | sort -u >declared
expect_between "functions in ralloc.h" "$(wc -l <declared)" 60 100

nm -D --defined-only "$3" | awk '$2 != "A" { print $3 }' | sort >exported
sed 's/$/@@RALLOC_1/' declared | sort | diff - exported || fail "libralloc.so and ralloc.h differ"

# irmem-report knows the allocator's frames by these prefixes.
nm --defined-only "$4" | awk '$2 ~ /^[tT]$/ && $3 !~ /^[$_]/ { print $3 }' >functions
expect_between "functions in libralloc.a" "$(wc -l <functions)" 60 300
! grep -Ev "^$prefixed" functions || fail "these functions lack a prefix"

readelf -sW "$4" >table
! grep -E 'FUNC +GLOBAL +DEFAULT +[0-9]' table || fail "libralloc.a would be exported by its user"
