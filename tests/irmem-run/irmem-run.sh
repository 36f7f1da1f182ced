#!/usr/bin/env bash
# irmem-run as its user meets it.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

# refuses STATUS REGEX ARGUMENT...: one message that names the cause, and no profile.
refuses() {
   capture run irmem-run "${@:3}"
   expect_equal "the exit status" "$status" "$1"
   expect_line run.err "^irmem-run: .*$2"
   expect_equal "the number of errors" "$(grep ^irmem run.err | grep -vc 'shader cache')" 1
   expect_equal "what was written" "$(find . -name 'irmem.out.*')" ""
}

# on_terminal COMMAND: what it draws goes to the file "screen".
on_terminal() {
   TERM=xterm SHELL=/bin/sh script --quiet --flush --command "stty cols 80; $1" screen >/dev/null
}

test_default_name_and_messages() {
   capture run irmem-run sh -c 'echo $$; exit 42'
   expect_equal "the exit status" "$status" 42
   expect_line run.err 'shader cache is off'
   expect_line run.err "irmem-report irmem.out.$(cat run.out)$"
   expect_profile "irmem.out.$(cat run.out)" header.pid "$(cat run.out)"
}

test_input_and_arguments_reach_the_command() {
   echo typed | irmem-run -o profile -- sh -c 'read -r line; echo "$line|$1|$2"' sh --help 'a b' >out
   expect_equal "the output" "$(cat out)" 'typed|--help|a b'
}

test_environment() {
   LD_PRELOAD=libm.so.6 MESA_SHADER_CACHE_DISABLE=false irmem-run -o profile env >out
   expect_line out '^LD_PRELOAD=/.*/libirmem-(preload|64-only).so:libm.so.6$'
   expect_line out '^MESA_SHADER_CACHE_DISABLE=true$'
   expect_line out '^MESA_GLSL_CACHE_DISABLE=true$'
   expect_no_line out '^IR_MEM_SOURCES'
}

test_output_patterns() {
   mkdir '100%p'
   cd '100%p'
   local pid
   pid=$(irmem-run -o 'a%%b.%p' sh -c 'echo $$')
   IR_MEM_OUT=named irmem-run true
   expect_equal "what was written" "$(echo *)" "a%b.$pid named"
}

test_older_profile_is_replaced() {
   irmem-run -o profile safety-host longjmp
   irmem-run -o profile safety-host child
   expect_equal "what was written" "$(echo *)" profile
   expect_profile profile '[header.command[1], complete]' '["child",true]'
}

test_no_temporary_file_is_needed() {
   TMPDIR=/nonexistent irmem-run -o profile true
   expect_profile profile complete true
}

test_ends_by_the_same_signal() {
   # A shell gives the same status for a signal as for `exit 143`.
   capture run env time irmem-run -o profile sh -c 'kill -TERM $$'
   expect_line run.err '^Command terminated by signal 15'
}

test_signals_are_passed_on() {
   local signal
   for signal in TERM HUP USR1 INT WINCH PWR RTMIN RTMAX; do
      rm -f ready
      env --default-signal irmem-run -o profile \
         bash -c "trap 'exit 55' $signal; : >ready; while :; do sleep 0.1; done" &
      stop_at_exit $!
      await test -e ready
      kill -s $signal $!
      capture wait wait $!
      expect_equal "the exit status after SIG$signal" "$status" 55
   done
}

# Real-time signals are queued, so none is lost in another, and the lower number arrives first.
test_each_signal_arrives_once() {
   set -m
   irmem-run -o profile safety-host count_signals >out &
   stop_at_exit $!
   await grep -q ready out
   kill -s RTMIN -- -$!
   kill -s RTMIN $!
   kill -s RTMIN -- -$!
   kill -s RTMIN+1 $!
   wait $!
   expect_line out '^3 signals$'
}

test_ignored_signals_stay_ignored() {
   local show=(grep -E '^Sig(Ign|Blk)' /proc/self/status)
   local ignoring=(env --ignore-signal=CHLD --ignore-signal=HUP)
   diff <("${ignoring[@]}" "${show[@]}") <("${ignoring[@]}" irmem-run -o profile "${show[@]}")
}

test_missing_command() {
   refuses 127 'no-such-command: command not found' no-such-command
   refuses 127 'No such file' ./no-such-command
   refuses 125 'no command'
}

test_command_that_cannot_run() {
   touch plain
   refuses 126 'Permission denied' ./plain
   refuses 126 'Is a directory' /
   printf '#!/bin/sh\r\necho\r\n' >crlf
   chmod +x crlf
   refuses 126 'interpreter is missing' ./crlf
}

test_unwritable_output() {
   refuses 125 'cannot write the profile missing/profile: No such file' -o missing/profile touch ran
   refuses 125 'Is a directory' -o . touch ran
   [ ! -e ran ] || fail "the command ran"
}

test_static_program() {
   echo 'int main(void) { return 0; }' >empty.c
   cc -static -o static empty.c
   cc -static-pie -o static-pie empty.c
   refuses 125 'statically linked' ./static
   refuses 125 'statically linked' ./static-pie

   printf '#!%s/static\n' "$work" >wrapper
   chmod +x wrapper
   capture run irmem-run -o profile ./wrapper
   expect_line run.err 'no profile was written'
   [ ! -e profile ] || fail "an empty profile was left"
}

test_program_with_a_sanitizer() {
   echo 'int main(void) { return 0; }' >empty.c
   cc -fsanitize=address -o shared empty.c
   refuses 125 'built with AddressSanitizer' ./shared
   command -v clang >/dev/null || skip "clang, which links the runtime in, is not installed"
   clang -fsanitize=address -o linked-in empty.c
   refuses 125 'built with AddressSanitizer' ./linked-in
}

