#!/usr/bin/env bash
# Symbolising a real program, as compilers build it and as distributions ship it.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

# build_and_run COMPILER [FLAG...]: leaves the program, its offsets and $id.
build_and_run() {
   cp "$root/tests/symbols/subject.cpp" .
   "$1" -O2 -g -rdynamic -Wl,--build-id "${@:2}" -o subject subject.cpp
   ./subject >offsets
   id=$(readelf --notes subject | awk '/Build ID/ { print $3 }')
}

probe() {
   symbols-probe "$work/subject" "$id" <offsets >answer
}

place() {
   echo "$1|$work/subject.cpp|$(grep -n "/\* in $2 \*/" subject.cpp | cut -d: -f1)"
}

expect_full_answer() {
   probe
   {
      place innermost innermost
      place middle middle
      place 'shader::pass::run(int)' run
      place 'not_exported(char const*)' not_exported
      place ends_in_a_call ends_in_a_call
   } | diff - <(cut -d'|' -f1-3 answer) || fail "wrong places"
}

expect_exported_names_only() {
   probe
   printf '%s\n' 'shader::pass::run(int)||0|0' unknown 'ends_in_a_call||0|0' | diff - answer
}

# expect_no_names REASON
expect_no_names() {
   probe
   expect_line answer "^warning: $work/subject $1"
   expect_equal "the names" "$(head -n -1 answer | sort -u)" unknown
}

split_debug_file() {
   mkdir -p "$(dirname "$1")"
   objcopy --only-keep-debug --compress-debug-sections subject "$1"
   strip subject
}

test_gcc() {
   build_and_run g++
   expect_full_answer
   expect_line answer '^middle\|.*\|20$'
}

test_clang() {
   command -v clang++ >/dev/null || skip "clang is not installed"
   build_and_run clang++
   expect_full_answer
   expect_line answer '^middle\|.*\|11$'
}

test_dwarf_4() {
   build_and_run g++ -gdwarf-4
   expect_full_answer
}

test_link_time_optimisation() {
   build_and_run g++ -flto
   expect_full_answer
}

test_fixed_address_program() {
   build_and_run g++ -no-pie
   expect_full_answer
}

test_symbol_table_only() {
   build_and_run g++ -g0
   probe
   printf '%s||0|0\n' 'shader::pass::run(int)' 'not_exported(char const*)' ends_in_a_call |
      diff - answer
}

test_stripped_never_gives_the_nearest_export() {
   build_and_run g++ -s -fno-toplevel-reorder
   expect_exported_names_only
}

test_files_of_another_machine() {
   build_and_run g++
   export PROBE_SYSROOT=board
   mkdir -p "board$work" board/opt
   expect_full_answer

   # This machine has another build at that path, and the board has an absolute link.
   split_debug_file "board/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
   mv subject board/opt/program
   ln --symbolic /opt/program "board$work/subject"
   g++ -O0 -o subject subject.cpp
   expect_full_answer
   rm -r board/usr
   expect_exported_names_only

   cp subject board/opt/program
   expect_no_names "under $work/board was rebuilt"
}

test_separate_debug_file() {
   build_and_run g++
   split_debug_file "debug/.build-id/${id:0:2}/${id:2}.debug"
   expect_exported_names_only
   export PROBE_DEBUG_DIR=debug
   expect_full_answer

   # The debug file alone will do, once the program has been rebuilt or removed.
   g++ -O0 -o subject subject.cpp
   expect_full_answer
   rm subject
   expect_full_answer
}

# expect_symbols_only MISSING_FILE_REGEX
expect_symbols_only() {
   probe
   printf '%s||0|0\n' 'shader::pass::run(int)' 'not_exported(char const*)' ends_in_a_call |
      diff - <(head -n -1 answer)
   expect_line answer "^warning: .* needs .*$1, which is missing or of another build"
}

