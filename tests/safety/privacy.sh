#!/usr/bin/env bash
# What irmem brings into a process, and what it takes out of it.
# shellcheck source=tests/safety/safety.sh
. "$(dirname "$0")/safety.sh"

test_no_heap_contents_in_the_profile() {
   survives hold_secrets
   expect_kept 'keep case_hold_secrets' 100 10000
   expect_no_line profile top-secret
}

test_without_ir_mem_nothing_happens() {
   mkdir empty
   capture bare safety-host whole_family
   capture preloaded env -C empty LD_PRELOAD="$lib/libirmem-preload.so" safety-host whole_family
   expect_equal "the exit status" "$status" 0
   diff bare.out preloaded.out
   diff bare.err preloaded.err
   expect_equal "what was written" "$(ls empty)" ""
}

test_setuid_ignores_the_environment() {
   [ "$(id -u)" -eq 0 ] || skip "only root can give a program away"
   # Copies, since the new user may not be able to read the build folder.
   cp "$lib"/lib{irmem,ralloc}.so .
   cc -D_GNU_SOURCE -rdynamic -o host "$root"/tests/safety/host/{main,libraries}.c
   chmod a+rx . host ./*.so
   mkdir -m 777 out
   local command=(env IR_MEM=1 IR_MEM_OUT=out/profile
      ./host use_libralloc "$work"/lib{irmem,ralloc}.so)

   "${command[@]}"
   expect_whole out/profile
   rm -f out/*

   chown nobody host
   chmod u+s host
   capture setuid "${command[@]}"
   ! grep -q 'secure 0' setuid.out || skip "this file system ignores setuid"
   expect_line setuid.out 'secure 1'
   expect_equal "what was written" "$(ls out)$(cat setuid.err)" ""
}

test_libraries_need_only_libc() {
   local name
   for name in irmem irmem-preload ralloc; do
      readelf --dynamic "$lib/lib$name.so" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' >needed
      expect_line needed '^libc\.so'
      grep -vE '^(libc\.so|ld-linux|libirmem\.so)' needed >others || true
      expect_equal "what else lib$name.so needs" "$(cat others)" ""
   done
}

exports() {
   nm --dynamic --defined-only "$lib/lib$1.so" | awk '$2 != "A" { print $3 }'
}

# expect_declared LIBRARY HEADER...: each export has a version, and a public header names it.
expect_declared() {
   local symbol
   exports "$1" >exported
   [ -s exported ] || fail "lib$1.so exports nothing"
   while read -r symbol; do
      [[ $symbol == *@* ]] || fail "$symbol has no version"
      [[ $symbol == *@*PRIVATE* ]] || grep -qw "${symbol%%@*}" "${@:2}" ||
         fail "lib$1.so exports $symbol, which is in no header"
   done <exported
}

test_libraries_export_only_their_interface() {
   expect_declared irmem "$root"/irmem/include/irmem/*.h
   expect_declared ralloc "$root"/ralloc/include/*.h

   # The preloaded library may only stand in for what libc and libstdc++ have, and be a Vulkan layer.
   nm --dynamic --defined-only "$(cc -print-file-name=libc.so.6)" \
      "$(cc -print-file-name=libstdc++.so.6)" | awk '{ sub(/@.*/, ""); print $3 }' >system
   exports irmem-preload | sed 's/@.*//' >exported
   expect_line exported '^malloc$'
   expect_equal "what else libirmem-preload.so exports" "$(grep -vxFf system exported | grep -vx irmem_vulkan_negotiate)" ""
}

run_test "$@"
