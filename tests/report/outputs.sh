#!/bin/bash
# What -o and --write-budget replace, and what they leave alone.
# shellcheck source=tests/report/lib.sh
. "$(dirname "$0")/lib.sh"

test_errors() {
   expect_refusal 'cannot write absent/report: No such file' -o absent/report "$sample"
   expect_refusal 'No space left' -o /dev/full "$sample"
   expect_refusal 'both the report and the budget' -o new --write-budget new "$sample"
}

test_the_name_of_the_output_chooses_its_format() {
   local format name
   while read -r format name; do
      irmem-report -o "$name" "$sample"
      irmem-report --format "$format" "$sample" | cmp - "$name"
   done <<'EOF'
html report.html
html REPORT.HTM
json report.json
folded report.folded
pprof report.pb.gz
massif massif.out.1
text report.txt
EOF
   irmem-report --format text -o report.html "$sample"
   cmp report.html report.txt
}

test_a_missing_argument_is_named() {
   local option argument count=0
   while read -r option argument; do
      expect_refusal " $option is missing its $argument$" "$option" --format html "$sample"
      expect_refusal " $option is missing its $argument$" "$sample" "$option"
      count=$((count + 1))
   done < <(irmem-report --help | sed -nE 's/^  (-o, )?(--[a-z-]+) ([A-Z]+).*/\2 \3/p')
   ((count >= 18)) || fail "only $count options were found"
   expect_refusal 'diff is missing its BASE' --diff -o out "$sample"
   expect_refusal "no profile was named, since 'after' is the argument of --diff" --diff after
   expect_refusal "no option '--dfif'" --dfif "$sample"
   expect_json .focus.pattern --x --focus=--x "$sample"

   capture run irmem-run -o --sources true
   expect_line run.err 'output is missing its FILE'
   capture run irmem-live --snapshot --interval 1 $$
   expect_line run.err 'snapshot is missing its LABEL'
}

test_other_files_are_kept() {
   local file option
   cp "$sample" profile
   gzip -k profile
   xz -k profile
   printf 'at\0\0\1' >game.trace
   irmem-report --format massif "$sample" | sed '1s/.*/desc: (none)/' >massif.out
   printf 'Hello;\n\n100.00%% (9B) (heap allocation functions) malloc, etc.\n' >mail
   cp "$samples/suppressions-v1.json" "$root/README.md" .
   md5sum ./* >"$work/.sums"

   for file in *; do
      for option in --output --write-budget; do
         # The input is absent, which shows that the refusal comes before any work.
         expect_refusal "$file is not an earlier .*will not be overwritten" $option "$file" absent
      done
      [ "$file" = README.md ] || expect_refusal 'will not be overwritten' --source 2 -o "$file" "$sample"
   done
   md5sum --quiet --check .sums
}

test_a_report_and_a_budget_do_not_replace_each_other() {
   irmem-report --format json -o report.json --write-budget budget.json "$sample"
   expect_refusal 'not an earlier budget' --write-budget report.json "$sample"
   expect_refusal 'not an earlier report' --format json -o budget.json "$sample"
}

test_inputs_are_kept() {
   local name
   irmem-report --format massif -o massif.out --write-budget budget.json "$sample"
   ln -s massif.out soft
   ln massif.out hard
   md5sum massif.out budget.json >sums
   for name in ./massif.out soft hard; do
      expect_refusal 'one of the inputs' --format massif -o $name massif.out
      expect_refusal 'one of the inputs' --format text -o $name --diff massif.out "$sample"
      expect_refusal 'one of the inputs' -o $name - <massif.out
   done
   expect_refusal 'one of the inputs' --budget budget.json --write-budget budget.json "$sample"
   md5sum --quiet --check sums
}

test_a_rerun_replaces_its_output() {
   local options words
   edit killed 'select(.record | IN("header", "module"))'
   : >out
   while read -r options; do
      read -ra words <<<"${options//SAMPLE/$sample}"
      irmem-report "${words[@]}" >expected 2>/dev/null || continue
      irmem-report -o out "${words[@]}"
      irmem-report -o out "${words[@]}"
      cmp out expected
   done <<'EOF'
--format html SAMPLE
SAMPLE
killed
SAMPLE SAMPLE
--by type,site SAMPLE
--diff SAMPLE SAMPLE
--diff killed --format commit SAMPLE
--format tree SAMPLE
--format json SAMPLE
--format massif SAMPLE
--format folded SAMPLE
--format pprof SAMPLE
--format folded --diff SAMPLE SAMPLE
--source 2 SAMPLE
EOF
   expect_line out gl_Position

   { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$samples/budget-v1.json"; } >budget.json
   irmem-report --write-budget budget.json "$sample" >/dev/null
   expect_equal "the new budget" "$(jq -c '.findings.leak' budget.json)" '{"count":0,"bytes":0}'
   { echo first && irmem-report -o /dev/stdout "$sample"; } >log
   expect_equal "the log" "$(head -n 2 log | xargs)" "first glretrace -b game.trace"
}

test_a_failed_run_keeps_the_old_output() {
   irmem-report --format folded -o out "$sample"
   cp out before
   expect_refusal "no shader .* '77'" --source 77 -o out "$sample"
   cmp out before
   (
      trap '' XFSZ
      ulimit -f 2
      expect_refusal 'cannot write out: File too large' --format json -o out "$sample"
   )
   cmp out before
}

run_test "$@"
