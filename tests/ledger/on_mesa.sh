#!/usr/bin/env bash
# What the ledger knows of compiles on real drivers, and the rules that rest on it.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/ledger/lib.sh
. "$(dirname "$0")/lib.sh"

# planted NAME LOADER_OPTION...
planted() {
   SHADERS=small LOADER=linked "$root/scripts/on-mesa" debian --limit 20 --repeat 3 "${@:2}" -- \
      env PLANT="$1" LD_PRELOAD="$build/tests/lib/libledger-plant.so" irmem-run -o profile
}

# expect_finding RULE FUNCTION EXPECTED: [status, whether that function has a group].
expect_finding() {
   expect_profile profile "run_finding(\"$1\") as \$finding | [\$finding.status,
      (rows_of({rows: [\$finding.groups[] | [.type, .site, 0, 0, .count, .bytes, 0]]})
       | through([\"$2\"]))]" "$3"
}

test_growth_that_is_freed_at_exit() {
   planted growth --delete-at-once
   expect_finding growth keep_note '["found",[60,960000]]'
   expect_profile profile 'run_finding("growth") | [.cycle, .cycles]' '["compile",180]'
}

test_a_cache_that_fills_once_is_no_growth() {
   planted cache --delete-at-once
   expect_finding growth keep_note '["clean",[0,0]]'
}

test_kept_programs_are_no_growth() {
   planted nothing
   expect_finding growth keep_note '["clean",[0,0]]'
}

test_an_array_that_is_never_written() {
   planted untouched --repeat 1 --limit 60
   expect_finding untouched make_settings '["found",[40,2460248]]'
   planted touched --repeat 1 --limit 60
   expect_finding untouched make_settings '["clean",[0,0]]'
}

# [how many have rows, those add up, none keeps more than its peak, they are the worst]. Two
# places may go to the largest of other kinds.
compiles_are_sound='table("compiles") as $compiles | records("compile_peak") as $peaks
   | [($peaks | length), ($peaks | all(([.rows[][3]] | add) == $compiles[.index][8])),
      ($compiles[1:] | all(.[9] <= .[8])),
      ($compiles[1:] | map(.[8]) | sort[-14:]) == ($peaks | map($compiles[.index][8]) | sort[-14:])]'

test_the_worst_compiles_have_their_rows() {
   SHADERS=small "$root/scripts/on-mesa" iris --limit 20 --threads 2 --delete-at-once -- irmem-run -o profile
   expect_profile profile "$compiles_are_sound" '[16,true,true,true]'
   expect_profile profile 'table("compiles")[1:] | map(select(.[0] == "glLinkProgram" and .[6] == 0)) | length' 20
}

run_test "$@"
