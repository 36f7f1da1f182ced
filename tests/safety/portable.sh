#!/usr/bin/env bash
# The libraries ask for no more of the processor and of glibc than the manual says.
# shellcheck source=tests/safety/safety.sh
. "$(dirname "$0")/safety.sh"

# tzcnt is left out: compilers use it where an older processor takes it for bsf.
test_any_x86_64_will_do() {
   [ "$(uname -m)" = x86_64 ] || skip "this is another processor"
   use_prefix "$build"
   objdump --disassemble --no-show-raw-insn "$lib"/lib{irmem,irmem-preload,ralloc}.so >code
   expect_line code '\smov\s'
   expect_no_line code '\s(popcnt|lzcnt|crc32|movbe|andn|[sr][hao][lr]x|pshufb|pinsr[bdq]|v[a-z]+ .*%[xyz]mm)'
}

test_glibc_2_35_will_do() {
   use_prefix "$build"
   [ "$(getconf GNU_LIBC_VERSION)" = "glibc 2.36" ] || skip "later headers choose later symbols"
   expect_equal "the newest version" \
      "$(objdump -T "$lib"/lib{irmem,irmem-preload,ralloc}.so | grep -o 'GLIBC_2[.0-9]*' | sort -V | tail -n 1)" GLIBC_2.35
}

# All of libirmem can run inside malloc, where another thread may hold any of these locks.
test_the_recorder_uses_no_lock_of_the_loader_or_of_stdio() {
   use_prefix "$build"
   nm --dynamic --undefined-only "$lib/libirmem.so" >imports
   expect_line imports ' _dl_find_object@'
   expect_no_line imports ' (dl[a-z_1]+|backtrace|f?printf|f?puts|fopen|fflush|syslog|localtime|mallinfo|getpw.*)@'
}

run_test "$@"
