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

test_builds_and_runs_with_glibc_2_28() {
   local prefix sysroot
   prefix=$("$root/scripts/workload" glibc-2.28)
   sysroot=$prefix/x86_64-conda-linux-gnu/sysroot
   cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.20)
project(old C)
add_subdirectory("$root" irmem)
add_executable(host "$root/tests/safety/host/main.c" "$root/tests/safety/host/heap.c")
target_compile_definitions(host PRIVATE _GNU_SOURCE)
target_compile_options(host PRIVATE -fno-builtin)
target_link_libraries(host dl -rdynamic)
END
   PKG_CONFIG_LIBDIR=$work cmake -G Ninja -B old -DCMAKE_C_COMPILER="$prefix/bin/x86_64-conda-linux-gnu-gcc" \
      -DIRMEM_WERROR=ON -DCMAKE_C_FLAGS=-O1 -DCMAKE_BUILD_TYPE=None -DCMAKE_INSTALL_LIBDIR=lib >log
   cmake --build old
   IR_MEM=1 IR_MEM_OUT=profile LD_PRELOAD=$work/old/irmem/lib/libirmem-preload.so \
      "$sysroot/lib64/ld-2.28.so" --library-path "$sysroot/lib64:$work/old/irmem/lib" old/host whole_family
   expect_whole profile
   expect_profile profile '[records("module")[].path | select(test("/libc[-.]")) | contains("sysroot")]' '[true]'
}

run_test "$@"
