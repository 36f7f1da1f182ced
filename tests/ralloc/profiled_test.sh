#!/usr/bin/env bash
# profiled_test.sh REPORTER PRELOAD SUBJECT: from the macros of a linked program to its report.
sources=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/ralloc/lib.sh
. "$sources/lib.sh"
need jq
reporter=$1 preload=$2 subject=$3

"$subject" >bytes.txt 2>errors.txt
expect_equal "output without IR_MEM" "$(cat errors.txt; ls)" $'bytes.txt\nerrors.txt'
bytes=$(cat bytes.txt)

expect_equal "linked output" "$(IR_MEM=1 IR_MEM_OUT=linked "$subject")" "$bytes"
expect_equal "preloaded output" "$(IR_MEM=1 IR_MEM_OUT=both LD_PRELOAD=$preload "$subject")" "$bytes"
expect_equal "scope" "$(query linked exit .scope) $(query both exit .scope)" "ralloc heap"

# expect SNAPSHOT FILTER EXPECTED
expect() {
   expect_equal "$profile $1: $2" "$(query "$profile" "$1" "$2")" "$3"
}

line_of() {
   grep -hn "line: $1\\b" "$sources"/profiled_{subject.c,nodes.cpp} | cut -d: -f1
}

# A block has a header of 48 bytes and is rounded up to 16. A gc slot is a multiple of 32.
check_types() {
   expect built 'row("block")' '[10,1280]'
   expect built 'row("edge")' '[1,80]'
   expect built 'row("token")' '[400,9600]'
   expect built 'row("alu")' '[1000,96000]'
   expect built 'row("huge")' '[2,8112]'
   expect built 'row("string")' '[1,64]'
   expect built 'row("live set")' '[3,112]'
   expect built '[row("sum_node", "leaf_node", "list_node", "name_syntax")]' \
      '[[3,192],[1,64],[1,64],[1,8]]'
}

check_stacks() {
   expect built 'sites("token") | map([.label, .count])' '[["lex_keywords",300],["lex_names",100]]'
   expect built 'sites("alu") | map([.label, .count])' '[["emit_dead",900],["emit_kept",100]]'
   expect built 'sites("block") | map([.label, line])' "[[\"make_block\",$(line_of tail)]]"
   expect built 'sites("sum_node") | map(line) | unique' "[$(line_of new)]"
   expect built '[limit(3; sites("inlined")[] | recurse(.children[]?) | line)]' \
      "[$(line_of inner),$(line_of outer),$(line_of caller)]"
   expect built 'sites("twin") | map([line, .bytes])' \
      "[[$(line_of twins),112],[$(line_of twins),80]]"
}

# One block was stolen and four adopted, the array grew, and the sweep spared 100 less one freed.
check_changes() {
   expect changed 'row("block")' '[5,640]'
   expect changed 'row("token")' '[400,9600]'
   expect changed 'row("edge")' '[1,16048]'
   expect changed 'row("huge")' '[1,4048]'
   expect changed 'sites("alu") | map([.label, .count])' '[["emit_kept",99]]'
   expect changed 'row("live set")' '[2,80]'
   expect_books_balance "$profile" changed "$bytes"
   expect freed '[row("block", "token", "alu")] | unique' '["none"]'
}

# Every block in them takes 1,024 bytes.
check_regions() {
   expect exit '.regions | map([.region, .calls, .allocations, .kept_bytes, .peak_bytes])' \
      '[["optimise",2,10,2048,4096],["fold",6,6,6144,1024]]'
   expect exit '.counters[] | [.counter, .sum, .by_region[].region, (.by_line[] | line)]' \
      "[\"folded\",12,\"optimise > fold\",$(line_of count)]"
   expect built '.functions[] | select(.function == "make_block") | .allocations' 10
}

for profile in linked both; do
   # The sizes above are those of a 64-bit program.
   if [[ $(query $profile built .pointer_bits) == 32 ]]; then
      expect built 'row("block", "token", "alu", "sum_node")[0]' $'10\n400\n1000\n3'
      expect built 'sites("alu") | map([.label, .count])' '[["emit_dead",900],["emit_kept",100]]'
      expect_books_balance $profile changed "$bytes"
      continue
   fi
   check_types
   check_stacks
   check_changes
   check_regions
done