test_split_dwarf() {
   local compiler version
   for compiler in g++ $(command -v clang++); do
      for version in 4 5; do
         build_and_run "$compiler" -gsplit-dwarf "-gdwarf-$version"
         expect_full_answer
         rm ./*.dwo
         expect_symbols_only '\.dwo'
      done
   done
}

test_debug_link() {
   build_and_run g++
   split_debug_file lines.dbg
   objcopy --add-gnu-debuglink=lines.dbg subject
   expect_full_answer
   mkdir .debug
   mv lines.dbg .debug
   expect_full_answer
   g++ -O0 -g -o .debug/lines.dbg subject.cpp
   expect_exported_names_only
}

# As Debian's debug packages are, once unpacked.
test_dwz_file_in_a_debug_tree() {
   command -v dwz >/dev/null || skip "dwz is not installed"
   local shared=.dwz/a-linux-gnu/subject.debug
   build_and_run g++
   cp subject twin
   mkdir -p "debug/${shared%/*}"
   dwz -m "debug/$shared" -M "/usr/lib/debug/$shared" subject twin
   split_debug_file "debug/.build-id/${id:0:2}/${id:2}.debug"
   export PROBE_DEBUG_DIR=debug
   expect_full_answer
   cp twin "debug/$shared"
   expect_symbols_only "$shared"
}

# The two manglings of rustc 1.95, on functions of C.
test_rust_names() {
   local hash
   for hash in afc7383b9573b159 64ad27033b293f2a; do
      cat >rust.c <<END
#include <stdlib.h>
void *old(void) __asm__("_ZN1r3opt31_\$LT\$impl\$u20\$r..ir..Shader\$GT\$7opt_dce17h${hash}E");
void *new(void) __asm__("_RNvXCs${hash:0:11}_1rNtNtB2_2ir6ShaderNtNtCsgEmfK2I1SDS_4core5clone5Clone5clone");
void *old(void) { return malloc(3000); }
void *new(void) { return malloc(2000); }
int main(void) { return !old() + !new(); }
END
      gcc -g -o "$hash" rust.c
      irmem-run -o "$hash.irmem" "./$hash"
   done
   irmem-report --format folded --by site "$hash.irmem" >stacks
   expect_line stacks ';r::ir::Shader::opt_dce 3000$'
   expect_line stacks ';r::ir::Shader::clone 2000$'
   irmem-report --format json --diff afc7383b9573b159.irmem "$hash.irmem" >changes
   expect_equal "the functions that changed" "$(jq -c '.diff.sites // []' changes)" '[]'
}

test_debuginfod_without_its_library() {
   mkdir broken
   : >broken/libdebuginfod.so.1
   export LD_LIBRARY_PATH=$work/broken DEBUGINFOD_URLS=file://$work/none
   irmem-run -o profile true
   ! irmem-run -o profile --debuginfod true 2>errors || fail "irmem-run went on"
   expect_line errors 'needs libdebuginfod'
   ! irmem-report --debuginfod profile 2>errors || fail "irmem-report went on"
   expect_line errors 'needs libdebuginfod'
}

test_debug_file_of_another_build() {
   build_and_run g++ -s
   mkdir -p "debug/.build-id/${id:0:2}"
   g++ -O0 -g -o "debug/.build-id/${id:0:2}/${id:2}.debug" subject.cpp
   PROBE_DEBUG_DIR=debug expect_exported_names_only
}

test_rebuilt() {
   build_and_run g++
   g++ -O0 -g -o subject subject.cpp
   expect_no_names 'was rebuilt'
}

test_rebuilt_without_build_id() {
   build_and_run g++ -Wl,--build-id=none
   PROBE_RECORDED=$(date +%s)
   export PROBE_RECORDED
   expect_full_answer
   touch --date '1 minute' subject
   expect_no_names 'was rebuilt'
}

test_missing_or_not_a_program() {
   build_and_run g++
   echo text >subject
   expect_no_names 'is not an ELF file'
   rm subject
   expect_no_names 'cannot be read \(No such file'
   mkfifo subject
   expect_no_names 'is not a regular file'
}

test_debuginfod_only_when_asked() {
   build_and_run g++
   split_debug_file "served/buildid/$id/debuginfo"
   node "$root/tests/symbols/server.mjs" served >server.log &
   stop_at_exit $!
   await grep -q ' port ' server.log
   DEBUGINFOD_URLS=http://127.0.0.1:$(sed -n 's/.* port \([0-9]*\).*/\1/p' server.log)
   export DEBUGINFOD_URLS DEBUGINFOD_CACHE_PATH=$work/cache no_proxy=127.0.0.1

   expect_exported_names_only
   irmem-run -o profile ./subject >/dev/null
   expect_no_line server.log GET
   expect_no_line profile subject.cpp

   irmem-report --by site --threshold 0 profile >report
   expect_no_line report subject.cpp
   expect_no_line server.log GET
   irmem-report --by site --threshold 0 --debuginfod profile >report
   expect_line report 'subject.cpp:[0-9]+'
   rm -r cache

   irmem-run -o profile --debuginfod ./subject >/dev/null
   expect_line server.log "GET /buildid/$id/debuginfo"
   expect_line profile subject.cpp
   PROBE_DEBUGINFOD=1 expect_full_answer
}

run_test "$@"
