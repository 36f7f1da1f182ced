#!/bin/bash
# The manual's links lead somewhere, and its commands run.
# shellcheck source=tests/report/lib.sh
. "$(dirname "$0")/lib.sh"

# anchors PAGE: its headings, as GitHub and GitLab spell them in a link.
anchors() {
   sed -nE 's/^#+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

test_links() {
   local page link target count=0
   for page in "$root"/*.md "$root"/docs/*.md; do
      [ -e "$page" ] || continue
      while read -r link; do
         target=$page
         [[ $link == '#'* ]] || target=$(dirname "$page")/${link%%#*}
         [ -e "$target" ] || fail "$page links to $link, which is missing"
         [[ $link != *'#'* ]] || grep -qxF -- "${link#*#}" <(anchors "$target") ||
            fail "$page links to $link, which has no such heading"
         count=$((count + 1))
      done < <(grep -oP '\]\(\K(?!https?:)[^)]+' "$page")
   done
   ((count > 10)) || fail "only $count links were found"
}

# json_example PAGE KEY: the JSON block that has the key.
json_example() {
   # shellcheck disable=SC2016
   sed -n '/^```json$/,/^```$/{/^```/!p}' "$root/docs/$1" | jq --arg key "$2" 'select(has($key))'
}

test_commands() {
   local trace name line count=0
   trace=$("$root/scripts/workload" piglit-20)
   "$root/scripts/with-display" irmem-run --sources -o game.irmem glretrace -b "$trace" >log 2>&1
   mkdir old new shaders spirv
   for name in {before,after,old/menu,old/level,new/menu,new/level}.irmem irmem.out.1234; do
      cp game.irmem "$name"
   done
   irmem-report --format massif -o massif.out game.irmem
   cp massif.out massif.out.5678
   json_example ci.md suppressions >accepted.json
   json_example ci.md findings >budget.json
   json_example massif.md rules >rules.json
   expect_status 0 --check --suppress accepted.json --budget budget.json --rules rules.json game.irmem

   irmem-report --format html -o page.html game.irmem || skip "the build has no HTML report"
   while read -r line; do
      capture run bash -o pipefail -c "$line"
      ((status <= 1)) || fail "'$line' exits with $status: $(cat run.err)"
      count=$((count + 1))
   done < <({
      cat "$root"/docs/{ci,json,massif,page,profiling,report,shader-db,vulkan}.md
      irmem-report --help | sed 's/^  //'
      sed 's/\\-/-/g' "$root"/docs/man/*
   } | grep -E '^irmem-report (--|[a-z]+\.)')
   ((count > 30)) || fail "only $count commands were found"
}

run_test "$@"
