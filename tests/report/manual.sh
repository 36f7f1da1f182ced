#!/bin/bash
# The manual's links lead somewhere, its commands run, and it has the names that users meet.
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

# These need root, an installation, the network, Wine or minutes, and are left to other tests.
not_run='^(sudo|cmake|cc |scripts/(demo|test|packages|bench|on-debian))|--debuginfod| (wine|gfxrecon-replay) '

# prepare: makes the folder "files", with all that the manual's commands take for granted.
prepare() {
   local shaders loader name
   shaders=$("$root/scripts/workload" small-shaders)
   loader=$("$root/scripts/workload" loader)
   mkdir -p files/{old,new,shaders}
   cd files
   ln -s "$root"/{scripts,tests} .
   cp "$("$root/scripts/workload" piglit-20)" game.trace
   find "$shaders/" -name '*.shader_test' | sort | sed -n 1,2p | xargs cp -t shaders
   cp "$(type -P example-memory-test)" compiler
   cat >run <<END
#!/bin/bash
exec "$loader/shader-loader-egl" --delete-at-once "\$@"
END
   cat >game <<END
#!/bin/bash
[ -p quit ] || exec "$loader/shader-loader-glx" shaders
: >running
read -r <quit
END
   chmod +x run game

   irmem-run -o game.irmem ./game >log 2>&1
   for name in {before,after,old/menu,old/level,new/menu,new/level}.irmem irmem.out.1234; do
      cp game.irmem "$name"
   done
   irmem-report --format massif -o massif.out.5678 game.irmem
   json_example ci.md findings >budget.json
   cd ..
}

# run_line COMMAND: a game in the background runs until the manual waits for it.
run_line() {
   local status=0
   echo "$1" >>"$work/commands"
   [[ $1 != *' &' ]] || mkfifo quit
   [ "$1" != wait ] || echo >quit
   eval "$1" >out 2>err </dev/null || status=$?
   [[ $1 != *' &' ]] || await test -e running
   ((status == 0)) || [[ $status = 1 && $1 =~ --(check|budget) ]] ||
      fail "'$1' exits with $status: $(cat err)"
}

# run_blocks TEXT: runs each of its sh blocks, in a new shell and a new copy of "files".
run_blocks() {
   local block line
   rm -rf blocks
   mkdir blocks
   awk '/^```/ { inside = $0 == "```sh"; n++; next } inside && !/^#/ { print >("blocks/" n) }' "$1"
   for block in "$work"/blocks/*; do
      [ -e "$block" ] || continue
      rm -rf copy
      cp -a files copy
      (
         cd copy
         while read -r line; do
            [[ $line != scripts/* ]] || [ -x "$root/${line%% *}" ] || fail "'$line' names no script"
            [[ $line =~ $not_run ]] || run_line "$line"
         done <"$block"
      )
   done
}

# with_display TEST: starts the test again under a display, if there is none.
with_display() {
   [ -z "${DISPLAY:-}" ] || return 0
   "$root/scripts/with-display" bash "$root/tests/report/manual.sh" "$1" || exit
   exit 0
}

test_commands() {
   local page
   with_display commands
   irmem-report --format html -o page.html "$sample" || skip "the build has no HTML report"
   export LIBGL_ALWAYS_SOFTWARE=1
   prepare
   {
      echo '```sh'
      { irmem-report --help && sed 's/\\-/-/g' "$root/docs/man/irmem-report.1"; } |
         grep -oP '^ *\Kirmem-report (--|-o|[a-z]+\.).*'
   } >examples.md
   for page in "$root"/README.md "$root"/docs/*.md examples.md; do
      run_blocks "$page"
   done
   (($(wc -l <commands) > 60)) || fail "only $(wc -l <commands) commands were found"
}

test_a_wrong_command_is_noticed() {
   mkdir files
   # shellcheck disable=SC2016
   printf '```sh\ntrue\nirmem-report --nonsense\ntrue\n```\n' >wrong.md
   failures=/dev/null capture wrong eval '(run_blocks wrong.md)'
   expect_line wrong.err "'irmem-report --nonsense' exits with 2"
}

test_example_files_are_accepted() {
   json_example ci.md suppressions >accepted.json
   json_example massif.md rules >rules.json
   expect_status 0 --suppress accepted.json --rules rules.json "$sample"
}

# expect_named WHAT PAGE...: the pages have each word of standard input.
expect_named() {
   sort -u >names
   (($(wc -l <names) > 5)) || fail "too few $1 were found"
   (cd "$root/docs" && sed 's/\\-/-/g' "${@:2}") | grep -oE '[[:alnum:]_-]+' | sort -u >words
   expect_equal "the $1 that are missing from ${*:2}" "$(comm -23 names words | xargs)" ""
}

test_names() {
   local page keys='.. | objects | keys[]'
   with_display names
   prepare
   irmem-report --format json files/game.irmem >report.json
   irmem-report --format json --by type,site --diff files/before.irmem files/game.irmem >diff.json
   for page in rules.md man/irmem-report.1; do
      jq -r '.findings[].rule' report.json | expect_named rules "$page"
   done
   jq -r "$keys" report.json diff.json | expect_named 'JSON keys' json.md profile-format.md rules.md
   jq -r ".record, ($keys)" files/game.irmem | expect_named 'profile keys' json.md profile-format.md
}

run_test "$@"
