#!/usr/bin/env bash
# irmem-live, on a program that is idle until it is told to allocate.
# shellcheck source=tests/ledger/lib.sh
. "$(dirname "$0")/lib.sh"

# start LAUNCHER...: sets $pid.
start() {
   mkfifo requests
   "$@" ledger-subject serve <requests >out 2>err &
   pid=$!
   stop_at_exit $pid
   exec 3>requests
   await grep -qs ready out
}

has_served() {
   [ "$(grep -c served out)" = "$1" ]
}

finish() {
   exec 3>&-
   wait "$pid"
}

test_one_table_when_piped() {
   start irmem-run -o profile
   local target
   for target in "$pid" "$(pgrep -P "$pid" ledger-subject)"; do
      irmem-live --interval 0 "$target" >table
      expect_line table '^Process [0-9]+: ledger-subject serve$'
      expect_line table '^Heap 1\.7 MB, peak 6\.6 MB'
      expect_line table '^steady +1\.0 MB +58\.8% +1,000'
      expect_no_line table $'Growing|\033'
   done
   finish
   expect_equal "what is left" "$(echo *)" "err out profile requests table"
}

test_what_is_growing_on_a_terminal() {
   start irmem-run -o profile
   TERM=xterm script -qfec "irmem-live --interval 0.1 $pid" screen >/dev/null </dev/null 3>&- &
   await grep -qs steady screen
   printf xx >&3
   await grep -qsE 'brief +100 kB.*\+100 kB' screen
   expect_line screen Growing
   finish
   wait $!
   expect_line screen 'no longer being profiled'
}

test_moments_of_an_idle_program() {
   start irmem-run -o profile
   irmem-live --snapshot menu "$pid"
   printf xxx >&3
   await has_served 3
   irmem-live --snapshot 'level 2' "$pid"
   local query=(irmem-report --since menu --snapshot 'level 2' --format json profile)
   "${query[@]}" >running
   finish
   "${query[@]}" >ended
   expect_equal "the growth" "$(jq -c '.diff.heap_bytes | .after - .before' running ended | uniq)" 150000
   expect_profile profile complete true
}

test_without_irmem_run() {
   start env IR_MEM=1 IR_MEM_OUT=profile LD_PRELOAD="$lib/libirmem-preload.so"
   capture live irmem-live --snapshot menu "$pid"
   ! grep -q 'no other process read' live.err || skip "this system lets no debugger attach"
   finish
   expect_profile profile 'ledger("request") | [.label, .heap_bytes]' '["menu",1700000]'
}

test_refusals() {
   capture live irmem-live $$
   expect_equal "the status" "$status" 2
   expect_line live.err 'not being profiled'
   capture live irmem-live 4194305
   expect_line live.err 'no such process'
   capture live irmem-live game
   expect_line live.err 'the id of one process'
}

test_another_user_is_refused() {
   [ "$(id -u)" = 0 ] || skip "only root can be another user"
   start irmem-run -o profile
   cp "$(command -v irmem-live)" .
   chmod a+rx .
   local target
   for target in "$pid" "$(pgrep -P "$pid" ledger-subject)"; do
      capture live setpriv --reuid 65534 --regid 65534 --clear-groups ./irmem-live --snapshot x "$target"
      expect_equal "the status" "$status" 2
      expect_line live.err "another user's"
   done
   finish
}

test_help_manual_and_completion_agree() {
   local file
   irmem-live --help >help
   for file in "$root/docs/man/irmem-live.1" "$root/tools/completion/irmem-live"; do
      expect_equal "the options of $file" \
         "$(sed 's/\\-/-/g' "$file" | grep -oE -- '--[a-z]+' | sort -u)" \
         "$({ grep -oE -- '--[a-z]+' help | grep -v since; grep -o since "$file" | sed 's/^/--/'; } | sort -u)"
   done
}

run_test "$@"