test_small_stack_limit() {
   use_prefix "$build"
   (ulimit -s 128 && irmem-run -o profile safety-host child)
   expect_profile profile '[complete, kept_through(["keep", "case_child"])]' '[true,[1,41]]'
}

# The limit falls on irmem-run's helpers alone, and the profile has lines of several megabytes.
test_no_memory_for_names() {
   use_prefix "$build"
   capture run prlimit --data=30000000: irmem-run -o profile \
      prlimit --data=unlimited: safety-host many_stacks
   expect_equal "the exit status" "$status" 0
   expect_line run.err 'could not add all names|cannot add symbols'
   irmem-report --format json profile >report.json
   expect_equal "whether it is complete" "$(jq .complete report.json)" true
}

test_setuid_program() {
   [ "$(id -u)" -eq 0 ] || skip "only root can give a program away"
   install -o nobody -m 4755 /bin/true setuid
   refuses 125 setuid ./setuid
}

test_debuginfod_needs_a_server() {
   refuses 125 DEBUGINFOD_URLS --debuginfod true
}

test_symbols_follow_a_torn_line() {
   irmem-run -o profile sh -c 'IR_MEM_LEDGERS=none safety-host end_by kill
      printf "{\"record\":\"snap" >>"$(grep -l command....safety-host profile.*)"'
   local profile
   profile=$(grep -l '"command":\["safety-host"' profile.*)
   expect_profile "$profile" 'kept_through(["keep", "case_end_by"])' '[1,71]'
}

# expect_rebuild_is_noticed SECONDS: between the program's end and its replacement.
expect_rebuild_is_noticed() {
   echo 'void *malloc(unsigned long); int main(void) { return !malloc(9); }' >one.c
   cc -o program one.c
   cc -O1 -o other one.c
   capture run irmem-run -o profile sh -c "./program && sleep $1 && mv other program"
   expect_line run.err 'program was rebuilt'
   expect_no_line "$(grep -l '"command":\["./program"' profile*)" '\["main"'
}

test_program_rebuilt_during_the_run() {
   expect_rebuild_is_noticed 0
}

test_program_rebuilt_after_its_symbols_were_read() {
   expect_rebuild_is_noticed 1
}

test_symbols_although_what_was_read_ahead_was_replaced() {
   irmem-run -o profile bash -c 'sleep 1; exec safety-host child'
   expect_profile profile 'kept_through(["keep", "case_child"])' '[1,41]'
}

test_symbols_although_the_keeper_was_killed() {
   capture run irmem-run -o profile bash -c \
      'for child in $(<"/proc/$PPID/task/$PPID/children"); do
         [ "$(<"/proc/$child/comm")" = irmem-run ] && kill -KILL "$child" && echo killed
      done; exec safety-host child'
   expect_equal "the exit status" "$status" 0
   expect_line run.out killed
   expect_profile profile 'kept_through(["keep", "case_child"])' '[1,41]'
}

# The debug file is a pipe that nobody writes to, so its download never ends.
test_interrupted_while_names_are_added() {
   local folder run
   folder=server/buildid/$(readelf -n /bin/sh | awk '/Build ID/ { print $3 }')
   mkdir -p "$folder"
   mkfifo "$folder/debuginfo"
   export DEBUGINFOD_URLS=file://$work/server DEBUGINFOD_CACHE_PATH=$work/cache
   irmem-run --debuginfod -o other true 2>run.err || skip "$(<run.err)"
   irmem-run --debuginfod -o profile /bin/sh -c : 2>interrupted.err &
   run=$!
   await grep -qs 'asking debuginfod' interrupted.err
   expect_no_line profile '"record":"symbols"'
   kill -TERM "$run"
   await grep -q 'to read the profile' interrupted.err
   expect_profile profile complete true
}

test_process_that_outlives_the_command() {
   capture run irmem-run -o profile sh -c \
      'safety-host end_by waiting >out & echo $!; until grep -qs ready out; do sleep 0.1; done'
   stop_at_exit "$(cat run.out)"
   expect_line run.err "process $(cat run.out) is still running"
   expect_no_line "profile.$(cat run.out)" '"record":"symbols"'
   kill -KILL "$(cat run.out)"
   await grep -q '"case_end_by"' "profile.$(cat run.out)"
   expect_profile "profile.$(cat run.out)" 'kept_in("last"; ["keep", "case_end_by"])' '[1,71]'
}

test_progress_only_on_a_terminal() {
   local wait='until grep -q "[0-9] MB written" screen; do sleep 0.2; done'
   on_terminal "irmem-run -o profile timeout 60 sh -c '$wait'" < <(await grep -qs irmem-report screen)
   expect_line screen '\[irmem: [0-9]+ s, [0-9.]+ MB written\]'
   TERM=xterm capture run irmem-run -o profile sleep 1.5
   expect_no_line run.err $'\033'
}

test_help_manual_and_completion_agree() {
   irmem-run --version >out
   expect_line out '^irmem-run [0-9]+\.[0-9]+\.[0-9]+$'
   irmem-run --help >help
   expect_line help '^Examples:'
   MANWIDTH=200 man --warnings --local-file "$root/docs/man/irmem-run.1" >manual 2>warnings
   expect_equal "the manual's warnings" "$(cat warnings)" ""
   bash -c '. "$1"; COMP_WORDS=(irmem-run --) COMP_CWORD=1; _irmem_run; printf "%s\n" "${COMPREPLY[@]}"' \
      bash "$root/tools/completion/irmem-run" >completed
   local file
   for file in manual completed; do
      diff <(grep -oE -e '--[a-z][a-z-]*' help | sort -u) <(grep -oE -e '--[a-z][a-z-]*' $file | sort -u)
   done
}

run_test "$@"
