#!/usr/bin/env bash
# The loaders in 32 bits and under Wine, without irmem.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

export SHADERS=small

# expect_i386 SCRIPT DRIVER LIBRARY: the run's output goes to the file "out".
expect_i386() {
   "$root/scripts/$1" "$2" --limit 6 --threads 2 --teardown -- env LD_DEBUG=libs >out 2>libraries
   expect_line libraries "calling init: .*/debian-i386/.*/$3"
}

test_gl_in_32_bits() {
   local pair
   for pair in debian:swrast iris:iris zink:zink; do
      expect_i386 on-mesa "${pair%:*}-i386" "${pair#*:}_dri.so"
      expect_line out '^programs: 6$'
   done
}

test_vulkan_in_32_bits() {
   local pair
   for pair in radv:radeon lavapipe:lvp; do
      expect_i386 on-vulkan "${pair%:*}-i386" "libvulkan_${pair#*:}.so"
      expect_line out '^pipelines: 6$'
   done
}

test_a_workloads_width_does_not_depend_on_who_asks_first() {
   local folder
   printf '#!/bin/sh\nexec %s -m32 "$@"\n' "$(command -v cc)" >cc
   chmod +x cc
   folder=$(PATH=$PWD:$PATH IRMEM_CACHE=cache "$root/scripts/workload" fake-i915)
   readelf --file-header "$folder/libfake-i915.so" >header
   expect_line header 'Class: +ELF64'
}

# Every process that the run started has the variable.
no_process_is_marked() {
   ! grep -qszx "STARTED_IN=$PWD" /proc/[0-9]*/environ
}

# expect_wine DRIVER
expect_wine() {
   local options=(--limit 8 --threads 2 --dispatch --label --ballast 20 --teardown)
   "$root/scripts/on-vulkan" "$1" "${options[@]}" >linux.out
   # This makes the workloads, which is not silent.
   STARTED_IN=$PWD "$root/scripts/on-wine" "$1" --limit 1 -- true
   STARTED_IN=$PWD capture wine "$root/scripts/on-wine" "$1" "${options[@]}"
   expect_equal "the status" "$status" 0
   expect_line wine.out '^dispatches: 4$'
   expect_equal "the output" "$(cat wine.out wine.err)" "$(<linux.out)"
   await no_process_is_marked
}

test_wine_in_64_bits() {
   expect_wine lavapipe
   capture wrong "$root/scripts/on-wine" lavapipe --limit 0
   expect_equal "the status of a wrong option" "$status" 2
}

test_wine_in_32_bits() {
   expect_wine lavapipe-i386
}

run_test "$@"
