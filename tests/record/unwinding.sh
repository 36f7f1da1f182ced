#!/usr/bin/env bash
# irmem's unwinder against libgcc's, on real drivers.
# shellcheck source=tests/lib/script.sh
. "$(dirname "$0")/../lib/script.sh"

test_tables_of_libc_and_mesa() {
   local folder
   folder=/usr/lib/$(cc -print-multiarch)
   if [ "$word" = 4 ]; then
      folder=$("$root/scripts/workload" debian-i386)$folder
      LD_LIBRARY_PATH+=:$folder:${folder/usr\//}
   fi
   ASAN_OPTIONS=detect_leaks=0 record-cfi libc.so.6 libstdc++.so.6 libEGL_mesa.so.0 \
      "$folder"/{dri/iris_dri,dri/swrast_dri,libvulkan_radeon,libvulkan_lvp}.so
}

# iris has hundreds of functions that realign the stack.
test_stacks_on_iris_and_llvmpipe() {
   local driver suffix=
   [ "$word" = 8 ] || suffix=-i386
   for driver in iris$suffix debian$suffix; do
      IR_MEM_VERIFY=1 SHADERS=small "$root/scripts/on-mesa" "$driver" --limit 20 -- irmem-run -o profile 2>err
      expect_line err '^irmem: 0 of [0-9]{4,} sampled stacks differ'
   done
}

run_test "$@"
