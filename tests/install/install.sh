#!/usr/bin/env bash
# Each way of getting irmem gives one that works outside the checkout.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

# Nothing may come from the build folder.
PATH=${PATH#*"$build/tests/bin:$build/bin:"}
unset LD_LIBRARY_PATH

# install_and_move PREFIX: sets $prefix and $libdir.
install_and_move() {
   cmake --install "$build" --prefix "$work/first" >/dev/null
   prefix=$work/$1
   libdir=$prefix/${IRMEM_LIBDIR:-lib}
   mv first "$prefix"
}

# expect_trace_profiled BIN_FOLDER
expect_trace_profiled() {
   local trace
   trace=$("$root/scripts/workload" piglit-20)
   "$root/scripts/with-display" "$1/irmem-run" -o profile glretrace -b "$trace"
   "$1/irmem-report" --format json profile >report.json
   expect_equal "the report" "$(jq -c '[.complete, .ir_mem.total > 0]' report.json)" '[true,true]'
   query profile 'records("module")[].path' >modules
   expect_no_line modules "^$build/"
}

copy_example() {
   mkdir project
   cp "$root"/tests/example/*.[ch] "$root"/tests/install/consumer/* project
}

# expect_example_asserts PROGRAM: it passes, and fails once it is told to plant its fault.
expect_example_asserts() {
   "$1"
   capture faulty "$1" fault
   expect_equal "the status with the fault" "$status" 134
   expect_line faulty.err 'gl_FogCoord <- symbol table <- shader'
   ldd "$1" >libraries
   expect_line libraries "libirmem.so.1 => $work/"
}

# expect_example_works PROGRAM: the library also finds irmem-report, which names the sites.
expect_example_works() {
   expect_example_asserts "$1"
   expect_line faulty.err 'declare_builtins .*compiler.c:[0-9]+'
}

test_moved_prefix() {
   install_and_move 'moved here'
   expect_trace_profiled "$prefix/bin"
}

test_preload_by_hand() {
   install_and_move moved
   IR_MEM=1 IR_MEM_OUT=profile LD_PRELOAD=$libdir/libirmem-preload.so ls
   expect_profile profile '[complete, balanced]' '[true,true]'
}

test_contents() {
   install_and_move moved
   expect_equal "the headers" "$(cd "$prefix/include" && echo ./*.h irmem/*)" \
      "./ralloc.h irmem/assert.h irmem/irmem.h"
   local name
   for name in irmem-run irmem-report irmem-live; do
      man --manpath "$prefix/share/man" $name >manual
      expect_line manual "^ *$name +- "
      expect_line "$prefix/share/bash-completion/completions/$name" "^complete .* $name$"
   done
   for name in irmem ralloc; do
      readelf --dynamic "$libdir/lib$name.so" >dynamic
      expect_line dynamic "SONAME.*\[lib$name\.so\.1\]"
   done
   readelf --dynamic "$prefix"/bin/* "$libdir"/*.so >dynamic
   expect_no_line dynamic 'PATH.*\[/'
   expect_equal "the text files that name a folder of the build" \
      "$(grep -rlIF -e "$work/first" -e "$root/" "$prefix" || true)" ""
}

test_pkg_config() {
   install_and_move moved
   copy_example
   local flags
   read -ra flags < <(PKG_CONFIG_PATH=$libdir/pkgconfig pkg-config --cflags --libs irmem-ralloc)
   cc -g -o example project/*.c "${flags[@]}"
   expect_example_works ./example
}

test_find_package() {
   install_and_move moved
   copy_example
   cmake -S project -B out -DCMAKE_BUILD_TYPE=Debug -DCMAKE_PREFIX_PATH="$prefix"
   cmake --build out
   expect_example_works out/example
   expect_example_works out/example-static
}

test_meson() {
   install_and_move moved
   copy_example
   meson setup --pkg-config-path "$libdir/pkgconfig" out project
   meson compile -C out
   expect_example_works out/example
}

# fetch_and_build [CMAKE_OPTION...], from a repository of the files as they are now, so that
# uncommitted work is tested too.
fetch_and_build() {
   git init --quiet --initial-branch=main origin
   git -C "$root" ls-files -z --cached --others --exclude-standard |
      tar -C "$root" --null --ignore-failed-read -T - -c | tar -C origin -x
   git -C origin add --all
   git -C origin -c user.name=test -c user.email=test@localhost commit --quiet --message irmem

   copy_example
   cmake -S project -B out -DIRMEM_URL="file://$work/origin" -DCMAKE_C_FLAGS=-g "$@" 2>&1 |
      tee configure.log
   cmake --build out --parallel 2
}

test_fetch_content() {
   fetch_and_build -DIRMEM_NPM="$(type -P false)"
   expect_line configure.log 'built without --format html: npm failed'
   expect_example_works out/example
   expect_trace_profiled out/_deps/irmem-build/bin
}

test_fetch_content_needs_only_libc() {
   fetch_and_build -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON
   expect_line configure.log 'built without irmem-run and irmem-report, which need talloc'
   expect_example_asserts out/example
   expect_line faulty.err 'Its sites are not named'
}

test_debian_package() {
   cpack --config "$build/CPackConfig.cmake" -B "$work/package"
   dpkg-deb --field package/irmem_*.deb Depends >depends
   expect_line depends 'libdw1.*libjansson4.*libtalloc2'
   dpkg-deb --extract package/irmem_*.deb unpacked
   expect_trace_profiled unpacked/usr/bin
   copy_example
   cmake -S project -B out -DCMAKE_BUILD_TYPE=Debug -DCMAKE_PREFIX_PATH="$work/unpacked/usr"
   cmake --build out
   expect_example_works out/example
}

run_test "$@"
